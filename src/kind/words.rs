//! Fields as a person reads and types them: labels in place of stored names, and times by the clock on the wall.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use jiff::{Timestamp, tz::TimeZone};
use regex::{Captures, Regex};
use serde_json::Value;

use super::{Field, Fields, Format, Kind, Role, display};
use crate::base::{text, time};

/// Where a check's message says that the fault lies, if that is not one of the item's own fields.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"(?<start>^|: )(?<place>target: |children: |(?:children\[\d+\]\.)+)")
});

impl Kind {
    /// The value of one of these fields, for a person.
    pub fn show(self, field: &Field, fields: &Fields) -> String {
        let stored = fields.get(field.name).map(display).unwrap_or_default();
        match field.format {
            Format::Choice(_) => field.label_of(&stored).to_owned(),
            Format::Time => match stored.parse::<Timestamp>() {
                Ok(moment) => time::in_zone(moment, self.zone(fields)),
                Err(_) => stored,
            },
            Format::Plain | Format::Path => stored,
        }
    }

    /// The reverse of [`Self::show`], for a field of text.
    pub(super) fn read_shown(self, field: &Field, typed: &str) -> Result<Value> {
        let label = field.label;
        match field.format {
            Format::Choice(_) => match field.choice(typed) {
                Some(choice) => Ok(choice.name.into()),
                None => Err(anyhow!("{label}: write {}", field.choices_in_words())),
            },
            Format::Time => match time::parse(typed.trim(), &TimeZone::system()) {
                // A kind with a zone of its own reads the time in that, when it checks its fields.
                Ok(_) if self.field_with_role(Role::Zone).is_some() => Ok(typed.trim().into()),
                Ok(moment) => Ok(moment.to_string().into()),
                Err(_) => Err(anyhow!("{label}: write a time such as 2027-03-01 09:00")),
            },
            Format::Plain | Format::Path => Ok(typed.into()),
        }
    }

    fn zone(self, fields: &Fields) -> TimeZone {
        TimeZone::get(self.text_with_role(Role::Zone, fields))
            .unwrap_or_else(|_| TimeZone::system())
    }

    /// The field that a person means by its label, or by its name.
    pub(super) fn field_called(self, typed: &str) -> Option<&'static Field> {
        let mut fields = self.0.fields.iter();
        fields.find(|field| field.label == typed || field.name == typed)
    }

    /// A check's message for a person, who sees labels. Scripts and models are given the names that they wrote.
    pub fn with_labels(self, message: &str) -> String {
        let in_words = |found: &Captures| {
            format!(
                "{}{}",
                &found["start"],
                self.place_in_words(&found["place"])
            )
        };
        let mut message = PLACE.replace(message, in_words).into_owned();
        for field in self.fields {
            // A name that is a plain word reads well as it is, and may stand in the message as that word.
            if field.name.contains(char::is_uppercase) {
                message = message.replace(field.name, field.label);
            }
        }
        message
    }

    /// As [`Self::with_labels`], where the kind is not known.
    pub fn with_labels_of_any(message: &str) -> String {
        Self::all().fold(message.to_owned(), |message, kind| {
            kind.with_labels(&message)
        })
    }

    fn place_in_words(self, place: &str) -> String {
        // What follows names the target by its id.
        if place == "target: " {
            return String::new();
        }
        let Some(children) = self.field_with_role(Role::Children) else {
            return place.to_owned();
        };
        let indexes = place.split(['[', ']']).filter_map(|part| part.parse().ok());
        let numbers: Vec<String> = indexes
            .map(|index: u32| (u64::from(index) + 1).to_string())
            .collect();
        if numbers.is_empty() {
            format!("{}: ", children.label)
        } else {
            format!("step {}: ", numbers.join("."))
        }
    }
}
