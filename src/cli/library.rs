//! The commands that read and change the library.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::console::{Console, Stop, text_argument};
use super::query::usage_error;
use crate::{
    base::{id::Id, text},
    kind::{
        self, Kind, Operation, SIZE_LIMIT,
        source::{self, Source, SourceType},
    },
    present::{card::Card, listing},
    review::{Record, Workspace},
    search::{Engine, Query, WrongFilter},
    store::{Bodies, Item, Store},
};

#[derive(clap::Args)]
pub struct Add {
    /// The text. With none, or with -, stdin is read
    #[arg(group = "content", value_name = "TEXT")]
    pub words: Vec<String>,
    /// The text, exactly as given
    #[arg(long, group = "content", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Save what this file holds
    #[arg(long, group = "content")]
    pub file: Option<PathBuf>,
    /// By default the first line
    #[arg(long)]
    pub title: Option<String>,
    #[arg(long = "type", value_name = "TYPE", default_value = "note", help = source::TYPE.choices_in_words())]
    pub source_type: SourceType,
    /// The address that it came from
    #[arg(long)]
    pub url: Option<String>,
    /// A tag; give it again for more
    #[arg(long = "tag", alias = "tags", value_name = "TAG")]
    pub tags: Vec<String>,
}

pub fn add(workspace: &Workspace, console: &mut Console, arguments: Add) -> Result<()> {
    let content = text_to_add(console, &arguments)?;
    let title = match arguments.title {
        Some(title) if !title.trim().is_empty() => title,
        _ => source::title_from(&content),
    };
    let source = Source {
        title,
        content,
        source_type: arguments.source_type,
        source_url: arguments.url,
        tags: arguments.tags,
        ..Source::default()
    };
    let operation = Operation::create(source::KIND, kind::to_fields(source));
    let saved = workspace.submit("add", operation)?;
    if let Some(note) = listing::redactions(&saved.record) {
        console.note(note);
    }
    console.report(&saved)
}

fn text_to_add(console: &Console, arguments: &Add) -> Result<String> {
    if let Some(text) = &arguments.text {
        return Ok(text.clone());
    }
    if let Some(file) = &arguments.file {
        return text::read_file(file, SIZE_LIMIT);
    }
    match arguments.words.as_slice() {
        [] if console.can_ask => {
            bail!(Stop::Usage(
                "give the text, a --file, or pipe it in".to_owned()
            ))
        }
        [] => text::read_file(Path::new("-"), SIZE_LIMIT),
        [word] if word.contains(['.', '/']) && Path::new(word).is_file() => {
            let advice = "--file saves what it holds, and --text saves its name";
            bail!(Stop::Usage(format!("{word} is a file: {advice}")))
        }
        words => text_argument(words),
    }
}

pub fn list(
    workspace: &Workspace,
    console: &mut Console,
    kind: Option<Kind>,
    limit: Option<usize>,
) -> Result<()> {
    let store = &workspace.store;
    let after = match limit {
        Some(limit) => store.id_before_newest(kind, limit)?,
        None => Id(0),
    };
    let limit = limit.unwrap_or(usize::MAX);
    let items = store.read(|| {
        let items = store.items_after(kind, after, limit, Bodies::Without)?;
        if console.json {
            with_short_bodies(store, items)
        } else {
            Ok(items)
        }
    })?;
    let none = match kind {
        _ if limit == 0 => "Nothing is listed, since the limit is 0.".to_owned(),
        Some(kind) => format!("The library has no {kind}s."),
        None => "The library is empty.".to_owned(),
    };
    console.list(&items, &none, listing::item_line)
}

/// Items as a list in JSON has them: a short body is read in, and a long one is left out.
pub fn with_short_bodies(store: &Store, items: Vec<Item>) -> Result<Vec<Item>> {
    let mut listed = Vec::new();
    for mut item in items {
        if item.kind.long_body {
            item.fields.shift_remove(item.kind.body);
            listed.push(item);
        } else if let Some(whole) = store.item(item.id, Bodies::With)? {
            listed.push(whole);
        }
    }
    Ok(listed)
}

pub fn card(workspace: &Workspace, record: Record, revision: Option<u32>) -> Result<Card> {
    Card::with_likely_duplicate(workspace, &mut Engine::default(), record, revision)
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
    console.say(listing::card_with_commands(&card))
}

pub fn search(
    workspace: &Workspace,
    console: &mut Console,
    query: &Query,
    limit: usize,
) -> Result<()> {
    let results = match Engine::default().search(&workspace.store, query, &workspace.here, limit) {
        Err(error) if error.is::<WrongFilter>() => return Err(usage_error(error)),
        results => results?,
    };
    for note in listing::search_notes(&results) {
        console.note(note);
    }
    console.present(&results.hits, |console| {
        for hit in &results.hits {
            console.say_hit(hit)?;
        }
        Ok(())
    })
}
