//! Moving data in and out: capture, import, export, bundles and compacting.

mod admit;
mod backup;
mod bundle;
pub mod capture;
pub mod destination;
mod difference;
mod earlier;
pub mod export;
mod follow;
mod import;
mod incoming;
mod moves;
mod read;
mod repeats;
mod report;
mod restore;

use anyhow::Result;
use serde::Serialize;

pub use self::{
    bundle::bundle,
    import::{DeletedItems, Importer, pi_data},
    read::{
        is_note,
        remark::{Cause, Remark},
    },
    report::{Difference, DifferenceReason, Redactions, Replacement, Report},
};
use crate::{
    base::caller::Person,
    search,
    store::{Action, Store},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compacted {
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// False when an open reader kept old text in the write-ahead log.
    pub finished: bool,
}

/// Erases deleted, declined and replaced text from every file, rebuilds the index and shrinks the store.
pub fn compact(store: &Store, _: Person) -> Result<Compacted> {
    let bytes_before = store.disk_bytes();
    store.write(Action::UNLOGGED, |tx| {
        tx.drop_damaged_bookkeeping()?;
        restore::remember_closed_notes(tx)
    })?;
    let finished = store.compact()?;
    search::rebuild(store)?;
    search::meaning::erase_outdated(store)?;
    Ok(Compacted {
        bytes_before,
        bytes_after: store.disk_bytes(),
        finished,
    })
}
