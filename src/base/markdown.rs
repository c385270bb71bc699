//! Small questions about a Markdown text. Answers are pieces of the text as it was written.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::text;

/// Only this much of a text is parsed to find how it opens.
const OPENING_BYTES: usize = 4096;

/// The words of the top-level heading that the text opens with.
pub fn opening_heading(markdown: &str) -> Option<&str> {
    let opening = text::head(markdown, OPENING_BYTES);
    let mut events = Parser::new(opening).into_offset_iter();
    let (Event::Start(Tag::Heading { level, .. }), _) = events.next()? else {
        return None;
    };
    if level != HeadingLevel::H1 {
        return None;
    }
    heading_words(opening, &mut events)
}

/// Takes the events of a heading that has just started, and gives what stands between its marks.
fn heading_words<'a>(
    markdown: &'a str,
    events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>,
) -> Option<&'a str> {
    let mut words: Option<Range<usize>> = None;
    for (event, range) in events {
        if matches!(event, Event::End(TagEnd::Heading(_))) {
            break;
        }
        words.get_or_insert(range.clone()).end = range.end;
    }
    markdown.get(words?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_heading_at_the_top_opens_a_text() {
        for (markdown, heading) in [
            ("# `a` and *b*\ntext", Some("`a` and *b*")),
            ("\n\nTitle\n=====\n", Some("Title")),
            ("  # C# notes #\n", Some("C# notes")),
            ("#tag\n", None),
            ("#\ntext", None),
            ("## Part\n", None),
            ("    # a comment\n", None),
            ("text\n\n# Later\n", None),
        ] {
            assert_eq!(opening_heading(markdown), heading, "{markdown:?}");
        }
    }
}
