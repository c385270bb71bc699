//! Talking to a model: the three back ends, the prompts, and reading the reply.

mod openai;
mod pi;
pub mod prompt;
pub mod reply;

use std::{path::PathBuf, process::Command, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{
    base::{
        config::{Config, ModelConfig},
        origin::{self, Origin},
        process::{self, Cancel},
    },
    redact,
};

/// Set for our own model calls, so that our pi extension stays idle inside them.
pub const IDLE_VARIABLE: &str = "DRAFTS_TUI_IDLE";
const DEFAULT_TIMEOUT: u64 = 180;

#[derive(Clone, Debug)]
enum Backend {
    Command(String),
    OpenAi(String),
    Pi(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Model {
    backend: Backend,
    config: ModelConfig,
}

#[derive(Clone)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    /// The JSON Schema of a valid reply.
    pub schema: Value,
}

pub struct Answer {
    pub text: String,
    /// The model that wrote it, as far as the back end tells.
    pub model: String,
}

impl Model {
    /// The configured command, else the configured endpoint, else pi. The error says how to set one up.
    pub fn find(config: &Config) -> Result<Self> {
        let model = &config.model;
        let backend = model
            .command
            .clone()
            .map(Backend::Command)
            .or(model.url.clone().map(Backend::OpenAi));
        let backend = backend
            .or_else(|| which::which("pi").ok().map(Backend::Pi))
            .with_context(|| {
                format!(
                    "No model is set up. Install pi, or add one of these to {}:\n\n\
                 [model]\ncommand = \"claude -p\"\n\n\
                 [model]\nurl = \"http://localhost:11434/v1\"\nname = \"qwen3\"\n\n\
                 DRAFTS_TUI_MODEL_COMMAND sets the command too.",
                    origin::tilde(&config.file)
                )
            })?;
        Ok(Self {
            backend,
            config: model.clone(),
        })
    }

    /// The back end in a few words, with no arguments, since those may hold a key.
    pub fn name(&self) -> String {
        let name = self.config.name.clone();
        match &self.backend {
            Backend::Command(line) => {
                name.unwrap_or_else(|| origin::project_name(&program_of(line)).to_owned())
            }
            Backend::OpenAi(url) => name.unwrap_or_else(|| redact::text(url).into_owned()),
            Backend::Pi(_) => name.unwrap_or_else(|| "pi".to_owned()),
        }
    }

    /// Looks for what would make every call fail, without making one.
    pub fn check(&self) -> Result<()> {
        match &self.backend {
            Backend::Command(line) => {
                let program = program_of(line);
                let is_found = which::which(origin::expand_tilde(&program)).is_ok();
                ensure!(
                    is_found,
                    "the model command `{program}` was not found; mend `command` in config.toml"
                );
                Ok(())
            }
            Backend::OpenAi(url) => openai::key(url, self.config.key_env.as_deref()).map(drop),
            Backend::Pi(_) => Ok(()),
        }
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(
            self.config
                .timeout_seconds
                .unwrap_or(DEFAULT_TIMEOUT)
                .min(7 * 24 * 3600),
        )
    }

    /// Makes one call, in the folder of `origin`.
    pub fn call(&self, prompt: &Prompt, origin: &Origin, cancel: &Cancel) -> Result<Answer> {
        let run = |mut command: Command, input: String| {
            command
                .env(IDLE_VARIABLE, "1")
                .env(crate::base::caller::AGENT_VARIABLE, "model")
                .current_dir(origin.existing_folder().unwrap_or(&std::env::temp_dir()));
            process::run(&mut command, input.into_bytes(), self.timeout(), cancel)?.into_stdout()
        };
        let answer = match &self.backend {
            Backend::Command(line) => run(
                process::shell(line),
                format!("{}\n\n{}\n", prompt.system, prompt.user),
            )
            .map(|text| Answer {
                text,
                model: self.name(),
            }),
            Backend::OpenAi(url) => openai::call(url, self, prompt, cancel),
            Backend::Pi(program) => run(
                pi::command(program, &self.config, &prompt.system),
                prompt.user.clone(),
            )
            .and_then(|events| pi::answer(&events)),
        };
        let answer = answer.with_context(|| format!("the model ({}) failed", self.name()))?;
        ensure!(
            !answer.text.trim().is_empty(),
            "the model ({}) gave an empty reply",
            self.name()
        );
        Ok(answer)
    }
}

/// The program in a command line, past any variables that it sets.
fn program_of(line: &str) -> String {
    shlex::Shlex::new(line)
        .find(|word| !word.contains('='))
        .unwrap_or_default()
}
