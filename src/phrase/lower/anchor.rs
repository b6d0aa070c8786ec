//! The anchor of each series, which settles the weeks or months that its interval falls on.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::series::{Draft, Handover, Placed};
use super::{Lowered, Lowering, at};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Day, Link, Starting, WHOLE_DAY};
use crate::schedule::{
    Cycle, Frequency, Moment, Move, Rule, Series, ShortMonth, Skip, Times, Until, Walls, Way, time_at,
};
use crate::zone::{DAY, SECOND};

/// No day is moved by more days than this.
pub const REACH_OF_A_MOVE: i32 = 450;

/// What an edit takes over from the old schedule, to count its interval from.
#[derive(Clone, Copy)]
struct Carried {
    day: NaiveDate,
    is_of_the_same_unit: bool,
    /// The day has had its turn.
    has_fired: bool,
}

/// What is known of a series' beginning before its interval is counted.
struct Opening {
    /// The day, before any shift, that the interval is counted from.
    origin: NaiveDate,
    /// Nothing comes before this.
    floor: NaiveDateTime,
    /// The floor was named, so it may have passed.
    is_named: bool,
}

impl Lowering<'_> {
    /// Drafts that can never occur are dropped.
    pub(super) fn anchor<'t>(
        &mut self,
        mut drafts: Vec<Draft<'t>>,
        handover: Option<Handover>,
    ) -> Lowered<Vec<Placed<'t>>> {
        let openings = drafts.iter_mut().map(|draft| self.opening(draft, handover)).collect::<Lowered<Vec<_>>>()?;
        let mut placed = Vec::new();
        for (draft, opening) in drafts.iter().zip(&openings) {
            let Some(opening) = opening else { continue };
            let (rule, shift) = (&draft.pattern.rule, draft.pattern.shift);
            let anchor = match &draft.times {
                None => Some(self.anchor_of_a_step(draft, handover)?),
                Some(times) => {
                    // Those under one cadence keep to the same weeks or months.
                    let family =
                        drafts.iter().zip(&openings).filter(|(other, _)| other.tree.cadence == draft.tree.cadence);
                    let origin = family
                        .filter_map(|(_, other)| Some(other.as_ref()?.origin))
                        .min()
                        .filter(|_| rule.interval > 1);
                    self.first_in_phase(rule, times, shift, origin.unwrap_or(opening.origin), opening).map(Moment::Wall)
                }
            };
            let Some(anchor) = anchor else { continue };
            self.check_order(draft, anchor, handover)?;
            let mut series = Series { shift, ..Series::new(anchor, rule.clone(), draft.times.clone(), &self.zone) };
            series.rule.until = last_of_its_dates(draft);
            let since = draft.tree.start.as_ref().is_some_and(|start| start.how == Starting::Since);
            let from = match draft.times {
                _ if since => self.today,
                None if draft.tree.start.is_some() || handover.is_some() => anchor.wall(&self.zone).date(),
                Some(_) if opening.is_named => opening.floor.date(),
                _ => self.today,
            };
            placed.push(Placed { part: draft.part, tree: draft.tree, series, from });
        }
        let is_named = drafts.iter().all(|draft| draft.tree.start.is_some() || draft.pattern.within.is_some());
        let floors =
            drafts.iter().zip(openings).filter(|(draft, _)| draft.times.is_some() && is_named && handover.is_none());
        self.start.named =
            self.start.named.or(floors.filter_map(|(_, opening)| Some(self.zone.instant(opening?.floor))).min());
        Ok(placed)
    }

    /// A start at the end of a phrase is of its last part, and may have been meant for the first.
    fn check_order(&self, draft: &Draft, anchor: Moment, handover: Option<Handover>) -> Lowered<()> {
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

    /// Also gives the rule the days that it takes from its start.
    fn opening(&mut self, draft: &mut Draft, handover: Option<Handover>) -> Lowered<Option<Opening>> {
        let now = self.zone.wall(self.now);
        let Some(times) = &draft.times else {
            return Ok(Some(Opening { origin: self.today, floor: now, is_named: false }));
        };
        let (rule, shift) = (&mut draft.pattern.rule, TimeDelta::days(draft.pattern.shift.into()));
        let named = match (&draft.tree.start, handover) {
            (Some(start), _) => Some(self.earliest(draft.tree, start, &times.offsets())?),
            (None, Some(Handover::OneOff(moment))) => Some(moment.wall(&self.zone)),
            (None, Some(Handover::Series { end, .. })) => Some(self.zone.wall(end + SECOND)),
            (None, Some(Handover::Endless)) => return Err(follows_no_end(draft)),
            (None, None) => None,
        };
        let within = draft
            .pattern
            .within
            .as_ref()
            .map(|dates| *dates.start())
            .filter(|first| *first > self.today || named.is_some());
        let named = named.max(within.map(|first| at(first, times.offsets()[0])));
        let carried = self.carried(rule).filter(|_| named.is_none());
        let base = named.map(|floor| floor.date()).or(carried.map(|carried| carried.day)).unwrap_or(self.today);
        let names_its_days = *rule.with_days_of(base) == *rule;
        *rule = rule.with_days_of(base).into_owned();
        // "The 31st or the working day before" is the last working day of a shorter month.
        let is_moved_back = rule.moved.is_some_and(|moved| moved.way == Way::Previous);
        if rule.meets_short_months() && (self.defaults.short_month == ShortMonth::LastDay || is_moved_back) {
            rule.skip = Skip::Backward;
        }
        if let Some(cycle) = rule.cycle {
            let each_day = Rule { cycle: None, interval: 1, ..rule.unmoved() };
            let mut walls = Walls::shifted(&each_day, Some(times), now, now, draft.pattern.shift);
            let coming = walls.find(|wall| self.is_coming(*wall)).map_or(self.today, |wall| (wall - shift).date());
            let from = self.first_day_of(cycle, named.map(|named| named.date()), coming);
            rule.cycle = Some(Cycle { from, ..cycle });
        }
        let counts_from_base = rule.interval > 1
            && match (named, carried) {
                (Some(_), _) => {
                    handover.is_some()
                        && draft.tree.start.is_none()
                        && (rule.frequency == Frequency::Daily || !names_its_days)
                }
                (None, Some(carried)) => !names_its_days || carried.is_of_the_same_unit,
                (None, None) => !names_its_days,
            };
        let has_fired = carried.is_some_and(|carried| carried.has_fired) && counts_from_base;
        let floor = named.unwrap_or(if has_fired { now.max((base + DAY).into()) } else { now });
        let origin = match counts_from_base {
            true if carried.is_some() => Some(rule.start_of_period(base)),
            true => Some(base),
            false => {
                let every_period = Rule { interval: 1, ..rule.clone() };
                let from = if rule.moved.is_some() { floor - DAY * REACH_OF_A_MOVE } else { floor };
                let opening = Opening { origin: base, floor, is_named: named.is_some() };
                let first = self.first_from(&every_period, times, draft.pattern.shift, from, &opening);
                // The interval is counted from the day on which an overnight window opens.
                first.map(|first| (first - shift - TimeDelta::seconds(times.offsets()[0].into())).date())
            }
        };
        Ok(origin.map(|origin| Opening { origin, floor, is_named: named.is_some() }))
    }

    /// After an edit, the same cadence keeps its week or month, and another is counted from the last occurrence.
    fn carried(&self, rule: &Rule) -> Option<Carried> {
        let previous = self.previous?;
        if let Some(same) = self.old_series_like(rule).filter(|_| rule.interval > 1) {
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

    pub(super) fn old_series_like(&self, rule: &Rule) -> Option<&Series> {
        let old = self.previous?.schedule.series().iter();
        let same_cadence = old.filter(|old| (old.rule.frequency, old.rule.interval) == (rule.frequency, rule.interval));
        same_cadence.min_by_key(|old| (&old.rule.weekdays, &old.rule.month_days) != (&rule.weekdays, &rule.month_days))
    }

    fn first_in_phase(
        &self,
        rule: &Rule,
        times: &Times,
        shift: i32,
        origin: NaiveDate,
        opening: &Opening,
    ) -> Option<NaiveDateTime> {
        let origin = origin + TimeDelta::days(shift.into());
        let first = self.first_from(rule, times, shift, origin.into(), opening)?;
        let opens = times.offsets()[0];
        let is_in_the_tail = rule.interval > 1 && first.time() < time_at(opens);
        Some(if is_in_the_tail { at(first.date() - DAY, opens) } else { first })
    }

    /// The first time of a series from `origin` on that is not too early, as it is before any move.
    fn first_from(
        &self,
        rule: &Rule,
        times: &Times,
        shift: i32,
        origin: NaiveDateTime,
        opening: &Opening,
    ) -> Option<NaiveDateTime> {
        let from = if rule.moved.is_some() { origin } else { opening.floor };
        let is_late_enough = |wall: &NaiveDateTime| {
            let moved = rule.place(wall.date()).and_time(wall.time());
            // A day within the start counts even if it has to be moved to before that.
            let latest = if rule.moved.is_some_and(Move::is_if_need_be) { moved.max(*wall) } else { moved };
            latest >= opening.floor && (opening.is_named || self.is_coming(moved))
        };
        Walls::shifted(&rule.unmoved(), Some(times), origin, from, shift).find(is_late_enough)
    }
}

/// The end of the dates that a draft keeps to. The window of the last day runs to its own end.
fn last_of_its_dates(draft: &Draft) -> Option<Until> {
    let last = *draft.pattern.within.as_ref()?.end();
    Some(match draft.times.as_ref().and_then(|times| times.offsets().pop()) {
        Some(closes @ WHOLE_DAY..) => Until::Moment(Moment::Wall(at(last, closes))),
        _ => Until::Day(last),
    })
}

pub fn follows_no_end(draft: &Draft) -> Refusal {
    refusal("this comes after a repeat that never ends")
        .at(&draft.part.bytes)
        .hint("give the first an end, or join them with \"and\"")
}
