//! Retrying, pausing and pruning.

use crate::{
    assert_has,
    fake::{FakeDelta, Mishap, Thread},
    hello, recording,
    support::{eventually, todo},
    user,
};

fn appends(delta: &FakeDelta) -> Vec<String> {
    let calls = delta.calls().into_iter();
    calls
        .filter(|call| call.arguments.contains(&"append".to_owned()))
        .map(|call| call.stdin)
        .collect()
}

#[test]
fn a_retry_sends_the_same_bytes_less_those_with_a_receipt() {
    let (sandbox, delta) = recording();
    delta.edit(|world| (world.multi_line_json, world.failure_exit_code) = (true, 1));
    let wait = Mishap::Error {
        code: "app_unavailable".into(),
        retryable: true,
        retry_after_ms: Some(300_000),
    };
    delta.inject("thread append", 2, wait);
    delta.inject("thread append", 1, Mishap::Die);
    sandbox
        .while_sending_waits(|| drop(sandbox.pi("s1", &[user("one"), user("two"), user("three")])));
    assert_has!(sandbox.last_error(), "app_unavailable", "tried again");
    sandbox.ok(&["delta", "flush", "--due"]);
    assert_eq!(
        (appends(&delta).len(), sandbox.status()["queued"].as_u64()),
        (1, Some(2)),
        "it did not back off"
    );
    assert_has!(sandbox.fails(&["delta", "flush"]), "delta failed");
    assert_eq!(
        sandbox.ok(&["delta", "flush"]),
        "Sent 2 records; 0 queued.\n"
    );
    let sent = appends(&delta);
    assert!(
        sent[0].ends_with(&sent[1]) && sent[1] == sent[2] && sent[1].lines().count() == 2,
        "{sent:#?}"
    );
    assert_eq!(
        delta.threads()[0].lines(),
        ["user: one", "user: two", "user: three"]
    );
    assert!(sandbox.status()["lastError"].is_null());
}

#[test]
fn any_sessions_start_or_message_retries_every_thread() {
    let (sandbox, delta) = recording();
    for (text, trigger) in [("first", hello()), ("second", user("elsewhere"))] {
        let wait = Mishap::Error {
            code: "failed".into(),
            retryable: true,
            retry_after_ms: Some(300_000),
        };
        delta.inject("thread append", 0, wait);
        sandbox.pi("never-resumed", &[user(text)]);
        sandbox.last_error();
        sandbox.sql("UPDATE threads SET retry_at = 0");
        sandbox.pi("other", &[trigger]);
        assert_eq!(delta.thread_with(text).title(), Some("first"));
        sandbox.flush();
    }
}

#[test]
fn a_hanging_delta_keeps_nobody_waiting() {
    let (sandbox, delta) = recording();
    sandbox.write("data/config.toml", "[delta]\ntimeout_seconds = 3600\n");
    delta.inject("thread append", 2, Mishap::Hang);
    // Pausing the thread keeps background flushes away, so the one that hangs is ours to end.
    sandbox.sql(
        "INSERT INTO threads (key, external_id, touched_at, paused) VALUES ('s1', 'e1', 0, 1)",
    );
    sandbox.pi("s1", &[user("one")]);
    let mut flush = sandbox.command(&["delta", "flush"]).spawn().unwrap();
    delta.thread_with("one");
    sandbox.pi("s1", &[hello(), user("two")]);
    assert_eq!(sandbox.status()["queued"], 3);
    assert!(flush.try_wait().unwrap().is_none(), "the hang ended first");
    flush.kill().unwrap();
    flush.wait().unwrap();
    sandbox.flush();
    assert_eq!(delta.threads()[0].lines(), ["user: one", "user: two"]);
}

#[test]
fn offline_it_is_sent_and_the_address_comes_later() {
    let (sandbox, delta) = recording();
    delta.edit(|world| world.offline = true);
    sandbox.pi("s1", &[user("one")]);
    sandbox.flush();
    assert!(sandbox.status()["queued"] == 0 && sandbox.status()["url"].is_null());
    delta.edit(|world| (world.offline, world.upload_error) = (false, Some("over quota".into())));
    sandbox.flush();
    assert_has!(sandbox.last_error(), "could not upload", "over quota");
    delta.edit(|world| world.upload_error = None);
    sandbox.flush();
    assert!(sandbox.status()["url"].is_string() && sandbox.status()["lastError"].is_null());
}

#[test]
fn a_lasting_error_pauses_that_thread_alone_and_says_what_to_do() {
    let (sandbox, delta) = recording();
    sandbox.pi("s1", &[user("one")]);
    sandbox.flush();
    delta.edit(|world| world.threads[0].refusal = Some("reload_required".into()));
    sandbox.pi("s1", &[user("two")]);
    assert_has!(sandbox.last_error(), "paused", "Fork & Restore");
    assert_has!(
        sandbox.run(&["doctor"]).stdout,
        "1 record queued",
        "Fork & Restore"
    );
    delta.edit(|world| world.threads[0].refusal = None);
    sandbox.sql("UPDATE threads SET retry_at = 0");
    sandbox.pi("s1", &[hello(), user("three")]);
    sandbox.pi("s2", &[user("unaffected")]);
    delta.thread_with("unaffected");
    assert_eq!(delta.threads()[0].lines(), ["user: one"]);
    // The old thread takes records again, so there is no cause for a new one.
    sandbox.ok(&["delta", "flush", "--new-thread"]);
    assert_eq!(
        delta.threads()[0].lines(),
        ["user: one", "user: two", "user: three"]
    );
}

#[test]
fn each_lasting_error_names_its_remedy() {
    let (sandbox, delta) = recording();
    delta.edit(|world| world.account = "signed_out".into());
    sandbox.pi("s1", &[user("one")]);
    assert_has!(sandbox.last_error(), "paused", "delta auth login");
    delta.edit(|world| (world.account, world.organizations) = ("signed_in".into(), Vec::new()));
    assert_has!(
        sandbox.fails(&["delta", "flush"]),
        "paused",
        "no organization"
    );
    delta.edit(|world| world.organizations.push(("org_only".into(), false)));
    delta.inject("thread append", 0, Mishap::UsageError);
    assert_has!(sandbox.fails(&["delta", "flush"]), "paused", "update Delta");
    sandbox.flush();
    assert_eq!(
        delta.thread_with("one").organization.as_deref(),
        Some("org_only")
    );
}

#[test]
fn a_refusal_that_a_new_thread_would_not_mend_says_what_would() {
    for (code, remedy) in [
        ("invalid_invocation", "update Delta"),
        ("invalid_record", "update Delta"),
        ("not_visible", "delta auth login"),
    ] {
        let (sandbox, delta) = recording();
        sandbox.pi("s1", &[user("one")]);
        sandbox.flush();
        delta.edit(|world| world.threads[0].refusal = Some(code.into()));
        sandbox.pi("s1", &[user("two")]);
        assert_has!(sandbox.last_error(), code, remedy);
    }
}

#[test]
fn a_thread_that_lost_records_goes_on_in_a_new_one() {
    let (sandbox, delta) = recording();
    sandbox.pi("s1", &[user("one")]);
    sandbox.flush();
    delta.edit(|world| world.threads[0].records.truncate(1));
    sandbox.pi("s1", &[user("two")]);
    assert_has!(sandbox.last_error(), "lost records", "--new-thread");
    sandbox.ok(&["delta", "flush", "--new-thread"]);
    sandbox.pi("s1", &[user("three")]);
    let thread = delta.thread_with("three");
    assert_eq!(
        (thread.title(), thread.lines()),
        (Some("one"), vec!["user: two".into(), "user: three".into()])
    );
}

/// As after restoring the store from a backup.
#[test]
fn records_are_not_taken_for_duplicates_of_another_writers() {
    let (sandbox, delta) = recording();
    sandbox.pi("s1", &[user("one")]);
    sandbox.flush();
    delta.edit(|world| {
        world.lenient_resends = true;
        world.threads[0].records.extend_from_within(1..);
    });
    sandbox.pi("s1", &[user("two"), user("three")]);
    assert_has!(
        sandbox.fails(&["delta", "flush"]),
        "did not come from this store"
    );
    sandbox.ok(&["delta", "flush", "--new-thread"]);
    assert_eq!(delta.threads()[1].lines(), ["user: two", "user: three"]);
}

#[test]
fn only_an_idle_binding_with_no_file_and_nothing_to_come_is_pruned() {
    let (sandbox, delta) = recording();
    sandbox.write("on-disk.jsonl", "");
    for session in ["gone", "on-disk", "recent", "unsent", "refused"] {
        sandbox.pi(session, &[user(session)]);
    }
    let ids = sandbox.propose("half reviewed", &[todo("Decided"), todo("Pending")]);
    sandbox.ok(&["accept", &ids[0]]);
    sandbox.flush();
    sandbox.slash("refused", "off");
    let refuse = |thread: &mut Thread| thread.refusal = Some("not_visible".into());
    delta.edit(|world| world.threads.iter_mut().for_each(refuse));
    sandbox.pi("unsent", &[user("stuck")]);
    sandbox.last_error();
    sandbox
        .sql("UPDATE threads SET touched_at = touched_at - iif(key = 'recent', 6, 8) * 86400000");
    sandbox.pi("new", &[hello()]);
    let sessions = || {
        let status = sandbox.status();
        let mut keys: Vec<String> = status["threads"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["session"].as_str().unwrap().into())
            .collect();
        keys.sort();
        keys
    };
    assert!(eventually(|| sessions().len() < 6));
    assert_eq!(
        sessions(),
        ["on-disk", "recent", "refused", "review-1", "unsent"]
    );
    // A pruned session that comes back must not meet its old thread's counter.
    sandbox.pi("gone", &[user("back again")]);
    assert_eq!(delta.thread_with("back again").records.len(), 2);
}
