//! The part of the library that a request may concern, the most relevant first. It holds no source's body.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use anyhow::Result;
use serde_json::{Value, json};

use super::{mention, tokens};
use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{self, FieldsExt, Kind},
    search::Engine,
    store::{Bodies, Item, Store},
};

const RELATED_ITEMS: usize = 20;
const VALUES_OF_A_FIELD: usize = 40;
const FIELD_COLUMNS: usize = 400;

/// Lines of text, one for each item.
#[derive(Clone, Default)]
pub struct Excerpt {
    /// The items that the person named. They are always sent.
    pub named: Vec<String>,
    /// The items that search relates to the request, the best first.
    pub related: Vec<String>,
    /// What is sent as far as there is room, from the first on.
    pub optional: Vec<String>,
    /// How many more there are, for which no prompt would have room.
    pub left_out: usize,
}

pub struct Interest<'a> {
    pub origin: &'a Origin,
    pub kinds: &'a [Kind],
    /// What the person wrote. Only this can name an item.
    pub request: &'a str,
    /// What related items are searched for by.
    pub topic: &'a str,
}

/// Stops reading items once `most_tokens` have been gathered.
pub fn excerpt(store: &Store, interest: &Interest, most_tokens: usize) -> Result<Excerpt> {
    let mut excerpt = Excerpt::default();
    let mut seen = HashSet::new();
    for item in named_items(store, interest)? {
        if seen.insert(item.id) {
            excerpt.named.push(summary(store, &item)?);
        }
    }
    for item in related_items(store, interest)? {
        if seen.insert(item.id) {
            excerpt.related.push(summary(store, &item)?);
        }
    }

    let mut open = Vec::new();
    for kind in interest.kinds.iter().filter(|kind| !kind.long_body) {
        let items = store.items(*kind, Bodies::Without)?;
        excerpt.optional.extend(vocabulary(*kind, &items));
        for item in items {
            let is_here = item.origin.project == interest.origin.project;
            if is_here && (kind.is_open)(&item.fields) && !seen.contains(&item.id) {
                open.push(item);
            }
        }
    }
    // A bare number, as in "finish 7", may well mean one of these. The newest come next.
    let numbers = bare_numbers(interest.request);
    open.sort_by_key(|item| Reverse((numbers.contains(&item.id), item.id)));
    let mut gathered = 0;
    for item in open {
        if gathered > most_tokens {
            excerpt.left_out += 1;
            continue;
        }
        let line = summary(store, &item)?;
        gathered += tokens::estimate(&line);
        excerpt.optional.push(line);
    }
    Ok(excerpt)
}

/// Another project's item may be meant for another model, so it is sent only when there is no doubt.
fn named_items(store: &Store, interest: &Interest) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for mention in mention::find(interest.request) {
        let Some(item) = store.item(mention.id, Bodies::Without)? else {
            continue;
        };
        let is_named = if item.origin.project == interest.origin.project {
            mention.may_name(item.kind)
        } else {
            mention.surely_names(item.kind)
        };
        if is_named && interest.kinds.contains(&item.kind) {
            items.push(item);
        }
    }
    Ok(items)
}

fn bare_numbers(request: &str) -> HashSet<Id> {
    request
        .split(|character: char| !character.is_ascii_digit())
        .filter_map(|number| number.parse().ok())
        .collect()
}

/// Another project's items may be meant for another model, so search does not bring them in.
fn related_items(store: &Store, interest: &Interest) -> Result<Vec<Item>> {
    let Interest {
        origin,
        kinds,
        topic,
        ..
    } = interest;
    let results = Engine::default().about(store, topic, kinds, origin, RELATED_ITEMS)?;
    let mut items = Vec::new();
    for hit in results.hits {
        items.extend(store.item(hit.id, Bodies::Without)?);
    }
    Ok(items)
}

/// One line of JSON, without empty fields and with at most the start of a short body.
fn summary(store: &Store, item: &Item) -> Result<String> {
    let with_body = if item.kind.long_body {
        None
    } else {
        store.item(item.id, Bodies::With)?
    };
    let mut shown = kind::to_fields(json!({"id": item.id, "kind": item.kind}));
    for (name, value) in &with_body.as_ref().unwrap_or(item).fields {
        if kind::display(value).is_empty() {
            continue;
        }
        let value = match value.as_str() {
            Some(text) => text::clip(text, FIELD_COLUMNS).into(),
            None => value.clone(),
        };
        shown.insert(name.clone(), value);
    }
    Ok(format!("{}\n", Value::Object(shown)))
}

/// A line for each field whose values the model should reuse.
fn vocabulary(kind: Kind, items: &[Item]) -> Vec<String> {
    let mut lines = Vec::new();
    for field in kind.vocabulary {
        let values = commonest_values(items, field).join(", ");
        if !values.is_empty() {
            lines.push(format!(
                "{kind} {field} in use, to reuse where they fit: {values}\n"
            ));
        }
    }
    lines
}

fn commonest_values<'a>(items: &'a [Item], field: &str) -> Vec<&'a str> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for item in items {
        let mut values = item.fields.list(field);
        values.push(item.fields.text(field));
        for value in values {
            *counts.entry(value).or_default() += 1;
        }
    }
    counts.remove("");
    let mut values: Vec<&str> = counts.keys().copied().collect();
    values.sort_by_key(|value| (Reverse(counts[value]), *value));
    values.truncate(VALUES_OF_A_FIELD);
    values
}
