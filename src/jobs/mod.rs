//! Accepted jobs: when each is due, running it, and the crontab line that has this done.

mod command;
mod crontab;
mod env_file;
mod environment;
mod execute;
mod readiness;
mod run;
mod schedule;

pub use self::{
    command::{TextOnlyCommand, command_line},
    crontab::{CrontabChange, CrontabError, crontab_line, has_own_runner, install, uninstall},
    readiness::{Obstacle, obstacles, obstacles_to_scheduled, obstacles_with_line},
    run::{JobRefusal, RunFailure, run_due, run_now},
    schedule::{Neglect, Overview, State, list, neglect},
};
