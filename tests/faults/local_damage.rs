//! One damaged text or row is named, and stops nothing else.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path, source},
};

fn execute(sandbox: &Sandbox, sql: &str) {
    let database = Connection::open(sandbox.data.join("drafts.db")).unwrap();
    assert_eq!(database.execute(sql, []).unwrap(), 1);
}

/// A text this short is stored as it is.
fn flip_a_bit_in(sandbox: &Sandbox, text: &str) {
    let database = sandbox.data.join("drafts.db");
    let mut bytes = fs::read(&database).unwrap();
    let places: Vec<usize> = memchr::memmem::find_iter(&bytes, text).collect();
    assert!(!places.is_empty());
    for at in places {
        bytes[at] ^= 1;
    }
    fs::write(&database, bytes).unwrap();
}

/// Each harms #2, which is `note 1`.
const HARMS: [fn(&Sandbox); 6] = [
    |sandbox| flip_a_bit_in(sandbox, "larder note 1"),
    |sandbox| execute(sandbox, "DELETE FROM texts WHERE id = 2"),
    |sandbox| execute(sandbox, "UPDATE texts SET size = -1 WHERE id = 2"),
    |sandbox| execute(sandbox, "UPDATE items SET kind = 'recipe' WHERE id = 2"),
    |sandbox| {
        execute(
            sandbox,
            "UPDATE items SET fields = CAST(x'7bff' AS TEXT) WHERE id = 2",
        )
    },
    |sandbox| execute(sandbox, "UPDATE items SET revision = 'x' WHERE id = 2"),
];

#[test]
fn the_rest_works_and_the_damaged_item_can_be_deleted() {
    for harm in HARMS {
        let sandbox = Sandbox::with_notes(4);
        harm(&sandbox);
        let exported = sandbox.run(&["export"]);
        assert_eq!(exported.stdout.lines().count(), 3);
        assert_has!(exported.fails(), "#2 is damaged");
        assert_has!(
            sandbox.fails(&["export", "1", "2", "--to", "out"]),
            "#2 is damaged"
        );
        assert!(sandbox.project.join("out/1-note-0.md").exists());
        assert_has!(
            sandbox.fails(&["--json", "show", "2"]),
            "#2 is damaged",
            "\"damaged\""
        );
        assert_has!(sandbox.run(&["doctor"]).stdout, "#2 is damaged");
        assert_has!(sandbox.ok(&["list"]), "note 0", "note 3");
        sandbox.ok(&["stats"]);
        assert_eq!(sandbox.titles(&["search", "larder"]).len(), 3);
        for args in [&["reindex"][..], &["compact", "--yes"]] {
            let ran = sandbox.run(args);
            assert_has!(ran.stderr, "#2 is damaged");
            ran.ok();
        }
        assert_eq!(sandbox.titles(&["search", "larder"]).len(), 3);
        assert_eq!(sandbox.run(&["delete", "2"]).stderr, "");
        sandbox.ok(&["export"]);
        sandbox.ok(&["compact", "--yes"]);
        sandbox.assert_whole();
    }
}

#[test]
fn a_backup_mends_the_damaged_item() {
    for harm in HARMS {
        let sandbox = Sandbox::with_notes(4);
        let backup = sandbox.write("backup.jsonl", sandbox.ok(&["export"]));
        harm(&sandbox);
        sandbox.ok(&["reindex"]);
        let ran = sandbox.run(&["import", path(&backup)]);
        assert_eq!(
            (&*ran.stdout, &*ran.stderr),
            ("Imported 0, 1 updated, 3 already here\n", "")
        );
        assert_eq!(sandbox.json(&["show", "2"])["content"], "larder note 1");
        sandbox.assert_whole();
    }
}

#[test]
fn an_older_backup_gives_its_text_to_a_damaged_item_and_leaves_the_newer_title() {
    let sandbox = Sandbox::with_notes(1);
    let backup = sandbox.write("backup.jsonl", sandbox.ok(&["export"]));
    let input = json!({"title": "Newer", "content": "quokka"});
    sandbox.propose(
        "p",
        &[json!({"kind": "source", "op": "update", "target": 1, "input": input})],
    );
    sandbox.ok(&["accept", "2"]);
    flip_a_bit_in(&sandbox, "quokka");
    sandbox.ok(&["import", path(&backup)]);
    let item = sandbox.json(&["show", "1"]);
    assert_eq!(
        [&item["title"], &item["content"]],
        ["Newer", "larder note 0"]
    );
}

#[test]
fn list_names_a_row_of_an_unknown_kind() {
    let sandbox = Sandbox::with_notes(2);
    execute(&sandbox, "UPDATE items SET kind = 'recipe' WHERE id = 2");
    let listed = sandbox.run(&["list"]);
    assert_has!(listed.stderr, "#2 is damaged");
    assert_has!(listed.ok(), "note 0");
}

#[test]
fn a_damaged_draft_is_never_accepted_and_can_be_got_rid_of() {
    let sandbox = Sandbox::new();
    let todo = json!({"kind": "todo", "input": {"title": "Torn", "description": "quokka"}});
    sandbox.propose("p", &[todo, source("Odd", "text"), source("Whole", "more")]);
    flip_a_bit_in(&sandbox, "quokka");
    execute(&sandbox, "UPDATE drafts SET kind = 'recipe' WHERE id = 2");
    assert_has!(sandbox.ok(&["drafts"]), "Torn", "Whole");
    assert_has!(sandbox.ok(&["show", "1"]), "damaged");
    assert_has!(
        sandbox.fails(&["accept", "--force", "1", "2"]),
        "#1 was not accepted",
        "#2 is damaged"
    );
    let exported = sandbox.run(&["export"]);
    assert_eq!(exported.stdout.lines().count(), 1);
    assert_has!(exported.fails(), "#1, #2 are damaged");
    sandbox.ok(&["decline", "1"]);
    sandbox.ok(&["delete", "2"]);
    assert_eq!(sandbox.ok(&["export"]).lines().count(), 1);
}

#[test]
fn the_only_item_is_named_when_it_is_damaged() {
    let sandbox = Sandbox::with_notes(1);
    execute(&sandbox, "UPDATE items SET kind = 'recipe'");
    for args in [
        &["list"][..],
        &["search", "larder"],
        &["stats"],
        &["reindex"],
        &["compact", "--yes"],
    ] {
        assert_has!(sandbox.run(args).stderr, "#1 is damaged");
    }
}

#[test]
fn a_damaged_uid_count_or_link_stops_neither_export_nor_import() {
    let harms = [
        "UPDATE files SET move_key = 'x' WHERE item = 1",
        "INSERT INTO replaced_values VALUES (1, 'x', 1)",
        "UPDATE ids SET uid = x'ff' WHERE id = 1",
        "UPDATE files SET item = 'x' WHERE item = 1",
        "INSERT INTO replaced_values VALUES ('x', 1, 1)",
    ];
    for (number, harm) in harms.into_iter().enumerate() {
        let sandbox = Sandbox::new();
        let notes = [sandbox.write("a.md", "one"), sandbox.write("b.md", "two")];
        let import = ["import", path(&notes[0]), path(&notes[1])];
        sandbox.ok(&import);
        execute(&sandbox, harm);
        let exported = sandbox.run(&["export"]);
        assert_eq!(exported.stdout.lines().count(), 2, "{harm}");
        // The last two have lost the id that would be named.
        if number < 3 {
            assert_has!(exported.fails(), "#1 is damaged");
        }
        assert_eq!(sandbox.ok(&import), "Imported 0, 2 already here\n");
        sandbox.ok(&["compact", "--yes"]);
        sandbox.ok(&["export"]);
    }
}

#[test]
fn a_damaged_note_on_a_draft_does_not_stop_an_export() {
    let sandbox = Sandbox::new();
    sandbox.propose("plan", &[crate::support::todo("The plan")]);
    sandbox.ok(&["note", "1", "--quote", "plan", "why?"]);
    execute(&sandbox, "UPDATE notes SET start = 'x'");
    let ran = sandbox.run(&["export"]);
    assert!(ran.stdout.contains("The plan"));
    assert!(ran.fails().contains("#1"));
}
