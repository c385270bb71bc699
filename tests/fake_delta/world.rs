//! The fake's state between runs, which the tests read and edit through the same types.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Deserialize, Serialize)]
pub struct World {
    pub identity: Identity,
    /// `signed_in`, `signed_out`, or anything else for undetermined.
    pub account: String,
    /// Each id, and whether it is the current one.
    pub organizations: Vec<(String, bool)>,
    pub offline: bool,
    pub upload_error: Option<String>,
    /// Answers `duplicate` to an old number with new content. Which of the two the real CLI does is unknown.
    pub lenient_resends: bool,
    pub multi_line_json: bool,
    pub has_db: bool,
    pub failure_exit_code: u8,
    pub threads: Vec<Thread>,
    /// Each is used up by the next call of its command, such as `thread append`.
    pub faults: Vec<(String, Fault)>,
    /// What a correct client never does.
    pub violations: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Identity {
    Contract(u32, u32),
    TooOld,
    GitDelta,
}

/// The command does its work, or stores `after` records if it is an append, and then goes wrong.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Fault {
    pub after: usize,
    pub then: Mishap,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Mishap {
    /// Prints the receipts so far, then this error.
    Error {
        code: String,
        retryable: bool,
        retry_after_ms: Option<u64>,
    },
    /// Exits with 1 and prints nothing.
    Die,
    /// Exits with 2 and a complaint on stderr, before any work.
    UsageError,
    /// Exits without reading stdin or doing any work.
    DieAtOnce,
    /// Prints nothing until it is killed or its caller is.
    Hang,
    /// Exits with 0 after printing something that is not JSON.
    Garbage,
    /// Prints the receipts so far and exits with 0.
    Stop,
    /// Does the work, and prints this field under another name.
    Rename(String),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Thread {
    pub id: String,
    pub source: String,
    pub external_id: String,
    pub organization: Option<String>,
    pub visibility: Option<String>,
    pub summary: Option<String>,
    pub archived: bool,
    /// An error code that every append fails with, such as `reload_required`.
    pub refusal: Option<String>,
    /// The envelopes, in order.
    pub records: Vec<Value>,
    /// The sequence numbers that were used up without storing anything.
    pub fenced: Vec<u64>,
    pub running_turn: Option<u64>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Call {
    pub arguments: Vec<String>,
    pub stdin: String,
}

impl Default for World {
    fn default() -> Self {
        Self {
            identity: Identity::Contract(8, 12),
            account: "signed_in".into(),
            organizations: vec![("org_other".into(), false), ("org_current".into(), true)],
            offline: false,
            upload_error: None,
            lenient_resends: false,
            multi_line_json: false,
            has_db: true,
            failure_exit_code: 2,
            threads: Vec::new(),
            faults: Vec::new(),
            violations: Vec::new(),
        }
    }
}

/// The state lies beside the link that the fake is run through, so it needs no environment.
pub fn folder_of(program: &Path) -> PathBuf {
    program.with_extension("state")
}

impl World {
    pub fn load(folder: &Path) -> Self {
        serde_json::from_slice(&fs::read(folder.join("world.json")).unwrap()).unwrap()
    }

    /// Replaces the file whole, since the fake may be killed at any point.
    pub fn save(&self, folder: &Path) {
        fs::write(folder.join("world.new"), serde_json::to_vec(self).unwrap()).unwrap();
        fs::rename(folder.join("world.new"), folder.join("world.json")).unwrap();
    }

    pub fn edit<T>(folder: &Path, change: impl FnOnce(&mut Self) -> T) -> T {
        let lock = File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();
        let mut world = Self::load(folder);
        let result = change(&mut world);
        world.save(folder);
        // A process forked meanwhile by another test holds a copy of the descriptor, so closing is not enough.
        lock.unlock().unwrap();
        result
    }
}

impl Thread {
    /// The `update` of every stored record.
    pub fn updates(&self) -> impl Iterator<Item = &Value> {
        let is_stored = |record: &&Value| {
            !self
                .fenced
                .iter()
                .any(|sequence| record["sequence"] == *sequence)
        };
        self.records
            .iter()
            .filter(is_stored)
            .map(|record| &record["update"])
    }

    pub fn title(&self) -> Option<&str> {
        self.updates()
            .filter(|update| update["sessionUpdate"] == "session_info_update")
            .last()?["title"]
            .as_str()
    }

    /// The messages and tool calls as a reader sees them: a reused id replaces a message and merges into a call.
    pub fn entries(&self) -> Vec<Value> {
        let mut entries: Vec<Value> = Vec::new();
        for update in self.updates() {
            let Some(key) = ["messageId", "toolCallId"]
                .into_iter()
                .find(|key| update[key].is_string())
            else {
                continue;
            };
            match entries.iter_mut().find(|entry| entry[key] == update[key]) {
                Some(entry) => entry
                    .as_object_mut()
                    .unwrap()
                    .extend(update.as_object().unwrap().clone()),
                None => entries.push(update.clone()),
            }
        }
        entries
    }

    /// One line an entry: `user: …`, `agent: …`, `thought: …` or `tool NAME STATUS: OUTPUT`.
    pub fn lines(&self) -> Vec<String> {
        let line = |entry: &Value| {
            let field = |name: &str| entry[name].as_str().unwrap_or_default();
            let label = match field("sessionUpdate") {
                "user_message" => "user".to_owned(),
                "agent_message" => "agent".to_owned(),
                "agent_thought" => "thought".to_owned(),
                _ => format!("tool {} {}", field("name"), field("status")),
            };
            format!("{label}: {}", text_of(entry))
        };
        self.entries().iter().map(line).collect()
    }
}

pub fn text_of(entry: &Value) -> String {
    let blocks = entry["content"].as_array().into_iter().flatten();
    blocks
        .filter_map(|block| block["text"].as_str().or(block["content"]["text"].as_str()))
        .collect()
}
