//! Stories of searching, and of what can be done with the hits.

use drafts_tui::tui::message::Request;
use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, path, source},
};

fn library() -> Sandbox {
    let home = Sandbox::new();
    let long = format!(
        "{}\n## Ghosts\n\nfirst quokka\n\n{}\nsecond quokka",
        "filler\n\n".repeat(200),
        "more\n\n".repeat(200)
    );
    home.ok(&[
        "add",
        "--title",
        "Queues explained",
        "--url",
        "https://example.org/q",
        &long,
    ]);
    home.ok(&["add", "--title", "Other note", "a quokka elsewhere"]);
    home
}

#[test]
fn search_opens_at_the_match_and_steps_through_them() {
    let home = library();
    let mut story = home.story(120, 24);
    story
        .sees("newest")
        .press("/queues quok")
        .sees("Queues explained › Ghosts")
        .sees("│ first quokka");
    story
        .press("\rn")
        .sees("│ second quokka")
        .press("N")
        .sees("│ first quokka");
    story.press("y");
    assert!(
        matches!(story.requests.last(), Some(Request::Copy(text, "the text")) if text.ends_with("second quokka"))
    );
    story.press("\x1b").lacks("match ");
}

#[test]
fn hits_are_tagged_bookmarked_bundled_exported_and_deleted() {
    let mut home = library();
    home.script_model(&[&json!({"drafts": [source("From it", "x")]}).to_string()]);
    let mut story = home.story(120, 24);
    story
        .press("/queues kind:source \r")
        .sees("1 hit")
        .press("tcache\r")
        .sees("Updated #1");
    story.press("Asum up\r").finish_tasks().sees("1 new draft");
    story.press("b").sees("Drafted 1 bookmark");
    story
        .press(&format!("x{}\r", path(&home.project)))
        .finish_tasks()
        .sees("Exported to");
    assert_has!(home.prompt(1), "second quokka");
    assert_has!(
        std::fs::read_to_string(home.project.join("1-queues-explained.md")).unwrap(),
        "[\"cache\"]"
    );
    story
        .press("/quokka\r")
        .sees("2 hits")
        .press("mm")
        .sees("2 marked");
    story.press("BBrief\r").sees("Added #5 Brief");
    story
        .press("/other -brief \r")
        .sees("1 hit")
        .press("Dy")
        .sees("Deleted #2")
        .sees("0 hits");
    assert_eq!(home.column(&["drafts"], "kind"), ["source", "bookmark"]);
}

#[test]
fn a_draft_shows_its_related_items_and_its_likely_duplicate() {
    let home = library();
    home.propose("", &[source("Queues, explained", "new words")]);
    let mut story = home.story(120, 30);
    story
        .sees("related to #3")
        .sees("#1 Queues explained")
        .sees("likely a duplicate of #1");
}

#[test]
fn top_of_mind_is_edited_at_either_level() {
    let home = Sandbox::new();
    let mut screen = home.terminal(&[], 120, 30);
    screen
        .sees("Welcome")
        .press("4l\r")
        .sees("The global text")
        .press("everywhere\r")
        .sees("everywhere (global)");
    screen
        .press("l\r")
        .sees("The project text")
        .press("here\r")
        .sees("here (project; overrides global everywhere)");
    screen
        .press(">\r")
        .sees("The project frequency")
        .press("0\r")
        .sees("at least 1");
    screen.press("\x153\r").sees("every 3 calls");
    assert_eq!(home.json(&["top-of-mind", "status"])["injected"], "here");
}

#[test]
fn jobs_that_nobody_runs_bring_the_crontab_line() {
    let home = Sandbox::new();
    home.propose(
        "",
        &[json!({"kind": "job", "input": {"title": "t", "prompt": "p", "runAt": "2020-01-01"}})],
    );
    home.ok(&["accept", "1", "--yes"]);
    home.terminal(&[], 200, 30)
        .sees("1 job due and not being run")
        .sees("* * * * * ");
}

#[test]
fn an_imported_note_shows_its_file_and_one_key_opens_it() {
    let home = Sandbox::new();
    let file = home.write(
        "notes/jam.md",
        "---\nurl: https://example.org/jam\n---\nBoil it.\n",
    );
    home.ok(&["import", path(&file)]);
    let mut story = home.story(120, 24);
    story.press("/boil").sees("notes/jam.md").press("\ro");
    assert_eq!(story.requests.last(), Some(&Request::OpenNote(file)));
}
