//! Whether the value under a secret's name is a secret, or code, prose or a placeholder.

use super::{known, message, name::NameKind, random, shape, weak};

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

/// A token that a person made up.
fn is_one_long_word(value: &str) -> bool {
    let is_word = value.len() >= 12 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_word && !known::is_harmless(value) && !shape::is_placeholder(value)
}

/// A made-up token that says what it is, such as `dev-token-12345`.
fn calls_itself_token(value: &str) -> bool {
    random::is_numbered_phrase(value)
        && ["token", "secret", "key"]
            .iter()
            .any(|word| value.contains(word))
}

/// What a person would choose where the name leaves doubt. A class's name, such as `BCryptPasswordEncoder2`, is not.
fn is_weak_token(value: &str) -> bool {
    let is_class = value.starts_with(char::is_uppercase)
        && shape::words(value).len() >= 3
        && shape::is_words(value);
    let is_made_up = is_one_long_word(value) && value.contains(char::is_numeric);
    (is_made_up && !is_class) || is_disguised_word(value) || calls_itself_token(value)
}

/// A password such as `p@ssw0rd!`, which is too short and too readable to count as generated.
fn is_disguised_word(value: &str) -> bool {
    value.contains(char::is_numeric)
        && value.contains(char::is_lowercase)
        && !value.contains(['(', '[', '<', ':', '|', '/', '.', '\\'])
        && !shape::is_bundled_name(value)
        && (random::evidence(value) >= 0 || !value.contains(['-', '_']))
        && random::is_opaque(value, 8)
}

pub fn is_quoted_secret(kind: NameKind, syntax: Syntax, value: &str) -> bool {
    let is_made_up = || is_one_long_word(value) && value.contains(char::is_numeric);
    match kind {
        _ if syntax == Syntax::Prose => is_bare_secret(kind, syntax, value, ""),
        NameKind::Password => random::is_scrambled(value) || is_chosen_password(syntax, value),
        NameKind::Token if syntax == Syntax::Literal && weak::is_literal_token(value) => true,
        NameKind::Token => random::is_opaque(value, 8) || is_made_up() || weak::is_token(value),
        NameKind::Ambiguous => random::is_generated(value, 8) || is_weak_token(value),
        NameKind::Key | NameKind::Parameter => random::is_generated(value, 16),
    }
}

/// Anything may be a password, except what is known to be something else.
fn is_chosen_password(syntax: Syntax, value: &str) -> bool {
    let is_code_between_strings = value.starts_with([' ', ',', ')', ';']) || value.ends_with(' ');
    // An environment variable or an option holds no messages or translations.
    let is_message = match syntax {
        Syntax::Literal => {
            message::names_secret(value) && !value.split(' ').any(random::is_scrambled)
        }
        _ => message::is_about_password(value),
    };
    let is_version = syntax != Syntax::Literal && known::is_dependency_version(value);
    value.len() >= 4
        && !is_code_between_strings
        && !is_message
        && !is_version
        && !known::is_clear_location(value)
        && !shape::is_placeholder(value)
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
    let is_function =
        name.chars().all(char::is_alphabetic) || (is_open && !name.contains(char::is_uppercase));
    let is_whole = rest.is_empty() || rest.starts_with([',', ')', ']', '}', ';', '=', '|', '+']);
    let is_marked = is_member || is_constant || plain.len() < value.len();
    ["this.", "self."]
        .iter()
        .any(|owner| plain.starts_with(owner))
        || matches!(value, "String!" | "String?" | "string?")
        || known::is_pattern(value)
        || (is_applied && (is_name || is_member || is_function))
        || (is_name && is_whole && is_marked && !name.is_empty())
}

pub fn is_bare_secret(kind: NameKind, syntax: Syntax, value: &str, rest_of_line: &str) -> bool {
    if value.len() < 4 {
        return false;
    }
    let is_general = matches!(kind, NameKind::Key | NameKind::Parameter);
    if !is_general
        && syntax != Syntax::Prose
        && random::is_scrambled(value)
        && !known::is_harmless(value)
    {
        return true;
    }
    let is_clear = matches!(kind, NameKind::Password | NameKind::Token);
    if is_clear && syntax != Syntax::Prose && shape::is_spelled_with_dollar(value) {
        return true;
    }
    let may_be_code = syntax != Syntax::Literal || value.contains(['(', '[']);
    let is_expansion = value.starts_with(['$', '{', '[']) && !random::is_generated(value, 12);
    if (may_be_code && is_code(value, rest_of_line))
        || is_expansion
        || known::is_clear_location(value)
        || shape::is_placeholder(value)
    {
        return false;
    }
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let is_made_up = match syntax {
        Syntax::Literal => is_one_long_word(value),
        Syntax::Tight => has_digit && ends_line(rest_of_line) && is_one_long_word(value),
        Syntax::Equals | Syntax::Prose => false,
    };
    let is_operand = syntax != Syntax::Literal && rest_of_line.starts_with([',', ';', ')', '=']);
    let is_setting =
        syntax == Syntax::Literal || (syntax == Syntax::Tight && ends_line(rest_of_line));
    let min_length = if has_digit { 8 } else { 16 };
    match kind {
        NameKind::Password => is_bare_password(syntax, value, rest_of_line),
        // In prose only a generated value counts, and `nearby` finds that.
        _ if syntax == Syntax::Prose => false,
        NameKind::Token if is_operand => random::is_generated(value, min_length),
        NameKind::Token if syntax == Syntax::Literal && weak::is_literal_token(value) => true,
        NameKind::Token if is_setting && weak::is_token(value) => true,
        NameKind::Token => is_made_up || random::is_opaque(value, min_length),
        NameKind::Ambiguous => {
            random::is_generated(value, min_length)
                || (is_made_up && syntax == Syntax::Literal)
                || (is_setting && is_weak_token(value))
        }
        NameKind::Key | NameKind::Parameter => random::is_generated(value, 16),
    }
}

fn ends_line(rest_of_line: &str) -> bool {
    rest_of_line.is_empty() || rest_of_line.starts_with('#')
}

fn is_bare_password(syntax: Syntax, value: &str, rest_of_line: &str) -> bool {
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    if syntax != Syntax::Literal && known::is_dependency_version(value) {
        return false;
    }
    if syntax == Syntax::Prose {
        let is_compound = value.split(['-', '_']).skip(1).any(|word| {
            word.len() >= 4 && !word.contains(char::is_numeric) && shape::is_words(word)
        });
        return has_digit
            && random::is_opaque(value, 8)
            && !is_compound
            && !shape::is_number(value.trim_start_matches('('))
            && !value.contains(['/', ':']);
    }
    if syntax == Syntax::Literal {
        return has_digit || is_chosen_password(syntax, value);
    }
    let is_generic_type = rest_of_line.starts_with('<') && shape::is_words(value);
    if is_generic_type
        || value.len() < 6
        || (!value.is_ascii() && !has_digit)
        || message::is_about_password(value)
    {
        return false;
    }
    if shape::is_number(value) {
        let is_date = value.split(['.', '-']).count() == 3;
        return ends_line(rest_of_line)
            && (is_date || value.bytes().all(|byte| byte.is_ascii_digit()));
    }
    if !shape::is_words(value) {
        return true;
    }
    if has_digit {
        let is_argument = rest_of_line.starts_with([',', ';', ')']);
        return !is_argument;
    }
    let is_long_word = value.len() >= 8 && !value.contains(char::is_uppercase);
    syntax == Syntax::Tight && ends_line(rest_of_line) && is_long_word
}
