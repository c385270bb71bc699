//! Search over items and pending drafts: one implementation for the screen, the command line and the agent.
//!
//! [`Engine`] opens the `index` as a `corpus`, has `interpret` settle what a [`Query`] means and `rank` order the documents
//! for it, and gives each [`Hit`] an [`Excerpt`]. Text is cut into `words` in the same way at every step.
//! With `meaning` on, `rank` also asks which texts are near the query in meaning.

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
mod interpret;
pub mod meaning;
mod options;
mod pending;
mod phrases;
mod plain;
mod prefilter;
mod query;
mod rank;
mod related;
mod related_by_meaning;
mod sections;
mod subject;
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
    interpret::Note,
    query::{Clause, Query, WrongFilter},
    related::{bodies_are_alike, titles_are_alike},
    sections::sections,
};
