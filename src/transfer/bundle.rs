//! Combines items into one research brief.

use std::fmt::Write;

use anyhow::{Result, ensure};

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
    let mut seen = std::collections::HashSet::new();
    let mut content = format!("# {}\n", text::one_line(title));
    for (id, number) in ids.iter().filter(|id| seen.insert(**id)).zip(1..) {
        let Some(found) = Findable::load(store, *id)? else {
            return Err(store.why_missing(*id)?.into());
        };
        let fields = &found.fields;
        let nature = Some(fields.text("sourceType"))
            .filter(|name| !name.is_empty())
            .unwrap_or(found.kind.name);
        let mut facts = vec![
            id.to_string(),
            nature.to_owned(),
            found.created_at.strftime("%Y-%m-%d").to_string(),
        ];
        facts.push(origin::project_name(&found.origin.project).to_owned());
        facts.extend(found.origin.model.clone());
        facts.extend(found.unreviewed.then(|| "unreviewed".to_owned()));
        writeln!(
            content,
            "\n## {number}. {}\n\n> {}",
            fields.title(),
            facts.join(" · ")
        )?;
        for url in found
            .kind
            .url_of(fields)
            .into_iter()
            .chain(fields.list("otherUrls"))
        {
            writeln!(content, "> Source: {url}")?;
        }
        for text in [fields.text("summary"), found.body()]
            .into_iter()
            .filter(|text| !text.is_empty())
        {
            // A fence that one item leaves open would swallow the rest.
            let is_open = text.lines().filter(|line| line.starts_with("```")).count() % 2 == 1;
            writeln!(
                content,
                "\n{}{}",
                text.trim_end(),
                if is_open { "\n```" } else { "" }
            )?;
        }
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
