//! Tells a password that a person chose from the labels, messages and rules that programs keep under the same name.

use super::{random, shape, vocabulary};

/// Words that say what is wrong with a password, or what is asked of one.
const RULE_WORDS: &str = "required invalid wrong incorrect short long weak strong common missing empty blank match \
    characters chars contain minimum maximum encrypted hashed optional expired";
/// The words that messages put around those.
const COMMON_WORDS: &str = "a an the this is are be must should does do not no too very at least most or and your please \
    enter field number correct cannot can't stored sent set never only still now in used changed reset";
/// Words by which a value names a secret instead of being one.
const SECRET_WORDS: &str = "password passphrase passwd secret credential cred cert tls auth";

pub fn starts_common_word(start: &str) -> bool {
    let mut words = COMMON_WORDS.split(' ').chain(RULE_WORDS.split(' '));
    words.any(|word| word.starts_with(start))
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
    is_translated_label(value) || is_complaint(value) || is_rule(value)
}

/// True for `Mot de passe` and `Passwort vergessen?`, but not for `Passwort1`.
fn is_translated_label(value: &str) -> bool {
    const INFLECTED: [&str; 4] = ["mots de passe", "credenzial", "credencial", "парол"];
    let is_other_script = !value.contains(|character: char| character.is_ascii_alphanumeric());
    if !value.contains(' ') && !is_other_script {
        return vocabulary::is_translation(value.trim_end_matches([':', '?']));
    }
    let lower = value.to_lowercase();
    vocabulary::has_translation(value) || INFLECTED.iter().any(|word| lower.contains(word))
}

/// True for `Too short`. Being a sentence is not enough, because a passphrase such as `Let me in` is one too.
fn is_complaint(value: &str) -> bool {
    let lower = value.to_lowercase();
    let mut words = 0;
    let mut rule_words = 0;
    let mut common_words = 0;
    for word in lower.split(' ') {
        let word = word.trim_matches(['.', ',', '!', '(', ')']);
        words += 1;
        if shape::is_listed(RULE_WORDS, word) {
            rule_words += 1;
        } else if shape::is_listed(COMMON_WORDS, word) {
            common_words += 1;
        }
    }
    words >= 2 && rule_words > 0 && (rule_words + common_words) * 2 > words
}

/// True for `required|min:8`.
fn is_rule(value: &str) -> bool {
    value.contains(['|', ':', ','])
        && value
            .split(['|', ':', ','])
            .any(|part| matches!(part, "required" | "nullable" | "sometimes" | "min" | "max"))
}
