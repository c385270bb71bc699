//! The whole loop in pi: it proposes, hears the verdicts unasked, and revises in place.

use serde_json::json;

use crate::{
    assert_has,
    harness::Pi,
    server::{bash, call, say},
    support::{PROGRAM, source, todo},
    top_of_mind::assert_keeps_cache,
};

const NEWS: &str = "<draft_verdicts>";

#[test]
#[ignore = "needs Node 22 and pi"]
fn it_proposes_hears_a_note_and_a_decline_revises_in_place_and_hears_the_accept() {
    let pi = Pi::new();
    pi.ok(&["top-of-mind", "--global", "prompt", "Label every jar."]);
    let drafts = json!([source("Jam", "Boil for ten minutes."), todo("Sell the jam")]);
    let revision = json!({"id": "1", "input": {"content": "Boil for twenty minutes."}});
    pi.model.will([
        call("propose_drafts", json!({"drafts": drafts})),
        say("Proposed."),
        call("revise_draft", revision),
        say("Revised."),
        say("Good."),
        call("propose_drafts", json!({"drafts": [todo("Sell jam")]})),
        say("Oh."),
    ]);
    pi.print(&["make jam"]);
    pi.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    pi.ok(&["revise", "1", "--to", "author"]);
    pi.ok(&["decline", "2", "--reason", "we give it away"]);

    assert_eq!(pi.print(&["-c", "go ahead"]).stdout, "Revised.\n");
    assert_has!(
        pi.model.requests()[2].0,
        "Sent back #1",
        "too short",
        "Declined #2 Sell the jam: we give it away"
    );
    assert_eq!(pi.column(&["drafts"], "id"), [1]);
    let draft = pi.json(&["show", "1"]);
    assert_eq!(draft["input"]["content"], "Boil for twenty minutes.");
    assert_eq!(draft["notes"][0]["answeredBy"], 2);

    pi.ok(&["accept", "1"]);
    pi.print(&["-c", "and now?", "anything else?"]);
    let requests = pi.model.requests();
    assert_has!(requests[4].0, "Accepted #1 Jam");
    assert_has!(requests[6].tool_results().last().unwrap(), "much like #2");
    let copies: Vec<usize> = requests.iter().map(|one| one.count(NEWS)).collect();
    assert_eq!(copies, [0, 0, 1, 1, 2, 2, 2]);
    assert_keeps_cache(&requests);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_verdict_during_a_run_joins_its_next_call() {
    let pi = Pi::new();
    pi.model.will([
        call("propose_drafts", json!({"drafts": [todo("Buy jars")]})),
        // It stands for the person, who is at another terminal.
        bash(&format!(
            "env -u PI_SESSION_ID '{PROGRAM}' accept 1 >/dev/null"
        )),
        bash("true"),
        say("Done."),
        say("Again."),
    ]);
    assert_eq!(pi.print(&["one"]).stdout, "Done.\n");
    pi.print(&["-c", "two"]);
    let requests = pi.model.requests();
    let copies: Vec<usize> = requests
        .iter()
        .map(|one| one.count("Accepted #1"))
        .collect();
    assert_eq!(copies, [0, 0, 1, 1, 1]);
    assert_keeps_cache(&requests);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn arguments_reach_the_tools_as_the_model_meant_them() {
    let pi = Pi::new();
    let described = json!({"title": "Buy jars", "description": "Ten of them."});
    pi.propose("", &[json!({"kind": "todo", "input": described})]);
    pi.ok(&["accept", "1"]);
    let clear = json!({"kind": "todo", "op": "update", "target": 1, "input": {"description": null, "parentId": null}});
    let note = json!({"title": "Gate", "content": "It squeaks.", "sourceType": "user_source", "tags": r#"["yard","oil"]"#});
    pi.model.will([
        call("propose_drafts", json!({"drafts": [clear]})),
        call("save_draft", note),
        call("search_drafts", json!({"query": "", "limit": "1"})),
        say("Done."),
    ]);
    pi.print(&["go"]);
    let last = pi.model.last();
    assert_has!(last.tool_results()[0], "#2 update");
    assert_has!(last.tool_results()[2], "1 of 3");
    pi.ok(&["accept", "2"]);
    assert!(!pi.ok(&["show", "1"]).contains("Ten of them."));
    assert_eq!(
        pi.json(&["show", "3"])["input"]["tags"],
        json!(["yard", "oil"])
    );
}
