//! Importing pi-source-drafts' stores, which these tests write as it does.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{
    assert_has, disk,
    support::{Sandbox, path},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Up to version 0.1.3.
    Index,
    Journal,
}

pub struct OldStore {
    pub root: PathBuf,
    layout: Layout,
}

impl OldStore {
    pub fn new(root: &Path, layout: Layout) -> Self {
        fs::create_dir_all(root).unwrap();
        let files: &[_] = match layout {
            Layout::Index => &[("index.json", "[]"), ("search.idx", "{}")],
            Layout::Journal => &[("index.format", "2")],
        };
        for (name, content) in files
            .iter()
            .chain(&[("notes-export.md", "an export is no draft")])
        {
            fs::write(root.join(name), content).unwrap();
        }
        Self {
            root: root.to_owned(),
            layout,
        }
    }

    /// Saves a draft made `second` seconds into the day, and gives its folder.
    pub fn save(&self, second: u32, own: Value, body: &str) -> PathBuf {
        let (id, date) = (
            format!("src-user_news-20260712T0900{second:02}000Z--ab12"),
            format!("2026-07-12T09:00:{second:02}.000Z"),
        );
        let mut meta = json!({"id": id, "sourceType": "user_news", "tags": [], "createdAt": date});
        meta.as_object_mut()
            .unwrap()
            .extend(own.as_object().unwrap().clone());
        let url = meta["sourceUrl"]
            .as_str()
            .map(|url| format!(" · **URL:** {url}"))
            .unwrap_or_default();
        let tags = meta["tags"][0]
            .as_str()
            .map(|tag| format!("> **Tags:** {tag}\n"))
            .unwrap_or_default();
        let title = meta["title"].as_str().unwrap();
        let folder = self.root.join(&id);
        fs::create_dir(&folder).unwrap();
        let whole =
            format!("# {title}\n> **Source:** user_news{url} · **Date:** {date}\n{tags}---{body}");
        fs::write(folder.join("draft.md"), whole).unwrap();
        fs::write(folder.join("meta.json"), format!("{meta:#}")).unwrap();
        self.log(&format!(
            "{}\n",
            json!({"op": "save", "id": id, "content": body, "meta": meta})
        ));
        folder
    }

    fn log(&self, text: &str) {
        if self.layout == Layout::Journal {
            let journal = fs::File::options()
                .create(true)
                .append(true)
                .open(self.root.join("journal.jsonl"));
            journal.unwrap().write_all(text.as_bytes()).unwrap();
        }
    }
}

#[test]
fn both_layouts_give_each_body_without_its_header_and_keep_dates_and_origins() {
    let bodies = [
        "## Plain\n\ntext\n",
        "---\nstatus: agreed\n---\nÉté\n",
        "> **Tags:** not ours\n---x",
    ];
    for layout in [Layout::Index, Layout::Journal] {
        let sandbox = Sandbox::new();
        let old = OldStore::new(&sandbox.home.join("old"), layout);
        old.save(2, json!({"title": "数据库", "tags": ["кэш"]}), bodies[1]);
        old.save(
            3,
            json!({"title": "Two\nlines", "sourceUrl": "(unknown URL)"}),
            bodies[2],
        );
        let origin = json!({"title": "First", "sourceUrl": "https://example.org/a", "projectDir": "/srv/website",
            "sessionId": "s1", "sessionName": "design", "model": "acme/large"});
        old.save(1, origin, bodies[0]);
        let before = disk::recoverable(&old.root);

        assert_eq!(sandbox.ok(&["import", path(&old.root)]), "Imported 3\n");
        let records = sandbox.records();
        assert_eq!(
            records
                .iter()
                .map(|record| &record["content"])
                .collect::<Vec<_>>(),
            bodies
        );
        let kept = [
            "createdAt",
            "sourceType",
            "sourceUrl",
            "project",
            "session",
            "sessionName",
            "model",
        ];
        assert_eq!(
            kept.map(|name| &records[0][name]),
            [
                "2026-07-12T09:00:01Z",
                "user_news",
                "https://example.org/a",
                "/srv/website",
                "s1",
                "design",
                "acme/large"
            ]
        );
        assert_eq!(
            (&records[1]["tags"], &records[2]["sourceUrl"]),
            (&json!(["кэш"]), &Value::Null)
        );
        assert!(
            disk::recoverable(&old.root) == before,
            "the import changed what it read"
        );
    }
}

#[test]
fn with_no_path_it_finds_the_store_and_repeats_from_any_project() {
    let mut sandbox = Sandbox::new();
    assert_has!(sandbox.fails(&["import"]), "no pi data");
    let old = OldStore::new(&sandbox.home.join(".pi/source-drafts"), Layout::Journal);
    old.save(1, json!({"title": "Kept"}), "one");
    old.save(2, json!({"title": "Unwanted"}), "two");
    assert_eq!(sandbox.ok(&["import"]), "Imported 2\n");
    sandbox.ok(&["delete", "2"]);
    sandbox.project = sandbox.home.clone();
    assert_has!(
        sandbox.ok(&["import"]),
        "Imported 0, 1 already here, 1 left out"
    );
    assert_eq!(sandbox.titles(), ["Kept"]);
}

#[test]
fn the_journal_tells_what_was_deleted_and_mends_what_a_kill_cut_short() {
    let sandbox = Sandbox::new();
    let old = OldStore::new(&sandbox.home.join("old"), Layout::Journal);
    let deleted = old.save(1, json!({"title": "Deleted"}), "quokka");
    old.log(&format!(
        "{}\n",
        json!({"op": "delete", "id": path(deleted.file_name().unwrap().as_ref())})
    ));
    fs::remove_dir_all(old.save(2, json!({"title": "Removed by hand"}), "quokka too")).unwrap();
    fs::write(
        old.save(3, json!({"title": "Cut"}), "whole text")
            .join("draft.md"),
        "# Cut\n> **Sou",
    )
    .unwrap();
    fs::remove_file(
        old.save(4, json!({"title": "No meta"}), "also whole")
            .join("meta.json"),
    )
    .unwrap();
    let edited = old
        .save(5, json!({"title": "Edited"}), "before")
        .join("draft.md");
    fs::write(
        &edited,
        fs::read_to_string(&edited)
            .unwrap()
            .replace("before", "after"),
    )
    .unwrap();
    // A torn line swallows the next save, whose folder is still good.
    old.log("{\"op\":\"sa");
    old.save(6, json!({"title": "Unlisted"}), "only in its folder");

    sandbox.ok(&["import", path(&old.root)]);
    let contents: Vec<_> = sandbox
        .records()
        .iter()
        .map(|record| record["content"].clone())
        .collect();
    assert_eq!(
        contents,
        ["whole text", "also whole", "after", "only in its folder"]
    );
}

#[test]
fn a_broken_folder_is_named_and_the_rest_are_imported() {
    let sandbox = Sandbox::new();
    let old = OldStore::new(&sandbox.home.join("old"), Layout::Index);
    let [no_meta, cut, _] =
        [1, 2, 3].map(|number| old.save(number, json!({"title": format!("N{number}")}), "text"));
    fs::write(no_meta.join("meta.json"), "{\"title\": ").unwrap();
    fs::write(cut.join("draft.md"), "# N2\n> **Sou").unwrap();
    assert_has!(
        sandbox.fails(&["import", path(&old.root)]),
        path(&no_meta),
        path(&cut)
    );
    assert_eq!(sandbox.titles(), ["N3"]);
}

#[test]
fn a_renamed_field_is_named_and_not_passed_over() {
    for (layout, field) in [(Layout::Index, "sourceType"), (Layout::Journal, "op")] {
        let sandbox = Sandbox::new();
        let old = OldStore::new(&sandbox.home.join("old"), layout);
        let folder = old.save(1, json!({"title": "First"}), "text");
        let file = match layout {
            Layout::Index => folder.join("meta.json"),
            Layout::Journal => old.root.join("journal.jsonl"),
        };
        let json = fs::read_to_string(&file).unwrap();
        fs::write(
            &file,
            json.replace(&format!("\"{field}\":"), "\"renamed\":"),
        )
        .unwrap();
        let complaint = sandbox.fails(&["import", path(&old.root)]);
        assert_has!(complaint, &format!("missing field `{field}`"));
    }
}

#[test]
fn a_header_that_an_editor_tidied_is_still_taken_off() {
    let sandbox = Sandbox::new();
    let old = OldStore::new(&sandbox.home.join("old"), Layout::Index);
    let file = old
        .save(1, json!({"title": "First"}), "text")
        .join("draft.md");
    let whole = fs::read_to_string(&file).unwrap();
    fs::write(&file, whole.replace(".000Z\n", "+00:00 \r\n")).unwrap();
    sandbox.ok(&["import", path(&old.root)]);
    assert_eq!(sandbox.records()[0]["content"], "text");
}
