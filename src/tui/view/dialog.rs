//! Prompts, the editor, menus and questions.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::{Line, Span},
    widgets::Clear,
};

use ratatui_textarea::TextArea;

use super::{frame_of, lines, render};
use crate::base::text;
use crate::tui::{
    actions::Action,
    layout::{self, Areas},
    state::{App, Dialog, Editor, Menu},
    theme,
    update::choices,
};

pub fn hints(dialog: &Dialog) -> Vec<(&'static str, &'static str)> {
    match dialog {
        Dialog::Search(_) => vec![
            ("enter", "act on the hits"),
            ("↑↓", "select"),
            ("esc", "stop typing"),
        ],
        Dialog::Filter(_) => vec![
            ("enter", "done"),
            ("↑↓", "select"),
            ("try", "kind:todo project:NAME before:1w"),
            ("esc", "stop typing"),
        ],
        Dialog::Prompt(prompt) => vec![
            ("enter", "send"),
            ("ctrl-j", "new line"),
            (
                "esc",
                if prompt.unsent.is_some() {
                    "leave, keeping the text"
                } else {
                    "leave"
                },
            ),
        ],
        Dialog::Editor(_) => {
            vec![
                ("ctrl-s", "save"),
                ("ctrl-g", "$EDITOR"),
                ("ctrl-x", "discard"),
                ("esc", "leave, keeping the text"),
            ]
        }
        Dialog::Menu(menu) if menu.is_help => {
            vec![("↑↓", "scroll"), ("type", "to filter"), ("esc", "close")]
        }
        Dialog::Menu(_) => vec![("enter", "run"), ("↑↓", "select"), ("esc", "close")],
        Dialog::Confirm(..) => vec![("y", "yes"), ("n", "no")],
        Dialog::Message(..) => vec![("esc", "close")],
    }
}

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    match &app.dialog {
        Some(Dialog::Prompt(prompt)) => {
            let inner = open_box(frame, &prompt.title, areas.typing);
            field(frame, &prompt.area, inner);
        }
        Some(Dialog::Editor(editor)) => draw_editor(frame, editor, areas.typing),
        Some(Dialog::Menu(menu)) => draw_menu(frame, app, menu),
        Some(Dialog::Confirm(question, _)) => {
            message(frame, "Confirm", &format!("{question}\n\ny yes   n no"))
        }
        Some(Dialog::Message(title, text)) => message(frame, title, text),
        Some(Dialog::Search(_) | Dialog::Filter(_)) | None => {}
    }
}

fn field(frame: &mut Frame, area: &TextArea, place: Rect) {
    if !place.is_empty() {
        render(frame, area, place);
    }
}

/// Draws an empty box, and gives its inside.
fn open_box(frame: &mut Frame, title: &str, area: Rect) -> Rect {
    render(frame, Clear, area);
    render(frame, frame_of(title, area, true), area);
    layout::inside(area)
}

/// In the middle of the screen, above the hint line.
fn centred(frame: &Frame, width: u16, height: usize) -> Rect {
    let body = Rect {
        height: frame.area().height.saturating_sub(1),
        ..frame.area()
    };
    body.centered(
        Constraint::Length(width),
        Constraint::Length(height.min(body.height.into()) as u16),
    )
}

fn message(frame: &mut Frame, title: &str, text: &str) {
    let width = frame.area().width.min(72);
    let rows = layout::wrapped(text, usize::from(width).saturating_sub(4));
    let inner = open_box(frame, title, centred(frame, width, rows.len() + 2));
    lines(frame, rows.into_iter().map(Line::raw), inner);
}

fn draw_editor(frame: &mut Frame, editor: &Editor, area: Rect) {
    let title = editor.edit.id.map_or_else(
        || format!("New {} draft", editor.edit.kind),
        |id| format!("Edit {id}"),
    );
    let inner = open_box(frame, &title, area);
    let remark = layout::wrapped(&editor.remark, inner.width.into());
    let height = remark.len().min(usize::from(inner.height) / 2) as u16;
    let [text, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(inner);
    field(frame, &editor.area, text);
    lines(
        frame,
        remark
            .into_iter()
            .map(|row| Line::styled(row, theme::WARNING)),
        below,
    );
}

fn draw_menu(frame: &mut Frame, app: &App, menu: &Menu) {
    let (title, mark, height) = if menu.is_help {
        ("Help", "? ", 80)
    } else {
        ("Run an action", ": ", 14)
    };
    let inner = open_box(frame, title, centred(frame, 96, height));
    let [typed, list] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
    let [lead, typed] =
        Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(typed);
    render(frame, Span::styled(mark, theme::KEY), lead);
    field(frame, &menu.area, typed);
    let choices = choices(menu, app);
    let (at, height) = (
        menu.at.min(choices.len().saturating_sub(1)),
        usize::from(list.height),
    );
    let top = if menu.is_help {
        at.min(choices.len().saturating_sub(height))
    } else {
        (at + 1).saturating_sub(height)
    };
    let line = |(index, (action, argument)): (usize, &(&Action, String))| {
        let keys = app.keys.keys_of(action.name);
        let place = Some(action.scope.name())
            .filter(|place| !place.is_empty() && !action.scope.holds(app))
            .map(|place| format!(" ({place})"));
        let spans = vec![
            Span::styled(
                format!(
                    "{:<10} ",
                    keys[..keys.len().min(if keys.concat().len() > 9 { 1 } else { 2 })].join(" ")
                ),
                theme::KEY,
            ),
            Span::styled(
                format!(
                    "{:<17}",
                    format!("{} {}", action.name, text::clip(argument, 30))
                ),
                theme::STRONG,
            ),
            Span::raw(action.help),
            Span::styled(place.unwrap_or_default(), theme::FAINT),
        ];
        let is_selected = index == at && !menu.is_help && (at > 0 || !menu.area.is_empty());
        Line::from_iter(spans.into_iter().map(|span| {
            if is_selected {
                span.style(theme::SELECTED)
            } else {
                span
            }
        }))
    };
    lines(frame, choices.iter().enumerate().skip(top).map(line), list);
}
