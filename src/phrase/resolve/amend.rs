//! An edit whose phrase is only a time of day, which keeps the days (calendar rule 10).

use chrono::NaiveTime;

use super::Resolver;
use crate::base::problem::Problem;
use crate::phrase::Previous;
use crate::phrase::parts::Point;
use crate::schedule::{Frequency, Moment, Repeat, Schedule, Times, Until, time_at};

impl Resolver<'_> {
    pub(super) fn retime(&mut self, point: &Point, previous: Previous) -> Result<Schedule, Problem> {
        let old = previous.schedule;
        let day_of = |moment: &Moment| moment.wall(previous.zone).date();
        if old.rule().is_some_and(|rule| rule.frequency < Frequency::Daily) {
            return Err(self
                .whole("this reminder repeats within the day, so a time alone is not enough")
                .hint(format!("give the whole schedule, like: every 2 hours starting {}", self.text)));
        }
        if !old.is_series() && previous.next.is_none_or(|next| day_of(&next) <= self.today) {
            return Ok(Schedule { repeat: old.repeat.clone(), ..self.once([point])? });
        }
        let times: Vec<NaiveTime> = self.offsets(&point.times)?.into_iter().map(time_at).collect();
        let times = Vec::from_iter(std::collections::BTreeSet::from_iter(times));
        let on =
            |moment: &Moment| times.iter().map(|time| Moment::Wall(day_of(moment).and_time(*time))).collect::<Vec<_>>();
        let mut schedule = Schedule {
            anchor: on(&old.anchor)[0],
            extra: old.extra.iter().flat_map(on).collect(),
            excluded: old.excluded.iter().flat_map(on).collect(),
            ..old.clone()
        };
        match &mut schedule.repeat {
            Repeat::Rule { rule, times: listed } => {
                if !rule.positions.is_empty() && rule.names_times() {
                    return Err(self
                        .whole("this rule's days depend on its times")
                        .hint("give the whole rule with --rrule"));
                }
                // The series keeps its last day, whatever the new times would make of a COUNT or an UNTIL.
                let keeps_count = rule.count.is_some() && old.times_of_day(previous.zone).len() == times.len();
                if !keeps_count && !matches!(rule.until, Some(Until::Day(_))) {
                    let last = old.end(previous.zone).map(|end| previous.zone.wall(end));
                    let first_time = old.times_of_day(previous.zone)[0];
                    rule.until = last.map(|last| Until::Day((last - (first_time - NaiveTime::MIN)).date()));
                    rule.count = None;
                }
                (rule.hours, rule.minutes, rule.seconds) = Default::default();
                *listed = (times.len() > 1).then_some(Times::List(times.clone()));
            }
            Repeat::Never => schedule.extra.extend(&on(&old.anchor)[1..]),
            Repeat::AfterDone(_) if times.len() > 1 => {
                return Err(self.whole("a repeat after done has one time of day").hint("keep one"));
            }
            Repeat::AfterDone(_) => {}
        }
        Ok(schedule)
    }
}
