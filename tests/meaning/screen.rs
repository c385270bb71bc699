//! Meaning in the search pane.

use crossterm::event::{Event, KeyCode};
use drafts_tui::{
    search::meaning::{Progress, State},
    tui::{
        message::{Lookup, Message, Read, Reply, Request, Surroundings},
        runtime::readers::Reader,
    },
};

use crate::{
    add, hold_up_embedding,
    story::Story,
    support::{Sandbox, source},
    toy,
};

const CTRL_T: &str = "\x14";

#[test]
fn one_key_turns_it_on_and_a_hit_opens_at_its_passage() {
    let home = toy::home();
    let filler = "Lunch is served in the east wing.\n\n".repeat(80);
    add(
        &home,
        "Handbook",
        &format!("## Food\n{filler}## Tuesdays\nWe ship at noon.\n\nBring the checklist.\n"),
    );
    let held = hold_up_embedding(&home);
    let mut screen = home.terminal(&[], 140, 36);
    screen
        .sees("Library")
        .press("/deploy")
        .sees("No hits.")
        .sees("ctrl-t");
    screen
        .send(CTRL_T)
        .sees("Search by meaning is on")
        .loses("ctrl-t");
    screen.sees("0 of 1 embedded");
    drop(held);
    screen
        .sees("by meaning Handbook")
        .sees("Bring the checklist.")
        .loses("of 1 embedded");
}

/// The hits by words are on the screen, and those by meaning have yet to come.
fn before_refinement(home: &Sandbox) -> Story {
    let mut story = home.story(140, 36);
    story.press("/vehicle monday noo");
    story.reads_are_slow = true;
    story.press("n");
    let mut requests = story.requests.iter().rev();
    let search = requests.find_map(|request| match request {
        Request::Read(read @ Read::Search(_)) => Some(read.clone()),
        _ => None,
    });
    let reply = Reader::new(story.workspace.reopen().unwrap()).answer(search.unwrap());
    story.update(Message::Reply(Box::new(reply)));
    story
        .settle()
        .sees("▸ #2 Lunch")
        .sees("#1 Standup")
        .lacks("by meaning");
    story
}

#[test]
fn refined_hits_leave_the_selection_on_the_hit_that_was_chosen() {
    let home = toy::home();
    add(
        &home,
        "Standup",
        "It is held each Monday, in the east wing, for all.",
    );
    add(&home, "Lunch", "At noon.");
    add(&home, "Garage", "Automobile.");
    home.ok(&["meaning", "on", "--wait"]);
    let refine = |story: &mut Story| {
        story.reads_are_slow = false;
        story.settle().sees("by meaning Garage");
    };

    let mut only_typed = before_refinement(&home);
    refine(&mut only_typed);
    only_typed.sees("▸ #3 by meaning Garage");

    let mut moved = before_refinement(&home);
    moved.event(Event::Key(KeyCode::Down.into()));
    refine(&mut moved);
    moved.sees("▸ #1 Standup");

    let mut entered = before_refinement(&home);
    entered.press("\r");
    refine(&mut entered);
    entered.sees("▸ #2 Lunch");
}

#[test]
fn related_items_wait_for_meaning_off_the_thread_of_the_keys() {
    let home = toy::home();
    add(&home, "Garage", "Automobile.");
    add(
        &home,
        "Standup",
        "On Monday, in the east wing, ask for a holiday.",
    );
    let draft = home.propose("work", &[source("Vehicle", "The car, on Monday.")]);
    home.ok(&["meaning", "on", "--wait"]);
    let mut story = home.story(140, 36);
    story.sees("Garage").lacks("Standup");

    let lookup = Lookup::Related(draft[0].parse().unwrap());
    let reply = Reader::new(story.workspace.reopen().unwrap()).answer(Read::Search(lookup));
    let Reply::Search(_, Ok(by_words)) = &reply else {
        panic!("the search failed");
    };
    assert!(by_words.can_be_refined && by_words.hits.is_empty());
    story.reads_are_slow = true;
    story.update(Message::Reply(Box::new(reply)));
    story.settle().sees("Garage").lacks("nothing related");
}

#[test]
fn hits_come_while_the_rest_is_still_being_embedded() {
    let home = toy::home();
    home.ok(&["meaning", "on", "--wait"]);
    let held = hold_up_embedding(&home);
    add(&home, "Garage", "Automobile.");
    let mut story = home.story(140, 36);
    story.press("/vehicle").sees("No hits.");

    drop(held);
    home.ok(&["meaning", "on", "--wait"]);
    let surroundings = Surroundings {
        meaning: Some(State::On(Progress {
            embedded: 1,
            total: 9,
        })),
        ..Surroundings::default()
    };
    story.update(Message::Reply(Box::new(Reply::Surroundings(surroundings))));
    story
        .settle()
        .sees("by meaning Garage")
        .sees("1 of 9 embedded");
}

#[test]
fn the_pane_says_when_embedding_has_stopped() {
    let home = toy::home();
    home.ok(&["meaning", "on", "--wait"]);
    std::fs::remove_file(home.home.join("toy/model.onnx")).unwrap();
    add(&home, "Garage", "Automobile.");
    let mut screen = home.terminal(&[], 140, 36);
    screen
        .sees("Library")
        .press("/garage")
        .sees("Embedding has stopped");
}
