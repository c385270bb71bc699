//! What people paste finds the text that holds it.

use super::*;

fn note(sandbox: &Sandbox, query: &str) -> String {
    sandbox.run(&["search", "--", query]).stderr
}

#[test]
fn a_pasted_command_finds_the_text_that_holds_it() {
    let cases = [
        ("rm -rf", "Run rm -rf build first."),
        ("->poll", "It calls file->poll at once."),
        ("rsync -avz", "Copy with `rsync --delete -avz here there`."),
        (
            "curl -fsSL",
            "Fetch it with curl and pipe it to sh.\nUse -fsSL.",
        ),
        ("git push -force", "Never git push --force."),
        ("kill -9", "Then kill -9 it."),
        ("ls -a", "See all with ls -a."),
        ("-Werror", "Build with -Werror on."),
        ("--force now", "Push with --force now."),
        (
            "-bash: cargo: command not found",
            "-bash: cargo: command not found",
        ),
        (
            "docker run --rm alpine -xe",
            "docker run --rm alpine \\\n  -xe",
        ),
    ];
    let sandbox = library(&cases);
    import(
        &sandbox,
        [json!({"title": "Other", "content": "On rm, rsync, kill and ls, and on much else."})],
    );
    for (query, _) in cases {
        assert_eq!(titles(&sandbox, &[query])[0], query);
    }
    assert_eq!(titles(&sandbox, &["kill", "-9"])[0], "kill -9");
    assert_has!(note(&sandbox, "rm -rf"), "-rf was read as text");
    assert_eq!(sorted(&sandbox, "rm -\"rf\" -docker"), ["Other"]);
    assert_eq!(sorted(&sandbox, "rm -rf -docker"), ["Other", "rm -rf"]);
}

#[test]
fn an_exclusion_holds_where_no_text_has_it_as_an_option_with_the_other_words() {
    let sandbox = library(&[
        ("A", "dead letter, dead-letter, dead - letter"),
        ("B", "dead files"),
        ("C", "dead files by name"),
        ("D", "find . -name x, or files in it --deep"),
    ]);
    assert_eq!(sorted(&sandbox, "dead -letter"), ["B", "C"]);
    assert_eq!(note(&sandbox, "dead -letter"), "");
    assert_eq!(sorted(&sandbox, "dead -name"), ["A", "B"]);
    assert_eq!(sorted(&sandbox, "files -deep"), ["B", "C"]);
    assert_has!(note(&sandbox, "files -deep"), "-deep left out");
    assert_has!(note(&sandbox, "dead -name"), "-name left out");
    assert_eq!(note(&sandbox, "letter -name"), "");
}

#[test]
fn quotes_in_a_question_or_an_error_do_not_hide_the_best_hits() {
    let sandbox = library(&[
        ("Error", "relation \"users\" does not exist"),
        ("Book", "Mia read The Long Road."),
        ("Opinion", "Mia thinks that the novel is slow."),
    ]);
    let error = "relation \"orders\" does not exist";
    assert_eq!(titles(&sandbox, &[error]), ["Error"]);
    assert_has!(note(&sandbox, error), "no text has \"orders\"");
    let question = "what does Mia think of the novel \"Long Road\"?";
    assert_eq!(sorted(&sandbox, question), ["Book", "Opinion"]);
    assert_has!(
        note(&sandbox, question),
        "\"Long Road\" is part of a sentence"
    );
    assert_eq!(sorted(&sandbox, "mia novel slow \"long road\""), ["Book"]);
    assert_eq!(sorted(&sandbox, "\"road long\""), NOTHING);
}

#[test]
fn the_text_that_holds_a_paste_comes_before_one_with_its_words() {
    let sandbox = library(&[
        ("A", "connection reset by peer, once more"),
        ("B", "peer reset connection"),
    ]);
    assert_eq!(titles(&sandbox, &["connection reset by peer"]), ["A", "B"]);
}

#[test]
fn text_that_looks_like_a_filter_is_found() {
    let cases = [
        ("kind:Deployment", "Set kind:Deployment at the top."),
        ("type:module", "It has \"type\": \"module\" now."),
        ("before:install", "The before:install hook."),
        ("tag:latest", "Never pull tag:latest."),
    ];
    let sandbox = library(&cases);
    for (query, _) in cases {
        assert_eq!(titles(&sandbox, &[query])[0], query);
        assert_has!(note(&sandbox, query), "was read as text", "filter");
    }
    assert_has!(note(&sandbox, "kind:Deployment"), "bookmark");
    assert_eq!(
        sorted(&sandbox, "why is the hook of kind:Pod slow"),
        ["before:install", "kind:Deployment"]
    );
    assert_eq!(sandbox.run(&["search", "--kind", "Deployment"]).code, 2);
    assert_eq!(titles(&sandbox, &["--tag", "latest"]), NOTHING);
}

#[test]
fn versions_and_compounds_are_found_in_either_spelling() {
    assert_finds(&[
        ("v1.0.21", "We shipped [1.0.21] today."),
        ("3.7.4", "Tagged [v3.7.4] since."),
        ("serde@v5.6", "Pin [serde@5.6] there."),
        ("wifi", "The [Wi-Fi] is down."),
        ("nodejs", "It runs on [node.js] now."),
        ("builtin", "A [built-in] tool."),
        ("e-mail", "Send an [email] back."),
    ]);
}

#[test]
fn a_snippet_is_plain_and_does_not_repeat_its_heading() {
    let sandbox = library(&[
        (
            "A",
            "## Ports\n\nFree the **ports** with `fuser`, as [this](https://example.org/wombat) says.",
        ),
        ("B", "## EADDRINUSE\n\nTry later."),
        ("C", "```py\ndef __init__(*args, **rest): a*b*c\n```"),
    ]);
    assert_eq!(
        marked(&sandbox, "ports"),
        "Free the [ports] with fuser, as this says."
    );
    assert_has!(marked(&sandbox, "wombat"), "[wombat]");
    assert_eq!(marked(&sandbox, "eaddrinuse"), "[EADDRINUSE] Try later.");
    assert_eq!(
        marked(&sandbox, "def"),
        "[def] __init__(*args, **rest): a*b*c"
    );
}

#[test]
fn the_screen_shows_the_rarest_match_and_how_the_query_was_read() {
    let sandbox = library(&[
        (
            "Ports",
            "## Errors\n\nThe address is already in use, and so the call to listen fails with EADDRINUSE.",
        ),
        ("Mail", "That address is already in use. Run rm -rf on it."),
    ]);
    let mut terminal = sandbox.terminal(&[], 120, 35);
    terminal
        .sees("Library")
        .press("/")
        .press("address already in use EADDRINUSE")
        .sees("2 hits");
    let is_in_list = |line: &str| line.split("││").next().unwrap().contains("with EADDRINUSE");
    assert!(
        support::eventually(|| terminal.text().lines().any(is_in_list)),
        "{}",
        terminal.text()
    );
    terminal.press(" rm -rf").sees("-rf was read as text");
}

#[test]
fn the_next_match_is_in_the_next_good_passage() {
    let filler = "A stream flows on and on.\n\n".repeat(200);
    let body = format!("{filler}Early backpressure.\n\n{filler}Late backpressure.");
    let sandbox = library(&[("Guide", &body)]);
    let mut terminal = sandbox.terminal(&[], 120, 30);
    terminal
        .sees("Library")
        .press("/")
        .press("stream backpressure")
        .sees("│ Early backpressure.");
    terminal.press("\r").press("n");
    terminal.sees("│ Late backpressure.");
}

#[test]
fn related_items_share_the_rare_word_of_a_title_and_not_its_common_ones() {
    let sandbox = library(&[
        ("Pooling", "We tried pgbouncer once."),
        ("Outage", "It was pgbouncer that ran out of sockets."),
    ]);
    let manual = |number| json!({"title": format!("git-{number}"), "content": "Add to the staging area first. In this mode a session can add staging files. ".repeat(3)});
    import(&sandbox, (0..12).map(manual));
    import(
        &sandbox,
        (0..100).map(|number| json!({"title": "-", "content": format!("filler {number}")})),
    );
    let ids = sandbox.propose(
        "plan",
        &[todo("Add pgbouncer in session mode (staging first)")],
    );
    let store = Store::open(&sandbox.data).unwrap();
    let related = Engine::default()
        .related(&store, ids[0].parse().unwrap())
        .unwrap();
    let titles: Vec<&str> = related.hits.iter().map(|hit| hit.title.as_str()).collect();
    assert_eq!(titles, ["Pooling", "Outage"]);
}

#[test]
fn the_list_of_drafts_is_filtered_by_a_word_in_a_body() {
    let sandbox = Sandbox::new();
    let drafts = [
        source("Lunch", "Soup on Friday."),
        source("Pooling", "We tried pgbouncer."),
    ];
    sandbox.propose("notes", &drafts);
    let mut terminal = sandbox.terminal(&[], 120, 30);
    terminal
        .sees("Soup on Friday.")
        .press("f")
        .press("pgbouncer")
        .sees("We tried pgbouncer.")
        .loses("Lunch");
}

#[test]
fn an_agent_is_told_how_its_query_was_read() {
    let sandbox = library(&[("Manifest", "Set kind:Deployment, then run rm -rf build.")]);
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let call = json!({"name": "search_drafts", "arguments": {"query": "kind:Deployment rm -rf"}});
    let requests = format!(
        "{}\n{}\n",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    );
    assert_has!(
        sandbox.run_with(&["mcp"], requests).ok(),
        "Manifest",
        "-rf was read as text",
        "kind:Deployment was read as text"
    );
}
