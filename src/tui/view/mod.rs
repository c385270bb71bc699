//! Draws the state. It changes nothing.

pub mod cards;
mod dialog;
mod panes;

use ratatui::{
    Frame,
    layout::Rect,
    style::{Color, Style},
    text::{Line, Span},
    widgets::{Block, BorderType, Borders, Widget},
};
use unicode_width::UnicodeWidthStr;

use super::{
    layout::Areas,
    state::{App, Pane},
    theme,
};
use crate::base::text;

pub fn draw(frame: &mut Frame, app: &App) {
    let areas = Areas::of(app);
    Pane::ALL
        .into_iter()
        .for_each(|pane| panes::draw(frame, app, &areas, pane));
    preview(frame, app, &areas);
    notice(frame, app, areas.notice);
    hints(frame, app, areas.hints);
    dialog::draw(frame, app, &areas);
    // The last guard, for text that a widget drew as it was typed or pasted.
    for cell in &mut frame.buffer_mut().content {
        if cell.symbol().contains(text::is_unsafe) {
            cell.set_char(char::REPLACEMENT_CHARACTER);
        }
        if !app.has_colour {
            cell.set_fg(Color::Reset);
        }
    }
}

/// The terminal can be resized between working out the areas and drawing.
fn render(frame: &mut Frame, widget: impl Widget, area: Rect) {
    frame.render_widget(widget, area.intersection(frame.area()));
}

fn lines<'a>(frame: &mut Frame, lines: impl IntoIterator<Item = Line<'a>>, area: Rect) {
    area.rows()
        .zip(lines)
        .for_each(|(row, line)| render(frame, line, row));
}

/// A box with its title. In one row it is the title alone.
fn frame_of(title: &str, area: Rect, is_focused: bool) -> Block<'static> {
    let (border, heading) = if is_focused {
        (theme::ACCENT, theme::HEADING)
    } else {
        (theme::FAINT, theme::PLAIN.not_dim())
    };
    let (borders, lead) = if area.height > 1 {
        (Borders::ALL, "")
    } else {
        (Borders::TOP, "─")
    };
    let title = Span::styled(
        format!(
            " {} ",
            text::clip(title, usize::from(area.width).saturating_sub(4))
        ),
        heading,
    );
    Block::new()
        .borders(borders)
        .border_type(BorderType::Rounded)
        .border_style(border)
        .title(vec![Span::raw(lead), title])
}

fn preview(frame: &mut Frame, app: &App, areas: &Areas) {
    let (preview, area) = (&app.preview, areas.page());
    let (page, height) = (&preview.page, usize::from(area.height));
    let top = preview.top.min(page.len().saturating_sub(height));
    let mut place = Vec::from_iter(
        (!page.matches.is_empty())
            .then(|| format!("match {}/{}", preview.current_match + 1, page.matches.len())),
    );
    if page.len() > height {
        let more = if top + height < page.len() || page.is_rough {
            "↓ "
        } else {
            ""
        };
        place.push(format!("{more}{}%", (top + height) * 100 / page.len()));
    }
    let mut block = frame_of(
        &preview.card.header,
        areas.preview,
        areas.panes.iter().all(|pane| pane.is_empty()),
    );
    if !place.is_empty() {
        block = block.title_bottom(
            Line::styled(format!(" {} ", place.join(" · ")), theme::PLAIN.not_dim())
                .right_aligned(),
        );
    }
    render(frame, block, areas.preview);
    lines(
        frame,
        (top..page.len()).map(|row| page.line(row, preview.current_match)),
        area,
    );
}

fn notice(frame: &mut Frame, app: &App, area: Rect) {
    let rows = app.notice_lines();
    let (mark, style) = if app.notice.is_error || app.notice.text.is_empty() {
        ("!", theme::WARNING)
    } else {
        ("", theme::GOOD)
    };
    let row = |(index, row): (usize, &String)| {
        Line::styled(
            format!("{:>1} {row}", if index == 0 { mark } else { "" }),
            style,
        )
    };
    lines(frame, rows.iter().enumerate().map(row), area);
    if let Some(task) = app.tasks.last() {
        let others = if app.tasks.len() > 1 {
            format!(" +{}", app.tasks.len() - 1)
        } else {
            String::new()
        };
        let line = Line::styled(
            format!(" {} {}{others} ", spinner(app), task.label),
            theme::ACCENT,
        )
        .right_aligned();
        if rows.first().map_or(0, |row| row.width()) + line.width() + 2 <= area.width.into() {
            render(frame, line, area);
        }
    }
}

fn spinner(app: &App) -> &'static str {
    theme::SPINNER[app.spinner % theme::SPINNER.len()]
}

/// One line: as many hints as fit, and always the last, which leads to the rest.
fn hints(frame: &mut Frame, app: &App, area: Rect) {
    let mut hints = app
        .dialog
        .as_ref()
        .map_or_else(|| app.keys.hints(app), |dialog| dialog::hints(dialog));
    let width = |hints: &[(&str, &str)]| {
        hints
            .iter()
            .map(|(key, word)| key.width() + word.width() + 3)
            .sum::<usize>()
    };
    while hints.len() > 1 && width(&hints) > usize::from(area.width) + 1 {
        hints.remove(hints.len() - 2);
    }
    let spans = hints.into_iter().flat_map(|(key, word)| {
        [
            Span::styled(format!(" {key}"), theme::KEY),
            Span::styled(format!(" {word} "), Style::new()),
        ]
    });
    render(frame, Line::from_iter(spans), area);
}
