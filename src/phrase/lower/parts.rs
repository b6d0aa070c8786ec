//! The parts of a phrase, side by side and one after another.

use super::series::Handover;
use super::{Lowered, Lowering};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Day, Link, Part, Point, What, Which};
use crate::schedule::{Moment, Schedule, Series};
use crate::zone::Instant;

impl Lowering<'_> {
    /// Each run of parts up to a "then" hands over to the next.
    pub(super) fn parts(&mut self, parts: &[Part]) -> Lowered<Schedule> {
        let (mut all_series, mut singles, mut handover) = (Vec::new(), Vec::<Moment>::new(), None);
        for run in parts.chunk_by(|_, next| matches!(next.link, Link::And | Link::Comma)) {
            let series = self.series(run, handover)?;
            for (index, part) in run.iter().enumerate() {
                let What::Once(point) = &part.what else { continue };
                let own = match (index.checked_sub(1), singles.last()) {
                    (None, _) => self.once_after(part, point, handover)?,
                    (Some(before), Some(last)) if counts_on(&run[before].what, point) => {
                        self.once(point, last.wall(&self.zone).date())?
                    }
                    (Some(before), Some(last)) if is_the_one_after(&run[before].what, point) => {
                        self.once_counted_from(last.instant(&self.zone), point)?
                    }
                    _ => self.once(point, self.today)?,
                };
                self.check_it_adds(part, &own, &singles, index == 0, &series)?;
                singles.extend(own);
            }
            handover = Some(match (run.last().map(|last| &last.what), singles.last()) {
                (Some(What::Once(_)), Some(last)) => Handover::OneOff(*last),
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

    /// Refuses a one-off that only says again what another does. Before a repeat, it may be meant as the start.
    fn check_it_adds(
        &self,
        part: &Part,
        own: &[Moment],
        earlier: &[Moment],
        is_first: bool,
        series: &[Series],
    ) -> Lowered<()> {
        let repeats = self.schedule_of(series.iter().cloned());
        let is_a_later_time = |moment: &Moment| {
            let at = moment.instant(&self.zone);
            is_first && repeats.has(at, &self.zone) && repeats.anchor().instant(&self.zone) < at
        };
        if own.iter().all(|moment| earlier.contains(moment) || is_a_later_time(moment)) {
            let idle = refusal("this adds nothing to the rest").at(&part.bytes);
            return Err(idle.hint("leave it out, or put \"starting\" before it"));
        }
        Ok(())
    }

    /// A one-off as it would be if it were typed at another time.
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

/// In "3 March at 9am and the 5th at 2pm" the second day rolls forward from the first, which is the more exact.
fn counts_on(before: &What, point: &Point) -> bool {
    let (What::Once(Point { days: Some(before), .. }), Some(days)) = (before, &point.days) else { return false };
    let has_a_year = before.value.month().is_some_and(|month| month.year.is_some());
    match days.value {
        Day::Weekdays(_, Which::Bare) | Day::Picks(_) => before.value.is_dated(),
        _ => has_a_year && days.value.yearless_dates().is_some(),
    }
}

/// The second of "this Friday and next Friday".
fn is_the_one_after(before: &What, point: &Point) -> bool {
    let (What::Once(Point { days: Some(before), .. }), Some(days)) = (before, &point.days) else { return false };
    matches!((&before.value, &days.value), (Day::Weekdays(this, Which::This), Day::Weekdays(next, Which::Next)) if this == next)
}

fn is_on_a_bare_weekday(part: &Part) -> bool {
    let What::Once(Point { days: Some(days), .. }) = &part.what else { return false };
    matches!(days.value, Day::Weekdays(_, Which::Bare))
}
