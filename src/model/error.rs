//! The ways in which a call to a model fails. Whatever they quote has been redacted.

use std::{path::PathBuf, process::ExitStatus};

use crate::base::process::GaveUp;

#[derive(Debug)]
pub struct NoModel {
    pub config_file: PathBuf,
}

#[derive(Debug)]
pub struct ModelError {
    pub model: String,
    pub failure: Failure,
}

#[derive(Debug)]
pub enum Failure {
    GaveUp(GaveUp),
    MissingProgram(String),
    CannotStart(String),
    Exited {
        status: ExitStatus,
        complaint: String,
    },
    /// It failed, and names a file of the project, where it does not run.
    ExitedOutsideProject {
        status: ExitStatus,
        complaint: String,
    },
    /// The command starts this agent in a place where its safe flags cannot be added.
    AgentOutOfReach(String),
    BadAddress,
    /// The variable that should hold the key is not set. It has no name here if `key_env` looks like the key itself.
    MissingKey(Option<String>),
    /// This variable does not name a proxy that can be used.
    BadProxy(&'static str),
    Unreachable(String),
    UntrustedCertificate(String),
    Http {
        status: u16,
        message: String,
    },
    /// An error that came in the place of a reply.
    Reported(String),
    /// What came is not in the form that this back end uses.
    Unexpected(String),
    /// The server refused the prompt for its size.
    PromptTooLong(String),
    /// The server read only a part of the prompt, and answered all the same.
    PromptCut {
        read: usize,
        sent: usize,
    },
    /// The prompt was not sent, since the command would cut it in silence.
    PromptWouldBeCut {
        tokens: usize,
        context: usize,
    },
    ReplyCut,
    Refused(String),
    Filtered,
    EmptyReply,
    OnlyReasoning,
}
