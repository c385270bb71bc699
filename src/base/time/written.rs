//! Dates as people and their note programs write them. One that could mean two days is refused.

use std::sync::LazyLock;

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::{Offset, TimeZone},
};
use regex::{Captures, Regex};

use crate::base::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DateError {
    #[error("could mean more than one day")]
    Ambiguous,
    #[error("is not a date")]
    Unreadable,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Words that stand between the parts of a date and add nothing to it.
const FILLERS: [&str; 15] = [
    "st", "nd", "rd", "th", "of", "the", "at", "on", "t", "年", "月", "日", "년", "월", "일",
];

/// Hours east of UTC. CST, IST and BST are left out, since each names several zones.
const ZONE_NAMES: [(&str, i8); 17] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("est", -5),
    ("edt", -4),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
    ("cet", 1),
    ("cest", 2),
    ("eet", 2),
    ("eest", 3),
    ("jst", 9),
    ("kst", 9),
];

/// A time of day, with any offset from UTC that follows it.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?<hour> [0-9]{1,2} )
        (?:
            : (?<minute> [0-9]{2} )
            (?: : (?<second> [0-9]{2} ) (?: [.,] (?<fraction> [0-9]{1,9} ) )? )?
            (?: \s* (?<half> [ap] ) \.? m \b \.? )?
          | \s* (?<half_after_hour> [ap] ) \.? m \b \.?
        )
        (?:
            \s* (?: utc | gmt )?
            (?<sign> [+-] ) (?<offset_hours> [0-9]{1,2} ) (?: :? (?<offset_minutes> [0-9]{2} ) )? \b
            # Some programs name the zone after its offset.
            (?: \s* \( [^)]* \) | \s+ [a-z]{2,4}t \b )?
        )?",
    )
});

static NUMBER_OR_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+|[\w&&[^0-9_]]+"));

/// A day written year first inside a longer name. Dots need two digits, so that a version is not a date.
static DAY_IN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?: ^ | [^0-9] )
        (?<day> (?: 19 | 20 ) [0-9]{2} (?: [-_][0-9]{1,2}[-_][0-9]{1,2} | \.[0-9]{2}\.[0-9]{2} ) )
        (?: [^0-9] | $ )
        | ^ (?<stamp> (?: 19 | 20 ) [0-9]{6} (?: [0-9]{4} | [0-9]{6} )? ) (?: [^0-9] | $ )",
    )
});

/// Reads a date with an optional time of day, which is in `zone` unless it names its own.
pub fn parse_written(text: &str, zone: &TimeZone) -> Result<Timestamp, DateError> {
    let text = text.trim();
    if let Ok(timestamp) = super::parse(text, zone) {
        return Ok(timestamp);
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return parse_digits(text, zone).ok_or(DateError::Unreadable);
    }
    let mut rest = text.to_lowercase();
    let mut time = Time::midnight();
    let mut own_offset = None;
    if let Some(clock) = CLOCK.captures(&rest) {
        time = time_of(&clock).ok_or(DateError::Unreadable)?;
        if clock.name("sign").is_some() {
            own_offset = Some(offset_of(&clock).ok_or(DateError::Unreadable)?);
        }
        rest = rest.replacen(&clock[0], " ", 1);
    }
    let parts = Parts::of(&rest)?;
    let zone = match own_offset.or(parts.named_offset) {
        Some(offset) => TimeZone::fixed(offset),
        None => zone.clone(),
    };
    match parts.date()?.to_datetime(time).to_zoned_datetime(zone) {
        Ok(zoned) => Ok(zoned.timestamp()),
        Err(_) => Err(DateError::Unreadable),
    }
}

/// The date in a file's name, such as `2014-04-21-spring-walk`, `202103041030 idea` or `March 4th, 2021`.
pub fn date_in_name(name: &str, zone: &TimeZone) -> Option<Timestamp> {
    if let Some(found) = DAY_IN_NAME.captures(name) {
        let date = found.name("day").or(found.name("stamp"))?;
        return parse_written(date.as_str(), zone).ok();
    }
    // Other numbers alone are more often an id or a version than a date.
    if !name.contains(char::is_alphabetic) && !name.contains('-') {
        return None;
    }
    parse_written(name, zone).ok()
}

fn parse_digits(digits: &str, zone: &TimeZone) -> Option<Timestamp> {
    let format = match digits.len() {
        // A Unix time from 2001 to 2030. A later one looks like a year, month, day and hour.
        10 | 13 if ("10".."19").contains(&digits) => {
            let millis = format!("{digits:0<13}").parse().ok()?;
            return Timestamp::from_millisecond(millis).ok();
        }
        12 => "%Y%m%d%H%M",
        14 => "%Y%m%d%H%M%S",
        _ => return None,
    };
    let civil = jiff::civil::DateTime::strptime(format, digits).ok()?;
    Some(civil.to_zoned_datetime(zone.clone()).ok()?.timestamp())
}

/// A group of one or two digits, or 0 where it was not written.
fn number_in(clock: &Captures, group: &str) -> Option<i8> {
    match clock.name(group) {
        Some(digits) => digits.as_str().parse().ok(),
        None => Some(0),
    }
}

fn time_of(clock: &Captures) -> Option<Time> {
    let mut hour = number_in(clock, "hour")?;
    let half = clock.name("half").or(clock.name("half_after_hour"));
    match half.map(|half| half.as_str()) {
        Some("a") if hour == 12 => hour = 0,
        Some("p") if hour < 12 => hour += 12,
        _ => {}
    }
    let fraction = clock.name("fraction").map_or("", |digits| digits.as_str());
    let nanoseconds = format!("{fraction:0<9}").parse().ok()?;
    let minute = number_in(clock, "minute")?;
    let second = number_in(clock, "second")?;
    Time::new(hour, minute, second, nanoseconds).ok()
}

fn offset_of(clock: &Captures) -> Option<Offset> {
    let hours = i32::from(number_in(clock, "offset_hours")?);
    let minutes = i32::from(number_in(clock, "offset_minutes")?);
    let offset = Offset::from_seconds(hours * 3600 + minutes * 60).ok()?;
    if &clock["sign"] == "-" {
        Some(offset.negate())
    } else {
        Some(offset)
    }
}

/// What a date says beside its time of day.
#[derive(Default)]
struct Parts<'a> {
    numbers: Vec<&'a str>,
    named_month: Option<i8>,
    named_offset: Option<Offset>,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Result<Self, DateError> {
        let mut parts = Self::default();
        for found in NUMBER_OR_WORD.find_iter(text) {
            let word = found.as_str();
            let is_short_for = |name: &&str| word.len() >= 3 && name.starts_with(word);
            if word.starts_with(|first: char| first.is_ascii_digit()) {
                parts.numbers.push(word);
            } else if let Some(index) = MONTHS.iter().position(is_short_for)
                && parts.named_month.is_none()
            {
                parts.named_month = Some(index as i8 + 1);
            } else if let Some((_, hours)) = ZONE_NAMES.iter().find(|(name, _)| *name == word) {
                parts.named_offset = Offset::from_hours(*hours).ok();
            } else if !WEEKDAYS.iter().any(is_short_for) && !FILLERS.contains(&word) {
                return Err(DateError::Unreadable);
            }
        }
        Ok(parts)
    }

    fn date(&self) -> Result<Date, DateError> {
        let is_year = |number: &str| number.len() == 4;
        match (self.named_month, &self.numbers[..]) {
            (Some(month), [year, day] | [day, year]) if is_year(year) => {
                date_of(year, month, small_number(day)?)
            }
            (None, [year, month, day]) if is_year(year) => {
                date_of(year, small_number(month)?, small_number(day)?)
            }
            (None, [first, second, year]) if is_year(year) => {
                let first = small_number(first)?;
                let second = small_number(second)?;
                match (date_of(year, first, second), date_of(year, second, first)) {
                    (Ok(one), Ok(other)) if one != other => Err(DateError::Ambiguous),
                    (month_first, day_first) => month_first.or(day_first),
                }
            }
            // A year of two digits could be the day.
            (Some(_), [_, _]) | (None, [_, _, _]) => Err(DateError::Ambiguous),
            _ => Err(DateError::Unreadable),
        }
    }
}

fn small_number(digits: &str) -> Result<i8, DateError> {
    digits.parse().map_err(|_| DateError::Unreadable)
}

fn date_of(year: &str, month: i8, day: i8) -> Result<Date, DateError> {
    let year = year.parse().map_err(|_| DateError::Unreadable)?;
    Date::new(year, month, day).map_err(|_| DateError::Unreadable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, DateError> {
        parse_written(text, &TimeZone::UTC).map(|time| time.to_string())
    }

    #[test]
    fn the_usual_spellings_of_a_day_are_read() {
        for text in [
            "2022-09-20",
            "2022/09/20",
            "2022.9.20",
            "20220920",
            "20.09.2022",
            "9/20/2022",
            "20 September 2022",
            "20-SEP-2022",
            "Sept. 20, 2022",
            "Tuesday, September 20th 2022",
            "the 20th of September, 2022",
            "2022-09-20 Tue",
            "2022年9月20日",
            "[[2022-09-20]]",
        ] {
            assert_eq!(read(text).as_deref(), Ok("2022-09-20T00:00:00Z"), "{text}");
        }
        assert_eq!(read("05/05/2022").as_deref(), Ok("2022-05-05T00:00:00Z"));
    }

    #[test]
    fn the_usual_spellings_of_a_moment_are_read() {
        for text in [
            "2019-05-06 14:00Z",
            "2019-05-06 16:00:00 +0200",
            "2019-05-06 19:30 +05:30",
            "2019-05-06 09:00:00.000 -5",
            "2019-05-06 16:00:00 +0200 CEST",
            "2019-05-06 14:00:00 UTC",
            "2019-5-6T14:00:00Z",
            "2019/5/6 14:00:00",
            "May 6, 2019 at 2:00 PM",
            "May 6 2019 2pm",
            "6 May 2019, 10:00 a.m. EDT",
            "Mon, 06 May 2019 14:00:00 GMT",
            "Mon May  6 07:00:00 PDT 2019",
            "Mon May 06 2019 16:00:00 GMT+0200 (Central European Summer Time)",
            "201905061400",
            "1557151200",
            "1557151200000",
        ] {
            assert_eq!(read(text).as_deref(), Ok("2019-05-06T14:00:00Z"), "{text}");
        }
    }

    #[test]
    fn a_doubtful_date_is_never_guessed() {
        for text in ["01/02/2024", "1.2.2024 10:00", "20/09/22", "5 May 21"] {
            assert_eq!(read(text), Err(DateError::Ambiguous), "{text}");
        }
        for text in [
            "",
            "soon",
            "March 2021",
            "2021",
            "2021-02-30",
            "2021-03-04 25:00",
            "2021-03-04 10:00 IST",
            "4 March to 5 April 2021",
            "2021030410",
        ] {
            assert_eq!(read(text), Err(DateError::Unreadable), "{text}");
        }
    }

    #[test]
    fn a_name_gives_its_date_but_not_its_other_numbers() {
        let in_name = |name| date_in_name(name, &TimeZone::UTC).map(|time| time.to_string());
        for name in [
            "2014-04-21-spring-walk",
            "2014-4-21-walk",
            "Standup 2014.04.21",
            "2014_04_21",
            "20140421 walk",
            "April 21st, 2014",
        ] {
            assert_eq!(
                in_name(name).as_deref(),
                Some("2014-04-21T00:00:00Z"),
                "{name}"
            );
        }
        for name in [
            "CVE-2021-44228",
            "release 2023.1.2",
            "2023.1.2",
            "1557151200",
            "12-notes",
        ] {
            assert_eq!(in_name(name), None, "{name}");
        }
    }
}
