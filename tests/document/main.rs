//! Blocks, changes and notes, on seeded random texts and edits.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::ops::Range;

use drafts_tui::{
    document::{self, Change, Document, Fate, Zone},
    kind::{Fields, FieldsExt, Kind},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

/// `@` stands for a word that no other line has.
const LINES: &[&str] = &[
    "",
    "",
    "",
    "## Part @",
    "### @",
    "- item @ of a list",
    "  - inner @",
    "1. first @",
    "2. second @",
    "plain words and @ more",
    "same",
    "same",
    "- same",
    "> quoted @",
    "```",
    "```rust",
    "    indented @",
    "| a | @ |",
    "|---|--:|",
    "---",
    "é @ 日本語  ",
    "<div>@</div>",
    " ",
    "\t@",
    "===",
];

#[derive(Clone, Debug)]
enum Edit {
    Insert(usize),
    Remove,
    Reword,
    MoveTo(usize),
}

#[derive(Clone, Debug)]
struct Case {
    lines: Vec<usize>,
    edits: Vec<(usize, Edit)>,
    line_break: &'static str,
}

fn case() -> impl Strategy<Value = Case> {
    let edit = prop_oneof![
        (0..LINES.len()).prop_map(Edit::Insert),
        Just(Edit::Remove),
        Just(Edit::Reword),
        (0..40usize).prop_map(Edit::MoveTo),
    ];
    let lines = prop::collection::vec(0..LINES.len(), 0..40);
    let edits = prop::collection::vec((0..40usize, edit), 0..6);
    let line_break = prop::sample::select(vec!["\n", "\n", "\r\n"]);
    (lines, edits, line_break).prop_map(|(lines, edits, line_break)| Case {
        lines,
        edits,
        line_break,
    })
}

impl Case {
    fn versions(&self) -> (Vec<String>, Vec<String>) {
        let line = |template: usize, name: String| LINES[template].replace('@', &name);
        let old: Vec<String> = self
            .lines
            .iter()
            .zip(0..)
            .map(|(template, index)| line(*template, format!("old{index}x")))
            .collect();
        let mut new = old.clone();
        for ((at, edit), index) in self.edits.iter().zip(0..) {
            let at = at % new.len().max(1);
            match edit {
                Edit::Insert(template) => new.insert(at, line(*template, format!("new{index}x"))),
                _ if new.is_empty() => {}
                Edit::Remove => drop(new.remove(at)),
                Edit::Reword => new[at].push_str(" reworded"),
                Edit::MoveTo(place) => {
                    let moved = new.remove(at);
                    new.insert(place % (new.len() + 1), moved);
                }
            }
        }
        (old, new)
    }

    /// Todos whose descriptions, steps and fields all differ by these edits.
    fn todos(&self) -> (Fields, Fields) {
        let todo = |lines: &[String], title: &str, tags: Value| {
            let mut steps: Vec<Value> = Vec::new();
            for line in lines.iter().filter(|line| line.contains('x')) {
                let step = json!({"title": line.trim(), "description": "", "tags": [], "status": "pending"});
                match steps.last_mut() {
                    Some(parent) if line.starts_with(' ') => parent["children"] = json!([step]),
                    _ => steps.push(step),
                }
            }
            let todo = json!({"title": title, "description": lines.join(self.line_break), "tags": tags, "children": steps});
            todo.as_object().unwrap().clone()
        };
        let (old, new) = self.versions();
        let new_title = if self.edits.len().is_multiple_of(2) {
            "Plan"
        } else {
            "Another plan"
        };
        let tags = |has_some: bool| if has_some { json!(["one"]) } else { json!([]) };
        (
            todo(&old, "Plan", tags(self.lines.len().is_multiple_of(2))),
            todo(&new, new_title, tags(self.lines.len().is_multiple_of(3))),
        )
    }
}

fn document(fields: &Fields) -> Document {
    Document::new("todo".parse::<Kind>().unwrap(), fields, None)
}

fn revert(old: &Document, new: &Document, changes: &[Change]) -> Fields {
    document::revert(old, new, &changes.iter().collect::<Vec<_>>()).unwrap()
}

/// The words of a place that belong to one line of the old text alone.
fn names(document: &Document, place: Range<usize>) -> Vec<&str> {
    let words = document.text()[place].split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with("old")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn taking_back_every_change_gives_the_old_text_and_none_the_new(case in case()) {
        let (old_fields, new_fields) = case.todos();
        let (old, new) = (document(&old_fields), document(&new_fields));
        let changes = document::changes(&old, &new);
        for (taken_back, wanted) in [(&changes[..], &old_fields), (&[], &new_fields)] {
            let result = revert(&old, &new, taken_back);
            prop_assert_eq!(result.text("description"), wanted.text("description"));
            let (result, wanted) = (document(&result), document(wanted));
            prop_assert_eq!(result.text(), wanted.text());
        }
    }

    #[test]
    fn a_change_in_the_body_is_taken_back_without_the_others(case in case(), pick: usize) {
        let (old_fields, new_fields) = case.todos();
        let (old, new) = (document(&old_fields), document(&new_fields));
        let mut changes = document::changes(&old, &new);
        changes.retain(|change| change.zone == Zone::Body);
        if !changes.is_empty() {
            let change = changes[pick % changes.len()].clone();
            let (before, after) = (new.body().start..change.new.start, change.new.end..new.body().end);
            let wanted = [&new.text()[before], &old.text()[change.old.clone()], &new.text()[after]].concat();
            let result = revert(&old, &new, &[change]);
            prop_assert_eq!(result.text("description"), wanted);
            prop_assert_eq!(result.title(), new_fields.title());
        }
    }

    #[test]
    fn every_character_of_a_body_that_is_not_white_space_is_in_one_block(case in case()) {
        let document = document(&case.todos().1);
        let mut end = 0;
        for block in document.blocks() {
            prop_assert!(end <= block.range.start && block.range.start <= block.content && block.content <= block.range.end);
            prop_assert_eq!(document.text()[end..block.range.start].trim(), "");
            end = block.range.end;
        }
        prop_assert_eq!(document.text()[end..].trim(), "");
    }

    #[test]
    fn a_note_never_lands_on_other_text(case in case()) {
        let (old_fields, new_fields) = case.todos();
        let (old, new) = (document(&old_fields), document(&new_fields));
        let changes = document::changes(&old, &new);
        for (index, block) in old.blocks().iter().enumerate() {
            let (place, fate) = document::follow(&block.range, &old, &new, &changes);
            match fate {
                Fate::Unchanged => prop_assert_eq!(&new.text()[place], old.text_of(index)),
                Fate::Removed => prop_assert!(place.is_empty()),
                Fate::Changed => {
                    // It may grow to take in a neighbour, but it never ends up on that neighbour alone.
                    let own = names(&old, block.range.clone());
                    let now = names(&new, place.clone());
                    prop_assert!(
                        own.is_empty() || now.is_empty() || now.iter().any(|name| own.contains(name)),
                        "{:?} landed on {:?}", old.text_of(index), &new.text()[place]
                    );
                }
            }
        }
    }
}
