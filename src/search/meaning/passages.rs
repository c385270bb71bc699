//! Cuts a text into the passages that are embedded. Each lies within one `##` section, unless those are many and short.

use std::ops::Range;

use crate::{
    base::text,
    kind::FieldsExt,
    search::{
        Findable,
        sections::{Section, sections},
    },
};

/// With a title and a heading, about the 256 tokens that sentence models are made for.
const PASSAGE_BYTES: usize = 800;
const TITLE_BYTES: usize = 200;
/// In a text with more sections than this, such as a changelog, short neighbours share a passage.
const MANY_SECTIONS: usize = 8;
const SHORT_SECTION_BYTES: usize = 300;
/// Where a passage may end, from the best place to the worst.
const BREAKS: [&str; 5] = ["\n\n", "\n", ". ", "。", " "];

#[derive(Debug, PartialEq)]
pub struct Passage {
    /// Its place in the body. It is empty for a passage that is made of other fields.
    pub range: Range<usize>,
    /// What the model reads: the title and the heading, and then the passage.
    pub text: String,
}

/// Where in a text a passage is.
#[derive(Clone, Debug)]
pub enum Place {
    Body(Range<usize>),
    /// Its number among the passages that are made of other fields.
    OtherFields(usize),
}

impl Place {
    /// Empty if the text has changed so that it has no such place.
    pub fn text_in(&self, found: &Findable) -> String {
        match self {
            Self::Body(range) => found
                .body()
                .get(range.clone())
                .unwrap_or_default()
                .to_owned(),
            Self::OtherFields(number) => {
                let other_fields = found.stand_in_for_body();
                match cut(&other_fields, 0..other_fields.len()).get(*number) {
                    Some(range) => other_fields[range.clone()].to_owned(),
                    None => String::new(),
                }
            }
        }
    }
}

/// There is always one at least.
pub fn of(found: &Findable) -> Vec<Passage> {
    let title = text::head(found.fields.title(), TITLE_BYTES);
    let mut passages = of_body(title, found.body());
    let other_fields = found.stand_in_for_body();
    if passages.is_empty() || !other_fields.trim().is_empty() {
        for range in cut(&other_fields, 0..other_fields.len()) {
            passages.push(Passage {
                range: 0..0,
                text: with_context(&[title], &other_fields[range]),
            });
        }
    }
    passages
}

/// Changes whenever the vectors or their places would.
pub fn digest(passages: &[Passage]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for passage in passages {
        for number in [passage.range.start, passage.range.end, passage.text.len()] {
            hasher.update(&(number as u64).to_le_bytes());
        }
        hasher.update(passage.text.as_bytes());
    }
    super::vectors::short_hash(&hasher)
}

fn of_body(title: &str, body: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    for section in joined_sections(body) {
        for range in cut(body, section.range.clone()) {
            let own_text = &body[range.clone()];
            if own_text.trim().is_empty() {
                continue;
            }
            let text = if range.start == section.range.start {
                with_context(&[title], own_text)
            } else {
                with_context(&[title, section.heading], own_text)
            };
            passages.push(Passage { range, text });
        }
    }
    passages
}

/// A title is often the text's own first line, and is not said twice.
fn with_context(context: &[&str], own_text: &str) -> String {
    let opening = own_text.trim_start_matches(['#', ' ', '\n']);
    let mut lines = context.to_vec();
    lines.retain(|line| !opening.starts_with(line));
    lines.push(own_text.trim());
    lines.join("\n")
}

fn joined_sections(body: &str) -> Vec<Section<'_>> {
    let all: Vec<Section> = sections(body).collect();
    if all.len() <= MANY_SECTIONS {
        return all;
    }
    let is_short = |section: &Section| section.range.len() < SHORT_SECTION_BYTES;
    let mut joined: Vec<Section> = Vec::new();
    for section in all {
        match joined.last_mut() {
            Some(last) if is_short(last) && is_short(&section) => {
                last.range.end = section.range.end;
            }
            _ => joined.push(section),
        }
    }
    joined
}

/// Pieces of about equal length, so that the last is no scrap.
fn cut(whole: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    while range.end - start > PASSAGE_BYTES {
        let rest = &whole[start..range.end];
        let even_length = rest.len() / rest.len().div_ceil(PASSAGE_BYTES);
        let shortest = text::head(rest, even_length * 3 / 4).len();
        let longest = text::head(rest, PASSAGE_BYTES.min(even_length * 5 / 4)).len();
        let length = shortest + best_break(&rest[shortest..longest]);
        pieces.push(start..start + length);
        start += length;
    }
    pieces.push(start..range.end);
    pieces
}

fn best_break(stretch: &str) -> usize {
    for mark in BREAKS {
        if let Some(position) = stretch.rfind(mark) {
            return position + mark.len();
        }
    }
    stretch.len()
}

#[cfg(test)]
mod tests {
    use super::{PASSAGE_BYTES, of_body};

    #[test]
    fn passages_cover_the_text_and_follow_its_sections() {
        let long = "The queue is drained in order. ".repeat(80);
        let unbroken = "語".repeat(900);
        let body = format!("Intro\n## Long\n{long}\n## Short\nOne line.\n## Dense\n{unbroken}");
        let passages = of_body("Runbook", &body);
        let rejoined: String = passages.iter().map(|it| &body[it.range.clone()]).collect();
        assert_eq!(rejoined, body);
        assert!(passages.iter().all(|it| it.range.len() <= PASSAGE_BYTES));
        assert_eq!(passages[0].text, "Runbook\nIntro");
        assert!(passages[2].text.starts_with("Runbook\nLong\nThe queue"));
        assert_eq!(passages[5].text, "Runbook\n## Short\nOne line.");
    }

    #[test]
    fn many_short_sections_share_passages() {
        let body = "## 1.0.1\n- A fix.\n".repeat(200);
        assert!(of_body("Changes", &body).len() < 15);
    }
}
