//! A store that version 0.1.0 left in the middle of a review. Never write it again.
//!
//! Items: #1 Jam, #2 Buy sugar (with an unsaved edit), #3 Pickles, and #9 Chutney, which was deleted last.
//! Pending: #4 with three revisions, #5 on #1, #6 on #3 (which #8 has changed since), and #7 with an unsent correction.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, path},
};

pub fn open() -> Sandbox {
    let sandbox = Sandbox::new();
    let store = include_bytes!("../fixtures/reviewed-0.1.0.db");
    sandbox.write("data/drafts.db", store);
    sandbox
}

#[test]
fn the_undo_log_goes_on_where_it_stopped() {
    let sandbox = open();
    for action in ["delete of #9", "add of #9", "accept of #8", "edit of #4"] {
        assert_has!(sandbox.ok(&["undo", "--yes"]), action);
    }
    assert_eq!(sandbox.json(&["show", "3"])["content"], "Salt them.");
    assert_eq!(sandbox.json(&["show", "4"])["title"], "Label the jars");
}

#[test]
fn history_tells_an_undone_action_from_its_undo() {
    let sandbox = open();
    let history = ["history", "7"];
    assert_eq!(
        sandbox.column(&history, "action"),
        ["propose", "decline", "undo"]
    );
    assert_eq!(sandbox.column(&history, "undone"), [false, true, false]);
}

#[test]
fn each_revision_belongs_to_the_action_that_added_it() {
    let sandbox = open();
    let history = ["history", "4"];
    assert_eq!(
        sandbox.column(&history, "action"),
        ["propose", "revise", "edit"]
    );
    assert_eq!(sandbox.column(&history, "revision"), [1, 2, 3]);
    assert_eq!(
        sandbox.column(&history, "correction"),
        [Value::Null, json!("say what"), json!("edited by hand")]
    );
}

#[test]
fn a_pending_update_is_a_conflict_only_if_it_was_one() {
    let sandbox = open();
    assert_has!(
        sandbox.fails(&["accept", "6"]),
        "#3 has changed",
        "(content)"
    );
    sandbox.ok(&["accept", "5"]);
    assert_eq!(sandbox.json(&["show", "1"])["title"], "Plum jam");
}

#[test]
fn an_unsent_correction_is_still_there() {
    assert_has!(open().ok(&["show", "7"]), "mention the floor", "not sent");
}

#[test]
fn an_unsaved_edit_opens_again() {
    let mut sandbox = open();
    let script = "#!/bin/sh\ncp \"$1\" ~/offered; sed 's/half done/done/' ~/offered > \"$1\"\n";
    let editor = sandbox.write("editor", script);
    std::fs::set_permissions(&editor, PermissionsExt::from_mode(0o700)).unwrap();
    sandbox.set("EDITOR", path(&editor));
    let saved = sandbox.json(&["edit", "2", "--resume"]);
    assert_eq!(
        [&saved["title"], &saved["status"]],
        ["Buy more sugar", "done"]
    );
    assert_eq!(
        std::fs::read_to_string(sandbox.home.join("offered")).unwrap(),
        "title: Buy more sugar\ntags: \nstatus: half done\nparentId: \n---\n\n"
    );
}
