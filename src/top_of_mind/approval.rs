//! What the person has written or approved of a project's settings.
//!
//! An approval holds a digest of all the project's values, so it ends when anything else changes one. It also lists the
//! fields that it covers, so that setting one field in a clone does not approve the others.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Field, Setting};
use crate::store::Store;

/// What a project asks for that does not count yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unapproved {
    pub settings: Vec<Setting>,
    /// The file that would be sent, with links resolved.
    pub file: Option<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Approval {
    digest: String,
    fields: Vec<Field>,
}

/// The fields that count, given all the values that the project has now.
pub(super) fn approved_fields(store: &Store, root: &Path, settings: &[Setting]) -> Vec<Field> {
    let saved = store.setting(&settings_key(root)).unwrap_or_default();
    match serde_json::from_str::<Approval>(&saved.unwrap_or_default()) {
        Ok(approval) if approval.digest == digest(settings) => approval.fields,
        _ => Vec::new(),
    }
}

pub(super) fn approve_fields(
    store: &Store,
    root: &Path,
    settings: &[Setting],
    fields: &[Field],
) -> Result<()> {
    let approval = Approval {
        digest: digest(settings),
        fields: Field::ALL
            .into_iter()
            .filter(|field| fields.contains(field))
            .collect(),
    };
    store.set_setting(&settings_key(root), &json!(approval).to_string())
}

pub(super) fn is_file_approved(store: &Store, root: &Path, file: &Path) -> bool {
    matches!(store.setting(&file_key(root, file)), Ok(Some(_)))
}

pub(super) fn approve_file(store: &Store, root: &Path, file: &Path) -> Result<()> {
    store.set_setting(&file_key(root, file), "")
}

fn digest(settings: &[Setting]) -> String {
    blake3::hash(json!(settings).to_string().as_bytes()).to_string()
}

fn settings_key(root: &Path) -> String {
    let digest = blake3::hash(real(root).as_os_str().as_encoded_bytes());
    format!("top-of-mind.settings.{digest}")
}

fn file_key(root: &Path, file: &Path) -> String {
    let digest = blake3::hash(format!("{:?} {file:?}", real(root)).as_bytes());
    format!("top-of-mind.approved.{digest}")
}

fn real(root: &Path) -> PathBuf {
    root.canonicalize().unwrap_or_else(|_| root.to_owned())
}
