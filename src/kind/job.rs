//! A job: a prompt that an agent is given on a schedule, or once.

use anyhow::{Context, Result, anyhow, bail, ensure};
use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use jiff::{Timestamp, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Field, Fields, FieldsExt, Kind, QuickEdit, QuickKey, Role, Sharing, Spec, State, View, fields,
    from_value, to_fields,
    view::{Contents, Detail, Test},
};
use crate::base::time;

/// How many of its next times a preview gives.
const UPCOMING: u32 = 3;
/// A schedule with more times in a day than this is not spelled out.
const MOST_CLOCK_TIMES: usize = 6;

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "job",
    purpose: "work for an agent to do later or repeatedly; give either schedule or runAt",
    fields: &[
        Field::TITLE,
        Field::prose("prompt", "prompt"),
        Field::value("schedule", "schedule")
            .with_hint("(five cron fields, such as 0 9 * * 1 for Mondays at 09:00)"),
        Field::time("runAt", "run at")
            .with_hint("(or, for a single run, a time such as 2030-03-01 09:00)"),
        Field::value("timeZone", "time zone")
            .with_role(Role::Zone)
            .with_hint("(such as Europe/Berlin; by default your own)"),
        Field::value("maxRuns", "max runs"),
        Field::value("enabled", "enabled").shared_as(Sharing::Local),
        Field::TAGS,
        Field::time("armedAt", "armed at")
            .hidden()
            .shared_as(Sharing::Local),
    ],
    states: &[&ENABLED, &DISABLED],
    state,
    view: Some(View {
        tab: "Jobs",
        title: "jobs",
        rank: 3,
        when_empty: "There are no jobs.",
        contents: Contents::Matching(Test::Any),
        detail: Detail::Runs,
        quick_add: None,
    }),
    body: "prompt",
    is_markdown: |_| false,
    schema: Job::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    derive_fields: set_armed_at,
    reason_to_ask,
    explain,
    is_open: |fields| is_enabled(fields) && !has_passed(fields),
    switch_off: |fields| {
        fields.insert("enabled".into(), false.into());
    },
    ..Spec::PLAIN
};

static ENABLED: State = State {
    names: &["enabled"],
    label: "enabled",
    mark: "●",
    is_settled: false,
    keys: &[(QuickKey::Tick, &DISABLE)],
};

/// Only its runs can tell what became of a one-off job whose time has passed. Its name stays, since the index keeps
/// names and is not written again as time goes by.
static ENABLED_AND_PAST: State = State {
    mark: "",
    ..ENABLED
};

static DISABLED: State = State {
    names: &["disabled"],
    label: "disabled",
    mark: "○",
    is_settled: true,
    keys: &[(QuickKey::Tick, &ENABLE)],
};

pub static ENABLE: QuickEdit = QuickEdit {
    name: "enable",
    label: "enable",
    past_tense: "Enabled",
    patch: |_| to_fields(json!({"enabled": true})),
};

pub static DISABLE: QuickEdit = QuickEdit {
    name: "disable",
    label: "disable",
    past_tense: "Disabled",
    patch: |_| to_fields(json!({"enabled": false})),
};

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Job {
    pub title: String,
    /// What the agent is told each time. It must stand on its own.
    pub prompt: String,
    /// Five cron fields: minute, hour, day of month, month, day of week.
    pub schedule: Option<String>,
    /// The time of a single run, in RFC 3339.
    pub run_at: Option<String>,
    /// An IANA name. Leave it out for the user's own zone.
    pub time_zone: Option<String>,
    /// Stop after this many successful runs.
    pub max_runs: Option<u32>,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default)]
    pub tags: Vec<String>,
    /// When the schedule took effect. Times before it are not owed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub armed_at: Option<Timestamp>,
}

fn yes() -> bool {
    true
}

impl Job {
    pub fn of(fields: &Fields) -> Result<Self> {
        from_value(fields.clone().into())
    }

    fn zone(&self) -> Result<TimeZone> {
        let Some(name) = &self.time_zone else {
            return Ok(TimeZone::system());
        };
        TimeZone::get(name)
            .map_err(|_| anyhow!("timeZone: `{name}` is not a zone such as Europe/Berlin"))
    }

    fn cron(&self) -> Result<Option<Cron>> {
        let Some(schedule) = &self.schedule else {
            return Ok(None);
        };
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed)
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .build();
        match parser.parse(schedule) {
            Ok(cron) => Ok(Some(cron)),
            Err(error) => bail!("schedule: `{schedule}` is not five cron fields ({error})"),
        }
    }

    /// The time of a one-off job.
    pub fn once(&self) -> Option<Timestamp> {
        self.run_at.as_deref()?.parse().ok()
    }

    /// The first scheduled time after `moment`.
    pub fn next_after(&self, moment: Timestamp) -> Option<Timestamp> {
        let Some(cron) = self.cron().ok()? else {
            return self.once().filter(|once| *once > moment);
        };
        let whole_second = Timestamp::from_second(moment.as_second()).ok()?;
        let local = whole_second.to_zoned_datetime(self.zone().ok()?);
        let next = cron.find_next_occurrence(&local, false).ok()?;
        Some(next.timestamp())
    }

    /// The next few times of a repeating job that is enabled.
    pub fn upcoming(&self, now: Timestamp) -> Vec<Timestamp> {
        if !self.enabled || self.schedule.is_none() {
            return Vec::new();
        }
        let count = self.max_runs.unwrap_or(UPCOMING).min(UPCOMING);
        std::iter::successors(self.next_after(now), |time| self.next_after(*time))
            .take(count as usize)
            .collect()
    }

    /// The schedule in words, from the expression itself.
    pub fn schedule_in_words(&self) -> String {
        match (self.cron(), self.once()) {
            (Ok(Some(cron)), _) => by_the_clock(&cron).unwrap_or_else(|| describe(&cron)),
            (_, Some(once)) => format!("Once, on {}", self.in_zone(once)),
            _ => String::new(),
        }
    }

    pub fn in_zone(&self, time: Timestamp) -> String {
        time.to_zoned_datetime(self.zone().unwrap_or(TimeZone::UTC))
            .strftime("%a %-d %b %Y %H:%M %Z")
            .to_string()
    }
}

fn describe(cron: &Cron) -> String {
    cron.describe()
        .trim_end_matches('.')
        .replace("At every", "Every")
}

/// A few fixed times as a clock shows them, such as `At 08:30 and 17:30, every day`.
fn by_the_clock(cron: &Cron) -> Option<String> {
    let fields: Vec<&str> = cron.as_str().split_whitespace().collect();
    let [minutes, hours, days @ ..] = fields.as_slice() else {
        return None;
    };
    let mut times = Vec::new();
    for hour in hours.split(',') {
        for minute in minutes.split(',') {
            let hour: u8 = hour.parse().ok()?;
            let minute: u8 = minute.parse().ok()?;
            times.push(format!("{hour:02}:{minute:02}"));
        }
    }
    if times.len() > MOST_CLOCK_TIMES {
        return None;
    }
    // croner words the days, as it would for a job at midnight.
    let at_midnight = describe(&format!("0 0 {}", days.join(" ")).parse().ok()?);
    let days = match at_midnight.strip_prefix("At 00:00")? {
        "" => ", every day",
        days => days,
    };
    Some(format!("At {}{days}", times.join(" and ")))
}

fn tidy(job: &mut Job) -> Result<()> {
    fields::tidy_heading(&mut job.title, &mut job.tags)?;
    fields::tidy_optional(&mut job.schedule);
    fields::tidy_optional(&mut job.run_at);
    fields::tidy_optional(&mut job.time_zone);
    ensure!(!job.prompt.trim().is_empty(), "prompt: must not be empty");
    ensure!(job.max_runs != Some(0), "maxRuns: must be at least 1");
    if job.time_zone.is_none() {
        job.time_zone = name_of_local_zone();
    }
    // cron may well see another zone than we do, so only a name keeps a schedule in local time.
    ensure!(
        job.time_zone.is_some() || job.schedule.is_none(),
        "timeZone: your system's zone has no name; give one such as Europe/Berlin, here or in TZ"
    );
    let zone = job.zone()?;
    match (job.cron()?, &job.run_at) {
        (Some(_), None) => ensure!(
            job.next_after(time::now()).is_some(),
            "schedule: that time never comes"
        ),
        (None, Some(once)) => {
            job.run_at = Some(time::parse(once, &zone).context("runAt")?.to_string())
        }
        _ => bail!("schedule: give either schedule or runAt, and leave the other empty"),
    }
    Ok(())
}

fn name_of_local_zone() -> Option<String> {
    let zone = TimeZone::system();
    if let Some(name) = zone.iana_name()
        && TimeZone::get(name).is_ok()
    {
        return Some(name.to_owned());
    }
    let now = time::now();
    let is_utc = zone.to_offset(now).is_zero() && zone.following(now).next().is_none();
    is_utc.then(|| "UTC".to_owned())
}

fn is_enabled(fields: &Fields) -> bool {
    fields
        .get("enabled")
        .is_some_and(|enabled| *enabled == true)
}

/// The fields of a job for which being enabled no longer means anything.
pub fn without_switch(fields: &Fields) -> Fields {
    let mut rest = fields.clone();
    rest.shift_remove("enabled");
    rest
}

fn has_passed(fields: &Fields) -> bool {
    let once = fields.text("runAt").parse::<Timestamp>();
    once.is_ok_and(|once| once <= time::now())
}

fn state(fields: &Fields) -> Option<&'static State> {
    match fields.get("enabled")?.as_bool()? {
        false => Some(&DISABLED),
        true if has_passed(fields) => Some(&ENABLED_AND_PAST),
        true => Some(&ENABLED),
    }
}

fn timing_changed(before: Option<&Fields>, after: &Fields) -> bool {
    let Some(before) = before else {
        return true;
    };
    ["schedule", "runAt", "timeZone", "enabled"]
        .iter()
        .any(|name| before.get(*name) != after.get(*name))
}

fn set_armed_at(before: Option<&Fields>, job: &mut Fields, now: Timestamp) {
    let armed_at = match before.and_then(|before| before.get("armedAt")) {
        Some(earlier) if !timing_changed(before, job) => earlier.clone(),
        _ => json!(now),
    };
    job.insert("armedAt".into(), armed_at);
}

fn reason_to_ask(before: Option<&Fields>, fields: &Fields, now: Timestamp) -> Option<String> {
    let job = Job::of(fields).ok()?;
    let once = job.once()?;
    if once > now || !job.enabled || !timing_changed(before, fields) {
        return None;
    }
    let result = match before {
        None => "it would run straight away",
        Some(_) => "if it missed that run, it would make up for it straight away",
    };
    Some(format!(
        "its time, {}, has passed, so {result}",
        job.in_zone(once)
    ))
}

fn explain(fields: &Fields) -> Vec<(&'static str, String)> {
    match Job::of(fields) {
        Ok(job) => vec![("when", job.schedule_in_words())],
        Err(_) => Vec::new(),
    }
}
