//! The parts of a card as rows of a page.

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Detail, Form, Margin, Page, Recipe, markdown, styled::Styled};
use crate::{
    base::text,
    present::{
        card::{Part, Row, Text},
        diff::{self, Side},
    },
    tui::theme,
};

/// The most of one text that a quick page sets.
const QUICK_BYTES: usize = 16 * 1024;
/// A longer body is shown as it is stored.
const MARKDOWN_LIMIT: usize = 4 * text::MIB;

struct Setter {
    page: Page,
    detail: Detail,
    form: Form,
    label_width: usize,
}

pub fn typeset(recipe: &Recipe, detail: Detail) -> Page {
    let page = Page {
        width: recipe.width.max(1),
        ..Page::default()
    };
    let mut setter = Setter {
        page,
        detail,
        form: recipe.form,
        label_width: recipe.card.label_width(),
    };
    if recipe.width > 0 {
        let flag = recipe
            .likely_duplicate
            .as_ref()
            .and_then(|(id, title)| recipe.card.assessment.likely_duplicate(*id, title))
            .map(|duplicate| Part::Warning(duplicate.to_string()));
        let (head, rest) = recipe.card.parts.split_at(recipe.card.parts.len().min(1));
        let mut previous = None;
        for part in head
            .iter()
            .chain(&flag)
            .chain(rest)
            .filter(|part| !matches!(part, Part::Rows(rows) if rows.is_empty()))
        {
            if !matches!(
                (previous, part),
                (Some(&Part::Title(_) | &Part::Warning(_)), Part::Warning(_))
            ) {
                setter.page.gap();
            }
            setter.set(part);
            previous = Some(part);
        }
    }
    let mut page = setter.page;
    page.matches = recipe
        .highlighter
        .iter()
        .flat_map(|highlighter| highlighter.ranges(&page.content.text))
        .collect();
    page
}

impl Setter {
    fn set(&mut self, part: &Part) {
        let none = Margin::default();
        match part {
            Part::Title(title) => {
                self.page
                    .write(&none, &Styled::of(&title.new, theme::STRONG), 0);
                if let Some(old) = title.old.as_ref().filter(|_| self.form == Form::Changes) {
                    self.page.write(
                        &hanging("was ", theme::FAINT),
                        &Styled::of(old, theme::REMOVED),
                        0,
                    );
                }
            }
            Part::Warning(warning) => self.page.write(
                &hanging("! ", theme::WARNING),
                &Styled::of(warning, theme::WARNING),
                0,
            ),
            Part::Heading(heading) => {
                self.page
                    .write(&none, &Styled::of(heading, theme::HEADING), 0)
            }
            Part::Rows(rows) => rows.iter().for_each(|row| self.set_row(row)),
            Part::Verbatim(verbatim) => {
                let verbatim = self.styled(verbatim, theme::PLAIN);
                self.page
                    .write(&hanging("│ ", theme::FAINT).repeated(), &verbatim, 1);
            }
            Part::Markdown(body)
                if self.shows_changes(body)
                    || self.form == Form::Source
                    || body.new.len() > MARKDOWN_LIMIT =>
            {
                let body = self.styled(body, theme::PLAIN);
                self.page.write(&none, &body, 1);
            }
            Part::Markdown(body) => {
                let body = self.affordable(&body.new);
                markdown::set(&mut self.page, body, self.detail);
            }
        }
    }

    fn set_row(&mut self, row: &Row) {
        let label = row.label.as_str();
        let value = &row.value;
        let value = match value.short_change().filter(|_| self.form == Form::Changes) {
            Some((old, new)) => {
                let mut change = Styled::of(old, theme::REMOVED);
                change.push(" → ", theme::PLAIN);
                change.push(new, theme::ADDED);
                change
            }
            None => self.styled(
                value,
                if row.is_quote {
                    theme::ACCENT.italic()
                } else {
                    theme::PLAIN
                },
            ),
        };
        // In a very narrow page the label goes above its value.
        if self.page.width < self.label_width + 12 {
            self.page
                .write(&Margin::default(), &Styled::of(label, theme::FAINT), 0);
            return self.page.write(&Margin::default(), &value, 0);
        }
        let mut start = 0;
        for line in value.text.split('\n') {
            // A long line of an outline goes on under its own text.
            let indent = line.len() - line.trim_start_matches([' ', '☐', '◐', '☑', '☒']).len();
            let indent = if line[..indent].width() * 2 + self.label_width < self.page.width {
                indent
            } else {
                0
            };
            let mut lead = Styled::of(
                &format!(
                    "{:1$}",
                    if start == 0 { label } else { "" },
                    self.label_width
                ),
                theme::FAINT,
            );
            lead.append(&value, start..start + indent);
            let mut rest = Styled::default();
            rest.append(&value, start + indent..start + line.len());
            self.page.write(&Margin::hanging(lead), &rest, 0);
            start += line.len() + 1;
        }
    }

    fn shows_changes(&self, text: &Text) -> bool {
        text.old.is_some() && self.form == Form::Changes
    }

    /// As much of a text as this page can afford.
    fn affordable<'a>(&mut self, whole: &'a str) -> &'a str {
        let is_cut = self.detail == Detail::Quick && whole.len() > QUICK_BYTES;
        self.page.is_rough |= is_cut;
        if is_cut {
            text::head(whole, QUICK_BYTES)
        } else {
            whole
        }
    }

    /// The text, as a diff if it has changed. Not every terminal strikes text out, so what goes is bracketed too.
    fn styled(&mut self, text: &Text, style: Style) -> Styled {
        let new = self.affordable(&text.new).trim_end_matches(['\r', '\n']);
        let Some(old) = text.old.as_ref().filter(|_| self.shows_changes(text)) else {
            return Styled::of(new, style);
        };
        if self.detail == Detail::Quick && old.len() + text.new.len() > QUICK_BYTES / 4 {
            self.page.is_rough = true;
            return Styled::of(new, style);
        }
        let mut woven = Styled::default();
        for (side, piece) in diff::words(old.trim_end_matches(['\r', '\n']), new) {
            match side {
                Side::Both => woven.push(piece, style),
                Side::New => {
                    woven.push(if woven.text.ends_with("-]") { " " } else { "" }, style);
                    woven.push(piece, theme::ADDED);
                }
                Side::Old => {
                    let words = Some(piece.trim_end_matches(['\r', '\n']))
                        .filter(|words| !words.is_empty())
                        .unwrap_or("↵");
                    woven.push("[-", theme::BAD);
                    woven.push(words, theme::REMOVED);
                    woven.push(
                        if piece.ends_with('\n') { "-]\n" } else { "-]" },
                        theme::BAD,
                    );
                }
            }
        }
        woven
    }
}

/// A margin with `mark` on the first row and space under it.
pub(super) fn hanging(mark: &str, style: Style) -> Margin {
    Margin::hanging(Styled::of(mark, style))
}

impl Margin {
    fn hanging(first: Styled) -> Self {
        Self {
            rest: Styled::of(&" ".repeat(first.width()), theme::PLAIN),
            first,
        }
    }

    /// The same mark on every row.
    pub(super) fn repeated(self) -> Self {
        Self {
            rest: self.first.clone(),
            ..self
        }
    }
}
