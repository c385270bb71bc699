//! How a kind describes its fields, so that no other module needs to know their names.

use anyhow::Result;
use jiff::Timestamp;

use super::Fields;

/// One field of a kind.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name in JSON.
    pub name: &'static str,
    /// What a person sees it called.
    pub label: &'static str,
    pub role: Role,
    /// Its words can be searched for.
    pub is_searchable: bool,
    /// The name that a query filters it by, as in `tag:cache`.
    pub filter: Option<&'static str>,
    /// For a field that holds one choice from a fixed list: refuses a value that is not on it.
    pub check_choice: Option<fn(&str) -> Result<()>>,
    /// Previews leave it out.
    pub is_hidden: bool,
    pub sharing: Sharing,
}

/// What an import does with a field, where another store or a file has another value for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    Compared,
    /// It follows from other fields, so it is no difference by itself and comes along with one.
    Derived,
    /// Each machine has its own.
    Local,
}

/// What other modules may do with a field beside showing its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Title,
    /// A sentence or two that can stand in for the body.
    Summary,
    /// Which sort of its kind an item is.
    Subtype,
    /// One address or a list of them.
    Address,
    /// The id of the item that this one goes under.
    Parent,
    /// The nested inputs of a create.
    Children,
}

impl Field {
    pub(super) const TITLE: Self = Self::prose("title", "title").with_role(Role::Title);
    pub const TAGS: Self = Self::prose("tags", "tags").filtered_by("tag");

    /// Words that someone wrote.
    pub(super) const fn prose(name: &'static str, label: &'static str) -> Self {
        Self {
            is_searchable: true,
            ..Self::value(name, label)
        }
    }

    /// A time, a number, or a choice from a fixed list.
    pub(super) const fn value(name: &'static str, label: &'static str) -> Self {
        Self {
            name,
            label,
            role: Role::Plain,
            is_searchable: false,
            filter: None,
            check_choice: None,
            is_hidden: false,
            sharing: Sharing::Compared,
        }
    }

    pub(super) const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) const fn filtered_by(self, filter: &'static str) -> Self {
        Self {
            filter: Some(filter),
            ..self
        }
    }

    pub(super) const fn with_choices(self, check: fn(&str) -> Result<()>) -> Self {
        Self {
            check_choice: Some(check),
            ..self
        }
    }

    pub(super) const fn shared_as(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    pub(super) const fn hidden(self) -> Self {
        Self {
            is_hidden: true,
            ..self
        }
    }
}

/// A change to an item that takes no typing, such as finishing a todo.
pub struct QuickEdit {
    /// A verb, which history and undo show.
    pub name: &'static str,
    /// The new values, given the time.
    pub patch: fn(Timestamp) -> Fields,
}
