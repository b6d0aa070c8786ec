//! An edit whose phrase is only a time of day or only an end, and keeps the rest (calendar rule 10).

use std::collections::BTreeSet;

use chrono::NaiveTime;

use super::{Lowered, Lowering};
use crate::phrase::tree::{Point, Stretch, Time};
use crate::phrase::{Previous, Reading};
use crate::schedule::{Frequency, Moment, Repeat, Schedule, Series, Times, Until, time_at};

impl Lowering<'_> {
    pub(super) fn retime(&mut self, given: &[Time], previous: Previous) -> Lowered<Schedule> {
        let (old, zone) = (previous.schedule, previous.zone);
        let day_of = |moment: &Moment| moment.wall(zone).date();
        let whole_schedule = |cause: &str, like: &str| {
            self.whole(cause).hint(format!("give the whole schedule, like: {like} {}", self.text))
        };
        if old.series().iter().any(|series| series.rule.frequency < Frequency::Daily) {
            return Err(whole_schedule(
                "this reminder repeats within the day, so a time alone is not enough",
                "every 2 hours starting",
            ));
        }
        if old.series().windows(2).any(|pair| pair[0].times_of_day(zone) != pair[1].times_of_day(zone)) {
            return Err(whole_schedule(
                "this reminder has different times on different days",
                "mondays at 7am and fridays",
            ));
        }
        if old.after_done().is_some() && given.len() > 1 {
            return Err(self.whole("a repeat after done has one time of day").hint("keep one"));
        }
        if !old.is_series() && previous.next.is_none_or(|next| day_of(&next) <= self.today) {
            let moments = self.once(&Point { days: None, times: given.to_vec() }, self.today)?;
            let mut schedule = Schedule { extra: moments[1..].iter().copied().collect(), ..old.repeat.clone().into() };
            schedule.set_due(moments[0]);
            return Ok(schedule);
        }
        let times = Vec::from_iter(BTreeSet::from_iter(self.offsets(given)?.into_iter().map(time_at)));
        let on =
            |moment: &Moment| times.iter().map(|time| Moment::Wall(day_of(moment).and_time(*time))).collect::<Vec<_>>();
        let mut schedule = Schedule {
            extra: old.extra.iter().flat_map(on).collect(),
            excluded: old.excluded.iter().flat_map(on).collect(),
            ..old.clone()
        };
        match &mut schedule.repeat {
            Repeat::Series(all) => {
                all.iter_mut().try_for_each(|series| self.retime_series(series, &times, previous))?
            }
            Repeat::NoDate => return Err(self.whole("it has no day to keep").hint("name the day too")),
            Repeat::Never(due) | Repeat::AfterDone(due, _) => {
                let moments = on(due);
                *due = moments[0];
                schedule.extra.extend(&moments[1..]);
            }
        }
        Ok(schedule)
    }

    /// Ends each series on a day, or at a time.
    pub fn end_at(self, last: &Stretch, previous: Previous) -> Lowered<Reading> {
        let within = self.clone().stretch(last)?;
        let (first, end) = (self.zone.wall(*within.start()), self.zone.wall(*within.end()));
        if first.date() != end.date() {
            return Err(self.whole("a series ends on one day").hint("like: until 22 January"));
        }
        let is_a_day = *within.end() == self.zone.end_of(end.date());
        let until = if is_a_day { Until::Day(end.date()) } else { Until::Moment(Moment::Wall(end)) };
        let mut schedule = previous.schedule.clone();
        for series in schedule.series_mut() {
            (series.rule.count, series.rule.until) = (None, Some(until));
        }
        schedule.extra.retain(|extra| extra.instant(&self.zone) <= *within.end());
        if let Repeat::Series(all) = &mut schedule.repeat
            && all.iter().any(|series| series.start().wall(&self.zone) <= end)
        {
            all.retain(|series| series.start().wall(&self.zone) <= end);
        }
        self.finish(schedule)
    }

    fn retime_series(
        &self,
        series: &mut Series,
        times: &[NaiveTime],
        Previous { schedule, zone, .. }: Previous,
    ) -> Lowered<()> {
        if !series.rule.positions.is_empty() && series.rule.names_times() {
            return Err(self.whole("this rule's days depend on its times").hint("give the whole rule with --rrule"));
        }
        // The series keeps its last day, whatever the new times would make of a COUNT or an UNTIL.
        let (old_times, end) = (series.times_of_day(zone), series.end(schedule.dst_gap, zone));
        let rule = &mut series.rule;
        let keeps_count = rule.count.is_some() && old_times.len() == times.len();
        if !keeps_count && !matches!(rule.until, Some(Until::Day(_))) {
            rule.until = end.map(|end| Until::Day((zone.wall(end) - (old_times[0] - NaiveTime::MIN)).date()));
            rule.count = None;
        }
        (rule.hours, rule.minutes, rule.seconds) = Default::default();
        series.anchor = Moment::Wall(series.anchor.wall(zone).date().and_time(times[0]));
        series.times = (times.len() > 1).then(|| Times::List(times.to_vec()));
        Ok(())
    }
}
