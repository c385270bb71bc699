//! The words that the front ends share: for results, for refusals, and the cards that previews draw.
//!
//! Operations return types. Their `Display` is written here, so that no rule depends on how it is worded.

pub mod card;
mod delta;
pub mod diff;
mod error;
mod gate;
mod import;
mod jobs;
pub mod listing;
pub mod meaning;
mod model;
mod news;
mod plan;
mod refusal;
mod review;
mod status;
mod top_of_mind;
pub mod view;

pub use self::{
    delta::{NO_THREADS, SENDING_IN_BACKGROUND, delta_status},
    error::{ErrorCode, explain},
    gate::sent_back,
    import::import_notes,
    news::{news_for_agent, sent_to_author},
    plan::plan_is_queued,
    review::{ask_consent, ask_to_undo, past_tense, purpose, undid},
    status::{capture_state, labelled_lines, pending_count},
};
