//! Text without a terminal's colour codes, which `grep` and its like put in the middle of names.

use std::ops::Range;

use super::scan::run_end;

const CODE_START: &str = "\x1b[";

pub struct Uncoloured {
    pub text: String,
    cuts: Vec<Cut>,
}

/// A place where a code was taken out.
struct Cut {
    /// Where it is in the uncoloured text.
    at: usize,
    /// How many bytes have been taken out, up to and including this code.
    removed: usize,
}

impl Uncoloured {
    /// Gives nothing for text that has no codes.
    pub fn of(coloured: &str) -> Option<Self> {
        memchr::memchr(0x1b, coloured.as_bytes())?;
        let mut text = String::with_capacity(coloured.len());
        let mut cuts = Vec::new();
        let mut copied = 0;
        for (start, _) in coloured.match_indices(CODE_START) {
            let letter = run_end(coloured, start + CODE_START.len(), 32, |byte| {
                byte.is_ascii_digit() || byte == b';'
            });
            if coloured[letter..].starts_with(['m', 'K']) {
                text.push_str(&coloured[copied..start]);
                copied = letter + 1;
                cuts.push(Cut {
                    at: text.len(),
                    removed: copied - text.len(),
                });
            }
        }
        text.push_str(&coloured[copied..]);
        Some(Self { text, cuts })
    }

    /// Where a range of the uncoloured text lies in the coloured one.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let removed_by = |cuts: usize| self.cuts[..cuts].last().map_or(0, |cut| cut.removed);
        let before_start = self.cuts.partition_point(|cut| cut.at <= range.start);
        let before_end = self.cuts.partition_point(|cut| cut.at < range.end);
        range.start + removed_by(before_start)..range.end + removed_by(before_end)
    }
}
