//! Notes on parts of a draft, and the correction that they make together.

use anyhow::{Result, ensure};

use super::{Passage, PlacedNote, Refusal, Seen, Workspace};
use crate::{
    base::{id::Id, text},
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
            let mut notes = self.compare(&draft, draft.state.revision, None)?.notes;
            notes.retain(PlacedNote::was_not_dealt_with);
            for placed in &notes {
                let again = NewNote {
                    revision: draft.state.revision,
                    place: placed.place.clone(),
                    quote: &placed.note.quote,
                    comment: &placed.note.comment,
                };
                tx.remove_note(draft.id, placed.note.id)?;
                tx.insert_note(draft.id, &again)?;
            }
            Ok(notes.len())
        })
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
        let quote: Vec<String> = shortened(&note.quote)
            .lines()
            .map(|line| format!("> {line}"))
            .collect();
        paragraphs.push(format!("{}\n{}", quote.join("\n"), note.comment));
    }
    paragraphs.join("\n\n")
}

/// The typed part of a correction that [`correction_with_notes`] made from these notes.
pub fn typed_part<'a>(correction: &'a str, notes: &[&Note]) -> &'a str {
    let from_notes = correction_with_notes("", notes);
    correction
        .strip_suffix(&from_notes)
        .unwrap_or(correction)
        .trim_end()
}

fn shortened(quote: &str) -> String {
    if quote.len() <= LONGEST_QUOTE {
        return quote.to_owned();
    }
    let start = text::head(quote, LONGEST_QUOTE / 2);
    let end = &quote[text::head(quote, quote.len() - LONGEST_QUOTE / 2).len()..];
    format!("{start}\n[…]\n{end}")
}
