//! Times as the store keeps them and as people write and read them.

use anyhow::{Result, anyhow};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};

/// The present to the millisecond, which is what the store keeps.
pub fn now() -> Timestamp {
    from_millis(Timestamp::now().as_millisecond())
}

pub fn from_millis(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

/// Reads an RFC 3339 time, or a date with an optional time of day in `zone`.
pub fn parse(text: &str, zone: &TimeZone) -> Result<Timestamp> {
    text.parse::<Timestamp>()
        .or_else(|_| {
            Ok(text
                .parse::<DateTime>()?
                .to_zoned_datetime(zone.clone())?
                .timestamp())
        })
        .map_err(|_: jiff::Error| {
            anyhow!("`{text}` is not a time; write it like 2027-03-01T09:00:00Z")
        })
}

/// Reads a moment in the past: an age such as `3d`, `today`, `yesterday` or a date.
pub fn parse_past(text: &str) -> Result<Timestamp> {
    let now = ZonedDateTime::now();
    let moment = match text {
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        _ => text
            .parse::<Span>()
            .and_then(|age| now.checked_sub(age.abs())),
    };
    moment
        .map(|moment| moment.timestamp())
        .or_else(|_| parse(text, now.time_zone()))
        .map_err(|_| {
            anyhow!("`{text}` is not an age or a date; try 3d, 2w, 6mo, today or 2027-01-31")
        })
}

/// How long ago, in one short word such as `4m`.
pub fn age(then: Timestamp, now: Timestamp) -> String {
    match (now.as_second() - then.as_second()) / 60 {
        ..1 => "now".to_owned(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

pub fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}
