//! Turning meaning on and off, and erasing the vectors of text that has gone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{
    Download, Installed,
    baseline::Baseline,
    hub::{self, DEFAULT_MODEL, ModelPaths, NETWORK_FILES, TOKENIZER_FILE},
    installed::{ModelFile, ModelFiles},
    model::Model,
    vectors::Lock,
    worker,
};
use crate::{
    base::{caller::Person, config::Config, origin},
    store::Store,
};

/// Where the model that the settings name comes from.
pub enum Source<'a> {
    Folder(PathBuf),
    Hub(&'a str),
}

impl<'a> Source<'a> {
    /// A relative path starts at the settings file. `models/mine` is a path if `models` is a folder, and else a name on the hub.
    pub fn of(config: &'a Config) -> Self {
        let name = wanted_model(config);
        let settings_folder = config.file.parent().unwrap_or(Path::new("/"));
        let folder = settings_folder.join(origin::expand_tilde(name));
        if hub::is_model_name(name) && !folder.parent().is_some_and(Path::is_dir) {
            Self::Hub(name)
        } else {
            Self::Folder(folder)
        }
    }
}

/// Fetches the model that the settings name, unless it is at hand and whole. If that fails, nothing changes.
pub fn turn_on(
    store: &Store,
    config: &Config,
    _: Person,
    report: &mut dyn FnMut(Download) -> Result<()>,
) -> Result<()> {
    let name = wanted_model(config);
    let paths = match Source::of(config) {
        Source::Folder(folder) => paths_in(&folder)?,
        Source::Hub(name) => paths_from_hub(store, name, report)?,
    };
    let files = ModelFiles {
        network: ModelFile::read(paths.network)?,
        tokenizer: ModelFile::read(paths.tokenizer)?,
    };
    let installed = Installed {
        name: name.to_owned(),
        baseline: Baseline::measure(&Model::load(&files)?)?,
        files,
    };
    worker::forget_failure(store);
    Installed::save(Some(&installed), store)
}

/// The vectors stay, since making them again may take hours. `compact` erases them.
pub fn turn_off(store: &Store, _: Person) -> Result<()> {
    Installed::save(None, store)
}

/// Leaves only the vectors of current text on disk, and none while meaning is off.
pub fn erase_outdated(store: &Store) -> Result<()> {
    let lock = Lock::wait_for(store)?;
    match Installed::load(store)? {
        Some(installed) => {
            lock.withdraw_outdated(&installed)?;
            lock.rewrite(&installed)
        }
        None => lock.remove_all(),
    }
}

pub fn wanted_model(config: &Config) -> &str {
    config.meaning.model.as_deref().unwrap_or(DEFAULT_MODEL)
}

fn paths_in(folder: &Path) -> Result<ModelPaths> {
    let shown = origin::tilde(folder);
    if !folder.is_dir() {
        bail!(
            "there is no folder {shown}, and a model on Hugging Face has a name like {DEFAULT_MODEL}"
        );
    }
    let mut networks = NETWORK_FILES.iter().map(|name| folder.join(name));
    let network = networks.find(|file| file.is_file());
    Ok(ModelPaths {
        network: network
            .with_context(|| format!("{shown} has no {}", NETWORK_FILES.join(" or ")))?,
        tokenizer: folder.join(TOKENIZER_FILE),
    })
}

/// A model that is in use and whole is kept, so that a new version on the hub does not start the embedding over.
fn paths_from_hub(
    store: &Store,
    name: &str,
    report: &mut dyn FnMut(Download) -> Result<()>,
) -> Result<ModelPaths> {
    if let Some(installed) = Installed::load(store)?
        && installed.name == name
        && installed.files.verify().is_ok()
    {
        return Ok(ModelPaths {
            network: installed.files.network.path,
            tokenizer: installed.files.tokenizer.path,
        });
    }
    hub::fetch(name, report).with_context(|| format!("cannot get the model {name}"))
}
