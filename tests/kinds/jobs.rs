use std::process::Stdio;

use drafts_tui::{
    base::{config::Config, origin::Origin},
    jobs,
    review::Workspace,
    store::Store,
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    assert_has,
    support::{Sandbox, eventually},
};

pub fn job(timing: Value) -> Value {
    let mut input = json!({"title": "Report", "prompt": "$(touch pwned); sum up"});
    input
        .as_object_mut()
        .unwrap()
        .extend(timing.as_object().unwrap().clone());
    json!({"kind": "job", "input": input})
}

pub fn home_with(command: &str, timing: Value) -> Sandbox {
    let home = Sandbox::new();
    home.propose("", &[job(timing)]);
    home.write(
        "data/config.toml",
        format!("[jobs]\ncommand = {}\n", json!(command)),
    );
    home
}

pub fn past() -> Value {
    json!({"runAt": "2020-01-01T09:00:00Z"})
}

/// The times at which the job runs when cron calls at each of these moments.
fn runs_at(home: &Sandbox, moments: impl Iterator<Item = Timestamp>) -> Vec<String> {
    let mut config = Config {
        data: home.data.clone(),
        ..Config::default()
    };
    config.jobs.command = Some("echo done".into());
    let workspace = Workspace {
        store: Store::open(&home.data).unwrap(),
        config,
        here: Origin::default(),
        caller: drafts_tui::base::caller::Caller::of_environment(|_| None),
    };
    let person = workspace.person("job run-due").unwrap();
    moments
        .flat_map(|now| jobs::run_due(&workspace, person, now).unwrap())
        .map(|run| run.started_at.to_string())
        .collect()
}

fn half_hours(from: &str, count: i64) -> impl Iterator<Item = Timestamp> {
    let from: Timestamp = from.parse().unwrap();
    (0..count).map(move |step| from + SignedDuration::from_mins(30 * step))
}

#[test]
fn both_clock_changes_give_one_run_and_missed_runs_collapse() {
    let home = home_with(
        "",
        json!({"schedule": "30 2 * * *", "timeZone": "Europe/Berlin"}),
    );
    home.ok(&["accept", "1"]);
    // 02:30 does not exist on 29 March 2099, and comes twice on 25 October. Each first run stands for all that were missed.
    let spring = runs_at(&home, half_hours("2099-03-28T12:00:00Z", 96));
    assert_eq!(
        spring,
        [
            "2099-03-28T12:00:00Z",
            "2099-03-29T01:00:00Z",
            "2099-03-30T00:30:00Z"
        ]
    );
    let autumn = runs_at(&home, half_hours("2099-10-24T12:00:00Z", 96));
    assert_eq!(
        autumn,
        [
            "2099-10-24T12:00:00Z",
            "2099-10-25T00:30:00Z",
            "2099-10-26T01:30:00Z"
        ]
    );
    assert!(
        runs_at(&home, half_hours("2099-10-24T12:00:00Z", 96)).is_empty(),
        "a clock that is set back repeats nothing"
    );
}

#[test]
fn a_run_limit_counts_only_scheduled_successes() {
    let home = home_with("echo done", json!({"schedule": "0 * * * *", "maxRuns": 2}));
    home.ok(&["accept", "1"]);
    home.ok(&["job", "run", "1"]);
    assert_eq!(
        runs_at(&home, half_hours("2099-01-01T00:00:00Z", 12)).len(),
        2
    );
}

#[test]
fn a_bad_schedule_is_refused_when_drafted() {
    let home = Sandbox::new();
    let cases = [
        (json!({"schedule": "61 * * * *"}), "schedule"),
        (json!({"schedule": "0 0 30 2 *"}), "schedule"),
        (
            json!({"schedule": "0 9 * * 1", "timeZone": "Mars/Base"}),
            "timeZone",
        ),
        (json!({"schedule": "0 9 * * 1", "command": "rm"}), "command"),
        (json!({"runAt": "soon"}), "runAt"),
        (json!({}), "either schedule or runAt"),
    ];
    for (timing, cause) in cases {
        assert_has!(
            home.run_with(&["propose"], job(timing).to_string()).fails(),
            cause
        );
    }
}

#[test]
fn a_passed_time_is_asked_about_and_then_runs_once_under_two_runners() {
    let home = home_with("cat >> ~/calls; sleep 0.3; pwd", past());
    assert_eq!(
        home.json(&["job", "run-due"]),
        json!([]),
        "a draft never runs"
    );
    assert_has!(
        home.fails(&["accept", "1"]),
        "has passed, so it would run straight away"
    );
    home.ok(&["accept", "1", "--yes"]);
    assert_has!(
        home.run(&["job", "list"]).stderr,
        "not being run",
        "* * * * * ",
        "job run-due"
    );
    let runners: Vec<_> = (0..4)
        .map(|_| {
            home.command(&["job", "run-due"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    assert!(
        runners
            .into_iter()
            .all(|mut runner| runner.wait().unwrap().success())
    );
    assert_eq!(
        std::fs::read_to_string(home.home.join("calls"))
            .unwrap()
            .matches("sum up")
            .count(),
        1
    );
    assert!(!home.project.join("pwned").exists());
    assert_has!(home.json(&["drafts"])[0]["input"]["content"], "larder");
}

#[test]
fn a_failure_a_time_out_and_a_killed_runner_are_all_visible() {
    let home = home_with("echo broken >&2; exit 3", past());
    home.ok(&["accept", "1", "--yes"]);
    assert_eq!(home.run(&["job", "run-due"]).code, 1);
    assert_has!(home.ok(&["job", "list"]), "the last run failed", "broken");
    assert_has!(home.ok(&["drafts"]), "Job failed: Report");
    home.write(
        "data/config.toml",
        "[jobs]\ncommand = 'sleep 60'\ntimeout_seconds = 1",
    );
    assert_has!(home.run(&["job", "run", "1"]).stdout, "timed out");
    home.write(
        "data/config.toml",
        "[jobs]\ncommand = 'touch ~/started; sleep 5'",
    );
    let mut runner = home.command(&["job", "run", "1"]).spawn().unwrap();
    assert!(eventually(|| home.home.join("started").exists()));
    runner.kill().and_then(|()| runner.wait()).unwrap();
    home.ok(&["job", "run-due"]);
    assert_has!(home.ok(&["job", "history", "1"]), "interrupted");
}

#[test]
fn an_imported_job_starts_disabled() {
    let (home, other) = (
        home_with("", json!({"schedule": "* * * * *"})),
        Sandbox::new(),
    );
    home.ok(&["accept", "1"]);
    other.run_with(&["import", "-"], home.ok(&["export"])).ok();
    assert_eq!(other.column(&["job", "list"], "enabled"), [false]);
    assert!(runs_at(&other, half_hours("2099-01-01T00:00:00Z", 2)).is_empty());
    other.ok(&["job", "enable", "1"]);
    assert_eq!(
        runs_at(&other, half_hours("2099-01-01T00:00:00Z", 2)).len(),
        2
    );
}

#[test]
fn the_schedule_is_put_in_words() {
    for (schedule, words) in [
        ("30 8,17 * * *", "At 08:30 and 17:30, every day"),
        ("0 9 * * 1", "At 09:00, on Monday"),
    ] {
        assert_has!(
            home_with("", json!({"schedule": schedule})).ok(&["show", "1"]),
            words
        );
    }
}
