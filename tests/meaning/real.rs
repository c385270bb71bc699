//! The real model, which is downloaded once into the target folder.

use std::process::Stdio;

use drafts_tui::{
    search::meaning::{self, State},
    store::Store,
};
use serde_json::json;

use crate::{
    add, assert_has, draft_with_a_rare_word, hold_up_embedding,
    peer::Peer,
    related_titles, scramble,
    support::{Sandbox, eventually, source},
    titles, vector_file, wait_until_embedded,
};

/// What a download may need of the machine's environment.
const NETWORK_VARIABLES: [&str; 8] = [
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "HF_ENDPOINT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
];
const QUESTION: &str = "When do we release to production";

fn library() -> Sandbox {
    let mut home = Sandbox::new();
    home.set(
        "HF_HOME",
        concat!(env!("CARGO_TARGET_TMPDIR"), "/huggingface"),
    );
    for name in NETWORK_VARIABLES {
        if let Ok(value) = std::env::var(name) {
            home.set(name, &value);
        }
    }
    let notes = [
        ("Shipping", "We ship on Tuesdays, after the standup."),
        ("Credentials", "Secrets live in Vault and rotate monthly."),
        ("Launch latency", "A cold boot takes nine seconds."),
        (
            "Renew the TLS certificate",
            "It expires in March, so get a new one before then.",
        ),
        (
            "Coffee",
            "The production of decaffeinated beans needs a solvent.",
        ),
        ("Checksums", "9f86d081884c7d65 xkcd qzv 2c26b46b68ffc68f"),
        (
            "Borrowing",
            "error[E0502]: cannot borrow `queue` as mutable",
        ),
    ];
    let lines =
        notes.map(|(title, content)| json!({"title": title, "content": content}).to_string());
    home.run_with(&["import", "-"], lines.join("\n")).ok();
    home.ok(&["meaning", "on", "--wait"]);
    home
}

#[test]
#[ignore = "downloads the model"]
fn paraphrases_are_found_on_the_command_line_over_mcp_and_on_the_screen() {
    let home = library();
    assert_eq!(titles(&home, QUESTION)[0], "Shipping");
    assert_eq!(
        titles(&home, "how do we keep passwords safe")[0],
        "Credentials"
    );
    assert_eq!(titles(&home, "app is slow to start")[0], "Launch latency");
    assert_eq!(
        titles(&home, "what does E0502 mean for a release")[0],
        "Borrowing"
    );
    for nonsense in [
        "xqzt vbnm",
        "asdfghjkl",
        "3b7e91acd04f5a62",
        "wibble",
        "purple monkey dishwasher",
    ] {
        assert_eq!(titles(&home, nonsense), [""; 0], "{nonsense}");
    }

    let reply = Peer::mcp(&home).tool("search_drafts", json!({"query": QUESTION}));
    assert_has!(reply.unwrap(), "found by meaning)\nWe ship on Tuesdays");

    let mut screen = home.terminal(&[], 140, 36);
    screen
        .sees("Library")
        .press("/")
        .press(QUESTION)
        .sees("▸ #1 by meaning Shipping");
}

#[test]
#[ignore = "downloads the model"]
fn a_draft_that_says_the_same_in_other_words_is_a_likely_duplicate() {
    let home = library();
    let drafts = home.propose(
        "upkeep",
        &[
            source(
                "Replace our expiring SSL cert",
                "The TLS certificate runs out in March and must be renewed.",
            ),
            source(
                "Plant the tulips",
                "The bulbs go in before the first frost.",
            ),
        ],
    );
    assert_has!(home.ok(&["show", &drafts[0]]), "Renew the TLS certificate");
    let mut screen = home.terminal(&[], 140, 36);
    screen.sees("related to").sees("Renew the TLS certificate");
    screen.press("j").sees("nothing related");
}

#[test]
#[ignore = "downloads the model"]
fn a_damaged_model_or_vector_file_leaves_search_by_words_until_it_is_mended() {
    let mut home = library();
    let held = hold_up_embedding(&home);
    scramble(&vector_file(&home, "passages"));
    let ran = home.run(&["search", QUESTION]);
    assert_has!(ran.stderr, "the vectors are damaged");
    assert_has!(ran.ok(), "Coffee");
    drop(held);
    wait_until_embedded(&home);
    assert_eq!(titles(&home, QUESTION)[0], "Shipping");

    // The other tests' copy of the model must stay whole.
    let cache = home.home.join("cache");
    home.set("HF_HOME", cache.to_str().unwrap());
    home.ok(&["meaning", "off"]);
    home.ok(&["meaning", "on", "--wait"]);
    let mut files = walkdir::WalkDir::new(cache).into_iter().flatten();
    let network = files.find(|file| file.path().extension() == Some("onnx".as_ref()));
    scramble(network.unwrap().path());
    let ran = home.run(&["search", QUESTION]);
    assert_has!(
        ran.stderr,
        "model_quantized.onnx is damaged",
        "drafts-tui meaning on"
    );
    assert_has!(ran.ok(), "Coffee");
    add(&home, "Leave", "Maria is on vacation until the 14th.");
    assert_has!(
        home.ok(&["meaning", "status"]),
        "7 of 8 embedded",
        "is damaged"
    );
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "who is away on holiday")[0], "Leave");
}

#[test]
#[ignore = "downloads the model"]
fn a_kill_while_embedding_loses_nothing_and_the_work_goes_on() {
    const NOTES: usize = 150;
    let home = library();
    home.ok(&["meaning", "off"]);
    let minutes = "The committee met and discussed the budget for the coming year. ".repeat(12);
    let notes = (0..NOTES).map(|number| {
        json!({"title": format!("Minutes {number}"), "content": format!("{number}. {minutes}")})
            .to_string()
    });
    home.run_with(&["import", "-"], notes.collect::<Vec<_>>().join("\n"))
        .ok();

    let store = Store::open(&home.data).unwrap();
    let embedded = || match meaning::state(&store).unwrap() {
        State::On(progress) => progress.embedded,
        _ => 0,
    };
    let mut command = home.command(&["meaning", "on", "--wait"]);
    let mut worker = command.stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| embedded() > 7));
    worker.kill().unwrap();
    worker.wait().unwrap();
    let held = hold_up_embedding(&home);
    let kept = embedded();
    let file = vector_file(&home, "entries");
    assert_has!(
        home.ok(&["meaning", "status"]),
        &format!("{kept} of 157 embedded")
    );
    assert_eq!(titles(&home, QUESTION)[0], "Shipping");
    assert_eq!(titles(&home, "Minutes 0")[0], "Minutes 0");

    drop(held);
    assert_has!(home.ok(&["meaning", "on", "--wait"]), "157 of 157 embedded");
    assert_eq!(vector_file(&home, "entries"), file, "it started over");
}

#[test]
#[ignore = "downloads the model"]
fn the_items_with_a_rare_word_of_the_title_stay_and_gain_no_filler() {
    let home = library();
    let draft = draft_with_a_rare_word(&home);
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(related_titles(&home, &draft), ["Pooling", "Outage"]);
}

#[test]
#[ignore = "downloads the model"]
fn scripts_that_the_model_cannot_read_go_by_words() {
    let home = library();
    // In each, no two have anything to do with each other.
    let languages = [
        [
            "Завтра будет сильный дождь",
            "Рецепт борща со свёклой",
            "Сервер перезапускается ночью",
        ],
        ["พรุ่งนี้ฝนจะตกหนัก", "สูตรต้มยำกุ้ง", "เซิร์ฟเวอร์รีบูต"],
        ["明天会下暴雨", "红烧肉的做法", "服务器每晚重启"],
        ["あしたはあめです", "カレーのつくりかた", "サーバーをとめる"],
        [
            "कल भारी बारिश होगी",
            "दाल बनाने की विधि",
            "सर्वर रात को बंद रहेगा",
        ],
    ];
    for [one, other, draft] in languages {
        add(&home, one, one);
        add(&home, other, other);
        let id = home.propose(draft, &[source(draft, draft)]).remove(0);
        home.ok(&["meaning", "on", "--wait"]);
        assert!(!home.ok(&["show", &id]).contains("duplicate"), "{draft}");
        let with_meaning = (
            related_titles(&home, &id),
            titles(&home, &format!("{one} {draft}")),
        );
        home.ok(&["meaning", "off"]);
        let by_words = (
            related_titles(&home, &id),
            titles(&home, &format!("{one} {draft}")),
        );
        assert_eq!(with_meaning, by_words);
    }
}

#[test]
#[ignore = "downloads the model"]
fn a_stray_word_does_not_beat_a_note_that_is_near_in_meaning() {
    let home = library();
    add(
        &home,
        "Cache policy",
        "Redis keeps product pages for 5 minutes.",
    );
    add(
        &home,
        "Undefined",
        "TypeError in ProductList when the fetch is slow.",
    );
    add(
        &home,
        "Parser",
        "![build](https://badges.test/ci?style=flat) It reports the location of an error, like a compiler.",
    );
    add(&home, "Leave", "Everyone gets 28 days of paid holiday.");
    add(&home, "Puncture", "The bicycle has a puncture.");
    add(
        &home,
        "Fix the flaky checkout test",
        "It fails one run in ten.",
    );
    home.ok(&["meaning", "on", "--wait"]);
    for (query, first) in [
        (QUESTION, "Shipping"),
        ("vacation", "Leave"),
        ("bike", "Puncture"),
        ("flat tyre bike", "Puncture"),
    ] {
        assert_eq!(titles(&home, query)[0], first, "{query}");
    }
    assert_eq!(titles(&home, "flurble wibble"), [""; 0]);
}
