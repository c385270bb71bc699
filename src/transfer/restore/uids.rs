//! Which id a uid has in this store.
//!
//! Version 0.1.0 named a record by its store and its number, so two copies of one data folder gave the same uid to
//! different records. Such a uid counts only if the two records have something in common. Otherwise the newcomer gets
//! a uid of its own, `UID~TIME`, which leads back to it in either store.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    base::id::Id,
    kind::{FieldsExt, Kind, Role},
    store::{Bodies, Fingerprint, Replaced, Store, Tx},
};

/// What an export tells of a record beside its uid.
pub enum Traits<'a> {
    Item {
        kind: Kind,
        title: &'a str,
        created_at: Timestamp,
        replaced: &'a Replaced,
    },
    Draft {
        kind: Kind,
        title: &'a str,
        created_at: Timestamp,
    },
    Deletion {
        created_at: Option<Timestamp>,
    },
}

pub enum Lookup {
    Known(Id),
    /// The uid that it is to have here.
    New(String),
}

/// The ids of the records that this import has read.
#[derive(Default)]
pub struct Uids(HashMap<String, Id>);

impl Uids {
    pub fn insert(&mut self, uid: &str, id: Id) {
        self.0.insert(uid.to_owned(), id);
    }

    /// The id of a record that another one refers to.
    pub fn id_of(&self, store: &Store, uid: &str) -> Result<Option<Id>> {
        if let Some(id) = self.0.get(uid) {
            return Ok(Some(*id));
        }
        if let Some(id) = store.imported_as(merged(uid))? {
            return Ok(Some(id));
        }
        match store.id_of_uid(uid)? {
            Some(id) => Ok(Some(id)),
            None => merged_early(store, uid),
        }
    }
}

fn merged(uid: &str) -> Fingerprint {
    Fingerprint::of(&["merged", uid])
}

/// Notes that a record of another store has become one with an item of this one.
pub fn note_merged(tx: &Tx, uid: &str, id: Id) -> Result<()> {
    tx.note_imported(merged(uid), id)
}

/// The item that version 0.1.0 merged a record into.
pub fn merged_early(store: &Store, uid: &str) -> Result<Option<Id>> {
    store.imported_as(Fingerprint::of(&[uid]))
}

pub fn look_up(store: &Store, uid: &str, traits: &Traits) -> Result<Lookup> {
    if let Some(id) = store.imported_as(merged(uid))? {
        return Ok(Lookup::Known(id));
    }
    let holder = store.id_of_uid(uid)?;
    if let Some(id) = holder
        && is_same(store, id, uid, traits)?
    {
        return Ok(Lookup::Known(id));
    }
    if let Some((original, _)) = uid.split_once('~')
        && let Some(id) = store.id_of_uid(original)?
        && is_same(store, id, original, traits)?
    {
        return Ok(Lookup::Known(id));
    }
    if holder.is_none() {
        return Ok(Lookup::New(uid.to_owned()));
    }
    let created_at = match traits {
        Traits::Item { created_at, .. } | Traits::Draft { created_at, .. } => *created_at,
        Traits::Deletion { created_at } => created_at.unwrap_or_default(),
    };
    let own_uid = format!("{uid}~{}", created_at.as_millisecond());
    if let Some(id) = store.imported_as(merged(&own_uid))? {
        return Ok(Lookup::Known(id));
    }
    Ok(match store.id_of_uid(&own_uid)? {
        Some(id) => Lookup::Known(id),
        None => Lookup::New(own_uid),
    })
}

/// Sixteen hexadecimal digits for the store, and the record's number.
pub fn is_numbered(uid: &str) -> bool {
    match uid.split_once('-') {
        Some((store, number)) => store.len() == 16 && number.parse::<u64>().is_ok(),
        None => false,
    }
}

fn is_same(store: &Store, id: Id, uid: &str, traits: &Traits) -> Result<bool> {
    let item = store.item(id, Bodies::Without)?;
    if let (Some(item), Traits::Item { kind, .. } | Traits::Draft { kind, .. }) = (&item, traits)
        && item.kind != *kind
    {
        return Ok(false);
    }
    if !is_numbered(uid) {
        return Ok(true);
    }
    let (title, created_at) = match traits {
        Traits::Item {
            title, created_at, ..
        }
        | Traits::Draft {
            title, created_at, ..
        } => (Some(*title), *created_at),
        Traits::Deletion {
            created_at: Some(created_at),
        } => (None, *created_at),
        Traits::Deletion { created_at: None } => return Ok(true),
    };
    if item
        .as_ref()
        .is_some_and(|item| item.created_at == created_at)
    {
        return Ok(true);
    }
    let draft = store.draft(id)?;
    if let Some(draft) = &draft {
        if matches!(traits, Traits::Draft { .. }) {
            return Ok(draft.created_at == created_at);
        }
        if Some(draft.title.as_str()) == title {
            return Ok(true);
        }
    }
    if let Traits::Item { replaced, .. } = traits {
        for value in store.values_of_item(id)? {
            if value.field.role == Role::Title && replaced.times(value.hash) > 0 {
                return Ok(true);
            }
        }
    }
    let mut states = store.earlier_states(id)?;
    states.extend(item);
    // With nothing left to compare, as after `compact`, the uid is all that there is to go by.
    if states.is_empty() {
        return Ok(draft.is_none_or(|draft| draft.title.is_empty()));
    }
    let mut states = states.iter();
    Ok(states.any(|state| state.created_at == created_at || Some(state.fields.title()) == title))
}
