//! The library in plain lines, for the commands and for pi's slash commands.

use std::{
    collections::BTreeMap,
    error::Error,
    fmt::{Display, Formatter, Result},
    path::Path,
};

use super::card::Card;
use crate::{
    base::{origin, text},
    kind::{FieldsExt, source},
    redact,
    review::Record,
    search::{Hit, Note, Results, WrongFilter},
    store::{Item, Stats},
    transfer::{
        Compacted,
        destination::{Exported, NeedsFolder},
    },
};

pub const NO_ITEMS: &str = "The library has no sources.";
pub const ASK_TO_COMPACT: &str =
    "Erase deleted and declined text for good? Undo cannot go back past this.";
pub const COMPACT_UNFINISHED: &str = "an open reader kept compact from finishing, so erased text is still on disk; close it and run compact again";

/// What is written around a match.
#[derive(Clone, Copy)]
pub struct Emphasis {
    pub start: &'static str,
    pub end: &'static str,
}

pub const STARS: Emphasis = Emphasis {
    start: "**",
    end: "**",
};

pub fn item_line(item: &Item) -> String {
    let start = format!("{:>5}  {:<8}", item.id, item.kind);
    let title = text::clip(item.fields.title(), 90);
    match item.kind.mark(&item.fields) {
        "" => format!("{start}  {title}"),
        mark => format!("{start}  {mark} {title}"),
    }
}

/// Says how many secrets were taken out of what was just saved, if any were.
pub fn redactions(saved: &Record) -> Option<String> {
    match saved.fields().values().map(redact::markers).sum() {
        0 => None,
        values => Some(format!("{} redacted", text::count(values, "value"))),
    }
}

/// A card, and for a pending draft the commands that act on it.
pub fn card_with_commands(card: &Card) -> String {
    let mut shown = card.to_string().trim_end().to_owned();
    if let Some(draft) = card.pending_draft() {
        let id = draft.id.0;
        shown.push_str(&format!(
            "\n\ndrafts-tui accept {id}\ndrafts-tui revise {id} <text>\ndrafts-tui edit {id}\ndrafts-tui decline {id}"
        ));
    }
    shown
}

impl Display for WrongFilter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.problem)
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let short = |typed: &str| text::clip(typed, 60);
        let mut parts = Vec::new();
        if let Some(label) = &self.unknown_label {
            parts.push(format!("nothing has {label}"));
        }
        if let Some(first) = self.options.first() {
            let options = short(&self.options.join(" -"));
            let first = short(first);
            parts.push(format!(
                "-{options} was read as text (-\"{first}\" leaves it out)"
            ));
        }
        for word in &self.doubtful_exclusions {
            let word = short(word);
            parts.push(format!(
                "-{word} left out the texts that have it (without the dash it finds them)"
            ));
        }
        for phrase in &self.missing_phrases {
            let phrase = short(phrase);
            parts.push(format!(
                "no text has \"{phrase}\", so its words were searched for"
            ));
        }
        for phrase in &self.optional_phrases {
            let phrase = short(phrase);
            parts.push(format!(
                "\"{phrase}\" is part of a sentence, so a hit need not have it"
            ));
        }
        for wrong in &self.wrong_filters {
            let typed = short(&wrong.clause.typed);
            parts.push(format!(
                "{typed} was read as text, since it is no filter ({wrong})"
            ));
        }
        for filter in &self.unused_filters {
            let typed = short(filter);
            parts.push(format!(
                "{typed} was read as text, since nothing passes it as a filter"
            ));
        }
        if let Some(problem) = &self.meaning_problem {
            parts.push(format!("this went by words only, since {problem}"));
        }
        f.write_str(&text::safe(&parts.join("; ")))
    }
}

/// What is said about a search besides its hits.
pub fn search_notes(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(note) = &results.note {
        notes.push(format!("note: {note}"));
    }
    if results.hits.is_empty() {
        notes.push("No hits.".to_owned());
    }
    notes
}

/// A hit's title, address and snippet. All but the emphasis is made safe, so that may be a terminal's codes.
pub fn hit_text(hit: &Hit, emphasis: Emphasis) -> String {
    const INDENT: &str = "\n       ";
    let mut heading = format!("{:>5}  {}", hit.id, text::clip(&hit.title, 80));
    if let Some(section) = &hit.excerpt.section {
        heading.push_str(&format!(" › {}", text::clip(section, 50)));
    }
    let state = if hit.unreviewed { ", unreviewed" } else { "" };
    heading.push_str(&format!(
        "  ({}{state}{})",
        hit.nature(),
        super::meaning::mark(hit)
    ));
    if let Some(url) = &hit.source_url {
        heading.extend([INDENT, &text::clip(url, 200)]);
    }
    let mut shown = text::safe(&heading).into_owned();
    if hit.excerpt.snippet.is_empty() {
        return shown;
    }
    shown.push_str(INDENT);
    for (piece, is_match) in hit.excerpt.pieces() {
        let piece = text::safe(piece);
        if is_match {
            shown.extend([emphasis.start, &piece, emphasis.end]);
        } else {
            shown.push_str(&piece);
        }
    }
    shown
}

pub fn stats(stats: &Stats, folder: &Path) -> String {
    let items = text::count(stats.items, "item");
    let drafts = text::count(stats.pending_drafts, "pending draft");
    let size = text::size(stats.disk_bytes);
    let mut shown = format!(
        "{items} and {drafts}; {size} on disk in {}",
        origin::tilde(folder)
    );
    let mut by_type = BTreeMap::new();
    for (name, count) in &stats.by_source_type {
        by_type.insert(source::KIND.subtype_label(name).to_owned(), *count);
    }
    let groups = [
        ("kind", &stats.by_kind),
        ("source type", &by_type),
        ("project", &stats.by_project),
    ];
    for (heading, counts) in groups {
        if !counts.is_empty() {
            shown.push_str(&format!("\n\nBy {heading}"));
        }
        for (name, count) in counts {
            shown.push_str(&format!("\n{count:>8}  {}", origin::tilde(name)));
        }
    }
    shown
}

impl Display for Compacted {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let before = text::size(self.bytes_before);
        let after = text::size(self.bytes_after);
        write!(out, "Compacted from {before} to {after}.")
    }
}

impl Display for Exported {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "Exported {} to {}", self.count, self.path)
    }
}

impl Error for NeedsFolder {}

impl Display for NeedsFolder {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str("a .md file holds one item; name a folder for more")
    }
}
