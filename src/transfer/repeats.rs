//! One text under very many addresses. Merging them one by one would rewrite a growing list each time.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::{
    admit::{self, Outcome},
    incoming::{Capture, Incoming},
};
use crate::{
    kind::{Fields, source},
    store::Tx,
};

/// After this many merges into one item, further ones wait for the end of their batch and go in together.
const MERGES_ONE_BY_ONE: usize = 16;

#[derive(Default)]
pub struct Repeats {
    merges: HashMap<Group, usize>,
    waiting: BTreeMap<Group, Vec<Incoming>>,
}

/// Sources that would all be merged.
#[derive(Eq, Hash, Ord, PartialEq, PartialOrd)]
struct Group {
    project: String,
    identity: [u8; 32],
    /// The titles of captures do not count.
    title: Option<String>,
}

impl Group {
    fn of(incoming: &Incoming) -> Option<Self> {
        if incoming.content.kind() != source::KIND {
            return None;
        }
        Some(Self {
            project: incoming.origin.project.clone(),
            identity: incoming.content.identity()?.into(),
            title: (!incoming.is_capture()).then(|| incoming.title().to_owned()),
        })
    }
}

impl Repeats {
    pub fn admit(&mut self, tx: &Tx, incoming: Incoming) -> Result<Outcome> {
        let Some(group) = Group::of(&incoming) else {
            return admit::admit(tx, &incoming);
        };
        if self.merges.get(&group) == Some(&MERGES_ONE_BY_ONE) {
            self.waiting.entry(group).or_default().push(incoming);
            return Ok(Outcome::Merged);
        }
        let outcome = admit::admit(tx, &incoming)?;
        if outcome == Outcome::Merged {
            *self.merges.entry(group).or_default() += 1;
        }
        Ok(outcome)
    }

    pub fn admit_waiting(&mut self, tx: &Tx) -> Result<()> {
        for members in std::mem::take(&mut self.waiting).into_values() {
            let Some(together) = as_one(&members) else {
                for member in &members {
                    admit::admit(tx, member)?;
                }
                continue;
            };
            let id = admit::merge_or_insert(tx, &together)?.id;
            for member in &members {
                admit::note_fingerprints(tx, member, id)?;
            }
        }
        Ok(())
    }
}

/// None if together they pass a limit.
fn as_one(members: &[Incoming]) -> Option<Incoming> {
    let first = members.first()?;
    let origin = first.origin.clone();
    let mut together =
        Incoming::new(source::KIND, combine(members), origin, first.created_at).ok()?;
    together.updated_at = members.iter().map(|member| member.updated_at).max()?;
    if first.is_capture() {
        together.capture = Capture::Result;
    }
    Some(together)
}

/// By halves, so that no address is copied more than a few times.
fn combine(members: &[Incoming]) -> Fields {
    if let [only] = members {
        return only.content.fields().clone();
    }
    let (first, second) = members.split_at(members.len() / 2);
    source::combine(&combine(first), &combine(second))
}
