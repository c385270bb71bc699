//! `edit`: a draft or an item in the person's own editor.

use anyhow::{Result, bail};

use super::console::Console;
use crate::{
    base::{id::Id, signals, text},
    host::editor::{self, Outcome},
    present,
    review::{Edit, Record, Workspace},
};

/// What to do with text that an earlier edit left unsaved.
#[derive(Clone, Copy, PartialEq)]
pub enum Resume {
    Yes,
    /// Ask where there is a terminal, and else start afresh.
    Ask,
}

/// An edit that cannot be saved opens again, or with no terminal is kept for `edit --resume`.
pub fn run(workspace: &Workspace, console: &mut Console, id: Id, resume: Resume) -> Result<()> {
    workspace.person("edit")?;
    let (mut edit, mut text) = open(workspace, console, id, resume)?;
    let how_to_resume = format!("`drafts-tui edit {} --resume` opens your text again", id.0);
    console.flush()?;
    loop {
        let ended = editor::edit(&text);
        let problem = match ended.outcome {
            Outcome::Emptied => {
                edit.discard(&workspace.store)?;
                bail!("the file was emptied, so nothing was saved");
            }
            Outcome::Failed {
                problem,
                rescued: None,
            } => {
                obey_signal(console, ended.signal, &problem);
                bail!("{problem}, so nothing was saved");
            }
            Outcome::Failed {
                problem,
                rescued: Some(rescued),
            } => {
                text = rescued;
                problem
            }
            Outcome::Saved(saved) | Outcome::NotWritten(saved) => {
                text = saved;
                if !agrees_to_redaction(console, &text)? {
                    continue;
                }
                match edit.save(workspace, &text) {
                    Ok(edited) => {
                        let record = Record::load(&workspace.store, edited.id())?;
                        return console.present(&record, |console| console.say(edited));
                    }
                    Err(error) => present::explain(&error),
                }
            }
        };
        edit.keep(&workspace.store, &text)?;
        obey_signal(
            console,
            ended.signal,
            &format!("{problem}; {how_to_resume}"),
        );
        console.note(format!("error: {problem}"));
        if !wants_to_edit_again(console)? {
            bail!("nothing was saved; {how_to_resume}");
        }
    }
}

/// Gives the edit and the text to start from.
fn open(
    workspace: &Workspace,
    console: &mut Console,
    id: Id,
    resume: Resume,
) -> Result<(Edit, String)> {
    let fresh = Edit::open(&workspace.store, id)?;
    let mut resumed = fresh.clone();
    if let Some(unsaved) = resumed.resume(&workspace.store)? {
        let question = "Go on with the text that you left unsaved?";
        if resume == Resume::Yes || (console.can_ask && console.read_yes(question)?) {
            return Ok((resumed, unsaved));
        }
    }
    let text = fresh.original.clone();
    Ok((fresh, text))
}

fn obey_signal(console: &mut Console, signal: Option<i32>, last_words: &str) {
    if let Some(signal) = signal {
        console.note(format!("error: {last_words}"));
        signals::obey(signal);
    }
}

fn agrees_to_redaction(console: &mut Console, text: &str) -> Result<bool> {
    let secrets = Edit::secrets(text);
    if secrets.is_empty() {
        return Ok(true);
    }
    let warning = format!("{} will be redacted", text::count(secrets.len(), "value"));
    // Without a terminal the values would end up in a log.
    if !console.can_ask {
        console.note(warning);
        return Ok(true);
    }
    console.note(format!("{warning}:\n  {}", secrets.join("\n  ")));
    console.read_yes("Save?")
}

fn wants_to_edit_again(console: &mut Console) -> Result<bool> {
    if !console.can_ask {
        return Ok(false);
    }
    let answer = console.read_line("Edit it again? [Y/n] ")?;
    Ok(answer.is_some_and(|answer| !answer.starts_with(['n', 'N'])))
}
