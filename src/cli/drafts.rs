//! The commands that make, list and decide drafts.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    args::Ai,
    console::{Console, Stop, text_argument},
    plain,
};
use crate::{
    base::{id::Id, origin, process::Cancel, text, time},
    kind::Operation,
    present::card::Card,
    review::{Checked, DraftRequest, Queue, Record, Seen, Workspace},
    search::Query,
    store::Draft,
    tui,
};

pub const MANUAL_COMMANDS: &str = "drafts-tui accept ID | revise ID <text> | edit ID | decline ID";

/// Reviews everything, or only one session. `problems` are shown first.
pub fn review(
    workspace: &Workspace,
    console: &mut Console,
    in_lines: bool,
    session: Option<i64>,
    problems: Vec<String>,
) -> Result<()> {
    workspace.person("review")?;
    if in_lines {
        return plain::review(workspace, console, session);
    }
    ensure!(
        console.can_ask && console.is_terminal,
        "the screen needs a terminal; use `drafts-tui review --plain` or `drafts-tui drafts`"
    );
    let farewell = tui::run(workspace, tui::Start { session, problems })?;
    console.say(farewell)
}

pub fn ai(workspace: &Workspace, console: &mut Console, arguments: Ai) -> Result<()> {
    let request = DraftRequest {
        text: text_argument(&arguments.request)?,
        kind: arguments.kind,
        material: arguments.material,
    };
    ensure!(
        !request.text.trim().is_empty(),
        Stop::Usage("say what you want drafted".to_owned())
    );
    if console.can_ask {
        console.note("Asking the model…");
    }
    let asked = workspace.ask(&request, &Cancel::default())?;
    let problems: Vec<String> = asked
        .rejected
        .iter()
        .map(|problem| format!("Left out as invalid: {problem}"))
        .collect();
    problems.iter().for_each(|problem| console.note(problem));
    let can_review = (arguments.plain || (console.can_ask && console.is_terminal))
        && !console.json
        && workspace.caller.agent().is_none();
    match asked
        .drafts
        .first()
        .filter(|_| can_review && !arguments.no_review)
    {
        Some(first) => review(
            workspace,
            console,
            arguments.plain,
            Some(first.session_id),
            problems,
        ),
        None => print_new(console, &asked.drafts),
    }
}

pub fn propose(
    workspace: &Workspace,
    console: &mut Console,
    file: &Path,
    prompt: Option<&str>,
) -> Result<()> {
    let check = |(number, line): (usize, Result<String>)| {
        let checked = line.and_then(|line| {
            Checked::new(
                &workspace.store,
                Operation::parse(text::parse_json_line(&line)?)?,
            )
        });
        checked
            .with_context(|| format!("nothing was stored: {} line {number}", text::name_of(file)))
    };
    let operations = text::lines(text::open(file)?)
        .map(check)
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        !operations.is_empty(),
        "{} holds no operation; give one JSON object a line",
        text::name_of(file)
    );
    print_new(console, &workspace.propose(prompt, &operations)?)
}

fn line(id: Id, what: String, title: &str, skipped: bool) -> String {
    format!(
        "{id:>5}  {what:<15}  {}{}",
        text::clip(title, 80),
        if skipped { "  (skipped)" } else { "" }
    )
}

fn print_new(console: &mut Console, drafts: &[Draft]) -> Result<()> {
    console.list(drafts, "No drafts.", |draft| {
        line(
            draft.id,
            format!("{} {}", draft.operation.op, draft.operation.kind),
            &draft.title,
            false,
        )
    })
}

pub fn list(
    workspace: &Workspace,
    console: &mut Console,
    query: &Query,
    count: bool,
) -> Result<()> {
    workspace.store.read(|| {
        let queue = Queue::new(workspace.sessions(None)?);
        let selected = queue.matching(query);
        let shown = || {
            queue
                .pending()
                .filter(|(_, entry)| selected.contains(&entry.id))
        };
        if count {
            let line = format!("{} pending review.", text::count(selected.len(), "draft"));
            return console.present(&json!({"pending": selected.len()}), |console| {
                console.say(line)
            });
        }
        if console.json {
            return console.say_json(
                &shown()
                    .map(|(_, entry)| workspace.store.existing_draft(entry.id))
                    .collect::<Result<Vec<_>>>()?,
            );
        }
        let mut heading = None;
        for (session, entry) in shown() {
            if heading.replace(session.id) != Some(session.id) {
                let (age, project) = (
                    time::age(session.created_at, time::now()),
                    origin::tilde(&session.origin.project),
                );
                console.say(format!("{} · {age} · {project}", session.name()))?;
            }
            console.say(line(
                entry.id,
                format!("{} {}", entry.op, entry.kind),
                &entry.title,
                entry.state.skipped,
            ))?;
        }
        match heading {
            Some(_) => console.say(format!(
                "\nReview them with drafts-tui, or: {MANUAL_COMMANDS}"
            )),
            None => console.end_with("No pending drafts."),
        }
    })
}

pub fn revise(
    workspace: &Workspace,
    console: &mut Console,
    id: Id,
    words: &[String],
) -> Result<()> {
    let draft = workspace.revise(
        &Seen::current(id),
        &text_argument(words)?,
        &Cancel::default(),
    )?;
    print_changed(workspace, console, draft)
}

pub fn restore(workspace: &Workspace, console: &mut Console, id: Id, revision: u32) -> Result<()> {
    print_changed(
        workspace,
        console,
        workspace.restore(&Seen::current(id), revision)?,
    )
}

fn print_changed(workspace: &Workspace, console: &mut Console, draft: Draft) -> Result<()> {
    console.present(&draft, |console| {
        console.say(
            Card::of(workspace, Record::Draft(draft.clone()), None)?
                .to_string()
                .trim_end(),
        )
    })
}
