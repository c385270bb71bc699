//! Which keys count, as tables of real timings.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use drafts_tui::{
    base::id::Id,
    review::{Seen, Verdict},
    tui::message::{Message, Write},
};

use crate::{
    home_with,
    story::{Story, THINK, key},
    support::Sandbox,
};

const TITLES: [&str; 6] = ["one", "two", "three", "four", "five", "six"];

fn open() -> (Sandbox, Story) {
    let home = home_with(&TITLES);
    let mut story = home.story(100, 24);
    story.wait(THINK);
    (home, story)
}

/// The first letter of each verdict that was asked for.
fn verdicts(story: &mut Story) -> String {
    story.wait(THINK);
    let mut letters = String::new();
    for write in story.writes() {
        if let Write::Decide(verdict, _) = write {
            letters.push_str(&verdict.name()[..1]);
        }
    }
    letters
}

#[test]
fn a_key_asks_for_a_verdict_on_the_revision_that_is_shown() {
    let (_home, mut story) = open();
    story.press("ad");
    assert_eq!(
        story.writes(),
        [
            &Write::Decide(Verdict::Accept, vec![Seen::at(Id(1), 1)]),
            &Write::Decide(Verdict::Decline, vec![Seen::at(Id(2), 1)]),
        ]
    );
}

#[test]
fn a_held_key_counts_once_on_any_keyboard() {
    for delay in [200, 250, 400, 500, 660, 700] {
        for repeat in [25, 33, 50, 83, 100] {
            let (_home, mut story) = open();
            story
                .type_at(0, "a")
                .type_at(delay, "a")
                .type_at(repeat, &"a".repeat(8));
            assert_eq!(
                verdicts(&mut story),
                "a",
                "{delay} ms, then every {repeat} ms"
            );
            story.sees("A held key counts once");
        }
    }
}

#[test]
fn a_held_key_counts_once_over_a_line_that_stutters() {
    let (_home, mut story) = open();
    story
        .type_at(0, "d")
        .type_at(500, "d")
        .type_at(33, "dd")
        .type_at(180, "d");
    story
        .type_at(0, "ddd")
        .type_at(33, "dd")
        .type_at(400, "d")
        .type_at(33, "dd");
    assert_eq!(verdicts(&mut story), "d");
}

#[test]
fn keys_pressed_as_fast_as_one_can_read_all_count() {
    for keys in ["ada", "aaa", "addsa"] {
        for gap in [140, 170, 200, 300, 450, 700, 1000] {
            let (_home, mut story) = open();
            story.type_at(gap, keys);
            assert_eq!(verdicts(&mut story), keys, "{gap} ms apart");
        }
    }
}

#[test]
fn only_a_key_that_could_be_a_repeat_waits() {
    let (_home, mut story) = open();
    story.type_at(0, "a").wait(1).sees("2/6");
    story.type_at(60, "d").wait(1).sees("3/6");
    story
        .type_at(400, "d")
        .wait(100)
        .sees("3/6")
        .wait(30)
        .sees("4/6");
}

#[test]
fn the_enhanced_protocol_settles_it_at_once() {
    let (_home, mut story) = open();
    let event = |kind| {
        Event::Key(KeyEvent::new_with_kind(
            KeyCode::Char('a'),
            KeyModifiers::NONE,
            kind,
        ))
    };
    story
        .event(event(KeyEventKind::Press))
        .wait(60)
        .event(event(KeyEventKind::Release));
    story
        .wait(40)
        .event(event(KeyEventKind::Press))
        .wait(1)
        .sees("3/6");
    story
        .wait(500)
        .event(event(KeyEventKind::Repeat))
        .wait(20)
        .event(event(KeyEventKind::Release));
    story
        .wait(300)
        .event(event(KeyEventKind::Press))
        .wait(1)
        .sees("4/6");
    assert_eq!(verdicts(&mut story), "aaa");
}

#[test]
fn a_paste_with_no_markers_changes_nothing() {
    let pastes = [
        "add a dash\rquit",
        "ssh host",
        "dd",
        "just add it",
        "undo",
        "read this\r",
        "note: ask\r",
        "Mdy",
        ":accept\r",
        "4t",
        "\rdone",
    ];
    for paste in pastes {
        let (_home, mut story) = open();
        story.burst(paste).wait(THINK).sees("The paste was ignored");
        assert!(
            story.writes().is_empty(),
            "{paste:?} wrote {:?}",
            story.writes()
        );
    }
}

#[test]
fn a_paste_that_trickles_in_leaves_no_verdict() {
    for gap in [2, 5, 12] {
        let (home, mut story) = open();
        story
            .type_at(gap, "add a dash\rquit")
            .wait(THINK)
            .sees("1/6");
        assert_eq!(home.column(&["drafts"], "title"), TITLES, "{gap} ms a key");
        assert!(!story.app.is_done());
    }
}

#[test]
fn a_marked_paste_outside_a_field_does_nothing() {
    let (_home, mut story) = open();
    story
        .event(Event::Paste("add a dad".to_owned()))
        .sees("paste was ignored");
    assert_eq!(verdicts(&mut story), "");
}

#[test]
fn line_breaks_in_a_paste_stay_in_the_correction() {
    let (_home, mut story) = open();
    story
        .press("r")
        .burst("first\rand a dash\r")
        .sees("what should change")
        .sees("│ and a dash");
    story.press("\r");
    let sent = Write::StartRevision(Seen::at(Id(1), 1), "first\nand a dash".to_owned());
    assert_eq!(story.writes().last(), Some(&&sent));
}

#[test]
fn typing_that_runs_on_after_enter_gives_no_verdict() {
    let openings = [
        "rmake it shorter\r",
        "nplan it\r",
        ":revise shorter\r",
        "ftodo\x15\r",
    ];
    for opening in openings {
        for gap in [60, 150, 400, 590] {
            let (_home, mut story) = open();
            story
                .type_at(gap, opening)
                .type_at(gap, "and drop the date")
                .sees("ignored");
            assert_eq!(verdicts(&mut story), "", "{opening:?} at {gap} ms a key");
            assert!(!story.app.is_done());
        }
    }
}

#[test]
fn a_pause_ends_the_typing_that_ran_on() {
    let (_home, mut story) = open();
    story.type_at(150, "rshorter\rand").type_at(600, "s");
    assert_eq!(verdicts(&mut story), "s");
}

#[test]
fn shift_enter_adds_a_line() {
    let (_home, mut story) = open();
    story.type_at(150, "rfirst").wait(150);
    story.event(Event::Key(KeyEvent::new(
        KeyCode::Enter,
        KeyModifiers::SHIFT,
    )));
    story
        .type_at(150, "second")
        .sees("what should change")
        .sees("│ second");
}

#[test]
fn a_draft_that_was_not_drawn_yet_is_not_decided() {
    let (_home, mut story) = open();
    story.is_frozen = true;
    story.press("ad");
    story.is_frozen = false;
    story.settle().sees("look again").sees("2/6");
    story.reads_are_slow = true;
    story.press("js");
    assert_eq!(verdicts(&mut story), "a");
}

#[test]
fn every_key_that_changes_data_is_guarded_alike() {
    let (home, mut story) = open();
    story
        .press("aaa")
        .type_at(THINK, "u")
        .type_at(400, "u")
        .type_at(33, "uuuu")
        .wait(THINK);
    assert_eq!(home.column(&["list"], "title"), ["one", "two"]);

    // A yes counts only for a question that was on screen.
    story.press("M").wait(THINK);
    story.is_frozen = true;
    story.type_at(0, "d").type_at(40, "y").wait(50);
    story.is_frozen = false;
    story.settle().sees("Decline 4 marked drafts?");
    story.burst("yes please").sees("Decline 4 marked drafts?");
    story
        .wait(THINK)
        .event(Event::Key(key('y')))
        .wait(15)
        .sees("Declined 4 drafts");
}

#[test]
fn a_paste_that_comes_in_pieces_or_at_a_steady_trickle_leaves_no_verdict() {
    for pause in [20, 40, 80] {
        let (home, mut story) = open();
        story.type_at(0, "a").wait(pause).type_at(0, "dd a dash");
        story.wait(THINK).sees("The paste was ignored");
        assert_eq!(home.column(&["drafts"], "title"), TITLES, "{pause} ms");
    }
    for gap in [17, 20, 30] {
        let (home, mut story) = open();
        story.type_at(gap, "add a dash").wait(THINK);
        assert_eq!(home.column(&["drafts"], "title"), TITLES, "{gap} ms a key");
    }
}

#[test]
fn keys_that_edit_a_text_are_part_of_the_typing_that_ran_on() {
    let editing_keys = [
        key('\x17'),
        KeyCode::Left.into(),
        KeyCode::Delete.into(),
        KeyEvent::new(KeyCode::Backspace, KeyModifiers::ALT),
    ];
    for editing_key in editing_keys {
        let (_home, mut story) = open();
        story.type_at(150, "rshorter\rso").wait(150);
        story.event(Event::Key(editing_key)).type_at(150, "and d");
        assert_eq!(verdicts(&mut story), "", "{editing_key:?}");
    }
}

#[test]
fn typing_for_a_field_that_did_not_open_gives_no_verdict() {
    let (_home, mut story) = open();
    story
        .press("rshorter\r")
        .press("r")
        .sees("is being revised");
    story
        .type_at(150, "drop a")
        .sees("Those keys looked like typing");
    assert_eq!(verdicts(&mut story), "");

    let home = home_with(&TITLES);
    let mut story = home.story(100, 24);
    story.lose_model();
    story.press("r").sees("No model").press("add a date");
    story.type_at(150, "\rand a time");
    assert_eq!(verdicts(&mut story), "");
}

#[test]
fn a_verdict_counts_after_moving_on_from_a_filter() {
    let (_home, mut story) = open();
    story.type_at(150, "fkind:todo\r").type_at(400, "jja");
    assert_eq!(verdicts(&mut story), "a");
}

#[test]
fn a_paste_that_trickles_in_and_starts_with_undo_undoes_nothing() {
    let (home, mut story) = open();
    story
        .press("a")
        .wait(THINK)
        .type_at(10, "undo it")
        .wait(THINK);
    assert_eq!(home.column(&["list"], "title"), ["one"]);
}

#[test]
fn an_undo_of_the_latest_verdict_does_not_wait_for_a_paste() {
    let (home, mut story) = open();
    story.press("d").wait(THINK).type_at(2, "u");
    story.wait(2).sees("Undid");
    assert_eq!(home.column(&["drafts"], "title"), TITLES);
}

#[test]
fn a_paste_that_starts_with_undo_leaves_each_kind_of_verdict_standing() {
    for keys in ["d", "s", "ad", "au"] {
        let (home, mut story) = open();
        story.type_at(THINK, keys).wait(THINK);
        let before = (home.ok(&["drafts"]), home.column(&["list"], "title"));
        story.type_at(10, "use the other one").wait(THINK);
        let after = (home.ok(&["drafts"]), home.column(&["list"], "title"));
        assert_eq!(after, before, "after {keys}");
    }
}

#[test]
fn typing_runs_on_even_when_it_queued_behind_enter() {
    let (_home, mut story) = open();
    story.type_at(150, "rshorter").wait(150);
    // No tick comes between the two keys.
    story.update(Message::Input(Event::Key(key('\r'))));
    story.now += Duration::from_millis(120);
    story.event(Event::Key(key('d')));
    assert_eq!(verdicts(&mut story), "");
}

#[test]
fn a_key_that_is_still_held_from_before_the_start_gives_no_verdict() {
    let home = home_with(&TITLES);
    let mut story = home.story(100, 24);
    story.type_at(200, "a").type_at(33, "aaaa");
    assert_eq!(verdicts(&mut story), "");
}

#[test]
fn a_pasted_verdict_that_was_refused_does_not_take_back_the_next_one() {
    let (home, mut story) = open();
    story.is_locked = true;
    story.wait(THINK).type_at(5, "ajk").wait(THINK);
    let mut editing = home.command(&["edit", "1"]);
    let edited = editing
        .env("EDITOR", "sed -i s/^title:.*/title:\\ Renamed/")
        .output()
        .unwrap();
    assert!(edited.status.success(), "{edited:?}");
    story.unlock().sees("did not count");

    story.press("d").sees("Declined").lacks("taken back");
    assert!(!home.column(&["drafts"], "id").contains(&1.into()));
}
