//! Fields as text to edit by hand: `name: value` lines, an outline of children, `---`, then the body.
//!
//! It is not YAML, so that `title: Fix #12: crash` means what it says.

use std::fmt::Write;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::{Fields, FieldsExt, Kind, display};

const RULE: &str = "---";

/// The editable fields of a kind, with the schema of each.
struct Form {
    kind: Kind,
    properties: Fields,
}

impl Form {
    fn of(kind: Kind) -> Self {
        Self {
            kind,
            properties: kind.input_schema()["properties"]
                .as_object()
                .cloned()
                .unwrap_or_default(),
        }
    }

    fn write_field(&self, out: &mut String, indent: &str, name: &str, value: Option<&Value>) {
        let value = value
            .or(self.properties[name].get("default"))
            .map(display)
            .unwrap_or_default();
        let _ = writeln!(
            out,
            "{indent}{name}: {}",
            value
                .replace("\r\n", "\n")
                .replace('\n', &format!("\n{indent}  | "))
        );
    }

    fn write_children(&self, out: &mut String, parent: &Fields, indent: &str) {
        for child in parent.children() {
            let _ = writeln!(out, "{indent}- {}", child.title());
            let inner = format!("{indent}  ");
            for (name, schema) in self
                .properties
                .iter()
                .filter(|(name, _)| !["title", "children"].contains(&name.as_str()))
            {
                if child
                    .get(name)
                    .is_some_and(|value| !value.is_null() && Some(value) != schema.get("default"))
                {
                    self.write_field(out, &inner, name, child.get(name));
                }
            }
            self.write_children(out, child, &inner);
        }
    }

    fn typed(&self, name: &str, text: &str) -> Result<Value> {
        let schema = &self.properties[name]["type"];
        let is = |wanted: &str| *schema == wanted || schema[0] == wanted;
        let word = text.trim();
        Ok(match word.to_lowercase().as_str() {
            "" if name == "title" => "".into(),
            "" => Value::Null,
            _ if is("array") => vec![word].into(),
            "yes" | "true" if is("boolean") => true.into(),
            "no" | "false" if is("boolean") => false.into(),
            _ if is("boolean") => bail!("{name}: write yes or no"),
            _ if is("integer") => word
                .trim_start_matches('#')
                .parse::<i64>()
                .map_err(|_| anyhow!("{name}: write a whole number"))?
                .into(),
            _ => text.into(),
        })
    }
}

/// The text to edit. With no fields it is a blank form.
pub fn write(kind: Kind, fields: &Fields, with_children: bool) -> String {
    let form = Form::of(kind);
    let mut out = String::new();
    for name in form
        .properties
        .keys()
        .filter(|name| *name != kind.body && *name != "children")
    {
        form.write_field(&mut out, "", name, fields.get(name));
    }
    if kind.nests && with_children {
        out.push_str("children:\n");
        form.write_children(&mut out, fields, "  ");
    }
    format!(
        "{out}{RULE}\n{}\n",
        fields.text(kind.body).replace("\r\n", "\n")
    )
}

/// Reads edited text back. A field whose line was removed is null.
pub fn read(kind: Kind, text: &str) -> Result<Fields> {
    let form = Form::of(kind);
    let root = form
        .properties
        .keys()
        .filter(|name| *name != "children")
        .map(|name| (name.clone(), Value::Null));
    // The root, then the child that is open at each depth, each with the indent of its dash.
    let mut open: Vec<(usize, Fields)> = vec![(0, root.collect())];
    let mut last_field = None;
    let mut lines = text.split_inclusive('\n').zip(1..);
    for (line, number) in lines.by_ref() {
        if line.trim_end() == RULE {
            break;
        }
        read_line(
            &form,
            line.trim_end_matches(['\r', '\n']),
            &mut open,
            &mut last_field,
        )
        .map_err(|error| anyhow!("line {number}: {error}"))?;
    }
    close_children(&mut open, 0);
    let mut fields = open.pop().map(|(_, fields)| fields).unwrap_or_default();
    let body: String = lines.map(|(line, _)| line).collect();
    if !body.trim().is_empty() || fields.text(form.kind.body).is_empty() {
        fields.insert(
            kind.body.into(),
            body.strip_suffix('\n').unwrap_or(&body).into(),
        );
    }
    Ok(fields)
}

fn read_line(
    form: &Form,
    line: &str,
    open: &mut Vec<(usize, Fields)>,
    last_field: &mut Option<String>,
) -> Result<()> {
    let content = line.trim_start();
    let indent = line[..line.len() - content.len()]
        .replace('\t', "    ")
        .len();
    if content.is_empty() {
        return Ok(());
    }
    if let Some(more) = content.strip_prefix('|') {
        let (Some(name), Some((_, fields))) = (last_field.as_ref(), open.last_mut()) else {
            bail!("`|` continues a field's line")
        };
        let text = format!(
            "{}\n{}",
            fields.text(name),
            more.strip_prefix(' ').unwrap_or(more)
        );
        fields.insert(name.clone(), text.into());
    } else if let Some(title) = content.strip_prefix("- ").filter(|_| form.kind.nests) {
        close_children(open, indent);
        open.push((
            indent,
            Fields::from_iter([("title".to_owned(), title.into())]),
        ));
        *last_field = None;
    } else {
        let Some((name, value)) = content
            .split_once(':')
            .filter(|(name, _)| form.properties.contains_key(*name))
        else {
            let names: Vec<&str> = form.properties.keys().map(String::as_str).collect();
            bail!(
                "expected `name: value` with one of {}; other text goes below the `{RULE}` line",
                names.join(", ")
            );
        };
        close_children(open, indent);
        *last_field = (name != "children").then(|| name.to_owned());
        match open.last_mut() {
            Some((_, fields)) if name != "children" => {
                fields.insert(
                    name.into(),
                    form.typed(name, value.strip_prefix(' ').unwrap_or(value))?,
                );
            }
            _ if value.trim().is_empty() => {}
            _ => bail!("children: write each on a line of its own, as `  - title`"),
        }
    }
    Ok(())
}

/// Hands every open child that is indented at least this far to its parent.
fn close_children(open: &mut Vec<(usize, Fields)>, indent: usize) {
    while open.len() > 1
        && let Some((_, child)) = open.pop_if(|(own, _)| *own >= indent)
        && let Some((_, parent)) = open.last_mut()
    {
        if let Value::Array(children) = parent.entry("children").or_insert(Value::Array(Vec::new()))
        {
            children.push(child.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kind::{bookmark, to_fields, todo};

    #[test]
    fn a_tree_survives_the_round_trip() {
        let input = json!({"title": "Fix #12: crash", "description": "---\n- a\n", "tags": ["x y", "z"], "children": [
            {"title": "status: odd", "description": "one\n\n  - two", "children": [{"title": "deep", "status": "done"}]},
            {"title": "last", "tags": ["t"]},
        ]});
        let fields = (todo::KIND.check)(to_fields(input)).unwrap();
        let text = write(todo::KIND, &fields, true);
        assert_eq!(
            (todo::KIND.check)(read(todo::KIND, &text).unwrap()).unwrap(),
            fields,
            "{text}"
        );
    }

    #[test]
    fn a_mistake_names_its_line() {
        let error = read(bookmark::KIND, "title: a\ninQueue: maybe\n---\n").unwrap_err();
        assert_eq!(error.to_string(), "line 2: inQueue: write yes or no");
    }
}
