//! The command palette and the help.

use std::cmp::Reverse;

use crossterm::event::{KeyCode, KeyEvent};
use fuzzy_matcher::{FuzzyMatcher, skim::SkimMatcherV2};

use super::dialogs::step_of;
use crate::{
    kind::Kind,
    tui::{
        actions::{ACTIONS, ALIASES, Action},
        state::{App, Dialog, Menu, text_area, text_of},
    },
};

/// The actions that fit what is typed, best first, each with its argument.
pub fn choices(menu: &Menu, app: &App) -> Vec<(&'static Action, String)> {
    let typed = text_of(&menu.area);
    let (word, argument) = typed
        .trim_start()
        .split_once(' ')
        .map_or((typed.trim(), None), |(word, rest)| {
            (word, Some(rest.trim()))
        });
    let word = ALIASES
        .iter()
        .find(|(alias, _)| *alias == word && !menu.is_help)
        .map_or(word, |(_, name)| name);
    let matcher = SkimMatcherV2::default().ignore_case();
    // An action named in full is never taken for another, even where it cannot be used.
    match (
        ACTIONS
            .iter()
            .find(|action| action.name == word && !menu.is_help),
        argument,
    ) {
        (Some(blank), Some(kind)) if blank.name == "blank" => {
            let kinds = Kind::all().filter(|known| matcher.fuzzy_match(known.name, kind).is_some());
            kinds.map(|kind| (blank, kind.to_string())).collect()
        }
        (Some(action), _) => vec![(action, argument.unwrap_or_default().to_owned())],
        (None, _) => {
            let score = |action: &Action| match matcher.fuzzy_match(action.name, word) {
                Some(score) => Some(score),
                None => (menu.is_help
                    && format!("{} {}", action.help, action.scope.name())
                        .to_lowercase()
                        .contains(&typed.to_lowercase()))
                .then_some(0),
            };
            let usable = ACTIONS
                .iter()
                .filter(|action| menu.is_help || action.scope.holds(app));
            let mut found: Vec<(i64, &Action)> = usable
                .filter_map(|action| Some((score(action)?, action)))
                .collect();
            found.sort_by_key(|(score, action)| (Reverse(*score), !action.scope.holds(app)));
            found
                .into_iter()
                .map(|(_, action)| {
                    (
                        action,
                        argument
                            .filter(|_| !menu.is_help)
                            .unwrap_or_default()
                            .to_owned(),
                    )
                })
                .collect()
        }
    }
}

impl App {
    pub fn open_menu(&mut self, is_help: bool, typed: &str) {
        self.dialog = Some(Dialog::Menu(Menu {
            is_help,
            area: text_area(typed, false),
            at: 0,
        }));
    }

    pub(super) fn on_menu_key(&mut self, mut menu: Menu, key: KeyEvent) {
        let choices = choices(&menu, self);
        match key.code {
            // Reading the help decides nothing.
            KeyCode::Enter if menu.is_help => return,
            KeyCode::Char('q' | '?') if menu.is_help && menu.area.is_empty() => return,
            KeyCode::Enter if menu.area.is_empty() && menu.at == 0 => return,
            KeyCode::Enter => {
                return match choices.get(menu.at) {
                    Some((action, argument)) if !action.takes_text && !argument.is_empty() => {
                        self.refuse(format!(
                            "{} takes nothing after its name: it acts on what is selected or marked",
                            action.name
                        ));
                    }
                    Some((action, argument)) if action.scope.holds(self) => {
                        (action.run)(self, argument)
                    }
                    Some((action, _)) => self.refuse(format!(
                        "{} does not apply to what is on screen",
                        action.name
                    )),
                    None => self.refuse(format!(
                        "there is no action `{}`",
                        text_of(&menu.area).trim()
                    )),
                };
            }
            _ if step_of(key) != 0 => {
                menu.at = menu
                    .at
                    .saturating_add_signed(step_of(key))
                    .min(choices.len().saturating_sub(1))
            }
            _ => menu.at *= usize::from(!menu.area.input(key)),
        }
        self.dialog = Some(Dialog::Menu(menu));
    }
}
