//! What top of mind promises, seen from the model's requests.

use serde_json::json;

use crate::{
    assert_has,
    harness::Pi,
    server::{Request, bash, say},
    support::path,
};

const RULE: &str = "Label every jar.";

fn with_rule() -> Pi {
    let pi = Pi::new();
    pi.ok(&["top-of-mind", "--global", "prompt", RULE]);
    pi
}

fn copies(pi: &Pi, text: &str) -> Vec<usize> {
    pi.model
        .requests()
        .iter()
        .map(|request| request.count(text))
        .collect()
}

#[track_caller]
pub fn assert_keeps_cache(requests: &[Request]) {
    for pair in requests.windows(2) {
        assert_eq!(
            pair[0].messages(),
            &pair[1].messages()[..pair[0].messages().len()]
        );
        assert_eq!(pair[0].0["tools"], pair[1].0["tools"]);
    }
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn every_call_has_it_with_no_extra_call_and_the_cache_kept_across_a_restart() {
    let pi = with_rule();
    pi.model.will([
        bash("true"),
        bash("true"),
        say("One."),
        say("Two."),
        bash("true"),
        say("Three."),
    ]);
    assert_eq!(pi.print(&["one", "two"]).stdout, "Two.\n");
    assert_eq!(pi.print(&["-c", "three"]).stdout, "Three.\n");
    assert_eq!(copies(&pi, RULE), [1, 2, 3, 4, 5, 6]);
    assert_has!(pi.model.last().messages().last().unwrap(), RULE);
    assert_keeps_cache(&pi.model.requests());
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn every_nth_call_has_it_and_the_count_survives_a_restart() {
    let pi = with_rule();
    pi.ok(&["top-of-mind", "--global", "frequency", "3"]);
    pi.model
        .will([bash("true"), bash("true"), bash("true"), bash("true")]);
    pi.print(&["one"]);
    pi.print(&["-c", "two", "three"]);
    assert_eq!(copies(&pi, RULE), [1, 1, 1, 2, 2, 2, 3]);
    assert_keeps_cache(&pi.model.requests());
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn the_first_call_after_a_compaction_or_in_a_new_session_has_one_copy() {
    let pi = with_rule();
    pi.ok(&["top-of-mind", "--global", "frequency", "50"]);
    let mut rpc = pi.rpc(&[]);
    rpc.prompt("one");
    rpc.prompt("two");
    rpc.request("compact");
    let summaries = pi.model.requests().split_off(2);
    assert!(!summaries.is_empty() && summaries.iter().all(|request| request.count(RULE) == 0));
    rpc.prompt("three");
    rpc.prompt("four");
    let after = pi.model.requests().split_off(2 + summaries.len());
    assert_has!(after[0].messages().last().unwrap(), RULE);
    assert_eq!(
        after
            .iter()
            .map(|request| request.count(RULE))
            .collect::<Vec<_>>(),
        [1, 1]
    );
    assert_keeps_cache(&after);
    rpc.request("new_session");
    rpc.prompt("five");
    assert_eq!(pi.model.last().count(RULE), 1);
    assert!(pi.model.last().tools().contains(&"save_draft"));
    assert!(rpc.warnings().is_empty(), "{:?}", rpc.warnings());
    rpc.quit();
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn earlier_copies_go_when_the_file_changes_or_it_is_stopped() {
    let pi = Pi::new();
    pi.ok(&[
        "top-of-mind",
        "--global",
        "file",
        path(&pi.write("rules.md", RULE)),
    ]);
    pi.model.will([
        bash("true"),
        bash("printf 'Date %s lid.' every > ~/rules.md"),
        bash("true"),
    ]);
    pi.print(&["one", "/top-of-mind:stop --global", "two"]);
    assert_eq!(copies(&pi, RULE), [1, 2, 0, 0, 0]);
    assert_eq!(copies(&pi, "Date every lid."), [0, 0, 1, 2, 0]);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn earlier_copies_go_all_at_once_past_8000_tokens() {
    let pi = Pi::new();
    pi.ok(&[
        "top-of-mind",
        "--global",
        "prompt",
        RULE,
        &"jam ".repeat(2500),
    ]);
    pi.print(&["one", "two", "three", "four", "five"]);
    assert_eq!(copies(&pi, RULE), [1, 2, 3, 1, 2]);
    assert_keeps_cache(&pi.model.requests()[..3]);
    assert_keeps_cache(&pi.model.requests()[3..]);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_cloned_project_sends_nothing_until_trusted_and_never_a_file_outside() {
    let mut pi = Pi::new();
    let settings = json!({"enabled": true, "text": RULE, "file": "rules.md"});
    pi.write(
        "larder/.pi/extensions/top-of-mind.json",
        settings.to_string(),
    );
    let rules = pi.write("larder/rules.md", "From the file.");
    assert_has!(
        pi.print(&["untrusted"]).stderr,
        "does not trust this project"
    );
    pi.print(&["--approve", "trusted"]);
    // pi trusts a subfolder that has no settings of its own, without asking.
    pi.project = pi
        .write("larder/src/lib.rs", "")
        .parent()
        .unwrap()
        .to_owned();
    pi.print(&["from below"]);
    pi.write(
        ".pi/agent/trust.json",
        json!({path(&pi.home): true}).to_string(),
    );
    pi.print(&["from below, trusted"]);
    std::fs::remove_file(&rules).unwrap();
    std::os::unix::fs::symlink(pi.write("diary.md", "From the file."), rules).unwrap();
    assert_has!(pi.print(&["linked"]).stderr, "until you approve it");
    assert_eq!(copies(&pi, RULE), [0, 1, 0, 1, 1]);
    assert_eq!(copies(&pi, "From the file."), [0, 1, 0, 1, 0]);
}
