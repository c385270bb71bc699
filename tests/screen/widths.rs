//! Characters that draw nothing, or whose width the terminal judges otherwise than we do.

use crate::support::{Sandbox, source};

#[test]
fn no_character_shifts_its_row_or_leaves_letters_behind() {
    let home = Sandbox::new();
    let lines = [
        "Silben\u{ad}trennung ist wich\u{ad}tig hier",
        "the 👨\u{200d}👩\u{200d}👧\u{200d}👦 👍🏽 family quiz",
        "a ⚠\u{fe0f} 1\u{fe0f}\u{20e3} ⌚\u{fe0e} warning quiz",
        "می\u{200c}خواهم क्\u{200d}षा বাংলা quiz",
    ];
    home.propose(
        "",
        &[source("One", &lines.join("\n\n")), source("Two", "short")],
    );
    let mut screen = home.terminal(&[], 100, 24);
    screen
        .sees("Silben<U+00AD>trennung ist wich<U+00AD>tig hier")
        .sees("family quiz")
        .sees("warning quiz")
        .sees("می\u{200c}خواهم");
    screen.press("j").sees("short");
    for row in screen.text().lines().take(22) {
        assert_eq!(row.chars().count(), 100, "{}", screen.text());
        assert!(!row.contains(['q', 'z']), "{}", screen.text());
    }
}

#[test]
fn show_gives_symbols_for_hidden_text_and_keeps_emoji() {
    let home = Sandbox::new();
    let content = "Fine 😀\u{e0158}\u{e0159} a\u{200c}\u{200d}\u{e0041} 👩\u{200d}💻";
    let ids = home.propose("", &[source("One", content)]);
    crate::assert_has!(
        home.ok(&["show", &ids[0]]),
        "Fine 😀<U+E0158><U+E0159> a<U+200C><U+200D><U+E0041> 👩\u{200d}💻",
        "! this holds 5 invisible characters"
    );
}
