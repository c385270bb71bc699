//! The rows of the drafts pane, and the card that stands in when no draft is selected.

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
        keys::{Action, Keymap, ReviewAction, ScreenAction},
        pane::{ListPane, View, marked_suffix, simple_card},
        theme,
        widget::{self, Step},
    },
};

/// A narrower list gives the room of the kinds to the titles.
const WIDTH_FOR_KINDS: usize = 38;

/// Marks a draft for whose verdict an agent or a program is blocked.
const WAITED_FOR: &str = "◆";

const FIRST_STEPS: &str = "From the shell:

- `drafts-tui pi install` connects pi
- `drafts-tui import PATH` brings in notes
- `drafts-tui demo` shows a sample review";

#[derive(Default)]
struct Columns {
    id: usize,
    kind: usize,
}

impl ListPane for DraftsPane {
    fn title(&self, _: &View) -> String {
        let pending = self.queue.pending().count();
        let marked = marked_suffix(self.marked.len());
        let waited_for = self.queue.waited_for().count();
        if self.is_filtered() {
            format!("Drafts · {} of {pending}{marked}", self.choices().count())
        } else if waited_for > 0 {
            format!("Drafts · {pending} pending {WAITED_FOR}{waited_for}{marked}")
        } else {
            format!("Drafts · {pending} pending{marked}")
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
        let visible = self.cursor.visible(self.rows.len(), view.height);
        let mut columns = Columns::default();
        for draft in visible.clone().filter_map(|row| self.draft_in(row)) {
            columns.id = columns.id.max(draft.id.to_string().len());
            columns.kind = columns.kind.max(draft.kind_name().len());
        }
        let sessions = self.queue.sessions();
        let line = |row: &Row| match *row {
            Row::Heading { session } => self.heading(&sessions[session], view.width),
            Row::SkippedEarlier => Line::styled("skipped earlier", theme::STRONG),
            Row::Draft { session, draft } => {
                self.draft_row(&sessions[session].drafts[draft], &columns, view)
            }
        };
        self.rows[visible].iter().map(line).collect()
    }

    fn step(&mut self, step: Step) {
        self.step_selection(step);
    }

    fn click(&mut self, row: usize, _: &View) {
        if let Some(draft) = self.draft_in(self.cursor.top + row)
            && draft.is_pending()
        {
            self.select(Some(draft.id));
        }
    }

    fn scroll_into_view(&mut self, view: &View) {
        self.cursor.scroll_into_view(self.rows.len(), view.height);
    }
}

impl DraftsPane {
    fn heading(&self, session: &ReviewSession, width: usize) -> Line<'static> {
        let mut tail = String::new();
        if session.origin.project != self.project {
            let project = origin::project_name(&session.origin.project);
            tail.push_str(&format!(" · {}", text::clip(project, 12)));
        }
        tail.push_str(&format!(
            " · {}",
            time::age(session.created_at, time::now())
        ));
        let name = text::clip(&session.name(), width.saturating_sub(tail.width()));
        Line::from(vec![
            Span::styled(name, theme::STRONG),
            Span::styled(tail, theme::FAINT),
        ])
    }

    fn draft_row(&self, draft: &DraftSummary, columns: &Columns, view: &View) -> Line<'static> {
        let (mark, mark_style) = self.mark_of(draft, view);
        let mut lead = vec![
            Span::styled(format!("{mark} "), mark_style),
            Span::styled(format!("{:1$} ", draft.id, columns.id), theme::FAINT),
        ];
        if view.width >= WIDTH_FOR_KINDS {
            lead.push(Span::styled(
                format!("{:1$} ", draft.kind_name(), columns.kind),
                theme::ACCENT,
            ));
        }
        if draft.is_waited_for {
            lead.push(Span::styled(format!("{WAITED_FOR} "), theme::WARNING));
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
        let row = widget::list_row(lead, &draft.title, style, view.width);
        widget::highlight_if(view.is_focused && self.selected == Some(draft.id), row)
    }

    fn mark_of(&self, draft: &DraftSummary, view: &View) -> (&'static str, Style) {
        match draft.state.status {
            Status::Accepted => ("✓", theme::GOOD),
            Status::Withdrawn => ("↩", theme::FAINT),
            Status::Declined => ("✗", theme::BAD),
            Status::Pending if self.busy.contains(&draft.id) => (view.spinner, theme::ACCENT),
            Status::Pending if self.marked.contains_key(&draft.id) => ("●", theme::WARNING),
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
            offer(Action::Screen(ScreenAction::Search), "search the library");
        }
        card.push_rows(steps);
        card
    }
}
