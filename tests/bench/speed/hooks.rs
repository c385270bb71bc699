//! What a hook adds to an agent's turn: the whole process, from its start to the end of its reply.

use std::{io::Write, process::Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{
    pieces::Piece,
    support::{Sandbox, eventually, todo},
    timing::{Table, median, timed},
};

const PROMPT: &str = "hook: a prompt, with a verdict and top of mind, ms";
const TOOL: &str = "hook: a tool call, with top of mind, ms";
const CAPTURE: &str = "hook: a capture, ms";
const LOCKED: &str = "hook: a capture while the store is locked, ms";
const PAGE: &str = "hook: a capture of a page of 100 KB, ms";
pub const ROWS: [&str; 5] = [PROMPT, TOOL, CAPTURE, PAGE, LOCKED];

const EVENTS: usize = 41;
const PIECES_IN_PAGE: usize = 25;
const SESSION: &str = "01a2d70d-ec50-7350-929e-55f25043e0f0";
const RULE: &str = "Run the tests before you say done";

pub fn measure(sandbox: &Sandbox, pieces: &[Piece], table: &mut Table) -> Result<()> {
    sandbox.ok(&["top-of-mind", "rule", RULE]);
    table.add(PROMPT, median(0..EVENTS, |number| prompt(sandbox, number))?);

    // Codex's hook reads the end of its transcript, so it is the slower of the two here.
    let ended = "{\"type\":\"event_msg\",\"payload\":{\"type\":\"token_count\"}}\n";
    let transcript = sandbox.write("rollout.jsonl", ended.repeat(100_000));
    let tool = |number: usize| {
        let event = json!({
            "hook_event_name": "PostToolUse", "turn_id": number.to_string(), "transcript_path": transcript,
            "tool_name": "Bash", "tool_input": {"command": "cat notes"}, "tool_response": pieces[number].text,
        });
        hook(sandbox, "codex", event, RULE)
    };
    table.add(TOOL, median(0..EVENTS, tool)?);

    let saved_capture = |number: usize| {
        let time = capture(sandbox, pieces, number)?;
        wait_for_spool(sandbox)?;
        Ok(time)
    };
    table.add(CAPTURE, median(0..EVENTS, saved_capture)?);

    let saved_page = |number: usize| {
        let time = capture_page(sandbox, pieces, number)?;
        wait_for_spool(sandbox)?;
        Ok(time)
    };
    table.add(PAGE, median(0..EVENTS, saved_page)?);

    let writer = rusqlite::Connection::open(sandbox.data.join("drafts.db"))?;
    writer.execute_batch("BEGIN IMMEDIATE")?;
    let waiting_capture = |number| capture(sandbox, pieces, number);
    table.add(LOCKED, median(EVENTS..2 * EVENTS, waiting_capture)?);
    drop(writer);
    wait_for_spool(sandbox)
}

fn prompt(sandbox: &Sandbox, number: usize) -> Result<f64> {
    let mut propose = sandbox.command(&["propose", "--json"]);
    propose.env("CODEX_THREAD_ID", SESSION);
    let proposed = assert_cmd::Command::from_std(propose)
        .write_stdin(todo(&format!("Step {number}")).to_string())
        .output()?;
    let id = serde_json::from_slice::<Value>(&proposed.stdout)?[0]["id"].to_string();
    sandbox.ok(&["decline", &id, "--reason", "not now"]);
    let stop = json!({"hook_event_name": "Stop"});
    hook(sandbox, "claude", stop, "")?;
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"});
    hook(sandbox, "claude", event, "not now")
}

fn capture(sandbox: &Sandbox, pieces: &[Piece], number: usize) -> Result<f64> {
    let url = format!("https://example.com/{number}");
    let event = json!({
        "hook_event_name": "PostToolUse", "tool_name": "WebFetch", "tool_input": {"url": url, "prompt": "What does it say?"},
        "tool_response": {"url": url, "code": 200, "result": pieces[number].text},
    });
    hook(sandbox, "claude", event, "")
}

/// Only Codex gives a hook the text of a page.
fn capture_page(sandbox: &Sandbox, pieces: &[Piece], number: usize) -> Result<f64> {
    let parts = pieces.iter().cycle().skip(number * PIECES_IN_PAGE);
    let text: String = parts
        .take(PIECES_IN_PAGE)
        .map(|piece| piece.text.as_str())
        .collect();
    let url = format!("https://example.com/page/{number}");
    let event = json!({
        "hook_event_name": "PostToolUse", "turn_id": "pages", "tool_name": "webrun", "tool_input": {"open": [{"ref_id": url}]},
        "tool_response": [{"type": "input_text", "text": text}],
    });
    hook(sandbox, "codex", event, "")
}

fn wait_for_spool(sandbox: &Sandbox) -> Result<()> {
    let spool = sandbox.data.join("hooks/spool");
    let is_empty = || {
        spool
            .read_dir()
            .is_ok_and(|mut files| files.next().is_none())
    };
    ensure!(eventually(is_empty), "the captures were not saved");
    Ok(())
}

/// Its reply must hold `expected`.
fn hook(sandbox: &Sandbox, client: &str, mut event: Value, expected: &str) -> Result<f64> {
    event["session_id"] = SESSION.into();
    event["cwd"] = json!(sandbox.project);
    let input = event.to_string();
    let mut command = sandbox.command(&["hook", client]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    timed(|| {
        let mut child = command.spawn()?;
        let stdin = child.stdin.take();
        stdin.context("no stdin")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(complaint.is_empty(), "the hook failed: {complaint}");
        let reply = String::from_utf8_lossy(&output.stdout);
        ensure!(reply.contains(expected), "the hook replied {reply:?}");
        Ok(())
    })
}
