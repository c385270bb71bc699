//! What is merged, and that undo and prune take away only what their own action or capture brought.

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, path, source},
};

#[test]
fn equal_text_under_two_titles_is_two_items_with_their_dates() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/one.md",
        "---\ntitle: Call the plumber\ndate: 2021-01-01\n---\nDone.\n",
    );
    sandbox.write(
        "in/two.md",
        "---\ntitle: Renew the passport\ndate: 2023-05-05\n---\nDone.\n",
    );
    sandbox.ok(&["import", path(&sandbox.home.join("in"))]);
    assert_eq!(sandbox.titles(), ["Call the plumber", "Renew the passport"]);
    assert_eq!(
        sandbox.column(&["list"], "createdAt"),
        ["2021-01-01T00:00:00Z", "2023-05-05T00:00:00Z"]
    );
    assert_ne!(sandbox.add("Ship it?", "yes"), sandbox.add("Lunch?", "yes"));
    let draft = sandbox.propose("p", &[source("Dinner?", "yes")]).remove(0);
    assert_has!(sandbox.ok(&["show", &draft]), "duplicate", "keeps both");
}

#[test]
fn captures_with_equal_content_are_one_item_whatever_their_titles() {
    let sandbox = Sandbox::new();
    let capture =
        |name: &str| json!({"title": name, "content": "page", "captured": true, "sourceUrl": name});
    sandbox.import_lines(&[capture("https://a.example"), capture("https://b.example")]);
    assert_eq!(
        sandbox.column(&["list"], "otherUrls"),
        [json!(["https://b.example"])]
    );
}

#[test]
fn bookmarks_keep_every_anchor_and_every_title() {
    let sandbox = Sandbox::new();
    let addresses = [
        "https://mail.example.org/u/0/#inbox/aaa",
        "https://mail.example.org/u/0/#inbox/bbb",
    ];
    for address in addresses.iter().cycle().take(4) {
        sandbox.ok(&["bookmark", "add", address]);
    }
    assert_eq!(sandbox.column(&["bookmark", "list"], "url"), addresses);
    for title in ["A framework", "vue.js"] {
        sandbox.ok(&["bookmark", "add", "example.org/vue.js", "--title", title]);
    }
    assert_eq!(sandbox.titles()[2..], ["A framework", "vue.js"]);
}

fn tagged(tag: &str) -> Value {
    json!({"kind": "source", "input": {"title": "Jam", "content": "Boil it.", "tags": [tag]}})
}

#[test]
fn undoing_the_first_of_equal_accepts_leaves_what_the_others_brought() {
    for accepts in [
        vec![vec!["1"], vec!["2"], vec!["3"]],
        vec![vec!["1", "2", "3"]],
    ] {
        let sandbox = Sandbox::new();
        sandbox.propose("p", &[tagged("a"), tagged("b"), tagged("c")]);
        for ids in &accepts {
            sandbox.ok(&[&["accept"], &ids[..]].concat());
        }
        assert_has!(sandbox.ok(&["undo", "1"]), "accept of #1", "stays");
        assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
        assert_eq!(sandbox.column(&["list"], "tags"), [json!(["b", "c"])]);
        sandbox.ok(&["decline", "1"]);
        assert_eq!(sandbox.column(&["search", "boil"], "id"), [2]);
        assert_eq!(sandbox.json(&["show", "3"])["id"], 2);
        sandbox.ok(&["undo", "3"]);
        assert_eq!(sandbox.column(&["list"], "tags"), [json!(["b"])]);
        sandbox.ok(&["undo", "2"]);
        assert_eq!(sandbox.json(&["list"]), json!([]));
    }
}

#[test]
fn undoing_a_save_leaves_what_an_import_brought_and_earlier_actions_follow() {
    for tags in [json!([]), json!(["new"])] {
        let sandbox = Sandbox::new();
        sandbox.add("Earlier", "text");
        sandbox.ok(&[
            "add", "--title", "Jam", "--text", "Boil it.", "--tag", "mine",
        ]);
        let line = [json!({"title": "Jam", "content": "Boil it.", "tags": tags})];
        sandbox.import_lines(&line);
        assert_has!(sandbox.ok(&["undo"]), "add of #2", "stays");
        assert_eq!(sandbox.json(&["show", "2"])["tags"], tags);
        assert_has!(sandbox.ok(&["undo"]), "add of #1");
        assert_eq!(sandbox.titles(), ["Jam"]);
        assert_eq!(sandbox.import_lines(&line)["duplicates"], 1);
    }
}

#[test]
fn a_file_keeps_its_item_when_the_accept_that_made_it_is_undone() {
    let sandbox = Sandbox::new();
    sandbox.ok(&[
        "accept",
        &sandbox.propose("p", &[source("Jam", "Boil it.")])[0],
    ]);
    let file = sandbox.write("Jam.md", "Boil it.");
    sandbox.ok(&["import", path(&file)]);
    sandbox.ok(&["undo"]);
    sandbox.ok(&["decline", "1"]);
    assert_eq!(
        sandbox.ok(&["import", path(&file)]),
        "Imported 0, 1 already here\n"
    );
    assert_eq!(sandbox.column(&["list"], "path"), [path(&file)]);
}

#[test]
fn an_undo_that_is_blocked_for_good_does_not_hide_earlier_actions() {
    let sandbox = Sandbox::new();
    sandbox.add("Earlier", "text");
    let parent = sandbox.json(&["todo", "add", "Parent"])["id"].to_string();
    let uid = &sandbox.records()[1]["uid"];
    sandbox.import_lines(&[
        json!({"kind": "todo", "title": "Child", "uid": "c", "parentId": 9, "parentUid": uid}),
    ]);
    assert_has!(
        sandbox.fails(&["undo"]),
        "#3 was put under #2",
        "The next undo"
    );
    assert_has!(sandbox.ok(&["undo"]), "add of #1");
    sandbox.ok(&["todo", "move", "3"]);
    sandbox.ok(&["undo", &parent]);
    assert_eq!(sandbox.titles(), ["Child"]);
}

#[test]
fn prune_leaves_what_was_also_saved_or_captured_again() {
    let sandbox = Sandbox::new();
    let old = |text: &str| json!({"title": "Page", "content": text, "captured": true, "createdAt": "2020-01-01"});
    sandbox.import_lines(&[
        old("same title"),
        old("other title"),
        old("captured again"),
        old("stale"),
    ]);
    sandbox.import_lines(&[
        json!({"title": "Page", "content": "same title"}),
        json!({"title": "Mine", "content": "other title"}),
        json!({"title": "Again", "content": "captured again", "captured": true}),
    ]);
    sandbox.ok(&["prune", "--yes"]);
    assert_eq!(
        sandbox.contents(),
        ["same title", "captured again", "other title"]
    );
}

fn under_address(number: usize) -> Value {
    json!({"title": "Gone", "content": "Not found.", "sourceUrl": format!("https://example.org/page/{number}")})
}

fn logged_bytes(sandbox: &Sandbox) -> i64 {
    let database = rusqlite::Connection::open(sandbox.data.join("drafts.db")).unwrap();
    let sql = "SELECT sum(coalesce(length(before), 0) + coalesce(length(merged), 0)) FROM changes";
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn one_text_imported_under_thousands_of_addresses_keeps_them_all_in_little_space() {
    let sandbox = Sandbox::new();
    let lines: Vec<Value> = (0..2500).map(under_address).collect();
    sandbox.import_lines(&lines);
    let others: Vec<&Value> = lines[1..].iter().map(|line| &line["sourceUrl"]).collect();
    assert!(sandbox.json(&["show", "1"])["otherUrls"] == json!(others));
    assert!(logged_bytes(&sandbox) < 100 * 2500);
    let before = sandbox.records();
    assert_eq!(sandbox.import_lines(&lines)["duplicates"], 2500);
    assert!(sandbox.records() == before);
}

#[test]
fn a_long_run_of_merges_is_logged_in_little_space_and_can_be_undone() {
    let sandbox = Sandbox::new();
    let drafts: Vec<Value> = (0..300)
        .map(|number| json!({"kind": "source", "input": under_address(number)}))
        .collect();
    let ids = sandbox.propose("p", &drafts);
    let accept = |ids: &[String]| {
        let mut args = vec!["accept"];
        args.extend(ids.iter().map(String::as_str));
        sandbox.ok(&args);
    };
    accept(&ids[..100]);
    let (at_100, backup) = (sandbox.json(&["show", "1"]), sandbox.records());
    accept(&ids[100..]);
    assert_eq!(sandbox.import_lines(&backup)["differences"], json!([]));
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.json(&["show", "1"]), at_100);
    assert!(logged_bytes(&sandbox) < 2000 * 300);
    sandbox.ok(&["undo", "50"]);
    let left = sandbox.json(&["show", "1"])["otherUrls"].clone();
    assert_eq!(left.as_array().unwrap().len(), 98);
    assert!(!left.to_string().contains("page/49\""));
}
