//! A full disk, a read-only folder, and who may read the files.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    assert_has,
    support::{PROGRAM, Ran, Sandbox, path, source},
};

fn run(sandbox: &Sandbox, command: &mut Command) -> Ran {
    let output = command
        .env_clear()
        .envs(sandbox.env.iter().cloned())
        .current_dir(&sandbox.project)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs the program after a line of shell.
fn run_after(sandbox: &Sandbox, setup: &str, args: &[&str]) -> Ran {
    run(
        sandbox,
        Command::new("sh")
            .args(["-c", &format!("{setup}; exec \"$@\""), "sh", PROGRAM])
            .args(args),
    )
}

fn everything_in(folder: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

#[test]
fn on_a_full_disk_writes_fail_whole_and_reads_go_on() {
    let sandbox = Sandbox::with_notes(5);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut bulk = || -> String {
        (0..600_000)
            .map(|_| char::from(*rng.choice(b"!%*+-/=?^|~").unwrap()))
            .collect()
    };
    sandbox
        .run_with(&["add", "--title", "larder bulk"], bulk())
        .ok();
    let (file, before) = (sandbox.write("large.md", bulk()), sandbox.ok(&["export"]));
    // No file can grow past 128 blocks.
    let cramped = |args: &[&str]| run_after(&sandbox, "trap '' XFSZ; ulimit -f 128", args);
    assert_has!(
        cramped(&["add", "--file", path(&file)]).fails(),
        "cannot write"
    );
    assert_has!(cramped(&["import", path(&file)]).fails(), "cannot write");
    assert_has!(cramped(&["compact", "--yes"]).fails(), "cannot write");
    assert_has!(
        cramped(&["export", "--to", "backup.jsonl"]).fails(),
        "cannot write backup.jsonl"
    );
    assert_eq!(
        sandbox.project.read_dir().unwrap().count(),
        1,
        "a partial export was left beside .git"
    );
    assert_has!(cramped(&["search", "larder"]).ok(), "note 4", "bulk");
    assert!(sandbox.ok(&["export"]) == before);
    sandbox.ok(&["add", "larder has room again"]);
    sandbox.assert_whole();
}

/// Runs each command while the data folder cannot be written.
fn run_read_only<const N: usize>(sandbox: &Sandbox, commands: [&[&str]; N]) -> [Ran; N] {
    // Root may write anywhere, so under root the store goes to a user who may not.
    let user = rustix::process::geteuid().is_root().then_some(65534);
    let program = sandbox.home.join("drafts-tui");
    if fs::hard_link(PROGRAM, &program).is_err() {
        assert!(
            Command::new("cp")
                .arg(PROGRAM)
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
    }
    chown(&sandbox.home, user, user).unwrap();
    let set_modes = |folder_mode: u32| {
        for file in everything_in(&sandbox.data) {
            chown(&file, user, user).unwrap();
            let mode = if file.is_dir() {
                folder_mode
            } else {
                folder_mode & 0o600
            };
            fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        }
    };
    let unprivileged = |args: &[&str]| {
        let mut command = Command::new(&program);
        if let Some(user) = user {
            command.uid(user).gid(user);
        }
        run(sandbox, command.args(args))
    };
    set_modes(0o500);
    let results = commands.map(unprivileged);
    set_modes(0o700);
    results
}

#[test]
fn a_read_only_folder_refuses_writes_clearly_and_loses_nothing() {
    let sandbox = Sandbox::with_notes(3);
    let (draft, before) = (
        sandbox.propose("p", &[source("Pending", "text")]).remove(0),
        sandbox.ok(&["export"]),
    );
    let [added, accepted, compacted, exported, found] = run_read_only(
        &sandbox,
        [
            &["add", "text"],
            &["accept", &draft],
            &["compact", "--yes"],
            &["export"],
            &["search", "pending"],
        ],
    );
    assert_eq!(exported.ok(), before);
    assert_has!(found.ok(), "Pending");
    for write in [added, accepted, compacted] {
        assert_has!(write.fails(), path(&sandbox.data), "readonly");
    }
    assert_eq!(sandbox.ok(&["export"]), before);
}

#[test]
fn an_older_store_in_a_read_only_folder_can_be_read_and_stays_as_it_is() {
    let sandbox = crate::migration::open();
    let database = sandbox.data.join("drafts.db");
    let before = fs::read(&database).unwrap();
    let [added, exported, found] = run_read_only(
        &sandbox,
        [&["add", "text"], &["export"], &["search", "salt"]],
    );
    assert_has!(added.fails(), path(&sandbox.data), "readonly");
    assert_has!(found.ok(), "Pickles");
    assert!(fs::read(&database).unwrap() == before);
    assert_eq!(exported.ok(), sandbox.ok(&["export"]));
}

#[test]
fn whatever_the_umask_only_the_owner_can_read_the_store_and_its_exports() {
    let sandbox = Sandbox::new();
    let lax = |args: &[&str]| run_after(&sandbox, "umask 0", args).ok();
    lax(&["add", "larder"]);
    let _keeps_the_log = drafts_tui::store::Store::open(&sandbox.data).unwrap();
    for args in [
        &["reindex"][..],
        &["export", "--to", "out"],
        &["export", "--to", "out/backup.jsonl"],
    ] {
        lax(args);
    }
    let mut files = [
        everything_in(&sandbox.data),
        everything_in(&sandbox.project.join("out")),
    ]
    .concat();
    assert!(files.contains(&sandbox.data.join("drafts.db-wal")));
    files.retain(|file| file.metadata().unwrap().mode() & 0o077 != 0);
    assert!(files.is_empty(), "{files:?}");
}

#[test]
fn a_database_cut_to_nothing_is_reported_and_not_started_afresh() {
    let sandbox = Sandbox::with_notes(1);
    let database = sandbox.write("data/drafts.db", "");
    assert_has!(sandbox.fails(&["add", "text"]), "damaged");
    assert_eq!(fs::metadata(database).unwrap().len(), 0);
}
