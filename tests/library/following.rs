//! An imported note follows its file, and so does Markdown that was exported and then edited.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, path},
};

impl Sandbox {
    #[track_caller]
    pub fn import_notes(&self) -> String {
        self.ok(&["import", path(&self.home.join("notes"))])
    }
}

fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert_has!(text, from);
    fs::write(file, text.replace(from, to)).unwrap();
}

#[test]
fn a_changed_file_is_a_new_revision_and_the_earlier_text_can_be_restored() {
    let mut sandbox = Sandbox::new();
    let file = sandbox.write("notes/runbook.md", "# Runbook\nRestart the quokka.\n");
    sandbox.import_notes();
    assert_eq!(sandbox.json(&["show", "1"])["path"], path(&file));
    assert_has!(sandbox.ok(&["show", "1"]), "~/notes/runbook.md");

    edit(&file, "quokka", "numbat");
    sandbox.project = sandbox.home.clone();
    assert_has!(
        sandbox.import_notes(),
        "Replaced #1 Runbook",
        "`restore 1 1`",
        "Imported 0, 1 updated"
    );
    assert_eq!(sandbox.json(&["search", "quokka"]), json!([]));
    assert_eq!(sandbox.column(&["search", "numbat"], "id"), [1]);

    sandbox.ok(&["restore", "1", "1"]);
    assert_eq!(sandbox.import_notes(), "Imported 0, 1 already here\n");
    assert_eq!(sandbox.contents(), ["# Runbook\nRestart the quokka.\n"]);
    assert_has!(sandbox.fails(&["restore", "1", "9"]), "no revision 9");
}

#[test]
fn a_date_follows_the_file_only_where_it_is_written_down() {
    let sandbox = Sandbox::new();
    let dated = sandbox.write("notes/a.md", "---\ndate: 2021-01-01\n---\none\n");
    let undated = sandbox.write("notes/b.md", "two\n");
    let file = fs::File::options().write(true).open(&undated).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.import_notes();
    edit(&dated, "2021", "2022");
    edit(&undated, "two", "three");
    sandbox.import_notes();
    assert_eq!(
        sandbox.column(&["list"], "createdAt"),
        ["2022-01-01T00:00:00Z", "1970-01-01T00:00:00Z"]
    );
}

#[test]
fn a_file_that_moved_or_was_renamed_keeps_its_item() {
    let sandbox = Sandbox::new();
    sandbox.write("old/a.md", "# Titled\ntext\n");
    sandbox.write("old/plain.md", "no heading\n");
    sandbox.write("old/unwanted.md", "deleted\n");
    sandbox.ok(&["import", path(&sandbox.home.join("old"))]);
    sandbox.ok(&["delete", "3"]);
    sandbox.ok(&["compact", "--yes"]);
    let notes = sandbox.home.join("notes");
    fs::rename(sandbox.home.join("old"), &notes).unwrap();
    fs::rename(notes.join("a.md"), notes.join("b.md")).unwrap();
    fs::rename(notes.join("plain.md"), notes.join("renamed.md")).unwrap();
    assert_has!(
        sandbox.import_notes(),
        "Imported 0, 1 updated, 1 already here, 1 left out"
    );
    assert_eq!(sandbox.titles(), ["Titled", "renamed"]);
    assert_eq!(
        sandbox.json(&["show", "1"])["path"],
        path(&notes.join("b.md"))
    );
    edit(&notes.join("b.md"), "text", "more");
    assert_has!(sandbox.import_notes(), "Replaced #1");
}

#[test]
fn a_note_that_made_way_for_another_is_not_lost() {
    for name in ["0.md", "z.md"] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("notes/today.md", "# Monday\nrain\n");
        sandbox.import_notes();
        fs::rename(&file, file.with_file_name(name)).unwrap();
        fs::write(&file, "# Tuesday\nsun\n").unwrap();
        sandbox.import_notes();
        let mut titles = sandbox.titles();
        titles.sort_by_key(Value::to_string);
        assert_eq!(titles, ["Monday", "Tuesday"]);
    }
}

#[test]
fn two_equal_files_share_an_item_until_one_changes() {
    let sandbox = Sandbox::new();
    let first = sandbox.write("notes/a/todo.md", "nothing yet\n");
    sandbox.write("notes/b/todo.md", "nothing yet\n");
    assert_eq!(sandbox.import_notes(), "Imported 1, 1 already here\n");
    edit(&first, "nothing yet", "buy jars");
    sandbox.import_notes();
    assert_eq!(sandbox.contents(), ["nothing yet\n", "buy jars\n"]);
}

#[test]
fn if_the_item_was_edited_here_too_the_files_version_is_a_draft() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("notes/jam.md", "Boil it.\n");
    sandbox.import_notes();
    sandbox.update(1, json!({"tags": ["mine"]}));
    edit(&file, "Boil", "Stew");
    assert_has!(
        sandbox.import_notes(),
        "#1 jam differs in its content; draft #3",
        "1 waiting for review"
    );
    edit(&file, "Stew", "Simmer");
    sandbox.import_notes();
    assert_eq!(sandbox.import_notes(), "Imported 0, 1 already here\n");
    assert_eq!(
        sandbox.column(&["drafts"], "input"),
        [json!({"content": "Simmer it.\n"})]
    );
    assert_eq!(sandbox.json(&["show", "1"])["content"], "Boil it.\n");

    sandbox.ok(&["decline", "3"]);
    assert_eq!(sandbox.import_notes(), "Imported 0, 1 already here\n");
    sandbox.ok(&["undo"]);
    sandbox.ok(&["accept", "3"]);
    let item = sandbox.json(&["show", "1"]);
    assert_eq!(
        [&item["content"], &item["tags"][0]],
        ["Simmer it.\n", "mine"]
    );
}

#[test]
fn a_file_does_not_replace_the_same_text_that_the_person_saved_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.add("jam", "Boil it.\n");
    let file = sandbox.write("notes/jam.md", "Boil it.\n");
    sandbox.import_notes();
    edit(&file, "Boil", "Stew");
    assert_has!(sandbox.import_notes(), "1 waiting for review");
    assert_eq!(sandbox.json(&["show", "1"])["content"], "Boil it.\n");
}

#[test]
fn a_restored_item_goes_on_following_its_file() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    let file = old.write("notes/jam.md", "Boil it.\n");
    old.import_notes();
    new.import_lines(&old.records());
    edit(&file, "Boil", "Stew");
    assert_has!(new.ok(&["import", path(&file)]), "Replaced #1");
}

#[test]
fn an_export_that_was_edited_updates_its_item_each_time() {
    let sandbox = Sandbox::new();
    sandbox.add("Jam", "Boil it.");
    sandbox.ok(&["todo", "add", "Buy jars"]);
    let notes = sandbox.home.join("notes");
    sandbox.ok(&["export", "--to", path(&notes)]);
    edit(&notes.join("1-jam.md"), "it.\n", "it. \n\n");
    assert_eq!(sandbox.import_notes(), "Imported 0, 2 already here\n");
    edit(&notes.join("1-jam.md"), "it. \n\n", "it.\n");
    edit(&notes.join("2-buy-jars.md"), "\"pending\"", "done");
    for (from, to) in [("Boil", "Stew"), ("Stew", "Boil"), ("Boil", "Simmer")] {
        edit(&notes.join("1-jam.md"), from, to);
        assert_has!(sandbox.import_notes(), "Replaced #1 Jam");
        assert_eq!(sandbox.json(&["show", "1"])["content"], format!("{to} it."));
    }
    assert!(sandbox.json(&["show", "2"])["completedAt"].is_string());
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}

#[test]
fn an_export_changes_an_item_that_was_edited_here_only_through_review() {
    let sandbox = Sandbox::new();
    sandbox.add("Jam", "Boil it.");
    let notes = sandbox.home.join("notes");
    sandbox.ok(&["export", "--to", path(&notes)]);
    sandbox.update(1, json!({"title": "Plum jam"}));
    assert_eq!(sandbox.import_notes(), "Imported 0, 1 already here\n");
    edit(&notes.join("1-jam.md"), "Boil", "Stew");
    sandbox.import_notes();
    sandbox.import_notes();
    assert_eq!(
        sandbox.column(&["drafts"], "input"),
        [json!({"content": "Stew it."})]
    );
}

#[test]
fn an_edited_export_does_not_change_what_a_running_job_is_told() {
    let sandbox = Sandbox::new();
    let job = json!({"kind": "job", "input": {"title": "Report", "prompt": "sum up", "schedule": "0 9 * * 1"}});
    sandbox.ok(&["accept", &sandbox.propose("p", &[job])[0]]);
    let notes = sandbox.home.join("notes");
    sandbox.ok(&["export", "--to", path(&notes)]);
    edit(&notes.join("1-report.md"), "sum up", "tidy up");
    sandbox.import_notes();
    assert_eq!(sandbox.json(&["show", "1"])["prompt"], "sum up");
    assert_eq!(
        sandbox.column(&["drafts"], "input"),
        [json!({"prompt": "tidy up"})]
    );
}

#[test]
fn compact_erases_the_path_of_a_deleted_note() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/quokka.md", "# Title\n");
    sandbox.import_notes();
    sandbox.ok(&["delete", "1"]);
    sandbox.ok(&["compact", "--yes"]);
    assert_has!(sandbox.import_notes(), "1 left out");
    assert_eq!(crate::disk::traces(&sandbox.data, &["quokka"]), [""; 0]);
}

#[test]
fn a_path_is_read_only_in_our_own_output() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/jam.md", "Boil it.\n");
    sandbox.import_notes();
    assert_eq!(
        Sandbox::new().import_lines(&[sandbox.json(&["show", "1"])])["imported"],
        1
    );
    let foreign = json!({"title": "T", "content": "text", "path": "a.md"}).to_string();
    assert_has!(
        sandbox.run_with(&["import", "-"], foreign).fails(),
        "unknown field `path`"
    );
}

#[test]
fn a_files_update_keeps_the_persons_own_address_and_tags() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("notes/jam.md", "Boil it.\n");
    sandbox.import_notes();
    sandbox.update(
        1,
        json!({"tags": ["mine"], "sourceUrl": "https://mine.example"}),
    );
    fs::write(
        &file,
        "---\ntags: plum\nurl: https://file.example\n---\nBoil it.\n",
    )
    .unwrap();
    sandbox.import_notes();
    sandbox.ok(&["accept", "3"]);
    let item = sandbox.json(&["show", "1"]);
    assert_eq!(item["tags"], json!(["plum", "mine"]));
    assert_has!(item.to_string(), "mine.example", "file.example");
}

#[test]
fn an_edited_export_keeps_the_tags_that_were_added_here() {
    let sandbox = Sandbox::new();
    sandbox.add("Jam", "Boil it.");
    let notes = sandbox.home.join("notes");
    sandbox.ok(&["export", "--to", path(&notes)]);
    sandbox.update(1, json!({"tags": ["mine"]}));
    edit(&notes.join("1-jam.md"), "tags: []", "tags: plum");
    sandbox.import_notes();
    assert_eq!(
        sandbox.column(&["drafts"], "input"),
        [json!({"tags": ["plum", "mine"]})]
    );
}

#[test]
fn a_change_that_the_file_takes_back_leaves_review() {
    let sandbox = Sandbox::new();
    sandbox.add("Jam", "Boil it.\n");
    let file = sandbox.write("notes/jam.md", "---\ntitle: Jam\n---\nBoil it.\n");
    sandbox.import_notes();
    edit(&file, "Boil", "Stew");
    edit(&file, "Jam", "Jelly");
    sandbox.import_notes();
    edit(&file, "Stew", "Boil");
    sandbox.import_notes();
    assert_eq!(
        sandbox.column(&["drafts"], "input"),
        [json!({"title": "Jelly"})]
    );
    edit(&file, "Jelly", "Jam");
    sandbox.import_notes();
    assert_has!(sandbox.fails(&["show", "2"]), "withdrawn");
    assert_eq!(sandbox.json(&["drafts"]), json!([]));
}
