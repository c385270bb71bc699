//! Small pieces that panes and dialogs draw with.

mod cursor;
mod text_field;

use ratatui::{
    Frame,
    layout::{Constraint, Margin, Rect},
    style::Style,
    text::{Line, Span},
    widgets::{Block, BorderType, Borders, Clear, Widget},
};
use unicode_width::UnicodeWidthStr;

pub use self::{
    cursor::{ListCursor, Step},
    text_field::{TextField, is_control, is_enter},
};
use super::{page::wrap, theme};
use crate::base::text;

/// The most of a notice or a question that is shown.
const SHORT_TEXT_BYTES: usize = 8000;

/// The terminal can be resized between working out the areas and drawing, so each is cut to the frame.
pub fn render(frame: &mut Frame, widget: impl Widget, area: Rect) {
    frame.render_widget(widget, area.intersection(frame.area()));
}

pub fn render_lines<'a>(frame: &mut Frame, lines: impl IntoIterator<Item = Line<'a>>, area: Rect) {
    for (row, line) in area.rows().zip(lines) {
        render(frame, line, row);
    }
}

/// A box with its title. In one row it is the title alone.
pub fn border(title: &str, area: Rect, is_focused: bool) -> Block<'static> {
    let (border_style, title_style) = if is_focused {
        (theme::ACCENT, theme::HEADING)
    } else {
        (theme::FAINT, theme::PLAIN.not_dim())
    };
    let (borders, lead) = if area.height > 1 {
        (Borders::ALL, "")
    } else {
        (Borders::TOP, "─")
    };
    let title = text::clip(title, usize::from(area.width).saturating_sub(4));
    Block::new()
        .borders(borders)
        .border_type(BorderType::Rounded)
        .border_style(border_style)
        .title(vec![
            Span::raw(lead),
            Span::styled(format!(" {title} "), title_style),
        ])
}

/// Inside a border and its padding.
pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(2, 1))
}

/// Draws an empty box over whatever is there, and gives its inside.
pub fn open_box(frame: &mut Frame, title: &str, area: Rect) -> Rect {
    render(frame, Clear, area);
    render(frame, border(title, area, true), area);
    inside(area)
}

/// In the middle of the screen, above the hint line.
pub fn centred(screen: Rect, width: u16, height: usize) -> Rect {
    let body = Rect {
        height: screen.height.saturating_sub(1),
        ..screen
    };
    let height = u16::try_from(height).unwrap_or(u16::MAX).min(body.height);
    body.centered(Constraint::Length(width), Constraint::Length(height))
}

/// A short text as safe rows.
pub fn wrapped(source: &str, width: usize) -> Vec<String> {
    let safe = text::safe(text::head(source, SHORT_TEXT_BYTES)).replace('\t', "    ");
    let mut rows = Vec::new();
    for line in safe.lines() {
        for row in wrap::rows(line, width) {
            rows.push(line[row].to_owned());
        }
    }
    rows
}

pub fn paragraph(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    let rows = wrapped(text, width).into_iter();
    rows.map(|row| Line::styled(row, style)).collect()
}

/// A row of a list: the lead, then as much of the text as fits, padded to the width.
pub fn list_row(
    mut lead: Vec<Span<'static>>,
    text: &str,
    style: Style,
    width: usize,
) -> Line<'static> {
    let room = width.saturating_sub(lead.iter().map(Span::width).sum());
    let text = text::clip(text, room);
    let padding = " ".repeat(room.saturating_sub(text.width()));
    lead.push(Span::styled(format!("{text}{padding}"), style));
    Line::from(lead)
}

/// The same, on as many lines as the text needs: at least one, and up to `most_lines`.
pub fn wrapped_list_row(
    mut lead: Vec<Span<'static>>,
    text: &str,
    style: Style,
    width: usize,
    most_lines: usize,
) -> Vec<Line<'static>> {
    let mut lead_width: usize = lead.iter().map(Span::width).sum();
    // Lining up under a long lead would leave too little room.
    let indent = if lead_width <= width / 3 {
        lead_width
    } else {
        4
    };
    let text = text::clip(text, most_lines.max(1) * width);
    let mut rest = text.as_str();
    let mut lines = Vec::new();
    while lines.len() + 1 < most_lines
        && let Some(next) = wrap::rows(rest, width.saturating_sub(lead_width)).nth(1)
    {
        lines.push(list_row(lead, &rest[..next.start], style, width));
        rest = &rest[next.start..];
        lead = vec![" ".repeat(indent).into()];
        lead_width = indent;
    }
    lines.push(list_row(lead, rest, style, width));
    lines
}

/// The row as one bar, if it is the selected one.
pub fn highlight_if(is_selected: bool, mut row: Line<'static>) -> Line<'static> {
    if is_selected {
        for span in &mut row.spans {
            span.style = theme::SELECTED;
        }
    }
    row
}
