//! Items and pending drafts, seen alike.

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    base::{id::Id, origin::Origin},
    kind::{self, Fields, FieldsExt, Kind},
    store::{Bodies, Store},
};

/// An item or a pending draft: whatever search knows under an id.
pub struct Findable {
    pub id: Id,
    pub kind: Kind,
    pub fields: Fields,
    pub origin: Origin,
    pub created_at: Timestamp,
    pub unreviewed: bool,
}

impl Findable {
    pub fn load(store: &Store, id: Id) -> Result<Option<Self>> {
        store.read(|| match Self::load_item(store, id)? {
            Some(item) => Ok(Some(item)),
            None => Self::load_pending_draft(store, id),
        })
    }

    fn load_item(store: &Store, id: Id) -> Result<Option<Self>> {
        let Some(item) = store.item(id, Bodies::With)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            id,
            kind: item.kind,
            fields: item.fields,
            origin: item.origin,
            created_at: item.created_at,
            unreviewed: false,
        }))
    }

    fn load_pending_draft(store: &Store, id: Id) -> Result<Option<Self>> {
        let Some(draft) = store.draft(id)? else {
            return Ok(None);
        };
        if !draft.is_pending() {
            return Ok(None);
        }
        // The input of an update or a delete need not have a title.
        let mut fields = draft.operation.input;
        fields.set_title(&draft.title);
        Ok(Some(Self {
            id,
            kind: draft.operation.kind,
            fields,
            origin: draft.origin,
            created_at: draft.created_at,
            unreviewed: true,
        }))
    }

    pub fn body(&self) -> &str {
        self.fields.text(self.kind.body)
    }

    /// Its title, its body and then its other fields.
    pub(super) fn whole_text(&self) -> String {
        let mut texts = vec![self.fields.title().to_owned(), self.body().to_owned()];
        let others = self
            .fields
            .iter()
            .filter(|(name, _)| *name != self.kind.body);
        texts.extend(others.map(|(_, value)| kind::display(value)));
        texts.join("\n")
    }

    /// A bookmark or a tree of todos may have little body, so its summary and its children's titles stand in.
    pub fn stand_in_for_body(&self) -> String {
        let mut lines = vec![self.kind.summary(&self.fields)];
        lines.extend(self.fields.children().map(FieldsExt::title));
        lines.join("\n")
    }
}
