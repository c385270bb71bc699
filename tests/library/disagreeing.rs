//! Two machines that did different things to one record.

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, source},
    two_machines::{assert_at_rest, with_jam},
};

#[test]
fn a_prune_takes_only_captures_from_the_other_machine() {
    let laptop = Sandbox::new();
    let old = |text: &str| json!({"title": "Page", "content": text, "captured": true, "createdAt": "2020-01-01"});
    laptop.import_lines(&[old("kept"), old("stale")]);
    let desktop = laptop.copy();
    desktop.add("Page", "kept");
    laptop.ok(&["prune", "--yes"]);
    laptop.ok(&["compact", "--yes"]);
    desktop.take_from(&laptop);
    assert_eq!(desktop.column(&["drafts"], "target"), [2]);
    laptop.take_from(&desktop);
    assert_eq!(laptop.contents(), ["kept"]);
    desktop.decide_all("accept");
    assert_at_rest(&laptop, &desktop);

    desktop.ok(&["delete", "1"]);
    laptop.take_from(&desktop);
    assert_eq!(laptop.column(&["drafts"], "target"), [1]);
}

#[test]
fn an_undone_deletion_travels() {
    for is_accepted in [true, false] {
        let (laptop, desktop) = with_jam();
        laptop.ok(&["delete", "1"]);
        desktop.take_from(&laptop);
        if is_accepted {
            desktop.decide_all("accept");
        }
        laptop.ok(&["undo"]);
        laptop.take_from(&desktop);
        desktop.take_from(&laptop);
        for machine in [&laptop, &desktop] {
            assert_eq!(machine.titles(), ["Jam"]);
            assert_eq!(machine.json(&["drafts"]), json!([]));
        }
        assert_at_rest(&laptop, &desktop);
        laptop.ok(&["delete", "1"]);
        assert_has!(desktop.take_from(&laptop), "#1 Jam was deleted");
    }
}

#[test]
fn an_undone_edit_leaves_review() {
    let (laptop, desktop) = with_jam();
    laptop.update(1, json!({"title": "Jelly"}));
    assert_has!(desktop.take_from(&laptop), "1 waiting for review");
    laptop.ok(&["undo"]);
    desktop.take_from(&laptop);
    assert!(!desktop.ok(&["export"]).contains("isDifference"));
}

#[test]
fn a_draft_that_was_revised_on_both_keeps_both_versions() {
    let mut laptop = Sandbox::new();
    laptop.propose("p", &[source("Note", "text")]);
    let mut desktop = laptop.copy();
    for (machine, text) in [(&mut laptop, "laptop"), (&mut desktop, "desktop")] {
        machine.script_model(&[&json!({"drafts": [source("Note", text)]}).to_string()]);
        machine.ok(&["revise", "1", "change it"]);
    }
    for (to, from) in [(&laptop, &desktop), (&desktop, &laptop)] {
        assert_has!(to.take_from(from), "#1 Note was revised on both machines");
    }
    assert_at_rest(&laptop, &desktop);
    for machine in [&laptop, &desktop] {
        machine.ok(&["compact", "--yes"]);
        let inputs = machine.column(&["drafts"], "input");
        assert_eq!(inputs.len(), 2);
        assert_has!(json!(inputs).to_string(), "laptop", "desktop");
    }
    assert_at_rest(&laptop, &desktop);
}

#[test]
fn notes_on_a_draft_add_up_and_a_removed_one_stays_away() {
    let laptop = Sandbox::new();
    laptop.propose("p", &[source("Note", "Friday or Monday")]);
    let desktop = laptop.copy();
    laptop.ok(&["note", "1", "--quote", "Friday", "too soon"]);
    desktop.ok(&["note", "1", "--quote", "Monday", "too late"]);
    desktop.take_from(&laptop);
    laptop.take_from(&desktop);
    assert_at_rest(&laptop, &desktop);
    assert_has!(desktop.ok(&["export"]), "too soon", "too late");

    let database = rusqlite::Connection::open(desktop.data.join("drafts.db")).unwrap();
    assert_eq!(
        database.execute("UPDATE notes SET is_closed = 1", []),
        Ok(2)
    );
    desktop.ok(&["compact", "--yes"]);
    desktop.take_from(&laptop);
    assert_eq!(desktop.json(&["drafts"])[0]["notes"], json!([]));
}
