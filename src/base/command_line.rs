//! Seeing which programs a line of shell from the settings runs. The shell itself does the running.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::{origin, text};

/// Programs that run the rest of their arguments as a command.
const WRAPPERS: &[&str] = &[
    "bunx", "command", "env", "exec", "nice", "nohup", "npx", "stdbuf", "time", "timeout",
];

/// Words that the shell acts on itself, so no program need have that name.
const BUILT_IN: &[&str] = &[
    "!", ".", ":", "{", "case", "cd", "command", "eval", "exec", "exit", "export", "for", "if",
    "read", "set", "source", "time", "trap", "ulimit", "umask", "unset", "until", "while",
];

#[derive(Clone, Debug)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// The byte of the line at which it ends.
    pub end: usize,
}

/// One program with its arguments, such as the `claude -p` of `FOO=1 nice claude -p | tee log`.
#[derive(Debug)]
pub struct Invocation {
    pub program: Word,
    pub arguments: Vec<Word>,
}

impl Invocation {
    /// The program without its folder, or a package without its scope and version.
    pub fn name(&self) -> &str {
        let name = origin::project_name(&self.program.text);
        name.split('@').next().unwrap_or(name)
    }

    /// Whether one of these flags is given, alone or as `--flag=value`.
    pub fn has_any(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|argument| {
            let name = argument.text.split('=').next().unwrap_or_default();
            flags.contains(&name)
        })
    }
}

pub fn invocations(line: &str) -> Vec<Invocation> {
    simple_commands(line)
        .into_iter()
        .filter_map(invocation)
        .collect()
}

/// The program that the line starts with, if it is not in `path`. Where only the shell could tell, there is none.
pub fn missing_program(line: &str, path: &str, folder: &Path) -> Option<String> {
    let words = simple_commands(line).into_iter().next()?;
    let first = words.into_iter().find(|word| !is_assignment(word))?.text;
    if BUILT_IN.contains(&first.as_str()) || first.contains(['$', '`']) || line.contains("PATH=") {
        return None;
    }
    match which::which_in(origin::expand_tilde(&first), Some(path), folder) {
        Ok(_) => None,
        Err(_) => Some(first),
    }
}

/// The names of the variables that the line expands.
pub fn variables(line: &str) -> Vec<String> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?-u)\$\{?([A-Za-z_]\w*)"));
    REFERENCE
        .captures_iter(line)
        .map(|found| found[1].to_owned())
        .collect()
}

/// The words of each command between `;`, `|`, `&&` and the like.
fn simple_commands(line: &str) -> Vec<Vec<Word>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?s)(?<separator>[;&|()\n])|\\\n|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^ \t\n;&|()'"\\])+"#,
        )
    });
    let mut commands = Vec::new();
    let mut words = Vec::new();
    for found in TOKEN.captures_iter(line) {
        let token = found.get_match();
        if found.name("separator").is_some() {
            commands.push(std::mem::take(&mut words));
        } else if token.as_str() != "\\\n" {
            words.push(Word {
                text: shlex::Shlex::new(token.as_str()).collect(),
                end: token.end(),
            });
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

fn invocation(words: Vec<Word>) -> Option<Invocation> {
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let is_wrapper = WRAPPERS.contains(&origin::project_name(&word.text));
        // Such as the `-n 5` of `nice`, or the `60` of `timeout`.
        let is_option = word
            .text
            .starts_with(|first: char| first == '-' || first.is_ascii_digit());
        if word.text == "-u" {
            // It is followed by a name for `env` to unset.
            words.next();
        } else if !is_wrapper && !is_option && !is_assignment(&word) {
            return Some(Invocation {
                program: word,
                arguments: words.collect(),
            });
        }
    }
    None
}

fn is_assignment(word: &Word) -> bool {
    match word.text.split_once('=') {
        Some((name, _)) => !name.contains('/'),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::invocations;

    #[test]
    fn programs_are_told_from_their_arguments_and_wrappers() {
        let cases: [(&str, &[&str]); 7] = [
            ("claude -p", &["claude"]),
            (
                "A='b c' env -u X nice -n 5 '/my bin/claude' -p",
                &["claude"],
            ),
            (
                "cd x && timeout 60s pi -p 2>&1|tee log",
                &["cd", "pi", "tee"],
            ),
            ("llm -m claude 'a; pi -p'", &["llm"]),
            ("npx -y @openai/codex@latest exec", &["codex"]),
            ("A=1 \\\n claude \"$(cat)\"", &["claude"]),
            ("", &[]),
        ];
        for (line, expected) in cases {
            let found = invocations(line);
            let names: Vec<&str> = found.iter().map(|found| found.name()).collect();
            assert_eq!(names, expected, "{line}");
        }
    }
}
