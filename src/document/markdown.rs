//! Cuts a Markdown body into blocks.
//!
//! The parser only says on which line each block starts. A block then runs to the start of the next, so every character
//! of the body is in some block, also those that the parser passes over.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Block, Document, LONGEST_BLOCK, Shape, lines, push_verbatim};

/// A paragraph with more lines than this is a log or a list, and each of its lines is a block.
const MOST_LINES: usize = 40;
/// A table with more columns than this is shown as it is written.
const MOST_COLUMNS: usize = 32;

/// Where a block starts.
struct Start {
    line: usize,
    /// Where its first word is.
    content: Option<usize>,
    part: Part,
    /// The end of the list item, table or code that it begins.
    extent_end: Option<usize>,
}

enum Part {
    Heading(usize),
    Paragraph,
    ListItem,
    TableHead {
        cells: Vec<Range<usize>>,
        right_aligned: Vec<usize>,
    },
    TableRow(Vec<Range<usize>>),
    /// With the end of the code inside it, if there is any.
    Fence(Option<usize>),
    Rule,
    Verbatim,
}

pub fn options() -> Options {
    Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS
}

pub(super) fn push_blocks(document: &mut Document) {
    let body = document.body.clone();
    let starts = Finder::run(&document.text, body.clone());
    let mut cutter = Cutter {
        text: &document.text,
        blocks: &mut document.blocks,
        cells: &mut document.cells,
        table: 0,
        open_headings: Vec::new(),
    };
    cutter.push_lines(body.start..starts.first().map_or(body.end, |first| first.line));
    let mut starts = starts.into_iter().peekable();
    while let Some(start) = starts.next() {
        let end = starts.peek().map_or(body.end, |next| next.line);
        cutter.push(start, end);
    }
    cutter.close_sections(1);
}

/// Follows the parser's events, and notes where blocks start.
struct Finder<'a> {
    text: &'a str,
    body_start: usize,
    starts: Vec<Start>,
    table_end: usize,
    /// The right-aligned columns of the latest table.
    right_aligned: Vec<usize>,
    is_in_wide_table: bool,
    /// A tight list item has no paragraph, so its words must start a block by themselves.
    needs_block: bool,
}

impl<'a> Finder<'a> {
    fn run(text: &'a str, body: Range<usize>) -> Vec<Start> {
        let mut finder = Self {
            text,
            body_start: body.start,
            starts: Vec::new(),
            table_end: 0,
            right_aligned: Vec::new(),
            is_in_wide_table: false,
            needs_block: false,
        };
        for (event, range) in Parser::new_ext(&text[body.clone()], options()).into_offset_iter() {
            finder.take(event, body.start + range.start..body.start + range.end);
        }
        finder.starts
    }

    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.open(tag, range),
            Event::End(TagEnd::Table) => self.is_in_wide_table = false,
            Event::End(
                TagEnd::CodeBlock | TagEnd::Heading(_) | TagEnd::List(_) | TagEnd::BlockQuote(_),
            ) => {
                self.needs_block = true;
            }
            Event::End(_) | Event::TaskListMarker(_) => {}
            Event::Rule => {
                self.start(range.start, Part::Rule, None);
                self.needs_block = true;
            }
            _ => self.note_words(range),
        }
    }

    fn open(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => {
                self.start(range.start, Part::Heading(level as usize), None)
            }
            Tag::Paragraph => self.start(range.start, Part::Paragraph, None),
            Tag::Item => {
                // The parser may count the line break before an item as part of it.
                let indent =
                    self.text[range.clone()].len() - self.text[range.clone()].trim_start().len();
                self.start(range.start + indent, Part::ListItem, Some(range.end));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => {
                self.start(range.start, Part::Fence(None), Some(range.end))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock => {
                self.start(range.start, Part::Verbatim, None)
            }
            Tag::Table(columns) if columns.len() > MOST_COLUMNS => {
                self.start(range.start, Part::Verbatim, None);
                self.is_in_wide_table = true;
            }
            Tag::Table(columns) => {
                self.table_end = range.end;
                self.right_aligned = (0..columns.len())
                    .filter(|column| columns[*column] == Alignment::Right)
                    .collect();
            }
            Tag::TableHead | Tag::TableRow | Tag::TableCell if self.is_in_wide_table => {}
            Tag::TableHead => {
                let head = Part::TableHead {
                    cells: Vec::new(),
                    right_aligned: std::mem::take(&mut self.right_aligned),
                };
                self.start(range.start, head, Some(self.table_end));
            }
            Tag::TableRow => self.start(range.start, Part::TableRow(Vec::new()), None),
            Tag::TableCell => {
                if let Some(Start {
                    part: Part::TableHead { cells, .. } | Part::TableRow(cells),
                    ..
                }) = self.starts.last_mut()
                {
                    cells.push(range);
                }
            }
            Tag::List(_) | Tag::BlockQuote(_) => {}
            _ => self.note_words(range),
        }
    }

    /// Of several blocks that open on one line, the innermost counts, but a list item keeps its own paragraph.
    fn start(&mut self, at: usize, part: Part, extent_end: Option<usize>) {
        self.needs_block = false;
        let before = &self.text.as_bytes()[self.body_start..at];
        let line = self.body_start + memchr::memrchr(b'\n', before).map_or(0, |index| index + 1);
        match self.starts.last_mut() {
            Some(last) if last.line >= line => {
                if !matches!(part, Part::Paragraph) {
                    last.part = part;
                }
                last.extent_end = last.extent_end.or(extent_end);
            }
            _ => self.starts.push(Start {
                line,
                content: None,
                part,
                extent_end,
            }),
        }
    }

    fn note_words(&mut self, range: Range<usize>) {
        if self.needs_block {
            self.start(range.start, Part::Paragraph, None);
        }
        if let Some(last) = self.starts.last_mut() {
            last.content.get_or_insert(range.start);
            if let Part::Fence(code_end) = &mut last.part {
                *code_end = Some(range.end);
            }
        }
    }
}

/// Turns starts into blocks.
struct Cutter<'a> {
    text: &'a str,
    blocks: &'a mut Vec<Block>,
    cells: &'a mut Vec<Range<usize>>,
    /// The header's block of the latest table.
    table: usize,
    /// The block and the level of each heading whose section is still open.
    open_headings: Vec<(usize, usize)>,
}

impl Cutter<'_> {
    fn push(&mut self, start: Start, end: usize) {
        let first = self.blocks.len();
        let whole = start.line..end;
        let Some(first_line) = lines(self.text, whole.clone()).next() else {
            return;
        };
        let used_to = match start.part {
            Part::Verbatim => start.line,
            Part::Heading(level) => {
                self.close_sections(level);
                self.open_headings.push((first, level));
                self.push_prose(whole, start.content, Shape::Heading { level })
            }
            Part::Paragraph => self.push_prose(whole, start.content, Shape::Paragraph),
            Part::ListItem => self.push_prose(whole, start.content, Shape::ListItem),
            Part::Rule => self.push_line(first_line, Shape::Rule),
            Part::Fence(code_end) => {
                self.push_code(whole, code_end, start.extent_end.unwrap_or(end))
            }
            Part::TableRow(cells) => self.push_row(first_line, cells),
            Part::TableHead {
                cells,
                right_aligned,
            } => {
                self.table = first;
                let head_end = self.push_row(first_line, cells);
                match lines(self.text, whole).nth(1) {
                    Some(rule) => self.push_line(
                        rule,
                        Shape::TableRule {
                            table: first,
                            right_aligned,
                        },
                    ),
                    None => head_end,
                }
            }
        };
        if let (Some(extent_end), Some(block)) = (start.extent_end, self.blocks.get_mut(first)) {
            let length = self.text[start.line..extent_end.max(start.line)]
                .trim_end()
                .len();
            block.extent.end = block.extent.end.max(start.line + length);
        }
        self.push_lines(used_to..end);
    }

    /// Adds the lines up to the first blank one as one block, and gives where they end.
    fn push_prose(&mut self, whole: Range<usize>, content: Option<usize>, shape: Shape) -> usize {
        let own: Vec<_> = lines(self.text, whole.clone())
            .take_while(|line| !self.is_blank(line))
            .collect();
        let (Some(first), Some(last)) = (own.first(), own.last()) else {
            return whole.start;
        };
        let range = first.start..last.end;
        if own.len() > MOST_LINES || range.len() > LONGEST_BLOCK {
            return whole.start;
        }
        let mut block = Block::new(range.clone(), shape);
        block.content = content.map_or(first.end, |content| content.clamp(first.start, first.end));
        self.blocks.push(block);
        range.end
    }

    /// Adds the fences and each line between them, and gives where they end.
    fn push_code(
        &mut self,
        whole: Range<usize>,
        code_end: Option<usize>,
        fence_end: usize,
    ) -> usize {
        let fence = self.blocks.len();
        let mut used_to = whole.start;
        for (index, line) in lines(self.text, whole).enumerate() {
            let shape = if index == 0 {
                Shape::OpeningFence
            } else if code_end.is_some_and(|end| line.start < end) {
                Shape::Code { fence }
            } else if line.start < fence_end && !self.is_blank(&line) {
                return self.push_line(line, Shape::ClosingFence);
            } else {
                break;
            };
            used_to = self.push_line(line, shape);
        }
        used_to
    }

    fn push_row(&mut self, line: Range<usize>, mut cells: Vec<Range<usize>>) -> usize {
        // The parser makes up the cells that a row lacks, and drops those that it has beyond its header's.
        cells.retain(|cell| line.start <= cell.start && cell.end <= line.end);
        let after_cells = &self.text[cells.last().map_or(line.start, |cell| cell.end)..line.end];
        if after_cells.contains(|character: char| character != '|' && !character.is_whitespace()) {
            return self.push_line(line, Shape::Verbatim);
        }
        let first_cell = self.cells.len();
        self.cells.append(&mut cells);
        let shape = Shape::TableRow {
            cells: first_cell..self.cells.len(),
            table: self.table,
        };
        self.push_line(line, shape)
    }

    fn push_line(&mut self, line: Range<usize>, shape: Shape) -> usize {
        if line.len() > LONGEST_BLOCK {
            push_verbatim(self.blocks, self.text, line.clone());
        } else {
            self.blocks.push(Block::new(line.clone(), shape));
        }
        line.end
    }

    /// Adds each line that is not blank as it is.
    fn push_lines(&mut self, range: Range<usize>) {
        for line in lines(self.text, range) {
            if !self.text[line.clone()].trim_ascii().is_empty() {
                push_verbatim(self.blocks, self.text, line);
            }
        }
    }

    /// Inside a quote, a blank line still has its `>`.
    fn is_blank(&self, line: &Range<usize>) -> bool {
        self.text[line.clone()]
            .trim_matches([' ', '\t', '>'])
            .is_empty()
    }

    /// Ends the sections of this level and deeper at the latest block.
    fn close_sections(&mut self, level: usize) {
        let end = self.blocks.last().map_or(0, |block| block.range.end);
        while let Some((heading, _)) = self.open_headings.pop_if(|(_, own)| *own >= level) {
            if let Some(block) = self.blocks.get_mut(heading) {
                block.extent.end = end;
            }
        }
    }
}
