//! The order in which the help lists the actions: by job, and the commonest first.

use super::{ACTIONS, Entry, PaneId, Situation, scope::Scope};

pub struct Topic {
    pub title: &'static str,
    /// The help opens on this topic while that holds.
    scope: Option<Scope>,
    /// The names of its actions.
    names: &'static [&'static str],
}

#[rustfmt::skip]
pub static TOPICS: &[Topic] = &[
    Topic { title: "Review a draft", scope: Some(Scope::Text), names: &[
        "accept", "revise", "decline", "skip", "undo", "decline-because", "mark", "mark-all", "cancel",
    ] },
    Topic { title: "Get around", scope: None, names: &[
        "down", "up", "search", "library", "filter", "zoom", "back", "quit", "next-pane", "previous-pane",
        "next-session", "previous-session", "first", "last", "drafts", "hits", "delta", "top-of-mind",
    ] },
    Topic { title: "Point at part of a draft", scope: None, names: &[
        "note", "next-block", "previous-block", "strike", "edit-block", "select", "next-word", "previous-word",
        "next-note", "previous-note", "resend",
    ] },
    Topic { title: "See what changed", scope: Some(Scope::Changes), names: &[
        "next-change", "previous-change", "revert", "fold", "earlier", "later", "compare", "restore",
    ] },
    Topic { title: "Read", scope: None, names: &[
        "page-down", "page-up", "top", "bottom", "find", "next-match", "previous-match", "outline", "view",
        "half-down", "half-up", "scroll-down", "scroll-up", "secrets",
    ] },
    Topic { title: "Write and copy", scope: None, names: &[
        "edit", "new", "blank", "copy", "copy-url", "open", "edit-here",
    ] },
    Topic { title: "Todos, reading and jobs", scope: Some(Scope::View), names: &[
        "tick", "next-view", "previous-view", "add", "add-under", "start", "drop", "move-in", "move-out", "move",
        "tick-hit",
    ] },
    Topic { title: "Hits and items", scope: Some(Scope::In(PaneId::Search)), names: &[
        "mark-hit", "tag", "delete", "export", "bundle", "bookmark", "ask-with",
    ] },
    Topic { title: "Top of mind", scope: Some(Scope::In(PaneId::TopOfMind)), names: &[
        "set", "toggle", "forget", "level", "approve",
    ] },
    Topic { title: "Delta", scope: Some(Scope::In(PaneId::Delta)), names: &[
        "record", "threads", "find-thread", "read-thread", "save-thread", "retry", "copy-thread",
    ] },
    Topic { title: "The program", scope: None, names: &[
        "help", "palette", "import", "meaning-on", "repaint", "suspend",
    ] },
];

impl Topic {
    pub fn is_in_use(&self, situation: &Situation) -> bool {
        self.scope.is_some_and(|scope| scope.holds(situation))
    }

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
