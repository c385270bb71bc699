use serde_json::json;

use crate::{
    assert_has,
    support::{Sandbox, todo},
};

#[test]
fn one_verdict_on_many_is_one_step_and_one_draft_can_be_rescued() {
    let home = Sandbox::new();
    home.propose("", &[todo("a"), todo("b"), todo("c")]);
    home.ok(&["decline", "1", "2", "3"]);
    assert_eq!(home.ok(&["undo", "2"]), "Undid the decline of #2 b\n");
    assert_eq!(home.column(&["drafts"], "id"), [2]);
    assert_eq!(home.ok(&["undo"]), "Undid the decline of 2 drafts\n");
    assert_eq!(home.column(&["drafts"], "id"), [1, 2, 3]);
}

#[test]
fn what_an_agent_or_an_import_wrote_is_never_undone() {
    let home = Sandbox::new();
    home.ok(&["add", "mine"]);
    home.propose("", &[todo("proposed")]);
    home.run_with(&["import", "-"], r#"{"title":"imported","content":"x"}"#)
        .ok();
    assert_has!(home.ok(&["undo"]), "add of #1 mine");
    assert_has!(home.fails(&["undo"]), "nothing to undo");
    assert_has!(
        home.fails(&["undo", "3"]),
        "an import wrote cannot be undone"
    );
    assert_eq!(
        (home.column(&["list"], "id"), home.column(&["drafts"], "id")),
        (vec![json!(3)], vec![json!(2)])
    );
}

#[test]
fn a_later_change_is_in_the_way_until_it_is_undone() {
    let home = Sandbox::new();
    home.propose("", &[todo("root")]);
    home.ok(&["accept", "1"]);
    home.ok(&["todo", "add", "child", "--under", "1"]);
    assert_has!(home.fails(&["undo", "1"]), "#2 was put under #1 later");
    home.ok(&["delete", "2"]);
    home.ok(&["delete", "1"]);
    assert_has!(
        home.fails(&["undo", "2"]),
        "its parent #1 was deleted later"
    );
    (0..4).for_each(|_| drop(home.ok(&["undo"])));
    assert_eq!(
        (home.json(&["list"]), home.column(&["drafts"], "id")),
        (json!([]), vec![json!(1)])
    );
}

#[test]
fn reaching_into_another_project_is_asked_about() {
    let mut home = Sandbox::new();
    home.ok(&["add", "note"]);
    home.project = home.write("other/file", "").parent().unwrap().into();
    assert_has!(
        home.fails(&["undo"]),
        "error: nothing was changed",
        "Add --yes",
        "another project, ~/larder: the add of #1"
    );
    home.ok(&["undo", "--yes"]);
    assert_eq!(home.json(&["list"]), json!([]));
}
