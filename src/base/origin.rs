//! Where something came from: its project, folder, agent session and model.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::caller::Caller;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Origin {
    /// The git repository, the same for all its worktrees and subfolders; else the folder.
    pub project: String,
    /// Where the work happened. Models and jobs run here.
    pub folder: String,
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_name: Option<String>,
    pub model: Option<String>,
}

impl Origin {
    pub fn of_folder(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let project = worktree(&folder).map_or_else(|| folder.clone(), repository);
        Self {
            project: project.display().to_string(),
            folder: folder.display().to_string(),
            ..Self::default()
        }
    }

    /// A call from `folder`, with the session and model of the agent that makes it.
    pub fn of_call(folder: &Path, caller: &Caller) -> Self {
        let mut origin = Self::of_folder(folder);
        if let Some(agent) = caller.agent() {
            origin.session.clone_from(&agent.session);
            origin.model.clone_from(&agent.model);
        }
        origin
    }

    /// The folder to work in. A removed worktree gives way to its repository.
    pub fn existing_folder(&self) -> Option<&Path> {
        [&self.folder, &self.project]
            .into_iter()
            .map(Path::new)
            .find(|folder| folder.is_dir())
    }
}

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The top of the git worktree that holds `folder`.
pub fn worktree(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}

/// A linked worktree's `.git` is a file that leads, through `commondir`, to the main one.
fn repository(worktree: &Path) -> PathBuf {
    let main = || {
        let link = fs::read_to_string(worktree.join(".git")).ok()?;
        let private = worktree.join(link.strip_prefix("gitdir:")?.trim());
        let common = private
            .join(fs::read_to_string(private.join("commondir")).ok()?.trim())
            .canonicalize()
            .ok()?;
        Some(if common.ends_with(".git") {
            common.parent()?.to_owned()
        } else {
            common
        })
    };
    main().unwrap_or_else(|| worktree.to_owned())
}

pub fn home() -> PathBuf {
    directories::BaseDirs::new()
        .map(|folders| folders.home_dir().to_owned())
        .unwrap_or_default()
}

/// The path with `~` for the home folder.
pub fn tilde(path: impl AsRef<Path>) -> String {
    let (path, home) = (path.as_ref(), home());
    match path.strip_prefix(&home) {
        Ok(rest) if home.parent().is_some() => format!("~/{}", rest.display())
            .trim_end_matches('/')
            .to_owned(),
        _ => path.display().to_string(),
    }
}

pub fn expand_tilde(path: &str) -> PathBuf {
    Path::new(path)
        .strip_prefix("~")
        .map_or_else(|_| path.into(), |rest| home().join(rest))
}

/// The last part of a project's path.
pub fn project_name(project: &str) -> &str {
    project
        .rsplit('/')
        .find(|part| !part.is_empty())
        .unwrap_or(project)
}

/// pi's own folder of settings, extensions and sessions.
pub fn pi_agent_folder() -> PathBuf {
    variable("PI_CODING_AGENT_DIR")
        .map_or_else(|| home().join(".pi/agent"), |folder| expand_tilde(&folder))
}
