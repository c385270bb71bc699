//! The commands and their flags, and so `--help` and the shell completions.

use clap::{Parser, Subcommand};

use super::{
    ai, bookmark, delta, drafts, gate, job, library, pointing, query::QueryArgs, setup, todo,
    top_of_mind, transfer, verdict,
};
use crate::{base::id::Id, kind::Kind};

const EXAMPLES: &str = "\
Examples:
  drafts-tui demo                          Try the screen on sample data
  drafts-tui                               Review the pending drafts
  drafts-tui ai 'plan the cache rewrite'   Ask the model for drafts, then review them
  drafts-tui search 'retry backoff' --since 2w
  drafts-tui pi install                    Capture and propose from inside pi";

const PROPOSE_EXAMPLES: &str = r#"Each line creates, updates or deletes one item. If any line is invalid, none is queued.
  {"kind":"todo","input":{"title":"Ship it","children":[{"title":"Tag the release"}]}}
  {"kind":"source","input":{"title":"Eviction notes","content":"Hits fell by 4%."}}
  {"kind":"todo","op":"update","target":7,"input":{"status":"done"}}
  {"kind":"todo","op":"delete","target":7}

Example:
  echo '{"kind":"todo","input":{"title":"Ship it"}}' | drafts-tui propose"#;

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<AnyCommand>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Answer yes to any question
    #[arg(long, short, global = true, help_heading = "Global options")]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum AnyCommand {
    #[command(flatten)]
    OnStore(Command),
    #[command(flatten)]
    Setup(setup::Command),
}

// Only the command that is run has its arguments built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Review the pending drafts on the full screen (the default)
    Review {
        /// Review in lines, reading a, r <text>, d, s and q from stdin
        #[arg(long)]
        plain: bool,
    },
    /// Ask the model for drafts, then review them
    #[command(after_help = "Example:\n  drafts-tui ai 'split the release into steps' --kind todo")]
    Ai(ai::Arguments),
    /// Queue drafts for review, given as one JSON object a line
    #[command(after_help = PROPOSE_EXAMPLES)]
    Propose(drafts::Propose),
    /// List the pending drafts
    #[command(after_help = "Example:\n  drafts-tui drafts cache --kind todo --before 1w")]
    Drafts(drafts::List),
    /// Wait for the verdicts on drafts; exit 0 only if all were accepted
    #[command(after_help = "Example:\n  drafts-tui wait 41 --timeout 600 && ./deploy")]
    Wait {
        /// The drafts to wait for
        #[arg(required = true)]
        ids: Vec<Id>,
        /// Give up after this many seconds
        #[arg(long, value_name = "S")]
        timeout: Option<f64>,
    },
    /// Put any text up for review, and print what was approved
    #[command(
        after_help = "Exit status: 0 accepted, 3 declined, 4 sent back, 5 no verdict\n\nExamples:\n  git diff --cached | llm | drafts-tui gate | git commit -F -\n  drafts-tui gate PLAN.md --send-back"
    )]
    Gate(gate::Arguments),
    /// Apply drafts
    Accept(verdict::Accept),
    /// Remove drafts from the queue
    #[command(visible_alias = "discard")]
    Decline {
        /// The drafts to decline
        #[arg(required = true)]
        ids: Vec<Id>,
        /// Tell the author why
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// Leave drafts for later
    Skip {
        /// The drafts to skip
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    /// Pin a note to some of a draft's text
    #[command(
        after_help = "Example:\n  drafts-tui note 41 --quote 'drop the old table' 'keep it for a week'"
    )]
    Note(pointing::Note),
    /// List what has changed in a revised draft, or what an update would change
    Changes {
        /// The draft
        id: Id,
    },
    /// Take back some of a draft's changes, by their numbers
    #[command(after_help = "Example:\n  drafts-tui revert 41 2 5")]
    Revert {
        /// The draft
        id: Id,
        /// The changes to take back, as `changes` numbers them
        #[arg(required = true, value_name = "N")]
        numbers: Vec<usize>,
    },
    /// Have the model correct a draft in place, by your notes and any text
    #[command(after_help = "Example:\n  drafts-tui revise 41 'keep the public API'")]
    Revise(drafts::Revise),
    /// Edit a draft or an item in $VISUAL or $EDITOR
    Edit {
        /// The draft or item
        id: Id,
        /// Go on with the text that you left unsaved
        #[arg(long)]
        resume: bool,
    },
    /// Bring back an earlier revision of a draft or an item
    Restore {
        /// The draft or item
        id: Id,
        /// The revision's number
        revision: u32,
    },
    /// Undo your latest action, or your latest on one id
    Undo {
        /// Undo only what was done to this draft or item
        id: Option<Id>,
    },
    /// Show what happened lately, or to one id with its revisions
    History {
        /// Only what happened to this draft or item
        id: Option<Id>,
    },
    /// Save a source from text, a file or stdin
    #[command(
        after_help = "Examples:\n  drafts-tui add 'Staging moves on Friday' --tag ops\n  git log | drafts-tui add --title Commits"
    )]
    Add(library::Add),
    /// List the library, oldest first
    List {
        /// Only items of this kind
        #[arg(long)]
        kind: Option<Kind>,
        /// Only the newest N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print a whole item or pending draft
    Show {
        /// The draft or item
        id: Id,
        /// Print this revision in place of the current one
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
    },
    /// Delete items; undo brings them back
    Delete {
        /// The items to delete, with all that is under them
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    /// Search the library and the pending drafts
    #[command(
        after_help = "Examples:\n  drafts-tui search how are failed jobs retried\n  drafts-tui search '\"dead letter\" -kafka tag:queue since:2w'"
    )]
    Search {
        #[command(flatten)]
        query: QueryArgs,
        /// The most hits to print
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Import JSON Lines, Markdown, exports, pi sessions or a pi-source-drafts store
    #[command(
        after_help = "Examples:\n  drafts-tui import              Your pi data\n  drafts-tui import ~/notes"
    )]
    Import(transfer::Import),
    /// Write items as Markdown, or everything as a JSON Lines backup
    #[command(
        after_help = "Examples:\n  drafts-tui export --to backup.jsonl\n  drafts-tui export --to notes/\n  drafts-tui export 12"
    )]
    Export(transfer::Export),
    /// Combine items into one research brief, kept in the library
    Bundle {
        /// The brief's title
        name: String,
        /// The items to combine
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    /// Count the library by kind, source type and project
    Stats,
    /// Erase deleted and declined text for good, and shrink the store
    Compact,
    /// Delete old captures that you have not touched, after showing them
    Prune(transfer::Prune),
    /// Build the search index again
    Reindex {
        /// Only catch up and merge
        #[arg(long, hide = true)]
        tidy: bool,
    },
    /// Add, list, start, finish and move todos
    #[command(subcommand)]
    Todo(todo::Command),
    /// Add, list, queue and finish bookmarks
    #[command(subcommand)]
    Bookmark(bookmark::Command),
    /// List and run scheduled jobs
    #[command(subcommand)]
    Job(job::Command),
    /// Standing instructions for the agent
    TopOfMind(top_of_mind::Arguments),
    /// Record to Delta threads, and read them
    #[command(subcommand)]
    Delta(delta::Command),
    /// Turn the capture of tool results on or off for this project
    Capture {
        /// With none, it shows whether capture is on
        switch: Option<setup::Switch>,
    },
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    use super::Cli;

    fn collect_undescribed(command: &Command, found: &mut Vec<String>) {
        for argument in command.get_arguments() {
            if !argument.is_hide_set() && argument.get_help().is_none() {
                found.push(format!("{} {}", command.get_name(), argument.get_id()));
            }
        }
        for inner in command.get_subcommands() {
            if !inner.is_hide_set() {
                collect_undescribed(inner, found);
            }
        }
    }

    #[test]
    fn every_visible_argument_has_a_description() {
        let mut undescribed = Vec::new();
        let mut program = Cli::command();
        program.build();
        collect_undescribed(&program, &mut undescribed);
        assert!(undescribed.is_empty(), "{undescribed:?}");
    }
}
