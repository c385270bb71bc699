//! pi's slash commands, each turned into the command line that does the work.

use anyhow::{Result, bail, ensure};

use super::install::{DELTA_DB, Old, SOURCE_DRAFTS, TOP_OF_MIND};
use crate::base::origin;

/// Name, description, and the old extension that has a command of that name.
const COMMANDS: [(&str, &str, &Old); 9] = [
    (
        "drafts",
        "The library: view, search, delete, export, bundle, compact, stats, capture, or review",
        &SOURCE_DRAFTS,
    ),
    (
        "save-source",
        "Save a note: /save-source <title> | <text>",
        &SOURCE_DRAFTS,
    ),
    (
        "top-of-mind:prompt",
        "Set or show the standing instructions",
        &TOP_OF_MIND,
    ),
    (
        "top-of-mind:file",
        "Set or show the file of standing instructions",
        &TOP_OF_MIND,
    ),
    (
        "top-of-mind:start",
        "Start sending the standing instructions",
        &TOP_OF_MIND,
    ),
    ("top-of-mind:stop", "Stop sending them", &TOP_OF_MIND),
    (
        "top-of-mind:frequency",
        "Send them every n-th model call",
        &TOP_OF_MIND,
    ),
    (
        "top-of-mind:status",
        "Show the settings and where each comes from",
        &TOP_OF_MIND,
    ),
    (
        "delta",
        "Delta recording for this session: on, off, flush, or its status",
        &DELTA_DB,
    ),
];

pub enum Invocation {
    /// Command lines to run in turn.
    Run(Vec<Vec<String>>),
    /// Hand the terminal to the screen.
    Review,
}

/// The commands to register. While an old extension has `/drafts`, ours is `/drafts-tui`.
pub fn offered(remaining: &[&Old]) -> impl Iterator<Item = (&'static str, &'static str)> {
    COMMANDS.into_iter().filter_map(|(name, description, old)| {
        match remaining.iter().any(|other| other.name == old.name) {
            true => (name == "drafts").then_some(("drafts-tui", description)),
            false => Some((name, description)),
        }
    })
}

fn split_word(text: &str) -> (&str, &str) {
    text.trim()
        .split_once(char::is_whitespace)
        .map_or((text.trim(), ""), |(word, rest)| (word, rest.trim()))
}

/// The text without the quotes that a shell's user puts around it.
fn unquoted(text: &str) -> &str {
    let inside = |quote: char| {
        text.strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|inside| !inside.contains(quote))
    };
    inside('"').or(inside('\'')).unwrap_or(text)
}

pub fn translate(name: &str, typed: &str, session: &str) -> Result<Invocation> {
    let line = |words: &[&str]| {
        words
            .iter()
            .map(|word| (*word).to_owned())
            .collect::<Vec<_>>()
    };
    let (word, rest) = split_word(typed);
    let quoted = shlex::split(rest.replace('#', "\\#").as_str())
        .unwrap_or_else(|| line(&rest.split_whitespace().collect::<Vec<_>>()));
    let names_place = quoted.iter().any(|word| {
        ["--to", "--output", "-o"]
            .iter()
            .any(|flag| word.starts_with(flag))
    });
    // No shell has seen these words.
    let expand = |word: String| {
        if word.starts_with("~/") {
            origin::expand_tilde(&word).display().to_string()
        } else {
            word
        }
    };
    let quoted: Vec<String> = quoted.into_iter().map(expand).collect();
    let with_rest = |words: &[&str]| [line(words), quoted.clone()].concat();
    let one = match (name.strip_suffix("-tui").unwrap_or(name), word) {
        ("drafts", "review") => return Ok(Invocation::Review),
        ("drafts", "" | "list" | "ls") => {
            return Ok(Invocation::Run(vec![
                line(&["list", "--kind", "source", "--limit", "20"]),
                line(&["drafts", "--count"]),
            ]));
        }
        ("drafts", "view" | "show") => with_rest(&["show"]),
        ("drafts", "search") => line(&["search", "--limit", "10", "--", rest]),
        ("drafts", "delete" | "rm") => with_rest(&["delete"]),
        ("drafts", "export" | "ex") if names_place => with_rest(&["export"]),
        ("drafts", "export" | "ex") => with_rest(&[
            "export",
            "--to",
            if rest.is_empty() {
                "drafts-export"
            } else {
                "."
            },
        ]),
        ("drafts", "bundle" | "b") => with_rest(&["bundle"]),
        ("drafts", "compact" | "gc") => line(&["compact"]),
        ("drafts", "stats" | "st") => line(&["stats"]),
        ("drafts", "capture" | "undo") => with_rest(&[word]),
        ("drafts", _) => bail!(
            "try /drafts, or /drafts view, search, delete, export, bundle, compact, stats, capture, undo or review"
        ),
        ("save-source", "") => bail!("write /save-source <title> | <text>"),
        ("save-source", _) => {
            let (title, text) = typed
                .split_once(" | ")
                .map_or(("", typed.trim()), |(title, text)| {
                    (title.trim(), text.trim())
                });
            let url = Some(split_word(text).0)
                .filter(|word| word.starts_with("http://") || word.starts_with("https://"));
            let source_type = if url.is_some() {
                "user_source"
            } else {
                "user_news"
            };
            line(&[
                "add",
                &format!("--title={title}"),
                "--type",
                source_type,
                "--url",
                url.unwrap_or_default(),
                &format!("--text={text}"),
            ])
        }
        ("delta", "" | "status") => line(&["delta", "status", &format!("--session={session}")]),
        ("delta", "on" | "off") => line(&["delta", word, &format!("--session={session}")]),
        ("delta", "flush") => line(&["delta", "flush", "--background"]),
        ("delta", _) => bail!("try /delta, /delta on, /delta off or /delta flush"),
        (name, _) => {
            let global = if word == "--global" {
                Some(rest)
            } else {
                typed.trim().strip_suffix(" --global")
            };
            let flags = if global.is_some() {
                vec!["--global", "--"]
            } else {
                vec!["--"]
            };
            let value = Some(global.unwrap_or(typed).trim())
                .filter(|value| !value.is_empty())
                .map(unquoted);
            // The command line would read stdin, which here carries pi's events.
            ensure!(
                value != Some("-"),
                "write the text itself after the command"
            );
            line(&[name.splitn(2, ':').collect(), flags, Vec::from_iter(value)].concat())
        }
    };
    Ok(Invocation::Run(vec![one]))
}
