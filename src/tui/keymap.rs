//! The keys in force: the table's own, with the user's in place of those that they remap.

use anyhow::{Context, Result, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{
    actions::{ACTIONS, Action},
    state::App,
};
use crate::base::{config::Config, origin};

const NAMED: [(&str, KeyCode); 16] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

#[derive(Clone, Debug)]
struct Key {
    name: String,
    /// Shift is in the character itself.
    press: (KeyCode, KeyModifiers),
}

/// The keys of each action, in the order of the table.
pub struct Keymap(Vec<(&'static Action, Vec<Key>)>);

fn parse(name: &str) -> Result<Key> {
    let (mut rest, mut modifiers) = (name, KeyModifiers::NONE);
    for (prefix, modifier) in [("ctrl", KeyModifiers::CONTROL), ("alt", KeyModifiers::ALT)] {
        let starts = rest
            .get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        if let Some(key) = rest
            .get(prefix.len()..)
            .and_then(|after| after.strip_prefix(['-', '+']))
            .filter(|_| starts)
        {
            (rest, modifiers) = (key, modifiers | modifier);
        }
    }
    let named = NAMED
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(rest))
        .map(|(_, code)| *code);
    let function = rest
        .strip_prefix(['f', 'F'])
        .and_then(|number| number.parse().ok())
        .map(KeyCode::F);
    let code = match rest.parse::<char>() {
        Ok(letter) if modifiers.contains(KeyModifiers::CONTROL) => {
            Some(KeyCode::Char(letter.to_ascii_lowercase()))
        }
        Ok(letter) => Some(KeyCode::Char(letter)),
        Err(_) => named.or(function),
    };
    let code = code.with_context(|| {
        format!("`{name}` is not a key; write one such as a, G, ctrl-s, enter or f2")
    })?;
    Ok(Key {
        name: name.to_owned(),
        press: (code, modifiers),
    })
}

impl Keymap {
    pub fn new(config: &Config) -> Result<Self> {
        let defaults = ACTIONS.iter().map(|action| {
            Ok((
                action,
                action.keys.split(' ').map(parse).collect::<Result<_>>()?,
            ))
        });
        let mut map = Self(defaults.collect::<Result<_>>()?);
        for (name, keys) in &config.keys {
            map.remap(name, keys.names(), config)
                .with_context(|| format!("keys.{name} in {}", origin::tilde(&config.file)))?;
        }
        Ok(map)
    }

    /// A key that the user gives to one action is taken from those that had it by default.
    fn remap(&mut self, name: &str, names: &[String], config: &Config) -> Result<()> {
        let keys: Vec<Key> = names
            .iter()
            .map(|name| parse(name))
            .collect::<Result<_>>()?;
        if ACTIONS.iter().all(|action| action.name != name) {
            bail!("there is no such action; ? on the screen lists them");
        }
        for (action, own) in &mut self.0 {
            if action.name == name {
                own.clone_from(&keys);
            } else if !config.keys.contains_key(action.name) {
                own.retain(|key| keys.iter().all(|taken| taken.press != key.press));
            }
        }
        Ok(())
    }

    fn usable_with(&self, press: (KeyCode, KeyModifiers), app: &App) -> Option<&'static Action> {
        let found = self.0.iter().find(|(action, keys)| {
            keys.iter().any(|key| key.press == press) && action.scope.holds(app)
        });
        found.map(|(action, _)| *action)
    }

    pub fn action_for(&self, key: KeyEvent, app: &App) -> Option<&'static Action> {
        self.usable_with((key.code, key.modifiers - KeyModifiers::SHIFT), app)
    }

    pub fn keys_of(&self, name: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(action, _)| action.name == name)
            .flat_map(|(_, keys)| keys)
            .map(|key| key.name.as_str())
            .collect()
    }

    /// The way to run an action, for a sentence: its first key, else its name in the palette.
    pub fn key_of(&self, name: &str) -> String {
        self.keys_of(name)
            .first()
            .map_or_else(|| format!(":{name}"), |key| (*key).to_owned())
    }

    /// The key and word of each hint whose key does that now.
    pub fn hints(&self, app: &App) -> Vec<(&str, &'static str)> {
        let works = |action: &Action, key: &&Key| {
            self.usable_with(key.press, app)
                .is_some_and(|usable| usable.name == action.name)
        };
        let hinted = self.0.iter().filter(|(action, _)| !action.hint.is_empty());
        hinted
            .filter_map(|(action, keys)| {
                Some((
                    keys.iter().find(|key| works(action, key))?.name.as_str(),
                    action.hint,
                ))
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::ACTIONS;

    #[test]
    fn the_manual_lists_every_action_with_its_keys() {
        let manual = include_str!("../../docs/keys.md");
        for action in ACTIONS {
            let keys: Vec<String> = action
                .keys
                .split(' ')
                .map(|key| format!("`{key}`"))
                .collect();
            let row = format!("| {} | {} | {} |", keys.join(" "), action.name, action.help);
            assert!(manual.contains(&row), "docs/keys.md lacks: {row}");
        }
    }
}
