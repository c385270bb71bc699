//! Finds the operations in a model's reply, which may wrap its JSON in a fence or in prose.

use anyhow::{Result, bail, ensure};
use serde_json::{Deserializer, Value};

/// How many false starts are followed, which keeps the search linear.
const ATTEMPTS: usize = 200;

/// The operations as written, not yet checked.
pub fn operations(reply: &str) -> Result<Vec<Value>> {
    let after_thinking = reply
        .trim_start()
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"));
    let mut rest = after_thinking.map_or(reply, |(_, answer)| answer);
    let (mut envelope, mut loose, mut failures) = (None, Vec::new(), 0);
    while let Some(start) = rest.find(['{', '[']).filter(|_| failures < ATTEMPTS) {
        rest = &rest[start..];
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(mut value)) => {
                match value.get_mut("drafts").map(Value::take) {
                    // Of several, none is dropped: the person declines what the model thought better of.
                    Some(Value::Array(mut drafts)) => {
                        let all: &mut Vec<Value> = envelope.get_or_insert_default();
                        drafts.retain(|draft| !all.contains(draft));
                        all.extend(drafts);
                    }
                    _ if is_operation(&value) => loose.push(value),
                    _ => loose.extend(
                        value
                            .as_array()
                            .filter(|all| all.iter().any(is_operation))
                            .into_iter()
                            .flatten()
                            .cloned(),
                    ),
                }
                rest = &rest[values.byte_offset()..];
            }
            // Taking the whole operations out of a broken reply would drop the others in silence.
            Some(Err(error)) if opens_reply(rest) && (envelope.is_none() || error.is_eof()) => {
                ensure!(
                    !error.is_eof(),
                    "the reply was cut off before its JSON ended"
                );
                let another_follows = rest.matches("\"drafts\"").nth(1).is_some();
                ensure!(another_follows, "the reply is not valid JSON: {error}");
                (rest, failures) = (&rest[1..], failures + 1);
            }
            _ => (rest, failures) = (&rest[1..], failures + 1),
        }
    }
    match envelope {
        Some(drafts) => Ok(drafts),
        None if loose.is_empty() || failures >= ATTEMPTS => {
            bail!("the reply holds no JSON object with \"drafts\"")
        }
        None => Ok(loose),
    }
}

fn is_operation(value: &Value) -> bool {
    value.get("kind").is_some()
}

fn opens_reply(json: &str) -> bool {
    let inside = json
        .strip_prefix('[')
        .unwrap_or(json)
        .trim_start()
        .strip_prefix('{')
        .unwrap_or_default()
        .trim_start();
    ["\"drafts\"", "\"kind\"", "\"op\""]
        .iter()
        .any(|key| inside.starts_with(key))
}

#[cfg(test)]
mod tests {
    use super::operations;

    const ONE: &str = r#"{"kind":"todo","input":{"title":"a } b"}}"#;

    #[test]
    fn json_is_found_in_fences_and_prose() {
        let replies = [
            format!(r#"{{"drafts":[{ONE}]}}"#),
            format!(
                "Sure {{name}} [1]:\n```json\n{{\"drafts\": [{ONE}]}}\n```\nDone: {{\"drafts\": []}}"
            ),
            format!("The form is {{\"drafts\": [...]}}, so: {{\"drafts\": [{ONE}]}}"),
            format!("<think>{{\"drafts\": [1,</think>[{ONE}]"),
            ONE.to_owned(),
        ];
        for reply in replies {
            assert_eq!(operations(&reply).unwrap()[0].to_string(), ONE, "{reply}");
        }
    }

    #[test]
    fn a_second_object_adds_to_the_first() {
        let reply = format!(r#"{{"drafts":[{ONE}]}} and {{"drafts":[{ONE},{{"kind":"job"}}]}}"#);
        assert_eq!(operations(&reply).unwrap().len(), 2);
    }

    #[test]
    fn a_broken_reply_is_not_half_taken() {
        let error = |reply: String| operations(&reply).unwrap_err().to_string();
        assert!(error(format!(r#"{{"drafts":[{ONE},{{"kind":"to"#)).contains("cut off"));
        assert!(error(format!(r#"{{"drafts":[{ONE},{{kind: 1}}]}}"#)).contains("not valid JSON"));
        assert!(
            error(format!(
                r#"Like {{"drafts": [...]}}: {{"drafts":[{ONE},{{"kind":"to"#
            ))
            .contains("cut off")
        );
    }
}
