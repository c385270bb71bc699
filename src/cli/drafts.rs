//! The commands that make, list and revise drafts.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    ai,
    console::{Console, text_argument},
    plain,
    query::QueryArgs,
};
use crate::{
    base::{id::Id, origin, text, time},
    kind::{Op, Operation},
    present::{self, card::Card},
    review::{Checked, Queue, Recipient, Record, Seen, Workspace},
    search::Engine,
    store::{Draft, DraftSummary, Presence, ReviewSession},
    tui,
};

pub const MANUAL_COMMANDS: &str = "drafts-tui accept ID | revise ID <text> | edit ID | decline ID";

#[derive(Clone, Copy, PartialEq)]
pub enum ReviewMode {
    Screen,
    Lines,
}

#[derive(clap::Args)]
pub struct Propose {
    /// A file of JSON Lines, or - for stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The request that the drafts answer
    #[arg(long, allow_hyphen_values = true)]
    prompt: Option<String>,
}

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    query: QueryArgs,
    /// Print only how many there are
    #[arg(long)]
    count: bool,
}

#[derive(clap::Args)]
pub struct Revise {
    /// The draft
    id: Id,
    /// What should change beyond your notes, or - for stdin
    text: Vec<String>,
    /// Who gets it. By default the model, or the author if that is waiting or there is no model
    #[arg(long, value_name = "RECIPIENT")]
    to: Option<To>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Model,
    Author,
}

/// Reviews everything, or only one session. `problems` are shown first.
pub fn review(
    workspace: &Workspace,
    console: &mut Console,
    mode: ReviewMode,
    session: Option<i64>,
    problems: Vec<String>,
) -> Result<()> {
    workspace.person("review")?;
    if mode == ReviewMode::Lines {
        plain::review(workspace, console, session)?;
        return name_command_to_resume(workspace, console, "drafts-tui review --plain");
    }
    let farewell = open_screen(workspace, console, session, problems)?;
    console.say(farewell)?;
    name_command_to_resume(workspace, console, "drafts-tui")
}

fn name_command_to_resume(
    workspace: &Workspace,
    console: &mut Console,
    command: &str,
) -> Result<()> {
    if workspace.store.pending_ids()?.is_empty() {
        return Ok(());
    }
    console.say(format!("Run `{command}` to go on with the review."))
}

/// Gives what is to be said on leaving it.
pub fn open_screen(
    workspace: &Workspace,
    console: &Console,
    session: Option<i64>,
    problems: Vec<String>,
) -> Result<String> {
    workspace.person("review")?;
    ensure!(
        console.can_ask && console.is_terminal,
        "the screen needs a terminal; use `drafts-tui review --plain` or `drafts-tui drafts`"
    );
    tui::run(
        workspace,
        tui::Start {
            session,
            problems,
            gate: None,
        },
    )
}

/// All of one proposal is in memory before any of it is stored.
const PROPOSE_LIMIT: text::Limit = text::Limit {
    lines: 100_000,
    bytes: 100 * text::MIB as u64,
};

pub fn propose(workspace: &Workspace, console: &mut Console, arguments: &Propose) -> Result<()> {
    let name = text::name_of(&arguments.file);
    let mut operations = Vec::new();
    let records = text::records(&arguments.file, Some(PROPOSE_LIMIT))
        .with_context(|| format!("nothing was stored: {name}"))?;
    for text::Record { place, json } in records {
        let checked = json
            .and_then(|json| check_line(workspace, &json))
            .with_context(|| format!("nothing was stored: {name} {place}"))?;
        operations.push(checked);
    }
    ensure!(
        !operations.is_empty(),
        "{name} holds no operation; give one JSON object a line"
    );
    let drafts = workspace.propose(arguments.prompt.as_deref(), &operations)?;
    print_new(console, &drafts)
}

fn check_line(workspace: &Workspace, line: &str) -> Result<Checked> {
    let operation = Operation::parse(text::parse_json_line(line)?)?;
    Checked::new(&workspace.store, operation)
}

fn draft_line(id: Id, op: Op, kind: &str, title: &str) -> String {
    let what = present::purpose(op, kind);
    format!("{id:>5}  {what:<15}  {}", text::clip(title, 80))
}

pub fn print_new(console: &mut Console, drafts: &[Draft]) -> Result<()> {
    console.list(drafts, "No drafts.", |draft| {
        let operation = &draft.operation;
        draft_line(draft.id, operation.op, operation.kind.name, &draft.title)
    })
}

pub fn list(workspace: &Workspace, console: &mut Console, arguments: &List) -> Result<()> {
    let query = arguments.query.parse()?;
    arguments.query.note_unknown_flags(console);
    let mut found = HashSet::new();
    if query.filters_by_fields() {
        found = Engine::default().drafts_with(&workspace.store, &query)?;
    }
    workspace.store.read(|| {
        let queue = Queue::new(workspace.sessions(None)?);
        let selected = queue.matching(&query, &found);
        if arguments.count {
            return console.present(&json!({"pending": selected.len()}), |console| {
                console.say(present::pending_count(selected.len()))
            });
        }
        let shown: Vec<_> = queue
            .pending()
            .filter(|(_, draft)| selected.contains(&draft.id))
            .collect();
        if !console.json {
            if shown.is_empty() {
                return console.end_with(none_listed(queue.pending().count()));
            }
            return print_by_session(console, &shown);
        }
        let mut drafts = Vec::new();
        for (_, summary) in shown {
            drafts.push(workspace.store.existing_draft(summary.id)?);
        }
        console.say_json(&drafts)
    })
}

fn none_listed(pending: usize) -> String {
    match pending {
        0 => "No pending drafts.".to_owned(),
        1 => "The one pending draft does not match.".to_owned(),
        _ => format!("None of the {pending} pending drafts matches."),
    }
}

fn print_by_session(
    console: &mut Console,
    drafts: &[(&ReviewSession, &DraftSummary)],
) -> Result<()> {
    let mut previous_session = None;
    for (session, draft) in drafts {
        if previous_session != Some(session.id) {
            let age = time::age(session.created_at, time::now());
            let project = origin::tilde(&session.origin.project);
            console.say(format!("{} · {age} · {project}", session.name()))?;
            previous_session = Some(session.id);
        }
        let mut line = draft_line(draft.id, draft.op, draft.kind_name(), &draft.title);
        if draft.state.skipped {
            line.push_str("  (skipped)");
        }
        console.say(line)?;
    }
    console.say(format!(
        "\nReview them with drafts-tui, or: {MANUAL_COMMANDS}"
    ))
}

pub fn revise(workspace: &Workspace, console: &mut Console, arguments: &Revise) -> Result<()> {
    let correction = text_argument(&arguments.text)?;
    let seen = Seen::current(arguments.id);
    let recipient = match arguments.to {
        Some(To::Model) => Recipient::Model,
        Some(To::Author) => Recipient::Author,
        None => workspace.usual_recipient(seen.id)?,
    };
    if recipient == Recipient::Author {
        let sent = workspace.send_back(&seen, &correction)?;
        return console.present(&sent.draft, |console| {
            console.say(present::sent_to_author(&sent))
        });
    }
    let draft = ai::while_the_model_works(|cancel| workspace.revise(&seen, &correction, cancel))?;
    print_changed(workspace, console, &draft)
}

pub fn restore(workspace: &Workspace, console: &mut Console, id: Id, revision: u32) -> Result<()> {
    if workspace.store.presence(id)? == Presence::Item {
        let restored = workspace.restore_item(id, revision)?;
        return console.present(&restored, |console| {
            console.say(restored.as_restore(revision))
        });
    }
    let draft = workspace.restore(&Seen::current(id), revision)?;
    print_changed(workspace, console, &draft)
}

fn print_changed(workspace: &Workspace, console: &mut Console, draft: &Draft) -> Result<()> {
    console.present(draft, |console| {
        let card = Card::of(workspace, Record::Draft(draft.clone()), None)?;
        console.say(card.to_string().trim_end())
    })
}
