//! How a kind's items are listed on the screen while there is no query.

use super::{Fields, FieldsExt};

pub struct View {
    /// One word for its tab.
    pub tab: &'static str,
    /// Such as `open todos`.
    pub title: &'static str,
    /// Its tab's place among the others, the lowest first.
    pub rank: u8,
    /// A sentence that stands in for its rows when it has none.
    pub when_empty: &'static str,
    pub contents: Contents,
    pub detail: Detail,
    /// Without this, a new item starts from the blank form.
    pub quick_add: Option<QuickAdd>,
}

pub enum Contents {
    /// Those that pass this test, oldest first, and as a tree if the kind nests.
    Matching(Test),
    /// All of them, the last to arrive first. Only as many are read as are looked at.
    Newest,
}

/// It is data and not a function, so that the store can pass over the other items without reading them.
#[derive(Clone, Copy)]
pub enum Test {
    Any,
    /// The field of this name is true.
    IsTrue(&'static str),
    /// The field of this name has none of these values.
    NoneOf(&'static str, &'static [&'static str]),
}

impl Test {
    pub fn passes(self, fields: &Fields) -> bool {
        match self {
            Self::Any => true,
            Self::IsTrue(name) => fields.get(name).is_some_and(|value| *value == true),
            Self::NoneOf(name, values) => !values.contains(&fields.text(name)),
        }
    }
}

/// What a row says beside its title.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Its project, if that is not the current one.
    Project,
    /// The host of its address.
    Site,
    /// Its subtype and its age.
    Arrival,
    /// Its next and its last run.
    Runs,
}

/// How one typed text becomes an item.
pub struct QuickAdd {
    /// What the text is, such as `title`.
    pub asks_for: &'static str,
    pub fields: fn(&str) -> Fields,
}
