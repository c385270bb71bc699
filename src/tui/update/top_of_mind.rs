//! The top-of-mind pane.

use std::path::Path;

use crate::{
    base::origin,
    kind,
    top_of_mind::{self, Change, Field, Trust},
    tui::state::App,
};

impl App {
    /// A value that is refused opens its prompt again.
    fn change_top_of_mind(&mut self, change: Change) {
        let attempt = change.clone();
        self.try_with_store(
            move |workspace| {
                top_of_mind::change(
                    &workspace.store,
                    workspace.person("top-of-mind")?,
                    Path::new(&workspace.here.folder),
                    Trust::Unknown,
                    &attempt,
                )
            },
            |app, result| match (result, change) {
                (Ok(report), _) => app.say(report),
                (Err(error), Change::Set(_, field, typed)) if field != Field::Enabled => {
                    app.fail(&error);
                    app.prompt_for_setting(&typed);
                }
                (Err(error), _) => app.fail(&error),
            },
        );
    }

    pub fn edit_setting(&mut self) {
        let (field, level) = (self.mind.field(), self.mind.level());
        if field == Field::Enabled {
            return self.toggle_top_of_mind();
        }
        let own = self
            .mind
            .settings
            .levels(field)
            .find(|(own, _)| *own == level)
            .map(|(_, value)| kind::display(value));
        self.prompt_for_setting(&own.unwrap_or_default());
    }

    fn prompt_for_setting(&mut self, initial: &str) {
        let (field, level) = (self.mind.field(), self.mind.level());
        let title = format!("The {level} {}; leave it empty to unset it", field.name());
        self.prompt_unless_given("", title, initial, None, move |app, typed| {
            app.change_top_of_mind(Change::Set(level, field, typed))
        });
    }

    pub fn toggle_top_of_mind(&mut self) {
        let (level, settings) = (self.mind.level(), &self.mind.settings);
        let own = settings
            .levels(Field::Enabled)
            .find(|(own, _)| *own == level)
            .map(|(_, value)| *value == true);
        self.change_top_of_mind(Change::Set(
            level,
            Field::Enabled,
            (!own.unwrap_or(settings.is_enabled())).to_string(),
        ));
    }

    pub fn approve_file(&mut self) {
        match &self.mind.settings.unapproved {
            Some(file) => self.confirm(
                format!("Send {} to your models?", origin::tilde(file)),
                |app| app.change_top_of_mind(Change::Approve),
            ),
            None => self.refuse("no file is waiting for approval"),
        }
    }
}
