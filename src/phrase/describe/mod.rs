//! A schedule in English. What a phrase can produce is described in words that read back as the same repeat.

mod rule;
mod working;

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, Weekday};

use crate::base::english::{self, ClockFormat, count, list};
use crate::holidays::{Whose, Workdays};
use crate::phrase::tree::WORKDAYS;
use crate::schedule::{
    AfterDone, Exception, Frequency, Moment, Move, Repeat, Rule, Schedule, Series, Times, Until, Walls, time_at,
};
use crate::zone::{self, DAY, Instant, Zone};

/// Dates beyond this many are counted and not listed.
const LISTED: usize = 12;

pub fn describe(schedule: &Schedule, zone: &Zone, now: Instant, clock_format: ClockFormat) -> String {
    let mut text = describe_without_suffixes(schedule, zone, now, clock_format, None);
    text.extend(schedule.zone.as_deref().map(|name| format!(" ({})", zone::label(name))));
    text.extend(schedule.region().map(|code| format!(" (holidays: {code})")));
    text
}

/// Without its zone and region. The words of a `new_start` take the place of its own.
pub(super) fn describe_without_suffixes(
    schedule: &Schedule,
    zone: &Zone,
    now: Instant,
    clock_format: ClockFormat,
    new_start: Option<&str>,
) -> String {
    let words = Words { schedule, clock_format, zone, now, new_start: new_start.map(|start| format!(", {start}")) };
    match &schedule.repeat {
        Repeat::Never(due) if schedule.extra.is_empty() => format!("once on {}", words.wall(due.wall(zone))),
        Repeat::Never(_) => format!("on {}", words.moments(schedule.singles())),
        Repeat::AfterDone(due, repeat) => {
            words.after_done(*due, *repeat) + words.new_start.as_deref().unwrap_or_default()
        }
        Repeat::NoDate => "no date".into(),
        Repeat::Series(all) => {
            let text = words.all_series(all) + &words.single_times();
            match schedule.workdays().map(Workdays::whose) {
                Some(Whose::Banks) => text.replace("working day", "business day"),
                _ => text,
            }
        }
    }
}

struct Words<'a> {
    schedule: &'a Schedule,
    clock_format: ClockFormat,
    zone: &'a Zone,
    now: Instant,
    new_start: Option<String>,
}

impl Words<'_> {
    fn wall(&self, wall: NaiveDateTime) -> String {
        format!("{} at {}", english::date(wall.date()), self.clock_format.time(wall.time()))
    }

    fn moments(&self, moments: impl IntoIterator<Item = Moment>) -> String {
        few(moments.into_iter().map(|moment| self.wall(moment.wall(self.zone))).collect(), "time")
    }

    fn after_done(&self, due: Moment, AfterDone { length, weekdays, left }: AfterDone) -> String {
        let mut text = format!("{} after done", length.english());
        if !weekdays.is_empty() {
            let days: Vec<Weekday> = weekdays.iter(Weekday::Mon).collect();
            let named =
                if days == WORKDAYS { "weekday".into() } else { list(days.into_iter().map(english::weekday), "or") };
            text += &format!(" on a {named}");
        }
        if length.seconds == 0 {
            text += &format!(" at {}", self.clock_format.time(due.wall(self.zone).time()));
        }
        text.extend(left.map(|left| format!(", {} left", count(left, "time"))));
        text
    }

    /// Series with the same limits are listed before them. Otherwise each has its own, and "; and" keeps them apart.
    fn all_series(&self, all: &[Series]) -> String {
        if let [only] = all {
            return self.repeat(only) + &self.start(only) + &self.limits(only);
        }
        let limits: Vec<String> = all.iter().map(|series| self.limits(series)).collect();
        let is_simple = |series: &Series| {
            series.rule.frequency >= Frequency::Daily
                && series.rule.months.len() <= 6
                && series.rule.cycle.is_none()
                && series.rule.moved == all[0].rule.moved
                && !matches!(series.times, Some(Times::Window { .. }))
        };
        let is_alike = limits.iter().all(|each| *each == limits[0])
            && all.iter().all(|series| is_simple(series) && series.rule.count.is_none());
        match self.common_start(all).filter(|_| is_alike) {
            Some(start) => {
                all.iter().map(|series| self.repeat(series)).collect::<Vec<_>>().join(" and ") + &start + &limits[0]
            }
            None => {
                let each =
                    all.iter().zip(limits).map(|(series, limits)| self.repeat(series) + &self.start(series) + &limits);
                each.collect::<Vec<_>>().join("; and ")
            }
        }
    }

    fn repeat(&self, series: &Series) -> String {
        let rule = series.full_rule(self.zone);
        if rule.frequency < Frequency::Daily {
            return rule::within_the_day(&rule);
        }
        let days = working::days(&rule, series.shift);
        if let Some(Times::Window { from, to, minutes }) = series.times {
            let step =
                if minutes % 60 == 0 { rule::every(minutes / 60, "hour") } else { rule::every(minutes, "minute") };
            let window = format!("{step} from {} to {}", self.clock_format.time(from), self.clock_format.time(to));
            return if working::is_every_day(&rule, series.shift) && rule.cycle.is_none() {
                window
            } else {
                format!("{window}, {days}")
            };
        }
        let times = series.times_of_day(self.zone);
        let listed = match times[..] {
            [first, .., last] if times.len() > 24 => {
                format!(
                    "{} times from {} to {}",
                    times.len(),
                    self.clock_format.time(first),
                    self.clock_format.time(last)
                )
            }
            _ => list(times.iter().map(|time| self.clock_format.time(*time)), "and"),
        };
        let picked = !rule.positions.is_empty() && (rule.names_times() || rule::counted_days(&rule).is_none());
        format!("{days} at {listed}{}", if picked { rule::positions(&rule) } else { String::new() })
    }

    fn start(&self, series: &Series) -> String {
        if let Some(start) = &self.new_start {
            return start.clone();
        }
        if let Some(year) = self.schedule.since {
            return format!(", since {year}");
        }
        // A day that is moved only if need be is named as it is before that, since intervals count from there.
        let is_unmoved = series.rule.moved.is_some_and(Move::is_if_need_be);
        let anchor = if is_unmoved { series.anchor } else { series.start() }.wall(self.zone);
        // Where a cycle stands is known only from its first day.
        if let Some(cycle) = series.rule.cycle.filter(|cycle| cycle.counts.is_none() && cycle.from != anchor.date()) {
            let word = if cycle.from < self.zone.wall(self.now).date() { "since" } else { "starting" };
            return format!(", {word} {}", english::date(cycle.from));
        }
        if !self.starts_late(series) && series.rule.cycle.is_none_or(|cycle| cycle.counts.is_some()) {
            return String::new();
        }
        let mid_day = series.rule.frequency < Frequency::Daily || series.times_of_day(self.zone)[0] != anchor.time();
        format!(", starting {}", if mid_day { self.wall(anchor) } else { english::date(anchor.date()) })
    }

    /// The words for a start that gives each series its own anchor, if there is one.
    fn common_start(&self, all: &[Series]) -> Option<String> {
        if self.new_start.is_some() {
            return self.new_start.clone();
        }
        if !all.iter().any(|series| self.starts_late(series)) {
            return Some(String::new());
        }
        let day = self.schedule.anchor().wall(self.zone).date();
        let begins_as_it_does =
            |series: &Series| self.first_from(series, day.into()) == Some(series.start().wall(self.zone));
        all.iter().all(begins_as_it_does).then(|| format!(", starting {}", english::date(day)))
    }

    /// Whether the series begins later than the same words would if typed now without a start.
    fn starts_late(&self, series: &Series) -> bool {
        let (rule, wait) = (&series.rule, series.start().instant(self.zone) - self.now);
        if let Some(step) = rule.elapsed_step() {
            return wait > TimeDelta::zero() && wait != step;
        }
        let weekly = rule.frequency == Frequency::Weekly && series.times.is_none() && rule.weekdays.len() == 1;
        if wait <= TimeDelta::zero() || weekly && wait < DAY * 6 {
            return false;
        }
        let first = self.first_from(series, self.zone.wall(self.now) + zone::SECOND);
        first.is_some_and(|first| first < series.start().wall(self.zone))
    }

    /// The first time that a series would have if it ran every period and had no anchor.
    fn first_from(&self, series: &Series, from: NaiveDateTime) -> Option<NaiveDateTime> {
        let among = series.rule.among.or(series.rule.cycle.and_then(|cycle| cycle.counts));
        let every_period = Rule { interval: 1, cycle: None, among, ..series.full_rule(self.zone).into_owned() };
        let long_before = (from.date() - DAY * 730).and_time(series.anchor.wall(self.zone).time());
        Walls::shifted(&every_period, series.times.as_ref(), long_before, from, series.shift).next()
    }

    /// The end and the exceptions.
    fn limits(&self, series: &Series) -> String {
        let mut text = match series.rule.until {
            Some(Until::Day(day)) => format!(", until {}", english::date(day)),
            Some(Until::Moment(moment)) => format!(", until {}", self.wall(moment.wall(self.zone))),
            None => String::new(),
        };
        if let Some(times) = series.rule.count {
            text += &format!(", {} in all", count(times, "time"));
        }
        let (whole_dates, others): (Vec<_>, Vec<_>) = series
            .except
            .iter()
            .partition(|exception| exception.dates().is_some() && exception.seconds == Exception::ALL_DAY);
        let mut days = self.schedule.excluded_days.clone();
        for dates in whole_dates.into_iter().filter_map(Exception::dates) {
            days.extend(dates.start().iter_days().take_while(|day| day <= dates.end()));
        }
        let mut left_out: Vec<String> =
            others.into_iter().map(|exception| describe_exception(exception, self.clock_format)).collect();
        left_out.extend((!days.is_empty()).then(|| dates(days)));
        if !left_out.is_empty() {
            text += &format!(", except {}", left_out.join(", and not "));
        }
        text
    }

    /// The single times still to come that the series lack, or that are added to them.
    fn single_times(&self) -> String {
        let mut text = String::new();
        let also = if self.schedule.series().len() > 1 { "; also" } else { ", also" };
        for (lead, moments) in [(", except", &self.schedule.excluded), (also, &self.schedule.extra)] {
            let coming: Vec<Moment> =
                moments.iter().copied().filter(|moment| moment.instant(self.zone) > self.now).collect();
            if !coming.is_empty() {
                text += &format!("{lead} {}", self.moments(coming));
            }
        }
        text
    }
}

pub fn describe_exception(exception: &Exception, clock_format: ClockFormat) -> String {
    let days = match exception.dates() {
        Some(dates) => english::dates(*dates.start(), *dates.end()),
        None if exception.shift == 0 && exception.rule.moved.is_none() => rule::days_left_out(&exception.rule),
        None => working::days(&exception.rule, exception.shift),
    };
    let [first, last] = [exception.seconds.start(), exception.seconds.end()];
    let time = |seconds: u32| clock_format.time(time_at(seconds));
    let times = match last - first {
        _ if exception.seconds == Exception::ALL_DAY => String::new(),
        0 if *first >= 86_400 => format!("at {} at night", time(*first)),
        0 => format!("at {}", time(*first)),
        _ => format!("from {} to {}", time(*first), time(last - last % 60)),
    };
    format!("{days} {times}").trim().to_owned()
}

fn dates(days: BTreeSet<NaiveDate>) -> String {
    let days = Vec::from_iter(days);
    few(days.chunk_by(|a, b| *a + DAY == *b).map(|run| english::dates(run[0], run[run.len() - 1])).collect(), "date")
}

fn few(items: Vec<String>, noun: &str) -> String {
    match items.len() {
        ..=LISTED => list(items, "and"),
        all => format!("{} and {}", items[..2].join(", "), count(all - 2, &format!("more {noun}"))),
    }
}
