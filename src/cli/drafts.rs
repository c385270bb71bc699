//! The commands that make, list and decide drafts.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::{
    args::Ai,
    console::{Console, Stop, text_argument},
    plain,
};
use crate::{
    base::{id::Id, origin, process::Cancel, text, time},
    kind::Operation,
    review::{Checked, Concern, Consent, Desk, Queue, Request, Seen, Verdict, card::Record},
    search::Query,
    store::{Draft, Status},
    tui,
};

pub const MANUAL_COMMANDS: &str = "drafts-tui accept ID | revise ID <text> | edit ID | decline ID";

/// Reviews everything, or only one session. `problems` are shown first.
pub fn review(
    desk: &Desk,
    console: &mut Console,
    in_lines: bool,
    session: Option<i64>,
    problems: Vec<String>,
) -> Result<()> {
    desk.require_person("review")?;
    if in_lines {
        return plain::review(desk, console, session);
    }
    ensure!(
        console.can_ask && console.is_terminal,
        "the screen needs a terminal; use `drafts-tui review --plain` or `drafts-tui drafts`"
    );
    let farewell = tui::run(desk, tui::Start { session, problems })?;
    console.say(farewell)
}

pub fn ai(desk: &Desk, console: &mut Console, arguments: Ai) -> Result<()> {
    let request = Request {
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
    let asked = desk.ask(&request, &Cancel::default())?;
    let problems: Vec<String> = asked
        .rejected
        .iter()
        .map(|problem| format!("Left out as invalid: {problem}"))
        .collect();
    problems.iter().for_each(|problem| console.note(problem));
    let can_review = (arguments.plain || (console.can_ask && console.is_terminal))
        && !console.json
        && !desk.is_agent;
    match asked
        .drafts
        .first()
        .filter(|_| can_review && !arguments.no_review)
    {
        Some(first) => review(
            desk,
            console,
            arguments.plain,
            Some(first.session_id),
            problems,
        ),
        None => print_new(console, &asked.drafts),
    }
}

pub fn propose(
    desk: &Desk,
    console: &mut Console,
    file: &Path,
    prompt: Option<&str>,
) -> Result<()> {
    let check = |(number, line): (usize, Result<String>)| {
        let checked = line.and_then(|line| {
            Checked::new(
                &desk.store,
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
    print_new(console, &desk.propose(prompt, &operations)?)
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

pub fn list(desk: &Desk, console: &mut Console, query: &Query, count: bool) -> Result<()> {
    desk.store.read(|| {
        let queue = Queue {
            sessions: desk.sessions(None)?,
            ..Queue::default()
        };
        let selected = queue.select(query);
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
                    .map(|(_, entry)| desk.store.existing_draft(entry.id))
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
                entry.standing.skipped,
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

pub fn wait(desk: &Desk, console: &mut Console, ids: &[Id], timeout: Option<f64>) -> Result<()> {
    let limit = timeout
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(|_| Stop::Usage("--timeout takes seconds".to_owned()))?;
    let all = desk.wait(ids, limit.unwrap_or(Duration::MAX))?;
    let printed = console.present(&all, |console| {
        all.iter().try_for_each(|decided| {
            let Operation { kind, input, .. } = &decided.draft.operation;
            console.say(decided)?;
            input
                .get(kind.body)
                .and_then(|body| body.as_str())
                .filter(|body| !body.is_empty())
                .map_or(Ok(()), |body| console.say(body))
        })
    });
    let with = |status: Status| {
        all.iter()
            .filter(|decided| decided.draft.standing.status == status)
            .count()
    };
    match (with(Status::Pending), with(Status::Declined)) {
        (0, 0) => printed,
        (0, declined) => bail!("{} declined", text::count(declined, "draft")),
        (pending, _) => bail!(
            "timed out with {} still pending",
            text::count(pending, "draft")
        ),
    }
}

pub fn decide(
    desk: &Desk,
    console: &mut Console,
    verdict: Verdict,
    ids: &[Id],
    revision: Option<u32>,
    force: bool,
) -> Result<()> {
    let consent = if force || console.yes {
        Consent::Any
    } else {
        Consent::None
    };
    let seen: Vec<Seen> = ids
        .iter()
        .map(|id| Seen {
            id: *id,
            revision,
            consent,
        })
        .collect();
    let mut results = desk.decide(verdict, &seen)?;
    for (seen, result) in seen.iter().zip(&mut results) {
        let Some(Concern::Ask(why, target)) = result
            .as_ref()
            .err()
            .and_then(|error| error.downcast_ref())
            .cloned()
        else {
            continue;
        };
        if console.can_ask && console.read_yes(&format!("{}: {why}. Apply it anyway?", seen.id))? {
            *result = desk
                .decide(
                    verdict,
                    &[Seen {
                        consent: Consent::To(target),
                        ..*seen
                    }],
                )?
                .remove(0);
        } else {
            *result = Err(anyhow::anyhow!(
                "{} was not accepted: {why}. Apply it anyway with --force, revise it, or decline it",
                seen.id
            ));
        }
    }
    console.report_each(ids, results)
}

pub fn revise(desk: &Desk, console: &mut Console, id: Id, words: &[String]) -> Result<()> {
    let draft = desk.revise(
        Seen::current(id),
        &text_argument(words)?,
        &Cancel::default(),
    )?;
    print_changed(desk, console, draft)
}

pub fn restore(desk: &Desk, console: &mut Console, id: Id, revision: u32) -> Result<()> {
    print_changed(desk, console, desk.restore(Seen::current(id), revision)?)
}

fn print_changed(desk: &Desk, console: &mut Console, draft: Draft) -> Result<()> {
    console.present(&draft, |console| {
        console.say(
            desk.card(Record::Draft(draft.clone()), None)?
                .to_string()
                .trim_end(),
        )
    })
}
