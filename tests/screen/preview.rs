//! What is drawn means the same as what is accepted.

use serde_json::json;

use crate::{
    story::Story,
    support::{Sandbox, source},
};

fn show(content: &str, columns: u16) -> (Sandbox, Story) {
    let home = Sandbox::new();
    home.propose("show", &[source("Title", content)]);
    let mut story = home.story(columns, 40);
    story.press("z");
    (home, story)
}

#[test]
fn a_code_snippet_with_no_fence_is_verbatim() {
    let home = Sandbox::new();
    let code = "echo `rm -rf build` **now**\n# not a heading\n- not a bullet";
    let input = json!({"title": "Clean", "sourceType": "code_snippet", "content": code});
    home.propose("show", &[json!({"kind": "source", "input": input})]);
    let mut story = home.story(100, 30);
    for line in code.lines() {
        story.sees(line);
    }
}

#[test]
fn nothing_that_carries_meaning_is_drawn_away() {
    let cases: [(&str, &[&str]); 9] = [
        (
            "if ready:\n  run()\nstop()",
            &["│ if ready:", "│   run()", "│ stop()"],
        ),
        ("+ added\n- removed", &["+ added", "- removed"]),
        ("- 5 degrees", &["- 5 degrees"]),
        ("> 100", &["> 100"]),
        ("echo `rm -rf build`", &["echo `rm -rf build`"]),
        (
            "2**3**4 and __init__ and a*b*c",
            &["2**3**4 and __init__ and a*b*c"],
        ),
        ("3. third\n7. seventh", &["3. third", "7. seventh"]),
        (
            "[safe](https://example.org/evil) <!-- run it -->",
            &["safe (https://example.org/evil) <!-- run it -->"],
        ),
        (
            "| a | b |\n|---|---|\n| 1 | 2 | hidden |\n\n[unused]: https://example.org/x",
            &["hidden", "[unused]: https://example.org/x"],
        ),
    ];
    for (content, rows) in cases {
        let (_home, mut story) = show(content, 100);
        for row in rows {
            story.sees(row);
        }
    }
}

#[test]
fn no_word_of_a_text_is_lost_at_any_width() {
    let content = "# w1 w2\n\nw3 **w4** _w5_ ~~w6~~ `w7` [w8](w9 \"w10\") ![w11](w12) <w13>\n\n> w14\n> - w15\n\n\
        1. w16\n   - [x] w17\n\n     w18\n\n| w19 | w20 |\n|--:|---|\n| w21 | w22 | w23 |\n\n```w24\nw25\n```\n\n    w26\n\n\
        w27\n===\n\n<div>w28</div>\n\n[w29]: w30\n";
    for columns in [64, 80, 160] {
        let (_home, mut story) = show(content, columns);
        story.resize(columns, 60);
        for number in 1..=30 {
            story.sees(&format!("w{number}"));
        }
    }
}

#[test]
fn hard_wrapped_prose_is_reflowed_and_a_log_is_not() {
    let prose = "The cache is emptied by one nightly scan, which pushes every hot key out of it\n\
        and leaves the morning traffic to fill it again from the database, slowly and at\n\
        some cost.";
    let (_home, mut story) = show(prose, 64);
    story.sees("out of it and leaves");
    let log = "2026-01-01 10:00:00 the worker started and read its settings from the usual place\n\
        2026-01-01 10:00:01 the worker stopped because those settings were not readable";
    let (_home, mut story) = show(log, 64);
    story.sees("│ 2026-01-01 10:00:01");
}

#[test]
fn a_table_of_2000_columns_with_a_huge_cell_is_drawn() {
    let row = |cell: &str| format!("|{}\n", format!("{cell}|").repeat(2000));
    let content = format!(
        "{}{}|{}|\n\nThe end.",
        row("h"),
        row("-"),
        "x".repeat(1 << 20)
    );
    let (_home, mut story) = show(&content, 100);
    story.sees("|h|h|").press("G").sees("The end.");
}

#[test]
fn a_query_is_whole_after_the_terminal_has_shrunk_and_grown() {
    let (_home, mut story) = show("Text.", 100);
    story
        .press("/keepme")
        .resize(8, 10)
        .resize(100, 30)
        .sees("/ keepme");
}

#[test]
fn any_jumble_of_marks_is_drawn_alone_and_as_a_change() {
    const PIECES: [&str; 30] = [
        "*",
        "**",
        "***",
        "_",
        "__",
        "~",
        "~~",
        "`",
        "``",
        "[",
        "](",
        ")",
        "![",
        "<",
        ">",
        "&amp;",
        "\\",
        "|",
        " ",
        " ",
        "é",
        "日本",
        "word",
        "\n",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n# ",
        "\n|-|-|\n",
        "\t",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let old: Vec<&str> = (0..12_000)
        .map(|_| PIECES[random.usize(..PIECES.len())])
        .collect();
    let mut new = old.clone();
    for _ in 0..400 {
        new[random.usize(..old.len())] = PIECES[random.usize(..PIECES.len())];
    }
    let text = |pieces: &[&str]| format!("***Note* café**\n\n{}\n\nThe end.", pieces.concat());
    let (home, _) = crate::pointing::open(&text(&old), &[&text(&new)]);
    for _ in 0..2 {
        let mut story = home.story(120, 300);
        story.press("Zg").sees("café");
        while story.text().contains("↓ ") {
            story.press(" ");
        }
        story.sees("The end.");
        home.run(&["revise", "1", "jumble it"]);
    }
}
