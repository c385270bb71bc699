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

#[derive(Subcommand)]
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
    /// Store operations (JSON Lines) as one review session, all or none
    #[command(
        after_help = "Example:\n  echo '{\"kind\":\"todo\",\"input\":{\"title\":\"Ship it\"}}' | drafts-tui propose"
    )]
    Propose(drafts::Propose),
    /// List the pending drafts
    #[command(after_help = "Example:\n  drafts-tui drafts cache --kind todo --before 1w")]
    Drafts(drafts::List),
    /// Wait for the verdicts on drafts; exit 0 only if all were accepted
    #[command(after_help = "Example:\n  drafts-tui wait 41 --timeout 600 && ./deploy")]
    Wait {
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
        #[arg(required = true)]
        ids: Vec<Id>,
        /// Tell the author why
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// Leave drafts for later
    Skip {
        #[arg(required = true)]
        ids: Vec<Id>,
    },
    /// Pin a note to some of a draft's text
    #[command(
        after_help = "Example:\n  drafts-tui note 41 --quote 'drop the old table' 'keep it for a week'"
    )]
    Note(pointing::Note),
    /// List what has changed in a revised draft, or what an update would change
    Changes { id: Id },
    /// Take back some of a draft's changes, by their numbers
    #[command(after_help = "Example:\n  drafts-tui revert 41 2 5")]
    Revert {
        id: Id,
        #[arg(required = true, value_name = "N")]
        numbers: Vec<usize>,
    },
    /// Have the model correct a draft in place, by your notes and any text
    #[command(after_help = "Example:\n  drafts-tui revise 41 'keep the public API'")]
    Revise(drafts::Revise),
    /// Edit a draft or an item in $VISUAL or $EDITOR
    Edit {
        id: Id,
        /// Go on with the text that you left unsaved
        #[arg(long)]
        resume: bool,
    },
    /// Bring back an earlier revision of a draft or an item
    Restore { id: Id, revision: u32 },
    /// Undo your latest action, or your latest on one id
    Undo { id: Option<Id> },
    /// Show what happened lately, or to one id with its revisions
    History { id: Option<Id> },
    /// Save a source from text, a file or stdin
    #[command(
        after_help = "Examples:\n  drafts-tui add 'Staging moves on Friday' --tag ops\n  git log | drafts-tui add --title Commits"
    )]
    Add(library::Add),
    /// List the library, oldest first
    List {
        #[arg(long)]
        kind: Option<Kind>,
        /// Only the newest N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print a whole item or pending draft
    Show {
        id: Id,
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
    },
    /// Delete items; undo brings them back
    Delete {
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
        name: String,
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
    Capture { switch: Option<setup::Switch> },
}
