//! Long replies, a page at a time.

use anyhow::{Result, bail};

use crate::base::text;

pub const PAGE_BYTES: usize = 24_000;

/// One page of a text, the first by default, with a word on how to get the next.
pub fn page(whole: &str, number: Option<usize>) -> Result<String> {
    let pages = split(whole);
    let total = pages.len();
    let number = number.unwrap_or(1);
    if !(1..=total).contains(&number) {
        let verb = if total == 1 { "is" } else { "are" };
        bail!("page: there {verb} {}", text::count(total, "page"));
    }
    let page = pages[number - 1];
    if total == 1 {
        Ok(page.to_owned())
    } else if number == total {
        Ok(format!("{page}\n[page {number} of {total}]"))
    } else {
        let next = number + 1;
        Ok(format!(
            "{page}\n[page {number} of {total}; ask for page {next}]"
        ))
    }
}

/// A page ends with a line, unless that would leave it half empty.
fn split(mut rest: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while rest.len() > PAGE_BYTES {
        let longest = text::head(rest, PAGE_BYTES);
        let end = match longest.rfind('\n') {
            Some(newline) if newline > PAGE_BYTES / 2 => newline + 1,
            _ => longest.len(),
        };
        pages.push(&rest[..end]);
        rest = &rest[end..];
    }
    pages.push(rest);
    pages
}
