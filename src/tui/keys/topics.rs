//! The order in which the help lists the actions: by job, and the commonest first.

use super::{ACTIONS, Entry, PaneId};

pub struct Topic {
    pub title: &'static str,
    /// The help opens on this topic while that pane has the focus.
    pub pane: Option<PaneId>,
    /// The names of its actions.
    names: &'static [&'static str],
}

#[rustfmt::skip]
pub static TOPICS: &[Topic] = &[
    Topic { title: "Review a draft", pane: Some(PaneId::Drafts), names: &[
        "accept", "revise", "decline", "skip", "undo", "decline-because", "mark", "mark-all", "cancel",
    ] },
    Topic { title: "Get around", pane: None, names: &[
        "down", "up", "search", "library", "filter", "zoom", "back", "quit", "next-pane", "previous-pane",
        "next-session", "previous-session", "first", "last", "drafts", "hits", "delta", "top-of-mind",
    ] },
    Topic { title: "Point at part of a draft", pane: None, names: &[
        "note", "next-block", "previous-block", "strike", "edit-block", "select", "next-word", "previous-word",
        "next-note", "previous-note", "resend",
    ] },
    Topic { title: "See what changed", pane: None, names: &[
        "next-change", "previous-change", "revert", "fold", "earlier", "later", "compare", "restore",
    ] },
    Topic { title: "Read", pane: None, names: &[
        "page-down", "page-up", "top", "bottom", "find", "next-match", "previous-match", "outline", "view",
        "half-down", "half-up", "scroll-down", "scroll-up", "secrets",
    ] },
    Topic { title: "Write and copy", pane: None, names: &[
        "edit", "new", "blank", "copy", "copy-url", "open", "edit-here",
    ] },
    Topic { title: "Todos, reading and jobs", pane: Some(PaneId::Search), names: &[
        "tick", "next-view", "previous-view", "add", "add-under", "start", "drop", "move-in", "move-out", "move",
        "tick-hit",
    ] },
    Topic { title: "Hits and items", pane: Some(PaneId::Search), names: &[
        "mark-hit", "tag", "delete", "export", "bundle", "bookmark", "ask-with",
    ] },
    Topic { title: "Top of mind", pane: Some(PaneId::TopOfMind), names: &[
        "set", "toggle", "forget", "level", "approve",
    ] },
    Topic { title: "Delta", pane: Some(PaneId::Delta), names: &[
        "record", "threads", "find-thread", "read-thread", "save-thread", "retry", "copy-thread",
    ] },
    Topic { title: "The program", pane: None, names: &[
        "help", "palette", "import", "meaning-on", "repaint", "suspend",
    ] },
];

impl Topic {
    pub fn entries(&self) -> impl Iterator<Item = &'static Entry> {
        let named = |name: &&str| ACTIONS.iter().find(|entry| entry.name == *name);
        self.names.iter().filter_map(named)
    }
}

#[cfg(test)]
mod tests {
    use super::{ACTIONS, TOPICS};

    #[test]
    fn every_action_is_in_one_topic() {
        let mut listed: Vec<&str> = TOPICS
            .iter()
            .flat_map(|topic| topic.names)
            .copied()
            .collect();
        let mut all: Vec<&str> = ACTIONS.iter().map(|entry| entry.name).collect();
        listed.sort();
        all.sort();
        assert_eq!(listed, all);
    }
}
