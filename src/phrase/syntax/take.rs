//! Takes clauses out of a group as values of the tree.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::Clauses;
use super::read::month_range;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Day, Days, Point, Said, Time, Which};

/// Takes out the clauses that match a pattern, and gives a value for each: `take!(clauses, Clause::Step(step) =>
/// *step)`.
macro_rules! take {
    ($clauses:expr, $pattern:pat => $value:expr) => {
        $clauses.take(|clause| if let $pattern = clause { Some($value) } else { None })
    };
}
pub(super) use take;

/// What a range of days belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RangeOf {
    Series,
    /// Here a range of months recurs even without "every year", as in "except from June to August".
    Exception,
}

impl Clauses<'_> {
    /// Takes out each clause that `value_of` has a value for.
    pub(super) fn take<T>(&mut self, value_of: impl Fn(&Clause) -> Option<T>) -> Vec<Said<T>> {
        let mut taken = Vec::new();
        self.0.retain(|item| {
            let Some(value) = value_of(&item.clause) else { return true };
            taken.push(Said { value, bytes: item.bytes.clone() });
            false
        });
        taken
    }

    /// Refuses the first clause that is left, if any is.
    pub(super) fn finish(self, cause: &str, hint: &str) -> Result<(), Refusal> {
        match self.0.first() {
            Some(item) => Err(refusal(cause).at(&item.bytes).hint(hint)),
            None => Ok(()),
        }
    }

    /// The first and last point of each range.
    pub(super) fn take_ranges(&mut self) -> Vec<Said<(Point, Point)>> {
        take!(self, Clause::Range { first, last, .. } => (first.clone(), last.clone()))
    }

    /// The days, narrowed by the season and the stretches if there are any.
    pub(super) fn take_days(&mut self, season: Option<Days>) -> Result<Option<Days>, Refusal> {
        let mut all = [self.days(Facet::Days), season, self.days(Facet::Within)].into_iter().flatten();
        self.remove(Facet::Days);
        self.remove(Facet::Within);
        let Some(mut days) = all.next() else { return Ok(None) };
        for more in all {
            let Some(refined) = days.refined(&more) else {
                return Err(refusal("that names two different days").at(&more.bytes).hint("keep one of them"));
            };
            days = refined;
        }
        Ok(Some(days))
    }

    /// The times. Clock times and parts of the day that stand apart are paired up, so "at 7 tomorrow morning" is one
    /// time, and "morning and evening at 8" is two.
    pub(super) fn take_times(&mut self) -> Result<Vec<Time>, Refusal> {
        let items: Vec<&Item> = self.of(Facet::Times).collect();
        self.remove(Facet::Times);
        let runs: Vec<_> = items.chunk_by(|a, b| a.has_clock() == b.has_clock()).collect();
        let [first, second] = runs[..] else { return Ok(times_of(&items)) };
        if second[0].joint >= Joint::And {
            return Ok(times_of(&items));
        }
        let (clocks, parts) = if first[0].has_clock() { (first, second) } else { (second, first) };
        match pair_up(&times_of(clocks), &times_of(parts)) {
            Some(times) => Ok(times),
            None => Err(refusal("the times do not pair with the parts of the day")
                .at(&second[0].bytes)
                .hint("give each time with am or pm")),
        }
    }

    /// The range, if it is a season: dates or months that recur each year.
    pub(super) fn take_season(&mut self, range_of: RangeOf) -> Option<Days> {
        let item = self.of(Facet::Range).next()?;
        let Clause::Range { first, last, .. } = &item.clause else { return None };
        if !first.times.is_empty() || !last.times.is_empty() {
            return None;
        }
        let from = &first.days.as_ref()?.value;
        let to = &last.days.as_ref()?.value;
        let is_yearly = self.yearly().is_some();
        let months_recur = is_yearly || range_of == RangeOf::Exception;
        let value = match (from, to) {
            (Day::Months(first, _), Day::Months(last, _)) if months_recur && !from.is_dated() && !to.is_dated() => {
                Day::Months(month_range(first[0], last[0])?, Which::Bare)
            }
            _ if is_yearly => Day::Season(from.yearless_dates()?[0], to.yearless_dates()?[0]),
            _ => return None,
        };
        self.remove(Facet::Range);
        Some(Said { value, bytes: item.bytes.clone() })
    }

    /// The one cadence. Those that only confirm the days are dropped first: "every year" beside a season, "monthly"
    /// beside "the 1st to the 5th", and "daily" beside a longer cadence and a list of days.
    pub(super) fn take_cadence(&mut self, days: Option<&Days>) -> Result<Option<Said<Cadence>>, Refusal> {
        let mut all = take!(self, Clause::Cadence(cadence) => *cadence);
        all.dedup_by_key(|cadence| cadence.value);
        if let Some(Said { value: days, .. }) = days {
            let has_weekdays = matches!(days.core(), Day::Weekdays(..) | Day::Kind(_));
            let has_another_repeat = all.len() > 1 || has_weekdays || self.has(Facet::Step);
            let (inner, outer) = match days {
                Day::Within(inner, outer) => (&inner.value, &outer.value),
                _ => (days, days),
            };
            for day in [inner, outer] {
                let confirming = match day {
                    Day::Season(..) => Cadence::YEARLY,
                    Day::Months(..) if has_another_repeat => Cadence::YEARLY,
                    Day::Run(..) => Cadence::MONTHLY,
                    _ => continue,
                };
                all.retain(|cadence| cadence.value != confirming);
            }
            let is_a_pattern = matches!(days.core(), Day::Weekdays(..) | Day::Picks(_) | Day::Run(..) | Day::Kind(_));
            if all.len() > 1 && is_a_pattern && !days.is_single() {
                all.retain(|cadence| cadence.value != Cadence::DAILY);
            }
        }
        only(all, "the repeat")
    }
}

fn times_of(items: &[&Item]) -> Vec<Time> {
    items.iter().flat_map(|item| item.times()).cloned().collect()
}

/// Puts each clock time in its part of the day. There must be as many of one as of the other, or a single one for all.
fn pair_up(clocks: &[Time], parts: &[Time]) -> Option<Vec<Time>> {
    let counts_fit = clocks.len() == parts.len() || clocks.len() == 1 || parts.len() == 1;
    if !counts_fit || clocks.iter().any(|time| time.part().is_some()) {
        return None;
    }
    let mut times = Vec::new();
    for index in 0..clocks.len().max(parts.len()) {
        let part = parts[index % parts.len()].part()?;
        times.push(clocks[index % clocks.len()].clone().in_part(part));
    }
    Some(times)
}

/// The value, if there is one. A second is refused, with `what` as its name.
pub(super) fn only<T>(mut all: Vec<Said<T>>, what: &str) -> Result<Option<Said<T>>, Refusal> {
    match all.get(1) {
        Some(second) => Err(refusal(format!("{what} is given twice"))
            .at(&second.bytes)
            .hint("keep one, or join two whole schedules with \"and\"")),
        None => Ok(all.pop()),
    }
}
