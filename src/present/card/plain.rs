//! A card as plain lines, for `show` and `review --plain`.

use std::fmt::{Display, Formatter, Result};

use super::{Card, Part, Text};
use crate::present::diff::{self, Side};

impl Text {
    /// The old and the new value, where each is one short word. That reads better as `old → new` than as a diff.
    pub fn short_change(&self) -> Option<(&str, &str)> {
        let old = self.old.as_deref()?;
        if is_short_word(old) && is_short_word(&self.new) {
            Some((or_none(old), or_none(&self.new)))
        } else {
            None
        }
    }
}

fn is_short_word(text: &str) -> bool {
    text.len() <= 40 && !text.contains([' ', '\n'])
}

fn or_none(text: &str) -> &str {
    if text.is_empty() { "(none)" } else { text }
}

impl Display for Text {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let Some(old) = &self.old else {
            return out.write_str(&self.new);
        };
        if let Some((old, new)) = self.short_change() {
            return write!(out, "{old} → {new}");
        }
        for (side, text) in diff::words(old, &self.new) {
            match side {
                Side::Both => out.write_str(text)?,
                Side::Old => write!(out, "[-{text}-]")?,
                Side::New => write!(out, "{{+{text}+}}")?,
            }
        }
        Ok(())
    }
}

impl Display for Card {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let width = self.label_width();
        let next_line = format!("\n  {:width$}", "");
        writeln!(out, "{}", self.header)?;
        for part in &self.parts {
            match part {
                Part::Title(Text {
                    old: Some(old),
                    new,
                }) => writeln!(out, "{old} → {new}")?,
                Part::Title(title) => writeln!(out, "{title}")?,
                Part::Warning(warning) => writeln!(out, "! {warning}")?,
                Part::Heading(heading) => writeln!(out, "\n{heading}:")?,
                Part::Markdown(body) | Part::Verbatim(body) => {
                    writeln!(out, "\n{}\n", body.to_string().trim_end())?;
                }
                Part::Rows(rows) => {
                    for row in rows {
                        let value = row.value.to_string().replace('\n', &next_line);
                        writeln!(out, "  {:width$}{value}", row.label)?;
                    }
                }
            }
        }
        Ok(())
    }
}
