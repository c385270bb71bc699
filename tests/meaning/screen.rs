//! Meaning in the search pane.

use crate::{add, hold_up_embedding, toy};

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
