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
    Field, Fields, FieldsExt, Kind, PreviewContext, QuickEdit, Spec, fields, from_value, to_fields,
};
use crate::base::{origin, time};

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "job",
    purpose: "work for an agent to do later or repeatedly; give either schedule or runAt",
    fields: &[
        Field::TITLE,
        Field::prose("prompt", "prompt"),
        Field::value("schedule", "schedule"),
        Field::value("runAt", "run at"),
        Field::value("timeZone", "time zone"),
        Field::value("maxRuns", "max runs"),
        Field::value("enabled", "enabled"),
        Field::TAGS,
        Field::value("armedAt", "armed at").hidden(),
    ],
    quick_edits: &[&ENABLE, &DISABLE],
    body: "prompt",
    is_markdown: false,
    schema: Job::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    settle,
    doubt,
    explain,
    mark: |fields| if is_enabled(fields) { "●" } else { "○" },
    is_open: is_enabled,
    disarm: |fields| drop(fields.insert("enabled".into(), false.into())),
    ..Spec::PLAIN
};

pub static ENABLE: QuickEdit = QuickEdit {
    name: "enable",
    patch: |_| to_fields(json!({"enabled": true})),
};

pub static DISABLE: QuickEdit = QuickEdit {
    name: "disable",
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
        let name = self.time_zone.as_deref().unwrap_or("UTC");
        TimeZone::get(name)
            .map_err(|_| anyhow!("timeZone: `{name}` is not a zone such as Europe/Berlin"))
    }

    fn cron(&self) -> Result<Option<Cron>> {
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed);
        let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let parse = |schedule: &str| {
            parser.parse(schedule).map_err(|error| {
                anyhow!("schedule: `{schedule}` is not five cron fields ({error})")
            })
        };
        self.schedule.as_deref().map(parse).transpose()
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
        Some(
            cron.find_next_occurrence(&whole_second.to_zoned_datetime(self.zone().ok()?), false)
                .ok()?
                .timestamp(),
        )
    }

    /// The schedule in words, from the expression itself.
    pub fn schedule_in_words(&self) -> String {
        match (self.cron(), self.once()) {
            (Ok(Some(cron)), _) => in_words(&cron),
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

/// croner's description, with a few fixed times given as a clock shows them.
fn in_words(cron: &Cron) -> String {
    let described = |cron: &Cron| {
        cron.describe()
            .trim_end_matches('.')
            .replace("At every", "Every")
    };
    let by_clock = || {
        let [minutes, hours, days @ ..] = &cron.as_str().split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let numbers = |list: &str| {
            list.split(',')
                .map(|number| number.parse::<u8>().ok())
                .collect::<Option<Vec<_>>>()
        };
        let minutes = numbers(minutes)?;
        let times: Vec<String> = numbers(hours)?
            .iter()
            .flat_map(|hour| {
                minutes
                    .iter()
                    .map(move |minute| format!("{hour:02}:{minute:02}"))
            })
            .collect();
        let midnight = described(&format!("0 0 {}", days.join(" ")).parse().ok()?);
        let days = Some(midnight.strip_prefix("At 00:00")?)
            .filter(|days| !days.is_empty())
            .unwrap_or(", every day");
        (times.len() <= 6).then(|| format!("At {}{days}", times.join(" and ")))
    };
    by_clock().unwrap_or_else(|| described(cron))
}

fn tidy(job: &mut Job) -> Result<()> {
    fields::tidy_heading(&mut job.title, &mut job.tags)?;
    [&mut job.schedule, &mut job.run_at, &mut job.time_zone]
        .into_iter()
        .for_each(fields::tidy_optional);
    ensure!(!job.prompt.trim().is_empty(), "prompt: must not be empty");
    ensure!(job.max_runs != Some(0), "maxRuns: must be at least 1");
    job.time_zone
        .get_or_insert_with(|| TimeZone::system().iana_name().unwrap_or("UTC").to_owned());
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

fn is_enabled(fields: &Fields) -> bool {
    fields
        .get("enabled")
        .is_some_and(|enabled| *enabled == true)
}

fn timing_changed(before: Option<&Fields>, after: &Fields) -> bool {
    let names = ["schedule", "runAt", "timeZone", "enabled"];
    before.is_none_or(|before| {
        names
            .iter()
            .any(|name| before.get(*name) != after.get(*name))
    })
}

fn settle(before: Option<&Fields>, job: &mut Fields, now: Timestamp) {
    let kept = before
        .filter(|_| !timing_changed(before, job))
        .and_then(|before| before.get("armedAt").cloned());
    job.insert("armedAt".into(), kept.unwrap_or(json!(now)));
}

fn doubt(before: Option<&Fields>, fields: &Fields, now: Timestamp) -> Option<String> {
    let job = Job::of(fields).ok()?;
    let passed = job
        .once()
        .filter(|once| *once <= now && job.enabled && timing_changed(before, fields))?;
    Some(format!(
        "its time, {}, has passed, so it runs at once unless it has run already",
        job.in_zone(passed)
    ))
}

fn explain(fields: &Fields, context: &PreviewContext) -> Vec<(&'static str, String)> {
    let Ok(job) = Job::of(fields) else {
        return Vec::new();
    };
    let times = std::iter::successors(job.next_after(context.now), |time| job.next_after(*time));
    let shown = job.max_runs.unwrap_or(3).min(3) as usize
        * usize::from(job.enabled && !fields.text("schedule").is_empty());
    vec![
        ("when", job.schedule_in_words()),
        (
            "next",
            times
                .take(shown)
                .map(|time| job.in_zone(time))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        (
            "runs",
            format!(
                "{} in {}",
                context.config.job_command(),
                origin::tilde(&context.origin.folder)
            ),
        ),
    ]
}
