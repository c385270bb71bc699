//! A draft or an item as one text, cut into blocks.
//!
//! A [`Document`] holds the title, the other fields, the body and the steps, one after another, and each [`Block`] knows
//! its exact bytes. A *place* is a range of those bytes. A [`Change`] is a difference between two documents, as a place
//! in each. The cursor, notes, diffs, striking and taking back all work on these.

mod align;
mod change;
mod edit;
mod follow;
mod markdown;
mod steps;

use std::ops::Range;

use self::steps::Step;
pub use self::{
    change::{Change, Pair, changes},
    edit::{CannotEdit, revert},
    follow::{Fate, follow, map_place},
    markdown::options as markdown_options,
};
use crate::kind::{Fields, FieldsExt, Kind, Role};

/// A longer line is cut into several blocks, so that no block is slow to draw.
const LONGEST_BLOCK: usize = 8 * 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    text: String,
    blocks: Vec<Block>,
    /// Where the body is in the text. It is there byte for byte.
    body: Range<usize>,
    /// The cells of all table rows.
    cells: Vec<Range<usize>>,
    /// What it was made from. None for a text that is no draft or item.
    source: Option<Source>,
}

#[derive(Clone, Debug, PartialEq)]
struct Source {
    kind: Kind,
    /// The body's place is held by an empty text.
    fields: Fields,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// In the body these are whole lines, without the last line break.
    pub range: Range<usize>,
    /// Where its words start, after any indent and marks.
    pub content: usize,
    pub shape: Shape,
    /// The bytes that belong to it as well: the rest of a section, a list item, a table or a piece of code, or a
    /// step's own steps.
    pub extent: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Title,
    Field {
        name: &'static str,
        label: &'static str,
    },
    /// `number` counts from 1 among the steps under the same parent.
    Step {
        depth: usize,
        number: usize,
    },
    Heading {
        level: usize,
    },
    Paragraph,
    ListItem,
    /// `cells` are indexes into [`Document::cells`], and `table` is the index of the header's block.
    TableRow {
        cells: Range<usize>,
        table: usize,
    },
    /// The line under a table's header.
    TableRule {
        table: usize,
        right_aligned: Vec<usize>,
    },
    OpeningFence,
    ClosingFence,
    /// `fence` is the index of the opening fence's block.
    Code {
        fence: usize,
    },
    Rule,
    /// A line in which every character counts.
    Verbatim,
}

/// The parts of a document, in their order.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Zone {
    Title,
    Fields,
    Body,
    Steps,
}

impl Block {
    fn new(range: Range<usize>, shape: Shape) -> Self {
        Self {
            content: range.start,
            extent: range.clone(),
            range,
            shape,
        }
    }

    pub fn zone(&self) -> Zone {
        match self.shape {
            Shape::Title => Zone::Title,
            Shape::Field { .. } => Zone::Fields,
            Shape::Step { .. } => Zone::Steps,
            _ => Zone::Body,
        }
    }
}

impl Document {
    /// `parent_title` names the item that this one goes under.
    pub fn new(kind: Kind, fields: &Fields, parent_title: Option<&str>) -> Self {
        let mut document = Self::default();
        document.push_block(fields.title(), Shape::Title);
        for field in kind.fields {
            let has_own_zone =
                matches!(field.role, Role::Title | Role::Children) || field.name == kind.body;
            let value = match (field.role, fields.parent()) {
                _ if field.is_hidden || has_own_zone => continue,
                (Role::Parent, Some(parent)) => {
                    format!("{parent} {}", parent_title.unwrap_or("(deleted)"))
                }
                _ => kind.show(field, fields),
            };
            if !value.is_empty() {
                let shape = Shape::Field {
                    name: field.name,
                    label: field.label,
                };
                document.push_block(&value, shape);
            }
        }
        document.push_body(fields.text(kind.body), (kind.is_markdown)(fields));
        let steps = steps::flatten(fields);
        steps::push_blocks(&mut document, kind, &steps);

        let mut own_fields = Fields::new();
        for (name, value) in fields {
            let value = if name == kind.body {
                "".into()
            } else {
                value.clone()
            };
            own_fields.insert(name.clone(), value);
        }
        document.source = Some(Source {
            kind,
            fields: own_fields,
            steps,
        });
        document
    }

    /// A text that is no draft or item.
    pub fn of_text(title: &str, body: &str, is_markdown: bool) -> Self {
        let mut document = Self::default();
        document.push_block(title, Shape::Title);
        document.push_body(body, is_markdown);
        document
    }

    fn push_block(&mut self, text: &str, shape: Shape) {
        let start = self.text.len();
        self.text.push_str(text);
        self.blocks.push(Block::new(start..self.text.len(), shape));
        self.text.push('\n');
    }

    fn push_body(&mut self, body: &str, is_markdown: bool) {
        let start = self.text.len();
        // With room for the line break after it, a long body is copied only once.
        self.text.reserve(body.len() + 1);
        self.text.push_str(body);
        self.body = start..self.text.len();
        if is_markdown {
            markdown::push_blocks(self);
        } else {
            for line in lines(&self.text, self.body.clone()) {
                push_verbatim(&mut self.blocks, &self.text, line);
            }
        }
        self.text.push('\n');
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn body(&self) -> Range<usize> {
        self.body.clone()
    }

    /// Where the body starts, if the title was made from its first line.
    pub fn body_that_repeats_title(&self) -> Option<usize> {
        let first = self.blocks[self.blocks_in(Zone::Body)].first()?;
        let title = self.text_of(0).trim_end_matches('…');
        self.text[first.content..first.range.end]
            .trim_start()
            .starts_with(title)
            .then_some(first.range.start)
    }

    pub fn cells(&self, indexes: Range<usize>) -> &[Range<usize>] {
        &self.cells[indexes]
    }

    pub fn text_of(&self, block: usize) -> &str {
        &self.text[self.blocks[block].range.clone()]
    }

    /// A block's text without its number in a list, which says nothing about which item it is.
    fn unnumbered(&self, block: usize) -> &str {
        let text = self.text_of(block);
        let rest = text
            .trim_start_matches(' ')
            .trim_start_matches(|digit: char| digit.is_ascii_digit());
        if self.blocks[block].shape == Shape::ListItem && rest.starts_with(['.', ')']) {
            rest
        } else {
            text
        }
    }

    /// Whether a block of this document and one of another are the same list item under different numbers.
    pub fn is_renumbered(&self, block: usize, other: &Self, other_block: usize) -> bool {
        let number = |document: &Self, block| {
            let text = document.text_of(block);
            text[..text.len() - document.unnumbered(block).len()]
                .trim_start()
                .to_owned()
        };
        self.unnumbered(block) == other.unnumbered(other_block)
            && number(self, block) != number(other, other_block)
    }

    /// The indexes of a zone's blocks.
    pub fn blocks_in(&self, zone: Zone) -> Range<usize> {
        let start = self.blocks.partition_point(|block| block.zone() < zone);
        start..self.blocks.partition_point(|block| block.zone() <= zone)
    }

    /// From the start of a zone's first block to the end of its last.
    fn place_of(&self, zone: Zone) -> Range<usize> {
        match &self.blocks[self.blocks_in(zone)] {
            [] => 0..0,
            [only] => only.range.clone(),
            [first, .., last] => first.range.start..last.range.end,
        }
    }

    /// The index of the block that holds this byte, or else of the last one before it.
    pub fn block_at(&self, offset: usize) -> usize {
        self.blocks
            .partition_point(|block| block.range.start <= offset)
            .saturating_sub(1)
    }

    /// The indexes of the blocks that a place has any part of.
    pub fn blocks_of(&self, place: &Range<usize>) -> Range<usize> {
        let last = self.block_at(place.end.saturating_sub(1).max(place.start));
        self.block_at(place.start)..last + 1
    }

    /// Every place where this text stands. White space matches any white space, since a quote may have been rewrapped.
    pub fn find_all(&self, quote: &str) -> Vec<Range<usize>> {
        let exact: Vec<_> = self
            .text
            .match_indices(quote)
            .map(|(start, _)| start..start + quote.len())
            .collect();
        if !exact.is_empty() {
            return exact;
        }
        let words: Vec<String> = quote.split_whitespace().map(regex::escape).collect();
        match regex::Regex::new(&words.join(r"\s+")) {
            Ok(pattern) if !words.is_empty() => pattern
                .find_iter(&self.text)
                .map(|found| found.range())
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// The lines in a range of the text, each without its line break.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = range.start;
    text[range].split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        let line = line
            .strip_suffix("\r\n")
            .or(line.strip_suffix('\n'))
            .unwrap_or(line);
        start..start + line.len()
    })
}

/// Adds a line as it is, in pieces if it is very long.
fn push_verbatim(blocks: &mut Vec<Block>, text: &str, mut line: Range<usize>) {
    while line.len() > LONGEST_BLOCK {
        let head = crate::base::text::head(&text[line.clone()], LONGEST_BLOCK);
        let length = head.rfind(' ').map_or(head.len(), |space| space + 1);
        blocks.push(Block::new(line.start..line.start + length, Shape::Verbatim));
        line.start += length;
    }
    blocks.push(Block::new(line, Shape::Verbatim));
}

/// Whether two places have a byte in common. An empty place touches what it lies in or beside.
pub fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    if one.is_empty() || other.is_empty() {
        one.start <= other.end && other.start <= one.end
    } else {
        one.start < other.end && other.start < one.end
    }
}
