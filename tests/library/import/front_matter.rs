//! Front matter, as note programs write it and as people type it.

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, path},
};

struct Imported {
    /// In the order in which the notes were given.
    items: Vec<Value>,
    remarks: Vec<Value>,
}

/// Imports each note under its name. Dates with no zone are read in UTC.
fn import_named(notes: &[(String, String)]) -> Imported {
    let sandbox = Sandbox::new();
    let mut files = Vec::new();
    for (name, note) in notes {
        files.push(sandbox.write(name, note));
    }
    let mut arguments = vec!["import"];
    arguments.extend(files.iter().map(|file| path(file)));
    let report = sandbox.json(&arguments);
    let items = sandbox.records();
    assert_eq!(items.len(), notes.len());
    let remarks = report["remarks"].as_array().unwrap().clone();
    Imported { items, remarks }
}

/// Imports a note for each head, with a body of its own.
fn import_heads(heads: impl IntoIterator<Item = String>) -> Imported {
    let mut notes = Vec::new();
    for (number, head) in heads.into_iter().enumerate() {
        notes.push((format!("note{number}.md"), head + &body(number)));
    }
    import_named(&notes)
}

fn body(number: usize) -> String {
    format!("Text {number}.\n")
}

fn yaml(lines: &str) -> String {
    format!("---\n{lines}\n---\n")
}

#[test]
fn every_syntax_gives_the_same_title_date_and_tags() {
    let heads = [
        "---\ntitle: Pruning\ndate: 2020-02-03\ntags: [fruit, pears]\n---\n",
        "---\nTITLE: Pruning\nCreated At: 3 Feb 2020\nTags:\n  - fruit\n  - pears\n---\n\n",
        "---\ntitle: Pruning\ncreated: 2020-02-03 00:00:00Z\ntags:\n- fruit\n- pears\n...\n",
        "---\ntitle: Pruning\rdate: 2020-02-03\r\ntags: fruit, pears\r---\n",
        "---\n  title : Pruning\n  created_at:2020/02/03\n  tags:\tfruit pears\n---  \n",
        "---\ntitle: Pruning\n date: 2020-02-03\ntags:\n\t- fruit\n\t- pears\n---\n",
        "---\ntitle: >-\n  Pruning\ndate:\n  created: 2020-02-03\ntaxonomies:\n  tags: [fruit, pears]\n---\n",
        "+++\ntitle = 'Pruning'\ndate = 2020-02-03T01:00:00+01:00\ntags = [\n  'fruit',\n  'pears',\n]\n+++\n",
        "+++\ntitle = \"Pruning\"\ndate = 2020-02-03\n\n[taxonomies]\ntags = [\"fruit\", \"pears\"]\n+++\n",
        "+++\nTitle = Pruning\nDate = February 3, 2020\nTags = [fruit, pears]\n+++\n",
        "{\n  \"title\": \"Pruning\",\n  \"date\": \"2020-02-03\",\n  \"tags\": [\"fruit\", \"pears\"]\n}\n\n",
        "---json\n{\"title\": \"Pruning\", \"date\": \"2020-02-03\", \"tags\": \"fruit, pears\"}\n---\n",
    ];
    let imported = import_heads(heads.map(str::to_owned));
    for (number, item) in imported.items.iter().enumerate() {
        assert_eq!(
            json!([
                item["title"],
                item["createdAt"],
                item["tags"],
                item["content"]
            ]),
            json!([
                "Pruning",
                "2020-02-03T00:00:00Z",
                ["fruit", "pears"],
                body(number)
            ]),
            "{}",
            heads[number]
        );
    }
    assert_eq!(imported.remarks, [] as [Value; 0]);
}

#[test]
fn a_title_is_what_the_writer_typed() {
    let as_typed = [
        "Rollout: second attempt",
        "Fix issue #12 before Friday",
        "#1 reason",
        "Episode # 12",
        "1.10",
        "007",
        "no",
        "[WIP] Pump",
        "[WIP]",
        "{{ page }}",
        "*Very* wet",
        "&c. and more",
        "!important rule",
        "@home",
        "> 100 jars",
        "- dashed",
        "\"Quoted\" and not",
        "'Tis the season",
    ];
    let as_yaml = [
        (r#""Caf\u00e9: \"open\"""#, "Café: \"open\""),
        ("'It''s here'", "It's here"),
        (r#""C:\Users""#, r"C:\Users"),
        ("Pump  # checked", "Pump"),
        ("One line\n  and another", "One line and another"),
        ("|\n  Kept: whole\n", "Kept: whole"),
    ];
    let mut cases = Vec::from(as_typed.map(|title| (title, title)));
    cases.extend(as_yaml);
    let heads = cases
        .iter()
        .map(|(typed, _)| yaml(&format!("title: {typed}")));
    let imported = import_heads(heads);
    for (item, (_, title)) in imported.items.iter().zip(&cases) {
        assert_eq!(item["title"], *title);
    }
    let toml = import_heads(["+++\ntitle = 1.10\n+++\n".to_owned()]);
    assert_eq!(toml.items[0]["title"], "1.10");
}

#[test]
fn tags_are_split_as_the_writer_meant() {
    let cases = [
        ("#a #b", json!(["a", "b"])),
        ("a #b", json!(["a", "b"])),
        ("a b", json!(["a", "b"])),
        ("red wine, c#", json!(["red wine", "c#"])),
        ("[#a, #b]", json!(["a", "b"])),
        ("[red wine, 1.10, no]", json!(["red wine", "1.10", "no"])),
        (
            "\n- '#garden'\n- #beds/raised\n- red wine",
            json!(["garden", "beds/raised", "red wine"]),
        ),
        ("[[red wine]] [[b]]", json!(["red wine", "b"])),
        ("a b # for now", json!(["a", "b"])),
        ("\"machine learning\"", json!(["machine learning"])),
        ("'a, b'", json!(["a", "b"])),
        ("'#a #b'", json!(["a", "b"])),
        ("[]", json!([])),
        ("null", json!([])),
        ("", json!([])),
    ];
    let heads = cases
        .iter()
        .map(|(typed, _)| yaml(&format!("tags: {typed}")));
    let imported = import_heads(heads);
    for (item, (typed, tags)) in imported.items.iter().zip(&cases) {
        assert_eq!(&item["tags"], tags, "{typed}");
    }
}

#[test]
fn a_comment_is_no_value_and_is_not_lost() {
    let heads = [
        yaml("title: A  # checked\ndate: 2020-02-03"),
        yaml("---\ntitle: Two fences, checked\ndate: 2020-02-03"),
        yaml("# checked\ndate: 2020-02-03"),
        yaml("date: 2020-02-03 # checked"),
        yaml("date: '2020-02-03' #checked"),
        yaml("date: 2020-02-03\ntags: [a] # checked"),
        "+++\ndate = 2020-02-03 # checked\n+++\n".to_owned(),
        "Title: No fence, checked\nDate: 2020-02-03\n\n".to_owned(),
    ];
    for item in import_heads(heads).items {
        assert_eq!(item["createdAt"], "2020-02-03T00:00:00Z");
        assert_has!(item["content"], "checked");
    }
}

#[test]
fn what_is_not_understood_stays_in_the_text_and_is_named() {
    let cases = [
        (yaml("title: A\ndate: 01/02/2024"), "ambiguous_date"),
        (yaml("title: A\ndate: {{date}}"), "unreadable_date"),
        (yaml("title:\n- A\n- B"), "unreadable_value"),
        (
            yaml(&format!("tags: {}", "x".repeat(300))),
            "unreadable_value",
        ),
        (yaml("name: &name A\ntitle: *name"), "unreadable_value"),
        (yaml("title: A\nand a stray line"), "unreadable_line"),
        (yaml("title: A\ntitle: B"), "second_value"),
        (
            yaml("date: 2020-02-03\ncreated: 2020-02-04"),
            "second_value",
        ),
        (
            "{\"title\": \"A\", \"title\": \"B\"}\n".to_owned(),
            "second_value",
        ),
        (
            yaml("taxonomies:\n  tags: [a]\n  a stray line"),
            "unreadable_line",
        ),
        (
            yaml("published: true\nurl: /about/\nsource: a book"),
            "other_keys",
        ),
        ("---\ntitle: A\n\n".to_owned(), "unclosed_front_matter"),
        ("{\n\"title\": \"A\",\n}\n".to_owned(), "invalid_json"),
    ];
    let imported = import_heads(cases.iter().map(|(head, _)| head.clone()));
    for (number, (head, code)) in cases.iter().enumerate() {
        assert_eq!(
            imported.items[number]["content"],
            head.clone() + &body(number)
        );
        let is_of_note = |remark: &&Value| {
            let file = remark["file"].as_str().unwrap();
            file.ends_with(&format!("/note{number}.md"))
        };
        let remark = imported.remarks.iter().find(is_of_note).unwrap();
        assert_eq!(remark["code"], *code, "{head}");
    }
}

#[test]
fn prose_between_two_rules_is_no_front_matter() {
    let imported = import_heads([yaml("Only some words.")]);
    assert_eq!(
        imported.items[0]["content"],
        yaml("Only some words.") + &body(0)
    );
    assert_eq!(imported.remarks, [] as [Value; 0]);
}

#[test]
fn a_joplin_note_gives_its_address_and_both_dates() {
    let head = yaml(
        "title: Clipped\nupdated: 2021-06-17 23:59:00Z\ncreated: 2021-05-01 16:40:00Z\nsource: https://example.org/a#b",
    );
    let item = &import_heads([head]).items[0];
    assert_eq!(
        [&item["createdAt"], &item["updatedAt"], &item["sourceUrl"]],
        [
            "2021-05-01T16:40:00Z",
            "2021-06-17T23:59:00Z",
            "https://example.org/a#b"
        ]
    );
}

#[test]
fn the_date_in_a_name_stands_in_for_a_missing_one() {
    let notes = [
        ("2014-04-21-spring-walk.md", "---\nlayout: post\n---\nMud."),
        ("2014-04-21-picnic/index.md", "Ants."),
        ("2001-01-01-moved.md", "---\rdate: 2014-04-21\r---\rRain.\r"),
    ];
    let notes = notes.map(|(name, note)| (name.to_owned(), note.to_owned()));
    for item in import_named(&notes).items {
        assert_eq!(item["createdAt"], "2014-04-21T00:00:00Z");
    }
}

#[test]
fn exported_markdown_reads_back_exactly() {
    let sandbox = Sandbox::new();
    let brackets = "[".repeat(2000);
    sandbox.import_lines(&[
        json!({"title": "1.10", "content": "a\r\nb\rc\r", "tags": ["#one", "two words"]}),
        json!({"title": format!("\"#: {brackets}\u{2028}."), "content": "\n---\ntitle: x\n---\n\n"}),
    ]);
    let folder = sandbox.home.join("out");
    sandbox.ok(&["export", "--to", path(&folder)]);
    let other = Sandbox::new();
    other.ok(&["import", path(&folder)]);
    assert_eq!(other.records(), sandbox.records());
}

#[test]
fn a_value_typed_into_an_export_is_read_as_in_a_note() {
    let sandbox = Sandbox::new();
    let exported = sandbox.ok(&["export", &sandbox.add("Old", "text")]);
    let edited = exported
        .replace("title: \"Old\"", "title: Fix #12: the pump")
        .replace("tags: []", "tags: #a #b");
    let other = Sandbox::new();
    other.ok(&["import", path(&other.write("edited.md", edited))]);
    let item = &other.records()[0];
    assert_eq!(item["title"], "Fix #12: the pump");
    assert_eq!(item["tags"], json!(["a", "b"]));
}

#[test]
fn the_first_few_remarks_are_printed_and_the_rest_counted() {
    let sandbox = Sandbox::new();
    for number in 0..30 {
        let date = if number < 18 {
            "2024-02-01"
        } else {
            "01/02/2024"
        };
        let note = yaml(&format!("author: Ann\ndate: {date}")) + &body(number);
        sandbox.write(&format!("notes/{number}.md"), note);
    }
    let ran = sandbox.run(&["import", path(&sandbox.home.join("notes"))]);
    assert_has!(
        ran.stderr,
        "18.md",
        "01/02/2024",
        "author",
        "more like these"
    );
    assert!(ran.stderr.lines().count() < 20, "{}", ran.stderr);
    assert_eq!(ran.ok(), "Imported 30\n");
}
