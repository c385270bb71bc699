//! Fields as text to edit by hand: `label: value` lines, an outline of steps, `---`, then the body.
//!
//! It is not YAML, so that `title: Fix #12: crash` means what it says.

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::{Field, Fields, FieldsExt, Format, Kind, Role, display};

const RULE: &str = "---";

/// The text to edit for an item, which has no children among its fields.
pub fn write_item(kind: Kind, fields: &Fields) -> String {
    let mut writer = Writer::new(kind);
    writer.write_own_fields(fields);
    writer.finish(fields)
}

/// The text to edit for a create. With no fields it is a blank form.
pub fn write_create(kind: Kind, fields: &Fields) -> String {
    let mut writer = Writer::new(kind);
    writer.write_own_fields(fields);
    if let Some(children) = kind.field_with_role(Role::Children) {
        writer.text.push_str(&format!("{}:\n", children.label));
        writer.write_children(fields, "  ");
    }
    writer.finish(fields)
}

/// Reads edited text back. A field whose line was removed is null.
pub fn read(kind: Kind, text: &str) -> Result<Fields> {
    let mut reader = Reader::new(kind);
    let mut lines = text.split_inclusive('\n');
    for (index, line) in lines.by_ref().enumerate() {
        if line.trim_end() == RULE {
            break;
        }
        if let Err(error) = reader.read_line(line.trim_end_matches(['\r', '\n'])) {
            bail!("line {}: {error}", index + 1);
        }
    }
    reader.close_children(0);

    let mut fields = reader.root;
    let body: String = lines.collect();
    // The body may also have been given as a field above the rule.
    if !body.trim().is_empty() || fields.text(kind.body).is_empty() {
        let body = body.strip_suffix('\n').unwrap_or(&body);
        fields.insert(kind.body.into(), body.into());
    }
    Ok(fields)
}

/// Reads one field's value as it is typed in the form.
pub fn read_value(kind: Kind, name: &str, text: &str) -> Result<Value> {
    match (kind.field(name), schemas(kind).get(name)) {
        (Some(field), Some(schema)) => parse_value(kind, field, schema, text),
        _ => Err(anyhow!("{}: it cannot be edited", kind.with_labels(name))),
    }
}

/// A time in the form is read in the form's zone. So with a new zone it is a new moment, though its line is the same.
pub fn add_times_if_zone_changed(kind: Kind, form: &Fields, changes: &mut Fields) {
    let zone = kind.field_with_role(Role::Zone);
    if !zone.is_some_and(|zone| changes.contains_key(zone.name)) {
        return;
    }
    for field in kind.fields {
        let time = form.text(field.name);
        if matches!(field.format, Format::Time) && !time.is_empty() {
            changes.insert(field.name.into(), time.into());
        }
    }
}

/// The JSON Schema of each field that can be edited.
fn schemas(kind: Kind) -> Fields {
    match kind.input_schema()["properties"].take() {
        Value::Object(properties) => properties,
        _ => Fields::new(),
    }
}

struct Writer {
    kind: Kind,
    schemas: Fields,
    text: String,
}

impl Writer {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            schemas: schemas(kind),
            text: String::new(),
        }
    }

    fn write_own_fields(&mut self, fields: &Fields) {
        for (name, schema) in &self.schemas {
            if name != self.kind.body && name != "children" {
                let lines = self.field_lines("", name, fields, &schema["default"]);
                self.text.push_str(&lines);
                let hint = self.kind.field(name).and_then(|field| field.hint);
                if let Some(hint) = hint
                    && fields.is_empty()
                {
                    self.text.push_str(&format!("  {hint}\n"));
                }
            }
        }
    }

    /// A child shows only the fields that are not at their defaults.
    fn write_children(&mut self, parent: &Fields, indent: &str) {
        let inner = format!("{indent}  ");
        for child in parent.children() {
            let title = child.title();
            self.text.push_str(&format!("{indent}- {title}\n"));
            for (name, schema) in &self.schemas {
                let value = child.get(name).unwrap_or(&Value::Null);
                let is_default = value.is_null() || *value == schema["default"];
                if !is_default && name != "title" && name != "children" {
                    let lines = self.field_lines(&inner, name, child, &Value::Null);
                    self.text.push_str(&lines);
                }
            }
            self.write_children(child, &inner);
        }
    }

    /// Each line of the value after its first starts with `|`.
    fn field_lines(&self, indent: &str, name: &str, fields: &Fields, default: &Value) -> String {
        let Some(field) = self.kind.field(name) else {
            return String::new();
        };
        let value = if fields.contains_key(name) {
            self.kind.show(field, fields)
        } else {
            field.label_of(&display(default)).to_owned()
        };
        let value = value
            .replace("\r\n", "\n")
            .replace('\n', &format!("\n{indent}  | "));
        format!("{indent}{}: {value}\n", field.label)
    }

    fn finish(self, fields: &Fields) -> String {
        let body = fields.text(self.kind.body).replace("\r\n", "\n");
        format!("{}{RULE}\n{body}\n", self.text)
    }
}

struct Reader {
    kind: Kind,
    schemas: Fields,
    root: Fields,
    /// The child that is still being read at each depth, outermost first.
    open_children: Vec<OpenChild>,
    /// The field that a `|` line would continue.
    last_field: Option<String>,
}

struct OpenChild {
    /// How far its dash is indented.
    indent: usize,
    fields: Fields,
}

impl Reader {
    fn new(kind: Kind) -> Self {
        let schemas = schemas(kind);
        let mut root = Fields::new();
        for name in schemas.keys() {
            if name != "children" {
                root.insert(name.clone(), Value::Null);
            }
        }
        Self {
            kind,
            schemas,
            root,
            open_children: Vec::new(),
            last_field: None,
        }
    }

    /// The fields that the next line belongs to.
    fn current(&mut self) -> &mut Fields {
        match self.open_children.last_mut() {
            Some(child) => &mut child.fields,
            None => &mut self.root,
        }
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let content = line.trim_start();
        // Only our own hints are passed over, since any other line may be text that the person wants kept.
        let is_hint = |field: &Field| field.hint == Some(content.trim_end());
        if content.is_empty() || self.kind.fields.iter().any(is_hint) {
            return Ok(());
        }
        if let Some(more) = content.strip_prefix('|') {
            return self.continue_field(without_first_space(more));
        }
        let margin = &line[..line.len() - content.len()];
        let indent = margin.replace('\t', "    ").len();
        self.close_children(indent);
        self.last_field = None;
        match content.strip_prefix("- ") {
            Some(title) if self.kind.nests => {
                let mut fields = Fields::new();
                fields.set_title(title);
                self.open_children.push(OpenChild { indent, fields });
                Ok(())
            }
            _ => self.read_field(content),
        }
    }

    fn continue_field(&mut self, more: &str) -> Result<()> {
        let Some(name) = self.last_field.clone() else {
            bail!("`|` continues a field's line");
        };
        let fields = self.current();
        let text = format!("{}\n{more}", fields.text(&name));
        fields.insert(name, text.into());
        Ok(())
    }

    fn read_field(&mut self, line: &str) -> Result<()> {
        let (typed, text) = line.split_once(':').unwrap_or_default();
        let field = self.kind.field_called(typed);
        let Some((field, schema)) =
            field.and_then(|field| Some((field, self.schemas.get(field.name)?)))
        else {
            let editable = self.schemas.keys().filter_map(|name| self.kind.field(name));
            let labels: Vec<&str> = editable.map(|field| field.label).collect();
            bail!(
                "expected `name: value` with one of {}; other text goes below the `{RULE}` line",
                labels.join(", ")
            );
        };
        let name = field.name;
        if field.role == Role::Children {
            if !text.trim().is_empty() {
                let label = field.label;
                bail!("{label}: write each on a line of its own, as `  - title`");
            }
            return Ok(());
        }
        let value = parse_value(self.kind, field, schema, without_first_space(text))?;
        self.current().insert(name.into(), value);
        self.last_field = Some(name.to_owned());
        Ok(())
    }

    /// Hands every open child that is indented at least this far to its parent.
    fn close_children(&mut self, indent: usize) {
        while let Some(child) = self.open_children.pop_if(|child| child.indent >= indent) {
            let siblings = self.current().entry("children");
            if let Value::Array(siblings) = siblings.or_insert(Value::Array(Vec::new())) {
                siblings.push(child.fields.into());
            }
        }
    }
}

fn without_first_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

fn parse_value(kind: Kind, field: &Field, schema: &Value, text: &str) -> Result<Value> {
    let label = field.label;
    let word = text.trim();
    if word.is_empty() {
        // An empty title is a mistake to report, and not a default to fill in.
        return Ok(if field.role == Role::Title {
            "".into()
        } else {
            Value::Null
        });
    }
    // An optional field has a list of types, with `null` last.
    let json_type = schema["type"].as_str().or(schema["type"][0].as_str());
    match json_type {
        Some("array") => Ok(vec![word].into()),
        Some("boolean") => match word.to_lowercase().as_str() {
            "yes" | "true" => Ok(true.into()),
            "no" | "false" => Ok(false.into()),
            _ => Err(anyhow!("{label}: write yes or no")),
        },
        Some("integer") => match word.trim_start_matches('#').parse::<i64>() {
            Ok(number) => Ok(number.into()),
            Err(_) => Err(anyhow!("{label}: write a whole number")),
        },
        _ => kind.read_shown(field, text),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kind::{bookmark, job, to_fields, todo};

    #[test]
    fn a_tree_survives_the_round_trip() {
        let input = json!({"title": "Fix #12: crash", "description": "---\n- a\n", "tags": ["x y", "z"], "children": [
            {"title": "status: odd", "description": "one\n\n  - two", "children": [{"title": "deep", "status": "done"}]},
            {"title": "last", "tags": ["t"]},
        ]});
        let fields = (todo::KIND.check)(to_fields(input)).unwrap();
        let text = write_create(todo::KIND, &fields);
        assert_eq!(
            (todo::KIND.check)(read(todo::KIND, &text).unwrap()).unwrap(),
            fields,
            "{text}"
        );
    }

    #[test]
    fn steps_are_written_by_their_label_and_read_by_their_name_too() {
        let blank = write_create(todo::KIND, &Fields::new());
        assert!(blank.contains("\nsteps:\n"), "{blank}");
        for heading in ["steps", "children"] {
            let fields = read(todo::KIND, &format!("title: a\n{heading}:\n  - b\n")).unwrap();
            assert_eq!(fields["children"], json!([{"title": "b"}]));
        }
    }

    #[test]
    fn a_blank_form_has_examples_that_can_stay_in_it() {
        let blank = write_create(job::KIND, &Fields::new());
        assert!(blank.contains("schedule: \n  (") && blank.contains("0 9 * * 1"));
        let filled = blank.replace("schedule: ", "schedule: 0 8 * * *");
        let fields = read(job::KIND, &filled).unwrap();
        assert_eq!(fields["schedule"], "0 8 * * *");
        assert!(!write_create(job::KIND, &fields).contains("such as"));
        assert!(read(job::KIND, "title: a\n  (my own words)\n").is_err());
    }

    #[test]
    fn a_mistake_names_its_line() {
        let error = read(bookmark::KIND, "title: a\ninQueue: maybe\n---\n").unwrap_err();
        assert_eq!(error.to_string(), "line 2: in queue: write yes or no");
    }
}
