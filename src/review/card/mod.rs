//! A card is what a preview says about a draft or an item. The screen and the command line each draw it their own way.

mod draft;
mod fields;
mod plain;

use anyhow::Result;
use serde::Serialize;

pub use self::fields::indent;
use super::{Concern, Desk, tree};
use crate::{
    base::{
        id::Id,
        origin::{self, Origin},
        text, time,
    },
    kind::{Fields, FieldsExt, Kind},
    redact,
    store::{Bodies, Draft, Item, Store},
};

/// Whatever an id names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Item(Item),
    Draft(Draft),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// Such as `2/4 · #41 · create todo · revision 2`.
    pub header: String,
    pub parts: Vec<Part>,
    pub record: Option<Record>,
    /// Why a plain accept will not do.
    pub concern: Option<Concern>,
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
    /// Labels and values. All the rows of a card line up.
    Rows(Vec<(String, Text)>),
    Markdown(Text),
    Verbatim(Text),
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

impl Record {
    /// The item, else the draft. A create that was merged into an item names that item.
    pub fn load(store: &Store, id: Id) -> Result<Self> {
        store.read(|| match (store.item(id, Bodies::With)?, store.draft(id)?) {
            (Some(item), _) => Ok(Self::Item(item)),
            (_, Some(draft)) if draft.is_pending() => Ok(Self::Draft(draft)),
            (
                _,
                Some(Draft {
                    standing,
                    operation,
                    ..
                }),
            ) if operation.target.is_none() => store
                .existing_item(standing.item_id.unwrap_or(id))
                .map(Self::Item),
            _ => Err(store.absence(id)?),
        })
    }

    pub fn id(&self) -> Id {
        match self {
            Self::Item(item) => item.id,
            Self::Draft(draft) => draft.id,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Item(item) => item.kind,
            Self::Draft(draft) => draft.operation.kind,
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Item(item) => item.fields.title(),
            Self::Draft(draft) => &draft.title,
        }
    }

    pub fn fields(&self) -> &Fields {
        match self {
            Self::Item(item) => &item.fields,
            Self::Draft(draft) => &draft.operation.input,
        }
    }
}

impl Card {
    /// The pending draft that it shows.
    pub fn pending_draft(&self) -> Option<&Draft> {
        match &self.record {
            Some(Record::Draft(draft)) if draft.is_pending() => Some(draft),
            _ => None,
        }
    }

    /// The width of the column of labels.
    pub fn label_width(&self) -> usize {
        let rows = self.parts.iter().filter_map(|part| {
            if let Part::Rows(rows) = part {
                Some(rows)
            } else {
                None
            }
        });
        rows.flatten()
            .map(|(label, _)| label.chars().count() + 2)
            .max()
            .unwrap_or(0)
    }

    pub fn push_rows<L: Into<String>>(&mut self, rows: impl IntoIterator<Item = (L, String)>) {
        let rows: Vec<_> = rows
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| (label.into(), value.into()))
            .collect();
        self.parts
            .extend((!rows.is_empty()).then_some(Part::Rows(rows)));
    }

    pub fn warn(&mut self, warning: String) {
        let after_title = self
            .parts
            .iter()
            .take_while(|part| matches!(part, Part::Title(_) | Part::Warning(_)))
            .count();
        self.parts.insert(after_title, Part::Warning(warning));
    }

    /// The warning about the item that search found to be much the same, unless an exact duplicate is flagged already.
    pub fn duplicate_warning(&self, id: Id, title: &str) -> Option<String> {
        let is_flagged = self
            .parts
            .iter()
            .any(|part| matches!(part, Part::Warning(warning) if warning.starts_with("duplicate")));
        (!is_flagged).then(|| format!("likely a duplicate of {id} {}", text::clip(title, 60)))
    }

    /// Whether any of it is shown against what it was.
    pub fn has_changes(&self) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Title(text) | Part::Markdown(text) | Part::Verbatim(text) => text.old.is_some(),
            Part::Rows(rows) => rows.iter().any(|(_, text)| text.old.is_some()),
            Part::Warning(_) | Part::Heading(_) => false,
        })
    }

    fn note_redactions(&mut self, fields: &Fields) {
        let redacted: usize = fields.values().map(redact::markers).sum();
        if redacted > 0 {
            self.warn(format!("{} redacted", text::count(redacted, "value")));
        }
    }
}

impl Desk {
    /// The card of a record. `revision` picks an earlier one.
    pub fn card(&self, record: Record, revision: Option<u32>) -> Result<Card> {
        let mut card = self.store.read(|| match &record {
            Record::Draft(draft) => self.draft_card(draft, revision),
            Record::Item(item) => self.item_card(item, revision),
        })?;
        card.record = Some(record);
        Ok(card)
    }

    fn item_card(&self, current: &Item, revision: Option<u32>) -> Result<Card> {
        let earlier = revision.filter(|number| *number != current.revision);
        let past = earlier
            .map(|number| self.item_at(current.id, number))
            .transpose()?;
        let item = past.as_ref().unwrap_or(current);
        let of_revision = if current.revision > 1 {
            format!(" · revision {}", item.revision)
        } else {
            String::new()
        };
        let mut card = Card {
            header: format!("{} · {}{of_revision}", item.id, item.kind),
            earlier,
            revisions: current.revision,
            ..Card::default()
        };
        let mut rows = self.rows(item.kind, None, &item.fields, &item.origin)?;
        rows.extend(fields::outline_row(
            "under it",
            tree(&self.store.descendants(item.id)?),
        ));
        let saved = format!("{} {}", time::local(item.created_at), made_by(&item.origin));
        rows.push((
            if item.captured { "captured" } else { "saved" }.to_owned(),
            saved.into(),
        ));
        card.parts = vec![Part::Title(item.fields.title().into()), Part::Rows(rows)];
        card.parts
            .extend(fields::body(item.kind, None, &item.fields));
        card.note_redactions(&item.fields);
        Ok(card)
    }

    /// An item as it was at an earlier revision.
    pub fn item_at(&self, id: Id, revision: u32) -> Result<Item> {
        let found = self
            .store
            .earlier_states(id)?
            .into_iter()
            .rfind(|state| state.revision == revision);
        found.ok_or_else(|| anyhow::anyhow!("{id} has no revision {revision}"))
    }
}

/// Such as `by anthropic/claude in ~/code/larder`.
fn made_by(origin: &Origin) -> String {
    let by = origin
        .model
        .as_ref()
        .map(|model| format!("by {model} "))
        .unwrap_or_default();
    format!("{by}in {}", origin::tilde(&origin.project))
}
