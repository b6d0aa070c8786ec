//! The due times of one calendar item.

use chrono::{NaiveDateTime, TimeDelta};

use super::draft::Instance;
use super::item::CalendarItem;
use super::value::TimeValue;
use super::warnings::{last_fixed, last_on};
use crate::schedule::{DstGap, Moment, Rule, Schedule, Setting, Until, Walls, in_range};
use crate::zone::{Instant, Zone};

/// How many occurrences are listed one by one where no rule can say them.
pub(super) const MOST_LISTED: usize = 1000;

/// How an item's written times become due times.
pub(super) struct ItemTiming {
    pub zone: Zone,
    /// Whether the reminder is pinned to `zone`, as opposed to following the machine.
    pub pinned: bool,
    pub is_all_day: bool,
    /// Where the rule starts.
    start: NaiveDateTime,
    /// How long after its start each instance is due. A task's DUE may be after its DTSTART.
    delay: TimeDelta,
}

impl ItemTiming {
    /// It is `None` for an item with no date. An event is due at its start. A task is due at its DUE, or else at its
    /// start, or else at its last alarm.
    pub(super) fn of(item: &CalendarItem, setting: &Setting) -> Option<Self> {
        let due = if item.is_task {
            item.end.as_ref().or(item.start.as_ref()).or_else(|| last_fixed(item))?
        } else {
            item.start.as_ref()?
        };
        let from_start = Self::between(item, item.start.as_ref().unwrap_or(due), due, setting)?;
        // A rule gives the days of DTSTART. But Tasks.org writes one for the days of DUE, beside a start that only
        // hides the task until then. So a rule that fits only DUE is counted from there.
        if !from_start.delay.is_zero()
            && let Some(rule) = item.rules.first()
            && !from_start.starts_with(rule)
            && let Some(from_due) = Self::between(item, due, due, setting)
            && from_due.starts_with(rule)
        {
            return Some(from_due);
        }
        Some(from_start)
    }

    /// The timing of an item whose rule starts at `first`, and whose first instance is due at `due`.
    fn between(item: &CalendarItem, first: &TimeValue, due: &TimeValue, setting: &Setting) -> Option<Self> {
        let (zone, pinned) = match (due, first) {
            (TimeValue::Zoned(_, zone), _) | (TimeValue::Utc(_), TimeValue::Zoned(_, zone)) => (zone.clone(), true),
            (TimeValue::Utc(_), _) => (Zone::default(), true),
            _ => (setting.zone.clone(), setting.pinned),
        };
        let mut due_wall = due.wall_in(&zone);
        if item.is_task && item.end.is_none() {
            due_wall = Some(due_wall + item.duration.unwrap_or_default()).filter(in_range)?;
        }
        if matches!(due, TimeValue::Date(_)) {
            due_wall = due_wall.date().and_time(last_on(item, due_wall.date(), &zone).unwrap_or(setting.defaults.time));
        }
        let is_all_day = matches!(first, TimeValue::Date(_));
        let start = if is_all_day { first.written().date().and_time(due_wall.time()) } else { first.wall_in(&zone) };
        Some(Self { zone, pinned, is_all_day, start, delay: due_wall - start })
    }

    /// Whether a rule's days include that of the start.
    fn starts_with(&self, rule: &Rule) -> bool {
        let day = self.start.date();
        Walls::new(rule, None, day.into(), day.into()).next().is_some_and(|first| first.date() == day)
    }

    pub(super) fn due(&self) -> NaiveDateTime {
        self.start + self.delay
    }

    /// The due time of the instance that starts at a time. An all-day series goes by the date as written.
    pub(super) fn moment(&self, time: &TimeValue) -> Moment {
        let by_date = self.is_all_day || matches!(time, TimeValue::Date(_));
        let wall = if by_date { time.written().date().and_time(self.start.time()) } else { time.wall_in(&self.zone) };
        match time {
            TimeValue::Utc(at) if !by_date && self.delay.is_zero() => Moment::Instant(*at),
            _ => Moment::Wall(Some(wall + self.delay).filter(in_range).unwrap_or(wall)),
        }
    }

    /// The same as [`Self::moment`], as an instant.
    pub(super) fn instant(&self, time: &TimeValue) -> Instant {
        self.moment(time).instant(&self.zone)
    }

    pub(super) fn instance(&self, time: &TimeValue) -> Instance {
        let moment = self.moment(time);
        if self.is_all_day || matches!(time, TimeValue::Date(_)) {
            Instance::Day(moment.wall(&self.zone).date())
        } else {
            Instance::At(moment)
        }
    }

    /// The schedule of one rule, or of none. As in calendars, the start is always an instance, and a time that the
    /// clocks jump over is shifted.
    pub(super) fn schedule(&self, rule: Option<&Rule>, setting: &Setting, losses: &mut Vec<String>) -> Schedule {
        let schedule = match rule {
            Some(rule) => self.repeating(rule, setting, losses),
            None => Schedule::once(Moment::Wall(self.due())),
        };
        let zone = if self.pinned { Some(self.zone.name().to_owned()) } else { None };
        Schedule { zone, dst_gap: DstGap::Shift, ..schedule }
    }

    /// Turns a rule for the starts of the instances into a schedule of their due times. A task that starts each Monday
    /// and is due two days later becomes "every Wednesday". Where no rule says the due days, they are listed.
    fn repeating(&self, rule: &Rule, setting: &Setting, losses: &mut Vec<String>) -> Schedule {
        let due = Moment::Wall(self.due());
        let mut rule = rule.with_days_of(self.start.date()).into_owned();
        if self.is_all_day {
            rule.hours.clear();
            rule.minutes.clear();
            rule.seconds.clear();
            if let Some(Until::Moment(until)) = rule.until {
                rule.until = Some(Until::Day(until.naive().date()));
            }
        }
        let first = self.series(self.start, rule.clone()).all(&self.zone).next();
        let gives_start = first.is_some_and(|first| first.at == self.zone.instant(self.start));
        // A start that the rule does not give is an instance all the same, and uses up one of the count.
        if !gives_start && let Some(count) = &mut rule.count {
            *count -= 1;
        }
        if rule.count == Some(0) {
            return Schedule::once(due);
        }
        let days = (self.due().date() - self.start.date()).num_days();
        let can_shift_times = self.delay.is_zero() || !rule.names_times();
        if can_shift_times && let Some(mut shifted) = rule.shifted(days) {
            shifted.until = rule.until.map(|until| self.delayed(until));
            let mut schedule = self.series(self.due(), shifted);
            if !gives_start {
                schedule.extra.insert(due);
            }
            return schedule;
        }
        self.listed(rule, setting, losses)
    }

    /// A schedule that lists the coming due times of a rule one by one.
    fn listed(&self, rule: Rule, setting: &Setting, losses: &mut Vec<String>) -> Schedule {
        let mut schedule = Schedule::once(Moment::Wall(self.due()));
        let starts = self.series(self.start, rule);
        for start in starts.after(setting.now - self.delay, &self.zone).take(MOST_LISTED) {
            let due = start.moment.wall(&self.zone) + self.delay;
            if in_range(&due) && due != self.due() {
                schedule.extra.insert(Moment::Wall(due));
            }
        }
        if schedule.extra.len() >= MOST_LISTED - 1 {
            losses.push(format!("its repeats beyond the next {MOST_LISTED}, as no rule gives its due dates"));
        }
        schedule
    }

    fn series(&self, anchor: NaiveDateTime, rule: Rule) -> Schedule {
        Schedule { dst_gap: DstGap::Shift, ..Schedule::by_rule(Moment::Wall(anchor), rule, &self.zone) }
    }

    /// Turns the end of the starts into the end of the due times.
    fn delayed(&self, until: Until) -> Until {
        let wall = self.zone.wall(until.instant(&self.zone)) + self.delay;
        if self.delay.is_zero() || !in_range(&wall) { until } else { Until::Moment(Moment::Wall(wall)) }
    }
}
