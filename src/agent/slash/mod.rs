//! pi's slash commands. Each reads what the person typed, calls an operation and answers in the words of `present`.

mod drafts;
mod settings;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Value, json};

use super::old_extensions::OldExtension;
use crate::{
    base::text,
    review::Workspace,
    search::Engine,
    top_of_mind::{Field, Trust},
};

/// What a command works with.
pub struct Invocation<'a> {
    pub workspace: &'a Workspace,
    pub engine: &'a mut Engine,
    pub session: &'a str,
    pub trust: Trust,
    /// The person has said yes to the command's [`Reply::Question`].
    pub is_confirmed: bool,
}

pub enum Reply {
    Text(String),
    /// pi asks this, and on a yes sends the command again.
    Question(String),
    /// pi hands the terminal to the review screen.
    Review,
    /// pi opens the agent's last answer on that screen, and sends the notes as the person's next message.
    LastAnswer,
}

struct Command {
    name: &'static str,
    description: &'static str,
    /// The extension that has a command of this name.
    replaces: OldExtension,
    /// Its name while that extension remains. Without one, it is not offered then.
    second_name: Option<&'static str>,
    run: fn(&mut Invocation, &str) -> Result<Reply>,
}

/// A command as pi registers it.
#[derive(Serialize)]
pub struct Offer {
    name: &'static str,
    description: &'static str,
}

static COMMANDS: [Command; 9] = [
    Command {
        name: "drafts",
        description: "The library: view, search, delete, export, bundle, compact, stats, capture, review, or last to annotate the last answer",
        replaces: OldExtension::SourceDrafts,
        second_name: Some("drafts-tui"),
        run: drafts::run,
    },
    Command {
        name: "save-source",
        description: "Save a note: /save-source <title> | <text>",
        replaces: OldExtension::SourceDrafts,
        second_name: None,
        run: drafts::save_source,
    },
    Command {
        name: "top-of-mind:prompt",
        description: "Set or show the standing instructions",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, typed| settings::set_or_show(invocation, Field::Text, typed),
    },
    Command {
        name: "top-of-mind:file",
        description: "Set or show the file of standing instructions",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, typed| settings::set_or_show(invocation, Field::File, typed),
    },
    Command {
        name: "top-of-mind:start",
        description: "Start sending the standing instructions",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, typed| settings::set_enabled(invocation, "true", typed),
    },
    Command {
        name: "top-of-mind:stop",
        description: "Stop sending them",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, typed| settings::set_enabled(invocation, "false", typed),
    },
    Command {
        name: "top-of-mind:frequency",
        description: "Send them every n-th model call",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, typed| settings::set_or_show(invocation, Field::Frequency, typed),
    },
    Command {
        name: "top-of-mind:status",
        description: "Show the settings and where each comes from",
        replaces: OldExtension::TopOfMind,
        second_name: None,
        run: |invocation, _| Ok(settings::status(invocation)),
    },
    Command {
        name: "delta",
        description: "Delta recording for this session: on, off, flush, or its status",
        replaces: OldExtension::DeltaDb,
        second_name: None,
        run: settings::delta,
    },
];

impl Command {
    fn name_beside(&self, old_extensions: &[OldExtension]) -> Option<&'static str> {
        if old_extensions.contains(&self.replaces) {
            self.second_name
        } else {
            Some(self.name)
        }
    }
}

/// What `/drafts` is called in this pi.
pub fn library_command(old_extensions: &[OldExtension]) -> &'static str {
    let [library, ..] = &COMMANDS;
    library.name_beside(old_extensions).unwrap_or(library.name)
}

pub fn offered(old_extensions: &[OldExtension]) -> Vec<Offer> {
    let mut offers = Vec::new();
    for command in &COMMANDS {
        if let Some(name) = command.name_beside(old_extensions) {
            offers.push(Offer {
                name,
                description: command.description,
            });
        }
    }
    offers
}

pub fn run(invocation: &mut Invocation, name: &str, typed: &str) -> Result<Reply> {
    for command in &COMMANDS {
        if command.name == name || command.second_name == Some(name) {
            return (command.run)(invocation, typed.trim());
        }
    }
    bail!("there is no command /{name}")
}

impl Reply {
    fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    fn lines(lines: &[String]) -> Self {
        Self::Text(lines.join("\n"))
    }

    /// pi writes the text to its terminal, so it is made safe here.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(reply) => json!({"text": text::safe(reply.trim_end())}),
            Self::Question(question) => json!({"question": text::safe(question)}),
            Self::Review => json!({"review": true}),
            Self::LastAnswer => json!({"last": true}),
        }
    }
}

/// The first word of a trimmed text, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    match text.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    }
}
