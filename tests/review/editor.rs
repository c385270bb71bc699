//! However the editor ends, what it saved is kept.

use std::path::Path;

use crate::{
    assert_has,
    support::{PROGRAM, Sandbox, todo},
};

/// Edits draft 1 with a script that first saves the title `typed`, and gives what was said about it.
fn edit_and_then(home: &mut Sandbox, script: &str) -> String {
    home.propose("", &[todo("one")]);
    let script = home.write(
        "editor",
        format!("echo \"$1\" > ~/file; sed -i s/one/typed/ \"$1\"; {script}"),
    );
    home.set("EDITOR", &format!("exec sh {}", script.display()));
    let ran = home.run(&["edit", "1"]);
    assert_ne!(ran.code, 0);
    home.set("EDITOR", "true");
    ran.stderr
}

fn edited_folder(home: &Sandbox) -> String {
    let file = std::fs::read_to_string(home.home.join("file")).unwrap();
    Path::new(file.trim())
        .parent()
        .unwrap()
        .display()
        .to_string()
}

#[test]
fn text_that_was_saved_before_a_crash_or_a_signal_is_offered_again() {
    for ending in [
        "exit 3",
        "kill -SEGV $$",
        "kill -TERM $PPID; exec sleep 60",
        "kill -HUP $PPID $$",
    ] {
        let mut home = Sandbox::new();
        assert_has!(edit_and_then(&mut home, ending), "edit 1 --resume");
        assert!(!Path::new(&edited_folder(&home)).exists(), "{ending}");
        assert_eq!(
            home.json(&["edit", "1", "--resume"])["title"],
            "typed",
            "{ending}"
        );
    }
}

#[test]
fn a_latin_1_byte_costs_only_its_own_letter() {
    let mut home = Sandbox::new();
    assert_has!(
        edit_and_then(&mut home, "printf 'caf\\351 au lait' >> \"$1\""),
        "not UTF-8"
    );
    let input = &home.json(&["edit", "1", "--resume"])["input"];
    assert_eq!(input["title"], "typed");
    assert_has!(input["description"], "caf\u{fffd} au lait");
}

#[test]
fn a_swap_file_is_left_in_place_and_named() {
    let mut home = Sandbox::new();
    let said = edit_and_then(
        &mut home,
        "echo unsaved > \"$(dirname \"$1\")/.draft.md.swp\"; kill -KILL $$",
    );
    let folder = edited_folder(&home);
    assert_has!(said, &folder);
    assert!(Path::new(&folder).join(".draft.md.swp").exists());
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_field_that_changed_during_the_edit_is_refused_as_stale() {
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "one"]);
    let script = format!("sed -i s/to.do/done/ \"$1\"; {PROGRAM} todo start 1");
    home.set(
        "EDITOR",
        &format!("sh {}", home.write("editor", script).display()),
    );
    assert_has!(
        home.fails(&["edit", "1"]),
        "the status of #1 was changed while you edited it"
    );
    assert_eq!(home.json(&["show", "1"])["status"], "in_progress");
}

#[test]
fn each_field_that_changed_meanwhile_is_named_before_it_is_replaced() {
    use drafts_tui::{
        base::{caller::Caller, config::Config, id::Id, origin::Origin},
        review::{Edit, Workspace},
        store::Store,
    };
    let mut home = Sandbox::new();
    home.ok(&["todo", "add", "one"]);
    let workspace = Workspace {
        store: Store::open(&home.data).unwrap(),
        config: Config::default(),
        here: Origin::of_folder(&home.project),
        caller: Caller::of_environment(|_| None),
    };
    let mut edit = Edit::open(&workspace.store, Id(1)).unwrap();
    home.set("EDITOR", "sed -i -e s/one/theirs/ -e s/to.do/cancelled/");
    home.ok(&["edit", "1"]);

    let mine = edit
        .original
        .replace("one", "mine")
        .replace("to do", "done");
    let mut refusal = || edit.save(&workspace, &mine).unwrap_err().to_string();
    assert_has!(refusal(), "the title of #1");
    assert_has!(refusal(), "the status of #1");
    edit.save(&workspace, &mine).unwrap();
    assert_eq!(home.json(&["show", "1"])["title"], "mine");
}
