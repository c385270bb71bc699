//! The command line. Each command parses, calls one operation and presents its result.

mod ai;
mod args;
mod bookmark;
mod console;
mod delta;
mod doctor;
mod drafts;
mod edit;
mod gate;
mod history;
mod hook;
mod install;
mod job;
mod library;
mod meaning;
mod overview;
mod plain;
mod pointing;
mod query;
mod setup;
mod todo;
mod top_of_mind;
mod transfer;
mod verdict;

use std::{env, io, panic, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use self::{
    args::{AnyCommand, Cli, Command},
    console::{Console, Stop},
    drafts::ReviewMode,
};
use crate::{
    base::config::Config, host::upkeep, present::ErrorCode, review::Workspace, search,
    store::Damage,
};

const WRONG_USAGE: u8 = 2;

pub fn main() -> ExitCode {
    keep_expected_panics_quiet();
    let cli = parse_arguments();
    let mut console = Console::of_process(cli.json, cli.yes);
    let result = match cli.command {
        None => run_on_store(Command::Review { plain: false }, &mut console),
        Some(AnyCommand::OnStore(command)) => run_on_store(command, &mut console),
        Some(AnyCommand::Setup(command)) => setup::run(command, &mut console),
    };
    match result.and(console.flush()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => report_failure(&error, &mut console),
    }
}

/// Exits with help, the version or a usage error, where the arguments call for one.
fn parse_arguments() -> Cli {
    let mut program = Cli::command();
    let arguments = query::shield_dashed_words(&program, env::args_os().collect());
    if overview::may_be_asked_for(&arguments) {
        program = overview::with_groups(program);
    }
    let mut matches = program.get_matches_from(arguments);
    match Cli::from_arg_matches_mut(&mut matches) {
        Ok(cli) => cli,
        Err(error) => error.format(&mut Cli::command()).exit(),
    }
}

/// Search recovers from a panic on a damaged index, so there is nothing to report.
fn keep_expected_panics_quiet() {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !search::panic_is_expected() {
            report_panic(panic);
        }
    }));
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn report_failure(error: &anyhow::Error, console: &mut Console) -> ExitCode {
    match error.downcast_ref::<Stop>() {
        Some(Stop::Usage(_)) => {
            console.fail(error, ErrorCode::Usage);
            return ExitCode::from(WRONG_USAGE);
        }
        Some(Stop::Unconfirmed(_)) => console.fail(error, ErrorCode::NeedsConfirmation),
        Some(Stop::Reported) => {}
        Some(Stop::Exit(code)) => return ExitCode::from(*code),
        None => console.fail(error, ErrorCode::of(error)),
    }
    ExitCode::FAILURE
}

fn run_on_store(command: Command, console: &mut Console) -> Result<()> {
    with_workspace(console, |workspace, console| {
        run(command, workspace, console)
    })
}

/// Opens the user's store for `work`, and then names the damage that it met and starts the upkeep that it asked for.
fn with_workspace(
    console: &mut Console,
    work: impl FnOnce(&Workspace, &mut Console) -> Result<()>,
) -> Result<()> {
    upkeep::allow();
    let workspace = Workspace::open(Config::load()?)?;
    let result = work(&workspace, console).and(console.flush());
    let damaged = workspace.store.take_damaged();
    if !damaged.is_empty() {
        console.note(format!("warning: {}", Damage::Records(damaged)));
    }
    upkeep::start(&workspace.store);
    result
}

fn run(command: Command, workspace: &Workspace, console: &mut Console) -> Result<()> {
    match command {
        Command::Review { plain } => {
            let mode = if plain {
                ReviewMode::Lines
            } else {
                ReviewMode::Screen
            };
            drafts::review(workspace, console, mode, None, Vec::new())
        }
        Command::Ai(arguments) => ai::run(workspace, console, arguments),
        Command::Propose(arguments) => drafts::propose(workspace, console, &arguments),
        Command::Drafts(arguments) => drafts::list(workspace, console, &arguments),
        Command::Wait { ids, timeout } => verdict::wait(workspace, console, &ids, timeout),
        Command::Gate(arguments) => gate::run(workspace, console, &arguments),
        Command::Accept(arguments) => verdict::accept(workspace, console, &arguments),
        Command::Decline { ids, reason } => {
            verdict::decline(workspace, console, &ids, &reason.unwrap_or_default())
        }
        Command::Skip { ids } => verdict::skip(workspace, console, &ids),
        Command::Note(arguments) => pointing::note(workspace, console, &arguments),
        Command::Changes { id } => pointing::changes(workspace, console, id),
        Command::Revert { id, numbers } => pointing::revert(workspace, console, id, &numbers),
        Command::Revise(arguments) => drafts::revise(workspace, console, &arguments),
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
            query.note_unknown_flags(console);
            library::search(workspace, console, &query.for_search()?, limit)
        }
        Command::Import(arguments) => transfer::import(workspace, console, arguments),
        Command::Export(arguments) => transfer::export(workspace, console, &arguments),
        Command::Bundle { name, ids } => {
            let brief = crate::transfer::bundle(&workspace.store, &name, &ids)?;
            console.report(&workspace.submit("bundle", brief)?)
        }
        Command::Stats => transfer::stats(workspace, console),
        Command::Compact => transfer::compact(workspace, console),
        Command::Prune(arguments) => transfer::prune(workspace, console, &arguments),
        Command::Reindex { tidy: true } => search::tidy(&workspace.store),
        Command::Reindex { tidy: false } => search::rebuild(&workspace.store),
        Command::Capture { switch } => setup::capture(workspace, console, switch),
        Command::Todo(command) => todo::run(workspace, console, command),
        Command::Bookmark(command) => bookmark::run(workspace, console, command),
        Command::Job(command) => job::run(workspace, console, command),
        Command::TopOfMind(arguments) => top_of_mind::run(workspace, console, arguments),
        Command::Delta(command) => delta::run(workspace, console, command),
    }
}
