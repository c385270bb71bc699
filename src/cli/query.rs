//! The arguments that make a search query, for `search` and `drafts`.

use std::ffi::OsString;

use anyhow::{Result, bail};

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
        match self.to_query() {
            Ok(query) => Ok(query),
            Err(error) => bail!(Stop::Usage(format!("{error:#}"))),
        }
    }

    fn to_query(&self) -> Result<Query> {
        let mut query = Query::parse(&self.words.join(" "))?;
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
                query.add_filter(name, value)?;
            }
        }
        Ok(query)
    }
}

/// In a query `-word` is an exclusion. A space before it keeps it from being read as flags.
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
        if word.len() > 2 && word.starts_with('-') && !word.starts_with("--") {
            *argument = format!(" {word}").into();
        }
    }
    arguments
}
