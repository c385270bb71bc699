//! The `top-of-mind` commands.

use std::path::Path;

use anyhow::{Result, bail};

use super::console::{Console, Stop, text_argument};
use crate::{
    kind,
    review::Workspace,
    top_of_mind::{self, Change, Field, Level, TopOfMind, Trust},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Write your own settings, not this project's
    #[arg(long, global = true)]
    global: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set the text and switch it on, or show the text. '' unsets it
    Prompt {
        /// What the agent is to keep in mind, or - for stdin
        text: Vec<String>,
    },
    /// Set the file and switch it on, or show its path. '' unsets it
    File {
        /// A file whose text the agent is to keep in mind
        path: Option<String>,
    },
    /// Start sending
    Start,
    /// Stop sending
    Stop,
    /// Send on every n-th model call, or show n
    Frequency {
        /// 1 for every call, 2 for every second one, and so on
        #[arg(value_parser = parse_frequency)]
        n: Option<u32>,
    },
    /// Show the settings, where each comes from, and the exact text
    Status,
    /// Let this project's settings count as they now are, or a rule from a backup
    Approve {
        /// The rule's number, as status gives it
        rule: Option<i64>,
    },
    /// Keep a rule of this project. Rules are sent even while the rest is stopped
    Rule {
        /// The rule, or - for stdin
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Remove a rule, by the number that status gives
    Forget {
        /// The rule's number
        number: i64,
    },
}

fn parse_frequency(typed: &str) -> Result<u32, &'static str> {
    match typed.parse() {
        Ok(0) | Err(_) => {
            Err("write a whole number from 1 up, where 1 sends it on every model call")
        }
        Ok(number) => Ok(number),
    }
}

pub fn run(workspace: &Workspace, console: &mut Console, arguments: Arguments) -> Result<()> {
    let folder = Path::new(&workspace.here.folder);
    let trust = Trust::Unknown;
    let level = if arguments.global {
        Level::Global
    } else {
        Level::Project
    };
    let load = || TopOfMind::load(Some(&workspace.store), folder, trust);
    let change = match arguments.command.unwrap_or(Command::Status) {
        Command::Status => return status(console, &load()),
        Command::Prompt { text } if text.is_empty() => return show(console, &load(), Field::Text),
        Command::File { path: None } => return show(console, &load(), Field::File),
        Command::Frequency { n: None } => return show(console, &load(), Field::Frequency),
        Command::Prompt { text } => Change::Set(level, Field::Text, text_argument(&text)?),
        Command::File { path: Some(path) } => {
            let path = top_of_mind::path_to_save(&path, folder, level);
            Change::Set(level, Field::File, path)
        }
        Command::Frequency { n: Some(n) } => Change::Set(level, Field::Frequency, n.to_string()),
        Command::Start => Change::Set(level, Field::Enabled, "true".to_owned()),
        Command::Stop => Change::Set(level, Field::Enabled, "false".to_owned()),
        Command::Rule { .. } | Command::Forget { .. } if arguments.global => {
            bail!(Stop::Usage(
                "a rule belongs to one project, so --global does not apply".to_owned()
            ))
        }
        Command::Rule { text } => Change::AddRule {
            project: workspace.here.project.clone(),
            text: text_argument(&text)?,
        },
        Command::Forget { number } => Change::RemoveRule(number),
        Command::Approve { rule: Some(number) } => Change::ApproveRule(number),
        Command::Approve { rule: None } => Change::Approve(load().unapproved.unwrap_or_default()),
    };
    let person = workspace.person("top-of-mind")?;
    let changed = top_of_mind::change(&workspace.store, person, folder, trust, &change)?;
    console.present(&changed.settings.to_json(), |console| console.say(&changed))
}

fn show(console: &mut Console, settings: &TopOfMind, field: Field) -> Result<()> {
    let (value, _) = settings.value(field);
    console.present(&value, |console| {
        if value.is_null() {
            console.end_with(TopOfMind::NOT_SET)
        } else {
            console.say(kind::display(&value))
        }
    })
}

fn status(console: &mut Console, settings: &TopOfMind) -> Result<()> {
    for warning in settings.warnings() {
        console.note(warning);
    }
    console.present(&settings.to_json(), |console| {
        console.say(settings.status_text())
    })
}
