//! The file of hooks, whose shape both agents share. Others' hooks in it keep their bytes and their places.

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstRootNode},
};
use serde_json::{Value, json};

use super::{Notice, is_our_program, program};
use crate::agent::hook::{Client, Subscription, claude, codex};

pub struct Hooks {
    client: Client,
    root: CstRootNode,
}

/// Where a hook is.
#[derive(PartialEq)]
pub struct Place {
    pub event: String,
    pub group: usize,
    pub handler: usize,
}

impl Hooks {
    pub fn parse(client: Client, source: &str) -> Result<Self> {
        let source = if source.trim().is_empty() {
            "{}\n"
        } else {
            source
        };
        // The agents read strict JSON, and the editing parser would take more.
        serde_json::from_str::<serde_json::Map<String, Value>>(source)?;
        let root = CstRootNode::parse(source, &ParseOptions::default())?;
        Ok(Self { client, root })
    }

    /// Adds our hooks after all others, or brings them up to date where they stand. Codex knows a trusted hook by its place.
    pub fn add_ours(&self) -> Result<()> {
        let subscriptions = match self.client {
            Client::Claude => claude::SUBSCRIPTIONS,
            Client::Codex => codex::SUBSCRIPTIONS,
        };
        let events = self.root.object_value_or_set();
        let events = events
            .object_value_or_create("hooks")
            .context("`hooks` is not an object")?;
        let mut kept = Vec::new();
        for subscription in subscriptions {
            let event = subscription.event;
            let groups = events
                .array_value_or_create(event)
                .with_context(|| format!("`hooks.{event}` is not a list"))?;
            let group = self.put_group(&groups, &self.group_for(subscription)?);
            kept.push((event, group));
        }
        self.remove_ours_if(|place| !kept.contains(&(place.event.as_str(), place.group)));
        Ok(())
    }

    pub fn remove_ours(&self) {
        self.remove_ours_if(|_| true);
    }

    /// Whether the file holds no hook and no other setting.
    pub fn is_blank(&self) -> bool {
        let value = self.root.to_serde_value();
        value == Some(json!({})) || value == Some(json!({"hooks": {}}))
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    /// Of our hooks, in the order of the file.
    pub fn places(&self) -> Vec<Place> {
        self.ours().into_iter().map(|(place, _)| place).collect()
    }

    /// Whether our hooks are the same as in `other`, and in the same places.
    pub fn has_ours_as_in(&self, other: &Self) -> bool {
        self.ours() == other.ours()
    }

    /// The person's own hooks that stood elsewhere `before`. That happens only to those that shared a group with one of ours.
    pub fn moved_since(&self, before: &Self) -> Vec<Notice> {
        let earlier = before.handlers();
        let mut moved = Vec::new();
        for hook in self.handlers() {
            if !self.is_ours(&hook.1) && !earlier.contains(&hook) {
                let (Place { event, .. }, definition) = hook;
                let command = definition["command"]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned();
                moved.push(Notice::HookMoved { event, command });
            }
        }
        moved
    }

    fn ours(&self) -> Vec<(Place, Value)> {
        let mut handlers = self.handlers();
        handlers.retain(|(_, definition)| self.is_ours(definition));
        handlers
    }

    fn handlers(&self) -> Vec<(Place, Value)> {
        let mut handlers = Vec::new();
        let file = self.root.to_serde_value().unwrap_or_default();
        for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
            for (group, members) in elements(groups).iter().enumerate() {
                for (handler, definition) in elements(&members["hooks"]).iter().enumerate() {
                    let event = event.clone();
                    handlers.push((
                        Place {
                            event,
                            group,
                            handler,
                        },
                        definition.clone(),
                    ));
                }
            }
        }
        handlers
    }

    fn group_for(&self, subscription: &Subscription) -> Result<Value> {
        let program = program()?;
        let command = shlex::try_join([program.as_str(), "hook", self.client.command()])?;
        let timeout = subscription.time_limit.as_secs();
        let handlers = json!([{"type": "command", "command": command, "timeout": timeout}]);
        Ok(match subscription.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": handlers}),
            None => json!({"hooks": handlers}),
        })
    }

    /// Gives the group's place in the list.
    fn put_group(&self, groups: &CstArray, wanted: &Value) -> usize {
        let existing = groups.elements();
        for (index, group) in existing.iter().enumerate() {
            let value = group.to_serde_value().unwrap_or_default();
            if let [only] = elements(&value["hooks"])
                && self.is_ours(only)
                && let Some(object) = group.as_object()
            {
                if value != *wanted {
                    object.replace_with(input_of(wanted));
                }
                return index;
            }
        }
        // We never leave an empty group at the end.
        for (index, group) in existing.iter().enumerate().rev().skip(1) {
            if group.to_serde_value() == Some(empty_group())
                && let Some(object) = group.as_object()
            {
                object.replace_with(input_of(wanted));
                return index;
            }
        }
        groups.append(input_of(wanted));
        existing.len()
    }

    /// From the last to the first, so that the places of those that are still to go hold.
    fn remove_ours_if(&self, is_unwanted: impl Fn(&Place) -> bool) {
        for place in self.places().iter().rev() {
            if is_unwanted(place) {
                self.remove_at(place);
            }
        }
    }

    /// Removes the handler, or else its group or its event, if they hold nothing more. A group before others stays, empty,
    /// so that they keep their places. None if there is no such place.
    fn remove_at(&self, place: &Place) -> Option<()> {
        let events = self.root.object_value()?.object_value("hooks")?;
        let event = events.get(&place.event)?;
        let groups = event.array_value()?.elements();
        let group = groups.get(place.group)?.as_object()?;
        let handlers = group.array_value("hooks")?.elements();
        if handlers.len() > 1 {
            handlers.get(place.handler)?.clone().remove();
        } else if place.group + 1 < groups.len() {
            group.replace_with(input_of(&empty_group()));
        } else if groups.len() > 1 {
            group.remove();
        } else {
            event.remove();
        }
        Some(())
    }

    fn is_ours(&self, handler: &Value) -> bool {
        let words = handler["command"].as_str().and_then(shlex::split);
        match words.as_deref() {
            Some([program, command, client]) => {
                is_our_program(program) && command == "hook" && client == self.client.command()
            }
            _ => false,
        }
    }
}

fn empty_group() -> Value {
    json!({"hooks": []})
}

fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn input_of(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input_of).collect()),
        Value::Object(members) => {
            let members = members.iter();
            let members = members.map(|(name, value)| (name.clone(), input_of(value)));
            CstInputValue::Object(members.collect())
        }
    }
}
