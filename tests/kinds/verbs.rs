//! A command that changes an item says what it did, or that there was nothing to do.

use serde_json::json;

use crate::support::Sandbox;

#[track_caller]
fn assert_says(home: &Sandbox, steps: &[(&str, &str)]) {
    for (command, said) in steps {
        let words: Vec<&str> = command.split(' ').collect();
        assert_eq!(home.ok(&words).trim_end(), *said, "{command}");
    }
}

#[test]
fn each_change_to_a_todo_has_its_own_words() {
    assert_says(
        &Sandbox::new(),
        &[
            ("todo add Ship", "Added #1 Ship"),
            ("todo add Tag", "Added #2 Tag"),
            ("todo move 2", "#2 Tag: already at the top"),
            ("todo move 2 --under 1", "Moved under #1: #2 Tag"),
            ("todo move 2 --under 1", "#2 Tag: already under #1"),
            ("todo start 1", "Started #1 Ship"),
            (
                "todo done 1",
                "Finished #1 Ship, and the 1 open todo under it",
            ),
            ("todo done 1", "#1 Ship: already done"),
            ("todo reopen 1", "Reopened #1 Ship"),
            ("todo cancel 1", "Cancelled #1 Ship"),
            ("todo move 2", "Moved to the top: #2 Tag"),
            ("restore 1 1", "Restored revision 1 of #1 Ship"),
            ("restore 1 1", "#1 Ship: already the same as revision 1"),
        ],
    );
}

#[test]
fn a_bookmark_that_was_read_keeps_its_time_and_a_job_is_switched_once() {
    let home = Sandbox::new();
    let read = "2020-03-01T09:00:00Z";
    home.propose("", &[
        json!({"kind": "bookmark", "input": {"title": "Paper", "url": "example.org", "consumedAt": read}}),
        json!({"kind": "job", "input": {"title": "Report", "prompt": "p", "schedule": "0 9 * * 1"}}),
    ]);
    home.ok(&["accept", "1", "2"]);
    assert_says(&home, &[("bookmark done 1", "#1 Paper: already read")]);
    assert_eq!(home.json(&["show", "1"])["consumedAt"], read);
    assert_says(
        &home,
        &[
            ("bookmark queue 1", "Queued #1 Paper"),
            ("bookmark queue 1", "#1 Paper: already queued"),
            ("bookmark done 1", "Marked as read: #1 Paper"),
            ("job enable 2", "#2 Report: already enabled"),
            ("job disable 2", "Disabled #2 Report"),
            ("job enable 2", "Enabled #2 Report"),
        ],
    );
}
