//! The Delta pane. Everything that runs `delta` does so in the background.

use super::Effect;
use crate::{
    base::text,
    delta::{self, Delta},
    tui::{state::App, view::cards},
};

impl App {
    pub(super) fn look_for_delta(&mut self) {
        self.effects
            .push_back(Effect::Background(Box::new(|workspace| {
                let absence = workspace.as_ref().ok().map(|workspace| {
                    Delta::find(&workspace.config)
                        .err()
                        .map(|absence| absence.to_string())
                });
                Box::new(|app| app.delta.absence = absence)
            })));
    }

    pub fn toggle_recording(&mut self) {
        let on = !self.delta.status.recording;
        let turn = move |app: &mut App| {
            app.with_store(
                move |workspace| {
                    delta::turn(&workspace.store, workspace.person("delta")?, None, on)
                },
                App::say,
            )
        };
        self.with_store(
            |workspace| delta::untold_consent(&workspace.store),
            move |app, consent| match consent.filter(|_| on) {
                Some(consent) => app.confirm(
                    format!("Record pi sessions and reviews to Delta? {consent}"),
                    turn,
                ),
                None => turn(app),
            },
        );
    }

    pub fn retry_delta(&mut self) {
        self.look_for_delta();
        self.with_store(
            |workspace| {
                workspace
                    .store
                    .want_upkeep(crate::store::Upkeep::SendAllRecords);
                Ok(())
            },
            |app, ()| app.say("Sending what is queued, in the background"),
        );
    }

    pub fn copy_thread_url(&mut self) {
        let delta = &self.delta;
        let own = |id: &str| {
            delta
                .status
                .threads
                .iter()
                .find(|thread| thread.delivery.thread_id.as_deref() == Some(id))
        };
        let url = delta.thread().map_or(delta.status.url.clone(), |listed| {
            own(&listed.id).and_then(|thread| thread.delivery.url.clone())
        });
        self.copy_text(url, "the share URL");
    }

    pub fn find_thread(&mut self, given: &str) {
        self.prompt_unless_given(
            given,
            "Search Delta's threads".to_owned(),
            "",
            None,
            App::list_threads,
        );
    }

    pub fn list_threads(&mut self, query: String) {
        self.in_background(
            ("asking Delta".to_owned(), None),
            move |workspace, _| {
                Delta::find(&workspace.config).and_then(|delta| {
                    if query.is_empty() {
                        delta.list()
                    } else {
                        delta.search(&query, 100)
                    }
                })
            },
            |app, threads| {
                app.say(text::count(threads.len(), "thread"));
                (app.delta.cursor.at, app.delta.threads) = (threads.len().min(1), threads);
            },
        );
    }

    /// Reads the selected thread, and perhaps keeps it in the library.
    pub fn read_thread(&mut self, save: bool) {
        let Some(id) = self.delta.thread().map(|thread| thread.id.clone()) else {
            return self.list_threads(String::new());
        };
        self.in_background(
            ("reading the thread".to_owned(), None),
            move |workspace, _| {
                let transcript = delta::read::Transcript {
                    id: id.clone(),
                    ..Delta::find(&workspace.config)?.show(&id)?
                };
                Ok((
                    save.then(|| workspace.submit("add", transcript.to_source()))
                        .transpose()?,
                    transcript,
                ))
            },
            |app, (saved, transcript)| {
                saved
                    .into_iter()
                    .for_each(|saved| app.say(saved.to_string()));
                let card = cards::transcript(&transcript).into();
                app.delta.transcript = Some((transcript, card));
            },
        );
    }
}
