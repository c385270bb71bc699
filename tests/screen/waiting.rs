//! Drafts that an agent or a program is waiting for.

use std::process::{Child, Stdio};

use drafts_tui::{
    base::{
        caller::{Agent, Caller},
        id::Id,
    },
    review::{PlanRequest, SubmittedPlan, Workspace},
    store::Store,
    tui::message::Request,
};

use crate::{
    home_with,
    story::Story,
    support::{Sandbox, eventually, todo},
};

const PLAN: &str = "# Make jam\n\nBoil for ten minutes.\n";

fn author(story: &Story) -> Workspace {
    Workspace {
        caller: Caller::Agent(Agent::named("pi", Some("s1".to_owned()), None)),
        ..story.workspace.reopen().unwrap()
    }
}

fn submit(story: &Story, text: &str) -> SubmittedPlan {
    let request = PlanRequest {
        text,
        prompt: "plan the jam",
        has_own_dialog: false,
    };
    author(story).submit_plan(&request).unwrap()
}

fn notifications(story: &Story) -> usize {
    let requests = story.requests.iter();
    requests
        .filter(|one| matches!(one, Request::Notify(_)))
        .count()
}

/// Starts `wait` in pi's shell, and returns once it blocks.
fn start_waiting(sandbox: &Sandbox, id: i64) -> Child {
    let mut command = sandbox.command(&["wait", &id.to_string()]);
    command.env("PI_SESSION_ID", "s1");
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let store = Store::open(&sandbox.data).unwrap();
    assert!(eventually(|| store.is_waited_for(Id(id)).unwrap()));
    child
}

fn propose_as_pi(sandbox: &mut Sandbox, title: &str) {
    sandbox.set("PI_SESSION_ID", "s1");
    sandbox.propose("by pi", &[todo(title)]);
    sandbox.unset("PI_SESSION_ID");
}

#[test]
fn a_plan_comes_first_without_taking_the_selection_or_a_key() {
    let sandbox = home_with(&["Buy jars"]);
    sandbox.propose("later", &[todo("Boil lids")]);
    let mut story = sandbox.story(120, 30);
    let _plan = submit(&story, PLAN);
    story
        .notice_changes()
        .sees("plan ◆ Make jam")
        .sees("3 pending ◆1");
    story.sees("▸ #1").sees("Waiting for your verdict: #3");
    assert!(story.text().find("◆ Make jam") < story.text().find("▸ #1"));
    assert_eq!(notifications(&story), 1);

    story.press("a").sees("▸ #3").sees("pi is waiting");
    assert_eq!(sandbox.column(&["list"], "title"), ["Buy jars"]);
    assert_eq!(notifications(&story), 1);
}

#[test]
fn a_key_pressed_before_an_arriving_plan_was_drawn_does_not_decide_it() {
    let sandbox = Sandbox::new();
    let mut story = sandbox.story(120, 30);
    let _plan = submit(&story, PLAN);
    story.is_frozen = true;
    story.notice_changes().press("a");
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
}

#[test]
fn notes_go_to_the_waiting_author_and_its_next_version_is_announced() {
    let sandbox = Sandbox::new();
    let mut story = sandbox.story(120, 30);
    let plan = submit(&story, PLAN);
    story.notice_changes().press("r").sees("Send #1 back to pi");
    story.press("longer\r").sees("↩ Make jam").lacks("◆");
    drop(plan);
    author(&story).take_news().unwrap();

    let plan = submit(&story, &PLAN.replace("ten", "twenty"));
    story.notice_changes().sees("◆ Make jam").sees("twenty");
    assert_eq!(notifications(&story), 2);
    drop(plan);
    story.notice_changes().lacks("◆").sees("is not waiting");
}

#[test]
fn an_agent_in_wait_is_noticed_and_gets_the_correction() {
    let mut sandbox = home_with(&["Buy jars"]);
    propose_as_pi(&mut sandbox, "Boil lids");
    sandbox.ok(&["skip", "2"]);
    sandbox.story(120, 30).press("q");
    let mut waiting = start_waiting(&sandbox, 2);

    let mut story = sandbox.story(120, 30);
    story
        .sees("▸ #2")
        .sees("◆ Boil lids")
        .lacks("skipped earlier");
    assert_eq!(notifications(&story), 0);
    story.press("r").sees("Send #2 back to pi").press("ten\r");
    assert_eq!(waiting.wait().unwrap().code(), Some(1));
}

#[test]
fn the_terminal_is_notified_unless_that_is_switched_off() {
    for notify in [true, false] {
        let mut sandbox = Sandbox::new();
        propose_as_pi(&mut sandbox, "Boil lids");
        sandbox.write("data/config.toml", format!("screen.notify = {notify}"));
        sandbox.set("LC_TERMINAL", "iTerm2");
        let mut terminal = sandbox.terminal(&[], 80, 24);
        terminal.sees("Boil lids");
        let mut waiting = start_waiting(&sandbox, 1);
        terminal.sees("◆ Boil lids");
        let sequence = "\x1b]9;drafts-tui: Waiting for your verdict: #1 Boil lids\x07";
        assert_eq!(terminal.bytes().contains(sequence), notify);

        waiting.kill().unwrap();
        waiting.wait().unwrap();
        terminal.loses("◆");
    }
}

#[test]
fn a_screen_counts_as_open_until_it_ends() {
    let sandbox = home_with(&["Buy jars"]);
    let store = Store::open(&sandbox.data).unwrap();
    let mut terminal = sandbox.terminal(&[], 80, 24);
    terminal.sees("Buy jars");
    assert!(store.attendance().unwrap().has_screen);
    terminal.press("q").exit_code();
    assert!(!store.attendance().unwrap().has_screen);
}

#[test]
fn a_screen_that_opens_over_a_sentence_decides_nothing() {
    let sandbox = home_with(&["Buy jars"]);
    let mut story = sandbox.story(120, 30);
    story.app.expect_typing_for_another_window();
    story
        .type_at(130, "a/b and\r add a bad")
        .type_at(1000, "a")
        .type_at(130, " data\r");
    story.wait(200).sees("This screen opened by itself");
    assert_eq!(story.writes().len(), 0);
    story.wait(1500).press("a").sees("Accepted #1");

    let sandbox = home_with(&["Buy jars"]);
    let mut story = sandbox.story(120, 30);
    story.app.expect_typing_for_another_window();
    story.wait(1500).press("a").sees("Accepted #1");
}

#[test]
fn the_recipient_follows_a_wait_that_starts_while_the_draft_is_shown() {
    let mut sandbox = Sandbox::new();
    propose_as_pi(&mut sandbox, "Boil lids");
    let mut story = sandbox.story(120, 30);
    story.press("r").sees("To the model:").press("\x1b");
    let mut waiting = start_waiting(&sandbox, 1);
    story
        .notice_changes()
        .sees("pi is waiting for your verdict");
    story.press("r").sees("Send #1 back to pi").press("ten\r");
    assert_eq!(waiting.wait().unwrap().code(), Some(1));
}
