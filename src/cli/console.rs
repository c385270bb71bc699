//! All that a command prints or asks. Results go to stdout and the rest to stderr, and both are made safe here.

use std::{
    fmt::Display,
    io::{self, BufRead, BufWriter, IsTerminal, Read, Stdout, Write},
    path::Path,
};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    base::{id::Id, origin::variable, text},
    kind::SIZE_LIMIT,
    present::{
        self, ErrorCode,
        listing::{self, Emphasis},
    },
    review::Refusal,
    search::Hit,
};

/// A pipe may send a line that never ends.
const ANSWER_BYTES: u64 = text::MIB as u64;

/// Ways for a command to end that are not plain failures.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("{0}")]
    Usage(String),
    #[error(
        "nothing was changed, since there is no terminal to ask on. Add --yes to answer yes to this:\n{0}"
    )]
    Unconfirmed(String),
    /// It failed, and has said why.
    #[error("failed")]
    Reported,
    /// It has said how it ended, and that ending has an exit status of its own.
    #[error("ended with status {0}")]
    Exit(u8),
}

const BOLD_UNDERLINED: Emphasis = Emphasis {
    start: "\x1b[1;4m",
    end: "\x1b[0m",
};

pub struct Console {
    stdout: BufWriter<Stdout>,
    pub json: bool,
    pub yes: bool,
    /// A person is at stdin and stderr.
    pub can_ask: bool,
    /// Stdout is a terminal.
    pub is_terminal: bool,
    emphasis: Emphasis,
}

impl Console {
    pub fn of_process(json: bool, yes: bool) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let is_styled = is_terminal && variable("NO_COLOR").is_none();
        Self {
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
            json,
            yes,
            can_ask: io::stdin().is_terminal() && io::stderr().is_terminal(),
            is_terminal,
            emphasis: if is_styled {
                BOLD_UNDERLINED
            } else {
                listing::STARS
            },
        }
    }

    /// Stdout itself, for bytes that are already safe or must be exact.
    pub fn raw(&mut self) -> &mut dyn Write {
        &mut self.stdout
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.raw().flush()?)
    }

    pub fn say(&mut self, line: impl Display) -> Result<()> {
        Ok(writeln!(self.raw(), "{}", text::safe(&line.to_string()))?)
    }

    pub fn say_hit(&mut self, hit: &Hit) -> Result<()> {
        Ok(writeln!(
            self.stdout,
            "{}",
            listing::hit_text(hit, self.emphasis)
        )?)
    }

    /// A note that cannot be written is no reason to stop.
    pub fn note(&mut self, line: impl Display) {
        let _ = self.flush();
        let _ = writeln!(io::stderr(), "{}", text::safe(&line.to_string()));
    }

    /// Ends a command with a note in place of a result.
    pub fn end_with(&mut self, line: impl Display) -> Result<()> {
        self.note(line);
        Ok(())
    }

    pub fn say_json(&mut self, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)?;
        Ok(writeln!(self.raw(), "{}", text::safe_json(&json))?)
    }

    /// Prints `data` under `--json`, else lets `lines` print.
    pub fn present(
        &mut self,
        data: &impl Serialize,
        lines: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.json {
            self.say_json(data)
        } else {
            lines(self)
        }
    }

    pub fn report(&mut self, result: &(impl Serialize + Display)) -> Result<()> {
        self.present(result, |console| console.say(result))
    }

    /// Prints a line for each row, or says on stderr that there are none.
    pub fn list<T: Serialize>(
        &mut self,
        rows: &[T],
        none: &str,
        line: impl Fn(&T) -> String,
    ) -> Result<()> {
        self.present(&rows, |console| {
            if rows.is_empty() {
                console.note(none);
            }
            for row in rows {
                console.say(line(row))?;
            }
            Ok(())
        })
    }

    /// Reports on each id, and fails if any did.
    pub fn report_each<T: Serialize + Display>(
        &mut self,
        ids: &[Id],
        results: &[Result<T, Refusal>],
    ) -> Result<()> {
        self.report_each_as(ids, results, T::to_string)
    }

    /// The same, with `line` for the words.
    pub fn report_each_as<T: Serialize>(
        &mut self,
        ids: &[Id],
        results: &[Result<T, Refusal>],
        line: impl Fn(&T) -> String,
    ) -> Result<()> {
        let mut rows: Vec<Value> = Vec::new();
        for (id, result) in ids.iter().zip(results) {
            match result {
                Ok(done) if self.json => rows.push(json!(done)),
                Ok(done) => {
                    // The work is done, so a closed pipe must not hide a later failure.
                    let _ = self.say(line(done));
                }
                Err(refusal) => {
                    let message = with_remedy(refusal);
                    self.note(format!("error: {message}"));
                    rows.push(
                        json!({"id": id, "error": message, "code": ErrorCode::of_refusal(refusal)}),
                    );
                }
            }
        }
        let printed = self.present(&rows, |_| Ok(()));
        ensure!(results.iter().all(Result::is_ok), Stop::Reported);
        printed
    }

    /// Says on stderr why the command failed.
    pub fn fail(&mut self, error: &anyhow::Error, code: ErrorCode) {
        let message = present::explain(error);
        if self.json {
            self.note(text::safe_json(
                &json!({"error": message, "code": code}).to_string(),
            ));
        } else {
            self.note(format!("error: {message}"));
        }
    }

    /// Reads one line of the person's, or none at the end of input.
    pub fn read_line(&mut self, prompt: &str) -> Result<Option<String>> {
        self.flush()?;
        write!(io::stderr(), "{}", text::safe(prompt))?;
        let mut line = String::new();
        let mut input = io::stdin().lock().take(ANSWER_BYTES + 1);
        let is_end = input.read_line(&mut line)? == 0;
        ensure!(
            input.limit() > 0,
            "the answer is too long: the limit for a line is {}",
            text::size(ANSWER_BYTES)
        );
        if is_end || !self.can_ask {
            writeln!(io::stderr())?;
        }
        if is_end {
            return Ok(None);
        }
        Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned()))
    }

    pub fn read_yes(&mut self, question: &str) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        let answer = self.read_line(&format!("{question} [y/N] "))?;
        let answer = answer.unwrap_or_default().to_lowercase();
        Ok(answer == "y" || answer == "yes")
    }

    /// Goes on only if the person agrees.
    pub fn confirm(&mut self, question: &str) -> Result<()> {
        ensure!(
            self.yes || self.can_ask,
            Stop::Unconfirmed(question.to_owned())
        );
        ensure!(self.read_yes(question)?, "nothing was changed");
        Ok(())
    }
}

fn with_remedy(refusal: &Refusal) -> String {
    match refusal {
        Refusal::NeedsConsent(_) => {
            format!("{refusal}. Apply it anyway with --force, revise it, or decline it")
        }
        _ => refusal.to_string(),
    }
}

/// The words as one text, or stdin if they are just `-`.
pub fn text_argument(words: &[String]) -> Result<String> {
    if words == ["-"] {
        text::read_file(Path::new("-"), SIZE_LIMIT)
    } else {
        Ok(words.join(" "))
    }
}
