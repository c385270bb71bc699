//! Divides Markdown at its `##` headings.
//!
//! pulldown-cmark decides what is a heading and what is code. Parsing all the prose of every hit would be too slow for a
//! keystroke, so it is given an outline: only the blocks in which a line might be such a heading or a code fence.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::base::text;

const HEADING_BYTES: usize = 200;

/// A `##` heading and the bytes from it to the next. Text before the first heading has an empty one.
#[derive(Debug, PartialEq)]
pub struct Section<'a> {
    pub heading: &'a str,
    pub range: Range<usize>,
}

struct Heading {
    start: usize,
    /// Its words as they are written, without the `#` marks.
    content: Option<Range<usize>>,
}

/// Some blocks of a body, joined. A block is an unindented line with the indented and blank lines after it, so a fence
/// keeps the list item that it is in.
#[derive(Default)]
struct Outline {
    text: String,
    blocks: Vec<BlockStart>,
}

struct BlockStart {
    in_outline: usize,
    in_body: usize,
}

pub fn sections(body: &str) -> impl Iterator<Item = Section<'_>> {
    sections_up_to(body, body.len()).into_iter()
}

/// Looks for no heading past `horizon`, so the last section takes in all the rest.
pub fn sections_up_to(body: &str, horizon: usize) -> Vec<Section<'_>> {
    let outline = Outline::new(body, horizon);
    let mut sections = Vec::new();
    let mut current = Section {
        heading: "",
        range: 0..body.len(),
    };
    for heading in headings(&outline.text) {
        let start = outline.position_in_body(heading.start);
        current.range.end = start;
        sections.push(current);
        let content = match heading.content {
            Some(content) => &body[outline.position_in_body(content.start)..][..content.len()],
            None => "",
        };
        current = Section {
            heading: text::head(content, HEADING_BYTES),
            range: start..body.len(),
        };
    }
    sections.push(current);
    sections.retain(|section| !section.range.is_empty());
    sections
}

/// The `##` headings that are not inside a list or a quotation.
fn headings(markdown: &str) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    if !markdown.contains("##") {
        return headings;
    }
    let mut open: Option<Heading> = None;
    let mut depth = 0;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if let Event::End(_) = event {
            depth -= 1;
            if depth == 0 {
                headings.extend(open.take());
            }
            continue;
        }
        if let Some(heading) = &mut open {
            let content = heading.content.get_or_insert(range.clone());
            content.end = content.end.max(range.end);
        }
        if let Event::Start(tag) = event {
            let is_second_level =
                matches!(tag, Tag::Heading { level, .. } if level == HeadingLevel::H2);
            // An underlined heading has that level too.
            let is_one_line = || !markdown[range.clone()].trim_end().contains('\n');
            if depth == 0 && is_second_level && is_one_line() {
                open = Some(Heading {
                    start: range.start,
                    content: None,
                });
            }
            depth += 1;
        }
    }
    headings
}

impl Outline {
    fn new(body: &str, horizon: usize) -> Self {
        let mut outline = Self::default();
        let mut block_start = 0;
        let mut is_block_kept = false;
        let mut line_start = 0;
        let line_ends = memchr::memchr_iter(b'\n', body.as_bytes()).map(|newline| newline + 1);
        for line_end in line_ends.chain([body.len()]) {
            if line_start > horizon {
                break;
            }
            let line = &body.as_bytes()[line_start..line_end];
            if !line.first().is_some_and(u8::is_ascii_whitespace) {
                block_start = line_start;
                is_block_kept = false;
            }
            if is_block_kept {
                outline.text.push_str(&body[line_start..line_end]);
            } else if may_be_heading_or_fence(line) {
                is_block_kept = true;
                outline.blocks.push(BlockStart {
                    in_outline: outline.text.len(),
                    in_body: block_start,
                });
                outline.text.push_str(&body[block_start..line_end]);
            }
            line_start = line_end;
        }
        outline
    }

    fn position_in_body(&self, in_outline: usize) -> usize {
        let next = self
            .blocks
            .partition_point(|block| block.in_outline <= in_outline);
        let block = &self.blocks[next - 1];
        block.in_body + (in_outline - block.in_outline)
    }
}

fn may_be_heading_or_fence(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [b'#', b'#', b'#', ..] => false,
        [b'#', b'#', ..] | [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::vec,
        sample::select,
        test_runner::{Config, RngSeed},
    };

    use super::{headings, sections};

    #[test]
    fn headings_are_read_as_markdown_reads_them() {
        let cases: [(&str, &[&str]); 8] = [
            (
                "Intro\n## One\ntext\n### Deeper\n## Two",
                &["", "One", "Two"],
            ),
            (
                "## Closed ##\r\n##\tTab\r\n  ## C#\r\n",
                &["Closed", "Tab", "C#"],
            ),
            ("## The `read` *call*\n", &["The `read` *call*"]),
            (
                "````md\n```\n## Sample\n```\n````\n## Real\n",
                &["", "Real"],
            ),
            ("~~~\n```\n~~~\n## Real\n", &["", "Real"]),
            ("```inline``` code\n\n## Real\n", &["", "Real"]),
            ("- ```sh\n  ## comment\n  ```\n## Real\n", &["", "Real"]),
            ("##hashtag\n\n    ## code\n> ## Quoted\n", &[""]),
        ];
        for (body, expected) in cases {
            let found: Vec<&str> = sections(body).map(|section| section.heading).collect();
            assert_eq!(found, expected, "{body:?}");
            let rejoined: String = sections(body).map(|section| &body[section.range]).collect();
            assert_eq!(rejoined, body);
        }
    }

    const BLOCKS: &[&str] = &[
        "## Heading\n",
        "### Deeper\n",
        "Some prose.\n",
        "\n",
        "---\n",
        "```\n",
        "````md\n",
        "~~~\n",
        "> ## Quoted\n",
        "> ```\n",
        "- item\n  ## In an item\n",
        "1. step\n\n   ```sh\n   ## comment\n    ```\n",
        "- ```\n  never closed\n",
        "    ## indented\n",
    ];

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_outline_has_the_headings_of_the_whole_text(blocks in vec(select(BLOCKS), 0..24)) {
            let body = blocks.concat();
            let headed = sections(&body).filter(|section| !section.heading.is_empty());
            let of_outline: Vec<usize> = headed.map(|section| section.range.start).collect();
            let of_whole: Vec<usize> = headings(&body).iter().map(|heading| heading.start).collect();
            assert_eq!(of_outline, of_whole, "{body:?}");
        }
    }
}
