//! What a backup carries of the loop with an agent: rules, authors, and corrections that wait for an answer.

use serde_json::json;

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, path, source},
};

/// Another store for the same project.
fn second_store(first: &Sandbox) -> Sandbox {
    let mut second = Sandbox::new();
    second.project.clone_from(&first.project);
    second
}

fn import(from: &Sandbox, into: &Sandbox) -> String {
    let backup = into.write("backup.jsonl", from.ok(&["export"]));
    let ran = into.run(&["import", path(&backup)]);
    format!("{}{}", ran.stderr.clone(), ran.ok())
}

fn session(sandbox: &Sandbox) -> Peer {
    Peer::mcp_in_session(sandbox, "s1")
}

#[test]
fn a_rule_from_a_backup_is_sent_only_once_it_is_approved() {
    let first = Sandbox::new();
    first.ok(&["top-of-mind", "rule", "Use minutes"]);
    first.ok(&["top-of-mind", "rule", "Use grams"]);
    let second = second_store(&first);
    assert_has!(import(&first, &second), "2 rules", "approv");
    let sent = || second.json(&["top-of-mind", "status"])["injected"].take();
    assert_eq!(sent(), json!(null));
    assert_has!(second.ok(&["top-of-mind"]), "Use grams", "approve 2");
    assert_has!(second.fails(&["top-of-mind", "approve"]), "nothing");

    let mut by_agent = second.command(&["top-of-mind", "approve", "1"]);
    let refused = by_agent.env("PI_SESSION_ID", "s1").output().unwrap();
    assert!(!refused.status.success());
    second.ok(&["top-of-mind", "approve", "1"]);
    second.ok(&["top-of-mind", "forget", "2"]);
    assert_eq!(import(&first, &second), "Imported 0\n");
    assert_eq!(sent(), "Rules of this project:\n- Use minutes");
    assert_eq!(
        second.json(&["top-of-mind", "status"])["rules"],
        json!([{"number": 1, "text": "Use minutes"}])
    );

    import(&second, &first);
    assert_has!(
        first.json(&["top-of-mind", "status"])["injected"],
        "minutes",
        "grams"
    );
}

#[test]
fn a_rule_that_could_not_be_typed_is_not_imported() {
    let sandbox = Sandbox::new();
    let line = json!({"rule": "x".repeat(2001), "project": sandbox.project});
    let ran = sandbox.run_with(&["import", "-"], line.to_string());
    assert_has!(ran.fails(), "2000 bytes");
    assert_eq!(sandbox.json(&["top-of-mind", "status"])["rules"], json!([]));
}

#[test]
fn open_corrections_are_restored_and_told_once() {
    let first = Sandbox::new();
    let mut author = session(&first);
    author.propose(&[source("Jam", "Boil for ten minutes.")]);
    first.ok(&["revise", "1", "less sugar"]);
    assert_has!(author.news().unwrap(), "less sugar");
    first.ok(&["note", "1", "--quote", "ten", "too short"]);
    first.ok(&["revise", "1"]);
    first.ok(&["note", "1", "--quote", "Boil", "not sent yet"]);

    let second = second_store(&first);
    import(&first, &second);
    import(&first, &second);
    let sent_back = json!([{"text": "less sugar"}, {"text": ""}]);
    assert_eq!(second.json(&["show", "1"])["sentBack"], sent_back);
    let mut author = session(&second);
    let news = author.news().unwrap();
    assert_has!(news, "> ten", "too short");
    assert!(!news.contains("less sugar") && !news.contains("not sent yet"));

    let revision = json!({"id": "1", "input": {"content": "Boil for twenty minutes."}});
    author.tool("revise_draft", revision).unwrap();
    import(&first, &second);
    assert_eq!(second.json(&["show", "1"])["sentBack"], json!(null));
}

#[test]
fn a_correction_made_on_another_machine_reaches_the_author() {
    let first = Sandbox::new();
    let mut author = session(&first);
    author.propose(&[source("Jam", "Boil for ten minutes.")]);
    let second = second_store(&first);
    import(&first, &second);
    second.ok(&["note", "1", "--quote", "ten", "too short"]);
    second.ok(&["revise", "1", "less sugar"]);

    import(&second, &first);
    assert_has!(author.news().unwrap(), "less sugar", "too short");
    import(&second, &first);
    assert_eq!(author.news(), None);
}

#[test]
fn a_second_correction_of_notes_alone_reaches_the_author_too() {
    let first = Sandbox::new();
    let mut author = session(&first);
    author.propose(&[source("Jam", "Boil for ten minutes.")]);
    let second = second_store(&first);
    import(&first, &second);
    for (quote, comment) in [("ten", "too short"), ("Boil", "too hot")] {
        second.ok(&["note", "1", "--quote", quote, comment]);
        second.ok(&["revise", "1"]);
        import(&second, &first);
        assert_has!(author.news().unwrap(), comment);
    }

    first.ok(&["note", "1", "--quote", "minutes", "or hours?"]);
    first.ok(&["revise", "1"]);
    import(&first, &second);
    first.ok(&["undo"]);
    import(&second, &first);
    assert_eq!(author.news(), None, "what was undone here stays undone");
}
