//! Renders Markdown and hides nothing: link targets and HTML are shown, and so is any text that the parser passes over.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;

use super::{Detail, Margin, Page, card::hanging, code::Colourer, styled::Styled, table::Table};
use crate::tui::theme;

/// Characters that are only markup when the parser passes over them.
const MARKUP: &str = "#*_~`>|:-+=[]()<!\\";

struct Renderer<'a> {
    page: &'a mut Page,
    source: &'a str,
    /// Everything before this has been shown, or was markup.
    shown: usize,
    line: Styled,
    line_start: usize,
    styles: Vec<Style>,
    /// One for each list item, quote or code block that is open.
    margins: Vec<Margin>,
    /// The address and title of each open link, and where its text starts in the line.
    links: Vec<(String, String, usize)>,
    table: Option<Table>,
    code: Colourer,
    in_code: bool,
}

pub fn set(page: &mut Page, source: &str, detail: Detail) {
    let (line, code) = (Styled::default(), Colourer::new(detail));
    let (styles, margins, links) = (Vec::new(), Vec::new(), Vec::new());
    let mut renderer = Renderer {
        page,
        source,
        shown: 0,
        line,
        line_start: 0,
        styles,
        margins,
        links,
        table: None,
        code,
        in_code: false,
    };
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(source, options)
        .into_offset_iter()
        .for_each(|(event, range)| renderer.take(event, range));
    renderer.show_skipped_block(source.len());
    renderer.page.is_rough |= renderer.code.was_wanted;
}

impl Renderer<'_> {
    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn open_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.open(tag, range),
            Event::End(tag) => self.close(tag, range),
            Event::Text(text) if self.in_code => {
                self.advance(range);
                self.code.push(&mut self.line, &text);
            }
            Event::Text(text) => self.text(&text, self.style(), range),
            Event::Code(text) => self.text(&text, self.style().patch(theme::CODE), range),
            Event::Html(text) | Event::InlineHtml(text) => self.text(&text, theme::PLAIN, range),
            // A note or a log means its line breaks.
            Event::SoftBreak | Event::HardBreak
                if self.table.is_none() && self.links.is_empty() =>
            {
                self.end_line()
            }
            Event::SoftBreak | Event::HardBreak => self.line.push(" ", self.style()),
            Event::TaskListMarker(done) => {
                self.text(if done { "☑ " } else { "☐ " }, theme::ACCENT, range)
            }
            Event::Rule => {
                self.start_block(range.start);
                let width = self.page.width.saturating_sub(self.margin().rest.width());
                self.text(&"─".repeat(width), theme::FAINT, range);
                self.end_line();
            }
            _ => self.text(&self.source[range.clone()], self.style(), range),
        }
    }

    fn text(&mut self, text: &str, style: Style, range: Range<usize>) {
        self.advance(range);
        self.line.push(text, style);
    }

    /// Moves over a piece of the source, showing whatever was skipped on the way that is more than markup.
    fn advance(&mut self, range: Range<usize>) {
        if self.line.text.is_empty() {
            self.line_start = range.start;
        }
        let is_escaped = self
            .source
            .get(self.shown..range.start)
            .is_some_and(|skipped| skipped.ends_with('\\'));
        if let Some(skipped) = self.skipped(range.start) {
            self.line.push(&format!(" {skipped} "), theme::FAINT);
        } else if is_escaped {
            self.line.push("\\", theme::FAINT);
        }
        self.shown = self.shown.max(range.end);
    }

    fn skipped(&mut self, until: usize) -> Option<String> {
        let skipped = self
            .source
            .get(self.shown..until)?
            .trim_matches([' ', '\t', '\r', '\n']);
        self.shown = until;
        skipped
            .contains(|character: char| {
                !character.is_ascii_whitespace() && !MARKUP.contains(character)
            })
            .then(|| skipped.to_owned())
    }

    /// Such as the definitions of reference links.
    fn show_skipped_block(&mut self, until: usize) {
        self.end_line();
        if let Some(skipped) = self.skipped(until) {
            self.line.push(&skipped, theme::FAINT);
            self.page.gap();
            self.end_line();
        }
    }

    fn start_block(&mut self, at: usize) {
        self.show_skipped_block(at);
        if self.margins.is_empty() {
            self.page.gap();
        }
    }

    /// The open margins as one. The marks of list items are used up by it.
    fn margin(&self) -> Margin {
        let mut whole = Margin::default();
        for margin in &self.margins[self
            .margins
            .len()
            .saturating_sub((self.page.width / 6).max(1))..]
        {
            whole.first.append_all(&margin.first);
            whole.rest.append_all(&margin.rest);
        }
        whole
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        if !line.text.is_empty() {
            line.text
                .truncate(line.text.strip_suffix('\n').unwrap_or(&line.text).len());
            self.write(&line);
        }
    }

    fn write(&mut self, line: &Styled) {
        self.page.write(&self.margin(), line, self.line_start + 1);
        self.margins
            .iter_mut()
            .rev()
            .take(64)
            .for_each(|margin| margin.first = margin.rest.clone());
    }

    /// The marks around emphasised text. Only `**` around plain words is surely markup: `*.log *.tmp` and `__init__` are not.
    fn show_marks(&mut self, range: &Range<usize>, is_strong: bool, opens: bool) {
        let span = &self.source[range.clone()];
        let length = if is_strong || span.starts_with("~~") {
            2
        } else {
            1
        };
        let is_inside_word = self.source[..range.start].ends_with(char::is_alphanumeric);
        if !(span.starts_with("**") && is_strong)
            || is_inside_word
            || span[length..].starts_with(['/', '.'])
        {
            let marks = if opens {
                range.start..range.start + length
            } else {
                range.end - length..range.end
            };
            self.text(&self.source[marks.clone()], theme::FAINT, marks);
        }
    }

    fn open(&mut self, tag: Tag, range: Range<usize>) {
        if matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Strikethrough) {
            self.show_marks(&range, tag == Tag::Strong, true);
        }
        match tag {
            Tag::Emphasis => self.open_style(Style::new().italic()),
            Tag::Strong => self.open_style(theme::STRONG),
            Tag::Strikethrough => self.open_style(Style::new().crossed_out()),
            Tag::Link {
                dest_url, title, ..
            }
            | Tag::Image {
                dest_url, title, ..
            } => {
                self.advance(range.start..range.start);
                self.links.push((
                    dest_url.to_string(),
                    title.to_string(),
                    self.line.text.len(),
                ));
                self.open_style(theme::LINK);
            }
            Tag::TableHead => self.open_style(theme::STRONG),
            Tag::TableRow | Tag::TableCell => {}
            Tag::Item => {
                self.show_skipped_block(range.start);
                let item = self.source[range.clone()].trim_start();
                let digits = item.bytes().take_while(u8::is_ascii_digit).count();
                let mark = if digits > 0 {
                    format!("{}. ", &item[..digits])
                } else {
                    "• ".to_owned()
                };
                self.shown = self
                    .shown
                    .max(range.end - item.len() + digits + usize::from(digits > 0));
                self.margins.push(hanging(&mark, theme::ACCENT));
            }
            block => {
                self.start_block(range.start);
                self.open_block(block, range);
            }
        }
    }

    fn open_block(&mut self, block: Tag, range: Range<usize>) {
        match block {
            Tag::Heading {
                level: HeadingLevel::H1,
                ..
            } => self.open_style(theme::HEADING.underlined()),
            Tag::Heading {
                level: HeadingLevel::H2,
                ..
            } => self.open_style(theme::HEADING),
            Tag::Heading { .. } => self.open_style(theme::STRONG),
            Tag::BlockQuote(_) => self.margins.push(hanging("▎ ", theme::ACCENT).repeated()),
            Tag::Table(alignments) => self.table = Some(Table::new(alignments)),
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind {
                    info
                } else {
                    ""
                };
                if !info.is_empty() {
                    let fence = self.source[range.clone()]
                        .lines()
                        .next()
                        .unwrap_or_default();
                    self.text(
                        &format!("╭ {info}"),
                        theme::FAINT,
                        range.start..range.start + fence.len(),
                    );
                    self.end_line();
                }
                self.code.start(info);
                self.in_code = true;
                self.margins.push(hanging("│ ", theme::FAINT).repeated());
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Link | TagEnd::Image => {
                let (address, title, start) = self.links.pop().unwrap_or_default();
                let target = if title.is_empty() {
                    address
                } else {
                    format!("{address} \"{title}\"")
                };
                if self.line.text.get(start..) != Some(&target) {
                    self.line.push(&format!(" ({target})"), theme::FAINT);
                }
                self.shown = self.shown.max(range.end);
            }
            TagEnd::TableCell => self
                .table
                .iter_mut()
                .for_each(|table| table.add_cell(std::mem::take(&mut self.line))),
            TagEnd::TableHead | TagEnd::TableRow => {
                // The parser drops the cells that a row has beyond its header's.
                let surplus = self
                    .skipped(range.end)
                    .map(|cells| Styled::of(&format!(" {cells}"), theme::FAINT));
                self.table
                    .iter_mut()
                    .for_each(|table| table.end_row(surplus.as_ref()));
            }
            TagEnd::Table => {
                let width = self.page.width.saturating_sub(self.margin().rest.width());
                self.table
                    .take()
                    .iter()
                    .flat_map(|table| table.lines(width))
                    .for_each(|line| self.write(&line));
            }
            TagEnd::Item
                if self.line.text.is_empty()
                    && self
                        .margins
                        .last()
                        .is_some_and(|item| item.first.text != item.rest.text) =>
            {
                self.write(&Styled::default());
            }
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {
                self.show_marks(&range, tag == TagEnd::Strong, false)
            }
            _ => self.end_line(),
        }
        match tag {
            TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::CodeBlock => drop(self.margins.pop()),
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image
            | TagEnd::Heading(_)
            | TagEnd::TableHead => {
                self.styles.pop();
            }
            _ => {}
        }
        self.in_code = false;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn render(source: &str) -> String {
        let mut page = Page {
            width: 200,
            ..Page::default()
        };
        set(&mut page, source, Detail::Full);
        page.content.text
    }

    #[test]
    fn what_a_browser_would_hide_is_shown() {
        let source = "<!-- one -->\n\n[a](two \"three\") ![four](five)\n\n[six]: seven\n\n| h |\n|---|\n| c | eight |\n\n```sh nine\nx\n```\n\n10. a\n11. b";
        let page = render(source);
        for word in [
            "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "10.", "11.",
        ] {
            assert!(page.contains(word), "{word} is missing from:\n{page}");
        }
    }

    #[test]
    fn wildcards_and_backslashes_stay() {
        let commands = r"rm *.log *tmp* 2*3*4 __init__.py **/*.rs **/*.py 2**3**4 C:\tmp\* ~a~";
        assert_eq!(
            render(&format!("**Run** {commands}")),
            format!("Run {commands}\n")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn no_word_is_ever_lost(marks in prop::collection::vec(r#"[-#*_`>|:\[\]()<!\\"~ \n\t]{0,4}|\n\n|\n```|\n\|-\|\n|\]: |\]\("#, 0..14)) {
            let source: String = marks.iter().enumerate().map(|(index, mark)| format!("{mark}w{index}é")).collect();
            let page = render(&source);
            for index in 0..marks.len() {
                prop_assert!(page.contains(&format!("w{index}é")), "w{} is missing from {:?}", index, page);
            }
        }
    }
}
