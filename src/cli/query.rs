//! The arguments that make a search query, for `search` and `drafts`.

use std::ffi::OsString;

use anyhow::{Error, Result};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::console::{Console, Stop};
use crate::{base::text, kind::Kind, search::Query};

const COMMANDS_WITH_A_QUERY: [&str; 2] = ["search", "drafts"];

const WORDS: &str = "words";

/// Every filter is a flag too. The kinds say which there are, so this cannot be derived.
pub struct QueryArgs {
    words: Vec<String>,
    filters: Vec<FilterFlag>,
}

struct FilterFlag {
    name: &'static str,
    value: String,
}

/// A flag for each filter, with its name.
fn filter_flags() -> Vec<(&'static str, Arg)> {
    let flag = |name: &'static str, value_name: &'static str, help: String| {
        let flag = Arg::new(name).long(name).value_name(value_name).help(help);
        (name, flag.action(ArgAction::Append))
    };
    let mut flags = vec![
        flag("kind", "KIND", Kind::names_in_words()),
        flag("status", "STATUS", text::one_of(&Kind::status_names())),
    ];
    for (name, field) in Kind::filters() {
        let help = match field.choices() {
            [] => format!("Only with this in its {}", field.label),
            _ => field.choices_in_words(),
        };
        flags.push(flag(name, "NAME", help));
    }
    flags.extend([
        flag(
            "project",
            "PROJECT",
            "A project's name or path; . is this one".to_owned(),
        ),
        flag(
            "since",
            "AGE",
            "Newer than an age such as 3d, or a date".to_owned(),
        ),
        flag("before", "AGE", "Older than an age or a date".to_owned()),
    ]);
    flags
}

impl Args for QueryArgs {
    fn augment_args(command: Command) -> Command {
        let words = Arg::new(WORDS)
            .value_name("QUERY")
            .num_args(1..)
            .action(ArgAction::Append)
            .help("Words, \"phrases\", -exclusions, and filters such as tag:cache");
        let flags = filter_flags().into_iter().map(|(_, flag)| flag);
        command.arg(words).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for QueryArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values_of = |name| {
            matches
                .get_many::<String>(name)
                .unwrap_or_default()
                .cloned()
        };
        let mut filters = Vec::new();
        for (name, _) in filter_flags() {
            for value in values_of(name) {
                filters.push(FilterFlag { name, value });
            }
        }
        let words = values_of(WORDS).collect();
        Ok(Self { words, filters })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl QueryArgs {
    pub fn parse(&self) -> Result<Query> {
        let query = Query::parse(&self.words.join(" ")).map_err(usage_error)?;
        self.add_flags(query)
    }

    /// See [`Query::for_search`].
    pub fn for_search(&self) -> Result<Query> {
        self.add_flags(Query::for_search(&self.words.join(" ")))
    }

    /// Names the words that look like flags, since one may be a flag of ours that was mistyped.
    pub fn note_unknown_flags(&self, console: &mut Console) {
        let mut flags = Vec::new();
        for word in &self.words {
            if let Some(flag) = word.strip_prefix(' ')
                && flag.starts_with("--")
                && !flag.contains(char::is_whitespace)
            {
                flags.push(flag);
            }
        }
        if !flags.is_empty() {
            let flags = text::clip(&text::one_of(&flags), 60);
            console.note(format!(
                "note: this command has no flag {flags}, so that was read as text"
            ));
        }
    }

    fn add_flags(&self, mut query: Query) -> Result<Query> {
        for FilterFlag { name, value } in &self.filters {
            query.add_filter(name, value).map_err(usage_error)?;
        }
        Ok(query)
    }
}

pub fn usage_error(error: Error) -> Error {
    Stop::Usage(format!("{error:#}")).into()
}

/// In a query `-word` is an exclusion or a pasted option, and so is a `--word` that follows a word and is no flag of
/// ours. A space before it keeps it from being read as a flag.
pub fn shield_dashed_words(program: &Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_flag = |argument: &OsString| argument.to_string_lossy().starts_with('-');
    let Some(start) = (1..arguments.len()).find(|&index| !is_flag(&arguments[index])) else {
        return arguments;
    };
    let mut command = match program.find_subcommand(&arguments[start]) {
        Some(command) if COMMANDS_WITH_A_QUERY.contains(&command.get_name()) => command.clone(),
        _ => return arguments,
    };
    command.build();
    let mut has_word = false;
    let mut is_value = false;
    for argument in &mut arguments[start + 1..] {
        let word = argument.to_string_lossy().into_owned();
        let name = word.split('=').next().unwrap_or_default();
        let mut flags = command.get_arguments().chain(program.get_arguments());
        let own_flag = name
            .strip_prefix("--")
            .and_then(|long| flags.find(|flag| flag.get_long() == Some(long)));
        match word.as_str() {
            "--" => break,
            "-h" | "--help" => continue,
            _ => {}
        }
        if let Some(flag) = own_flag {
            is_value = flag.get_action().takes_values() && name == word;
            continue;
        }
        // No flag has a space in its name.
        if word.starts_with("--") && !has_word && !name.contains(char::is_whitespace) {
            continue;
        }
        if word.len() > 1 && word.starts_with('-') {
            *argument = format!(" {word}").into();
        }
        has_word |= !is_value;
        is_value = false;
    }
    arguments
}
