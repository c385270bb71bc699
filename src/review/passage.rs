//! Changing part of a draft with no model: striking it, rewriting it, or taking a change back.
//! Each writes an ordinary revision by the person, so history and undo cover it.

use std::{ops::Range, sync::Arc};

use anyhow::Result;
use serde_json::Value;

use super::{Refusal, Seen, Version, Workspace, revise::advance_by_hand};
use crate::{
    base::{id::Id, text},
    document::{self, Change, Document},
    kind::{Fields, Op, Operation},
    store::{Draft, Tx, Unsent},
};

/// Part of a draft's document, with the text that the person saw there.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub place: Range<usize>,
    pub quote: String,
}

impl Passage {
    pub fn of(document: &Document, place: Range<usize>) -> Self {
        Self {
            quote: document.text()[place.clone()].to_owned(),
            place,
        }
    }

    /// The start of its text, for a sentence.
    pub fn excerpt(&self) -> String {
        text::clip(&self.quote, 50)
    }
}

impl Workspace {
    pub fn strike(&self, seen: &Seen, passage: &Passage) -> Result<Draft> {
        self.store.write(self.person_action("strike")?, |tx| {
            let draft = seen.confirm(tx)?;
            let fields = self
                .document_with(&draft, passage)?
                .strike(&passage.place)?;
            save(
                tx,
                &draft,
                fields,
                &format!("struck “{}”", passage.excerpt()),
            )
        })
    }

    pub fn rewrite(&self, seen: &Seen, passage: &Passage, text: &str) -> Result<Draft> {
        self.store.write(self.person_action("edit")?, |tx| {
            let draft = seen.confirm(tx)?;
            let document = self.document_with(&draft, passage)?;
            tx.discard_unsent(Unsent::BlockEdit(draft.id))?;
            let fields = if text.trim().is_empty() {
                document.strike(&passage.place)?
            } else if document.text()[document.body()].contains("\r\n") {
                document.splice(
                    &passage.place,
                    &text.replace("\r\n", "\n").replace('\n', "\r\n"),
                )?
            } else {
                document.splice(&passage.place, text)?
            };
            save(
                tx,
                &draft,
                fields,
                &format!("edited “{}”", passage.excerpt()),
            )
        })
    }

    /// Takes back the changes that have these fingerprints in the comparison with `against`.
    pub fn revert(&self, seen: &Seen, against: Version, fingerprints: &[u64]) -> Result<Draft> {
        self.store.write(self.person_action("revert")?, |tx| {
            let draft = seen.confirm(tx)?;
            let comparison = self.compare(&draft, draft.state.revision, Some(against))?;
            // Taking back one end of a move would leave its text in both places, or in neither.
            let is_named = |change: &Change| fingerprints.contains(&change.fingerprint);
            let is_chosen = |change: &&Change| {
                is_named(change)
                    || change
                        .other_end
                        .is_some_and(|end| is_named(&comparison.changes[end]))
            };
            let chosen: Vec<&Change> = comparison.changes.iter().filter(is_chosen).collect();
            if chosen.iter().filter(|change| is_named(change)).count() < fingerprints.len() {
                return Err(Refusal::StalePassage(draft.id).into());
            }
            let fields = document::revert(&comparison.old, &comparison.new, &chosen)?;
            // A step cannot go back under a parent that is not back yet.
            if self.document_of(draft.operation.kind, &fields)?.text() == comparison.new.text() {
                return Err(Refusal::Invalid(
                    "that change follows from one before it; take that one back first".to_owned(),
                )
                .into());
            }
            save(
                tx,
                &draft,
                fields,
                &format!("took back {}", text::count(chosen.len(), "change")),
            )
        })
    }

    /// Takes back changes by their numbers in the usual comparison, counted from 1.
    pub fn revert_numbered(&self, id: Id, numbers: &[usize]) -> Result<Draft> {
        self.person("revert")?;
        let draft = Seen::current(id).confirm(&self.store)?;
        let comparison = self.compare(&draft, draft.state.revision, None)?;
        let total = comparison.changes.len();
        let mut fingerprints = Vec::new();
        for &number in numbers {
            let change = number
                .checked_sub(1)
                .and_then(|index| comparison.changes.get(index));
            fingerprints.push(
                change
                    .ok_or(Refusal::NoSuchChange { id, number, total })?
                    .fingerprint,
            );
        }
        fingerprints.sort_unstable();
        fingerprints.dedup();
        match comparison.against {
            Some(against) => self.revert(&Seen::of(&draft), against, &fingerprints),
            None => Ok(draft),
        }
    }

    /// The draft's document, if the passage still stands in it. An update's target can change under the same revision.
    fn document_with(&self, draft: &Draft, passage: &Passage) -> Result<Arc<Document>> {
        let document = self.draft_document(draft)?;
        if document.text().get(passage.place.clone()) != Some(&passage.quote) {
            return Err(Refusal::StalePassage(draft.id).into());
        }
        Ok(document)
    }
}

/// Makes the draft one that leaves its item with these fields.
fn save(tx: &Tx, draft: &Draft, fields: Fields, note: &str) -> Result<Draft> {
    let input = match (draft.operation.op, draft.operation.target) {
        (Op::Create, _) => fields,
        (Op::Update, Some(target)) => update_to(
            &tx.existing_item(target)?.fields,
            &fields,
            &draft.operation.input,
        ),
        _ => return Err(Refusal::NothingToEdit(draft.id).into()),
    };
    let operation = Operation {
        input,
        ..draft.operation.clone()
    };
    advance_by_hand(tx, draft, operation, note)
}

/// The input of an update that turns `target` into `wanted`.
fn update_to(target: &Fields, wanted: &Fields, earlier_input: &Fields) -> Fields {
    let mut input = wanted.clone();
    input.retain(|name, value| target.get(name).unwrap_or(&Value::Null) != value);
    // An update needs a field, so with every change taken back it sets its old ones to what they are.
    if input.is_empty() {
        for name in earlier_input.keys() {
            input.insert(
                name.clone(),
                target.get(name).cloned().unwrap_or(Value::Null),
            );
        }
    }
    input
}
