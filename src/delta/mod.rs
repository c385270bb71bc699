//! Recording to Zed's Delta through the store's outbox, and reading threads back.
//!
//! Whatever happens is queued by `record`, if `consent` allows it. `flush` sends it later, in another process.

mod cli;
mod consent;
mod failure;
mod flush;
mod note;
pub mod old_extension;
pub mod read;
mod record;
mod reply;
mod review;
mod send;
pub mod session;
mod status;

pub use self::{
    cli::{Delta, NotInstalled, Unfit},
    consent::{Consent, Scope, Switched, is_recording, turn_off, turn_on},
    failure::{Failure, Remedy},
    flush::{Flush, flush, needs_a_sender},
    note::{Note, NoteRefusal, Queued, queue_note},
    record::Role,
    review::{ReviewEvent, record_review},
    status::{Status, ThreadStatus},
};

/// The agent's tools for Delta. What they carry is in Delta already, and may be another thread's.
pub const TOOL_NAMES: [&str; 3] = ["delta_store", "delta_read", "delta_db"];
