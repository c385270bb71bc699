//! `ai`: asks the model for drafts, and then reviews them.

use anyhow::{Result, bail};

use super::{
    console::{Console, Stop, text_argument},
    drafts::{self, ReviewMode},
};
use crate::{
    base::{id::Id, process::Cancel},
    kind::Kind,
    review::{DraftRequest, Workspace},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// What you want drafted, or - for stdin
    #[arg(required = true)]
    request: Vec<String>,
    /// Only drafts of this kind
    #[arg(long)]
    kind: Option<Kind>,
    /// Give the model the whole text of this item
    #[arg(long = "with", value_name = "ID")]
    material: Vec<Id>,
    /// Only list the drafts
    #[arg(long)]
    no_review: bool,
    /// Review them in lines
    #[arg(long, conflicts_with = "no_review")]
    plain: bool,
}

pub fn run(workspace: &Workspace, console: &mut Console, arguments: Arguments) -> Result<()> {
    let mode = review_mode(workspace, console, &arguments);
    let request = DraftRequest {
        text: text_argument(&arguments.request)?,
        kind: arguments.kind,
        material: arguments.material,
    };
    if request.text.trim().is_empty() {
        bail!(Stop::Usage("say what you want drafted".to_owned()));
    }
    if console.can_ask {
        console.note("Asking the model…");
    }
    let asked = workspace.ask(&request, &Cancel::default())?;
    let mut problems = Vec::new();
    for rejected in &asked.rejected {
        let problem = format!("Left out as invalid: {rejected}");
        console.note(&problem);
        problems.push(problem);
    }
    match (mode, asked.drafts.first()) {
        (Some(mode), Some(first)) => {
            drafts::review(workspace, console, mode, Some(first.session_id), problems)
        }
        _ => drafts::print_new(console, &asked.drafts),
    }
}

/// How the new drafts are reviewed, unless they are only listed.
fn review_mode(
    workspace: &Workspace,
    console: &Console,
    arguments: &Arguments,
) -> Option<ReviewMode> {
    if arguments.no_review || console.json || workspace.caller.agent().is_some() {
        None
    } else if arguments.plain {
        Some(ReviewMode::Lines)
    } else if console.can_ask && console.is_terminal {
        Some(ReviewMode::Screen)
    } else {
        None
    }
}
