//! Tags as people write them: `[a, b]`, `a, b`, `a b` or `#a #b`.

use super::front_matter::{Property, without_quotes};

const SEPARATORS: [char; 4] = [',', ';', '，', '、'];

/// The tags of a property, or None if its value is no text and no list of texts.
pub fn of(property: &Property) -> Option<Vec<String>> {
    let mut tags = Vec::new();
    match (&property.list, &property.text) {
        (Some(items), _) => {
            for item in items {
                add_item(&mut tags, without_comment(item));
            }
        }
        (None, Some(text)) if text.starts_with('{') => return None,
        (None, Some(text)) if property.is_quoted && is_one_phrase(text) => {
            add_item(&mut tags, text)
        }
        (None, Some(text)) => {
            for item in split(without_comment(text)) {
                add_item(&mut tags, item);
            }
        }
        (None, None) => return None,
    }
    Some(tags)
}

fn is_one_phrase(text: &str) -> bool {
    !text.contains(SEPARATORS) && !text.starts_with('[') && !text.contains(" #")
}

/// The value up to a `#` that stands alone.
pub fn without_comment(value: &str) -> &str {
    if value.starts_with("# ") {
        return "";
    }
    match value.split_once(" # ") {
        Some((before, _comment)) => before.trim_end(),
        None => value,
    }
}

/// Spaces separate tags only where nothing else does, as in Jekyll.
fn split(line: &str) -> Vec<&str> {
    if line.starts_with('[') {
        return line.split([',', '[', ']']).collect();
    }
    if line.contains(SEPARATORS) {
        return line.split(SEPARATORS).collect();
    }
    if line.starts_with(['"', '\'']) {
        return line.split(['"', '\'']).collect();
    }
    line.split_whitespace().collect()
}

/// Obsidian shows a tag as `#a` and a link as `[[a]]`. The marks are no part of the name.
fn add_item(tags: &mut Vec<String>, item: &str) {
    let mut item = without_quotes(item.trim());
    if let Some(opened) = item.strip_prefix("[[")
        && let Some(linked) = opened.strip_suffix("]]")
    {
        item = linked;
    }
    match item.strip_prefix('#') {
        Some(marked) => tags.extend(marked.split(" #").map(str::to_owned)),
        None if item.is_empty() => {}
        None => tags.push(item.to_owned()),
    }
}
