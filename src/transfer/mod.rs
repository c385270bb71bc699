//! Moving data in and out: capture, import, export, bundles and compacting.

mod admit;
mod bundle;
pub mod capture;
pub mod destination;
pub mod export;
mod import;
mod read;
mod restore;

use anyhow::Result;
use serde::Serialize;

pub use self::{
    bundle::bundle,
    import::{Importer, Report, pi_data},
};
use crate::{search, store::Store};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compacted {
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// False when an open reader kept old text in the write-ahead log.
    pub finished: bool,
}

/// Erases deleted and declined text from every file, rebuilds the index and shrinks the store.
pub fn compact(store: &Store, _: crate::base::caller::Person) -> Result<Compacted> {
    let bytes_before = store.disk_bytes();
    let finished = store.compact()?;
    search::rebuild(store)?;
    Ok(Compacted {
        bytes_before,
        bytes_after: store.disk_bytes(),
        finished,
    })
}
