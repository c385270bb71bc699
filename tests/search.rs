//! Search, through the real binary.

#![allow(clippy::unwrap_used, clippy::panic)]

mod support;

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
        ("type:blog", "web_search"),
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

#[test]
fn search_follows_every_kind_of_change() {
    let mut sandbox = library(&[("Note", "walrus")]);
    let bookmark = json!({"kind": "bookmark", "input": {"title": "Link", "url": "https://walrus.example.org"}});
    let job = json!({"kind": "job", "input": {"title": "Job", "prompt": "count walruses", "schedule": "0 9 * * 1"}});
    let ids = sandbox.propose("plan", &[todo("Walrus"), bookmark, job]);
    let unreviewed = || {
        sandbox
            .column(&["search", "walrus"], "unreviewed")
            .iter()
            .filter(|is| **is == true)
            .count()
    };
    assert_eq!(unreviewed(), 3);
    sandbox.ok(&["accept", &ids[0], &ids[2]]);
    sandbox.ok(&["decline", &ids[1]]);
    assert_eq!(unreviewed(), 0);
    sandbox.ok(&["delete", "1"]);
    assert_eq!(sorted(&sandbox, "walrus"), ["Job", "Walrus"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sorted(&sandbox, "walrus"), ["Job", "Note", "Walrus"]);
    let editor = sandbox.write(
        "editor",
        "sed s/walrus/narwhal/ \"$1\" > ~/edited; cat ~/edited > \"$1\"",
    );
    sandbox.set("EDITOR", &format!("sh {}", editor.display()));
    sandbox.ok(&["edit", "1"]);
    assert_eq!(sorted(&sandbox, "walrus"), ["Job", "Walrus"]);
    assert_eq!(sorted(&sandbox, "narwhal"), ["Note"]);
}

#[test]
fn unindexed_saves_are_found_while_another_process_holds_the_index() {
    let sandbox = library(&[("Kept", "heron one"), ("Gone", "heron two")]);
    let commit = || fs::read(sandbox.data.join("index/meta.json")).unwrap();
    let (before, lock) = (
        commit(),
        File::open(sandbox.data.join("index.lock")).unwrap(),
    );
    lock.lock().unwrap();
    sandbox.propose(
        "many",
        &(0..60)
            .map(|number| todo(&format!("Heron {number}")))
            .collect::<Vec<_>>(),
    );
    sandbox.ok(&["delete", "2"]);
    let found = titles(&sandbox, &["heron", "--limit", "100"]);
    assert_eq!(
        (found.len(), found.contains(&"Gone".to_owned())),
        (61, false)
    );
    assert_eq!(commit(), before);
    lock.unlock().unwrap();
    assert_eq!(titles(&sandbox, &["heron", "--limit", "100"]), found);
    assert_ne!(commit(), before);
}

#[test]
fn an_index_with_any_file_lost_or_garbled_is_rebuilt() {
    let sandbox = library(&[("Note", "grey heron")]);
    for extension in ["idx", "pos", "term", "fast", "fieldnorm", "store"] {
        for is_lost in [true, false] {
            let file = || {
                let mut files = fs::read_dir(sandbox.data.join("index"))
                    .unwrap()
                    .map(|entry| entry.unwrap().path());
                files
                    .find(|file| file.extension().is_some_and(|own| own == extension))
                    .unwrap()
            };
            let damaged = file();
            let mut bytes = fs::read(&damaged).unwrap();
            bytes[0] ^= 0xff;
            if is_lost {
                fs::remove_file(&damaged)
            } else {
                fs::write(&damaged, bytes)
            }
            .unwrap();
            assert_eq!(
                titles(&sandbox, &["\"grey heron\""]),
                ["Note"],
                "{extension}"
            );
            assert_ne!(file(), damaged);
        }
    }
}

#[test]
fn a_likely_duplicate_is_flagged_however_many_drafts_resemble_it() {
    let body =
        "Objects enter the small queue, and move to the main queue when they are read again.";
    let sandbox = library(&[
        ("How S3-FIFO evicts", body),
        ("Lunch", "Soup on Friday, and a queue for it."),
    ]);
    let like = |number| {
        source(
            &format!("Eviction notes {number}"),
            &format!("{body} Really {number}."),
        )
    };
    let ids = sandbox.propose("notes", &(0..40).map(like).collect::<Vec<_>>());
    assert_has!(
        sandbox.ok(&["show", &ids[0]]),
        "duplicate",
        "#1",
        "How S3-FIFO evicts"
    );
    let other = sandbox.propose(
        "other",
        &[source(
            "Queue sizes",
            "The small queue takes a tenth of the space.",
        )],
    );
    assert!(!sandbox.ok(&["show", &other[0]]).contains("duplicate"));
}

#[test]
fn the_screen_shows_related_items_and_searches_as_you_type() {
    let long = format!(
        "{}The pelican lands.\n\n{}A pelican leaves.",
        "Sand.\n\n".repeat(80),
        "Sea.\n\n".repeat(80)
    );
    let sandbox = library(&[
        ("Eviction explained", "How a cache evicts."),
        ("Shore", &long),
    ]);
    sandbox.propose("plan", &[todo("Measure cache eviction")]);
    let mut terminal = sandbox.terminal(&[], 120, 30);
    terminal.sees("related to #3").sees("Eviction explained");
    assert!(!terminal.text().contains("Shore"));
    terminal
        .press("/")
        .press("pelic")
        .sees("1 hit")
        .sees("│ The pelican lands.");
    terminal
        .press("\r")
        .press("n")
        .sees("A pelican leaves.")
        .press("N")
        .loses("A pelican leaves.");
}

#[test]
fn no_query_text_breaks_search() {
    let text = "## Café 東京都\n\nparseHTTPHeader read_to_string C++ std::fs ёлка الكتاب हिन्दी ﬃ ㍿ İ a\u{301}\u{200d}b";
    let sandbox = library(&[
        (text.lines().next().unwrap(), &text.repeat(9)),
        ("GitHub", "a the of"),
    ]);
    sandbox.propose("plan", &[todo(text.lines().last().unwrap())]);
    let (store, engine) = (
        Store::open(&sandbox.data).unwrap(),
        std::cell::RefCell::new(Engine::default()),
    );
    let queries = "(\\PC{1,4}|[ \"“”:,_\\-\t\n\u{301}ﾞ]|kind:|tag:|since:|project:|[0-9]{1,20}[dwy]|todo|the|caf|東京?\
        |parseHTTP|read_to|C\\+\\+|std::|ёлк|ال|ﬃ|㍿|İ|github|[a-z]{60,70}){0,10}";
    let config = Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let check = |text: String| {
        match Query::parse(&text) {
            Err(_) => assert!(text.contains("kind:") || text.contains("since:")),
            Ok(query) => {
                let results = engine
                    .borrow_mut()
                    .search(&store, &query, &Origin::default(), 5)
                    .unwrap();
                for hit in results.hits {
                    let whole: String = hit
                        .excerpt
                        .pieces()
                        .into_iter()
                        .map(|(piece, _)| piece)
                        .collect();
                    assert_eq!((whole, hit.score.is_finite()), (hit.excerpt.snippet, true));
                }
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&queries, check).unwrap();
}

fn note(sandbox: &Sandbox, query: &str) -> String {
    sandbox.run(&["search", "--", query]).stderr
}

#[test]
fn a_pasted_command_finds_the_text_that_holds_it() {
    let cases = [
        ("rm -rf", "Run rm -rf build first."),
        ("->poll", "It calls file->poll at once."),
        ("rsync -avz", "Copy with `rsync --delete -avz here there`."),
        ("kill -9", "Then kill -9 it."),
        ("ls -a", "See all with ls -a."),
        ("-Werror", "Build with -Werror on."),
        ("--force now", "Push with --force now."),
        (
            "-bash: cargo: command not found",
            "-bash: cargo: command not found",
        ),
        (
            "docker run --rm alpine -xe",
            "docker run --rm alpine \\\n  -xe",
        ),
    ];
    let sandbox = library(&cases);
    import(
        &sandbox,
        [json!({"title": "Other", "content": "On rm, rsync, kill and ls, and on much else."})],
    );
    for (query, _) in cases {
        assert_eq!(titles(&sandbox, &[query])[0], query);
    }
    assert_eq!(titles(&sandbox, &["kill", "-9"])[0], "kill -9");
    assert_has!(note(&sandbox, "rm -rf"), "-rf was read as text");
    assert_eq!(sorted(&sandbox, "rm -\"rf\" -docker"), ["Other"]);
    assert_eq!(sorted(&sandbox, "rm -rf -docker"), ["Other", "rm -rf"]);
}

#[test]
fn an_exclusion_holds_where_no_text_has_it_as_that_command_s_option() {
    let sandbox = library(&[
        ("A", "dead letter, dead-letter, dead - letter"),
        ("B", "dead files"),
        ("C", "dead files:\nfind . -name x"),
    ]);
    assert_eq!(sorted(&sandbox, "dead -letter"), ["B", "C"]);
    assert_eq!(sorted(&sandbox, "files -name"), ["B"]);
    assert_eq!(note(&sandbox, "files -name"), "");
}

#[test]
fn quotes_in_a_question_or_an_error_do_not_hide_the_best_hits() {
    let sandbox = library(&[
        ("Error", "relation \"users\" does not exist"),
        ("Book", "Mia read The Long Road."),
        ("Opinion", "Mia thinks that the novel is slow."),
    ]);
    let error = "relation \"orders\" does not exist";
    assert_eq!(titles(&sandbox, &[error]), ["Error"]);
    assert_has!(note(&sandbox, error), "no text has \"orders\"");
    let question = "what does Mia think of the novel \"Long Road\"?";
    assert_eq!(sorted(&sandbox, question), ["Book", "Opinion"]);
    assert_has!(
        note(&sandbox, question),
        "\"Long Road\" is part of a sentence"
    );
    assert_eq!(sorted(&sandbox, "mia novel slow \"long road\""), ["Book"]);
    assert_eq!(sorted(&sandbox, "\"road long\""), NOTHING);
}

#[test]
fn the_text_that_holds_a_paste_comes_before_one_with_its_words() {
    let sandbox = library(&[
        ("A", "connection reset by peer, once more"),
        ("B", "peer reset connection"),
    ]);
    assert_eq!(titles(&sandbox, &["connection reset by peer"]), ["A", "B"]);
}

#[test]
fn text_that_looks_like_a_filter_is_found() {
    let cases = [
        ("kind:Deployment", "Set kind:Deployment at the top."),
        ("type:module", "It has \"type\": \"module\" now."),
        ("before:install", "The before:install hook."),
        ("tag:latest", "Never pull tag:latest."),
    ];
    let sandbox = library(&cases);
    for (query, _) in cases {
        assert_eq!(titles(&sandbox, &[query])[0], query);
        assert_has!(note(&sandbox, query), "was read as text", "filter");
    }
    assert_has!(note(&sandbox, "kind:Deployment"), "bookmark");
    assert_eq!(
        sorted(&sandbox, "why is the hook of kind:Pod slow"),
        ["before:install", "kind:Deployment"]
    );
    assert_eq!(sandbox.run(&["search", "--kind", "Deployment"]).code, 2);
    assert_eq!(titles(&sandbox, &["--tag", "latest"]), NOTHING);
}

#[test]
fn versions_and_compounds_are_found_in_either_spelling() {
    assert_finds(&[
        ("v1.0.21", "We shipped [1.0.21] today."),
        ("3.7.4", "Tagged [v3.7.4] since."),
        ("serde@v5.6", "Pin [serde@5.6] there."),
        ("wifi", "The [Wi-Fi] is down."),
        ("nodejs", "It runs on [node.js] now."),
        ("builtin", "A [built-in] tool."),
        ("e-mail", "Send an [email] back."),
    ]);
}

#[test]
fn a_snippet_is_plain_and_does_not_repeat_its_heading() {
    let sandbox = library(&[
        (
            "A",
            "## Ports\n\nFree the **ports** with `fuser`, as [this](https://example.org/wombat) says.",
        ),
        ("B", "## EADDRINUSE\n\nTry later."),
        ("C", "```py\ndef __init__(*args, **rest): a*b*c\n```"),
    ]);
    assert_eq!(
        marked(&sandbox, "ports"),
        "Free the [ports] with fuser, as this says."
    );
    assert_has!(marked(&sandbox, "wombat"), "[wombat]");
    assert_eq!(marked(&sandbox, "eaddrinuse"), "[EADDRINUSE] Try later.");
    assert_eq!(
        marked(&sandbox, "def"),
        "[def] __init__(*args, **rest): a*b*c"
    );
}

#[test]
fn the_screen_shows_the_rarest_match_and_how_the_query_was_read() {
    let sandbox = library(&[
        (
            "Ports",
            "## Errors\n\nThe address is already in use, and so the call to listen fails with EADDRINUSE.",
        ),
        ("Mail", "That address is already in use. Run rm -rf on it."),
    ]);
    let mut terminal = sandbox.terminal(&[], 120, 35);
    terminal
        .sees("Search")
        .press("/")
        .press("address already in use EADDRINUSE")
        .sees("2 hits");
    let is_in_list = |line: &str| line.split("││").next().unwrap().contains("with EADDRINUSE");
    assert!(
        support::eventually(|| terminal.text().lines().any(is_in_list)),
        "{}",
        terminal.text()
    );
    terminal.press(" rm -rf").sees("-rf was read as text");
}

#[test]
fn the_next_match_is_in_the_next_good_passage() {
    let filler = "A stream flows on and on.\n\n".repeat(200);
    let body = format!("{filler}Early backpressure.\n\n{filler}Late backpressure.");
    let sandbox = library(&[("Guide", &body)]);
    let mut terminal = sandbox.terminal(&[], 120, 30);
    terminal
        .sees("Search")
        .press("/")
        .press("stream backpressure")
        .sees("│ Early backpressure.");
    terminal.press("\r").press("n");
    terminal.sees("│ Late backpressure.");
}

#[test]
fn related_items_share_the_rare_word_of_a_title_and_not_its_common_ones() {
    let sandbox = library(&[
        ("Pooling", "We tried pgbouncer once."),
        ("Outage", "It was pgbouncer that ran out of sockets."),
    ]);
    let manual = |number| json!({"title": format!("git-{number}"), "content": "Add to the staging area first. In this mode a session can add staging files. ".repeat(3)});
    import(&sandbox, (0..12).map(manual));
    import(
        &sandbox,
        (0..100).map(|number| json!({"title": "-", "content": format!("filler {number}")})),
    );
    let ids = sandbox.propose(
        "plan",
        &[todo("Add pgbouncer in session mode (staging first)")],
    );
    let store = Store::open(&sandbox.data).unwrap();
    let related = Engine::default()
        .related(&store, ids[0].parse().unwrap())
        .unwrap();
    let titles: Vec<&str> = related.hits.iter().map(|hit| hit.title.as_str()).collect();
    assert_eq!(titles, ["Pooling", "Outage"]);
}

#[test]
fn the_list_of_drafts_is_filtered_by_a_word_in_a_body() {
    let sandbox = Sandbox::new();
    let drafts = [
        source("Lunch", "Soup on Friday."),
        source("Pooling", "We tried pgbouncer."),
    ];
    sandbox.propose("notes", &drafts);
    let mut terminal = sandbox.terminal(&[], 120, 30);
    terminal
        .sees("Soup on Friday.")
        .press("f")
        .press("pgbouncer")
        .sees("We tried pgbouncer.")
        .loses("Lunch");
}

#[test]
fn an_agent_is_told_how_its_query_was_read() {
    let sandbox = library(&[("Manifest", "Set kind:Deployment, then run rm -rf build.")]);
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let call = json!({"name": "search_drafts", "arguments": {"query": "kind:Deployment rm -rf"}});
    let requests = format!(
        "{}\n{}\n",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    );
    assert_has!(
        sandbox.run_with(&["mcp"], requests).ok(),
        "Manifest",
        "-rf was read as text",
        "kind:Deployment was read as text"
    );
}
