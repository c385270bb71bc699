//! Importing JSON Lines and Markdown, and what counts as the same source.

mod front_matter;
mod json_input;

use serde_json::{Value, json};

use crate::{
    assert_has, json_lines,
    support::{Sandbox, path, source},
};

const LIMIT: usize = 16 << 20;

fn notes() -> [Value; 2] {
    [
        json!({"title": "Café", "content": "one\ntwo", "tags": ["a"]}),
        json!({"title": "Second", "content": "three"}),
    ]
}

/// What importing one file gives.
fn imported(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", path(&sandbox.write(name, bytes))]);
    sandbox
        .records()
        .iter()
        .map(|record| json!([record["title"], record["content"], record["tags"]]))
        .collect()
}

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing() {
    let markdown = "---\ntitle: Café\ntags: [a, b]\n---\n# Heading\n\n    text\n";
    let files = [
        ("a.jsonl", json_lines(&notes())),
        ("a.md", markdown.to_owned()),
        ("b.md", "# Title\ntext\n".into()),
    ];
    for (name, clean) in files {
        let expected = imported(name, &clean);
        let crlf = clean.replace('\n', "\r\n");
        assert_eq!(imported(name, format!("\u{feff}{crlf}")), expected);
        assert_eq!(imported(name, format!("\n \n{clean}\n  \n\n")), expected);
        let wide: Vec<u8> = format!("\u{feff}{crlf}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(imported(name, wide), expected);
    }
    assert_eq!(
        imported("a.md", markdown),
        [json!(["Café", "# Heading\n\n    text\n", ["a", "b"]])]
    );
}

#[test]
fn a_folder_gives_its_markdown_with_titles_and_dates() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "notes/a.md",
        "---\ndate: 2026-03-01\nurl: https://example.org/a\n---\n# From the heading\n",
    );
    sandbox.write(
        "notes/deep/from-the-name.markdown",
        "---\nauthor: Ann\n---\ntext\n",
    );
    sandbox.write(
        "notes/nested.md",
        format!("---\na: {}\n---\ntext\n", "[".repeat(500_000)),
    );
    for passed_over in [
        ".git/x.md",
        "node_modules/y.md",
        "photo.png",
        "events.jsonl",
    ] {
        sandbox.write(&format!("notes/{passed_over}"), "{\"level\": 1}");
    }
    sandbox.ok(&["import", path(&sandbox.home.join("notes"))]);
    assert_eq!(
        sandbox.titles(),
        ["From the heading", "from-the-name", "nested"]
    );
    let records = sandbox.records();
    assert_eq!(
        [&records[0]["createdAt"], &records[0]["sourceUrl"]],
        ["2026-03-01T00:00:00Z", "https://example.org/a"]
    );
    assert_has!(records[1]["content"], "author: Ann");
}

#[test]
fn each_broken_entry_is_named_and_the_rest_are_imported() {
    let sandbox = Sandbox::new();
    let [first, second] = notes();
    let broken =
        "{\"title\": \"x\"}\n[1]\n{\"title\":\"x\",\"content\":\"y\",\"createdAt\":\"01/02/2026\"}";
    sandbox.write(
        "in/a.jsonl",
        format!(
            "{{torn\n{first}\n{broken}\n{}\n{second}",
            "[".repeat(100_000)
        ),
    );
    sandbox.write("in/latin.md", b"caf\xe9");
    let ran = sandbox.run(&["import", path(&sandbox.home.join("in")), "absent.jsonl"]);
    assert_eq!(ran.stdout, "Imported 2, 7 failed\n");
    assert_has!(
        ran.fails(),
        "line 1: not valid JSON",
        "line 3: missing field `content`",
        "line 4",
        "line 5: createdAt",
        "line 6",
        "latin.md",
        "absent.jsonl"
    );
}

#[test]
fn a_repeat_adds_nothing_and_brings_back_nothing_even_after_compact() {
    let mut sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl", json_lines(&notes()));
    sandbox.write("in/b.md", "note");
    let folder = sandbox.home.join("in");
    sandbox.ok(&["import", path(&folder)]);
    sandbox.ok(&["delete", "1", "3"]);
    sandbox.ok(&["compact", "--yes"]);
    assert_eq!(sandbox.import_lines(&notes())["imported"], 0);
    let project = std::mem::replace(&mut sandbox.project, sandbox.home.clone());
    assert_has!(
        sandbox.ok(&["import", path(&folder)]),
        "Imported 0, 1 already here, 2 left out"
    );
    sandbox.project = project;
    assert_eq!(
        sandbox.ok(&["import", "--restore-deleted", path(&folder)]),
        "Imported 2, 1 already here\n"
    );
    assert_eq!(
        sandbox.ok(&["import", path(&folder)]),
        "Imported 0, 3 already here\n"
    );
}

#[test]
fn captures_that_a_project_has_turned_off_are_left_out_and_counted() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["capture", "off"]);
    let report =
        sandbox.import_lines(&[json!({"title": "Page", "content": "text", "captured": true})]);
    assert_eq!([&report["imported"], &report["captureOff"]], [0, 1]);
}

#[test]
fn the_same_title_and_content_in_a_project_is_one_item_with_every_address() {
    let mut sandbox = Sandbox::new();
    let texts = [
        ("one\ntwo", "a"),
        ("one  \r\ntwo\r\n\r\n", "b"),
        ("one\ntwo\n", "a"),
    ];
    for (text, page) in texts {
        assert_eq!(
            sandbox.json(&[
                "add",
                "--text",
                text,
                "--url",
                &format!("https://example.org/{page}")
            ])["id"],
            1
        );
    }
    sandbox.import_lines(&[
        json!({"title": "one", "content": "one\ntwo", "sourceUrl": "https://example.org/c"}),
    ]);
    assert_eq!(
        sandbox.records()[0]["otherUrls"],
        json!(["https://example.org/b", "https://example.org/c"])
    );
    // These two have the same 32-bit FNV-1a hash.
    assert_eq!(
        sandbox.add("A", "Build 48166 finished with 6 warnings"),
        "2"
    );
    assert_eq!(
        sandbox.add("A", "Build 53139 finished with 2 warnings"),
        "3"
    );
    sandbox.project = sandbox.home.clone();
    assert_eq!(sandbox.add("one", "one\ntwo"), "4");
}

#[test]
fn declined_or_deleted_text_never_absorbs_a_save() {
    let sandbox = Sandbox::new();
    sandbox.ok(&[
        "decline",
        &sandbox.propose("p", &[source("Declined", "text")])[0],
    ]);
    sandbox.ok(&["delete", &sandbox.add("Deleted", "text")]);
    assert_eq!(sandbox.add("Saved", "text"), "3");
    assert_eq!(sandbox.titles(), ["Saved"]);
}

#[test]
fn an_item_of_16_mib_is_kept_whole_and_a_larger_one_is_refused() {
    let sandbox = Sandbox::new();
    let text = format!("{}\n", "-".repeat(1023)).repeat(LIMIT / 1024);
    sandbox
        .run_with(&["add", "--title", "Large"], text.clone())
        .ok();
    assert!(sandbox.json(&["show", "1"])["content"] == text.as_str());
    let over = text + "x";
    assert_has!(sandbox.run_with(&["add"], over.clone()).fails(), "16 MiB");
    assert_has!(
        sandbox.fails(&["import", path(&sandbox.write("over.md", &over))]),
        "over.md",
        "16 MiB"
    );
    assert_eq!(sandbox.titles(), ["Large"]);
}

#[test]
fn a_file_of_the_wrong_sort_gives_the_first_few_errors_and_a_count() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("server.log", "GET /\n".repeat(5000));
    let ran = sandbox.run(&["import", path(&log)]);
    assert_eq!(ran.stdout, "Imported 0, 5000 failed\n");
    assert_eq!(ran.stderr.lines().count(), 11);
    assert_has!(ran.fails(), "server.log line 1:", "4990 more");
}

#[test]
fn an_import_names_the_files_that_it_redacted_or_did_not_wholly_understand() {
    let sandbox = Sandbox::new();
    let line = json!({"title": "Setup", "content": "DB_PASSWORD=hunter2"});
    let other =
        json!({"title": "Done before", "content": "DB_PASSWORD=[REDACTED]\nAPP_PASSWORD=hunter3"});
    sandbox.write("in/a.jsonl", json_lines(&[line, other]));
    sandbox.write("in/b.md", "DB_PASSWORD=hunter4\n");
    sandbox.write("in/clean.md", "text\n");
    sandbox.write("in/dated.md", "---\ndate: 01/02/2026\n---\nmore\n");
    let ran = sandbox.run(&["import", path(&sandbox.home.join("in"))]);
    assert_has!(
        ran.stderr,
        "a.jsonl: 2 values redacted",
        "b.md: 1 value redacted",
        "dated.md: `date: 01/02/2026`"
    );
    assert!(!ran.stderr.contains("clean.md"));
    assert_eq!(ran.ok(), "Imported 5; 3 values redacted\n");
}

#[test]
fn a_drafts_json_counts_what_was_redacted() {
    let sandbox = Sandbox::new();
    sandbox.propose(
        "p",
        &[source("A", "DB_PASSWORD=hunter2"), source("B", "text")],
    );
    assert_eq!(sandbox.column(&["drafts"], "redacted"), [1, 0]);
}
