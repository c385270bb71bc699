//! Syntax colours for fenced code, in the terminal's palette.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::{Detail, styled::Styled};
use crate::tui::theme;

/// After this long the rest of a page's code stays plain.
const PATIENCE: Duration = Duration::from_millis(250);
const LONGEST_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

pub struct Colourer {
    /// None on a quick page.
    deadline: Option<Instant>,
    block: Option<(ParseState, ScopeStack)>,
    /// A quick page met code that a full one would colour.
    pub was_wanted: bool,
}

impl Colourer {
    pub fn new(detail: Detail) -> Self {
        Self {
            deadline: (detail == Detail::Full).then(|| Instant::now() + PATIENCE),
            block: None,
            was_wanted: false,
        }
    }

    pub fn start(&mut self, info: &str) {
        let language = match info.split([' ', ',']).next().unwrap_or_default() {
            "ts" | "tsx" | "typescript" | "jsx" => "js",
            "shell" | "console" | "zsh" => "sh",
            language => language,
        };
        self.was_wanted |= self.deadline.is_none() && !language.is_empty();
        let syntax = self
            .deadline
            .filter(|_| !language.is_empty())
            .and_then(|_| SYNTAXES.find_syntax_by_token(language));
        self.block = syntax.map(|syntax| (ParseState::new(syntax), ScopeStack::new()));
    }

    pub fn push(&mut self, out: &mut Styled, code: &str) {
        static SCOPES: LazyLock<Vec<Option<Scope>>> = LazyLock::new(|| {
            theme::SYNTAX
                .iter()
                .map(|(name, _)| Scope::new(name).ok())
                .collect()
        });
        let style_of = |scope: &Scope| {
            SCOPES
                .iter()
                .position(|known| known.is_some_and(|known| known.is_prefix_of(*scope)))
        };
        for line in code
            .split_inclusive('\n')
            .map(|line| line.replace("\r\n", "\n"))
        {
            self.block
                .take_if(|_| line.len() > LONGEST_LINE || self.deadline < Some(Instant::now()));
            let Some((Ok(operations), stack)) = self
                .block
                .as_mut()
                .map(|(state, stack)| (state.parse_line(&line, &SYNTAXES), stack))
            else {
                out.push(&line, theme::PLAIN);
                continue;
            };
            for (piece, operation) in ScopeRegionIterator::new(&operations, &line) {
                let _ = stack.apply(operation);
                out.push(
                    piece,
                    stack
                        .as_slice()
                        .iter()
                        .rev()
                        .find_map(style_of)
                        .map_or(theme::PLAIN, |index| theme::SYNTAX[index].1),
                );
            }
        }
    }
}
