//! A damaged index mends itself. A damaged or newer database is reported and left as it is.

use std::{fs, path::PathBuf};

use fastrand::Rng;
use rusqlite::Connection;

use crate::{
    assert_has,
    support::{Sandbox, path},
};

fn index_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut files: Vec<_> = sandbox
        .data
        .join("index")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort_by_key(|file| (file.extension().map(ToOwned::to_owned), file.clone()));
    files
}

#[test]
fn search_outlives_the_loss_or_garbling_of_any_file_of_the_index() {
    let (sandbox, mut rng) = (Sandbox::with_notes(40), Rng::with_seed(1));
    for at in 0..index_files(&sandbox).len() {
        for harm in ["remove", "cut", "garble"] {
            sandbox.ok(&["reindex"]);
            let Some(file) = index_files(&sandbox).into_iter().nth(at) else {
                continue;
            };
            let mut bytes = fs::read(&file).unwrap();
            let half = bytes.len() / 2;
            rng.fill(&mut bytes[..half]);
            match harm {
                "remove" => fs::remove_file(&file),
                "cut" => fs::write(&file, &bytes[..half]),
                _ => fs::write(&file, bytes),
            }
            .unwrap();
            let searched = sandbox.run(&["search", "larder", "--limit", "99"]);
            assert_eq!(
                (searched.stdout.matches("(note)").count(), &*searched.stderr),
                (40, ""),
                "{harm} {file:?}"
            );
        }
    }
}

#[test]
fn a_missing_index_or_one_of_another_store_is_built_again() {
    let (sandbox, other) = (Sandbox::with_notes(5), Sandbox::with_notes(9));
    let index = sandbox.data.join("index");
    fs::remove_dir_all(&index).unwrap();
    sandbox.assert_whole();
    fs::remove_dir_all(&index).unwrap();
    fs::write(&index, "a file in its place").unwrap();
    sandbox.assert_whole();
    fs::remove_dir_all(&index).unwrap();
    fs::rename(other.data.join("index"), &index).unwrap();
    sandbox.assert_whole();
}

/// Every command fails with these words, and the database keeps its bytes.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, words: &str) {
    let (database, note) = (
        sandbox.data.join("drafts.db"),
        sandbox.write("note.md", "text"),
    );
    let before = fs::read(&database).unwrap();
    for args in [
        &["list"][..],
        &["add", "x"],
        &["search", "larder"],
        &["import", path(&note)],
        &["compact", "--yes"],
    ] {
        assert_has!(sandbox.fails(args), words);
    }
    assert_has!(sandbox.run(&["doctor"]).stdout, words);
    assert!(
        fs::read(&database).unwrap() == before,
        "the database was changed"
    );
}

#[test]
fn a_damaged_database_is_reported_and_never_replaced() {
    let harms: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes[8192..].fill(b'x'),
        |bytes| bytes.truncate(bytes.len() / 2),
    ];
    for harm in harms {
        let sandbox = Sandbox::with_notes(5);
        let database = sandbox.data.join("drafts.db");
        let mut bytes = fs::read(&database).unwrap();
        harm(&mut bytes);
        fs::write(&database, bytes).unwrap();
        assert_refused(&sandbox, "damaged");
    }
}

#[test]
fn a_changed_byte_in_a_text_is_reported_and_not_shown() {
    let sandbox = Sandbox::with_notes(2);
    let database = sandbox.data.join("drafts.db");
    let mut bytes = fs::read(&database).unwrap();
    // A text this short is stored as it is.
    let at = memchr::memmem::find(&bytes, b"larder note 1").unwrap();
    bytes[at] = b'h';
    fs::write(&database, bytes).unwrap();
    assert_has!(sandbox.fails(&["show", "2"]), "damaged");
    assert_has!(sandbox.run(&["doctor"]).stdout, "damaged");
    assert_has!(sandbox.ok(&["show", "1"]), "larder note 0");
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let sandbox = Sandbox::with_notes(1);
    Connection::open(sandbox.data.join("drafts.db"))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    assert_refused(&sandbox, "upgrade drafts-tui");
}
