//! The app holds the panes, routes each message to them, and gathers what they want done. It does no input or output.

mod dialogs;
mod draw;
mod editing;
mod following;
mod gate;
mod hits;
mod input;
mod layout;
mod library;
mod meaning;
mod model;
mod navigation;
mod notice;
mod pointing;
mod replies;
mod retract;
mod review;
mod unusable;
mod work;

use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::layout::Rect;

pub use self::gate::OwnGate;
use self::{
    input::Keyboard,
    layout::Areas,
    notice::Notice,
    retract::Retractable,
    work::{Tasks, Writes},
};
use super::{
    command::{Command, Purpose},
    dialog::{
        Dialog,
        prompt::Prompt,
        question::{About, OnYes, Question},
    },
    keys::{Keymap, PaneId, Situation},
    message::{Lookup, Message, Read, RecordView, Request, Snapshot, Surroundings, Task, Write},
    pane::{
        ListPane,
        delta::DeltaPane,
        drafts::DraftsPane,
        library::LibraryPane,
        preview::{PreviewPane, Subject},
        search::SearchPane,
        top_of_mind::TopOfMindPane,
    },
};
use crate::{
    base::{config::Config, id::Id, text},
    host::clipboard::Copied,
    jobs::Neglect,
    store::{Progress, UnsentText},
};

/// How often the spinner turns.
const SPINNER_INTERVAL: Duration = Duration::from_millis(100);

/// What the command line asks of the screen.
#[derive(Debug, Default)]
pub struct Start {
    /// Review only this session, and return when it ends.
    pub session: Option<i64>,
    /// Shown with the first draft.
    pub problems: Vec<String>,
    pub gate: Option<OwnGate>,
}

/// All that the app needs to know at the start.
pub struct Setup {
    pub start: Start,
    pub project: String,
    pub stopped_at: Option<Id>,
    pub snapshot: Snapshot,
    pub surroundings: Surroundings,
    pub has_own_editor: bool,
    pub has_colour: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Running,
    /// Waiting for the last writes.
    Quitting,
    Abandoned,
}

pub struct App {
    keys: Keymap,
    keyboard: Keyboard,
    /// The time of the message in hand.
    now: Instant,
    started_at: Instant,
    phase: Phase,
    own_gate: Option<OwnGate>,

    size: Rect,
    focus: PaneId,
    /// The preview fills the screen. On a narrow one, this swaps the preview and the pane.
    is_zoomed: bool,
    drafts: DraftsPane,
    search: SearchPane,
    library: LibraryPane,
    delta: DeltaPane,
    top_of_mind: TopOfMindPane,
    preview: PreviewPane,
    dialog: Option<Dialog>,
    notice: Option<Notice>,
    /// What went wrong too late to be shown, and text that the store would not take. It is printed on leaving.
    last_words: Vec<String>,

    writes: Writes,
    tasks: Tasks,
    retractable: Retractable,
    /// What has been asked for since the store last changed.
    requested_card: Option<RecordView>,
    requested_lookup: Option<Lookup>,
    requests: Vec<Request>,

    unsent: Vec<UnsentText>,
    has_items: bool,
    can_import: bool,
    neglected_jobs: Option<Neglect>,
    missing_model: Option<String>,
    has_own_editor: bool,
    has_colour: bool,
}

impl App {
    pub fn new(config: &Config, setup: Setup, now: Instant) -> Result<Self> {
        let mut app = Self {
            keys: Keymap::new(config)?,
            keyboard: Keyboard::new(now),
            now,
            started_at: now,
            phase: Phase::Running,
            own_gate: setup.start.gate,
            size: Rect::default(),
            focus: PaneId::Drafts,
            is_zoomed: false,
            drafts: DraftsPane::new(setup.project, setup.start.session),
            search: SearchPane::default(),
            library: LibraryPane::default(),
            delta: DeltaPane::default(),
            top_of_mind: TopOfMindPane::new(),
            preview: PreviewPane::new(setup.has_colour),
            dialog: None,
            notice: None,
            last_words: Vec::new(),
            writes: Writes::default(),
            tasks: Tasks::default(),
            retractable: Retractable::default(),
            requested_card: None,
            requested_lookup: None,
            requests: Vec::new(),
            unsent: Vec::new(),
            has_items: false,
            can_import: false,
            neglected_jobs: None,
            missing_model: None,
            has_own_editor: setup.has_own_editor,
            has_colour: setup.has_colour,
        };
        app.take_snapshot(setup.snapshot);
        app.take_surroundings(setup.surroundings);
        app.drafts.start(setup.stopped_at);
        app.request_card();
        if app.has_panes() {
            app.requests.push(Request::Read(Read::FindDelta));
        }
        if !setup.start.problems.is_empty() {
            app.refuse(setup.start.problems.join("\n"));
        }
        Ok(app)
    }

    /// Handles one message. For a key, `now` is when it was read from the terminal.
    pub fn update(&mut self, message: Message, now: Instant) -> Vec<Request> {
        self.now = now;
        if self.phase == Phase::Running {
            self.mark_newly_seen();
        }
        match message {
            Message::Input(event) => self.on_input(event),
            Message::Reply(reply) => self.on_reply(*reply),
            Message::Tick => self.on_tick(),
            Message::Terminate => self.quit(),
        }
        self.announce_waiting();
        self.quit_if_gate_has_ended();
        self.bring_up_to_date();
        std::mem::take(&mut self.requests)
    }

    /// The reads that a new app wants before it knows the screen's size. Otherwise they come with its first update.
    pub fn take_first_reads(&mut self) -> Vec<Read> {
        let mut reads = Vec::new();
        for request in std::mem::take(&mut self.requests) {
            match request {
                Request::Read(read) => reads.push(read),
                other => self.requests.push(other),
            }
        }
        reads
    }

    /// When the app next needs a [`Message::Tick`].
    pub fn wake_at(&self) -> Option<Instant> {
        let is_working = !self.tasks.is_empty() || !self.writes.is_empty();
        let spinner = is_working.then(|| self.now + SPINNER_INTERVAL);
        let has_seen_to_mark = self.phase == Phase::Running && self.preview.has_newly_seen();
        let mark_seen = has_seen_to_mark.then_some(self.now);
        [
            self.keyboard.wake_at(),
            self.keep_due_at(),
            self.gate_deadline(),
            self.view_expires_at(),
            spinner,
            mark_seen,
        ]
        .into_iter()
        .flatten()
        .min()
    }

    /// Whether the last key's result is about to come, so that a frame drawn now would be out of date at once.
    pub fn expects_reply(&self) -> bool {
        self.keyboard.wake_at().is_some()
            || self.waits_for_card()
            || self.writes.has_fresh_one(self.now)
    }

    pub fn waits_for_card(&self) -> bool {
        self.preview.card().is_none()
    }

    pub fn is_done(&self) -> bool {
        match self.phase {
            Phase::Running => false,
            Phase::Quitting => self.writes.is_empty(),
            Phase::Abandoned => true,
        }
    }

    /// What to say on leaving the screen.
    pub fn farewell(&self) -> String {
        let mut lines = self.tasks.cancelled_at_quit();
        lines.extend(self.last_words.iter().cloned());
        lines.extend(self.writes.describe_unsaved());
        if self.own_gate.is_none() {
            lines.push(self.drafts.queue().remaining(None).to_string());
        }
        lines.join("\n")
    }

    /// A gate's own screen shows its text alone.
    fn has_panes(&self) -> bool {
        self.own_gate.is_none()
    }

    fn on_tick(&mut self) {
        self.release_key_if_due();
        if self.keep_due_at().is_some_and(|due| due <= self.now) {
            self.keep_typing();
        }
    }

    /// While one copy of the text waits for the store, no more are queued behind it.
    fn keep_due_at(&self) -> Option<Instant> {
        if self.writes.is_keeping_text() {
            return None;
        }
        self.dialog.as_ref()?.keep_due_at()
    }

    fn keep_typing(&mut self) {
        if let Some(write) = self.dialog.as_mut().and_then(Dialog::keep) {
            self.write(write);
        }
    }

    fn quit(&mut self) {
        if self.phase != Phase::Running {
            return;
        }
        self.keep_typing();
        self.dialog = None;
        for draft in self.tasks.revising().collect::<Vec<_>>() {
            self.write(Write::EndRevision(draft, Progress::NotSent));
        }
        for id in self.tasks.cancel_all() {
            self.requests.push(Request::Cancel(id));
        }
        if self.own_gate.is_none() {
            self.write(Write::StopAt(self.drafts.selected()));
        }
        self.phase = Phase::Quitting;
    }

    /// Asks for whatever the state now calls for, and fits the panes to the screen.
    fn bring_up_to_date(&mut self) {
        if self.has_panes() {
            self.request_lookup();
        }
        self.request_view();
        self.request_card();
        self.drafts.set_busy(self.busy_drafts());
        let areas = Areas::of(self);
        for pane in PaneId::ALL {
            let view = self.view_of(pane, &areas);
            self.pane_mut(pane).scroll_into_view(&view);
        }
        let mut surround = self.surround();
        surround.is_typing = matches!(self.dialog, Some(Dialog::Prompt(_)));
        let reads = self.preview.lay_out(areas.preview, surround);
        self.requests.extend(reads.into_iter().map(Request::Read));
    }

    fn pane(&self, id: PaneId) -> &dyn ListPane {
        match id {
            PaneId::Drafts => &self.drafts,
            PaneId::Search if self.shows_view() => &self.library,
            PaneId::Search => &self.search,
            PaneId::Delta => &self.delta,
            PaneId::TopOfMind => &self.top_of_mind,
        }
    }

    fn pane_mut(&mut self, id: PaneId) -> &mut dyn ListPane {
        match id {
            PaneId::Drafts => &mut self.drafts,
            PaneId::Search if self.shows_view() => &mut self.library,
            PaneId::Search => &mut self.search,
            PaneId::Delta => &mut self.delta,
            PaneId::TopOfMind => &mut self.top_of_mind,
        }
    }

    fn situation(&self) -> Situation {
        let card = self.preview.last_card();
        let has_draft = match self.focus {
            PaneId::Drafts => self.drafts.selected().is_some() || self.drafts.has_marks(),
            PaneId::Search if self.shows_view() => false,
            _ => card.pending_draft().is_some(),
        };
        Situation {
            focus: self.focus,
            has_draft,
            has_record: matches!(self.preview.subject(), Subject::Record(_)),
            has_revisions: card.revisions > 1,
            has_changes: card.has_changes(),
            is_on_change: self.preview.change_under_cursor().is_some(),
            has_matches: self.preview.has_matches(),
            has_hit: self.focus == PaneId::Search && self.selected_item().is_some(),
            has_tabs: self.shows_tabs(),
            view: self
                .library
                .kind()
                .filter(|_| self.shows_tabs() && self.shows_view()),
            state: self.leading_item().and_then(|item| item.state),
            is_zoomed: self.is_zoomed,
            has_task: !self.tasks.is_empty(),
            has_panes: self.has_panes(),
            has_secrets: self
                .own_gate
                .as_ref()
                .is_some_and(|gate| !gate.secrets.is_empty()),
            can_import: self.can_import && self.tasks.is_empty(),
            can_turn_on_meaning: self.search.offers_meaning() && self.tasks.is_empty(),
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Write(write) => self.write(write),
            Command::Confirm(question, write) => self.confirm(question, write, About::Card),
            Command::Start(task) => self.start(task),
            Command::Prompt(purpose, text) => self.open_prompt(purpose, &text),
            Command::Copy { text, what } => self.copy(text, what),
            Command::Refuse(reason) => self.refuse(reason),
        }
    }

    fn write(&mut self, mut write: Write) {
        self.mask_secrets_in(&mut write);
        if write == Write::RetryDelta {
            self.requests.push(Request::Read(Read::FindDelta));
        }
        if !work::is_bookkeeping(&write) {
            self.retractable.forget_latest();
        }
        self.writes.push(write.clone(), self.now);
        self.requests.push(Request::Write(write));
    }

    fn write_all(&mut self, writes: Vec<Write>) {
        for write in writes {
            self.write(write);
        }
    }

    fn start(&mut self, task: Task) {
        if self.phase == Phase::Running {
            let id = self.tasks.add(&task, self.now);
            self.requests.push(Request::Start(id, task));
        } else if let Task::Revise(revising) = task {
            self.write(Write::EndRevision(revising.draft.id, Progress::NotSent));
        }
    }

    fn confirm(&mut self, question: String, write: Write, about: About) {
        self.dialog = Some(Dialog::Question(Question::new(
            question,
            OnYes::Write(write),
            about,
        )));
    }

    fn open_prompt(&mut self, purpose: Purpose, text: &str) {
        self.dialog = Some(Dialog::Prompt(Prompt::new(purpose, text, self.now)));
    }

    /// What is copied is what was on screen, so pasting it into a terminal is safe too.
    fn copy(&mut self, text: Option<String>, what: &'static str) {
        let Some(text) = text else {
            return self.refuse(format!("cannot copy {what}: there is none"));
        };
        self.requests
            .push(Request::Copy(text::safe(&text).into_owned(), what));
    }

    /// A terminal does not say whether it has obeyed, so only a program's word counts.
    fn on_copied(&mut self, what: &str, copied: Copied) {
        let asked = format!("Asked the terminal to copy {what}");
        match copied {
            Copied::Done => self.say(format!("Copied {what}")),
            Copied::NoProgram => self.say(format!("{asked}; not every terminal will")),
            Copied::Failed(failure) => self.refuse(format!("{asked}, but {failure}")),
        }
    }
}
