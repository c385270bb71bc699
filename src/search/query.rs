//! What a person typed: words, "phrases", -exclusions and filters. No text is a syntax error.

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use super::words;
use crate::{
    base::{
        origin::{self, Origin},
        time,
    },
    kind::{Kind, source::SourceType},
};

/// Words past this many are left out, which bounds the cost of a pasted page.
const CLAUSE_LIMIT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub clauses: Vec<Clause>,
    pub excluded: Vec<Clause>,
    pub filters: Vec<Filter>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
    /// The last word may be unfinished.
    pub open_ended: bool,
}

/// One stretch of the query between spaces, or one quoted phrase.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub typed: String,
    pub words: Vec<String>,
    pub quoted: bool,
}

/// Passes what has any one of its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub labels: Vec<String>,
    pub negated: bool,
}

/// The labels that filters test, such as `kind:todo`.
pub fn labels<'a>(
    kind: Kind,
    source_type: &str,
    tags: impl IntoIterator<Item = &'a str>,
    origin: &Origin,
) -> Vec<String> {
    let mut labels = vec![
        format!("kind:{kind}"),
        format!("type:{source_type}"),
        format!("project:{}", origin.project),
        format!(
            "project:{}",
            origin::project_name(&origin.project).to_lowercase()
        ),
    ];
    labels.extend(
        tags.into_iter()
            .map(|tag| format!("tag:{}", tag.to_lowercase())),
    );
    labels.extend(
        origin
            .session
            .iter()
            .map(|session| format!("session:{session}")),
    );
    labels
}

impl Query {
    /// Fails only on a filter with a wrong value.
    pub fn parse(text: &str) -> Result<Self> {
        let mut query = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let negated = rest
                .strip_prefix('-')
                .filter(|rest| rest.starts_with(|next: char| next != '-' && !next.is_whitespace()));
            let piece = negated.unwrap_or(rest);
            let filter = piece.split_once(':').filter(|(name, value)| {
                FILTERS.contains(name)
                    && value.starts_with(|next: char| next != ':' && !next.is_whitespace())
            });
            let (value, quoted, after) = take_value(filter.map_or(piece, |(_, value)| value));
            let clause = Clause {
                typed: value.to_owned(),
                words: words::parts(value),
                quoted,
            };
            query.open_ended = filter.is_none() && negated.is_none() && !quoted && after.is_empty();
            match filter {
                Some((name, _)) => query.add_filter(name, value, negated.is_some())?,
                None if query.clauses.len() + query.excluded.len() >= CLAUSE_LIMIT => {}
                None if negated.is_some() => query.excluded.push(clause),
                None => query.clauses.push(clause),
            }
            rest = after.trim_start();
        }
        Ok(query)
    }

    /// Prose to rank by, with nothing in it read as syntax.
    pub fn about(text: &str) -> Self {
        let mut seen = std::collections::HashSet::new();
        let clause = |typed: &str| Clause {
            typed: typed.to_owned(),
            words: words::parts(typed),
            quoted: false,
        };
        let pieces = text.split_whitespace().filter(|piece| seen.insert(*piece));
        Self {
            clauses: pieces.take(CLAUSE_LIMIT).map(clause).collect(),
            ..Self::default()
        }
    }

    /// Adds `name:value`. Commas in the value mean "or".
    pub fn add_filter(&mut self, name: &str, value: &str, negated: bool) -> Result<()> {
        let label = |value: &str| -> Result<String> {
            Ok(match name {
                "kind" => value
                    .parse::<Kind>()
                    .map_err(|error| anyhow!(error))?
                    .to_string(),
                "type" => value.parse::<SourceType>()?.to_string(),
                "project" if value.starts_with(['.', '~']) || value.contains('/') => {
                    Origin::of_folder(&origin::expand_tilde(value)).project
                }
                _ => value.to_lowercase(),
            })
        };
        if matches!(name, "since" | "before") {
            let bound = if (name == "since") != negated {
                &mut self.since
            } else {
                &mut self.before
            };
            *bound = Some(time::parse_past(value).context(name.to_owned())?);
            return Ok(());
        }
        let values = value
            .split(',')
            .map(str::trim)
            .filter(|value| !value.is_empty());
        let labels =
            values.map(|value| Ok(format!("{name}:{}", label(value).context(name.to_owned())?)));
        let labels: Vec<String> = labels.collect::<Result<_>>()?;
        // Nothing has two kinds, types or projects, so a second one widens the first.
        let twin = |filter: &&mut Filter| {
            name != "tag" && filter.negated == negated && filter.labels[0].starts_with(name)
        };
        match self.filters.iter_mut().find(twin) {
            Some(filter) => filter.labels.extend(labels),
            None if labels.is_empty() => {}
            None => self.filters.push(Filter { labels, negated }),
        }
        Ok(())
    }

    pub fn admits_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
            && self.before.is_none_or(|before| time < before)
    }

    pub fn admits_labels(&self, labels: &[String]) -> bool {
        self.filters.iter().all(|filter| {
            filter.labels.iter().any(|label| labels.contains(label)) != filter.negated
        })
    }

    /// In a short query, having every word counts for more than score.
    pub(super) fn is_short(&self) -> bool {
        self.clauses
            .iter()
            .filter(|clause| !clause.words.is_empty())
            .count()
            <= 3
    }
}

const FILTERS: [&str; 6] = ["kind", "type", "tag", "project", "since", "before"];

/// Splits off one word or one quoted stretch. A quote that is never closed runs to the end.
fn take_value(text: &str) -> (&str, bool, &str) {
    match text.strip_prefix(['"', '“']) {
        Some(inner) => {
            let (value, rest) = inner.split_once(['"', '”']).unwrap_or((inner, ""));
            (value, true, rest)
        }
        None => {
            let (value, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
            (value, false, rest)
        }
    }
}
