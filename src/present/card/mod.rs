//! A card is what a preview says about a draft or an item. The screen and the command line each draw it their own way.

mod draft;
mod fields;
mod item;
pub mod listing;
mod plain;

use anyhow::Result;

pub use self::fields::indent;
use crate::{
    base::{
        origin::{self, Origin},
        text,
    },
    kind::Fields,
    redact,
    review::{Assessment, Record, Workspace},
    search::Engine,
    store::Draft,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// Such as `2/4 · #41 · create todo · revision 2`.
    pub header: String,
    pub parts: Vec<Part>,
    pub record: Option<Record>,
    pub assessment: Assessment,
    /// The earlier revision that is shown in place of the current one.
    pub earlier: Option<u32>,
    /// How many revisions there are to step through.
    pub revisions: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Title(Text),
    Warning(String),
    Heading(String),
    /// All the rows of a card line up.
    Rows(Vec<Row>),
    Markdown(Text),
    Verbatim(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub value: Text,
    /// The value is something that the person said.
    pub is_quote: bool,
}

/// A text, with what it was before if that differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub old: Option<String>,
    pub new: String,
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Self {
            old: None,
            new: text.into(),
        }
    }
}

impl Text {
    fn compare(old: Option<&str>, new: &str) -> Self {
        Self {
            old: old.filter(|old| *old != new).map(str::to_owned),
            new: new.to_owned(),
        }
    }

    fn is_empty(&self) -> bool {
        self.old.is_none() && self.new.is_empty()
    }
}

impl Row {
    pub fn new(label: impl Into<String>, value: impl Into<Text>) -> Self {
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
        let mut card = workspace.store.read(|| match &record {
            Record::Draft(draft) => draft::card(workspace, draft, revision),
            Record::Item(item) => item::card(workspace, item, revision),
        })?;
        card.record = Some(record);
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
            if let Part::Rows(rows) = part {
                for row in rows {
                    width = width.max(row.label.chars().count() + 2);
                }
            }
        }
        width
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
        let is_at_top = |part: &&Part| matches!(part, Part::Title(_) | Part::Warning(_));
        let place = self.parts.iter().take_while(is_at_top).count();
        self.parts.insert(place, Part::Warning(warning));
    }

    /// Whether any of it is shown against what it was.
    pub fn has_changes(&self) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Title(text) | Part::Markdown(text) | Part::Verbatim(text) => text.old.is_some(),
            Part::Rows(rows) => rows.iter().any(|row| row.value.old.is_some()),
            Part::Warning(_) | Part::Heading(_) => false,
        })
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
