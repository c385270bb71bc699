//! Stories of what the screen spends its space on, and of keys that cannot act.

use serde_json::json;

use crate::{
    assert_has, home_with,
    support::{Sandbox, source, todo},
};

fn lines_with(text: &str, part: &str) -> usize {
    text.lines().filter(|line| line.contains(part)).count()
}

#[test]
fn a_pane_with_nothing_to_list_is_one_line_at_any_size() {
    let home = home_with(&["Zzz"]);
    for (columns, rows) in [(80, 24), (120, 35), (200, 50)] {
        let text = home.story(columns, rows).text();
        let lines: Vec<&str> = text.lines().collect();
        let last = usize::from(rows) - 3;
        assert!(
            lines[last - 2].starts_with("─ 2 Search · nothing related"),
            "{text}"
        );
        assert!(lines[last - 1].starts_with("─ 3 Delta · "), "{text}");
        assert!(lines[last].starts_with("─ 4 Top of mind · "), "{text}");
    }
    home.story(80, 24)
        .press("3")
        .sees("╭ 3 Delta")
        .press("4")
        .sees("╭ 4 Top of mind");
}

#[test]
fn with_nothing_to_review_the_library_has_the_room() {
    let home = Sandbox::new();
    for number in 1..=12 {
        home.ok(&["todo", "add", &format!("Chore {number}")]);
    }
    home.story(80, 24)
        .sees("Nothing to review.")
        .sees("☐ #12 Chore 12");
}

#[test]
fn a_backlog_of_small_sessions_shares_one_heading() {
    let home = Sandbox::new();
    for number in 1..=40 {
        home.propose(
            &format!("request {number}"),
            &[todo(&format!("Task{number} has a longish title"))],
        );
    }
    home.propose(
        "the big one",
        &[todo("First"), todo("Second"), todo("Third")],
    );
    let mut story = home.story(80, 24);
    story.sees("40 small sessions").sees("asked");
    assert!(
        lines_with(&story.text(), "longish title") > 15,
        "{}",
        story.text()
    );

    story.press("h").sees("This is the first session");
    story.press("l").sees("▸ #2 todo Task2 ").sees("request 2");
    story
        .press("d")
        .sees("Other sessions have 42 drafts")
        .lacks("No drafts remaining");
    story
        .press(">")
        .sees("│ the big one")
        .press("l")
        .sees("This is the last session");
    story.press("h").sees("▸ #40 todo Task40 ");
}

#[test]
fn in_a_backlog_the_selected_draft_is_whole_and_a_verdict_goes_on_to_the_next() {
    let home = Sandbox::new();
    for number in 1..=40 {
        home.propose(
            "",
            &[todo(&format!(
                "Task{number} has a title that goes on to its end{number}"
            ))],
        );
    }
    let mut story = home.story(80, 24);
    let list = |text: String| -> String {
        text.lines()
            .flat_map(|line| line.chars().take(32))
            .collect()
    };
    story
        .press("jjd")
        .sees("▸ #4 todo Task4")
        .press("s")
        .sees("▸ #5 todo");
    assert_has!(list(story.text()), "end5");
    assert_has!(list(story.press(">").text()), "▸ #40 todo", "end40");
    story.press("d").sees("▸ #1 todo");
    story
        .press("M")
        .sees("1 Drafts · 38 marked of 38 ")
        .sees("* #1");
}

#[test]
fn a_prompt_and_a_folded_pane_say_all_of_it_at_80_columns() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "Chore"]);
    let mut story = home.story(80, 24);
    story
        .press("LM")
        .sees("Move under which id? (empty: the top)");
    story
        .press("\x1bt")
        .sees("Tags for 1 item")
        .sees("takes one off");

    let home = home_with(&["one"]);
    home.story(80, 24).press("ruse minutes\x14\r");
    home.story(80, 24).sees("4 Top of mind · 1 rule only");
}

#[test]
fn a_long_title_takes_a_second_line_while_there_is_room() {
    let home = home_with(&["Short", "Replace the cache before the winter sale", "Last"]);
    let mut story = home.story(80, 24);
    story
        .sees("#2 Replace the cache")
        .sees("│      before the winter sale  │");
    story.click(8, 4).sees("2/3").click(8, 5).sees("3/3");
}

#[test]
fn the_hint_line_keeps_what_matters_at_80_columns() {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "Chore"]);
    home.propose("", &[source("Note", "text")]);
    let mut story = home.story(80, 24);
    story.sees(" a accept  r revise  d decline  s skip  p note  u undo  / search  q quit  ? help");
    story
        .press("L")
        .sees(" space finish  l next view  a add  i add step  u undo  / search  q quit  ? help");
}

#[test]
fn help_is_grouped_and_opens_on_the_pane_in_use() {
    let home = home_with(&["one"]);
    let mut story = home.story(80, 24);
    story
        .press("?")
        .sees("│ Review a draft")
        .sees("│ Get around")
        .lacks("tick");
    story
        .press("\x1bL?")
        .sees("│ Todos, reading and jobs")
        .sees("tick");
    story.press("delta").sees("turn recording on or off");
}

#[test]
fn a_key_that_cannot_act_says_why() {
    let home = Sandbox::new();
    home.ok(&["add", "a note"]);
    let mut story = home.story(100, 24);
    story
        .press("a")
        .sees("a (accept) does nothing here: no pending draft is selected");
    story
        .press("%")
        .sees("No action has the key %; ? lists the keys");
    story.press("t").sees("t (record) does nothing here");
    story.press("m").sees("No pending draft is listed");
    story.press("i").sees("run `drafts-tui import` in a shell");
    story.press("U").sees("masked secrets can be shown only on");
    home_with(&["one"])
        .story(100, 24)
        .press("S")
        .sees("nothing to send again");
    story.press("L-").sees("#1 has no state to change");
    story
        .press(")")
        .sees("these items do not go under one another");
    story.press("Dk").sees("Press y for yes, or n for no");
}

#[test]
fn a_cyrillic_letter_is_explained_and_never_guessed_at() {
    let home = home_with(&["one"]);
    home.ok(&["todo", "add", "Chore"]);
    let mut story = home.story(80, 24);
    // Those on the keys of a, d and s, and then those that look like a, c and y.
    for letter in "фвыасу".chars() {
        story
            .press(&letter.to_string())
            .sees(&format!("“{letter}” does nothing"));
    }
    story
        .sees("Switch your keyboard layout")
        .press("mdну")
        .sees("Decline 1 marked draft?");
    assert_eq!(home.column(&["drafts"], "id"), [1]);

    // Typing that was meant for a field which never opened has spaces in it.
    story
        .press("nL")
        .wait(900)
        .type_at(150, "фкупить хлеб - сегодня")
        .wait(900);
    assert_eq!(home.json(&["show", "2"])["revision"], json!(1));
}

#[test]
fn quitting_names_the_command_that_resumes_and_the_demo_names_none() {
    let home = home_with(&["one"]);
    let mut screen = home.terminal(&[], 80, 24);
    screen
        .sees("1/1")
        .press("q")
        .sees("Run `drafts-tui` to go on with the review.");
    assert_has!(
        home.run_with(&["review", "--plain"], "q\n").ok(),
        "Run `drafts-tui review --plain` to go on"
    );
    assert!(
        !home
            .run_with(&["review", "--plain"], "a\n")
            .ok()
            .contains("to go on")
    );

    let mut screen = home.terminal(&["demo"], 100, 24);
    screen.sees("1/5").press("q").sees("none of it is kept");
    assert!(!screen.text().contains("remain"), "{}", screen.text());
}

#[test]
fn the_commands_are_listed_by_job() {
    let home = Sandbox::new();
    for asking in ["--help", "-h", "help"] {
        let help = home.ok(&[asking]);
        assert_has!(
            help,
            "Review:\n  review ",
            "Use the library:\n  search ",
            "--json",
            "Examples:"
        );
        assert!(!help.contains(['\x1b', '{']), "{help}");
    }
}

#[test]
fn the_delta_pane_says_what_delta_is_and_does_not_offer_to_record_without_it() {
    let mut home = Sandbox::new();
    home.set("DRAFTS_TUI_DELTA", "~/missing");
    let mut screen = home.terminal(&[], 120, 36);
    screen
        .sees("not installed")
        .press("3")
        .sees("an optional program from Zed");
    screen.press("t").sees("There is nothing to record to");
}
