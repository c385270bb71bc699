//! Why a call of Delta failed, and what would help.

use std::time::Duration;

use super::reply;
use crate::base::text;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    /// What to do about the records that it kept from being sent.
    pub remedy: Option<Remedy>,
    pub retryable: bool,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    Wait,
    SignIn,
    JoinOrganization,
    Reload,
    Update,
    NewThread,
}

impl Failure {
    pub(super) fn temporary(message: impl ToString) -> Self {
        Self {
            message: message.to_string(),
            remedy: None,
            retryable: true,
            retry_after: None,
        }
    }

    pub(super) fn permanent(message: impl ToString, remedy: Remedy) -> Self {
        Self {
            message: message.to_string(),
            remedy: Some(remedy),
            retryable: false,
            retry_after: None,
        }
    }
}

impl From<reply::Error> for Failure {
    fn from(error: reply::Error) -> Self {
        let remedy = match error.code.as_str() {
            "authentication_required" | "wrong_account" | "not_visible" => Remedy::SignIn,
            "reload_required" => Remedy::Reload,
            "incompatible_app" | "invalid_invocation" | "invalid_record" => Remedy::Update,
            "organization_required" | "organization_not_member" => Remedy::JoinOrganization,
            _ if error.retryable => Remedy::Wait,
            _ => Remedy::NewThread,
        };
        Self {
            message: format!("{} ({})", text::clip(&error.message, 300), error.code),
            remedy: Some(remedy),
            retryable: error.retryable,
            retry_after: error.retry_after_ms.map(Duration::from_millis),
        }
    }
}
