//! The one thread that writes, in the order of asking. It waits for the store's lock for as long as that takes.
//!
//! It also watches for other processes' writes. SQLite tells a connection only of commits by others, so on this one
//! the screen's own never look like theirs, and the app gets its snapshots in the order in which they were taken.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    Incoming,
    readers::in_words,
    threads::{self, Replies},
};
use crate::{
    base::{id::Id, time},
    delta,
    host::upkeep,
    jobs,
    model::Model,
    present, redact,
    review::{Edit, Edited, QuickChange, Undo, Verdict, Workspace},
    search::meaning,
    store::{Unsent, Upkeep},
    top_of_mind::{self, TopOfMind, Trust},
    transfer,
    tui::message::{Contents, Reply, Snapshot, Surroundings, Typed, Write, Written},
};

/// How often the store is asked whether another process has written.
const STORE_INTERVAL: Duration = Duration::from_millis(100);
/// How often the things that change without a write are looked at: settings files, and jobs falling due.
const SURROUNDINGS_INTERVAL: Duration = Duration::from_secs(2);

pub struct Writer {
    workspace: Workspace,
    /// What the last snapshot was of.
    outside_version: i64,
    last_change: Option<i64>,
    waited_for: BTreeSet<Id>,
    surroundings: Surroundings,
}

impl Writer {
    pub fn new(mut workspace: Workspace) -> Result<Self> {
        workspace.store.wait_for_locks_without_limit()?;
        Ok(Self {
            workspace,
            outside_version: 0,
            last_change: None,
            waited_for: BTreeSet::new(),
            surroundings: Surroundings::default(),
        })
    }

    /// Does a write, and gives its reply.
    pub fn write(&mut self, write: Write) -> Reply {
        let result = in_words(self.perform(write));
        // The write must be answered even if the store can no longer be read.
        Reply::Written(result, self.snapshot().unwrap_or_default())
    }

    /// Gives a reply if another process has written since the last snapshot, or has started or stopped waiting.
    pub fn look_for_changes(&mut self) -> Option<Reply> {
        // A process that was killed while it waited has written nothing to say so.
        let has_closed_a_gate = self.workspace.close_abandoned_gates().unwrap_or(false);
        let version = self.workspace.store.outside_version().ok()?;
        let waited_for = self.workspace.store.attendance().ok()?.waited_for;
        if version == self.outside_version && waited_for == self.waited_for && !has_closed_a_gate {
            return None;
        }
        Some(match in_words(self.snapshot()) {
            Ok(snapshot) => Reply::StoreChanged(snapshot),
            Err(failure) => Reply::Failed(failure),
        })
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let workspace = &self.workspace;
        let store = &workspace.store;
        self.outside_version = store.outside_version()?;
        store.read(|| {
            let mut snapshot = Snapshot {
                contents: None,
                delta: delta::Status::load(store, None)?,
                unsent: store.unsent_texts()?,
            };
            let last_change = Some(store.last_change()?);
            let waited_for = store.attendance()?.waited_for;
            if last_change != self.last_change || waited_for != self.waited_for {
                let has_items = store.has_items()?;
                snapshot.contents = Some(Contents {
                    sessions: workspace.sessions(None)?,
                    has_items,
                    can_import: !has_items && !transfer::pi_data().is_empty(),
                });
                self.last_change = last_change;
                self.waited_for = waited_for;
            }
            Ok(snapshot)
        })
    }

    /// Gives a reply if the surroundings have changed since they were last looked at.
    pub fn look_around(&mut self) -> Option<Reply> {
        let before = self.surroundings.clone();
        let present = self.surroundings();
        (present != before).then_some(Reply::Surroundings(present))
    }

    pub fn surroundings(&mut self) -> Surroundings {
        let workspace = &self.workspace;
        self.surroundings = Surroundings {
            top_of_mind: TopOfMind::load(Some(&workspace.store), self.folder(), Trust::Unknown),
            neglected_jobs: jobs::neglect(workspace, time::now()).unwrap_or_default(),
            missing_model: Model::find(&workspace.config)
                .err()
                .map(|error| error.to_string()),
            meaning: meaning::state(&workspace.store)
                .ok()
                .filter(|_| upkeep::is_allowed()),
        };
        self.surroundings.clone()
    }

    fn folder(&self) -> &Path {
        Path::new(&self.workspace.here.folder)
    }

    fn perform(&self, write: Write) -> Result<Written> {
        let workspace = &self.workspace;
        let store = &workspace.store;
        Ok(match write {
            Write::Decide(verdict, drafts) => {
                Written::Decided(verdict, workspace.decide(verdict, &drafts)?)
            }
            Write::DeclineBecause(seen, reason) => Written::Decided(
                Verdict::Decline,
                workspace.decline_because(&[seen], &reason)?,
            ),
            Write::Retract(id) => {
                let undo = workspace.plan_undo(Some(id))?;
                workspace.undo(&undo)?;
                Written::Retracted(undo)
            }
            Write::PinNote(seen, passage, comment, replaces) => Written::Noted {
                draft: seen.id,
                note: workspace.pin_note(&seen, &passage, &comment, replaces)?,
                replaces,
            },
            Write::RemoveNote(draft, note) => {
                workspace.remove_note(draft, &note)?;
                Written::Report(
                    "Removed the note. A new one on the same text starts with its words."
                        .to_owned(),
                )
            }
            Write::ReopenNotes(seen) => {
                workspace.reopen_notes(&seen)?;
                Written::Quietly
            }
            Write::Strike(seen, passage) => {
                workspace.strike(&seen, &passage)?;
                Written::ChangedByHand(present::view::struck(&passage))
            }
            Write::Rewrite(seen, passage, text) if text == passage.quote => {
                store.discard_unsent(Unsent::BlockEdit(seen.id))?;
                Written::Report(Edited::Unchanged(seen.id).to_string())
            }
            Write::Rewrite(seen, passage, text) => {
                workspace.rewrite(&seen, &passage, &text)?;
                Written::ChangedByHand(format!("Edited “{}”", passage.excerpt()))
            }
            Write::Revert(seen, against, fingerprint) => {
                workspace.revert(&seen, against, &[fingerprint])?;
                Written::ChangedByHand("Took the change back".to_owned())
            }
            Write::MarkSeen(draft, revision) => {
                workspace.mark_seen(draft, revision)?;
                Written::Quietly
            }
            Write::Undo(id) => self.undo_or_ask(id)?,
            Write::UndoAgreed(undo) => self.undo(undo)?,
            Write::Restore(seen, number) => {
                let revision = workspace.restore(&seen, number)?.state.revision;
                Written::Report(format!(
                    "Restored revision {number} of {} as revision {revision}",
                    seen.id
                ))
            }
            Write::KeepText(purpose, typed, Some(original)) => {
                store.keep_edit(purpose, &original, &safe_to_keep(typed))?;
                Written::Quietly
            }
            Write::KeepText(purpose, typed, None) => {
                store.keep_unsent(purpose, &safe_to_keep(typed))?;
                Written::Quietly
            }
            Write::KeepEdit(edit, typed) => {
                edit.keep(store, &safe_to_keep(typed))?;
                Written::Quietly
            }
            Write::DiscardEdit(edit) => {
                edit.discard(store)?;
                Written::Report("Your changes were discarded".to_owned())
            }
            Write::SaveEdit(edit, text) => self.save_edit(edit, text)?,
            Write::StartRevision(seen, correction) => {
                Written::Revising(Box::new(workspace.start_revision(&seen, &correction)?))
            }
            Write::SendBack(seen, correction) => Written::Report(present::sent_to_author(
                &workspace.send_back(&seen, &correction)?,
            )),
            Write::SaveRevision(revising, revision) => {
                let draft = workspace.save_revision(&revising, &revision)?;
                Written::Report(format!(
                    "Revised {}, now at revision {}",
                    draft.id, draft.state.revision
                ))
            }
            Write::EndRevision(draft, progress) => {
                store.set_correction_progress(draft, &progress)?;
                Written::Quietly
            }
            Write::StartRequest(request) => {
                store.keep_sending(Unsent::Request, &request.text)?;
                Written::Requesting(request)
            }
            Write::SaveProposal(proposal) => {
                let asked = workspace.save_proposal(&proposal)?;
                store.forget_sent(Unsent::Request, &proposal.request)?;
                Written::Asked(asked)
            }
            Write::QuickEdit(change) => self.quick_edit_or_ask(change)?,
            Write::AskAboutQuickEdit(change) => self.ask_about(change)?,
            Write::Add(operation, _) => {
                Written::Items(vec![Ok(workspace.submit("add", operation)?)])
            }
            Write::Move(kind, moves) => {
                Written::ItemsAs("Moved", workspace.move_each(kind, &moves)?)
            }
            Write::Tag(ids, change) => Written::Items(workspace.retag(&ids, &change)?),
            Write::Delete(ids) => Written::Items(workspace.delete(&ids)?),
            Write::Bundle(ids, title) => {
                let brief = transfer::bundle(store, &title, &ids)?;
                Written::Items(vec![Ok(workspace.submit("bundle", brief)?)])
            }
            Write::DraftBookmarks(ids) => Written::Bookmarked(workspace.draft_bookmarks(&ids)?),
            Write::SaveTranscript(transcript) => {
                Written::Report(workspace.submit("add", transcript.to_source())?.to_string())
            }
            Write::StartRecording(consent) => {
                let person = workspace.person("delta on")?;
                let switched = delta::turn_on(store, person, delta::Scope::Default, consent)?;
                Written::Report(switched.to_string())
            }
            Write::StopRecording => {
                let person = workspace.person("delta off")?;
                let switched = delta::turn_off(store, person, delta::Scope::Default)?;
                Written::Report(switched.to_string())
            }
            Write::RetryDelta => {
                store.want_upkeep(Upkeep::SendAllRecords);
                Written::Report("Sending what is queued, in the background".to_owned())
            }
            Write::ChangeTopOfMind(change) => {
                let person = workspace.person("top-of-mind")?;
                let changed =
                    top_of_mind::change(store, person, self.folder(), Trust::Unknown, &change)?;
                Written::Report(changed.to_string())
            }
            Write::StopAt(id) => {
                workspace.stop_at(id)?;
                Written::Quietly
            }
        })
    }

    fn quick_edit_or_ask(&self, change: QuickChange) -> Result<Written> {
        let cautions = self.workspace.cautions(&change)?;
        if !cautions.is_empty() && cautions != change.agreed {
            return self.ask_about(change);
        }
        let results = self.workspace.quick_edit(&change)?;
        Ok(Written::ItemsAs(change.edit.past_tense, results))
    }

    fn ask_about(&self, mut change: QuickChange) -> Result<Written> {
        self.workspace.leave_out_unsuited(&mut change)?;
        change.agreed = self.workspace.cautions(&change)?;
        let title = match change.ids.first() {
            Some(id) => self.workspace.title_of(*id)?,
            None => String::new(),
        };
        Ok(Written::QuickEditNeedsAsking(change, title))
    }

    fn undo_or_ask(&self, id: Option<Id>) -> Result<Written> {
        let undo = self.workspace.plan_undo(id)?;
        if undo.other_project.is_some() {
            return Ok(Written::UndoNeedsAsking(undo));
        }
        self.undo(undo)
    }

    fn undo(&self, undo: Undo) -> Result<Written> {
        self.workspace.undo(&undo)?;
        Ok(Written::Undone(undo))
    }

    /// It is an error only if the text could not even be kept.
    fn save_edit(&self, mut edit: Edit, text: String) -> Result<Written> {
        match edit.save(&self.workspace, &text) {
            Ok(edited) => Ok(Written::Edited(edited)),
            Err(error) => {
                edit.keep(&self.workspace.store, &text)?;
                Ok(Written::EditRefused(edit, text, present::explain(&error)))
            }
        }
    }
}

fn safe_to_keep(typed: Typed) -> String {
    match typed.cursor {
        Some(cursor) => redact::unfinished(&typed.text, cursor),
        None => typed.text,
    }
}

/// Starts the writer's thread, and gives its queue.
pub(super) fn start(writer: Writer, sender: Sender<Incoming>) -> Sender<Write> {
    let (writes, waiting) = mpsc::channel();
    threads::spawn(sender, move |replies| serve(writer, &waiting, replies));
    writes
}

fn serve(mut writer: Writer, waiting: &Receiver<Write>, replies: &Replies) {
    writer.workspace.store.want_upkeep(Upkeep::SendDueRecords);
    upkeep::start(&writer.workspace.store);
    let mut looked_around_at = Instant::now();
    loop {
        let mut has_changed_settings = false;
        match waiting.recv_timeout(STORE_INTERVAL) {
            Ok(write) => {
                has_changed_settings = matches!(write, Write::ChangeTopOfMind(_));
                let reply = writer.write(write);
                // The app may quit on this reply, so the upkeep is started first.
                upkeep::start(&writer.workspace.store);
                replies.send(reply);
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Some(reply) = writer.look_for_changes() {
                    replies.send(reply);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if has_changed_settings || looked_around_at.elapsed() > SURROUNDINGS_INTERVAL {
            looked_around_at = Instant::now();
            // The process that embeds may have been killed.
            upkeep::start(&writer.workspace.store);
            if let Some(reply) = writer.look_around() {
                replies.send(reply);
            }
        }
    }
}
