//! The wall-clock times that a rule generates, before any zone, COUNT or UNTIL is applied.

use std::borrow::Cow;

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::days::{indexes, period_of, period_start, pick, select};
use super::{Frequency, Rule, Skip, Times, Until, in_range};
use crate::zone::SECOND;

/// The Gregorian calendar repeats after 400 years, so a search that long without a match will never find one.
const GREGORIAN_CYCLE: Days = Days::new(146_097);

/// The wall-clock times of a rule, in order. It holds one period (a day, week, month or year) at a time.
pub struct Walls<'a> {
    rule: Cow<'a, Rule>,
    /// It is added to each time as that is yielded. The fields below do not include it.
    shift: TimeDelta,
    /// Only later times are yielded.
    floor: NaiveDateTime,
    /// The search gives up at a period that starts after this day.
    horizon: NaiveDate,
    next_period: i64,
    /// How many periods apart the rule's periods are.
    stride: i64,
    /// Only a rule in minutes or hours has one.
    grid: Option<DayGrid>,
    /// Whether BYSETPOS picks among the days, with the times applied afterwards.
    positions_pick_days: bool,
    /// The present period consists of each of these days at each of `times`, which are seconds from midnight. The
    /// pairs are numbered and never listed, since there can be millions.
    days: Vec<NaiveDate>,
    times: Vec<u32>,
    /// The numbers of the pairs that BYSETPOS keeps, if it picks among the pairs.
    chosen: Option<Vec<usize>>,
    /// The next pair to yield.
    index: usize,
}

/// How a rule in minutes or hours fills a day. The day is cut into units of a minute or an hour.
struct DayGrid {
    /// The length of a unit.
    seconds: u32,
    /// The anchor's unit, counted from the start of the era.
    anchor: i64,
    /// For each unit of the day, whether the BY parts allow it and the interval can ever land on it.
    allowed: Vec<bool>,
    /// The times within a unit, in seconds from its start.
    within: Vec<u32>,
}

impl<'a> Walls<'a> {
    /// The times from `from` on, or from the anchor if that is later.
    pub fn new(rule: &'a Rule, times: Option<&Times>, anchor: NaiveDateTime, from: NaiveDateTime) -> Self {
        Self::shifted(rule, times, anchor, from, 0)
    }

    /// The start of each day that a rule picks, from `from` on.
    pub(super) fn midnights(rule: &'a Rule, anchor: NaiveDate, from: NaiveDate) -> Self {
        Self::new(rule, Some(&Times::List(vec![NaiveTime::MIN])), anchor.into(), from.into())
    }

    /// Like [`Self::new`], with each time shifted by some days. `anchor` and `from` already include the shift.
    pub fn shifted(
        rule: &'a Rule,
        times: Option<&Times>,
        anchor: NaiveDateTime,
        from: NaiveDateTime,
        days: i32,
    ) -> Self {
        let shift = TimeDelta::days(days.into());
        let from = from.max(rule.place(anchor.date()).and_time(anchor.time()));
        let anchor = anchor - shift;
        let from = from - shift;
        let rule = rule.with_days_of(anchor.date());
        let grid = (rule.frequency < Frequency::Daily).then(|| DayGrid::new(&rule, anchor));
        let offsets = match (times, &grid) {
            (_, Some(_)) => Vec::new(),
            (Some(times), None) => times.offsets(),
            (None, None) => time_offsets(&rule, anchor.time(), Frequency::Daily),
        };
        // SKIP=FORWARD and overnight windows reach into the day after their period.
        let spills = rule.skip == Skip::Forward || offsets.last().is_some_and(|last| *last >= 86_400);
        let mut first_day = from.date() - Days::new(spills.into());
        // An earlier day may be moved onto the first one.
        if let Some(moved) = rule.moved {
            first_day = *moved.sources(first_day + shift, &rule.workdays).start() - shift;
        }
        // The search starts at the first period from `wanted` on that is a whole number of strides from the anchor's.
        let wanted = period_of(&rule, first_day);
        let first = period_of(&rule, anchor.date());
        let stride = if grid.is_some() { 1 } else { rule.interval.into() };
        let earliest = if rule.skip == Skip::Forward { first } else { i64::MIN };
        Self {
            next_period: (wanted + (first - wanted).rem_euclid(stride)).max(earliest),
            floor: from - SECOND,
            horizon: from.date() + GREGORIAN_CYCLE,
            positions_pick_days: times.is_some() || !rule.is_standard(),
            days: Vec::new(),
            times: offsets,
            chosen: None,
            index: 0,
            rule,
            shift,
            stride,
            grid,
        }
    }

    /// Lets the search go on for another 400 years. The caller does this when it could use the last time, so that a
    /// rule whose times all fall in clock gaps still comes to an end.
    pub fn extend_horizon(&mut self) {
        self.horizon = self.floor.date() + GREGORIAN_CYCLE;
    }

    /// Passes over all times up to and including this one.
    pub fn skip_through(&mut self, wall: NaiveDateTime) {
        self.floor = self.floor.max(wall - self.shift);
        self.seek();
    }

    fn len(&self) -> usize {
        self.chosen.as_ref().map_or(self.days.len() * self.times.len(), Vec::len)
    }

    fn get(&self, index: usize) -> NaiveDateTime {
        let index = self.chosen.as_ref().map_or(index, |chosen| chosen[index]);
        let day = self.days[index / self.times.len()];
        let offset = self.times[index % self.times.len()];
        day.and_time(NaiveTime::MIN) + TimeDelta::seconds(offset.into())
    }

    /// Moves on to the next period, or returns `None` if the rule has no more times.
    fn load_period(&mut self) -> Option<()> {
        let start = period_start(&self.rule, self.next_period)?;
        if start > self.horizon {
            return None;
        }
        let end = period_start(&self.rule, self.next_period + 1)?;
        self.next_period += self.stride;
        pick(&self.rule, start, end, &mut self.days);
        if let Some(grid) = &self.grid {
            if !self.days.is_empty() {
                grid.fill(start, self.rule.interval, &mut self.times)?;
            }
        } else if !self.rule.positions.is_empty() {
            if self.positions_pick_days {
                self.days = select(&self.rule.positions, &self.days);
            } else {
                self.chosen = Some(indexes(&self.rule.positions, self.days.len() * self.times.len()));
            }
        }
        if self.rule.moved.is_some() {
            self.move_days();
        }
        self.seek();
        Some(())
    }

    /// Applies the rule's move to the days of the period.
    ///
    /// If the rule ends on a Saturday that moves to Monday, the series runs until that Monday. Sunday would land there
    /// too, but is past the rule's end, so it is dropped here.
    fn move_days(&mut self) {
        let last = if let Some(Until::Day(last)) = self.rule.until { last } else { NaiveDate::MAX };
        self.days.retain_mut(|day| {
            let shifted = *day + self.shift;
            let moved = self.rule.place(shifted);
            *day = moved - self.shift;
            let is_past_the_end = shifted > last && moved > last && moved == self.rule.place(last);
            !is_past_the_end
        });
        self.days.dedup();
    }

    /// Points `index` at the first time after the floor. A period can hold millions of times, so this bisects.
    fn seek(&mut self) {
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) <= self.floor { low = middle + 1 } else { high = middle }
        }
        self.index = low;
    }
}

impl Iterator for Walls<'_> {
    type Item = NaiveDateTime;

    fn next(&mut self) -> Option<NaiveDateTime> {
        while self.index >= self.len() {
            self.load_period()?;
        }
        self.floor = self.get(self.index);
        self.index += 1;
        Some(self.floor + self.shift).filter(in_range)
    }
}

impl DayGrid {
    fn new(rule: &Rule, anchor: NaiveDateTime) -> Self {
        let seconds = if rule.frequency == Frequency::Hourly { 3600 } else { 60 };
        let per_day = i64::from(86_400 / seconds);
        let first = i64::from(anchor.date().num_days_from_ce()) * per_day
            + i64::from(anchor.time().num_seconds_from_midnight() / seconds);
        // Stepping by the interval reaches only every so many units of the day, on whichever day.
        let reach = gcd(per_day, rule.interval.into());
        let mut allowed = Vec::with_capacity(per_day as usize);
        for unit in 0..per_day {
            let minute = unit * i64::from(seconds) / 60;
            let is_named = allows(&rule.hours, minute / 60)
                && (rule.frequency == Frequency::Hourly || allows(&rule.minutes, minute % 60));
            allowed.push(is_named && (unit - first) % reach == 0);
        }
        let mut within = time_offsets(rule, anchor.time(), rule.frequency);
        if !rule.positions.is_empty() {
            within = select(&rule.positions, &within);
        }
        Self { seconds, anchor: first, allowed, within }
    }

    /// Fills in a day's times, or returns `None` if no day can have any.
    fn fill(&self, day: NaiveDate, interval: u32, times: &mut Vec<u32>) -> Option<()> {
        if self.within.is_empty() {
            return None;
        }
        let first_allowed = self.allowed.iter().position(|allowed| *allowed)?;
        let from = i64::from(day.num_days_from_ce()) * self.allowed.len() as i64 + first_allowed as i64;
        let first = first_allowed + (self.anchor - from).rem_euclid(interval.into()) as usize;
        times.clear();
        for unit in (first..self.allowed.len()).step_by(interval as usize) {
            if self.allowed[unit] {
                times.extend(self.within.iter().map(|offset| unit as u32 * self.seconds + offset));
            }
        }
        Some(())
    }
}

/// Whether a BY part allows a value. A part that was not given allows any.
fn allows(list: &[i32], value: i64) -> bool {
    list.is_empty() || list.contains(&(value as i32))
}

/// The times that a rule has within one day, hour or minute, in seconds from its start. They are every combination of
/// the smaller BY parts, and a part that is not given is taken from the anchor. So BYHOUR=8,20 with an anchor at
/// 09:15:00 gives 08:15:00 and 20:15:00.
pub(super) fn time_offsets(rule: &Rule, anchor: NaiveTime, within: Frequency) -> Vec<u32> {
    let fields = [
        (Frequency::Daily, &rule.hours, anchor.hour()),
        (Frequency::Hourly, &rule.minutes, anchor.minute()),
        (Frequency::Minutely, &rule.seconds, anchor.second()),
    ];
    let mut offsets = vec![0];
    for (unit, given, of_anchor) in fields {
        if unit > within {
            continue;
        }
        if given.is_empty() {
            for offset in &mut offsets {
                *offset = *offset * 60 + of_anchor;
            }
            continue;
        }
        for offset in std::mem::take(&mut offsets) {
            offsets.extend(given.iter().map(|value| offset * 60 + *value as u32));
        }
    }
    offsets
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
