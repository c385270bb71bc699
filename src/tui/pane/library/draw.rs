//! The rows of a view of the library.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::LibraryPane;
use crate::{
    base::text,
    present::card,
    tui::{
        pane::{DrawnLine, ListPane, View, marked_suffix},
        theme,
        widget::{self, Step},
    },
};

/// A narrower list gives the room of the details to the titles.
const WIDTH_FOR_DETAILS: usize = 48;

impl ListPane for LibraryPane {
    fn title(&self, view: &View) -> String {
        let Some(listing) = &self.listing else {
            return "Library".to_owned();
        };
        let marked = marked_suffix(self.selection.marked().len());
        match listing.total {
            0 if listing.rows.is_empty() && !view.is_focused => "Library".to_owned(),
            total if marked.is_empty() => format!("Library · {} · {total}", listing.view.title),
            _ => format!("Library{marked}"),
        }
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        if let Some(problem) = &self.error {
            return widget::paragraph(problem, view.width, theme::WARNING);
        }
        let Some(listing) = &self.listing else {
            return Vec::new();
        };
        if listing.rows.is_empty() {
            return widget::paragraph(listing.view.when_empty, view.width, theme::FAINT);
        }
        let mut lines = self.warning_lines(view);
        lines.extend(self.lines(view).into_iter().map(|drawn| drawn.line));
        lines
    }

    fn step(&mut self, step: Step) {
        self.step_selection(step);
    }

    fn click(&mut self, row: usize, view: &View) {
        let Some(line) = row.checked_sub(self.warning_lines(view).len()) else {
            return;
        };
        let lines = self.lines(view);
        if let Some(drawn) = lines.get(line).or(lines.last()) {
            self.cursor.index = drawn.row;
            self.step_selection(Step::By(0));
        }
    }

    fn scroll_into_view(&mut self, view: &View) {
        let fitting = self.height_for_rows(view) / self.lines_per_row(view);
        self.cursor.scroll_into_view(self.items().len(), fitting);
    }
}

impl LibraryPane {
    fn warning_lines(&self, view: &View) -> Vec<Line<'static>> {
        let Some(warning) = self.job_obstacle.as_ref().filter(|_| self.lists_runs()) else {
            return Vec::new();
        };
        let lead = vec![Span::styled("! ", theme::WARNING)];
        let most_lines = if view.is_focused { view.height / 3 } else { 1 };
        widget::wrapped_list_row(lead, warning, theme::WARNING, view.width, most_lines)
    }

    /// The runs of a job take a line of their own.
    fn lines_per_row(&self, view: &View) -> usize {
        if self.lists_runs() && view.is_focused {
            2
        } else {
            1
        }
    }

    /// What is left once the warning and the whole of the selected title have their lines.
    fn height_for_rows(&self, view: &View) -> usize {
        let mut taken = self.warning_lines(view).len();
        if view.is_focused && self.row().is_some() {
            taken += self
                .title_lines(self.cursor.index, view, view.lines_for_selected())
                .len()
                - 1;
        }
        view.height.saturating_sub(taken)
    }

    /// Lines that the rows leave free go to the titles that would be cut, from the top down.
    fn lines(&self, view: &View) -> Vec<DrawnLine> {
        let rows = self.items();
        let lines_per_row = self.lines_per_row(view);
        let mut spare = self
            .height_for_rows(view)
            .saturating_sub(rows.len() * lines_per_row);
        let mut drawn = Vec::new();
        for row in self.cursor.visible(rows.len(), view.height) {
            let mut lines;
            if view.is_focused && row == self.cursor.index {
                lines = self.title_lines(row, view, view.lines_for_selected());
            } else {
                lines = self.title_lines(row, view, 1 + spare.min(1));
                spare -= lines.len() - 1;
            }
            if lines_per_row > 1 {
                let lead = vec![Span::raw("  ")];
                lines.push(widget::list_row(
                    lead,
                    &rows[row].detail,
                    theme::FAINT,
                    view.width,
                ));
            }
            drawn.extend(lines.into_iter().map(|line| DrawnLine { row, line }));
        }
        drawn
    }

    fn title_lines(&self, index: usize, view: &View, most_lines: usize) -> Vec<Line<'static>> {
        let row = &self.items()[index];
        let is_selected = view.is_focused && index == self.cursor.index;
        let is_settled = row.state.is_some_and(|state| state.is_settled);
        let style = if is_settled {
            theme::FAINT
        } else {
            theme::PLAIN
        };
        // A deep tree leaves most of a narrow pane to the titles.
        let indent = card::indent(row.depth.min(view.width / 6));
        let mut lead = vec![
            self.selection.gutter(row.id, is_selected),
            Span::raw(indent),
        ];
        if !row.mark.is_empty() {
            lead.push(Span::styled(format!("{} ", row.mark), style));
        }
        lead.push(Span::styled(format!("{} ", row.id), theme::FAINT));

        let mut tail = String::new();
        let has_room = view.width >= WIDTH_FOR_DETAILS && self.lines_per_row(view) == 1;
        if has_room && !row.detail.is_empty() {
            tail = format!("  {}", text::clip(&row.detail, view.width / 2 - 6));
        }
        let tail_width = tail.width();
        let mut lines = Vec::new();
        for mut line in
            widget::wrapped_list_row(lead, &row.title, style, view.width - tail_width, most_lines)
        {
            let end = std::mem::replace(&mut tail, " ".repeat(tail_width));
            line.push_span(Span::styled(end, theme::FAINT));
            lines.push(widget::highlight_if(is_selected, line));
        }
        lines
    }
}
