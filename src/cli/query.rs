//! The arguments that make a search query, for `search` and `drafts`.

use std::ffi::OsString;

use anyhow::{Error, Result};

use super::console::Stop;
use crate::search::Query;

const COMMANDS_WITH_A_QUERY: [&str; 2] = ["search", "drafts"];

#[derive(clap::Args)]
pub struct QueryArgs {
    /// Words, "phrases", -exclusions, and filters such as tag:cache
    #[arg(value_name = "QUERY")]
    words: Vec<String>,
    /// source, todo, bookmark or job
    #[arg(long)]
    kind: Vec<String>,
    /// A source type
    #[arg(long = "type", value_name = "TYPE")]
    source_type: Vec<String>,
    #[arg(long)]
    tag: Vec<String>,
    /// A project's name or path; . is this one
    #[arg(long)]
    project: Vec<String>,
    /// Newer than an age such as 3d, or a date
    #[arg(long, value_name = "AGE")]
    since: Vec<String>,
    /// Older than an age or a date
    #[arg(long, value_name = "AGE")]
    before: Vec<String>,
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
        let filters = [
            ("kind", &self.kind),
            ("type", &self.source_type),
            ("tag", &self.tag),
            ("project", &self.project),
            ("since", &self.since),
            ("before", &self.before),
        ];
        for (name, values) in filters {
            for value in values {
                query.add_filter(name, value).map_err(usage_error)?;
            }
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
