//! The index follows the store, and survives damage and any query.

use super::*;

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
fn many_saves_or_a_large_one_are_indexed_before_anybody_searches() {
    let sandbox = library(&[("Kept", "heron")]);
    let commit = || fs::read(sandbox.data.join("index/meta.json")).unwrap();
    let many: Vec<_> = (0..70).map(|n| todo(&format!("Heron {n}"))).collect();
    let large = vec![support::source("Large", &"heron ".repeat(30_000))];
    for operations in [many, large] {
        let before = commit();
        sandbox.propose("more", &operations);
        assert!(support::eventually(|| commit() != before));
    }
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
