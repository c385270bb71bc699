//! Getting valid operations out of a model, with one round of repair.

use anyhow::Result;
use serde_json::Value;

use super::{Checked, Workspace};
use crate::{
    base::{origin::Origin, process::Cancel, text},
    kind::{FieldsExt, Operation},
    model::{Model, Prompt, reply},
    redact,
};

/// What the caller demands of each operation, which is given with the number of operations in the reply.
pub(super) type Demand<'a> = &'a dyn Fn(&Operation, usize) -> Result<()>;

/// A reply, sorted into what can be used and what cannot.
#[derive(Default)]
pub(super) struct CheckedReply {
    pub valid: Vec<Checked>,
    pub problems: Vec<String>,
    /// The model that wrote it.
    pub model: String,
}

impl Workspace {
    pub(super) fn consult(
        &self,
        model: &Model,
        prompt: &Prompt,
        origin: &Origin,
        cancel: &Cancel,
        demand: Demand,
    ) -> Result<CheckedReply> {
        let answer = model.call(prompt, origin, cancel)?;
        let mut reply = self.check_reply(&answer.text, demand);
        reply.model = answer.model;
        if !reply.problems.is_empty() {
            let again = prompt.for_repair(&answer.text, &reply.problems);
            match model.call(&again, origin, cancel) {
                Ok(repaired) => reply.take_repair(self.check_reply(&repaired.text, demand)),
                Err(error) if reply.valid.is_empty() || cancel.is_cancelled() => return Err(error),
                Err(error) => reply
                    .problems
                    .push(format!("the repair round failed: {error:#}")),
            }
        }
        cancel.check()?;
        Ok(reply)
    }

    fn check_reply(&self, text: &str, demand: Demand) -> CheckedReply {
        let mut reply = CheckedReply::default();
        let values = match reply::operations(text) {
            Ok(values) => values,
            Err(error) => {
                reply.problems.push(error.to_string());
                return reply;
            }
        };
        let total = values.len();
        for (index, value) in values.into_iter().enumerate() {
            let name = name_of(&value, index + 1);
            match self.check_value(value, total, demand) {
                Ok(checked) => reply.valid.push(checked),
                Err(error) => reply.problems.push(format!("{name}: {error:#}")),
            }
        }
        reply
    }

    fn check_value(&self, value: Value, total: usize, demand: Demand) -> Result<Checked> {
        let operation = Operation::parse_any_kind(value)?;
        demand(&operation, total)?;
        Checked::new(&self.store, operation)
    }
}

/// Such as `draft 2 (Add the queues)`.
fn name_of(operation: &Value, number: usize) -> String {
    let input = operation["input"].as_object();
    match input.map(FieldsExt::title) {
        None | Some("") => format!("draft {number}"),
        Some(title) => format!("draft {number} ({})", text::clip(&redact::text(title), 60)),
    }
}

impl CheckedReply {
    fn len(&self) -> usize {
        self.valid.len() + self.problems.len()
    }

    /// A repair may resend everything, send only the mended drafts, or give up on some. None may vanish unreported.
    fn take_repair(&mut self, mut repair: Self) {
        let expected = self.len();
        let resends_everything = repair.len() >= expected && repair.valid.len() >= self.valid.len();
        for later in &repair.valid {
            let same = self.valid.iter().position(|one| is_same_draft(one, later));
            if let Some(index) = same {
                self.valid.remove(index);
            }
        }
        self.valid.append(&mut repair.valid);
        if resends_everything || self.valid.len() >= expected {
            self.problems.clear();
        }
        self.problems
            .retain(|earlier| !repair.problems.contains(earlier));
        self.problems.append(&mut repair.problems);
    }
}

fn is_same_draft(one: &Checked, other: &Checked) -> bool {
    one.kind == other.kind
        && one.target_id() == other.target_id()
        && one.outcome().title() == other.outcome().title()
}
