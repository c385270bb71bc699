//! The words in which an agent hears what the person decided, and in which the person hears of a send-back.

use std::fmt::{Display, Formatter, Result};

use super::{
    diff::{self, Side},
    plan::{DO_NOT_CARRY_OUT, MASKS, SUBMIT_AGAIN},
};
use crate::{
    base::text,
    review::{
        Decided, DeclinedBefore, Edits, News, ReachableAuthor, Replacement, Report, SentBack,
    },
    store::Status,
};

/// Past this many verdicts that come with no words or edits, the rest are given by id alone.
const MOST_TITLES: usize = 20;
const MOST_EDITS: usize = 8;
const EDIT_COLUMNS: usize = 400;
/// How many characters of unchanged text are shown on each side of an edit.
const EDIT_CONTEXT: usize = 30;

/// What the agent is told, unless there is nothing. It may come in the user's role, so it says what it is.
pub fn news_for_agent(news: &News) -> Option<String> {
    (!news.reports.is_empty()).then(|| news.to_string())
}

/// What the person is told when a correction has gone to the author.
pub fn sent_to_author(sent: &SentBack) -> String {
    let draft = &sent.draft;
    if !draft.is_pending() {
        return super::sent_back(draft);
    }
    if sent.has_author_left {
        return format!(
            "Sent {} back, but its author's session has ended. Your correction stays on the draft, where an agent \
             can read it with draft_verdicts.",
            draft.id
        );
    }
    format!(
        "Sent {} back. Its author hears of it when that session next works, and the draft stays in the queue.",
        draft.id
    )
}

impl Display for News {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        writeln!(out, "<draft_verdicts>")?;
        writeln!(out, "The user has reviewed drafts that you proposed.")?;
        let mut titles = 0;
        let mut accepted = Vec::new();
        let mut declined = Vec::new();
        for report in &self.reports {
            titles += usize::from(is_bare_verdict(report));
            if titles <= MOST_TITLES || !is_bare_verdict(report) {
                write!(out, "{report}")?;
            } else if report.draft.state.status == Status::Accepted {
                accepted.push(report.draft.id.to_string());
            } else {
                declined.push(report.draft.id.to_string());
            }
        }
        if !accepted.is_empty() {
            writeln!(out, "Also accepted: {}", accepted.join(" "))?;
        }
        if !declined.is_empty() {
            writeln!(out, "Also declined: {}", declined.join(" "))?;
        }
        let asks_for_revision = |one: &Report| one.correction.is_some() && !one.is_plan;
        if self.reports.iter().any(asks_for_revision) {
            writeln!(
                out,
                "Answer what was sent back with revise_draft, changing only what was asked. Do not propose it anew."
            )?;
        }
        write!(out, "</draft_verdicts>")
    }
}

fn is_bare_verdict(report: &Report) -> bool {
    let draft = &report.draft;
    !draft.is_pending()
        && !report.is_plan
        && draft.reason.is_none()
        && draft.state.item_id.is_none_or(|item| item == draft.id)
        && report.undone.is_none()
        && report.edits == Edits::None
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let draft = &self.draft;
        let name = format!("{} {}", draft.id, text::clip(&draft.title, 80));
        if !draft.is_pending() {
            let draft = draft.clone();
            writeln!(out, "{}", Decided { draft })?;
        } else if self.correction.is_some() {
            writeln!(out, "Sent back {name}")?;
        } else {
            writeln!(out, "Waiting for review again: {name}")?;
        }
        if let Some(status) = self.undone {
            writeln!(out, "  It had been {status}, and the user undid that.")?;
        }
        if self.is_correction_withdrawn {
            writeln!(out, "  Its last correction no longer needs your answer.")?;
        }
        if let Some(correction) = &self.correction {
            write_indented(out, correction)?;
        }
        for correction in &self.model_corrections {
            writeln!(out, "  The user had another model revise it, saying:")?;
            write_indented(out, correction)?;
        }
        self.edits.fmt(out)?;
        if self.is_plan {
            write_about_plan(out, self)?;
        }
        Ok(())
    }
}

/// What a call that waited for the plan would have said too.
fn write_about_plan(out: &mut Formatter<'_>, report: &Report) -> Result {
    if !report.notes.is_empty() {
        writeln!(out, "  The user left these notes on it:")?;
        write_indented(out, &report.notes)?;
    }
    if report.draft.state.status == Status::Declined {
        return writeln!(out, "  {DO_NOT_CARRY_OUT}");
    }
    if report.draft.state.status == Status::Accepted {
        let version = match report.edits {
            Edits::None => "it",
            _ => "the edited version",
        };
        writeln!(
            out,
            "  The user approved this plan. Go ahead with {version}."
        )?;
    } else if report.undone == Some(Status::Accepted) {
        writeln!(out, "  Stop work on it until it is approved again.")?;
    }
    let quotes_it =
        report.edits != Edits::None || report.correction.is_some() || !report.notes.is_empty();
    if quotes_it && report.draft.redacted > 0 {
        writeln!(out, "  {MASKS}")?;
    }
    if report.correction.is_some() {
        writeln!(out, "  {SUBMIT_AGAIN}")?;
    }
    Ok(())
}

fn write_indented(out: &mut Formatter<'_>, words: &str) -> Result {
    for line in words.lines().filter(|line| !line.is_empty()) {
        writeln!(out, "    {line}")?;
    }
    Ok(())
}

impl Display for Edits {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let replacements = match self {
            Self::None => return Ok(()),
            Self::Unknown => return writeln!(out, "  It was edited; read_draft gives the result."),
            Self::Known(replacements) => replacements,
        };
        writeln!(
            out,
            "  It was edited, [-removed-] and {{+added+}}; read_draft gives the result:"
        )?;
        for replacement in replacements.iter().take(MOST_EDITS) {
            let edit = text::clip(&in_brackets(replacement), EDIT_COLUMNS);
            writeln!(out, "    {}: {edit}", replacement.label)?;
        }
        if replacements.len() > MOST_EDITS {
            writeln!(out, "    and {} more", replacements.len() - MOST_EDITS)?;
        }
        Ok(())
    }
}

/// The changed words, with only a little of what lies around them.
fn in_brackets(replacement: &Replacement) -> String {
    let mut marked = String::new();
    for (side, words) in diff::words(&replacement.before, &replacement.after) {
        match side {
            Side::Both => marked.push_str(&without_middle(words)),
            Side::Old => marked.push_str(&format!("[-{}-]", text::clip(words, EDIT_COLUMNS / 3))),
            Side::New => marked.push_str(&format!("{{+{words}+}}")),
        }
    }
    marked
}

fn without_middle(words: &str) -> String {
    let length = words.chars().count();
    if length <= 2 * EDIT_CONTEXT {
        return words.to_owned();
    }
    let start: String = words.chars().take(EDIT_CONTEXT).collect();
    let end: String = words.chars().skip(length - EDIT_CONTEXT).collect();
    format!("{start}…{end}")
}

impl Display for DeclinedBefore {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let title = text::clip(&self.title, 60);
        write!(out, "much like {} {title}, which was declined", self.id)?;
        match &self.reason {
            Some(reason) => write!(out, ": {}", text::clip(reason, 400)),
            None => Ok(()),
        }
    }
}

impl Display for ReachableAuthor {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Caller => write!(out, "its caller"),
            Self::Answerer => write!(out, "the agent"),
            Self::Agent(name) | Self::WaitingAgent(name) => write!(out, "{}", text::clip(name, 30)),
        }
    }
}
