//! What the commands say when there is nothing to show, or when they were given something odd.

use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, todo},
};

#[test]
fn a_pasted_flag_after_a_word_is_text_and_our_own_flags_still_count() {
    let home = Sandbox::new();
    home.ok(&["add", "--text", "git push --force-with-lease"]);
    home.ok(&["add", "--text", "git reset --soft HEAD~1"]);
    let first = |query: &str| {
        let words: Vec<&str> = query.split(' ').collect();
        home.column(&[&["search"], &words[..], &["--limit", "1"]].concat(), "id")
    };
    assert_eq!(first("git push --force-with-lease"), [1]);
    assert_eq!(first("--kind source git reset --soft HEAD~1"), [2]);
    assert_eq!(first("--kind=source git --soft=yes"), [2]);
    assert_has!(
        home.run(&["search", "git", "--limt", "1"]).stderr,
        "no flag --limt"
    );
    assert_has!(home.ok(&["search", "git", "--help"]), "Usage:");
    assert_eq!(home.run(&["search", "--kind", "source", "--soft"]).code, 2);
    assert_eq!(
        home.ok(&["drafts", "git", "--soft", "--count"]),
        home.ok(&["drafts", "--count"])
    );
}

#[test]
fn an_empty_list_says_why_it_is_empty() {
    let home = Sandbox::new();
    let said = |command: &[&str]| home.run(command).stderr;
    assert_eq!(said(&["list"]), "The library is empty.\n");
    assert_eq!(
        said(&["list", "--kind", "job"]),
        "The library has no jobs.\n"
    );
    assert_eq!(said(&["history"]), "Nothing has happened yet.\n");
    assert_eq!(said(&["drafts", "zzz"]), "No pending drafts.\n");
    assert_eq!(said(&["undo"]), "error: nothing to undo\n");
    home.propose("", &[todo("a"), todo("b")]);
    assert_eq!(
        said(&["drafts", "zzz"]),
        "None of the 2 pending drafts matches.\n"
    );
}

#[test]
fn a_backup_is_counted_alike_on_its_way_out_and_in() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "a"]);
    home.ok(&["todo", "add", "b", "--under", "1"]);
    home.ok(&["add", "gone"]);
    home.ok(&["delete", "3"]);
    home.propose("", &[todo("c")]);
    home.ok(&["top-of-mind", "rule", "Be brief"]);
    assert_has!(home.ok(&["export", "--to", "all.jsonl"]), "Exported 3 ");
    assert_eq!(
        home.ok(&["import", "all.jsonl"]),
        "Imported 0, 3 already here\n"
    );
}

#[test]
fn a_wrong_argument_is_explained_in_plain_words() {
    let home = Sandbox::new();
    for name in ["nope", "nope.md"] {
        assert_eq!(
            home.fails(&["import", name]),
            format!("error: {name}: No such file or directory\n")
        );
    }
    assert_eq!(
        home.fails(&["gate", "nope"]),
        "error: cannot read nope: No such file or directory\n"
    );
    assert_has!(
        home.run(&["top-of-mind", "frequency", "0"]).stderr,
        "write a whole number from 1 up"
    );
}

#[test]
fn history_has_one_line_for_each_event() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("a")]);
    home.script_model(&[&json!({"drafts": [todo("b")]}).to_string()]);
    home.ok(&["revise", "1", "one\ntwo"]);
    let history = home.ok(&["history", "1"]);
    assert_eq!(history.lines().count(), 2, "{history}");
    assert_has!(history, "revise by you", "revision 2  one two");
}
