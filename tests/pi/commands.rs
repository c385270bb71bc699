//! The slash commands and the status line.

use std::{
    io::{Read, Write},
    sync::{Arc, Mutex},
};

use portable_pty::{CommandBuilder, PtySize};
use serde_json::json;

use crate::{
    assert_has,
    harness::{Pi, beside_tests},
    support::{eventually, todo},
};

#[test]
#[ignore = "needs Node 22 and pi"]
fn the_commands_work_with_no_model_call() {
    let pi = Pi::new();
    let mut rpc = pi.rpc(&[]);
    assert_has!(
        rpc.slash("/save-source Brine | Five percent | by weight"),
        "#1"
    );
    assert_has!(rpc.slash("/save-source Syrup | Equal parts"), "#2");
    pi.propose("plan", &[todo("Buy jars")]);
    rpc.status_becomes("1 draft to review");
    assert_has!(rpc.slash("/drafts"), "Brine", "Syrup", "1 draft pending");
    assert_has!(rpc.slash("/drafts view #1"), "Five percent | by weight");
    assert_has!(rpc.slash("/drafts search percent"), "Brine");
    assert_has!(rpc.slash("/drafts bundle \"Two ways\" 1 2"), "Two ways");
    assert_has!(rpc.slash("/drafts export 1"), "Exported 1");
    assert_has!(rpc.slash("/drafts delete 2"), "#2");
    assert_has!(rpc.slash("/drafts stats"), "2 items");
    assert_has!(rpc.slash("/drafts view 99"), "#99");
    assert_has!(rpc.slash("/drafts compact"), "for good?");
    let question = rpc.seen.last().unwrap()["id"].clone();
    rpc.send(json!({"type": "extension_ui_response", "id": question, "confirmed": true}));
    assert_has!(rpc.shown(), "Compacted");
    pi.ok(&["accept", "3"]);
    rpc.status_becomes("");

    assert_has!(rpc.slash("/top-of-mind:prompt Label every jar."), "is on");
    assert_has!(rpc.slash("/top-of-mind:frequency 2"), "every 2 calls");
    assert_has!(rpc.slash("/top-of-mind:stop"), "is off");
    assert_has!(rpc.slash("/top-of-mind:start"), "is on");
    assert_has!(rpc.slash("/top-of-mind:file gone.md"), "cannot read");
    assert_has!(
        rpc.slash("/top-of-mind:status"),
        "Label every jar. (project)"
    );
    rpc.quit();
    assert_eq!(pi.model.requests().len(), 0);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn review_takes_the_terminal_and_gives_it_back() {
    let pi = Pi::new();
    pi.propose("plan", &[todo("Buy jars"), todo("Boil lids")]);
    let pair = portable_pty::native_pty_system()
        .openpty(PtySize {
            rows: 40,
            cols: 120,
            ..PtySize::default()
        })
        .unwrap();
    let mut command = CommandBuilder::new(beside_tests("node_modules/.bin/pi"));
    command.env_clear();
    command.env("TERM", "xterm-256color");
    pi.env
        .iter()
        .for_each(|(name, value)| command.env(name, value));
    command.cwd(&pi.project);
    // Closing the terminal hangs up on pi, so a failure leaves nothing running.
    let mut child = pair.slave.spawn_command(command).unwrap();
    let screen = Arc::new(Mutex::new(vt100::Parser::new(
        40.try_into().unwrap(),
        120.try_into().unwrap(),
        0,
    )));
    let (mut reader, mut keyboard, shared) = (
        pair.master.try_clone_reader().unwrap(),
        pair.master.take_writer().unwrap(),
        screen.clone(),
    );
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            shared.lock().unwrap().process(&buffer[..count]);
        }
    });
    let text = || screen.lock().unwrap().screen().contents();
    pi.model.will([crate::server::say("Back in pi.")]);
    let steps = [
        ("2 drafts to review", "/drafts review\r"),
        ("a accept", "a"),
        ("1 pending", "q"),
        ("1 draft to review", "hello\r"),
        ("Back in pi.", "\x04"),
    ];
    for (expected, keys) in steps {
        assert!(
            eventually(|| text().contains(expected)),
            "{expected:?} never appeared on:\n{}",
            text()
        );
        // The screen ignores a verdict key that comes before a person could have read the draft.
        std::thread::sleep(std::time::Duration::from_millis(500));
        keyboard.write_all(keys.as_bytes()).unwrap();
    }
    assert!(
        eventually(|| child.try_wait().unwrap().is_some()),
        "pi did not exit:\n{}",
        text()
    );
    assert_eq!(pi.column(&["list"], "title"), ["Buy jars"]);
}
