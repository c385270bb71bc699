//! One block as rows.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{
    READABLE_WIDTH,
    code::Colours,
    paint::Painter,
    styled::{Margin, Row, Styled},
    table::{self, Widths},
};
use crate::{
    document::{self, Shape},
    present::card::indent,
    tui::theme,
};

/// People and programs wrap prose at widths in this range.
const WRAP_WIDTHS: Range<usize> = 56..121;
/// With less room than this beside its label, a value goes under it.
const NARROWEST_VALUE: usize = 12;

pub struct BlockSetter<'a> {
    pub width: usize,
    pub label_width: usize,
    /// The body is shown as it is stored.
    pub is_source: bool,
    pub has_colour: bool,
    pub colours: &'a Colours,
    pub table_widths: &'a mut Widths,
}

impl BlockSetter<'_> {
    pub fn set(&mut self, painter: &mut Painter) -> Vec<Row> {
        let block = painter.block;
        let range = block.range.clone();
        match block.shape {
            Shape::Title => {
                painter.style(range.clone(), theme::STRONG);
                Margin::default().wrap(&painted(painter, range), self.readable_width())
            }
            Shape::Field { label, .. } => self.labelled(label, &painted(painter, range)),
            Shape::Step { depth, number } => self.step(painter, depth, number),
            _ if self.is_source => self.verbatim(painter, ""),
            Shape::Verbatim => self.verbatim(painter, ""),
            Shape::Heading { level } => self.heading(painter, level),
            Shape::Paragraph => self.prose(painter),
            Shape::ListItem => {
                mark_up_bullet(painter);
                self.prose(painter)
            }
            Shape::Rule => {
                painter.style(range, theme::FAINT);
                self.verbatim(painter, "")
            }
            Shape::OpeningFence => self.fence(painter, "╭ "),
            Shape::ClosingFence => self.fence(painter, "╰"),
            Shape::Code { fence } => self.code(painter, fence),
            Shape::TableRow { .. } | Shape::TableRule { .. } => {
                match table::set(painter, self.table_widths, self.width) {
                    Some(rows) => rows,
                    None => self.verbatim(painter, ""),
                }
            }
        }
    }

    fn readable_width(&self) -> usize {
        self.width.min(READABLE_WIDTH)
    }

    /// A value beside its label. A long line of an outline goes on under its own text.
    pub fn labelled(&self, label: &str, value: &Styled) -> Vec<Row> {
        if self.width < self.label_width + NARROWEST_VALUE {
            let mut rows = Vec::new();
            if !label.is_empty() {
                rows = Margin::default().wrap(&Styled::of(label, theme::FAINT), self.width);
            }
            rows.extend(Margin::default().wrap(value, self.width));
            return rows;
        }
        let text = value.text();
        let lead_length = text.len() - text.trim_start_matches([' ', '☐', '◐', '☑', '☒']).len();
        let mut lead = Styled::of(&format!("{label:0$}", self.label_width), theme::FAINT);
        lead.append(value, 0..lead_length);
        let mut rest = Styled::default();
        rest.append(value, lead_length..text.len());
        Margin::under(lead).wrap(&rest, self.readable_width())
    }

    fn step(&self, painter: &mut Painter, depth: usize, number: usize) -> Vec<Row> {
        let words = painter.block.content..painter.block.range.end;
        if !self.is_source {
            painter.mark_up(words.clone());
        }
        let margin = Margin::hanging(&format!("{}{number}. ", indent(depth)), theme::ACCENT);
        margin.wrap(&painted(painter, words), self.readable_width())
    }

    /// A long line goes on under its own indent.
    fn verbatim(&self, painter: &mut Painter, bar: &str) -> Vec<Row> {
        let mut rows = Vec::new();
        for line in lines_of(painter) {
            let source = painter.source(line.clone());
            let words = line.end - source.trim_start_matches([' ', '\t']).len();
            let mut indent = Styled::default();
            painter.paint(line.start..words, &mut indent);
            let mut margin = Margin {
                first: Styled::of(bar, theme::FAINT),
                rest: Styled::of(
                    &format!("{bar}{}", " ".repeat(indent.width())),
                    theme::FAINT,
                ),
            };
            margin.first.append_all(&indent);
            rows.extend(margin.wrap(&painted(painter, words..line.end), self.width));
        }
        rows
    }

    fn heading(&self, painter: &mut Painter, level: usize) -> Vec<Row> {
        let block = painter.block;
        let style = match level {
            1 => theme::HEADING.underlined(),
            2 => theme::HEADING,
            _ => theme::STRONG,
        };
        painter.style(block.content..block.range.end, style);
        // One `#` in the middle of a text may well be a comment in a script, so it stays.
        let opens_body = block.range.start == painter.document.body().start;
        if let Some(marks) = painter.source(block.range.start..block.content).find('#')
            && block.content < block.range.end
            && (level > 1 || opens_body)
        {
            painter.hide(block.range.start + marks..block.content);
        }
        self.prose(painter)
    }

    /// Each line keeps its own indent and marks. Lines that only a wrap had parted are joined.
    fn prose(&self, painter: &mut Painter) -> Vec<Row> {
        let block = painter.block;
        painter.mark_up(block.content..block.range.end);
        let lines = lines_of(painter);
        let longest = lines
            .iter()
            .map(|line| painter.source(line.clone()).width())
            .max()
            .unwrap_or(0);
        let words_of = |index: usize| {
            let line = &lines[index];
            let without_lead =
                painter.document.text()[line.clone()].trim_start_matches([' ', '\t', '>']);
            let start = if index == 0 {
                block.content
            } else {
                line.end - without_lead.len()
            };
            start..line.end
        };
        let all_words: Vec<Range<usize>> = (0..lines.len()).map(words_of).collect();

        let mut rows = Vec::new();
        let mut index = 0;
        while index < lines.len() {
            let lead = lines[index].start..all_words[index].start;
            let margin = margin_of(painter, lead.clone());
            let mut text = painted(painter, all_words[index].clone());
            index += 1;
            while index < lines.len() {
                let next_lead = lines[index].start..all_words[index].start;
                let is_level = next_lead.len() == lead.len()
                    || (next_lead.is_empty() && block.shape == Shape::ListItem);
                let above = painter.source(lines[index - 1].clone());
                if !is_level
                    || !was_wrapped(above, painter.source(all_words[index].clone()), longest)
                {
                    break;
                }
                text.push(" ", theme::PLAIN);
                painter.paint_to_end(all_words[index].clone(), &mut text);
                index += 1;
            }
            rows.extend(margin.wrap(&text, self.readable_width()));
        }
        rows
    }

    fn fence(&self, painter: &mut Painter, corner: &str) -> Vec<Row> {
        let range = painter.block.range.clone();
        let source = painter.source(range.clone());
        painter.style(range.clone(), theme::FAINT);
        if let Some(start) = source.find(['`', '~']) {
            let end = source.len() - source[start..].trim_start_matches(['`', '~']).len();
            let indent = source.len() - source.trim_start().len();
            painter.hide(range.start..range.start + indent);
            painter.replace(range.start + start..range.start + end, corner, theme::FAINT);
        }
        Margin::default().wrap(&painted(painter, range), self.width)
    }

    fn code(&self, painter: &mut Painter, fence: usize) -> Vec<Row> {
        let range = painter.block.range.clone();
        // The indent of the fence is the list's, and no part of the code.
        let spaces = |text: &str| text.len() - text.trim_start_matches(' ').len();
        let shared =
            spaces(painter.document.text_of(fence)).min(spaces(painter.source(range.clone())));
        painter.hide(range.start..range.start + shared);
        if let Some(colours) = self.colours.get(&fence)
            && !painter.is_old()
        {
            let first = colours.partition_point(|(place, _)| place.end <= range.start);
            for (place, style) in colours[first..]
                .iter()
                .take_while(|(place, _)| place.start < range.end)
            {
                painter.style(place.clone(), *style);
            }
        }
        self.verbatim(painter, "│ ")
    }
}

fn painted(painter: &mut Painter, range: Range<usize>) -> Styled {
    let mut text = Styled::default();
    painter.paint_to_end(range, &mut text);
    text
}

/// An empty block has one empty line.
fn lines_of(painter: &Painter) -> Vec<Range<usize>> {
    let range = painter.block.range.clone();
    if range.is_empty() {
        return vec![range];
    }
    document::lines(painter.document.text(), range).collect()
}

/// The indent and the marks before a line's words. On further rows only the marks of a quote are repeated.
fn margin_of(painter: &mut Painter, lead: Range<usize>) -> Margin {
    painter.style(lead.clone(), theme::ACCENT);
    let mut first = Styled::default();
    painter.paint(lead, &mut first);
    let rest: String = first
        .text()
        .chars()
        .map(|mark| if mark == '>' { '>' } else { ' ' })
        .collect();
    Margin {
        rest: Styled::of(&rest, theme::ACCENT),
        first,
    }
}

/// `-` becomes a bullet only where it cannot be a minus: before no number, and with no `+` beside it as in a diff.
fn mark_up_bullet(painter: &mut Painter) {
    let block = painter.block;
    let lead = painter.source(block.range.start..block.content);
    for (mark, symbol) in [("[ ]", "☐"), ("[x]", "☑"), ("[X]", "☑")] {
        if let Some(at) = lead.find(mark) {
            painter.replace(
                block.range.start + at..block.range.start + at + mark.len(),
                symbol,
                theme::ACCENT,
            );
        }
    }
    let document = painter.document;
    let neighbours =
        painter.index.saturating_sub(20)..document.blocks().len().min(painter.index + 20);
    let is_among_signs = neighbours
        .into_iter()
        .any(|other| document.text_of(other).trim_start().starts_with('+'));
    let is_before_number = painter
        .source(block.content..block.range.end)
        .starts_with(|first: char| first.is_ascii_digit());
    if let Some(at) = lead.find(['-', '*'])
        && !is_among_signs
        && !is_before_number
    {
        painter.replace(
            block.range.start + at..block.range.start + at + 1,
            "•",
            theme::ACCENT,
        );
    }
}

/// Whether a line break is there only because the next word did not fit. One in a log or a script means something.
fn was_wrapped(line: &str, next: &str, longest_line: usize) -> bool {
    let next_word = next.split(' ').next().unwrap_or_default();
    let is_full = line.width() + 1 + next_word.width() + longest_line / 8 > longest_line;
    let is_hard_break = line.ends_with("  ") || line.ends_with('\\');
    let repeats_start =
        line.trim_start().starts_with(&format!("{next_word} ")) && next_word.len() > 3;
    WRAP_WIDTHS.contains(&longest_line)
        && is_full
        && !is_hard_break
        && !repeats_start
        && is_prose(line)
}

/// Most of its words are made of letters alone, and it has no options or operators.
fn is_prose(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_plain = |word: &&&str| {
        let letters = word.trim_matches(|mark: char| !mark.is_alphanumeric());
        letters
            .chars()
            .all(|letter| letter.is_alphabetic() || matches!(letter, '\'' | '’' | '-'))
    };
    let is_command = |word: &&str| {
        matches!(*word, "&&" | "||" | "|" | "=") || (word.starts_with("--") && word.len() > 3)
    };
    let starts_with_time = line.trim_start_matches('[').get(..4).is_some_and(|start| {
        start
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b':')
    });
    words.iter().filter(is_plain).count() * 10 >= words.len() * 7
        && !words.iter().any(is_command)
        && !starts_with_time
}
