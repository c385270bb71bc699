//! Counting, deleting, pruning and compacting.

use drafts_tui::store::Store;
use serde_json::json;

use crate::{
    assert_has, disk,
    support::{Sandbox, source, todo},
};

#[test]
fn stats_count_by_kind_source_type_and_project() {
    let sandbox = Sandbox::new();
    sandbox.import_lines(&[
        json!({"title": "A", "content": "a", "project": "/srv/a", "sourceType": "user_news"}),
        json!({"title": "B", "content": "b", "project": "/srv/a"}),
        json!({"kind": "todo", "title": "C", "project": "/srv/b"}),
    ]);
    sandbox.propose("p", &[todo("Pending")]);
    let mut stats = sandbox.json(&["stats"]);
    assert!(stats["diskBytes"].take().as_u64().unwrap() > 0);
    assert_eq!(
        stats,
        json!({"items": 3, "pendingDrafts": 1, "byKind": {"source": 2, "todo": 1}, "diskBytes": null,
        "bySourceType": {"user_news": 1, "user_source": 1}, "byProject": {"/srv/a": 2, "/srv/b": 1}})
    );
}

#[test]
fn a_printed_id_names_exactly_its_item_and_a_delete_can_be_undone() {
    let sandbox = Sandbox::new();
    let pages: Vec<_> = (1..=11)
        .map(|page| json!({"title": "Fetch: same", "content": format!("page {page}")}))
        .collect();
    sandbox.import_lines(&pages);
    let (before, listed) = (sandbox.records(), sandbox.ok(&["list"]));
    let first = listed.split_whitespace().next().unwrap();
    assert_eq!(sandbox.json(&["show", first])["content"], "page 1");
    sandbox.ok(&["delete", first]);
    assert_eq!(sandbox.run(&["delete", ".."]).code, 2);
    assert_eq!(sandbox.records(), before[1..]);
    sandbox.ok(&["undo", "--yes"]);
    let mut after = sandbox.records();
    // A backup remembers that it was once deleted.
    after[0].as_object_mut().unwrap().shift_remove("replaced");
    assert_eq!(after, before);
}

#[test]
fn prune_shows_old_untouched_captures_and_removes_them_only_when_told() {
    let sandbox = Sandbox::new();
    let old = |title: &str, captured: bool| json!({"title": title, "content": title, "captured": captured, "createdAt": "2020-01-01"});
    let fresh = json!({"title": "Fresh", "content": "x", "captured": true});
    sandbox.import_lines(&[
        old("Stale", true),
        old("Edited", true),
        old("Mine", false),
        fresh,
    ]);
    let edit = json!({"kind": "source", "op": "update", "target": 2, "input": {"tags": ["keep"]}});
    sandbox.ok(&["accept", &sandbox.propose("p", &[edit])[0]]);
    assert_eq!(
        sandbox.column(&["prune", "--dry-run", "--yes"], "title"),
        ["Stale"]
    );
    assert_has!(sandbox.run(&["prune"]).stderr, "--yes");
    assert_eq!(sandbox.titles().len(), 4);
    assert_has!(sandbox.ok(&["prune", "--yes"]), "Stale");
    assert_eq!(sandbox.titles(), ["Edited", "Mine", "Fresh"]);
    sandbox.ok(&["undo", "--yes"]);
    assert_eq!(sandbox.titles().len(), 4);
}

#[test]
fn compact_erases_what_was_deleted_declined_or_replaced_from_every_file() {
    let mut sandbox = Sandbox::new();
    let idle = Store::open(&sandbox.data).unwrap();
    let long = |word: &str| format!("{word} stands here. ").repeat(50);
    sandbox.ok(&[
        "add",
        "--title",
        "quokka",
        "--text",
        &long("numbat"),
        "--tag",
        "bilby",
        "--url",
        "https://dingo.example",
    ]);
    sandbox.add("Kept", &long("wombat"));
    let declined = sandbox.propose("echidna", &[source("platypus", &long("bandicoot"))]);
    sandbox.script_model(&[&json!({"drafts": [source("potoroo", "bettong")]}).to_string()]);
    sandbox.ok(&["revise", &declined[0], "kookaburra"]);
    let replace =
        json!({"kind": "source", "op": "update", "target": 2, "input": {"content": long("koala")}});
    let accepted = sandbox.propose("p", &[todo("cassowary"), replace, todo("wallaby")]);
    sandbox.ok(&["accept", &accepted[0], &accepted[1]]);
    let mut rng = fastrand::Rng::with_seed(1);
    let bulk: String = (0..400_000)
        .map(|_| char::from(*rng.choice(b"!%*+-/=?^|~").unwrap()))
        .collect();
    sandbox.run_with(&["add", "--title", "Bulk"], bulk).ok();
    sandbox.ok(&["reindex"]);
    sandbox.ok(&["decline", &declined[0]]);
    sandbox.ok(&["delete", "1", &accepted[0], "7"]);
    let gone = "quokka numbat bilby dingo wombat echidna platypus bandicoot potoroo bettong kookaburra cassowary";
    let gone: Vec<&str> = gone.split(' ').collect();
    assert_eq!(disk::traces(&sandbox.data, &gone), gone);

    assert_has!(sandbox.run(&["compact"]).stderr, "--yes");
    let live = sandbox.records();
    let done = sandbox.json(&["compact", "--yes"]);
    assert!(done["bytesAfter"].as_u64().unwrap() + 150_000 < done["bytesBefore"].as_u64().unwrap());
    assert_eq!(
        disk::traces(&sandbox.data, &[&gone[..], &["koala", "wallaby"]].concat()),
        ["koala", "wallaby"]
    );
    assert_eq!(sandbox.records(), live);
    assert_eq!(sandbox.column(&["search", "koala"], "title"), ["Kept"]);
    sandbox.fails(&["undo", "--yes"]);
    idle.verify().unwrap();
}

#[test]
fn compact_says_when_an_open_reader_kept_it_from_finishing() {
    let sandbox = Sandbox::new();
    let reader = Store::open(&sandbox.data).unwrap();
    sandbox.ok(&["delete", &sandbox.add("quokka", "text")]);
    let complaint = reader
        .read(|| {
            reader
                .has_items()
                .map(|_| sandbox.fails(&["compact", "--yes"]))
        })
        .unwrap();
    assert_has!(complaint, "open reader", "run compact again");
    sandbox.ok(&["compact", "--yes"]);
    assert_eq!(disk::traces(&sandbox.data, &["quokka"]), [""; 0]);
}

#[test]
fn compact_erases_the_replaced_revisions_of_a_pending_draft_and_keeps_their_numbers() {
    let mut sandbox = Sandbox::new();
    sandbox.propose("p", &[source("Note", "quokka")]);
    let replies =
        ["numbat", "bilby"].map(|text| json!({"drafts": [source("Note", text)]}).to_string());
    sandbox.script_model(&[&replies[0], &replies[1]]);
    sandbox.ok(&["revise", "1", "again"]);
    sandbox.ok(&["revise", "1", "again"]);
    sandbox.ok(&["undo"]);
    let before = sandbox.records();
    sandbox.ok(&["compact", "--yes"]);
    assert_eq!(sandbox.import_lines(&before)["revised"], 0);
    assert_eq!(
        disk::traces(&sandbox.data, &["quokka", "numbat", "bilby"]),
        ["numbat"]
    );
    assert_has!(sandbox.ok(&["show", "1"]), "revision 2", "numbat");

    let restored = Sandbox::new();
    restored.import_lines(&sandbox.records());
    assert_eq!(restored.json(&["show", "1"])["revision"], 2);
    assert_eq!(sandbox.json(&["restore", "1", "2"])["revision"], 4);
}

#[test]
fn a_long_chain_of_todos_is_deleted_and_brought_back_whole() {
    let sandbox = Sandbox::new();
    let link = |number: usize| {
        let mut link = json!({"kind": "todo", "title": "link", "uid": format!("u{number}")});
        if number > 0 {
            link["parentId"] = number.into();
            link["parentUid"] = format!("u{}", number - 1).into();
        }
        link
    };
    sandbox.import_lines(&Vec::from_iter((0..2000).map(link)));
    sandbox.ok(&["delete", "1"]);
    assert_eq!(sandbox.json(&["list"]), json!([]));
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.json(&["show", "2000"])["parentId"], 1999);
}
