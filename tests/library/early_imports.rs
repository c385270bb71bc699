//! Repeating an import that version 0.1.0 made.
//!
//! The fixture is a store that 0.1.0 wrote when it imported [`NOTES`] and then deleted `unwanted`. Never write it again.

use std::path::PathBuf;

use rusqlite::{Connection, params};
use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path},
};

/// Where the notes were.
const FOLDER: &str = "/tmp/larder/notes";

const NOTES: [(&str, &str); 6] = [
    ("a.md", "---\ntitle: Call the plumber\n---\nDone.\n"),
    ("b.md", "---\ntitle: Renew the passport\n---\nDone.\n"),
    (
        "post.md",
        "+++\ntitle = \"A walk\"\ndate = 2014-04-21\n+++\nUphill.\n",
    ),
    ("runbook.md", "# Runbook\nRestart it.\n"),
    ("same.md", "Unchanged.\n"),
    ("unwanted.md", "+++\ntitle = \"Unwanted\"\n+++\nGone.\n"),
];

fn fingerprint(file: &str, title: &str, text: &str) -> Vec<u8> {
    let text_hash = blake3::hash(text.as_bytes()).to_string();
    let parts = [file, &text_hash, title, "", ""].join("\0");
    blake3::hash(parts.as_bytes()).as_bytes()[..16].to_vec()
}

/// Writes a note, and adds the rows that 0.1.0 wrote when it imported that and redacted nothing.
fn import_early(sandbox: &Sandbox, title: &str, text: &str) -> PathBuf {
    let file = sandbox.write(&format!("notes/{title}.md"), text);
    let database = Connection::open(sandbox.data.join("drafts.db")).unwrap();
    let hash = blake3::hash(text.as_bytes());
    let body = params![
        &hash.as_bytes()[..20],
        text.len(),
        zstd::bulk::compress(text.as_bytes(), 0).unwrap()
    ];
    database
        .execute("INSERT INTO texts VALUES (NULL, ?, ?, ?)", body)
        .unwrap();
    let text_id = database.last_insert_rowid();
    database
        .execute("INSERT INTO ids DEFAULT VALUES", [])
        .unwrap();
    let id = database.last_insert_rowid();
    let item = "INSERT INTO items SELECT ?, kind, json_set(fields, '$.title', ?), ?, parent, NULL, captured, url,
        revision, created_at, updated_at, project, folder, session, session_name, model FROM items WHERE id = 4";
    database.execute(item, params![id, title, text_id]).unwrap();
    let key = fingerprint(path(&file), title, text);
    database
        .execute("INSERT INTO arrivals VALUES (?, ?)", params![key, id])
        .unwrap();
    file
}

/// The fixture, as if the notes had been in the sandbox. A fingerprint is a hash of a file's path and what it held.
fn open() -> Sandbox {
    let sandbox = Sandbox::new();
    let store = sandbox.write(
        "data/drafts.db",
        include_bytes!("../fixtures/imported-0.1.0.db"),
    );
    let database = Connection::open(store).unwrap();
    let read_as = [
        ("Call the plumber", "Done.\n"),
        ("Renew the passport", "Done.\n"),
        ("post", NOTES[2].1),
        ("Runbook", NOTES[3].1),
        ("same", NOTES[4].1),
        ("unwanted", NOTES[5].1),
    ];
    for ((name, content), (title, text)) in NOTES.iter().zip(read_as) {
        let file = sandbox.write(&format!("notes/{name}"), content);
        let keys =
            [path(&file), &format!("{FOLDER}/{name}")].map(|file| fingerprint(file, title, text));
        assert_eq!(
            database.execute("UPDATE arrivals SET key = ? WHERE key = ?", keys),
            Ok(1)
        );
    }
    sandbox
}

#[test]
fn a_repeat_adds_only_what_was_swallowed_and_links_the_rest_to_their_files() {
    let sandbox = open();
    let runbook = sandbox.write("notes/runbook.md", "# Runbook\nReplace it.\n");
    let import = ["import", path(runbook.parent().unwrap())];
    assert_has!(
        sandbox.ok(&import),
        "Imported 1, 2 updated, 2 already here, 1 left out"
    );
    assert_eq!(
        sandbox.titles(),
        [
            "Call the plumber",
            "A walk",
            "Runbook",
            "same",
            "Renew the passport"
        ]
    );
    assert_eq!(
        sandbox.json(&["show", "2"])["createdAt"],
        "2014-04-21T00:00:00Z"
    );
    assert_eq!(
        sandbox.json(&["show", "3"])["content"],
        "# Runbook\nReplace it.\n"
    );
    assert!(
        sandbox
            .column(&["list"], "path")
            .iter()
            .all(|path| path.is_string())
    );
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
    assert_has!(
        sandbox.ok(&import),
        "Imported 0, 5 already here, 1 left out"
    );
}

#[test]
fn a_note_that_was_renamed_here_is_not_taken_for_a_swallowed_one() {
    let sandbox = open();
    let rename =
        json!({"kind": "source", "op": "update", "target": 4, "input": {"title": "Renamed"}});
    sandbox.ok(&["accept", "--force", &sandbox.propose("p", &[rename])[0]]);
    sandbox.ok(&["compact", "--yes"]);
    let file = sandbox.home.join("notes/same.md");
    assert_eq!(
        sandbox.ok(&["import", path(&file)]),
        "Imported 0, 1 already here\n"
    );
}

#[test]
fn a_capture_that_may_have_swallowed_a_note_is_not_pruned() {
    let sandbox = open();
    import_early(&sandbox, "stale", "It has one fingerprint.\n");
    let database = Connection::open(sandbox.data.join("drafts.db")).unwrap();
    let sql = "UPDATE items SET captured = 1, updated_at = 0 WHERE id >= 4";
    assert_eq!(database.execute(sql, []), Ok(2));
    assert_eq!(sandbox.column(&["prune", "--dry-run"], "title"), ["stale"]);
}

#[test]
fn a_repeat_redacts_what_was_missed_and_does_not_count_as_an_edit() {
    let sandbox = open();
    let text = "| Password | `Xk29fjQp81LmZa7w` |\n";
    let file = import_early(&sandbox, "login", text);
    assert_has!(
        sandbox.ok(&["import", path(&file)]),
        "Imported 0, 1 updated"
    );
    assert!(!sandbox.ok(&["export"]).contains("Xk29"));
    sandbox.write("notes/login.md", format!("{text}More.\n"));
    assert_has!(sandbox.ok(&["import", path(&file)]), "Replaced #6");
}

#[test]
fn an_earlier_version_of_a_file_is_put_up_for_deletion() {
    let sandbox = open();
    import_early(&sandbox, "run", "one\n");
    let file = import_early(&sandbox, "run", "two\n");
    assert_has!(
        sandbox.ok(&["import", path(&file)]),
        "#6 run is an earlier version"
    );
    assert_eq!(
        sandbox.ok(&["import", path(&file)]),
        "Imported 0, 1 already here\n"
    );
    assert_eq!(sandbox.column(&["drafts"], "target"), [6]);
}

#[test]
fn a_restored_note_that_was_misread_is_found_again() {
    let sandbox = Sandbox::new();
    let text = NOTES[2].1;
    sandbox.import_lines(&[
        json!({"uid": "0123456789abcdef-1", "id": 1, "title": "post", "content": text}),
    ]);
    sandbox.write("notes/post.md", text);
    assert_has!(sandbox.import_notes(), "Imported 0, 1 updated");
    assert_eq!(sandbox.titles(), ["A walk"]);
}
