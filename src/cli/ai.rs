//! `ai`: asks the model for drafts, and then reviews them.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    console::{Console, Stop, text_argument},
    drafts::{self, ReviewMode},
};
use crate::{
    base::{id::Id, process::Cancel, text},
    kind::Kind,
    model::prompt::{Attachment, MATERIAL_LIMIT},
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
    /// Give the model the text of this file, redacted; - reads stdin
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Only list the drafts
    #[arg(long)]
    no_review: bool,
    /// Review them in lines
    #[arg(long, conflicts_with = "no_review")]
    plain: bool,
}

pub fn run(workspace: &Workspace, console: &mut Console, arguments: Arguments) -> Result<()> {
    let mode = review_mode(workspace, console, &arguments);
    let stdin_files = arguments
        .files
        .iter()
        .filter(|file| *file == Path::new("-"));
    if stdin_files.count() + usize::from(arguments.request == ["-"]) > 1 {
        bail!(Stop::Usage("stdin can be read only once".to_owned()));
    }
    let request = DraftRequest {
        text: text_argument(&arguments.request)?,
        kind: arguments.kind,
        material: arguments.material,
        attachments: read_attachments(&arguments.files)?,
    };
    if request.text.trim().is_empty() {
        bail!(Stop::Usage("say what you want drafted".to_owned()));
    }
    let asked = while_the_model_works(|cancel| workspace.ask(&request, cancel))?;
    if !matches!(mode, Some(ReviewMode::Lines)) && has_unread_input() {
        console.note("The model did not get the piped text; to send it, add `--file -`.");
    }
    let mut problems = Vec::new();
    for rejected in &asked.rejected {
        let problem = format!(
            "Left out as invalid: {}",
            Kind::with_labels_of_any(rejected)
        );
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

/// Shows how long the call has taken so far, if stderr is a terminal.
pub fn while_the_model_works<T>(call: impl FnOnce(&Cancel) -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("Asking the model… {elapsed}")?;
    let clock = ProgressBar::new_spinner().with_style(style);
    if !clock.is_hidden() {
        clock.enable_steady_tick(Duration::from_millis(250));
    }
    let result = call(&Cancel::default());
    clock.finish_and_clear();
    result
}

fn has_unread_input() -> bool {
    let stdin = io::stdin();
    !stdin.is_terminal() && rustix::io::ioctl_fionread(&stdin).is_ok_and(|bytes| bytes > 0)
}

fn read_attachments(files: &[PathBuf]) -> Result<Vec<Attachment>> {
    let mut attachments = Vec::new();
    for file in files {
        let name = text::name_of(file);
        let text = text::read_file(file, MATERIAL_LIMIT)?;
        if text.trim().is_empty() {
            bail!("{name} is empty, so the model would have nothing to work from");
        }
        attachments.push(Attachment { name, text });
    }
    Ok(attachments)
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
