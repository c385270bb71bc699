//! drafts-tui: an agent proposes, you decide, and nothing that it found is forgotten.
//!
//! ```text
//! front ends   tui  cli  agent
//! their tools  present  host
//! operations   review  model  search  transfer  delta  top_of_mind  jobs
//! data         store  document  kind
//! shared       base  redact
//! ```
//!
//! Imports point down. `docs/architecture.md` has the reasons. The library serves the program and its tests, and is not a stable API.

pub mod agent;
pub mod base;
pub mod cli;
pub mod delta;
pub mod document;
pub mod host;
pub mod jobs;
pub mod kind;
pub mod model;
pub mod present;
pub mod redact;
pub mod review;
pub mod search;
pub mod store;
pub mod top_of_mind;
pub mod transfer;
pub mod tui;
