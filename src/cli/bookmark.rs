//! The `bookmark` commands.

use anyhow::Result;

use super::{
    console::Console,
    todo::{Ids, quick_edit},
};
use crate::{
    base::text,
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
    Add {
        url: String,
        /// By default the address
        #[arg(long)]
        title: Option<String>,
        #[arg(long)]
        summary: Option<String>,
        #[arg(long, default_value = "", hide_default_value = true)]
        description: String,
        /// A path such as rust/async
        #[arg(long)]
        category: Option<String>,
        #[arg(long = "tag", value_name = "TAG")]
        tags: Vec<String>,
        /// Such as read, watch or listen
        #[arg(long)]
        media_type: Option<String>,
        /// Put it in the read-later queue
        #[arg(long)]
        queue: bool,
    },
    /// List the bookmarks
    List {
        /// Only this category and those under it
        #[arg(long)]
        category: Option<String>,
        #[arg(long)]
        tag: Option<String>,
    },
    /// Put bookmarks in the read-later queue, or with no id list it
    Queue { ids: Vec<crate::base::id::Id> },
    /// Show the oldest unread bookmark, queued ones first
    Next,
    /// Mark bookmarks as read, and take them out of the queue
    Done(Ids),
}

fn line(item: &Item) -> String {
    let category = Some(item.fields.text("category"))
        .filter(|path| !path.is_empty())
        .map(|path| format!("  [{path}]"));
    let (mark, title) = (
        (KIND.mark)(&item.fields),
        text::clip(item.fields.title(), 70),
    );
    format!(
        "{:>5} {mark:1} {title}  {}{}",
        item.id,
        text::one_line(item.fields.text("url")),
        category.unwrap_or_default()
    )
}

fn is_queued(item: &Item) -> bool {
    item.fields
        .get("inQueue")
        .is_some_and(|queued| *queued == true)
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    let those = |keep: &dyn Fn(&Item) -> bool| {
        workspace
            .store
            .items(KIND, Bodies::With)
            .map(|items| items.into_iter().filter(keep).collect::<Vec<_>>())
    };
    match command {
        Command::Add {
            url,
            title,
            summary,
            description,
            category,
            tags,
            media_type,
            queue,
        } => {
            let title = title.unwrap_or_else(|| source::title_from(&url));
            let bookmark = Bookmark {
                title,
                url,
                summary,
                description,
                category,
                tags,
                media_type,
                in_queue: queue,
                consumed_at: None,
            };
            let saved =
                workspace.submit("add", Operation::create(KIND, kind::to_fields(bookmark)))?;
            let twins = workspace.store.duplicates(
                KIND,
                (KIND.identity)(saved.record.fields()),
                &workspace.here.project,
            )?;
            if let Some(twin) = twins.iter().find(|twin| twin.id < saved.record.id()) {
                console.note(format!(
                    "{} has the same address and other details, so both are kept",
                    twin.id
                ));
            }
            console.report(&saved)
        }
        Command::List { category, tag } => {
            let wanted = category.map(|path| format!("{}/", path.trim_matches('/').to_lowercase()));
            let items = those(&|item| {
                let path = format!("{}/", item.fields.text("category").to_lowercase());
                let has = |tag: &String| {
                    item.fields
                        .list("tags")
                        .iter()
                        .any(|own| own.to_lowercase() == tag.to_lowercase())
                };
                wanted.iter().all(|wanted| path.starts_with(wanted)) && tag.iter().all(has)
            })?;
            console.list(&items, "No bookmarks.", line)
        }
        Command::Queue { ids } if ids.is_empty() => {
            console.list(&those(&is_queued)?, "The queue is empty.", line)
        }
        Command::Queue { ids } => quick_edit(workspace, console, KIND, &bookmark::QUEUE, &ids),
        Command::Next => {
            let unread =
                those(&|item| is_queued(item) || item.fields.text("consumedAt").is_empty())?;
            let next = unread
                .iter()
                .min_by_key(|item| (!is_queued(item), item.created_at));
            console.present(&next, |console| match next {
                Some(item) => console.say(line(item)),
                None => console.end_with("Nothing is left to read."),
            })
        }
        Command::Done(Ids { ids }) => quick_edit(workspace, console, KIND, &bookmark::FINISH, &ids),
    }
}
