//! The one table of actions. It drives the keys, the hint line, the help and the command palette.
//!
//! To add a key: add a variant to the enum of the part that will handle it, add its row to [`ACTIONS`], its name to
//! `topics.rs` and a line to `docs/keys.md`, and handle the variant where the compiler then asks for it.

use super::scope::{PaneId, Scope};
use crate::{kind::QuickKey, review::Verdict};

/// Each variant names the part of the screen that handles it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Review(ReviewAction),
    Text(TextAction),
    Record(RecordAction),
    Hit(HitAction),
    Library(LibraryAction),
    Drafts(DraftsAction),
    Preview(PreviewAction),
    Delta(DeltaAction),
    TopOfMind(TopOfMindAction),
    Screen(ScreenAction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReviewAction {
    Decide(Verdict),
    Revise,
    Restore,
    Undo,
    New,
    Blank,
}

/// On the text of the draft in the preview, mostly where its cursor is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextAction {
    Note,
    Strike,
    EditBlock,
    Revert,
    Resend,
    Compare,
    DeclineWithReason,
    Outline,
    Find,
}

/// On the draft or item in the preview.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecordAction {
    Edit,
    EditHere,
    Copy,
    CopyAddress,
    Open,
}

/// On the marked search hits, or else the selected one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HitAction {
    Mark,
    Tag,
    Delete,
    Export,
    Bundle,
    Bookmark,
    AskWith,
}

/// In the views of the library. What a quick key does is up to the item's kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LibraryAction {
    Open,
    NextView,
    PreviousView,
    Quick(QuickKey),
    TickHit,
    Add,
    AddUnder,
    MoveIn,
    MoveOut,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DraftsAction {
    Mark,
    MarkAll,
    NextSession,
    PreviousSession,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PreviewAction {
    NextMatch,
    PreviousMatch,
    Earlier,
    Later,
    SwitchView,
    Fold,
    NextBlock,
    PreviousBlock,
    NextWord,
    PreviousWord,
    Select,
    NextChange,
    PreviousChange,
    NextNote,
    PreviousNote,
    LineDown,
    LineUp,
    PageDown,
    PageUp,
    HalfPageDown,
    HalfPageUp,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeltaAction {
    ToggleRecording,
    List,
    Find,
    Read,
    Save,
    Retry,
    CopyUrl,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TopOfMindAction {
    Edit,
    Toggle,
    SwitchLevel,
    Approve,
    RemoveRule,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScreenAction {
    Quit,
    Cancel,
    Import,
    TurnOnMeaning,
    Search,
    Filter,
    Down,
    Up,
    First,
    Last,
    Zoom,
    NextPane,
    PreviousPane,
    Focus(PaneId),
    Back,
    Palette,
    Help,
    ShowSecrets,
    Repaint,
    Suspend,
}

/// How much harm a key can do if it was not meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk {
    /// It only moves or looks.
    None,
    /// It opens or ends something, so pasted text must not run it.
    Disrupts,
    /// It changes data at once, so a held key must not run it either.
    ChangesData,
}

/// How long a hint stays when the line is short.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Rank {
    /// What the pane is for, and the way out.
    First,
    Second,
    Third,
    Last,
}

/// One row of the table.
#[derive(Debug)]
pub struct Entry {
    pub action: Action,
    /// Its name in `config.toml` and in the palette.
    pub name: &'static str,
    pub default_keys: &'static [&'static str],
    pub scope: Scope,
    pub help: &'static str,
    /// Its word in the hint line, if it is there.
    pub hint: Option<&'static str>,
    pub rank: Rank,
    pub risk: Risk,
    /// It is given what follows its name in the palette. Any other action refuses that, so `:decline 3` cannot decline #2.
    pub takes_text: bool,
}

const fn entry(
    action: Action,
    name: &'static str,
    default_keys: &'static [&'static str],
    scope: Scope,
    help: &'static str,
) -> Entry {
    Entry {
        action,
        name,
        default_keys,
        scope,
        help,
        hint: None,
        rank: Rank::Last,
        risk: Risk::None,
        takes_text: false,
    }
}

impl Entry {
    const fn hint(self, word: &'static str, rank: Rank) -> Self {
        Self {
            hint: Some(word),
            rank,
            ..self
        }
    }

    const fn disrupts(self) -> Self {
        Self {
            risk: Risk::Disrupts,
            ..self
        }
    }

    const fn changes_data(self) -> Self {
        Self {
            risk: Risk::ChangesData,
            ..self
        }
    }

    const fn takes_text(self) -> Self {
        Self {
            takes_text: true,
            ..self
        }
    }
}

/// Other words that the palette takes for an action.
pub const ALIASES: [(&str, &str); 7] = [
    ("a", "accept"),
    ("r", "revise"),
    ("d", "decline"),
    ("discard", "decline"),
    ("s", "skip"),
    ("q", "quit"),
    ("ai", "new"),
];

/// Where a key has several actions, the first one whose scope holds wins.
#[rustfmt::skip]
pub static ACTIONS: &[Entry] = {
    use Action::{Delta, Drafts, Hit, Library, Preview, Record, Review, Screen, Text, TopOfMind};
    use Rank::{First, Last, Second, Third};
    const IN_DRAFTS: Scope = Scope::In(PaneId::Drafts);
    const IN_DELTA: Scope = Scope::In(PaneId::Delta);
    const IN_TOP_OF_MIND: Scope = Scope::In(PaneId::TopOfMind);
    &[
        entry(Review(ReviewAction::Decide(Verdict::Accept)), "accept", &["a"], Scope::Draft,
            "apply the draft, or the marked ones").hint("accept", First).changes_data(),
        entry(Review(ReviewAction::Revise), "revise", &["r"], Scope::Draft,
            "send your notes, and say what to change").hint("revise", First).disrupts().takes_text(),
        entry(Review(ReviewAction::Decide(Verdict::Decline)), "decline", &["d"], Scope::Draft,
            "remove it from the queue").hint("decline", First).changes_data(),
        entry(Review(ReviewAction::Decide(Verdict::Skip)), "skip", &["s"], Scope::Draft,
            "leave it for later").hint("skip", First).changes_data(),
        entry(Screen(ScreenAction::Import), "import", &["i"], Scope::Import,
            "import your pi data").hint("import", First).changes_data(),
        entry(Preview(PreviewAction::NextMatch), "next-match", &["n"], Scope::Matches,
            "go to the next match").hint("next match", Second),
        entry(Preview(PreviewAction::PreviousMatch), "previous-match", &["N"], Scope::Matches,
            "go to the previous match"),
        entry(Library(LibraryAction::Quick(QuickKey::Tick)), "tick", &["space"], Scope::TickInView,
            "tick off a todo or a bookmark; switch a job").hint("tick", First).changes_data(),
        entry(Library(LibraryAction::TickHit), "tick-hit", &["X"], Scope::Quick(QuickKey::Tick),
            "tick it, among hits too").hint("tick", First).changes_data(),
        entry(Library(LibraryAction::NextView), "next-view", &["l", "right"], Scope::Tabs,
            "go to the next view").hint("next view", First),
        entry(Library(LibraryAction::PreviousView), "previous-view", &["h", "left"], Scope::Tabs,
            "go to the previous view"),
        entry(Library(LibraryAction::Add), "add", &["a"], Scope::View,
            "add an item to this view").hint("add", First).disrupts().takes_text(),
        entry(Library(LibraryAction::AddUnder), "add-under", &["i"], Scope::Tree,
            "add a step under the selected one").hint("add step", Second).disrupts().takes_text(),
        entry(Library(LibraryAction::Quick(QuickKey::Start)), "start", &["s"], Scope::Quick(QuickKey::Start),
            "start or pause a todo; queue a bookmark").hint("start", Last).changes_data(),
        entry(Library(LibraryAction::Quick(QuickKey::Drop)), "drop", &["-"], Scope::Quick(QuickKey::Drop),
            "cancel a todo").changes_data(),
        entry(Library(LibraryAction::MoveIn), "move-in", &[")"], Scope::Tree,
            "move it under the one above").changes_data(),
        entry(Library(LibraryAction::MoveOut), "move-out", &["("], Scope::Tree,
            "move it out by one level").changes_data(),
        entry(Library(LibraryAction::Move), "move", &["M"], Scope::Tree,
            "move it, or the marked ones, under an id").hint("move", Last).disrupts().takes_text(),
        entry(Screen(ScreenAction::TurnOnMeaning), "meaning-on", &["ctrl-t"], Scope::MeaningOff,
            "download a model, and search by meaning too").changes_data(),
        entry(Delta(DeltaAction::ToggleRecording), "record", &["t"], IN_DELTA,
            "turn recording on or off").hint("recording", First).changes_data(),
        entry(Delta(DeltaAction::List), "threads", &["l"], IN_DELTA,
            "list the threads").hint("list", First).disrupts(),
        entry(Delta(DeltaAction::Find), "find-thread", &["f"], IN_DELTA,
            "search the threads").hint("find", Second).disrupts().takes_text(),
        entry(Delta(DeltaAction::Read), "read-thread", &["enter"], IN_DELTA,
            "read the whole thread").hint("read", First).disrupts(),
        entry(Delta(DeltaAction::Save), "save-thread", &["w"], IN_DELTA,
            "save the thread to the library").hint("save", Last).changes_data(),
        entry(Delta(DeltaAction::Retry), "retry", &["r"], IN_DELTA,
            "send what is queued now").hint("retry", Last).changes_data(),
        entry(Delta(DeltaAction::CopyUrl), "copy-thread", &["y"], IN_DELTA,
            "copy the share URL").hint("copy URL", Last).disrupts(),
        entry(TopOfMind(TopOfMindAction::Edit), "set", &["enter", "e"], IN_TOP_OF_MIND,
            "edit the selected setting").hint("edit", First).changes_data(),
        entry(TopOfMind(TopOfMindAction::Toggle), "toggle", &["t"], IN_TOP_OF_MIND,
            "start or stop sending").hint("on/off", First).changes_data(),
        entry(TopOfMind(TopOfMindAction::RemoveRule), "forget", &["x"], IN_TOP_OF_MIND,
            "remove the selected rule").hint("remove rule", Second).changes_data(),
        entry(TopOfMind(TopOfMindAction::SwitchLevel), "level", &["l"], IN_TOP_OF_MIND,
            "edit the project's or the global settings").hint("project/global", Second),
        entry(TopOfMind(TopOfMindAction::Approve), "approve", &["p"], IN_TOP_OF_MIND,
            "let the project's settings count").disrupts(),
        entry(Screen(ScreenAction::Cancel), "cancel", &["c"], Scope::Task,
            "stop the model call").hint("cancel", First).changes_data(),
        entry(Screen(ScreenAction::ShowSecrets), "secrets", &["U"], Scope::Secrets,
            "show what the masks stand for").hint("secrets", First).disrupts(),
        entry(Text(TextAction::Note), "note", &["p"], Scope::Text,
            "pin a note at the cursor, or edit that note").hint("note", First).disrupts().takes_text(),
        entry(Preview(PreviewAction::NextChange), "next-change", &["."], Scope::Changes,
            "go to the next change").hint("change", Second),
        entry(Preview(PreviewAction::PreviousChange), "previous-change", &[","], Scope::Changes,
            "go to the previous change"),
        entry(Text(TextAction::Revert), "revert", &["X"], Scope::Changes,
            "take back the change at the cursor").hint("take back", Last).changes_data(),
        entry(Preview(PreviewAction::NextBlock), "next-block", &["J"], Scope::Text,
            "move the cursor down a block").hint("cursor", Last),
        entry(Preview(PreviewAction::PreviousBlock), "previous-block", &["K"], Scope::Text,
            "move the cursor up a block"),
        entry(Text(TextAction::Strike), "strike", &["x"], Scope::Text,
            "drop the block, step, section or note").hint("strike", Last).changes_data(),
        entry(Text(TextAction::EditBlock), "edit-block", &["C"], Scope::Text,
            "edit just the block at the cursor").disrupts(),
        entry(Preview(PreviewAction::NextWord), "next-word", &["w"], Scope::Text,
            "move the cursor to the next word"),
        entry(Preview(PreviewAction::PreviousWord), "previous-word", &["b"], Scope::Text,
            "move the cursor to the previous word"),
        entry(Preview(PreviewAction::Select), "select", &["V"], Scope::Text,
            "start or stop selecting from the cursor"),
        entry(Preview(PreviewAction::NextNote), "next-note", &["}"], Scope::Text,
            "go to the next note"),
        entry(Preview(PreviewAction::PreviousNote), "previous-note", &["{"], Scope::Text,
            "go to the previous note"),
        entry(Text(TextAction::Resend), "resend", &["S"], Scope::Text,
            "send again the notes that were not dealt with").changes_data(),
        entry(Text(TextAction::DeclineWithReason), "decline-because", &["D"], Scope::Text,
            "decline it, and tell its author why").disrupts().takes_text(),
        entry(Text(TextAction::Compare), "compare", &["="], Scope::Text,
            "compare with the original or any revision").disrupts(),
        entry(Preview(PreviewAction::Fold), "fold", &["Z"], Scope::Changes,
            "show or fold the unchanged text"),
        entry(Text(TextAction::Outline), "outline", &["O"], Scope::Record,
            "jump to a heading or a step").disrupts(),
        entry(Text(TextAction::Find), "find", &["F"], Scope::Record,
            "find words in the preview").takes_text(),
        entry(Review(ReviewAction::Restore), "restore", &["R"], Scope::Revisions,
            "bring back the revision on view").changes_data(),
        entry(Record(RecordAction::Edit), "edit", &["e"], Scope::Record,
            "edit by hand, in $EDITOR if one is set").hint("edit", Last).disrupts(),
        entry(Record(RecordAction::EditHere), "edit-here", &["E"], Scope::Record,
            "edit by hand in a text area").disrupts(),
        entry(Record(RecordAction::Copy), "copy", &["y"], Scope::Record,
            "copy its text").disrupts(),
        entry(Record(RecordAction::CopyAddress), "copy-url", &["Y"], Scope::Record,
            "copy its address").disrupts(),
        entry(Record(RecordAction::Open), "open", &["o"], Scope::Record,
            "open its file, or else its address").disrupts(),
        entry(Hit(HitAction::Mark), "mark-hit", &["m"], Scope::Hit,
            "mark it, to act on several").hint("mark", Last).disrupts(),
        entry(Hit(HitAction::Tag), "tag", &["t"], Scope::Hit,
            "add tags; -name takes one off").hint("tag", Last).disrupts().takes_text(),
        entry(Hit(HitAction::Delete), "delete", &["D"], Scope::Hit,
            "delete from the library").hint("delete", Last).disrupts(),
        entry(Hit(HitAction::Export), "export", &["x"], Scope::Hit,
            "write as Markdown files").hint("export", Last).disrupts().takes_text(),
        entry(Hit(HitAction::Bundle), "bundle", &["B"], Scope::Hit,
            "combine into one brief").hint("bundle", Last).disrupts().takes_text(),
        entry(Hit(HitAction::Bookmark), "bookmark", &["b"], Scope::Hit,
            "draft bookmarks of the addresses").hint("bookmark", Last).changes_data(),
        entry(Hit(HitAction::AskWith), "ask-with", &["A"], Scope::Hit,
            "give the text to the model for new drafts").hint("ask", Last).disrupts().takes_text(),
        entry(Review(ReviewAction::Undo), "undo", &["u"], Scope::Always,
            "undo your latest action").hint("undo", Second).changes_data().takes_text(),
        entry(Review(ReviewAction::New), "new", &["n"], Scope::Panes,
            "ask the model for new drafts").hint("new", Last).disrupts().takes_text(),
        entry(Review(ReviewAction::Blank), "blank", &["+"], Scope::Panes,
            "write a draft by hand").disrupts().takes_text(),
        entry(Screen(ScreenAction::Search), "search", &["/"], Scope::Panes,
            "search as you type").hint("search", Third).takes_text(),
        entry(Library(LibraryAction::Open), "library", &["L"], Scope::Panes,
            "browse todos, reading, jobs and sources").hint("library", Third),
        entry(Screen(ScreenAction::Filter), "filter", &["f"], IN_DRAFTS,
            "filter by text, kind:, project:, since:, before:").hint("filter", Last).takes_text(),
        entry(Drafts(DraftsAction::Mark), "mark", &["m"], IN_DRAFTS,
            "mark it, to give several one verdict").hint("mark", Last).disrupts(),
        entry(Drafts(DraftsAction::MarkAll), "mark-all", &["M"], IN_DRAFTS,
            "mark all that are shown, or none").disrupts(),
        entry(Preview(PreviewAction::Earlier), "earlier", &["["], Scope::Revisions,
            "view the revision before").hint("earlier", Last),
        entry(Preview(PreviewAction::Later), "later", &["]"], Scope::Revisions,
            "view the revision after"),
        entry(Preview(PreviewAction::SwitchView), "view", &["v"], Scope::Record,
            "switch between changes, rendered and source"),
        entry(Drafts(DraftsAction::NextSession), "next-session", &["l", "right"], IN_DRAFTS,
            "go to the next session"),
        entry(Drafts(DraftsAction::PreviousSession), "previous-session", &["h", "left"], IN_DRAFTS,
            "go to the previous session"),
        entry(Screen(ScreenAction::Down), "down", &["j", "down"], Scope::Always,
            "select the next; move down when zoomed"),
        entry(Screen(ScreenAction::Up), "up", &["k", "up"], Scope::Always,
            "select the previous; move up when zoomed"),
        entry(Screen(ScreenAction::First), "first", &["<"], Scope::Panes,
            "select the first"),
        entry(Screen(ScreenAction::Last), "last", &[">"], Scope::Panes,
            "select the last"),
        entry(Preview(PreviewAction::LineDown), "scroll-down", &["ctrl-e", "J"], Scope::Always,
            "scroll the preview down a line"),
        entry(Preview(PreviewAction::LineUp), "scroll-up", &["ctrl-y", "K"], Scope::Always,
            "scroll the preview up a line"),
        entry(Preview(PreviewAction::PageDown), "page-down", &["space", "pagedown", "ctrl-f"], Scope::Always,
            "a page down"),
        entry(Preview(PreviewAction::PageUp), "page-up", &["pageup", "ctrl-b"], Scope::Always,
            "a page up"),
        entry(Preview(PreviewAction::HalfPageDown), "half-down", &["ctrl-d"], Scope::Always,
            "half a page down"),
        entry(Preview(PreviewAction::HalfPageUp), "half-up", &["ctrl-u"], Scope::Always,
            "half a page up"),
        entry(Preview(PreviewAction::Top), "top", &["g", "home"], Scope::Always,
            "the start of the preview"),
        entry(Preview(PreviewAction::Bottom), "bottom", &["G", "end"], Scope::Always,
            "the end of the preview"),
        entry(Screen(ScreenAction::Zoom), "zoom", &["z", "enter"], Scope::Panes,
            "zoom the preview"),
        entry(Screen(ScreenAction::NextPane), "next-pane", &["tab"], Scope::Panes,
            "focus the next pane"),
        entry(Screen(ScreenAction::PreviousPane), "previous-pane", &["shift-tab"], Scope::Panes,
            "focus the previous pane"),
        entry(Screen(ScreenAction::Focus(PaneId::Drafts)), "drafts", &["1"], Scope::Panes,
            "focus the drafts"),
        entry(Screen(ScreenAction::Focus(PaneId::Search)), "hits", &["2"], Scope::Panes,
            "focus the hits or related items"),
        entry(Screen(ScreenAction::Focus(PaneId::Delta)), "delta", &["3"], Scope::Panes,
            "focus Delta"),
        entry(Screen(ScreenAction::Focus(PaneId::TopOfMind)), "top-of-mind", &["4"], Scope::Panes,
            "focus top of mind"),
        entry(Screen(ScreenAction::Back), "back", &["esc"], Scope::Always,
            "clear a selection, zoom, marks, filter or search"),
        entry(Screen(ScreenAction::Palette), "palette", &[":"], Scope::Always,
            "run an action by name"),
        entry(Screen(ScreenAction::Quit), "quit", &["q", "ctrl-c"], Scope::Always,
            "quit, keeping all that remains").hint("quit", First).disrupts(),
        entry(Screen(ScreenAction::Help), "help", &["?"], Scope::Always,
            "list every action").hint("help", First),
        entry(Screen(ScreenAction::Repaint), "repaint", &["ctrl-l"], Scope::Always,
            "draw the screen afresh"),
        entry(Screen(ScreenAction::Suspend), "suspend", &["ctrl-z"], Scope::Always,
            "go back to the shell until fg"),
    ]
};

#[cfg(test)]
mod tests {
    use super::ACTIONS;

    #[test]
    fn the_manual_lists_every_action_with_its_keys() {
        let manual = include_str!("../../../docs/keys.md");
        for entry in ACTIONS {
            let keys: Vec<String> = entry
                .default_keys
                .iter()
                .map(|key| format!("`{key}`"))
                .collect();
            let row = format!("| {} | {} | {} |", keys.join(" "), entry.name, entry.help);
            assert!(manual.contains(&row), "docs/keys.md lacks: {row}");
        }
    }
}
