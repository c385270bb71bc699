//! Sets a card on a page.
//!
//! A page is a list of *entries*: blocks, changes, notes, folds and the card's own rows. Making that list is cheap. An
//! entry is turned into rows only when it is looked at, so a page of megabytes costs no more than a short one.
//!
//! What is drawn is the source itself, with styles added and a few sure marks hidden. Each drawn character therefore
//! knows its byte in the document, and selections, matches and notes are laid over the rows by those bytes.

mod block;
mod change;
pub mod code;
mod entries;
mod paint;
mod styled;
mod table;
pub mod wrap;

use std::{collections::HashMap, ops::Range, rc::Rc, sync::Arc};

use self::{
    block::BlockSetter,
    code::Colours,
    paint::Painter,
    styled::{Margin, Styled},
    table::Widths,
};
pub use self::{
    entries::Entry,
    styled::{Row, Sign},
};
use super::theme;
use crate::{
    base::text,
    document::{Document, Fate, Pair, Shape, touches},
    present::card::Card,
    review::{Comparison, PlacedNote},
};

/// Prose is hard to read in longer lines than this.
const READABLE_WIDTH: usize = 100;
/// The rows of at most this many entries are kept.
const MOST_CACHED: usize = 2000;
/// The room for the sign of a change.
const SIGN_WIDTH: usize = 2;

/// How a card's text is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// Rendered, with its changes marked.
    #[default]
    Changes,
    /// The result alone, rendered.
    Rendered,
    /// The result alone, as it is stored.
    Source,
}

/// All that a page's entries depend on beside its card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub form: Form,
    /// Long unchanged stretches are shown too.
    pub is_unfolded: bool,
    pub has_colour: bool,
    pub notes: Vec<PlacedNote>,
    pub extra_warning: Option<String>,
}

#[derive(Default)]
pub struct Page {
    card: Arc<Card>,
    options: Options,
    entries: Vec<Entry>,
    /// For each entry, where in the document it stands. They never decrease.
    anchors: Vec<usize>,
    width: usize,
    label_width: usize,
    rows: HashMap<usize, Rc<[Row]>>,
    table_widths: Widths,
    colours: Colours,
}

impl Page {
    pub fn new(card: Arc<Card>, options: Options) -> Self {
        let (entries, anchors) = entries::list(&card, &options);
        Self {
            label_width: card.label_width(),
            card,
            options,
            entries,
            anchors,
            ..Self::default()
        }
    }

    pub fn card(&self) -> &Arc<Card> {
        &self.card
    }

    pub fn document(&self) -> &Document {
        &self.card.comparison.new
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn anchor(&self, entry: usize) -> usize {
        self.anchors.get(entry).copied().unwrap_or(0)
    }

    pub fn shows_changes(&self) -> bool {
        self.options.form == Form::Changes && !self.card.comparison.changes.is_empty()
    }

    /// How many columns the signs of changes take.
    pub fn sign_width(&self) -> usize {
        if self.shows_changes() { SIGN_WIDTH } else { 0 }
    }

    /// With the signs of changes.
    pub fn full_width(&self) -> usize {
        self.width + self.sign_width()
    }

    /// Says whether the width has changed.
    pub fn set_width(&mut self, width: usize) -> bool {
        let width = width.saturating_sub(self.sign_width()).max(1);
        if width == self.width {
            return false;
        }
        self.width = width;
        self.rows.clear();
        self.table_widths = Widths::default();
        true
    }

    pub fn has_same_text_as(&self, other: &Self) -> bool {
        let (own, others) = (&self.card.comparison.new, &other.card.comparison.new);
        Arc::ptr_eq(own, others)
            || (own.text() == others.text() && own.blocks().len() == others.blocks().len())
    }

    /// Takes over the syntax colours of a page of the same document.
    pub fn inherit_colours(&mut self, earlier: &mut Self) {
        if self.has_same_text_as(earlier) {
            self.colours = std::mem::take(&mut earlier.colours);
        }
    }

    pub fn add_colours(&mut self, colours: Colours) {
        self.colours.extend(colours);
        self.rows.clear();
    }

    /// The opening fence of the code that this entry shows, if that code still lacks its colours.
    pub fn fence_to_colour(&self, entry: usize) -> Option<usize> {
        let block = self.entries[entry].block()?;
        match self.document().blocks()[block].shape {
            Shape::Code { fence }
                if self.options.has_colour && !self.colours.contains_key(&fence) =>
            {
                Some(fence)
            }
            _ => None,
        }
    }

    /// Whether the cursor can rest on an entry.
    pub fn is_stop(&self, entry: usize) -> bool {
        match self.entries[entry] {
            Entry::Block(block) => !matches!(
                self.document().blocks()[block].shape,
                Shape::ClosingFence | Shape::TableRule { .. }
            ),
            Entry::Remark(change) => self.card.comparison.changes[change].pairs.is_empty(),
            Entry::Changed(..) | Entry::Note(_) | Entry::Fold(_) => true,
            Entry::Gap | Entry::Warning(_) | Entry::Heading(_) | Entry::Row { .. } => false,
        }
    }

    /// The entry that shows this byte of the document, or the fold that hides it.
    pub fn entry_at(&self, offset: usize) -> usize {
        let after = self.anchors.partition_point(|anchor| *anchor <= offset);
        let shows_text = |entry: &Entry| entry.block().is_some() || matches!(entry, Entry::Fold(_));
        self.entries[..after]
            .iter()
            .rposition(shows_text)
            .unwrap_or(0)
    }

    /// The place of the block that an entry shows, without its indent and its marks.
    pub fn place_of(&self, entry: usize) -> Option<Range<usize>> {
        let block = &self.document().blocks()[self.entries.get(entry)?.block()?];
        match block.shape {
            Shape::Step { .. } => Some(block.content..block.range.end),
            _ => Some(block.range.clone()),
        }
    }

    /// Every entry has at least one row.
    pub fn rows(&mut self, entry: usize) -> Rc<[Row]> {
        if let Some(rows) = self.rows.get(&entry) {
            return Rc::clone(rows);
        }
        if self.rows.len() > MOST_CACHED {
            self.rows.clear();
        }
        let mut rows = self.set(entry);
        if rows.is_empty() {
            rows.push(Row::default());
        }
        let rows: Rc<[Row]> = rows.into();
        self.rows.insert(entry, Rc::clone(&rows));
        rows
    }

    fn set(&mut self, entry: usize) -> Vec<Row> {
        let comparison = &self.card.comparison;
        let readable = self.width.min(READABLE_WIDTH);
        let mut setter = BlockSetter {
            width: self.width,
            label_width: self.label_width,
            is_source: self.options.form == Form::Source,
            has_colour: self.options.has_colour,
            colours: &self.colours,
            table_widths: &mut self.table_widths,
        };
        match &self.entries[entry] {
            Entry::Gap => Vec::new(),
            Entry::Warning(warning) => Margin::hanging("! ", theme::WARNING)
                .wrap(&Styled::of(warning, theme::WARNING), readable),
            Entry::Heading(heading) => {
                Margin::default().wrap(&Styled::of(heading, theme::HEADING), readable)
            }
            Entry::Row {
                label,
                line,
                is_quote,
            } => {
                let style = if *is_quote {
                    theme::ACCENT.italic()
                } else {
                    theme::PLAIN
                };
                setter.labelled(label, &Styled::of(line, style))
            }
            Entry::Block(block) => setter.set(&mut Painter::new(&comparison.new, *block)),
            Entry::Changed(change, pair) => {
                change::set(&mut setter, comparison, &comparison.changes[*change], *pair)
            }
            Entry::Remark(change) => {
                let remark = change::remark(comparison, *change).unwrap_or_default();
                Margin::default().wrap(&remark, readable)
            }
            Entry::Fold(blocks) => {
                let hidden = &comparison.new.blocks()[blocks.clone()];
                let place = hidden[0].range.start..hidden[hidden.len() - 1].range.end;
                let lines = memchr::memchr_iter(b'\n', &comparison.new.text().as_bytes()[place])
                    .count()
                    + 1;
                let label = format!("⋯ {} ⋯", text::count(lines, "unchanged line"));
                Margin::default().wrap(&Styled::of(&label, theme::FAINT), readable)
            }
            Entry::Note(note) => set_note(
                &self.options.notes[*note],
                comparison,
                self.options.form,
                readable,
            ),
        }
    }
}

impl Entry {
    /// The block of the new document that it shows.
    pub fn block(&self) -> Option<usize> {
        match *self {
            Self::Block(block)
            | Self::Changed(_, Pair::Added(block) | Pair::Edited { new: block, .. }) => Some(block),
            _ => None,
        }
    }

    pub fn change(&self) -> Option<usize> {
        match *self {
            Self::Changed(change, _) | Self::Remark(change) => Some(change),
            _ => None,
        }
    }
}

fn set_note(placed: &PlacedNote, comparison: &Comparison, form: Form, width: usize) -> Vec<Row> {
    let note = &placed.note;
    let document = &comparison.new;
    // A note needs no quote where its whole text, or what that was changed from, stands right above it.
    let needs_quote = match placed.fate {
        Fate::Unchanged => {
            !document.is_whole_blocks(&placed.place) || document.blocks_of(&placed.place).len() > 1
        }
        Fate::Changed => {
            form != Form::Changes
                || !comparison
                    .changes
                    .iter()
                    .any(|change| touches(&change.new, &placed.place))
        }
        Fate::Removed => true,
    };
    let mut words = Styled::default();
    if needs_quote {
        words.push(&format!("“{}” ", text::clip(&note.quote, 40)), theme::FAINT);
    }
    words.push(&note.comment, theme::NOTE);
    let (state, style) = match (note.is_unsent(), placed.fate) {
        (true, Fate::Unchanged) => ("", theme::FAINT),
        (true, Fate::Changed) => (" · not sent; its text has changed", theme::FAINT),
        (true, Fate::Removed) => (" · not sent; its text is gone", theme::FAINT),
        _ if note.send_back.is_some() => (" · sent back", theme::FAINT),
        (false, Fate::Unchanged) => (" · sent, but not changed", theme::WARNING),
        (false, Fate::Changed) => (" ✓ changed", theme::GOOD),
        (false, Fate::Removed) => (" ✓ removed", theme::GOOD),
    };
    words.push(state, style);
    Margin::hanging("  ✎ ", theme::NOTE).wrap(&words, width)
}
