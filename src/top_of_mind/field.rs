//! The four settings, and the levels at which each can be set.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::kind::{self, Fields};

/// Where a value comes from. The first that has one wins.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Environment,
    Project,
    Global,
    Default,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Text,
    File,
    Enabled,
    Frequency,
}

/// A value that has been set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub field: Field,
    pub level: Level,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InvalidValue {
    pub field: Field,
    pub written: String,
}

/// What one level has written, sorted into the values that can be used and those that cannot.
#[derive(Default)]
pub(super) struct CheckedLevel {
    pub settings: Vec<Setting>,
    pub invalid: Vec<InvalidValue>,
}

impl Level {
    pub(super) fn check(self, written: &Fields) -> CheckedLevel {
        let mut checked = CheckedLevel::default();
        for field in Field::ALL {
            match field.check(written.get(field.name()).unwrap_or(&Value::Null)) {
                Ok(Some(value)) => checked.settings.push(Setting {
                    field,
                    level: self,
                    value,
                }),
                Ok(None) => {}
                Err(invalid) => checked.invalid.push(invalid),
            }
        }
        checked
    }
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Text, Self::File, Self::Enabled, Self::Frequency];

    /// Its key in a settings file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::File => "file",
            Self::Enabled => "enabled",
            Self::Frequency => "frequency",
        }
    }

    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::Text => "PI_TOP_OF_MIND_PROMPT",
            Self::File => "PI_TOP_OF_MIND_FILE",
            Self::Enabled => "PI_TOP_OF_MIND_ENABLED",
            Self::Frequency => "PI_TOP_OF_MIND_FREQUENCY",
        }
    }

    pub(super) fn default_value(self) -> Value {
        match self {
            Self::Text | Self::File => Value::Null,
            Self::Enabled => false.into(),
            Self::Frequency => 1.into(),
        }
    }

    /// Checks a value from a file, the environment or the user. Null and the empty string mean "not set".
    pub(super) fn check(self, value: &Value) -> Result<Option<Value>, InvalidValue> {
        let written = kind::display(value);
        let word = written.trim();
        if word.is_empty() {
            return Ok(None);
        }
        let checked = match self {
            Self::Text | Self::File => value.as_str().map(Value::from),
            Self::Enabled => match word.to_lowercase().as_str() {
                "true" | "1" | "yes" => Some(true.into()),
                "false" | "0" | "no" => Some(false.into()),
                _ => None,
            },
            Self::Frequency => match word.parse::<u32>() {
                Ok(number @ 1..) => Some(number.into()),
                _ => None,
            },
        };
        match checked {
            Some(checked) => Ok(Some(checked)),
            None => Err(InvalidValue {
                field: self,
                written,
            }),
        }
    }
}
