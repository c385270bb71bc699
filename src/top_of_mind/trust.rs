//! What a project may send: pi's trust in it, and the person's approvals.

use std::path::Path;

use anyhow::Result;

use super::files;
use crate::{base::origin, store::Store};

/// What pi says of a project.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Trusted,
    Untrusted,
    Unknown,
}

impl Trust {
    /// pi judges only its working folder, and trusts one that holds no settings. Above it, only a saved decision counts.
    pub fn in_pi(folder: &Path, is_trusted: bool) -> Self {
        let root = files::project_root(folder);
        if !is_trusted {
            Self::Untrusted
        } else if root == folder {
            Self::Trusted
        } else {
            Self::saved_in_pi(root)
        }
    }

    /// The decision that the person saved with `/trust`, for this folder or the nearest above it.
    pub(super) fn saved_in_pi(root: &Path) -> Self {
        let file = origin::pi_agent_folder().join("trust.json");
        let decisions = files::read_object(&file).unwrap_or_default();
        for folder in root.canonicalize().unwrap_or_default().ancestors() {
            let decision = decisions.get(folder.to_string_lossy().as_ref());
            match decision.and_then(|decision| decision.as_bool()) {
                Some(true) => return Self::Trusted,
                Some(false) => return Self::Untrusted,
                None => {}
            }
        }
        Self::Unknown
    }
}

pub(super) fn is_file_approved(store: &Store, root: &Path, file: &Path) -> bool {
    matches!(store.setting(&file_key(root, file)), Ok(Some(_)))
}

pub(super) fn approve_file(store: &Store, root: &Path, file: &Path) -> Result<()> {
    store.set_setting(&file_key(root, file), "")
}

fn file_key(root: &Path, file: &Path) -> String {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let digest = blake3::hash(format!("{root:?} {file:?}").as_bytes());
    format!("top-of-mind.approved.{digest}")
}
