//! The top-of-mind pane: the standing instructions and their settings.

use ratatui::text::{Line, Span};

use super::{ListPane, View};
use crate::{
    base::text,
    kind,
    present::card::{Card, Part, Row},
    top_of_mind::{Change, ChangeRefusal, Field, Level, TopOfMind, Unapproved},
    tui::{
        command::{Command, Purpose},
        keys::{Action, Keymap, TopOfMindAction},
        message::Write,
        theme,
        widget::{self, ListCursor, Step},
    },
};

const ABOUT: &str =
    "Standing instructions that the agent is reminded of as it works. Set a text, a file or both.";

pub struct TopOfMindPane {
    settings: TopOfMind,
    cursor: ListCursor,
    /// Where edits are saved.
    level: Level,
}

impl TopOfMindPane {
    pub fn new() -> Self {
        Self {
            settings: TopOfMind::default(),
            cursor: ListCursor::default(),
            level: Level::Project,
        }
    }

    pub fn set_settings(&mut self, settings: TopOfMind) {
        self.settings = settings;
    }

    pub fn act(&mut self, action: TopOfMindAction) -> Option<Command> {
        match action {
            TopOfMindAction::Edit if self.field() != Field::Enabled => Some(self.edit()),
            TopOfMindAction::Edit | TopOfMindAction::Toggle => Some(self.toggle()),
            TopOfMindAction::Approve => Some(self.approve()),
            TopOfMindAction::SwitchLevel => {
                self.level = if self.level == Level::Project {
                    Level::Global
                } else {
                    Level::Project
                };
                None
            }
        }
    }

    fn field(&self) -> Field {
        Field::ALL[self.cursor.index]
    }

    /// The value at the level that is being edited, whether or not it is the one in force.
    fn own_value(&self, field: Field) -> Option<&serde_json::Value> {
        let (_, value) = self
            .settings
            .levels(field)
            .find(|(level, _)| *level == self.level)?;
        Some(value)
    }

    fn edit(&self) -> Command {
        let present = self.own_value(self.field()).map(kind::display);
        Command::Prompt(
            Purpose::Setting(self.level, self.field()),
            present.unwrap_or_default(),
        )
    }

    fn toggle(&self) -> Command {
        let is_on = match self.own_value(Field::Enabled) {
            Some(value) => *value == true,
            None => self.settings.is_enabled(),
        };
        let change = Change::Set(self.level, Field::Enabled, (!is_on).to_string());
        Command::Write(Write::ChangeTopOfMind(change))
    }

    fn approve(&self) -> Command {
        match &self.settings.unapproved {
            Some(unapproved) => Command::Confirm(
                unapproved.question(),
                Write::ChangeTopOfMind(Change::Approve(unapproved.clone())),
            ),
            None => Command::Refuse(ChangeRefusal::NothingToApprove.to_string()),
        }
    }

    pub fn card(&self, keys: &Keymap) -> Card {
        let settings = &self.settings;
        let title = format!("Top of mind is {}", settings.summary());
        let waiting = settings.unapproved.as_ref().and_then(Unapproved::text);
        let mut card = match waiting.or(settings.content.as_deref()) {
            Some(content) => Card::of_plain_text("Top of mind", &title, content),
            None => Card::of_markdown("Top of mind", &title, ABOUT),
        };
        for problem in &settings.problems {
            card.warn(problem.to_string());
        }
        if settings.unapproved.is_some() {
            let key = keys.key_of(Action::TopOfMind(TopOfMindAction::Approve));
            card.warn(format!("{key} approves it here"));
        }
        card.push_rows(Field::ALL.map(|field| Row::new(field.name(), settings.describe(field))));
        if waiting.is_some() {
            card.parts
                .push(Part::Heading("What waits for approval".to_owned()));
        } else if let Some(content) = &settings.content {
            let verb = if settings.is_enabled() {
                "is sent"
            } else {
                "would be sent"
            };
            let tokens = text::count(text::rough_tokens(content), "token");
            card.parts
                .push(Part::Heading(format!("What {verb} · ~{tokens}")));
        }
        card.parts.push(Part::Body);
        card
    }

    fn summary(&self) -> String {
        if self.settings.problems.is_empty() {
            self.settings.summary()
        } else {
            format!("! {}", self.settings.summary())
        }
    }
}

impl ListPane for TopOfMindPane {
    fn title(&self, view: &View) -> String {
        if view.height == 0 {
            format!("Top of mind · {}", self.summary())
        } else {
            "Top of mind".to_owned()
        }
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        if !view.is_focused {
            return vec![Line::raw(text::clip(&self.summary(), view.width))];
        }
        let mut rows = Vec::new();
        for field in Field::ALL {
            let (value, _) = self.settings.value(field);
            let label = Span::styled(format!("{:10}", field.name()), theme::FAINT);
            let row = widget::list_row(
                vec![label],
                &kind::display(&value),
                theme::PLAIN,
                view.width,
            );
            rows.push(widget::highlight_if(field == self.field(), row));
        }
        rows.push(Line::default());
        rows.push(Line::styled(
            format!("edits go to: {}", self.level),
            theme::ACCENT,
        ));
        rows
    }

    fn step(&mut self, step: Step) {
        self.cursor.step(step, Field::ALL.len());
    }

    fn click(&mut self, row: usize, _: &View) {
        self.cursor.click(row, Field::ALL.len());
    }

    /// The pane is as tall as its four settings whenever it shows them.
    fn scroll_into_view(&mut self, _: &View) {}
}
