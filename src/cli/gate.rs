//! `gate`: a review in the middle of a pipeline.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use signal_hook::consts::SIGTSTP;

use super::{
    console::{Console, Stop},
    verdict::{summon_screen, time_limit},
};
use crate::{
    base::{process::Cancel, signals, text},
    host::controlling_terminal::ControllingTerminal,
    kind::SIZE_LIMIT,
    present,
    review::{ClosedGate, Ending, Gate, GateRequest, Workspace},
    store::GateTerms,
    tui,
};

const DECLINED: u8 = 3;
const SENT_BACK: u8 = 4;
const NO_VERDICT: u8 = 5;

const NOT_PASSED_ON: &str = "so nothing was passed on. Run the command again on the same text, and your notes and edits are still there.";

/// How often a gate that waits for the terminal asks for it.
const TURN_INTERVAL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Arguments {
    /// The text to review, or - for stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// What the queue calls it; by default the file's name, or the first line
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Render it as Markdown, as a .md file is
    #[arg(long)]
    markdown: bool,
    /// Also save the accepted text in the library
    #[arg(long)]
    keep: bool,
    /// Return notes to the caller (exit 4) instead of sending them to the model
    #[arg(long)]
    send_back: bool,
    /// Give up after this many seconds
    #[arg(long, value_name = "S")]
    timeout: Option<f64>,
    /// For pi's extension: the text is the agent's answer, and what is printed is the person's next message
    #[arg(long, hide = true)]
    answer: bool,
}

pub fn run(workspace: &Workspace, console: &mut Console, arguments: &Arguments) -> Result<()> {
    let limit = time_limit(arguments.timeout)?;
    let gate = open(workspace, arguments)?;
    let started = Instant::now();
    // An agent's terminal, if it has one, is not in front of the person.
    let terminal = match workspace.caller.agent() {
        Some(_) => None,
        None => ControllingTerminal::find(),
    };
    let waited = match terminal {
        Some(terminal) => review_on(&terminal, workspace, console, &gate, limit),
        None if arguments.answer => Err(anyhow!("notes on an answer need a terminal")),
        None => {
            wait_for_another_screen(workspace, console, &gate, limit);
            Ok(())
        }
    };
    let has_timed_out = started.elapsed() >= limit;
    let closed = workspace.close_gate(gate)?;
    waited?;
    if arguments.answer {
        return report_on_answer(console, &closed);
    }
    report(console, &closed, has_timed_out)
}

fn open(workspace: &Workspace, arguments: &Arguments) -> Result<Gate> {
    let file = &arguments.file;
    let is_stdin = file == Path::new("-");
    ensure!(
        !(is_stdin && io::stdin().is_terminal()),
        Stop::Usage("name a file, or pipe a text into `drafts-tui gate`".to_owned())
    );
    let name = text::name_of(file);
    let content = text::read_verbatim(file, SIZE_LIMIT)?;
    ensure!(
        !content.trim_start_matches('\u{feff}').trim().is_empty(),
        "{name} is empty, so there is nothing to review"
    );
    let file_name = match file.file_name() {
        Some(file_name) if !is_stdin && file.is_file() => file_name.to_str(),
        _ => None,
    };
    let request = GateRequest {
        text: &content,
        title: arguments.title.as_deref().or(file_name),
        is_markdown: arguments.markdown || arguments.answer || is_markdown_file(file),
        terms: GateTerms {
            keeps: arguments.keep,
            sends_back: arguments.send_back || arguments.answer,
            is_answer: arguments.answer,
        },
    };
    workspace
        .open_gate(&request)
        .with_context(|| format!("cannot put {name} up for review"))
}

fn is_markdown_file(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

fn review_on(
    terminal: &ControllingTerminal,
    workspace: &Workspace,
    console: &mut Console,
    gate: &Gate,
    limit: Duration,
) -> Result<()> {
    let deadline = Instant::now().checked_add(limit);
    // Two screens on one terminal would each take keys that were meant for the other.
    let _turn = loop {
        if let Some(turn) = terminal.try_to_take_turn(workspace.store.folder())? {
            break turn;
        }
        let has_verdict = workspace
            .wait_at_gate(gate, TURN_INTERVAL, &Cancel::default())
            .is_ok();
        if has_verdict || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Ok(());
        }
    };
    let start = tui::Start {
        session: Some(gate.session),
        gate: Some(tui::OwnGate {
            draft: gate.draft,
            secrets: gate.secrets().clone(),
            deadline,
        }),
        ..tui::Start::default()
    };
    let attached = terminal.attach()?;
    let farewell = tui::run(workspace, start)?;
    drop(attached);
    if !farewell.is_empty() && !console.json {
        console.note(farewell);
    }
    Ok(())
}

fn wait_for_another_screen(
    workspace: &Workspace,
    console: &mut Console,
    gate: &Gate,
    limit: Duration,
) {
    if !console.json {
        console.note(format!(
            "Waiting for a verdict on {}. To give one, run drafts-tui in a terminal.",
            gate.draft
        ));
    }
    let cancel = Cancel::default();
    let on_signal = cancel.clone();
    let _listening = signals::listen(move |signal| match signal {
        SIGTSTP => signals::obey(signal),
        _ => on_signal.cancel(),
    });
    let started = Instant::now();
    summon_screen(workspace, console, &cancel);
    let limit = limit.saturating_sub(started.elapsed());
    // However the wait ends, closing the gate finds what the verdict is.
    let _ = workspace.wait_at_gate(gate, limit, &cancel);
}

fn report_on_answer(console: &mut Console, closed: &ClosedGate) -> Result<()> {
    if let Some(message) = closed.message_on_answer() {
        return console.say(message);
    }
    if let Some(remark) = closed.remark_on_unsent() {
        console.note(remark);
    }
    Ok(())
}

fn report(console: &mut Console, closed: &ClosedGate, has_timed_out: bool) -> Result<()> {
    let draft = &closed.draft;
    let (code, summary) = match &closed.ending {
        Ending::Accepted(approved) => return print_approved(console, closed, approved),
        Ending::Declined => {
            let title = text::clip(&draft.title, 80);
            (DECLINED, format!("Declined {} {title}", draft.id))
        }
        Ending::SentBack(_) => (SENT_BACK, present::sent_back(draft)),
        Ending::NoVerdict if has_timed_out => (
            NO_VERDICT,
            format!(
                "The time ran out with no verdict on {}, {NOT_PASSED_ON}",
                draft.id
            ),
        ),
        Ending::NoVerdict => (
            NO_VERDICT,
            format!(
                "The review of {} ended with no verdict, {NOT_PASSED_ON}",
                draft.id
            ),
        ),
    };
    if console.json {
        // A closed pipe must not hide that the text was not accepted.
        let _ = console.say_json(closed).and(console.flush());
    } else {
        console.note(format!("{summary}\n\n{}", closed.remarks()).trim_end());
    }
    bail!(Stop::Exit(code))
}

fn print_approved(console: &mut Console, closed: &ClosedGate, approved: &str) -> Result<()> {
    if console.json {
        return console.say_json(closed);
    }
    if let Some(item) = closed.draft.state.item_id {
        console.note(format!("Kept in the library as {item}."));
    }
    if console.is_terminal {
        return console.say(approved.trim_start_matches('\u{feff}').trim_end());
    }
    Ok(console.raw().write_all(approved.as_bytes())?)
}
