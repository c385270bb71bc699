//! A draft against an earlier state of itself: its changes, who made them, and where its notes are now.

mod asked;

use std::{
    borrow::Cow, collections::HashMap, ops::Range, panic::resume_unwind, rc::Rc, sync::Arc, thread,
};

use anyhow::Result;

use self::asked::Asked;
use super::{Seen, Workspace};
use crate::{
    base::id::Id,
    document::{self, Change, Document, Fate, Zone, touches},
    kind::{Fields, FieldsExt, Kind, Op},
    store::{Author, Bodies, Draft, Item, Missing, Note, Revision},
};

/// A state of a draft.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Version {
    /// The item that it updates, as that is now.
    Target,
    Revision(u32),
}

/// A document, and what has changed in it since an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    pub new: Arc<Document>,
    /// The same as `new` where there is nothing to compare with.
    pub old: Arc<Document>,
    pub against: Option<Version>,
    pub changes: Vec<Change>,
    /// One for each change.
    pub causes: Vec<Cause>,
    /// The person has been shown all the changes that they did not make themselves.
    pub is_seen: bool,
    /// The latest revision that the person did not make themselves.
    pub last_given: u32,
    /// How many of the person's own edits that revision undid, in places where this comparison shows no change.
    pub hidden_reversals: usize,
    /// In the order of the text.
    pub notes: Vec<PlacedNote>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The model or the agent made it, and nothing says that it should not have.
    Proposed,
    /// It lies outside every note that was sent.
    NotAskedFor,
    Person,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedNote {
    pub note: Note,
    /// Where its text is in the new document.
    pub place: Range<usize>,
    pub fate: Fate,
}

impl Comparison {
    /// A document by itself.
    pub fn of(document: Document) -> Self {
        let document = Arc::new(document);
        Self {
            old: Arc::clone(&document),
            new: document,
            is_seen: true,
            ..Self::default()
        }
    }
}

impl PlacedNote {
    /// It was sent, and the revision left its text as it was.
    pub fn was_not_dealt_with(&self) -> bool {
        self.note.answered_by.is_some() && self.fate == Fate::Unchanged
    }
}

impl Workspace {
    pub fn document_of(&self, kind: Kind, fields: &Fields) -> Result<Document> {
        Ok(Document::new(
            kind,
            fields,
            self.parent_title(fields)?.as_deref(),
        ))
    }

    fn parent_title(&self, fields: &Fields) -> Result<Option<String>> {
        let Some(parent) = fields.parent() else {
            return Ok(None);
        };
        let item = self.store.item(parent, Bodies::Without)?;
        Ok(item.map(|item| item.fields.title().to_owned()))
    }

    /// The draft's current revision, alone.
    pub fn draft_document(&self, draft: &Draft) -> Result<Arc<Document>> {
        Versions::of(self, draft)?.document(Version::Revision(draft.state.revision))
    }

    /// A pending draft's usual comparison.
    pub fn changes_of(&self, id: Id) -> Result<Comparison> {
        let draft = Seen::current(id).confirm(&self.store)?;
        self.compare(&draft, draft.state.revision, None)
    }

    /// Compares one of a draft's revisions with `against`. By default that is far enough back to cover all that the
    /// person has not seen, and for an update it is the target.
    pub fn compare(
        &self,
        draft: &Draft,
        revision: u32,
        against: Option<Version>,
    ) -> Result<Comparison> {
        Ok(self.compare_with_target(draft, revision, against)?.0)
    }

    /// The same, with the item that the draft would change, since that has been read anyway.
    pub fn compare_with_target(
        &self,
        draft: &Draft,
        revision: u32,
        against: Option<Version>,
    ) -> Result<(Comparison, Option<Item>)> {
        self.store.read(|| {
            let mut versions = Versions::of(self, draft)?;
            Ok((versions.compare(revision, against)?, versions.target))
        })
    }
}

/// The documents of one draft and the changes between them, each made once.
struct Versions<'a> {
    workspace: &'a Workspace,
    draft: &'a Draft,
    target: Option<Item>,
    /// Without their text.
    revisions: Vec<Revision>,
    documents: HashMap<Version, Arc<Document>>,
    changes: HashMap<(Version, Version), Rc<Vec<Change>>>,
}

impl<'a> Versions<'a> {
    fn of(workspace: &'a Workspace, draft: &'a Draft) -> Result<Self> {
        let target = match draft.operation.target {
            Some(target) => workspace.store.item(target, Bodies::With)?,
            None => None,
        };
        Ok(Self {
            workspace,
            draft,
            target,
            revisions: workspace.store.revisions(draft, Bodies::Without)?,
            documents: HashMap::new(),
            changes: HashMap::new(),
        })
    }

    fn compare(&mut self, number: u32, against: Option<Version>) -> Result<Comparison> {
        let shown = Version::Revision(number);
        let lineage = self.lineage(number);
        // The person's own revisions come last. All before them ends with one that the person was given to read.
        let own = lineage
            .iter()
            .take_while(|revision| revision.author == Author::Person)
            .count();
        let (own, given) = lineage.split_at(own.min(lineage.len().saturating_sub(1)));
        let seen = self.workspace.store.seen_revisions(self.draft.id)?;

        let against = against.or_else(|| self.usual_baseline(number, given, &seen));
        if let Some(against) = against {
            self.make_both(against, shown)?;
        }
        let new = self.document(shown)?;
        let notes = self.workspace.store.notes(self.draft.id)?;
        let mut comparison = Comparison {
            old: Arc::clone(&new),
            new,
            against,
            is_seen: lineage
                .iter()
                .take(own.len() + 1)
                .any(|revision| seen.contains(&revision.number)),
            last_given: given.first().map_or(number, |revision| revision.number),
            notes: self.place_notes(&notes, shown, &lineage)?,
            ..Comparison::default()
        };
        let Some(against) = against else {
            return Ok(comparison);
        };
        comparison.old = self.document(against)?;
        comparison.changes = self.changes(against, shown)?.to_vec();

        let last_given = Version::Revision(comparison.last_given);
        let is_against_own = own
            .iter()
            .any(|revision| Version::Revision(revision.number) == against);
        let by_others = if own.is_empty() || is_against_own {
            Vec::new()
        } else {
            self.changed_places(against, last_given, shown)?
        };
        let not_asked_for = self.places_not_asked_for(&notes, &lineage, against, shown)?;
        for change in &comparison.changes {
            let is_by_others = by_others.iter().any(|place| touches(place, &change.new));
            let is_not_asked_for = not_asked_for
                .iter()
                .any(|(zone, place)| *zone == change.zone && touches(place, &change.new));
            comparison.causes.push(if !own.is_empty() && !is_by_others {
                Cause::Person
            } else if is_not_asked_for {
                Cause::NotAskedFor
            } else {
                Cause::Proposed
            });
        }
        if let ([], [_, before, ..]) = (own, given)
            && before.author == Author::Person
        {
            let is_shown = |place: &Range<usize>| {
                comparison
                    .changes
                    .iter()
                    .any(|change| touches(place, &change.new))
            };
            let latest = self.changed_places(Version::Revision(before.number), shown, shown)?;
            comparison.hidden_reversals = latest.iter().filter(|place| !is_shown(place)).count();
        }
        Ok(comparison)
    }

    /// The target of an update, or else the newest revision before `given[0]` of which the person knows every word.
    fn usual_baseline(&self, shown: u32, given: &[Revision], seen: &[u32]) -> Option<Version> {
        if self.draft.operation.op == Op::Update && self.target.is_some() {
            return Some(Version::Target);
        }
        let (original, later) = given.split_last()?;
        let mut baseline = original.number;
        for revision in later.iter().skip(1).rev() {
            let is_own_edit_of_it =
                revision.author == Author::Person && revision.previous == Some(baseline);
            if is_own_edit_of_it || seen.contains(&revision.number) {
                baseline = revision.number;
            }
        }
        (baseline != shown).then_some(Version::Revision(baseline))
    }

    /// A revision and all that it was made from, newest first.
    fn lineage(&self, number: u32) -> Vec<Revision> {
        let mut lineage = Vec::new();
        let mut wanted = Some(number);
        for revision in self.revisions.iter().rev() {
            if wanted == Some(revision.number) {
                wanted = revision.previous;
                lineage.push(revision.clone());
            }
        }
        lineage
    }

    fn has(&self, number: u32) -> bool {
        self.revisions
            .iter()
            .any(|revision| revision.number == number)
    }

    fn document(&mut self, version: Version) -> Result<Arc<Document>> {
        if let Some(document) = self.documents.get(&version) {
            return Ok(Arc::clone(document));
        }
        let document = Arc::new(
            self.workspace
                .document_of(self.draft.operation.kind, &*self.fields_of(version)?)?,
        );
        self.documents.insert(version, Arc::clone(&document));
        Ok(document)
    }

    /// Cutting a long text into blocks is most of the work of a comparison, so its two sides are cut at once.
    fn make_both(&mut self, old: Version, new: Version) -> Result<()> {
        let kind = self.draft.operation.kind;
        let (old_fields, new_fields) = (self.fields_of(old)?, self.fields_of(new)?);
        let old_parent = self.workspace.parent_title(&old_fields)?;
        let new_parent = self.workspace.parent_title(&new_fields)?;
        let (old_document, new_document) = thread::scope(|scope| {
            let old_document =
                scope.spawn(|| Document::new(kind, &old_fields, old_parent.as_deref()));
            let new_document = Document::new(kind, &new_fields, new_parent.as_deref());
            (
                old_document
                    .join()
                    .unwrap_or_else(|panic| resume_unwind(panic)),
                new_document,
            )
        });
        drop((old_fields, new_fields));
        self.documents.insert(old, Arc::new(old_document));
        self.documents.insert(new, Arc::new(new_document));
        Ok(())
    }

    /// For an update or a delete these are the whole item's, as the draft would leave it or find it.
    fn fields_of(&self, version: Version) -> Result<Cow<'_, Fields>> {
        let draft = self.draft;
        let input = match version {
            Version::Target => Cow::Owned(Fields::new()),
            Version::Revision(number) if number == draft.state.revision => {
                Cow::Borrowed(&draft.operation.input)
            }
            Version::Revision(number) => Cow::Owned(self.workspace.draft_at(draft, number)?.input),
        };
        match (&self.target, draft.operation.op, version) {
            (Some(target), _, Version::Target) => Ok(Cow::Borrowed(&target.fields)),
            (Some(target), ..) => Ok(Cow::Owned(target.fields.patched(&input))),
            (None, _, Version::Target) => Err(Missing::revision(draft.id, 0).into()),
            (None, Op::Create, _) => Ok(input),
            (None, ..) => {
                let mut fields = Fields::new();
                fields.set_title(&draft.title);
                Ok(Cow::Owned(fields.patched(&input)))
            }
        }
    }

    fn changes(&mut self, old: Version, new: Version) -> Result<Rc<Vec<Change>>> {
        if old == new {
            return Ok(Rc::default());
        }
        if let Some(changes) = self.changes.get(&(old, new)) {
            return Ok(Rc::clone(changes));
        }
        let changes = Rc::new(document::changes(
            &*self.document(old)?,
            &*self.document(new)?,
        ));
        self.changes.insert((old, new), Rc::clone(&changes));
        Ok(changes)
    }

    /// What changed between `old` and `new`, as places in `shown`.
    fn changed_places(
        &mut self,
        old: Version,
        new: Version,
        shown: Version,
    ) -> Result<Vec<Range<usize>>> {
        let changes = self.changes(old, new)?;
        self.carry_forward(changes.iter(), new, shown)
    }

    /// The places of changes that led to `version`, as they are in `shown`.
    fn carry_forward<'c>(
        &mut self,
        changes: impl Iterator<Item = &'c Change>,
        version: Version,
        shown: Version,
    ) -> Result<Vec<Range<usize>>> {
        let then = self.document(version)?;
        let now = self.document(shown)?;
        let since = self.changes(version, shown)?;
        Ok(changes
            .map(|change| document::map_place(&change.new, &then, &now, &since))
            .collect())
    }

    /// The notes that are still of interest: all that are unsent or from the last correction, and older ones that were never dealt with.
    fn place_notes(
        &mut self,
        notes: &[Note],
        shown: Version,
        lineage: &[Revision],
    ) -> Result<Vec<PlacedNote>> {
        let last_answer = lineage
            .iter()
            .find(|revision| revision.author != Author::Person);
        let mut placed = Vec::new();
        for note in notes.iter().filter(|note| !note.is_closed) {
            let (place, fate) = self.place_of(note, shown)?;
            let is_recent = note
                .answered_by
                .is_none_or(|number| last_answer.is_none_or(|last| number >= last.number));
            if is_recent || fate == Fate::Unchanged {
                placed.push(PlacedNote {
                    note: note.clone(),
                    place,
                    fate,
                });
            }
        }
        placed.sort_by_key(|placed| placed.place.start);
        Ok(placed)
    }

    fn place_of(&mut self, note: &Note, version: Version) -> Result<(Range<usize>, Fate)> {
        let pinned_to = Version::Revision(note.revision);
        let new = self.document(version)?;
        if self.has(note.revision) {
            let old = self.document(pinned_to)?;
            if let Some(place) = place_of_quote(note, &old) {
                return Ok(document::follow(
                    &place,
                    &old,
                    &new,
                    &self.changes(pinned_to, version)?,
                ));
            }
        }
        // Its own revision was erased, or is an update whose target has changed under it.
        Ok(match &new.find_all(&note.quote)[..] {
            [only] => (only.clone(), Fate::Unchanged),
            _ => (0..0, Fate::Removed),
        })
    }

    /// What the revisions since `against` changed outside the notes that they answered, as places in `shown`.
    /// What has been taken back since is left out, or its place would be held against the change beside it.
    fn places_not_asked_for(
        &mut self,
        notes: &[Note],
        lineage: &[Revision],
        against: Version,
        shown: Version,
    ) -> Result<Vec<(Zone, Range<usize>)>> {
        let mut places = Vec::new();
        for revision in lineage
            .iter()
            .take_while(|revision| Version::Revision(revision.number) != against)
        {
            let answered: Vec<&Note> = notes
                .iter()
                .filter(|note| note.answered_by == Some(revision.number))
                .collect();
            let Some(previous) = revision
                .previous
                .filter(|previous| self.has(*previous) && !answered.is_empty())
            else {
                continue;
            };
            let before = Version::Revision(previous);
            let after = Version::Revision(revision.number);
            let asked_about = self.document(before)?;
            let mut noted = Vec::new();
            for note in answered {
                noted.push(self.place_of(note, before)?.0);
            }
            let changes = self.changes(before, after)?;
            let answer = self.document(after)?;
            let asked = Asked {
                old: &asked_about,
                new: &answer,
                changes: &changes,
                noted,
            };
            let outside: Vec<&Change> = changes
                .iter()
                .filter(|change| !asked.covers(change))
                .collect();
            let carried = self.carry_forward(outside.iter().copied(), after, shown)?;
            let remaining = self.changes(before, shown)?;
            for (change, place) in outside.into_iter().zip(carried) {
                let is_part_of = |other: &Change| {
                    overlaps(&other.old, &change.old) || overlaps(&other.new, &place)
                };
                if after == shown || remaining.iter().any(is_part_of) {
                    places.push((change.zone, place));
                }
            }
        }
        Ok(places)
    }
}

/// Whether they have any text in common.
fn overlaps(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

fn place_of_quote(note: &Note, document: &Document) -> Option<Range<usize>> {
    if !note.quote.is_empty() && document.text().get(note.place.clone()) == Some(&note.quote) {
        return Some(note.place.clone());
    }
    match &document.find_all(&note.quote)[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}
