//! The command line. Each command parses, calls one operation and presents its result.

mod args;
mod bookmark;
mod console;
mod delta;
mod doctor;
mod drafts;
mod edit;
mod history;
mod job;
mod library;
mod plain;
mod setup;
mod todo;
mod top_of_mind;
mod transfer;
mod verdict;

use std::{ffi::OsString, io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::{
    args::{Cli, Command},
    console::{Console, Stop},
};
use crate::{
    agent::{self, bridge::Outcome},
    base::{config::Config, text},
    host::upkeep,
    present::ErrorCode,
    review::{Verdict, Workspace},
    search,
    top_of_mind::Trust,
    tui,
};

pub fn main() -> ExitCode {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !search::panic_is_expected() {
            tui::restore_terminal();
            report_panic(panic);
        }
    }));
    let cli = Cli::parse_from(shield_exclusions(std::env::args_os()));
    let mut console = Console::of_process(cli.json, cli.yes);
    let result = start(
        cli.command.unwrap_or(Command::Review { plain: false }),
        &mut console,
    );
    let Err(error) = result.and(console.flush()) else {
        return ExitCode::SUCCESS;
    };
    let is_closed_pipe = |cause: &(dyn std::error::Error + 'static)| {
        cause
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    };
    match error.downcast_ref::<Stop>() {
        _ if error.chain().any(is_closed_pipe) => return ExitCode::SUCCESS,
        Some(Stop::Reported) => {}
        Some(Stop::Usage(_)) => console.fail(&error, ErrorCode::Usage),
        Some(Stop::Unconfirmed(_)) => console.fail(&error, ErrorCode::NeedsConfirmation),
        None => console.fail(&error, ErrorCode::of(&error)),
    }
    ExitCode::from(if matches!(error.downcast_ref(), Some(Stop::Usage(_))) {
        2
    } else {
        1
    })
}

/// In a query `-word` is an exclusion. A space before it keeps it from being read as flags.
fn shield_exclusions(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut takes_query = None;
    let shield = |(index, argument): (usize, OsString)| {
        let word = argument.to_string_lossy().into_owned();
        if index > 0 && !word.starts_with('-') {
            takes_query.get_or_insert(word == "search" || word == "drafts");
        }
        let is_exclusion = takes_query == Some(true)
            && word.len() > 2
            && word.starts_with('-')
            && !word.starts_with("--");
        if is_exclusion {
            format!(" {word}").into()
        } else {
            argument
        }
    };
    arguments.enumerate().map(shield).collect()
}

/// Runs the commands that need no store, or open it in their own way.
fn start(command: Command, console: &mut Console) -> Result<()> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                env!("CARGO_PKG_NAME"),
                &mut script,
            );
            return console.say(String::from_utf8(script)?.trim_end());
        }
        Command::Doctor => return doctor::run(console),
        Command::Pi(setup::PiCommand::Uninstall) => return setup::uninstall(console),
        Command::Demo => return setup::demo(Config::load()?, console),
        _ => upkeep::allow(),
    }
    match command {
        Command::Bridge => agent::bridge::serve(Config::load()?, run_for_pi),
        Command::Mcp => agent::mcp::serve(Workspace::open(Config::load()?)?),
        command => {
            let workspace = Workspace::open(Config::load()?)?;
            let result = run(command, &workspace, console).and(console.flush());
            upkeep::start(&workspace.store);
            result
        }
    }
}

fn run(command: Command, workspace: &Workspace, console: &mut Console) -> Result<()> {
    match command {
        Command::Review { plain } => drafts::review(workspace, console, plain, None, Vec::new()),
        Command::Ai(arguments) => drafts::ai(workspace, console, arguments),
        Command::Propose { file, prompt } => {
            drafts::propose(workspace, console, &file, prompt.as_deref())
        }
        Command::Drafts { query, count } => {
            drafts::list(workspace, console, &query.parse()?, count)
        }
        Command::Wait { ids, timeout } => verdict::wait(workspace, console, &ids, timeout),
        Command::Accept(arguments) => verdict::accept(workspace, console, &arguments),
        Command::Decline { ids } => verdict::decide(workspace, console, Verdict::Decline, &ids),
        Command::Skip { ids } => verdict::decide(workspace, console, Verdict::Skip, &ids),
        Command::Revise { id, text } => drafts::revise(workspace, console, id, &text),
        Command::Restore { id, revision } => drafts::restore(workspace, console, id, revision),
        Command::Edit { id, resume: true } => edit::run(workspace, console, id, edit::Resume::Yes),
        Command::Edit { id, resume: false } => edit::run(workspace, console, id, edit::Resume::Ask),
        Command::Undo { id } => verdict::undo(workspace, console, id),
        Command::History { id } => history::run(workspace, console, id),
        Command::Add(arguments) => library::add(workspace, console, arguments),
        Command::List { kind, limit } => library::list(workspace, console, kind, limit),
        Command::Show { id, revision } => library::show(workspace, console, id, revision),
        Command::Delete { ids } => console.report_each(&ids, &workspace.delete(&ids)?),
        Command::Search { query, limit } => {
            library::search(workspace, console, &query.parse()?, limit)
        }
        Command::Import {
            paths,
            restore_deleted,
        } => transfer::import(workspace, console, paths, restore_deleted),
        Command::Export(arguments) => transfer::export(workspace, console, &arguments),
        Command::Bundle { name, ids } => console.report(&workspace.submit(
            "bundle",
            crate::transfer::bundle(&workspace.store, &name, &ids)?,
        )?),
        Command::Stats => transfer::stats(workspace, console),
        Command::Compact => transfer::compact(workspace, console),
        Command::Prune {
            older_than,
            dry_run,
        } => transfer::prune(workspace, console, older_than, dry_run),
        Command::Reindex { tidy: true } => search::tidy(&workspace.store),
        Command::Reindex { tidy: false } => search::rebuild(&workspace.store),
        Command::Capture { switch } => setup::capture(workspace, console, switch),
        Command::Todo(command) => todo::run(workspace, console, command),
        Command::Bookmark(command) => bookmark::run(workspace, console, command),
        Command::Job(command) => job::run(workspace, console, command),
        Command::TopOfMind(arguments) => top_of_mind::run(workspace, console, arguments),
        Command::Delta(command) => delta::run(workspace, console, command),
        Command::Pi(command) => setup::pi(workspace, console, command),
        Command::Completions { .. }
        | Command::Doctor
        | Command::Demo
        | Command::Bridge
        | Command::Mcp => {
            Err(Stop::Usage("that command must be run from a shell".to_owned()).into())
        }
    }
}

/// pi's slash commands come through here, so they are the command line's own code.
fn run_for_pi(
    workspace: &Workspace,
    trust: Trust,
    line: Vec<String>,
    confirmed: bool,
) -> Result<Outcome> {
    let cli = Cli::try_parse_from([env!("CARGO_PKG_NAME").to_owned()].into_iter().chain(line))
        .map_err(|error| {
            let complaint = error.to_string();
            anyhow::anyhow!(text::one_line(
                complaint
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
            ))
        })?;
    let mut console = Console::collecting(trust, confirmed || cli.yes);
    match cli
        .command
        .map_or(Ok(()), |command| run(command, workspace, &mut console))
        .map_err(anyhow::Error::downcast)
    {
        Ok(()) | Err(Ok(Stop::Reported)) => Ok(Outcome::Printed(console.collected())),
        Err(Ok(Stop::Unconfirmed(question))) => Ok(Outcome::Asks(question)),
        Err(Ok(stop)) => Err(stop.into()),
        Err(Err(error)) => Err(error),
    }
}
