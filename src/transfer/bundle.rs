//! Combines items into one research brief.

use std::{collections::HashSet, fmt::Write};

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Parser, TagEnd};

use crate::{
    base::{id::Id, origin, text},
    kind::{
        self, FieldsExt, Operation, SIZE_LIMIT,
        source::{self, Source},
    },
    search::Findable,
    store::Store,
};

/// The create that keeps the brief in the library. An unknown id is an error.
pub fn bundle(store: &Store, title: &str, ids: &[Id]) -> Result<Operation> {
    ensure!(!ids.is_empty(), "a bundle needs at least one id");
    let mut seen = HashSet::new();
    let mut content = format!("# {}\n", text::one_line(title));
    for id in ids {
        if !seen.insert(id) {
            continue;
        }
        let Some(found) = Findable::load(store, *id)? else {
            return Err(store.why_missing(*id)?.into());
        };
        write_section(&mut content, seen.len(), &found)?;
        ensure!(
            content.len() <= SIZE_LIMIT,
            "the bundle is too large: the limit for one item is {}",
            text::size(SIZE_LIMIT as u64)
        );
    }
    let brief = Source {
        title: title.to_owned(),
        content,
        tags: vec!["bundle".to_owned()],
        ..Source::default()
    };
    Ok(Operation::create(source::KIND, kind::to_fields(brief)))
}

fn write_section(brief: &mut String, number: usize, found: &Findable) -> Result<()> {
    let fields = &found.fields;
    writeln!(brief, "\n## {number}. {}\n", fields.title())?;
    writeln!(brief, "> {}", facts(found).join(" · "))?;
    for url in found.kind.addresses(fields) {
        writeln!(brief, "> Source: {url}")?;
    }
    for text in [found.kind.summary(fields), found.body()] {
        if text.is_empty() {
            continue;
        }
        writeln!(brief, "\n{}", text.trim_end())?;
        if let Some(fence) = unclosed_fence(text) {
            writeln!(brief, "{fence}")?;
        }
    }
    Ok(())
}

fn facts(found: &Findable) -> Vec<String> {
    let nature = found.kind.subtype_label(found.kind.subtype(&found.fields));
    let mut facts = vec![
        found.id.to_string(),
        nature.to_owned(),
        found.created_at.strftime("%Y-%m-%d").to_string(),
        origin::project_name(&found.origin.project).to_owned(),
    ];
    if let Some(model) = &found.origin.model {
        facts.push(model.clone());
    }
    if found.unreviewed {
        facts.push("unreviewed".to_owned());
    }
    facts
}

/// The fence of a code block that the text leaves open, which would swallow the rest of the brief.
fn unclosed_fence(text: &str) -> Option<String> {
    let continued = format!("{text}\n\nmore");
    let (last_event, range) = Parser::new(&continued).into_offset_iter().last()?;
    if last_event != Event::End(TagEnd::CodeBlock) {
        return None;
    }
    let block = continued[range].trim_start();
    let sign = block.chars().next()?;
    Some(block.chars().take_while(|next| *next == sign).collect())
}
