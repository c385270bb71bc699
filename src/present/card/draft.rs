//! The card of a draft: all that accepting it would do, and how it came to be.

use std::borrow::Cow;

use anyhow::Result;

use super::{Card, Part, Row, fields, label_of_change, made_by};
use crate::{
    base::{text, time},
    kind::{Fields, FieldsExt, Op},
    present::purpose,
    redact,
    review::{Comparison, ReachableAuthor, Version, Workspace, followers, typed_part},
    store::{Author, Bodies, Draft, Item, Note, Progress, Revision},
};

/// An update's latest revision is summed up in at most this many rows.
const MOST_RECENT_CHANGES: usize = 8;

/// A card while its parts are added.
struct Builder<'a> {
    workspace: &'a Workspace,
    draft: &'a Draft,
    /// The revision on view.
    shown: Revision,
    /// Its fields. Those of the current revision were read with the draft, and are not copied.
    input: Cow<'a, Fields>,
    card: Card,
}

pub(super) fn card(
    workspace: &Workspace,
    draft: &Draft,
    revision: Option<u32>,
    against: Option<Version>,
) -> Result<Card> {
    let number = revision.unwrap_or(draft.state.revision);
    let revisions = workspace.store.revisions(draft, Bodies::Without)?;
    let mut header = header(workspace, draft)?;
    if revisions.last().is_some_and(|last| last.number > 1) {
        header.push_str(&format!(" · revision {number}"));
    }
    if !draft.is_pending() {
        let mut card = Card::of_markdown(&header, &draft.title, "");
        card.warn(format!(
            "{} was already {} elsewhere",
            draft.id, draft.state.status
        ));
        return Ok(card);
    }
    let (shown, input) = match revisions.iter().find(|revision| revision.number == number) {
        Some(current) if number == draft.state.revision => {
            (current.clone(), Cow::Borrowed(&draft.operation.input))
        }
        _ => {
            let mut earlier = workspace.draft_at(draft, number)?;
            let input = std::mem::take(&mut earlier.input);
            (earlier, Cow::Owned(input))
        }
    };
    let (comparison, target) = workspace.compare_with_target(draft, number, against)?;
    // The usual comparison is with the revision before, which needs no mention.
    if let Some(Version::Revision(baseline)) = comparison.against
        && (against.is_some() || shown.previous != Some(baseline))
    {
        header.push_str(&format!(" against {baseline}"));
    }
    let card = Card {
        header,
        parts: vec![Part::Title],
        comparison,
        author: workspace.reachable_author(draft.id)?,
        is_authors_answer: shown.author == Author::Proposer && shown.correction.is_some(),
        earlier: revision.filter(|number| *number != draft.state.revision),
        revisions: revisions.last().map_or(0, |last| last.number),
        revision_list: revisions
            .iter()
            .map(|revision| (revision.number, describe(revision)))
            .collect(),
        ..Card::default()
    };
    let mut builder = Builder {
        workspace,
        draft,
        shown,
        input,
        card,
    };
    builder.add_who_waits()?;
    builder.add_cause()?;
    builder.add_operation(target)?;
    builder.add_history()?;
    builder.add_warnings()?;
    Ok(builder.card)
}

fn header(workspace: &Workspace, draft: &Draft) -> Result<String> {
    let place = workspace.store.place(draft.id, draft.session_id)?;
    let operation = &draft.operation;
    let mut header = format!("{}/{} · {} · ", place.number, place.total, draft.id);
    match workspace.store.plan(draft.id)? {
        Some(_) => header.push_str("plan"),
        None => header.push_str(&purpose(operation.op, operation.kind.name)),
    }
    if let Some(target) = operation.target {
        header.push_str(&format!(" {target}"));
    }
    Ok(header)
}

fn describe(revision: &Revision) -> String {
    let correction = text::clip(revision.correction.as_deref().unwrap_or_default(), 60);
    match revision.author {
        _ if revision.previous.is_none() => "the original".to_owned(),
        Author::Model => format!("the model, on “{correction}”"),
        Author::Person => format!("you {correction}"),
        Author::Proposer if correction.is_empty() => "its author".to_owned(),
        Author::Proposer => format!("its author, on “{correction}”"),
    }
}

impl Builder<'_> {
    fn add_who_waits(&mut self) -> Result<()> {
        let store = &self.workspace.store;
        self.card.gate = store.gate_terms(self.draft.id)?;
        if let Some(terms) = self.card.gate {
            self.card.push_rows([Row::new("gate", terms.to_string())]);
            self.warn_of_masks("the program");
            return Ok(());
        }
        let waiter = match &self.card.author {
            _ if !self.draft.send_backs.is_empty() => return Ok(()),
            Some(author @ ReachableAuthor::WaitingAgent(_)) => Some(author.to_string()),
            None if store.is_waited_for(self.draft.id)? => Some("an agent".to_owned()),
            _ => None,
        };
        let is_plan = store.plan(self.draft.id)?.is_some();
        let words = match &waiter {
            Some(waiter) if is_plan => {
                format!("{waiter} is waiting: accepting approves this plan as it now reads")
            }
            Some(waiter) => format!("{waiter} is waiting for your verdict"),
            None if is_plan && self.card.author.is_some() => {
                "its author is not waiting, and hears your verdict when it next works".to_owned()
            }
            None => return Ok(()),
        };
        self.card.push_rows([Row::new("agent", words)]);
        if is_plan && waiter.is_some() {
            self.warn_of_masks("the agent");
        }
        Ok(())
    }

    fn warn_of_masks(&mut self, owner: &str) {
        let body = self.input.text(self.draft.operation.kind.body);
        match redact::masks(body).count() {
            0 => {}
            1 => self.card.warn(format!(
                "1 secret is hidden behind a mask; accepting gives {owner} its real value"
            )),
            many => self.card.warn(format!(
                "{many} secrets are hidden behind masks; accepting gives {owner} their real values"
            )),
        }
    }

    /// Says what brought the revision about. Notes are left out, since they stand under their own text.
    fn add_cause(&mut self) -> Result<()> {
        let correction = self.shown.correction.as_deref().unwrap_or_default();
        let row = match self.shown.author {
            Author::Model | Author::Proposer => {
                let notes = self.workspace.store.notes(self.draft.id)?;
                let is_answered = |note: &&Note| note.answered_by == Some(self.shown.number);
                let answered: Vec<&Note> = notes.iter().filter(is_answered).collect();
                Row::quote("you said", typed_part(correction, &answered))
            }
            Author::Person => Row::new("you", correction),
        };
        self.card.push_rows([row]);
        Ok(())
    }

    fn add_operation(&mut self, target: Option<Item>) -> Result<()> {
        match target {
            Some(item) if self.draft.operation.op == Op::Delete => self.add_delete(&item),
            Some(item) => self.add_update(&item),
            None => {
                let kind = self.draft.operation.kind;
                self.card.push_text(fields::explained(
                    self.workspace,
                    kind,
                    &self.input,
                    &self.draft.origin,
                ));
                Ok(())
            }
        }
    }

    fn add_update(&mut self, item: &Item) -> Result<()> {
        let new = item.fields.patched(&self.input);
        let mut changed_too = Vec::new();
        for follower in followers(&self.workspace.store, item, &new)? {
            changed_too.push(Item {
                fields: follower.updated,
                ..follower.item
            });
        }
        let mut rows = fields::explained(self.workspace, item.kind, &new, &item.origin);
        rows.push(fields::outline_row("changed too", &changed_too));
        self.card.push_text(rows);
        if new == item.fields {
            self.card
                .warn(format!("this changes nothing in {}", item.id));
        }
        self.add_changes_since_previous()
    }

    /// An update is shown against its target, so what its last revision changed is summed up under it.
    fn add_changes_since_previous(&mut self) -> Result<()> {
        let (Some(previous), Some(Version::Target)) =
            (self.shown.previous, self.card.comparison.against)
        else {
            return Ok(());
        };
        if !self
            .card
            .revision_list
            .iter()
            .any(|(number, _)| *number == previous)
        {
            return Ok(());
        }
        let since = self.workspace.compare(
            self.draft,
            self.shown.number,
            Some(Version::Revision(previous)),
        )?;
        self.card
            .parts
            .push(Part::Heading(format!("Since revision {previous}")));
        self.card.push_rows(summary(&since));
        Ok(())
    }

    fn add_delete(&mut self, item: &Item) -> Result<()> {
        let descendants = self.workspace.store.descendants(item.id)?;
        let mut rows = fields::explained(self.workspace, item.kind, &item.fields, &item.origin);
        rows.push(fields::outline_row("deleted too", &descendants));
        self.card.push_text(rows);

        let mut warning = format!("accepting deletes {}", item.id);
        if !descendants.is_empty() {
            let count = text::count(descendants.len(), item.kind.name);
            warning.push_str(&format!(" and the {count} under it"));
        }
        self.card.warn(warning);
        Ok(())
    }

    fn add_history(&mut self) -> Result<()> {
        let draft = self.draft;
        let mut rows = Vec::new();
        if !draft.send_backs.is_empty()
            && let Some(author) = &self.card.author
        {
            let warning = if self.workspace.has_author_left(draft.id)? {
                format!("sent back to {author}, whose session has ended")
            } else {
                format!("sent back to {author}, which has not revised it yet")
            };
            self.card.warn(warning);
        }
        for send_back in &draft.send_backs {
            rows.push(Row::quote("sent back", &send_back.text));
        }
        if let Some(correction) = self.workspace.store.open_correction(draft.id)? {
            let label = match correction.progress {
                Progress::NotSent => "not sent",
                Progress::WithModel => {
                    self.card
                        .warn("this is being revised by the model".to_owned());
                    "you said"
                }
                Progress::Failed(failure) => {
                    self.card.warn(format!(
                        "the revision failed, and your correction is kept: {failure}"
                    ));
                    "you said"
                }
            };
            rows.push(Row::new(label, correction.text));
        }
        rows.push(Row::new("asked", text::clip(&draft.original_prompt, 400)));
        let drafted = format!(
            "{} {}",
            time::local(draft.created_at),
            made_by(&draft.origin)
        );
        rows.push(Row::new("drafted", drafted));
        self.card.push_rows(rows);
        Ok(())
    }

    fn add_warnings(&mut self) -> Result<()> {
        let card = &mut self.card;
        if let Some(earlier) = card.earlier {
            let current = self.draft.state.revision;
            card.warn(format!(
                "this is revision {earlier}; the draft is at revision {current}"
            ));
        } else {
            let assessment = self.workspace.assess(self.draft)?;
            if let Some(concern) = &assessment.concern {
                card.warn(concern.to_string());
            }
            if let Some(duplicate) = &assessment.duplicate {
                card.warn(duplicate.to_string());
            }
            if let Some(declined) = self.workspace.declined_like(self.draft)? {
                card.warn(declined.to_string());
            }
            card.assessment = assessment;
        }
        if let Some(number) = self.shown.previous
            && let Some(previous) = self.workspace.store.revision(self.draft, number)?
            && previous.input == *self.input
        {
            card.warn("this revision is the same as the one before".to_owned());
        }
        if let (reversals @ 1.., Some(previous)) =
            (card.comparison.hidden_reversals, self.shown.previous)
        {
            let edits = text::count(reversals, "edit");
            card.warn(format!(
                "this undoes {edits} of yours; compare it with revision {previous} to see where"
            ));
        }
        card.warn_of_redactions(&self.input);
        Ok(())
    }
}

/// One short row for each of the first changes.
fn summary(comparison: &Comparison) -> Vec<Row> {
    let mut rows = Vec::new();
    for change in comparison.changes.iter().take(MOST_RECENT_CHANGES) {
        let label = label_of_change(comparison, change);
        let old = text::clip(&comparison.old.text()[change.old.clone()], 120);
        let new = text::clip(&comparison.new.text()[change.new.clone()], 120);
        rows.push(Row::new(label, super::plain::with_arrow(&old, &new)));
    }
    if comparison.changes.len() > rows.len() {
        rows.push(Row::new(
            "",
            format!("and {} more", comparison.changes.len() - rows.len()),
        ));
    }
    rows
}
