//! Accepted jobs: when each is due, running it, and the crontab line that has this done.

mod crontab;
mod run;
mod schedule;

pub use self::{
    crontab::crontab_line,
    run::{JobRefusal, run_due, run_now},
    schedule::{Neglect, Overview, list, neglect},
};
