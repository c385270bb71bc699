//! Whatever is done on two stores, nothing that the person kept disappears.
//!
//! The test keeps its own list of the saves that still stand. A save leaves that list only when the person takes it
//! back: by undoing it, by deleting or editing its item, by changing its file, or by accepting a draft that does.

use std::{fs, path::PathBuf};

use drafts_tui::{
    base::{caller::Caller, config::Config, id::Id, origin::Origin, time},
    kind::{FieldsExt, Operation, source, to_fields},
    review::{Checked, Consent, Seen, Verdict, Workspace},
    store::{Bodies, Item, Store},
    transfer::{DeletedItems, Importer, Report, export},
};
use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::TempDir;

#[derive(Clone, Debug, PartialEq)]
struct Kept {
    title: String,
    text: String,
    address: Option<String>,
    /// The step that saved it, if undoing that step takes it back.
    step: Option<usize>,
    /// The file that it came from, whose next version takes its place.
    file: Option<String>,
}

/// One of the person's actions, as undo will come to it.
struct Done {
    step: usize,
    /// The saves that it took back, which stand again once it is undone.
    removed: Vec<Kept>,
}

struct Machine {
    folder: TempDir,
    workspace: Workspace,
    kept: Vec<Kept>,
    done: Vec<Done>,
    step: usize,
}

impl Kept {
    fn of(fields: &drafts_tui::kind::Fields, step: Option<usize>) -> Self {
        Self {
            title: fields.title().to_owned(),
            text: fields.text("content").to_owned(),
            address: source::KIND.url_of(fields).map(str::to_owned),
            step,
            file: None,
        }
    }

    fn is_in(&self, item: &Item) -> bool {
        let addresses = source::KIND.addresses(&item.fields);
        item.fields.title() == self.title
            && item.fields.text("content") == self.text
            && self
                .address
                .iter()
                .all(|address| addresses.contains(&address.as_str()))
    }
}

/// From so few values that most saves meet another.
fn any_source(rng: &mut Rng) -> Value {
    json!({
        "title": format!("title {}", rng.u8(..2)),
        "content": format!("text {}", rng.u8(..3)),
        "sourceUrl": format!("https://example.org/{}", rng.u8(..4)),
    })
}

impl Machine {
    fn open(folder: TempDir, kept: Vec<Kept>) -> Self {
        let workspace = Workspace {
            store: Store::open(folder.path()).unwrap(),
            config: Config::default(),
            here: Origin {
                project: "/larder".into(),
                ..Origin::default()
            },
            caller: Caller::of_environment(|_| None),
        };
        Self {
            folder,
            workspace,
            kept,
            done: Vec::new(),
            step: 0,
        }
    }

    fn items(&self) -> Vec<Item> {
        self.workspace
            .store
            .items(source::KIND, Bodies::With)
            .unwrap()
    }

    fn import(&self, content: impl AsRef<[u8]>, name: &str) -> Report {
        let file: PathBuf = self.folder.path().join(name);
        fs::write(&file, content).unwrap();
        let importer = Importer {
            person: self.workspace.person("import").unwrap(),
            store: &self.workspace.store,
            config: &self.workspace.config,
            here: &self.workspace.here,
            deleted_items: DeletedItems::LeaveOut,
        };
        let report = importer.run(&[file], |_| Ok(())).unwrap();
        assert_eq!(report.failed, [""; 0]);
        report
    }

    fn backup(&self) -> Vec<u8> {
        let mut backup = Vec::new();
        export::json_lines(&self.workspace.store, &[], &mut backup).unwrap();
        backup
    }

    /// Runs one of the person's actions. Only the saves in `target` may go with it.
    fn act(&mut self, target: Option<Item>, action: impl FnOnce(&Workspace)) {
        let before = self.workspace.store.last_change().unwrap();
        action(&self.workspace);
        if self.workspace.store.last_change().unwrap() == before {
            return;
        }
        let is_removed = |kept: &mut Kept| target.as_ref().is_some_and(|item| kept.is_in(item));
        let removed = self.kept.extract_if(.., is_removed).collect();
        self.done.push(Done {
            step: self.step,
            removed,
        });
    }

    fn add(&mut self, rng: &mut Rng) {
        let fields = to_fields(any_source(rng));
        self.kept.push(Kept::of(&fields, Some(self.step)));
        let operation = Operation::create(source::KIND, fields);
        self.act(None, |workspace| {
            drop(workspace.submit("add", operation).unwrap())
        });
    }

    fn import_source(&mut self, rng: &mut Rng) {
        let mut line = any_source(rng);
        // A line that was imported before would be left out if its item has changed since.
        line["tags"] = json!([format!("line {}", self.step)]);
        self.import(line.to_string(), "line.jsonl");
        self.kept.push(Kept::of(&to_fields(line), None));
    }

    fn import_note(&mut self, rng: &mut Rng) {
        let note = any_source(rng);
        let name = format!("{}.md", rng.u8(..3));
        let text = note["content"].as_str().unwrap();
        let report = self.import(
            format!(
                "---\ntitle: {}\nurl: {}\n---\n{text}",
                note["title"], note["sourceUrl"]
            ),
            &name,
        );
        let file = Some(name);
        self.kept.retain(|kept| kept.file != file);
        for done in &mut self.done {
            done.removed.retain(|kept| kept.file != file);
        }
        // Otherwise it waits as a draft, or its item was deleted or edited.
        if report.imported + report.revised > 0 {
            self.kept.push(Kept {
                file,
                ..Kept::of(&to_fields(note), None)
            });
        }
    }

    fn import_old_capture(&mut self, rng: &mut Rng) {
        let mut line = any_source(rng);
        line["captured"] = true.into();
        line["createdAt"] = "2020-01-01".into();
        self.import(line.to_string(), "line.jsonl");
    }

    fn propose(&mut self, rng: &mut Rng) {
        let operation = Operation::create(source::KIND, to_fields(any_source(rng)));
        let checked = Checked::new(&self.workspace.store, operation).unwrap();
        self.workspace.propose(None, &[checked]).unwrap();
    }

    fn decide(&mut self, rng: &mut Rng, verdict: Verdict) {
        let store = &self.workspace.store;
        let Some(id) = rng.choice(store.pending_ids().unwrap()) else {
            return;
        };
        let operation = store.existing_draft(id).unwrap().operation;
        let mut target = None;
        match (verdict, operation.target) {
            (Verdict::Accept, None) => self.kept.push(Kept::of(&operation.input, Some(self.step))),
            (Verdict::Accept, Some(id)) => target = store.item(id, Bodies::With).unwrap(),
            _ => {}
        }
        let seen = Seen {
            consent: Consent::Any,
            ..Seen::current(id)
        };
        self.act(target, |workspace| {
            drop(workspace.decide_one(verdict, &seen).unwrap())
        });
    }

    fn edit(&mut self, rng: &mut Rng) {
        let Some(item) = rng.choice(self.items()) else {
            return;
        };
        let patch = to_fields(json!({"content": format!("edit {}", rng.u64(..))}));
        let edited = Kept::of(&item.fields.patched(&patch), Some(self.step));
        let operation = Operation::update(source::KIND, item.id, patch);
        self.act(Some(item), |workspace| {
            drop(workspace.submit("edit", operation).unwrap())
        });
        self.kept.push(edited);
    }

    fn delete(&mut self, rng: &mut Rng) {
        let Some(item) = rng.choice(self.items()) else {
            return;
        };
        let id = item.id;
        self.act(Some(item), |workspace| {
            drop(workspace.delete(&[id]).unwrap())
        });
    }

    fn prune(&mut self) {
        let all: Vec<Id> = self.items().iter().map(|item| item.id).collect();
        let moment = time::parse_past("90d").unwrap();
        self.act(None, |workspace| {
            assert!(workspace.prune(&all, moment).is_ok())
        });
    }

    fn undo(&mut self) {
        let Some(done) = self.done.pop() else { return };
        let undo = self.workspace.plan_undo(None).unwrap();
        if self.workspace.undo(&undo).is_ok() {
            self.kept.retain(|kept| kept.step != Some(done.step));
            self.kept.extend(done.removed);
        }
    }

    fn compact(&mut self) {
        self.workspace.store.compact().unwrap();
        self.done.clear();
    }

    /// What the other machine kept and this one has never heard of is kept here too from now on.
    fn take_from(&mut self, other: &Self) {
        let store = &self.workspace.store;
        let heard_of = String::from_utf8(self.backup()).unwrap();
        let mut new = other.items();
        new.retain(|item| {
            let uid = other.workspace.store.uid(item.id).unwrap();
            !heard_of.contains(&uid) && store.id_of_uid(&uid).unwrap().is_none() && !item.captured
        });
        let before = self.items();
        let backup = other.backup();
        self.import(&backup, "backup.jsonl");
        let after = self.items();
        for item in &new {
            let kept = Kept::of(&item.fields, None);
            let has_come = after.iter().any(|item| kept.is_in(item))
                && !before.iter().any(|item| kept.is_in(item));
            if has_come {
                self.kept.push(kept);
            }
        }

        let pending = store.pending_ids().unwrap();
        let repeat = self.import(&backup, "backup.jsonl");
        assert_eq!(
            (repeat.imported, repeat.revised, repeat.differences.len()),
            (0, 0, 0)
        );
        assert_eq!(
            (self.items(), store.pending_ids().unwrap()),
            (after, pending)
        );
    }
}

fn run(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut laptop = Machine::open(TempDir::new().unwrap(), Vec::new());
    laptop.import_source(&mut rng);
    laptop.propose(&mut rng);
    laptop.compact();
    let copy = TempDir::new().unwrap();
    let copied = std::process::Command::new("cp")
        .arg(laptop.folder.path().join("drafts.db"))
        .arg(copy.path())
        .status();
    assert!(copied.unwrap().success());
    let mut desktop = Machine::open(copy, laptop.kept.clone());

    for step in 1..=50 {
        let (machine, other) = if rng.bool() {
            (&mut laptop, &desktop)
        } else {
            (&mut desktop, &laptop)
        };
        machine.step = step;
        let choice = rng.u8(..28);
        match choice {
            0..3 => machine.add(&mut rng),
            3..5 => machine.import_source(&mut rng),
            5..7 => machine.import_old_capture(&mut rng),
            7..9 => machine.propose(&mut rng),
            9..12 => machine.decide(&mut rng, Verdict::Accept),
            12 => machine.decide(&mut rng, Verdict::Decline),
            13 => machine.edit(&mut rng),
            14 => machine.delete(&mut rng),
            15 => machine.prune(),
            16..20 => machine.undo(),
            20..23 => machine.take_from(other),
            23..27 => machine.import_note(&mut rng),
            _ => machine.compact(),
        }
        let items = machine.items();
        for kept in &machine.kept {
            let is_there = items.iter().any(|item| kept.is_in(item));
            assert!(
                is_there,
                "seed {seed}, step {step} (choice {choice}) lost {kept:?}; left: {items:#?}"
            );
        }
    }
}

#[test]
fn no_title_address_or_text_that_was_kept_ever_disappears() {
    let seeds = std::env::var("SEEDS").map_or(16, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        run(seed);
    }
}
