//! The slash commands and the status line.

use serde_json::json;

use crate::{assert_has, harness::Pi, support::todo, terminal::PiTerminal};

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
    pi.model.will([crate::server::say("Back in pi.")]);
    let mut terminal = PiTerminal::start(&pi);
    terminal.after("2 drafts to review", "/drafts review\r");
    terminal.after("a accept", "a");
    terminal.after("1 pending", "q");
    terminal.after("1 draft to review", "hello\r");
    terminal.after("Back in pi.", "\x04");
    terminal.has_ended();
    assert_eq!(pi.column(&["list"], "title"), ["Buy jars"]);
}
