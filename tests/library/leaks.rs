//! No secret reaches a file, whichever way it comes in.

use drafts_tui::store::Store;
use serde_json::json;

use crate::{
    assert_has, disk,
    old_store::{Layout, OldStore},
    support::{Sandbox, path},
};

#[test]
fn no_secret_in_any_field_reaches_the_database_its_log_the_index_or_an_export() {
    // Lower-case letters after one digit, so that the index would keep it as one word.
    let mut rng = fastrand::Rng::with_seed(1);
    let body: String = (0..36)
        .map(|_| char::from(*rng.choice(b"bcdfghjklmnpqrtvwxz").unwrap()))
        .collect();
    let key = format!("ghp_7{body}");
    let said = |place: &str| format!("{place} {key}");
    // Repetition makes zstd compress it, so that only a look inside would find it.
    let long = format!("{}\n", said("wombat")).repeat(40);
    let url = format!("https://example.org/?token={key}");

    let mut sandbox = Sandbox::new();
    // An open connection keeps the write-ahead log, with every page that was ever written.
    let _open = Store::open(&sandbox.data).unwrap();
    sandbox.ok(&[
        "add",
        "--title",
        &said("title"),
        "--text",
        &long,
        "--url",
        &url,
        "--tag",
        &key,
    ]);
    sandbox
        .run_with(&["add"], format!("{} {key}", "x".repeat(60)))
        .ok();
    let tags = [&key];
    let ids = sandbox.propose(
        &said("prompt"),
        &[
            json!({"kind": "todo", "input": {"title": said("todo"), "description": long, "tags": tags,
            "children": [{"title": said("child"), "description": said("under")}]}}),
            json!({"kind": "bookmark", "input": {"title": "b", "url": url, "summary": said("sum"), "category": key}}),
            json!({"kind": "job", "input": {"title": "j", "prompt": said("job"), "schedule": "0 9 * * 1"}}),
            json!({"kind": "source", "op": "update", "target": 1, "input": {"content": said("update")}}),
        ],
    );
    let revised = json!({"drafts": [{"kind": "todo", "input": {"title": said("revised"), "description": long}}]});
    sandbox.script_model(&[&revised.to_string()]);
    sandbox.ok(&["revise", &ids[0], &said("correction")]);
    sandbox.ok(&["accept", &ids[1], &ids[2]]);
    let editor = sandbox.write("editor", format!("echo '{}' >> \"$1\"", said("edited")));
    sandbox.set("EDITOR", &format!("sh {}", path(&editor)));
    assert_has!(
        sandbox.run(&["edit", "2"]).stderr,
        "1 value will be redacted"
    );
    let origin = json!({"title": "o", "content": "c", "project": format!("/tmp/{key}"), "session": key,
        "sessionName": said("name"), "model": key, "otherUrls": [url], "uid": key});
    sandbox.import_lines(std::slice::from_ref(&origin));
    assert_eq!(sandbox.import_lines(&[origin])["duplicates"], 1);
    let old = OldStore::new(&sandbox.home.join("old"), Layout::Journal);
    old.save(
        1,
        json!({"title": said("old"), "sourceUrl": url, "tags": tags, "sessionName": key}),
        &said("body"),
    );
    let note = sandbox.write(
        &format!("{key}.md"),
        format!("---\nowner: {key}\n---\nnote"),
    );
    sandbox.ok(&["import", path(&old.root), path(&note)]);
    sandbox.ok(&["bundle", &said("brief"), "1", &ids[0]]);
    sandbox.ok(&["reindex"]);
    let out = sandbox.home.join("out");
    sandbox.ok(&["export", "--to", path(&out)]);
    sandbox.ok(&["export", "--to", path(&out.join("backup.jsonl"))]);

    assert!(sandbox.data.join("drafts.db-wal").metadata().unwrap().len() > 0);
    for folder in [&sandbox.data, &out] {
        let words = [
            "wombat [REDACTED]\nwombat",
            "correction [REDACTED]",
            &body[..12],
            &body[24..],
        ];
        assert_eq!(
            disk::traces(folder, &words),
            words[..2],
            "in {}",
            folder.display()
        );
    }
    assert!(
        out.read_dir()
            .unwrap()
            .all(|file| !path(&file.unwrap().path()).contains(&body[..12]))
    );
}

#[test]
fn adding_and_showing_say_how_many_values_were_redacted() {
    let sandbox = Sandbox::new();
    let [one, two] =
        [1, 2].map(|seed| crate::secrets::random(&mut fastrand::Rng::with_seed(seed), 32));
    let added = sandbox.run(&[
        "add",
        "--title",
        "env",
        "--text",
        &format!("API_KEY={one}\nDB_PASSWORD={two}"),
    ]);
    assert_has!(added.stderr, "2 values redacted");
    assert_has!(sandbox.ok(&["show", "1"]), "2 values", "API_KEY=[REDACTED]");
}
