//! The search pane: the hits of a query, or the items that are related to the selected draft.

mod meaning;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use self::meaning::Refinement;
pub use self::meaning::Stage;
use super::{
    ListPane, View, marked_suffix,
    selection::{Selected, Selection},
    simple_card,
};
use crate::{
    base::{id::Id, text},
    kind::{Field, Kind},
    present::card::{Card, Row},
    search::{Excerpt, Highlighter, Hit, Results, meaning::State},
    store::Item,
    tui::{
        message::{Failure, Lookup},
        theme,
        widget::{self, ListCursor, Step},
    },
};

/// How many hits are fetched at first.
const FIRST_LIMIT: usize = 30;
/// More are fetched when the selection is this close to the end.
const READ_AHEAD: usize = 10;
/// The most rows that a note takes from the hits.
const NOTE_ROWS: usize = 4;
const CUT_LEAD: &str = "  …";

#[derive(Default)]
pub struct SearchPane {
    query: String,
    /// The person has searched, so the pane shows the query's hits and not a draft's related items.
    is_open: bool,
    /// The most hits wanted, once the person has scrolled past the first ones.
    raised_limit: Option<usize>,
    results: Results,
    /// The lookup that the results answer.
    answered: Option<Lookup>,
    error: Option<Failure>,
    cursor: ListCursor,
    /// Its marks are kept from one query to the next.
    pub selection: Selection,
    has_items: bool,
    /// The hits whose state the person has changed. They keep their rows until the query changes.
    kept: Vec<Id>,
    refinement: Refinement,
    meaning: Option<State>,
    /// The key that turns meaning on.
    meaning_key: String,
}

impl SearchPane {
    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn has_query(&self) -> bool {
        !self.query.trim().is_empty()
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn open(&mut self) {
        self.is_open = true;
    }

    /// The focus has gone elsewhere. A query is kept for when it comes back.
    pub fn leave(&mut self) {
        if !self.has_query() {
            self.is_open = false;
        }
    }

    pub fn set_query(&mut self, query: String) {
        if query != self.query {
            self.query = query;
            self.raised_limit = None;
        }
    }

    pub fn set_has_items(&mut self, has_items: bool) {
        self.has_items = has_items;
    }

    pub fn query_lookup(&self) -> Lookup {
        Lookup::Query {
            text: self.query.clone(),
            limit: self.raised_limit.unwrap_or(FIRST_LIMIT),
        }
    }

    fn is_same_question(&self, lookup: &Lookup) -> bool {
        match (&self.answered, lookup) {
            (Some(Lookup::Query { text: old, .. }), Lookup::Query { text: new, .. }) => old == new,
            (old, new) => old.as_ref() == Some(new),
        }
    }

    /// New hits for the same query keep the selection on its item.
    fn set_results(&mut self, lookup: Lookup, results: Result<Results, Failure>) {
        let is_same_question = self.is_same_question(&lookup);
        let selected = self.hit().map(|hit| hit.id);
        self.answered = Some(lookup);
        self.error = results.as_ref().err().cloned();
        let earlier = std::mem::replace(&mut self.results, results.unwrap_or_default());
        if is_same_question {
            self.put_back_kept(earlier.hits);
        } else {
            self.kept.clear();
        }

        let hits = &self.results.hits;
        if !is_same_question {
            self.cursor.index = 0;
        } else if let Some(index) = hits.iter().position(|hit| Some(hit.id) == selected) {
            self.cursor.index = index;
        }
        self.cursor.step(Step::By(0), hits.len());
    }

    pub fn hit(&self) -> Option<&Hit> {
        self.results.hits.get(self.cursor.index)
    }

    /// Whether there is a hit or an error to list.
    pub fn has_rows(&self) -> bool {
        !self.results.hits.is_empty() || self.error.is_some()
    }

    pub fn has_nothing_related(&self) -> bool {
        let is_about_a_draft = matches!(self.answered, Some(Lookup::Related(_)));
        is_about_a_draft && !self.has_rows() && self.refinement != Refinement::Awaited
    }

    pub fn selected(&self) -> Option<Selected> {
        self.find(self.hit()?.id)
    }

    pub fn find(&self, id: Id) -> Option<Selected> {
        let hit = self.results.hits.iter().find(|hit| hit.id == id)?;
        Some(Selected {
            id,
            kind: hit.kind,
            title: hit.title.clone(),
            state: hit.state.filter(|_| !hit.unreviewed),
        })
    }

    /// Shows an item's new state at once. If that makes it miss a filter, its neighbour must not slide under the key.
    pub fn note_updated(&mut self, item: &Item) {
        let state = (item.kind.state)(&item.fields);
        for hit in &mut self.results.hits {
            if hit.id == item.id && hit.state != state {
                hit.state = state;
                self.kept.push(item.id);
            }
        }
    }

    /// After a delete or an undo, what a kept row says may no longer be true.
    pub fn drop_kept(&mut self) {
        self.kept.clear();
    }

    fn put_back_kept(&mut self, earlier: Vec<Hit>) {
        let hits = &mut self.results.hits;
        for (index, hit) in earlier.into_iter().enumerate() {
            if self.kept.contains(&hit.id) && hits.iter().all(|new| new.id != hit.id) {
                hits.insert(index.min(hits.len()), hit);
            }
        }
    }

    /// What marks the query's words in a text.
    pub fn highlighter(&self) -> Option<&Highlighter> {
        self.is_open.then_some(&self.results.highlighter)
    }

    /// The item that is much the same as this draft, once its related items have come.
    pub fn likely_duplicate_of(&self, draft: Id) -> Option<(Id, String)> {
        if self.answered != Some(Lookup::Related(draft)) {
            return None;
        }
        self.results.likely_duplicate.clone()
    }

    /// Stands in for a hit when there is none, and teaches the syntax.
    pub fn idle_card(&self) -> Card {
        let title = if self.answered.is_some() {
            "No hit to show"
        } else {
            "Searching…"
        };
        let kinds: Vec<&str> = Kind::all().map(|kind| kind.name).collect();
        let mut card = simple_card("Search", title, "");
        card.push_rows([
            Row::new("\"a phrase\"", "these words, in this order"),
            Row::new("-word", "without this word"),
            Row::new("kind:todo", format!("one of {}", kinds.join(", "))),
            Row::new("status:open", text::one_of(&Kind::status_names())),
        ]);
        card.push_rows(Kind::filters().into_iter().map(filter_row));
        card.push_rows([
            Row::new("project:.", "this project, or one by name"),
            Row::new("since:2w", "newer than an age or a date"),
        ]);
        card
    }

    fn why_empty(&self, width: usize) -> Vec<Line<'static>> {
        if let Some(problem) = &self.error {
            return widget::paragraph(problem, width, theme::WARNING);
        }
        let remark = match self.answered {
            None => "Reading the index…",
            Some(_) if self.refinement == Refinement::Awaited => "Searching by meaning…",
            Some(Lookup::Related(_)) => "Nothing related.",
            Some(Lookup::Query { .. }) if self.has_items => "No hits.",
            Some(Lookup::Query { .. }) => "The library is empty.",
        };
        widget::paragraph(remark, width, theme::FAINT)
    }

    /// How the query was read. It stands above the hits, and leaves room for one.
    fn note_rows(&self, view: &View) -> Vec<Line<'static>> {
        let Some(note) = &self.results.note else {
            return Vec::new();
        };
        let mut rows = widget::paragraph(&note.to_string(), view.width, theme::WARNING);
        if !self.results.hits.is_empty() {
            rows.truncate(
                view.height
                    .saturating_sub(rows_per_hit(view))
                    .min(NOTE_ROWS),
            );
        }
        rows
    }

    fn height_for_hits(&self, view: &View) -> usize {
        view.height.saturating_sub(self.note_rows(view).len())
    }

    fn title_row(&self, hit: &Hit, is_selected: bool, width: usize) -> Line<'static> {
        let mut lead = vec![self.selection.gutter(hit.id, is_selected)];
        if let Some(state) = hit
            .state
            .filter(|state| !hit.unreviewed && !state.mark.is_empty())
        {
            lead.push(Span::raw(format!("{} ", state.mark)));
        }
        lead.push(Span::styled(format!("{} ", hit.id), theme::FAINT));
        if hit.unreviewed {
            lead.push(Span::styled("unreviewed ", theme::WARNING.not_bold()));
        }
        if hit.by_meaning && self.is_open {
            lead.push(Span::styled("by meaning ", theme::FAINT));
        }
        let title = match &hit.excerpt.section {
            Some(section) => format!("{} › {section}", hit.title),
            None => hit.title.clone(),
        };
        widget::highlight_if(
            is_selected,
            widget::list_row(lead, &title, theme::PLAIN, width),
        )
    }
}

impl ListPane for SearchPane {
    fn title(&self, _: &View) -> String {
        let what = match &self.answered {
            None => String::new(),
            Some(_) if self.has_nothing_related() => " · nothing related".to_owned(),
            Some(Lookup::Related(id)) => format!(" · related to {id}"),
            Some(Lookup::Query { text, .. }) if text.trim().is_empty() => String::new(),
            Some(Lookup::Query { .. }) => format!(" · {}", text::count(self.results.total, "hit")),
        };
        let progress = match self.meaning {
            Some(State::On(progress)) if !progress.is_complete() => format!(" · {progress}"),
            Some(State::Stopped) => " · embedding stopped".to_owned(),
            _ => String::new(),
        };
        format!(
            "Search{what}{}{progress}",
            marked_suffix(self.selection.marked().len())
        )
    }

    fn rows(&self, view: &View) -> Vec<Line<'static>> {
        let hits = &self.results.hits;
        let mut rows = self.note_rows(view);
        if hits.is_empty() {
            rows.extend(self.why_empty(view.width));
            rows.extend(self.meaning_rows(view));
            return rows;
        }
        for index in self.cursor.visible(
            hits.len(),
            self.height_for_hits(view).div_ceil(rows_per_hit(view)),
        ) {
            let is_selected = view.is_focused && index == self.cursor.index;
            rows.push(self.title_row(&hits[index], is_selected, view.width));
            if view.is_focused {
                rows.push(snippet_row(&hits[index], view.width));
            }
        }
        rows.extend(self.meaning_rows(view));
        rows
    }

    fn step(&mut self, step: Step) {
        let length = self.results.hits.len();
        self.cursor.step(step, length);
        if self.cursor.index + READ_AHEAD >= length
            && length.saturating_sub(self.kept.len()) < self.results.total
        {
            self.raised_limit = Some(FIRST_LIMIT.max(2 * length));
        }
    }

    fn click(&mut self, row: usize, view: &View) {
        let Some(row) = row.checked_sub(self.note_rows(view).len()) else {
            return;
        };
        self.cursor
            .click(row / rows_per_hit(view), self.results.hits.len());
        self.step(Step::By(0));
    }

    fn scroll_into_view(&mut self, view: &View) {
        let fitting = self.height_for_hits(view) / rows_per_hit(view);
        self.cursor
            .scroll_into_view(self.results.hits.len(), fitting);
    }
}

fn filter_row((name, field): (&str, &Field)) -> Row {
    match field.choices() {
        [] => Row::new(
            format!("{name}:NAME"),
            format!("with this in its {}", field.label),
        ),
        _ => Row::new(format!("{name}:NAME"), field.choices_in_words()),
    }
}

/// A hit has a second row, for its snippet, while the pane has the focus.
fn rows_per_hit(view: &View) -> usize {
    if view.is_focused { 2 } else { 1 }
}

/// The snippet, with its start cut where that would hide the match that says most.
fn snippet_row(hit: &Hit, width: usize) -> Line<'static> {
    if hit.excerpt.snippet.is_empty() {
        return Line::styled(format!("  {}", hit.nature()), theme::FAINT);
    }
    let mut to_skip = first_shown_byte(&hit.excerpt, width);
    let lead = if to_skip == 0 { "  " } else { CUT_LEAD };
    let mut spans = vec![Span::styled(lead, theme::FAINT)];
    for (piece, is_match) in hit.excerpt.pieces() {
        let skipped = to_skip.min(piece.len());
        to_skip -= skipped;
        let piece = &piece[skipped..];
        let style = if is_match { theme::MATCH } else { theme::FAINT };
        spans.push(Span::styled(text::safe(piece).into_owned(), style));
    }
    Line::from(spans)
}

fn first_shown_byte(excerpt: &Excerpt, width: usize) -> usize {
    let (Some(focus), Some(&[first_match, _])) = (&excerpt.focus, excerpt.highlights.first())
    else {
        return 0;
    };
    let snippet = &excerpt.snippet;
    let mut start = 0;
    while start < focus.start {
        let has_long_lead = start < first_match && snippet[start..first_match].width() > width / 3;
        let hides_focus = CUT_LEAD.width() + snippet[start..focus.end].width() > width;
        if !has_long_lead && !hides_focus {
            break;
        }
        let limit = if hides_focus {
            focus.start
        } else {
            first_match
        };
        start = match snippet[start..limit].find(' ') {
            Some(space) => start + space + 1,
            None => limit,
        };
    }
    start
}
