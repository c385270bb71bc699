//! The threads that read. Each has its own sort of work, so that a slow search cannot hold up a preview.

use std::{
    collections::HashMap,
    mem::discriminant,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
};

use anyhow::Result;

use super::{
    Incoming,
    threads::{self, Replies, WorkspaceOpener},
};
use crate::{
    delta::Delta,
    host::upkeep,
    present::{self, card::Card, view::Listing},
    review::{Edit, Record, Workspace},
    search::{Engine, Query, Results},
    tui::{
        message::{EditTarget, Failure, Lookup, OpenedEdit, Read, RecordView, Reply},
        page::code,
    },
};

/// Answers reads from one connection.
pub struct Reader {
    workspace: Workspace,
    engine: Engine,
}

impl Reader {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            workspace,
            engine: Engine::default(),
        }
    }

    pub fn answer(&mut self, read: Read) -> Reply {
        match read {
            Read::Card(view) => Reply::Card(view, in_words(self.card(view))),
            Read::Edit(target) => Reply::Edit(target, in_words(self.open_edit(target))),
            Read::Search(lookup) => {
                let results = in_words(self.search(&lookup));
                upkeep::start(&self.workspace.store);
                Reply::Search(lookup, results)
            }
            Read::Refine(lookup) => {
                let results = in_words(self.refine(&lookup));
                upkeep::start(&self.workspace.store);
                Reply::Refined(lookup, results)
            }
            Read::View(request) => Reply::View(in_words(Listing::load(&self.workspace, &request))),
            Read::JobObstacle => Reply::JobObstacle(present::view::job_obstacle(&self.workspace)),
            Read::DraftsWith(filter) => {
                let query = Query::for_search(&filter);
                match in_words(self.engine.drafts_with(&self.workspace.store, &query)) {
                    Ok(ids) => Reply::DraftsWith(filter, ids),
                    Err(failure) => Reply::Failed(failure),
                }
            }
            Read::Colours(document, fences) => {
                let colours = code::colour(&document, &fences);
                Reply::Colours(document, colours)
            }
            Read::Matches(document, highlighter) => {
                let matches = highlighter.best_ranges(document.text());
                Reply::Matches(document, highlighter, matches)
            }
            Read::FindDelta => {
                let unavailable = Delta::find(&self.workspace.config).err();
                Reply::FindDelta(unavailable.map(|reason| reason.to_string()))
            }
        }
    }

    fn card(&self, view: RecordView) -> Result<Arc<Card>> {
        let store = &self.workspace.store;
        store.read(|| {
            let record = if view.as_draft {
                Record::Draft(store.existing_draft(view.id)?)
            } else {
                Record::load(store, view.id)?
            };
            Ok(Arc::new(Card::compared(
                &self.workspace,
                record,
                view.revision,
                view.against,
            )?))
        })
    }

    fn open_edit(&self, target: EditTarget) -> Result<OpenedEdit> {
        let store = &self.workspace.store;
        let mut edit = match target {
            EditTarget::Existing(id) => Edit::open(store, id)?,
            EditTarget::Blank(kind) => Edit::blank(kind),
        };
        let unsaved = edit.resume(store)?;
        Ok(OpenedEdit { edit, unsaved })
    }

    /// A lookup goes by its words here, so that no keystroke waits for the model.
    fn search(&mut self, lookup: &Lookup) -> Result<Results> {
        let Workspace { store, here, .. } = &self.workspace;
        match lookup {
            Lookup::Related(id) => self.engine.related_by_words(store, *id),
            Lookup::Query { text, limit } => {
                self.engine
                    .search_by_words(store, &Query::for_search(text), here, *limit)
            }
        }
    }

    fn refine(&mut self, lookup: &Lookup) -> Result<Results> {
        let store = &self.workspace.store;
        match lookup {
            Lookup::Related(id) => self.engine.related(store, *id),
            Lookup::Query { text, limit } => self.engine.search(
                store,
                &Query::for_search(text),
                &self.workspace.here,
                *limit,
            ),
        }
    }
}

pub(super) fn in_words<T>(result: Result<T>) -> Result<T, Failure> {
    result.map_err(|error| present::explain(&error))
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Thread {
    Records,
    Search,
    Meaning,
    Views,
    Pages,
    Delta,
}

impl Thread {
    fn of(read: &Read) -> Self {
        match read {
            Read::Card(_) | Read::Edit(_) => Self::Records,
            Read::Search(_) | Read::DraftsWith(_) => Self::Search,
            Read::Refine(_) => Self::Meaning,
            Read::View(_) => Self::Views,
            Read::Colours(..) | Read::Matches(..) => Self::Pages,
            Read::FindDelta | Read::JobObstacle => Self::Delta,
        }
    }
}

pub(super) struct Readers {
    opener: WorkspaceOpener,
    replies: Sender<Incoming>,
    /// A thread starts when it first has work.
    queues: HashMap<Thread, Sender<Read>>,
    /// Reads wait here while they would compete with a frame for the processor: the first, or the one after a write.
    held_back: Option<Vec<Read>>,
}

impl Readers {
    pub fn start(workspace: &Workspace, sender: &Sender<Incoming>) -> Self {
        let mut readers = Self {
            opener: WorkspaceOpener::like(workspace),
            replies: sender.clone(),
            queues: HashMap::new(),
            held_back: Some(Vec::new()),
        };
        // It opens its connection while the queue is being read.
        readers.queue_of(Thread::Records);
        readers
    }

    /// A card that the next frame waits for is never held back.
    pub fn send(&mut self, read: Read, waits_for_card: bool) {
        let is_awaited = waits_for_card && matches!(read, Read::Card(_));
        match &mut self.held_back {
            Some(held_back) if !is_awaited => held_back.push(read),
            _ => self.send_now(read),
        }
    }

    pub fn hold_back(&mut self) {
        self.held_back.get_or_insert_default();
    }

    pub fn stop_holding_back(&mut self) {
        for read in self.held_back.take().unwrap_or_default() {
            self.send_now(read);
        }
    }

    fn send_now(&mut self, read: Read) {
        let _ = self.queue_of(Thread::of(&read)).send(read);
    }

    fn queue_of(&mut self, thread: Thread) -> &Sender<Read> {
        self.queues.entry(thread).or_insert_with(|| {
            let opener = self.opener.clone();
            let (reads, waiting) = mpsc::channel();
            threads::spawn(self.replies.clone(), move |replies| {
                serve(opener, &waiting, replies)
            });
            reads
        })
    }
}

fn serve(opener: WorkspaceOpener, waiting: &Receiver<Read>, replies: &Replies) {
    let mut reader = match in_words(opener.open()) {
        Ok(workspace) => Reader::new(workspace),
        Err(failure) => return replies.send(Reply::Failed(failure)),
    };
    for oldest in waiting {
        for read in newest_of_each_sort(oldest, waiting) {
            replies.send(reader.answer(read));
        }
    }
}

fn newest_of_each_sort(oldest: Read, waiting: &Receiver<Read>) -> Vec<Read> {
    let mut reads = vec![oldest];
    for newer in waiting.try_iter() {
        reads.retain(|read| discriminant(read) != discriminant(&newer));
        reads.push(newer);
    }
    reads
}
