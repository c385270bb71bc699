//! What a person typed: words, "phrases", -exclusions and filters. No text is a syntax error.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{
    filter::{Facet, Filter, Polarity},
    words,
};
use crate::base::{id::Id, time};

/// Words past this many are left out, which bounds the cost of a pasted page.
const CLAUSE_LIMIT: usize = 64;
/// The most clauses that a short query has.
pub(super) const SHORT_QUERY: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub clauses: Vec<Clause>,
    pub excluded: Vec<Clause>,
    pub filters: Vec<Filter>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
    /// The last word may be unfinished.
    pub open_ended: bool,
    /// A search reads these as text, or fails with one of them.
    pub(super) wrong_filters: Vec<WrongFilter>,
    /// Only these can be hits.
    pub(super) among: Option<Vec<Id>>,
    /// The text that it was taken from, if it was not typed.
    prose: Option<String>,
}

/// A filter's name with a value that it cannot have, such as `kind:Deployment`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrongFilter {
    pub clause: Clause,
    /// Why the value was refused.
    pub problem: String,
}

impl std::error::Error for WrongFilter {}

/// One stretch of the query between spaces, or one quoted phrase.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub typed: String,
    pub words: Vec<String>,
    pub quoted: bool,
    /// The byte of the query at which it starts.
    pub(super) position: usize,
}

/// What may stand before the colon of a filter.
#[derive(Clone, Copy)]
enum FilterName {
    Since,
    Before,
    Facet(Facet),
}

impl Query {
    /// Fails only on a filter with a wrong value.
    pub fn parse(text: &str) -> Result<Self> {
        let mut query = Self::for_search(text);
        match query.wrong_filters.pop() {
            Some(wrong) => Err(wrong.into()),
            None => Ok(query),
        }
    }

    /// Leaves a filter with a wrong value to the search, which can tell whether it is pasted text.
    pub fn for_search(text: &str) -> Self {
        let mut query = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let position = text.len() - rest.len();
            let polarity = take_polarity(&mut rest);
            let filter_name = take_filter_name(&mut rest);
            let clause = Clause {
                position,
                ..take_clause(&mut rest)
            };
            query.open_ended = rest.is_empty()
                && polarity == Polarity::Include
                && filter_name.is_none()
                && !clause.quoted;
            match filter_name {
                Some(name) => query.push_typed_filter(name, &clause, polarity),
                None => query.push_clause(clause, polarity),
            }
            rest = rest.trim_start();
        }
        query
    }

    /// Prose to rank by, with nothing in it read as syntax.
    pub fn about(text: &str) -> Self {
        let mut seen = HashSet::new();
        let distinct = text.split_whitespace().filter(|piece| seen.insert(*piece));
        Self {
            clauses: distinct.take(CLAUSE_LIMIT).map(Clause::unquoted).collect(),
            prose: Some(text.to_owned()),
            ..Self::default()
        }
    }

    /// Adds `name:value`. Commas in the value mean "or".
    pub fn add_filter(&mut self, name: &str, value: &str) -> Result<()> {
        self.push_filter(name, value, Polarity::Include, None)
    }

    /// Nothing in it could be read in two ways.
    pub(super) fn is_plain(&self) -> bool {
        self.excluded.is_empty()
            && self.wrong_filters.is_empty()
            && self.filters.iter().all(|filter| filter.typed.is_none())
            && self.clauses.iter().all(|clause| !clause.quoted)
    }

    /// What is asked for, without filters and exclusions.
    pub(super) fn text_for_model(&self) -> String {
        if let Some(prose) = &self.prose {
            return prose.clone();
        }
        let typed: Vec<&str> = self
            .clauses
            .iter()
            .map(|clause| &clause.typed[..])
            .collect();
        typed.join(" ")
    }

    pub fn admits_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
            && self.before.is_none_or(|before| time < before)
    }

    /// Tests the filters that a list of drafts can test by itself.
    pub fn admits_labels(&self, labels: &[String]) -> bool {
        self.filters.iter().all(|filter| {
            let has_label = filter.labels.iter().any(|label| labels.contains(label));
            filter.admits(has_label) || !filter.facet.is_known_to_lists()
        })
    }

    /// Whether it has any other filter, so that only [`Engine::drafts_with`](super::Engine::drafts_with) can say
    /// which drafts pass.
    pub fn filters_by_fields(&self) -> bool {
        let mut filters = self.filters.iter();
        filters.any(|filter| !filter.facet.is_known_to_lists())
    }

    fn push_clause(&mut self, clause: Clause, polarity: Polarity) {
        if self.clauses.len() + self.excluded.len() >= CLAUSE_LIMIT {
            return;
        }
        match polarity {
            Polarity::Include => self.clauses.push(clause),
            Polarity::Exclude => self.excluded.push(clause),
        }
    }

    fn push_typed_filter(&mut self, name: &str, value: &Clause, polarity: Polarity) {
        let clause = Clause {
            position: value.position,
            ..Clause::unquoted(&format!("{name}:{}", value.typed))
        };
        let typed = (polarity == Polarity::Include).then(|| clause.clone());
        if let Err(error) = self.push_filter(name, &value.typed, polarity, typed)
            && self.clauses.len() + self.wrong_filters.len() < CLAUSE_LIMIT
        {
            let problem = format!("{error:#}");
            self.wrong_filters.push(WrongFilter { clause, problem });
        }
    }

    fn push_filter(
        &mut self,
        name: &str,
        value: &str,
        polarity: Polarity,
        typed: Option<Clause>,
    ) -> Result<()> {
        use FilterName::{Before, Since};
        use Polarity::{Exclude, Include};
        let known =
            FilterName::parse(name).with_context(|| format!("there is no filter `{name}`"))?;
        let parse_time = || time::parse_past(value).context(name.to_owned());
        match (known, polarity) {
            (Since, Include) | (Before, Exclude) => self.since = Some(parse_time()?),
            (Before, Include) | (Since, Exclude) => self.before = Some(parse_time()?),
            (FilterName::Facet(facet), _) => self
                .push_facet_filter(facet, value, polarity, typed)
                .context(name.to_owned())?,
        }
        Ok(())
    }

    fn push_facet_filter(
        &mut self,
        facet: Facet,
        values: &str,
        polarity: Polarity,
        typed: Option<Clause>,
    ) -> Result<()> {
        let mut labels = Vec::new();
        for value in values.split(',').map(str::trim) {
            if !value.is_empty() {
                labels.push(facet.parse_label(value)?);
            }
        }
        if labels.is_empty() {
            return Ok(());
        }
        // Nothing has two kinds or two projects, so a second such filter widens the first.
        if facet.is_single_valued() {
            for earlier in &mut self.filters {
                if earlier.facet == facet && earlier.polarity == polarity {
                    earlier.labels.extend(labels);
                    earlier.typed = None;
                    return Ok(());
                }
            }
        }
        self.filters.push(Filter {
            facet,
            labels,
            polarity,
            typed,
        });
        Ok(())
    }
}

impl Clause {
    fn unquoted(typed: &str) -> Self {
        Self {
            typed: typed.to_owned(),
            words: words::parts(typed),
            quoted: false,
            position: 0,
        }
    }

    /// Its word, if it is a single one without quotes.
    pub(super) fn bare_word(&self) -> Option<&str> {
        match &self.words[..] {
            [word] if !self.quoted => Some(word),
            _ => None,
        }
    }

    /// As it was typed, without the punctuation around it.
    pub(super) fn core(&self) -> &str {
        self.typed.trim_matches(|it: char| !it.is_alphanumeric())
    }

    /// It looks like `E0502`, `read_to_string`, `std::fs` or `v1.2`, and not like prose.
    pub(super) fn is_identifier(&self) -> bool {
        let core = self.core();
        let has_digit = core.contains(|it: char| it.is_ascii_digit());
        let has_letter = core.contains(|it: char| it.is_ascii_alphabetic());
        let has_inner_capital = core.chars().skip(1).any(|it| it.is_ascii_uppercase());
        core.contains(['_', ':', '.', '/']) || (has_digit && has_letter) || has_inner_capital
    }

    pub(super) fn is_stop_word(&self) -> bool {
        self.bare_word().is_some_and(words::is_stop_word)
    }
}

impl FilterName {
    fn parse(name: &str) -> Option<Self> {
        match name {
            "since" => Some(Self::Since),
            "before" => Some(Self::Before),
            _ => Facet::named(name).map(Self::Facet),
        }
    }
}

/// Takes the `-` of an exclusion. `--force`, `->next` and a lone `-` are text.
fn take_polarity(rest: &mut &str) -> Polarity {
    if let Some(after) = rest.strip_prefix('-')
        && after.starts_with(|next: char| next.is_alphanumeric() || ['"', '“', '_'].contains(&next))
    {
        *rest = after;
        return Polarity::Exclude;
    }
    Polarity::Include
}

/// Takes a filter's name and its colon. `kind::Spec` and `kind:` with no value are text.
fn take_filter_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (name, after) = rest.split_once(':')?;
    let has_value = after.starts_with(|next: char| next != ':' && !next.is_whitespace());
    if !has_value || FilterName::parse(name).is_none() {
        return None;
    }
    *rest = after;
    Some(name)
}

/// Takes one word or one quoted stretch. A quote that is never closed runs to the end.
fn take_clause(rest: &mut &str) -> Clause {
    if let Some(inner) = rest.strip_prefix(['"', '“']) {
        let (phrase, after) = inner.split_once(['"', '”']).unwrap_or((inner, ""));
        *rest = after;
        return Clause {
            quoted: true,
            ..Clause::unquoted(phrase)
        };
    }
    let end = rest.find(char::is_whitespace).unwrap_or(rest.len());
    let (word, after) = rest.split_at(end);
    *rest = after;
    Clause::unquoted(word)
}
