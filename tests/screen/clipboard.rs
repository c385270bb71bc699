//! Copying, with fake clipboard programs on `PATH`.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::support::{Sandbox, eventually, path, source};

/// A home with one draft, where the only programs are these scripts.
fn home_with_programs(programs: &[(&str, &str)]) -> Sandbox {
    let mut home = Sandbox::new();
    home.propose("", &[source("One", "naïve text")]);
    for (name, script) in programs {
        let script = format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n");
        let file = home.write(&format!("bin/{name}"), script);
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let folder = home.home.join("bin");
    home.set("PATH", path(&folder));
    home
}

fn copied(home: &Sandbox) -> String {
    fs::read_to_string(home.home.join("copied")).unwrap_or_default()
}

#[test]
fn the_first_program_that_works_gets_the_text() {
    let mut home = home_with_programs(&[
        ("wl-copy", "exit 1"),
        ("xclip", "{ echo \"$*\"; cat; } > ~/copied"),
        ("xsel", "echo too late > ~/copied"),
    ]);
    home.set("WAYLAND_DISPLAY", "wayland-0");
    home.set("DISPLAY", ":0");
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("naïve").press("y").sees("Copied the text");
    assert_eq!(copied(&home), "-selection clipboard\nnaïve text");
    assert!(screen.bytes().contains("\x1b]52;"));
}

#[test]
fn the_notice_claims_no_more_than_is_known() {
    let mut home = home_with_programs(&[("pbcopy", "cat > ~/copied"), ("xclip", "exit 1")]);
    home.set("SSH_CONNECTION", "remote");
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("naïve").press("y");
    screen.sees("Asked the terminal to copy the text; not every terminal will");

    home.set("DISPLAY", ":0");
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("naïve").press("y").sees("but xclip failed");
    assert_eq!(copied(&home), "");
}

#[test]
fn a_slow_program_does_not_hold_up_the_screen() {
    let script = "touch ~/started; until [ -e ~/go ]; do sleep 0.02; done; cat > ~/copied";
    let home = home_with_programs(&[("pbcopy", script)]);
    let mut screen = home.terminal(&[], 100, 24);
    screen.sees("naïve").press("y");
    assert!(eventually(|| home.home.join("started").exists()));
    screen.press("?").sees("apply the draft");
    home.write("go", "");
    assert!(eventually(|| copied(&home) == "naïve text"));
}
