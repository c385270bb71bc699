//! What may be saved of a text while it is being typed.

use drafts_tui::redact;
use fastrand::Rng;

use super::{
    aim::{hard_forms, shows_part},
    random,
};

const FORMS: [&str; 10] = [
    "API_KEY=\"{value}\"",
    "set it to TOKEN='{value}' please",
    "the password is {value}",
    "postgres://ann:{value}@db.example.org/larder",
    "https://{value}@example.org/larder.git",
    "use ghp_{value} here",
    "eyJhbGciOiJIUzI1NiJ9.eyJ{value}.{value}",
    "Authorization: Bearer {value}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{value}{value}\n{value}{value}\n{value}\n",
    "user,password,role\nann,{value},admin",
];

#[test]
fn no_part_of_a_secret_is_kept_at_any_point_of_its_typing() {
    let mut rng = Rng::with_seed(1);
    for form in hard_forms().iter().map(String::as_str).chain(FORMS) {
        let value = random(&mut rng, 32);
        let text = form.replace("{value}", &value);
        let first = text.find(&value).unwrap();
        for end in (first..=text.len()).filter(|end| text.is_char_boundary(*end)) {
            let typed = &text[..end];
            let mut saved = vec![redact::unfinished(&format!("{typed}\nand so on"), end)];
            for cursor in [0, first, end] {
                saved.push(redact::unfinished(typed, cursor));
            }
            for kept in saved {
                assert!(
                    !shows_part(&kept, &value, 4),
                    "{typed:?} is kept as {kept:?}"
                );
            }
        }
    }
}

#[test]
fn a_chosen_password_is_left_out_from_its_first_letter() {
    let cases = [
        ("DB_PASSWORD=", "hunter2"),
        ("DB_PASSWORD=\"", "correct horse battery"),
        ("password: '", "correct horse battery"),
        ("mysql -u root -p", "hunter2"),
        ("redis://ann:", "hunter2"),
        ("requirepass ", "hunter2"),
    ];
    for (before, password) in cases {
        for end in 1..=password.len() {
            let typed = format!("{before}{}", &password[..end]);
            for cursor in [0, typed.len()] {
                assert_eq!(
                    redact::unfinished(&typed, cursor)
                        .replace(redact::MARKER, "")
                        .trim_end(),
                    before.trim_end(),
                    "{typed}"
                );
            }
        }
    }
}

#[test]
fn half_a_secret_is_not_kept_when_the_cursor_has_moved_on() {
    let value = random(&mut Rng::with_seed(2), 14);
    for before in [
        "API_KEY=\"",
        "ghp_",
        "postgres://ann:",
        "Authorization: Bearer ",
    ] {
        let typed = format!("first line\n{before}{value}\nlast line");
        for cursor in [0, typed.len()] {
            let kept = redact::unfinished(&typed, cursor);
            assert!(!shows_part(&kept, &value, 4), "{kept}");
            assert!(
                kept.starts_with("first line\n") && kept.ends_with("\nlast line"),
                "{kept}"
            );
        }
    }
}

#[test]
fn ordinary_prose_is_kept_whole_at_every_point() {
    let texts = [
        "Please rename the token field and say that the password is required.",
        "Don't mention the API key rotation; it's in the runbook.",
        "See http://localhost:8080/docs or https://example.org/a?x=1, or mail ann@example.org",
        "Drop the date 2026-03-01 and revert commit 3f2a9c1b7e3d, s'il vous plaît",
        "Explain why the session token expires after 3600 seconds",
        "Note:keep src/main.rs and/or docs/keys.md as they are",
        "Key points:\n- tokens expire\n- password rules differ",
    ];
    for text in texts {
        for (end, _) in text.char_indices() {
            assert_eq!(redact::unfinished(&text[..end], end), text[..end]);
            assert_eq!(redact::unfinished(text, end), text);
        }
    }
}
