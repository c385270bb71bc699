//! Plans and `/drafts last`, on pi's own screen and without it.

use drafts_tui::{base::id::Id, store::Store};
use serde_json::json;

use crate::{
    assert_has,
    harness::Pi,
    server::{call, say},
    support::eventually,
    terminal::PiTerminal,
    top_of_mind::assert_keeps_cache,
};

const PLAN: &str = "# Make jam\n\nBoil for ten minutes.\n";

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_plan_is_sent_back_and_approved_from_inside_pi() {
    let pi = Pi::new();
    pi.model.will([
        call("submit_plan", json!({"plan": PLAN})),
        call(
            "submit_plan",
            json!({"plan": PLAN.replace("ten", "twenty")}),
        ),
        say("Starting on it."),
    ]);
    let mut terminal = PiTerminal::start(&pi);
    terminal.after("demo-1", "make jam\r");
    terminal.after("Waiting for your verdict on plan #1", "/drafts review\r");
    terminal.after("◆ Make jam", "r");
    terminal.after("Send #1 back to pi", "longer");
    terminal.after("longer", "\r");
    terminal.after("twenty", "a");
    terminal.after("Nothing to review", "q");
    terminal.after("Starting on it.", "\x04");
    terminal.has_ended();

    let requests = pi.model.requests();
    let results = requests[2].tool_results();
    assert_has!(results[0], "sent plan #1 back", "longer");
    assert_has!(results[1], "approved plan #1");
    assert_eq!(requests[2].count("<draft_verdicts>"), 0);
    assert_keeps_cache(&requests);
    assert_eq!(pi.column(&["list"], "title"), ["Make jam"]);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn esc_ends_the_wait_and_the_verdict_comes_with_the_next_prompt() {
    let pi = Pi::new();
    pi.model.will([
        call("submit_plan", json!({"plan": PLAN})),
        say("Understood."),
    ]);
    let mut terminal = PiTerminal::start(&pi);
    terminal.after("demo-1", "make jam\r");
    terminal.after("Waiting for your verdict", "\x1b");
    let store = Store::open(&pi.data).unwrap();
    assert!(eventually(|| !store.is_waited_for(Id(1)).unwrap()));
    pi.ok(&["decline", "1", "--reason", "no plums"]);
    terminal.after("cancelled", "go on\r");
    terminal.after("Understood.", "\x04");
    assert_has!(pi.model.last().0, "Declined #1 Make jam: no plums");
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn a_pi_that_nobody_watches_does_not_hang() {
    let pi = Pi::new();
    pi.model.will([
        call("submit_plan", json!({"plan": PLAN})),
        say("Please review it."),
    ]);
    assert_eq!(pi.print(&["make jam"]).stdout, "Please review it.\n");
    assert_has!(pi.model.last().tool_results()[0], "no review screen");
    assert_eq!(pi.column(&["drafts"], "originalPrompt"), ["make jam"]);
}

#[test]
#[ignore = "needs Node 22 and pi"]
fn notes_on_the_last_answer_become_the_next_message() {
    let pi = Pi::new();
    pi.model.will([
        say("Pick the plums.\n\nBoil for ten minutes."),
        say("Twenty, then."),
    ]);
    let mut terminal = PiTerminal::start(&pi);
    terminal.after("demo-1", "/drafts last\r");
    terminal.after("no answer in this session", "make jam\r");
    terminal.after("ten minutes", "/drafts last\r");
    terminal.after("the agent's last answer", "");
    pi.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    terminal.after("too short", "q");
    terminal.after("Nothing was sent", "/drafts last\r");
    assert_eq!(pi.model.requests().len(), 1);

    terminal.after("too short", "r");
    terminal.after("back to the agent with 1 note", "\r");
    terminal.after("Twenty, then.", "\x04");
    terminal.has_ended();
    assert_has!(
        pi.model.last().0,
        "About your last answer",
        r"> ten minutes\ntoo short"
    );
    assert_eq!(pi.json(&["drafts"]), json!([]));
    assert_eq!(pi.json(&["list"]), json!([]));
}
