//! The top-of-mind pane: the standing instructions and their settings.

use ratatui::text::{Line, Span};

use super::{ListPane, View};
use crate::{
    base::text,
    kind,
    present::card::{Card, Part, Row},
    store::Rule,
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

/// An empty row, and the one that says where edits go.
const FOOTER_ROWS: usize = 2;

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
        self.cursor.index = self.cursor.index.min(self.length() - 1);
    }

    pub fn act(&mut self, action: TopOfMindAction) -> Option<Command> {
        match action {
            TopOfMindAction::Edit => Some(match self.field() {
                Some(Field::Enabled) => self.toggle(),
                Some(field) => self.edit(field),
                None => Command::Refuse("A rule cannot be edited, only removed".to_owned()),
            }),
            TopOfMindAction::Toggle => Some(self.toggle()),
            TopOfMindAction::RemoveRule => Some(self.remove_rule()),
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

    /// The settings come first, and then the rules.
    fn length(&self) -> usize {
        Field::ALL.len() + self.settings.rules.len()
    }

    /// The height that shows every row, with the line under them and the border.
    pub fn full_height(&self) -> u16 {
        u16::try_from(self.length() + FOOTER_ROWS + 2).unwrap_or(u16::MAX)
    }

    fn field(&self) -> Option<Field> {
        Field::ALL.get(self.cursor.index).copied()
    }

    fn rule(&self) -> Option<&Rule> {
        let index = self.cursor.index.checked_sub(Field::ALL.len())?;
        self.settings.rules.get(index)
    }

    fn remove_rule(&self) -> Command {
        match self.rule() {
            Some(rule) => Command::Confirm(
                format!("Remove the rule “{}”?", text::clip(&rule.text, 200)),
                Write::ChangeTopOfMind(Change::RemoveRule(rule.number)),
            ),
            None => Command::Refuse("Select a rule first".to_owned()),
        }
    }

    /// The value at the level that is being edited, whether or not it is the one in force.
    fn own_value(&self, field: Field) -> Option<&serde_json::Value> {
        let (_, value) = self
            .settings
            .levels(field)
            .find(|(level, _)| *level == self.level)?;
        Some(value)
    }

    fn edit(&self, field: Field) -> Command {
        let present = self.own_value(field).map(kind::display);
        Command::Prompt(
            Purpose::Setting(self.level, field),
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

    fn unapproved_rule(&self) -> Option<&Rule> {
        self.rule().filter(|rule| rule.is_unapproved)
    }

    fn approve(&self) -> Command {
        if let Some(rule) = self.unapproved_rule() {
            return Command::Confirm(
                format!(
                    "Send the rule “{}” from now on?",
                    text::clip(&rule.text, 200)
                ),
                Write::ChangeTopOfMind(Change::ApproveRule(rule.number)),
            );
        }
        match &self.settings.unapproved {
            Some(unapproved) => Command::Confirm(
                unapproved.question(),
                Write::ChangeTopOfMind(Change::Approve(unapproved.clone())),
            ),
            None if self.settings.rules.iter().any(|rule| rule.is_unapproved) => {
                Command::Refuse("Select a rule that waits for approval first".to_owned())
            }
            None => Command::Refuse(ChangeRefusal::NothingToApprove.to_string()),
        }
    }

    pub fn card(&self, keys: &Keymap) -> Card {
        if let Some(rule) = self.unapproved_rule() {
            return card_of_unapproved(rule, keys);
        }
        let settings = &self.settings;
        let title = format!("Top of mind is {}", settings.summary());
        let waiting = settings.unapproved.as_ref().and_then(Unapproved::text);
        let text_to_show = settings.injected().or(settings.content.as_deref());
        let mut card = match waiting.or(text_to_show) {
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
        } else if let Some(content) = text_to_show {
            let verb = if settings.injected().is_some() {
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

    /// Its first part is short, since a narrow title shows no more.
    fn summary(&self) -> String {
        let settings = &self.settings;
        let rules = &settings.rules;
        if !settings.problems.is_empty() {
            let problems = text::count(settings.problems.len(), "problem");
            format!("! {problems} · {}", settings.summary())
        } else if settings.unapproved.is_some() || rules.iter().any(|rule| rule.is_unapproved) {
            format!("! unapproved · {}", settings.summary())
        } else if settings.is_enabled() && settings.injected().is_none() {
            "not set".to_owned()
        } else if !settings.is_enabled() && !rules.is_empty() {
            format!("{} only", text::count(rules.len(), "rule"))
        } else {
            settings.summary()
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
            return Vec::new();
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
            rows.push(widget::highlight_if(Some(field) == self.field(), row));
        }
        for rule in &self.settings.rules {
            let label = if rule.is_unapproved {
                Span::styled(format!("{:10}", "new rule"), theme::WARNING)
            } else {
                Span::styled(format!("{:10}", "rule"), theme::FAINT)
            };
            let row = widget::list_row(vec![label], &rule.text, theme::PLAIN, view.width);
            rows.push(widget::highlight_if(Some(rule) == self.rule(), row));
        }
        let mut rows = rows[self.cursor.visible(self.length(), list_height(view))].to_vec();
        rows.push(Line::default());
        rows.push(Line::styled(
            format!("edits go to: {}", self.level),
            theme::ACCENT,
        ));
        rows
    }

    fn step(&mut self, step: Step) {
        self.cursor.step(step, self.length());
    }

    fn click(&mut self, row: usize, _: &View) {
        self.cursor.click(row, self.length());
    }

    fn scroll_into_view(&mut self, view: &View) {
        self.cursor
            .scroll_into_view(self.length(), list_height(view));
    }
}

fn card_of_unapproved(rule: &Rule, keys: &Keymap) -> Card {
    let approve = keys.key_of(Action::TopOfMind(TopOfMindAction::Approve));
    let remove = keys.key_of(Action::TopOfMind(TopOfMindAction::RemoveRule));
    let mut card = Card::of_plain_text("Top of mind", "A rule from a backup", &rule.text);
    card.warn(format!(
        "it is not sent yet: {approve} approves it, and {remove} removes it"
    ));
    card.parts.push(Part::Body);
    card
}

fn list_height(view: &View) -> usize {
    view.height.saturating_sub(FOOTER_ROWS).max(1)
}
