//! People are shown labels and local times, and JSON keeps its names.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path},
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

    let stored = "user_source in_progress sourceType sourceUrl parentId mediaType inQueue consumedAt runAt timeZone maxRuns";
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
        "consumed at: 2020-03-01 18:00",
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
