//! Tells a password that a person chose from the labels, messages and rules that programs keep under the same name.

use super::{random, shape, vocabulary};

/// Words that say what is wrong with a password, or what is asked of one.
const RULE_WORDS: &str = "required invalid wrong incorrect short long weak strong common missing empty blank match \
    characters chars contain minimum maximum encrypted hashed optional expired";
/// The words that messages put around those.
const COMMON_WORDS: &str = "a an the this is are be must should does do not no too very at least most or and your please \
    enter field number correct cannot can't stored sent set never only still now in used changed reset";
/// Words by which a value names a password instead of being one.
const PASSWORD_WORDS: &str = "password passphrase passwd";
/// Words that people put in a passphrase, and programs do not put in a label.
const PERSONAL_WORDS: &str = "my our i me super top";
/// How a message starts that is shown after its field's name, as in `is too short`.
const VERBS: &str = "is are must should cannot can't does doesn't has";
/// Words in the name of a secret that is stored elsewhere.
const STORED_WORDS: &str = "credential cred cert tls auth";

pub fn starts_common_word(start: &str) -> bool {
    let mut words = COMMON_WORDS.split(' ').chain(RULE_WORDS.split(' '));
    words.any(|word| word.starts_with(start))
}

/// True if one of the value's words is in the list, in the singular or the plural.
fn mentions(list: &str, value: &str) -> bool {
    shape::words(value)
        .iter()
        .map(|word| word.to_lowercase())
        .any(|word| {
            shape::is_listed(list, &word) || shape::is_listed(list, word.trim_end_matches('s'))
        })
}

fn is_name(value: &str) -> bool {
    !value.contains(' ') && shape::is_words(value) && !value.contains(char::is_numeric)
}

/// Labels and messages are written to be shown. People seldom trouble to start a passphrase with a capital.
fn is_for_display(value: &str) -> bool {
    !value.starts_with(char::is_lowercase)
}

fn is_personal(value: &str) -> bool {
    value
        .split(' ')
        .any(|word| shape::is_listed(PERSONAL_WORDS, &word.to_lowercase()))
}

/// True for `postgres-credentials` and `web-tls`.
pub fn names_stored_secret(value: &str) -> bool {
    is_name(value) && mentions(STORED_WORDS, value)
}

/// True for a value that speaks of a secret, such as `Enter your password`, but not for `my secret phrase`.
pub fn names_secret(value: &str) -> bool {
    if !value.contains(' ') {
        return is_name(value) && (mentions(PASSWORD_WORDS, value) || mentions("secret", value));
    }
    if is_personal(value) {
        return false;
    }
    let describes =
        is_for_display(value) || value.starts_with("the ") || value.starts_with("your ");
    mentions(PASSWORD_WORDS, value) || (describes && mentions("secret credential", value))
}

/// True for a label, a message or a validation rule.
pub fn is_about_password(value: &str) -> bool {
    if value.split(' ').any(|word| random::is_generated(word, 12)) {
        return false;
    }
    if names_secret(value) {
        return true;
    }
    let first_word = value.split(' ').next().unwrap_or_default();
    if !is_for_display(value) && !shape::is_listed(VERBS, first_word) {
        return is_rule(value);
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
