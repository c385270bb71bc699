//! The review loop, told once for every agent.

use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, source, todo},
};

const RECIPE: &str = "Pick the plums.\n\nBoil for ten minutes.\n\nLabel the jars.";

pub struct ToolCall {
    pub name: &'static str,
    pub arguments: Value,
}

pub trait Agent {
    fn sandbox(&self) -> &Sandbox;

    /// Starts the agent, or resumes it, for one prompt. The model makes this call of one of our tools, and stops.
    /// It gives all the text that each request to the model held.
    fn turn(&mut self, prompt: &str, call: Option<ToolCall>) -> Vec<String>;
}

/// Gives the first draft as it was proposed.
pub fn notes_and_verdicts_reach(agent: &mut impl Agent) -> Value {
    let rule = "Give every duration in minutes";
    agent.sandbox().ok(&["top-of-mind", "rule", rule]);
    let propose = ToolCall {
        name: "propose_drafts",
        arguments: json!({"drafts": [source("Jam", RECIPE), todo("Sell the jam")]}),
    };
    let requests = agent.turn("Plan the jam", Some(propose));
    assert_has!(requests[0], rule);

    let person = agent.sandbox();
    assert_eq!(person.column(&["drafts"], "title"), ["Jam", "Sell the jam"]);
    let proposed = person.json(&["show", "1"]);
    person.ok(&["note", "1", "--quote", "ten minutes", "far too short"]);
    person.ok(&["revise", "1", "--to", "author"]);
    person.ok(&["decline", "2", "--reason", "we keep it all"]);

    let revised = RECIPE.replace("ten", "twenty");
    let revise = ToolCall {
        name: "revise_draft",
        arguments: json!({"id": "1", "input": {"content": revised}}),
    };
    let requests = agent.turn("Go on", Some(revise));
    let sent_back = "Sent back #1 Jam";
    let declined = "Declined #2 Sell the jam: we keep it all";
    assert_has!(requests[0], sent_back, "far too short", declined);

    let person = agent.sandbox();
    assert_eq!(person.column(&["drafts"], "id"), [1]);
    let draft = person.json(&["show", "1"]);
    assert_eq!(draft["input"]["content"], revised);
    assert_eq!(draft["notes"][0]["answeredBy"], 2);
    person.ok(&["accept", "1"]);

    let requests = agent.turn("Is that all?", None);
    assert_eq!(requests.len(), 1, "news causes no call of its own");
    for verdict in [sent_back, declined, "Accepted #1 Jam"] {
        assert_eq!(requests[0].matches(verdict).count(), 1, "{verdict}");
    }
    proposed
}

/// Each request must begin with the whole of the one before, or the provider's prompt cache is lost.
pub fn assert_each_is_a_prefix_of_the_next(requests: &[Vec<Value>]) {
    for pair in requests.windows(2) {
        let earlier: Vec<Value> = pair[0].iter().map(as_the_model_reads).collect();
        let later: Vec<Value> = pair[1].iter().map(as_the_model_reads).collect();
        assert_eq!(earlier, later[..earlier.len()]);
    }
}

/// Claude Code moves its cache mark to the last message, whose text it therefore writes as a block.
fn as_the_model_reads(message: &Value) -> Value {
    let mut message = message.clone();
    if let Some(text) = message["content"].as_str() {
        message["content"] = json!([{"type": "text", "text": text}]);
    }
    let blocks = message.get_mut("content").and_then(Value::as_array_mut);
    for block in blocks.into_iter().flatten() {
        block.as_object_mut().unwrap().shift_remove("cache_control");
    }
    message
}
