//! The vectors follow the store, and mend themselves.

use std::{fs, io::Write};

use drafts_tui::{
    search::meaning::{self, Embedder, Installed, ModelEmbedder},
    store::Store,
};
use serde_json::json;

use crate::{
    add, assert_has, hold_up_embedding,
    peer::{Peer, fetched},
    scramble,
    support::{Sandbox, eventually, source},
    titles,
    toy::{self, Toy},
    vector_file, wait_until_embedded,
};

fn garage() -> (Sandbox, String) {
    let home = toy::home();
    let id = add(&home, "Garage", "The automobile is due on Monday.");
    add(&home, "Leave", "Ask before a holiday.");
    home.ok(&["meaning", "on", "--wait"]);
    (home, id)
}

fn rewrite(home: &Sandbox, id: &str, text: &str) {
    let update =
        json!({"kind": "source", "op": "update", "target": id, "input": {"content": text}});
    home.ok(&["accept", &home.propose("edit", &[update])[0]]);
}

#[test]
fn a_save_is_embedded_in_the_background_by_a_process_that_then_ends() {
    let (home, _) = garage();
    home.propose("notes", &[source("Vault", "Each credential is kept here.")]);
    // Any command would start the process, so its result is awaited without one.
    let store = Store::open(&home.data).unwrap();
    let embedded =
        || matches!(meaning::state(&store).unwrap(), meaning::State::On(it) if it.embedded == 3);
    assert!(eventually(embedded));
    drop(hold_up_embedding(&home));
    assert_eq!(titles(&home, "password"), ["Vault"]);
}

#[test]
fn a_vector_never_stands_for_text_that_has_changed_or_gone() {
    let (home, id) = garage();
    let draft = home.propose("notes", &[source("Vault", "Each credential is kept here.")]);
    home.ok(&["meaning", "on", "--wait"]);
    let mut server = Peer::mcp(&home);
    let mut search = |query: &str| {
        server
            .tool("search_drafts", json!({"query": query}))
            .unwrap()
    };
    assert_has!(search("vehicle"), "Garage");

    let held = hold_up_embedding(&home);
    rewrite(&home, &id, "We ship on Monday.");
    home.ok(&["decline", &draft[0]]);
    assert_eq!(
        [search("vehicle"), search("password")],
        ["No hits.", "No hits."]
    );
    drop(held);
    wait_until_embedded(&home);
    assert_has!(search("deploy"), "Garage");
    assert_eq!(search("vehicle"), "No hits.");

    home.ok(&["delete", &id]);
    assert_eq!(search("deploy"), "No hits.");
    home.ok(&["undo"]);
    wait_until_embedded(&home);
    assert_has!(search("deploy"), "Garage");
}

#[test]
fn compact_erases_the_vectors_of_erased_text() {
    let (home, id) = garage();
    let size = || fs::read(vector_file(&home, "passages")).unwrap().len();
    let of_both = size();
    let held = hold_up_embedding(&home);
    home.ok(&["delete", &id]);
    home.ok(&["compact", "--yes"]);
    assert_eq!(size(), of_both / 2);
    assert_eq!(fs::read_dir(home.data.join("vectors")).unwrap().count(), 4);
    assert_eq!(titles(&home, "vacation"), ["Leave"]);

    home.ok(&["meaning", "off"]);
    drop(held);
    home.ok(&["compact", "--yes"]);
    assert_eq!(fs::read_dir(home.data.join("vectors")).unwrap().count(), 0);
}

#[test]
fn another_model_makes_the_vectors_again() {
    let (home, _) = garage();
    Toy::new(2).configure(&home, "other");
    assert_has!(
        home.ok(&["meaning", "status"]),
        "with ~/toy",
        "The settings name ~/other"
    );
    let held = hold_up_embedding(&home);
    assert_has!(home.ok(&["meaning", "on"]), "with ~/other: 0 of 2 embedded");
    assert_eq!(titles(&home, "vehicle"), [""; 0]);
    drop(held);
    wait_until_embedded(&home);
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}

#[test]
fn a_store_that_is_put_back_from_a_copy_gets_the_vectors_of_its_own_text() {
    let (home, id) = garage();
    let database = home.data.join("drafts.db");
    let copy = home.home.join("copy.db");
    let connection = rusqlite::Connection::open(&database).unwrap();
    connection
        .execute("VACUUM INTO ?", [copy.to_str()])
        .unwrap();
    drop(connection);
    rewrite(&home, &id, "We ship on Monday.");
    home.ok(&["meaning", "on", "--wait"]);

    let held = hold_up_embedding(&home);
    let folder = home.home.join("restored");
    fs::create_dir(&folder).unwrap();
    fs::rename(copy, folder.join("drafts.db")).unwrap();
    fs::rename(home.data.join("vectors"), folder.join("vectors")).unwrap();
    home.ok(&["meaning", "off"]);
    drop(held);
    let mut home = home;
    home.set("DRAFTS_TUI_HOME", folder.to_str().unwrap());
    assert_eq!(titles(&home, "deploy"), [""; 0]);
    wait_until_embedded(&home);
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}

#[test]
fn any_damage_to_the_vectors_is_named_and_mended() {
    let damages: [fn(&std::path::Path); 2] = [scramble, |file| fs::write(file, "cut").unwrap()];
    let (home, _) = garage();
    for extension in ["json", "entries", "signs", "passages"] {
        for damage in damages {
            let held = hold_up_embedding(&home);
            damage(&vector_file(&home, extension));
            let ran = home.run(&["search", "when is the automobile due"]);
            assert_has!(ran.stderr, "by words only", "the vectors are damaged");
            assert_has!(ran.ok(), "Garage");
            drop(held);
            wait_until_embedded(&home);
            assert_eq!(titles(&home, "vehicle"), ["Garage"], "{extension}");
            assert_eq!(titles(&home, "vacation"), ["Leave"], "{extension}");
        }
    }
}

#[test]
fn a_write_that_was_never_committed_is_no_damage() {
    let (home, _) = garage();
    for extension in ["entries", "signs", "passages"] {
        let file = fs::File::options()
            .append(true)
            .open(vector_file(&home, extension));
        file.unwrap().write_all(&[7; 1000]).unwrap();
    }
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
    add(&home, "Vault", "Each credential is kept here.");
    assert_has!(home.ok(&["meaning", "on", "--wait"]), "3 of 3 embedded");
    assert_eq!(titles(&home, "password"), ["Vault"]);
}

#[test]
fn a_short_query_with_exact_hits_does_not_touch_the_model() {
    let (home, _) = garage();
    fs::remove_dir_all(home.home.join("toy")).unwrap();
    assert_eq!(home.run(&["search", "automobile due"]).stderr, "");
    let ran = home.run(&["search", "when is the automobile due"]);
    assert_has!(ran.stderr, "is missing", "drafts-tui meaning on");
    assert_has!(ran.ok(), "Garage");
    assert_has!(home.run(&["doctor"]).stdout, "problem  meaning");
}

#[test]
fn the_persons_own_and_newest_are_embedded_first() {
    #[derive(Default)]
    struct Recorder {
        model: ModelEmbedder,
        titles: Vec<String>,
    }

    impl Embedder for Recorder {
        fn embed(&mut self, installed: &Installed, passage: &str) -> anyhow::Result<Vec<f32>> {
            self.titles
                .extend(passage.lines().next().map(str::to_owned));
            self.model.embed(installed, passage)
        }
    }

    let home = toy::home();
    add(&home, "Older", "One.");
    add(&home, "Newer", "Two.");
    let mut bridge = Peer::bridge(&home);
    bridge.capture(fetched("https://cars.test/", "Three."));
    bridge.close();
    let store = Store::open(&home.data).unwrap();
    let mut config = drafts_tui::base::config::Config::default();
    config.meaning.model = Some(home.home.join("toy").display().to_string());
    let person = drafts_tui::base::caller::Caller::of_environment(|_| None).person("test");
    meaning::turn_on(&store, &config, person.unwrap(), &mut |_| Ok(())).unwrap();
    let mut recorder = Recorder::default();
    meaning::embed_waiting(&store, &mut recorder, &mut |_| {}).unwrap();
    assert_eq!(recorder.titles[..2], ["Newer", "Older"]);
    assert_eq!(recorder.titles.len(), 3);
}
