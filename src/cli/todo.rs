//! The `todo` commands.

use anyhow::Result;
use serde_json::{Value, json};

use super::console::{Console, text_argument};
use crate::{
    base::{id::Id, text},
    kind::{
        self, FieldsExt, Kind, Operation,
        todo::{KIND, Status, Todo},
    },
    review::{Desk, card::indent, tree},
    store::{Bodies, Item},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a todo
    Add {
        #[arg(required = true)]
        title: Vec<String>,
        /// The todo that it goes under
        #[arg(long, visible_alias = "parent", value_name = "ID")]
        under: Option<Id>,
        #[arg(
            long,
            default_value = "",
            hide_default_value = true,
            allow_hyphen_values = true
        )]
        description: String,
        #[arg(long = "tag", value_name = "TAG")]
        tags: Vec<String>,
    },
    /// List the todos as a tree
    List {
        /// Only this todo and what is under it
        id: Option<Id>,
        /// Leave out those that are done or cancelled
        #[arg(long)]
        open: bool,
    },
    /// Mark todos as in progress
    Start(Ids),
    /// Finish todos, with the open ones under them
    #[command(visible_alias = "finish")]
    Done(Ids),
    /// Cancel todos, with the open ones under them
    Cancel(Ids),
    /// Make todos pending again
    Reopen(Ids),
    /// Move a todo under another, or to the top
    Move {
        id: Id,
        /// Its new parent. With none it goes to the top
        #[arg(long, visible_alias = "parent", value_name = "ID")]
        under: Option<Id>,
    },
}

#[derive(clap::Args)]
pub struct Ids {
    #[arg(required = true)]
    pub ids: Vec<Id>,
}

/// Gives each of the items the same new values, as one action.
pub fn update_each(
    desk: &Desk,
    console: &mut Console,
    action: &str,
    kind: Kind,
    ids: &[Id],
    patch: Value,
) -> Result<()> {
    let patch = kind::to_fields(patch);
    console.report_each(
        ids,
        desk.submit_each(action, ids, |item| {
            Operation::update(kind, item.id, patch.clone())
        })?,
    )
}

pub fn run(desk: &Desk, console: &mut Console, command: Command) -> Result<()> {
    let (action, ids, patch) = match command {
        Command::Add {
            title,
            under,
            description,
            tags,
        } => {
            let todo = Todo {
                title: text_argument(&title)?,
                description,
                tags,
                parent_id: under,
                ..Todo::default()
            };
            return console
                .report(&desk.submit("add", Operation::create(KIND, kind::to_fields(todo)))?);
        }
        Command::List { id, open } => return list(desk, console, id, open),
        Command::Start(Ids { ids }) => ("start", ids, json!({"status": Status::InProgress})),
        Command::Done(Ids { ids }) => ("finish", ids, json!({"status": Status::Done})),
        Command::Cancel(Ids { ids }) => ("cancel", ids, json!({"status": Status::Cancelled})),
        Command::Reopen(Ids { ids }) => ("reopen", ids, json!({"status": Status::Pending})),
        Command::Move { id, under } => ("move", vec![id], json!({"parentId": under})),
    };
    update_each(desk, console, action, KIND, &ids, patch)
}

fn list(desk: &Desk, console: &mut Console, root: Option<Id>, open: bool) -> Result<()> {
    let mut items = match root {
        Some(root) => [
            vec![desk.store.existing_item(root)?],
            desk.store.descendants(root)?,
        ]
        .concat(),
        None => desk.store.items(KIND, Bodies::With)?,
    };
    items.retain(|item| !open || (KIND.is_open)(&item.fields));
    let ordered = tree(&items);
    if console.json || items.is_empty() {
        return console.list(
            &ordered
                .iter()
                .map(|(_, item)| *item)
                .collect::<Vec<&Item>>(),
            "No todos.",
            |_| String::new(),
        );
    }
    ordered.into_iter().try_for_each(|(depth, item)| {
        console.say(format!(
            "{}{} {} {}",
            indent(depth),
            (KIND.mark)(&item.fields),
            item.id,
            text::clip(item.fields.title(), 100)
        ))
    })
}
