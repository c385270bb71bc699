//! Tells a password that a person chose from the labels, messages and rules that programs keep under the same name.

use super::{random, shape, vocabulary};

/// Words that messages about passwords are made of, and passphrases seldom.
const COMMON_WORDS: &str = "a an the is are be must should not no too at least or and your please enter required invalid \
    wrong incorrect correct short long weak strong missing empty blank match characters contain number minimum chars cannot can't stored sent set \
    never only still now in used encrypted hashed optional expired changed reset";
/// Words by which a value names a secret instead of being one.
const SECRET_WORDS: &str = "password passphrase passwd secret credential cred cert tls auth";

pub fn starts_common_word(start: &str) -> bool {
    COMMON_WORDS.split(' ').any(|word| word.starts_with(start))
}

/// True for a value that speaks of a secret, such as `Enter your password` or `postgres-credentials`.
pub fn names_secret(value: &str) -> bool {
    let is_secret_word =
        |word: &&str| shape::is_listed(SECRET_WORDS, word.to_lowercase().trim_end_matches('s'));
    let is_name = || shape::is_words(value) && !value.contains(char::is_numeric);
    shape::words(value).iter().any(is_secret_word) && (value.contains(' ') || is_name())
}

/// True for a label, a message, a validation rule or the name of a stored secret.
pub fn is_about_password(value: &str) -> bool {
    if value.split(' ').any(|word| random::is_generated(word, 12)) {
        return false;
    }
    if names_secret(value) {
        return true;
    }
    let is_other_script =
        !value.contains(|character: char| character.is_ascii_alphanumeric()) && !value.is_ascii();
    is_other_script
        || vocabulary::is_translation(value.trim_end_matches([':', '?']))
        || is_sentence(value)
        || is_rule(value)
}

fn is_sentence(value: &str) -> bool {
    let words: Vec<&str> = value.split(' ').collect();
    if words.len() < 2 {
        return false;
    }
    let lower = value.to_lowercase();
    let common = lower
        .split(' ')
        .filter(|word| *word != "correct" && shape::is_listed(COMMON_WORDS, word))
        .count();
    if common * 3 >= words.len() || vocabulary::has_translation(value) {
        return true;
    }
    let is_capitalised = value.starts_with(char::is_uppercase);
    let is_short_label = words.len() <= 3
        && !value.contains(char::is_numeric)
        && !words[1].starts_with(char::is_uppercase);
    is_capitalised && (is_short_label || value.ends_with(['.', '?']) || !value.is_ascii())
}

/// True for `required|min:8`.
fn is_rule(value: &str) -> bool {
    value.contains(['|', ':', ','])
        && value
            .split(['|', ':', ','])
            .any(|part| matches!(part, "required" | "nullable" | "sometimes" | "min" | "max"))
}
