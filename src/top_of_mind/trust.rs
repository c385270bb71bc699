//! Whether the person has told pi to trust a project.

use std::path::Path;

use super::files;
use crate::base::origin;

/// What pi says of a project.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Trusted,
    Untrusted,
    /// No running pi has said, so a decision that it saved counts.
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
            Self::Unknown
        }
    }

    /// Falls back on the decision that the person saved with `/trust`, for this folder or the nearest above it.
    pub(super) fn or_saved(self, root: &Path) -> Self {
        if self != Self::Unknown {
            return self;
        }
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
