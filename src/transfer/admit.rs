//! Lets one imported or captured item into the library, without making a duplicate.

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{Fields, FieldsExt, Kind, source},
    store::{Arrival, Bodies, Content, NewItem, Tx},
};

/// An item on its way in: checked, redacted and compressed.
pub struct Incoming {
    pub content: Content,
    pub origin: Origin,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub capture: Capture,
    /// What it is known by from one import to the next.
    pub arrival: Arrival,
    /// The same, whichever project the import is run from.
    pub arrival_from_file: Option<Arrival>,
    /// What version 0.1.0 made of the same note, where that differs. Its arrivals are hashes of this.
    pub first_reading: Option<Box<Incoming>>,
    /// Set for a record from one of our own exports.
    pub export: Option<Exported>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Capture {
    No,
    /// A tool's result that stands alone.
    Result,
    /// A page that was cut short.
    PartOfPage,
    WholePage,
}

pub struct Exported {
    pub uid: String,
    pub id: Option<Id>,
    pub parent_uid: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Admitted {
    Added,
    /// It became a new revision of an earlier capture.
    Revised,
    /// The library had it already.
    Known,
    /// The person deleted or declined it earlier.
    Deleted,
}

impl Incoming {
    pub fn new(kind: Kind, fields: Fields, origin: Origin, created_at: Timestamp) -> Result<Self> {
        let mut fields = (kind.check)(fields)?;
        (kind.switch_off)(&mut fields);
        let content = Content::new(kind, fields)?;
        let arrival = arrival(&origin.project, &content);
        let (updated_at, capture) = (created_at, Capture::No);
        Ok(Self {
            content,
            origin,
            created_at,
            updated_at,
            capture,
            arrival,
            arrival_from_file: None,
            first_reading: None,
            export: None,
        })
    }

    /// Names the file that it came from, so that reading that file from another project is a repeat too.
    pub fn found_in(self, file: &str) -> Self {
        Self {
            arrival_from_file: Some(arrival(file, &self.content)),
            ..self
        }
    }

    pub fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        let mut arrivals = vec![self.arrival];
        arrivals.extend(self.arrival_from_file);
        if let Some(first_reading) = &self.first_reading {
            arrivals.extend(first_reading.arrivals());
        }
        arrivals.into_iter()
    }

    pub fn as_new<'a>(&'a self, id: Id, content: &'a Content) -> NewItem<'a> {
        let Self {
            created_at,
            updated_at,
            ..
        } = *self;
        NewItem {
            id,
            content,
            origin: &self.origin,
            created_at,
            updated_at,
            captured: self.capture != Capture::No,
        }
    }
}

fn arrival(place: &str, content: &Content) -> Arrival {
    let (kind, fields) = (content.kind(), content.fields());
    let identity = content.identity().filter(|_| kind.long_body);
    let sameness = identity.map_or_else(|| content.digest().to_string(), |hash| hash.to_string());
    let (url, tags) = (
        kind.url_of(fields).unwrap_or_default(),
        fields.list("tags").join(","),
    );
    Arrival::of(&[place, &sameness, fields.title(), url, &tags])
}

/// What became of it if it has arrived before.
pub fn fate(tx: &Tx, id: Option<Id>) -> Result<Option<Admitted>> {
    let Some(id) = id else { return Ok(None) };
    let is_pending =
        || Ok::<_, anyhow::Error>(tx.draft(id)?.is_some_and(|draft| draft.is_pending()));
    if tx.item(id, Bodies::Without)?.is_some() || is_pending()? {
        return Ok(Some(Admitted::Known));
    }
    // An import that was stopped may have set an id aside and written nothing under it.
    Ok((!tx.history(id)?.is_empty()).then_some(Admitted::Deleted))
}

pub fn admit(tx: &Tx, incoming: &Incoming) -> Result<Admitted> {
    let (id, admitted) = match tx.absorb(&incoming.content, &incoming.origin.project, true)? {
        Some(id) => (id, Admitted::Known),
        None => match meet_earlier_capture(tx, incoming)? {
            Some(met) => met,
            None => {
                let id = tx.new_id()?;
                tx.insert_item(&incoming.as_new(id, &incoming.content))?;
                (id, Admitted::Added)
            }
        },
    };
    incoming
        .arrivals()
        .try_for_each(|arrival| tx.note_arrival(arrival, id))?;
    Ok(admitted)
}

/// A newer whole page replaces the earlier capture of its address. An older or a partial one adds nothing to it.
fn meet_earlier_capture(tx: &Tx, incoming: &Incoming) -> Result<Option<(Id, Admitted)>> {
    let fields = incoming.content.fields();
    if !matches!(incoming.capture, Capture::PartOfPage | Capture::WholePage) {
        return Ok(None);
    }
    // An item with further addresses still stands for what those gave.
    let is_page = |fields: &Fields| {
        fields.text("sourceType") == "fetch_content" && fields.list("otherUrls").is_empty()
    };
    let captures = tx.captures_of(fields.text("sourceUrl"), &incoming.origin.project)?;
    let Some(earlier) = captures.into_iter().find(|item| is_page(&item.fields)) else {
        return Ok(None);
    };
    let (old, new) = (earlier.fields.text("content"), fields.text("content"));
    let continues = |longer: &str, shorter: &str| {
        longer.starts_with(text::head(shorter, shorter.len() / 10 * 9))
    };
    if incoming.capture == Capture::PartOfPage {
        return Ok(continues(old, new).then_some((earlier.id, Admitted::Known)));
    }
    if incoming.created_at < earlier.updated_at && !(new.len() > old.len() && continues(new, old)) {
        return Ok(Some((earlier.id, Admitted::Known)));
    }
    let content = Content::new(
        source::KIND,
        (source::KIND.check)(source::combine(fields, &earlier.fields))?,
    )?;
    tx.replace_item(&NewItem {
        created_at: earlier.created_at,
        ..incoming.as_new(earlier.id, &content)
    })?;
    Ok(Some((earlier.id, Admitted::Revised)))
}
