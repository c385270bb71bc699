//! Seeing which programs a line of shell from the settings runs. The shell itself does the running.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::{origin, text};

/// Programs that run the rest of their arguments as a command, each with its options that take a value.
const WRAPPERS: &[(&str, &[&str])] = &[
    ("bunx", &["-p", "--package"]),
    ("command", &[]),
    ("env", &["-C", "--chdir", "-P", "-u", "--unset"]),
    ("exec", &["-a"]),
    ("nice", &["-n", "--adjustment"]),
    ("nohup", &[]),
    ("npx", &["-p", "--package"]),
    ("stdbuf", &["-e", "-i", "-o"]),
    ("time", &["-f", "--format", "-o", "--output"]),
    ("timeout", &["-k", "--kill-after", "-s", "--signal"]),
];

/// Words of the shell that a command follows.
const KEYWORDS: &[&str] = &[
    "!", "{", "do", "elif", "else", "if", "then", "until", "while",
];

/// Words that the shell acts on itself, so no program need have that name.
const BUILT_IN: &[&str] = &[
    ".", ":", "[", "[[", "}", "alias", "case", "cd", "command", "declare", "done", "echo", "esac",
    "eval", "exec", "exit", "export", "false", "fi", "for", "function", "hash", "kill", "printf",
    "pwd", "read", "readonly", "set", "shopt", "source", "test", "time", "trap", "true", "type",
    "ulimit", "umask", "unset", "wait",
];

const SHELLS: &[&str] = &["bash", "dash", "ksh", "sh", "zsh"];

#[derive(Clone, Debug)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// The bytes of the line at which it starts and ends.
    pub start: usize,
    pub end: usize,
}

/// One program with its arguments, such as the `claude -p` of `FOO=1 nice claude -p | tee log`.
#[derive(Debug)]
pub struct Invocation {
    pub program: Word,
    pub arguments: Vec<Word>,
    /// The quotation mark that an added argument can have, which inside `sh -c '…'` is the other one.
    pub free_quote: char,
}

impl Invocation {
    /// The program without its folder, or a package without its scope and version.
    pub fn name(&self) -> &str {
        let name = origin::project_name(&self.program.text);
        name.split('@').next().unwrap_or(name)
    }

    /// The name to call it by: a shell's script, else the program.
    pub fn label(&self) -> &str {
        match self.arguments.first() {
            Some(script) if self.is_shell() && !script.text.starts_with(['-', '<']) => {
                origin::project_name(&script.text)
            }
            _ => self.name(),
        }
    }

    pub fn is_built_in(&self) -> bool {
        BUILT_IN.contains(&self.program.text.as_str())
    }

    /// Whether this byte of the line lies in the program or its arguments.
    pub fn covers(&self, byte: usize) -> bool {
        let last = self.arguments.last().unwrap_or(&self.program);
        (self.program.start..last.end).contains(&byte)
    }

    fn is_shell(&self) -> bool {
        SHELLS.contains(&self.name())
    }

    /// What `sh -c '…'` runs, if that stands in the line just as the inner shell gets it.
    fn inside_shell(&self, line: &str) -> Option<Vec<Self>> {
        if !self.is_shell() {
            return None;
        }
        let mut arguments = self.arguments.iter();
        arguments.find(|word| {
            word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains('c')
        })?;
        let script = arguments.next()?;
        let written = &line[script.start..script.end];
        let free_quote = if written == format!("'{}'", script.text) {
            '"'
        } else if written == format!("\"{}\"", script.text) {
            '\''
        } else {
            return None;
        };
        let mut inner = Vec::new();
        for mut words in simple_commands(&script.text) {
            for word in &mut words {
                word.start += script.start + 1;
                word.end += script.start + 1;
            }
            inner.extend(invocation(words, free_quote));
        }
        Some(inner)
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
    let mut all = Vec::new();
    for words in simple_commands(line) {
        if let Some(outer) = invocation(words, '\'') {
            match outer.inside_shell(line) {
                Some(inner) => all.extend(inner),
                None => all.push(outer),
            }
        }
    }
    all
}

/// A program of the line's first pipeline that is not in `path`. Where only the shell could tell, there is none.
pub fn missing_program(line: &str, path: &str, folder: &Path) -> Option<String> {
    if line.contains("PATH=") || line.contains("()") {
        return None;
    }
    let mut previous_end = None;
    for words in simple_commands(line) {
        // A later command may never run, or may find what an earlier one has set up.
        if let Some(end) = previous_end
            && line[end..words.first()?.start].trim() != "|"
        {
            break;
        }
        previous_end = Some(words.last()?.end);
        for name in needed_programs(words) {
            let is_plain = !name.contains(['$', '`', '<', '>', '#', '*', '?'])
                && !BUILT_IN.contains(&name.as_str())
                && !KEYWORDS.contains(&name.as_str());
            if is_plain && which::which_in(origin::expand_tilde(&name), Some(path), folder).is_err()
            {
                return Some(name);
            }
        }
    }
    None
}

/// The command's first program, and the one that this runs if it is a wrapper.
fn needed_programs(words: Vec<Word>) -> Vec<String> {
    let Some(first) = words.iter().find(|word| !is_assignment(word)) else {
        return Vec::new();
    };
    let mut programs = vec![first.text.clone()];
    let looks_elsewhere = words.iter().any(|word| {
        let name = origin::project_name(&word.text);
        matches!(name, "bunx" | "npx" | "command" | "-C" | "-P" | "-S")
            || word.text.starts_with("--chdir")
            || KEYWORDS.contains(&name)
    });
    if !looks_elsewhere && let Some(wrapped) = invocation(words, '\'') {
        programs.push(wrapped.program.text);
    }
    programs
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
pub fn simple_commands(line: &str) -> Vec<Vec<Word>> {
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
                start: token.start(),
                end: token.end(),
            });
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

fn invocation(words: Vec<Word>, free_quote: char) -> Option<Invocation> {
    let mut words = words.into_iter();
    let mut options_with_value: &[&str] = &[];
    while let Some(word) = words.next() {
        let text = word.text.as_str();
        let name = origin::project_name(text);
        // Such as the `-y` of `npx`, or the `60` of `timeout`.
        let is_option = text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        if options_with_value.contains(&text) {
            words.next();
        } else if let Some((_, options)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
            options_with_value = options;
        } else if !is_option && !is_assignment(&word) && !KEYWORDS.contains(&text) {
            return Some(Invocation {
                program: word,
                arguments: words.collect(),
                free_quote,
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
