//! The words for what went wrong with a model: one sentence, which ends with what to do next.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
    process::ExitStatus,
};

use crate::{
    base::{
        origin,
        process::{self, GaveUp},
        text,
    },
    kind::Kind,
    model::{
        Failure, ModelError, NoModel,
        prompt::{MATERIAL_LIMIT, TooMuchMaterial},
        reply::Unreadable,
    },
    review::NoDrafts,
};

const MORE_CONTEXT: &str = "give the server a larger context (OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama-server), \
    or send less by picking less material or lowering model.context_tokens";
const WHERE_IT_RUNS: &str =
    "mend model.command, which runs in an empty folder unless model.in_project is true";

impl Error for ModelError {}
impl Error for NoDrafts {}
impl Error for NoModel {}
impl Error for TooMuchMaterial {}

impl Display for NoModel {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(
            out,
            "No model is set up. Install pi, or add one of these to {}:\n\n\
             [model]\ncommand = \"claude -p\"\n\n\
             [model]\nurl = \"http://localhost:11434/v1\"\nname = \"qwen3\"\n\n\
             DRAFTS_TUI_MODEL_COMMAND sets the command too.",
            origin::tilde(&self.config_file)
        )
    }
}

impl Display for ModelError {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let failure = &self.failure;
        write!(out, "{} {}", self.model, what_happened(failure))?;
        match next_step(failure) {
            Some(step) => write!(out, "; {step}"),
            None => Ok(()),
        }
    }
}

fn what_happened(failure: &Failure) -> String {
    match failure {
        Failure::GaveUp(gave_up) => gave_up_in_words(*gave_up),
        Failure::MissingProgram(program) => {
            format!("cannot start, because {program} was not found")
        }
        Failure::CannotStart(cause) => format!("could not start{}", aside(cause)),
        Failure::Exited { status, complaint }
        | Failure::ExitedOutsideProject { status, complaint } => exit_in_words(*status, complaint),
        Failure::AgentOutOfReach(agent) => {
            format!("was not run, because it would start {agent} without its safe flags")
        }
        Failure::PromptWouldBeCut { tokens, context } => {
            format!("would cut the prompt, which has about {tokens} tokens where {context} fit")
        }
        Failure::BadAddress => "has no valid address".to_owned(),
        Failure::MissingKey(Some(variable)) => format!("needs a key, and {variable} is not set"),
        Failure::MissingKey(None) => {
            "needs a key, and the variable that model.key_env names is not set".to_owned()
        }
        Failure::BadProxy(variable) => format!("cannot be reached through the proxy in {variable}"),
        Failure::Unreachable(cause) => format!("could not be reached{}", aside(cause)),
        Failure::UntrustedCertificate(cause) => {
            format!("has a certificate that is not trusted{}", aside(cause))
        }
        Failure::Http { status, message } => format!("answered HTTP {status}{}", aside(message)),
        Failure::Reported(message) => format!("reported an error{}", aside(message)),
        Failure::Unexpected(cause) => {
            format!("sent something that is not a chat reply{}", aside(cause))
        }
        Failure::PromptTooLong(message) => {
            format!("has too small a context for the prompt{}", aside(message))
        }
        Failure::PromptCut { read, sent } => {
            format!("cut the prompt from about {sent} tokens to {read}, so its answer was not used")
        }
        Failure::ReplyCut => "was cut off before its reply ended".to_owned(),
        Failure::Refused(reason) => format!("refused the request{}", aside(reason)),
        Failure::Filtered => "was stopped by the provider's content filter".to_owned(),
        Failure::EmptyReply => "gave an empty reply".to_owned(),
        Failure::OnlyReasoning => "gave its reasoning and no answer".to_owned(),
    }
}

fn next_step(failure: &Failure) -> Option<&'static str> {
    Some(match failure {
        Failure::GaveUp(GaveUp::Cancelled) => return None,
        Failure::GaveUp(GaveUp::TimedOut(_)) => "try again, or raise model.timeout_seconds",
        Failure::GaveUp(GaveUp::TooMuchOutput(_)) => "check that it prints one reply and ends",
        Failure::MissingProgram(_) | Failure::ExitedOutsideProject { .. } => WHERE_IT_RUNS,
        Failure::AgentOutOfReach(_) => {
            "start the agent directly in model.command, or give it the flags yourself and set model.safe_flags = false"
        }
        Failure::PromptWouldBeCut { .. } => {
            "pick less material, or raise both OLLAMA_CONTEXT_LENGTH and model.context_tokens"
        }
        Failure::Exited { status, .. } if process::could_not_start(*status) => WHERE_IT_RUNS,
        Failure::CannotStart(_) | Failure::Exited { .. } => "check that it works in a terminal",
        Failure::BadAddress => "write model.url like http://localhost:11434/v1",
        Failure::MissingKey(Some(_)) => "set it and try again",
        Failure::MissingKey(None) => "put the key in a variable, and its name in model.key_env",
        Failure::BadProxy(_) => "write that like http://proxy.example:3128",
        Failure::Unreachable(_) => "check that the server is running, and that model.url is right",
        Failure::UntrustedCertificate(_) => {
            "add its issuer to your system's certificates, or name it in SSL_CERT_FILE"
        }
        Failure::Http { status, .. } => match status {
            401 | 403 => "check the key in the variable that model.key_env names",
            402 => "check your account's credit",
            408 | 429 | 500.. => "try again later",
            _ => "check model.url and model.name",
        },
        Failure::Unexpected(_) => "check the [model] settings",
        Failure::PromptTooLong(_) | Failure::PromptCut { .. } => MORE_CONTEXT,
        Failure::ReplyCut => "ask for less at once, or give the server a larger context",
        Failure::Refused(_) | Failure::Filtered => "reword the request, or use another model",
        Failure::Reported(_) | Failure::EmptyReply | Failure::OnlyReasoning => {
            "try again, or use another model"
        }
    })
}

/// How a program that we stopped had behaved, to follow its name.
pub(super) fn gave_up_in_words(gave_up: GaveUp) -> String {
    match gave_up {
        GaveUp::Cancelled => "was cancelled".to_owned(),
        GaveUp::TimedOut(_) => gave_up.to_string(),
        GaveUp::TooMuchOutput(_) => format!("{gave_up} and was stopped"),
    }
}

/// How a program ended, to follow its name.
pub(super) fn exit_in_words(status: ExitStatus, complaint: &str) -> String {
    match status.code() {
        Some(code) => format!("failed with exit code {code}{}", aside(complaint)),
        None => format!("was ended by a signal{}", aside(complaint)),
    }
}

/// What another program said, in brackets.
fn aside(said: &str) -> String {
    match text::clip(said, 400).trim_end_matches('.') {
        "" | "{}" => String::new(),
        said => format!(" ({said})"),
    }
}

impl Display for Unreadable {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::CutOff => write!(out, "the reply was cut off before its JSON ended"),
            Self::InvalidJson(cause) => write!(out, "the reply is not valid JSON: {cause}"),
            Self::SeveralAnswers => write!(out, "the reply holds several different answers"),
            Self::NoDrafts => write!(out, "the reply holds no JSON object with \"drafts\""),
        }
    }
}

impl Display for NoDrafts {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if self.problems.is_empty() {
            return write!(out, "the model proposed no drafts; try saying more");
        }
        let problems: Vec<String> = self
            .problems
            .iter()
            .map(|problem| Kind::with_labels_of_any(problem))
            .collect();
        write!(
            out,
            "the model's reply was invalid, also after a repair round: {}. Try again, or use another model",
            problems.join("; ")
        )
    }
}

impl Display for TooMuchMaterial {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let limit = text::size(MATERIAL_LIMIT as u64);
        write!(out, "the material is too large: one request takes {limit}")
    }
}
