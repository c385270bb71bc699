//! Listing, searching and showing threads, as commands and as tools.

use serde_json::json;

use crate::{
    assert_has,
    fake::{FakeDelta, Mishap, Thread},
    message, recording,
    support::Sandbox,
    tool, user,
};

/// `Qm0kT` has "cache" in its title, and `-Qm1kT` only in a message.
pub fn with_threads() -> (Sandbox, FakeDelta) {
    let (sandbox, delta) = recording();
    let reply = |text: &str| {
        message(json!({"role": "assistant", "content": [{"type": "text", "text": text}]}))
    };
    sandbox.pi("s1", &[user("Кэш: cache plan"), reply("Évict the ghosts")]);
    sandbox.flush();
    sandbox.pi(
        "s2",
        &[
            user("Release notes"),
            reply("Mention the cache and --force \u{1b}[2J"),
        ],
    );
    sandbox.flush();
    (sandbox, delta)
}

#[test]
fn list_copes_with_archived_and_unnamed_threads() {
    let (sandbox, delta) = with_threads();
    delta.edit(|world| {
        world.threads.push(Thread {
            id: "bare".into(),
            archived: true,
            ..Thread::default()
        })
    });
    let listed =
        "Qm0kT  Кэш: cache plan\n-Qm1kT  Release notes\nbare  Untitled thread  (archived)\n";
    assert_eq!(sandbox.ok(&["delta", "list"]), listed);
    delta.inject("thread list", 0, Mishap::Garbage);
    assert_has!(sandbox.fails(&["delta", "list"]), "not JSON");
}

#[test]
fn search_covers_titles_and_messages() {
    let (sandbox, _delta) = with_threads();
    let found = |words: &[&str]| sandbox.column(&[&["delta", "search"], words].concat(), "id");
    assert_eq!(found(&["cache"]), ["Qm0kT", "-Qm1kT"]);
    assert_eq!(found(&["--limit", "1", "cache"]), ["Qm0kT"]);
    assert_eq!(found(&["--", "--force", "mention"]), ["-Qm1kT"]);
    assert!(found(&["cache", "absent"]).is_empty() && found(&["--limit", "0", "cache"]).is_empty());
}

#[test]
fn show_prints_the_whole_thread_and_can_save_it() {
    let (mut sandbox, _delta) = with_threads();
    sandbox.set("DELTA_CURRENT_THREAD_ID", "Qm0kT");
    let text = "# Кэш: cache plan\n\n## 1. user\n\nКэш: cache plan\n\n## 2. assistant\n\nÉvict the ghosts\n";
    assert_eq!(sandbox.ok(&["delta", "show", "Qm0kT"]), text);
    assert!(
        !sandbox
            .ok(&["delta", "show", "--", "-Qm1kT"])
            .contains('\u{1b}')
    );
    assert_eq!(
        sandbox.fails(&["delta", "show", "nothing"]),
        "error: no such thread (invalid_reference)\n"
    );
    sandbox.ok(&["delta", "show", "--save", "Qm0kT"]);
    assert_eq!(
        sandbox.column(&["search", "ghosts"], "title"),
        ["Кэш: cache plan"]
    );
}

#[test]
fn db_passes_the_answer_on_while_delta_has_one() {
    let (sandbox, delta) = recording();
    assert_eq!(sandbox.json(&["delta", "db", "stats"])["node_count"], 12);
    assert_eq!(
        sandbox.json(&["delta", "db", "root", "r1"])["type"],
        "Threads"
    );
    assert_has!(
        sandbox.fails(&["delta", "db", "root", "r2"]),
        "no such root"
    );
    delta.edit(|world| world.has_db = false);
    assert_has!(
        sandbox.fails(&["delta", "db", "stats"]),
        "cannot inspect Delta's database"
    );
}

#[test]
fn the_tools_read_the_same() {
    let (sandbox, _delta) = with_threads();
    let answers = sandbox.pi(
        "s3",
        &[
            tool("delta_read", json!({"action": "list"})),
            tool("delta_read", json!({"action": "search", "query": "ghosts"})),
            tool("delta_read", json!({"action": "show", "thread": "-Qm1kT"})),
            tool("delta_db", json!({"action": "stats"})),
            tool("delta_read", json!({"action": "show"})),
            tool("delta_db", json!({"action": "root"})),
        ],
    );
    for (answer, part) in
        answers
            .iter()
            .zip(["Release notes", "Qm0kT", "Mention the cache", "node_count"])
    {
        assert_has!(answer["result"], part);
    }
    assert_has!(answers[4]["error"], "thread: show needs one");
    assert_has!(answers[5]["error"], "id: root needs one");
}
