//! Finds the anchor of each series: its first time, which also settles the weeks or months that an interval falls on.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::series::{AnchoredSeries, Handover, SeriesDraft};
use super::{Lowered, Lowering, at};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Day, Link, Starting, WHOLE_DAY};
use crate::schedule::{
    Cycle, Frequency, Moment, Move, Rule, Series, ShortMonth, Skip, Times, Until, Walls, Way, time_at,
};
use crate::zone::{DAY, Instant, SECOND};

/// No day is moved by more days than this.
pub(super) const REACH_OF_A_MOVE: i32 = 450;

/// What an edit takes over from the old schedule, to count its interval from.
#[derive(Clone, Copy)]
struct Carried {
    day: NaiveDate,
    /// The new rule is daily, or counts in the same unit as the old one.
    is_of_the_same_unit: bool,
    /// The occurrence on `day` is in the past, so the new series must not have another on that day.
    has_fired: bool,
}

/// What is known of a series' beginning before its interval is counted.
struct Beginning {
    /// The day, before any shift, that the interval is counted from.
    origin: NaiveDate,
    /// No occurrence comes before this.
    floor: NaiveDateTime,
    /// The phrase gave the floor, so it may be in the past.
    is_named: bool,
}

impl Lowering<'_> {
    /// Gives each draft its anchor, and drops those that can never occur.
    pub(super) fn anchor<'t>(
        &mut self,
        mut drafts: Vec<SeriesDraft<'t>>,
        handover: Option<Handover>,
    ) -> Lowered<Vec<AnchoredSeries<'t>>> {
        let mut beginnings = Vec::new();
        for draft in &mut drafts {
            beginnings.push(self.beginning(draft, handover)?);
        }
        let mut anchored = Vec::new();
        for (draft, beginning) in drafts.iter().zip(&beginnings) {
            let Some(beginning) = beginning else { continue };
            let rule = &draft.pattern.rule;
            let shift = draft.pattern.shift;
            let anchor = match &draft.times {
                None => self.anchor_of_a_step(draft, handover)?,
                Some(times) => {
                    let origin = shared_origin(draft, beginning, &drafts, &beginnings);
                    let Some(first) = self.first_in_phase(rule, times, shift, origin, beginning) else { continue };
                    Moment::Wall(first)
                }
            };
            self.check_order(draft, anchor, handover)?;
            let mut series = Series { shift, ..Series::new(anchor, rule.clone(), draft.times.clone(), &self.zone) };
            series.rule.until = last_of_its_dates(draft);
            let since = matches!(&draft.tree.start, Some(start) if start.how == Starting::Since);
            let from = match draft.times {
                _ if since => self.today,
                None if draft.tree.start.is_some() || handover.is_some() => anchor.wall(&self.zone).date(),
                Some(_) if beginning.is_named => beginning.floor.date(),
                _ => self.today,
            };
            anchored.push(AnchoredSeries { part: draft.part, tree: draft.tree, series, from });
        }
        if handover.is_none() && self.start.named.is_none() {
            self.start.named = self.named_start(&drafts, &beginnings);
        }
        Ok(anchored)
    }

    /// Returns the earliest start of the drafts that go by days, provided that the phrase gives every draft a start.
    fn named_start(&self, drafts: &[SeriesDraft], beginnings: &[Option<Beginning>]) -> Option<Instant> {
        let mut floors = Vec::new();
        for (draft, beginning) in drafts.iter().zip(beginnings) {
            if draft.tree.start.is_none() && draft.pattern.within.is_none() {
                return None;
            }
            if draft.times.is_some()
                && let Some(beginning) = beginning
            {
                floors.push(self.zone.instant(beginning.floor));
            }
        }
        floors.into_iter().min()
    }

    /// Refuses a part after "then" whose own start is not after the part before. A start at the end of a phrase belongs
    /// to the last part, but may have been meant for the first.
    fn check_order(&self, draft: &SeriesDraft, anchor: Moment, handover: Option<Handover>) -> Lowered<()> {
        let last = match handover {
            Some(Handover::OneOff(last)) => last.instant(&self.zone) - SECOND,
            Some(Handover::Series { last, .. }) => last,
            _ => return Ok(()),
        };
        let Some(start) = &draft.tree.start else { return Ok(()) };
        let is_counted = start.point.days.as_ref().is_some_and(|days| matches!(days.value, Day::In(_)));
        if anchor.instant(&self.zone) <= last || is_counted && draft.part.link == Link::Later {
            let too_soon = refusal("this would not start after what it follows").at(&draft.part.bytes);
            return Err(too_soon.hint("put a start for all of it first, and give a later part's as a date"));
        }
        Ok(())
    }

    /// Works out where a draft may begin and where its interval is counted from. Returns `None` if it never occurs.
    ///
    /// The interval is counted from one of two days. "Every 2 weeks" names no day, so it takes its weekday from a base
    /// day and counts from there. The base is the named start, or the day carried over by an edit, or today. "Every
    /// other Friday" names its day, so it counts from the first Friday that is not too early.
    ///
    /// This also completes the draft's rule, with the days that it takes from the base and the first day of its cycle.
    fn beginning(&mut self, draft: &mut SeriesDraft, handover: Option<Handover>) -> Lowered<Option<Beginning>> {
        let now = self.zone.wall(self.now);
        let Some(times) = &draft.times else {
            return Ok(Some(Beginning { origin: self.today, floor: now, is_named: false }));
        };
        let named = self.named_floor(draft, times, handover)?;
        let rule = &mut draft.pattern.rule;
        let shift = TimeDelta::days(draft.pattern.shift.into());
        let carried = if named.is_none() { self.carried(rule) } else { None };
        let base = match (named, carried) {
            (Some(floor), _) => floor.date(),
            (None, Some(carried)) => carried.day,
            (None, None) => self.today,
        };
        let names_its_days = *rule.with_days_of(base) == *rule;
        *rule = rule.with_days_of(base).into_owned();
        // "The 31st or the working day before" is the last working day of a shorter month.
        let is_moved_back = matches!(rule.moved, Some(Move { way: Way::Previous, .. }));
        if rule.meets_short_months() && (self.defaults.short_month == ShortMonth::LastDay || is_moved_back) {
            rule.skip = Skip::Backward;
        }
        if let Some(cycle) = rule.cycle {
            let each_day = Rule { cycle: None, interval: 1, ..rule.unmoved() };
            let mut walls = Walls::shifted(&each_day, Some(times), now, now, draft.pattern.shift);
            let coming = match walls.find(|wall| self.is_coming(*wall)) {
                Some(wall) => (wall - shift).date(),
                None => self.today,
            };
            let from = self.first_day_of(cycle, named.map(|named| named.date()), coming);
            rule.cycle = Some(Cycle { from, ..cycle });
        }
        let follows_another_part = handover.is_some() && draft.tree.start.is_none();
        let counts_from_base = match (named, carried) {
            _ if rule.interval <= 1 => false,
            (Some(_), _) => follows_another_part && (rule.frequency == Frequency::Daily || !names_its_days),
            (None, Some(carried)) => !names_its_days || carried.is_of_the_same_unit,
            (None, None) => !names_its_days,
        };
        let floor = match (named, carried) {
            (Some(floor), _) => floor,
            (None, Some(carried)) if carried.has_fired && counts_from_base => now.max((base + DAY).into()),
            (None, _) => now,
        };
        let mut beginning = Beginning { origin: base, floor, is_named: named.is_some() };
        if !counts_from_base {
            let every_period = Rule { interval: 1, ..rule.clone() };
            let from = if rule.moved.is_some() { floor - DAY * REACH_OF_A_MOVE } else { floor };
            let Some(first) = self.first_from(&every_period, times, draft.pattern.shift, from, &beginning) else {
                return Ok(None);
            };
            // The interval is counted from the day on which an overnight window opens.
            beginning.origin = (first - shift - TimeDelta::seconds(times.offsets()[0].into())).date();
        } else if carried.is_some() {
            beginning.origin = rule.start_of_period(base);
        }
        Ok(Some(beginning))
    }

    /// Returns the earliest time that the phrase allows a draft: by its start, the part before it, or the dates it
    /// keeps to.
    fn named_floor(
        &mut self,
        draft: &SeriesDraft,
        times: &Times,
        handover: Option<Handover>,
    ) -> Lowered<Option<NaiveDateTime>> {
        let named = match (&draft.tree.start, handover) {
            (Some(start), _) => Some(self.earliest(draft.tree, start, &times.offsets())?),
            (None, Some(Handover::OneOff(moment))) => Some(moment.wall(&self.zone)),
            (None, Some(Handover::Series { end, .. })) => Some(self.zone.wall(end + SECOND)),
            (None, Some(Handover::Endless)) => return Err(follows_no_end(draft)),
            (None, None) => None,
        };
        if let Some(dates) = &draft.pattern.within
            && (*dates.start() > self.today || named.is_some())
        {
            return Ok(named.max(Some(at(*dates.start(), times.offsets()[0]))));
        }
        Ok(named)
    }

    /// After an edit, the same cadence keeps its week or month, and another is counted from the last occurrence.
    fn carried(&self, rule: &Rule) -> Option<Carried> {
        let previous = self.previous?;
        if rule.interval > 1
            && let Some(same) = self.old_series_like(rule)
        {
            return Some(Carried {
                day: same.origin(previous.zone).date(),
                is_of_the_same_unit: true,
                has_fired: false,
            });
        }
        let day = previous.last.or(previous.next)?.wall(previous.zone).date();
        let is_same_unit = previous.schedule.series().iter().any(|old| old.rule.frequency == rule.frequency);
        let is_of_the_same_unit = is_same_unit || rule.frequency == Frequency::Daily;
        Some(Carried { day, is_of_the_same_unit, has_fired: previous.last.is_some() })
    }

    /// Finds the previous series with the same frequency and interval, preferring one that also has the same days.
    pub(super) fn old_series_like(&self, rule: &Rule) -> Option<&Series> {
        let mut first = None;
        for old in self.previous?.schedule.series() {
            if old.rule.frequency != rule.frequency || old.rule.interval != rule.interval {
                continue;
            }
            if old.rule.weekdays == rule.weekdays && old.rule.month_days == rule.month_days {
                return Some(old);
            }
            first = first.or(Some(old));
        }
        first
    }

    /// Returns the anchor of a rule whose interval is counted from `origin`. A first time that is after midnight in an
    /// overnight window belongs to the day before, so the anchor is then the opening of that window.
    fn first_in_phase(
        &self,
        rule: &Rule,
        times: &Times,
        shift: i32,
        origin: NaiveDate,
        beginning: &Beginning,
    ) -> Option<NaiveDateTime> {
        let origin = origin + TimeDelta::days(shift.into());
        let first = self.first_from(rule, times, shift, origin.into(), beginning)?;
        let opens = times.offsets()[0];
        let is_past_midnight = rule.interval > 1 && first.time() < time_at(opens);
        Some(if is_past_midnight { at(first.date() - DAY, opens) } else { first })
    }

    /// Returns the first time of a series from `origin` on that is not too early. It is the time before any move.
    fn first_from(
        &self,
        rule: &Rule,
        times: &Times,
        shift: i32,
        origin: NaiveDateTime,
        beginning: &Beginning,
    ) -> Option<NaiveDateTime> {
        let from = if rule.moved.is_some() { origin } else { beginning.floor };
        let is_late_enough = |wall: &NaiveDateTime| {
            let moved = rule.place(wall.date()).and_time(wall.time());
            // A day on or after the floor counts, even if it is a day off and moves to before the floor.
            let latest = if rule.moved.is_some_and(Move::is_if_need_be) { moved.max(*wall) } else { moved };
            latest >= beginning.floor && (beginning.is_named || self.is_coming(moved))
        };
        Walls::shifted(&rule.unmoved(), Some(times), origin, from, shift).find(is_late_enough)
    }
}

/// Returns the day that a draft counts its interval from. Drafts with one cadence all take the earliest of their
/// origins, so that "every 2 weeks on Monday at 9am and Friday at 5pm" has both days in the same week.
fn shared_origin(
    draft: &SeriesDraft,
    beginning: &Beginning,
    drafts: &[SeriesDraft],
    beginnings: &[Option<Beginning>],
) -> NaiveDate {
    let mut origin = beginning.origin;
    if draft.pattern.rule.interval > 1 {
        for (other, beginning) in drafts.iter().zip(beginnings) {
            if other.tree.cadence == draft.tree.cadence
                && let Some(beginning) = beginning
            {
                origin = origin.min(beginning.origin);
            }
        }
    }
    origin
}
/// The end of the dates that a draft keeps to. An overnight window on the last day runs on past midnight.
fn last_of_its_dates(draft: &SeriesDraft) -> Option<Until> {
    let last = *draft.pattern.within.as_ref()?.end();
    Some(match draft.times.as_ref().and_then(|times| times.offsets().pop()) {
        Some(closes @ WHOLE_DAY..) => Until::Moment(Moment::Wall(at(last, closes))),
        _ => Until::Day(last),
    })
}

pub(super) fn follows_no_end(draft: &SeriesDraft) -> Refusal {
    refusal("this comes after a repeat that never ends")
        .at(&draft.part.bytes)
        .hint("give the first an end, or join them with \"and\"")
}
