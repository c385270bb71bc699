//! The `todo` commands.

use anyhow::Result;

use super::console::{Console, text_argument};
use crate::{
    base::{id::Id, text},
    kind::{
        self, FieldsExt, Kind, Operation, QuickEdit,
        todo::{self, KIND, Todo},
    },
    present::card::indent,
    review::{QuickChange, Workspace, tree},
    store::{Bodies, Item},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a todo
    Add {
        /// What is to be done, or - for stdin
        #[arg(required = true)]
        title: Vec<String>,
        /// The todo that it goes under
        #[arg(long, visible_alias = "parent", value_name = "ID")]
        under: Option<Id>,
        /// More about it, in Markdown
        #[arg(
            long,
            default_value = "",
            hide_default_value = true,
            allow_hyphen_values = true
        )]
        description: String,
        /// A tag; give it again for more
        #[arg(long = "tag", value_name = "TAG")]
        tags: Vec<String>,
    },
    /// List the todos as a tree
    List(List),
    /// Mark todos as in progress
    Start(Ids),
    /// Finish todos, with the open ones under them
    #[command(visible_alias = "finish")]
    Done(Ids),
    /// Cancel todos, with the open ones under them
    Cancel(Ids),
    /// Open todos again
    Reopen(Ids),
    /// Move a todo under another, or to the top
    Move {
        /// The todo to move
        id: Id,
        /// Its new parent. With none it goes to the top
        #[arg(long, visible_alias = "parent", value_name = "ID")]
        under: Option<Id>,
    },
}

#[derive(clap::Args)]
pub struct List {
    /// Only this todo and what is under it
    id: Option<Id>,
    /// Leave out those that are done or cancelled
    #[arg(long)]
    open: bool,
}

#[derive(clap::Args)]
pub struct Ids {
    /// Their ids, as `list` shows them
    #[arg(required = true)]
    pub ids: Vec<Id>,
}

/// Makes the same quick edit to each of the items, as one action.
pub fn quick_edit(
    workspace: &Workspace,
    console: &mut Console,
    kind: Kind,
    edit: &'static QuickEdit,
    ids: &[Id],
) -> Result<()> {
    let change = QuickChange::new(kind, edit, ids.to_vec());
    let results = workspace.quick_edit(&change)?;
    console.report_each_as(ids, &results, |done| done.as_quick_edit(edit))
}

pub fn run(workspace: &Workspace, console: &mut Console, command: Command) -> Result<()> {
    match command {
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
            let operation = Operation::create(KIND, kind::to_fields(todo));
            console.report(&workspace.submit("add", operation)?)
        }
        Command::List(arguments) => list(workspace, console, &arguments),
        Command::Start(Ids { ids }) => quick_edit(workspace, console, KIND, &todo::START, &ids),
        Command::Done(Ids { ids }) => quick_edit(workspace, console, KIND, &todo::FINISH, &ids),
        Command::Cancel(Ids { ids }) => quick_edit(workspace, console, KIND, &todo::CANCEL, &ids),
        Command::Reopen(Ids { ids }) => quick_edit(workspace, console, KIND, &todo::REOPEN, &ids),
        Command::Move { id, under } => {
            let results = workspace.move_under(KIND, &[id], under)?;
            console.report_each_as(&[id], &results, |done| done.as_move(under))
        }
    }
}

fn list(workspace: &Workspace, console: &mut Console, arguments: &List) -> Result<()> {
    let store = &workspace.store;
    let mut items = match arguments.id {
        Some(root) => {
            let mut items = vec![workspace.item_of_kind(KIND, root)?];
            items.extend(store.descendants(root)?);
            items
        }
        None => store.items(KIND, Bodies::With)?,
    };
    if arguments.open {
        items.retain(|item| (KIND.is_open)(&item.fields));
    }
    let ordered = tree(&items);
    if console.json {
        let items: Vec<&Item> = ordered.iter().map(|(_, item)| *item).collect();
        return console.say_json(&items);
    }
    if ordered.is_empty() {
        return console.end_with(if arguments.open {
            "No open todos."
        } else {
            "No todos."
        });
    }
    for (depth, item) in ordered {
        let mark = KIND.mark(&item.fields);
        let title = text::clip(item.fields.title(), 100);
        console.say(format!("{}{mark} {} {title}", indent(depth), item.id))?;
    }
    Ok(())
}
