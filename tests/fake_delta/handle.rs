//! A test's hold on the fake Delta. Include it with `#[path]` in a test that also has `mod support`.

// Each test program uses a part of this.
#![allow(dead_code, unused_imports, clippy::unwrap_used, clippy::panic)]

#[path = "world.rs"]
mod world;

use std::{
    fs,
    path::{Path, PathBuf},
};

pub use world::{Call, Fault, Identity, Mishap, Thread, World};

use crate::support::{self, Sandbox, eventually};

/// Dropping it fails the test if the product broke Delta's contract, so keep it until the end.
pub struct FakeDelta {
    pub program: PathBuf,
    folder: PathBuf,
}

impl FakeDelta {
    /// Installs a signed-in Delta and names it in `DRAFTS_TUI_DELTA`.
    pub fn install(sandbox: &mut Sandbox) -> Self {
        let fake = Self::at(sandbox, "fake-delta/delta");
        sandbox.set("DRAFTS_TUI_DELTA", support::path(&fake.program));
        fake
    }

    /// Installs one under the home folder, for the product to find or not.
    pub fn at(sandbox: &Sandbox, place: &str) -> Self {
        let built = Path::new(support::PROGRAM).with_file_name("examples/fake-delta");
        assert!(
            built.exists(),
            "the fake Delta is not built; run: cargo build --example fake-delta"
        );
        let program = sandbox.home.join(place);
        let folder = world::folder_of(&program);
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(built, &program).unwrap();
        World::default().save(&folder);
        Self { program, folder }
    }

    pub fn edit(&self, change: impl FnOnce(&mut World)) {
        World::edit(&self.folder, change);
    }

    /// Makes the next call of a command, such as `thread append`, go wrong after that many records.
    pub fn inject(&self, command: &str, after: usize, then: Mishap) {
        self.edit(|world| {
            world
                .faults
                .push((command.to_owned(), Fault { after, then }))
        });
    }

    pub fn world(&self) -> World {
        World::load(&self.folder)
    }

    pub fn threads(&self) -> Vec<Thread> {
        self.world().threads
    }

    /// Waits for a thread that holds this text, since sending happens in the background.
    #[track_caller]
    pub fn thread_with(&self, text: &str) -> Thread {
        let find = || {
            self.threads()
                .into_iter()
                .find(|thread| thread.lines().iter().any(|line| line.contains(text)))
        };
        assert!(
            eventually(|| find().is_some()),
            "{text:?} never reached Delta: {:#?}",
            self.world()
        );
        find().unwrap()
    }

    pub fn calls(&self) -> Vec<Call> {
        let log = fs::read_to_string(self.folder.join("calls.jsonl")).unwrap_or_default();
        log.lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    /// Every argument and every byte of stdin that it was ever given.
    pub fn received(&self) -> String {
        self.calls()
            .iter()
            .map(|call| format!("{}\n{}", call.arguments.join(" "), call.stdin))
            .collect()
    }
}

impl Mishap {
    pub fn error(code: &str, retryable: bool) -> Self {
        Self::Error {
            code: code.to_owned(),
            retryable,
            retry_after_ms: None,
        }
    }
}

impl Drop for FakeDelta {
    fn drop(&mut self) {
        if !std::thread::panicking() && self.folder.exists() {
            assert_eq!(self.world().violations, Vec::<String>::new());
        }
    }
}
