//! The coding agents that we know, and the flags that make each a plain model which sees only its prompt.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::{
    command_line::{self, Invocation},
    text,
};

/// Arguments to add, unless the person has given one of the flags that settle the same thing.
struct SafeFlag {
    arguments: &'static [&'static str],
    unless: &'static [&'static str],
}

const fn add(arguments: &'static [&'static str], unless: &'static [&'static str]) -> SafeFlag {
    SafeFlag { arguments, unless }
}

/// `--tools` takes any number of values, so another flag must follow it.
const CLAUDE: &[SafeFlag] = &[
    add(&["--tools", ""], &["--tools"]),
    add(
        &["--system-prompt", "Do as the message says."],
        &["--system-prompt", "--system-prompt-file"],
    ),
    add(&["--safe-mode"], &[]),
    add(&["--strict-mcp-config"], &[]),
    add(&["--disable-slash-commands"], &[]),
    add(&["--no-session-persistence"], &[]),
];

/// Features are set with `-c`, because `--disable` fails on a version that lacks one.
const CODEX: &[SafeFlag] = &[
    add(&["--ephemeral"], &["--ephemeral"]),
    add(&["--skip-git-repo-check"], &["--skip-git-repo-check"]),
    add(&["-c", "sandbox_mode=read-only"], &[]),
    add(&["-c", "features.shell_tool=false"], &[]),
    add(&["-c", "features.hooks=false"], &[]),
    add(&["-c", "features.plugins=false"], &[]),
    add(&["-c", "features.apps=false"], &[]),
    add(&["-c", "features.multi_agent=false"], &[]),
    add(&["-c", "features.goals=false"], &[]),
    add(&["-c", "features.view_image=false"], &[]),
    add(&["-c", "features.image_generation=false"], &[]),
    add(&["-c", "agents.enabled=false"], &[]),
    add(&["-c", "web_search=disabled"], &[]),
    add(&["-c", "project_doc_max_bytes=0"], &[]),
];

const PI: &[SafeFlag] = &[
    // An empty value keeps the user's `APPEND_SYSTEM.md` out.
    add(&["--append-system-prompt", ""], &["--append-system-prompt"]),
    add(&["--no-tools"], &["--tools", "-t"]),
    add(&["--no-mcp"], &[]),
    add(&["--no-session"], &[]),
    add(&["--no-skills"], &[]),
    add(&["--no-prompt-templates"], &[]),
    add(&["--no-context-files"], &[]),
    add(&["--no-approve"], &["--approve", "-a"]),
    add(&["--offline"], &[]),
];

/// These reach an agent even when a script of the user's starts it.
pub(super) const SAFE_VARIABLES: &[(&str, &str)] = &[
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_SAFE_MODE", "1"),
];

/// Programs that only pass text to a model and back.
const TEXT_ONLY: &[&str] = &["aichat", "llama-cli", "llm", "mods", "ollama"];

#[derive(Clone, Copy)]
enum Agent {
    Claude,
    Codex,
    Pi,
}

impl Agent {
    fn of(invocation: &Invocation) -> Option<Self> {
        match invocation.name() {
            "claude" | "claude-code" => Some(Self::Claude),
            "codex" => Some(Self::Codex),
            "pi" | "pi-coding-agent" => Some(Self::Pi),
            _ => None,
        }
    }

    fn safe_flags(self) -> &'static [SafeFlag] {
        match self {
            Self::Claude => CLAUDE,
            Self::Codex => CODEX,
            Self::Pi => PI,
        }
    }

    /// The byte of the line at which flags can be added. The person's own come later, and so they win.
    fn place_for_flags(self, invocation: &Invocation) -> Option<usize> {
        match self {
            Self::Claude | Self::Pi => Some(invocation.program.end),
            Self::Codex => invocation
                .arguments
                .iter()
                .find(|word| word.text == "exec" || word.text == "e")
                .map(|subcommand| subcommand.end),
        }
    }
}

/// The line with the safe flags given to each agent that it runs.
pub(super) fn with_safe_flags(line: &str) -> String {
    let mut safe = line.to_owned();
    // From the last to the first, so that an insertion moves no place that is still needed.
    for invocation in command_line::invocations(line).iter().rev() {
        let Some(agent) = Agent::of(invocation) else {
            continue;
        };
        let Some(place) = agent.place_for_flags(invocation) else {
            continue;
        };
        let quote = invocation.free_quote;
        let mut added = String::new();
        for flag in agent.safe_flags() {
            if !invocation.has_any(flag.unless) {
                for argument in flag.arguments {
                    added.push_str(&format!(" {quote}{argument}{quote}"));
                }
            }
        }
        safe.insert_str(place, &added);
    }
    safe
}

/// An agent that the line seems to start from a place where no flags can be added, as in `ssh host claude -p`.
pub(super) fn out_of_reach(line: &str) -> Option<&str> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?x) (?:^|[\s'"`/(;|&]) (?<agent>claude|claude-code|codex|pi|pi-coding-agent) (?:@\S*)? ['"\\]* \s
            (?:[^;|&\n]*?\s)?? (?<flag>-p|--print|exec) (?:$|[^\w-])"#,
        )
    });
    static UNQUOTED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"sh\s+-\w*c\s+(?:\S*/)?(?<agent>claude|pi)(?:$|[\s;|&])"));
    let mut known = command_line::invocations(line);
    known.retain(is_known);
    if known.is_empty()
        && let Some(found) = UNQUOTED.captures(line)
    {
        return Some(found.name("agent")?.as_str());
    }
    for found in START.captures_iter(line) {
        let flag = found.name("flag")?.start();
        if !known.iter().any(|invocation| invocation.covers(flag)) {
            return Some(found.name("agent")?.as_str());
        }
    }
    None
}

/// Whether it is a program that is known to talk to a model.
pub(super) fn is_known(invocation: &Invocation) -> bool {
    Agent::of(invocation).is_some() || TEXT_ONLY.contains(&invocation.name())
}

/// Whether the line runs Codex in a way that it refuses outside a Git repository.
pub fn needs_a_repository(line: &str) -> bool {
    const WAYS_AROUND: &[&str] = &[
        "--skip-git-repo-check",
        "--dangerously-bypass-approvals-and-sandbox",
        "--yolo",
        "--cd",
        "-C",
    ];
    let invocations = command_line::invocations(line);
    let changes_folder = invocations.iter().any(|found| found.name() == "cd");
    !changes_folder
        && invocations
            .iter()
            .any(|found| found.name() == "codex" && !found.has_any(WAYS_AROUND))
}

pub(super) fn safe_flags_of_pi() -> impl Iterator<Item = &'static str> {
    PI.iter().flat_map(|flag| flag.arguments).copied()
}

/// Whether the line is known to run a model that has no tools, and so cannot do a job.
pub fn is_text_only(line: &str) -> bool {
    command_line::invocations(line).iter().any(has_no_tools)
}

fn has_no_tools(invocation: &Invocation) -> bool {
    let arguments: Vec<&str> = invocation
        .arguments
        .iter()
        .map(|word| word.text.as_str())
        .collect();
    let has = |words: &[&str]| arguments.windows(words.len()).any(|run| run == words);
    match Agent::of(invocation) {
        Some(Agent::Claude) => has(&["--tools", ""]) || has(&["--tools="]),
        Some(Agent::Codex) => {
            has(&["--disable", "shell_tool"]) || has(&["features.shell_tool=false"])
        }
        Some(Agent::Pi) => invocation.has_any(&["--no-tools", "-nt"]),
        None => TEXT_ONLY.contains(&invocation.name()),
    }
}
