//! The four panes at the left.

use ratatui::{
    Frame,
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use unicode_width::UnicodeWidthStr;

use super::{frame_of, lines, render, spinner};
use crate::{
    base::{origin, text, time},
    kind::{self, Op},
    search::Hit,
    store::{DraftSummary, Status},
    top_of_mind::Field,
    tui::{
        layout::{self, Areas},
        state::{App, Dialog, Lookup, Pane, Row},
        theme,
    },
};

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas, pane: Pane) {
    let (area, list) = (areas.panes[pane as usize], areas.list(pane));
    let (width, height) = (usize::from(list.width), usize::from(list.height));
    let (title, rows) = match pane {
        Pane::Drafts => (drafts_title(app), draft_rows(app, width, height)),
        Pane::Search => (search_title(app), hit_rows(app, width, height)),
        Pane::Delta if area.height < 3 => (format!("Delta · {}", delta_summary(app)), Vec::new()),
        Pane::Delta => ("Delta".to_owned(), delta_rows(app, width, height)),
        Pane::TopOfMind if area.height < 3 => {
            (format!("Top of mind · {}", mind_summary(app)), Vec::new())
        }
        Pane::TopOfMind => ("Top of mind".to_owned(), mind_rows(app, width)),
    };
    render(
        frame,
        frame_of(
            &format!("{} {title}", pane as usize + 1),
            area,
            app.focus == pane,
        ),
        area,
    );
    query(frame, app, pane, areas.query(pane));
    lines(frame, rows, list);
}

fn query(frame: &mut Frame, app: &App, pane: Pane, area: Rect) {
    let (mark, typed) = if pane == Pane::Search {
        ("/ ", &app.search.query)
    } else {
        ("≡ ", &app.drafts.filter)
    };
    render(frame, Span::styled(mark, theme::KEY), area);
    let field = Rect {
        x: area.x + 2,
        width: area.width.saturating_sub(2),
        ..area
    };
    match (&app.dialog, pane) {
        _ if field.is_empty() => {}
        (Some(Dialog::Search(typing)), Pane::Search)
        | (Some(Dialog::Filter(typing)), Pane::Drafts) => render(frame, typing, field),
        _ => render(
            frame,
            Span::raw(text::clip(typed, field.width.into())),
            field,
        ),
    }
}

fn remark(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    layout::wrapped(text, width)
        .into_iter()
        .map(|row| Line::styled(row, style))
        .collect()
}

/// The lead, then as much of the text as fits. A selected row is one bar while its pane has the focus.
fn row(
    mut lead: Vec<Span<'static>>,
    text: &str,
    style: Style,
    width: usize,
    is_bar: bool,
) -> Line<'static> {
    let room = width.saturating_sub(lead.iter().map(Span::width).sum());
    let text = text::clip(text, room);
    lead.push(Span::styled(
        format!("{text}{}", " ".repeat(room.saturating_sub(text.width()))),
        style,
    ));
    Line::from_iter(lead.into_iter().map(|span| {
        if is_bar {
            span.style(theme::SELECTED)
        } else {
            span
        }
    }))
}

fn marked(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!(" · {count} marked")
    }
}

fn drafts_title(app: &App) -> String {
    let (drafts, pending) = (&app.drafts, app.drafts.queue.pending().count());
    let count = if drafts.is_filtered() {
        format!("{} of {pending}", drafts.choices().count())
    } else {
        format!("{pending} pending")
    };
    format!("Drafts · {count}{}", marked(drafts.marked.len()))
}

fn draft_rows(app: &App, width: usize, height: usize) -> Vec<Line<'static>> {
    let drafts = &app.drafts;
    match &drafts.filter_error {
        Some(error) => return remark(error, width, theme::WARNING),
        None if drafts.rows.is_empty() => {
            return remark(
                if drafts.is_filtered() {
                    "None matches."
                } else {
                    "Nothing to review."
                },
                width,
                theme::FAINT,
            );
        }
        None => {}
    }
    let shown = drafts.cursor.top..drafts.rows.len().min(drafts.cursor.top + height);
    let widest = |of: fn(&DraftSummary) -> usize| {
        shown
            .clone()
            .filter_map(|index| drafts.entry(index))
            .map(of)
            .max()
            .unwrap_or(0)
    };
    // A narrow list gives the room of the kinds to the titles.
    let columns = (
        widest(|entry| entry.id.to_string().len()),
        if width >= 38 {
            widest(|entry| entry.kind.name.len())
        } else {
            0
        },
    );
    let line = |index: usize| match drafts.rows[index] {
        Row::Entry(session, entry) => entry_row(
            app,
            &drafts.queue.sessions()[session].drafts[entry],
            columns,
            width,
        ),
        Row::SkippedEarlier => Line::styled("skipped earlier", theme::STRONG),
        Row::Session(session) => {
            let session = &drafts.queue.sessions()[session];
            let project =
                Some(&session.origin.project).filter(|project| **project != app.here.project);
            let project = project
                .map(|project| format!(" · {}", text::clip(origin::project_name(project), 12)))
                .unwrap_or_default();
            let tail = format!("{project} · {}", time::age(session.created_at, time::now()));
            let name = text::clip(&session.name(), width.saturating_sub(tail.width()));
            Line::from(vec![
                Span::styled(name, theme::STRONG),
                Span::styled(tail, theme::FAINT),
            ])
        }
    };
    shown.clone().map(line).collect()
}

fn entry_row(
    app: &App,
    entry: &DraftSummary,
    (id_width, kind_width): (usize, usize),
    width: usize,
) -> Line<'static> {
    let is_selected = app.drafts.selected == Some(entry.id);
    let (mark, mark_style) = match entry.state.status {
        Status::Accepted => ("✓", theme::GOOD),
        Status::Declined => ("✗", theme::BAD),
        Status::Pending if app.tasks.iter().any(|task| task.draft == Some(entry.id)) => {
            (spinner(app), theme::ACCENT)
        }
        Status::Pending if app.drafts.marked.contains_key(&entry.id) => ("●", theme::WARNING),
        Status::Pending if is_selected => ("▸", theme::ACCENT),
        Status::Pending => (
            if app.drafts.queue.is_passed(entry.id) {
                "↷"
            } else {
                " "
            },
            theme::FAINT,
        ),
    };
    let mut lead = vec![
        Span::styled(format!("{mark} "), mark_style),
        Span::styled(format!("{:id_width$} ", entry.id), theme::FAINT),
    ];
    lead.extend(
        (kind_width > 0)
            .then(|| Span::styled(format!("{:kind_width$} ", entry.kind), theme::ACCENT)),
    );
    lead.extend(match entry.op {
        Op::Create => None,
        Op::Update => Some(Span::styled("~ ", theme::WARNING)),
        Op::Delete => Some(Span::styled("− ", theme::BAD)),
    });
    row(
        lead,
        &entry.title,
        if entry.is_pending() {
            theme::PLAIN
        } else {
            theme::FAINT
        },
        width,
        is_selected && app.focus == Pane::Drafts,
    )
}

fn search_title(app: &App) -> String {
    let search = &app.search;
    let what = match &search.answered {
        Some(Lookup::Related(id)) => format!(" · related to {id}"),
        Some(Lookup::Query(query, _)) if query.trim().is_empty() => " · newest".to_owned(),
        Some(Lookup::Query(..)) => format!(" · {}", text::count(search.results.total, "hit")),
        None => String::new(),
    };
    format!("Search{what}{}", marked(search.marked.len()))
}

fn hit_rows(app: &App, width: usize, height: usize) -> Vec<Line<'static>> {
    let search = &app.search;
    if search.results.hits.is_empty() {
        return match (
            search.error.as_ref().or(search.results.note.as_ref()),
            &search.answered,
        ) {
            (Some(problem), _) => remark(problem, width, theme::WARNING),
            (_, Some(Lookup::Related(_))) => remark("Nothing related.", width, theme::FAINT),
            (_, Some(_)) => remark(
                if app.has_items {
                    "No hits."
                } else {
                    "The library is empty."
                },
                width,
                theme::FAINT,
            ),
            (_, None) => remark("Reading the index…", width, theme::FAINT),
        };
    }
    let rows = |(index, hit): (usize, &Hit)| {
        let is_selected = index == search.cursor.at && app.focus == Pane::Search;
        let mark = if search.marked.contains(&hit.id) {
            "● "
        } else if is_selected {
            "▸ "
        } else {
            "  "
        };
        let mut lead = vec![
            Span::styled(mark, theme::WARNING),
            Span::styled(format!("{} ", hit.id), theme::FAINT),
        ];
        lead.extend(
            hit.unreviewed
                .then(|| Span::styled("unreviewed ", theme::WARNING.not_bold())),
        );
        let section = hit
            .excerpt
            .section
            .as_ref()
            .map(|section| format!(" › {section}"))
            .unwrap_or_default();
        [
            row(
                lead,
                &format!("{}{section}", hit.title),
                theme::PLAIN,
                width,
                is_selected,
            ),
            snippet(hit, width),
        ]
        .into_iter()
        .take(app.hit_height())
    };
    search
        .results
        .hits
        .iter()
        .enumerate()
        .skip(search.cursor.top)
        .take(height)
        .flat_map(rows)
        .collect()
}

/// The snippet, with its start cut where that would hide the first match.
fn snippet(hit: &Hit, width: usize) -> Line<'static> {
    let mut spans = vec![Span::raw("  ")];
    let pieces = hit.excerpt.pieces();
    for (index, (mut piece, is_match)) in pieces.iter().copied().enumerate() {
        while index == 0 && pieces.len() > 1 && piece.width() > width / 3 {
            piece = piece.split_once(' ').map_or("", |(_, rest)| rest);
            spans[0] = Span::styled("  …", theme::FAINT);
        }
        spans.push(Span::styled(
            text::safe(piece).into_owned(),
            if is_match { theme::MATCH } else { theme::FAINT },
        ));
    }
    spans.extend(
        hit.excerpt
            .snippet
            .is_empty()
            .then(|| Span::styled(hit.nature().to_owned(), theme::FAINT)),
    );
    Line::from(spans)
}

fn delta_summary(app: &App) -> String {
    let status = &app.delta.status;
    match (&app.delta.absence, status.recording) {
        (Some(Some(_)), false) if status.queued == 0 => "not installed".to_owned(),
        _ if status.last_error.is_some() => format!("! {} queued", status.queued),
        (_, true) => format!("● recording · {} queued", status.queued),
        (_, false) => "○ off".to_owned(),
    }
}

fn delta_rows(app: &App, width: usize, height: usize) -> Vec<Line<'static>> {
    let (delta, is_focused) = (&app.delta, app.focus == Pane::Delta);
    let texts = std::iter::once(delta_summary(app))
        .chain(delta.threads.iter().map(|thread| thread.title.clone()));
    let top = if is_focused { delta.cursor.top } else { 0 };
    let line = |(index, text): (usize, String)| {
        row(
            Vec::new(),
            &text,
            theme::PLAIN,
            width,
            is_focused && index == delta.cursor.at,
        )
    };
    texts.enumerate().skip(top).take(height).map(line).collect()
}

fn mind_summary(app: &App) -> String {
    format!(
        "{}{}",
        if app.mind.settings.problems.is_empty() {
            ""
        } else {
            "! "
        },
        app.mind.settings.summary()
    )
}

fn mind_rows(app: &App, width: usize) -> Vec<Line<'static>> {
    if app.focus != Pane::TopOfMind {
        return vec![Line::raw(text::clip(&mind_summary(app), width))];
    }
    let line = |field: Field| {
        let (value, _) = app.mind.settings.value(field);
        let lead = vec![Span::styled(format!("{:10}", field.name()), theme::FAINT)];
        row(
            lead,
            &kind::display(&value),
            theme::PLAIN,
            width,
            field == app.mind.field(),
        )
    };
    let level = Line::styled(format!("edits go to: {}", app.mind.level()), theme::ACCENT);
    Field::ALL
        .into_iter()
        .map(line)
        .chain([Line::default(), level])
        .collect()
}
