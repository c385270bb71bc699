//! The command palette, and the help, which is the same list with nothing left out and a heading for each topic.

use std::{cmp::Reverse, time::Instant};

use crossterm::event::{KeyCode, KeyEvent};
use fuzzy_matcher::{FuzzyMatcher, skim::SkimMatcherV2};
use ratatui::{
    Frame,
    layout::{Constraint, Layout},
    text::{Line, Span},
};

use super::list_step;
use crate::{
    base::text,
    kind::Kind,
    tui::{
        keys::{ACTIONS, ALIASES, Action, Entry, Keymap, ReviewAction, Situation, TOPICS},
        theme,
        widget::{self, Step, TextField},
    },
};

const WIDTH: u16 = 96;
const KEYS_WIDTH: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum MenuKind {
    Palette,
    Help,
}

pub struct Menu {
    kind: MenuKind,
    field: TextField,
    /// The selected choice in the palette, and the first one in view in the help.
    index: usize,
    opened_at: Instant,
}

/// An action, with what was typed after its name.
pub struct Choice {
    pub entry: &'static Entry,
    pub argument: String,
}

enum Row {
    Heading(&'static str),
    Choice(Choice),
}

/// What a key in the menu leads to.
pub enum Outcome {
    StayOpen,
    Close,
    Run(Choice),
    Refuse(String),
}

impl Menu {
    pub fn new(kind: MenuKind, typed: &str, opened_at: Instant) -> Self {
        Self {
            kind,
            field: TextField::one_line(typed),
            index: 0,
            opened_at,
        }
    }

    pub fn is_palette(&self) -> bool {
        self.kind == MenuKind::Palette
    }

    pub fn opened_at(&self) -> Instant {
        self.opened_at
    }

    pub fn on_key(&mut self, key: KeyEvent, situation: &Situation) -> Outcome {
        if let Some(step) = list_step(key) {
            self.step(step, situation);
            return Outcome::StayOpen;
        }
        match (self.kind, key.code) {
            (MenuKind::Help, KeyCode::Enter) => Outcome::Close,
            (MenuKind::Help, KeyCode::Char('q' | '?')) if self.field.is_empty() => Outcome::Close,
            (MenuKind::Palette, KeyCode::Enter) if self.has_selection() => {
                self.run_selected(situation)
            }
            (MenuKind::Palette, KeyCode::Enter) => Outcome::Close,
            _ => {
                if self.field.input(key) {
                    self.index = 0;
                }
                Outcome::StayOpen
            }
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.field.paste(text);
        self.index = 0;
    }

    pub fn step(&mut self, step: Step, situation: &Situation) {
        self.index = step.from(self.index, self.rows(situation).len());
    }

    pub fn on_resize(&mut self) {
        self.field.on_resize();
    }

    /// The first action is a verdict, so it is not selected until the person types or moves.
    fn has_selection(&self) -> bool {
        self.kind == MenuKind::Palette && (self.index > 0 || !self.field.is_empty())
    }

    fn run_selected(&self, situation: &Situation) -> Outcome {
        let Some(Row::Choice(choice)) = self.rows(situation).into_iter().nth(self.index) else {
            return Outcome::Refuse(format!("there is no action `{}`", self.field.text().trim()));
        };
        let name = choice.entry.name;
        if !choice.entry.takes_text && !choice.argument.is_empty() {
            return Outcome::Refuse(format!(
                "{name} takes nothing after its name: it acts on what is selected or marked"
            ));
        }
        if !choice.entry.scope.holds(situation) {
            let reason = choice.entry.scope.why_not(situation);
            return Outcome::Refuse(format!("{name} does not apply: {reason}"));
        }
        Outcome::Run(choice)
    }

    /// The actions that fit what is typed, best first.
    fn rows(&self, situation: &Situation) -> Vec<Row> {
        let typed = self.field.text();
        let choices = match self.kind {
            MenuKind::Palette => palette_choices(typed.trim_start(), situation),
            MenuKind::Help if typed.trim().is_empty() => return rows_by_topic(situation),
            MenuKind::Help => help_choices(typed.trim(), situation),
        };
        choices.into_iter().map(Row::Choice).collect()
    }

    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        match self.kind {
            MenuKind::Palette => vec![("enter", "run"), ("↑↓", "select"), ("esc", "close")],
            MenuKind::Help => vec![("↑↓", "scroll"), ("type", "to filter"), ("esc", "close")],
        }
    }

    pub fn draw(&self, frame: &mut Frame, keys: &Keymap, situation: &Situation) {
        let (title, mark, height) = match self.kind {
            MenuKind::Palette => ("Run an action", ": ", 14),
            MenuKind::Help => ("Help", "? ", ACTIONS.len() + TOPICS.len() + 3),
        };
        let area = widget::centred(frame.area(), WIDTH, height);
        let inner = widget::open_box(frame, title, area);
        let [first_row, list] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        let [lead, typed] =
            Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(first_row);
        widget::render(frame, Span::styled(mark, theme::KEY), lead);
        self.field.draw(frame, typed);

        let all = self.rows(situation);
        let height = usize::from(list.height);
        let top = match self.kind {
            MenuKind::Palette => (self.index + 1).saturating_sub(height),
            MenuKind::Help => self.index.min(all.len().saturating_sub(height)),
        };
        let mut rows = Vec::new();
        for (index, row) in all.iter().enumerate().skip(top).take(height) {
            let line = match row {
                Row::Heading(title) => Line::styled(*title, theme::HEADING.underlined()),
                Row::Choice(choice) => line_of(choice, keys, situation),
            };
            rows.push(widget::highlight_if(
                index == self.index && self.has_selection(),
                line,
            ));
        }
        widget::render_lines(frame, rows, list);
    }
}

fn palette_choices(typed: &str, situation: &Situation) -> Vec<Choice> {
    let (word, argument) = match typed.split_once(' ') {
        Some((word, rest)) => (word, Some(rest.trim())),
        None => (typed, None),
    };
    let name = match ALIASES.iter().find(|(alias, _)| *alias == word) {
        Some((_, name)) => name,
        None => word,
    };
    let choice = |entry| Choice {
        entry,
        argument: argument.unwrap_or_default().to_owned(),
    };
    // An action named in full is never taken for another, even where it cannot be used.
    match (ACTIONS.iter().find(|entry| entry.name == name), argument) {
        (Some(entry), Some(kind)) if entry.action == Action::Review(ReviewAction::Blank) => {
            kind_choices(entry, kind)
        }
        (Some(entry), _) => vec![choice(entry)],
        (None, _) => {
            let usable = ACTIONS.iter().filter(|entry| entry.scope.holds(situation));
            let mut found: Vec<_> = usable
                .filter_map(|entry| Some((score(entry.name, name)?, entry)))
                .collect();
            found.sort_by_key(|(score, _)| Reverse(*score));
            found.into_iter().map(|(_, entry)| choice(entry)).collect()
        }
    }
}

fn kind_choices(entry: &'static Entry, typed: &str) -> Vec<Choice> {
    let kinds = Kind::all().filter(|kind| score(kind.name, typed).is_some());
    let choice = |kind: Kind| Choice {
        entry,
        argument: kind.to_string(),
    };
    kinds.map(choice).collect()
}

/// The topics for what the focused pane shows come first.
fn rows_by_topic(situation: &Situation) -> Vec<Row> {
    let mut topics = Vec::from_iter(TOPICS);
    topics.sort_by_key(|topic| !topic.is_in_use(situation));
    let mut rows = Vec::new();
    for topic in topics {
        rows.push(Row::Heading(topic.title));
        for entry in topic.entries() {
            let argument = String::new();
            rows.push(Row::Choice(Choice { entry, argument }));
        }
    }
    rows
}

fn help_choices(typed: &str, situation: &Situation) -> Vec<Choice> {
    let mut found = Vec::new();
    let with_titles = TOPICS
        .iter()
        .flat_map(|topic| topic.entries().map(|entry| (topic.title, entry)));
    for (title, entry) in with_titles {
        let description = format!("{} {title}", entry.help);
        if let Some(score) = score(entry.name, typed) {
            found.push((score, entry));
        } else if description.to_lowercase().contains(&typed.to_lowercase()) {
            found.push((0, entry));
        }
    }
    found.sort_by_key(|(score, entry)| (Reverse(*score), !entry.scope.holds(situation)));
    let choice = |(_, entry)| Choice {
        entry,
        argument: String::new(),
    };
    found.into_iter().map(choice).collect()
}

fn score(name: &str, typed: &str) -> Option<i64> {
    SkimMatcherV2::default()
        .ignore_case()
        .fuzzy_match(name, typed)
}

/// An action that cannot be used at the moment is faint.
fn line_of(choice: &Choice, keymap: &Keymap, situation: &Situation) -> Line<'static> {
    let entry = choice.entry;
    let mut keys = keymap.keys_of(entry.action);
    keys.truncate(if keys.concat().len() < KEYS_WIDTH {
        2
    } else {
        1
    });
    let name = format!("{} {}", entry.name, text::clip(&choice.argument, 30));
    let keys = format!("{:<KEYS_WIDTH$} ", keys.join(" "));
    let name = format!("{name:<17}");
    if !entry.scope.holds(situation) {
        return Line::styled(format!("{keys}{name}{}", entry.help), theme::FAINT);
    }
    Line::from(vec![
        Span::styled(keys, theme::KEY),
        Span::styled(name, theme::STRONG),
        Span::raw(entry.help),
    ])
}
