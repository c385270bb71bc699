//! One pair of a change as rows: a small edit is marked in its line, and a rewrite is shown as old above new.

use super::{
    block::BlockSetter,
    paint::Painter,
    styled::{Margin, Row, Sign, Styled},
};
use crate::{
    document::{Change, Fate, Pair, Shape, touches},
    present::diff::{self, Side},
    review::{Cause, Comparison, PlacedNote},
    tui::theme,
};

/// A field's value up to this long is shown as `old → new`.
const SHORT_VALUE: usize = 40;
/// Longer blocks are not compared word by word.
const LONGEST_COMPARED: usize = 16 * 1024;

pub fn set(
    setter: &mut BlockSetter,
    comparison: &Comparison,
    change: &Change,
    pair: Pair,
) -> Vec<Row> {
    setter
        .table_widths
        .align_old_rows_with(comparison, change, setter.width);
    let mut removed = |block| {
        signed(
            Sign::Removed,
            setter.set(&mut Painter::removed(&comparison.old, block)),
        )
    };
    match pair {
        Pair::Removed(block) => removed(block),
        Pair::Added(block) => signed(
            Sign::Added,
            setter.set(&mut Painter::added(&comparison.new, block)),
        ),
        Pair::Edited { old, new } => match set_edit(setter, comparison, old, new) {
            Some(rows) => rows,
            None => {
                let mut rows = signed(
                    Sign::Removed,
                    setter.set(&mut Painter::removed(&comparison.old, old)),
                );
                rows.extend(signed(
                    Sign::Added,
                    setter.set(&mut Painter::added(&comparison.new, new)),
                ));
                rows
            }
        },
    }
}

/// What is said above a change, if anything.
pub fn remark(comparison: &Comparison, index: usize) -> Option<Styled> {
    let change = &comparison.changes[index];
    let is_answer = |placed: &PlacedNote| {
        !placed.note.is_unsent()
            && placed.fate != Fate::Unchanged
            && touches(&placed.place, &change.new)
    };
    let cause = match comparison.causes[index] {
        Cause::NotAskedFor if comparison.notes.iter().any(is_answer) => {
            Some(("partly not asked for", theme::WARNING))
        }
        Cause::NotAskedFor => Some(("not asked for", theme::WARNING)),
        Cause::Person => Some(("your change", theme::FAINT)),
        Cause::Proposed => None,
    };
    let sort = match (change.other_end, &change.pairs[..]) {
        (Some(other_end), _) if change.removed_blocks().next().is_some() => {
            Some(if other_end > index {
                "moved down"
            } else {
                "moved up"
            })
        }
        (Some(_), _) => Some("moved here"),
        (None, []) => Some("only the line breaks here changed"),
        (None, _) => change.keeps_its_words.then_some("only white space changed"),
    };
    let mut remark = Styled::default();
    for (words, style) in cause
        .into_iter()
        .chain(sort.map(|sort| (sort, theme::FAINT)))
    {
        remark.push(
            if remark.text().is_empty() {
                "▾ "
            } else {
                " · "
            },
            style,
        );
        remark.push(words, style);
    }
    (!remark.text().is_empty()).then_some(remark)
}

fn signed(sign: Sign, mut rows: Vec<Row>) -> Vec<Row> {
    for row in &mut rows {
        row.sign = Some(sign);
    }
    rows
}

/// The new block with the edit marked in it, unless too little is left of the old one for that to read well.
fn set_edit(
    setter: &mut BlockSetter,
    comparison: &Comparison,
    old: usize,
    new: usize,
) -> Option<Vec<Row>> {
    let old_text = comparison.old.text_of(old);
    let new_text = comparison.new.text_of(new);
    let mut painter = Painter::new(&comparison.new, new);
    let block = painter.block;
    match (&comparison.old.blocks()[old].shape, &block.shape) {
        (_, Shape::Title) => {
            let mut rows = setter.set(&mut painter);
            rows.extend(
                Margin::hanging("was ", theme::FAINT)
                    .wrap(&Styled::of(old_text, theme::REMOVED), setter.width),
            );
            return Some(signed(Sign::Edited, rows));
        }
        (_, Shape::Field { .. }) if old_text.len().max(new_text.len()) <= SHORT_VALUE => {
            painter.insert(block.range.start, old_text, theme::REMOVED);
            painter.insert(block.range.start, " → ", theme::PLAIN);
            painter.mark_edit(block.range.clone(), theme::ADDED);
            return Some(signed(Sign::Edited, setter.set(&mut painter)));
        }
        // The indent of a step is not drawn from its text, so a move cannot be marked in it.
        (
            Shape::Step {
                depth: old_depth, ..
            },
            Shape::Step { depth, .. },
        ) if old_depth != depth => return None,
        _ if old_text.len().max(new_text.len()) > LONGEST_COMPARED => return None,
        _ => {}
    }

    let pieces = diff::words(old_text, new_text);
    let kept: usize = pieces
        .iter()
        .filter(|(side, _)| *side == Side::Both)
        .map(|(_, text)| text.len())
        .sum();
    let is_mostly_kept = kept * 2 >= old_text.len() && kept * 3 >= new_text.len();
    let has_visible_edit = pieces
        .iter()
        .any(|(side, text)| *side != Side::Both && !text.trim().is_empty());
    if !is_mostly_kept || !has_visible_edit || has_edit_of_space(&pieces, &block.shape) {
        return None;
    }
    mark_edits(&mut painter, &pieces, setter.has_colour);
    let mut rows = setter.set(&mut painter);
    // In a long paragraph the sign leads the eye to the row with the edit.
    for row in rows.iter_mut().filter(|row| row.shows_edit()) {
        row.sign = Some(Sign::Edited);
    }
    if rows.iter().all(|row| row.sign.is_none()) {
        rows = signed(Sign::Edited, rows);
    }
    Some(rows)
}

/// Whether white space by itself came, went or changed. That cannot be marked within a line, and it can matter.
/// In prose, one sort of white space in place of another is only a new wrapping.
fn has_edit_of_space(pieces: &[(Side, &str)], shape: &Shape) -> bool {
    let is_prose = matches!(
        shape,
        Shape::Paragraph | Shape::ListItem | Shape::TableRow { .. }
    );
    let is_space = |(_, text): &(Side, &str)| text.trim().is_empty();
    pieces
        .split(|(side, _)| *side == Side::Both)
        .any(|edit| match edit {
            [old, new] if is_space(old) && is_space(new) => !is_prose,
            _ => edit.iter().any(is_space),
        })
}

/// Without colour, brackets say what went and what came.
fn mark_edits(painter: &mut Painter, pieces: &[(Side, &str)], has_colour: bool) {
    let mut offset = painter.block.range.start;
    for (side, text) in pieces {
        let end = offset + text.len();
        let is_space = text.trim().is_empty();
        match side {
            Side::Both => offset = end,
            // Wrapping a paragraph anew moves its line breaks, which is not worth marking.
            Side::Old if is_space => {}
            Side::New if is_space => offset = end,
            Side::Old => {
                let words = text.replace("\r\n", " ").replace('\n', " ");
                if has_colour {
                    painter.insert(offset, &words, theme::REMOVED);
                } else {
                    painter.insert(offset, &format!("[-{words}-]"), theme::REMOVED);
                }
            }
            Side::New => {
                painter.mark_edit(offset..end, theme::ADDED);
                if !has_colour {
                    painter.insert(offset, "{+", theme::PLAIN);
                    painter.insert(end, "+}", theme::PLAIN);
                } else if painter.has_insert_before(offset) {
                    painter.insert(offset, " ", theme::PLAIN);
                }
                offset = end;
            }
        }
    }
}
