//! 200 kills at seeded moments: what was acknowledged is there, and nothing is half applied.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use drafts_tui::{
    base::id::Id,
    kind::FieldsExt,
    store::{Bodies, Item, Store},
};
use fastrand::Rng;
use serde_json::json;

use crate::{
    notes,
    support::{Sandbox, path},
};

const ROUNDS: usize = 50;

/// Kills commands at moments spread over their run time, which it learns as it goes, however busy the machine is.
struct Killer {
    rng: Rng,
    span: Duration,
    kills: usize,
}

impl Killer {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            span: Duration::from_millis(20),
            kills: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.kills == ROUNDS
    }

    /// True if the command finished first, which acknowledges its work.
    fn run(&mut self, sandbox: &Sandbox, args: &[&str]) -> bool {
        let mut child = sandbox
            .command(args)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let deadline = Instant::now() + self.span.mul_f64(self.rng.f64());
        while Instant::now() < deadline && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(500));
        }
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        assert!(
            matches!(code, None | Some(0)),
            "{args:?} failed after an earlier kill"
        );
        self.kills += usize::from(code.is_none());
        self.span = self.span.mul_f64(if code.is_none() { 1.15 } else { 0.65 });
        code.is_some()
    }
}

/// The library, from a store that passes every check.
fn items(sandbox: &Sandbox) -> Vec<Item> {
    let store = Store::open(&sandbox.data).unwrap();
    store.verify().unwrap();
    store
        .items_after(None, Id(0), usize::MAX, Bodies::With)
        .unwrap()
}

#[test]
fn a_killed_accept_applies_the_whole_tree_or_none_of_it() {
    let (sandbox, mut killer) = (Sandbox::new(), Killer::new(1));
    let tree = |number| {
        let children = vec![json!({"title": "step"}); 30];
        json!({"kind": "todo", "input": {"title": format!("plan {number}"), "children": children}})
    };
    let (mut pending, mut accepted) = (Vec::new(), 0);
    while !killer.is_done() {
        if pending.is_empty() {
            pending = sandbox.propose(
                "p",
                &(accepted..accepted + 10).map(tree).collect::<Vec<_>>(),
            );
        }
        let acknowledged = killer.run(&sandbox, &["accept", &pending[0]]);
        let is_applied = Store::open(&sandbox.data)
            .unwrap()
            .pending_ids()
            .unwrap()
            .len()
            < pending.len();
        assert!(is_applied || !acknowledged);
        if is_applied {
            pending.remove(0);
            accepted += 1;
        }
        assert_eq!(items(&sandbox).len(), accepted * 31);
    }
}

#[test]
fn a_killed_import_leaves_whole_items_and_a_repeat_finishes_it() {
    let (sandbox, mut killer) = (Sandbox::new(), Killer::new(2));
    let mut files = Vec::new();
    while !killer.is_done() {
        let name = format!("file{}", files.len());
        files.push(sandbox.write(&format!("in/{name}.jsonl"), notes(&name, 10)));
        let acknowledged = killer.run(&sandbox, &["import", path(&files[files.len() - 1])]);
        let items = items(&sandbox);
        assert!(
            items.iter().all(
                |item| item.fields.text("content") == format!("larder {}", item.fields.title())
            )
        );
        let arrived = items
            .iter()
            .filter(|item| item.fields.title().starts_with(&format!("{name} ")))
            .count();
        assert!(
            arrived == 10 || (arrived == 0 && !acknowledged),
            "{arrived} of {name} arrived"
        );
    }
    sandbox.ok(&["import", path(&sandbox.home.join("in"))]);
    assert_eq!(items(&sandbox).len(), files.len() * 10);
    sandbox.assert_whole();
}

#[test]
fn a_killed_compact_loses_nothing_live() {
    let (sandbox, mut killer) = (Sandbox::with_notes(120), Killer::new(3));
    let mut live = items(&sandbox);
    while !killer.is_done() {
        if let Some(item) = live.pop_if(|item| item.id.0 > 20) {
            sandbox.ok(&["delete", &item.id.to_string()]);
        }
        killer.run(&sandbox, &["compact", "--yes"]);
        assert_eq!(items(&sandbox), live);
    }
    sandbox.assert_whole();
}

#[test]
fn after_a_kill_while_indexing_search_still_finds_every_save() {
    let (sandbox, mut killer) = (Sandbox::with_notes(30), Killer::new(4));
    let mut saved = 30;
    while !killer.is_done() {
        sandbox.ok(&["add", "larder", &saved.to_string()]);
        saved += 1;
        killer.run(
            &sandbox,
            if saved % 4 == 0 {
                &["reindex"]
            } else {
                &["reindex", "--tidy"]
            },
        );
        assert_eq!(
            sandbox
                .titles(&["search", "larder", "--limit", "9999"])
                .len(),
            saved
        );
    }
    sandbox.assert_whole();
}
