//! The real binary in a pseudo-terminal.

use std::time::Duration;

use drafts_tui::tui::runtime::terminal::Screen;
use rustix::process::Signal;

use crate::{
    assert_has, home_with, reply,
    support::{PROGRAM, Sandbox, eventually, source, todo},
};

#[test]
fn the_terminal_is_restored_after_quit_signal_suspend_and_the_editor() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("one")]);
    let script = home.write(
        "editor",
        "touch ~/open; read line; sed -i s/one/$line/ \"$1\"",
    );
    home.set("EDITOR", &format!("sh {}", script.display()));
    let mut screen = home.terminal(&[], 100, 24);
    assert!(!screen.sees("1/1").is_restored());
    screen.press("e");
    assert!(eventually(
        || home.home.join("open").exists() && screen.is_restored()
    ));
    screen
        .send("typed\r")
        .sees("revision 2")
        .sees("typed")
        .press("\x1a");
    assert!(eventually(|| screen.is_restored()));
    assert!(eventually(|| !screen.signal(Signal::CONT).is_restored()));
    screen.sees("revision 2").press("q").exit_code();
    assert!(eventually(|| screen.is_restored()));

    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("1/1").signal(Signal::TERM).exit_code();
    assert!(eventually(|| screen.is_restored()));
    home.terminal(&[], 100, 24)
        .sees("1/1")
        .signal(Signal::HUP)
        .exit_code();
}

#[test]
fn huge_bodies_scroll_to_their_end() {
    let home = Sandbox::new();
    let lines: String = (0..100_000)
        .map(|number| format!("line {number}\n"))
        .collect();
    home.propose(
        "",
        &[
            source("long", &lines),
            source("wide", &format!("{} THE-END", "x".repeat(5_000_000))),
        ],
    );
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("line 0")
        .press("G")
        .sees("line 99999")
        .press("s")
        .sees("2/2")
        .press("G")
        .sees("THE-END")
        .press("g")
        .sees("type ");
}

#[test]
fn content_is_harmless_and_lines_up_and_an_idle_screen_draws_nothing() {
    let mut home = Sandbox::new();
    home.set("NO_COLOR", "1");
    home.propose(
        "",
        &[source(
            "a\x1b]0;owned\x07",
            "```\n日本\tx\r\nab\tx\r\n```\n&#27;[31m \u{202e}evil",
        )],
    );
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("a␛]0;owned␇")
        .sees("│ 日本    x")
        .sees("│ ab  x")
        .sees("␛[31m <U+202E>evil")
        .sees("nothing related")
        .sees("not installed");
    assert!(!screen.bytes().contains("\x1b]0;") && !screen.bytes().contains("38;5;"));
    // Only time can show that nothing is drawn. This is longer than the slowest of the screen's timers.
    assert!(eventually(|| {
        let before = screen.bytes().len();
        std::thread::sleep(Duration::from_millis(2500));
        screen.bytes().len() == before
    }));
}

#[test]
fn a_hangup_in_the_editor_keeps_the_text_and_leaves_no_file() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("one")]);
    let script = home.write(
        "editor",
        "sed -i s/one/typed/ \"$1\"; echo \"$1\" > ~/file; kill -HUP 0",
    );
    home.set("EDITOR", &format!("sh {}", script.display()));
    home.terminal(&[], 100, 24)
        .sees("1/1")
        .press("e")
        .exit_code();
    assert!(
        !std::path::Path::new(
            std::fs::read_to_string(home.home.join("file"))
                .unwrap()
                .trim()
        )
        .exists()
    );
    home.set("EDITOR", "true");
    assert_eq!(home.json(&["edit", "1", "--resume"])["title"], "typed");
}

const PANIC_VARIABLE: &str = "PANIC_ON_SCREEN";

/// This test runs itself again in a terminal, where it takes the screen and panics.
#[test]
fn the_terminal_is_restored_after_a_panic() {
    if std::env::var_os(PANIC_VARIABLE).is_some() {
        std::mem::forget(Screen::take().unwrap());
        println!("on screen");
        let _ = std::thread::spawn(|| panic!("a worker gave up")).join();
        std::process::exit(0);
    }
    let mut home = Sandbox::new();
    home.set(PANIC_VARIABLE, "1");
    let this_test = [
        "--exact",
        "terminal::the_terminal_is_restored_after_a_panic",
        "--nocapture",
    ];
    let mut screen =
        home.program_in_terminal(&std::env::current_exe().unwrap(), &this_test, 100, 24);
    screen.sees("a worker gave up").exit_code();
    assert_has!(screen.bytes(), "\x1b[?1049h", "on screen");
    assert!(screen.is_restored());
}

#[test]
fn a_terminal_that_closes_ends_the_program_and_loses_nothing() {
    // With the second, no signal comes: the program has to notice by itself.
    for script in ["exec \"$0\"", "trap '' HUP; setsid \"$0\"; true"] {
        let mut home = home_with(&["one"]);
        home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
        let mut screen =
            home.program_in_terminal("/bin/sh".as_ref(), &["-c", script, PROGRAM], 100, 24);
        screen
            .sees("1/1")
            .press("r")
            .sees("what should change")
            .press("keep me")
            .sees("│ keep me");
        screen.close().exit_code();
        assert_has!(home.ok(&["show", "1"]), "keep me");
    }
}

#[test]
fn an_editor_that_fails_has_its_text_offered_again() {
    let mut home = home_with(&["one"]);
    let script = home.write("editor", "sed -i s/one/typed/ \"$1\"; exit 3");
    home.set("EDITOR", &format!("sh {}", script.display()));
    let mut screen = home.terminal(&[], 120, 24);
    screen
        .sees("1/1")
        .press("e")
        .sees("Your text is kept")
        .press("E")
        .sees("title: typed");
}

#[test]
fn real_bytes_a_paste_a_held_key_and_the_enhanced_protocol() {
    let mut home = home_with(&["one", "two", "three"]);
    home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
    let mut screen = home.terminal(&[], 100, 24);
    assert_has!(screen.sees("1/3").bytes(), "\x1b[>3u");
    screen
        .send("\x1b[200~add a dad\x1b[201~")
        .sees("no text field is open");
    screen
        .send("add a dash\rquit")
        .sees("too fast to have been typed");
    screen
        .press("a")
        .sees("2/3")
        .send("\x1b[97;1:2u")
        .sees("A held key counts once");
    screen
        .press("r")
        .sees("what should change")
        .press("first")
        .send("\x1b[13;2u")
        .press("second");
    screen
        .sees("│ first  ")
        .sees("│ second")
        .press("\x1b")
        .press("q")
        .exit_code();
    assert!(eventually(|| screen.bytes().contains("\x1b[<1u")));
    assert_eq!(home.column(&["drafts"], "title"), ["two", "three"]);
}

#[test]
fn a_typed_correction_survives_a_crash() {
    let mut home = home_with(&["one"]);
    home.set("DRAFTS_TUI_MODEL_COMMAND", "false");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("1/1")
        .press("r")
        .sees("what should change")
        .press("keep this");
    assert!(eventually(|| home.ok(&["show", "1"]).contains("keep this")));
    screen.signal(Signal::KILL).exit_code();
    home.terminal(&[], 100, 24)
        .sees("1/1")
        .press("r")
        .sees("what should change")
        .sees("│ keep this");
}

#[test]
fn ai_reviews_its_own_session_and_returns_to_the_shell() {
    let mut home = home_with(&["older"]);
    home.script_model(&[&reply("fresh")]);
    let mut screen = home.terminal(&["ai", "something"], 100, 24);
    screen.sees("1/1 · #2").sees("fresh").press("a");
    assert_eq!(screen.exit_code(), 0);
    screen.sees("Session complete. No drafts remaining.");
    assert_eq!(home.column(&["drafts"], "title"), ["older"]);
}

#[test]
fn with_no_model_the_screen_says_how_to_set_one_up() {
    let home = Sandbox::new();
    let mut screen = home.terminal(&[], 100, 30);
    screen
        .sees("Nothing to review yet")
        .press("n")
        .sees("No model is set up");
}

#[test]
fn remapped_keys_drive_the_hints_and_the_mouse_selects() {
    let home = home_with(&["one", "two"]);
    home.write("data/config.toml", "[keys]\naccept = \"ctrl-y\"");
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("ctrl-y accept")
        .press("a")
        .send("\x1b[<0;8;4M")
        .sees("2/2")
        .press("\x19")
        .sees("Accepted #2");
    assert_eq!(home.column(&["list"], "title"), ["two"]);
    home.write("data/config.toml", "[keys]\nacept = \"y\"");
    home.terminal(&[], 100, 24).sees("keys.acept");
}

#[test]
fn in_lines_a_verdict_typed_during_a_revision_is_dropped() {
    let mut home = home_with(&["one"]);
    home.script_model(&[&reply("unseen")]);
    let hold = home.write("model/hold", "");
    let mut screen = home.terminal(&["review", "--plain"], 100, 40);
    screen.sees("1/1").sees("\n>").send("r fix\r");
    assert!(eventually(|| home.home.join("model/prompt-1").exists()));
    // The echo may land behind the line that counts the seconds.
    screen.send("a\r").sees("a\n");
    std::fs::remove_file(hold).unwrap();
    screen
        .sees("revision 2")
        .send("q\r")
        .sees("1 draft(s) remain");
}

#[test]
fn an_editor_that_dies_in_raw_mode_does_not_leave_the_shell_in_it() {
    let mut home = home_with(&["one"]);
    let script = home.write("editor", "stty raw -echo; kill -KILL $$");
    home.set("EDITOR", &format!("sh {}", script.display()));
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("1/1").press("e").sees("nothing was saved");
    screen.press("q").exit_code();
    assert!(eventually(|| screen.is_restored()));
}

#[test]
fn text_that_is_offered_again_is_not_saved_by_an_editor_that_writes_nothing() {
    let mut home = home_with(&["one"]);
    home.set("EDITOR", "true");
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("1/1").press("E").sees("title: one").press("x");
    screen.sees("onex").press("\x1b").sees("Not saved");
    screen.press("e").sees("did not write the file");
    assert_eq!(home.column(&["drafts"], "title"), ["one"]);
}
