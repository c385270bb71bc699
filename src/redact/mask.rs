//! Masks: numbered markers, such as `[REDACTED-1]`, whose secrets stay in memory so that they can be put back.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    ops::Range,
    sync::LazyLock,
};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::{Captures, Match, Regex};

use super::{MARKER, PASSES};
use crate::base::text::pattern;

const MASK_START: &str = "[REDACTED-";

/// A shorter value turns up in ordinary words.
const SHORTEST_REPEAT: usize = 6;

static MASK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[REDACTED-[0-9]+\]"));

/// What each mask of a text stands for.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets(HashMap<String, String>);

/// A text with a mask in place of each secret. Redacting it changes nothing.
pub struct Masked {
    pub text: String,
    pub secrets: Secrets,
    /// The number after that of its last mask.
    pub next_number: usize,
}

impl Masked {
    pub fn new(original: &str) -> Self {
        Self::numbered_from(original, 1)
    }

    pub fn numbered_from(original: &str, first_number: usize) -> Self {
        let taken: HashSet<&str> = masks(original).map(|mask| mask.as_str()).collect();
        let mut next_number = first_number;
        let mut new_mask = || loop {
            let mask = format!("{MASK_START}{next_number}]");
            next_number += 1;
            if !taken.contains(mask.as_str()) {
                return mask;
            }
        };
        let mut text = original.to_owned();
        let mut secrets = Secrets::default();
        for _ in 0..PASSES {
            let found = super::find(&text);
            if found.is_empty() {
                break;
            }
            let mut masked = String::with_capacity(text.len());
            let mut copied = 0;
            for secret in found {
                let mask = new_mask();
                masked.push_str(&text[copied..secret.start]);
                masked.push_str(&mask);
                copied = secret.end;
                // A later pass may find a secret that takes in an earlier mask.
                let value = secrets.put_back(&text[secret]);
                secrets.0.insert(mask, value);
            }
            text = masked + &text[copied..];
        }
        Self {
            text: secrets.mask_repeats(&text),
            secrets,
            next_number,
        }
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, mask: &str) -> Option<&str> {
        self.0.get(mask).map(String::as_str)
    }

    /// The text with a mask wherever one of these secrets stands bare, where no rule would know it for one.
    pub fn mask_repeats(&self, text: &str) -> String {
        let mut long: Vec<(&String, &String)> = self
            .0
            .iter()
            .filter(|(_, secret)| secret.len() >= SHORTEST_REPEAT)
            .collect();
        if long.is_empty() {
            return text.to_owned();
        }
        long.sort();
        let (own_masks, secrets): (Vec<&String>, Vec<&String>) = long.into_iter().unzip();
        let Ok(finder) = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(secrets)
        else {
            return text.to_owned();
        };
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for mask in masks(text) {
            masked.push_str(&finder.replace_all(&text[copied..mask.start()], &own_masks));
            masked.push_str(mask.as_str());
            copied = mask.end();
        }
        masked + &finder.replace_all(&text[copied..], &own_masks)
    }

    /// Whether a shell would run part of one. Behind a mask, the person would approve that unseen.
    pub fn hide_a_command(&self) -> bool {
        self.0
            .values()
            .any(|secret| secret.contains("$(") || secret.matches('`').count() > 1)
    }

    /// The text with each of these secrets in place of its mask.
    pub fn put_back(&self, masked: &str) -> String {
        let secret = |mask: &Captures| self.get(&mask[0]).unwrap_or(&mask[0]).to_owned();
        MASK.replace_all(masked, secret).into_owned()
    }
}

/// It gives only their number, so that no log or panic can print one.
impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Secrets({})", self.0.len())
    }
}

pub fn masks(text: &str) -> impl Iterator<Item = Match<'_>> {
    let matches = may_hold_masks(text).then(|| MASK.find_iter(text));
    matches.into_iter().flatten()
}

pub fn masks_as_markers(text: &str) -> String {
    MASK.replace_all(text, MARKER).into_owned()
}

/// A quick look, which spares most texts the pattern.
pub(super) fn may_hold_masks(text: &str) -> bool {
    text.contains(MASK_START)
}

/// Runs `find` as if each mask were a plain marker, which the rules all know to leave alone.
pub(super) fn find_around_masks(
    text: &str,
    find: impl FnOnce(&str) -> Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    struct Shift {
        /// Where a marker ends.
        at: usize,
        /// How much longer the masks are, up to and including this one.
        by: usize,
    }
    let mut shifts = Vec::new();
    let mut by = 0;
    for mask in masks(text) {
        by += mask.len() - MARKER.len();
        let at = mask.end() - by;
        shifts.push(Shift { at, by });
    }
    let original = |offset: usize| {
        let passed = shifts.partition_point(|shift| shift.at <= offset);
        offset + shifts[..passed].last().map_or(0, |shift| shift.by)
    };
    let found = find(&masks_as_markers(text)).into_iter();
    found
        .map(|secret| original(secret.start)..original(secret.end))
        .collect()
}
