//! What every revision of a gated text must keep, whoever writes it: its masks and its line ends.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

use super::endings;
use crate::{
    base::text::pattern,
    kind::{Operation, text},
    redact,
    review::Refusal,
    store::{Draft, Store},
};

/// What is left of a mask when part of it has been changed.
static MASK_REMAINS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)redacted|\[[a-z]+[-_ ]?[0-9]+\]"));

/// Why a revision would not give the waiting program the text that it shows.
#[derive(Clone, Debug, PartialEq)]
pub enum MaskRefusal {
    Copied(String),
    Altered(String),
    /// The text never had this mask.
    Unknown(String),
    /// Only the waiting process can hold a secret, and it has only those that came with the text.
    NewSecret,
}

/// The revision as it is to be stored, or its refusal. A draft of any other kind is left as it is.
pub(in crate::review) fn fit_revision(
    store: &Store,
    draft: &Draft,
    mut revised: Operation,
) -> Result<Operation> {
    if draft.operation.kind != text::KIND {
        return Ok(revised);
    }
    let current = &draft.operation.input;
    let submitted = store
        .plan(draft.id)?
        .map_or(1, |plan| plan.version.revision);
    // `compact` may have erased that revision.
    let first = store.revision(draft, submitted)?;
    let original = text::content(first.as_ref().map_or(current, |first| &first.input));

    // The waiting process holds the text's own byte-order mark, if it had one.
    let content = text::content(&revised.input).trim_start_matches('\u{feff}');
    let content = endings::as_in(original, content);
    check_masks(original, text::content(current), &content).map_err(Refusal::Mask)?;
    text::set_content(&mut revised.input, content);
    text::set_markdown(&mut revised.input, text::is_markdown(current));
    Ok(revised)
}

/// A mask may be moved, or dropped whole. One that was dropped may come back.
fn check_masks(original: &str, current: &str, revised: &str) -> Result<(), MaskRefusal> {
    let allowed = count_masks(original);
    let present = count_masks(revised);
    for mask in redact::masks(revised) {
        let mask = mask.as_str();
        match allowed.get(mask) {
            None => return Err(MaskRefusal::Unknown(mask.to_owned())),
            Some(most) if present[mask] > *most => {
                return Err(MaskRefusal::Copied(mask.to_owned()));
            }
            Some(_) => {}
        }
    }
    if let Some(gone) = redact::masks(current).find(|mask| !present.contains_key(mask.as_str()))
        && count_remains(revised) > count_remains(current)
    {
        return Err(MaskRefusal::Altered(gone.as_str().to_owned()));
    }
    if !redact::find(revised).is_empty() {
        return Err(MaskRefusal::NewSecret);
    }
    Ok(())
}

fn count_masks(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for mask in redact::masks(text) {
        *counts.entry(mask.as_str()).or_default() += 1;
    }
    counts
}

/// How many things look like a mask and are none.
fn count_remains(text: &str) -> usize {
    let whole_masks = redact::masks(text).count();
    MASK_REMAINS.find_iter(text).count() - whole_masks
}
