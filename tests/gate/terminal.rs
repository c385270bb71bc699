//! The screen on the controlling terminal, with pipes on both sides.

use std::{fs, path::Path};

use rustix::process::Signal;
use serde_json::json;

use crate::{
    assert_has, reply, secret,
    support::{PROGRAM, Sandbox, eventually, path, pty::Terminal, todo},
};

impl Sandbox {
    /// Runs `cat | gate FLAGS | cat` in a terminal, with its stderr and its exit code going to files too.
    fn pipeline(&self, flags: &str, text: &str) -> Terminal {
        self.write("in", text);
        let line =
            format!("cat ~/in | {{ \"$0\" gate {flags} 2>~/err; echo $? >~/code; }} | cat >~/out");
        self.program_in_terminal(Path::new("/bin/sh"), &["-c", &line, PROGRAM], 100, 24)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap_or_default()
    }

    #[track_caller]
    fn assert_ending(&self, screen: &mut Terminal, code: &str, stdout: &str) {
        screen.exit_code();
        assert_eq!(self.read("code").trim(), code, "{}", self.read("err"));
        assert_eq!(self.read("out"), stdout);
    }
}

#[test]
fn the_screen_shows_that_text_alone_and_verbatim() {
    let home = Sandbox::new();
    home.propose("", &[todo("Unrelated")]);
    let text = "Fix it\r\n\r\n# not a heading\r\n+ `one` **two**";
    let mut screen = home.pipeline("", text);
    screen.sees("# not a heading").sees("+ `one` **two**");
    screen.press("2z\t/");
    assert!(!screen.bytes().contains("Unrelated") && !screen.bytes().contains("Search"));
    screen.press("a");
    home.assert_ending(&mut screen, "0", text);
    assert!(screen.is_restored());
    assert_eq!(home.read("err"), "");
    assert_eq!(home.column(&["drafts"], "title"), ["Unrelated"]);
}

#[test]
fn a_markdown_file_is_rendered_and_can_be_accepted_in_part() {
    let home = Sandbox::new();
    home.write("PLAN.md", "Drop this.\n\nKeep **this** part.\n");
    let mut screen = home.pipeline("~/PLAN.md", "");
    screen.sees("PLAN.md").sees("Keep this part.");
    screen
        .press("FDrop\r")
        .press("x")
        .sees("text to approve · revision 2");
    screen.press("a");
    home.assert_ending(&mut screen, "0", "Keep **this** part.\n");
}

#[test]
fn the_editor_gets_the_terminal_and_the_model_revises() {
    let mut home = Sandbox::new();
    let editor = home.write(
        "editor",
        "test -t 0 && test -t 1 && test -t 2 && echo noise && sed -i s/first/second/ \"$1\"",
    );
    home.set("EDITOR", &format!("sh {}", path(&editor)));
    home.script_model(&[&reply("Title\nthird")]);
    let mut screen = home.pipeline("--title T", "Title\nfirst\n");
    screen.sees("first").press("e").sees("+ second");
    screen.press("rAgain\r").sees("+ third");
    assert_has!(home.prompt(1), "second");
    screen.press("a");
    home.assert_ending(&mut screen, "0", "Title\nthird\n");
}

#[test]
fn declining_sending_back_and_quitting_print_nothing() {
    let home = Sandbox::new();
    let mut screen = home.pipeline("", "one\n");
    screen.sees("a program is waiting").press("d");
    home.assert_ending(&mut screen, "3", "");

    let mut screen = home.pipeline("--send-back", "one\n");
    screen.sees("a program is waiting").press("rShorter\r");
    home.assert_ending(&mut screen, "4", "");
    assert_has!(home.read("err"), "Shorter");

    for key in ["q", "s"] {
        let mut screen = home.pipeline("", "two\n");
        screen.sees("a program is waiting").press(key);
        home.assert_ending(&mut screen, "5", "");
        assert_eq!(home.json(&["drafts"]), json!([]));
    }

    let mut screen = home.pipeline("--timeout 0.2", "two\n");
    home.assert_ending(&mut screen, "5", "");
    assert!(screen.is_restored());
}

#[test]
fn undo_stays_within_the_text() {
    let home = Sandbox::new();
    home.ok(&["add", "A note"]);
    let mut screen = home.pipeline("", "one\n");
    screen
        .sees("a program is waiting")
        .press("u")
        .sees("nothing to undo");
    assert_eq!(home.column(&["list"], "title"), ["A note"]);
}

#[test]
fn a_key_shows_the_secrets_on_this_screen_only() {
    let home = Sandbox::new();
    let text = format!("Deploy\nTOKEN={}\n", secret());
    let mut screen = home.pipeline("", &text);
    screen.sees("TOKEN=[REDACTED-1]");
    assert!(!screen.bytes().contains("ghp_"));
    screen.press("U").sees(&secret());
    screen.press("\x1b").loses(&secret());

    let mut other = home.terminal(&[], 100, 24);
    other.sees("TOKEN=[REDACTED-1]").press("Ua");
    home.assert_ending(&mut screen, "0", &text);
    assert!(!other.bytes().contains("ghp_"));
}

#[test]
fn an_agents_terminal_gets_no_screen() {
    let mut home = Sandbox::new();
    home.set("CODEX_THREAD_ID", "t1");
    let mut screen = home.pipeline("", "one\n");
    assert!(eventually(|| home.read("err").contains("Waiting")));
    home.unset("CODEX_THREAD_ID");
    home.ok(&["accept", "1"]);
    home.assert_ending(&mut screen, "0", "one\n");
    assert_eq!(screen.text().trim(), "");
}

#[test]
fn an_open_screen_sends_back_with_no_model_and_sees_a_killed_gate_go() {
    let home = Sandbox::new();
    let waiter = home.gate(&["--send-back"], "First text\n");
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("a program is waiting").press("rShorter\r");
    screen.sees("Sent back #1");
    assert_has!(waiter.ends_with(4), "Shorter");

    let waiter = home.gate(&[], "Second text\n");
    screen.sees("1 pending");
    waiter.signal(Signal::KILL);
    screen.loses("1 pending");
}

#[test]
fn two_gates_on_one_terminal_take_turns() {
    let home = Sandbox::new();
    let line = "echo text-one | \"$0\" gate >~/one & echo text-two | \"$0\" gate >~/two; wait";
    let mut screen =
        home.program_in_terminal(Path::new("/bin/sh"), &["-c", line, PROGRAM], 100, 24);
    screen.sees("text-");
    let is_one_first = screen.text().contains("text-one");
    let (first, second) = if is_one_first {
        ("one", "two")
    } else {
        ("two", "one")
    };
    screen
        .press("a")
        .sees(&format!("text-{second}"))
        .press("d")
        .exit_code();
    assert_eq!(home.read(first), format!("text-{first}\n"));
    assert_eq!(home.read(second), "");
}

#[test]
fn the_cursor_starts_on_the_text_and_not_on_the_title_that_repeats_it() {
    let home = Sandbox::new();
    let mut screen = home.pipeline("", "Fix it\n\nBecause.\n");
    screen
        .sees("Because")
        .press("C")
        .sees("Edit this part")
        .press("!")
        .sees("Fix it!");
    screen.press("\r").sees("revision 2").press("a");
    home.assert_ending(&mut screen, "0", "Fix it!\n\nBecause.\n");
}

#[test]
fn a_secret_that_is_typed_on_the_gates_screen_is_masked() {
    let home = Sandbox::new();
    let mut screen = home.pipeline("", "Log in\npassword=hunter2Zx9Qq81\n");
    screen
        .sees("[REDACTED-1]")
        .press("pkeep hunter2Zx9Qq81\r")
        .sees("✎ keep [REDACTED-1]");
    screen.press("Dbad hunter2Zx9Qq81\r");
    home.assert_ending(&mut screen, "3", "");
    assert_has!(home.read("err"), "bad [REDACTED-1]");
    assert!(!home.read("err").contains("hunter2"));
}

#[test]
fn a_rule_that_is_typed_on_the_gates_screen_holds_no_secret() {
    let home = Sandbox::new();
    let mut screen = home.pipeline("--send-back", "Log in\npassword=hunter2Zx9Qq81\n");
    screen.sees("[REDACTED-1]").press("r").sees("Send #1 back");
    screen.press("\x14").sees("Also kept as a rule");
    screen.press("never use hunter2Zx9Qq81\r");
    home.assert_ending(&mut screen, "4", "");
    let rules = home.json(&["top-of-mind", "status"])["rules"].take();
    assert_eq!(rules[0]["text"], "never use [REDACTED]");
}
