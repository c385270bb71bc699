//! Search over items and pending drafts: one implementation for the screen, the command line and the agent.
//!
//! [`Engine`] opens the `index` as a `corpus`, has `rank` order the documents for a [`Query`], and gives each [`Hit`] an
//! [`Excerpt`]. Text is cut into `words` in the same way at every step.

mod automata;
mod corpus;
mod engine;
mod excerpt;
mod filter;
mod findable;
mod fold;
mod highlight;
mod hit;
mod index;
mod phrases;
mod prefilter;
mod query;
mod rank;
mod related;
mod sections;
mod variants;
mod words;

pub use self::{
    engine::Engine,
    excerpt::Excerpt,
    filter::labels,
    findable::Findable,
    highlight::Highlighter,
    hit::{Hit, Results},
    index::upkeep::{catch_up, panic_is_expected, rebuild, tidy, verify},
    query::{Clause, Query},
    sections::sections,
};
