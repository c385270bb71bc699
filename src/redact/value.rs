//! Whether the value under a secret's name is a secret, or code, prose or a placeholder.

use super::{name::NameKind, shape};

/// How the value is joined to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `NAME=value`, `--name value`, `?name=value`, `<name>value`: the value is literal.
    Literal,
    /// `name: value` or `name=value`, which is a setting, a type or an argument.
    Tight,
    /// `name = value`, which is a setting or code.
    Equals,
    /// `name value` and `name is value`, which is mostly prose.
    Prose,
}

const SECRET_WORDS: [&str; 4] = ["password", "passphrase", "passwd", "secret"];

fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"]
        .iter()
        .any(|start| value.starts_with(start))
        && shape::is_words(value.trim_start_matches('~'));
    is_path || value.contains("://") || value.starts_with("arn:")
}

/// A token that a person made up.
fn is_one_long_word(value: &str) -> bool {
    let is_word = value.len() >= 12 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_word && !shape::is_number(value) && !shape::is_placeholder(value)
}

pub fn is_quoted_secret(kind: NameKind, value: &str) -> bool {
    match kind {
        NameKind::Password if shape::is_scrambled(value) => true,
        _ if is_location(value) && !shape::is_scrambled(value) => false,
        NameKind::Ambiguous => shape::is_random(value, 16),
        NameKind::Token => {
            shape::is_random(value, 8)
                || (is_one_long_word(value) && value.contains(char::is_numeric))
        }
        NameKind::Password => {
            // A label, a message or another variable's name; or the code between two strings.
            let names_it = shape::words(value)
                .iter()
                .any(|word| SECRET_WORDS.contains(&word.to_lowercase().trim_end_matches('s')));
            let is_label = names_it
                && (value.contains(' ')
                    || (shape::is_words(value) && !value.contains(char::is_numeric)));
            let is_gap = value.starts_with([' ', ',', ')', ';']) || value.ends_with(' ');
            let is_version =
                value.contains('.') && shape::is_number(value.trim_start_matches(['^', '~']));
            value.len() >= 4 && !is_version && !is_label && !is_gap && !shape::is_placeholder(value)
        }
    }
}

/// True for a name or a number that more code follows with no space, as in `token:n},s)=>{`.
pub fn is_minified(value: &str) -> bool {
    let (head, rest) = value.split_at(
        value
            .find([',', ';', ')', '}', '|', '(', '=', '?', '&'])
            .unwrap_or(value.len()),
    );
    let is_name =
        head.len() <= 3 || shape::is_words(&head.replace(['$', '#'], "")) || shape::is_number(head);
    is_name
        && rest
            .trim_matches('=')
            .contains(['(', ')', '{', '}', ';', ':', '='])
}

/// True for a call, an index, a generic type, a member of something, a constant, a reference or a pattern.
fn is_code(value: &str, rest_of_line: &str) -> bool {
    let plain = value.trim_start_matches([
        '&', '*', '!', '(', '$', '@', '-', '+', '[', '{', ':', '~', '%', '.',
    ]);
    let name_end = plain
        .find(|character: char| !character.is_alphanumeric() && !"_.:->?$".contains(character));
    let (name, rest) = plain.split_at(name_end.unwrap_or(plain.len()));
    let is_member = ["::", "->", ".", "_"]
        .iter()
        .any(|joint| name.contains(joint));
    let is_constant = shape::is_constant(name)
        && (is_member || (name.len() < 12 && !name.contains(char::is_numeric)));
    let is_snake_case = name.contains('_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_name = name.is_empty()
        || is_snake_case
        || is_constant
        || name.contains("::")
        || shape::is_words(&name.replace(['?', '$'], ""));
    // A generated password may hold a bracket too, but it seldom closes it, and has odder company.
    let arguments = rest.strip_prefix('!').unwrap_or(rest);
    let closes = [arguments, rest_of_line]
        .iter()
        .any(|part| part.contains([')', ']', '}']));
    let is_open =
        arguments.ends_with(['(', '[', '{']) || rest_of_line.ends_with([',', '(', '[', '{']);
    let is_applied = arguments.starts_with(['(', '[', '{'])
        && (closes || is_open)
        && !arguments.contains(['#', '^', '~', '@']);
    let is_whole = rest.is_empty() || rest.starts_with([',', ')', ']', '}', ';', '=', '|', '+']);
    let is_marked = is_member || is_constant || plain.len() < value.len();
    ["this.", "self."]
        .iter()
        .any(|owner| plain.starts_with(owner))
        || is_pattern(value)
        || (is_applied && (is_name || is_member || name.chars().all(char::is_alphabetic)))
        || (is_name && is_whole && is_marked && !name.is_empty())
}

fn is_pattern(value: &str) -> bool {
    value.starts_with(['[', '(', '/', '^'])
        && ["]+", "]*", "]{"]
            .iter()
            .any(|repeat| value.contains(repeat))
}

pub fn is_bare_secret(kind: NameKind, syntax: Syntax, value: &str, rest_of_line: &str) -> bool {
    if kind != NameKind::Ambiguous && syntax != Syntax::Prose && shape::is_scrambled(value) {
        return true;
    }
    let is_expression =
        (syntax != Syntax::Literal || value.contains(['(', '['])) && is_code(value, rest_of_line);
    if is_expression
        || is_location(value)
        || shape::is_placeholder(value)
        || value.starts_with(['$', '{', '[']) && !shape::is_random(value, 12)
    {
        return false;
    }
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let ends_line = rest_of_line.is_empty() || rest_of_line.starts_with('#');
    let is_generic = rest_of_line.starts_with('<') && shape::is_words(value);
    match (kind, syntax) {
        (NameKind::Password, Syntax::Prose) => {
            has_digit && shape::is_random(value, 8) && !value.contains(['/', ':'])
        }
        (_, Syntax::Prose) => {
            has_digit && shape::is_random(value, 20) && value.bytes().all(shape::is_token)
        }
        (NameKind::Ambiguous, _) => shape::is_random(value, 16),
        (NameKind::Token, Syntax::Literal) if is_one_long_word(value) => true,
        (NameKind::Token, Syntax::Tight) if has_digit && ends_line && is_one_long_word(value) => {
            true
        }
        (NameKind::Token, _) => shape::is_random(value, if has_digit { 8 } else { 16 }),
        (NameKind::Password, Syntax::Literal) => {
            has_digit && value.len() >= 4 || is_quoted_secret(kind, value)
        }
        (NameKind::Password, _)
            if is_generic || value.len() < 6 || !value.is_ascii() && !has_digit =>
        {
            false
        }
        (NameKind::Password, _) if shape::is_number(value) => {
            ends_line && value.bytes().all(|byte| byte.is_ascii_digit())
        }
        (NameKind::Password, _) if !shape::is_words(value) => true,
        (NameKind::Password, _) if has_digit => !rest_of_line.starts_with([',', ';', ')']),
        (NameKind::Password, _) => {
            let is_plain = value.len() >= 8 && !value.contains(char::is_uppercase);
            syntax == Syntax::Tight && ends_line && is_plain && is_quoted_secret(kind, value)
        }
    }
}
