use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Sandbox, eventually, source, todo};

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
        .press("typed\r")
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
fn no_size_panics_in_any_mode() {
    let home = Sandbox::new();
    home.propose(
        "",
        &[source(
            "日本語 😀",
            "| a | 日本 |\n|-|-|\n| 1 | 2 |\n\n> - ```\n>   \tx",
        )],
    );
    let mut screen = home.terminal(&[], 80, 24);
    screen.sees("1/1");
    for keys in ["", "e", "?", "/a", "4", "\r", "f", "z"] {
        screen.press(keys);
        for (columns, rows) in [
            (1, 1),
            (2, 30),
            (5, 3),
            (6, 6),
            (200, 2),
            (64, 4),
            (40, 12),
            (80, 24),
        ] {
            screen.resize(columns, rows);
            std::thread::sleep(Duration::from_millis(40));
        }
        screen
            .press(if keys == "4" { "" } else { "\x1b" })
            .press(if keys == "4" { "" } else { "1" });
    }
    assert_eq!(screen.press("q").exit_code(), 0, "{}", screen.text());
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
        .sees("Nothing related")
        .sees("not installed");
    assert!(!screen.bytes().contains("\x1b]0;") && !screen.bytes().contains("38;5;"));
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
