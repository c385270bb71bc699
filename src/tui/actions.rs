//! The one table of actions. It drives the keys, the hint line, the help and the command palette.

use super::{
    state::{App, Pane},
    update::Effect,
};
use crate::review::Verdict;

pub struct Action {
    /// Its name in `config.toml` and in the palette.
    pub name: &'static str,
    /// Its default keys, separated by spaces.
    pub keys: &'static str,
    pub scope: Scope,
    pub help: &'static str,
    /// Its word in the hint line, if it is there.
    pub hint: &'static str,
    /// It is given what follows its name in the palette. Any other action refuses that, so `:decline 3` cannot decline #2.
    pub takes_text: bool,
    pub run: fn(&mut App, &str),
}

/// When an action can be used. Where a key has several actions, the first usable one in the table wins.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Always,
    /// A draft is previewed.
    Draft,
    /// A draft or an item is previewed.
    Record,
    /// What is previewed has more than one revision.
    Revised,
    Matches,
    Working,
    Empty,
    Hit,
    In(Pane),
}

impl Scope {
    pub fn holds(self, app: &App) -> bool {
        let card = &app.preview.card;
        match self {
            Self::Always => true,
            Self::Draft => {
                card.pending_draft().is_some()
                    || (app.focus == Pane::Drafts
                        && (card.record.is_some() || !app.drafts.marked.is_empty()))
            }
            Self::Record => card.record.is_some(),
            Self::Revised => card.revisions > 1,
            Self::Matches => !app.preview.page.matches.is_empty(),
            Self::Working => !app.tasks.is_empty(),
            Self::Empty => app.can_import,
            Self::Hit => app.focus == Pane::Search && app.search.hit().is_some(),
            Self::In(pane) => app.focus == pane,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Draft | Self::Revised | Self::In(Pane::Drafts) => "drafts",
            Self::Matches | Self::Hit | Self::In(Pane::Search) => "search",
            Self::In(Pane::Delta) => "Delta",
            Self::In(Pane::TopOfMind) => "top of mind",
            Self::Always | Self::Record | Self::Working | Self::Empty => "",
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

const fn action(
    name: &'static str,
    keys: &'static str,
    scope: Scope,
    hint: &'static str,
    help: &'static str,
    run: fn(&mut App, &str),
) -> Action {
    Action {
        name,
        keys,
        scope,
        help,
        hint,
        takes_text: false,
        run,
    }
}

impl Action {
    const fn with_text(self) -> Self {
        Self {
            takes_text: true,
            ..self
        }
    }
}

use Scope::{Always, Draft, Empty, Hit, In, Matches, Record, Revised, Working};
const DRAFTS: Scope = In(Pane::Drafts);
const DELTA: Scope = In(Pane::Delta);
const MIND: Scope = In(Pane::TopOfMind);

#[rustfmt::skip]
pub static ACTIONS: &[Action] = &[
    action("accept", "a", Draft, "accept", "apply the draft, or the marked ones", |app, _| app.decide(Verdict::Accept)),
    action("revise", "r", Draft, "revise", "tell the model what to change", App::revise).with_text(),
    action("decline", "d", Draft, "decline", "remove it from the queue", |app, _| app.decide(Verdict::Decline)),
    action("skip", "s", Draft, "skip", "leave it for later", |app, _| app.decide(Verdict::Skip)),
    action("import", "i", Empty, "import", "import your pi data", |app, _| app.import()),
    action("next-match", "n", Matches, "next match", "go to the next match", |app, _| app.preview.step_match(1)),
    action("previous-match", "N", Matches, "", "go to the previous match", |app, _| app.preview.step_match(-1)),
    action("record", "t", DELTA, "recording", "turn recording on or off", |app, _| app.toggle_recording()),
    action("threads", "l", DELTA, "list", "list the threads", |app, _| app.list_threads(String::new())),
    action("find-thread", "f", DELTA, "find", "search the threads", App::find_thread).with_text(),
    action("read-thread", "enter", DELTA, "read", "read the whole thread", |app, _| app.read_thread(false)),
    action("save-thread", "w", DELTA, "save", "save the thread to the library", |app, _| app.read_thread(true)),
    action("retry", "r", DELTA, "retry", "send what is queued now", |app, _| app.retry_delta()),
    action("copy-thread", "y", DELTA, "copy URL", "copy the share URL", |app, _| app.copy_thread_url()),
    action("set", "enter e", MIND, "edit", "edit the selected setting", |app, _| app.edit_setting()),
    action("toggle", "t", MIND, "on/off", "start or stop sending", |app, _| app.toggle_top_of_mind()),
    action("level", "l", MIND, "project/global", "edit the project's or the global settings", |app, _| app.mind.edits_global ^= true),
    action("approve", "p", MIND, "", "let the file that the project names be sent", |app, _| app.approve_file()),
    action("quit", "q ctrl-c", Always, "quit", "quit, keeping all that remains", |app, _| app.is_done = true),
    action("cancel", "c", Working, "cancel", "stop the model call", |app, _| app.cancel()),
    action("restore", "R", Revised, "", "bring back the revision on view", |app, _| app.restore()),
    action("edit", "e", Record, "edit", "edit by hand, in $EDITOR if one is set", |app, _| app.edit(app.has_editor)),
    action("edit-here", "E", Record, "", "edit by hand in a text area", |app, _| app.edit(false)),
    action("copy", "y", Record, "", "copy its text", |app, _| app.copy(false)),
    action("copy-url", "Y", Record, "", "copy its address", |app, _| app.copy(true)),
    action("open", "o", Record, "", "open its address in the browser", |app, _| app.open_address()),
    action("mark-hit", "m", Hit, "mark", "mark it, to act on several", |app, _| app.mark_hit()),
    action("tag", "t", Hit, "tag", "add tags; -name takes one off", App::tag).with_text(),
    action("delete", "D", Hit, "delete", "delete from the library", |app, _| app.delete()),
    action("export", "x", Hit, "export", "write as Markdown files", App::export).with_text(),
    action("bundle", "B", Hit, "bundle", "combine into one brief", App::bundle).with_text(),
    action("bookmark", "b", Hit, "bookmark", "draft bookmarks of the addresses", |app, _| app.bookmark()),
    action("ask-with", "A", Hit, "ask", "give the text to the model for new drafts", App::ask_with_hits).with_text(),
    action("undo", "u", Always, "undo", "undo your latest action", App::undo).with_text(),
    action("new", "n", Always, "new", "ask the model for new drafts", App::ask).with_text(),
    action("blank", "+", Always, "", "write a draft by hand", App::blank).with_text(),
    action("search", "/", Always, "search", "search as you type", App::start_search).with_text(),
    action("filter", "f", DRAFTS, "filter", "filter by text, kind:, project:, since:, before:", App::start_filter).with_text(),
    action("mark", "m", DRAFTS, "mark", "mark it, to give several one verdict", |app, _| app.mark_draft()),
    action("mark-all", "M", DRAFTS, "", "mark all that are shown, or none", |app, _| app.mark_all()),
    action("earlier", "[", Revised, "earlier", "view the revision before", |app, _| app.browse(-1)),
    action("later", "]", Revised, "", "view the revision after", |app, _| app.browse(1)),
    action("view", "v", Record, "", "switch between changes, rendered and source", |app, _| app.switch_form()),
    action("next-session", "l right", DRAFTS, "", "go to the next session", |app, _| app.drafts.step_session(true)),
    action("previous-session", "h left", DRAFTS, "", "go to the previous session", |app, _| app.drafts.step_session(false)),
    action("down", "j down", Always, "", "select the next; scroll when zoomed", |app, _| app.step(1)),
    action("up", "k up", Always, "", "select the previous; scroll when zoomed", |app, _| app.step(-1)),
    action("first", "<", Always, "", "select the first", |app, _| app.select_by(app.focus, isize::MIN / 2)),
    action("last", ">", Always, "", "select the last", |app, _| app.select_by(app.focus, isize::MAX / 2)),
    action("scroll-down", "J", Always, "", "scroll the preview down a line", |app, _| app.preview.scroll(1)),
    action("scroll-up", "K", Always, "", "scroll the preview up a line", |app, _| app.preview.scroll(-1)),
    action("page-down", "space pagedown ctrl-f", Always, "", "a page down", |app, _| app.preview.scroll_pages(2)),
    action("page-up", "pageup ctrl-b", Always, "", "a page up", |app, _| app.preview.scroll_pages(-2)),
    action("half-down", "ctrl-d", Always, "", "half a page down", |app, _| app.preview.scroll_pages(1)),
    action("half-up", "ctrl-u", Always, "", "half a page up", |app, _| app.preview.scroll_pages(-1)),
    action("top", "g home", Always, "", "the start of the preview", |app, _| app.preview.scroll(isize::MIN)),
    action("bottom", "G end", Always, "", "the end of the preview", |app, _| app.preview.scroll(isize::MAX)),
    action("zoom", "z enter", Always, "", "zoom the preview", |app, _| app.zoomed ^= true),
    action("next-pane", "tab", Always, "", "focus the next pane", |app, _| app.focus_on(Pane::ALL[(app.focus as usize + 1) % 4])),
    action("previous-pane", "shift-tab", Always, "", "focus the previous pane", |app, _| app.focus_on(Pane::ALL[(app.focus as usize + 3) % 4])),
    action("drafts", "1", Always, "", "focus the drafts", |app, _| app.focus_on(Pane::Drafts)),
    action("hits", "2", Always, "", "focus the hits or related items", |app, _| app.focus_on(Pane::Search)),
    action("delta", "3", Always, "", "focus Delta", |app, _| app.focus_on(Pane::Delta)),
    action("top-of-mind", "4", Always, "", "focus top of mind", |app, _| app.focus_on(Pane::TopOfMind)),
    action("back", "esc", Always, "", "clear the zoom, marks, filter or search", |app, _| app.back()),
    action("palette", ":", Always, "", "run an action by name", |app, _| app.open_menu(false, "")),
    action("help", "?", Always, "help", "list every action", |app, _| app.open_menu(true, "")),
    action("repaint", "ctrl-l", Always, "", "draw the screen afresh", |app, _| app.effects.push_back(Effect::Repaint)),
    action("suspend", "ctrl-z", Always, "", "go back to the shell until fg", |app, _| app.effects.push_back(Effect::Suspend)),
];
