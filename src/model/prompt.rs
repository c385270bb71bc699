//! What the model is told.
//!
//! What the person wrote or picked always goes whole. The library is what gives way: it gets the room that is left in
//! the model's context, once a share has been kept for the reply.

use std::{fmt::Write, path::Path};

use anyhow::{Result, bail, ensure};
use jiff::ZonedDateTime;
use serde_json::{Value, json};

use super::{
    library::{self, Excerpt, Interest},
    tokens,
};
use crate::{
    base::{
        config::ModelConfig,
        id::Id,
        origin::{self, Origin},
        text,
    },
    kind::{FieldsExt, Kind, Op, Operation},
    redact,
    search::Findable,
    store::{Draft, Store},
    top_of_mind::{TopOfMind, Trust},
};

const SYSTEM: &str = include_str!("../../assets/prompts/system.md");
const REVISE: &str = include_str!("../../assets/prompts/revise.md");
const REPAIR: &str = include_str!("../../assets/prompts/repair.md");

/// The most text that one call is given to work on.
pub const MATERIAL_LIMIT: usize = text::MIB;
/// However large the model's context is, more of the library than this only costs time.
const LIBRARY_TOKENS: usize = 32_000;

#[derive(Clone)]
pub struct Prompt {
    pub system: String,
    /// The JSON Schema of a valid reply.
    pub schema: Value,
    /// The clock, the project and the standing instructions.
    setting: String,
    library: Excerpt,
    /// The request with its material, or the draft with its corrections.
    task: String,
}

/// Text from outside the library that the person gives the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub name: String,
    pub text: String,
}

pub struct Request<'a> {
    pub text: &'a str,
    pub kinds: &'a [Kind],
    /// Items whose whole text the person wants used.
    pub material: &'a [Id],
    pub attachments: &'a [Attachment],
}

#[derive(Debug)]
pub struct TooMuchMaterial;

impl Prompt {
    /// The prompt for new drafts.
    pub fn for_request(
        store: &Store,
        config: &ModelConfig,
        origin: &Origin,
        request: &Request,
    ) -> Result<Self> {
        let mut task = material(store, request)?;
        write!(task, "The request:\n{}", redact::text(request.text))?;
        let interest = Interest {
            origin,
            kinds: request.kinds,
            request: request.text,
            topic: request.text,
        };
        let ops = [Op::Create, Op::Update, Op::Delete];
        Self::new(store, config, &interest, &ops, task)
    }

    pub fn for_revision(
        store: &Store,
        config: &ModelConfig,
        draft: &Draft,
        correction: &str,
    ) -> Result<Self> {
        let operation = &draft.operation;
        let kind = operation.kind;
        let original = &draft.original_prompt;
        let mut task = format!("{REVISE}\nThe original request:\n{original}\n\n");
        if let Some(target) = operation.target {
            let mut fields = store.existing_item(target)?.fields;
            // Asking to revise a change of the body picks that body.
            if kind.long_body && !operation.input.contains_key(kind.body) {
                fields.shift_remove(kind.body);
            }
            writeln!(task, "The target as it is now:\n{}\n", json!(fields))?;
        }
        writeln!(task, "The draft:\n{}\n", json!(operation))?;
        for (earlier, number) in store.corrections(draft)?.iter().zip(1..) {
            writeln!(task, "Earlier correction {number}:\n{earlier}\n")?;
        }
        write!(task, "The correction:\n{}", redact::text(correction))?;

        let interest = Interest {
            origin: &draft.origin,
            kinds: &[kind],
            request: correction,
            topic: &format!("{correction} {}", draft.title),
        };
        let mut prompt = Self::new(store, config, &interest, &[operation.op], task)?;
        prompt.schema["properties"]["drafts"]["minItems"] = 1.into();
        prompt.schema["properties"]["drafts"]["maxItems"] = 1.into();
        Ok(prompt)
    }

    /// The same prompt again, with the reply and what was wrong with it.
    pub fn for_repair(&self, reply: &str, problems: &[String]) -> Self {
        let mut repair = self.clone();
        let problems = problems.join("\n- ");
        repair
            .task
            .push_str(&format!("\n\nYour reply:\n{reply}\n\n{REPAIR}- {problems}"));
        repair
    }

    fn new(
        store: &Store,
        config: &ModelConfig,
        interest: &Interest,
        ops: &[Op],
        task: String,
    ) -> Result<Self> {
        let mut system = SYSTEM.to_owned();
        for kind in interest.kinds {
            let purpose = kind.purpose;
            let schema = kind.input_schema();
            write!(
                system,
                "\nKind \"{kind}\": {purpose}. The JSON Schema of its input:\n{schema}\n"
            )?;
        }
        let most_tokens = config.context_tokens().min(LIBRARY_TOKENS);
        Ok(Self {
            system,
            schema: Operation::reply_schema(interest.kinds, ops),
            setting: setting(store, interest.origin)?,
            library: library::excerpt(store, interest, most_tokens)?,
            task,
        })
    }

    /// The user's message, with as much of the library as a context of this size has room for.
    pub(super) fn user_message(&self, context_tokens: usize) -> String {
        let mut library = self.library.named.concat();
        let mut left_out = self.library.left_out;
        let room = self.room_for_library(context_tokens);
        let mut add = |lines: &[String], mut room: usize| {
            let mut used = 0;
            for line in lines {
                let size = tokens::estimate(line);
                if size > room {
                    left_out += 1;
                    continue;
                }
                room -= size;
                used += size;
                library.push_str(line);
            }
            used
        };
        // However much material there is, the items that the request is about have a little room.
        let used = add(&self.library.related, room.max(context_tokens / 16));
        add(&self.library.optional, room.saturating_sub(used));
        if left_out > 0 {
            library.push_str(&format!("({left_out} more are not shown.)\n"));
        }
        let library = enclose("library", "", &library);
        format!("{}{library}{}", self.setting, self.task)
    }

    fn room_for_library(&self, context_tokens: usize) -> usize {
        let for_prompt = context_tokens - context_tokens / 4;
        let ours = tokens::estimate(&self.system);
        let mut theirs = tokens::estimate(&self.setting) + tokens::estimate(&self.task);
        for line in &self.library.named {
            theirs += tokens::estimate(line);
        }
        for_prompt.saturating_sub(ours + theirs)
    }
}

fn setting(store: &Store, origin: &Origin) -> Result<String> {
    let now = ZonedDateTime::now();
    let mut setting = format!("Now: {}", now.strftime("%A %Y-%m-%dT%H:%M:%S%:z"));
    if let Some(zone) = now.time_zone().iana_name() {
        write!(setting, " in the time zone {zone}")?;
    }
    let folder = Path::new(&origin.folder);
    let project = origin::project_name(&origin.project);
    write!(setting, ".\nProject: {}", text::clip(project, 100))?;
    if let Some(branch) = origin::branch(folder) {
        write!(setting, ", on the branch {}", text::clip(&branch, 100))?;
    }
    setting.push_str(".\n\n");
    if let Some(standing) = TopOfMind::load(Some(store), folder, Trust::Unknown).injected() {
        let standing = redact::text(standing);
        writeln!(setting, "The person's standing instructions:\n{standing}\n")?;
    }
    Ok(setting)
}

fn material(store: &Store, request: &Request) -> Result<String> {
    let mut material = String::new();
    let mut size = 0;
    for id in request.material {
        let Some(found) = Findable::load(store, *id)? else {
            bail!(store.why_missing(*id)?);
        };
        size += found.body().len();
        ensure!(size <= MATERIAL_LIMIT, TooMuchMaterial);
        let title = found.fields.title();
        let url = found.kind.url_of(&found.fields).unwrap_or_default();
        let text = format!("{title}\n{url}\n\n{}\n", found.body());
        material.push_str(&enclose("material", &format!(" id=\"{}\"", id.0), &text));
    }
    for attachment in request.attachments {
        size += attachment.text.len();
        ensure!(size <= MATERIAL_LIMIT, TooMuchMaterial);
        let attribute = format!(" file={}", json!(redact::text(&attachment.name)));
        let text = format!("{}\n", redact::text(attachment.text.trim_end()));
        material.push_str(&enclose("material", &attribute, &text));
    }
    Ok(material)
}

/// Puts data between tags that it cannot close itself.
fn enclose(tag: &str, attributes: &str, data: &str) -> String {
    let data = data.replace(&format!("</{tag}"), &format!("<\\/{tag}"));
    format!("<{tag}{attributes}>\n{data}</{tag}>\n\n")
}
