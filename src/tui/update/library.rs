//! What can be done with search hits.

use std::path::Path;

use anyhow::Result;

use super::Effect;
use crate::{
    base::{origin, text},
    kind::FieldsExt,
    present,
    review::{Submitted, Workspace},
    search::Results,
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
        search.error = results.as_ref().err().map(present::explain);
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
        change: impl FnOnce(&Workspace) -> Result<Vec<Result<Submitted, crate::review::Refusal>>>
        + 'static,
    ) {
        self.with_store(change, move |app, results| {
            app.search.marked.clear();
            let summary = match results.iter().flatten().collect::<Vec<_>>()[..] {
                [one] => one.to_string(),
                ref done => format!("{verb} {}", text::count(done.len(), "item")),
            };
            match results.iter().find_map(|result| result.as_ref().err()) {
                Some(error) => app.refuse(format!("{summary}. {}", error)),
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
            app.change_items("Deleted", move |workspace| workspace.delete(&ids))
        });
    }

    pub fn tag(&mut self, given: &str) {
        let ids = self.search.chosen();
        let title = format!(
            "Tags for {}, with commas between; -name takes one off",
            text::count(ids.len(), "item")
        );
        self.prompt_unless_given(given, title, "", None, |app, typed| {
            app.change_items("Tagged", move |workspace| {
                workspace.retag(&ids, &crate::review::TagChange::parse(&typed))
            });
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
                let write = move |workspace: &Workspace| {
                    let folder: std::path::PathBuf =
                        std::path::absolute(Path::new(".").join(origin::expand_tilde(&folder)))?;
                    Ok(
                        match &export::markdown_files(&workspace.store, &ids, &folder, false)?[..] {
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
                app.change_items("Added", move |workspace| {
                    Ok(vec![Ok(workspace.submit(
                        "bundle",
                        transfer::bundle(&workspace.store, &title, &ids)?,
                    )?)])
                });
            },
        );
    }

    pub fn bookmark(&mut self) {
        let ids = self.search.chosen();
        let propose = move |workspace: &Workspace| Ok(workspace.draft_bookmarks(&ids)?.to_string());
        self.with_store(propose, |app, message| {
            app.search.marked.clear();
            app.widen_to_all_sessions();
            app.say(message);
            if app.drafts.selected.is_none() {
                app.search.is_open = true;
                app.drafts.select(app.drafts.queue.first_open());
            }
        });
    }

    pub fn import(&mut self) {
        self.can_import = false;
        self.in_background(
            ("importing".to_owned(), None),
            |workspace, cancel| {
                let importer = Importer {
                    person: workspace.person("import")?,
                    store: &workspace.store,
                    config: &workspace.config,
                    here: &workspace.here,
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
