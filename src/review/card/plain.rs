//! A card as plain lines, for `show` and `review --plain`.

use std::fmt;

use super::{Card, Part, Text};
use crate::review::diff::{self, Side};

impl Text {
    /// A short value reads better as `old → new` than as a diff.
    pub fn short_change(&self) -> Option<(&str, &str)> {
        let is_short =
            |text: &str| text.len() <= 40 && !text.contains('\n') && text.split(' ').count() <= 1;
        let old = self
            .old
            .as_deref()
            .filter(|old| is_short(old) && is_short(&self.new))?;
        Some(
            [old, &self.new]
                .map(|text| if text.is_empty() { "(none)" } else { text })
                .into(),
        )
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.short_change(), &self.old) {
            (Some((old, new)), _) => write!(formatter, "{old} → {new}"),
            (_, None) => formatter.write_str(&self.new),
            (_, Some(old)) => {
                diff::words(old, &self.new)
                    .into_iter()
                    .try_for_each(|(side, text)| match side {
                        Side::Both => formatter.write_str(text),
                        Side::Old => write!(formatter, "[-{text}-]"),
                        Side::New => write!(formatter, "{{+{text}+}}"),
                    })
            }
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.label_width();
        writeln!(formatter, "{}", self.header)?;
        for part in &self.parts {
            match part {
                Part::Title(Text {
                    old: Some(old),
                    new,
                }) => writeln!(formatter, "{old} → {new}")?,
                Part::Title(title) => writeln!(formatter, "{title}")?,
                Part::Warning(warning) => writeln!(formatter, "! {warning}")?,
                Part::Heading(heading) => writeln!(formatter, "\n{heading}:")?,
                Part::Markdown(body) | Part::Verbatim(body) => {
                    writeln!(formatter, "\n{}\n", body.to_string().trim_end())?
                }

                Part::Rows(rows) => {
                    for (label, value) in rows {
                        writeln!(
                            formatter,
                            "  {label:width$}{}",
                            value
                                .to_string()
                                .replace('\n', &format!("\n  {:width$}", ""))
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}
