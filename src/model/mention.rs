//! The numbers in a request that may be ids of ours. Issues, commits and ranks are written `#1` too.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    base::{id::Id, text},
    kind::Kind,
};

/// Words that speak of another series of numbers.
const OTHER_SERIES: &[&str] = &[
    "bug", "commit", "gh", "github", "gitlab", "issue", "jira", "mr", "pr", "pull", "request",
    "ticket", "upstream",
];

/// What one asks to have done to an item.
const VERBS: &[&str] = &[
    "cancel",
    "change",
    "close",
    "complete",
    "delete",
    "disable",
    "edit",
    "enable",
    "finish",
    "mark",
    "merge",
    "move",
    "postpone",
    "remove",
    "rename",
    "reopen",
    "reschedule",
    "reword",
    "split",
    "tag",
    "update",
];

pub struct Mention {
    pub id: Id,
    has_hash: bool,
    /// The word before it, or before the list that it is in, in the singular.
    lead: String,
    /// It starts a request such as `#7 is done`.
    is_subject: bool,
    /// The request speaks of issues or the like.
    is_among_other_numbers: bool,
}

pub fn find(request: &str) -> Vec<Mention> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[\w/&#]+"));
    let request = request.to_lowercase();
    let words: Vec<&str> = WORD.find_iter(&request).map(|word| word.as_str()).collect();
    let is_among_other_numbers = words
        .iter()
        .any(|word| OTHER_SERIES.contains(&singular(word)));
    let mut mentions = Vec::new();
    let mut lead = "";
    for (index, word) in words.iter().enumerate() {
        let digits = word.strip_prefix('#').unwrap_or(word);
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && let Ok(id) = digits.parse() {
            let next = words.get(index + 1).copied();
            mentions.push(Mention {
                id,
                has_hash: word.starts_with('#'),
                lead: singular(lead).to_owned(),
                is_subject: lead.is_empty() && matches!(next, None | Some("is" | "was" | "are")),
                is_among_other_numbers,
            });
        } else if !matches!(*word, "and" | "or" | "&") {
            lead = word;
        }
    }
    mentions
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

impl Mention {
    /// As `#7` or `todo 7`, but not `issue #7`.
    pub fn may_name(&self, kind: Kind) -> bool {
        self.lead == kind.name || (self.has_hash && !OTHER_SERIES.contains(&self.lead.as_str()))
    }

    /// As `todo #7`, `finish #7` or `#7 is done`.
    pub fn surely_names(&self, kind: Kind) -> bool {
        let is_acted_on = self.is_subject || VERBS.contains(&self.lead.as_str());
        self.has_hash && (self.lead == kind.name || (is_acted_on && !self.is_among_other_numbers))
    }
}
