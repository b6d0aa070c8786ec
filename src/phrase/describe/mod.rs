//! A schedule in English. What a phrase can produce is described in words that read back as the same repeat.

/// Formats onto the end of a `String` without allocating another, as `text += &format!(..)` would.
macro_rules! append {
    ($text:expr, $($format:tt)*) => {{
        // Writing to a `String` cannot fail.
        let _ = std::fmt::Write::write_fmt(&mut $text, format_args!($($format)*));
    }};
}
mod rule;
mod working;

pub(super) use rule::every;

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, Weekday};

use crate::base::english::{self, ClockFormat, count, list};
use crate::holidays::{Whose, Workdays};
use crate::phrase::tree::{WHOLE_DAY, WORKDAYS};
use crate::schedule::{
    AfterDone, Exception, Frequency, Moment, Move, Repeat, Rule, Schedule, Series, Times, Until, Walls, time_at,
};
use crate::zone::{self, DAY, Instant, Zone};

/// Dates beyond this many are counted and not listed.
const LISTED: usize = 12;

/// Describes a schedule, like "every Friday at 17:00, until 5 March 2027".
pub fn describe(schedule: &Schedule, zone: &Zone, now: Instant, clock_format: ClockFormat) -> String {
    let mut text = Describer { schedule, clock_format, zone, now }.whole();
    if let Some(name) = &schedule.zone {
        append!(text, " ({})", zone::label(name));
    }
    if let Some(code) = schedule.region() {
        append!(text, " (holidays: {code})");
    }
    text
}

struct Describer<'a> {
    schedule: &'a Schedule,
    clock_format: ClockFormat,
    zone: &'a Zone,
    now: Instant,
}

impl Describer<'_> {
    /// Describes the schedule without its zone and region.
    fn whole(&self) -> String {
        let schedule = self.schedule;
        match &schedule.repeat {
            Repeat::Never(due) if schedule.extra.is_empty() => format!("once on {}", self.wall(due.wall(self.zone))),
            Repeat::Never(_) => format!("on {}", self.moments(schedule.singles())),
            Repeat::AfterDone(due, repeat) => self.after_done(*due, *repeat),
            Repeat::NoDate => "no date".into(),
            Repeat::Series(all) => {
                let text = self.all_series(all) + &self.single_times();
                match schedule.workdays().map(Workdays::whose) {
                    Some(Whose::Banks) => text.replace("working day", "business day"),
                    _ => text,
                }
            }
        }
    }

    fn wall(&self, wall: NaiveDateTime) -> String {
        format!("{} at {}", english::date(wall.date()), self.clock_format.time(wall.time()))
    }

    fn moments(&self, moments: impl IntoIterator<Item = Moment>) -> String {
        short_list(moments.into_iter().map(|moment| self.wall(moment.wall(self.zone))).collect(), "time")
    }

    fn after_done(&self, due: Moment, AfterDone { length, weekdays, left }: AfterDone) -> String {
        let mut text = format!("{} after done", length.english());
        if weekdays.iter(Weekday::Mon).eq(WORKDAYS) {
            text += " on a weekday";
        } else if !weekdays.is_empty() {
            append!(text, " on a {}", list(weekdays.iter(Weekday::Mon).map(english::weekday), "or"));
        }
        if length.seconds == 0 {
            append!(text, " at {}", self.clock_format.time(due.wall(self.zone).time()));
        }
        if let Some(left) = left {
            append!(text, ", {} left", count(left, "time"));
        }
        text
    }

    /// Simple series that share a start and limits are joined by "and", with those said once at the end. Otherwise each
    /// series has its own, and "; and" keeps them apart.
    fn all_series(&self, all: &[Series]) -> String {
        if let [only] = all {
            return self.repeat(only) + &self.start(only) + &self.limits(only);
        }
        let limits: Vec<String> = all.iter().map(|series| self.limits(series)).collect();
        let are_alike =
            limits.iter().all(|each| *each == limits[0]) && all.iter().all(|series| can_share_limits(series, &all[0]));
        if are_alike && let Some(start) = self.common_start(all) {
            let repeats: Vec<String> = all.iter().map(|series| self.repeat(series)).collect();
            return repeats.join(" and ") + &start + &limits[0];
        }
        let mut texts = Vec::with_capacity(all.len());
        for (series, limits) in all.iter().zip(&limits) {
            texts.push(self.repeat(series) + &self.start(series) + limits);
        }
        texts.join("; and ")
    }

    /// Describes the days and times of a series, like "every Friday at 17:00".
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
        let mut text = days + " at ";
        match times[..] {
            [first, .., last] if times.len() > 24 => {
                let first = self.clock_format.time(first);
                let last = self.clock_format.time(last);
                append!(text, "{} times from {first} to {last}", times.len());
            }
            _ => text += &list(times.iter().map(|time| self.clock_format.time(*time)), "and"),
        }
        // Positions that count days, as in "the last weekday", have been described with the days.
        if !rule.positions.is_empty() && (rule.names_times() || rule::counted_days(&rule).is_none()) {
            text += &rule::positions(&rule);
        }
        text
    }

    /// Describes the start of a series, or returns nothing if the repeat alone would give the same start.
    fn start(&self, series: &Series) -> String {
        if let Some(year) = self.schedule.since {
            return format!(", since {year}");
        }
        // With "or the next working day", the start is named as it is before the move, because intervals count from
        // there.
        let is_unmoved = series.rule.moved.is_some_and(Move::is_if_need_be);
        let anchor = if is_unmoved { series.anchor } else { series.start() }.wall(self.zone);
        // Days on and days off cannot be told apart without the cycle's first day, so that is always given.
        let on_and_off = series.rule.cycle.filter(|cycle| cycle.counts.is_none());
        if let Some(cycle) = on_and_off
            && cycle.from != anchor.date()
        {
            let word = if cycle.from < self.zone.wall(self.now).date() { "since" } else { "starting" };
            let mut text = format!(", {word} {}", english::date(cycle.from));
            // An edit can give a cycle another time of day from some day on.
            let unanchored = Series { anchor: Moment::Wall(cycle.from.and_time(anchor.time())), ..series.clone() };
            let first = unanchored.walls(self.zone, self.zone.wall(self.now) + zone::SECOND).next();
            if first.is_some_and(|first| first < anchor) {
                append!(text, ", from {}", english::date(anchor.date()));
            }
            return text;
        }
        if on_and_off.is_none() && !self.starts_late(series) {
            return String::new();
        }
        let mid_day = series.rule.frequency < Frequency::Daily || series.times_of_day(self.zone)[0] != anchor.time();
        format!(", starting {}", if mid_day { self.wall(anchor) } else { english::date(anchor.date()) })
    }

    /// Describes one start from which every series would begin as it does. Returns `None` if there is no such day.
    fn common_start(&self, all: &[Series]) -> Option<String> {
        if !all.iter().any(|series| self.starts_late(series)) {
            return Some(String::new());
        }
        let day = self.schedule.anchor().wall(self.zone).date();
        for series in all {
            if self.first_from(series, day.into()) != Some(series.start().wall(self.zone)) {
                return None;
            }
        }
        Some(format!(", starting {}", english::date(day)))
    }

    /// Whether the series begins later than the same words would if typed now without a start.
    fn starts_late(&self, series: &Series) -> bool {
        let rule = &series.rule;
        let wait = series.start().instant(self.zone) - self.now;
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

    /// Describes the end and the exceptions of a series.
    fn limits(&self, series: &Series) -> String {
        let mut text = match series.rule.until {
            Some(Until::Day(day)) => format!(", until {}", english::date(day)),
            Some(Until::Moment(moment)) => format!(", until {}", self.wall(moment.wall(self.zone))),
            None => String::new(),
        };
        if let Some(times) = series.rule.count {
            append!(text, ", {} in all", count(times, "time"));
        }
        // Whole dates are gathered into one list, which comes after the other exceptions.
        let mut days = self.schedule.excluded_days.clone();
        let mut lead = ", except";
        for exception in &series.except {
            if exception.seconds == Exception::ALL_DAY
                && let Some(dates) = exception.dates()
            {
                days.extend(dates.start().iter_days().take_while(|day| day <= dates.end()));
            } else {
                append!(text, "{lead} {}", describe_exception(exception, self.clock_format));
                lead = ", and not";
            }
        }
        if !days.is_empty() {
            append!(text, "{lead} {}", date_ranges(days));
        }
        text
    }

    /// Describes the single times still to come that are taken out of the series, or added to them.
    fn single_times(&self) -> String {
        let mut text = String::new();
        let also = if self.schedule.series().len() > 1 { "; also" } else { ", also" };
        for (lead, moments) in [(", except", &self.schedule.excluded), (also, &self.schedule.extra)] {
            let mut coming = moments.iter().filter(|moment| moment.instant(self.zone) > self.now).peekable();
            if coming.peek().is_some() {
                append!(text, "{lead} {}", self.moments(coming.copied()));
            }
        }
        text
    }
}

/// Whether a series is simple enough to be listed with `first` before one start and end, and still be read back.
fn can_share_limits(series: &Series, first: &Series) -> bool {
    series.rule.frequency >= Frequency::Daily
        && series.rule.months.len() <= 6
        && series.rule.cycle.is_none()
        && series.rule.count.is_none()
        && series.rule.moved == first.rule.moved
        && !matches!(series.times, Some(Times::Window { .. }))
}

/// Describes what an exception leaves out, in the words that follow "except".
pub(super) fn describe_exception(exception: &Exception, clock_format: ClockFormat) -> String {
    let days = match exception.dates() {
        Some(dates) => english::dates(*dates.start(), *dates.end()),
        None if exception.shift == 0 && exception.rule.moved.is_none() => rule::days_left_out(&exception.rule),
        None => working::days(&exception.rule, exception.shift),
    };
    let first = *exception.seconds.start();
    let last = *exception.seconds.end();
    let time = |seconds: u32| clock_format.time(time_at(seconds));
    let times = match last - first {
        _ if exception.seconds == Exception::ALL_DAY => String::new(),
        0 if first >= WHOLE_DAY => format!("at {} at night", time(first)),
        0 => format!("at {}", time(first)),
        _ => format!("from {} to {}", time(first), time(last - last % 60)),
    };
    format!("{days} {times}").trim().to_owned()
}

/// Lists days, with those that follow each other as one range.
fn date_ranges(days: BTreeSet<NaiveDate>) -> String {
    let days = Vec::from_iter(days);
    let mut ranges = Vec::new();
    for run in days.chunk_by(|a, b| *a + DAY == *b) {
        ranges.push(english::dates(run[0], run[run.len() - 1]));
    }
    short_list(ranges, "date")
}

/// Lists all the items, or only the first two and the number of the others if there are many.
fn short_list(items: Vec<String>, noun: &str) -> String {
    match items.len() {
        ..=LISTED => list(items, "and"),
        all => format!("{} and {}", items[..2].join(", "), count(all - 2, &format!("more {noun}"))),
    }
}
