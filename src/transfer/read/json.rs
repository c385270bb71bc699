//! A file of JSON: sources, a backup or a pi session.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::{EntryName, Reached, Reader, entry, full_name, pi_session};
use crate::{
    base::text::{self, Limit, MIB, Record},
    kind::FieldsExt,
};

/// A file has no limit, so that a backup of any size can be restored.
const PIPE_LIMIT: Limit = Limit {
    lines: 1_000_000,
    bytes: 2048 * MIB as u64,
};

impl Reader<'_> {
    pub(super) fn json(&mut self, path: &Path, reached: Reached) -> Result<()> {
        let name = text::name_of(path);
        let limit = text::is_pipe(path).then_some(PIPE_LIMIT);
        let mut records = text::records(path, limit)?;
        // More than one, so that a broken first line does not hide a file of ours.
        let head: Vec<Record> = records.by_ref().take(2).collect();
        let mut parsed = Vec::new();
        for record in &head {
            if let Ok(json) = &record.json {
                parsed.push(text::parse_json_line(json).unwrap_or_default());
            }
        }
        let records = head.into_iter().chain(records);

        if parsed.first().is_some_and(pi_session::is_header) {
            return self.pi_session(&name, parsed.swap_remove(0), records);
        }
        if reached == Reached::InFolder && !parsed.iter().any(is_ours) {
            return Ok(());
        }
        let file = full_name(path);
        for Record { place, json } in records {
            let here = self.here.clone();
            let file = file.clone();
            let bytes = json.as_ref().map_or(0, String::len);
            self.task(EntryName::at(&name, place), bytes, move || {
                let json = text::parse_json_line(&json?)?;
                Ok(vec![entry::read(json, &here, file.as_deref())?])
            });
        }
        Ok(())
    }
}

fn is_ours(json: &Value) -> bool {
    json.as_object().is_some_and(|fields| {
        !fields.title().is_empty() || entry::is_deletion(fields) || entry::is_rule(fields)
    })
}
