//! The due times of one calendar item.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::alarm::{last_fixed, last_on};
use super::item::{Item, Stamp};
use crate::schedule::{DstGap, Moment, Rule, Schedule, Setting, Until, Walls, in_range};
use crate::zone::Zone;

/// How many occurrences are listed one by one where no rule can say them.
pub const MOST_LISTED: usize = 1000;

/// Which occurrence an EXDATE or RECURRENCE-ID means.
#[derive(Clone, Copy, Debug)]
pub enum Instance {
    Day(NaiveDate),
    At(Moment),
}

impl Instance {
    pub fn exclude_from(self, schedule: &mut Schedule) {
        match self {
            Self::Day(day) => schedule.excluded_days.insert(day),
            Self::At(moment) => schedule.excluded.insert(moment),
        };
    }
}

/// How an item's written times become due times.
pub struct Timing {
    pub zone: Zone,
    pub pinned: bool,
    pub is_all_day: bool,
    /// Where the rule starts, and how long after each instance it is due: a task's DUE may be after its DTSTART.
    start: NaiveDateTime,
    delay: TimeDelta,
}

impl Timing {
    pub fn of(item: &Item, setting: &Setting) -> Option<Self> {
        let due = item.end.as_ref().filter(|_| item.is_task).or(item.start.as_ref());
        let due = due.or_else(|| last_fixed(item).filter(|_| item.is_task))?;
        let from_its_start = Self::between(item, item.start.as_ref().unwrap_or(due), due, setting)?;
        // Tasks.org writes the rule of the due day, beside a start that only hides the task until then.
        let is_of = |timing: &Self| item.rules.first().is_some_and(|rule| timing.starts_with(rule));
        if from_its_start.delay.is_zero() || is_of(&from_its_start) {
            return Some(from_its_start);
        }
        Self::between(item, due, due, setting).filter(is_of).or(Some(from_its_start))
    }

    fn between(item: &Item, first: &Stamp, due: &Stamp, setting: &Setting) -> Option<Self> {
        let (zone, pinned) = match (due, first) {
            (Stamp::Zoned(_, zone), _) | (Stamp::Utc(_), Stamp::Zoned(_, zone)) => (zone.clone(), true),
            (Stamp::Utc(_), _) => (Zone::default(), true),
            _ => (setting.zone.clone(), setting.pinned),
        };
        let mut due_wall = due.wall_in(&zone);
        if item.is_task && item.end.is_none() {
            due_wall = Some(due_wall + item.duration.unwrap_or_default()).filter(in_range)?;
        }
        if matches!(due, Stamp::Date(_)) {
            due_wall = due_wall.date().and_time(last_on(item, due_wall.date(), &zone).unwrap_or(setting.defaults.time));
        }
        let is_all_day = matches!(first, Stamp::Date(_));
        let start = if is_all_day { first.written().date().and_time(due_wall.time()) } else { first.wall_in(&zone) };
        Some(Self { zone, pinned, is_all_day, start, delay: due_wall - start })
    }

    /// Whether a rule's days include that of the start.
    fn starts_with(&self, rule: &Rule) -> bool {
        let day = self.start.date();
        Walls::new(rule, None, day.into(), day.into()).next().is_some_and(|first| first.date() == day)
    }

    pub fn due(&self) -> NaiveDateTime {
        self.start + self.delay
    }

    /// The due time of the instance that starts at a stamp. An all-day series goes by the date as written.
    pub fn moment(&self, stamp: &Stamp) -> Moment {
        let by_date = self.is_all_day || matches!(stamp, Stamp::Date(_));
        let wall = if by_date { stamp.written().date().and_time(self.start.time()) } else { stamp.wall_in(&self.zone) };
        match stamp {
            Stamp::Utc(at) if !by_date && self.delay.is_zero() => Moment::Instant(*at),
            _ => Moment::Wall(Some(wall + self.delay).filter(in_range).unwrap_or(wall)),
        }
    }

    pub fn instance(&self, stamp: &Stamp) -> Instance {
        let moment = self.moment(stamp);
        if self.is_all_day || matches!(stamp, Stamp::Date(_)) {
            Instance::Day(moment.wall(&self.zone).date())
        } else {
            Instance::At(moment)
        }
    }

    /// The schedule of one rule, or of none. As in calendars, the start is always an instance and a gap shifts.
    pub fn schedule(&self, rule: Option<&Rule>, setting: &Setting, losses: &mut Vec<String>) -> Schedule {
        let (zone, due) = (&self.zone, Moment::Wall(self.due()));
        let series =
            |anchor, rule| Schedule { dst_gap: DstGap::Shift, ..Schedule::by_rule(Moment::Wall(anchor), rule, zone) };
        let mut schedule = Schedule::once(due);
        if let Some(rule) = rule {
            let mut rule = rule.with_days_of(self.start.date()).into_owned();
            if self.is_all_day {
                (rule.hours, rule.minutes, rule.seconds) = Default::default();
            }
            if let (true, Some(Until::Moment(until))) = (self.is_all_day, rule.until) {
                rule.until = Some(Until::Day(until.wall(&Zone::default()).date()));
            }
            let generates_start = series(self.start, rule.clone())
                .all(zone)
                .next()
                .is_some_and(|first| first.at == zone.instant(self.start));
            rule.count = rule.count.map(|count| count - u32::from(!generates_start));
            let days = (self.due().date() - self.start.date()).num_days();
            let moved = rule.shifted(days).filter(|rule| self.delay.is_zero() || !rule.names_times());
            match moved {
                _ if rule.count == Some(0) => {}
                Some(mut moved) => {
                    moved.until = rule.until.map(|until| self.delayed(until));
                    schedule = series(self.due(), moved);
                    schedule.extra.extend((!generates_start).then_some(due));
                }
                None => {
                    let starts = series(self.start, rule);
                    let coming = starts.after(setting.now - self.delay, zone).take(MOST_LISTED);
                    schedule.extra = coming
                        .map(|start| start.moment.wall(zone) + self.delay)
                        .filter(in_range)
                        .map(Moment::Wall)
                        .collect();
                    schedule.extra.remove(&due);
                    if schedule.extra.len() >= MOST_LISTED - 1 {
                        losses
                            .push(format!("its repeats beyond the next {MOST_LISTED}, as no rule gives its due dates"));
                    }
                }
            }
        }
        Schedule { zone: self.pinned.then(|| zone.name().to_owned()), dst_gap: DstGap::Shift, ..schedule }
    }

    fn delayed(&self, until: Until) -> Until {
        let wall = self.zone.wall(until.instant(&self.zone)) + self.delay;
        if self.delay.is_zero() || !in_range(&wall) { until } else { Until::Moment(Moment::Wall(wall)) }
    }
}
