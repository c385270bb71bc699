//! What an agent hears of the person's decisions without asking, over MCP and from the bridge.

use serde_json::{Value, json};

use crate::{
    assert_has,
    peer::Peer,
    support::{Sandbox, source, todo},
};

#[test]
fn each_verdict_comes_once_with_the_next_result_and_only_to_its_author() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[todo("Buy jars"), todo("Sell jam"), todo("Rest")]);
    assert_eq!(mcp.news(), None);
    sandbox.ok(&["accept", "1"]);
    sandbox.ok(&["decline", "2", "--reason", "we give it away"]);
    sandbox.ok(&["skip", "3"]);

    assert_eq!(Peer::mcp(&sandbox).news(), None);
    let news = mcp.news().unwrap();
    assert_has!(
        news,
        "Accepted #1 Buy jars",
        "Declined #2 Sell jam: we give it away"
    );
    assert!(!news.contains("#3"), "{news}");
    assert_eq!(mcp.news(), None);
}

#[test]
fn a_failed_call_carries_news_too() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[todo("Buy jars")]);
    sandbox.ok(&["decline", "1"]);
    let call = json!({"name": "read_draft", "arguments": {"id": "1"}});
    let result = mcp.rpc("tools/call", call)["result"].take();
    assert_eq!(result["isError"], true);
    assert_has!(result["content"][1]["text"], "Declined #1");
}

#[test]
fn an_undo_is_told_if_the_verdict_was() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[todo("Buy jars")]);
    sandbox.ok(&["accept", "1"]);
    sandbox.ok(&["undo"]);
    assert_eq!(mcp.news(), None);

    sandbox.ok(&["accept", "1"]);
    assert_has!(mcp.news().unwrap(), "Accepted #1");
    sandbox.ok(&["undo"]);
    assert_has!(
        mcp.news().unwrap(),
        "Waiting for review again: #1",
        "had been accepted"
    );

    sandbox.ok(&["decline", "1", "--reason", "too dear"]);
    assert_has!(mcp.news().unwrap(), "too dear");
    sandbox.ok(&["undo"]);
    sandbox.ok(&["decline", "1", "--reason", "we have enough"]);
    assert_has!(mcp.news().unwrap(), "we have enough");
    sandbox.ok(&["undo"]);
    sandbox.ok(&["accept", "1"]);
    assert_has!(mcp.news().unwrap(), "Accepted #1", "had been declined");
}

#[test]
fn an_accept_comes_with_its_edits_in_few_words() {
    let mut sandbox = Sandbox::new();
    let filler = "Stir the pot slowly. ".repeat(100);
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[source("Jam", &format!("{filler}Boil for ten minutes."))]);
    sandbox.set("EDITOR", "sed -i -e s/ten/twenty/ -e s/Jam/Marmalade/");
    sandbox.ok(&["edit", "1"]);
    assert_eq!(mcp.news(), None, "an edit is no decision yet");
    sandbox.ok(&["accept", "1"]);
    let news = mcp.news().unwrap();
    assert_has!(
        news,
        "title: [-Jam-]{+Marmalade+}",
        "Boil for [-ten-]{+twenty+} minutes."
    );
    assert!(news.len() < 400, "{news}");
}

#[test]
fn hundreds_of_verdicts_stay_short_and_none_is_left_out() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let todos: Vec<Value> = (1..=300)
        .map(|number| todo(&format!("Fill and label jar number {number}")))
        .collect();
    mcp.propose(&todos);
    let ids: Vec<String> = (1..300).map(|id| id.to_string()).collect();
    let mut accept = vec!["accept"];
    accept.extend(ids.iter().map(String::as_str));
    sandbox.ok(&accept);
    sandbox.ok(&["decline", "300", "--reason", "it is cracked"]);
    let news = mcp.news().unwrap();
    assert_eq!(news.matches('#').count(), 300);
    assert_has!(news, "it is cracked");
    assert!(news.len() < 3000, "{news}");
}

#[test]
fn verdicts_are_still_told_after_compact_has_erased_their_drafts() {
    let mut sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[todo("Buy jars"), todo("Sell jam")]);
    sandbox.set("EDITOR", "sed -i s/jars/lids/");
    sandbox.ok(&["edit", "1"]);
    sandbox.ok(&["accept", "1"]);
    sandbox.ok(&["decline", "2"]);
    sandbox.ok(&["compact", "--yes"]);
    assert_has!(
        mcp.news().unwrap(),
        "Accepted #1",
        "It was edited",
        "Declined #2"
    );
}

#[test]
fn a_locked_store_holds_up_nobody_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    let mut bridge = Peer::bridge(&sandbox);
    mcp.propose(&[todo("Buy jars")]);
    let arguments = json!({"drafts": [todo("Sell jam")]});
    bridge.ask(
        json!({"type": "tool", "name": "propose_drafts", "arguments": arguments, "prompt": ""}),
    );
    sandbox.ok(&["accept", "1", "2"]);
    let lock = rusqlite::Connection::open(sandbox.data.join("drafts.db")).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();

    assert_eq!(mcp.news(), None);
    let ask = |bridge: &mut Peer| bridge.ask(json!({"type": "news"}))["result"].take();
    let bulletin = ask(&mut bridge);
    assert_has!(bulletin["text"], "Accepted #2");
    assert_eq!(ask(&mut bridge), bulletin, "pi has not said that it came");
    let told = bridge.tell(json!({"type": "told", "receipt": bulletin["receipt"]}));
    assert_eq!(ask(&mut bridge), Value::Null);

    drop(lock);
    bridge.answer(&told);
    assert_has!(mcp.news().unwrap(), "Accepted #1");
    assert_eq!(ask(&mut Peer::bridge(&sandbox)), Value::Null);
}

#[test]
fn a_proposal_much_like_a_declined_one_is_marked_for_both() {
    let sandbox = Sandbox::new();
    let recipe =
        "Boil the plums with half their weight in sugar until a drop sets on a cold plate.";
    sandbox.ok(&["add", "Kept"]);
    let update = |input| json!({"kind": "source", "op": "update", "target": 1, "input": input});
    let delete = json!({"kind": "source", "op": "delete", "target": 1});
    Peer::mcp(&sandbox).propose(&[
        todo("Sell the plum jam at the market"),
        source("Plum jam", recipe),
        update(json!({"title": "Renamed"})),
        delete.clone(),
    ]);
    sandbox.ok(&["decline", "2", "3", "4", "5", "--reason", "not this year"]);

    let mut later = Peer::mcp(&sandbox);
    for (operation, like) in [
        (todo("Sell plum jam at market"), Some("#2")),
        (source("A recipe", &format!("{recipe} Enjoy.")), Some("#3")),
        (update(json!({"title": "Renamed"})), Some("#4")),
        (delete, Some("#5")),
        (todo("Buy plums at the market"), None),
        (source("Pickles", &"Salt and vinegar. ".repeat(5)), None),
        (update(json!({"tags": ["old"]})), None),
    ] {
        let reply = later.propose(&[operation]);
        let id = sandbox.column(&["drafts"], "id").pop().unwrap().to_string();
        for shown in [reply, sandbox.ok(&["show", &id])] {
            match like {
                Some(like) => assert_has!(shown, &format!("much like {like}"), "not this year"),
                None => assert!(!shown.contains("much like"), "{shown}"),
            }
        }
    }
}

#[test]
fn a_note_says_where_it_is_when_its_quote_does_not() {
    let mut sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[source("Jam", "Boil the plums.\n\nStir the pot.")]);
    sandbox.ok(&["note", "1", "--quote", "plums", "weigh them"]);
    sandbox.set("EDITOR", "sed -i s/pot/plums/");
    sandbox.ok(&["edit", "1"]);
    sandbox.ok(&["revise", "1"]);
    assert_has!(mcp.news().unwrap(), "place 1 of 2");
    let asked = mcp.tool("draft_verdicts", json!({})).unwrap();
    assert_has!(asked, "place 1 of 2");
}

#[test]
fn a_client_that_was_started_from_an_agents_shell_does_not_pass_for_that_agent() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PI_SESSION_ID", "outer");
    sandbox.propose("", &[todo("Buy jars"), todo("Sell jam")]);
    let mut inner = Peer::mcp(&sandbox);
    sandbox.unset("PI_SESSION_ID");
    sandbox.ok(&["decline", "1"]);
    assert_eq!(inner.news(), None);
    let revision = json!({"id": "2", "input": {"title": "Eat jam"}});
    inner.tool("revise_draft", revision).unwrap_err();
}

#[test]
fn asking_for_verdicts_gives_each_once_though_it_is_news() {
    let sandbox = Sandbox::new();
    let mut mcp = Peer::mcp(&sandbox);
    mcp.propose(&[todo("Buy jars"), todo("Sell jam")]);
    sandbox.ok(&["decline", "1", "--reason", "too dear"]);
    for _ in 0..2 {
        let call = json!({"name": "draft_verdicts", "arguments": {}});
        let result = mcp.rpc("tools/call", call).to_string();
        for words in ["Declined #1 Buy jars: too dear", "Pending #2"] {
            assert_eq!(result.matches(words).count(), 1, "{result}");
        }
    }
    assert_eq!(mcp.news(), None);
}
