//! What a schedule has to do with working days and holidays.

use std::borrow::Cow;

use chrono::{NaiveDate, Weekday, WeekdaySet};

use super::days::days_moved_onto;
use super::{ByDay, DstGap, Exception, Frequency, Moment, Rule, Schedule, Series, Until};
use crate::holidays::{DayKind, Workdays};
use crate::zone::{DAY, Zone};

impl Rule {
    /// The kinds of day that it names and that depend on the region. Weekdays do not.
    pub fn day_kinds(&self) -> impl Iterator<Item = DayKind> {
        let all = [self.among, self.cycle.and_then(|cycle| cycle.counts), self.moved.map(|moved| moved.onto)];
        all.into_iter().flatten().filter(|kind| *kind != DayKind::Weekday)
    }

    /// The same rule without nudj's own parts, if that is possible. Where there are no holidays, working days are just
    /// some days of the week.
    pub fn as_standard(&self) -> Option<Cow<'_, Self>> {
        if self.is_standard() {
            return Some(Cow::Borrowed(self));
        }
        if self.workdays.holidays().next().is_some() {
            return None;
        }
        self.by_weekdays().map(Cow::Owned)
    }

    fn depends_on_region(&self) -> bool {
        self.day_kinds().next().is_some()
    }

    /// The RRULE that it would be if there were no holidays.
    fn by_weekdays(&self) -> Option<Self> {
        let is_only_working = self.among == Some(DayKind::Working) && self.cycle.is_none() && self.moved.is_none();
        if !is_only_working || !self.weekdays.is_empty() || !self.workdays.worked_weekends().is_empty() {
            return None;
        }
        let working = WeekdaySet::ALL.difference(self.workdays.weekend());
        let is_daily = self.frequency == Frequency::Daily && self.interval == 1 && self.month_days.is_empty();
        Some(Self {
            frequency: if is_daily { Frequency::Weekly } else { self.frequency },
            weekdays: working.iter(Weekday::Mon).map(ByDay::from).collect(),
            among: None,
            workdays: Workdays::default(),
            ..self.clone()
        })
    }
}

impl Series {
    /// The day on which an occurrence of the `old` series falls now that the holidays have changed.
    ///
    /// If 1 May becomes a holiday, "the first working day of the month" goes from 1 May to 2 May. "Every working day"
    /// simply loses 1 May, and then this returns `None`.
    fn follow(&self, old: &Self, day: NaiveDate, zone: &Zone) -> Option<NaiveDate> {
        let old_unmoved = Self { rule: old.rule.unmoved(), ..old.clone() };
        let new_unmoved = Self { rule: self.rule.unmoved(), ..self.clone() };
        let source = days_moved_onto(&old.rule, day).filter(|source| old_unmoved.falls_on(*source, zone)).last()?;
        // A rule that counts working days may now pick a day nearby. Any other picks the same day or none.
        let is_counted = self.rule.cycle.is_some_and(|cycle| cycle.counts.is_some());
        let is_by_position = self.rule.among.is_some() && !self.rule.positions.is_empty();
        let reach = if is_counted || is_by_position { 31 } else { 0 };
        let period = |day: NaiveDate| self.rule.start_of_period(day - DAY * self.shift);
        for days in 0..=reach {
            for near in [source - DAY * days, source + DAY * days] {
                if (is_counted || period(near) == period(source)) && new_unmoved.falls_on(near, zone) {
                    return Some(self.rule.place(near));
                }
            }
        }
        None
    }

    /// The same series with a standard RRULE, if that is possible. "Every working day" becomes Monday to Friday with
    /// an exception for holidays.
    pub fn as_standard(&self, gap: DstGap, zone: &Zone) -> Option<Self> {
        if let Some(rule) = self.rule.as_standard() {
            return Some(Self { rule: rule.into_owned(), ..self.clone() });
        }
        let mut rule = self.rule.by_weekdays().filter(|rule| rule.positions.is_empty())?;
        rule.count = None;
        rule.until = self.end(gap, zone).map(|end| Until::Moment(Moment::Instant(end)));
        let workdays = self.rule.workdays.clone();
        // The exception starts at the first time of the day, so that a window that runs past midnight is left out
        // whole.
        let opens = self.times.as_ref().map_or(0, |times| times.offsets()[0]);
        let holidays = Exception {
            from: self.anchor.wall(zone).date(),
            rule: Rule { among: Some(DayKind::Holiday), workdays, ..Rule::new(Frequency::Daily, 1) },
            shift: self.shift,
            seconds: opens..=opens + Exception::ALL_DAY.end(),
        };
        Some(Self { rule, except: [&self.except[..], &[holidays]].concat(), ..self.clone() })
    }
}

impl Schedule {
    /// Its rules and those of its exceptions.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let exceptions = self.series().iter().flat_map(|series| &series.except);
        self.series().iter().map(|series| &series.rule).chain(exceptions.map(|exception| &exception.rule))
    }

    /// The days that it goes by, if it names working days or holidays.
    pub fn workdays(&self) -> Option<&Workdays> {
        self.rules().find(|rule| rule.depends_on_region()).map(|rule| &rule.workdays)
    }

    /// The code of the region whose holidays it goes by.
    pub fn region(&self) -> Option<&str> {
        self.workdays()?.code()
    }

    /// The occurrence that stands for one of the `old` schedule, which differs only in its holidays.
    pub fn follow(&self, old: &Self, key: Moment, zone: &Zone) -> Option<Moment> {
        if !old.has(key.instant(zone), zone) {
            return None;
        }
        let wall = key.wall(zone);
        for (new, old) in self.series().iter().zip(old.series()) {
            if old.times_of_day(zone).contains(&wall.time())
                && let Some(day) = new.follow(old, wall.date(), zone)
            {
                return Some(Moment::Wall(day.and_time(wall.time())));
            }
        }
        None
    }

    pub fn set_workdays(&mut self, workdays: &Workdays) {
        for Series { rule, except, .. } in self.series_mut() {
            let rules = [rule].into_iter().chain(except.iter_mut().map(|exception| &mut exception.rule));
            for rule in rules {
                if rule.depends_on_region() {
                    rule.workdays = workdays.clone();
                }
            }
        }
    }
}
