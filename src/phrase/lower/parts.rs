//! The parts of a phrase, side by side and one after another.

use super::series::Handover;
use super::{Lowered, Lowering};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Day, Link, Part, Point, What, Which};
use crate::schedule::{Moment, Schedule, Series};
use crate::zone::Instant;

impl Lowering<'_> {
    /// Lowers all the parts of a phrase. They are taken in runs that "then" separates, and each run begins where the
    /// one before it ends.
    pub(super) fn parts(&mut self, parts: &[Part]) -> Lowered<Schedule> {
        let mut all_series = Vec::new();
        let mut singles: Vec<Moment> = Vec::new();
        let mut handover = None;
        for run in parts.chunk_by(|_, next| matches!(next.link, Link::And | Link::Comma)) {
            let series = self.series(run, handover)?;
            for (index, part) in run.iter().enumerate() {
                let What::Once(point) = &part.what else { continue };
                let own = match singles.last() {
                    _ if index == 0 => self.once_after(part, point, handover)?,
                    Some(last) if counts_on(&run[index - 1].what, point) => {
                        self.once(point, last.wall(&self.zone).date())?
                    }
                    Some(last) if is_the_one_after(&run[index - 1].what, point) => {
                        self.once_counted_from(last.instant(&self.zone), point)?
                    }
                    _ => self.once(point, self.today)?,
                };
                let series_after_it = if index == 0 { &series[..] } else { &[] };
                self.check_it_adds(part, &own, &singles, series_after_it)?;
                singles.extend(own);
            }
            handover = Some(match (&run[run.len() - 1].what, singles.last()) {
                (What::Once(_), Some(last)) => Handover::OneOff(*last),
                _ => self.end_of(&series),
            });
            all_series.extend(series);
        }
        match (parts, &all_series[..]) {
            ([Part { what: What::Series(tree), .. }], [only]) => self.note_the_other_start(tree, only),
            ([_, _, ..], []) if parts.iter().all(is_on_a_bare_weekday) => {
                self.note("each of these is once; for a repeat, begin with \"every\"".into());
            }
            _ => {}
        }
        self.assemble(all_series, singles)
    }

    /// Refuses a one-off whose times are all among the `earlier` ones, or are later occurrences of the `series` that
    /// follow it. In that case it was probably meant as their start.
    fn check_it_adds(&self, part: &Part, own: &[Moment], earlier: &[Moment], series: &[Series]) -> Lowered<()> {
        let repeats = self.schedule_of(series.iter().cloned());
        let is_a_later_time = |moment: &Moment| {
            let at = moment.instant(&self.zone);
            !series.is_empty() && repeats.has(at, &self.zone) && repeats.anchor().instant(&self.zone) < at
        };
        if own.iter().all(|moment| earlier.contains(moment) || is_a_later_time(moment)) {
            let idle = refusal("this adds nothing to the rest").at(&part.bytes);
            return Err(idle.hint("leave it out, or put \"starting\" before it"));
        }
        Ok(())
    }

    /// Lowers a one-off as if it were typed at another time, as "2 hours later" needs.
    fn once_counted_from(&mut self, now: Instant, point: &Point) -> Lowered<Vec<Moment>> {
        let today = self.zone.wall(now).date();
        let mut then = Self { now, today, users_today: today, ..self.clone() };
        let moments = then.once(point, today)?;
        self.notes = then.notes;
        Ok(moments)
    }

    /// A one-off that follows "then", or the first part.
    fn once_after(&mut self, part: &Part, point: &Point, handover: Option<Handover>) -> Lowered<Vec<Moment>> {
        let last = match handover {
            Some(Handover::OneOff(last)) => last.instant(&self.zone),
            Some(Handover::Series { .. } | Handover::Endless) if part.link == Link::Later => {
                return Err(refusal("this is counted from a repeat").at(&part.bytes).hint("name the days themselves"));
            }
            Some(Handover::Series { last, .. }) => last,
            Some(Handover::Endless) | None => return self.once(point, self.today),
        };
        let day = self.zone.wall(last).date();
        let own = if part.link == Link::Later { self.once_counted_from(last, point)? } else { self.once(point, day)? };
        if own[0].instant(&self.zone) <= last {
            let too_soon = refusal("this is not later than what it follows").at(&part.bytes);
            return Err(too_soon.hint("to count from the one before, type like: then 2 hours later"));
        }
        Ok(own)
    }
}

/// Whether a one-off's day rolls forward from the one before it, and not from today. In "3 March at 9am and the 5th at
/// 2pm" the second day is 5 March.
fn counts_on(before: &What, point: &Point) -> bool {
    let (What::Once(Point { days: Some(before), .. }), Some(days)) = (before, &point.days) else { return false };
    let has_a_year = before.value.month().is_some_and(|month| month.year.is_some());
    match days.value {
        Day::Weekdays(_, Which::Bare) | Day::Picks(_) => before.value.is_dated(),
        _ => has_a_year && days.value.yearless_dates().is_some(),
    }
}

/// Whether a one-off is the second of "this Friday and next Friday", which is then a week after the first.
fn is_the_one_after(before: &What, point: &Point) -> bool {
    let (What::Once(Point { days: Some(before), .. }), Some(days)) = (before, &point.days) else { return false };
    matches!((&before.value, &days.value), (Day::Weekdays(this, Which::This), Day::Weekdays(next, Which::Next)) if this == next)
}

fn is_on_a_bare_weekday(part: &Part) -> bool {
    let What::Once(Point { days: Some(days), .. }) = &part.what else { return false };
    matches!(days.value, Day::Weekdays(_, Which::Bare))
}
