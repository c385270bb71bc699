//! The rows of a view of the library, and the words for changes that take one key.

use std::collections::HashSet;

use anyhow::Result;
use url::Url;

use crate::{
    base::{id::Id, origin, text, time},
    jobs::{self, Obstacle, Overview},
    kind::{
        FieldsExt, Kind, State, View,
        view::{Contents, Detail},
    },
    review::{Caution, Passage, QuickChange, Workspace, tree},
    store::Item,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ViewRequest {
    /// None asks for the first view that has any rows.
    pub kind: Option<Kind>,
    /// The items that are on screen. They stay, even if they no longer belong in the view.
    pub shown: HashSet<Id>,
    /// How many rows to read of a view that has no end.
    pub limit: usize,
}

#[derive(Clone)]
pub struct Listing {
    pub kind: Kind,
    pub view: &'static View,
    pub rows: Vec<ItemRow>,
    /// How many items belong in the view, read or not.
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ItemRow {
    pub id: Id,
    pub parent: Option<Id>,
    /// The parent's own parent, whether or not either has a row.
    pub grandparent: Option<Id>,
    pub depth: usize,
    pub title: String,
    pub state: Option<&'static State>,
    pub mark: &'static str,
    pub detail: String,
}

impl Listing {
    /// If no kind is asked for and all views are empty, it is the first.
    pub fn load(workspace: &Workspace, request: &ViewRequest) -> Result<Option<Self>> {
        workspace.store.read(|| {
            let mut first_empty = None;
            for (kind, view) in Kind::with_views() {
                if request.kind.is_some_and(|wanted| wanted != kind) {
                    continue;
                }
                let listing = Self::of_view(workspace, kind, view, request)?;
                if !listing.rows.is_empty() {
                    return Ok(Some(listing));
                }
                first_empty.get_or_insert(listing);
            }
            Ok(first_empty)
        })
    }

    fn of_view(
        workspace: &Workspace,
        kind: Kind,
        view: &'static View,
        request: &ViewRequest,
    ) -> Result<Self> {
        let store = &workspace.store;
        let items;
        let total;
        match view.contents {
            Contents::Matching(test) => {
                let shown = Vec::from_iter(request.shown.iter().copied());
                items = store.items_passing(kind, test, &shown)?;
                total = items
                    .iter()
                    .filter(|item| test.passes(&item.fields))
                    .count();
            }
            Contents::Newest => {
                items = store.newest_items(kind, request.limit)?;
                total = store.count_items(kind)?;
            }
        }
        let mut rows = Vec::with_capacity(items.len());
        for (depth, item) in tree(&items) {
            rows.push(row(workspace, item, depth, view.detail)?);
        }
        Ok(Self {
            kind,
            view,
            rows,
            total,
        })
    }
}

fn row(workspace: &Workspace, item: &Item, depth: usize, detail: Detail) -> Result<ItemRow> {
    let kind = item.kind;
    let fields = &item.fields;
    let mut mark = kind.mark(fields);
    let detail = match detail {
        Detail::Project if depth == 0 && item.origin.project != workspace.here.project => {
            origin::project_name(&item.origin.project).to_owned()
        }
        Detail::Project => String::new(),
        Detail::Site => kind.url_of(fields).and_then(site).unwrap_or_default(),
        Detail::Arrival => {
            let sort = kind.subtype_label(kind.subtype(fields));
            format!("{sort} · {}", time::age(item.created_at, time::now()))
        }
        Detail::Runs => {
            let overview = Overview::of(&workspace.store, item.clone())?;
            mark = overview.mark();
            overview.runs_in_brief(time::now())
        }
    };
    let grandparent = match fields.parent() {
        Some(parent) => workspace.store.parent_of(parent)?,
        None => None,
    };
    Ok(ItemRow {
        id: item.id,
        parent: fields.parent(),
        grandparent,
        depth,
        title: fields.title().to_owned(),
        state: (kind.state)(fields),
        mark,
        detail,
    })
}

/// Why the runs that a view names will not happen, if that is certain.
pub fn job_obstacle(workspace: &Workspace) -> Option<String> {
    let obstacles = jobs::obstacles_to_scheduled(workspace, time::now()).ok()?;
    let certain = obstacles.into_iter().find(Obstacle::is_certain)?;
    Some(capitalised(&certain.to_string()))
}

fn site(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    Some(url.host_str()?.trim_start_matches("www.").to_owned())
}

/// The question to ask before a quick edit. `title` is that of its first item.
pub fn ask_about_quick_edit(change: &QuickChange, title: &str) -> String {
    let subject = match change.ids[..] {
        [only] => format!("{only} {}", text::clip(title, 60)),
        _ => text::count(change.ids.len(), "marked item"),
    };
    let mut question = format!("{}: {subject}?", capitalised(change.edit.label));
    if change.left_out > 0 {
        let others = text::count(change.left_out, "other marked item");
        question.push_str(&format!(
            "\nThat leaves out {others}, to which it does not apply."
        ));
    }
    for caution in &change.agreed {
        let line = match caution {
            Caution::Followers(count) => {
                let others = text::count(*count, &format!("open {}", change.kind));
                let them = if change.ids.len() == 1 { "it" } else { "them" };
                format!("That does the same to the {others} under {them}.")
            }
            Caution::OfKind { id, reason } => format!("{id}: {reason}."),
        };
        question.push('\n');
        question.push_str(&line);
    }
    question
}

/// Names struck text by its first line, since several lines do not read as one.
pub fn struck(passage: &Passage) -> String {
    let mut lines = passage.quote.lines().filter(|line| !line.trim().is_empty());
    let first = lines.next().unwrap_or_default();
    let heading = first.trim_start_matches('#').strip_prefix(' ');
    let start = text::clip(heading.unwrap_or(first), 40);
    match lines.count() {
        0 => format!("Struck “{start}”"),
        more => format!(
            "Struck “{start}” and {} after it",
            text::count(more, "line")
        ),
    }
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
