//! The nested inputs of a create, such as a todo's steps, as a flat list and back.

use super::{Document, Shape};
use crate::kind::{Fields, FieldsExt, Kind, Role};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    pub depth: usize,
    /// Without its own children.
    pub fields: Fields,
}

/// Every step, each followed by those under it.
pub(super) fn flatten(fields: &Fields) -> Vec<Step> {
    let mut steps = Vec::new();
    push_children(&mut steps, fields, 0);
    steps
}

fn push_children(steps: &mut Vec<Step>, parent: &Fields, depth: usize) {
    for child in parent.children() {
        steps.push(Step {
            depth,
            fields: child.without_children(),
        });
        push_children(steps, child, depth + 1);
    }
}

/// The reverse of [`flatten`]. A step whose parent is gone moves up.
pub(super) fn nest(steps: &[Step]) -> Vec<Fields> {
    let mut siblings = Vec::new();
    let mut rest = steps;
    while let Some((first, after)) = rest.split_first() {
        let below = after
            .iter()
            .take_while(|step| step.depth > first.depth)
            .count();
        let mut fields = first.fields.clone();
        fields.set_children(nest(&after[..below]));
        siblings.push(fields);
        rest = &after[below..];
    }
    siblings
}

/// What a person edits of a step: its title, and then its body.
pub(super) fn editable_text(kind: Kind, step: &Step) -> String {
    match step.fields.text(kind.body) {
        "" => step.fields.title().to_owned(),
        body => format!("{}\n{body}", step.fields.title()),
    }
}

pub(super) fn push_blocks(document: &mut Document, kind: Kind, steps: &[Step]) {
    if steps.is_empty() {
        return;
    }
    let schema = kind.input_schema();
    // The block and the number of the latest step at each depth.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for step in steps {
        let mut text = "  ".repeat(step.depth);
        let indent = text.len();
        text.push_str(&editable_text(kind, step));
        for field in kind.fields {
            let value = step
                .fields
                .get(field.name)
                .unwrap_or(&serde_json::Value::Null);
            let is_default = *value == schema["properties"][field.name]["default"];
            if !is_default && field.role != Role::Title && field.name != kind.body {
                text.push_str(&format!(
                    "\n{}: {}",
                    field.label,
                    kind.show(field, &step.fields)
                ));
            }
        }
        let number = open.get(step.depth).map_or(1, |(_, number)| number + 1);
        open.truncate(step.depth);
        open.push((document.blocks.len(), number));
        let depth = step.depth;
        document.push_block(&text, Shape::Step { depth, number });
        let end = document.text.len() - 1;
        for (index, _) in &open {
            document.blocks[*index].extent.end = end;
        }
        if let Some(block) = document.blocks.last_mut() {
            block.content += indent;
        }
    }
}
