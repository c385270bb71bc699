//! The words that the front ends share: for results, for refusals, and the cards that previews draw.
//!
//! Operations return types. Their `Display` is written here, so that no rule depends on how it is worded.

pub mod card;
pub mod diff;
mod error;
mod jobs;
mod refusal;
mod review;
mod status;
mod top_of_mind;

pub use self::{
    error::{ErrorCode, explain},
    review::{ask_consent, ask_to_undo, past_tense, undid},
    status::{capture_state, pending_count},
};
