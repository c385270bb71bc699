//! The filters that kinds declare, on the command line.

use serde_json::{Value, json};

use crate::{assert_has, support::Sandbox};

fn ids(home: &Sandbox, arguments: &[&str]) -> Vec<i64> {
    let found = home.column(arguments, "id");
    let mut ids: Vec<i64> = found.iter().filter_map(Value::as_i64).collect();
    ids.sort();
    ids
}

#[test]
fn status_finds_items_of_any_kind_and_follows_their_changes() {
    let home = Sandbox::new();
    for title in ["one", "two", "three"] {
        home.ok(&["todo", "add", title]);
    }
    home.ok(&["bookmark", "add", "example.org/a", "--queue"]);
    home.ok(&["bookmark", "add", "example.org/b"]);
    assert_eq!(ids(&home, &["search", "status:pending"]), [1, 2, 3]);
    assert_eq!(ids(&home, &["search", "status:to-do"]), [1, 2, 3]);
    home.ok(&["todo", "start", "1"]);
    home.ok(&["todo", "done", "2"]);

    assert_eq!(ids(&home, &["search", "status:open"]), [1, 3]);
    assert_eq!(ids(&home, &["search", "--status", "In_Progress"]), [1]);
    assert_eq!(ids(&home, &["search", "status:done,queued"]), [2, 4]);
    assert_eq!(ids(&home, &["search", "status:unread"]), [4, 5]);
    assert_eq!(ids(&home, &["search", "kind:todo -status:done"]), [1, 3]);
    assert_has!(home.ok(&["search", "two"]), "(todo, done)");
    let wrong = home.run(&["search", "status:soon"]);
    assert_eq!(wrong.code, 2);
    assert_has!(wrong.stderr, "unknown status `soon`", "queued");

    home.ok(&["add", "The server answered status:404"]);
    assert_eq!(ids(&home, &["search", "status:404"]), [6]);
    assert_eq!(ids(&home, &["search", "type:note"]), [6]);
    assert_eq!(ids(&home, &["search", "--type", "user_source"]), [6]);
}

#[test]
fn a_category_takes_in_those_under_it_in_the_library_and_among_drafts() {
    let home = Sandbox::new();
    let bookmark = |page: &str, category: &str, media: &str| {
        let url = format!("https://example.org/{page}");
        let input = json!({"title": page, "url": url, "category": category, "mediaType": media});
        json!({"kind": "bookmark", "input": input})
    };
    let bookmarks = [
        bookmark("a", "Rust/async", "watch"),
        bookmark("b", "rust", "read"),
        bookmark("c", "rustic", "read"),
    ];
    home.propose("", &bookmarks);
    assert_eq!(ids(&home, &["drafts", "category:rust"]), [1, 2]);
    assert_eq!(
        ids(&home, &["drafts", "--media", "read", "-category:rust"]),
        [3]
    );
    home.ok(&["accept", "1", "2", "3"]);
    assert_eq!(ids(&home, &["search", "--category", "rust/"]), [1, 2]);
    assert_eq!(
        ids(&home, &["search", "category:rust/async media:watch"]),
        [1]
    );
}
