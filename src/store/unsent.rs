//! The text that a person has typed and not yet sent or saved.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::{
    base::{id::Id, process},
    kind::Kind,
    redact,
};

/// What a piece of unsent text is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unsent {
    Correction(Id),
    /// A hand edit of a draft or an item.
    Edit(Id),
    /// A new draft that is written by hand.
    Blank(Kind),
    /// A request for new drafts.
    Request,
    /// A note on a draft.
    Note(Id),
    /// An edit of one block of a draft.
    BlockEdit(Id),
    /// The reason for declining a draft.
    Reason(Id),
}

/// Something that was typed in a prompt and not sent.
#[derive(Clone, Debug, PartialEq)]
pub struct UnsentText {
    pub purpose: Unsent,
    pub text: String,
    /// The text that it was typed about, where that matters.
    pub original: Option<String>,
}

/// A hand edit that was left unsaved.
pub struct UnsavedEdit {
    /// The text that it was made from.
    pub original: String,
    pub text: String,
}

/// A correction that has not led to a revision yet.
pub struct OpenCorrection {
    pub text: String,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    NotSent,
    WithModel,
    Failed(String),
}

impl Unsent {
    /// The `purpose` and `id` columns. Text that concerns no draft or item has the id 0.
    fn key(self) -> (&'static str, i64) {
        match self {
            Self::Correction(id) => ("correction", id.0),
            Self::Edit(id) => ("edit", id.0),
            Self::Blank(kind) => (kind.name, 0),
            Self::Request => ("request", 0),
            Self::Note(id) => ("note", id.0),
            Self::BlockEdit(id) => ("block", id.0),
            Self::Reason(id) => ("reason", id.0),
        }
    }
}

impl Store {
    pub fn unsent(&self, purpose: Unsent) -> Result<Option<String>> {
        let sql = "SELECT text FROM unsent WHERE purpose = ? AND id = ?";
        self.one(sql, purpose.key(), |row| row.get(0))
    }

    /// All that was typed in a prompt and not sent.
    pub fn unsent_texts(&self) -> Result<Vec<UnsentText>> {
        let sql = "SELECT purpose, id, text, original FROM unsent
            WHERE purpose IN ('correction', 'request', 'note', 'block', 'reason')";
        self.all(sql, [], |row| {
            let id = row.get(1)?;
            let purpose = match row.get_ref(0)?.as_str()? {
                "correction" => Unsent::Correction(id),
                "note" => Unsent::Note(id),
                "block" => Unsent::BlockEdit(id),
                "reason" => Unsent::Reason(id),
                _ => Unsent::Request,
            };
            Ok(UnsentText {
                purpose,
                text: row.get(2)?,
                original: row.get(3)?,
            })
        })
    }

    /// Keeps typed text in place of what was kept before. Blank text forgets it.
    pub fn keep_unsent(&self, purpose: Unsent, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return self.discard_unsent(purpose);
        }
        let (purpose, id) = purpose.key();
        let sql = "INSERT INTO unsent (purpose, id, text) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET text = ?3";
        self.execute(sql, params![purpose, id, redact::text(text)])?;
        Ok(())
    }

    pub fn discard_unsent(&self, purpose: Unsent) -> Result<()> {
        self.execute(
            "DELETE FROM unsent WHERE purpose = ? AND id = ?",
            purpose.key(),
        )?;
        Ok(())
    }

    /// Keeps text that is being sent, below anything else that the person left unsent.
    pub fn keep_sending(&self, purpose: Unsent, text: &str) -> Result<()> {
        let earlier = self.unsent_before(purpose, text)?;
        self.keep_unsent(purpose, format!("{earlier}\n{text}").trim())
    }

    /// Forgets text that has been sent, and nothing else.
    pub fn forget_sent(&self, purpose: Unsent, sent: &str) -> Result<()> {
        self.keep_unsent(purpose, &self.unsent_before(purpose, sent)?)
    }

    /// The kept text, without `ending` if that makes up its last lines.
    fn unsent_before(&self, purpose: Unsent, ending: &str) -> Result<String> {
        let kept = self.unsent(purpose)?.unwrap_or_default();
        let kept = kept.trim();
        let earlier = match kept.strip_suffix(redact::text(ending).trim()) {
            Some(earlier) if earlier.is_empty() || earlier.ends_with('\n') => earlier,
            _ => kept,
        };
        Ok(earlier.trim().to_owned())
    }

    pub fn unsaved_edit(&self, purpose: Unsent) -> Result<Option<UnsavedEdit>> {
        let sql = "SELECT original, text FROM unsent
            WHERE purpose = ? AND id = ? AND original IS NOT NULL";
        self.one(sql, purpose.key(), |row| {
            Ok(UnsavedEdit {
                original: row.get(0)?,
                text: row.get(1)?,
            })
        })
    }

    pub fn keep_edit(&self, purpose: Unsent, original: &str, text: &str) -> Result<()> {
        let (purpose, id) = purpose.key();
        let sql = "REPLACE INTO unsent (purpose, id, original, text) VALUES (?, ?, ?, ?)";
        let values = params![purpose, id, redact::text(original), redact::text(text)];
        self.execute(sql, values)?;
        Ok(())
    }

    pub fn open_correction(&self, draft: Id) -> Result<Option<OpenCorrection>> {
        let sql = "SELECT text, sender, failure FROM unsent WHERE purpose = ? AND id = ?";
        self.one(sql, Unsent::Correction(draft).key(), |row| {
            let sender: Option<u32> = row.get(1)?;
            // A sender that crashed could not say so.
            let progress = if sender.is_some_and(process::is_alive) {
                Progress::WithModel
            } else if let Some(failure) = row.get(2)? {
                Progress::Failed(failure)
            } else {
                Progress::NotSent
            };
            Ok(OpenCorrection {
                text: row.get(0)?,
                progress,
            })
        })
    }

    /// Notes how far a draft's correction has come. `WithModel` holds for as long as this process lives.
    pub fn set_correction_progress(&self, draft: Id, progress: &Progress) -> Result<()> {
        let (sender, failure) = match progress {
            Progress::NotSent => (None, None),
            Progress::WithModel => (Some(std::process::id()), None),
            Progress::Failed(failure) => (None, Some(redact::text(failure))),
        };
        let (purpose, id) = Unsent::Correction(draft).key();
        // A correction that is made of notes alone has no text, and so needs a row only while it is under way.
        let sql =
            "INSERT INTO unsent (purpose, id, text, sender, failure) VALUES (?1, ?2, '', ?3, ?4)
            ON CONFLICT DO UPDATE SET sender = ?3, failure = ?4";
        self.execute(sql, params![purpose, id, sender, failure])?;
        if *progress == Progress::NotSent {
            self.execute(
                "DELETE FROM unsent WHERE purpose = ? AND id = ? AND text = ''",
                params![purpose, id],
            )?;
        }
        Ok(())
    }
}
