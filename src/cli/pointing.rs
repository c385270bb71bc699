//! The commands that work on part of a draft: `note`, `changes` and `revert`.

use anyhow::Result;
use serde::Serialize;

use super::console::{Console, text_argument};
use crate::{
    base::{id::Id, text},
    document::Zone,
    present::card::{field_change, label_of_change, with_brackets},
    review::{Cause, Comparison, Workspace},
};

#[derive(clap::Args)]
pub struct Note {
    /// The draft
    id: Id,
    /// The text in the draft that the note is about. It must stand there exactly once
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: String,
    /// What you have to say about it, or - for stdin
    #[arg(required = true)]
    comment: Vec<String>,
}

/// One change, as `changes` lists it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    number: usize,
    before: &'a str,
    after: &'a str,
    not_asked_for: bool,
    by_you: bool,
}

pub fn note(workspace: &Workspace, console: &mut Console, arguments: &Note) -> Result<()> {
    let id = arguments.id;
    let comment = text_argument(&arguments.comment)?;
    let note = workspace.pin_note_to_quote(id, &arguments.quote, &comment)?;
    console.present(&note, |console| {
        let quote = text::clip(&note.quote, 60);
        console.say(format!(
            "Noted on “{quote}”. `drafts-tui revise {}` sends your notes.",
            id.0
        ))
    })
}

pub fn changes(workspace: &Workspace, console: &mut Console, id: Id) -> Result<()> {
    let comparison = workspace.changes_of(id)?;
    let listed = list(&comparison);
    console.present(&listed, |console| {
        if listed.is_empty() {
            return console.say(format!("{id} has no changes."));
        }
        for (listed, change) in listed.iter().zip(&comparison.changes) {
            let label = label_of_change(&comparison, change);
            console.say(describe(listed, label, change.zone))?;
        }
        Ok(())
    })
}

/// A field's change goes beside its label, and a change of text under it.
fn describe(change: &Listed, label: &str, zone: Zone) -> String {
    let remark = if change.not_asked_for {
        " (not asked for)"
    } else if change.by_you {
        " (your own)"
    } else {
        ""
    };
    let before = change.before.trim_matches('\n');
    let after = change.after.trim_matches('\n');
    let difference = match zone {
        Zone::Title | Zone::Fields => format!(" {}", field_change(before, after)),
        Zone::Body | Zone::Steps => match with_brackets(before, after) {
            marked if marked.trim().is_empty() => " only the line breaks changed".to_owned(),
            marked => format!("\n{marked}"),
        },
    };
    let difference = difference.replace('\n', "\n     ");
    format!("{}  {label}{remark}:{difference}", change.number)
}

fn list(comparison: &Comparison) -> Vec<Listed<'_>> {
    let mut listed = Vec::new();
    for (change, cause) in comparison.changes.iter().zip(&comparison.causes) {
        listed.push(Listed {
            number: listed.len() + 1,
            before: &comparison.old.text()[change.old.clone()],
            after: &comparison.new.text()[change.new.clone()],
            not_asked_for: *cause == Cause::NotAskedFor,
            by_you: *cause == Cause::Person,
        });
    }
    listed
}

pub fn revert(
    workspace: &Workspace,
    console: &mut Console,
    id: Id,
    numbers: &[usize],
) -> Result<()> {
    let draft = workspace.revert_numbered(id, numbers)?;
    console.present(&draft, |console| {
        console.say(format!(
            "Took back {} in {id}, now at revision {}. The rest are numbered afresh.",
            text::count(numbers.len(), "change"),
            draft.state.revision
        ))
    })
}
