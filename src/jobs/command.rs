//! The command that does a job.

use crate::{base::config::Config, model::agents};

/// `jobs.command` is not set, and the model's command cannot stand in for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextOnlyCommand;

/// A job needs tools, so the model's command is borrowed as it is written, without the flags that make it safe.
pub fn command_line(config: &Config) -> Result<&str, TextOnlyCommand> {
    match (&config.jobs.command, &config.model.command) {
        (Some(own), _) => Ok(own),
        (None, Some(model)) if agents::is_text_only(model) => Err(TextOnlyCommand),
        (None, Some(model)) => Ok(model),
        (None, None) => Ok("pi -p"),
    }
}
