//! The keys for model providers that the environment holds.

use std::{cmp::Reverse, env};

use crate::redact;

const SUFFIXES: &[&str] = &["_API_KEY", "_AUTH_TOKEN", "_OAUTH_TOKEN"];
const AWS_NAMES: &[&str] = &[
    "AWS_ACCESS_KEY_ID",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
];

/// A shorter value is a placeholder such as `none`, which ordinary text may hold too.
const SHORTEST_SECRET: usize = 6;

pub struct Key {
    pub variable: String,
    pub value: String,
}

pub fn is_key(variable: &str) -> bool {
    AWS_NAMES.contains(&variable) || SUFFIXES.iter().any(|suffix| variable.ends_with(suffix))
}

pub fn in_environment() -> Vec<Key> {
    let mut keys = Vec::new();
    for (variable, value) in env::vars_os() {
        let variable = variable.to_string_lossy().into_owned();
        if is_key(&variable) && !value.is_empty() {
            let value = value.to_string_lossy().into_owned();
            keys.push(Key { variable, value });
        }
    }
    keys
}

/// Redacts what another program said. It may repeat a key that looks like no secret, so known ones go by their value.
pub fn redact_with(message: &str, known: &[String]) -> String {
    redact::text(&remove(message, known)).into_owned()
}

/// Takes out these secrets and the environment's keys, and nothing else.
pub fn remove(message: &str, known: &[String]) -> String {
    let mut secrets = known.to_vec();
    secrets.extend(in_environment().into_iter().map(|key| key.value));
    // One secret may be a part of another.
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    let mut message = message.to_owned();
    for secret in secrets {
        if secret.len() >= SHORTEST_SECRET {
            message = message.replace(&secret, redact::MARKER);
        }
    }
    message
}
