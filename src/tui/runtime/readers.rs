//! The threads that read. Each has its own sort of work, so that a slow search cannot hold up a preview.

use std::{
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

pub(super) struct Readers {
    records: Sender<Read>,
    search: Sender<Read>,
    meaning: Sender<Read>,
    views: Sender<Read>,
    pages: Sender<Read>,
    delta: Sender<Read>,
}

impl Readers {
    pub fn start(workspace: &Workspace, sender: &Sender<Incoming>) -> Self {
        let start_one = || {
            let opener = WorkspaceOpener::like(workspace);
            let (reads, waiting) = mpsc::channel();
            threads::spawn(sender.clone(), move |replies| {
                serve(opener, &waiting, replies)
            });
            reads
        };
        Self {
            records: start_one(),
            search: start_one(),
            meaning: start_one(),
            views: start_one(),
            pages: start_one(),
            delta: start_one(),
        }
    }

    pub fn send(&self, read: Read) {
        let reader = match read {
            Read::Card(_) | Read::Edit(_) => &self.records,
            Read::Search(_) | Read::DraftsWith(_) => &self.search,
            Read::Refine(_) => &self.meaning,
            Read::View(_) => &self.views,
            Read::Colours(..) | Read::Matches(..) => &self.pages,
            Read::FindDelta => &self.delta,
        };
        let _ = reader.send(read);
    }
}

fn serve(opener: WorkspaceOpener, waiting: &Receiver<Read>, replies: &Replies) {
    let Ok(first) = waiting.recv() else {
        return;
    };
    let mut reader = match in_words(opener.open()) {
        Ok(workspace) => Reader::new(workspace),
        Err(failure) => return replies.send(Reply::Failed(failure)),
    };
    for oldest in std::iter::once(first).chain(waiting) {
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
