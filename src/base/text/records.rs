//! A file of JSON records: one a line, or a list, or values that are spread over lines.

use std::{fmt, path::Path};

use anyhow::{Result, anyhow, bail};
use serde_json::{Deserializer, Value};

use super::{
    MIB,
    json::without_lone_surrogates,
    read::{Limit, Lines, open},
    size,
};

/// Values that are spread over lines are parsed together, so all of them are in memory at once.
const DOCUMENT_LIMIT: usize = 100 * MIB;

/// One record as a line of JSON, or why it could not be read.
pub struct Record {
    pub place: Place,
    pub json: Result<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Line(usize),
    /// Counted from 1, in a file that is not read by lines.
    Entry(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(formatter, "line {number}"),
            Self::Entry(number) => write!(formatter, "entry {number}"),
        }
    }
}

/// The records of a file, or of stdin for `-`. Passing the limit is the last record's error.
pub fn records(path: &Path, limit: Option<Limit>) -> Result<Box<dyn Iterator<Item = Record>>> {
    let mut lines = Lines::new(open(path)?, limit).peekable();
    let is_document = match lines.peek() {
        Some((_, Ok(first_line))) => opens_document(first_line),
        _ => false,
    };
    if !is_document {
        return Ok(Box::new(lines.map(|(number, json)| Record {
            place: Place::Line(number),
            json,
        })));
    }
    let entries = entries_of(&join(lines)?)?;
    if let Some(limit) = limit
        && entries.len() > limit.lines
    {
        bail!("it is too long: the limit is {} entries", limit.lines);
    }
    Ok(Box::new(entries.into_iter().zip(1..).map(
        |(json, number)| Record {
            place: Place::Entry(number),
            json: Ok(json),
        },
    )))
}

fn opens_document(first_line: &str) -> bool {
    let line = first_line.trim();
    let has_only_carriage_returns = line.contains('\r');
    let is_unfinished = line.starts_with('{') && line.ends_with(['{', '[', ',']);
    line.starts_with('[') || is_unfinished || has_only_carriage_returns
}

/// Puts the lines together again, blank ones too, so that a parser's line numbers are right.
fn join(lines: impl Iterator<Item = (usize, Result<String>)>) -> Result<String> {
    let mut document = String::new();
    let mut previous = 0;
    for (number, line) in lines {
        let line = line.map_err(|error| error.context(Place::Line(number)))?;
        let blank_lines = number - previous - 1;
        if document.len() + blank_lines + line.len() > DOCUMENT_LIMIT {
            bail!(
                "it is too large: the limit for a JSON list is {}; give one object a line",
                size(DOCUMENT_LIMIT as u64)
            );
        }
        document.push_str(&"\n".repeat(blank_lines));
        document.push_str(&line);
        previous = number;
    }
    Ok(document)
}

fn entries_of(document: &str) -> Result<Vec<String>> {
    let document = without_lone_surrogates(document);
    let mut entries = Vec::new();
    for value in Deserializer::from_str(&document).into_iter::<Value>() {
        match value.map_err(|error| anyhow!("not valid JSON: {error}"))? {
            Value::Array(list) => entries.extend(list.iter().map(Value::to_string)),
            single => entries.push(single.to_string()),
        }
    }
    Ok(entries)
}
