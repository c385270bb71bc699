//! Generated values in a table's column that has a secret's name at its head.

use std::ops::Range;

use super::{
    name::{self, Name, NameKind},
    random,
    scan::{line_after, line_before},
};

const SEPARATORS: [char; 3] = ['|', ',', '\t'];

/// The secrets under a name in Markdown, CSV or a database's output.
pub fn column(text: &str, name: &Name) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    if matches!(name.kind, NameKind::Key | NameKind::Parameter) {
        return secrets;
    }
    let left = line_before(text, name.range.start);
    let right = line_after(text, name.range.end);
    let Some(separator) = separator(left, right) else {
        return secrets;
    };
    let index = left.matches(separator).count();
    let separators = index + right.matches(separator).count();
    let mut line_end = name.range.end + right.len();
    // A rule may stand under the head, and a row may have no secret.
    let mut rows_without = 0;
    while rows_without < 3 && text[line_end..].starts_with('\n') {
        let row = line_after(text, line_end + 1);
        rows_without += 1;
        if row.matches(separator).count() == separators {
            let mut start = line_end + 1;
            for cell in row.split(separator).take(index) {
                start += cell.len() + 1;
            }
            let cell = row.split(separator).nth(index).unwrap_or_default();
            let value = cell.trim_matches(is_padding);
            let min_length = if random::is_hex(value) { 16 } else { 10 };
            // Another head starts another table.
            if name::kind(value).is_some() {
                break;
            }
            if random::is_generated(value, min_length) && !value.contains(['(', '{', ':']) {
                start += cell.len() - cell.trim_start_matches(is_padding).len();
                secrets.push(start..start + value.len());
                rows_without = 0;
            }
        }
        line_end += 1 + row.len();
    }
    secrets
}

fn is_padding(character: char) -> bool {
    matches!(character, ' ' | '"' | '`' | '\r')
}

/// The separator of the table, if the name between `left` and `right` fills a cell.
fn separator(left: &str, right: &str) -> Option<char> {
    let previous = left.trim_end_matches(is_padding).chars().next_back();
    let next = right.trim_start_matches(is_padding).chars().next();
    let separator = match (previous, next) {
        (Some(previous), Some(next)) if previous == next => next,
        (Some(only), None) => only,
        // In code, a list has an item and a comma on each line.
        (None, Some(only)) if right.contains(char::is_alphabetic) => only,
        _ => return None,
    };
    SEPARATORS.contains(&separator).then_some(separator)
}
