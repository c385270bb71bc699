//! The `delta` commands.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::console::{Console, Stop, text_argument};
use crate::{
    base::text,
    delta::{self, Consent, Delta, Flush, Note, Role, Scope, Status, Switched, read::Listed},
    present,
    review::Workspace,
    store::Upkeep,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the recording state, the thread and the outbox
    Status(Session),
    /// Record by default. Threads are stored on Delta's servers and cannot be erased
    On(Session),
    /// Stop recording and sending
    Off(Session),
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
        /// The words to look for
        #[arg(required = true)]
        words: Vec<String>,
        /// The most hits to print
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Print a whole thread
    Show {
        /// The thread's id, as `delta list` gives it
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
        /// A heading for the text, and the title of a new thread
        #[arg(long)]
        title: Option<String>,
        /// Who the text is recorded as coming from
        #[arg(long, default_value = "user")]
        role: Role,
    },
    /// Inspect Delta's database, read-only
    #[command(subcommand)]
    Db(Inspection),
}

#[derive(clap::Args)]
pub struct Session {
    /// A pi session's id, in place of the default
    #[arg(long)]
    session: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Inspection {
    /// Its size and its roots
    Stats,
    /// One root, decoded
    Root {
        /// The root's id, as `delta db stats` gives it
        id: String,
    },
}

#[derive(Serialize)]
struct StatusReport<'a> {
    #[serde(flatten)]
    status: &'a Status,
    available: bool,
}

impl Session {
    fn scope(&self) -> Scope {
        self.session.clone().map_or(Scope::Default, Scope::Session)
    }
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    let store = &workspace.store;
    let config = &workspace.config;
    let own_session = workspace.here.session.as_deref();
    match command {
        Command::Status(Session { session }) => {
            status(workspace, console, session.as_deref().or(own_session))
        }
        Command::On(session) => {
            let person = workspace.person("delta on")?;
            let switched = delta::turn_on(store, person, session.scope(), Consent::Given)?;
            report_switch(workspace, console, &session, &switched)
        }
        Command::Off(session) => {
            let switched = delta::turn_off(store, workspace.person("delta off")?, session.scope())?;
            report_switch(workspace, console, &session, &switched)
        }
        Command::Flush { due: true, .. } => {
            delta::flush(store, config, Flush::Due)?;
            Ok(())
        }
        Command::Flush {
            background: true, ..
        } => {
            store.want_upkeep(Upkeep::SendAllRecords);
            console.end_with(present::SENDING_IN_BACKGROUND)
        }
        Command::Flush {
            new_thread: true, ..
        } => flush(workspace, console, Flush::ToNewThreads),
        Command::Flush { .. } => flush(workspace, console, Flush::All),
        Command::List => {
            let threads = Delta::find(config)?.list()?;
            console.list(&threads, present::NO_THREADS, thread_line)
        }
        Command::Search { words, limit } => {
            let threads = Delta::find(config)?.search(&words.join(" "), limit)?;
            console.list(&threads, present::NO_THREADS, thread_line)
        }
        Command::Show { thread, save } => {
            let transcript = Delta::find(config)?.show(&thread)?;
            if save {
                console.report(&workspace.submit("add", transcript.to_source())?)
            } else {
                console.report(&transcript)
            }
        }
        Command::Store { text, title, role } => {
            let note = Note {
                title: title.as_deref(),
                role,
                text: &text_argument(&text)?,
            };
            let queued = delta::queue_note(store, own_session, &note)?;
            console.report(&queued.to_string())
        }
        Command::Db(inspection) => {
            let root = match &inspection {
                Inspection::Stats => None,
                Inspection::Root { id } => Some(id.as_str()),
            };
            let answer = Delta::find(config)?.database(root)?;
            console.present(&answer, |console| console.say(format!("{answer:#}")))
        }
    }
}

fn thread_line(thread: &Listed) -> String {
    let id = text::clip(&thread.id, 60);
    let title = text::clip(&thread.title, 80);
    let archived = if thread.archived { "  (archived)" } else { "" };
    format!("{id}  {title}{archived}")
}

fn report_switch(
    workspace: &Workspace,
    console: &mut Console,
    session: &Session,
    switched: &Switched,
) -> Result<()> {
    if !console.json {
        return console.say(switched);
    }
    // The person must still learn where threads are stored.
    console.note(switched);
    console.say_json(&Status::load(&workspace.store, session.session.as_deref())?)
}

fn status(workspace: &Workspace, console: &mut Console, session: Option<&str>) -> Result<()> {
    let status = Status::load(&workspace.store, session)?;
    let found = Delta::find_within(&workspace.config, Duration::from_secs(2));
    let report = StatusReport {
        status: &status,
        available: found.is_ok(),
    };
    console.present(&report, |console| {
        console.say(present::delta_status(&status, &found))
    })
}

fn flush(workspace: &Workspace, console: &mut Console, flush: Flush) -> Result<()> {
    let sent = delta::flush(&workspace.store, &workspace.config, flush)?;
    let status = Status::load(&workspace.store, None)?;
    let errors = status.blocking_errors();
    for error in &errors {
        console.note(format!("error: {error}"));
    }
    if status.held() > 0 {
        console.note("Records are held while their thread's recording is off.");
    }
    let queued = status.queued;
    // A closed pipe must not hide that records are stuck.
    let printed = console.present(&json!({"sent": sent, "queued": queued}), |console| {
        console.say(format!(
            "Sent {}; {queued} queued.",
            text::count(sent, "record")
        ))
    });
    ensure!(errors.is_empty(), Stop::Reported);
    printed
}
