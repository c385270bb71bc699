//! The `delta` commands.

use anyhow::{Result, ensure};
use serde_json::json;

use super::console::{Console, Stop, text_argument};
use crate::{
    base::text,
    delta::{self, Delta, Flush, Status, read::Listed},
    kind,
    review::Workspace,
    store::Role,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the recording state, the thread and the outbox
    Status(Scope),
    /// Record by default. Threads are stored on Delta's servers and cannot be erased
    On(Scope),
    /// Stop recording and sending
    Off(Scope),
    /// Send what is queued, paused threads too
    Flush {
        /// Send a paused thread's records to a new thread
        #[arg(long)]
        new_thread: bool,
        /// Do not wait for it
        #[arg(long, conflicts_with = "new_thread")]
        background: bool,
        /// Only threads whose back-off has passed
        #[arg(long, hide = true)]
        due: bool,
    },
    /// List the threads
    List,
    /// Search the threads
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Print a whole thread
    Show {
        thread: String,
        /// Keep it in the library
        #[arg(long)]
        save: bool,
    },
    /// Append a text to this pi session's thread, or to a new one
    Store {
        /// The text, or - for stdin
        #[arg(required = true)]
        text: Vec<String>,
        #[arg(long)]
        title: Option<String>,
        #[arg(long, default_value = "user")]
        role: Role,
    },
    /// Inspect Delta's database, read-only
    #[command(subcommand)]
    Db(Inspection),
}

#[derive(clap::Args)]
pub struct Scope {
    /// A pi session's id, in place of the default
    #[arg(long)]
    session: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Inspection {
    /// Its size and its roots
    Stats,
    /// One root, decoded
    Root { id: String },
}

fn thread_line(row: &Listed) -> String {
    format!(
        "{}  {}{}",
        text::clip(&row.id, 60),
        text::clip(&row.title, 80),
        if row.archived { "  (archived)" } else { "" }
    )
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    let (store, find) = (&workspace.store, || Delta::find(&workspace.config));
    let mut turn = |session: Option<String>, on: bool| {
        let person = workspace.person("delta on|off")?;
        let report = delta::turn(store, person, session.as_deref(), on)?;
        if console.json {
            console.note(&report);
        }
        console.present(&Status::load(store, session.as_deref())?, |console| {
            console.say(report)
        })
    };
    match command {
        Command::On(scope) => turn(scope.session, true),
        Command::Off(scope) => turn(scope.session, false),
        Command::Status(scope) => status(
            workspace,
            console,
            scope
                .session
                .as_deref()
                .or(workspace.here.session.as_deref()),
        ),
        Command::Flush { due: true, .. } => {
            delta::flush(store, &workspace.config, Flush::Due).map(drop)
        }
        Command::Flush {
            background: true, ..
        } => {
            store.want_upkeep(crate::store::Upkeep::SendAllRecords);
            console.end_with("Sending in the background.")
        }
        Command::Flush { new_thread, .. } => flush(
            workspace,
            console,
            if new_thread {
                Flush::ToNewThreads
            } else {
                Flush::All
            },
        ),
        Command::List => console.list(&find()?.list()?, "No threads.", thread_line),
        Command::Search { words, limit } => console.list(
            &find()?.search(&words.join(" "), limit)?,
            "No threads.",
            thread_line,
        ),
        Command::Show { thread, save: true } => {
            console.report(&workspace.submit("add", find()?.show(&thread)?.to_source())?)
        }
        Command::Show {
            thread,
            save: false,
        } => {
            let shown = find()?.show(&thread)?;
            console.present(&shown, |console| {
                console.say(format!("# {}\n\n{}", shown.title, shown.text.trim_end()))
            })
        }
        Command::Store { text, title, role } => console.report(&delta::store_text(
            store,
            workspace.here.session.as_deref(),
            title.as_deref(),
            role,
            &text_argument(&text)?,
        )?),
        Command::Db(inspection) => {
            let answer = find()?.database(if let Inspection::Root { id } = &inspection {
                Some(id)
            } else {
                None
            })?;
            console.present(&answer, |console| console.say(format!("{answer:#}")))
        }
    }
}

fn status(workspace: &Workspace, console: &mut Console, session: Option<&str>) -> Result<()> {
    let (status, found) = (
        Status::load(&workspace.store, session)?,
        Delta::find_within(&workspace.config, std::time::Duration::from_secs(2)),
    );
    let mut data = kind::to_fields(&status);
    data.insert("available".into(), found.is_ok().into());
    console.present(&data, |console| {
        console.say_rows(status.rows())?;
        console.say_rows([(
            "delta",
            found.map_or_else(
                |absence| absence.to_string(),
                |delta| delta.program.display().to_string(),
            ),
        )])
    })
}

fn flush(workspace: &Workspace, console: &mut Console, flush: Flush) -> Result<()> {
    let sent = delta::flush(&workspace.store, &workspace.config, flush)?;
    let status = Status::load(&workspace.store, None)?;
    let stuck = status
        .threads
        .iter()
        .filter(|thread| thread.recording && thread.queued > 0);
    let errors: Vec<&String> = stuck
        .filter_map(|thread| thread.delivery.error.as_ref())
        .collect();
    errors
        .iter()
        .for_each(|error| console.note(format!("error: {error}")));
    if status
        .threads
        .iter()
        .any(|thread| !thread.recording && thread.queued > 0)
    {
        console.note("Records are held while their thread's recording is off.");
    }
    let line = format!(
        "Sent {}; {} queued.",
        text::count(sent, "record"),
        status.queued
    );
    let printed = console.present(&json!({"sent": sent, "queued": status.queued}), |console| {
        console.say(line)
    });
    ensure!(errors.is_empty(), Stop::Reported);
    printed
}
