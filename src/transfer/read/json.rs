//! A file of JSON Lines: sources, a backup or a pi session.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::{Reached, Reader, entry, full_name, pi_session};
use crate::{base::text, kind::FieldsExt};

impl Reader<'_> {
    pub(super) fn json(&mut self, path: &Path, reached: Reached) -> Result<()> {
        let name = text::name_of(path);
        let mut lines = text::lines(text::open(path)?);
        // More than one, so that a broken first line does not hide a file of ours.
        let head: Vec<_> = lines.by_ref().take(2).collect();
        let mut opens_list = false;
        let mut parsed = Vec::new();
        for (_, line) in &head {
            let Ok(line) = line else { continue };
            if parsed.is_empty() {
                opens_list = line.trim_start().starts_with('[') || line.trim() == "{";
            }
            parsed.push(text::parse_json_line(line).unwrap_or_default());
        }
        let lines = head.into_iter().chain(lines);

        if parsed.first().is_some_and(pi_session::is_header) {
            return self.pi_session(&name, parsed.swap_remove(0), lines);
        }
        if reached == Reached::InFolder && !parsed.iter().any(has_title) {
            return Ok(());
        }
        if opens_list && !parsed.iter().any(Value::is_object) {
            bail!(
                "it is not JSON Lines, which has one whole object a line; `jq -c '.[]'` turns an array into that"
            );
        }
        let file = full_name(path);
        for (number, line) in lines {
            let here = self.here.clone();
            let file = file.clone();
            let bytes = line.as_ref().map_or(0, String::len);
            self.task(format!("{name} line {number}"), bytes, move || {
                let json = text::parse_json_line(&line?)?;
                Ok(vec![entry::read(json, &here, file.as_deref())?])
            });
        }
        Ok(())
    }
}

fn has_title(json: &Value) -> bool {
    json.as_object()
        .is_some_and(|fields| !fields.title().is_empty())
}
