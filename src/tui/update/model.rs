//! Asking the model, for a revision or for new drafts, while the person goes on reviewing.

use crate::{
    base::{id::Id, text},
    model::Model,
    review::{DraftRequest, Seen},
    store::Unsent,
    tui::state::{App, Dialog, Pane},
};

impl App {
    /// Goes on with the text that was left unsent, or with no model shows how to set one up.
    fn with_model(&mut self, unsent: Unsent, then: impl FnOnce(&mut App, String) + Send + 'static) {
        self.with_store(
            move |workspace| Ok((Model::find(&workspace.config).err(), workspace.store.unsent(unsent)?)),
            |app, (absence, kept)| match absence {
                Some(absence) => {
                    let (edit, blank) = (app.keys.key_of("edit"), app.keys.key_of("blank"));
                    let text =
                        format!("{absence}\n\nWithout one, {edit} edits a draft by hand and {blank} writes a new one.");
                    app.dialog = Some(Dialog::Message("No model", text));
                }
                None => then(app, kept.unwrap_or_default()),
            },
        );
    }

    pub fn revise(&mut self, correction: &str) {
        let Some((seen, _)) = self.seen_draft() else {
            return;
        };
        if self.tasks.iter().any(|task| task.draft == Some(seen.id)) {
            return self.refuse(format!(
                "{} is being revised; {} cancels that",
                seen.id,
                self.keys.key_of("cancel")
            ));
        }
        let (unsent, correction) = (Unsent::Correction(seen.id), correction.to_owned());
        self.with_model(unsent, move |app, kept| {
            let send =
                move |app: &mut App, correction: String| app.send_correction(seen.id, correction);
            app.prompt_unless_given(
                &correction,
                format!("Revise {}: what should change?", seen.id),
                &kept,
                Some(unsent),
                send,
            );
        });
    }

    fn send_correction(&mut self, id: Id, correction: String) {
        self.in_background(
            (format!("revising {id}"), Some(id)),
            move |workspace, cancel| workspace.revise(&Seen::current(id), &correction, cancel),
            |app, draft| {
                app.say(format!(
                    "Revised {}, now at revision {}",
                    draft.id, draft.state.revision
                ))
            },
        );
    }

    pub fn ask(&mut self, request: &str) {
        self.ask_about(request, Vec::new());
    }

    pub fn ask_with_hits(&mut self, request: &str) {
        self.ask_about(request, self.search.chosen());
    }

    fn ask_about(&mut self, request: &str, material: Vec<Id>) {
        let request = request.to_owned();
        self.with_model(Unsent::Request, move |app, kept| {
            let title = match material.len() {
                0 => "New drafts: what do you want? (empty for a blank one)".to_owned(),
                count => format!(
                    "New drafts from {}: what do you want?",
                    text::count(count, "item")
                ),
            };
            let send = move |app: &mut App, text: String| {
                app.send_request(DraftRequest {
                    text,
                    kind: None,
                    material,
                })
            };
            app.prompt_unless_given(&request, title, &kept, Some(Unsent::Request), send);
        });
    }

    fn send_request(&mut self, request: DraftRequest) {
        if request.text.trim().is_empty() {
            return self.blank("");
        }
        self.in_background(
            ("asking the model".to_owned(), None),
            move |workspace, cancel| {
                workspace
                    .store
                    .keep_sending(Unsent::Request, &request.text)?;
                let asked = workspace.ask(&request, cancel)?;
                workspace
                    .store
                    .forget_sent(Unsent::Request, &request.text)
                    .map(|()| asked)
            },
            |app, asked| {
                app.widen_to_all_sessions();
                let made = format!(
                    "The model made {}",
                    text::count(asked.drafts.len(), "new draft")
                );
                match &asked.rejected[..] {
                    [] if app.focus == Pane::Drafts => app.say(made),
                    [] => app.say(format!(
                        "{made}; {} goes to them",
                        app.keys.key_of("drafts")
                    )),
                    rejected => app.refuse(format!(
                        "{made}. Left out as invalid: {}",
                        rejected.join("; ")
                    )),
                }
            },
        );
    }

    /// After `ai` only its session is under review, until the person makes more drafts.
    pub(super) fn widen_to_all_sessions(&mut self) {
        if self.drafts.only.take().is_some() {
            self.with_store(
                |workspace| workspace.sessions(None),
                |app, sessions| app.drafts.set_sessions(sessions),
            );
        }
    }

    /// Stops the revision of the selected draft, or else the latest task.
    pub fn cancel(&mut self) {
        let own = self
            .tasks
            .iter()
            .position(|task| task.draft.is_some() && task.draft == self.drafts.selected);
        if let Some(task) = own
            .or(self.tasks.len().checked_sub(1))
            .map(|index| self.tasks.remove(index))
        {
            task.cancel.cancel();
            self.say(format!("Cancelled {}", task.label));
        }
    }
}
