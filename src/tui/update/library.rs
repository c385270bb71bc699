//! What can be done with search hits.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Effect;
use crate::{
    base::{origin, text},
    kind::{self, FieldsExt, Operation, bookmark},
    review::{Checked, Desk, Submitted},
    search::{Findable, Results},
    store::{self, Actor, Item, NewSession},
    transfer::{self, Importer, export},
    tui::state::{App, Lookup},
};

impl App {
    /// New hits for the same query keep the selection on its item.
    pub fn on_results(&mut self, lookup: Lookup, results: Result<Results>) {
        let search = &mut self.search;
        let is_same = match (&search.answered, &lookup) {
            (Some(Lookup::Query(old, _)), Lookup::Query(new, _)) => old == new,
            (old, new) => old.as_ref() == Some(new),
        };
        let selected = search.hit().map(|hit| hit.id);
        search.error = results.as_ref().err().map(store::explain);
        (search.results, search.answered) = (results.unwrap_or_default(), Some(lookup));
        let kept = search
            .results
            .hits
            .iter()
            .position(|hit| Some(hit.id) == selected);
        search.cursor.at = if is_same {
            kept.unwrap_or(search.cursor.at)
        } else {
            0
        };
        search.cursor.step(0, search.results.hits.len());
        self.preview.expect_surprise();
    }

    pub fn mark_hit(&mut self) {
        let Some(id) = self.search.hit().map(|hit| hit.id) else {
            return;
        };
        match self.search.marked.iter().position(|marked| *marked == id) {
            Some(index) => drop(self.search.marked.remove(index)),
            None => self.search.marked.push(id),
        }
        self.search.step(1);
    }

    fn address(&self) -> Option<String> {
        self.preview
            .card
            .record
            .as_ref()
            .and_then(|record| record.kind().url_of(record.fields()))
            .map(str::to_owned)
    }

    pub fn copy(&mut self, address: bool) {
        let Some(record) = &self.preview.card.record else {
            return;
        };
        let body = Some(record.fields().text(record.kind().body))
            .filter(|body| !body.is_empty())
            .map(str::to_owned);
        let text = if address {
            self.address()
        } else {
            body.or(self.address()).or(Some(record.title().to_owned()))
        };
        self.copy_text(text, if address { "the address" } else { "the text" });
    }

    /// What is copied is what was on screen, so pasting it into a terminal is safe too.
    pub(super) fn copy_text(&mut self, text: Option<String>, what: &str) {
        let Some(text) = text else {
            return self.refuse(format!("cannot copy {what}: there is none"));
        };
        self.effects
            .push_back(Effect::Copy(text::safe(&text).into_owned()));
        self.say(format!("Copied {what}"));
    }

    /// Only web addresses, since the opener would run whatever handles another scheme.
    pub fn open_address(&mut self) {
        let url = self
            .address()
            .and_then(|address| url::Url::parse(&address).ok());
        let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return self.refuse("it has no web address");
        };
        self.with_store(
            move |_| {
                let opened = match origin::variable("BROWSER") {
                    Some(browser) => open::with_detached(url.as_str(), browser),
                    None => open::that_detached(url.as_str()),
                };
                opened
                    .map(|()| format!("Opened {url}"))
                    .map_err(|error| anyhow::anyhow!("cannot start a browser: {error}"))
            },
            App::say,
        );
    }

    fn change_items(
        &mut self,
        verb: &'static str,
        change: impl FnOnce(&Desk) -> Result<Vec<Result<Submitted>>> + 'static,
    ) {
        self.with_store(change, move |app, results| {
            app.search.marked.clear();
            let summary = match results.iter().flatten().collect::<Vec<_>>()[..] {
                [one] => one.to_string(),
                ref done => format!("{verb} {}", text::count(done.len(), "item")),
            };
            match results.iter().find_map(|result| result.as_ref().err()) {
                Some(error) => app.refuse(format!("{summary}. {}", store::explain(error))),
                None => app.say(format!("{summary} · {} undoes it", app.keys.key_of("undo"))),
            }
        });
    }

    pub fn delete(&mut self) {
        let ids = self.search.chosen();
        let what = self
            .search
            .hit()
            .filter(|_| self.search.marked.is_empty())
            .map(|hit| format!("{} {}", hit.id, text::clip(&hit.title, 60)));
        let question = format!(
            "Delete {}?",
            what.unwrap_or_else(|| text::count(ids.len(), "marked item"))
        );
        self.confirm(question, |app| {
            app.change_items("Deleted", move |desk| desk.delete(&ids))
        });
    }

    pub fn tag(&mut self, given: &str) {
        let ids = self.search.chosen();
        let title = format!(
            "Tags for {}, with commas between; -name takes one off",
            text::count(ids.len(), "item")
        );
        self.prompt_unless_given(given, title, "", None, |app, typed| {
            let retag = move |item: &Item| {
                let (removed, added): (Vec<&str>, Vec<&str>) = typed
                    .split([',', '\n'])
                    .map(str::trim)
                    .partition(|tag| tag.starts_with('-'));
                let is_kept = |tag: &&str| {
                    removed
                        .iter()
                        .all(|gone| gone[1..].to_lowercase() != tag.to_lowercase())
                };
                let tags: Vec<&str> = item
                    .fields
                    .list("tags")
                    .into_iter()
                    .filter(is_kept)
                    .chain(added)
                    .collect();
                Operation::update(item.kind, item.id, kind::to_fields(json!({"tags": tags})))
            };
            app.change_items("Tagged", move |desk| desk.submit_each("tag", &ids, retag));
        });
    }

    pub fn export(&mut self, given: &str) {
        let ids = self.search.chosen();
        self.prompt_unless_given(
            given,
            format!(
                "Export {} to which folder? (empty for this one)",
                text::count(ids.len(), "item")
            ),
            "",
            None,
            |app, folder| {
                let write = move |desk: &Desk| {
                    let folder: std::path::PathBuf =
                        std::path::absolute(Path::new(".").join(origin::expand_tilde(&folder)))?;
                    Ok(
                        match &export::markdown_files(&desk.store, &ids, &folder, false)?[..] {
                            [one] => format!("Exported to {}", origin::tilde(one)),
                            files => format!(
                                "Exported {} to {}",
                                text::count(files.len(), "file"),
                                origin::tilde(folder)
                            ),
                        },
                    )
                };
                app.with_store(write, App::say);
            },
        );
    }

    pub fn bundle(&mut self, given: &str) {
        let ids = self.search.chosen();
        self.prompt_unless_given(
            given,
            format!(
                "A title for the brief of {}",
                text::count(ids.len(), "item")
            ),
            "",
            None,
            |app, title| {
                app.change_items("Added", move |desk| {
                    Ok(vec![Ok(desk.submit(
                        "bundle",
                        transfer::bundle(&desk.store, &title, &ids)?,
                    )?)])
                });
            },
        );
    }

    pub fn bookmark(&mut self) {
        let ids = self.search.chosen();
        let propose = move |desk: &Desk| {
            let mut drafts = Vec::new();
            for found in ids
                .iter()
                .map(|id| Findable::load(&desk.store, *id))
                .filter_map(Result::transpose)
            {
                let Findable { kind, fields, .. } = found?;
                let input = json!({"title": fields.title(), "url": kind.url_of(&fields), "tags": fields.list("tags")});
                drafts.extend(
                    Checked::new(
                        &desk.store,
                        Operation::create(bookmark::KIND, kind::to_fields(input)),
                    )
                    .ok(),
                );
            }
            ensure!(!drafts.is_empty(), "there is no web address to bookmark");
            let session = NewSession {
                prompt: "bookmarks from search",
                origin: &desk.here,
                run: Some("bookmarks from search"),
            };
            let without = Some(ids.len() - drafts.len())
                .filter(|count| *count > 0)
                .map(|count| format!("; {count} had no web address"));
            Ok(format!(
                "Drafted {}{}",
                text::count(
                    desk.propose_as(Actor::Person, session, &drafts)?.len(),
                    "bookmark"
                ),
                without.unwrap_or_default()
            ))
        };
        self.with_store(propose, |app, message| {
            app.search.marked.clear();
            app.widen_to_all_sessions();
            app.say(message);
            if app.drafts.selected.is_none() {
                app.search.is_open = true;
                app.drafts.select(app.drafts.queue.next_session());
            }
        });
    }

    pub fn import(&mut self) {
        self.can_import = false;
        self.in_background(
            ("importing".to_owned(), None),
            |desk, cancel| {
                let importer = Importer {
                    store: &desk.store,
                    config: &desk.config,
                    here: &desk.here,
                    restore_deleted: false,
                };
                importer.run(&transfer::pi_data(), |_| Ok(cancel.check()?))
            },
            |app, report| match report.failed.first() {
                Some(failure) => app.refuse(format!("{report}. {failure}")),
                None => app.say(format!(
                    "{report}. {} searches them.",
                    app.keys.key_of("search")
                )),
            },
        );
    }
}
