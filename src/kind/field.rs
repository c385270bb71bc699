//! How a kind describes its fields, so that no other module needs to know their names.

use crate::base::text;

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
    pub format: Format,
    /// Previews leave it out.
    pub is_hidden: bool,
    pub sharing: Sharing,
    /// A line that a blank form has under it, to show what it takes.
    pub hint: Option<&'static str>,
}

/// How a value is written, where that matters to a reader or to a filter.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    Plain,
    /// One from a fixed list.
    Choice(&'static [Choice]),
    /// Names with slashes between them. A filter finds all that is under one.
    Path,
    /// A moment, stored in RFC 3339.
    Time,
}

#[derive(Debug)]
pub struct Choice {
    /// Its name in JSON.
    pub name: &'static str,
    /// What a person sees it called.
    pub label: &'static str,
}

impl Choice {
    pub(super) const fn new(name: &'static str, label: &'static str) -> Self {
        Self { name, label }
    }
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
    /// The time zone in which its times are read and written.
    Zone,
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

    pub(super) const fn time(name: &'static str, label: &'static str) -> Self {
        Self::value(name, label).with_format(Format::Time)
    }

    /// A number, a switch, or a choice from a fixed list.
    pub(super) const fn value(name: &'static str, label: &'static str) -> Self {
        Self {
            name,
            label,
            role: Role::Plain,
            is_searchable: false,
            filter: None,
            format: Format::Plain,
            is_hidden: false,
            sharing: Sharing::Compared,
            hint: None,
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

    pub(super) const fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    pub(super) const fn shared_as(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    pub(super) const fn with_hint(self, hint: &'static str) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }

    pub(super) const fn hidden(self) -> Self {
        Self {
            is_hidden: true,
            ..self
        }
    }

    /// It is empty unless the field holds one from a fixed list.
    pub fn choices(&self) -> &'static [Choice] {
        match self.format {
            Format::Choice(choices) => choices,
            _ => &[],
        }
    }

    /// The choice that a person means by its name or its label, in any case.
    pub fn choice(&self, typed: &str) -> Option<&'static Choice> {
        let plain = |text: &str| text.trim().to_lowercase().replace(['_', '-'], " ");
        let wanted = plain(typed);
        let mut choices = self.choices().iter();
        choices.find(|choice| plain(choice.name) == wanted || plain(choice.label) == wanted)
    }

    /// Its choices for a sentence, each as one word, so that it can be typed in a query as it stands.
    pub fn choices_in_words(&self) -> String {
        let one_word = |choice: &Choice| choice.label.replace(' ', "-");
        let words: Vec<String> = self.choices().iter().map(one_word).collect();
        text::one_of(&words)
    }

    /// What a person sees a stored choice called.
    pub fn label_of<'a>(&self, name: &'a str) -> &'a str {
        self.choice(name).map_or(name, |choice| choice.label)
    }
}
