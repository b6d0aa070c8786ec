//! The wall-clock times that a rule generates, before any zone, COUNT or UNTIL is applied.

use std::borrow::Cow;

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::days::{period_of, period_start, pick};
use super::{Frequency, Rule, Skip, Times, Until, in_range};
use crate::zone::SECOND;

/// The Gregorian calendar repeats after 400 years, so a search that long without a match will never find one.
const CYCLE: Days = Days::new(146_097);

pub struct Walls<'a> {
    rule: Cow<'a, Rule>,
    /// Added to each time as it is yielded. The fields below are from before that.
    shift: TimeDelta,
    /// Only later times are yielded.
    floor: NaiveDateTime,
    horizon: NaiveDate,
    next_period: i64,
    stride: i64,
    slots: Option<Slots>,
    /// Whether BYSETPOS picks among the days, with the times applied afterwards.
    positions_pick_days: bool,
    /// The present period is every day crossed with every time, or the `chosen` indexes of that.
    days: Vec<NaiveDate>,
    times: Vec<u32>,
    chosen: Option<Vec<usize>>,
    index: usize,
}

/// How a rule in minutes or hours fills a day.
struct Slots {
    seconds: u32,
    /// The anchor's slot, counted from the start of the era.
    anchor: i64,
    allowed: Vec<bool>,
    within: Vec<u32>,
}

impl<'a> Walls<'a> {
    /// The times from `from` on, or from the anchor if that is later.
    pub fn new(rule: &'a Rule, times: Option<&Times>, anchor: NaiveDateTime, from: NaiveDateTime) -> Self {
        Self::shifted(rule, times, anchor, from, 0)
    }

    /// The same with each time moved by some days. The anchor and `from` are among the moved times.
    pub fn shifted(
        rule: &'a Rule,
        times: Option<&Times>,
        anchor: NaiveDateTime,
        from: NaiveDateTime,
        days: i32,
    ) -> Self {
        let shift = TimeDelta::days(days.into());
        let from = from.max(rule.place(anchor.date()).and_time(anchor.time()));
        let (anchor, from) = (anchor - shift, from - shift);
        let rule = rule.with_days_of(anchor.date());
        let slots = (rule.frequency < Frequency::Daily).then(|| Slots::new(&rule, anchor));
        let offsets = match (times, &slots) {
            (_, Some(_)) => Vec::new(),
            (Some(times), None) => times.offsets(),
            (None, None) => cross(&rule, anchor.time(), Frequency::Daily),
        };
        // SKIP=FORWARD and overnight windows reach into the day after their period.
        let spills = rule.skip == Skip::Forward || offsets.last().is_some_and(|last| *last >= 86_400);
        let first_day = from.date() - Days::new(spills.into());
        let source = rule.moved.map(|moved| *moved.sources(first_day + shift, &rule.workdays).start() - shift);
        let wanted = period_of(&rule, source.unwrap_or(first_day));
        let first = period_of(&rule, anchor.date());
        let stride = if slots.is_some() { 1 } else { rule.interval.into() };
        let earliest = if rule.skip == Skip::Forward { first } else { i64::MIN };
        Self {
            next_period: (wanted + (first - wanted).rem_euclid(stride)).max(earliest),
            floor: from - SECOND,
            horizon: from.date() + CYCLE,
            positions_pick_days: times.is_some() || !rule.is_standard(),
            days: Vec::new(),
            times: offsets,
            chosen: None,
            index: 0,
            rule,
            shift,
            stride,
            slots,
        }
    }

    /// Gives the search another full cycle, because the last time yielded was of use.
    pub fn extend_horizon(&mut self) {
        self.horizon = self.floor.date() + CYCLE;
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
        let (day, offset) = (self.days[index / self.times.len()], self.times[index % self.times.len()]);
        day.and_time(NaiveTime::MIN) + TimeDelta::seconds(offset.into())
    }

    fn load_period(&mut self) -> Option<()> {
        let start = period_start(&self.rule, self.next_period).filter(|start| *start <= self.horizon)?;
        let end = period_start(&self.rule, self.next_period + 1)?;
        self.next_period += self.stride;
        pick(&self.rule, start, end, &mut self.days);
        if let Some(slots) = &self.slots {
            if !self.days.is_empty() {
                slots.fill(start, self.rule.interval, &mut self.times)?;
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

    /// The rule's last day may be moved past its end. A later day does not slip in by landing in the same place.
    fn move_days(&mut self) {
        let last = if let Some(Until::Day(last)) = self.rule.until { last } else { NaiveDate::MAX };
        let both = self.days.iter().map(|day| (*day + self.shift, self.rule.place(*day + self.shift)));
        let is_too_late =
            |(day, moved): &(NaiveDate, NaiveDate)| *day > last && *moved == self.rule.place(last) && *moved > last;
        self.days = both.filter(|pair| !is_too_late(pair)).map(|(_, moved)| moved - self.shift).collect();
        self.days.dedup();
    }

    /// A period can hold millions of times, so the first one wanted is found by bisection.
    fn seek(&mut self) {
        let (mut low, mut high) = (0, self.len());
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

impl Slots {
    fn new(rule: &Rule, anchor: NaiveDateTime) -> Self {
        let seconds = if rule.frequency == Frequency::Hourly { 3600 } else { 60 };
        let per_day = i64::from(86_400 / seconds);
        let first = i64::from(anchor.date().num_days_from_ce()) * per_day
            + i64::from(anchor.time().num_seconds_from_midnight() / seconds);
        let admits = |list: &[i32], value: i64| list.is_empty() || list.contains(&(value as i32));
        let reach = gcd(per_day, rule.interval.into());
        let allowed = (0..per_day).map(|slot| {
            let minute = slot * i64::from(seconds) / 60;
            (slot - first) % reach == 0
                && admits(&rule.hours, minute / 60)
                && (rule.frequency == Frequency::Hourly || admits(&rule.minutes, minute % 60))
        });
        let mut within = cross(rule, anchor.time(), rule.frequency);
        if !rule.positions.is_empty() {
            within = select(&rule.positions, &within);
        }
        Self { seconds, anchor: first, allowed: allowed.collect(), within }
    }

    /// Fills in a day's times, or returns `None` if no day can have any.
    fn fill(&self, day: NaiveDate, interval: u32, times: &mut Vec<u32>) -> Option<()> {
        let first_allowed = self.allowed.iter().position(|allowed| *allowed).filter(|_| !self.within.is_empty())?;
        let from = i64::from(day.num_days_from_ce()) * self.allowed.len() as i64 + first_allowed as i64;
        let first = first_allowed + (self.anchor - from).rem_euclid(interval.into()) as usize;
        times.clear();
        for slot in (first..self.allowed.len()).step_by(interval as usize).filter(|slot| self.allowed[*slot]) {
            times.extend(self.within.iter().map(|offset| slot as u32 * self.seconds + offset));
        }
        Some(())
    }
}

/// Seconds into one day, hour or minute: the BY parts smaller than that, crossed, with the anchor's where not given.
pub(super) fn cross(rule: &Rule, anchor: NaiveTime, within: Frequency) -> Vec<u32> {
    let fields = [
        (Frequency::Daily, &rule.hours, anchor.hour()),
        (Frequency::Hourly, &rule.minutes, anchor.minute()),
        (Frequency::Minutely, &rule.seconds, anchor.second()),
    ];
    let mut offsets = vec![0];
    for (_, given, own) in fields.into_iter().filter(|(unit, ..)| *unit <= within) {
        if given.is_empty() {
            offsets.iter_mut().for_each(|offset| *offset = *offset * 60 + own);
        } else {
            offsets = offsets.iter().flat_map(|offset| given.iter().map(move |n| offset * 60 + *n as u32)).collect();
        }
    }
    offsets
}

/// The indexes that BYSETPOS names in a set of this size, in order.
fn indexes(positions: &[i32], size: usize) -> Vec<usize> {
    let index = |position: &i32| match usize::try_from(*position) {
        Ok(from_start) => from_start.checked_sub(1).filter(|index| *index < size),
        Err(_) => size.checked_sub(position.unsigned_abs() as usize),
    };
    let mut indexes: Vec<usize> = positions.iter().filter_map(index).collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

pub(super) fn select<T: Copy>(positions: &[i32], set: &[T]) -> Vec<T> {
    indexes(positions, set.len()).into_iter().map(|index| set[index]).collect()
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
