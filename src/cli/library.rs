//! The commands that read and change the library.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{
    console::{Console, Stop, text_argument},
    drafts::MANUAL_COMMANDS,
};
use crate::{
    base::{id::Id, text},
    kind::{
        self, FieldsExt, Kind, Operation, SIZE_LIMIT,
        source::{self, Source, SourceType},
    },
    present::card::Card,
    redact,
    review::{Record, Workspace},
    search::{Engine, Hit, Query},
    store::{Bodies, Item},
};

#[derive(clap::Args)]
pub struct Add {
    /// The text. With none, or with -, stdin is read
    #[arg(group = "content", value_name = "TEXT")]
    pub words: Vec<String>,
    /// The text, exactly as given
    #[arg(long, group = "content", allow_hyphen_values = true)]
    pub text: Option<String>,
    #[arg(long, group = "content")]
    pub file: Option<PathBuf>,
    /// By default the first line
    #[arg(long)]
    pub title: Option<String>,
    /// web_search, fetch_content, user_source, user_news or code_snippet
    #[arg(long = "type", value_name = "TYPE", default_value_t)]
    pub source_type: SourceType,
    #[arg(long)]
    pub url: Option<String>,
    #[arg(long = "tag", alias = "tags", value_name = "TAG")]
    pub tags: Vec<String>,
}

pub fn add(workspace: &Workspace, console: &mut Console, arguments: Add) -> Result<()> {
    let Add {
        words,
        text,
        file,
        title,
        source_type,
        url,
        tags,
    } = arguments;
    let content = match (text, file) {
        (Some(text), _) => text,
        (_, Some(file)) => text::read_file(&file, SIZE_LIMIT)?,
        _ if words.is_empty() && console.can_ask => {
            return Err(Stop::Usage("give the text, a --file, or pipe it in".to_owned()).into());
        }
        _ if words.is_empty() => text::read_file(Path::new("-"), SIZE_LIMIT)?,
        _ => text_argument(&words)?,
    };
    let is_path = words.len() == 1
        && content.len() < 4096
        && content.contains(['.', '/'])
        && Path::new(&content).is_file();
    ensure!(
        !is_path,
        Stop::Usage(format!(
            "{content} is a file: --file saves what it holds, and --text saves its name"
        ))
    );
    let title = title
        .filter(|title| !title.trim().is_empty())
        .unwrap_or_else(|| source::title_from(&content));
    let source = Source {
        title,
        content,
        source_type,
        source_url: url,
        tags,
        ..Source::default()
    };
    let saved = workspace.submit(
        "add",
        Operation::create(source::KIND, kind::to_fields(source)),
    )?;
    let redacted: usize = saved.record.fields().values().map(redact::markers).sum();
    if redacted > 0 {
        console.note(format!("{} redacted", text::count(redacted, "value")));
    }
    console.report(&saved)
}

pub fn item_line(item: &Item) -> String {
    let mark = Some((item.kind.mark)(&item.fields))
        .filter(|mark| !mark.is_empty())
        .map(|mark| format!("{mark} "));
    format!(
        "{:>5}  {:<8}  {}{}",
        item.id,
        item.kind,
        mark.unwrap_or_default(),
        text::clip(item.fields.title(), 90)
    )
}

pub fn list(
    workspace: &Workspace,
    console: &mut Console,
    kind: Option<Kind>,
    limit: Option<usize>,
) -> Result<()> {
    let store = &workspace.store;
    let after = limit.map_or(Ok(Id(0)), |limit| store.id_before_newest(kind, limit))?;
    let items = store.read(|| {
        let mut items =
            store.items_after(kind, after, limit.unwrap_or(usize::MAX), Bodies::Without)?;
        for item in items.iter_mut().filter(|_| console.json) {
            match item.kind.long_body {
                true => drop(item.fields.shift_remove(item.kind.body)),
                false => *item = store.existing_item(item.id)?,
            }
        }
        Ok(items)
    })?;
    console.list(
        &items,
        "The library has nothing of that kind yet.",
        item_line,
    )
}

/// The card with its likely duplicate flagged, as the screen would have it.
pub fn card(workspace: &Workspace, record: Record, revision: Option<u32>) -> Result<Card> {
    let mut card = Card::of(workspace, record, revision)?;
    let Some(draft) = card.pending_draft() else {
        return Ok(card);
    };
    // The draft can be shown even when search is out of order.
    let related = Engine::default()
        .related(&workspace.store, draft.id)
        .unwrap_or_default();
    if let Some((id, title)) = related.likely_duplicate
        && let Some(duplicate) = card.assessment.likely_duplicate(id, &title)
    {
        card.warn(duplicate.to_string());
    }
    Ok(card)
}

pub fn show(
    workspace: &Workspace,
    console: &mut Console,
    id: Id,
    revision: Option<u32>,
) -> Result<()> {
    let record = Record::load(&workspace.store, id)?;
    if console.json {
        return match (&record, revision) {
            (Record::Draft(draft), Some(number)) => {
                console.say_json(&workspace.draft_at(draft, number)?)
            }
            (Record::Item(item), Some(number)) if number != item.revision => {
                console.say_json(&workspace.item_at(item.id, number)?)
            }
            _ => console.say_json(&record),
        };
    }
    let card = card(workspace, record, revision)?;
    console.say(card.to_string().trim_end())?;
    card.pending_draft().map_or(Ok(()), |_| {
        console.say(format!(
            "\n{}",
            MANUAL_COMMANDS
                .replace("ID", &id.0.to_string())
                .replace(" | ", "\ndrafts-tui ")
        ))
    })
}

pub fn search(
    workspace: &Workspace,
    console: &mut Console,
    query: &Query,
    limit: usize,
) -> Result<()> {
    let results = Engine::default().search(&workspace.store, query, &workspace.here, limit)?;
    results
        .note
        .iter()
        .for_each(|note| console.note(format!("note: {note}")));
    console.present(&results.hits, |console| {
        if results.hits.is_empty() {
            console.note("No hits.");
        }
        results
            .hits
            .iter()
            .try_for_each(|hit| print_hit(console, hit))
    })
}

fn print_hit(console: &mut Console, hit: &Hit) -> Result<()> {
    let section = hit
        .excerpt
        .section
        .as_ref()
        .map(|section| format!(" › {}", text::clip(section, 50)))
        .unwrap_or_default();
    let state = if hit.unreviewed { ", unreviewed" } else { "" };
    console.say(format!(
        "{:>5}  {}{section}  ({}{state})",
        hit.id,
        text::clip(&hit.title, 80),
        hit.nature()
    ))?;
    hit.source_url
        .iter()
        .try_for_each(|url| console.say(format!("       {}", text::clip(url, 200))))?;
    if hit.excerpt.snippet.is_empty() {
        return Ok(());
    }
    console.say_marked(&[vec![("       ", false)], hit.excerpt.pieces()].concat())
}
