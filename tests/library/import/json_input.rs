//! JSON given to `import` and `propose` in other layouts than one object a line, and input that never ends.

use std::{io::Write, process::Stdio, thread};

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, source},
};

fn layouts(first: &Value, second: &Value) -> [String; 5] {
    let list = json!([first, second]);
    [
        list.to_string(),
        format!("\u{feff}{list:#}\n"),
        format!("[\n{first},\n\n{second}\n]"),
        format!("{first:#}\n{second:#}\n"),
        format!("{first}\r{second}\r"),
    ]
}

#[test]
fn a_list_is_imported_in_any_layout() {
    let first = json!({"title": "A", "content": "one"});
    let second = json!({"title": "B", "content": "two"});
    for json in layouts(&first, &second) {
        let sandbox = Sandbox::new();
        sandbox.run_with(&["import", "-"], json).ok();
        assert_eq!(sandbox.titles(), ["A", "B"]);
    }
}

#[test]
fn a_list_is_proposed_in_any_layout() {
    for json in layouts(&source("A", "one"), &source("B", "two")) {
        let sandbox = Sandbox::new();
        sandbox.run_with(&["propose"], json).ok();
        assert_eq!(sandbox.column(&["drafts"], "title"), ["A", "B"]);
    }
}

#[test]
fn a_fault_in_a_list_is_named_by_its_entry_or_line() {
    let sandbox = Sandbox::new();
    let list = json!([source("A", "one"), {"kind": "nothing"}]);
    let complaint = sandbox.run_with(&["propose"], list.to_string()).fails();
    assert_has!(complaint, "nothing was stored", "entry 2");
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    let torn = "[\n\n{\"title\": \"A\" \"content\": \"one\"}\n]";
    let complaint = sandbox.run_with(&["import", "-"], torn).fails();
    assert_has!(complaint, "not valid JSON", "line 3");
}

/// Feeds the command `start` and then `piece` for as long as it reads, and gives its complaint.
fn refusal_of_endless(sandbox: &Sandbox, arguments: &[&str], start: &str, piece: &str) -> String {
    let mut child = sandbox
        .command(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(start.as_bytes()).unwrap();
    let pieces = piece.repeat(65_536 / piece.len() + 1);
    let feeder = thread::spawn(move || while stdin.write_all(pieces.as_bytes()).is_ok() {});
    let output = child.wait_with_output().unwrap();
    feeder.join().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn endless_input_is_refused_with_its_limit() {
    let sandbox = Sandbox::new();
    let large = format!("{}\n", source("A", &"word ".repeat(200_000)));
    let propose = &["propose"][..];
    let import = &["import", "-"][..];
    for (arguments, start, piece, limit) in [
        (propose, "", "x", "100 MiB"),
        (propose, "", "\n", "100000 lines"),
        (propose, "", &*large, "100 MiB"),
        (import, "", "x", "100 MiB"),
        (import, &*"not JSON\n".repeat(20), "\n", "1000000 lines"),
        (import, "[\n", &*large, "100 MiB"),
    ] {
        assert_has!(refusal_of_endless(&sandbox, arguments, start, piece), limit);
    }
    assert_eq!(sandbox.records(), [] as [Value; 0]);
}

#[test]
fn endless_answers_end_a_plain_review() {
    let sandbox = Sandbox::new();
    sandbox.propose("p", &[source("A", "one")]);
    let review = ["review", "--plain"];
    assert_has!(refusal_of_endless(&sandbox, &review, "", "y"), "1 MiB");
    assert_has!(
        refusal_of_endless(&sandbox, &review, "", "y\n"),
        "100 lines"
    );
    assert_eq!(sandbox.column(&["drafts"], "title"), ["A"]);
}
