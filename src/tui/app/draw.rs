//! Draws the app. Drawing changes nothing.

use std::time::Instant;

use ratatui::{
    Frame,
    layout::Rect,
    style::Color,
    text::{Line, Span},
};
use unicode_width::UnicodeWidthStr;

use super::{App, Phase, SPINNER_INTERVAL, layout::Areas};
use crate::{
    base::text,
    tui::{
        dialog::{Dialog, question},
        keys::{Hint, PaneId},
        theme, widget,
    },
};

impl App {
    pub fn draw(&self, frame: &mut Frame) {
        let areas = Areas::of(self);
        for pane in PaneId::ALL {
            self.draw_pane(frame, pane, &areas);
        }
        let tabs = areas.tabs();
        if !tabs.is_empty() {
            widget::render(frame, self.tabs().line(usize::from(tabs.width)), tabs);
        }
        self.preview
            .draw(frame, areas.preview, !areas.shows_panes());
        widget::render_lines(frame, self.notice_rows(), areas.notice);
        self.draw_hints(frame, areas.hints);
        self.draw_dialog(frame, &areas);
        // The last guard, for text that a widget drew as it was typed or pasted.
        for cell in &mut frame.buffer_mut().content {
            let symbol = cell.symbol();
            if symbol.contains(text::is_unsafe) || text::count_invisible(symbol) > 0 {
                cell.set_char(char::REPLACEMENT_CHARACTER);
            }
            if !self.has_colour {
                cell.set_fg(Color::Reset);
            }
        }
    }

    /// Tells the app that the frame which it last drew is going to the terminal. Keys count from here on.
    pub fn note_drawn(&mut self, at: Instant) {
        match &self.dialog {
            // An action that is run from the palette is meant for what was on screen when that was opened.
            Some(Dialog::Menu(menu)) if menu.is_palette() => {}
            Some(dialog) if dialog.covers_preview() => self.preview.note_hidden(),
            _ if Areas::of(self).page().is_empty() => self.preview.note_hidden(),
            _ => self.preview.note_drawn(at),
        }
        let selected = self.selected_item();
        self.selection_mut().note_drawn(selected, at);
        if let Some(Dialog::Question(question)) = &mut self.dialog {
            question.note_drawn(at);
        }
    }

    pub(super) fn spinner(&self) -> &'static str {
        let turns = self
            .now
            .saturating_duration_since(self.started_at)
            .as_millis()
            / SPINNER_INTERVAL.as_millis();
        theme::SPINNER[turns as usize % theme::SPINNER.len()]
    }

    fn draw_pane(&self, frame: &mut Frame, id: PaneId, areas: &Areas) {
        let view = self.view_of(id, areas);
        let pane = self.pane(id);
        let area = areas.pane(id);
        let mut title = format!("{} {}", id.index() + 1, pane.title(&view));
        if area.height == 1 {
            title = without_last_parts(title, usize::from(area.width).saturating_sub(4));
        }
        widget::render(frame, widget::border(&title, area, view.is_focused), area);
        self.draw_query(frame, id, areas.query(id));
        widget::render_lines(frame, pane.rows(&view), areas.list(id));
    }

    fn draw_query(&self, frame: &mut Frame, pane: PaneId, area: Rect) {
        let (mark, query) = match pane {
            PaneId::Drafts => ("≡ ", self.drafts.filter()),
            PaneId::Search => ("/ ", self.search.query()),
            PaneId::Delta | PaneId::TopOfMind => return,
        };
        widget::render(frame, Span::styled(mark, theme::KEY), area);
        let after_mark = Rect {
            x: area.x + 2,
            width: area.width.saturating_sub(2),
            ..area
        };
        match &self.dialog {
            Some(Dialog::Query(own, field)) if *own == pane => field.draw(frame, after_mark),
            _ => widget::render(
                frame,
                Span::raw(text::clip(query, usize::from(after_mark.width))),
                after_mark,
            ),
        }
    }

    /// What is being waited for, then the notice or else the warning about jobs.
    pub(super) fn notice_rows(&self) -> Vec<Line<'static>> {
        let width = usize::from(self.size.width).saturating_sub(3);
        let mut rows = Vec::new();
        let mut add = |mark: &str, text: &str, style| {
            for (index, row) in widget::wrapped(text, width).into_iter().enumerate() {
                let mark = if index == 0 { mark } else { " " };
                rows.push(Line::styled(format!("{mark} {row}"), style));
            }
        };
        if let Some(wait) = self.writes.describe_wait(self.now) {
            add(self.spinner(), &wait, theme::WARNING);
        }
        if let Some(task) = self.tasks.describe(self.now) {
            add(self.spinner(), &task, theme::ACCENT);
        }
        match (&self.notice, &self.neglected_jobs) {
            (Some(notice), _) if notice.is_error => add("!", &notice.text, theme::WARNING),
            (Some(notice), _) => add(" ", &notice.text, theme::GOOD),
            (None, Some(warning)) => add("!", &warning.to_string(), theme::WARNING),
            (None, None) => {}
        }
        rows
    }

    /// One line, with as many hints as fit. Those that matter least give way first.
    fn draw_hints(&self, frame: &mut Frame, area: Rect) {
        let mut hints = match &self.dialog {
            Some(dialog) => Hint::in_order(dialog.hints()),
            None if self.phase == Phase::Quitting => {
                Hint::in_order(self.keys.hints_while_quitting())
            }
            None => self.keys.hints(&self.situation()),
        };
        let width = |hints: &[Hint]| -> usize {
            let each = hints
                .iter()
                .map(|hint| hint.key.width() + hint.word.width() + 3);
            each.sum()
        };
        while hints.len() > 1 && width(&hints) > usize::from(area.width) + 1 {
            // The last one leads to the rest, or out, so it always stays.
            let least = (0..hints.len() - 1).max_by_key(|index| hints[*index].rank);
            hints.remove(least.unwrap_or(0));
        }
        let mut spans = Vec::new();
        for Hint { key, word, .. } in hints {
            spans.push(Span::styled(format!(" {key}"), theme::KEY));
            spans.push(Span::raw(format!(" {word} ")));
        }
        widget::render(frame, Line::from(spans), area);
    }

    fn draw_dialog(&self, frame: &mut Frame, areas: &Areas) {
        match &self.dialog {
            Some(Dialog::Prompt(prompt)) => prompt.draw(frame, areas.typing),
            Some(Dialog::Find { field, .. }) => {
                let inner = widget::open_box(frame, "Find in this text", areas.typing);
                field.draw(frame, inner);
            }
            Some(Dialog::Picker(picker)) => picker.draw(frame),
            Some(Dialog::Editor(editor)) => editor.draw(frame, areas.typing),
            Some(Dialog::Menu(menu)) => menu.draw(frame, &self.keys, &self.situation()),
            Some(Dialog::Question(question)) => question.draw(frame),
            Some(Dialog::Info { title, text }) => question::draw_message(frame, title, text),
            Some(Dialog::Query(..) | Dialog::OpeningEditor(_)) | None => {}
        }
    }
}

/// A title of parts such as `4 Top of mind · on · every call`, with whole parts left off until it fits.
fn without_last_parts(mut title: String, width: usize) -> String {
    const SEPARATOR: &str = " · ";
    while title.width() > width
        && title.matches(SEPARATOR).count() > 1
        && let Some(last) = title.rfind(SEPARATOR)
    {
        title.truncate(last);
    }
    title
}
