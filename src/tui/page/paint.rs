//! Decides how each byte of one block looks, and copies it out in that way.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};
use ratatui::style::Style;

use super::styled::Styled;
use crate::{
    document::{self, Block, Document},
    tui::theme,
};

/// A longer field or step is drawn in one style.
const LONGEST_STYLED: usize = 64 * 1024;

#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    style: Style,
    is_hidden: bool,
    /// It is part of an edit, so nothing may hide it or change its style.
    is_fixed: bool,
}

/// Text that is drawn before a byte of the block and is not in the document.
struct Insert {
    before: usize,
    text: String,
    style: Style,
}

pub struct Painter<'a> {
    pub document: &'a Document,
    pub index: usize,
    pub block: &'a Block,
    /// The block is in the old document, whose bytes no overlay means.
    is_old: bool,
    /// Laid over everything, for a block that was added or removed whole.
    tint: Style,
    looks: Vec<Look>,
    /// The last first.
    inserts: Vec<Insert>,
}

impl<'a> Painter<'a> {
    pub fn new(document: &'a Document, index: usize) -> Self {
        let block = &document.blocks()[index];
        let length = if block.range.len() > LONGEST_STYLED {
            0
        } else {
            block.range.len()
        };
        Self {
            document,
            index,
            block,
            is_old: false,
            tint: Style::new(),
            looks: vec![Look::default(); length],
            inserts: Vec::new(),
        }
    }

    pub fn removed(document: &'a Document, index: usize) -> Self {
        Self {
            is_old: true,
            tint: theme::BAD,
            ..Self::new(document, index)
        }
    }

    pub fn added(document: &'a Document, index: usize) -> Self {
        Self {
            tint: theme::GOOD,
            ..Self::new(document, index)
        }
    }

    pub fn is_old(&self) -> bool {
        self.is_old
    }

    pub fn source(&self, range: Range<usize>) -> &'a str {
        &self.document.text()[range]
    }

    fn looks(&mut self, range: Range<usize>) -> impl Iterator<Item = &mut Look> {
        let start = self.block.range.start;
        let own = range.start.saturating_sub(start)
            ..range.end.saturating_sub(start).min(self.looks.len());
        self.looks
            .get_mut(own)
            .into_iter()
            .flatten()
            .filter(|look| !look.is_fixed)
    }

    pub fn style(&mut self, range: Range<usize>, style: Style) {
        for look in self.looks(range) {
            look.style = look.style.patch(style);
        }
    }

    pub fn hide(&mut self, range: Range<usize>) {
        for look in self.looks(range) {
            look.is_hidden = true;
        }
    }

    /// Draws `text` in place of these bytes, unless they are part of an edit.
    pub fn replace(&mut self, range: Range<usize>, text: &str, style: Style) {
        if self.looks(range.clone()).count() == range.len() {
            self.hide(range.clone());
            self.insert(range.start, text, style);
        }
    }

    pub fn mark_edit(&mut self, range: Range<usize>, style: Style) {
        for look in self.looks(range) {
            *look = Look {
                style,
                is_hidden: false,
                is_fixed: true,
            };
        }
    }

    /// Of several inserts before one byte, the earlier is drawn first.
    pub fn insert(&mut self, before: usize, text: &str, style: Style) {
        let place = self
            .inserts
            .partition_point(|insert| insert.before > before);
        let text = text.to_owned();
        self.inserts.insert(
            place,
            Insert {
                before,
                text,
                style,
            },
        );
    }

    pub fn has_insert_before(&self, offset: usize) -> bool {
        self.inserts.iter().any(|insert| insert.before == offset)
    }

    /// Styles the inline Markdown in these bytes. Only marks that are surely markup are hidden.
    pub fn mark_up(&mut self, range: Range<usize>) {
        if self.looks.is_empty() {
            return;
        }
        let source = self.source(range.clone());
        let mut open_links: Vec<(Range<usize>, usize)> = Vec::new();
        for (event, own) in Parser::new_ext(source, document::markdown_options()).into_offset_iter()
        {
            let own = range.start + own.start..range.start + own.end;
            match &event {
                Event::Start(Tag::Strong) => self.mark_up_strong(own.clone()),
                Event::Start(Tag::Emphasis) => {
                    self.style_between_marks(own.clone(), Style::new().italic())
                }
                Event::Start(Tag::Strikethrough) => {
                    self.style_between_marks(own.clone(), Style::new().crossed_out())
                }
                Event::Code(_) => self.style_between_marks(own.clone(), theme::CODE),
                Event::Start(Tag::Link {
                    link_type: LinkType::Inline,
                    ..
                }) => {
                    open_links.push((own.clone(), own.start + 1));
                    continue;
                }
                Event::End(pulldown_cmark::TagEnd::Link) => {
                    if let Some((link, words_end)) = open_links.pop_if(|(link, _)| *link == own) {
                        self.mark_up_link(link, words_end);
                    }
                }
                Event::Text(text)
                    if self.source(own.clone()).starts_with('&')
                        && **text != *self.source(own.clone()) =>
                {
                    self.replace(own.clone(), text, theme::PLAIN);
                }
                _ => {}
            }
            if let Some((_, words_end)) = open_links.last_mut() {
                *words_end = own.end.max(*words_end);
            }
        }
    }

    /// Only `**` around plain words is surely markup: `2**3**4`, `**/*.rs **/` and `__init__` are not.
    fn mark_up_strong(&mut self, span: Range<usize>) {
        let source = self.source(span.clone());
        let is_inside_word = self.document.text()[..span.start].ends_with(char::is_alphanumeric);
        self.style_between_marks(span.clone(), theme::STRONG);
        if source.starts_with("**") && !is_inside_word && !source[2..].starts_with(['/', '.']) {
            self.hide(span.start..span.start + 2);
            self.hide(span.end - 2..span.end);
        }
    }

    fn style_between_marks(&mut self, span: Range<usize>, style: Style) {
        let bytes = self.source(span.clone()).as_bytes();
        // The runs differ where one span opens or closes inside another, as in `***one* two**`.
        let both_ends = bytes.iter().zip(bytes.iter().rev()).take(bytes.len() / 2);
        let marks = both_ends
            .take_while(|(start, end)| **start == bytes[0] && **end == bytes[0])
            .count();
        self.style(span.start..span.start + marks, theme::FAINT);
        self.style(span.start + marks..span.end - marks, style);
        self.style(span.end - marks..span.end, theme::FAINT);
    }

    /// `[words](address)` is drawn as `words (address)`, unless it could be code such as `table[key](argument)`.
    fn mark_up_link(&mut self, link: Range<usize>, words_end: usize) {
        let is_after_word = self.document.text()[..link.start].ends_with(char::is_alphanumeric);
        if is_after_word || !self.document.text()[words_end..].starts_with("](") {
            return;
        }
        self.hide(link.start..link.start + 1);
        self.style(link.start + 1..words_end, theme::LINK);
        self.replace(words_end..words_end + 1, " ", theme::PLAIN);
        self.style(words_end + 1..link.end, theme::FAINT);
    }

    /// Copies these bytes out, with the inserts that are due before their end. Ranges must be painted in order.
    pub fn paint(&mut self, range: Range<usize>, out: &mut Styled) {
        let mut start = range.start;
        while start < range.end {
            self.paint_inserts_up_to(start, out);
            let look = self.look_at(start);
            let limit = self
                .inserts
                .last()
                .map_or(range.end, |insert| insert.before.min(range.end));
            let end = (start..limit)
                .find(|offset| self.look_at(*offset) != look)
                .unwrap_or(limit);
            if !look.is_hidden {
                let offset = if self.is_old { None } else { Some(start) };
                out.push_from(self.source(start..end), look.style.patch(self.tint), offset);
            }
            start = end;
        }
    }

    /// The same, for the last bytes of a line or a cell: an insert just after them is theirs too.
    pub fn paint_to_end(&mut self, range: Range<usize>, out: &mut Styled) {
        self.paint(range.clone(), out);
        self.paint_inserts_up_to(range.end, out);
    }

    fn paint_inserts_up_to(&mut self, offset: usize, out: &mut Styled) {
        while let Some(insert) = self.inserts.pop_if(|insert| insert.before <= offset) {
            out.push(&insert.text, insert.style.patch(self.tint));
        }
    }

    fn look_at(&self, offset: usize) -> Look {
        self.looks
            .get(offset - self.block.range.start)
            .copied()
            .unwrap_or_default()
    }
}
