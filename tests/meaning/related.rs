//! A draft's related items, with meaning on and off.

use serde_json::json;

use crate::{
    add, assert_has, draft_with_a_rare_word, hold_up_embedding,
    peer::{Peer, fetched},
    related_titles,
    support::source,
    titles, toy,
};

#[test]
fn the_items_with_a_rare_word_of_the_title_stay_and_gain_no_filler() {
    let home = toy::home();
    let draft = draft_with_a_rare_word(&home);
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(related_titles(&home, &draft), ["Pooling", "Outage"]);
}

#[test]
fn the_persons_own_come_first_with_meaning_off_too() {
    let home = toy::home();
    add(
        &home,
        "Own",
        "The keys hang by the door, on a hook in the hall, for all who need to get in.",
    );
    let mut bridge = Peer::bridge(&home);
    for number in 0..10 {
        let text = format!("Keys hang by door {number}.");
        bridge.capture(fetched(&format!("https://cars.test/{number}"), &text));
    }
    bridge.close();
    let draft = home.propose("work", &[source("Keys", "Keys.")]);
    let related = related_titles(&home, &draft[0]);
    assert_eq!((related[0].as_str(), related.len()), ("Own", 8));
}

#[test]
fn text_that_the_model_cannot_read_goes_by_its_words() {
    let home = toy::home();
    // The toy sees only the one English word in each.
    add(&home, "Погода", "Завтра будет дождь, возьмите зонт: car.");
    add(&home, "Суп", "Рецепт борща со свёклой и капустой: vehicle.");
    add(&home, "Garage", "Automobile.");
    home.ok(&["meaning", "on", "--wait"]);
    assert_eq!(titles(&home, "завтра будет дождь car"), ["Погода"]);
    assert_eq!(titles(&home, "where is the automobile"), ["Garage"]);

    let held = hold_up_embedding(&home);
    let text = "Зимой завтра каток закрыт для посетителей: automobile.";
    let draft = home.propose("work", &[source("Каток", text)]).remove(0);
    let check = || {
        assert!(!related_titles(&home, &draft).contains(&"Суп".to_owned()));
        assert!(!home.ok(&["show", &draft]).contains("duplicate"));
    };
    check();
    drop(held);
    assert_has!(home.ok(&["meaning", "on", "--wait"]), "4 of 4 embedded");
    check();
}

#[test]
fn a_title_with_one_word_replaced_is_no_duplicate() {
    let home = toy::home();
    let long = "caching for the product page, basket, checkout and search results";
    for title in ["Turn on the car password", &format!("Enable {long}")] {
        home.ok(&["todo", "add", title]);
    }
    let todo = |title: &str| json!({"kind": "todo", "input": {"title": title}});
    let drafts = home.propose(
        "work",
        &[
            todo("Turn off the car password"),
            todo(&format!("Disable {long}")),
            todo("Turn on a vehicle credential"),
        ],
    );
    home.ok(&["meaning", "on", "--wait"]);
    let flagged = drafts
        .iter()
        .map(|id| home.ok(&["show", id]).contains("duplicate"));
    assert_eq!(Vec::from_iter(flagged), [false, false, true]);
}
