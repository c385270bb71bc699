//! People are shown labels and local times, and JSON keeps its names.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path, todo},
};

/// One item of each kind, with every field that has a stored name or a time. They are #1 to #5.
fn home_in_tokyo() -> Sandbox {
    let mut home = Sandbox::new();
    home.set("TZ", "Asia/Tokyo");
    let create = |kind, input| json!({"kind": kind, "input": input});
    let read = "2020-03-01T09:00:07Z";
    let operations = [
        create(
            "source",
            json!({"title": "s", "content": "c", "sourceUrl": "https://example.org"}),
        ),
        create(
            "bookmark",
            json!({"title": "b", "url": "example.org", "mediaType": "watch", "consumedAt": read}),
        ),
        create(
            "job",
            json!({"title": "j", "prompt": "p", "runAt": "2040-03-01T09:00:00Z", "timeZone": "Europe/Berlin"}),
        ),
        create(
            "todo",
            json!({"title": "t", "status": "done", "children": [{"title": "u", "status": "in_progress"}]}),
        ),
    ];
    home.propose("", &operations);
    home
}

/// Makes the editor a `sed` script, which also keeps the form that it was given.
fn edit_with(home: &mut Sandbox, script: &str) {
    let program = format!("#!/bin/sh\ncp \"$1\" ~/form; sed '{script}' ~/form > \"$1\"\n");
    let editor = home.write("editor", program);
    std::fs::set_permissions(&editor, PermissionsExt::from_mode(0o700)).unwrap();
    home.set("EDITOR", path(&editor));
}

#[test]
fn no_stored_name_or_timestamp_is_printed() {
    let mut home = home_in_tokyo();
    edit_with(&mut home, "");
    let mut shown = home.ok(&["show", "4"]);
    home.ok(&["accept", "1", "2", "3", "4"]);
    for id in ["1", "2", "3", "4", "5"] {
        shown += &home.ok(&["show", id]);
        home.ok(&["edit", id]);
        shown += &std::fs::read_to_string(home.home.join("form")).unwrap();
    }
    for command in [
        &["search"][..],
        &["stats"],
        &["list"],
        &["job", "list"],
        &["add", "--help"],
        &["search", "--help"],
    ] {
        shown += &home.ok(command);
    }
    shown += &home.fails(&["todo", "add", "x", "--under", "99"]);
    shown += &home.fails(&["todo", "move", "4", "--under", "5"]);
    home.ok(&["bundle", "Brief", "1"]);
    shown += &home.ok(&["show", "6"]);

    let stored = "user_source in_progress sourceType sourceUrl parentId mediaType inQueue consumedAt runAt timeZone maxRuns children consumed";
    for name in stored.split(' ').chain(["T09:00", "Z\n"]) {
        assert!(!shown.contains(name), "{name} is in:\n{shown}");
    }
    assert_has!(
        shown,
        "type: note",
        "status: in progress",
        "under: #99 was not found"
    );
    assert_has!(
        shown,
        "read at: 2020-03-01 18:00",
        "run at: 2040-03-01 10:00"
    );
    assert_eq!(home.json(&["show", "1"])["sourceType"], "user_source");
}

#[test]
fn the_form_reads_labels_and_local_times_and_leaves_the_rest_exact() {
    let mut home = home_in_tokyo();
    home.ok(&["accept", "1", "2", "3", "4"]);
    edit_with(
        &mut home,
        "s/^type: note/type: Web search/; s/^url: .*/sourceUrl: https:..x/",
    );
    let source = home.json(&["edit", "1"]);
    assert_eq!(
        [&source["sourceType"], &source["sourceUrl"]],
        ["web_search", "https:..x"]
    );

    edit_with(&mut home, "s/^title: b/title: c/");
    assert_eq!(
        home.json(&["edit", "2"])["consumedAt"],
        "2020-03-01T09:00:07Z"
    );
    edit_with(&mut home, "s/18:00/19:30/; s/10:00/11:00/");
    assert_eq!(
        home.json(&["edit", "2"])["consumedAt"],
        "2020-03-01T10:30:00Z"
    );
    assert_eq!(home.json(&["edit", "3"])["runAt"], "2040-03-01T10:00:00Z");

    edit_with(&mut home, "s/11:00/noon/");
    assert_has!(home.fails(&["edit", "3"]), "run at: write a time such as");
}

#[test]
fn a_time_in_the_form_is_read_in_the_zone_that_the_form_names() {
    let mut home = home_in_tokyo();
    edit_with(&mut home, "s,Europe/Berlin,Asia/Tokyo,");
    let draft = home.json(&["edit", "3"]);
    assert_eq!(draft["input"]["runAt"], "2040-03-01T01:00:00Z");

    home.ok(&["accept", "3"]);
    edit_with(&mut home, "s,Asia/Tokyo,UTC,");
    assert_eq!(home.json(&["edit", "3"])["runAt"], "2040-03-01T10:00:00Z");

    let update = json!({"kind": "job", "op": "update", "target": 3, "input": {"title": "k"}});
    let id = &home.propose("", &[update])[0];
    edit_with(&mut home, "s,^time zone:.*,time zone:,");
    home.ok(&["edit", id]);
    home.ok(&["accept", id]);
    assert_eq!(home.json(&["show", "3"])["runAt"], "2040-03-01T01:00:00Z");
}

#[test]
fn a_person_is_told_the_step_and_a_script_the_field() {
    let mut home = home_in_tokyo();
    edit_with(&mut home, "s/^  - u/  - u\\n    - v\\n    - /");
    assert_has!(
        home.fails(&["edit", "4"]),
        "error: step 1.2: title: must not be empty"
    );
    let blank = json!({"kind": "todo", "input": {"title": "t", "children": [{"title": ""}]}});
    assert_has!(
        home.run_with(&["propose"], blank.to_string()).fails(),
        "children[0].title"
    );
}

#[test]
fn a_person_is_told_which_item_is_wrong_and_a_script_the_field() {
    let home = home_in_tokyo();
    home.ok(&["accept", "1", "2"]);
    let wrong_kind = "error: #2 is a bookmark, not a todo\n";
    assert_eq!(home.fails(&["todo", "done", "2"]), wrong_kind);
    assert_eq!(home.fails(&["todo", "list", "2"]), wrong_kind);
    assert_has!(home.fails(&["job", "history", "2"]), "not a job");
    let wrong = json!({"kind": "todo", "op": "delete", "target": 2});
    assert_has!(
        home.run_with(&["propose"], wrong.to_string()).fails(),
        "target: #2 is a bookmark"
    );

    let id = &home.propose(
        "",
        &[json!({"kind": "source", "op": "delete", "target": 1})],
    )[0];
    home.ok(&["delete", "1"]);
    assert_has!(
        home.fails(&["accept", id]),
        "cannot be applied: #1 was deleted"
    );
}

#[test]
fn the_model_is_told_the_field_and_the_person_its_label() {
    let mut home = Sandbox::new();
    let orphan = json!({"kind": "todo", "input": {"title": "x", "parentId": 999}});
    let only = json!({"drafts": [orphan]}).to_string();
    let mixed = json!({"drafts": [orphan, todo("y")]}).to_string();
    home.script_model(&[&only, &only, &mixed, &mixed]);
    assert_has!(
        home.fails(&["ai", "plan"]),
        "(x): under: #999 was not found"
    );
    assert_has!(home.prompt(2), "parentId: #999");
    assert_has!(
        home.run(&["ai", "plan"]).stderr,
        "Left out as invalid: draft 1 (x): under: #999"
    );
}

#[test]
fn a_todo_that_is_not_started_is_to_do_and_still_pending_to_scripts() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "t"]);
    assert_has!(home.ok(&["search", "status:pending"]), "(todo, to do)");
    for typed in ["to do", "pending"] {
        home.ok(&["todo", "start", "1"]);
        edit_with(&mut home, &format!("s/in progress/{typed}/"));
        assert_eq!(home.json(&["edit", "1"])["status"], "pending");
    }
}
