//! What a schedule has to do with working days and holidays.

use std::borrow::Cow;

use chrono::{NaiveDate, Weekday, WeekdaySet};

use super::{ByDay, DstGap, Exception, Frequency, Moment, Rule, Schedule, Series, Until};
use crate::holidays::{DayKind, Workdays};
use crate::zone::{DAY, Zone};

impl Rule {
    /// The kinds of day that it asks the region about.
    pub fn day_kinds(&self) -> impl Iterator<Item = DayKind> {
        let all = [self.among, self.cycle.and_then(|cycle| cycle.counts), self.moved.map(|moved| moved.onto)];
        all.into_iter().flatten().filter(|kind| *kind != DayKind::Weekday)
    }

    /// The same as an RRULE, if one can say it. Working days are just weekdays while there are no holidays.
    pub fn as_standard(&self) -> Option<Cow<'_, Self>> {
        match self.is_standard() {
            true => Some(Cow::Borrowed(self)),
            false => self.by_weekdays().filter(|_| self.workdays.holidays().next().is_none()).map(Cow::Owned),
        }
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
    /// Where a day of the `old` series, which went by other holidays, now falls. One that is merely left out has no place.
    fn follow(&self, old: &Self, day: NaiveDate, zone: &Zone) -> Option<NaiveDate> {
        let [then, now] = [old, self].map(|series| Self { rule: series.rule.unmoved(), ..series.clone() });
        let sources = old.rule.moved.map_or(day..=day, |moved| moved.sources(day, &old.rule.workdays));
        let sources = sources.start().iter_days().take_while(|source| source <= sources.end());
        let source = sources.filter(|source| old.rule.place(*source) == day && then.falls_on(*source, zone)).last()?;
        let is_counted = self.rule.cycle.is_some_and(|cycle| cycle.counts.is_some());
        let is_by_position = self.rule.among.is_some() && !self.rule.positions.is_empty();
        let period = |day: NaiveDate| self.rule.start_of_period(day - DAY * self.shift);
        let reach = if is_counted || is_by_position { 31 } else { 0 };
        let nearby = (0..=reach).flat_map(|days| [source - DAY * days, source + DAY * days]);
        let found =
            nearby.filter(|near| is_counted || period(*near) == period(source)).find(|near| now.falls_on(*near, zone));
        found.map(|source| self.rule.place(source))
    }

    /// The same with an RRULE, if that and an exception for holidays can say it.
    pub fn as_standard(&self, gap: DstGap, zone: &Zone) -> Option<Self> {
        if let Some(rule) = self.rule.as_standard() {
            return Some(Self { rule: rule.into_owned(), ..self.clone() });
        }
        let mut rule = self.rule.by_weekdays().filter(|rule| rule.positions.is_empty())?;
        (rule.count, rule.until) = (None, self.end(gap, zone).map(|end| Until::Moment(Moment::Instant(end))));
        let workdays = self.rule.workdays.clone();
        // From the first time of the day on, so that a window that runs past midnight is left out whole.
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
        self.rules().find(|rule| rule.day_kinds().next().is_some()).map(|rule| &rule.workdays)
    }

    /// The code of the region whose holidays it goes by.
    pub fn region(&self) -> Option<&str> {
        self.workdays()?.code()
    }

    /// The occurrence that stands for one of the `old` schedule, which differs only in its holidays.
    pub fn follow(&self, old: &Self, key: Moment, zone: &Zone) -> Option<Moment> {
        let wall = old.has(key.instant(zone), zone).then(|| key.wall(zone))?;
        let pairs = self.series().iter().zip(old.series());
        let mut pairs = pairs.filter(|(_, old)| old.times_of_day(zone).contains(&wall.time()));
        let day = pairs.find_map(|(new, old)| new.follow(old, wall.date(), zone))?;
        Some(Moment::Wall(day.and_time(wall.time())))
    }

    pub fn set_workdays(&mut self, workdays: &Workdays) {
        for Series { rule, except, .. } in self.series_mut() {
            let rules = [rule].into_iter().chain(except.iter_mut().map(|exception| &mut exception.rule));
            rules.filter(|rule| rule.day_kinds().next().is_some()).for_each(|rule| rule.workdays = workdays.clone());
        }
    }
}
