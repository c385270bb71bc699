//! The card of a draft: all that accepting it would do, and how it came to be.

use anyhow::Result;

use super::{Card, Part, Row, Text, fields, made_by};
use crate::{
    base::{text, time},
    kind::{Fields, FieldsExt, Op},
    review::{Workspace, followers},
    store::{Author, Bodies, Draft, Item, Progress, Revision},
};

/// A card while its parts are added.
struct Builder<'a> {
    workspace: &'a Workspace,
    draft: &'a Draft,
    /// The revision on view.
    shown: Revision,
    /// The revision that it was made from.
    previous: Option<Revision>,
    card: Card,
}

pub(super) fn card(workspace: &Workspace, draft: &Draft, revision: Option<u32>) -> Result<Card> {
    let number = revision.unwrap_or(draft.state.revision);
    let last = workspace.store.revisions(draft, Bodies::Without)?.pop();
    let revisions = last.map_or(0, |revision| revision.number);
    let mut card = Card {
        header: header(workspace, draft)?,
        earlier: revision.filter(|number| *number != draft.state.revision),
        revisions,
        ..Card::default()
    };
    if revisions > 1 {
        card.header.push_str(&format!(" · revision {number}"));
    }
    if !draft.is_pending() {
        card.parts.push(Part::Title(draft.title.as_str().into()));
        card.warn(format!(
            "{} was already {} elsewhere",
            draft.id, draft.state.status
        ));
        return Ok(card);
    }
    let shown = workspace.draft_at(draft, number)?;
    let previous = match shown.previous {
        Some(previous) => workspace.store.revision(draft, previous)?,
        None => None,
    };
    let mut builder = Builder {
        workspace,
        draft,
        shown,
        previous,
        card,
    };
    builder.add_operation()?;
    builder.add_history()?;
    builder.add_warnings()?;
    Ok(builder.card)
}

fn header(workspace: &Workspace, draft: &Draft) -> Result<String> {
    let place = workspace.store.place(draft.id, draft.session_id)?;
    let operation = &draft.operation;
    let mut header = format!(
        "{}/{} · {} · {} {}",
        place.number, place.total, draft.id, operation.op, operation.kind
    );
    if let Some(target) = operation.target {
        header.push_str(&format!(" {target}"));
    }
    Ok(header)
}

impl Builder<'_> {
    fn add_operation(&mut self) -> Result<()> {
        let Some(target) = self.draft.operation.target else {
            let old = self.previous.as_ref().map(|previous| &previous.input);
            return add_input(
                &mut self.card,
                self.workspace,
                self.draft,
                &self.shown,
                old,
                &self.shown.input,
            );
        };
        match self.workspace.store.item(target, Bodies::With)? {
            Some(item) if self.draft.operation.op == Op::Delete => self.add_delete(&item),
            Some(item) => self.add_update(&item),
            None => {
                let mut input = Fields::new();
                input.set_title(&self.draft.title);
                let input = input.patched(&self.shown.input);
                add_input(
                    &mut self.card,
                    self.workspace,
                    self.draft,
                    &self.shown,
                    None,
                    &input,
                )
            }
        }
    }

    fn add_update(&mut self, item: &Item) -> Result<()> {
        let old = Some(&item.fields);
        let new = item.fields.patched(&self.shown.input);
        let mut changed_too = Vec::new();
        for follower in followers(&self.workspace.store, item, &new)? {
            changed_too.push(Item {
                fields: follower.updated,
                ..follower.item
            });
        }
        let mut rows = fields::rows(self.workspace, item.kind, old, &new, &item.origin)?;
        rows.push(fields::outline_row("changed too", &changed_too));

        self.card.parts.push(fields::title(old, &new));
        self.card.push_rows(rows);
        self.card.parts.extend(fields::body(item.kind, old, &new));
        if new == item.fields {
            self.card
                .warn(format!("this changes nothing in {}", item.id));
        }
        self.add_changes_since_previous(item, &new)
    }

    /// An update is shown against its target, so what its last revision changed needs a section of its own.
    fn add_changes_since_previous(&mut self, item: &Item, new: &Fields) -> Result<()> {
        let Some(previous) = &self.previous else {
            return Ok(());
        };
        let old = item.fields.patched(&previous.input);
        let mut rows = vec![Row::new(
            "title",
            Text::compare(Some(old.title()), new.title()),
        )];
        rows.extend(fields::rows(
            self.workspace,
            item.kind,
            Some(&old),
            new,
            &item.origin,
        )?);
        rows.retain(|row| row.value.old.is_some());

        self.card
            .parts
            .push(Part::Heading(format!("Since revision {}", previous.number)));
        self.card.push_rows(cause(&self.shown));
        self.card.push_rows(rows);
        if old.get(item.kind.body) != new.get(item.kind.body) {
            self.card
                .parts
                .extend(fields::body(item.kind, Some(&old), new));
        }
        Ok(())
    }

    fn add_delete(&mut self, item: &Item) -> Result<()> {
        let descendants = self.workspace.store.descendants(item.id)?;
        let mut rows = fields::rows(self.workspace, item.kind, None, &item.fields, &item.origin)?;
        rows.push(fields::outline_row("deleted too", &descendants));

        self.card.parts.push(fields::title(None, &item.fields));
        self.card.push_rows(rows);
        self.card
            .parts
            .extend(fields::body(item.kind, None, &item.fields));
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
            card.assessment = assessment;
        }
        if self
            .previous
            .as_ref()
            .is_some_and(|previous| previous.input == self.shown.input)
        {
            card.warn("this revision is the same as the one before".to_owned());
        }
        card.warn_of_redactions(&self.shown.input);
        Ok(())
    }
}

/// Describes a draft by its input alone: a create, or a change whose target is gone.
fn add_input(
    card: &mut Card,
    workspace: &Workspace,
    draft: &Draft,
    shown: &Revision,
    old: Option<&Fields>,
    new: &Fields,
) -> Result<()> {
    let kind = draft.operation.kind;
    card.parts.push(fields::title(old, new));
    card.push_rows(cause(shown));
    card.push_rows(fields::rows(workspace, kind, old, new, &draft.origin)?);
    card.parts.extend(fields::body(kind, old, new));
    Ok(())
}

/// The row that says what brought a revision about.
fn cause(revision: &Revision) -> Option<Row> {
    let correction = revision.correction.as_deref()?;
    Some(match revision.author {
        Author::Model => Row::quote("you said", correction),
        Author::Person | Author::Proposer => Row::new("you", correction),
    })
}
