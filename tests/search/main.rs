//! Search, through the real binary.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod index;
mod pasted;

use std::fs::{self, File};

use drafts_tui::{
    base::origin::Origin,
    search::{Engine, Query},
    store::Store,
};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use support::{Sandbox, source, todo};

const NOTHING: [&str; 0] = [];

fn import(sandbox: &Sandbox, sources: impl IntoIterator<Item = Value>) {
    sandbox
        .run_with(
            &["import", "-"],
            sources
                .into_iter()
                .map(|one| format!("{one}\n"))
                .collect::<String>(),
        )
        .ok();
}

/// Titles and bodies, which get the ids 1, 2 and so on.
fn library(sources: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        sources
            .iter()
            .map(|(title, content)| json!({"title": title, "content": content})),
    );
    sandbox
}

fn titles(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let titles = sandbox.column(&[&["search"], args].concat(), "title");
    titles
        .iter()
        .map(|title| title.as_str().unwrap().to_owned())
        .collect()
}

fn sorted(sandbox: &Sandbox, query: &str) -> Vec<String> {
    let mut titles = titles(sandbox, &[query]);
    titles.sort();
    titles
}

/// The snippet of the first hit, with its matches in brackets.
fn marked(sandbox: &Sandbox, query: &str) -> String {
    let hit = &sandbox.json(&["search", query])[0];
    let mut snippet = hit["snippet"]
        .as_str()
        .unwrap_or_else(|| panic!("{query} finds nothing"))
        .to_owned();
    for [start, end] in serde_json::from_value::<Vec<[usize; 2]>>(hit["highlights"].clone())
        .unwrap()
        .into_iter()
        .rev()
    {
        snippet.insert(end, ']');
        snippet.insert(start, '[');
    }
    snippet
}

/// Stores each text without its brackets. Each query must find its text first, and highlight what is in them.
fn assert_finds(cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        cases
            .iter()
            .map(|(_, text)| json!({"title": "-", "content": text.replace(['[', ']'], "")})),
    );
    let found: Vec<(&str, String)> = cases
        .iter()
        .map(|(query, _)| (*query, marked(&sandbox, query)))
        .collect();
    let wrong: Vec<_> = found
        .iter()
        .zip(cases)
        .filter(|(found, case)| found.1 != case.1)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn words_are_found_in_any_language() {
    assert_finds(&[
        ("缓存", "这个[缓存]很快"),
        ("東京", "明日は[東京]へ行きます"),
        (
            "東京都庁",
            "[東京都庁]の展望室はとても高くて遠くの山までよく見えます",
        ),
        ("サーバー", "この[サーバー]は速い"),
        ("검색", "빠른 [검색]을 지원합니다"),
        ("οδος", "Η [ΟΔΌΣ] είναι κλειστή"),
        ("كتاب", "قرأت [الكِتَاب] أمس"),
        ("किताब", "यह [किताब] अच्छी है"),
        ("שלום", "אמר [שָׁלוֹם] לכולם"),
        ("елка", "В лесу [ёлка]"),
        ("книги", "Купил [книгу] вчера"),
        ("новая", "Это [новый] дом"),
        ("їжі", "Багато [їжі] тут"),
        ("été", "Un bel [été]"),
        ("cafe", "Le [café] du coin"),
        ("naïve", "A [naive] plan"),
        ("strasse", "Die [Straße] dort"),
    ]);
    assert_eq!(
        titles(&library(&[("Trip", "Zürich 京東")]), &["rich 東京"]),
        NOTHING
    );
}

#[test]
fn code_is_found_as_programmers_write_it() {
    assert_finds(&[
        ("C++", "Templates of [C++] compile slowly"),
        ("C#", "LINQ of [C#] reads well"),
        (
            "c",
            "Plain [C] has no generics, whatever its many admirers would like us to believe",
        ),
        ("R", "Plots by [R] look good"),
        ("where", "A [where] bound"),
        ("Into", "impl [Into]<String>"),
        ("From", "impl [From]<u8>"),
        ("Once", "static INIT: [Once]"),
        ("header", "call parseHttp[Header]() first"),
        ("readToString", "then [read_to_string]() it"),
        ("max_retry_count", "set [maxRetryCount] low"),
        (
            "std::fs",
            "use [std::fs]; and a good many other things that make this text long",
        ),
        ("deviation", "fs std [deviation] std, and fs"),
        ("RFC-9110", "see [RFC 9110] now"),
        ("rfc7231", "see [RFC7231] too"),
        ("TypeScript", "all [typescript] files"),
        ("postgresql", "runs on [PostgreSQL] only"),
    ]);
}

#[test]
fn prefixes_typos_and_inflections_are_found() {
    assert_finds(&[
        ("kuber", "A [kubernetes] cluster"),
        ("zy", "One [zygote] cell"),
        ("databse", "The [database] is up"),
        ("recieve", "We [receive] mail"),
        ("asyncronus", "It is [asynchronous] now"),
        ("retries", "One [retry] only"),
        ("caching", "Two [caches] exist"),
        ("run", "Still [running] there"),
        ("probability", "Most [probable] cause"),
        (
            "how is the lighthouse illumin",
            "Our [lighthouse] needs [illuminators]",
        ),
    ]);
}

#[test]
fn a_prefix_finds_its_rare_completions_too() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        ('a'..='o').map(|letter| json!({"title": "-", "content": format!("confab{letter}x")})),
    );
    assert_eq!(titles(&sandbox, &["confab"]).len(), 15);
}

#[test]
fn exact_matches_come_before_guesses() {
    let long = format!("form {}", "filler ".repeat(200));
    let sandbox = library(&[
        ("Formula", "formula formula"),
        ("Exact", &long),
        ("Other", "nothing"),
    ]);
    assert_eq!(titles(&sandbox, &["form"]), ["Exact", "Formula"]);
}

#[test]
fn a_title_outweighs_a_body_and_tags_and_addresses_count() {
    let sandbox = library(&[
        ("Eviction", "some notes here"),
        ("Notes", "some eviction here"),
    ]);
    sandbox.ok(&[
        "add",
        "Plain",
        "--tag",
        "quokka",
        "--url",
        "https://wombat.example.org/burrow-depth",
    ]);
    assert_eq!(titles(&sandbox, &["eviction"]), ["Eviction", "Notes"]);
    for query in [
        "quokka",
        "wombat",
        "burrow",
        "https://wombat.example.org/burrow-depth",
    ] {
        assert_eq!(titles(&sandbox, &[query]), ["Plain"], "{query}");
    }
}

#[test]
fn what_someone_wrote_is_searched_in_every_kind_and_settings_are_not() {
    let sandbox = Sandbox::new();
    let create = |kind: &str, input: Value| json!({"op": "create", "kind": kind, "input": input});
    let step = json!({"title": "Wrap the glasses", "status": "done"});
    let operations = [
        create("todo", json!({"title": "Move", "children": [step]})),
        create(
            "bookmark",
            json!({"title": "Guide", "url": "https://example.org/", "summary": "About ferns"}),
        ),
        create(
            "job",
            json!({"title": "Digest", "prompt": "Read the news", "schedule": "0 9 * * *", "timeZone": "Europe/Lisbon"}),
        ),
    ];
    sandbox.propose("plans", &operations);
    assert_eq!(marked(&sandbox, "glasses"), "Wrap the [glasses]");
    assert_eq!(marked(&sandbox, "ferns"), "About [ferns]");
    assert_eq!(marked(&sandbox, "news"), "Read the [news]");
    assert_eq!(sorted(&sandbox, "lisbon"), NOTHING);
    assert_eq!(sorted(&sandbox, "done"), NOTHING);
}

#[test]
fn a_short_query_wants_every_word_and_a_long_one_the_best_score() {
    let all = format!("quartz amber cobalt delta {}", "filler ".repeat(400));
    let sandbox = library(&[("All", &all), ("Quartz", "quartz quartz")]);
    import(
        &sandbox,
        (0..12)
            .map(|number| json!({"title": "-", "content": format!("amber cobalt delta {number}")})),
    );
    assert_eq!(
        titles(&sandbox, &["quartz amber cobalt"])[..2],
        ["All", "Quartz"]
    );
    assert_eq!(
        titles(&sandbox, &["quartz amber cobalt delta"])[0],
        "Quartz"
    );
    assert_eq!(
        titles(&sandbox, &["what is the use of quartz?"]),
        ["Quartz", "All"]
    );
}

#[test]
fn the_session_and_project_win_close_calls_and_bury_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PI_SESSION_ID", "now");
    let best =
        json!({"title": "Best", "content": "socket timeout backoff", "project": "/elsewhere"});
    let weak =
        |number| json!({"title": "Weak", "content": format!("socket {number}"), "session": "now"});
    let close = [
        json!({"title": "Session", "content": "gravel one", "session": "now"}),
        json!({"title": "Project", "content": "gravel two"}),
        json!({"title": "Elsewhere", "content": "gravel six", "project": "/elsewhere"}),
    ];
    let mut person = Sandbox::new();
    (person.project, person.env) = (sandbox.project.clone(), sandbox.env.clone());
    person.unset("PI_SESSION_ID");
    import(
        &person,
        [best].into_iter().chain((0..12).map(weak)).chain(close),
    );
    assert_eq!(
        titles(&sandbox, &["gravel"]),
        ["Session", "Project", "Elsewhere"]
    );
    assert_eq!(titles(&sandbox, &["socket timeout backoff"])[0], "Best");
    assert_eq!(
        titles(&sandbox, &["which socket timeout and backoff"])[0],
        "Best"
    );
}

#[test]
fn a_limit_gives_the_head_of_the_whole_ranking() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        (0..90)
            .map(|n| json!({"title": "-", "content": format!("{}{n}", "tern ".repeat(1 + n % 4))})),
    );
    for query in ["tern", ""] {
        let ids = |limit: &str| sandbox.column(&["search", query, "--limit", limit], "id");
        let all = ids("1000");
        assert_eq!(
            (all.len(), &ids("3")[..], ids("0").len()),
            (90, &all[..3], 0)
        );
    }
}

#[test]
fn a_hit_names_its_best_section_and_shows_the_match() {
    let filler = "Nothing to see. ".repeat(40);
    let body = format!(
        "Ghost.\n\n## Main\n\n{filler}\n\n## Ghosts\n\n```\n## fenced\n```\n{filler}\nThe ghost queue."
    );
    let sandbox = library(&[("S3-FIFO", &body)]);
    assert_eq!(
        sandbox.column(&["search", "ghost queue"], "section"),
        ["Ghosts"]
    );
    assert_eq!(marked(&sandbox, "ghost queue"), "The [ghost] [queue].");
    assert_has!(
        sandbox.ok(&["search", "ghost queue"]),
        "S3-FIFO › Ghosts",
        "The **ghost** **queue**."
    );
}

#[test]
fn phrases_and_exclusions_narrow_the_hits() {
    let sandbox = library(&[
        ("A", "the dead letter queue"),
        ("B", "a letter, dead in kafka"),
        ("C", "to be or not"),
    ]);
    assert_eq!(sorted(&sandbox, "\"dead letter\""), ["A"]);
    assert_eq!(sorted(&sandbox, "\"dead letter"), ["A"]);
    assert_eq!(sorted(&sandbox, "\"to be or not\""), ["C"]);
    assert_eq!(sorted(&sandbox, "\"letter dead\" queue"), ["B"]);
    assert_eq!(titles(&sandbox, &["letter", "-kafka"]), ["A"]);
    assert_eq!(sorted(&sandbox, "letter -\"dead letter\""), ["B"]);
    assert_eq!(sorted(&sandbox, "-letters"), ["C"]);
}

#[test]
fn a_phrase_is_blind_to_case_even_where_case_splits_a_word() {
    let sandbox = library(&[
        ("A", "Use GitHub Actions"),
        ("B", "use github actions!"),
        ("C", "actions use github"),
    ]);
    for phrase in [
        "\"use github actions\"",
        "\"Use GitHub Actions\"",
        "\"GITHUB ACTIONS\"",
    ] {
        assert_eq!(sorted(&sandbox, phrase), ["A", "B"], "{phrase}");
        assert_eq!(
            sorted(&sandbox, &format!("use -{phrase}")),
            ["C"],
            "{phrase}"
        );
    }
    assert_eq!(sorted(&sandbox, "\"GitHub\""), ["A", "B", "C"]);
    assert_eq!(
        marked(
            &library(&[("A", "Use GitHub Actions")]),
            "\"github actions\""
        ),
        "Use [GitHub Actions]"
    );
}

#[test]
fn filters_work_as_words_as_flags_and_alone() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        [
            json!({"title": "Old", "content": "cache a", "createdAt": "2020-01-01T00:00:00Z", "tags": ["Perf"]}),
            json!({"title": "Code", "content": "cache b", "sourceType": "code_snippet", "project": "/src/attic"}),
        ],
    );
    sandbox.ok(&["todo", "add", "Cache"]);
    let cases = [
        ("kind", "todo", &["Cache"][..]),
        ("type", "code_snippet", &["Code"]),
        ("tag", "perf", &["Old"]),
        ("project", "attic", &["Code"]),
        ("project", ".", &["Cache", "Old"]),
        ("since", "2d", &["Cache", "Code"]),
        ("before", "2021-01-01", &["Old"]),
    ];
    for (name, value, expected) in cases {
        assert_eq!(
            sorted(&sandbox, &format!("{name}:{value}")),
            expected,
            "{name}"
        );
        assert_eq!(
            sorted(&sandbox, &format!("cache {name}:{value}")),
            expected,
            "{name}"
        );
        assert_eq!(
            titles(&sandbox, &[&format!("--{name}"), value]),
            expected,
            "{name}"
        );
    }
    assert_eq!(sorted(&sandbox, "cache -kind:source"), ["Cache"]);
    assert_eq!(titles(&sandbox, &[]), ["Cache", "Code", "Old"]);
    assert_eq!(titles(&sandbox, &["--tag", "", "--limit", "1"]), ["Cache"]);
}

#[test]
fn a_wrong_filter_value_is_named_and_no_text_is_a_syntax_error() {
    let sandbox = library(&[("Note", "text")]);
    for (query, complaint) in [
        ("kind:sauce", "bookmark"),
        ("type:blog", "web-search"),
        ("since:soon", "since"),
    ] {
        let ran = sandbox.run(&["search", query]);
        assert_eq!(ran.code, 2);
        assert_has!(ran.stderr, complaint);
    }
    assert_has!(
        sandbox.run(&["search", "tag:absent"]).stderr,
        "nothing has tag:absent"
    );
    for query in [
        "\"",
        "(text AND",
        "text*",
        "kind:",
        "kind::text",
        "-",
        "--x",
        "a:b:c",
        "\\",
        "constructor",
    ] {
        assert_eq!(sandbox.run(&["search", "--", query]).code, 0, "{query}");
    }
}
