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
    let home = toy::home();
    add(&home, "Older", "One.");
    add(&home, "Newer", "Two.");
    let mut bridge = Peer::bridge(&home);
    bridge.capture(fetched("https://cars.test/", "Three."));
    bridge.close();
    turn_on_here(&home);
    let mut order = Vec::new();
    embed_here(&home, |passage| {
        order.extend(passage.lines().next().map(str::to_owned))
    })
    .unwrap();
    assert_eq!(order[..2], ["Newer", "Older"]);
    assert_eq!(order.len(), 3);
}

fn run_sql(home: &Sandbox, sql: &str) {
    let connection = rusqlite::Connection::open(home.data.join("drafts.db")).unwrap();
    connection.execute_batch(sql).unwrap();
}

/// Embeds what waits in this process, and calls `on_passage` first with each passage.
fn embed_here(home: &Sandbox, on_passage: impl FnMut(&str)) -> anyhow::Result<meaning::Outcome> {
    struct Watched<F>(ModelEmbedder, F);

    impl<F: FnMut(&str)> Embedder for Watched<F> {
        fn embed(&mut self, installed: &Installed, passage: &str) -> anyhow::Result<Vec<f32>> {
            self.1(passage);
            self.0.embed(installed, passage)
        }
    }

    let store = Store::open(&home.data).unwrap();
    let mut embedder = Watched(ModelEmbedder::default(), on_passage);
    meaning::embed_waiting(&store, &mut embedder, &mut |_| {})
}

/// Starts no background process.
fn turn_on_here(home: &Sandbox) {
    let store = Store::open(&home.data).unwrap();
    let mut config = drafts_tui::base::config::Config::default();
    config.meaning.model = Some(home.home.join("toy").display().to_string());
    let person = drafts_tui::base::caller::Caller::of_environment(|_| None).person("test");
    meaning::turn_on(&store, &config, person.unwrap(), &mut |_| Ok(())).unwrap();
}

#[test]
fn a_huge_id_takes_no_more_room_than_a_small_one() {
    let (home, _) = garage();
    run_sql(&home, "INSERT INTO ids (id) VALUES (1099511627000)");
    assert_eq!(
        add(&home, "Vault", "Each credential is kept here."),
        "1099511627001"
    );
    assert_has!(home.ok(&["meaning", "on", "--wait"]), "3 of 3 embedded");
    assert_eq!(titles(&home, "password"), ["Vault"]);
}

#[test]
fn a_damaged_manifest_costs_no_vector() {
    let home = toy::home();
    add(&home, "Garage", "The automobile is due on Monday.");
    turn_on_here(&home);
    embed_here(&home, |_| {}).unwrap();
    fs::write(vector_file(&home, "json"), "{ cut").unwrap();
    embed_here(&home, |passage| panic!("{passage} was embedded again")).unwrap();
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}

#[test]
fn a_file_that_cannot_be_read_for_a_while_costs_no_vector() {
    let (home, _) = garage();
    for extension in ["json", "passages"] {
        let held = hold_up_embedding(&home);
        add(&home, extension, extension);
        let file = vector_file(&home, extension);
        let aside = home.home.join("aside");
        // A link to itself is there and cannot be opened, even by root.
        fs::rename(&file, &aside).unwrap();
        std::os::unix::fs::symlink(&file, &file).unwrap();
        let ran = home.run(&["search", "when is the automobile due"]);
        assert_has!(ran.stderr, "by words only", "the vectors cannot be read");
        drop(held);
        home.fails(&["meaning", "on", "--wait"]);

        let _held = hold_up_embedding(&home);
        fs::rename(&aside, &file).unwrap();
        assert_eq!(titles(&home, "vehicle"), ["Garage"]);
    }
}

#[test]
fn a_long_text_lets_short_ones_and_new_saves_go_first() {
    let home = toy::home();
    add(&home, "Older", "One.");
    let long = "Lunch is served in the east wing. ".repeat(9000);
    let record = json!({"title": "Long", "content": long});
    home.run_with(&["import", "-"], record.to_string()).ok();
    turn_on_here(&home);
    let mut order: Vec<String> = Vec::new();
    let mut passages = 0;
    let watch = |passage: &str| {
        passages += 1;
        order.extend(passage.lines().next().map(str::to_owned));
        if passages == 10 {
            add(&home, "Saved", "Two.");
        }
    };
    embed_here(&home, watch).unwrap();
    order.dedup();
    assert_eq!(order, ["Older", "Long", "Saved", "Long"]);
    assert!(passages < long.len() / 700, "it started over");
    assert_has!(home.ok(&["meaning", "status"]), "3 of 3 embedded");
}

#[test]
fn a_text_that_fails_or_cannot_be_read_is_left_out_and_the_rest_goes_on() {
    let home = Sandbox::new();
    Toy::that_panics_on_zz().configure(&home, "toy");
    add(&home, "Garage", "The automobile is due on Monday.");
    add(&home, "Sleep", "It goes zz.");
    let damaged = add(&home, "Damaged", "Soon lost.");
    run_sql(
        &home,
        &format!("UPDATE items SET created_at = 'never' WHERE id = {damaged}"),
    );
    let status = home.ok(&["meaning", "on", "--wait"]);
    assert_has!(status, "1 of 1 embedded", "2 texts could not be embedded");
    assert!(!status.contains("in the background"), "{status}");
    assert_eq!(titles(&home, "vehicle"), ["Garage"]);
}
