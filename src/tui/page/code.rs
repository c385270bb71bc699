//! Syntax colours for fenced code, in the terminal's palette. They take a while, so a reader finds them.

use std::{
    collections::HashMap,
    ops::Range,
    sync::LazyLock,
    time::{Duration, Instant},
};

use ratatui::style::Style;
use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet},
};

use crate::{
    document::{Document, Shape},
    tui::theme,
};

/// After this long the rest of a piece of code stays plain.
const PATIENCE: Duration = Duration::from_millis(250);
const LONGEST_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);
static SCOPE_STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let known = theme::SYNTAX.iter();
    known
        .filter_map(|(name, style)| Some((Scope::new(name).ok()?, *style)))
        .collect()
});

/// For the block of each opening fence, the styled places of its code, in order.
pub type Colours = HashMap<usize, Vec<(Range<usize>, Style)>>;

pub fn colour(document: &Document, fences: &[usize]) -> Colours {
    fences
        .iter()
        .map(|fence| (*fence, colour_one(document, *fence)))
        .collect()
}

fn colour_one(document: &Document, fence: usize) -> Vec<(Range<usize>, Style)> {
    let mut colours = Vec::new();
    let Some(syntax) = syntax_of(document.text_of(fence)) else {
        return colours;
    };
    let deadline = Instant::now() + PATIENCE;
    let mut parser = ParseState::new(syntax);
    let mut scopes = ScopeStack::new();
    for block in &document.blocks()[fence + 1..] {
        if block.shape != (Shape::Code { fence })
            || block.range.len() > LONGEST_LINE
            || Instant::now() > deadline
        {
            break;
        }
        let line = format!("{}\n", &document.text()[block.range.clone()]);
        let Ok(operations) = parser.parse_line(&line, &SYNTAXES) else {
            break;
        };
        let mut offset = block.range.start;
        for (piece, operation) in ScopeRegionIterator::new(&operations, &line) {
            // A scope that does not apply costs only a colour.
            let _ = scopes.apply(operation);
            if let Some(style) = style_of(&scopes)
                && !piece.is_empty()
            {
                colours.push((offset..offset + piece.len(), style));
            }
            offset += piece.len();
        }
    }
    colours
}

fn syntax_of(fence: &str) -> Option<&'static SyntaxReference> {
    let info = fence.rsplit(['`', '~']).next()?.trim();
    let language = match info.split([' ', ',']).next()? {
        "" => return None,
        "ts" | "tsx" | "typescript" | "jsx" => "js",
        "shell" | "console" | "zsh" => "sh",
        language => language,
    };
    SYNTAXES.find_syntax_by_token(language)
}

/// The style of the innermost scope that has one.
fn style_of(scopes: &ScopeStack) -> Option<Style> {
    for scope in scopes.as_slice().iter().rev() {
        if let Some((_, style)) = SCOPE_STYLES
            .iter()
            .find(|(known, _)| known.is_prefix_of(*scope))
        {
            return Some(*style);
        }
    }
    None
}
