//! What is approved is printed byte for byte.

use crate::{reply, support::Sandbox};

const TEXTS: [&str; 6] = [
    "one\ntwo\n",
    "one\ntwo",
    "\u{feff}one\r\ntwo\r\n",
    "one\r\ntwo\nthree\r\n\r\n",
    "\n  one \t\n---\ntitle: two\n\n\n",
    "\x1b[1mone\0\rtwo\u{ad}\u{202e}\n",
];

#[test]
fn an_untouched_text_comes_out_as_it_went_in() {
    let home = Sandbox::new();
    for text in TEXTS {
        assert_eq!(home.approve(home.gate(&[], text)), text);
    }
    let waiter = home.gate(&["--json"], TEXTS[2]);
    home.ok(&["accept", &waiter.id]);
    let ending = waiter.json();
    assert_eq!(ending["verdict"], "accepted");
    assert_eq!(ending["input"]["content"], TEXTS[2]);
}

#[test]
fn a_hand_edit_changes_only_what_was_edited() {
    let mut home = Sandbox::new();
    home.edit_with("/^---$/,$s/two/2/");
    for text in TEXTS {
        let waiter = home.gate(&[], text);
        home.ok(&["edit", &waiter.id]);
        assert_eq!(home.approve(waiter), text.replace("two", "2"));
    }
}

#[test]
fn a_models_line_ends_give_way_to_the_callers() {
    for (text, answer, expected) in [
        ("\u{feff}a\r\nb\r\n", "a\nc\nb", "\u{feff}a\r\nc\r\nb\r\n"),
        ("a\nb", "a\nc\n", "a\nc"),
    ] {
        let mut home = Sandbox::new();
        home.script_model(&[&reply(answer)]);
        let waiter = home.gate(&[], text);
        home.ok(&["revise", &waiter.id, "Add c"]);
        assert_eq!(home.approve(waiter), expected);
    }
}

#[test]
fn taking_every_change_back_gives_the_original() {
    let mut home = Sandbox::new();
    home.script_model(&[&reply("1\ntwo\nthree\nfour\n")]);
    let text = "one\r\ntwo\nthree";
    let waiter = home.gate(&["--title", "T"], text);
    home.ok(&["revise", &waiter.id, "Count"]);
    home.ok(&["revert", &waiter.id, "1", "2"]);
    assert_eq!(home.approve(waiter), text);
}

#[test]
fn compacting_before_the_waiter_has_read_its_verdict_loses_nothing() {
    let home = Sandbox::new();
    let waiter = home.gate(&[], "Ship it\n");
    waiter.signal(rustix::process::Signal::STOP);
    home.ok(&["accept", &waiter.id]);
    home.ok(&["compact", "--yes"]);
    waiter.signal(rustix::process::Signal::CONT);
    assert_eq!(waiter.end().ok(), "Ship it\n");
}

#[test]
fn edits_go_back_with_the_notes() {
    let mut home = Sandbox::new();
    let waiter = home.gate(&["--send-back"], "one\ndrop the db\nthree\n");
    home.set("EDITOR", "sed -i /drop/d");
    home.ok(&["edit", &waiter.id]);
    home.ok(&["revise", &waiter.id, "fix three"]);
    assert!(waiter.ends_with(4).contains("\n-drop the db\n"));
}
