//! The commands that move and keep data.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget};
use jiff::Timestamp;
use serde_json::json;

use super::{
    console::{Console, Stop},
    library::item_line,
};
use crate::{
    base::{id::Id, origin, text, time},
    review::Workspace,
    transfer::{self, Importer, export},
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Jsonl,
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
    let (store, Export { ids, force, .. }) = (&workspace.store, arguments);
    let to = arguments
        .to
        .as_deref()
        .filter(|path| *path != Path::new("-"));
    let has_extension = |wanted: &[&str]| {
        to.and_then(Path::extension)
            .is_some_and(|extension| wanted.iter().any(|one| extension == *one))
    };
    let is_backup = has_extension(&["jsonl", "json", "ndjson"])
        || (to.is_none() && (ids.is_empty() || console.json));
    let (count, path) = match (
        arguments.format.unwrap_or(if is_backup {
            Format::Jsonl
        } else {
            Format::Markdown
        }),
        to,
    ) {
        (Format::Jsonl, None) => return export::json_lines(store, ids, console.raw()).map(drop),
        (Format::Markdown, None) if console.is_terminal => {
            return export::markdown(store, ids, |document| console.say(document));
        }
        (Format::Markdown, None) => {
            return export::markdown(store, ids, |document| {
                Ok(console.raw().write_all(document.as_bytes())?)
            });
        }
        (Format::Jsonl, Some(file)) => (
            export::to_file(file, *force, |out| export::json_lines(store, ids, out))?,
            file.to_owned(),
        ),
        (Format::Markdown, Some(file)) if has_extension(&["md"]) => {
            ensure!(
                ids.len() == 1,
                Stop::Usage("a .md file holds one item; name a folder for more".to_owned())
            );
            export::to_file(file, *force, |out| {
                export::markdown(store, ids, |document| {
                    Ok(out.write_all(document.as_bytes())?)
                })
            })?;
            (1, file.to_owned())
        }
        (Format::Markdown, Some(folder)) => {
            match &export::markdown_files(store, ids, folder, *force)?[..] {
                [only] => (1, only.clone()),
                files => (files.len(), folder.to_owned()),
            }
        }
    };
    console.present(
        &json!({"exported": count, "path": path.to_string_lossy()}),
        |console| console.say(format!("Exported {count} to {}", path.display())),
    )
}

pub fn stats(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let stats = workspace.store.stats()?;
    console.present(&stats, |console| {
        let (items, drafts) = (
            text::count(stats.items, "item"),
            text::count(stats.pending_drafts, "pending draft"),
        );
        console.say(format!(
            "{items} and {drafts}; {} on disk in {}",
            text::size(stats.disk_bytes),
            origin::tilde(workspace.store.folder())
        ))?;
        let groups = [
            ("kind", &stats.by_kind),
            ("source type", &stats.by_source_type),
            ("project", &stats.by_project),
        ];
        for (heading, counts) in groups.into_iter().filter(|(_, counts)| !counts.is_empty()) {
            console.say(format!("\nBy {heading}"))?;
            counts.iter().try_for_each(|(name, count)| {
                console.say(format!("{count:>8}  {}", origin::tilde(name)))
            })?;
        }
        Ok(())
    })
}

pub fn compact(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let person = workspace.person("compact")?;
    console.confirm("Erase deleted and declined text for good? Undo cannot go back past this.")?;
    let done = transfer::compact(&workspace.store, person)?;
    console.present(&done, |console| {
        console.say(format!(
            "Compacted from {} to {}.",
            text::size(done.bytes_before),
            text::size(done.bytes_after)
        ))
    })?;
    if !done.finished {
        bail!(
            "an open reader kept compact from finishing, so erased text is still on disk; close it and run compact again"
        );
    }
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
        item_line,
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
