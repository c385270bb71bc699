//! The commands that read and change the library.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    args::Add,
    console::{Console, Stop, text_argument},
    drafts::MANUAL_COMMANDS,
};
use crate::{
    base::{id::Id, origin, text, time},
    kind::{
        self, FieldsExt, Kind, Operation, SIZE_LIMIT,
        source::{self, Source},
    },
    redact,
    review::{
        Desk, Edit,
        card::{Card, Record},
    },
    search::{Engine, Hit, Query},
    store::{self, Bodies, Event, Item},
};

pub fn add(desk: &Desk, console: &mut Console, arguments: Add) -> Result<()> {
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
    let saved = desk.submit(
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
    desk: &Desk,
    console: &mut Console,
    kind: Option<Kind>,
    limit: Option<usize>,
) -> Result<()> {
    let store = &desk.store;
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
pub fn card(desk: &Desk, record: Record, revision: Option<u32>) -> Result<Card> {
    let mut card = desk.card(record, revision)?;
    let related = card
        .pending_draft()
        .and_then(|draft| Engine::default().related(&desk.store, draft.id).ok());
    let duplicate = related.and_then(|related| related.likely_duplicate);
    if let Some(warning) = duplicate.and_then(|(id, title)| card.duplicate_warning(id, &title)) {
        card.warn(warning);
    }
    Ok(card)
}

pub fn show(desk: &Desk, console: &mut Console, id: Id, revision: Option<u32>) -> Result<()> {
    let record = Record::load(&desk.store, id)?;
    if console.json {
        return match (&record, revision) {
            (Record::Draft(draft), Some(number)) => console.say_json(
                &desk
                    .store
                    .revision(draft, number)?
                    .with_context(|| format!("{id} has no revision {number}"))?,
            ),
            (Record::Item(item), Some(number)) if number != item.revision => {
                console.say_json(&desk.item_at(item.id, number)?)
            }
            _ => console.say_json(&record),
        };
    }
    let card = card(desk, record, revision)?;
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

pub fn search(desk: &Desk, console: &mut Console, query: &Query, limit: usize) -> Result<()> {
    let results = Engine::default().search(&desk.store, query, &desk.here, limit)?;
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

/// An edit that cannot be saved opens again, or with no terminal is kept for `edit --resume`.
pub fn edit(desk: &Desk, console: &mut Console, id: Id, resume: bool) -> Result<()> {
    desk.require_person("edit")?;
    let mut edit = Edit::open(&desk.store, id)?;
    let has_unsaved = edit.clone().resume(&desk.store)? != edit.original;
    let resume = resume
        || (has_unsaved
            && console.can_ask
            && console.read_yes("Go on with the text that you left unsaved?")?);
    let mut text = if resume {
        edit.resume(&desk.store)?
    } else {
        edit.original.clone()
    };
    console.flush()?;
    loop {
        text = edit.in_editor(&desk.store, &text)?;
        let secrets = Edit::secrets(&text);
        if !secrets.is_empty() {
            let shown = if console.can_ask {
                format!(":\n  {}", secrets.join("\n  "))
            } else {
                String::new()
            };
            console.note(format!(
                "{} will be redacted{shown}",
                text::count(secrets.len(), "value")
            ));
            if console.can_ask && !console.read_yes("Save?")? {
                continue;
            }
        }
        match edit.save(desk, &text) {
            Ok((id, message)) => {
                return console.present(&Record::load(&desk.store, id)?, |console| {
                    console.say(message)
                });
            }
            Err(error) => {
                edit.keep(&desk.store, &text)?;
                console.note(format!("error: {}", store::explain(&error)));
                let is_again = console.can_ask
                    && console
                        .read_line("Edit it again? [Y/n] ")?
                        .is_some_and(|answer| !answer.starts_with(['n', 'N']));
                ensure!(
                    is_again,
                    "nothing was saved; `drafts-tui edit {} --resume` opens your text again",
                    id.0
                );
            }
        }
    }
}

pub fn undo(desk: &Desk, console: &mut Console, id: Option<Id>) -> Result<()> {
    let undo = desk.plan_undo(id)?;
    undo.question
        .iter()
        .try_for_each(|question| console.confirm(question))?;
    let done = desk.undo(&undo)?;
    console.present(&undo, |console| console.say(done))
}

pub fn history(desk: &Desk, console: &mut Console, id: Option<Id>) -> Result<()> {
    let store = &desk.store;
    let events = id.map_or_else(|| store.recent_history(50), |id| store.history(id))?;
    if let Some(id) = id.filter(|_| events.is_empty()) {
        return Err(store.absence(id)?);
    }
    let draft = id.map(|id| store.draft(id)).transpose()?.flatten();
    let mut revisions = draft
        .map(|draft| store.revisions(&draft, Bodies::With))
        .transpose()?
        .unwrap_or_default()
        .into_iter();
    let with_details = |event: &Event| -> Result<_> {
        let adds_revision =
            ["propose", "import", "revise", "edit", "restore"].contains(&event.action.as_str());
        let mut row = kind::to_fields(event);
        row.insert("title".into(), desk.title_of(event.id)?.into());
        row.extend(adds_revision.then(|| revisions.next()).flatten().into_iter().flat_map(|revision| {
            kind::to_fields(
                json!({"revision": revision.number, "correction": revision.correction, "input": revision.input}),
            )
        }));
        Ok(row)
    };
    let rows = events
        .iter()
        .map(with_details)
        .collect::<Result<Vec<_>>>()?;
    console.present(&rows, |console| {
        events.iter().zip(&rows).try_for_each(|(event, row)| {
            let what = match row.get("revision") {
                Some(number) => format!(
                    "revision {number}  {}",
                    row["correction"]
                        .as_str()
                        .unwrap_or(row["input"]["title"].as_str().unwrap_or_default())
                ),
                None => text::clip(row.title(), 60),
            };
            let (undone, elsewhere) = (
                if event.undone { "  (undone)" } else { "" },
                event.project != desk.here.project,
            );
            let place = if elsewhere {
                format!("  in {}", origin::tilde(&event.project))
            } else {
                String::new()
            };
            console.say(format!(
                "{}  {:<6} {:<8} {:>5}  {what}{place}{undone}",
                time::local(event.at),
                event.actor.to_string(),
                event.action,
                event.id
            ))
        })
    })
}
