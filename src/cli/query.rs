//! The arguments that make a search query, for `search` and `drafts`.

use std::ffi::OsString;

use anyhow::{Error, Result};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::console::Stop;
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

/// In a query `-word` is an exclusion or a pasted option. A space before it keeps it from being read as flags.
pub fn shield_exclusions(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_flag = |argument: &OsString| argument.to_string_lossy().starts_with('-');
    let Some(command) = (1..arguments.len()).find(|&index| !is_flag(&arguments[index])) else {
        return arguments;
    };
    if !COMMANDS_WITH_A_QUERY.contains(&&*arguments[command].to_string_lossy()) {
        return arguments;
    }
    for argument in &mut arguments[command..] {
        let word = argument.to_string_lossy();
        let is_short = word.len() > 1 && word.starts_with('-') && !word.starts_with("--");
        // No flag has a space in its name.
        let name = word.split('=').next().unwrap_or_default();
        let is_pasted = name.starts_with("--") && name.contains(char::is_whitespace);
        if (is_short && word != "-h") || is_pasted {
            *argument = format!(" {word}").into();
        }
    }
    arguments
}
