//! A schedule in English. What a phrase can produce is described in words that read back as the same repeat.

use chrono::{NaiveDateTime, Weekday};

use super::parts::{WEEKEND, WORKDAYS};
use super::words::ordinal_word;
use crate::base::english::{self, Dial, count, list};
use crate::schedule::{ByDay, Frequency, Moment, Repeat, Rule, Schedule, Skip, Times, Until, Walls};
use crate::zone::{self, DAY, Instant, Zone};

/// Dates beyond this many are counted and not listed.
const LISTED: usize = 12;

pub fn describe(schedule: &Schedule, zone: &Zone, now: Instant, dial: Dial) -> String {
    let anchor = schedule.anchor.wall(zone);
    let words = Words { dial, zone };
    let mut text = match &schedule.repeat {
        Repeat::Never if schedule.extra.is_empty() => format!("once on {}", words.wall(anchor)),
        Repeat::Never => format!("on {}", words.moments([&schedule.anchor].into_iter().chain(&schedule.extra))),
        Repeat::AfterDone(span) if span.seconds > 0 => format!("{} after done", span.english()),
        Repeat::AfterDone(span) => format!("{} after done at {}", span.english(), dial.time(anchor.time())),
        Repeat::Rule { rule, times } => {
            let rule = rule.with_days_of(anchor.date());
            words.repeat(schedule, &rule, times.as_ref()) + &words.bounds(schedule, &rule, now)
        }
    };
    if let Some(name) = &schedule.zone {
        text = format!("{text} ({})", zone::label(name));
    }
    text
}

struct Words<'a> {
    dial: Dial,
    zone: &'a Zone,
}

impl Words<'_> {
    fn wall(&self, wall: NaiveDateTime) -> String {
        format!("{} at {}", english::date(wall.date()), self.dial.time(wall.time()))
    }

    fn moments<'m>(&self, moments: impl IntoIterator<Item = &'m Moment>) -> String {
        few(moments.into_iter().map(|moment| self.wall(moment.wall(self.zone))).collect(), "time")
    }

    fn repeat(&self, schedule: &Schedule, rule: &Rule, times: Option<&Times>) -> String {
        if rule.frequency < Frequency::Daily {
            return within_the_day(rule);
        }
        let days = days(rule) + short_months(rule);
        if let Some(Times::Window { from, to, minutes }) = times {
            let step = if minutes % 60 == 0 { every(minutes / 60, "hour") } else { every(*minutes, "minute") };
            let window = format!("{step} from {} to {}", self.dial.time(*from), self.dial.time(*to));
            return match days.as_str() {
                "every day" => window,
                _ => format!("{window}, {days}"),
            };
        }
        let times = schedule.times_of_day(self.zone);
        let listed = match times[..] {
            [first, .., last] if times.len() > 24 => {
                format!("{} times from {} to {}", times.len(), self.dial.time(first), self.dial.time(last))
            }
            _ => list(times.iter().map(|time| self.dial.time(*time)), "and"),
        };
        let picked = !rule.positions.is_empty() && (rule.names_times() || counted_days(rule).is_none());
        format!("{days} at {listed}{}", if picked { positions(rule) } else { String::new() })
    }

    fn bounds(&self, schedule: &Schedule, rule: &Rule, now: Instant) -> String {
        let mut text = String::new();
        let anchor = schedule.anchor.wall(self.zone);
        if self.starts_late(schedule, rule, now) {
            let mid_day = rule.frequency < Frequency::Daily
                || schedule.times().is_some() && schedule.times_of_day(self.zone)[0] != anchor.time();
            text += &format!(", starting {}", if mid_day { self.wall(anchor) } else { english::date(anchor.date()) });
        }
        match rule.until {
            Some(Until::Day(day)) => text += &format!(", until {}", english::date(day)),
            Some(Until::Moment(moment)) => text += &format!(", until {}", self.wall(moment.wall(self.zone))),
            None => {}
        }
        if let Some(times) = rule.count {
            text += &format!(", {} in all", count(times, "time"));
        }
        if !schedule.excluded_days.is_empty() {
            let days = Vec::from_iter(schedule.excluded_days.iter().copied());
            let runs = days.chunk_by(|a, b| *a + DAY == *b).map(|run| english::dates(run[0], run[run.len() - 1]));
            text += &format!(", except {}", few(runs.collect(), "date"));
        }
        let coming = |moments: &'_ std::collections::BTreeSet<Moment>| -> Vec<Moment> {
            moments.iter().copied().filter(|moment| moment.instant(self.zone) > now).collect()
        };
        for (lead, moments) in [("except", coming(&schedule.excluded)), ("also", coming(&schedule.extra))] {
            if !moments.is_empty() {
                text += &format!(", {lead} {}", self.moments(&moments));
            }
        }
        text
    }

    /// Whether the series begins later than the same words would if typed now without a start.
    fn starts_late(&self, schedule: &Schedule, rule: &Rule, now: Instant) -> bool {
        let wait = schedule.anchor.instant(self.zone) - now;
        if let Some(step) = rule.elapsed_step() {
            return wait > chrono::TimeDelta::zero() && wait != step;
        }
        let weekly = rule.frequency == Frequency::Weekly && schedule.times().is_none() && rule.weekdays.len() == 1;
        if wait <= chrono::TimeDelta::zero() || weekly && wait < DAY * 6 {
            return false;
        }
        let (anchor, wall_now) = (schedule.anchor.wall(self.zone), self.zone.wall(now));
        let every_period = Rule { interval: 1, ..rule.clone() };
        let yesterday = (wall_now.date() - DAY).and_time(anchor.time());
        Walls::new(&every_period, schedule.times(), yesterday, wall_now)
            .find(|wall| *wall > wall_now)
            .is_some_and(|first| first < anchor)
    }
}

fn few(items: Vec<String>, noun: &str) -> String {
    match items.len() {
        ..=LISTED => list(items, "and"),
        all => format!("{} and {}", items[..2].join(", "), count(all - 2, &format!("more {noun}"))),
    }
}

fn every(interval: u32, unit: &str) -> String {
    if interval == 1 { format!("every {unit}") } else { format!("every {interval} {unit}s") }
}

/// A rule in minutes or hours.
fn within_the_day(rule: &Rule) -> String {
    let hourly = rule.frequency == Frequency::Hourly;
    let mut text = every(rule.interval, if hourly { "hour" } else { "minute" });
    if !rule.minutes.is_empty() {
        text += &format!(" at {}", list(rule.minutes.iter().map(|minute| format!(":{minute:02}")), "and"));
    }
    if !rule.seconds.is_empty() {
        text += &format!(" at second {}", list(&rule.seconds, "and"));
    }
    if !rule.hours.is_empty() {
        let runs = rule.hours.chunk_by(|a, b| a + 1 == *b);
        text += &format!(
            " {}",
            list(runs.map(|run| format!("from {:02}:00 to {:02}:59", run[0], run[run.len() - 1])), "and")
        );
    }
    text += &limits(rule);
    if !rule.positions.is_empty() {
        text += &positions(rule);
    }
    text
}

/// Which days a rule that goes by days picks.
fn days(rule: &Rule) -> String {
    let plain: Vec<Weekday> = rule.weekdays.iter().map(|by| by.day).collect();
    match rule.frequency {
        Frequency::Weekly if rule.interval == 1 && plain == WORKDAYS => format!("every weekday{}", in_months(rule)),
        Frequency::Weekly if rule.interval == 1 => format!("every {}{}", weekdays(&plain), in_months(rule)),
        Frequency::Weekly => every(rule.interval, "week") + &limits(rule),
        Frequency::Monthly if rule.interval > 1 || !(1..=6).contains(&rule.months.len()) => {
            format!("{} on {}{}", every(rule.interval, "month"), within_a_month(rule), in_months(rule))
        }
        Frequency::Monthly | Frequency::Yearly => {
            let (months, years) = (months(&rule.months), every(rule.interval, "year"));
            let only_days = rule.weekdays.is_empty() && rule.year_days.is_empty() && rule.weeks.is_empty();
            match (&rule.month_days[..], rule.months.len()) {
                ([day @ 1..=31], 1) if only_days => format!("{years} on {day} {months}"),
                (_, 1..) => format!("{years} on {} of {months}", within_a_month(rule)),
                ([], 0) => format!("{years} on {}", within_a_month(rule)),
                (_, 0) => format!("{years} on {} of each month", within_a_month(rule)),
            }
        }
        _ => every(rule.interval, "day") + &limits(rule),
    }
}

/// The parts that only narrow a rule.
fn limits(rule: &Rule) -> String {
    let named = !(rule.weekdays.is_empty() && rule.month_days.is_empty() && rule.year_days.is_empty());
    format!("{}{}", if named { format!(" on {}", within_a_month(rule)) } else { String::new() }, in_months(rule))
}

fn in_months(rule: &Rule) -> String {
    match rule.months.len() {
        0 | 12 => String::new(),
        ..=6 => format!(" in {}", months(&rule.months)),
        _ => {
            format!(" except in {}", months(&(1..=12).filter(|month| !rule.months.contains(month)).collect::<Vec<_>>()))
        }
    }
}

fn months(numbers: &[i32]) -> String {
    list(numbers.iter().map(|month| english::month(*month as u32)), "and")
}

fn weekdays(days: &[Weekday]) -> String {
    let unbroken = days.windows(2).all(|pair| pair[0].succ() == pair[1]);
    match days {
        [first, _, _, .., last] if unbroken => format!("{} to {}", english::weekday(*first), english::weekday(*last)),
        _ => list(days.iter().copied().map(english::weekday), "and"),
    }
}

/// "Weekday" or "weekend day", when BYSETPOS counts those within a month.
fn counted_days(rule: &Rule) -> Option<&'static str> {
    let by_month =
        rule.frequency == Frequency::Monthly || rule.frequency == Frequency::Yearly && rule.months.len() == 1;
    let alone = by_month
        && !rule.names_times()
        && rule.month_days.is_empty()
        && rule.year_days.is_empty()
        && rule.weeks.is_empty();
    let is = |days: &[Weekday]| {
        alone && !rule.positions.is_empty() && rule.weekdays.iter().copied().eq(days.iter().copied().map(ByDay::from))
    };
    [(&WORKDAYS[..], "weekday"), (&WEEKEND[..], "weekend day")]
        .into_iter()
        .find(|(days, _)| is(days))
        .map(|(_, noun)| noun)
}

fn within_a_month(rule: &Rule) -> String {
    if let Some(noun) = counted_days(rule) {
        return format!("the {} {noun}", list(rule.positions.iter().map(|n| nth(*n)), "and"));
    }
    let mut parts = Vec::new();
    let plain: Vec<Weekday> = rule.weekdays.iter().filter(|by| by.nth.is_none()).map(|by| by.day).collect();
    let mut named: Vec<String> = rule
        .weekdays
        .chunk_by(|a, b| a.day == b.day && a.nth.is_some() == b.nth.is_some())
        .filter(|same| same[0].nth.is_some())
        .map(|same| {
            format!(
                "the {} {}",
                list(same.iter().filter_map(|by| by.nth).map(nth), "and"),
                english::weekday(same[0].day)
            )
        })
        .collect();
    if !plain.is_empty() {
        named.push(if plain == WORKDAYS { "weekdays".into() } else { weekdays(&plain) });
    }
    if !named.is_empty() {
        parts.push(list(named, "and"));
    }
    let numbered =
        |days: &[i32]| list(days.iter().map(|day| if *day > 0 { english::ordinal(*day) } else { nth(*day) }), "and");
    if let Some(last) = rule.month_days.last() {
        parts.push(format!("the {}{}", numbered(&rule.month_days), if *last < 0 { " day" } else { "" }));
    }
    if !rule.year_days.is_empty() {
        parts.push(format!("the {} day of the year", numbered(&rule.year_days)));
    }
    if !rule.weeks.is_empty() {
        let days = if parts.is_empty() { "each day " } else { "" };
        parts.push(format!("{days}in the {} week", numbered(&rule.weeks)));
    }
    parts.join(" ")
}

fn short_months(rule: &Rule) -> &'static str {
    match rule.skip {
        Skip::Backward if rule.meets_short_months() => " (or the last day)",
        Skip::Forward if rule.meets_short_months() => " (or the next day there is)",
        _ => "",
    }
}

fn positions(rule: &Rule) -> String {
    let period = match rule.frequency {
        Frequency::Minutely => "minute",
        Frequency::Hourly => "hour",
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    };
    format!(", only the {} of these each {period}", list(rule.positions.iter().map(|n| nth(*n)), "and"))
}

/// `first`, `12th`, `last`, `second to last`.
fn nth(number: i32) -> String {
    let word = ordinal_word(number.abs()).map_or_else(|| english::ordinal(number.abs()), str::to_owned);
    match number {
        -1 => "last".into(),
        ..0 => format!("{word} to last"),
        _ => word,
    }
}
