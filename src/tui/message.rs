//! What passes between the app and the runtime. It is all plain data, so that a test can compare it.

use std::{collections::HashSet, ops::Range, path::PathBuf, sync::Arc};

use crossterm::event::Event;
use url::Url;

use super::page::code::Colours;
use crate::{
    base::id::Id,
    delta::{
        self,
        read::{Listed, Transcript},
    },
    document::Document,
    host::{clipboard, editor},
    jobs::Neglect,
    kind::{Kind, Operation},
    present::{
        card::Card,
        view::{Listing, ViewRequest},
    },
    review::{
        Asked, Bookmarked, Decided, DraftRequest, Edit, Edited, ModelRevision, Passage, Proposal,
        QuickChange, Refusal, Revising, Seen, Submitted, TagChange, Undo, Verdict, Version,
    },
    search::{Highlighter, Results, meaning},
    store::{Note, NoteId, Progress, ReviewSession, Unsent, UnsentText},
    top_of_mind::{self, TopOfMind},
};

/// Something that has happened.
pub enum Message {
    Input(Event),
    Reply(Box<Reply>),
    /// The time that the app asked to be woken at has come.
    Tick,
    /// A signal came, or the terminal closed.
    Terminate,
}

/// Something that the app wants done.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Write(Write),
    Read(Read),
    Start(TaskId, Task),
    Cancel(TaskId),
    /// Opens this text of an edit in the person's own editor.
    RunEditor(Edit, String),
    /// Copies a text, and has a few words that name it for the notice.
    Copy(String, &'static str),
    /// Asks the terminal for the person's attention, with these words.
    Notify(String),
    OpenInBrowser(Url),
    OpenNote(PathBuf),
    Repaint,
    Suspend,
}

/// A change to the store. Writes are done one at a time, in order, and each gets one [`Reply::Written`].
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Decide(Verdict, Vec<Seen>),
    DeclineBecause(Seen, String),
    /// Undoes a verdict whose key has turned out to be part of a paste.
    Retract(Id),
    /// Pins this comment to a passage, perhaps in place of an earlier note.
    PinNote(Seen, Passage, String, Option<NoteId>),
    RemoveNote(Id, Note),
    /// Makes the notes that were not dealt with unsent again.
    ReopenNotes(Seen),
    Strike(Seen, Passage),
    Rewrite(Seen, Passage, String),
    /// Takes back the change that has this fingerprint in the comparison with this version.
    Revert(Seen, Version, u64),
    /// All the changes of this revision have been drawn.
    MarkSeen(Id, u32),
    /// Undoes the latest action, or the latest on one id, unless that needs asking about.
    Undo(Option<Id>),
    UndoAgreed(Undo),
    Restore(Seen, u32),
    /// The last is the text in the draft that it is typed about, if there is any.
    KeepText(Unsent, Typed, Option<String>),
    KeepEdit(Edit, Typed),
    DiscardEdit(Edit),
    SaveEdit(Edit, String),
    StartRevision(Seen, String),
    /// Gives a correction to the draft's author.
    SendBack(Seen, String),
    SaveRevision(Box<Revising>, Box<ModelRevision>),
    /// The model's call ended without a revision.
    EndRevision(Id, Progress),
    StartRequest(DraftRequest),
    SaveProposal(Proposal),
    /// Makes the change, unless it does more than was agreed to.
    QuickEdit(QuickChange),
    /// Changes nothing, and leads to a question.
    AskAboutQuickEdit(QuickChange),
    /// Saves an item that was made from this typed text.
    Add(Operation, String),
    /// Puts each item under the one that comes with it, or at the top.
    Move(Kind, Vec<(Id, Option<Id>)>),
    Tag(Vec<Id>, TagChange),
    Delete(Vec<Id>),
    Bundle(Vec<Id>, String),
    DraftBookmarks(Vec<Id>),
    SaveTranscript(Transcript),
    StartRecording(delta::Consent),
    StopRecording,
    RetryDelta,
    ChangeTopOfMind(top_of_mind::Change),
    /// Remembers where the next review starts.
    StopAt(Option<Id>),
}

/// Text from a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub text: String,
    /// The byte at which typing may go on. A half-typed secret there must not be stored.
    pub cursor: Option<usize>,
}

/// A read that goes stale. Of those of one sort that wait, only the newest is done.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    Card(RecordView),
    Search(Lookup),
    /// The same search, by meaning too.
    Refine(Lookup),
    View(ViewRequest),
    /// The pending drafts whose text has the words of this filter.
    DraftsWith(String),
    /// The syntax colours of the code that these blocks open.
    Colours(Arc<Document>, Vec<usize>),
    Matches(Arc<Document>, Highlighter),
    Edit(EditTarget),
    FindDelta,
    /// It waits for `crontab`, so it is no part of reading a view.
    JobObstacle,
}

/// A draft or an item to preview.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordView {
    pub id: Id,
    /// It was chosen as a draft, so it is shown as one even after it has been decided elsewhere.
    pub as_draft: bool,
    /// An earlier revision to show in place of the current one.
    pub revision: Option<u32>,
    /// What to compare a draft with, in place of the usual.
    pub against: Option<Version>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Related(Id),
    Query { text: String, limit: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditTarget {
    Existing(Id),
    Blank(Kind),
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct TaskId(pub usize);

/// Slow work that the person started and can cancel. It runs on a thread of its own.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    Revise(Box<Revising>),
    Ask(DraftRequest),
    Import,
    /// Downloads the model, if it is not at hand.
    TurnOnMeaning,
    Export(Vec<Id>, PathBuf),
    /// Lists Delta's threads: all of them for an empty query.
    FindThreads(String),
    ReadThread(String),
    /// Reads a thread in order to keep it in the library.
    FetchThread(String),
}

/// An error, already in words.
pub type Failure = String;

pub enum Reply {
    /// The oldest write that was waiting is done, and left the store like this.
    Written(Result<Written, Failure>, Snapshot),
    /// Another process has written.
    StoreChanged(Snapshot),
    Surroundings(Surroundings),
    Card(RecordView, Result<Arc<Card>, Failure>),
    Search(Lookup, Result<Results, Failure>),
    Refined(Lookup, Result<Results, Failure>),
    View(Result<Option<Listing>, Failure>),
    DraftsWith(String, HashSet<Id>),
    Colours(Arc<Document>, Colours),
    Matches(Arc<Document>, Highlighter, Vec<Range<usize>>),
    Edit(EditTarget, Result<OpenedEdit, Failure>),
    /// Why Delta cannot be used, if it cannot.
    FindDelta(Option<String>),
    /// Why no job will run, if none will.
    JobObstacle(Option<String>),
    /// How far a task has come, in words.
    TaskProgress(TaskId, String),
    Task(TaskId, Result<TaskOutput, Failure>),
    Copied(&'static str, clipboard::Copied),
    EditorEnded(Edit, editor::Ended),
    /// A read or a request to the terminal's host went wrong.
    Failed(Failure),
}

/// What a write did.
#[derive(Debug)]
pub enum Written {
    /// There is nothing to tell.
    Quietly,
    /// There is nothing to do but show this.
    Report(String),
    Decided(Verdict, Vec<Result<Decided, Refusal>>),
    Noted {
        draft: Id,
        note: Note,
        replaces: Option<NoteId>,
    },
    /// Part of a draft was changed, as this says.
    ChangedByHand(String),
    Retracted(Undo),
    Undone(Undo),
    UndoNeedsAsking(Undo),
    Edited(Edited),
    /// The text has been kept, and the edit can go on.
    EditRefused(Edit, String, Failure),
    Revising(Box<Revising>),
    Requesting(DraftRequest),
    Asked(Asked),
    Items(Vec<Result<Submitted, Refusal>>),
    /// They were changed in the way that this word tells, such as `Finished`.
    ItemsAs(&'static str, Vec<Result<Submitted, Refusal>>),
    /// The change with all that is to be agreed to, and the title of its first item.
    QuickEditNeedsAsking(QuickChange, String),
    Bookmarked(Bookmarked),
}

pub enum TaskOutput {
    Revision(Box<Revising>, Box<ModelRevision>),
    Proposal(Proposal),
    Imported {
        summary: String,
        first_failure: Option<String>,
    },
    Exported(String),
    MeaningIsOn(meaning::State),
    Threads(Vec<Listed>),
    Transcript(Transcript),
    TranscriptToSave(Transcript),
}

pub struct OpenedEdit {
    pub edit: Edit,
    /// What the person left unsaved last time.
    pub unsaved: Option<String>,
}

/// The parts of the store that are always on screen.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// None when no draft or item has changed since the last snapshot.
    pub contents: Option<Contents>,
    pub delta: delta::Status,
    pub unsent: Vec<UnsentText>,
}

#[derive(Debug, Default)]
pub struct Contents {
    pub sessions: Vec<ReviewSession>,
    pub has_items: bool,
    /// The library is empty, and pi's data is there to fill it.
    pub can_import: bool,
}

/// What can change without a write to the store.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surroundings {
    pub top_of_mind: TopOfMind,
    /// A warning that jobs are due and not being run.
    pub neglected_jobs: Option<Neglect>,
    /// How to set up a model, if there is none.
    pub missing_model: Option<String>,
    /// `None` where nothing can be embedded, as in the demo.
    pub meaning: Option<meaning::State>,
}
