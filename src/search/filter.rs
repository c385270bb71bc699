//! Filters, and the labels that they test. A label is a filter as it is typed, such as `kind:todo`.

use anyhow::{Result, anyhow, bail};

use super::{findable::Findable, query::Clause};
use crate::{
    base::{
        origin::{self, Origin},
        text,
    },
    kind::{Field, FieldsExt, Format, Kind, Role},
};

/// The label of a pending draft.
pub const UNREVIEWED: &str = "unreviewed";

/// A path has a label for this many of its levels, which bounds the cost of a very long one.
const DEEPEST_PATH: usize = 16;

/// What a filter goes by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facet {
    Kind,
    Project,
    Unreviewed,
    /// The state that an item's kind says it is in.
    Status,
    /// A field that some kind lets a query filter by this name.
    Field(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Polarity {
    Include,
    Exclude,
}

/// Includes or excludes what has any one of its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub facet: Facet,
    pub labels: Vec<String>,
    pub polarity: Polarity,
    /// The filter as it stood among the words of a query, where it may be text.
    pub typed: Option<Clause>,
}

impl Filter {
    pub fn only_items() -> Self {
        Self {
            facet: Facet::Unreviewed,
            labels: vec![UNREVIEWED.to_owned()],
            polarity: Polarity::Exclude,
            typed: None,
        }
    }

    pub fn of_kinds(kinds: &[Kind]) -> Self {
        Self {
            facet: Facet::Kind,
            labels: kinds.iter().copied().map(kind_label).collect(),
            polarity: Polarity::Include,
            typed: None,
        }
    }

    /// What belongs to this project, or is of a kind that spans projects.
    pub fn shared_with(project: &str) -> Self {
        let mut labels = vec![project_label(project)];
        labels.extend(
            Kind::all()
                .filter(|kind| kind.spans_projects)
                .map(kind_label),
        );
        Self {
            facet: Facet::Project,
            labels,
            polarity: Polarity::Include,
            typed: None,
        }
    }

    /// Whether it lets a document through, given whether that has one of its labels.
    pub fn admits(&self, has_label: bool) -> bool {
        match self.polarity {
            Polarity::Include => has_label,
            Polarity::Exclude => !has_label,
        }
    }
}

impl Facet {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "kind" => Some(Self::Kind),
            "project" => Some(Self::Project),
            "status" => Some(Self::Status),
            _ => field_filtered_by(name)?.filter.map(Self::Field),
        }
    }

    /// The label for a value that someone typed. It fails on a value that nothing could have.
    pub fn parse_label(self, value: &str) -> Result<String> {
        match self {
            Self::Kind => {
                let kind = Kind::of_draft(value).map_err(|error| anyhow!(error))?;
                Ok(kind_label(kind))
            }
            Self::Project if value.starts_with(['.', '~']) || value.contains('/') => {
                let origin = Origin::of_folder(&origin::expand_tilde(value));
                Ok(project_label(&origin.project))
            }
            Self::Project => Ok(project_label(&value.to_lowercase())),
            Self::Unreviewed => Ok(UNREVIEWED.to_owned()),
            Self::Status => parse_status(value),
            Self::Field(name) => parse_field_value(name, value),
        }
    }

    /// Nothing has two values of such a facet.
    pub fn is_single_valued(self) -> bool {
        match self {
            Self::Kind | Self::Project | Self::Unreviewed | Self::Status => true,
            Self::Field(name) => {
                field_filtered_by(name).is_some_and(|field| !field.choices().is_empty())
            }
        }
    }

    /// Whether [`labels`] covers it. For any other, a list of drafts has to ask the index.
    pub fn is_known_to_lists(self) -> bool {
        match self {
            Self::Kind | Self::Project | Self::Unreviewed => true,
            Self::Status => false,
            Self::Field(name) => field_filtered_by(name)
                .is_some_and(|field| field.role == Role::Subtype || field.name == Field::TAGS.name),
        }
    }
}

fn parse_status(value: &str) -> Result<String> {
    let name = value.to_lowercase().replace(['_', ' '], "-");
    let known = Kind::status_names();
    if !known.contains(&name.as_str()) {
        bail!("unknown status `{value}`; write {}", text::one_of(&known));
    }
    Ok(status_label(&name))
}

fn parse_field_value(name: &str, value: &str) -> Result<String> {
    let Some(field) = field_filtered_by(name) else {
        return Ok(field_label(name, value));
    };
    match field.format {
        Format::Choice(_) => match field.choice(value) {
            Some(choice) => Ok(field_label(name, choice.name)),
            None => bail!(
                "unknown {} `{value}`; write {}",
                field.label,
                field.choices_in_words()
            ),
        },
        Format::Path => Ok(field_label(name, value.trim_matches('/'))),
        _ => Ok(field_label(name, value)),
    }
}

fn field_filtered_by(name: &str) -> Option<&'static Field> {
    let mut fields = Kind::all().flat_map(|kind| kind.fields);
    fields.find(|field| field.filter == Some(name))
}

/// All the labels of an item or a pending draft.
pub fn labels_of(found: &Findable) -> Vec<String> {
    let mut labels = common_labels(found.kind, &found.origin);
    for field in found.kind.fields {
        if field.filter.is_some() {
            push_field_label(&mut labels, field, found.fields.text(field.name));
            for value in found.fields.list(field.name) {
                push_field_label(&mut labels, field, value);
            }
        }
    }
    if let Some(state) = (found.kind.state)(&found.fields) {
        labels.extend(state.names.iter().copied().map(status_label));
    }
    if found.unreviewed {
        labels.push(UNREVIEWED.to_owned());
    }
    labels
}

/// The labels of a draft in a list, which knows only this much of its fields.
pub fn labels<'a>(
    kind: Kind,
    subtype: &str,
    tags: impl IntoIterator<Item = &'a str>,
    origin: &Origin,
) -> Vec<String> {
    let mut labels = common_labels(kind, origin);
    for field in kind.fields {
        if field.role == Role::Subtype {
            push_field_label(&mut labels, field, subtype);
        }
    }
    for tag in tags {
        push_field_label(&mut labels, &Field::TAGS, tag);
    }
    labels
}

fn common_labels(kind: Kind, origin: &Origin) -> Vec<String> {
    let project_name = origin::project_name(&origin.project).to_lowercase();
    let mut labels = vec![
        kind_label(kind),
        project_label(&origin.project),
        project_label(&project_name),
    ];
    if let Some(session) = &origin.session {
        labels.push(session_label(session));
    }
    labels
}

fn push_field_label(labels: &mut Vec<String>, field: &Field, value: &str) {
    if let Some(name) = field.filter
        && !value.is_empty()
    {
        labels.push(field_label(name, value));
        if let Format::Path = field.format {
            for (slash, _) in value.match_indices('/').take(DEEPEST_PATH) {
                labels.push(field_label(name, &value[..slash]));
            }
        }
    }
}

fn status_label(name: &str) -> String {
    format!("status:{name}")
}

fn field_label(name: &str, value: &str) -> String {
    format!("{name}:{}", value.to_lowercase())
}

fn kind_label(kind: Kind) -> String {
    format!("kind:{kind}")
}

pub fn project_label(project: &str) -> String {
    format!("project:{project}")
}

pub fn session_label(session: &str) -> String {
    format!("session:{session}")
}
