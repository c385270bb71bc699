//! The legs of the tour that point at a big draft, answer an agent, and work in the library's views.

use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Tour;
use crate::{
    pieces::every_50th_line_edited,
    screen::{QUIET, Screen},
    server::Server,
    speed::come_to_rest,
    support::source,
    timing,
};

const QUOTE: &str = "A sentence that stands here once.";

impl Tour<'_> {
    pub(super) fn pointing(&mut self) -> Result<()> {
        let others = self.pending_ids();
        self.sandbox.ok(&with_ids("decline", &others));
        let text = format!("{QUOTE}\n\n{}", self.text);
        let (mut mcp, _) = Server::mcp(&self.sandbox)?;
        let drafts = json!({"drafts": [source("To point at", &text)]});
        mcp.call(tool("propose_drafts", drafts))?;
        let id = self.pending_ids().remove(0);
        come_to_rest(&self.sandbox)?;

        self.time(
            "`note` on a big draft",
            &["note", &id, "--quote", QUOTE, "Why?"],
        )?;
        self.time("`revise --to author`", &["revise", &id, "--to", "author"])?;
        let told = mcp.call(tool("search_drafts", json!({"query": "colossus"})))?;
        self.table
            .add("MCP: a result that brings the note", told.answered);
        let revision = json!({"id": id, "input": {"content": every_50th_line_edited(&text)}});
        let revised = mcp.call(tool("revise_draft", revision))?;
        self.table
            .add("MCP: `revise_draft` every 50th line", revised.answered);
        come_to_rest(&self.sandbox)?;
        self.time("`changes` of that revision", &["changes", &id])?;
        self.time("`revert` one of them", &["revert", &id, "2"])?;
        come_to_rest(&self.sandbox)?;
        self.keys_on_a_revision()?;
        self.time("`decline --reason`", &["decline", &id, "--reason", "No."])?;

        let plan = mcp.call(tool("submit_plan", json!({"plan": text})))?;
        self.table.add(
            "MCP: `submit_plan` a big plan, with no screen",
            plan.answered,
        );
        self.time_on("`accept` the plan", &["accept"], &self.pending_ids())?;
        come_to_rest(&self.sandbox)?;
        self.gate(&text)
    }

    fn pending_ids(&self) -> Vec<String> {
        let ids = self.sandbox.column(&["drafts"], "id");
        ids.iter().map(Value::to_string).collect()
    }

    fn keys_on_a_revision(&mut self) -> Result<()> {
        let mut screen = Screen::open(&self.sandbox)?;
        self.table
            .add("screen: start on that revision", screen.until("change 1/")?);
        let keys = [("unfold", "Z"), ("end of the text", "G"), ("outline", "O")];
        for (name, key) in keys {
            screen.settle(10 * QUIET);
            self.table
                .add(&format!("screen: {name}"), screen.press(key)?);
        }
        screen.press("\x1b")?;
        screen.press("g")?;
        for (name, key, done) in [
            ("take a change back", "X", "Took the change back"),
            ("strike a block", "x", "Struck"),
        ] {
            screen.settle(25 * QUIET);
            screen.press(".")?;
            screen.settle(25 * QUIET);
            self.table
                .add(&format!("screen: {name}"), screen.send(key)?.until(done)?);
        }
        Ok(())
    }

    /// With no terminal and no time to wait, this is all the work before and after a review.
    fn gate(&mut self, text: &str) -> Result<()> {
        let file = self.file("gated.md", format!("Gated.\n\n{text}"));
        let mut gate = self.sandbox.command(&["gate", &file, "--timeout", "0"]);
        gate.env("DRAFTS_TUI_AGENT", "1").stderr(Stdio::null());
        let time = timing::timed(|| {
            let status = gate.status()?;
            ensure!(status.code() == Some(5), "gate ended with {status}");
            Ok(())
        })?;
        self.table.add("`gate` a big text, opened and closed", time);
        Ok(())
    }

    pub(super) fn views(&mut self) -> Result<()> {
        let step = |number: usize| json!({"title": format!("Chore {number}")});
        let steps: Vec<Value> = (0..50 * self.scale).map(step).collect();
        let tree = json!({"kind": "todo", "input": {"title": "Chores", "children": steps}});
        self.sandbox.ok(&with_ids(
            "accept",
            &self.sandbox.propose("chores", &[tree]),
        ));
        come_to_rest(&self.sandbox)?;
        let mut screen = Screen::open(&self.sandbox)?;
        screen.until("")?;
        screen.settle(10 * QUIET);
        screen.press("L")?;
        screen.settle(10 * QUIET);
        self.table
            .add("screen: last of the open todos", screen.press(">")?);
        for (name, key, done) in [
            ("start a todo", "s", "Started"),
            ("move a todo", ")", "Moved"),
            ("tick a todo", " ", "Finished"),
        ] {
            screen.settle(25 * QUIET);
            self.table
                .add(&format!("screen: {name}"), screen.send(key)?.until(done)?);
        }
        for view in ["reading queue", "jobs", "sources"] {
            screen.settle(10 * QUIET);
            self.table
                .add(&format!("screen: view of the {view}"), screen.press("l")?);
        }
        Ok(())
    }
}

fn tool(name: &str, arguments: Value) -> Value {
    json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

fn with_ids<'a>(command: &'a str, ids: &'a [String]) -> Vec<&'a str> {
    let mut words = vec![command];
    words.extend(ids.iter().map(String::as_str));
    words
}
