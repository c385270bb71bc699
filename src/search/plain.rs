//! Takes the marks of Markdown out of a snippet.
//!
//! A snippet may be cut from code, where `__init__`, `a*b*c` and `<T>` are no marks. So all is kept but the marks that
//! code seldom imitates.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag};

use super::Highlighter;

/// A mark that holds a match, as a link's address may, is kept.
pub fn without_marks(markdown: &str, highlighter: &Highlighter) -> String {
    if !markdown.contains(['#', '`', '*', '[']) {
        return markdown.to_owned();
    }
    let mut marks = Vec::new();
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let source = &markdown[range.clone()];
        let Some(content) = content_of(&event, source) else {
            continue;
        };
        let (opening, closing) = (&source[..content.start], &source[content.end..]);
        if highlighter.ranges(opening).is_empty() && highlighter.ranges(closing).is_empty() {
            marks.push(range.start..range.start + content.start);
            marks.push(range.start + content.end..range.end);
        }
    }
    marks.sort_by_key(|mark| mark.start);

    let mut plain = String::new();
    let mut position = 0;
    for mark in marks {
        plain.push_str(&markdown[position..mark.start.max(position)]);
        position = position.max(mark.end);
    }
    plain + &markdown[position..]
}

/// The part of an element's source that stands between its marks.
fn content_of(event: &Event, source: &str) -> Option<Range<usize>> {
    let leading = |mark: char| source.len() - source.trim_start_matches(mark).len();
    let content = match event {
        Event::Code(_) => leading('`')..source.trim_end_matches('`').len(),
        // A single `#` may begin a comment.
        Event::Start(Tag::Heading { level, .. }) if *level != HeadingLevel::H1 => {
            leading('#')..source.len()
        }
        Event::Start(Tag::Strong) if source.starts_with("**") && source.ends_with("**") => {
            2..source.len() - 2
        }
        Event::Start(Tag::Link {
            link_type: LinkType::Inline,
            dest_url,
            ..
        }) if dest_url.contains(['/', '#']) => 1..source.rfind("](")?,
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
            let first_line_end = source.find('\n').unwrap_or(source.len());
            let code = source.strip_suffix("```").unwrap_or(source);
            first_line_end..code.len().max(first_line_end)
        }
        _ => return None,
    };
    source.get(content.clone()).map(|_| content)
}
