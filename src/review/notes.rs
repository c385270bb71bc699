//! Notes on parts of a draft, and the correction that they make together.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::{Passage, PlacedNote, Refusal, Seen, Workspace};
use crate::{
    base::{id::Id, text},
    document::{Document, Fate},
    store::{Draft, NewNote, Note, NoteId, Status, Tx, Unsent},
};

/// A longer quote is sent as its start and its end.
const LONGEST_QUOTE: usize = 2000;

impl Workspace {
    /// Pins a note to a passage of the revision that was seen. If the draft has moved on, the note follows its text.
    pub fn pin_note(
        &self,
        seen: &Seen,
        passage: &Passage,
        comment: &str,
        replaces: Option<NoteId>,
    ) -> Result<Note> {
        ensure!(
            !comment.trim().is_empty(),
            Refusal::Invalid("a note needs a comment".to_owned())
        );
        self.store.write(self.person_action("note")?, |tx| {
            let current = pending_revision(tx, seen.id)?;
            if let Some(old) = replaces {
                tx.remove_note(seen.id, old)?;
            }
            let new = NewNote {
                revision: seen.revision.unwrap_or(current),
                place: passage.place.clone(),
                quote: &passage.quote,
                comment: comment.trim(),
            };
            let id = tx.insert_note(seen.id, &new)?;
            tx.discard_unsent(Unsent::Note(seen.id))?;
            let saved = tx.notes(seen.id)?.into_iter().find(|note| note.id == id);
            Ok(saved.ok_or(Refusal::StalePassage(seen.id))?)
        })
    }

    /// Pins a note to the one place where `quote` stands.
    pub fn pin_note_to_quote(&self, id: Id, quote: &str, comment: &str) -> Result<Note> {
        self.person("note")?;
        let draft = Seen::current(id).confirm(&self.store)?;
        let document = self.draft_document(&draft)?;
        let mut places = if quote.trim().is_empty() {
            Vec::new()
        } else {
            document.find_all(quote)
        };
        if places.len() != 1 {
            return Err(Refusal::QuoteNotUnique {
                id,
                found: places.len(),
            }
            .into());
        }
        self.pin_note(
            &Seen::of(&draft),
            &Passage::of(&document, places.remove(0)),
            comment,
            None,
        )
    }

    /// Its words are kept as an unsent note, so that a slip of the finger loses nothing.
    pub fn remove_note(&self, draft: Id, note: &Note) -> Result<()> {
        self.store.write(self.person_action("note")?, |tx| {
            tx.remove_note(draft, note.id)?;
            tx.keep_edit(Unsent::Note(draft), &note.quote, &note.comment)
        })
    }

    /// Makes the notes that were sent and not dealt with unsent again, and says how many there were.
    pub fn reopen_notes(&self, seen: &Seen) -> Result<usize> {
        self.store.write(self.person_action("note")?, |tx| {
            let draft = seen.confirm(tx)?;
            let comparison = self.compare(&draft, draft.state.revision, None)?;
            let mut notes = comparison.notes;
            notes.retain(PlacedNote::was_not_dealt_with);
            for placed in &notes {
                let again = NewNote {
                    revision: draft.state.revision,
                    place: placed.place.clone(),
                    quote: &comparison.new.text()[placed.place.clone()],
                    comment: &placed.note.comment,
                };
                tx.remove_note(draft.id, placed.note.id)?;
                tx.insert_note(draft.id, &again)?;
            }
            Ok(notes.len())
        })
    }

    /// Says of each unanswered note where it is, if its quote alone would not.
    pub(super) fn locate_notes(&self, draft: &mut Draft) -> Result<()> {
        if draft.notes.iter().all(|note| note.answered_by.is_some()) {
            return Ok(());
        }
        let comparison = self.compare(draft, draft.state.revision, None)?;
        for note in &mut draft.notes {
            let placed = comparison
                .notes
                .iter()
                .find(|placed| placed.note.id == note.id);
            note.whereabouts = placed.and_then(|placed| whereabouts(placed, &comparison.new));
        }
        Ok(())
    }

    /// Records that the person has been shown all of this revision's changes.
    pub fn mark_seen(&self, draft: Id, revision: u32) -> Result<()> {
        self.store.write(self.person_action("review")?, |tx| {
            tx.mark_seen(draft, revision)
        })
    }
}

/// A pending draft's revision, found without reading its text.
fn pending_revision(tx: &Tx, id: Id) -> Result<u32> {
    match tx.draft_state(id)? {
        Some(state) if state.status == Status::Pending => Ok(state.revision),
        _ => Ok(Seen::current(id).confirm(tx)?.state.revision),
    }
}

/// The draft's notes that wait to be sent.
pub fn unsent_notes(draft: &Draft) -> Vec<&Note> {
    draft.notes.iter().filter(|note| note.is_unsent()).collect()
}

/// One correction: the typed text, and then each note under its quote.
pub fn correction_with_notes(typed: &str, notes: &[&Note]) -> String {
    let mut paragraphs = Vec::new();
    if !typed.trim().is_empty() {
        paragraphs.push(typed.trim().to_owned());
    }
    let mut notes = notes.to_vec();
    notes.sort_by_key(|note| note.place.start);
    for note in notes {
        let mut paragraph = quoted(note);
        if let Some(whereabouts) = &note.whereabouts {
            paragraph.push_str(&format!("({whereabouts})\n"));
        }
        paragraphs.push(paragraph + &note.comment);
    }
    paragraphs.join("\n\n")
}

/// The typed part of a correction that [`correction_with_notes`] made from these notes.
pub fn typed_part<'a>(correction: &'a str, notes: &[&Note]) -> &'a str {
    let starts = notes
        .iter()
        .filter_map(|note| correction.find(&quoted(note)));
    correction[..starts.min().unwrap_or(correction.len())].trim_end()
}

fn quoted(note: &Note) -> String {
    shortened(&note.quote)
        .lines()
        .map(|line| format!("> {line}\n"))
        .collect()
}

/// These words are for the model or the author, as part of the correction.
fn whereabouts(placed: &PlacedNote, document: &Document) -> Option<String> {
    let excerpt = |place: Range<usize>| text::clip(&document.text()[place], 100);
    match placed.fate {
        Fate::Removed => return Some("I have since removed this text".to_owned()),
        Fate::Changed => {
            return Some(format!(
                "this now reads “{}”",
                excerpt(placed.place.clone())
            ));
        }
        Fate::Unchanged => {}
    }
    let quote = &document.text()[placed.place.clone()];
    let places: Vec<usize> = document
        .text()
        .match_indices(quote)
        .map(|(start, _)| start)
        .collect();
    if places.len() < 2 {
        return None;
    }
    let number = places.partition_point(|start| *start < placed.place.start) + 1;
    let mut words = format!("place {number} of {} with this text", places.len());
    let own = document.block_at(placed.place.start);
    if let Some(outer) = document.blocks()[..own]
        .iter()
        .rfind(|block| block.extent.end >= placed.place.end)
    {
        words.push_str(&format!(", under “{}”", excerpt(outer.range.clone())));
    }
    Some(words)
}

fn shortened(quote: &str) -> String {
    if quote.len() <= LONGEST_QUOTE {
        return quote.to_owned();
    }
    let start = text::head(quote, LONGEST_QUOTE / 2);
    let end = &quote[text::head(quote, quote.len() - LONGEST_QUOTE / 2).len()..];
    format!("{start}\n[…]\n{end}")
}
