//! The words for top of mind: its state, its problems and what a change did.

use std::{
    error::Error,
    fmt::{Display, Formatter, Result},
};

use serde::Serialize;
use serde_json::Value;

use super::status::labelled_lines;
use crate::{
    base::{origin::tilde, text},
    kind::{self, Fields},
    store::RULE_LIMIT,
    top_of_mind::{
        ChangeRefusal, Changed, Done, Field, InvalidValue, Level, PART_LIMIT, Problem, TopOfMind,
        Trust, Unapproved,
    },
};

impl TopOfMind {
    pub const NOT_SET: &str = "It is not set.";

    /// The state, each setting with where it comes from, and the exact text that is sent.
    pub fn status_text(&self) -> String {
        let mut lines = vec![format!("Top of mind is {}.", self.summary())];
        lines.extend(labelled_lines(
            Field::ALL.map(|field| (field.name(), self.describe(field))),
        ));
        for rule in &self.rules {
            if rule.is_unapproved {
                lines.push(format!(
                    "rule {0} came in a backup, and is not sent until you run `top-of-mind approve {0}`:\n{1}",
                    rule.number, rule.text
                ));
                continue;
            }
            lines.push(format!(
                "rule {}: {}",
                rule.number,
                text::clip(&rule.text, 60)
            ));
        }
        if let Some(text) = self.injected() {
            lines.push(format!("\n{text}"));
        }
        if let Some(text) = self.unapproved.as_ref().and_then(Unapproved::text) {
            lines.push(format!("\nThis text waits for approval:\n{text}"));
        }
        lines.join("\n")
    }

    pub fn warnings(&self) -> Vec<String> {
        self.problems
            .iter()
            .map(|problem| format!("warning: {problem}"))
            .collect()
    }

    /// Such as `on · every call · ~42 tokens`.
    pub fn summary(&self) -> String {
        if self.unapproved.is_some() || self.rules.iter().any(|rule| rule.is_unapproved) {
            return format!("{} · waiting for approval", self.state());
        }
        self.state()
    }

    fn state(&self) -> String {
        let sent = self.rules.iter().filter(|rule| !rule.is_unapproved).count();
        if !self.is_enabled() && sent > 0 {
            return format!("sending only {}", text::count(sent, "rule"));
        }
        if !self.is_enabled() {
            return "off".to_owned();
        }
        let Some(injected) = self.injected() else {
            return "on, but there is nothing to send".to_owned();
        };
        let tokens = text::count(text::rough_tokens(injected), "token");
        match self.frequency() {
            1 => format!("on · every call · ~{tokens}"),
            calls => format!("on · every {calls} calls · ~{tokens}"),
        }
    }

    /// A field's value, where it comes from and what it overrides.
    pub fn describe(&self, field: Field) -> String {
        let (value, level) = self.value(field);
        let mut source = level.to_string();
        for (level, value) in self.levels(field).skip(1) {
            source.push_str(&format!("; overrides {level} {}", short(value)));
        }
        format!("{} ({source})", short(&value))
    }

    pub fn to_json(&self) -> Value {
        let mut status = Fields::new();
        let mut sources = Fields::new();
        for field in Field::ALL {
            let (value, level) = self.value(field);
            status.insert(field.name().into(), value);
            sources.insert(field.name().into(), level.to_string().into());
        }
        let tokens = self.injected().map_or(0, text::rough_tokens);
        let problems = self.problems.iter().map(ToString::to_string).collect();
        status.insert("injected".into(), self.injected().into());
        status.insert("rules".into(), serde_json::json!(self.rules));
        status.insert("tokens".into(), tokens.into());
        status.insert("sources".into(), sources.into());
        status.insert("problems".into(), problems);
        let unapproved = self.unapproved.as_ref().map(Unapproved::to_json);
        status.insert("unapproved".into(), unapproved.into());
        status.into()
    }
}

impl Unapproved {
    pub fn question(&self) -> String {
        format!("Approve this project's {self}?")
    }

    /// The whole text that waits, of which a sentence gives only the start.
    pub fn text(&self) -> Option<&str> {
        let setting = self
            .settings
            .iter()
            .find(|setting| setting.field == Field::Text)?;
        setting.value.as_str()
    }

    fn to_json(&self) -> Value {
        let mut waiting = Fields::new();
        for setting in &self.settings {
            waiting.insert(setting.field.name().into(), setting.value.clone());
        }
        if let Some(file) = &self.file {
            waiting.insert(Field::File.name().into(), file.display().to_string().into());
        }
        waiting.into()
    }
}

/// Such as `settings (text: Be brief, enabled: true, file: ~/rules.md)`.
impl Display for Unapproved {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let mut values = Vec::new();
        for setting in &self.settings {
            if setting.field != Field::File {
                values.push(format!(
                    "{}: {}",
                    setting.field.name(),
                    short(&setting.value)
                ));
            }
        }
        if let Some(file) = &self.file {
            values.push(format!("file: {}", tilde(file)));
        }
        write!(out, "settings ({})", values.join(", "))
    }
}

fn short(value: &Value) -> String {
    if value.is_null() {
        return "not set".to_owned();
    }
    text::clip(&kind::display(value), 60)
}

impl Error for InvalidValue {}
impl Error for ChangeRefusal {}

impl Display for Level {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        self.serialize(out)
    }
}

impl Display for InvalidValue {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let expected = match self.field {
            Field::Text | Field::File => "text",
            Field::Enabled => "true or false",
            Field::Frequency => "a whole number of at least 1",
        };
        let name = self.field.name();
        let written = text::clip(&self.written, 60);
        write!(out, "{name} must be {expected}, not `{written}`")
    }
}

impl Display for Problem {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let limit = text::size(PART_LIMIT as u64);
        match self {
            Self::NotApproved(unapproved, trust) => {
                if *trust == Trust::Untrusted {
                    write!(out, "pi does not trust this project, and ")?;
                }
                write!(
                    out,
                    "this project's {unapproved} wait for approval; none of that counts until you approve it: drafts-tui top-of-mind approve"
                )
            }
            Self::SettingsLeadOut(file) => {
                let file = tilde(file);
                write!(out, "{file} leads out of the project, so it is ignored")
            }
            Self::BadSettings(cause) => write!(out, "{cause}"),
            Self::BadValue(level, invalid) => write!(out, "in the {level} settings, {invalid}"),
            Self::FileUnreadable { file, cause } => {
                write!(out, "cannot read {}: {cause}", tilde(file))
            }
            Self::RulesUnreadable(cause) => write!(out, "cannot read the rules: {cause}"),
            Self::TextTooLarge => {
                write!(
                    out,
                    "the text is too large: only its first {limit} are sent"
                )
            }
            Self::FileTooLarge(file) => {
                let file = tilde(file);
                write!(out, "{file} is too large: only its first {limit} are sent")
            }
        }
    }
}

impl Display for ChangeRefusal {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::NothingToApprove => write!(out, "nothing is waiting for approval"),
            Self::ChangedMeanwhile => {
                write!(
                    out,
                    "the settings have changed since they were shown; look at them again"
                )
            }
            Self::EmptyRule => write!(out, "no rule was kept: a rule is the text that you type"),
            Self::LongRule => write!(
                out,
                "no rule was kept: the limit for one is {RULE_LIMIT} bytes"
            ),
            Self::NoSuchRule(number) => write!(out, "this project has no rule {number}"),
            Self::NothingToSend => {
                write!(
                    out,
                    "there is nothing to send: set a prompt or a file first"
                )
            }
            Self::SettingsLeadOut(file) => {
                let file = tilde(file);
                write!(out, "{file} leads out of the project; nothing was changed")
            }
        }
    }
}

impl Display for Changed {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match &self.done {
            Done::Approved(approved) => write!(out, "Approved this project's {approved}.")?,
            Done::RuleAdded { project } => {
                return write!(out, "Kept as a rule of {}.", tilde(project));
            }
            Done::RuleApproved(text) => return write!(out, "Approved the rule: {text}"),
            Done::RuleRemoved(text) => return write!(out, "Removed the rule: {text}"),
            Done::Saved { file, .. } => write!(out, "Saved in {}.", tilde(file))?,
        }
        write!(out, " Top of mind is {}.", self.settings.summary())?;
        if let Done::Saved {
            field,
            overridden_by: Some(winner),
            ..
        } = self.done
        {
            write!(out, " The {winner} value of {} overrides it.", field.name())?;
        }
        for problem in &self.settings.problems {
            write!(out, " Note: {problem}.")?;
        }
        Ok(())
    }
}
