//! Passwords that follow a program's short option, as in `curl -u` and `mysql -p`.

use std::ops::Range;

use super::{
    scan::{WINDOW, is_unquoted, line_before, run_end},
    shape,
};

/// The shell word at `start`, without its quotes, unless it is too short or a placeholder.
pub fn argument(text: &str, start: usize) -> Option<Range<usize>> {
    let range = match text.as_bytes().get(start)? {
        quote @ (b'"' | b'\'') => {
            start + 1..run_end(text, start + 1, WINDOW, |byte| {
                byte != *quote && byte != b'\n'
            })
        }
        _ => start..run_end(text, start, WINDOW, is_unquoted),
    };
    if range.len() < 4 || shape::is_placeholder(&text[range.clone()]) {
        return None;
    }
    Some(range)
}

pub fn after_user_option(text: &str, option: Range<usize>) -> Option<Range<usize>> {
    let pair = argument(text, option.end)?;
    let (name, password) = text[pair.clone()].split_once(':')?;
    let line = line_before(text, option.start).to_lowercase();
    if shape::is_placeholder(password) || !line.contains("curl") {
        return None;
    }
    Some(pair.start + name.len() + 1..pair.end)
}

pub fn after_password_option(text: &str, option: Range<usize>) -> Option<Range<usize>> {
    let line = line_before(text, option.start).to_lowercase();
    if text[option.end..].starts_with(' ') {
        if line.ends_with("sshpass") || line.contains("docker login") {
            return argument(text, option.end + 1);
        }
        return None;
    }
    let is_mysql = line
        .split([' ', '/', '`'])
        .any(|word| matches!(word, "mysql" | "mysqldump" | "mysqladmin" | "mariadb"));
    if is_mysql {
        argument(text, option.end)
    } else {
        None
    }
}
