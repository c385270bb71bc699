//! Stories of the views of the library, and of the keys that change an item's state.

use crossterm::event::{Event, KeyCode};
use drafts_tui::tui::message::{Read, Request};
use serde_json::{Value, json};

use crate::support::{Sandbox, source, todo};

/// #1 Ship has the steps #2 Build and #3 Test, #4 Rest is by itself, and #5 is done.
fn home_with_todos() -> Sandbox {
    let home = Sandbox::new();
    home.ok(&["todo", "add", "Ship"]);
    home.ok(&["todo", "add", "Build", "--under", "1"]);
    home.ok(&["todo", "add", "Test", "--under", "1"]);
    home.ok(&["todo", "add", "Rest"]);
    home.ok(&["todo", "add", "Long ago"]);
    home.ok(&["todo", "done", "5"]);
    home
}

fn field(home: &Sandbox, id: &str, name: &str) -> Value {
    home.json(&["show", id])[name].clone()
}

fn add_job(home: &Sandbox, input: Value) {
    let ids = home.propose("", &[json!({"kind": "job", "input": input})]);
    home.ok(&["accept", &ids[0], "--yes"]);
}

#[test]
fn open_todos_are_a_tree_and_a_ticked_one_keeps_its_row() {
    let home = home_with_todos();
    let mut story = home.story(80, 24);
    story.sees("open todos · 4").press("L");
    story
        .sees("▸ ☐ #1 Ship")
        .sees("│     ☐ #2 Build")
        .lacks("Long ago");
    story.press("j").sees("space finish").press(" ");
    story
        .sees("Finished #2 Build · u undoes it")
        .sees("▸   ☑ #2 Build");
    story.sees("open todos · 3").sees("space reopen");
    assert_eq!(field(&home, "2", "status"), "done");

    story.press(" ").sees("Reopened #2");
    assert_eq!(field(&home, "3", "status"), "pending");
    story
        .press("uj")
        .sees("☑ #2 Build")
        .press("s")
        .sees("◐ #3 Test");
    story
        .press("-")
        .sees("☒ #3 Test")
        .press("u")
        .sees("◐ #3 Test");
    story.press("\x1bL").lacks("☑ #2").sees("#3 Test");
}

#[test]
fn a_tick_asks_before_it_closes_the_steps_and_undo_brings_them_back() {
    let home = home_with_todos();
    let mut story = home.story(120, 35);
    story
        .press("L ")
        .sees("Finish: #1 Ship?")
        .sees("the 2 open todos under it");
    story.press("n").sees("☐ #1").press(" y").sees("☑ #3 Test");
    assert_eq!(field(&home, "3", "status"), "done");
    story.press("u").sees("☐ #3 Test");
    assert_eq!(field(&home, "1", "status"), "pending");

    story
        .press("jmm")
        .sees("2 marked")
        .press(" ")
        .sees("Finish: 2 marked items?");
    story.press("y").sees("Finished 2 items").sees("☐ #4 Rest");
}

#[test]
fn a_tick_is_always_meant() {
    let home = home_with_todos();
    let mut story = home.story(120, 35);
    story
        .press("L>")
        .burst(" - s ")
        .sees("The paste was ignored");
    assert_eq!(field(&home, "4", "revision"), 1);

    story
        .wait(900)
        .type_at(30, "      ")
        .wait(300)
        .sees("A held key counts once");
    assert_eq!(field(&home, "4", "revision"), 2);

    story.is_locked = true;
    story.press("  ").sees("still being saved").unlock();
    assert_eq!(field(&home, "4", "revision"), 3);

    story.is_frozen = true;
    story.press("k ");
    story.is_frozen = false;
    story.settle().sees("The list changed under that key");
    assert_eq!(field(&home, "3", "status"), "pending");

    story.reads_are_slow = true;
    story.press("l ").sees("The list changed under that key");
    assert_eq!(field(&home, "3", "status"), "pending");
}

#[test]
fn todos_are_added_and_moved() {
    let home = home_with_todos();
    let mut story = home.story(120, 35);
    story.press("Lja").sees("The title of a new todo under #1");
    story.press("Sign\r").sees("▸   ☐ #6 Sign");
    story
        .press("iFind the key\r")
        .sees("▸     ☐ #7 Find the key");
    story.press(")").sees("nothing above it to go under");
    story.press("(").sees("Moved #7");
    assert_eq!(field(&home, "7", "parentId"), 1);
    story.press("((").sees("at the top level already");
    story.press(")");
    assert_eq!(field(&home, "7", "parentId"), 4);
    story.press("M#2\r");
    assert_eq!(field(&home, "7", "parentId"), 2);
    story.press("<M7\r").sees("#1 cannot go under it");
    story.press("Mup\r").sees("“up” is not an id").press("u");
    assert_eq!(field(&home, "7", "parentId"), 4);
}

#[test]
fn the_reading_queue_takes_an_address_and_a_tick_marks_it_read() {
    let home = Sandbox::new();
    home.ok(&[
        "bookmark",
        "add",
        "example.org/kept",
        "--title",
        "Kept only",
    ]);
    let mut story = home.story(120, 35);
    story.press("L").sees("No todo is open.");
    story.press("l").sees("Nothing is queued for reading.");
    story
        .press("anonsense\r")
        .sees("Not added")
        .sees("│ nonsense");
    story
        .press(".org/a\r")
        .sees("☐ #2 nonsense.org/a")
        .lacks("Kept only");
    story.sees("space mark read").press(" ").sees("☑ #2");
    assert_eq!(home.json(&["bookmark", "queue"]), json!([]));
    story.press(" ").sees("Queued #2");
    assert_eq!(home.column(&["bookmark", "queue"], "id"), [2]);
}

#[test]
fn jobs_show_their_runs_and_switching_on_an_overdue_one_asks() {
    let home = Sandbox::new();
    add_job(
        &home,
        json!({"title": "Weekly", "prompt": "p", "schedule": "0 9 * * 1"}),
    );
    add_job(
        &home,
        json!({"title": "Once", "prompt": "p", "runAt": "2020-01-01", "enabled": false}),
    );
    let mut story = home.story(80, 24);
    story
        .press("L")
        .sees("● #1 Weekly")
        .sees("│   next ")
        .sees("disabled · never ran");

    home.write("data/config.toml", "[jobs]\ncommand = 'false'");
    home.fails(&["job", "run", "1"]);
    story.notice_changes().sees("failed");
    story.press(" ").sees("Disabled #1").sees("○ #1 Weekly");
    story
        .press("j ")
        .sees("Enable: #2 Once?")
        .sees("has passed");
    assert_eq!(field(&home, "2", "enabled"), false);
    story.press("y").sees("due now");
    assert_eq!(field(&home, "2", "enabled"), true);
}

#[test]
fn sources_are_read_as_they_are_scrolled_to() {
    let home = Sandbox::new();
    let line =
        |number| json!({"title": format!("Note {number}."), "content": format!("text {number}")});
    let lines: String = (1..=450)
        .map(|number| format!("{}\n", line(number)))
        .collect();
    home.run_with(&["import", "-"], lines).ok();
    let mut story = home.story(120, 35);
    story
        .press("L")
        .sees("newest sources · 450")
        .sees("▸ #450 Note 450.");
    story.sees("note · ").press(">").sees("▸ #1 Note 1.");
    story.press(" ").sees("#1 has no state to change");
    assert_eq!(field(&home, "1", "revision"), 1);
}

#[test]
fn a_hit_shows_its_state_and_stays_when_a_tick_makes_it_miss_the_filter() {
    let home = home_with_todos();
    let mut story = home.story(120, 35);
    story
        .press("/status:done\r")
        .sees("1 hit")
        .sees("☑ #5 Long ago");
    story
        .press("/status:open\r")
        .sees("4 hits")
        .sees("▸ ☐ #4 Rest");
    story.press(" ").sees("▸ ☐ #4 Rest").sees("X finish");
    story.sees("#4 is to do; press X");
    story.press("X").sees("3 hits").sees("▸ ☑ #4 Rest");
    story.press("X").sees("Reopened #4").sees("4 hits");
    assert_eq!(field(&home, "3", "status"), "pending");
}

#[test]
fn the_views_stand_beside_the_related_items_and_behind_an_empty_query() {
    let home = home_with_todos();
    home.ok(&["add", "--title", "Quokkas", "They live on an island"]);
    home.propose("", &[source("More on quokkas", "x"), todo("Zzz")]);
    let mut story = home.story(80, 24);
    story
        .press("2")
        .sees("Related Todos Reading Jobs Sources")
        .sees("▸ #6 Quokkas");
    story
        .press("l")
        .sees("☐ #1 Ship")
        .press("h")
        .sees("related to #7");
    story
        .press("/")
        .sees("☐ #1 Ship")
        .wait(900)
        .event(Event::Key(KeyCode::Left.into()));
    story
        .sees("newest sources")
        .press("ship")
        .sees("1 hit")
        .lacks("Todos");

    // With nothing related, the pane opens on a view.
    story.press("\r\x1bj2").sees("newest sources");
    story.click(11, 2);
    story
        .sees("open todos")
        .press("a")
        .sees("The title of a new todo");
    assert_eq!(home.column(&["drafts"], "id"), [7, 8]);
}

#[test]
fn drafts_are_filtered_by_the_state_that_they_would_set() {
    let home = home_with_todos();
    let finish = json!({"kind": "todo", "op": "update", "target": 4, "input": {"status": "done"}});
    home.propose("", &[todo("Fresh"), finish]);
    let mut story = home.story(120, 35);
    story.press("fstatus:done").sees("1 of 2").sees("▸ #7");
}

#[test]
fn marked_items_whose_state_does_not_offer_the_edit_are_left_out() {
    let home = home_with_todos();
    home.ok(&["todo", "start", "2"]);
    let mut story = home.story(120, 35);
    story
        .press("Ljmms")
        .sees("Pause: #2 Build?")
        .sees("leaves out 1 other marked item");
    story.press("y");
    assert_eq!(field(&home, "2", "status"), "pending");
    assert_eq!(field(&home, "3", "revision"), 1);

    home.ok(&["add", "--title", "Quokkas", "They live on an island"]);
    story.notice_changes().press("/quokkas\rm/rest\rm/long\rm");
    story
        .sees("3 marked")
        .press("X")
        .sees("Finish: #4 Rest?")
        .sees("2 other marked items");
    story.press("y").sees("Finished #4");
    assert_eq!(field(&home, "5", "revision"), 2);
}

#[test]
fn moving_out_goes_by_the_real_tree_and_not_by_the_rows() {
    let home = home_with_todos();
    home.ok(&["todo", "done", "2"]);
    home.ok(&["todo", "add", "Left over", "--under", "2"]);
    let mut story = home.story(120, 35);
    story.press("L>").lacks("☑ #2").press("(").sees("Moved #6");
    assert_eq!(field(&home, "6", "parentId"), 1);
}

#[test]
fn marked_todos_move_in_and_out_together() {
    let home = home_with_todos();
    let parents = || ["2", "3", "4"].map(|id| field(&home, id, "parentId"));
    let mut story = home.story(120, 35);
    story
        .press("Ljmm(")
        .sees("Move 2 marked items out by one level?");
    story.press("y");
    assert_eq!(parents(), [Value::Null, Value::Null, Value::Null]);
    story.press("<jmmm)y");
    assert_eq!(parents(), [1, 1, 1]);

    // A marked step goes along with its marked parent.
    story.press(">)<jjmm(y");
    assert_eq!(parents(), [json!(1), Value::Null, json!(3)]);
}

#[test]
fn a_view_that_tells_of_times_is_read_again_each_minute() {
    let home = Sandbox::new();
    home.ok(&["add", "a note"]);
    let mut story = home.story(120, 35);
    story.press("L").requests.clear();
    story.wait(150_000);
    let is_view = |request: &&Request| matches!(request, Request::Read(Read::View(_)));
    assert_eq!(story.requests.iter().filter(is_view).count(), 2);
}

#[test]
fn the_jobs_view_says_when_nothing_would_run_them() {
    let home = Sandbox::new();
    home.write("data/config.toml", "[jobs]\ncommand = 'true'");
    add_job(
        &home,
        json!({"title": "Weekly", "prompt": "p", "schedule": "0 9 * * 1"}),
    );
    let mut screen = home.terminal(&[], 80, 24);
    screen
        .sees("Weekly")
        .press("L")
        .sees("│ ! Nothing will run yet");
    home.ok(&["job", "crontab", "--install"]);
    home.ok(&["todo", "add", "Anything"]);
    screen.loses("│ ! Nothing will run yet");
}

#[test]
fn long_titles_are_wrapped_in_a_view_and_a_wide_screen_gives_them_room() {
    let home = Sandbox::new();
    let title = "Replace the eviction policy of the cache before the winter sale";
    home.ok(&["todo", "add", title]);
    home.ok(&["todo", "add", "Write to all the customers about the move"]);
    let mut story = home.story(80, 24);
    story.press("L").lacks("…").click(12, 6).sees("▸ ☐ #2");
    home.story(200, 50)
        .press("L")
        .sees(&format!("▸ ☐ #1 {title}"));
}

#[test]
fn a_key_that_does_not_suit_the_item_or_the_list_names_one_that_does() {
    let home = home_with_todos();
    let mut story = home.story(120, 35);
    story
        .press("L> -")
        .sees("#4 is done; press space to reopen it, or s to start it");
    story.press("f").sees("press / and type kind:todo");
    story.press("/rest\r?").sees("│ Hits and items");
    let text = story.text();
    assert!(
        text.find("Hits and items") < text.find("Review a draft"),
        "{text}"
    );
}

#[test]
fn a_damaged_row_does_not_empty_its_view() {
    let home = home_with_todos();
    let database = rusqlite::Connection::open(home.data.join("drafts.db")).unwrap();
    database
        .execute("UPDATE items SET fields = '{' WHERE id = 4", [])
        .unwrap();
    home.story(80, 24)
        .press("L")
        .sees("open todos · 3")
        .sees("☐ #3 Test");
}
