//! `/drafts` and `/save-source`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::{Parser, Subcommand, ValueEnum, error::ErrorKind};

use super::{Invocation, Reply, split_word};
use crate::{
    base::{id::Id, origin, text},
    kind::{
        self, Operation,
        source::{self, Source, SourceType},
    },
    present::{self, card::Card, listing},
    review::{Record, Workspace},
    search::Query,
    store::Bodies,
    transfer::{
        self, capture,
        destination::{Destination, Format},
        export::Existing,
    },
};

const NEWEST_SOURCES: usize = 20;
const MOST_HITS: usize = 10;
const USAGE: &str = "try /drafts, or /drafts view, search, delete, export, bundle, compact, stats, capture, undo, review or last";

/// The words after `/drafts`.
#[derive(Parser)]
#[command(
    name = "/drafts",
    no_binary_name = true,
    disable_help_flag = true,
    disable_help_subcommand = true
)]
struct Typed {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, short, global = true)]
    yes: bool,
}

#[derive(Subcommand)]
enum Action {
    #[command(alias = "ls")]
    List,
    Review,
    Last,
    #[command(alias = "show")]
    View {
        id: Id,
        #[arg(long)]
        revision: Option<u32>,
    },
    #[command(alias = "rm")]
    Delete {
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    #[command(alias = "ex")]
    Export(Export),
    #[command(alias = "b")]
    Bundle {
        name: String,
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    #[command(alias = "gc")]
    Compact,
    #[command(alias = "st")]
    Stats,
    Capture {
        switch: Option<Switch>,
    },
    Undo {
        id: Option<Id>,
    },
}

#[derive(clap::Args)]
struct Export {
    ids: Vec<Id>,
    #[arg(long, short = 'o', alias = "output")]
    to: Option<String>,
    #[arg(long)]
    format: Option<Format>,
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

pub fn run(invocation: &mut Invocation, typed: &str) -> Result<Reply> {
    // A query has its own rules for quotes and dashes.
    if let ("search", query) = split_word(typed) {
        return search(invocation, query);
    }
    let typed = parse(typed)?;
    invocation.is_confirmed |= typed.yes;
    let workspace = invocation.workspace;
    match typed.action.unwrap_or(Action::List) {
        Action::List => list(workspace),
        Action::Review => Ok(Reply::Review),
        Action::Last => {
            workspace.person("review")?;
            Ok(Reply::LastAnswer)
        }
        Action::View { id, revision } => {
            let record = Record::load(&workspace.store, id)?;
            let card = Card::with_likely_duplicate(workspace, invocation.engine, record, revision)?;
            Ok(Reply::text(listing::card_with_commands(&card)))
        }
        Action::Delete { ids } => delete(workspace, &ids),
        Action::Export(arguments) => export(workspace, &arguments),
        Action::Bundle { name, ids } => {
            let brief = transfer::bundle(&workspace.store, &name, &ids)?;
            Ok(Reply::text(workspace.submit("bundle", brief)?))
        }
        Action::Compact => compact(invocation),
        Action::Stats => Ok(Reply::text(listing::stats(
            &workspace.store.stats()?,
            workspace.store.folder(),
        ))),
        Action::Capture { switch } => switch_capture(workspace, switch),
        Action::Undo { id } => undo(invocation, id),
    }
}

fn parse(typed: &str) -> Result<Typed> {
    // `#` starts an id here, and not a comment. A quote that is never closed is an apostrophe.
    let words = shlex::split(&typed.replace('#', "\\#"))
        .unwrap_or_else(|| typed.split_whitespace().map(str::to_owned).collect());
    match Typed::try_parse_from(words) {
        Ok(typed) => Ok(typed),
        Err(error) if error.kind() == ErrorKind::InvalidSubcommand => bail!(USAGE),
        Err(error) => {
            // The later paragraphs are advice for a shell.
            let complaint = error.to_string();
            let cause = complaint.split("\n\n").next().unwrap_or_default();
            bail!(text::one_line(cause.trim_start_matches("error: ")))
        }
    }
}

fn list(workspace: &Workspace) -> Result<Reply> {
    let store = &workspace.store;
    let kind = Some(source::KIND);
    let after = store.id_before_newest(kind, NEWEST_SOURCES)?;
    let sources = store.items_after(kind, after, NEWEST_SOURCES, Bodies::Without)?;
    let mut lines: Vec<String> = sources.iter().map(listing::item_line).collect();
    if lines.is_empty() {
        lines.push(listing::NO_ITEMS.to_owned());
    }
    lines.push(present::pending_count(store.pending_ids()?.len()));
    Ok(Reply::lines(&lines))
}

fn search(invocation: &mut Invocation, query: &str) -> Result<Reply> {
    let Workspace { store, here, .. } = invocation.workspace;
    let results = invocation
        .engine
        .search(store, &Query::for_search(query), here, MOST_HITS)?;
    let mut lines = listing::search_notes(&results);
    for hit in &results.hits {
        lines.push(listing::hit_text(hit, listing::STARS));
    }
    Ok(Reply::lines(&lines))
}

fn delete(workspace: &Workspace, ids: &[Id]) -> Result<Reply> {
    let mut lines = Vec::new();
    for result in workspace.delete(ids)? {
        lines.push(match result {
            Ok(deleted) => deleted.to_string(),
            Err(refusal) => format!("error: {refusal}"),
        });
    }
    Ok(Reply::lines(&lines))
}

fn export(workspace: &Workspace, arguments: &Export) -> Result<Reply> {
    let path = match arguments.to.as_deref() {
        Some("-") => bail!("name a file or a folder after --to"),
        // No shell has seen the path.
        Some(path) => origin::expand_tilde(path),
        None if arguments.ids.is_empty() => "drafts-export".into(),
        None => Path::new(".").to_owned(),
    };
    let destination = Destination {
        path: &path,
        format: arguments.format,
        existing: Existing::if_forced(arguments.force),
    };
    let exported = destination.export(&workspace.store, &arguments.ids)?;
    workspace
        .store
        .ensure_nothing_left_out()
        .map_err(|damage| damage.context(exported.to_string()))?;
    Ok(Reply::text(exported))
}

fn compact(invocation: &Invocation) -> Result<Reply> {
    let person = invocation.workspace.person("compact")?;
    if !invocation.is_confirmed {
        return Ok(Reply::Question(listing::ASK_TO_COMPACT.to_owned()));
    }
    let compacted = transfer::compact(&invocation.workspace.store, person)?;
    ensure!(compacted.finished, listing::COMPACT_UNFINISHED);
    Ok(Reply::text(compacted))
}

fn switch_capture(workspace: &Workspace, switch: Option<Switch>) -> Result<Reply> {
    let project = &workspace.here.project;
    if let Some(switch) = switch {
        let person = workspace.person("capture")?;
        capture::turn(&workspace.store, person, project, switch == Switch::On)?;
    }
    let is_on = capture::is_on(&workspace.store, project)?;
    Ok(Reply::text(present::capture_state(project, is_on)))
}

fn undo(invocation: &Invocation, id: Option<Id>) -> Result<Reply> {
    let undo = invocation.workspace.plan_undo(id)?;
    if let Some(question) = present::ask_to_undo(&undo)
        && !invocation.is_confirmed
    {
        return Ok(Reply::Question(question));
    }
    invocation.workspace.undo(&undo)?;
    Ok(Reply::text(present::undid(&undo)))
}

pub fn save_source(invocation: &mut Invocation, typed: &str) -> Result<Reply> {
    ensure!(!typed.is_empty(), "write /save-source <title> | <text>");
    let (title, content) = match typed.split_once(" | ") {
        Some((title, content)) => (title.trim().to_owned(), content.trim()),
        None => {
            let content = typed.strip_prefix("| ").unwrap_or(typed);
            (source::title_from(content), content)
        }
    };
    let mut source = Source {
        title,
        content: content.to_owned(),
        source_type: SourceType::UserNews,
        ..Source::default()
    };
    let (first_word, _) = split_word(content);
    if first_word.starts_with("http://") || first_word.starts_with("https://") {
        source.source_type = SourceType::UserSource;
        source.source_url = Some(first_word.to_owned());
    }
    let operation = Operation::create(source::KIND, kind::to_fields(source));
    let saved = invocation.workspace.submit("add", operation)?;
    let mut lines = Vec::from_iter(listing::redactions(&saved.record));
    lines.push(saved.to_string());
    Ok(Reply::lines(&lines))
}
