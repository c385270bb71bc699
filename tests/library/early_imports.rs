//! Repeating an import that version 0.1.0 made.
//!
//! The fixture is a store that 0.1.0 wrote when it imported [`NOTES`] and then deleted `unwanted`. Never write it again.

use rusqlite::Connection;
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
        let key = |file: &str| {
            let parts = [
                file,
                &blake3::hash(text.as_bytes()).to_string(),
                title,
                "",
                "",
            ]
            .join("\0");
            blake3::hash(parts.as_bytes()).as_bytes()[..16].to_vec()
        };
        let keys = [key(path(&file)), key(&format!("{FOLDER}/{name}"))];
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
