//! Standing instructions for the agent, kept in pi-top-of-mind's own files.

mod approval;
mod edit;
mod field;
mod files;
pub mod placement;
mod repetition;
mod rules;
mod stop;
mod trust;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::{
    approval::Unapproved,
    edit::{Change, ChangeRefusal, Changed, Done, change, path_to_save},
    field::{Field, InvalidValue, Level, Setting},
    files::project_root,
    repetition::Repetition,
    trust::Trust,
};
use crate::{
    base::{origin, text},
    kind::Fields,
    store::{Rule, Store},
};

/// The most of the text, and of the file, that is sent.
pub const PART_LIMIT: usize = 64 * 1024;

/// The settings in force in one folder, and the text that they give.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TopOfMind {
    /// Every value that counts, the winning level first.
    settings: Vec<Setting>,
    /// Every value in the project's file, whether or not it counts.
    in_project_file: Vec<Setting>,
    /// The text and the file together, whether or not it is switched on.
    pub content: Option<String>,
    /// The project's rules, which are sent whether or not the rest is switched on, unless they wait for approval.
    pub rules: Vec<Rule>,
    injected: Option<String>,
    pub problems: Vec<Problem>,
    pub unapproved: Option<Unapproved>,
}

/// Something that was passed over while the settings were read.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    NotApproved(Unapproved, Trust),
    SettingsLeadOut(PathBuf),
    /// A settings file cannot be read, for this cause, which names it.
    BadSettings(String),
    BadValue(Level, InvalidValue),
    FileUnreadable {
        file: PathBuf,
        cause: String,
    },
    /// The store did not give the rules, for this cause.
    RulesUnreadable(String),
    TextTooLarge,
    FileTooLarge(PathBuf),
}

impl TopOfMind {
    /// Reads the settings, and the file that they name, afresh. Without a store nothing counts as approved.
    pub fn load(store: Option<&Store>, folder: &Path, trust: Trust) -> Self {
        let root = project_root(folder);
        let trust = trust.or_saved(root);
        let mut loaded = Self::default();
        loaded.add_environment();
        if files::has_project_level(root) {
            loaded.add_project(store, root, trust);
            loaded.keep_stopped(folder);
        }
        let global = loaded.read_level(Level::Global, root);
        loaded.settings.extend(global);

        let mut parts = Vec::new();
        parts.extend(loaded.own_text());
        parts.extend(loaded.file_text(store, root, trust));
        parts.retain(|part| !part.is_empty());
        if !parts.is_empty() {
            loaded.content = Some(parts.join("\n\n"));
        }
        if let Some(unapproved) = loaded.unapproved.clone() {
            loaded
                .problems
                .push(Problem::NotApproved(unapproved, trust));
        }
        if let Some(store) = store {
            match rules::of_folder(store, folder) {
                Ok(rules) => loaded.rules = rules,
                Err(error) => loaded
                    .problems
                    .push(Problem::RulesUnreadable(format!("{error:#}"))),
            }
        }
        loaded.injected = loaded.text_within(usize::MAX);
        loaded
    }

    /// The text to send, in at most `limit` bytes. The end of the content is cut before any rule is.
    fn text_within(&self, limit: usize) -> Option<String> {
        const GAP: &str = "\n\n";
        let rules = rules::as_text(&self.rules);
        let mut parts = Vec::new();
        if self.is_enabled()
            && let Some(content) = &self.content
        {
            let taken = rules.as_ref().map_or(0, |rules| GAP.len() + rules.len());
            parts.push(text::head(content, limit.saturating_sub(taken)));
        }
        if let Some(rules) = &rules {
            parts.push(text::head(rules, limit));
        }
        parts.retain(|part| !part.is_empty());
        (!parts.is_empty()).then(|| parts.join(GAP))
    }

    fn add_environment(&mut self) {
        let mut written = Fields::new();
        for field in Field::ALL {
            if let Some(value) = origin::variable(field.variable()) {
                written.insert(field.name().to_owned(), value.into());
            }
        }
        let settings = self.check_level(Level::Environment, &written);
        self.settings.extend(settings);
    }

    fn add_project(&mut self, store: Option<&Store>, root: &Path, trust: Trust) {
        let file = files::settings_file(Level::Project, root);
        let Ok(real) = file.canonicalize() else {
            return;
        };
        // Worktrees may share their settings through a link, but no other file is read as settings.
        if real.file_name() != file.file_name() && files::project_settings_lead_out(root) {
            self.problems.push(Problem::SettingsLeadOut(file));
            return;
        }
        let settings = self.read_level(Level::Project, root);
        let approved = match store {
            _ if trust == Trust::Trusted => Field::ALL.to_vec(),
            Some(store) => approval::approved_fields(store, root, &settings),
            None => Vec::new(),
        };
        self.in_project_file.clone_from(&settings);
        for setting in settings {
            // To send nothing needs no approval.
            let is_stop = setting.field == Field::Enabled && setting.value == false;
            if is_stop || approved.contains(&setting.field) {
                self.settings.push(setting);
                continue;
            }
            let unapproved = self.unapproved.get_or_insert_default();
            if setting.field == Field::File {
                unapproved.file = setting
                    .value
                    .as_str()
                    .map(|name| files::resolve(name, root));
            }
            unapproved.settings.push(setting);
        }
    }

    /// The person's stop outlasts any change of the project's file, until a value that counts takes its place.
    fn keep_stopped(&mut self, folder: &Path) {
        let is_stopped = stop::is_stopped(folder).unwrap_or_else(|error| {
            self.problems
                .push(Problem::BadSettings(format!("{error:#}")));
            true
        });
        let is_settled = self
            .levels(Field::Enabled)
            .any(|(level, _)| level == Level::Project);
        if is_stopped && !is_settled {
            self.settings.push(Setting {
                field: Field::Enabled,
                level: Level::Project,
                value: false.into(),
            });
        }
    }

    fn read_level(&mut self, level: Level, root: &Path) -> Vec<Setting> {
        match files::read_object(&files::settings_file(level, root)) {
            Ok(written) => self.check_level(level, &written),
            Err(error) => {
                let cause = format!("{error:#}");
                self.problems.push(Problem::BadSettings(cause));
                Vec::new()
            }
        }
    }

    fn check_level(&mut self, level: Level, written: &Fields) -> Vec<Setting> {
        let checked = level.check(written);
        for invalid in checked.invalid {
            self.problems.push(Problem::BadValue(level, invalid));
        }
        checked.settings
    }

    fn own_text(&mut self) -> Option<String> {
        let (value, _) = self.value(Field::Text);
        let text = value.as_str()?;
        if text.len() > PART_LIMIT {
            self.problems.push(Problem::TextTooLarge);
        }
        Some(within_limit(text.as_bytes()))
    }

    fn file_text(&mut self, store: Option<&Store>, root: &Path, trust: Trust) -> Option<String> {
        let (value, level) = self.value(Field::File);
        let name = value.as_str()?;
        let file = files::resolve(name, root);
        let needs_approval = if level == Level::Project {
            trust != Trust::Trusted || !files::is_inside(&file, root)
        } else {
            // A relative path names a file of whichever project is open, which may be a link to anywhere.
            origin::expand_tilde(name).is_relative() && !files::is_inside(&file, root)
        };
        if needs_approval
            && file.exists()
            && !store.is_some_and(|store| approval::is_file_approved(store, root, &file))
        {
            let unapproved = self.unapproved.get_or_insert_default();
            unapproved.file.get_or_insert(file);
            return None;
        }
        match files::read_start(&file, PART_LIMIT + 1) {
            Ok(bytes) => {
                if bytes.len() > PART_LIMIT {
                    self.problems.push(Problem::FileTooLarge(file));
                }
                Some(within_limit(&bytes))
            }
            Err(error) => {
                let cause = error.to_string();
                self.problems.push(Problem::FileUnreadable { file, cause });
                None
            }
        }
    }

    /// The values that a field has at each level, the winner first.
    pub fn levels(&self, field: Field) -> impl Iterator<Item = (Level, &Value)> {
        self.settings
            .iter()
            .filter(move |setting| setting.field == field)
            .map(|setting| (setting.level, &setting.value))
    }

    /// The value in force, and where it comes from.
    pub fn value(&self, field: Field) -> (Value, Level) {
        match self.levels(field).next() {
            Some((level, value)) => (value.clone(), level),
            None => (field.default_value(), Level::Default),
        }
    }

    pub fn is_enabled(&self) -> bool {
        let (enabled, _) = self.value(Field::Enabled);
        enabled == true
    }

    pub fn frequency(&self) -> usize {
        let (frequency, _) = self.value(Field::Frequency);
        frequency.as_u64().unwrap_or(1) as usize
    }

    /// The exact text that reaches the model.
    pub fn injected(&self) -> Option<&str> {
        self.injected.as_deref()
    }
}

fn within_limit(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(PART_LIMIT)];
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    text.replace("\r\n", "\n").trim_end().to_owned()
}
