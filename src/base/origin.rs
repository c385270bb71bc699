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
    /// Where the work happened. Jobs run here.
    pub folder: String,
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_name: Option<String>,
    pub model: Option<String>,
}

impl Origin {
    pub fn of_folder(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let project = match worktree(&folder) {
            Some(top) => main_repository(top).unwrap_or_else(|| top.to_owned()),
            None => folder.clone(),
        };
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

/// The repository of a linked worktree, to which its `commondir` leads.
fn main_repository(worktree: &Path) -> Option<PathBuf> {
    let private = linked_git_folder(worktree)?;
    let way_to_common = fs::read_to_string(private.join("commondir")).ok()?;
    let mut common = private.join(way_to_common.trim()).canonicalize().ok()?;
    // A bare repository has no `.git` folder inside it.
    if common.ends_with(".git") {
        common.pop();
    }
    Some(common)
}

/// The branch that is checked out in the worktree that holds `folder`.
pub fn branch(folder: &Path) -> Option<String> {
    let worktree = worktree(folder)?;
    let git_folder = linked_git_folder(worktree).unwrap_or_else(|| worktree.join(".git"));
    let head = fs::read_to_string(git_folder.join("HEAD")).ok()?;
    match head.trim().strip_prefix("ref: refs/heads/")? {
        // A repository that keeps its references in tables has this in their place.
        ".invalid" => None,
        branch => Some(branch.to_owned()),
    }
}

/// The `.git` of a linked worktree is a file that names its real git folder.
fn linked_git_folder(worktree: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(worktree.join(".git")).ok()?;
    Some(worktree.join(link.strip_prefix("gitdir:")?.trim()))
}

pub fn home() -> PathBuf {
    match directories::BaseDirs::new() {
        Some(folders) => folders.home_dir().to_owned(),
        None => PathBuf::new(),
    }
}

/// The path with `~` for the home folder.
pub fn tilde(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let home = home();
    // A home of `/`, or none, would put a tilde before every path.
    if home.parent().is_some()
        && let Ok(rest) = path.strip_prefix(&home)
    {
        let short = format!("~/{}", rest.display());
        return short.trim_end_matches('/').to_owned();
    }
    path.display().to_string()
}

pub fn expand_tilde(path: &str) -> PathBuf {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => home().join(rest),
        Err(_) => path.into(),
    }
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
    match variable("PI_CODING_AGENT_DIR") {
        Some(folder) => expand_tilde(&folder),
        None => home().join(".pi/agent"),
    }
}
