//! What the model is told. A source's body goes in only as material that the person picked.

use std::{cmp::Reverse, collections::HashMap, fmt::Write, path::Path};

use anyhow::{Result, ensure};
use jiff::ZonedDateTime;
use serde_json::{Value, json};

use super::Prompt;
use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{self, FieldsExt, Kind, Op, Operation},
    redact,
    search::{Engine, Findable},
    store::{Bodies, Draft, Item, Store},
    top_of_mind::{TopOfMind, Trust},
};

const OPEN_ITEMS: usize = 80;
const RELATED_ITEMS: usize = 20;
const VOCABULARY: usize = 40;
/// The most text that one call is given to work on.
const MATERIAL_LIMIT: usize = text::MIB;

/// The prompt for new drafts. `material` names items whose whole text the person wants used.
pub fn request(
    store: &Store,
    origin: &Origin,
    request: &str,
    kinds: &[Kind],
    material: &[Id],
) -> Result<Prompt> {
    let mut user = surroundings(store, origin, request, kinds)?;
    let mut size = 0;
    for id in material {
        let Some(found) = Findable::load(store, *id)? else {
            return Err(store.why_missing(*id)?.into());
        };
        size += found.body().len();
        ensure!(
            size <= MATERIAL_LIMIT,
            "the material is too large: one request takes {}",
            text::size(MATERIAL_LIMIT as u64)
        );
        let url = found.kind.url_of(&found.fields).unwrap_or_default();
        writeln!(
            user,
            "<material id=\"{}\">\n{}\n{url}\n\n{}\n</material>\n",
            id.0,
            found.fields.title(),
            found.body()
        )?;
    }
    write!(user, "The request:\n{}", redact::text(request))?;
    Ok(prompt(kinds, &[Op::Create, Op::Update, Op::Delete], user))
}

pub fn revision(store: &Store, draft: &Draft, correction: &str) -> Result<Prompt> {
    let Operation {
        kind, op, target, ..
    } = draft.operation;
    let mut user = surroundings(
        store,
        &draft.origin,
        &format!("{correction} {}", draft.title),
        &[kind],
    )?;
    writeln!(
        user,
        "{}\nThe original request:\n{}\n",
        include_str!("../../assets/prompts/revise.md"),
        draft.original_prompt
    )?;
    if let Some(mut item) = target
        .map(|target| store.existing_item(target))
        .transpose()?
    {
        // Asking to revise a change of the body picks that body.
        if kind.long_body && !draft.operation.input.contains_key(kind.body) {
            item.fields.shift_remove(kind.body);
        }
        writeln!(
            user,
            "The target as it is now:\n{}\n",
            Value::Object(item.fields)
        )?;
    }
    writeln!(user, "The draft:\n{}\n", json!(draft.operation))?;
    for (earlier, number) in store.corrections(draft)?.iter().zip(1..) {
        writeln!(user, "Earlier correction {number}:\n{earlier}\n")?;
    }
    write!(user, "The correction:\n{}", redact::text(correction))?;
    let mut prompt = prompt(&[kind], &[op], user);
    prompt.schema["properties"]["drafts"]["maxItems"] = 1.into();
    prompt.schema["properties"]["drafts"]["minItems"] = 1.into();
    Ok(prompt)
}

/// The same prompt again, with the reply and what was wrong with it.
pub fn repair(prompt: &Prompt, reply: &str, problems: &[String]) -> Prompt {
    let instruction = include_str!("../../assets/prompts/repair.md");
    let user = format!(
        "{}\n\nYour reply:\n{reply}\n\n{instruction}- {}",
        prompt.user,
        problems.join("\n- ")
    );
    Prompt {
        user,
        ..prompt.clone()
    }
}

fn prompt(kinds: &[Kind], ops: &[Op], user: String) -> Prompt {
    let describe = |kind: &Kind| {
        format!(
            "\nKind \"{kind}\": {}. The JSON Schema of its input:\n{}\n",
            kind.purpose,
            kind.input_schema()
        )
    };
    let system = include_str!("../../assets/prompts/system.md").to_owned()
        + &kinds.iter().map(describe).collect::<String>();
    Prompt {
        system,
        user,
        schema: Operation::reply_schema(kinds, ops),
    }
}

/// The clock, the standing instructions, and the part of the library that the request may concern.
fn surroundings(store: &Store, origin: &Origin, subject: &str, kinds: &[Kind]) -> Result<String> {
    let now = ZonedDateTime::now();
    let zone = now.time_zone().iana_name().unwrap_or("UTC");
    let mut out = format!(
        "Now: {} in the time zone {zone}.\n\n",
        now.strftime("%A %Y-%m-%dT%H:%M:%S%:z")
    );
    if let Some(standing) =
        TopOfMind::load(Some(store), Path::new(&origin.folder), Trust::Unknown).injected()
    {
        writeln!(
            out,
            "The person's standing instructions:\n{}\n",
            redact::text(standing)
        )?;
    }
    let mut shown: Vec<Item> = Vec::new();
    let mut vocabulary = String::new();
    for kind in kinds.iter().filter(|kind| !kind.long_body) {
        let items = store.items(*kind, Bodies::Without)?;
        for field in kind.vocabulary {
            let values = commonest_values(&items, field);
            if !values.is_empty() {
                writeln!(
                    vocabulary,
                    "{kind} {field} in use, to reuse where they fit: {}",
                    values.join(", ")
                )?;
            }
        }
        let is_current =
            |item: &Item| item.origin.project == origin.project && (kind.is_open)(&item.fields);
        shown.extend(items.into_iter().rev().filter(is_current).take(OPEN_ITEMS));
    }
    let named = subject
        .split(|character: char| !character.is_ascii_digit())
        .filter_map(|number| number.parse::<Id>().ok());
    let named: Vec<Id> = named.take(RELATED_ITEMS).collect();
    let related = Engine::default()
        .about(store, subject, origin, RELATED_ITEMS)?
        .hits;
    for id in named
        .iter()
        .copied()
        .chain(related.iter().map(|hit| hit.id))
    {
        // Another project's item may go to another model than its own, so only its id with a `#` brings it in.
        let is_near = |item: &Item| {
            item.origin.project == origin.project
                || item.kind.spans_projects
                || subject.contains(&id.to_string())
        };
        shown.extend(
            store
                .item(id, Bodies::Without)?
                .filter(|item| kinds.contains(&item.kind) && is_near(item)),
        );
    }
    shown.sort_by_key(|item| item.id);
    shown.dedup_by_key(|item| item.id);
    let lines = shown
        .iter()
        .map(|item| summary(store, item))
        .collect::<Result<String>>()?;
    Ok(format!("{out}<library>\n{lines}{vocabulary}</library>\n\n"))
}

/// One line of JSON, without empty fields and with at most the start of a short body.
fn summary(store: &Store, item: &Item) -> Result<String> {
    let mut fields = kind::to_fields(json!({"id": item.id, "kind": item.kind}));
    let whole = if item.kind.long_body {
        None
    } else {
        store.item(item.id, Bodies::With)?
    };
    for (name, value) in &whole.as_ref().unwrap_or(item).fields {
        if !kind::display(value).is_empty() {
            fields.insert(
                name.clone(),
                value
                    .as_str()
                    .map_or_else(|| value.clone(), |text| text::clip(text, 400).into()),
            );
        }
    }
    Ok(format!("{}\n", Value::Object(fields)))
}

fn commonest_values<'a>(items: &'a [Item], field: &str) -> Vec<&'a str> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for value in items.iter().flat_map(|item| {
        item.fields
            .list(field)
            .into_iter()
            .chain([item.fields.text(field)])
    }) {
        *counts.entry(value).or_default() += 1;
    }
    let mut values: Vec<&str> = counts
        .keys()
        .copied()
        .filter(|value| !value.is_empty())
        .collect();
    values.sort_by_key(|value| (Reverse(counts[value]), *value));
    values.truncate(VOCABULARY);
    values
}
