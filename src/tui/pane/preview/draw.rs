//! Draws the preview: the rows in view, the cursor beside them, and the position on the border.

use std::ops::Range;

use ratatui::{
    Frame,
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use super::{PreviewPane, viewport::Spot};
use crate::{
    base::text,
    document::touches,
    tui::{
        page::{Entry, Row, Sign},
        theme, widget,
    },
};

impl PreviewPane {
    pub fn draw(&self, frame: &mut Frame, area: Rect, is_focused: bool) {
        let mut border = widget::border(&self.card.header, area, is_focused);
        let position = self.position();
        if !position.is_empty() {
            let label = Line::styled(
                format!(" {} ", position.join(" · ")),
                theme::PLAIN.not_dim(),
            );
            border = border.title_bottom(label.right_aligned());
        }
        widget::render(frame, border, area);

        let page = widget::inside(area);
        if page.is_empty() {
            return;
        }
        let reading = &self.reading;
        for (place, visible) in page.rows().zip(reading.viewport.rows()) {
            let row = visible.row();
            let mut line = row.line(&self.overlays(row));
            if reading.page.shows_changes() {
                line.spans.insert(0, sign(row.sign));
            }
            widget::render(frame, line, place);
            if self.shows_cursor && visible.spot.entry == reading.cursor() {
                widget::render(
                    frame,
                    Span::styled("▌", theme::ACCENT),
                    Rect::new(place.x - 1, place.y, 1, 1),
                );
            }
        }
        self.draw_thumb(frame, area);
    }

    /// The styles to lay over a row: for noted words, matches and the selection, the last on top.
    fn overlays(&self, row: &Row) -> Vec<(Range<usize>, Style)> {
        let mut overlays = Vec::new();
        let Some(shown) = row.source() else {
            return overlays;
        };
        let reading = &self.reading;
        for placed in &reading.page.options().notes {
            if touches(&placed.place, &shown)
                && !reading.page.document().is_whole_blocks(&placed.place)
            {
                overlays.push((placed.place.clone(), theme::NOTED));
            }
        }
        let matches = reading.matches();
        let first = matches.partition_point(|found| found.end <= shown.start);
        for (index, found) in matches
            .iter()
            .enumerate()
            .skip(first)
            .take_while(|(_, found)| found.start < shown.end)
        {
            let is_current = index == reading.current_match();
            overlays.push((
                found.clone(),
                if is_current {
                    theme::CURRENT_MATCH
                } else {
                    theme::MATCH
                },
            ));
        }
        if let Some(selection) = reading.selection() {
            overlays.push((selection, theme::SELECTED));
        }
        overlays
    }

    fn fits_in_view(&self) -> bool {
        let viewport = &self.reading.viewport;
        viewport.top == Spot::default() && viewport.shows_the_end(&self.reading.page)
    }

    /// Such as `change 2/5`, `3 notes` and `↓ 40%`.
    fn position(&self) -> Vec<String> {
        let reading = &self.reading;
        let page = &reading.page;
        let mut parts = Vec::new();
        if !reading.matches().is_empty() {
            parts.push(format!(
                "match {}/{}",
                reading.current_match() + 1,
                reading.matches().len()
            ));
        }
        if reading.matches().is_empty() && !self.sought.is_empty() {
            parts.push("no match".to_owned());
        }
        if page.shows_changes() {
            let total = page.card().comparison.changes.len();
            parts.push(match reading.entry().and_then(Entry::change) {
                Some(change) => format!("change {}/{total}", change + 1),
                None => text::count(total, "change"),
            });
        }
        let notes = page.options().notes.len();
        match reading.entry() {
            Some(Entry::Note(note)) => parts.push(format!("note {}/{notes}", note + 1)),
            _ if notes > 0 => parts.push(text::count(notes, "note")),
            _ => {}
        }
        if reading.viewport.shows_the_end(page) {
            if !self.fits_in_view() {
                parts.push("100%".to_owned());
            }
        } else {
            let percent = reading.viewport.entries().end * 100 / page.entries().len();
            parts.push(format!("↓ {}%", percent.min(99)));
        }
        parts
    }

    /// Marks on the right border which part of the page is in view.
    fn draw_thumb(&self, frame: &mut Frame, area: Rect) {
        if self.fits_in_view() {
            return;
        }
        let track = widget::inside(area);
        let in_view = self.reading.viewport.entries();
        let total = self.reading.page.entries().len();
        let height = usize::from(track.height);
        let end = (in_view.end * height).div_ceil(total);
        for row in (in_view.start * height / total).min(end.saturating_sub(1))..end {
            let cell = Rect::new(area.right() - 1, track.y + row as u16, 1, 1);
            widget::render(frame, Span::styled("┃", theme::ACCENT.not_dim()), cell);
        }
    }
}

fn sign(sign: Option<Sign>) -> Span<'static> {
    match sign {
        None => Span::raw("  "),
        Some(Sign::Added) => Span::styled("+ ", theme::GOOD),
        Some(Sign::Removed) => Span::styled("− ", theme::BAD),
        Some(Sign::Edited) => Span::styled("~ ", theme::WARNING),
    }
}
