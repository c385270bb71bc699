//! Talking to a model: the three back ends, the prompts, and reading the reply.

pub mod agents;
mod command;
mod completion;
mod endpoint;
mod error;
mod library;
mod mention;
mod pi;
pub mod prompt;
pub mod reply;
mod tokens;

use std::path::PathBuf;

use anyhow::{Result, bail};

use self::endpoint::Endpoint;
pub use self::{
    error::{Failure, ModelError, NoModel},
    prompt::Prompt,
};
use crate::base::{
    config::{Config, ModelConfig},
    origin::Origin,
    process::Cancel,
};

#[derive(Clone, Debug)]
enum Backend {
    Command { line: String },
    Endpoint { address: String },
    Pi { program: PathBuf },
}

#[derive(Clone, Debug)]
pub struct Model {
    backend: Backend,
    config: ModelConfig,
}

pub struct Answer {
    pub text: String,
    /// The model that wrote it, as far as the back end tells.
    pub model: String,
}

impl Model {
    /// The configured command, else the configured endpoint, else pi.
    pub fn find(config: &Config) -> Result<Self> {
        let backend = if let Some(line) = config.model.command.clone() {
            Backend::Command { line }
        } else if let Some(address) = config.model.url.clone() {
            Backend::Endpoint { address }
        } else if let Ok(program) = which::which("pi") {
            Backend::Pi { program }
        } else {
            bail!(NoModel {
                config_file: config.file.clone()
            });
        };
        Ok(Self {
            backend,
            config: config.model.clone(),
        })
    }

    /// The back end in a few words, with no arguments, since those may hold a key.
    pub fn name(&self) -> String {
        if let Some(name) = &self.config.name {
            return name.clone();
        }
        match &self.backend {
            Backend::Command { line } => command::name(line),
            Backend::Endpoint { address } => endpoint::name(address),
            Backend::Pi { .. } => "pi".to_owned(),
        }
    }

    /// Looks for what would make every call fail, without making one.
    pub fn check(&self) -> Result<()> {
        let checked = match &self.backend {
            Backend::Command { line } => command::check(line, &self.config),
            Backend::Endpoint { address } => Endpoint::new(address, &self.config).map(drop),
            Backend::Pi { .. } => Ok(()),
        };
        checked.map_err(|failure| self.error(failure).into())
    }

    /// Makes one call for work that comes from `origin`.
    pub fn call(&self, prompt: &Prompt, origin: &Origin, cancel: &Cancel) -> Result<Answer> {
        match self.call_backend(prompt, origin, cancel) {
            Ok(answer) if answer.text.trim().is_empty() => bail!(self.error(Failure::EmptyReply)),
            Ok(answer) => Ok(answer),
            Err(failure) => bail!(self.error(failure)),
        }
    }

    fn call_backend(
        &self,
        prompt: &Prompt,
        origin: &Origin,
        cancel: &Cancel,
    ) -> Result<Answer, Failure> {
        let config = &self.config;
        let user = prompt.user_message(config.context_tokens());
        match &self.backend {
            Backend::Command { line } => {
                let input = format!("{}\n\n{user}\n", prompt.system);
                Ok(Answer {
                    text: command::run_line(line, input, config, origin, cancel)?,
                    model: self.name(),
                })
            }
            Backend::Endpoint { address } => {
                let completion = Endpoint::new(address, config)?.call(prompt, &user, cancel)?;
                Ok(Answer {
                    text: completion.text,
                    model: completion.model.unwrap_or_else(|| self.name()),
                })
            }
            Backend::Pi { program } => {
                let command = pi::command(program, config, &prompt.system);
                pi::answer(&command::run(command, user, config, origin, cancel)?)
            }
        }
    }

    fn error(&self, failure: Failure) -> ModelError {
        ModelError {
            model: self.name(),
            failure,
        }
    }
}
