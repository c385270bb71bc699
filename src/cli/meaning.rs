//! `meaning on`, `off` and `status`, and the process that embeds in the background.

use std::{thread, time::Duration};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{console::Console, with_workspace};
use crate::{
    base::{config::Config, text},
    present,
    review::Workspace,
    search::meaning::{self, Download, ModelEmbedder, Outcome, Progress, Source, State},
    store::Store,
};

/// How often `--wait` looks at another process's progress.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const LOWEST_PRIORITY: i32 = 19;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the model if need be, and embed the library in the background
    On {
        /// Return when the library is embedded
        #[arg(long)]
        wait: bool,
    },
    /// Search by words only
    Off,
    /// Check the model and the vectors, and show how much is embedded
    Status,
    /// The background process
    #[command(hide = true)]
    Embed,
}

pub fn run(command: Command, console: &mut Console) -> Result<()> {
    match command {
        Command::On { wait } => with_workspace(console, |workspace, console| {
            turn_on(workspace, console)?;
            if wait {
                wait_until_embedded(&workspace.store)?;
            }
            status(workspace, console)
        }),
        Command::Off => with_workspace(console, |workspace, console| {
            meaning::turn_off(&workspace.store, workspace.person("meaning off")?)?;
            status(workspace, console)
        }),
        Command::Status => with_workspace(console, status),
        Command::Embed => embed_in_background(),
    }
}

/// An installer's offer. `--yes` does not answer it, since a download must be asked for by name.
pub fn offer(workspace: &Workspace, console: &mut Console) -> Result<()> {
    if console.json || meaning::state(&workspace.store)? != State::Off {
        return Ok(());
    }
    let cost = present::meaning::what_it_fetches(&Source::of(&workspace.config));
    console.note(format!(
        "Search can also find what you mean, in other words than yours. {cost}"
    ));
    let can_answer = console.can_ask && !console.yes && workspace.caller.agent().is_none();
    if !can_answer || !console.read_yes("Turn on search by meaning?")? {
        return console.end_with("`drafts-tui meaning on` turns it on.");
    }
    // What was installed works without it.
    match turn_on(workspace, console) {
        Ok(()) => status(workspace, console),
        Err(error) => console.end_with(format!(
            "warning: {}. `drafts-tui meaning on` tries again.",
            present::explain(&error)
        )),
    }
}

fn turn_on(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let person = workspace.person("meaning on")?;
    let mut current: Option<(&str, ProgressBar)> = None;
    let mut awaited = None;
    let mut say = |words: String| {
        if !console.json {
            console.note(words);
        }
    };
    let mut show = |download: Download| {
        match download {
            Download::Waiting { file } => {
                if awaited != Some(file) {
                    awaited = Some(file);
                    say(format!("Waiting for another download of {file}"));
                }
            }
            Download::Receiving {
                file,
                bytes,
                total_bytes,
            } => {
                current.take_if(|(shown, _)| *shown != file);
                let (_, bar) = current.get_or_insert_with(|| {
                    say(format!("Downloading {file} ({})", text::size(total_bytes)));
                    (file, progress_bar("{wide_bar} {percent}%"))
                });
                bar.set_length(total_bytes);
                bar.set_position(bytes);
            }
        }
        Ok(())
    };
    meaning::turn_on(&workspace.store, &workspace.config, person, &mut show)
}

/// Does the work itself, unless another process is already at it.
fn wait_until_embedded(store: &Store) -> Result<()> {
    let bar = progress_bar("Embedding {wide_bar} {pos} of {len}");
    let mut show = |progress: Progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.embedded as u64);
    };
    let mut embedder = ModelEmbedder::default();
    while meaning::embed_waiting(store, &mut embedder, &mut show)? == Outcome::AnotherIsAtWork {
        if let State::On(progress) = meaning::state(store)? {
            show(progress);
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// It is drawn only on a terminal, and is wiped when it is dropped.
fn progress_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn status(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let status = meaning::status(&workspace.store, &workspace.config)?;
    let data = json!({
        "on": status.model.is_some(),
        "model": status.model,
        "embedded": status.progress.embedded,
        "total": status.progress.total,
        "problem": present::meaning::trouble(&status),
    });
    console.present(&data, |console| console.say(&status))
}

/// It starts no upkeep when it ends, so a failure cannot start it again.
fn embed_in_background() -> Result<()> {
    let _ = rustix::process::setpriority_process(None, LOWEST_PRIORITY);
    let folder = Config::load()?.data;
    // The store may have been removed since this was started.
    if folder.is_dir() {
        let store = Store::open(&folder)?;
        meaning::embed_waiting(&store, &mut ModelEmbedder::default(), &mut |_| {})?;
    }
    Ok(())
}
