//! Redaction, import, export and upkeep, on the real binary.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod disagreeing;
mod disk;
mod early_imports;
mod export;
mod following;
mod import;
mod leaks;
mod merging;
mod moving;
mod nothing_lost;
mod old_store;
mod secrets;
mod two_machines;
mod upkeep;

use serde_json::{Value, json};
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
            .filter(|record: &Value| record.get("deleted").is_none())
            .collect()
    }

    /// The text of each source.
    fn contents(&self) -> Vec<Value> {
        let records = self.records();
        records
            .iter()
            .filter_map(|record| record.get("content").cloned())
            .collect()
    }

    /// Changes a source, through a draft.
    #[track_caller]
    fn update(&self, id: i64, input: Value) {
        let update = json!({"kind": "source", "op": "update", "target": id, "input": input});
        self.ok(&["accept", &self.propose("p", &[update])[0]]);
    }
}

fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
