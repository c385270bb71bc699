//! Redaction, import, export and upkeep, on the real binary.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod disk;
mod export;
mod import;
mod leaks;
mod old_store;
mod secrets;
mod upkeep;

use serde_json::Value;
use support::Sandbox;

impl Sandbox {
    /// Saves a source, and gives its id.
    #[track_caller]
    fn add(&self, title: &str, content: &str) -> String {
        self.json(&["add", "--title", title, "--text", content])["id"].to_string()
    }

    #[track_caller]
    fn import_lines(&self, lines: &[Value]) -> Value {
        serde_json::from_str(
            &self
                .run_with(&["import", "--json", "-"], json_lines(lines))
                .ok(),
        )
        .unwrap()
    }

    fn titles(&self) -> Vec<Value> {
        self.column(&["list"], "title")
    }

    /// Every item and pending draft, whole.
    fn records(&self) -> Vec<Value> {
        self.ok(&["export"])
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
