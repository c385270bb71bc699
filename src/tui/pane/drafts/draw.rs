//! The rows of the drafts pane, and the card that stands in when no draft is selected.

use std::ops::Range;

use ratatui::{
    style::Style,
    text::{Line, Span},
};
use unicode_width::UnicodeWidthStr;

use super::{DraftsPane, Row};
use crate::{
    base::{origin, text, time},
    kind::Op,
    present::card::{self, Card},
    store::{DraftSummary, ReviewSession, Status},
    tui::{
        keys::{Action, Keymap, LibraryAction, ReviewAction, ScreenAction},
        pane::{DrawnLine, ListPane, View, simple_card},
        theme,
        widget::{self, Step},
    },
};

/// A narrower list gives the room of the kinds to the titles.
const WIDTH_FOR_KINDS: usize = 38;
/// A narrow list with more rows than this gives the room of the ids to the titles too.
const MOST_ROWS_WITH_IDS: usize = 12;

/// Marks a draft for whose verdict an agent or a program is blocked.
const WAITED_FOR: &str = "◆";

const FIRST_STEPS: &str = "From the shell:

- `drafts-tui pi install` connects pi
- `drafts-tui import PATH` brings in notes
- `drafts-tui demo` shows a sample review";

#[derive(Default)]
struct Columns {
    /// Without it, only the selected row has its id.
    id: Option<usize>,
    kind: usize,
}

impl ListPane for DraftsPane {
    fn title(&self, _: &View) -> String {
        let pending = self.queue.pending().count();
        let waited_for = self.queue.waited_for().count();
        if self.has_marks() {
            format!("Drafts · {} marked of {pending}", self.marked.len())
        } else if self.is_filtered() {
            format!("Drafts · {} of {pending}", self.choices().count())
        } else if waited_for > 0 {
            format!("Drafts · {pending} pending {WAITED_FOR}{waited_for}")
        } else {
            format!("Drafts · {pending} pending")
        }
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        if let Some(error) = &self.filter_error {
            return widget::paragraph(error, view.width, theme::WARNING);
        }
        if self.rows.is_empty() {
            let remark = if self.is_filtered() {
                "None matches."
            } else {
                "Nothing to review."
            };
            return widget::paragraph(remark, view.width, theme::FAINT);
        }
        let lines = self.lines(view).into_iter();
        lines.map(|drawn| drawn.line).collect()
    }

    fn step(&mut self, step: Step) {
        self.step_selection(step);
    }

    fn click(&mut self, row: usize, view: &View) {
        if let Some(drawn) = self.lines(view).get(row)
            && let Some(draft) = self.draft_in(drawn.row)
            && draft.is_pending()
        {
            self.select(Some(draft.id));
        }
    }

    fn scroll_into_view(&mut self, view: &View) {
        self.cursor.scroll_into_view(self.rows.len(), view.height);
        // The selected row may take several lines, and all of them must be in view.
        let lines = self.lines(view);
        if let Some(last) = lines
            .iter()
            .rposition(|drawn| drawn.row == self.cursor.index)
        {
            let overflow = (last + 1).saturating_sub(view.height);
            self.cursor.top = (self.cursor.top + overflow).min(self.cursor.index);
        }
    }
}

impl DraftsPane {
    /// Lines that the rows leave free go to the titles that would be cut, from the top down.
    fn lines(&self, view: &View) -> Vec<DrawnLine> {
        let needed = self.lines_with_spare(view, 0);
        match view.height.saturating_sub(needed.len()) {
            0 => needed,
            spare => self.lines_with_spare(view, spare),
        }
    }

    /// The selected title has its lines in any case, and the others share those that are `spare`.
    fn lines_with_spare(&self, view: &View, mut spare: usize) -> Vec<DrawnLine> {
        let visible = self.cursor.visible(self.rows.len(), view.height);
        let columns = self.columns(visible.clone(), view);
        let sessions = self.queue.sessions();
        let mut above = self.rows[..visible.start].iter().rev();
        let mut last_heading = above.find(|row| !matches!(row, Row::Draft { .. }));
        let mut drawn = Vec::new();
        for row in visible {
            if self.draft_in(row).is_none() {
                last_heading = Some(&self.rows[row]);
            }
            let lines = match self.rows[row] {
                Row::Heading { session } => {
                    let session = &sessions[session];
                    vec![heading(
                        &session.name(),
                        self.other_project(session),
                        session,
                        view.width,
                    )]
                }
                Row::SharedHeading { first, count } => {
                    let name = format!("{count} small sessions");
                    vec![heading(&name, None, &sessions[first], view.width)]
                }
                Row::SkippedEarlier => vec![Line::styled("skipped earlier", theme::STRONG)],
                Row::Draft { session, draft } => {
                    let session = &sessions[session];
                    let project = match last_heading {
                        Some(Row::Heading { .. }) => None,
                        _ => self.other_project(session),
                    };
                    let draft = &session.drafts[draft];
                    if self.selected == Some(draft.id) {
                        self.draft_lines(draft, project, &columns, view, view.lines_for_selected())
                    } else {
                        let lines =
                            self.draft_lines(draft, project, &columns, view, 1 + spare.min(1));
                        spare -= lines.len() - 1;
                        lines
                    }
                }
            };
            drawn.extend(lines.into_iter().map(|line| DrawnLine { row, line }));
        }
        drawn
    }

    fn columns(&self, visible: Range<usize>, view: &View) -> Columns {
        let mut columns = Columns::default();
        let has_ids = view.width >= WIDTH_FOR_KINDS || self.rows.len() <= MOST_ROWS_WITH_IDS;
        for draft in visible.filter_map(|row| self.draft_in(row)) {
            if has_ids {
                columns.id = columns.id.max(Some(draft.id.to_string().len()));
            }
            columns.kind = columns.kind.max(draft.kind_name().len());
        }
        columns
    }

    fn other_project<'a>(&self, session: &'a ReviewSession) -> Option<&'a str> {
        let project = &session.origin.project;
        (*project != self.project).then(|| origin::project_name(project))
    }

    /// `project` is one that no heading names.
    fn draft_lines(
        &self,
        draft: &DraftSummary,
        project: Option<&str>,
        columns: &Columns,
        view: &View,
        most_lines: usize,
    ) -> Vec<Line<'static>> {
        let (mark, mark_style) = self.mark_of(draft, view);
        let mut lead = vec![Span::styled(format!("{mark} "), mark_style)];
        let is_selected = self.selected == Some(draft.id);
        if is_selected || columns.id.is_some() {
            let width = columns.id.unwrap_or(0);
            lead.push(Span::styled(format!("{:width$} ", draft.id), theme::FAINT));
        }
        if view.width >= WIDTH_FOR_KINDS {
            lead.push(Span::styled(
                format!("{:1$} ", draft.kind_name(), columns.kind),
                theme::ACCENT,
            ));
        } else if is_selected {
            lead.push(Span::styled(
                format!("{} ", draft.kind_name()),
                theme::ACCENT,
            ));
        }
        if draft.is_waited_for {
            lead.push(Span::styled(format!("{WAITED_FOR} "), theme::WARNING));
        }
        if let Some(project) = project {
            let name = text::clip(project, view.width / 4);
            lead.push(Span::styled(format!("{name}: "), theme::FAINT));
        }
        if draft.is_sent_back {
            lead.push(Span::styled("↩ ", theme::ACCENT));
        }
        match draft.op {
            Op::Create => {}
            Op::Update => lead.push(Span::styled("~ ", theme::WARNING)),
            Op::Delete => lead.push(Span::styled("− ", theme::BAD)),
        }
        let style = if draft.is_pending() {
            theme::PLAIN
        } else {
            theme::FAINT
        };
        let lines = widget::wrapped_list_row(lead, &draft.title, style, view.width, most_lines);
        let highlighted = |line| widget::highlight_if(is_selected && view.is_focused, line);
        lines.into_iter().map(highlighted).collect()
    }

    fn mark_of(&self, draft: &DraftSummary, view: &View) -> (&'static str, Style) {
        match draft.state.status {
            Status::Accepted => ("✓", theme::GOOD),
            Status::Withdrawn => ("↩", theme::FAINT),
            Status::Declined => ("✗", theme::BAD),
            Status::Pending if self.busy.contains(&draft.id) => (view.spinner, theme::ACCENT),
            Status::Pending if self.marked.contains_key(&draft.id) => {
                (theme::MARKED, theme::WARNING)
            }
            Status::Pending if self.selected == Some(draft.id) => ("▸", theme::ACCENT),
            Status::Pending if self.queue.is_passed(draft.id) => ("↷", theme::FAINT),
            Status::Pending => (" ", theme::FAINT),
        }
    }

    /// Says why no draft is shown, and what can be done next.
    pub fn idle_card(&self, keys: &Keymap, has_items: bool, can_import: bool) -> Card {
        let pending = self.queue.pending().count();
        let is_first_use = !has_items && pending == 0;
        let mut card = if self.is_filtered() {
            simple_card("Drafts", "No more drafts match the filter", "")
        } else if is_first_use {
            let about = "An agent proposes, and you decide. New drafts appear here as they come.";
            simple_card(
                "Welcome",
                "Nothing to review yet",
                &format!("{about}\n\n{FIRST_STEPS}"),
            )
        } else if pending == 0 {
            simple_card(
                "Drafts",
                "Nothing to review",
                "New drafts appear here as they come.",
            )
        } else {
            let title = format!("{} skipped", text::count(pending, "draft"));
            simple_card(
                "Drafts",
                &title,
                "They wait in the list, and new drafts appear as they come.",
            )
        };

        let mut steps = Vec::new();
        let mut offer =
            |action: Action, what: &str| steps.push(card::Row::new(keys.key_of(action), what));
        if can_import {
            offer(
                Action::Screen(ScreenAction::Import),
                "import what pi has found so far",
            );
        }
        if self.is_filtered() {
            offer(Action::Screen(ScreenAction::Back), "clear the filter");
        }
        if self.choices().next().is_some() {
            offer(Action::Screen(ScreenAction::Down), "go back to a draft");
        }
        offer(
            Action::Review(ReviewAction::New),
            "ask the model for drafts",
        );
        offer(Action::Review(ReviewAction::Blank), "write one by hand");
        if has_items {
            offer(
                Action::Library(LibraryAction::Open),
                "go to your todos, reading and jobs",
            );
            offer(Action::Screen(ScreenAction::Search), "search the library");
        }
        card.push_rows(steps);
        card
    }
}

/// A name, with the age of the session that it starts at.
fn heading(
    name: &str,
    project: Option<&str>,
    session: &ReviewSession,
    width: usize,
) -> Line<'static> {
    let mut tail = String::new();
    if let Some(project) = project {
        tail.push_str(&format!(" · {}", text::clip(project, 12)));
    }
    tail.push_str(&format!(
        " · {}",
        time::age(session.created_at, time::now())
    ));
    let name = text::clip(name, width.saturating_sub(tail.width()));
    Line::from(vec![
        Span::styled(name, theme::STRONG),
        Span::styled(tail, theme::FAINT),
    ])
}
