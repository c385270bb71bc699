//! The correction box's recipient, and a draft that is with its author.

use drafts_tui::{
    base::{
        caller::{Agent, Caller},
        id::Id,
    },
    kind::to_fields,
    review::{Receipt, Workspace},
};
use serde_json::json;

use crate::{
    story::Story,
    support::{Sandbox, source},
};

const PLAN: &str = "Pick the plums.\n\nBoil for ten minutes.\n\nLabel the jars.";

fn proposed_by_pi() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set("PI_SESSION_ID", "s1");
    sandbox.propose("make jam", &[source("Jam", PLAN)]);
    sandbox.unset("PI_SESSION_ID");
    sandbox
}

fn author(story: &Story) -> Workspace {
    Workspace {
        caller: Caller::Agent(Agent::named("pi", Some("s1".to_owned()), None)),
        ..story.workspace.reopen().unwrap()
    }
}

#[test]
fn tab_sends_notes_to_the_author_whose_revision_is_audited_against_them() {
    let sandbox = proposed_by_pi();
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    let mut story = sandbox.story(120, 30);
    story.press("r").sees("To the model:").sees("to the author");
    story.press("\t").sees("Send #1 back to pi with 1 note");
    story.press("be exact\r").sees("↩ Jam");
    story.sees("sent back to pi").sees("too short · sent back");
    story
        .press("a")
        .sees("its author has not answered")
        .press("n");

    let author = author(&story);
    assert_eq!(author.take_news().unwrap().reports.len(), 1);
    let content = PLAN.replace("ten", "twenty").replace("Pick", "Buy");
    let changes = to_fields(json!({"content": content}));
    author.revise_as_author(Id(1), None, &changes).unwrap();
    story
        .notice_changes()
        .lacks("↩")
        .sees("too short ✓ changed");
    story.sees("be exact");
    assert_eq!(
        story.text().matches("not asked for").count(),
        1,
        "{}",
        story.text()
    );
}

#[test]
fn without_a_model_the_author_is_the_recipient() {
    let sandbox = proposed_by_pi();
    let mut story = sandbox.story(120, 30);
    story.lose_model().press("r").sees("Send #1 back to pi");
    story
        .press("\t")
        .sees("Send #1 back to pi")
        .sees("No model is set up");
    story.press("shorter\r").sees("↩ Jam");
    story.press("u").lacks("↩");
    let news = author(&story).news(&Receipt::default()).unwrap();
    assert!(news.reports.is_empty());
}

#[test]
fn notes_that_the_author_passed_over_go_to_it_again() {
    let sandbox = proposed_by_pi();
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    sandbox.ok(&["revise", "1", "--to", "author"]);
    let mut story = sandbox.story(120, 30);
    let author = author(&story);
    author.take_news().unwrap();
    let changes = to_fields(json!({"title": "Plum jam"}));
    author.revise_as_author(Id(1), None, &changes).unwrap();
    story.notice_changes().sees("sent, but not changed");
    story.press("S").sees("↩ Plum jam");
    let correction = author.take_news().unwrap().reports.remove(0).correction;
    assert_eq!(correction.unwrap(), "> ten minutes\ntoo short");
}

#[test]
fn one_key_also_keeps_the_correction_as_a_rule_which_its_pane_removes() {
    let sandbox = proposed_by_pi();
    let rules = || sandbox.json(&["top-of-mind", "status"])["rules"].take();
    let mut story = sandbox.story(120, 30);
    story.press("r\t").sees("keep as a rule");
    story.press("use minutes\x14").sees("Also kept as a rule");
    story.press("\r").sees("↩ Jam").sees("Kept as a rule");
    assert_eq!(rules(), json!([{"number": 1, "text": "use minutes"}]));

    let mut story = sandbox.story(120, 30);
    story.press("4").sees("rule      use minutes");
    story.press("x").sees("Select a rule first");
    story.press("jjjjx").sees("Remove the rule").press("y");
    assert_eq!(rules(), json!([]));
}

#[test]
fn a_rule_from_a_backup_is_read_and_approved_in_its_pane() {
    let sandbox = Sandbox::new();
    let line = json!({"rule": "use minutes", "project": sandbox.project});
    sandbox.run_with(&["import", "-"], line.to_string()).ok();
    let sent = || sandbox.json(&["top-of-mind", "status"])["injected"].take();
    let mut story = sandbox.story(120, 30);
    story.press("4").sees("new rule  use minutes");
    story.press("p").sees("Select a rule that waits");
    story.press("jjjj").sees("it is not sent yet");
    story.press("p").sees("Send the rule");
    assert_eq!(sent(), json!(null));
    story.press("y").sees("Approved the rule");
    assert_eq!(sent(), "Rules of this project:\n- use minutes");
}
