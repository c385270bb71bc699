//! Notes, striking, and changes that can be taken back.

mod changes;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use serde_json::{Value, json};

use crate::{
    story::{Story, THINK},
    support::{Sandbox, source},
};

/// Ten phases of twelve steps, in 150 lines.
pub fn plan() -> String {
    let mut plan = String::new();
    for phase in 1..=10 {
        plan.push_str(&format!("## Phase {phase}\n\n"));
        for step in 1..=12 {
            plan.push_str(&format!(
                "- Task {phase}.{step} runs for {} minutes.\n",
                phase * 100 + step
            ));
        }
        plan.push('\n');
    }
    plan
}

fn reply(content: &str) -> String {
    json!({"drafts": [source("Migration", content)]}).to_string()
}

pub fn open(content: &str, replies: &[&str]) -> (Sandbox, Story) {
    let mut home = Sandbox::new();
    home.propose("plan it", &[source("Migration", content)]);
    let replies: Vec<String> = replies.iter().map(|content| reply(content)).collect();
    home.script_model(&replies.iter().map(String::as_str).collect::<Vec<_>>());
    let story = home.story(110, 30);
    (home, story)
}

fn content(home: &Sandbox) -> Value {
    home.json(&["drafts"])[0]["input"]["content"].clone()
}

fn notes(home: &Sandbox) -> Vec<(String, String)> {
    let draft = &home.json(&["drafts"])[0];
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let notes = draft["notes"].as_array().unwrap().iter();
    notes
        .map(|note| (text(&note["quote"]), text(&note["comment"])))
        .collect()
}

impl Story {
    pub fn find(&mut self, text: &str) -> &mut Self {
        self.press("gF").type_at(80, text).press("\r\x1b")
    }

    pub fn note(&mut self, comment: &str) -> &mut Self {
        self.press("p").type_at(80, comment).press("\r")
    }

    fn mouse_at(&mut self, kind: MouseEventKind, text: &str) -> &mut Self {
        let screen = self.text();
        let (row, line) = screen
            .lines()
            .enumerate()
            .find(|(_, line)| line.contains(text))
            .unwrap();
        self.event(Event::Mouse(MouseEvent {
            kind,
            column: line[..line.find(text).unwrap()].chars().count() as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }))
    }
}

#[test]
fn a_long_plan_is_reviewed_with_no_prose_about_where_things_are() {
    let original = plan();
    assert_eq!(original.lines().count(), 150);
    let struck = original.replace("- Task 4.7 runs for 407 minutes.\n", "");
    let wanted = struck
        .replace("for 102 minutes", "for 5 minutes")
        .replace("Task 3.3 runs", "Task 3.3 is skipped")
        .replace("506 minutes.", "506 minutes, at night.");
    let answer = wanted.replace("for 909 minutes", "for 9 days");
    let (home, mut story) = open(&original, &[&answer]);

    story.find("Task 1.2").note("too long").sees("✎ too long");
    story.find("Task 3.3").note("skip this");
    story.find("Task 4.7").press("x").sees("Struck");
    story.find("Task 5.6").note("at night");
    story
        .press("r")
        .sees("To the model: 3 notes")
        .press("\r")
        .finish_tasks();

    let prompt = home.prompt(1);
    for sent in [
        "> - Task 1.2 runs for 102 minutes.\ntoo long",
        "> - Task 3.3 runs for 303 minutes.\nskip this",
        "> - Task 5.6 runs for 506 minutes.\nat night",
    ] {
        assert!(prompt.contains(sent), "{sent:?} is not in:\n{prompt}");
    }
    story
        .sees("change 1/4")
        .sees("too long ✓ changed")
        .sees("unchanged lines");
    story
        .lacks("not asked for")
        .press("a")
        .sees("that you have not seen")
        .press("n");
    story
        .press("...")
        .sees("change 4/4")
        .sees("not asked for")
        .sees("9 days");
    story.press("X").lacks("not asked for").lacks("9 days");
    story.press("a").sees("Accepted #1");
    assert_eq!(home.json(&["show", "1"])["content"], wanted);
}

#[test]
fn notes_survive_a_restart_and_can_be_stepped_through_edited_and_removed() {
    let (home, mut story) = open(&plan(), &[]);
    story
        .find("Task 2.1 ")
        .note("first")
        .find("Task 8.8")
        .note("second");

    let mut story = home.story(110, 30);
    story
        .sees("2 notes")
        .press("}")
        .sees("note 1/2")
        .press("}")
        .sees("note 2/2")
        .sees("✎ second");
    story.note(" thought").sees("✎ second thought");
    story.press("{x").sees("Removed the note");
    assert_eq!(
        notes(&home),
        [(
            "- Task 8.8 runs for 808 minutes.".into(),
            "second thought".into()
        )]
    );
    story
        .press("a")
        .sees("1 note that you have not sent")
        .press("y")
        .sees("Accepted");
}

#[test]
fn a_note_that_was_left_half_typed_is_offered_again() {
    let (home, mut story) = open("One.\n\nTwo.\n", &[]);
    story.find("One").press("p").type_at(80, "half").wait(THINK);
    home.story(110, 30).find("Two").note(" done");
    assert_eq!(notes(&home), [("Two.".into(), "half done".into())]);
}

#[test]
fn words_and_several_blocks_are_selected_by_keys_and_by_the_mouse() {
    let (home, mut story) = open("Drop the old table first.\n\n- red\n- green\n- blue\n", &[]);
    story.find("Drop").press("wwwVw").note("keys");
    story.find("red").press("VJ").note("blocks");
    story
        .mouse_at(MouseEventKind::Down(MouseButton::Left), "Drop the")
        .mouse_at(
            MouseEventKind::Drag(MouseButton::Left),
            "he old table first",
        )
        .mouse_at(MouseEventKind::Up(MouseButton::Left), "he old table first")
        .note("mouse");
    let quotes: Vec<String> = notes(&home).into_iter().map(|(quote, _)| quote).collect();
    assert_eq!(quotes, ["old table", "- red\n- green", "Drop the"]);
}

#[test]
fn the_text_scrolls_while_a_note_is_typed_and_the_note_stays_where_it_was_begun() {
    let (home, mut story) = open(&plan(), &[]);
    story.find("Task 1.1 ").press("p");
    for _ in 0..3 {
        story
            .wait(THINK)
            .event(Event::Key(crossterm::event::KeyCode::PageDown.into()));
    }
    story.sees("Task 4.").type_at(80, "like that").press("\r");
    assert_eq!(notes(&home)[0].0, "- Task 1.1 runs for 101 minutes.");
}

#[test]
fn a_note_that_was_not_dealt_with_is_sent_again_with_one_key() {
    let (home, mut story) = open(
        "Alpha stays.\n\nBeta stays.\n",
        &[
            "Alpha goes.\n\nBeta stays.\n",
            "Alpha goes.\n\nBeta goes.\n",
        ],
    );
    story
        .find("Alpha")
        .note("change alpha")
        .find("Beta")
        .note("change beta");
    story
        .press("r\r")
        .finish_tasks()
        .sees("change beta · sent, but not changed");
    story
        .press("S")
        .finish_tasks()
        .sees("change beta ✓ changed");
    let prompt = home.prompt(2);
    assert_eq!(prompt.matches("change beta").count(), 2, "{prompt}");
    assert_eq!(prompt.matches("change alpha").count(), 1, "{prompt}");
}

#[test]
fn undoing_a_revision_makes_its_notes_unsent_again() {
    let (_home, mut story) = open("Alpha stays.\n", &["Alpha goes.\n"]);
    story
        .find("Alpha")
        .note("change it")
        .press("r\r")
        .finish_tasks()
        .sees("✓ changed");
    story
        .press("u")
        .sees("✎ change it")
        .lacks("✓")
        .press("r")
        .sees("To the model: 1 note");
}

#[test]
fn a_section_is_struck_and_a_block_edited_and_undo_brings_each_back() {
    let original =
        "## Keep\n\n  - one\n  - two\n\n## Drop\n\nGone.\n\n### Under it\n\nGone too.\n\n## Last\n";
    let (home, mut story) = open(original, &[]);
    story.find("Drop").press("x");
    assert_eq!(content(&home), "## Keep\n\n  - one\n  - two\n\n## Last\n");
    story
        .find("one")
        .press("C")
        .type_at(80, " more")
        .press("\r");
    assert_eq!(
        content(&home),
        "## Keep\n\n  - one more\n  - two\n\n## Last\n"
    );
    story.press("uu");
    assert_eq!(content(&home), original);
    story.press("gx").sees("a draft needs its title");
}

#[test]
fn a_step_is_struck_with_those_under_it_and_the_rest_are_numbered_afresh() {
    let home = Sandbox::new();
    let children = json!([{"title": "Alpha", "children": [{"title": "Inner"}]}, {"title": "Beta"}]);
    let todo = json!({"kind": "todo", "input": {"title": "Plan", "description": "Why.", "children": children}});
    home.propose("plan", &[todo]);
    let mut story = home.story(110, 30);
    let screen = story.sees("2. Beta").text();
    assert!(screen.find("Why.") < screen.find("1. Alpha"));
    story
        .find("Alpha")
        .press("x")
        .sees("1. Beta")
        .press("a")
        .sees("Accepted");
    assert_eq!(home.column(&["list"], "title"), ["Plan", "Beta"]);
}

#[test]
fn the_usual_comparison_covers_all_that_has_not_been_seen() {
    let (home, _) = open(
        "a one\n\nb one\n\nc one\n",
        &[
            "a two\n\nb one\n\nc one\n",
            "a two\n\nb two\n\nc one\n",
            "a two\n\nb two\n\nc two\n",
        ],
    );
    home.ok(&["revise", "1", "first"]);
    home.ok(&["revise", "1", "second"]);
    let mut story = home.story(110, 30);
    story
        .sees("revision 3 against 1")
        .sees("change 1/2")
        .wait(THINK);

    home.ok(&["revise", "1", "third"]);
    let mut story = home.story(110, 30);
    story
        .sees("change 1/1")
        .press("=")
        .sees("the original")
        .press("\r")
        .sees("change 1/3");
    story
        .press("\x1b")
        .sees("change 1/1")
        .press("a")
        .sees("Accepted");
}

#[test]
fn one_field_of_an_update_is_taken_back() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "Old title"]);
    let update = json!({"kind": "todo", "op": "update", "target": 1, "input": {"title": "New title", "status": "done"}});
    home.propose("tidy", &[update]);
    home.story(110, 30)
        .sees("change 1/2")
        .press("X")
        .press("a")
        .sees("Accepted");
    let item = home.json(&["show", "1"]);
    assert_eq!([&item["title"], &item["status"]], ["Old title", "done"]);
}

#[test]
fn declining_takes_a_reason() {
    let (home, mut story) = open("Text.", &[]);
    story
        .press("D")
        .type_at(80, "out of scope")
        .press("\r")
        .sees("Declined #1 Migration: out of scope");
    let printed: Value = serde_json::from_str(&home.run(&["wait", "1", "--json"]).stdout).unwrap();
    assert_eq!(printed[0]["reason"], "out of scope");
}

#[test]
fn the_outline_jumps_to_a_heading() {
    let (_home, mut story) = open(&plan(), &[]);
    story
        .sees("↓ ")
        .press("O")
        .sees("Phase 10")
        .press("G\r")
        .sees("Task 10.12")
        .lacks("Task 1.1 ");
}
