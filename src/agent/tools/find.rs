//! The tools that read the library.

use std::fmt::Write;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Toolbox, page};
use crate::{
    base::{id::Id, origin, text},
    kind::{self, FieldsExt, source::SourceType},
    review::{Decided, Record},
    search::{self, Query},
    store::{Author, Bodies},
};

const MOST_HITS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Search {
    /// Words or a question. Also "a phrase", -word, kind:todo, project:NAME, since:3d. Empty lists the newest.
    query: String,
    source_type: Option<SourceType>,
    /// Any one of these tags.
    #[serde(default)]
    tags: Vec<String>,
    /// 10 by default.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    #[schemars(with = "String")]
    id: Id,
    /// A `##` heading, as search_drafts names it.
    section: Option<String>,
    /// From 1.
    page: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdicts {
    /// By default, what this session proposed.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    ids: Vec<Id>,
}

pub fn search(toolbox: &mut Toolbox, arguments: Search) -> Result<String> {
    let mut query = Query::parse(&arguments.query)?;
    query.add_filter("tag", &arguments.tags.join(","))?;
    arguments
        .source_type
        .iter()
        .try_for_each(|only| query.add_filter("type", &only.to_string()))?;
    let limit = arguments.limit.unwrap_or(10).clamp(1, MOST_HITS);
    let results = toolbox.engine.search(
        &toolbox.workspace.store,
        &query,
        &toolbox.workspace.here,
        limit,
    )?;
    if results.hits.is_empty() {
        return Ok(format!(
            "No hits{}.",
            results
                .note
                .map(|note| format!(": {note}"))
                .unwrap_or_default()
        ));
    }
    let mut reply = format!(
        "{} of {}. read_draft gives the text.",
        results.hits.len(),
        text::count(results.total, "hit")
    );
    for hit in &results.hits {
        let (date, project) = (
            hit.created_at.strftime("%Y-%m-%d"),
            origin::project_name(&hit.project),
        );
        let mark = if hit.unreviewed { " [unreviewed]" } else { "" };
        write!(
            reply,
            "\n\n{}{mark} {} ({}, {project}, {date})",
            hit.id,
            text::clip(&hit.title, 120),
            hit.nature()
        )?;
        reply.extend(
            hit.source_url
                .iter()
                .map(|url| format!("\n{}", text::clip(url, 300))),
        );
        reply.extend(
            hit.excerpt
                .section
                .iter()
                .map(|section| format!("\nsection: {section}")),
        );
        write!(reply, "\n{}", hit.excerpt.snippet)?;
    }
    Ok(reply)
}

pub fn read(toolbox: &mut Toolbox, arguments: Read) -> Result<String> {
    let record = Record::load(&toolbox.workspace.store, arguments.id)?;
    let (kind, fields) = (record.kind(), record.fields());
    let mut head = format!("{} {kind}: {}\n", record.id(), record.title());
    if let Record::Draft(draft) = &record {
        let target = draft
            .operation
            .target
            .map(|target| format!(" of {target}"))
            .unwrap_or_default();
        writeln!(
            head,
            "[unreviewed: a pending {}{target}]",
            draft.operation.op
        )?;
    }
    let body = fields.text(kind.body);
    let headings: Vec<&str> = search::sections(body)
        .map(|section| section.heading)
        .filter(|heading| !heading.is_empty())
        .collect();
    let contents = text::clip(&headings.join(" | "), 1500);
    let Some(wanted) = arguments
        .section
        .map(|wanted| wanted.trim_start_matches('#').trim().to_lowercase())
        .filter(|wanted| !wanted.is_empty())
    else {
        let others = fields.iter().filter(|(name, value)| {
            *name != "title" && *name != kind.body && !kind::display(value).is_empty()
        });
        let mut whole: String = others
            .map(|(name, value)| format!("{name}: {}\n", kind::display(value)))
            .collect();
        for child in toolbox.workspace.store.descendants(record.id())? {
            let parent = child.fields.parent().unwrap_or(child.id);
            writeln!(
                whole,
                "under {parent}: {} {} {}",
                (kind.mark)(&child.fields),
                child.id,
                child.fields.title()
            )?;
        }
        whole.extend(
            (body.len() > super::PAGE_BYTES && !headings.is_empty())
                .then(|| format!("sections: {contents}\n")),
        );
        return Ok(head + &page(&format!("{whole}\n{body}"), arguments.page)?);
    };
    let named = |fits: &dyn Fn(&str) -> bool| {
        search::sections(body).find(|section| fits(&section.heading.to_lowercase()))
    };
    let section =
        named(&|heading| heading == wanted).or_else(|| named(&|heading| heading.contains(&wanted)));
    let section = section.with_context(|| {
        format!("section: there is none of that name; the sections are: {contents}")
    })?;
    Ok(format!(
        "{head}\n{}",
        page(&body[section.range], arguments.page)?
    ))
}

pub fn verdicts(toolbox: &mut Toolbox, arguments: Verdicts) -> Result<String> {
    let (store, session) = (
        &toolbox.workspace.store,
        toolbox
            .workspace
            .here
            .session
            .as_deref()
            .unwrap_or_default(),
    );
    let ids = if arguments.ids.is_empty() {
        store.drafts_by_agent(session, MOST_HITS)?
    } else {
        arguments.ids
    };
    let mut reply = String::new();
    for id in ids {
        let draft = store.existing_draft(id)?;
        let (corrections, revisions) = (
            store.corrections(&draft)?,
            store.revisions(&draft, Bodies::Without)?,
        );
        let by_hand = revisions.iter().any(|revision| {
            revision.author == Author::Person && revision.number <= draft.state.revision
        });
        writeln!(reply, "{}", Decided { draft })?;
        reply.extend(
            corrections
                .iter()
                .map(|correction| format!("  the user corrected it: {correction}\n")),
        );
        reply.extend(
            by_hand.then_some("  the user edited it by hand; read_draft gives the result\n"),
        );
    }
    Ok(if reply.is_empty() {
        "This session has proposed nothing. Give ids to ask about earlier drafts.".to_owned()
    } else {
        reply
    })
}
