//! Many processes on one store.

use std::thread;

use crate::{
    notes,
    support::{Sandbox, source},
};

#[test]
fn eight_writers_beside_an_open_screen_lose_nothing_and_see_their_own_saves() {
    let sandbox = Sandbox::with_notes(1);
    let mut screen = sandbox.terminal(&[], 120, 40);
    screen
        .sees("Library")
        .press("/")
        .press("larder")
        .sees("note 0");
    let work = |writer: usize| {
        for round in 0..5 {
            let word = format!("w{writer}r{round}");
            match (writer + round) % 3 {
                0 => sandbox.ok(&["add", "--title", &word, "larder", &word]),
                1 => sandbox.ok(&[
                    "accept",
                    &sandbox.propose("p", &[source(&word, &format!("larder {word}"))])[0],
                ]),
                _ => sandbox.run_with(&["import", "-"], notes(&word, 1)).ok(),
            };
            let found = sandbox.titles(&["search", &word]);
            assert!(
                found.iter().any(|title| title.starts_with(&word)),
                "{word} is not among {found:?}"
            );
        }
    };
    thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || work(writer));
        }
        // A reader may keep it from finishing, but it must hide nobody's work.
        let compacted = sandbox.run(&["compact", "--yes"]);
        assert!(
            compacted.code == 0 || compacted.stderr.contains("open reader"),
            "{}",
            compacted.stderr
        );
    });
    assert_eq!(sandbox.titles(&["list"]).len(), 41);
    sandbox.assert_whole();
    sandbox.ok(&["add", "--title", "Latecomer", "larder zebra"]);
    screen.press(" zebra").sees("Latecomer");
    assert!(!screen.bytes().contains("locked"));
}

#[test]
fn eight_processes_can_be_the_first_to_open_a_store() {
    for _ in 0..3 {
        let sandbox = &Sandbox::new();
        thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || sandbox.ok(&["add", "larder", &writer.to_string()]));
            }
        });
        assert_eq!(sandbox.titles(&["list"]).len(), 8);
    }
}
