//! Credentials in HTTP headers, in the user part of URLs, and in `curl -u` and its like.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;

use super::{LOOK, looks, run_end};

type Reader = fn(&str, Range<usize>) -> Option<Range<usize>>;

const CUES: [(&str, Reader); 15] = [
    ("://", url_user),
    ("Bearer ", header),
    ("bearer ", header),
    ("BEARER ", header),
    ("Basic ", header),
    ("basic ", header),
    ("oken ", authorization),
    (": Bot ", authorization),
    (" -u ", user_flag),
    (" --user ", user_flag),
    (" --user=", user_flag),
    (" -p", password_flag),
    ("redis-cli -a ", word),
    ("Cookie: ", cookies),
    ("cookie: ", cookies),
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static FINDER: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(CUES.map(|cue| cue.0)).expect("the cues are few"));
    let mut covered = 0;
    for cue in FINDER.find_iter(text) {
        if let Some(secret) = (cue.end() >= covered)
            .then(|| CUES[cue.pattern()].1(text, cue.range()))
            .flatten()
        {
            covered = secret.end;
            found.push(secret);
        }
    }
}

fn is_unquoted(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`<>\\".contains(&byte)
}

/// The start of the line before `at`, in lower case.
fn line_before(text: &str, at: usize) -> String {
    let window = &text.as_bytes()[at.saturating_sub(LOOK)..at];
    String::from_utf8_lossy(
        window
            .rsplit(|byte| *byte == b'\n')
            .next()
            .unwrap_or_default(),
    )
    .to_lowercase()
}

fn url_user(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let address = &text[cue.end..run_end(text, cue.end, 4 * LOOK, is_unquoted)];
    let first = address.find('@')?;
    // A password may hold `@` and then `?` or `,`, so those end the address only after something like a host.
    let ends_host = |(at, mark): &(usize, &str)| {
        let host = address[..*at].rsplit('@').next().unwrap_or_default();
        *at > first && (*mark == "/" || host.contains(['.', ':']) || host == "localhost")
    };
    let host_end = address
        .match_indices(['/', '?', ','])
        .find(ends_host)
        .map_or(address.len(), |(at, _)| at);
    let user = &address[..address[..host_end].rfind('@')?];
    match user.split_once(':') {
        // `host:8080/@scope` and `host/a:b@c` hold no password.
        Some((name, _)) if name.contains(['/', '?', '[']) => None,
        Some((_, password))
            if password
                .split_once(['/', '?'])
                .is_some_and(|(port, _)| port.parse::<u16>().is_ok()) =>
        {
            None
        }
        Some((name, password)) if !looks::is_placeholder(password) => {
            let is_token = looks::is_random(name, 20);
            Some(cue.end + if is_token { 0 } else { name.len() + 1 }..cue.end + user.len())
        }
        Some((name, _)) => looks::is_random(name, 20).then(|| cue.end..cue.end + name.len()),
        None => (!user.contains(['/', '?']) && looks::is_random(user, 20))
            .then(|| cue.end..cue.end + user.len()),
    }
}

fn header(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    authorization(text, cue.clone()).or_else(|| {
        let is_basic = text[cue.clone()].eq_ignore_ascii_case("basic ");
        let secret = credential(text, cue.end, 16)?;
        let value = &text[secret.clone()];
        let is_encoded = value.len().is_multiple_of(4)
            && value.bytes().all(looks::is_base64)
            && value[1..].contains(char::is_uppercase);
        (!is_basic || is_encoded).then_some(secret)
    })
}

fn authorization(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let secret = credential(text, cue.end, 8)?;
    line_before(text, cue.start)
        .contains("authorization")
        .then_some(secret)
}

fn credential(text: &str, start: usize, length: usize) -> Option<Range<usize>> {
    let start = run_end(text, start, 8, |byte| byte == b' ');
    let look =
        text[start..run_end(text, start, LOOK, looks::is_token)].trim_end_matches(['.', ':']);
    looks::is_random(look, length).then(|| {
        start
            ..start
                + text[start..run_end(text, start, usize::MAX, looks::is_token)]
                    .trim_end_matches('.')
                    .len()
    })
}

/// One shell word, without its quotes.
fn word(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let range = match text.as_bytes().get(cue.end)? {
        quote @ (b'"' | b'\'') => {
            cue.end + 1..run_end(text, cue.end + 1, LOOK, |byte| {
                byte != *quote && byte != b'\n'
            })
        }
        _ => cue.end..run_end(text, cue.end, LOOK, is_unquoted),
    };
    (range.len() >= 4 && !looks::is_placeholder(&text[range.clone()])).then_some(range)
}

fn user_flag(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let pair = word(text, cue.clone())?;
    let (name, password) = text[pair.clone()].split_once(':')?;
    let is_secret =
        !looks::is_placeholder(password) && line_before(text, cue.start).contains("curl");
    is_secret.then(|| pair.start + name.len() + 1..pair.end)
}

fn password_flag(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let line = line_before(text, cue.start);
    if text[cue.end..].starts_with(' ') {
        let takes_password = line.ends_with("sshpass") || line.contains("docker login");
        return takes_password
            .then(|| word(text, cue.start..cue.end + 1))
            .flatten();
    }
    let is_client = line
        .split([' ', '/', '`'])
        .any(|word| matches!(word, "mysql" | "mysqldump" | "mysqladmin" | "mariadb"));
    is_client.then(|| word(text, cue)).flatten()
}

fn cookies(text: &str, cue: Range<usize>) -> Option<Range<usize>> {
    let end = run_end(text, cue.end, 16 * LOOK, |byte| {
        is_unquoted(byte) || byte == b' '
    });
    let mut values = text[cue.end..end]
        .split(';')
        .filter_map(|pair| pair.split_once('='));
    values
        .any(|(name, value)| !name.trim().contains(' ') && looks::is_random(value, 16))
        .then_some(cue.end..end)
}
