//! The tools that read the library.

use std::fmt::Write;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Arguments, Call, Reply,
    page::{PAGE_BYTES, page},
};
use crate::{
    base::{id::Id, origin, text},
    kind::{self, FieldsExt, Role, source::SourceType},
    present,
    review::{Decided, Record, Workspace, correction_of},
    search::{self, Hit, Query},
    store::{Author, Bodies, Draft, Status, Store},
};

const USUAL_HITS: usize = 10;
const MOST_VERDICTS: usize = 50;
const MOST_HITS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Search {
    /// Words or a question. Also "a phrase", -word, kind:todo, status:open, project:NAME, since:3d. Empty lists the newest.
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

impl Arguments for Search {
    fn run(self, call: &mut Call) -> Result<String> {
        let mut query = Query::for_search(&self.query);
        query.add_filter("tag", &self.tags.join(","))?;
        if let Some(source_type) = self.source_type {
            query.add_filter("type", &source_type.to_string())?;
        }
        let limit = self.limit.unwrap_or(USUAL_HITS).clamp(1, MOST_HITS);
        let Workspace { store, here, .. } = call.workspace;
        let results = call.engine.search(store, &query, here, limit)?;
        if results.hits.is_empty() {
            return Ok(match results.note {
                Some(note) => format!("No hits: {note}."),
                None => "No hits.".to_owned(),
            });
        }
        let shown = results.hits.len();
        let total = text::count(results.total, "hit");
        let mut reply = format!("{shown} of {total}. read_draft gives the text.");
        if let Some(note) = &results.note {
            write!(reply, "\nNote: {note}.")?;
        }
        for hit in &results.hits {
            write_hit(&mut reply, hit)?;
        }
        Ok(reply)
    }
}

fn write_hit(reply: &mut String, hit: &Hit) -> Result<()> {
    let mark = if hit.unreviewed { " [unreviewed]" } else { "" };
    let title = text::clip(&hit.title, 120);
    let project = origin::project_name(&hit.project);
    let date = hit.created_at.strftime("%Y-%m-%d");
    write!(
        reply,
        "\n\n{}{mark} {title} ({}, {project}, {date}{})",
        hit.id,
        hit.nature(),
        present::meaning::mark(hit)
    )?;
    if let Some(url) = &hit.source_url {
        write!(reply, "\n{}", text::clip(url, 300))?;
    }
    if let Some(section) = &hit.excerpt.section {
        write!(reply, "\nsection: {section}")?;
    }
    write!(reply, "\n{}", hit.excerpt.snippet)?;
    Ok(())
}

impl Arguments for Read {
    fn run(self, call: &mut Call) -> Result<String> {
        let store = &call.workspace.store;
        let record = Record::load(store, self.id)?;
        let head = head_of(&record);
        let body = record.fields().text(record.kind().body);
        let wanted = self.section.unwrap_or_default();
        let wanted = wanted.trim_start_matches('#').trim();
        if !wanted.is_empty() {
            return Ok(format!(
                "{head}\n{}",
                page(section_named(body, wanted)?, self.page)?
            ));
        }
        let whole = format!("{}\n{body}", details_of(store, &record, body)?);
        Ok(head + &page(&whole, self.page)?)
    }
}

/// The lines that every page starts with.
fn head_of(record: &Record) -> String {
    let line = format!("{} {}: {}\n", record.id(), record.kind(), record.title());
    let Record::Draft(draft) = record else {
        return line;
    };
    let op = draft.operation.op;
    let mut state = format!("a pending {op}");
    if let Some(target) = draft.operation.target {
        state.push_str(&format!(" of {target}"));
    }
    if draft.state.revision > 1 {
        state.push_str(&format!(", at revision {}", draft.state.revision));
    }
    format!("{line}[unreviewed: {state}]\n")
}

/// The other fields, the items under it, and the sections of a body that takes several pages.
fn details_of(store: &Store, record: &Record, body: &str) -> Result<String> {
    let kind = record.kind();
    let mut details = String::new();
    for (name, value) in record.fields() {
        let is_title = kind
            .field(name)
            .is_some_and(|field| field.role == Role::Title);
        if is_title || name == kind.body {
            continue;
        }
        let value = kind::display(value);
        if !value.is_empty() {
            writeln!(details, "{name}: {value}")?;
        }
    }
    for child in store.descendants(record.id())? {
        let parent = child.fields.parent().unwrap_or(child.id);
        let mark = kind.mark(&child.fields);
        writeln!(
            details,
            "under {parent}: {mark} {} {}",
            child.id,
            child.fields.title()
        )?;
    }
    if body.len() > PAGE_BYTES {
        let contents = table_of_contents(body);
        if !contents.is_empty() {
            writeln!(details, "sections: {contents}")?;
        }
    }
    Ok(details)
}

fn table_of_contents(body: &str) -> String {
    let headings: Vec<&str> = search::sections(body)
        .map(|section| section.heading)
        .filter(|heading| !heading.is_empty())
        .collect();
    text::clip(&headings.join(" | "), 1500)
}

/// The section with that heading, else the first whose heading contains it.
fn section_named<'a>(body: &'a str, wanted: &str) -> Result<&'a str> {
    let wanted = wanted.to_lowercase();
    let exact = search::sections(body).find(|section| section.heading.to_lowercase() == wanted);
    let partial =
        || search::sections(body).find(|section| section.heading.to_lowercase().contains(&wanted));
    match exact.or_else(partial) {
        Some(section) => Ok(&body[section.range]),
        None => bail!(
            "section: there is none of that name; the sections are: {}",
            table_of_contents(body)
        ),
    }
}

impl Verdicts {
    pub(super) fn look_up(self, call: &Call) -> Result<Reply> {
        let Workspace { store, here, .. } = call.workspace;
        let mut ids = self.ids;
        if ids.is_empty() {
            ids = store
                .drafts_by_agent(here.session.as_deref().unwrap_or_default(), MOST_VERDICTS)?;
        }
        if ids.is_empty() {
            let words = "This session has proposed nothing. Give ids to ask about earlier drafts.";
            return Ok(Reply::Text(words.to_owned()));
        }
        let mut verdicts = Vec::new();
        for id in ids {
            let mut words = String::new();
            write_verdict(&mut words, call.workspace, store.existing_draft(id)?)?;
            verdicts.push((id, words));
        }
        Ok(Reply::Verdicts(verdicts))
    }
}

fn write_verdict(reply: &mut String, workspace: &Workspace, mut draft: Draft) -> Result<()> {
    let store = &workspace.store;
    workspace.locate_notes_if_readable(&mut draft);
    let corrections = store.corrections(&draft)?;
    let is_edited_by_hand = store
        .revisions(&draft, Bodies::Without)?
        .iter()
        .any(|revision| {
            revision.author == Author::Person && revision.number <= draft.state.revision
        });
    let is_sent_back = !draft.send_backs.is_empty();
    let open_correction = correction_of(&draft, |_| true);
    let notes = workspace.notes_left_on_plan(&draft)?;
    let is_approved = draft.state.status == Status::Accepted && workspace.is_own_plan(draft.id)?;
    writeln!(reply, "{}", Decided { draft })?;
    if is_approved {
        writeln!(reply, "  the user approved this plan, so you may go ahead")?;
    }
    if !notes.is_empty() {
        writeln!(reply, "  the user left these notes on it: {notes}")?;
    }
    if is_sent_back {
        writeln!(reply, "  the user sent it back: {open_correction}")?;
    }
    for correction in corrections {
        writeln!(reply, "  the user corrected it: {correction}")?;
    }
    if is_edited_by_hand {
        writeln!(
            reply,
            "  the user edited it by hand; read_draft gives the result"
        )?;
    }
    Ok(())
}
