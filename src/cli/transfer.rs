//! The commands that move and keep data.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget};
use jiff::Timestamp;

use super::{
    console::{Console, Stop},
    library::with_short_bodies,
};
use crate::{
    base::{id::Id, origin, text, time},
    present::{self, listing},
    review::Workspace,
    transfer::{
        self, DeletedItems, Importer,
        destination::{Destination, Format, NeedsFolder},
        export::{self, Existing},
    },
};

#[derive(clap::Args)]
pub struct Import {
    /// Files or folders, or - for stdin. With none, your pi data
    pub paths: Vec<PathBuf>,
    /// Also bring back what you deleted
    #[arg(long)]
    pub restore_deleted: bool,
}

#[derive(clap::Args)]
pub struct Prune {
    /// An age such as 30d, or a date
    #[arg(long, value_name = "AGE", default_value = "90d", value_parser = time::parse_past)]
    older_than: Timestamp,
    /// Only show what would go
    #[arg(long)]
    dry_run: bool,
}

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

pub fn import(workspace: &Workspace, console: &mut Console, arguments: Import) -> Result<()> {
    let importer = Importer {
        person: workspace.person("import")?,
        store: &workspace.store,
        config: &workspace.config,
        here: &workspace.here,
        deleted_items: if arguments.restore_deleted {
            DeletedItems::BringBack
        } else {
            DeletedItems::LeaveOut
        },
    };
    let paths = if arguments.paths.is_empty() {
        find_pi_data(console)?
    } else {
        arguments.paths
    };
    let spinner = spinner(console);
    let report = importer.run(&paths, |report| {
        spinner.set_message(report.to_string());
        Ok(())
    });
    spinner.finish_and_clear();
    let report = report?;

    for note in present::import_notes(&report) {
        console.note(note);
    }
    let printed = console.present(&report, |console| {
        for replacement in &report.replaced {
            console.say(replacement)?;
        }
        for difference in &report.differences {
            console.say(difference)?;
        }
        console.say(&report)
    });
    // A closed pipe must not hide the failures.
    ensure!(report.failed_count == 0, Stop::Reported);
    printed
}

fn find_pi_data(console: &mut Console) -> Result<Vec<PathBuf>> {
    let paths = transfer::pi_data();
    ensure!(
        !paths.is_empty(),
        "no pi data was found in {}; name a file or folder to import",
        origin::tilde(origin::home().join(".pi"))
    );
    for path in &paths {
        console.note(format!("Reading {}", origin::tilde(path)));
    }
    Ok(paths)
}

fn spinner(console: &Console) -> ProgressBar {
    let target = if console.can_ask {
        ProgressDrawTarget::stderr()
    } else {
        ProgressDrawTarget::hidden()
    };
    let spinner = ProgressBar::with_draw_target(None, target).with_message("Importing");
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// Writes all that can be read, and then fails if anything could not.
pub fn export(workspace: &Workspace, console: &mut Console, arguments: &Export) -> Result<()> {
    export_readable(workspace, console, arguments)?;
    workspace.store.ensure_nothing_left_out()
}

fn export_readable(workspace: &Workspace, console: &mut Console, arguments: &Export) -> Result<()> {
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
        existing: Existing::if_forced(arguments.force),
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

pub fn prune(workspace: &Workspace, console: &mut Console, arguments: &Prune) -> Result<()> {
    workspace.person("prune")?;
    let older_than = arguments.older_than;
    let old = with_short_bodies(
        &workspace.store,
        workspace.store.captures_before(older_than)?,
    )?;
    let none = format!(
        "No untouched capture is older than {}.",
        time::local(older_than)
    );
    console.list(&old, &none, listing::item_line)?;
    if old.is_empty() || arguments.dry_run {
        return Ok(());
    }
    console.confirm(&format!("Delete {}?", text::count(old.len(), "capture")))?;
    let listed: Vec<Id> = old.iter().map(|item| item.id).collect();
    let deleted = text::count(workspace.prune(&listed, older_than)?, "capture");
    console.note(format!(
        "Deleted {deleted}. `undo` brings them back, and `compact` frees the space."
    ));
    Ok(())
}
