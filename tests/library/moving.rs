//! Paths that are used again, and files that only look like deleted ones.

use std::fs;

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path},
};

impl Sandbox {
    fn rename_note(&self, from: &str, to: &str) {
        let notes = self.home.join("notes");
        fs::rename(notes.join(from), notes.join(to)).unwrap();
    }
}

#[test]
fn notes_that_take_each_others_names_keep_their_items() {
    let renumbered = &[("2.md", "3.md"), ("1.md", "2.md")][..];
    let swapped = &[("1.md", "x"), ("2.md", "1.md"), ("x", "2.md")][..];
    for (renames, beta) in [(renumbered, "notes/3.md"), (swapped, "notes/1.md")] {
        let sandbox = Sandbox::new();
        sandbox.write("notes/1.md", "# Alpha\n");
        sandbox.write("notes/2.md", "# Beta\n");
        sandbox.import_notes();
        for (from, to) in renames {
            sandbox.rename_note(from, to);
        }
        assert_eq!(sandbox.import_notes(), "Imported 0, 2 already here\n");
        assert_eq!(sandbox.titles(), ["Alpha", "Beta"]);
        assert_eq!(
            sandbox.column(&["list"], "path"),
            [
                path(&sandbox.home.join("notes/2.md")),
                path(&sandbox.home.join(beta))
            ]
        );
    }
}

#[test]
fn an_edited_note_that_made_way_for_another_only_changes_its_path() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.md", "# Alpha\n");
    sandbox.import_notes();
    sandbox.update(1, json!({"content": "mine"}));
    sandbox.rename_note("a.md", "old.md");
    sandbox.write("notes/a.md", "# Other\n");
    assert_eq!(sandbox.import_notes(), "Imported 1, 1 already here\n");
    assert_eq!(sandbox.contents(), ["mine", "# Other\n"]);
    assert_has!(sandbox.json(&["show", "1"])["path"], "old.md");
}

#[test]
fn a_file_at_a_path_that_was_seen_to_be_empty_is_a_new_note() {
    let sandbox = Sandbox::new();
    let files = [
        sandbox.write("notes/a.md", "kept\n"),
        sandbox.write("notes/b.md", "deleted\n"),
    ];
    sandbox.import_notes();
    sandbox.ok(&["delete", "2"]);
    for file in &files {
        fs::remove_file(file).unwrap();
    }
    sandbox.run(&["import", path(&sandbox.home.join("notes"))]);
    for file in &files {
        fs::write(file, "new\n").unwrap();
    }
    assert_eq!(sandbox.import_notes(), "Imported 2\n");
    assert_eq!(sandbox.contents(), ["kept\n", "new\n", "new\n"]);
}

#[test]
fn a_deletion_does_not_shut_out_another_file_with_the_same_text() {
    for compacts in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write("notes/b/README.md", "todo\n");
        sandbox.import_notes();
        sandbox.ok(&["delete", "1"]);
        if compacts {
            sandbox.ok(&["compact", "--yes"]);
        }
        sandbox.write("notes/a/README.md", "todo\n");
        assert_has!(sandbox.import_notes(), "Imported 1, 1 left out");
        assert_has!(
            sandbox.import_notes(),
            "Imported 0, 1 already here, 1 left out"
        );
    }
}

#[test]
fn a_file_that_was_taken_for_a_deleted_one_comes_in_elsewhere_or_once_it_changes() {
    let mut sandbox = Sandbox::new();
    let deleted = sandbox.write("notes/a/README.md", "todo\n");
    sandbox.import_notes();
    sandbox.ok(&["delete", "1"]);
    fs::remove_file(deleted).unwrap();
    sandbox.write("notes/b/README.md", "todo\n");
    assert_has!(sandbox.import_notes(), "1 left out");
    sandbox.write("notes/b/README.md", "wholly new\n");
    assert_eq!(sandbox.import_notes(), "Imported 1\n");
    sandbox.project = sandbox.home.clone();
    let elsewhere = sandbox.write("other/README.md", "todo\n");
    assert_eq!(sandbox.ok(&["import", path(&elsewhere)]), "Imported 1\n");
}

#[test]
fn a_file_that_shared_a_deleted_item_comes_in_once_it_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a/README.md", "todo\n");
    sandbox.write("notes/b/README.md", "todo\n");
    sandbox.import_notes();
    sandbox.ok(&["delete", "1"]);
    sandbox.write("notes/b/README.md", "wholly new\n");
    assert_has!(sandbox.import_notes(), "Imported 1, 1 left out");
}

#[test]
fn a_deleted_note_that_made_way_for_another_does_not_shut_it_out() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.md", "# Alpha\n");
    sandbox.import_notes();
    sandbox.ok(&["delete", "1"]);
    sandbox.rename_note("a.md", "old.md");
    sandbox.write("notes/a.md", "# Other\n");
    sandbox.import_notes();
    assert_has!(sandbox.import_notes(), "1 already here, 1 left out");
    assert_eq!(sandbox.titles(), ["Other"]);
}
