//! The keys in force: the table's own, with the user's in place of those that they remap.

use anyhow::{Context, Result, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{
    ACTIONS, Action, Entry, LibraryAction, PaneId, Rank, ScreenAction, Situation, TextAction,
};
use crate::{
    base::{config::Config, origin},
    kind::QuickKey,
};

const NAMED_KEYS: [(&str, KeyCode); 16] = [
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

/// A key with its modifiers. Shift is in the character itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Chord {
    code: KeyCode,
    modifiers: KeyModifiers,
}

#[derive(Clone, Debug)]
struct Key {
    /// As the table or the user wrote it.
    name: String,
    chord: Chord,
}

struct Binding {
    entry: &'static Entry,
    keys: Vec<Key>,
}

/// A key and its word in the hint line.
pub struct Hint<'a> {
    pub key: &'a str,
    pub word: &'static str,
    pub rank: Rank,
}

impl<'a> Hint<'a> {
    /// Hints of which the earlier ones matter more.
    pub fn in_order(pairs: Vec<(&'a str, &'static str)>) -> Vec<Self> {
        let rank = Rank::First;
        pairs
            .into_iter()
            .map(|(key, word)| Self { key, word, rank })
            .collect()
    }
}

impl Chord {
    fn of(key: KeyEvent) -> Self {
        Self {
            code: key.code,
            modifiers: key.modifiers - KeyModifiers::SHIFT,
        }
    }
}

/// One binding for each action, in the order of the table.
pub struct Keymap(Vec<Binding>);

impl Keymap {
    pub fn new(config: &Config) -> Result<Self> {
        let mut keymap = Self(Vec::new());
        for entry in ACTIONS {
            let keys = parse_keys(entry.default_keys)?;
            keymap.0.push(Binding { entry, keys });
        }
        for (action, keys) in &config.keys {
            keymap
                .remap(action, keys.names(), config)
                .with_context(|| format!("keys.{action} in {}", origin::tilde(&config.file)))?;
        }
        Ok(keymap)
    }

    /// A key that the user gives to one action is taken from those that had it by default.
    fn remap(&mut self, action: &str, key_names: &[String], config: &Config) -> Result<()> {
        let keys = parse_keys(key_names)?;
        ensure!(
            ACTIONS.iter().any(|entry| entry.name == action),
            "there is no such action; ? on the screen lists them"
        );
        for binding in &mut self.0 {
            if binding.entry.name == action {
                binding.keys.clone_from(&keys);
            } else if !config.keys.contains_key(binding.entry.name) {
                binding
                    .keys
                    .retain(|own| keys.iter().all(|taken| taken.chord != own.chord));
            }
        }
        Ok(())
    }

    /// What a key does now.
    pub fn lookup(&self, key: KeyEvent, situation: &Situation) -> Option<&'static Entry> {
        self.lookup_chord(Chord::of(key), situation)
    }

    /// The action that a key with none here was most likely pressed for: one of the focused pane, if it has any.
    pub fn unusable(&self, key: KeyEvent, situation: &Situation) -> Option<&'static Entry> {
        let chord = Chord::of(key);
        let mut found = None;
        for Binding { entry, keys } in &self.0 {
            if !keys.iter().any(|key| key.chord == chord) {
                continue;
            }
            if entry.scope.pane() == Some(situation.focus) {
                return Some(entry);
            }
            found = found.or(Some(*entry));
        }
        found
    }

    fn lookup_chord(&self, chord: Chord, situation: &Situation) -> Option<&'static Entry> {
        for binding in &self.0 {
            if binding.entry.scope.holds(situation)
                && binding.keys.iter().any(|key| key.chord == chord)
            {
                return Some(binding.entry);
            }
        }
        None
    }

    fn binding(&self, action: Action) -> Option<&Binding> {
        self.0.iter().find(|binding| binding.entry.action == action)
    }

    /// Whether the key is one of the action's, usable here or not.
    pub fn is_key_of(&self, action: Action, key: KeyEvent) -> bool {
        let chord = Chord::of(key);
        self.binding(action)
            .is_some_and(|binding| binding.keys.iter().any(|own| own.chord == chord))
    }

    pub fn keys_of(&self, action: Action) -> Vec<&str> {
        match self.binding(action) {
            Some(binding) => binding.keys.iter().map(|key| key.name.as_str()).collect(),
            None => Vec::new(),
        }
    }

    /// The way to run an action, for a sentence: its first key, else its name in the palette.
    pub fn key_of(&self, action: Action) -> String {
        let Some(binding) = self.binding(action) else {
            return String::new();
        };
        match binding.keys.first() {
            Some(key) => key.name.clone(),
            None => format!(":{}", binding.entry.name),
        }
    }

    /// The key and the word of each hint whose key does that now.
    pub fn hints(&self, situation: &Situation) -> Vec<Hint<'_>> {
        let mut hints = Vec::new();
        for binding in &self.0 {
            let Some(word) = hint_word(binding.entry, situation) else {
                continue;
            };
            let runs_it = |key: &&Key| {
                let found = self.lookup_chord(key.chord, situation);
                found.is_some_and(|entry| entry.action == binding.entry.action)
            };
            if let Some(key) = binding.keys.iter().find(runs_it) {
                hints.push(Hint {
                    key: &key.name,
                    word,
                    rank: hint_rank(binding.entry, situation),
                });
            }
        }
        hints
    }

    /// The two keys that work while the last writes are waited for.
    pub fn hints_while_quitting(&self) -> Vec<(&str, &'static str)> {
        let mut hints = Vec::new();
        for (action, word) in [
            (ScreenAction::Back, "stay"),
            (ScreenAction::Quit, "quit without saving"),
        ] {
            if let Some(key) = self.keys_of(Action::Screen(action)).first() {
                hints.push((*key, word));
            }
        }
        hints
    }
}

/// On a change, taking it back matters more than quitting, to which the help also leads.
fn hint_rank(entry: &Entry, situation: &Situation) -> Rank {
    let can_take_back = situation.is_on_change && situation.focus == PaneId::Drafts;
    match entry.action {
        Action::Text(TextAction::Revert) if can_take_back => Rank::First,
        Action::Screen(ScreenAction::Quit) if can_take_back => Rank::Third,
        _ => entry.rank,
    }
}

/// A quick key is named for what it would do to the selected item.
fn hint_word(entry: &Entry, situation: &Situation) -> Option<&'static str> {
    let word = entry.hint?;
    let key = match entry.action {
        Action::Library(LibraryAction::Open | LibraryAction::TickHit)
            if situation.view.is_some() =>
        {
            return None;
        }
        Action::Library(LibraryAction::TickHit) => QuickKey::Tick,
        Action::Library(LibraryAction::Quick(key)) => key,
        _ => return Some(word),
    };
    Some(situation.quick_edit(key)?.label)
}

/// A key as `config.toml` would name it. Shift by itself and its like have no name.
pub fn key_name(key: KeyEvent) -> Option<String> {
    let named = NAMED_KEYS.iter().find(|(_, code)| *code == key.code);
    let mut name = match (named, key.code) {
        (Some((name, _)), _) => (*name).to_owned(),
        (None, KeyCode::Char(character)) => character.to_string(),
        (None, KeyCode::F(number)) => format!("f{number}"),
        (None, _) => return None,
    };
    if key.modifiers.contains(KeyModifiers::ALT) {
        name.insert_str(0, "alt-");
    }
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        name.insert_str(0, "ctrl-");
    }
    Some(name)
}

fn parse_keys(names: &[impl AsRef<str>]) -> Result<Vec<Key>> {
    names.iter().map(|name| parse_key(name.as_ref())).collect()
}

fn parse_key(name: &str) -> Result<Key> {
    let mut rest = name;
    let mut modifiers = KeyModifiers::NONE;
    for (prefix, modifier) in [("ctrl", KeyModifiers::CONTROL), ("alt", KeyModifiers::ALT)] {
        if let Some((start, key)) = rest.split_once(['-', '+'])
            && start.eq_ignore_ascii_case(prefix)
        {
            rest = key;
            modifiers |= modifier;
        }
    }
    let code = parse_code(rest, modifiers).with_context(|| {
        format!("`{name}` is not a key; write one such as a, G, ctrl-s, enter or f2")
    })?;
    Ok(Key {
        name: name.to_owned(),
        chord: Chord { code, modifiers },
    })
}

fn parse_code(name: &str, modifiers: KeyModifiers) -> Option<KeyCode> {
    if let Ok(letter) = name.parse::<char>() {
        // A terminal cannot tell Ctrl-S from Ctrl-s.
        if modifiers.contains(KeyModifiers::CONTROL) {
            return Some(KeyCode::Char(letter.to_ascii_lowercase()));
        }
        return Some(KeyCode::Char(letter));
    }
    for (known, code) in NAMED_KEYS {
        if known.eq_ignore_ascii_case(name) {
            return Some(code);
        }
    }
    name.strip_prefix(['f', 'F'])?.parse().ok().map(KeyCode::F)
}
