//! When an action can be used.

use crate::kind::{Kind, QuickEdit, QuickKey, State};

/// The panes that can have the focus, from top to bottom. A new one must go in [`PaneId::ALL`] too.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum PaneId {
    Drafts,
    Search,
    Delta,
    TopOfMind,
}

impl PaneId {
    pub const ALL: [Self; 4] = [Self::Drafts, Self::Search, Self::Delta, Self::TopOfMind];

    /// Its place in [`Self::ALL`].
    pub fn index(self) -> usize {
        self as usize
    }

    pub fn next(self) -> Self {
        Self::ALL[(self.index() + 1) % Self::ALL.len()]
    }

    pub fn previous(self) -> Self {
        Self::ALL[(self.index() + Self::ALL.len() - 1) % Self::ALL.len()]
    }
}

/// What is on screen, as far as it decides which keys work.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub focus: PaneId,
    /// A draft is previewed, or some are marked.
    pub has_draft: bool,
    /// A draft or an item is previewed.
    pub has_record: bool,
    /// What is previewed has more than one revision.
    pub has_revisions: bool,
    /// The preview is of a draft that differs from an earlier state.
    pub has_changes: bool,
    /// The cursor is on one of those changes.
    pub is_on_change: bool,
    pub has_matches: bool,
    pub has_hit: bool,
    /// The search pane has the focus and no query.
    pub has_tabs: bool,
    /// The kind whose view of the library has the focus.
    pub view: Option<Kind>,
    /// The state of the item that the keys of the search pane act on.
    pub state: Option<&'static State>,
    pub is_zoomed: bool,
    pub has_task: bool,
    pub can_import: bool,
    pub can_turn_on_meaning: bool,
    /// False on the screen that `gate` opens, which shows one text alone.
    pub has_panes: bool,
    /// This process knows what the masks in the text stand for.
    pub has_secrets: bool,
}

impl Situation {
    pub fn quick_edit(&self, key: QuickKey) -> Option<&'static QuickEdit> {
        self.state?.edit_for(key)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Always,
    Draft,
    /// The selected draft is previewed, with a cursor.
    Text,
    Changes,
    Record,
    Revisions,
    Matches,
    Hit,
    Tabs,
    View,
    /// An item is selected in a view of a kind that nests.
    Tree,
    /// The selected item's kind gives this key a meaning.
    Quick(QuickKey),
    /// A row of a view can be ticked. Among hits, and when zoomed, its key turns the page.
    TickInView,
    Task,
    Import,
    MeaningOff,
    Panes,
    Secrets,
    In(PaneId),
}

impl Scope {
    pub fn holds(self, situation: &Situation) -> bool {
        match self {
            Self::Always => true,
            Self::Draft => situation.has_draft,
            Self::Text => situation.focus == PaneId::Drafts && situation.has_record,
            Self::Changes => situation.focus == PaneId::Drafts && situation.has_changes,
            Self::Record => situation.has_record,
            Self::Revisions => situation.has_revisions,
            Self::Matches => situation.has_matches,
            Self::Hit => situation.has_hit,
            Self::Tabs => situation.has_tabs,
            Self::View => situation.view.is_some(),
            Self::Tree => situation.has_hit && situation.view.is_some_and(|kind| kind.nests),
            Self::Quick(key) => situation.quick_edit(key).is_some(),
            Self::TickInView => {
                situation.view.is_some()
                    && !situation.is_zoomed
                    && Self::Quick(QuickKey::Tick).holds(situation)
            }
            Self::Task => situation.has_task,
            Self::Import => situation.has_panes && situation.can_import,
            Self::MeaningOff => {
                Self::In(PaneId::Search).holds(situation) && situation.can_turn_on_meaning
            }
            Self::Panes => situation.has_panes,
            Self::Secrets => situation.has_secrets,
            Self::In(pane) => situation.has_panes && situation.focus == pane,
        }
    }

    /// The pane in which its actions work, if there is just one.
    pub fn pane(self) -> Option<PaneId> {
        match self {
            Self::Draft | Self::Text | Self::Changes | Self::Revisions => Some(PaneId::Drafts),
            Self::Matches
            | Self::MeaningOff
            | Self::Hit
            | Self::Tabs
            | Self::View
            | Self::Tree
            | Self::Quick(_)
            | Self::TickInView => Some(PaneId::Search),
            Self::In(pane) => Some(pane),
            Self::Always
            | Self::Panes
            | Self::Record
            | Self::Task
            | Self::Import
            | Self::Secrets => None,
        }
    }

    /// What is missing, where it does not hold.
    pub fn why_not(self, situation: &Situation) -> &'static str {
        let is_in_drafts = situation.focus == PaneId::Drafts;
        let is_in_search = situation.focus == PaneId::Search;
        match self {
            Self::Always => "",
            Self::Draft => "no pending draft is selected",
            Self::Text if is_in_drafts => "no pending draft is selected",
            Self::Changes if is_in_drafts => "no changes are on view",
            Self::Record => "no draft or item is selected",
            Self::Revisions => "there is no other revision",
            Self::Matches => "nothing has been found in the preview",
            Self::Task => "nothing is running",
            Self::Secrets if situation.has_panes => {
                "masked secrets can be shown only on the screen that `drafts-tui gate` opens"
            }
            Self::Secrets => "no secret is masked in this text",
            _ if !situation.has_panes => "this screen shows one text alone",
            Self::Panes => "",
            Self::MeaningOff => "it works in pane 2, while search by meaning is off",
            Self::Import => "to import notes or pi's data, run `drafts-tui import` in a shell",
            Self::Hit | Self::Tree | Self::Quick(_) | Self::TickInView
                if is_in_search && !situation.has_hit =>
            {
                "no item is selected"
            }
            Self::Quick(_) if is_in_search => "the selected item cannot be changed in that way",
            Self::Tree if situation.view.is_some() => "these items do not go under one another",
            Self::Hit | Self::Quick(_) | Self::In(PaneId::Search) => {
                "it works on hits and items, in pane 2"
            }
            Self::Tabs | Self::View | Self::Tree | Self::TickInView => {
                "it works in the views of the library"
            }
            Self::Text | Self::Changes | Self::In(PaneId::Drafts) => {
                "it works on drafts, in pane 1"
            }
            Self::In(PaneId::Delta) => "it works in Delta, pane 3",
            Self::In(PaneId::TopOfMind) => "it works in top of mind, pane 4",
        }
    }
}
