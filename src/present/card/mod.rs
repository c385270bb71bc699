//! A card is what a preview says about a draft or an item. The screen and the command line each draw it their own way.

mod draft;
mod fields;
mod item;
mod job;
mod plain;

use anyhow::Result;

pub use self::{
    fields::indent,
    plain::{field_change, label_of_change, with_brackets},
};
use crate::{
    base::{
        origin::{self, Origin},
        text,
    },
    document::{Document, Shape, Zone},
    kind::Fields,
    redact,
    review::{Assessment, Comparison, ReachableAuthor, Record, Version, Workspace},
    search::Engine,
    store::{Draft, GateTerms},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// Such as `2/4 · #41 · create todo · revision 2`.
    pub header: String,
    pub parts: Vec<Part>,
    /// Its own text, which [`Part::Title`], [`Part::Fields`] and [`Part::Body`] stand for.
    pub comparison: Comparison,
    pub record: Option<Record>,
    pub assessment: Assessment,
    /// What the program that waits for this text has asked for.
    pub gate: Option<GateTerms>,
    /// Who, beside the model, can be given a correction.
    pub author: Option<ReachableAuthor>,
    /// The revision on view is its author's answer to a correction.
    pub is_authors_answer: bool,
    /// The earlier revision that is shown in place of the current one.
    pub earlier: Option<u32>,
    /// How many revisions there are to step through.
    pub revisions: u32,
    /// The number of each of a draft's revisions, with a few words on it.
    pub revision_list: Vec<(u32, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Title,
    Warning(String),
    Heading(String),
    /// All the rows and fields of a card line up.
    Rows(Vec<Row>),
    /// The fields, and then these rows.
    Fields(Vec<Row>),
    /// The body, and then the steps.
    Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub value: String,
    /// The value is something that the person said.
    pub is_quote: bool,
}

impl Row {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
            is_quote: false,
        }
    }

    fn quote(label: &str, words: &str) -> Self {
        Self {
            is_quote: true,
            ..Self::new(label, words)
        }
    }
}

impl Card {
    /// The card of a record. `revision` picks an earlier one.
    pub fn of(workspace: &Workspace, record: Record, revision: Option<u32>) -> Result<Self> {
        Self::compared(workspace, record, revision, None)
    }

    /// The same, with a draft shown against this version and not the usual one.
    pub fn compared(
        workspace: &Workspace,
        record: Record,
        revision: Option<u32>,
        against: Option<Version>,
    ) -> Result<Self> {
        let mut card = workspace.store.read(|| match &record {
            Record::Draft(draft) => draft::card(workspace, draft, revision, against),
            Record::Item(item) => item::card(workspace, item, revision),
        })?;
        card.record = Some(record);
        card.warn_of_invisible_characters();
        Ok(card)
    }

    /// Like [`Self::of`], and searches for an item that a pending draft seems to repeat.
    pub fn with_likely_duplicate(
        workspace: &Workspace,
        engine: &mut Engine,
        record: Record,
        revision: Option<u32>,
    ) -> Result<Self> {
        let mut card = Self::of(workspace, record, revision)?;
        let Some(draft) = card.pending_draft() else {
            return Ok(card);
        };
        if draft.operation.target.is_some() {
            return Ok(card);
        }
        // The draft can be shown even when search is out of order.
        let related = engine
            .related(&workspace.store, draft.id)
            .unwrap_or_default();
        if let Some((id, title)) = related.likely_duplicate
            && let Some(duplicate) = card.assessment.likely_duplicate(id, &title)
        {
            card.warn(duplicate.to_string());
        }
        Ok(card)
    }

    /// A card for something that is not in the store. It shows the title, and the caller adds [`Part::Body`].
    pub fn of_markdown(header: &str, title: &str, body: &str) -> Self {
        Self::of_document(header, Document::of_text(title, body, true))
    }

    pub fn of_plain_text(header: &str, title: &str, body: &str) -> Self {
        Self::of_document(header, Document::of_text(title, body, false))
    }

    fn of_document(header: &str, document: Document) -> Self {
        Self {
            header: header.to_owned(),
            parts: vec![Part::Title],
            comparison: Comparison::of(document),
            ..Self::default()
        }
    }

    /// Whether the two would be drawn alike. That its changes have been seen makes no difference to a card.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.header == other.header
            && self.parts == other.parts
            && self.record == other.record
            && self.assessment == other.assessment
            && self.gate == other.gate
            && self.author == other.author
            && self.revisions == other.revisions
            && self.comparison.notes == other.comparison.notes
            && self.comparison.old.text() == other.comparison.old.text()
            && self.comparison.new.text() == other.comparison.new.text()
    }

    /// The pending draft that it shows.
    pub fn pending_draft(&self) -> Option<&Draft> {
        match &self.record {
            Some(Record::Draft(draft)) if draft.is_pending() => Some(draft),
            _ => None,
        }
    }

    /// The width of the column of labels.
    pub fn label_width(&self) -> usize {
        let mut width = 0;
        for part in &self.parts {
            if let Part::Rows(rows) | Part::Fields(rows) = part {
                for row in rows {
                    width = width.max(row.label.chars().count() + 2);
                }
            }
        }
        for document in [&self.comparison.old, &self.comparison.new] {
            for block in &document.blocks()[document.blocks_in(Zone::Fields)] {
                if let Shape::Field { label, .. } = block.shape {
                    width = width.max(label.chars().count() + 2);
                }
            }
        }
        width
    }

    /// Adds the fields, with those of these rows that have a value, and then the body.
    fn push_text(&mut self, mut rows: Vec<Row>) {
        rows.retain(|row| !row.value.is_empty());
        self.parts.extend([Part::Fields(rows), Part::Body]);
    }

    /// Adds the rows that have a value.
    pub fn push_rows(&mut self, rows: impl IntoIterator<Item = Row>) {
        let rows: Vec<Row> = rows
            .into_iter()
            .filter(|row| !row.value.is_empty())
            .collect();
        if !rows.is_empty() {
            self.parts.push(Part::Rows(rows));
        }
    }

    /// Adds a warning under the title and the other warnings.
    pub fn warn(&mut self, warning: String) {
        let is_at_top = |part: &&Part| matches!(part, Part::Title | Part::Warning(_));
        let place = self.parts.iter().take_while(is_at_top).count();
        self.parts.insert(place, Part::Warning(warning));
    }

    /// Whether any of it is shown against what it was.
    pub fn has_changes(&self) -> bool {
        !self.comparison.changes.is_empty()
    }

    fn warn_of_invisible_characters(&mut self) {
        let invisible = text::count_invisible(self.comparison.new.text());
        if invisible > 0 {
            self.warn(format!(
                "this holds {}, which can hide text; each is shown as <U+…>",
                text::count(invisible, "invisible character")
            ));
        }
    }

    fn warn_of_redactions(&mut self, fields: &Fields) {
        let redacted: usize = fields.values().map(redact::markers).sum();
        if redacted > 0 {
            self.warn(format!("{} redacted", text::count(redacted, "value")));
        }
    }
}

/// Such as `by anthropic/claude in ~/code/larder`.
fn made_by(origin: &Origin) -> String {
    let project = origin::tilde(&origin.project);
    match &origin.model {
        Some(model) => format!("by {model} in {project}"),
        None => format!("in {project}"),
    }
}
