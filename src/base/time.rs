//! Times as the store keeps them and as people write and read them.

mod written;

use anyhow::{Result, bail};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};

pub use self::written::{DateError, date_in_name, parse_written};

/// The present to the millisecond, which is what the store keeps.
pub fn now() -> Timestamp {
    from_millis(Timestamp::now().as_millisecond())
}

pub fn from_millis(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

/// Reads an RFC 3339 time, or a date with an optional time of day in `zone`.
pub fn parse(text: &str, zone: &TimeZone) -> Result<Timestamp> {
    if let Ok(timestamp) = text.parse() {
        return Ok(timestamp);
    }
    if let Ok(civil) = text.parse::<DateTime>()
        && let Ok(zoned) = civil.to_zoned_datetime(zone.clone())
    {
        return Ok(zoned.timestamp());
    }
    bail!("`{text}` is not a time; write it like 2027-03-01T09:00:00Z")
}

/// Reads a moment in the past: an age such as `3d`, `today`, `yesterday` or a date.
pub fn parse_past(text: &str) -> Result<Timestamp> {
    let now = ZonedDateTime::now();
    if let Ok(moment) = before(&now, text) {
        return Ok(moment.timestamp());
    }
    match parse(text, now.time_zone()) {
        Ok(moment) => Ok(moment),
        Err(_) => bail!("`{text}` is not an age or a date; try 3d, 2w, 6mo, today or 2027-01-31"),
    }
}

fn before(now: &ZonedDateTime, age: &str) -> Result<ZonedDateTime, jiff::Error> {
    match age {
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday()?.start_of_day(),
        _ => now.checked_sub(age.parse::<Span>()?.abs()),
    }
}

/// How long ago, in one short word such as `4m`.
pub fn age(then: Timestamp, now: Timestamp) -> String {
    let minutes = (now.as_second() - then.as_second()) / 60;
    let hours = minutes / 60;
    if minutes < 1 {
        "now".to_owned()
    } else if hours < 1 {
        format!("{minutes}m")
    } else if hours < 24 {
        format!("{hours}h")
    } else {
        format!("{}d", hours / 24)
    }
}

pub fn local(time: Timestamp) -> String {
    in_zone(time, TimeZone::system())
}

/// Finding the zone takes about a millisecond, once in a process.
pub fn load_local_zone() {
    TimeZone::system();
}

pub fn in_zone(time: Timestamp, zone: TimeZone) -> String {
    time.to_zoned_datetime(zone)
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}
