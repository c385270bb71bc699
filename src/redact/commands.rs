//! Passwords that follow a program's short option, as in `curl -u` and `mysql -p`.

use std::ops::Range;

use super::{
    random,
    scan::{WINDOW, is_unquoted, run_end, run_start},
    shape,
};

/// Programs, and the option after which each takes a password as a word of its own.
const PASSWORD_OPTIONS: [(&str, &str); 4] = [
    (
        "-p",
        "sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell",
    ),
    (
        "-P",
        "sqlcmd bcp isql zip unzip mosquitto_pub mosquitto_sub ipmitool",
    ),
    ("-a", "redis-cli valkey-cli"),
    (
        "-w",
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password",
    ),
];
/// Programs that take the password joined to `-p`.
const JOINED: &str = "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za rar unrar";
/// Programs that take `user:password` after an option.
const PAIRED: &str = "curl http https xh";

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for dash in memchr::memchr_iter(b'-', text.as_bytes()) {
        let starts_option = text[..dash].ends_with([' ', '\t']);
        if starts_option
            && matches!(
                text.as_bytes().get(dash + 1),
                Some(b'-' | b'A'..=b'Z' | b'a'..=b'z')
            )
        {
            found.extend(after_option(text, dash));
        }
    }
}

/// The password after the option whose dash is at `dash`.
fn after_option(text: &str, dash: usize) -> Option<Range<usize>> {
    let option_end = run_end(text, dash, 16, |byte| {
        byte.is_ascii_alphabetic() || byte == b'-'
    });
    let option = &text[dash..option_end];
    let has_argument = text[option_end..].starts_with([' ', '=']);
    let is_short = !option.starts_with("--");
    let takes_pair = matches!(option, "--user" | "--proxy-user" | "--auth" | "-a" | "-U")
        || (is_short && option.ends_with('u'));
    if has_argument
        && takes_pair
        && let Some(password) = after_user(text, dash, option_end + 1)
    {
        return Some(password);
    }
    if has_argument && option.len() == 2 {
        return after_password_option(text, dash..option_end);
    }
    if option.starts_with("-u") {
        return after_user(text, dash, dash + 2);
    }
    if option.starts_with("-p") && runs(command_before(text, dash), JOINED) {
        let password = argument(text, dash + 2)?;
        let is_other_option = matches!(
            &text[password.clone()],
            "rint" | "rint0" | "rintf" | "rune" | "erm"
        );
        return (!is_other_option).then_some(password);
    }
    None
}

fn after_password_option(text: &str, option: Range<usize>) -> Option<Range<usize>> {
    let flag = &text[option.clone()];
    if !matches!(flag, "-p" | "-P" | "-a" | "-w" | "-k" | "-t") {
        return None;
    }
    let password = argument(text, option.end + 1)?;
    let value = &text[password.clone()];
    let command = command_before(text, option.start);
    if PASSWORD_OPTIONS
        .iter()
        .any(|(own, programs)| *own == flag && runs(command, programs))
    {
        // In `sshpass -p … ssh -p 2222` the second is a port.
        let is_port = value.parse::<u16>().is_ok() && command.contains(" ssh");
        return (!is_port && !value.starts_with("--")).then_some(password);
    }
    // Any other program's is known by its looks. A hash may be a commit or a container, unless a user is named too.
    let names_user = runs(command, "-u -U --user --username");
    let is_secret = is_generated_argument(value)
        && (random::is_scrambled(value) || (names_user && flag != "-t"));
    (is_secret && !value.contains(':')).then_some(password)
}

/// The password in the `user:password` at `start`.
fn after_user(text: &str, dash: usize, start: usize) -> Option<Range<usize>> {
    let pair = argument(text, start)?;
    let (user, password) = text[pair.clone()].split_once([':', '%', ','])?;
    // Some services take their key in place of the user.
    if random::is_generated(user, 20) && password.len() <= 1 {
        return Some(pair.start..pair.start + user.len());
    }
    let is_chosen = !shape::is_placeholder(password) && runs(command_before(text, dash), PAIRED);
    let is_secret = is_chosen || is_generated_argument(password);
    (is_secret && !password.starts_with("//")).then_some(pair.start + user.len() + 1..pair.end)
}

/// Brackets are left out, because a manual's synopsis and code that builds a command are thick with them.
fn is_generated_argument(word: &str) -> bool {
    random::is_generated(word, 10) && !word.contains(['[', ')'])
}

/// The words of the command before `at`: back to the last pipe, `&&`, `;` or line break that no backslash continues.
fn command_before(text: &str, at: usize) -> &str {
    let window = &text[run_start(text, at, WINDOW, |_| true)..at];
    let mut quote = None;
    let mut start = 0;
    for (index, character) in window.char_indices() {
        match character {
            '\n' if !window[..index].trim_end_matches('\r').ends_with('\\') => {
                start = index + 1;
                quote = None;
            }
            '"' | '\'' if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(character),
            '|' | '&' | ';' if quote.is_none() && window[index + 1..].starts_with(' ') => {
                start = index + 1
            }
            _ => {}
        }
    }
    &window[start..]
}

/// Whether the command names one of the programs, which are separated by spaces.
fn runs(command: &str, programs: &str) -> bool {
    command
        .split([' ', '\t', '/', '`', '(', '"', '\''])
        .any(|word| !word.is_empty() && shape::is_listed(programs, word))
}

/// The shell word at `start`, without its quotes, unless it is too short or a placeholder.
fn argument(text: &str, start: usize) -> Option<Range<usize>> {
    let range = match text.as_bytes().get(start)? {
        quote @ (b'"' | b'\'') => {
            start + 1..run_end(text, start + 1, WINDOW, |byte| {
                byte != *quote && byte != b'\n'
            })
        }
        _ => start..run_end(text, start, WINDOW, is_unquoted),
    };
    let word = &text[range.clone()];
    if word.len() < 4 || (shape::is_placeholder(word) && !random::is_scrambled(word)) {
        return None;
    }
    Some(range)
}
