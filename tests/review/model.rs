use std::{sync::mpsc, thread};

use drafts_tui::model::reply;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, source, todo},
};

fn drafts(operations: &[Value]) -> String {
    json!({"drafts": operations}).to_string()
}

#[test]
fn the_prompt_has_schemas_clock_and_titles_but_no_body() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "water the plants"]);
    home.ok(&["add", "--title", "cache design", "private body"]);
    home.ok(&["top-of-mind", "prompt", "be brief"]);
    home.script_model(&[&format!(
        "Here:\n```json\n{}\n```",
        drafts(&[todo("a"), source("b", "c")])
    )]);
    let made = home.json(&["ai", "plan the cache"]);
    assert_eq!(
        (&made[0]["sessionId"], &made[1]["originalPrompt"]),
        (&made[1]["sessionId"], &json!("plan the cache"))
    );
    assert_has!(
        home.prompt(1),
        "\"in_progress\"",
        "Now: ",
        "water the plants",
        "cache design",
        "be brief"
    );
    assert!(!home.prompt(1).contains("private body"));
}

#[test]
fn a_revision_is_in_place_and_sees_the_whole_draft_and_every_correction() {
    let mut home = Sandbox::new();
    home.propose(
        "the request",
        &[json!({"kind": "todo", "input": {"title": "t", "children": [{"title": "hidden child"}]}})],
    );
    home.script_model(&[&drafts(&[todo("second")]), &drafts(&[todo("third")])]);
    home.ok(&["revise", "1", "shorter"]);
    let revised = home.json(&["revise", "1", "louder"]);
    assert_eq!(
        (&revised["id"], &revised["sessionId"], &revised["revision"]),
        (&json!(1), &json!(1), &json!(3))
    );
    assert_has!(home.prompt(1), "the request", "hidden child");
    assert_has!(home.prompt(2), "shorter", "louder", "second");
}

#[test]
fn one_repair_round_then_the_valid_are_kept_and_the_rest_reported() {
    let mut home = Sandbox::new();
    let bad = json!({"kind": "todo", "input": {"title": "bad one", "status": "soon"}});
    let mixed = drafts(&[todo("good"), bad]);
    for repair in [mixed.as_str(), "sorry", &drafts(&[todo("good")])] {
        home.script_model(&[&mixed, repair]);
        let ran = home.run(&["ai", "x"]);
        assert_has!(ran.stderr, "bad one", "soon");
        assert_eq!(ran.ok().lines().count(), 1);
        assert_has!(home.prompt(2), "status: unknown variant");
    }
    home.script_model(&[&mixed, &drafts(&[todo("mended")])]);
    assert_eq!(home.column(&["ai", "x"], "title"), ["good", "mended"]);
}

#[test]
fn a_failed_revision_changes_nothing_and_keeps_the_correction() {
    let mut home = Sandbox::new();
    home.propose("", &[todo("first")]);
    assert_has!(
        home.fails(&["revise", "1", "my words"]),
        "No model is set up",
        "command = "
    );
    let (two, other_kind) = (drafts(&[todo("a"), todo("b")]), drafts(&[source("a", "b")]));
    for (reply, cause) in [
        ("", "empty reply"),
        ("{\"drafts\":[{", "cut off"),
        (&two, "exactly one"),
        (&other_kind, "must stay a todo"),
    ] {
        home.script_model(&[reply, reply]);
        assert_has!(home.fails(&["revise", "1", "my words"]), cause);
    }
    home.write("data/config.toml", "[model]\ntimeout_seconds = 1");
    home.write("model/hold", "");
    assert_has!(home.fails(&["revise", "1", "my words"]), "timed out");
    assert_eq!(home.json(&["show", "1"])["revision"], 1);
    home.script_model(&[&drafts(&[todo("second")])]);
    let shown = home.ok(&["revise", "1", "other words"]);
    assert_has!(shown, "you said  other words\n", "not sent  my words\n");
    assert_eq!(shown.matches("words").count(), 2);
}

#[test]
fn an_openai_endpoint_gets_the_schema_and_only_the_named_key() {
    let choice = |content: &str, reason: &str| json!({"model": "m-1", "choices": [{"message": {"content": content}, "finish_reason": reason}]});
    let good = (200, choice(&drafts(&[todo("a")]), "stop"));
    let answers = [
        good.clone(),
        (429, json!({"error": {"message": "slow down"}})),
        (503, json!({})),
        (200, choice("{", "length")),
        good,
    ];
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let config = format!(
        "[model]\nurl = \"http://{}/v1\"\nname = \"m\"\n",
        server.server_addr()
    );
    let (seen, requests) = mpsc::channel();
    thread::spawn(move || {
        for ((status, body), mut request) in answers.into_iter().zip(server.incoming_requests()) {
            let key = request
                .headers()
                .iter()
                .find(|header| header.field.equiv("authorization"))
                .map(|header| header.value.to_string());
            seen.send((
                key,
                serde_json::from_reader::<_, Value>(request.as_reader()).unwrap(),
            ))
            .unwrap();
            request
                .respond(
                    tiny_http::Response::from_string(body.to_string()).with_status_code(status),
                )
                .unwrap();
        }
    });
    let mut home = Sandbox::new();
    home.set("OPENAI_API_KEY", "made-up");
    home.write("data/config.toml", &config);
    assert_eq!(home.column(&["ai", "x"], "model"), ["m-1"]);
    let (key, body) = requests.recv().unwrap();
    assert_eq!(
        (key, &body["response_format"]["type"]),
        (None, &json!("json_schema"))
    );
    for cause in ["HTTP 429", "HTTP 503", "cut off"] {
        assert_has!(home.fails(&["ai", "x"]), cause);
    }
    home.write("data/config.toml", config + "key_env = \"OPENAI_API_KEY\"");
    home.ok(&["ai", "x"]);
    assert_eq!(
        requests.try_iter().last().unwrap().0.as_deref(),
        Some("Bearer made-up")
    );
    assert_eq!(home.column(&["drafts"], "id").len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn a_reply_is_found_in_any_prose_and_a_cut_one_is_never_taken(prose in "[a-zé {}\\]`:\n]{0,40}", title in "\\PC{0,20}", cut in 0.0..1.0f64) {
        let operations = [todo(&title), todo("last")];
        let json = drafts(&operations);
        prop_assert_eq!(reply::operations(&format!("{prose}{json}{prose}")).unwrap(), operations);
        let head: String = json.chars().take((json.chars().count() as f64 * cut) as usize).collect();
        prop_assert!(reply::operations(&head).is_err());
    }
}
