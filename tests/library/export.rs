//! Markdown, backups and bundles, and the way back in.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{
    assert_has,
    secrets::seeded,
    support::{Sandbox, path, source, todo},
};

/// Every kind, a tree, and pending drafts of every operation, one with two revisions.
fn lived_in() -> Sandbox {
    let mut sandbox = Sandbox::new();
    let tree = json!({"title": "Root", "children": [{"title": "Branch", "children": [{"title": "Leaf"}]}]});
    let ids = sandbox.propose("first", &[
        source("Note", "text"),
        json!({"kind": "bookmark", "input": {"title": "Page", "url": "https://example.org", "inQueue": true}}),
        json!({"kind": "job", "input": {"title": "Weekly", "prompt": "look", "schedule": "0 9 * * 1", "enabled": false}}),
        json!({"kind": "todo", "input": tree}),
    ]);
    sandbox.ok(&["accept", &ids[0], &ids[1], &ids[2], &ids[3]]);
    let ids = sandbox.propose(
        "second",
        &[
            todo("Rough"),
            json!({"kind": "source", "op": "update", "target": 1, "input": {"title": "Renamed"}}),
            json!({"kind": "bookmark", "op": "delete", "target": 2}),
            json!({"kind": "todo", "input": {"title": "Twig", "parentId": 5}}),
        ],
    );
    sandbox.script_model(&[&json!({"drafts": [todo("Polished")]}).to_string()]);
    sandbox.ok(&["revise", &ids[0], "polish it"]);
    sandbox.ok(&["skip", &ids[2]]);
    sandbox
}

/// The records without what is particular to one store.
fn portable(sandbox: &Sandbox) -> Vec<Value> {
    let mut records = sandbox.records();
    for record in &mut records {
        record.as_object_mut().unwrap().shift_remove("sessionUid");
    }
    records
}

fn id_of(sandbox: &Sandbox, title: &str) -> Value {
    sandbox
        .records()
        .iter()
        .find(|record| record["title"] == title)
        .unwrap()["id"]
        .clone()
}

#[test]
fn a_backup_restores_everything_and_a_second_time_adds_nothing() {
    let (old, new) = (lived_in(), Sandbox::new());
    let backup = old.ok(&["export"]);
    assert_eq!(
        new.run_with(&["import", "-"], backup.clone()).ok(),
        "Imported 10\n"
    );
    assert_eq!(portable(&new), portable(&old));
    assert_has!(new.ok(&["history", "7"]), "Rough");
    for store in [&old, &new] {
        assert_eq!(
            store.run_with(&["import", "-"], backup.clone()).ok(),
            "Imported 0, 10 already here\n"
        );
    }
}

#[test]
fn in_a_store_that_is_not_empty_trees_and_targets_follow_their_new_ids() {
    let (old, new) = (lived_in(), Sandbox::new());
    let own: Vec<Value> = (0..7)
        .map(|number| json!({"title": "Own", "content": number.to_string()}))
        .collect();
    new.import_lines(&own);
    let before = new.records();
    new.import_lines(&old.records());
    for draft in new.column(&["drafts"], "id") {
        new.ok(&["accept", &draft.to_string()]);
    }
    assert_eq!(new.records()[..7], before);
    assert_eq!(
        new.titles()[7..],
        [
            "Renamed", "Weekly", "Root", "Branch", "Leaf", "Polished", "Twig"
        ]
    );
    for (child, parent) in [("Branch", "Root"), ("Leaf", "Branch"), ("Twig", "Branch")] {
        assert_eq!(
            new.json(&["show", &id_of(&new, child).to_string()])["parentId"],
            id_of(&new, parent)
        );
    }
}

#[test]
fn a_backup_does_not_bring_back_what_was_deleted_or_declined_since() {
    let sandbox = lived_in();
    let backup = sandbox.records();
    sandbox.ok(&["delete", "4"]);
    sandbox.ok(&["decline", "7"]);
    let report = sandbox.import_lines(&backup);
    assert_eq!([&report["imported"], &report["deleted"]], [0, 4]);
    sandbox
        .run_with(
            &["import", "--restore-deleted", "-"],
            crate::json_lines(&backup),
        )
        .ok();
    assert_eq!(sandbox.json(&["show", "6"])["parentId"], 5);
}

#[test]
fn an_imported_job_is_switched_off_and_a_loop_of_parents_is_broken() {
    let sandbox = Sandbox::new();
    let looped = |own: &str, other: &str| json!({"kind": "todo", "title": own, "uid": own, "parentId": 9, "parentUid": other});
    let job = json!({"kind": "job", "title": "J", "prompt": "p", "schedule": "* * * * *", "enabled": true});
    sandbox.import_lines(&[job, looped("a", "b"), looped("b", "a")]);
    let records = sandbox.records();
    assert_eq!(records[0]["enabled"], false);
    assert_eq!(
        [&records[1]["parentId"], &records[2]["parentId"]],
        [&json!(3), &Value::Null]
    );
}

#[test]
fn markdown_restores_every_kind_and_the_tree() {
    let (old, new) = (lived_in(), Sandbox::new());
    let folder = old.home.join("out");
    old.ok(&["export", "--to", path(&folder)]);
    new.ok(&["import", path(&folder)]);
    assert_eq!(new.records(), old.records()[..6]);
}

fn awkward_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "---|\n---\n|\n|: | #|\"|'|\\\\|null|\\[|\\{|\t|[a-z]{1,6}",
        any::<char>().prop_map(String::from)
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..seeded(4) })]

    #[test]
    fn any_text_survives_both_exports(texts in prop::collection::vec([awkward_text(), awkward_text()], 60)) {
        let line = |(number, [short, long]): (usize, &[String; 2])| {
            // A Markdown file is read without its carriage returns.
            let content = format!("{long}{number}{long}").replace('\r', "");
            json!({"title": format!("{short}x{short}"), "content": content, "tags": [short], "sessionName": long})
        };
        let old = Sandbox::new();
        old.import_lines(&texts.iter().enumerate().map(line).collect::<Vec<_>>());
        for target in ["backup.jsonl", "markdown"].map(|name| old.home.join(name)) {
            let new = Sandbox::new();
            old.ok(&["export", "--to", path(&target)]);
            new.ok(&["import", path(&target)]);
            prop_assert_eq!(new.records(), old.records());
        }
    }
}

#[test]
fn front_matter_is_yaml_and_closes_on_a_line_of_its_own() {
    let sandbox = Sandbox::new();
    let document = sandbox.ok(&["export", &sandbox.add("No: \"yes\" # [x", "---\nbody")]);
    let (front, body) = document
        .strip_prefix("---\n")
        .unwrap()
        .split_once("\n---\n")
        .unwrap();
    assert_eq!(
        serde_norway::from_str::<Value>(front).unwrap()["title"],
        "No: \"yes\" # [x"
    );
    assert_eq!(body, "---\nbody\n");
}

#[test]
fn every_title_gets_a_file_of_its_own_inside_the_folder() {
    let sandbox = Sandbox::new();
    for (number, title) in ["数据库", "数据库", "../../up", "🎉", "constructor"]
        .iter()
        .enumerate()
    {
        sandbox.add(title, &number.to_string());
    }
    sandbox.ok(&["export", "1", "1", "2", "3", "4", "5", "--to", "out"]);
    let mut names: Vec<_> = sandbox
        .project
        .join("out")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(
        names,
        [
            "1-数据库.md",
            "2-数据库.md",
            "3-up.md",
            "4.md",
            "5-constructor.md"
        ]
    );
}

#[test]
fn nothing_is_overwritten_without_force() {
    let sandbox = Sandbox::new();
    sandbox.add("One", "1");
    sandbox.add("Two", "2");
    for (args, name) in [
        (&["b.jsonl"][..], "b.jsonl"),
        (&["one.md", "1"], "one.md"),
        (&["out"], "out/2-two.md"),
    ] {
        let (file, args) = (
            sandbox.write(&format!("larder/{name}"), "mine"),
            [&["export", "--to"], args].concat(),
        );
        assert_has!(sandbox.fails(&args), name, "--force");
        assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
        assert!(!sandbox.project.join("out/1-one.md").exists());
        sandbox.ok(&[&args[..], &["--force"]].concat());
        assert_has!(fs::read_to_string(&file).unwrap(), "title");
    }
    assert_has!(sandbox.fails(&["export", "1", "9", "--to", "other"]), "#9");
    assert!(!sandbox.project.join("other").exists());
}

#[test]
fn a_bundle_keeps_the_items_in_order_with_their_sources() {
    let sandbox = Sandbox::new();
    sandbox.ok(&[
        "add",
        "--title",
        "Open fence",
        "--text",
        "```rust\nlet a;",
        "--url",
        "https://example.org/a",
    ]);
    sandbox.add("Second", "prose");
    assert_has!(sandbox.fails(&["bundle", "Brief", "1", "99"]), "#99");
    let brief = sandbox.json(&["bundle", "Brief", "#2", "1", "2"]);
    assert_has!(
        brief["content"].as_str().unwrap(),
        "## 1. Second",
        "## 2. Open fence",
        "https://example.org/a",
        "let a;\n```"
    );
    assert_eq!(sandbox.titles(), ["Open fence", "Second", "Brief"]);
}

#[test]
fn a_draft_whose_revisions_pass_the_limit_of_a_line_is_restored() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    // Each of these takes six bytes in JSON.
    old.propose("p", &[source("Large", &"\u{1}".repeat(1 << 20))]);
    for _ in 0..3 {
        old.ok(&["restore", "1", "1"]);
    }
    let backup = old.ok(&["export"]);
    assert_eq!(backup.lines().count(), 4);
    assert_eq!(new.run_with(&["import", "-"], backup).ok(), "Imported 1\n");
    assert!(portable(&new) == portable(&old));
}

#[test]
fn an_item_that_redaction_grew_past_the_limit_is_restored() {
    let old = Sandbox::new();
    let secrets = "DB_PASSWORD=hunter2\n".repeat(1024);
    let filler = format!("{}\n", "-".repeat(1023)).repeat(16 * 1024 - 20);
    old.run_with(&["add", "--title", "Large"], secrets + &filler)
        .ok();
    let content = old.contents();
    assert!(content[0].as_str().unwrap().len() > 16 << 20);
    for target in ["backup.jsonl", "markdown"].map(|name| old.home.join(name)) {
        let new = Sandbox::new();
        old.ok(&["export", "--to", path(&target)]);
        new.ok(&["import", path(&target)]);
        assert!(new.contents() == content);
    }
}

#[test]
fn an_edit_of_a_restored_draft_follows_its_revisions_in_history() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    old.propose("p", &[todo("Rough")]);
    old.ok(&["restore", "1", "1"]);
    old.ok(&["restore", "1", "1"]);
    new.import_lines(&old.records());
    new.ok(&["restore", "1", "2"]);
    assert_eq!(new.column(&["history", "1"], "revision"), [1, 2, 3, 4]);
}
