//! An edit whose phrase gives only a time of day, and keeps the rest of the schedule.

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveTime};

use super::time::seconds;
use super::{Lowered, Lowering};
use crate::phrase::Previous;
use crate::phrase::tree::{Point, Time};
use crate::schedule::{Moment, Repeat, Schedule, Series, Times, Until, time_at};

impl Lowering<'_> {
    /// Gives the previous schedule new times of day, and keeps its days.
    pub(super) fn retime(&mut self, given: &[Time], previous: Previous) -> Lowered<Schedule> {
        let Previous { schedule: mut old, zone, .. } = previous;
        let has_one_set_of_times = |schedule: &Schedule| {
            schedule.series().windows(2).all(|pair| pair[0].times_of_day(zone) == pair[1].times_of_day(zone))
        };
        let still_running = old.without_ended_series(self.now, zone);
        if !has_one_set_of_times(old) {
            old = &still_running;
        }
        let time = given[0].clock().map_or("9am", |clock| &self.text[clock.bytes.clone()]);
        let whole_schedule = |cause: &str, like: &str| {
            self.refuse_phrase(cause).hint(format!("give the whole schedule, like: {like} {time}"))
        };
        if old.step_minutes().is_some() {
            return Err(whole_schedule(
                "this reminder repeats within the day, so a time alone is not enough",
                "every 2 hours starting",
            ));
        }
        if !has_one_set_of_times(old) {
            return Err(whole_schedule(
                "this reminder has different times on different days",
                "mondays at 7am and fridays",
            ));
        }
        if old.after_done().is_some() && given.len() > 1 {
            return Err(self.refuse_phrase("a repeat after done has one time of day").hint("keep one"));
        }
        // Without a later day to keep, the time means its next occurrence, as it does for a new reminder.
        if !old.is_series() && previous.next.is_none_or(|next| next.wall(zone).date() <= self.today) {
            let moments = self.once(&Point { days: None, times: given.to_vec() }, self.today)?;
            let mut schedule = Schedule { extra: moments[1..].iter().copied().collect(), ..old.repeat.clone().into() };
            schedule.set_due(moments[0]);
            return Ok(schedule);
        }
        let times: BTreeSet<NaiveTime> = self.offsets(given)?.into_iter().map(time_at).collect();
        let times = Vec::from_iter(times);
        let on = |moment: &Moment| moments_on(moment.wall(zone).date(), &times);
        let mut schedule = Schedule {
            extra: old.extra.iter().flat_map(on).collect(),
            excluded: old.excluded.iter().flat_map(on).collect(),
            ..old.clone()
        };
        match &mut schedule.repeat {
            Repeat::Series(all) => {
                for series in all {
                    self.retime_series(series, &times, previous)?;
                }
            }
            Repeat::NoDate => return Err(self.refuse_phrase("it has no day to keep").hint("name the day too")),
            Repeat::Never(due) | Repeat::AfterDone(due, _) => {
                let moments = on(due);
                *due = moments[0];
                schedule.extra.extend(&moments[1..]);
            }
        }
        Ok(schedule)
    }

    fn retime_series(
        &self,
        series: &mut Series,
        times: &[NaiveTime],
        Previous { schedule, zone, .. }: Previous,
    ) -> Lowered<()> {
        if series.rule.has_days_that_depend_on_times() {
            return Err(self
                .refuse_phrase("this rule's days depend on its times")
                .hint("give the whole rule with --rrule"));
        }
        // The series keeps its last day, whatever the new times would make of a COUNT or an UNTIL.
        let old_times = series.times_of_day(zone);
        let end = series.end(schedule.dst_gap, zone);
        let rule = &mut series.rule;
        let keeps_count = rule.count.is_some() && old_times.len() == times.len();
        if !keeps_count && !matches!(rule.until, Some(Until::Day(_))) {
            rule.until = end.map(|end| Until::Day((zone.wall(end) - (old_times[0] - NaiveTime::MIN)).date()));
            rule.count = None;
        }
        rule.forget_times();
        // With as many times as before, the first stands for the first and so on.
        let counterpart = |old: NaiveTime| {
            let index = old_times.iter().position(|time| *time == old)?;
            (old_times.len() == times.len()).then(|| times[index])
        };
        for exception in &mut series.except {
            let time = time_at(*exception.seconds.start());
            if exception.seconds.start() != exception.seconds.end() || !old_times.contains(&time) {
                continue;
            }
            let Some(new) = counterpart(time).or(times.contains(&time).then_some(time)) else {
                return Err(self.needs_the_whole("an exception names one of the old times"));
            };
            exception.seconds = seconds(new)..=seconds(new);
        }
        let anchor = series.anchor.wall(zone);
        series.anchor = Moment::Wall(anchor.date().and_time(counterpart(anchor.time()).unwrap_or(times[0])));
        series.times = if times.len() > 1 { Some(Times::List(times.to_vec())) } else { None };
        Ok(())
    }
}

fn moments_on(day: NaiveDate, times: &[NaiveTime]) -> Vec<Moment> {
    times.iter().map(|time| Moment::Wall(day.and_time(*time))).collect()
}
