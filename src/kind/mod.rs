//! The kinds of item. Each is one file that fills in a [`Spec`]; nearly all else treats kinds alike.

pub mod bookmark;
mod field;
mod fields;
pub mod form;
pub mod job;
mod operation;
pub mod source;
mod state;
pub mod text;
pub mod todo;
pub mod view;
mod words;

use std::{fmt, ops::Deref, str::FromStr};

use anyhow::Result;
use jiff::Timestamp;
use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub use self::{
    field::{Choice, Field, Format, Role, Sharing},
    fields::{
        Fields, FieldsExt, SIZE_LIMIT, STORED_SIZE_LIMIT, TAG_LIMIT, TITLE_LIMIT, display,
        from_value, to_fields,
    },
    operation::{Op, Operation, kind_of_draft},
    state::{QuickEdit, QuickKey, State},
    view::View,
};

/// The kinds that can be proposed and saved. [`text`] is not among them.
static SPECS: [&Spec; 4] = [&source::SPEC, &todo::SPEC, &bookmark::SPEC, &job::SPEC];

/// All that is particular to a kind. Start from [`Spec::PLAIN`] and set what differs.
pub struct Spec {
    pub name: &'static str,
    /// When a model should propose one.
    pub purpose: &'static str,
    /// Every field that an item or an input can have.
    pub fields: &'static [Field],
    /// The states that its items can be in.
    pub states: &'static [&'static State],
    /// None if these fields do not say, as those of an update may not.
    pub state: fn(&Fields) -> Option<&'static State>,
    pub view: Option<View>,
    /// The field that is shown as the body.
    pub body: &'static str,
    /// The body is prose to render, not an instruction in which every character counts.
    pub is_markdown: fn(&Fields) -> bool,
    /// A long body is left out of lists.
    pub long_body: bool,
    /// Items form a tree through `parentId`, and a create may bring `children`.
    pub nests: bool,
    /// Fields whose values in use are shown to the model, so that it reuses them.
    pub vocabulary: &'static [&'static str],
    /// The same thing in another project is a duplicate too.
    pub spans_projects: bool,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    /// Validates fields and gives them back complete and tidy. An error starts with the field's name.
    pub check: fn(Fields) -> Result<Fields>,
    /// Equal for two items that are the same thing.
    pub identity: fn(&Fields) -> Option<blake3::Hash>,
    /// What must be equal too before two such items are merged, unless both are captures.
    pub merge_key: fn(&Fields) -> &str,
    /// Merges a new duplicate into the saved item, or gives `None` to keep both.
    pub merge: fn(&Fields, &Fields) -> Option<Fields>,
    /// The first version of an item, with the second's tags and whatever else only adds up.
    pub unite: fn(&Fields, &Fields) -> Fields,
    /// Sets the fields that follow from a change, given the fields before it.
    pub derive_fields: fn(Option<&Fields>, &mut Fields, Timestamp),
    /// Given an item before and after a change, the new fields of one of its descendants.
    pub cascade: fn(&Fields, &Fields, &Fields) -> Option<Fields>,
    /// A reason to ask before a change is accepted.
    pub reason_to_ask: fn(Option<&Fields>, &Fields, Timestamp) -> Option<String>,
    /// Rows for the preview that are worked out from the fields.
    pub explain: fn(&Fields) -> Vec<(&'static str, String)>,
    /// Still current, so the model hears of it without a search.
    pub is_open: fn(&Fields) -> bool,
    /// Keeps an imported item from doing anything by itself.
    pub switch_off: fn(&mut Fields),
}

impl Spec {
    const PLAIN: Self = Self {
        name: "",
        purpose: "",
        fields: &[],
        states: &[],
        state: |_| None,
        view: None,
        body: "description",
        is_markdown: |_| true,
        long_body: false,
        nests: false,
        vocabulary: &[],
        spans_projects: false,
        schema: |_| Schema::default(),
        check: Ok,
        identity: |_| None,
        merge_key: |_| "",
        merge: |_, _| None,
        unite: fields::with_tags_of_both,
        derive_fields: |_, _, _| {},
        cascade: |_, _, _| None,
        reason_to_ask: |_, _, _| None,
        explain: |_| Vec::new(),
        is_open: |_| false,
        switch_off: |_| {},
    };
}

#[derive(Clone, Copy)]
pub struct Kind(&'static Spec);

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        SPECS.into_iter().map(Self)
    }

    /// The names of all kinds, for a sentence: `source, todo or job`.
    pub fn names_in_words() -> String {
        crate::base::text::one_of(&SPECS.map(|spec| spec.name))
    }

    /// The kinds that have a view, in the order of their tabs.
    pub fn with_views() -> Vec<(Self, &'static View)> {
        let mut views = Vec::new();
        for spec in SPECS {
            if let Some(view) = &spec.view {
                views.push((Self(spec), view));
            }
        }
        views.sort_by_key(|(_, view)| view.rank);
        views
    }

    pub fn quick_add(self) -> Option<&'static view::QuickAdd> {
        self.0.view.as_ref()?.quick_add.as_ref()
    }

    /// Every value of `status:`.
    pub fn status_names() -> Vec<&'static str> {
        let mut names = Vec::new();
        for state in SPECS.iter().flat_map(|spec| spec.states) {
            for name in state.names {
                if !names.contains(name) {
                    names.push(*name);
                }
            }
        }
        names
    }

    /// The fields that a query can filter by, each once, with the name of its filter.
    pub fn filters() -> Vec<(&'static str, &'static Field)> {
        let mut filters = Vec::new();
        for field in SPECS.iter().flat_map(|spec| spec.fields) {
            if let Some(name) = field.filter
                && filters.iter().all(|(known, _)| *known != name)
            {
                filters.push((name, field));
            }
        }
        filters
    }

    /// As parsing its name, and `text` too, which only a draft can be.
    pub fn of_draft(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case(text::KIND.name) {
            return Ok(text::KIND);
        }
        name.parse()
    }

    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.0.fields.iter().find(|field| field.name == name)
    }

    pub fn field_with_role(self, role: Role) -> Option<&'static Field> {
        self.0.fields.iter().find(|field| field.role == role)
    }

    fn text_with_role(self, role: Role, fields: &Fields) -> &str {
        match self.field_with_role(role) {
            Some(field) => fields.text(field.name),
            None => "",
        }
    }

    /// An item's main address.
    pub fn url_of(self, fields: &Fields) -> Option<&str> {
        let field = self.field_with_role(Role::Address)?;
        fields.get(field.name)?.as_str()
    }

    /// All of an item's addresses, the main one first.
    pub fn addresses(self, fields: &Fields) -> Vec<&str> {
        let mut addresses = Vec::new();
        for field in self.fields {
            if field.role == Role::Address {
                addresses.push(fields.text(field.name));
                addresses.extend(fields.list(field.name));
            }
        }
        addresses.retain(|address| !address.is_empty());
        addresses
    }

    /// Which sort of its kind an item is, such as `web_search`. It is empty where a kind has no sorts.
    pub fn subtype(self, fields: &Fields) -> &str {
        self.text_with_role(Role::Subtype, fields)
    }

    /// The symbol for an item's state. It is empty where there is none.
    pub fn mark(self, fields: &Fields) -> &'static str {
        (self.state)(fields).map_or("", |state| state.mark)
    }

    /// What a person sees a subtype called, or the kind where there is none.
    pub fn subtype_label(self, subtype: &str) -> &str {
        match self.field_with_role(Role::Subtype) {
            Some(field) if !subtype.is_empty() => field.label_of(subtype),
            _ => self.name,
        }
    }

    pub fn summary(self, fields: &Fields) -> &str {
        self.text_with_role(Role::Summary, fields)
    }

    /// The JSON Schema of its input, with the definitions that it refers to.
    pub fn input_schema(self) -> serde_json::Value {
        let mut generator = SchemaGenerator::default();
        let mut schema = (self.schema)(&mut generator).to_value();
        schema["$defs"] = generator.take_definitions(true).into();
        schema
    }
}

impl Deref for Kind {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        self.0
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        for kind in Self::all() {
            if kind.name.eq_ignore_ascii_case(name) {
                return Ok(kind);
            }
        }
        let names = SPECS.map(|spec| spec.name).join(", ");
        Err(format!("unknown kind `{name}`; the kinds are {names}"))
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::Kind;

    #[test]
    fn every_choice_has_a_label() {
        for kind in Kind::all() {
            let schema = kind.input_schema();
            for field in kind.fields {
                let listed = schema["properties"][field.name]["enum"].as_array();
                let labelled: Vec<&str> =
                    field.choices().iter().map(|choice| choice.name).collect();
                assert_eq!(
                    listed.cloned().unwrap_or_default(),
                    labelled,
                    "{}",
                    field.name
                );
            }
        }
    }

    #[test]
    fn every_field_of_every_kind_is_described() {
        for kind in Kind::all() {
            let schema = kind.input_schema();
            for name in schema["properties"].as_object().unwrap().keys() {
                assert!(
                    kind.field(name).is_some(),
                    "{kind} does not describe {name}"
                );
            }
        }
    }
}
