//! Secrets stay in the waiting process.

use std::fs;

use drafts_tui::redact::{self, Masked};

use crate::{assert_has, reply, secret, support::Sandbox};

fn script() -> String {
    format!("login\nexport TOKEN={}\ndeploy\n", secret())
}

#[track_caller]
fn assert_on_no_disk(home: &Sandbox) {
    for entry in walkdir::WalkDir::new(&home.home).into_iter().flatten() {
        let bytes = fs::read(entry.path()).unwrap_or_default();
        let found = memchr::memmem::find(&bytes, secret().as_bytes());
        assert_eq!(found, None, "{}", entry.path().display());
    }
}

#[test]
fn a_secret_reaches_neither_the_store_nor_the_model_and_is_put_back() {
    let mut home = Sandbox::new();
    home.script_model(&[&reply("export TOKEN=[REDACTED-1]\ndeploy --dry-run\n")]);
    let waiter = home.gate(&["--keep"], &script());
    assert_eq!(
        home.content_of(&waiter.id),
        "login\nexport TOKEN=[REDACTED-1]\ndeploy\n"
    );
    assert_eq!(home.json(&["show", &waiter.id])["redacted"], 1);
    assert_has!(
        home.ok(&["show", &waiter.id]),
        "1 secret is hidden behind a mask"
    );
    home.ok(&["revise", &waiter.id, "Only try it"]);
    assert_has!(home.prompt(1), "TOKEN=[REDACTED-1]");
    assert_eq!(
        home.approve(waiter),
        format!("export TOKEN={}\ndeploy --dry-run\n", secret())
    );
    let kept = home.column(&["list"], "id")[0].to_string();
    assert_eq!(
        home.json(&["show", &kept])["content"],
        "export TOKEN=[REDACTED]\ndeploy --dry-run\n"
    );
    assert_on_no_disk(&home);
}

#[test]
fn a_model_may_not_copy_or_alter_a_mask() {
    let mut home = Sandbox::new();
    let waiter = home.gate(&[], &script());
    for (answer, refusal) in [
        ("T=[REDACTED-1]\necho [REDACTED-1]\n", "cannot be copied"),
        ("T=[REDACTED-2]\n", "not one of this text's masks"),
        ("T=[REDACTED]\n", "cannot be altered"),
        ("T=REDACTED-1\n", "cannot be altered"),
        ("T=[SECRET_1]\n", "cannot be altered"),
    ] {
        home.script_model(&[&reply(answer), &reply(answer)]);
        assert_has!(home.fails(&["revise", &waiter.id, "Tidy it"]), refusal);
        assert_has!(home.prompt(2), refusal);
    }
    assert_eq!(home.approve(waiter), script());
}

#[test]
fn a_hand_edit_may_drop_a_mask_but_not_copy_it_or_add_a_secret() {
    let mut home = Sandbox::new();
    let waiter = home.gate(&[], &script());
    let new_secret = format!("s/deploy/deploy {}/", secret().replace('7', "8"));
    for (edit, refusal) in [
        ("/TOKEN/p", "cannot be copied"),
        ("s/D-1]/D-1/", "cannot be altered"),
        (&new_secret, "would add a secret"),
    ] {
        home.edit_with(edit);
        assert_has!(home.fails(&["edit", &waiter.id, "--yes"]), refusal);
    }
    assert_eq!(home.approve(waiter), script());

    let waiter = home.gate(&[], &format!("{}again\n", script()));
    home.edit_with("/TOKEN/d");
    home.ok(&["edit", &waiter.id]);
    assert_eq!(home.content_of(&waiter.id), "login\ndeploy\nagain\n");
    home.ok(&["restore", &waiter.id, "1"]);
    assert_has!(home.approve(waiter), &secret());
}

#[test]
fn taking_back_half_of_a_move_would_copy_the_mask() {
    let mut home = Sandbox::new();
    let moved = "login\nbuild\ntest\ndeploy\npublish --with [REDACTED-1]\n";
    home.script_model(&[&reply(moved)]);
    let text = format!("export TOKEN={}\nlogin\nbuild\ntest\ndeploy\n", secret());
    let waiter = home.gate(&["--title", "T"], &text);
    home.ok(&["revise", &waiter.id, "Move it down"]);
    assert_has!(home.fails(&["revert", &waiter.id, "1"]), "cannot be copied");
}

#[test]
fn what_only_looks_like_a_mask_stays_as_it_is() {
    let home = Sandbox::new();
    let text = format!("See [REDACTED-1] and [REDACTED].\n{}", script());
    assert_eq!(home.approve(home.gate(&[], &text)), text);
}

#[test]
fn notes_go_back_with_their_masks() {
    let home = Sandbox::new();
    let waiter = home.gate(&["--send-back"], &script());
    home.ok(&["note", &waiter.id, "--quote", "TOKEN=[REDACTED-1]", "No"]);
    home.ok(&["revise", &waiter.id]);
    assert_has!(waiter.ends_with(4), "> TOKEN=[REDACTED-1]\nNo");
}

#[test]
fn masking_finds_what_redaction_does_in_every_form() {
    let value = "x7Kq2mVb9RtL4nZc8WdY3hFs";
    let forms = [
        "API_KEY=\"VALUE\" password: VALUE",
        "https://bob:VALUE@example.com/?token=VALUE&page=2",
        "curl -u bob:VALUE -H 'Authorization: Bearer VALUE'",
        "{\"secret\": \"VALUE\", \"apiKey\":\"VALUE\"}",
        "mysql -pVALUE --password VALUE",
        "| user | token |\n|---|---|\n| bob | VALUE |",
        "\x1b[31mtoken\x1b[0m=VALUE",
    ];
    let together = forms.join("\n");
    for form in forms.into_iter().chain([together.as_str()]) {
        let text = form.replace("VALUE", value);
        let masked = Masked::new(&text);
        assert_ne!(masked.text, text);
        assert_eq!(redact::masks_as_markers(&masked.text), redact::text(&text));
        assert_eq!(redact::text(&masked.text), masked.text);
        assert_eq!(masked.secrets.put_back(&masked.text), text);
    }
}

#[test]
fn a_secret_is_masked_wherever_the_text_repeats_it() {
    let home = Sandbox::new();
    let text = "password=hunter2Zx9Qq81\n\n\nthen type hunter2Zx9Qq81 at the prompt\n";
    let waiter = home.gate(&[], text);
    assert_eq!(
        home.content_of(&waiter.id),
        text.replace("hunter2Zx9Qq81", "[REDACTED-1]")
    );
    assert_eq!(home.approve(waiter), text);
}

#[test]
fn a_revision_cannot_add_a_byte_order_mark() {
    let mut home = Sandbox::new();
    home.script_model(&[&reply("\u{feff}a\nc")]);
    let waiter = home.gate(&[], "a\nb");
    home.ok(&["revise", &waiter.id, "c for b"]);
    assert_eq!(home.approve(waiter), "a\nc");
}

#[test]
fn a_mask_never_hides_a_command() {
    let home = Sandbox::new();
    let text = "curl -u \"bob:Zk39x`echo hidden`\" localhost\n";
    assert_has!(
        home.run_with(&["gate", "--timeout", "1"], text).fails(),
        "hide a command"
    );
}

#[test]
fn a_secret_in_the_title_is_masked_too() {
    let home = Sandbox::new();
    let _waiter = home.gate(
        &["--title", "use hunter2Zx9Qq81"],
        "password=hunter2Zx9Qq81\n",
    );
    assert!(!home.ok(&["drafts", "--json"]).contains("hunter2"));
}
