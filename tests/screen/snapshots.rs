//! Whole screens of the demo.

use crate::support::{Sandbox, pty::Terminal};

fn demo(home: &Sandbox, columns: u16, rows: u16) -> Terminal {
    let mut screen = home.terminal(&["demo"], columns, rows);
    screen.sees("1/5");
    screen
}

fn assert_screen(name: &str, screen: &mut Terminal) {
    let filters = vec![
        (r"\d{4}-\d\d-\d\d \d\d:\d\d", "YYYY-MM-DD hh:mm"),
        (r"· \dm", "· 4m"),
    ];
    insta::with_settings!({filters => filters, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, screen.text());
    });
}

#[test]
fn the_demo_at_80_by_24() {
    let home = Sandbox::new();
    let mut screen = demo(&home, 80, 24);
    assert_screen("revised", screen.sees("not installed").sees("#1 S3-FIFO"));
    assert_screen(
        "markdown",
        screen
            .press(",")
            .sees("change 4/4")
            .press("a")
            .sees("2/5")
            .sees("related to #9"),
    );
    assert_screen(
        "delete",
        screen
            .press("d")
            .sees("3/5")
            .press("s")
            .sees("4/5")
            .sees("related to #11"),
    );
    assert_screen(
        "search",
        screen
            .press("/ghost que")
            .sees("match 1/")
            .sees("/ ghost que")
            .press("\r")
            .sees("next match"),
    );
    assert_screen("help", screen.press("\x1b").press("?").sees("Help"));
    assert!(!home.data.exists(), "the demo has a store of its own");
}

#[test]
fn a_narrow_terminal_shows_one_pane() {
    let home = Sandbox::new();
    let mut screen = demo(&home, 44, 16);
    assert_screen("narrow", &mut screen);
    screen
        .press("z")
        .sees("6 pending")
        .press("a")
        .sees("is not on screen");
}
