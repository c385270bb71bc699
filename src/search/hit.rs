//! What a search gives back.

use jiff::Timestamp;
use serde::Serialize;

use super::{Excerpt, Findable, Highlighter, Note, meaning::Place, rank::Found};
use crate::{
    base::id::Id,
    kind::{FieldsExt, Kind, State},
};

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// How many there are without the limit.
    pub total: usize,
    pub highlighter: Highlighter,
    /// How the query was read, if there is anything to say of that.
    pub note: Option<Note>,
    /// These are by words, and a search by meaning may improve on them.
    pub can_be_refined: bool,
    /// Its id and title.
    pub likely_duplicate: Option<(Id, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub id: Id,
    pub kind: Kind,
    pub title: String,
    pub tags: Vec<String>,
    /// Its main address, whatever its kind.
    pub source_url: Option<String>,
    /// Its subtype, if its kind has any.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source_type: String,
    #[serde(skip)]
    pub state: Option<&'static State>,
    pub score: f32,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// It was found by its meaning, and shows none of the query's words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_meaning: bool,
    /// A pending draft.
    pub unreviewed: bool,
    pub project: String,
    pub created_at: Timestamp,
}

impl Hit {
    pub(super) fn new(found: Findable, score: f32, how: &Found, highlighter: &Highlighter) -> Self {
        let fields = &found.fields;
        let of_passage = match how {
            Found::ByPassage(Place::Body(range)) => {
                Excerpt::of_passage(found.body(), range, highlighter)
            }
            Found::ByPassage(place) => {
                Some(excerpt_beside_body(&place.text_in(&found), highlighter))
            }
            Found::ByWords => None,
        };
        let excerpt = of_passage.unwrap_or_else(|| best_excerpt(&found, highlighter));
        let by_meaning = matches!(how, Found::ByPassage(_))
            && excerpt.highlights.is_empty()
            && highlighter.ranges(fields.title()).is_empty();
        Self {
            id: found.id,
            kind: found.kind,
            title: fields.title().to_owned(),
            tags: fields.tags().into_iter().map(str::to_owned).collect(),
            source_url: found.kind.url_of(fields).map(str::to_owned),
            source_type: found.kind.subtype(fields).to_owned(),
            state: (found.kind.state)(fields),
            score,
            excerpt,
            by_meaning,
            unreviewed: found.unreviewed,
            project: found.origin.project,
            created_at: found.created_at,
        }
    }

    /// Its subtype or else its kind, and then its state, such as `todo, done`.
    pub fn nature(&self) -> String {
        let sort = self.kind.subtype_label(&self.source_type);
        match self.state {
            Some(state) if !self.unreviewed => format!("{sort}, {}", state.label),
            _ => sort.to_owned(),
        }
    }
}

fn best_excerpt(found: &Findable, highlighter: &Highlighter) -> Excerpt {
    let of_body = Excerpt::new(found.body(), highlighter);
    if of_body.offset.is_some() {
        return of_body;
    }
    let stand_in = excerpt_beside_body(&found.stand_in_for_body(), highlighter);
    if stand_in.highlights.is_empty() && !of_body.snippet.is_empty() {
        return of_body;
    }
    stand_in
}

/// Of other fields, so it gives no place in the body to open at.
fn excerpt_beside_body(text: &str, highlighter: &Highlighter) -> Excerpt {
    Excerpt {
        offset: None,
        ..Excerpt::new(text, highlighter)
    }
}
