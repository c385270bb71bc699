//! The commands that move and keep data.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget};
use jiff::Timestamp;

use super::console::{Console, Stop};
use crate::{
    base::{id::Id, origin, text, time},
    present::card::listing,
    review::Workspace,
    transfer::{
        self, Importer,
        destination::{Destination, Format, NeedsFolder},
        export,
    },
};

#[derive(clap::Args)]
pub struct Export {
    /// With none, everything
    pub ids: Vec<Id>,
    /// A .jsonl file for a backup, a .md file for one item, else a folder for Markdown. By default stdout
    #[arg(long, short = 'o', visible_alias = "output", value_name = "PATH")]
    pub to: Option<PathBuf>,
    /// By default Markdown for ids or a folder, else jsonl
    #[arg(long)]
    pub format: Option<Format>,
    /// Overwrite files that exist
    #[arg(long)]
    pub force: bool,
}

pub fn import(
    workspace: &Workspace,
    console: &mut Console,
    mut paths: Vec<PathBuf>,
    restore_deleted: bool,
) -> Result<()> {
    let person = workspace.person("import")?;
    if paths.is_empty() {
        paths = transfer::pi_data();
        ensure!(
            !paths.is_empty(),
            "no pi data was found in {}; name a file or folder to import",
            origin::tilde(origin::home().join(".pi"))
        );
        paths
            .iter()
            .for_each(|path| console.note(format!("Reading {}", origin::tilde(path))));
    }
    let target = if console.can_ask {
        ProgressDrawTarget::stderr()
    } else {
        ProgressDrawTarget::hidden()
    };
    let spinner = ProgressBar::with_draw_target(None, target).with_message("Importing");
    spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    let importer = Importer {
        person,
        store: &workspace.store,
        config: &workspace.config,
        here: &workspace.here,
        restore_deleted,
    };
    let report = importer.run(&paths, |report| {
        spinner.set_message(report.to_string());
        Ok(())
    });
    spinner.finish_and_clear();
    let report = report?;
    report
        .failed
        .iter()
        .for_each(|failure| console.note(format!("error: {failure}")));
    let printed = console.report(&report);
    ensure!(report.failed.is_empty(), Stop::Reported);
    printed
}

pub fn export(workspace: &Workspace, console: &mut Console, arguments: &Export) -> Result<()> {
    let Some(path) = arguments
        .to
        .as_deref()
        .filter(|path| *path != Path::new("-"))
    else {
        return export_to_stdout(workspace, console, arguments);
    };
    let destination = Destination {
        path,
        format: arguments.format,
        overwrite: arguments.force,
    };
    match destination.export(&workspace.store, &arguments.ids) {
        Ok(exported) => console.report(&exported),
        Err(error) if error.is::<NeedsFolder>() => bail!(Stop::Usage(error.to_string())),
        Err(error) => Err(error),
    }
}

fn export_to_stdout(
    workspace: &Workspace,
    console: &mut Console,
    arguments: &Export,
) -> Result<()> {
    let store = &workspace.store;
    let ids = &arguments.ids;
    let usual = if ids.is_empty() || console.json {
        Format::Jsonl
    } else {
        Format::Markdown
    };
    match arguments.format.unwrap_or(usual) {
        Format::Jsonl => {
            export::json_lines(store, ids, console.raw())?;
            Ok(())
        }
        Format::Markdown if console.is_terminal => {
            export::markdown(store, ids, |document| console.say(document))
        }
        Format::Markdown => export::markdown(store, ids, |document| {
            Ok(console.raw().write_all(document.as_bytes())?)
        }),
    }
}

pub fn stats(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let stats = workspace.store.stats()?;
    console.present(&stats, |console| {
        console.say(listing::stats(&stats, workspace.store.folder()))
    })
}

pub fn compact(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let person = workspace.person("compact")?;
    console.confirm(listing::ASK_TO_COMPACT)?;
    let compacted = transfer::compact(&workspace.store, person)?;
    console.report(&compacted)?;
    ensure!(compacted.finished, listing::COMPACT_UNFINISHED);
    Ok(())
}

pub fn prune(
    workspace: &Workspace,
    console: &mut Console,
    older_than: Timestamp,
    dry_run: bool,
) -> Result<()> {
    workspace.person("prune")?;
    let mut old = workspace.store.captures_before(older_than)?;
    old.iter_mut()
        .for_each(|item| drop(item.fields.shift_remove(item.kind.body)));
    console.list(
        &old,
        &format!(
            "No untouched capture is older than {}.",
            time::local(older_than)
        ),
        listing::item_line,
    )?;
    if old.is_empty() || dry_run {
        return Ok(());
    }
    console.confirm(&format!("Delete {}?", text::count(old.len(), "capture")))?;
    // The person may have taken a while, and meanwhile edited one.
    let shown: std::collections::HashSet<Id> = old.iter().map(|item| item.id).collect();
    let ids: Vec<Id> = workspace
        .store
        .captures_before(older_than)?
        .iter()
        .map(|item| item.id)
        .filter(|id| shown.contains(id))
        .collect();
    let deleted = workspace.delete(&ids)?.into_iter().flatten().count();
    console.note(format!(
        "Deleted {}. `undo` brings them back, and `compact` frees the space.",
        text::count(deleted, "capture")
    ));
    Ok(())
}
