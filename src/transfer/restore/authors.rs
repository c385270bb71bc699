//! Restores who proposed a pending draft, and the corrections that wait for their answer.

use anyhow::Result;

use super::draft::IncomingDraft;
use crate::{
    base::id::Id,
    redact,
    store::{Draft, NoteId, ReviewState, Tx},
    transfer::backup::SendBackRecord,
};

impl IncomingDraft<'_> {
    /// For a draft that has just been inserted, with its notes.
    pub(super) fn restore_authors(&self, tx: &Tx, id: Id) -> Result<()> {
        let record = self.record;
        if record.authors.is_empty() {
            return Ok(());
        }
        let draft = tx.existing_draft(id)?;
        for author in &record.authors {
            tx.add_author(&draft, author.agent.as_deref(), &author.session)?;
        }
        for send_back in &record.sent_back {
            self.send_back(tx, id, send_back)?;
        }
        let open = tx.open_send_backs(id)?;
        for author in &record.authors {
            let last_told = open.iter().take(author.told_send_backs).next_back();
            let told = ReviewState {
                revision: author.told_revision,
                send_back: last_told.map(|send_back| send_back.id),
                ..tx.review_state(id)?
            };
            tx.set_told(&author.session, &told)?;
        }
        Ok(())
    }

    /// For a draft that is at the same revision in both stores. It says whether any correction was new here.
    pub(super) fn add_missing_send_backs(&self, tx: &Tx, ours: &Draft) -> Result<bool> {
        if self.record.sent_back.is_empty() || tx.author_name(ours.id)?.is_none() {
            return Ok(false);
        }
        // One that was answered or undone here is not missing.
        let known = tx.all_send_back_texts(ours.id)?;
        let mut has_added = false;
        for send_back in &self.record.sent_back {
            let mut is_new = !known.contains(&redact::text(&send_back.text).into_owned());
            // Corrections often have the same words, or none, beside other notes.
            for note in self.unsent_notes_of(tx, ours.id, send_back)? {
                is_new |= !tx.was_ever_sent_back(note)?;
            }
            if is_new {
                has_added |= self.send_back(tx, ours.id, send_back)?;
            }
        }
        Ok(has_added)
    }

    /// Says whether anything was left to send.
    fn send_back(&self, tx: &Tx, id: Id, send_back: &SendBackRecord) -> Result<bool> {
        let notes = self.unsent_notes_of(tx, id, send_back)?;
        if notes.is_empty() && send_back.text.is_empty() {
            return Ok(false);
        }
        tx.insert_send_back(&tx.existing_draft(id)?, &send_back.text, &notes)?;
        Ok(true)
    }

    /// The notes that went with it there, and are unsent here.
    fn unsent_notes_of(&self, tx: &Tx, id: Id, send_back: &SendBackRecord) -> Result<Vec<NoteId>> {
        let mut unsent = tx.notes(id)?;
        unsent.retain(|note| note.is_unsent() && !note.is_closed);
        let mut notes = Vec::new();
        for index in &send_back.notes {
            let Some(theirs) = self.record.notes.get(*index) else {
                continue;
            };
            let same = unsent.iter().position(|ours| {
                ours.quote == redact::text(&theirs.quote)
                    && ours.comment == redact::text(&theirs.comment)
            });
            if let Some(same) = same {
                notes.push(unsent.remove(same).id);
            }
        }
        Ok(notes)
    }
}
