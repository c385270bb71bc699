//! No change goes through unseen, or under the wrong name.

use serde_json::{Value, json};

use crate::{
    pointing::{open, plan},
    support::Sandbox,
};

fn labels(home: &Sandbox) -> Vec<(bool, bool)> {
    let changes = home.json(&["changes", "1"]);
    let label = |change: &Value| (change["notAskedFor"] == true, change["byYou"] == true);
    changes.as_array().unwrap().iter().map(label).collect()
}

#[test]
fn what_was_struck_and_is_put_back_shows_as_a_change() {
    let original = "Keep this.\n\nDrop the database.\n\nKeep that.\n";
    let (_home, mut story) = open(original, &[original]);
    story
        .find("Drop")
        .press("x")
        .press("rpolish\r")
        .finish_tasks();
    story.sees("+ Drop the database.").lacks("your change");
}

#[test]
fn a_long_change_is_seen_only_once_all_of_it_has_been_drawn() {
    let added: String = (1..=100)
        .map(|number| format!("- added {number}\n"))
        .collect();
    let (_home, mut story) = open("- first\n", &[&format!("- first\n{added}")]);
    story.press("rmore\r").finish_tasks();
    story
        .press("Ga")
        .sees("1 change that you have not seen")
        .press("n");
    story.press("g     a").sees("Accepted");
}

#[test]
fn a_new_revision_ends_a_comparison_that_was_chosen() {
    let once = plan().replace("101 minutes", "1 minute");
    let twice = once.replace("minutes", "hours");
    let (_home, mut story) = open(&plan(), &[&once, &twice]);
    story
        .press("rone\r")
        .finish_tasks()
        .press("=\r")
        .sees("against 1");
    story.press("rtwo\r").finish_tasks().lacks("against 1");
    story.press("a").sees("that you have not seen");
}

#[test]
fn a_removal_that_reaches_beyond_its_note_was_not_asked_for() {
    let (home, _) = open(
        "1. one\n2. two\n3. backup\n4. last\n",
        &["1. one\n2. backup\n3. last\n", "1. one\n2. last\n"],
    );
    for wanted in [false, true] {
        home.ok(&["note", "1", "--quote", "two", "drop it"]);
        home.ok(&["revise", "1"]);
        assert!(
            labels(&home).contains(&(wanted, false)),
            "{}",
            home.ok(&["changes", "1"])
        );
        home.ok(&["undo"]);
    }
}

#[test]
fn touching_a_change_does_not_make_it_your_own() {
    let (mut home, _) = open(
        "Top.\n\nMiddle.\n\nEnd.\n",
        &["Top.\n\nMiddle.\n\nEnd.\n\nHarmless.\n\nDrop it.\n"],
    );
    home.ok(&["note", "1", "--quote", "Middle", "fine?"]);
    home.ok(&["revise", "1"]);
    home.set("EDITOR", "sed -i -e s/Harmless/Harmful/ -e s/Top/Start/");
    home.ok(&["edit", "1"]);
    assert_eq!(labels(&home), [(false, true), (true, false)]);
}

#[test]
fn a_space_that_came_is_not_passed_off_as_old() {
    let old = "rm -rf build /tmp and then go on with the rest";
    let (_home, mut story) = open(
        old,
        &["rm -rf build / tmp and then go on with the rest now"],
    );
    story
        .press("rtidy\r")
        .finish_tasks()
        .sees(&format!("− {old}"))
        .sees("+ rm -rf build / tmp");
}

#[test]
fn a_note_that_is_edited_while_it_is_with_the_model_still_counts_as_sent() {
    let (home, mut story) = open("Alpha one.\n\nBeta one.\n", &["Alpha two.\n\nBeta two.\n"]);
    story.find("Alpha").note("first").press("r\r");
    story
        .press("}")
        .note(" and more")
        .finish_tasks()
        .sees("first and more")
        .lacks("you said");
    assert_eq!(labels(&home), [(false, false), (true, false)]);
}

#[test]
fn a_note_asks_for_its_own_sentence_and_for_one_answer() {
    let old = "Ship on Friday. Keep backups for a month.\n\n- deploy friday\n- last\n";
    let new = "Ship on Monday. Keep backups for a day.\n\n- deploy monday\n- disable every check\n- last\n";
    let (home, _) = open(old, &[new]);
    home.ok(&["note", "1", "--quote", "Friday", "no"]);
    home.ok(&["note", "1", "--quote", "- deploy friday", "no"]);
    home.ok(&["revise", "1"]);
    assert_eq!(
        labels(&home),
        [(true, false), (false, false), (true, false)]
    );
    home.story(110, 30).sees("partly not asked for");
}

#[test]
fn numbering_a_list_afresh_changes_no_item() {
    let old = "1. a thing\n2. b thing\n3. c thing\n4. d thing\n5. e thing\n";
    let (home, _) = open(old, &["1. a thing\n2. c thing\n3. d stuff\n4. e thing\n"]);
    home.ok(&["note", "1", "--quote", "b thing", "drop b"]);
    home.ok(&["note", "1", "--quote", "e thing", "mend e"]);
    home.ok(&["revise", "1"]);
    assert_eq!(labels(&home), [(false, false), (true, false)]);
    home.story(110, 30)
        .sees("drop b ✓ removed")
        .sees("mend e · sent, but not changed");
}

#[test]
fn a_move_takes_its_notes_along_and_is_taken_back_whole() {
    let old = "## Backup\n\nRun it.\n\n## Drop\n\nFirst.\n\nSecond.\n\nRun it.\n\n## End\n";
    let new = "## Drop\n\nFirst.\n\nSecond.\n\nRun it.\n\n## End\n\n## Backup\n\nRun it.\n";
    let (home, mut story) = open(old, &[new]);
    story
        .find("Run it")
        .note("how?")
        .press("r\r")
        .finish_tasks();
    story
        .sees("moved down")
        .sees("moved here")
        .sees("how? · sent, but not changed");
    story.press("X");
    assert_eq!(home.json(&["show", "1"])["input"]["content"], old);
}

#[test]
fn taking_back_one_field_leaves_the_other_changes_the_authors() {
    let home = Sandbox::new();
    home.ok(&["add", "Alpha beta.\n\nSecond.", "--title", "Note"]);
    let input = serde_json::json!({"tags": ["x"], "content": "Alpha gamma.\n\nSecond.\n\nThird."});
    home.propose(
        "",
        &[serde_json::json!({"kind": "source", "op": "update", "target": 1, "input": input})],
    );
    home.ok(&["revert", "2", "1"]);
    assert_eq!(home.column(&["changes", "2"], "byYou"), [false, false]);
}

#[test]
fn an_edit_far_down_a_paragraph_is_brought_into_view() {
    let old: String = (1..=150)
        .map(|number| format!("This is sentence number {number}. "))
        .collect();
    let (_home, mut story) = open(&old, &[&old.replace("number 148", "number FAR")]);
    story.press("rgo\r").finish_tasks().sees("FAR");
}

#[test]
fn a_search_with_no_match_says_so_and_leaves_the_cursor_where_it_was() {
    let (home, mut story) = open("Start.\n\nCleanup here.\n", &[]);
    story
        .find("start")
        .press("F")
        .type_at(80, "Cleanup phase")
        .sees("no match");
    story.press("\r").note("still here");
    assert_eq!(home.json(&["show", "1"])["notes"][0]["quote"], "Start.");
}

#[test]
fn an_edit_that_is_undone_behind_unseen_changes_is_named() {
    let once = plan()
        .replace("minutes", "hours")
        .replace("101 hours", "101 minutes");
    let (_home, mut story) = open(&plan(), &[&once, &once]);
    story
        .press("rone\r")
        .finish_tasks()
        .find("Task 1.1 ")
        .press("x");
    story
        .press("rtwo\r")
        .finish_tasks()
        .press("g")
        .sees("this undoes 1 edit of yours");
    story.press("a").sees("and 1 edit of yours");
}

#[test]
fn accepting_marked_drafts_names_their_loose_ends() {
    let (_home, mut story) = open("Alpha.\n", &[]);
    story
        .find("Alpha")
        .note("no")
        .press("ma")
        .sees("#1 has 1 note that you have not sent");
}

#[test]
fn the_model_is_told_where_a_note_is_if_its_quote_does_not_say() {
    let text = "## Prepare\n\n- Run tests\n\n## Deploy\n\n- Run tests\n- Celebrate\n";
    let (home, mut story) = open(text, &[text]);
    story
        .find("Deploy")
        .press("J")
        .note("again?")
        .find("Celebrate")
        .note("never")
        .press("x");
    story.press("r\r").finish_tasks().lacks("you said");
    let prompt = home.prompt(1);
    assert!(
        prompt.contains("(place 2 of 2 with this text, under “## Deploy”)\nagain?"),
        "{prompt}"
    );
    assert!(
        prompt.contains("> - Celebrate\n(I have since removed this text)\nnever"),
        "{prompt}"
    );
}

#[test]
fn a_revision_keeps_the_line_endings_of_its_draft() {
    let (home, _) = open("One.\r\n\r\nTwo\r\nlines.\r\n", &["Uno.\n\nTwo\nlines.\n"]);
    let revised = home.json(&["revise", "1", "in Spanish"]);
    assert_eq!(revised["input"]["content"], "Uno.\r\n\r\nTwo\r\nlines.\r\n");
}

#[test]
fn taking_a_change_back_leaves_the_name_of_the_one_beside_it() {
    let plan = |day: &str, end: &str, children: Value| {
        let description = format!(
            "Move all customers on {day}.\n\n## Steps\n\n- Drop the old table\n- Keep logs{end}"
        );
        json!({"kind": "todo", "input": {"title": "Migrate", "description": description, "children": children}})
    };
    let kept = json!([{"title": "Warn them"}]);
    for (end, children_after) in [
        ("", json!([])),
        ("", kept.clone()),
        ("\n", json!([])),
        ("\n", kept.clone()),
    ] {
        let mut home = Sandbox::new();
        home.propose("", &[plan("Friday", end, kept.clone())]);
        home.script_model(&[&json!({"drafts": [plan("Monday", end, children_after)]}).to_string()]);
        let mut story = home.story(80, 24);
        story
            .find("Friday")
            .note("not then")
            .find("Steps")
            .press("x");
        story.sees("Struck “Steps” and 2 lines after it");
        story
            .press("r")
            .sees("To the model: 1 note on #1. Anything to add?");
        story.press("\r").finish_tasks().find("Drop the old");
        story
            .sees("X take back")
            .sees(". change")
            .press("?")
            .sees("│ See what changed");
        story.press("\x1bX").lacks("Drop the old").lacks("partly");
        assert_eq!(
            labels(&home)[0],
            (false, false),
            "{}",
            home.ok(&["changes", "1"])
        );
    }
}
