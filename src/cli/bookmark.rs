//! The `bookmark` commands.

use anyhow::Result;

use super::{
    console::Console,
    todo::{Ids, quick_edit},
};
use crate::{
    base::{id::Id, text},
    kind::{
        self, FieldsExt, Operation,
        bookmark::{self, Bookmark, KIND},
        source,
    },
    review::Workspace,
    store::{Bodies, Item},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a bookmark
    Add(Add),
    /// List the bookmarks
    List {
        /// Only this category and those under it
        #[arg(long)]
        category: Option<String>,
        /// Only those with this tag
        #[arg(long)]
        tag: Option<String>,
    },
    /// Put bookmarks in the read-later queue, or with no id list it
    Queue {
        /// The bookmarks to queue
        ids: Vec<Id>,
    },
    /// Show the oldest unread bookmark, queued ones first
    Next,
    /// Mark bookmarks as read, and take them out of the queue
    Done(Ids),
}

#[derive(clap::Args)]
pub struct Add {
    /// Its web address
    url: String,
    /// By default the address
    #[arg(long)]
    title: Option<String>,
    /// What the page says, in a sentence or two
    #[arg(long)]
    summary: Option<String>,
    /// Why you keep it, in Markdown
    #[arg(long, default_value = "", hide_default_value = true)]
    description: String,
    /// A path such as rust/async
    #[arg(long)]
    category: Option<String>,
    /// A tag; give it again for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Such as read, watch or listen
    #[arg(long)]
    media_type: Option<String>,
    /// Put it in the read-later queue
    #[arg(long)]
    queue: bool,
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    match command {
        Command::Add(arguments) => add(workspace, console, arguments),
        Command::List { category, tag } => {
            let mut items = workspace.store.items(KIND, Bodies::With)?;
            let none = if items.is_empty() {
                "No bookmarks."
            } else {
                "No bookmark matches."
            };
            if let Some(category) = category {
                items.retain(|item| is_in_category(item, &category));
            }
            if let Some(tag) = tag {
                items.retain(|item| has_tag(item, &tag));
            }
            console.list(&items, none, line)
        }
        Command::Queue { ids } if ids.is_empty() => {
            let mut items = workspace.store.items(KIND, Bodies::With)?;
            items.retain(|item| bookmark::is_queued(&item.fields));
            console.list(&items, "The queue is empty.", line)
        }
        Command::Queue { ids } => quick_edit(workspace, console, KIND, &bookmark::QUEUE, &ids),
        Command::Next => next(workspace, console),
        Command::Done(Ids { ids }) => quick_edit(workspace, console, KIND, &bookmark::FINISH, &ids),
    }
}

fn add(workspace: &Workspace, console: &mut Console, arguments: Add) -> Result<()> {
    let title = match arguments.title {
        Some(title) => title,
        None => source::title_from(&arguments.url),
    };
    let bookmark = Bookmark {
        title,
        url: arguments.url,
        summary: arguments.summary,
        description: arguments.description,
        category: arguments.category,
        tags: arguments.tags,
        media_type: arguments.media_type,
        in_queue: arguments.queue,
        consumed_at: None,
    };
    let saved = workspace.submit("add", Operation::create(KIND, kind::to_fields(bookmark)))?;
    let identity = (KIND.identity)(saved.record.fields());
    let project = &workspace.here.project;
    let duplicates = workspace.store.duplicates(KIND, identity, project)?;
    if let Some(older) = duplicates.iter().find(|item| item.id < saved.record.id()) {
        let id = older.id;
        console.note(format!(
            "{id} has the same address and other details, so both are kept"
        ));
    }
    console.report(&saved)
}

fn next(workspace: &Workspace, console: &mut Console) -> Result<()> {
    let mut items = workspace.store.items(KIND, Bodies::With)?;
    items.sort_by_key(|item| item.created_at);
    let queued = items.iter().find(|item| bookmark::is_queued(&item.fields));
    let unread = items.iter().find(|item| !bookmark::was_read(&item.fields));
    let next = queued.or(unread);
    console.present(&next, |console| match next {
        Some(item) => console.say(line(item)),
        None => console.end_with("Nothing is left to read."),
    })
}

/// Whether its category is `wanted` or lies under that.
fn is_in_category(item: &Item, wanted: &str) -> bool {
    let own = format!("{}/", bookmark::category(&item.fields).to_lowercase());
    own.starts_with(&format!("{}/", wanted.trim_matches('/').to_lowercase()))
}

fn has_tag(item: &Item, wanted: &str) -> bool {
    let wanted = wanted.to_lowercase();
    let tags = item.fields.tags();
    tags.iter().any(|tag| tag.to_lowercase() == wanted)
}

fn line(item: &Item) -> String {
    let mark = KIND.mark(&item.fields);
    let title = text::clip(item.fields.title(), 70);
    let url = text::one_line(KIND.url_of(&item.fields).unwrap_or_default());
    let line = format!("{:>5} {mark:1} {title}  {url}", item.id);
    match bookmark::category(&item.fields) {
        "" => line,
        category => format!("{line}  [{category}]"),
    }
}
