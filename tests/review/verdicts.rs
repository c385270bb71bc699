use std::process::Stdio;

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path, source, todo},
};

#[test]
fn an_accepted_create_keeps_its_id_and_a_tree_becomes_items() {
    let home = Sandbox::new();
    let tree = json!({"kind": "todo", "input": {"title": "root", "children": [{"title": "a", "children": [{"title": "b"}]}]}});
    home.propose("plan", &[tree, source("note", "text")]);
    let draft = home.json(&["show", "#1"]);
    assert_eq!(
        (&draft["originalPrompt"], &draft["revision"], &draft["op"]),
        (&json!("plan"), &json!(1), &json!("create"))
    );
    assert_eq!(draft["project"], path(&home.project));
    home.ok(&["accept", "1"]);
    home.ok(&["discard", "2"]);
    assert_eq!(
        home.ok(&["todo", "list"]),
        "☐ #1 root\n  ☐ #3 a\n    ☐ #4 b\n"
    );
    assert_eq!(home.json(&["drafts"]), json!([]));
    assert_has!(
        home.fails(&["accept", "1", "2", "9"]),
        "#1 was already accepted",
        "#2 was already declined",
        "#9 was not found"
    );
}

#[test]
fn bad_input_names_its_line_and_field_and_stores_nothing() {
    let home = Sandbox::new();
    let cases = [
        (
            r#"{"kind":"todo","input":{"title":"x","status":"soon"}}"#,
            "status: unknown variant `soon`",
        ),
        (
            r#"{"kind":"todo","input":{"title":"x","children":[{"title":" "}]}}"#,
            "children[0].title",
        ),
        (r#"{"kind":"source","input":{"title":"x"}}"#, "`content`"),
        (r#"{"kind":"todo","input":{"titel":"x"}}"#, "titel"),
        (r#"{"kind":"memo","input":{}}"#, "unknown kind `memo`"),
        (
            r#"{"kind":"todo","op":"delete","target":7}"#,
            "target: #7 was not found",
        ),
        (r#"{"kind":"todo""#, "not valid JSON"),
    ];
    for (line, cause) in cases {
        assert_has!(
            home.run_with(&["propose"], format!("{}\n\n{line}\n", todo("fine")))
                .fails(),
            "line 3",
            cause
        );
    }
    assert_eq!(home.json(&["drafts"]), json!([]));
}

#[test]
fn a_changed_target_is_a_conflict_and_a_missing_one_cannot_be_forced() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "old"]);
    let update = json!({"kind": "todo", "op": "update", "target": 1, "input": {"title": "new"}});
    home.propose(
        "",
        &[
            update.clone(),
            json!({"kind": "todo", "op": "delete", "target": 1}),
            update,
        ],
    );
    home.ok(&["todo", "add", "child", "--under", "1"]);
    assert_has!(home.ok(&["show", "3"]), "conflict", "#5 child");
    assert_has!(home.fails(&["accept", "3"]), "conflict");
    assert_has!(home.ok(&["show", "2"]), "old → new", "drafts-tui accept 2");
    home.set("EDITOR", "sed -i s/old/mine/");
    home.ok(&["edit", "1"]);
    assert_has!(home.fails(&["accept", "2"]), "#1 has changed", "--force");
    home.ok(&["accept", "2", "3", "--force"]);
    assert_has!(home.fails(&["accept", "4", "--force"]), "#1 was deleted");
    assert_eq!(home.column(&["drafts"], "id"), [4]);
}

#[test]
fn a_verdict_holds_for_one_revision_and_numbers_are_never_reused() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("first")]);
    home.set("EDITOR", "sed -i s/first/second/");
    home.ok(&["edit", "1"]);
    assert_has!(
        home.fails(&["accept", "1", "--revision", "1"]),
        "revision 2"
    );
    home.ok(&["undo"]);
    home.set("EDITOR", "sed -i s/first/third/");
    assert_eq!(home.json(&["edit", "1"])["revision"], 3);
    home.fails(&["accept", "1", "--revision", "2"]);
    assert_eq!(
        home.json(&["restore", "1", "2"])["input"]["title"],
        "second"
    );
    assert_has!(
        home.ok(&["history", "1"]),
        "revision 3  edited by hand",
        "(undone)",
        "restored revision 2"
    );
}

#[test]
fn an_invalid_edit_is_explained_and_kept() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("first")]);
    home.set(
        "VISUAL",
        "sed -i -e s/to.do/soon/ -e 's/first/Fix #12: crash/'",
    );
    assert_has!(
        home.fails(&["edit", "1"]),
        "status: write to-do, in-progress, done or cancelled"
    );
    home.set("VISUAL", "sed -i s/soon/done/");
    let input = &home.json(&["edit", "1", "--resume"])["input"];
    assert_eq!(
        (&input["title"], &input["status"]),
        (&json!("Fix #12: crash"), &json!("done"))
    );
}

#[test]
fn the_plain_loop_skips_quits_and_resumes() {
    let mut home = Sandbox::new();
    home.propose(
        "plan",
        &[todo("one"), todo("two"), todo("three"), todo("four")],
    );
    home.script_model(&[&json!({"drafts": [todo("better")]}).to_string()]);
    let first = home.run_with(
        &["review", "--plain"],
        "r improve it\naccept\nand so on\ns\nq\n",
    );
    assert_has!(first.stderr, "not one of");
    let first = first.ok();
    assert_has!(
        first,
        "1/4",
        "one → better",
        "you said",
        "3/4",
        "Session paused. 3 draft(s) remain."
    );
    assert!(!first.contains("drafts-tui accept"));
    let second = home.run_with(&["review", "--plain"], "d\nu\nd\na\n").ok();
    assert!(second.starts_with("3/4"), "{second}");
    assert_has!(
        second,
        "Undid the decline of #3",
        "Session finished. 1 skipped draft(s) remain.",
        "Run `drafts-tui review --plain` to go on with the review."
    );
    assert_eq!(home.column(&["drafts"], "skipped"), [true]);
    assert_has!(
        home.run_with(&["review", "--plain"], "a\n").ok(),
        "2/4",
        "Session complete. No drafts remaining."
    );
    assert_eq!(home.column(&["list"], "title"), ["better", "two", "four"]);
}

#[test]
fn wait_is_an_approval_gate() {
    let home = Sandbox::new();
    home.propose(
        "",
        &[source("deploy", "to staging"), todo("no"), todo("late")],
    );
    let waiting = home
        .command(&["wait", "1"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    home.ok(&["accept", "1"]);
    let output = waiting.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "Accepted #1 deploy\nto staging\n"
    );
    home.ok(&["decline", "2"]);
    assert_has!(home.fails(&["wait", "1", "2"]), "1 draft declined");
    assert_has!(home.fails(&["wait", "3", "--timeout", "0.1"]), "timed out");
}

#[test]
fn drafts_are_filtered_and_this_project_comes_first() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("cache size"), source("cache notes", "x")]);
    home.project = home
        .write("other/.git/HEAD", "")
        .parent()
        .unwrap()
        .parent()
        .unwrap()
        .into();
    home.propose("", &[todo("release")]);
    assert_eq!(home.column(&["drafts"], "id"), [3, 1, 2]);
    assert_eq!(
        home.column(&["drafts", "cache", "--kind", "todo"], "id"),
        [1]
    );
    assert_eq!(
        home.column(&["drafts", "project:larder", "-size"], "id"),
        [2]
    );
    assert_eq!(home.column(&["drafts", "rlse"], "id"), [3]);
    assert!(home.column(&["drafts", "--before", "1d"], "id").is_empty());
    assert_eq!(home.run(&["drafts", "kind:nope"]).code, 2);
}

#[test]
fn a_worktree_belongs_to_its_repository() {
    let mut home = Sandbox::new();
    let repository = home.project.clone();
    home.write("larder/.git/worktrees/w/commondir", "../..\n");
    home.write(
        "w/.git",
        format!("gitdir: {}/.git/worktrees/w\n", path(&repository)),
    );
    home.project = home.write("w/src/file", "").parent().unwrap().into();
    assert_eq!(home.json(&["add", "note"])["project"], path(&repository));
}

#[test]
fn escapes_never_reach_the_terminal() {
    let home = Sandbox::new();
    let nasty = "a\x1b]0;x\x07b\u{202e}c\u{9b}d";
    home.propose(nasty, &[source(nasty, nasty)]);
    for args in [
        &["drafts"][..],
        &["show", "1"],
        &["show", "1", "--json"],
        &["search", "a"],
        &["history"],
        &["accept", "1"],
        &["list"],
    ] {
        assert!(
            !home
                .ok(args)
                .contains(['\x1b', '\x07', '\u{202e}', '\u{9b}']),
            "{args:?}"
        );
    }
    assert_eq!(home.json(&["show", "1"])["content"], nasty);
}
