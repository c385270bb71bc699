//! The card of a draft: all that accepting it would do, and how it came to be.

use anyhow::{Context, Result};

use super::{Card, Part, fields, made_by};
use crate::{
    base::{text, time},
    kind::{Fields, FieldsExt, Op, Operation},
    review::{Checked, Desk, apply::cascade, tree},
    store::{Author, Bodies, Draft, Item, Revision, Unsent},
};

impl Desk {
    pub(super) fn draft_card(&self, draft: &Draft, revision: Option<u32>) -> Result<Card> {
        let (
            store,
            Operation {
                kind, op, target, ..
            },
        ) = (&self.store, &draft.operation);
        let number = revision.unwrap_or(draft.standing.revision);
        let (place, total) = store.place(draft.id, draft.session_id)?;
        let mut card = Card {
            header: format!("{place}/{total} · {} · {op} {kind}", draft.id),
            earlier: revision.filter(|number| *number != draft.standing.revision),
            revisions: store.revisions(draft, Bodies::Without)?.len() as u32,
            ..Card::default()
        };
        card.header
            .extend(target.map(|target| format!(" {target}")));
        card.header
            .extend((card.revisions > 1).then(|| format!(" · revision {number}")));
        if !draft.is_pending() {
            card.parts = vec![Part::Title(draft.title.as_str().into())];
            card.warn(format!(
                "{} was already {} elsewhere",
                draft.id, draft.standing.status
            ));
            return Ok(card);
        }
        let shown = store
            .revision(draft, number)?
            .with_context(|| format!("{} has no revision {number}", draft.id))?;
        let previous = shown
            .previous
            .map(|previous| store.revision(draft, previous))
            .transpose()?
            .flatten();
        let previous = previous.as_ref().map(|previous| &previous.input);
        match target
            .map(|target| store.item(target, Bodies::With))
            .transpose()?
            .flatten()
        {
            Some(item) if *op == Op::Delete => self.describe_delete(&mut card, &item)?,
            Some(item) => self.describe_update(&mut card, &item, &shown, previous)?,
            None if *op == Op::Create => {
                self.describe(&mut card, draft, previous, &shown.input, &shown)?
            }
            None => self.describe(
                &mut card,
                draft,
                None,
                &Fields::from_iter([("title".into(), draft.title.as_str().into())])
                    .patched(&shown.input),
                &shown,
            )?,
        }
        let origin = made_by(&draft.origin);
        let unsent = store
            .unsent(Unsent::Correction(draft.id))?
            .unwrap_or_default();
        let drafted = format!("{} {origin}", time::local(draft.created_at));
        card.push_rows([
            ("not sent", unsent),
            ("asked", text::clip(&draft.original_prompt, 400)),
            ("drafted", drafted),
        ]);
        self.add_warnings(&mut card, draft)?;
        if previous == Some(&shown.input) {
            card.warn("this revision is the same as the one before".to_owned());
        }
        card.note_redactions(&shown.input);
        Ok(card)
    }

    fn describe(
        &self,
        card: &mut Card,
        draft: &Draft,
        old: Option<&Fields>,
        new: &Fields,
        revision: &Revision,
    ) -> Result<()> {
        let kind = draft.operation.kind;
        card.parts.push(fields::title(old, new));
        card.push_rows(cause(revision));
        card.parts
            .push(Part::Rows(self.rows(kind, old, new, &draft.origin)?));
        card.parts.extend(fields::body(kind, old, new));
        Ok(())
    }

    fn describe_update(
        &self,
        card: &mut Card,
        item: &Item,
        shown: &Revision,
        previous: Option<&Fields>,
    ) -> Result<()> {
        let (old, new) = (Some(&item.fields), item.fields.patched(&shown.input));
        let followers: Vec<Item> = cascade(&self.store, item, &new)?
            .into_iter()
            .map(|(item, fields)| Item { fields, ..item })
            .collect();
        let mut rows = self.rows(item.kind, old, &new, &item.origin)?;
        rows.extend(fields::outline_row("and so", tree(&followers)));
        card.parts
            .extend([fields::title(old, &new), Part::Rows(rows)]);
        card.parts.extend(fields::body(item.kind, old, &new));
        if new == item.fields {
            card.warn(format!("this changes nothing in {}", item.id));
        }
        if let Some((previous, number)) = previous
            .map(|previous| item.fields.patched(previous))
            .zip(shown.previous)
        {
            card.parts
                .push(Part::Heading(format!("Since revision {number}")));
            card.push_rows(cause(shown));
            let mut rows = vec![(
                "title".to_owned(),
                fields::compare(Some(previous.title().to_owned()), new.title().to_owned()),
            )];
            rows.extend(self.rows(item.kind, Some(&previous), &new, &item.origin)?);
            rows.retain(|(_, text)| text.old.is_some());
            card.parts.push(Part::Rows(rows));
            card.parts.extend(
                fields::body(item.kind, Some(&previous), &new)
                    .filter(|_| previous.get(item.kind.body) != new.get(item.kind.body)),
            );
        }
        Ok(())
    }

    fn describe_delete(&self, card: &mut Card, item: &Item) -> Result<()> {
        let descendants = self.store.descendants(item.id)?;
        let mut rows = self.rows(item.kind, None, &item.fields, &item.origin)?;
        rows.extend(fields::outline_row("also goes", tree(&descendants)));
        card.parts
            .extend([fields::title(None, &item.fields), Part::Rows(rows)]);
        card.parts
            .extend(fields::body(item.kind, None, &item.fields));
        let with = if descendants.is_empty() {
            String::new()
        } else {
            format!(
                " and the {} under it",
                text::count(descendants.len(), item.kind.name)
            )
        };
        card.warn(format!("accepting deletes {}{with}", item.id));
        Ok(())
    }

    fn add_warnings(&self, card: &mut Card, draft: &Draft) -> Result<()> {
        if let Some(earlier) = card.earlier {
            card.warn(format!(
                "this is revision {earlier}; the draft is at revision {}",
                draft.standing.revision
            ));
            return Ok(());
        }
        let checked = Checked::of_draft(&self.store, draft)?;
        card.concern = match &checked {
            Ok(checked) => checked.question(&self.store, draft, time::now())?,
            Err(impossible) => Some(impossible.clone()),
        };
        if let Some(concern) = card.concern.clone() {
            card.warn(concern.to_string());
        }
        let Some(checked) = checked.ok().filter(|checked| checked.op != Op::Delete) else {
            return Ok(());
        };
        let (kind, fields) = (draft.operation.kind, checked.outcome());
        let duplicates =
            self.store
                .duplicates(kind, (kind.identity)(fields), &draft.origin.project)?;
        let others: Vec<&Item> = duplicates
            .iter()
            .filter(|item| Some(item.id) != checked.target_id())
            .collect();
        let absorber = others
            .iter()
            .find(|item| checked.op == Op::Create && (kind.absorb)(&item.fields, fields).is_some());
        if let Some(item) = absorber.or(others.first()) {
            let effect = if absorber.is_some() {
                "accepting merges this into it"
            } else {
                "accepting keeps both"
            };
            card.warn(format!(
                "duplicate: already saved as {} {}; {effect}",
                item.id,
                text::clip(item.fields.title(), 60)
            ));
        }
        Ok(())
    }
}

/// The row that says what brought a revision about.
fn cause(revision: &Revision) -> Option<(&'static str, String)> {
    let label = if revision.author == Author::Model {
        "you said"
    } else {
        "you"
    };
    revision
        .correction
        .clone()
        .map(|correction| (label, correction))
}
