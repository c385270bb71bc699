//! Replies as real models write them.

use serde_json::{Value, json};

use crate::{
    assert_has, reply,
    server::{Server, completion},
    support::{Sandbox, todo},
};

/// The titles that a reply leads to in a single call.
fn titles(text: &str) -> Vec<Value> {
    let server = Server::start(vec![(200, completion(text))]);
    server.home().column(&["ai", "plan"], "title")
}

#[test]
fn only_the_answer_counts() {
    let idea = reply("Replace the gate");
    let answer = reply("Oil the gate");
    for text in [
        include_str!("replies/think.txt").to_owned(),
        format!("<think>{idea} No.</think>{answer}"),
        format!("Thinking...\n{idea}\n...done thinking.\n\n{answer}"),
        format!("First idea: {idea} No, too costly. Final answer: {answer}"),
        format!("[THINK]{idea} No.[/THINK]{answer}"),
        format!("Well.\n<reasoning>{idea}</reasoning>\n```json\n{answer}\n```"),
        format!("<Thinking>{idea}</Thinking><think>{{\"kind\": \"to</think>{answer}"),
        format!("<|channel|>analysis<|message|>{idea}<|end|><|channel|>final<|message|>{answer}"),
        format!("Each is {{\"kind\": …}}, so: {answer}"),
        format!("Each is {{\"kind\": \"todo\", \"input\": {{...}}}}, so: {answer}"),
        format!("The form is {}, so: {answer}", reply("...")),
        format!("{answer} I kept to {{\"drafts\": [<operation>]}}."),
    ] {
        assert_eq!(titles(&text), ["Oil the gate"], "{text}");
    }
}

#[test]
fn loose_json_is_read_at_once() {
    for text in [
        include_str!("replies/loose-json.txt"),
        "{'drafts': [{'kind': 'todo', 'input': {'title': 'Oil the gate'}}]}",
        "{drafts: [{kind: \"todo\", input: {title: \"Oil the gate\"}}]}",
        "{ // it's one\n\"drafts\": [/* } */ {\"kind\": \"todo\", \"input\": {\"title\": \"Oil the gate\"}}]}",
    ] {
        assert_eq!(titles(text), ["Oil the gate"], "{text}");
    }
    let body = "First.\n\tSee https://example.org/a, it's /* here */";
    let text = format!(
        r#"{{"drafts":[{{"kind":"todo","input":{{"title":"t","description":"{body}"}}}}]}}"#
    );
    let server = Server::start(vec![(200, completion(&text))]);
    let drafts = server.home().json(&["ai", "plan"]);
    assert_eq!(drafts[0]["input"]["description"], body);
}

#[test]
fn content_in_parts_and_an_answer_filed_as_reasoning_give_one_draft() {
    for body in [
        include_str!("replies/reply-parts.json"),
        include_str!("replies/reply-reasoning.json"),
    ] {
        let server = Server::start(vec![(200, serde_json::from_str(body).unwrap())]);
        let titles = server.home().column(&["ai", "plan"], "title");
        assert_eq!(titles, ["Oil the gate"]);
    }
}

#[test]
fn the_cause_of_a_reply_without_an_answer_is_shown() {
    let choice = |choice: Value| json!({"choices": [choice]});
    let musing = format!("Perhaps {} but no.", reply("Replace the gate"));
    let cases = [
        (
            choice(json!({"message": {"content": null, "refusal": "I cannot help."}})),
            "refused the request (I cannot help)",
        ),
        (
            choice(json!({"message": {"content": [{"type": "refusal", "refusal": "Not this"}]}})),
            "Not this",
        ),
        (
            choice(json!({"message": {}, "finish_reason": "content_filter"})),
            "content filter",
        ),
        (
            json!({"error": {"code": 502, "message": "Provider returned error", "metadata": {"raw": "upstream is full"}}}),
            "Provider returned error: upstream is full",
        ),
        (
            choice(
                json!({"message": {"content": reply("Half")}, "error": {"message": "lost the provider"}}),
            ),
            "lost the provider",
        ),
        (
            choice(json!({"message": {"content": "", "reasoning": musing}})),
            "reasoning and no answer",
        ),
        (
            choice(json!({"message": {"content": reply("Half")}, "finish_reason": "length"})),
            "cut off",
        ),
        (json!({"outputs": []}), "missing field `choices`"),
    ];
    for (body, cause) in cases {
        let home = Server::start(vec![(200, body)]).home();
        let error = home.fails(&["ai", "plan"]);
        assert_has!(error, cause);
        assert_eq!(error.lines().count(), 1);
        assert_eq!(home.json(&["drafts"]), json!([]));
    }
}

#[test]
fn thinking_that_never_ends_is_no_answer() {
    let mut home = Sandbox::new();
    let text = format!("<think>Perhaps {}, or", reply("Replace the gate"));
    home.script_model(&[&text, &text]);
    assert_has!(home.fails(&["ai", "plan"]), "cut off");
}

#[test]
fn a_doubtful_reply_is_repaired_and_no_part_of_it_is_used() {
    let bad = reply("Replace the gate");
    let loose = todo("Replace the gate");
    let example = bad.replace('"', "'");
    let mut home = Sandbox::new();
    for text in [
        format!(r#"{{"drafts":[{loose},{{"input":{{"content":"Reply like {example} and th"#),
        format!(r#"{{"drafts":[{{"input":{{"content":"After </think> say {example} and th"#),
        format!("{loose}\n{{\n"),
        format!("{bad}<think>wait, that is wrong"),
        format!("Thinking...\n{bad}"),
        format!("{bad} No, rather: {}", reply("Paint the gate")),
        format!(r#"{loose} {{"kind":"todo","input":{{"title":"Use "Vec<T>" here"}}}}"#),
        bad.replace("the gate", r"\d+\.txt in src\main.rs"),
        bad.replace("the gate", "a \\\n b"),
    ] {
        home.script_model(&[&text, &reply("Oil the gate")]);
        let titles = home.column(&["ai", "plan"], "title");
        assert_eq!(titles, ["Oil the gate"], "{text}");
    }
}

#[test]
fn drafts_that_follow_an_envelope_are_kept() {
    let text = format!("{}\n{}\n{}", reply("One"), todo("Two"), reply("Three"));
    assert_eq!(titles(&text), ["One", "Two", "Three"]);
    assert_eq!(titles(&reply("Jo's").replace('\'', r"\'")), ["Jo's"]);
}

#[test]
fn a_valid_draft_outlasts_a_repair_that_leaves_it_out() {
    let mut home = Sandbox::new();
    let first = json!({"drafts": [todo("A"), {"kind": "todo", "input": {}}]});
    let repair = json!({"drafts": [todo("B"), todo("C")]});
    home.script_model(&[&first.to_string(), &repair.to_string()]);
    assert_eq!(home.column(&["ai", "plan"], "title"), ["A", "B", "C"]);
}
