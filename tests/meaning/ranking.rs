//! What meaning adds to a search, and what it must leave alone.

use serde_json::json;

use crate::{
    add, assert_has, hold_up_embedding,
    peer::{Peer, fetched},
    support::{Sandbox, source},
    titles, toy,
};

fn embedded(notes: &[(&str, &str)]) -> Sandbox {
    let home = toy::home();
    for (title, text) in notes {
        add(&home, title, text);
    }
    home.ok(&["meaning", "on", "--wait"]);
    home
}

#[test]
fn a_hit_by_meaning_says_so_and_shows_its_passage() {
    let filler = "Lunch is served in the east wing. ".repeat(60);
    let text = format!("## Food\n{filler}\n## Tuesdays\nWe ship at noon.\n## More\n{filler}");
    let home = embedded(&[("Handbook", &text), ("Leave", "Ask before a holiday.")]);
    let hits = home.json(&["search", "deploy"]);
    assert_eq!(hits.as_array().unwrap().len(), 1);
    assert_eq!(hits[0]["byMeaning"], true);
    assert_eq!(hits[0]["section"], "Tuesdays");
    assert_eq!(hits[0]["snippet"], "We ship at noon.");
    assert_has!(home.ok(&["search", "deploy"]), "found by meaning");
    assert!(home.json(&["search", "ship"])[0]["byMeaning"].is_null());

    home.ok(&["meaning", "off"]);
    assert_eq!(titles(&home, "deploy"), [""; 0]);
}

#[test]
fn filters_phrases_and_exclusions_apply_to_hits_by_meaning() {
    let home = embedded(&[
        ("Red", "The red automobile."),
        ("Blue", "The blue automobile."),
    ]);
    home.ok(&["todo", "add", "Wash the car"]);
    home.ok(&["add", "--title", "Van", "--tag", "fleet", "A car."]);
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "vehicle").len(), 4);
    assert_eq!(titles(&home, "vehicle kind:todo"), ["Wash the car"]);
    assert_eq!(titles(&home, "vehicle tag:fleet"), ["Van"]);
    assert_eq!(titles(&home, "vehicle -car -red"), ["Blue"]);
    assert_eq!(titles(&home, "vehicle \"red automobile\""), ["Red"]);
    for strict in [
        "vehicle before:2001-01-01",
        "vehicle project:other",
        "\"vehicle\"",
    ] {
        assert_eq!(titles(&home, strict), [""; 0], "{strict}");
    }
    assert_eq!(
        home.column(&["search", "vehicle", "--limit", "2"], "title"),
        titles(&home, "vehicle")[..2]
    );
}

#[test]
fn an_identifier_and_a_pasted_error_come_first() {
    let filler = "Lunch is served in the east wing. ".repeat(3);
    let home = embedded(&[
        (
            "Log",
            &format!("{filler} It said ERR_X17 and: cannot deploy while locked. {filler}"),
        ),
        ("Release", "Ship, release, deploy."),
        ("Ship", "Release and ship."),
    ]);
    assert_eq!(
        titles(&home, "why does the ship stop with ERR_X17")[0],
        "Log"
    );
    assert_eq!(titles(&home, "cannot deploy while locked")[0], "Log");
    assert_eq!(titles(&home, "ERR_X17"), ["Log"]);
}

#[test]
fn noise_finds_nothing_though_it_lies_near_other_noise() {
    let home = embedded(&[("zqa xva", "zqb xvb"), ("Leave", "Ask before a holiday.")]);
    for noise in ["zqwrtp xvlkjh", "zqwrtp xvlkjh zqmnb xvpoi", "password"] {
        assert_eq!(titles(&home, noise), [""; 0], "{noise}");
    }
}

#[test]
fn an_item_that_is_not_embedded_ranks_no_worse_than_by_words() {
    let home = embedded(&[
        ("Garage", "Automobile repair."),
        ("Fleet", "Mend the vehicle."),
        ("Car", "Car repair, car repair."),
    ]);
    let _held = hold_up_embedding(&home);
    add(
        &home,
        "Bill",
        "What the repair cost, among a great many other things.",
    );
    let query = "who will repair the car";
    let with_meaning = titles(&home, query);
    home.ok(&["meaning", "off"]);
    let by_words = titles(&home, query);
    let place =
        |titles: &[serde_json::Value]| titles.iter().position(|title| title == "Bill").unwrap();
    assert!(place(&with_meaning) <= place(&by_words));
    assert_eq!(with_meaning.len(), by_words.len() + 1);
}

#[test]
fn the_models_prompt_has_what_is_near_in_meaning() {
    let home = embedded(&[("Garage", "The automobile is due.")]);
    assert_has!(prompt_for(home, "vehicle"), "Garage");
}

#[test]
fn related_items_prefer_the_persons_own_and_flag_the_same_in_other_words() {
    let home = toy::home();
    let mut bridge = Peer::bridge(&home);
    bridge.capture(fetched(
        "https://cars.test/",
        "# Car repair\nCar repair and car repair.",
    ));
    bridge.close();
    let own = add(
        &home,
        "Mend automobile",
        "Mend the automobile on Monday, in town, if it is dry.",
    );
    add(&home, "Leave", "Ask before a holiday.");
    home.ok(&["meaning", "on", "--wait"]);

    let _held = hold_up_embedding(&home);
    let drafts = home.propose(
        "work",
        &[
            source("Vehicle repair", "Repair the vehicle."),
            source("Password", "Ask for a password, a credential, a password."),
        ],
    );
    let store = drafts_tui::store::Store::open(&home.data).unwrap();
    let related = |id: &str| {
        let results = drafts_tui::search::Engine::default().related(&store, id.parse().unwrap());
        Vec::from_iter(results.unwrap().hits.iter().map(|hit| hit.id.0.to_string()))
    };
    assert_eq!(related(&drafts[0]), [own.as_str(), "1"]);
    assert_eq!(related(&drafts[1]), [""; 0]);
    assert_has!(home.ok(&["show", &drafts[0]]), "Mend automobile");
    assert!(!home.ok(&["show", &drafts[1]]).contains("duplicate"));
}

#[test]
fn a_hit_by_its_steps_shows_them_and_not_its_body() {
    let home = toy::home();
    let input = json!({"title": "Errands", "description": "Lunch is at noon.",
        "children": [{"title": "Wash the automobile"}]});
    home.propose("plan", &[json!({"kind": "todo", "input": input})]);
    home.ok(&["meaning", "on", "--wait"]);
    let hits = home.json(&["search", "vehicle"]);
    assert_eq!(hits[0]["snippet"], "Wash the automobile");
}

/// The prompt for a request that may make drafts of any kind.
fn prompt_for(mut home: Sandbox, request: &str) -> String {
    let operations = json!([{"kind": "source", "input": {"title": "Note", "content": "Text"}}]);
    home.script_model(&[&operations.to_string()]);
    home.run(&["ai", request, "--json"]);
    home.prompt(1)
}

#[test]
fn the_model_reads_a_request_with_its_repeated_words() {
    let home = embedded(&[("Garage", "Automobile."), ("Leave", "Vacation.")]);
    let prompt = prompt_for(home, &format!("{} holiday", "car ".repeat(20)));
    assert_has!(prompt, "Garage");
    assert!(!prompt.contains("Leave\""), "{prompt}");
}

#[test]
fn what_the_prompt_may_not_have_takes_no_place_from_what_it_may() {
    let mut home = Sandbox::new();
    add(&home, "Garage", "The kiosk is a long way down the road.");
    let drafts =
        (0..25).map(|number| source(&format!("Kiosk {number}"), &format!("Kiosk {number}.")));
    home.propose("drafts", &Vec::from_iter(drafts));
    let other = home.write("other/file", "").with_file_name("");
    let here = std::mem::replace(&mut home.project, other);
    for number in 0..21 {
        add(
            &home,
            &format!("Foreign kiosk {number}"),
            &format!("Kiosk, kiosk {number}."),
        );
    }
    home.project = here;
    let prompt = prompt_for(home, "kiosk");
    assert_has!(prompt, "Garage");
    assert!(!prompt.contains("Foreign"), "{prompt}");
}

#[test]
fn a_panic_in_the_model_leaves_search_by_words() {
    let home = Sandbox::new();
    toy::Toy::that_panics_on_zz().configure(&home, "toy");
    add(&home, "Garage", "The automobile is due on Monday.");
    home.ok(&["meaning", "on", "--wait"]);
    let ran = home.run(&["search", "is the automobile due zz"]);
    assert_has!(
        ran.stderr,
        "by words only",
        "the model cannot be used (it crashed)"
    );
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
    assert_has!(ran.ok(), "Garage");
}

#[test]
fn a_guess_at_an_everyday_word_follows_what_is_near_in_meaning() {
    let home = embedded(&[
        ("Leave", "Holiday."),
        ("Map", "The location of the east wing."),
        ("Garage", "Automobile."),
        ("Thanks", "To Carlos, for lunch in the east wing."),
    ]);
    assert_eq!(titles(&home, "vacation"), ["Leave", "Map"]);
    assert_eq!(titles(&home, "car"), ["Garage", "Thanks"]);
    assert_eq!(titles(&home, "locaton"), ["Map"]);

    add(&home, "Cartography", "Of the east wing.");
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "car"), ["Cartography", "Garage", "Thanks"]);
}

#[test]
fn a_short_query_goes_by_meaning_too_unless_a_hit_has_its_words_together() {
    let filler = "Lunch is served in the east wing. ".repeat(20);
    let home = embedded(&[
        ("Handbook", &format!("A car. {filler} A repair. {filler}")),
        ("Garage", "Mend the automobile."),
    ]);
    assert_eq!(titles(&home, "car repair"), ["Garage", "Handbook"]);

    home.ok(&["todo", "add", "Repair the old car"]);
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "car repair kind:source")[0], "Garage");
    std::fs::remove_file(home.home.join("toy/model.onnx")).unwrap();
    assert_eq!(home.run(&["search", "car repair"]).stderr, "");
    assert_eq!(
        titles(&home, "car repair"),
        ["Repair the old car", "Handbook"]
    );
}
