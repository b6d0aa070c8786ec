//! Reads and writes a rule as RRULE text. A part that is unknown, or that contradicts another, is refused.

use std::fmt;
use std::str::FromStr;

use chrono::{NaiveDate, NaiveDateTime, Weekday};

use super::{ByDay, Frequency, MAX_COUNT, Moment, Rule, Skip, Until, in_range};
use crate::base::english;
use crate::base::problem::{Problem, refuse};

const PARTS: [&str; 16] = [
    "FREQ",
    "INTERVAL",
    "COUNT",
    "UNTIL",
    "BYDAY",
    "BYMONTH",
    "BYWEEKNO",
    "BYYEARDAY",
    "BYMONTHDAY",
    "BYHOUR",
    "BYMINUTE",
    "BYSECOND",
    "BYSETPOS",
    "WKST",
    "RSCALE",
    "SKIP",
];

/// Starts the names of the parts that only nudj has. They are stored, and never imported or exported.
const OWN_PREFIX: &str = "X-NUDJ-";

const FREQUENCIES: [(&str, Frequency); 6] = [
    ("MINUTELY", Frequency::Minutely),
    ("HOURLY", Frequency::Hourly),
    ("DAILY", Frequency::Daily),
    ("WEEKLY", Frequency::Weekly),
    ("MONTHLY", Frequency::Monthly),
    ("YEARLY", Frequency::Yearly),
];

const DAYS: [(&str, Weekday); 7] = [
    ("MO", Weekday::Mon),
    ("TU", Weekday::Tue),
    ("WE", Weekday::Wed),
    ("TH", Weekday::Thu),
    ("FR", Weekday::Fri),
    ("SA", Weekday::Sat),
    ("SU", Weekday::Sun),
];

const SKIPS: [(&str, Skip); 3] = [("OMIT", Skip::Omit), ("BACKWARD", Skip::Backward), ("FORWARD", Skip::Forward)];

const MAX_INTERVAL: i32 = 1_000_000;

impl FromStr for Rule {
    type Err = Problem;

    /// Reads a rule as it is stored: an RRULE, and then nudj's own parts.
    fn from_str(text: &str) -> Result<Self, Problem> {
        let (standard, own) = text.split_at(text.find(OWN_PREFIX).unwrap_or(text.len()));
        let mut rule = Self::from_rrule(standard)?;
        for part in own.split_terminator(';') {
            match part.strip_prefix(OWN_PREFIX).and_then(|part| part.split_once('=')) {
                Some(("AMONG", kind)) if let Ok(kind) = kind.parse() => rule.among = Some(kind),
                Some(("CYCLE", cycle)) => rule.cycle = Some(cycle.parse()?),
                Some(("MOVE", moved)) => rule.moved = Some(moved.parse()?),
                _ => return Err(refuse(format!("\"{part}\" is not a part of a rule"))),
            }
        }
        Ok(rule)
    }
}

impl Rule {
    pub fn from_rrule(text: &str) -> Result<Self, Problem> {
        let mut rule = Rule::new(Frequency::Daily, 1);
        let mut seen = [false; PARTS.len()];
        let has_prefix = text.get(..6).is_some_and(|head| head.eq_ignore_ascii_case("RRULE:"));
        let mut start = if has_prefix { 6 } else { 0 };
        for part in text[start..].split(';') {
            if !part.trim().is_empty() {
                read_part(&mut rule, part, &mut seen)
                    .map_err(|problem| problem.mark(text, start..start + part.len()))?;
            }
            start += part.len() + 1;
        }
        let [has_frequency, ..] = seen;
        if !has_frequency {
            return Err(refuse("the rule has no FREQ").hint("a rule looks like FREQ=WEEKLY;BYDAY=MO,FR"));
        }
        check_combination(&rule)?;
        Ok(rule)
    }
}

fn read_part(rule: &mut Rule, part: &str, seen: &mut [bool; PARTS.len()]) -> Result<(), Problem> {
    let (name, value) = part.split_once('=').unwrap_or((part, ""));
    let name = name.trim();
    let value = value.trim();
    let Some(index) = PARTS.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
        let hint = match english::nearest(name, PARTS) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the parts are {}", english::list(PARTS, "and")),
        };
        return Err(refuse(format!("unknown rule part \"{name}\"")).hint(hint));
    };
    let name = PARTS[index];
    if std::mem::replace(&mut seen[index], true) {
        return Err(refuse(format!("{name} is given twice")).hint("separate several values with commas"));
    }
    match name {
        "FREQ" if value.eq_ignore_ascii_case("SECONDLY") => {
            return Err(refuse("reminders repeat at most once a minute").hint("use FREQ=MINUTELY"));
        }
        "FREQ" => rule.frequency = choice(name, value, &FREQUENCIES)?,
        "INTERVAL" => rule.interval = number(name, value, 1, MAX_INTERVAL)? as u32,
        "COUNT" => rule.count = Some(number(name, value, 1, MAX_COUNT as i32)? as u32),
        "UNTIL" => rule.until = Some(until(value)?),
        "BYDAY" => rule.weekdays = by_days(value)?,
        "BYMONTH" => rule.months = numbers(name, value, 1, 12)?,
        "BYWEEKNO" => rule.weeks = numbers(name, value, -53, 53)?,
        "BYYEARDAY" => rule.year_days = numbers(name, value, -366, 366)?,
        "BYMONTHDAY" => rule.month_days = numbers(name, value, -31, 31)?,
        "BYHOUR" => rule.hours = numbers(name, value, 0, 23)?,
        "BYMINUTE" => rule.minutes = numbers(name, value, 0, 59)?,
        "BYSECOND" => rule.seconds = numbers(name, value, 0, 59)?,
        "BYSETPOS" => rule.positions = numbers(name, value, -366, 366)?,
        "WKST" => rule.week_start = choice(name, value, &DAYS)?,
        "RSCALE" => choice(name, value, &[("GREGORIAN", ())])?,
        _ => rule.skip = choice(name, value, &SKIPS)?,
    }
    Ok(())
}

fn choice<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
    if let Some((_, choice)) = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)) {
        return Ok(*choice);
    }
    let words = english::list(choices.iter().map(|(word, _)| word), "or");
    Err(refuse(format!("{name} cannot be \"{value}\"")).hint(format!("use {words}")))
}

fn word<T: PartialEq>(choices: &[(&'static str, T)], choice: T) -> &'static str {
    choices.iter().find(|(_, each)| *each == choice).map_or("", |(word, _)| word)
}

/// A range that reaches below zero counts from either end, so zero is not in it.
fn number(name: &str, value: &str, min: i32, max: i32) -> Result<i32, Problem> {
    if let Ok(number) = value.trim().parse()
        && (min..=max).contains(&number)
        && (number != 0 || min == 0)
    {
        return Ok(number);
    }
    let range = if min < 0 { format!("1 to {max}, or -1 to {min} from the end") } else { format!("{min} to {max}") };
    Err(refuse(format!("{name} cannot be \"{value}\"")).hint(format!("use a number from {range}")))
}

fn numbers(name: &str, value: &str, min: i32, max: i32) -> Result<Vec<i32>, Problem> {
    let mut list = value.split(',').map(|item| number(name, item, min, max)).collect::<Result<Vec<_>, _>>()?;
    list.sort_by_key(|n| (*n < 0, *n));
    list.dedup();
    Ok(list)
}

fn by_days(value: &str) -> Result<Vec<ByDay>, Problem> {
    let mut days = Vec::new();
    for item in value.split(',').map(str::trim) {
        let (nth, day) = item.split_at(item.find(char::is_alphabetic).unwrap_or(0));
        let nth = if nth.is_empty() { None } else { Some(number("the number in BYDAY", nth, -53, 53)?) };
        let by = ByDay { nth, day: choice("BYDAY", day, &DAYS)? };
        if !days.contains(&by) {
            days.push(by);
        }
    }
    Ok(days)
}

fn until(value: &str) -> Result<Until, Problem> {
    if value.len() == 8
        && let Ok(day) = NaiveDate::parse_from_str(value, "%Y%m%d")
        && in_range(&day)
    {
        return Ok(Until::Day(day));
    }
    let upper = value.to_ascii_uppercase();
    if let Ok(utc) = NaiveDateTime::parse_from_str(&upper, "%Y%m%dT%H%M%SZ")
        && in_range(&utc)
    {
        return Ok(Until::Moment(Moment::Instant(utc.and_utc())));
    }
    if let Ok(wall) = NaiveDateTime::parse_from_str(&upper, "%Y%m%dT%H%M%S")
        && in_range(&wall)
    {
        return Ok(Until::Moment(Moment::Wall(wall)));
    }
    Err(refuse(format!("UNTIL cannot be \"{value}\"")).hint("write it like 20270131 or 20270131T170000Z"))
}

/// Refuses the combinations of parts that RFC 5545 section 3.3.10 forbids.
fn check_combination(rule: &Rule) -> Result<(), Problem> {
    use Frequency::{Daily, Monthly, Weekly, Yearly};
    let numbered = rule.weekdays.iter().any(|by| by.nth.is_some());
    let (cause, hint) = if numbered && rule.frequency < Monthly {
        ("a numbered BYDAY needs FREQ=MONTHLY or FREQ=YEARLY", "for every second week use FREQ=WEEKLY;INTERVAL=2")
    } else if numbered && !rule.weeks.is_empty() {
        ("a numbered BYDAY cannot go with BYWEEKNO", "leave out the number")
    } else if !rule.weeks.is_empty() && rule.frequency != Yearly {
        ("BYWEEKNO needs FREQ=YEARLY", "use FREQ=YEARLY")
    } else if !rule.year_days.is_empty() && matches!(rule.frequency, Daily | Weekly | Monthly) {
        ("BYYEARDAY cannot go with a daily, weekly or monthly rule", "use FREQ=YEARLY")
    } else if !rule.month_days.is_empty() && rule.frequency == Weekly {
        ("BYMONTHDAY cannot go with FREQ=WEEKLY", "use FREQ=MONTHLY")
    } else {
        return Ok(());
    };
    Err(refuse(cause).hint(hint))
}

impl fmt::Display for ByDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(nth) = self.nth {
            write!(f, "{nth}")?;
        }
        f.write_str(word(&DAYS, self.day))
    }
}

/// A moment in iCalendar's form, `20270115T170000`, with a `Z` when it is an instant.
pub fn ical_time(moment: Moment) -> String {
    let mut text = moment.to_string();
    text.retain(|c| c != '-' && c != ':');
    text
}

fn write_list(f: &mut fmt::Formatter<'_>, name: &str, items: &[impl fmt::Display]) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        if index == 0 { write!(f, ";{name}={item}")? } else { write!(f, ",{item}")? }
    }
    Ok(())
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FREQ={}", word(&FREQUENCIES, self.frequency))?;
        if self.interval != 1 {
            write!(f, ";INTERVAL={}", self.interval)?;
        }
        write_list(f, "COUNT", self.count.as_slice())?;
        match self.until {
            Some(Until::Day(day)) => write!(f, ";UNTIL={}", day.format("%Y%m%d"))?,
            Some(Until::Moment(moment)) => write!(f, ";UNTIL={}", ical_time(moment))?,
            None => {}
        }
        write_list(f, "BYMONTH", &self.months)?;
        write_list(f, "BYWEEKNO", &self.weeks)?;
        write_list(f, "BYYEARDAY", &self.year_days)?;
        write_list(f, "BYMONTHDAY", &self.month_days)?;
        write_list(f, "BYDAY", &self.weekdays)?;
        write_list(f, "BYHOUR", &self.hours)?;
        write_list(f, "BYMINUTE", &self.minutes)?;
        write_list(f, "BYSECOND", &self.seconds)?;
        write_list(f, "BYSETPOS", &self.positions)?;
        if self.week_start != Weekday::Mon {
            write!(f, ";WKST={}", word(&DAYS, self.week_start))?;
        }
        if self.skip != Skip::Omit {
            write!(f, ";RSCALE=GREGORIAN;SKIP={}", word(&SKIPS, self.skip))?;
        }
        if let Some(kind) = self.among {
            write!(f, ";{OWN_PREFIX}AMONG={kind}")?;
        }
        if let Some(cycle) = self.cycle {
            write!(f, ";{OWN_PREFIX}CYCLE={cycle}")?;
        }
        if let Some(moved) = self.moved {
            write!(f, ";{OWN_PREFIX}MOVE={moved}")?;
        }
        Ok(())
    }
}

serde_plain::derive_serialize_from_display!(Rule);
serde_plain::derive_deserialize_from_fromstr!(Rule, "an RRULE");
