//! Takes clauses out of a group as values of the tree.

use super::clause::{Clause, Clauses, Facet, Item, Joint};
use super::read::month_range;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Day, Days, Said, Time, Which};

/// Takes out the clauses that match a pattern, and gives a value of each.
macro_rules! take {
    ($clauses:expr, $pattern:pat => $value:expr) => {
        $clauses.take(|clause| if let $pattern = clause { Some($value) } else { None })
    };
}
pub(super) use take;

impl Clauses<'_> {
    pub fn take<T>(&mut self, value_of: impl Fn(&Clause) -> Option<T>) -> Vec<Said<T>> {
        let taken = self.0.extract_if(.., |item| value_of(&item.clause).is_some());
        taken.filter_map(|item| Some(Said { value: value_of(&item.clause)?, bytes: item.bytes.clone() })).collect()
    }

    /// Refuses what is left.
    pub fn finish(self, cause: &str, hint: &str) -> Result<(), Refusal> {
        self.0.first().map_or(Ok(()), |item| Err(refusal(cause).at(&item.bytes).hint(hint)))
    }

    /// The days, in the stretches and the season if there are any.
    pub fn take_days(&mut self, season: Option<Days>) -> Result<Option<Days>, Refusal> {
        let mut all = [self.days(Facet::Days), season, self.days(Facet::Within)].into_iter().flatten();
        self.0.retain(|item| !matches!(item.facet(), Facet::Days | Facet::Within));
        let Some(first) = all.next() else { return Ok(None) };
        let clash = |more: &Days| refusal("that names two different days").at(&more.bytes).hint("keep one of them");
        all.try_fold(first, |days, more| days.refined(&more).ok_or_else(|| clash(&more))).map(Some)
    }

    /// Joins "7" and "tomorrow morning" into one time, wherever each stands.
    pub fn take_times(&mut self) -> Result<Vec<Time>, Refusal> {
        let items: Vec<&Item> = self.0.extract_if(.., |item| item.facet() == Facet::Times).collect();
        let times = |items: &[&Item]| items.iter().flat_map(|item| item.times()).cloned().collect::<Vec<_>>();
        let runs: Vec<_> = items.chunk_by(|a, b| a.has_clock() == b.has_clock()).collect();
        let (parts, clocks) = match runs[..] {
            [first, second] if second[0].joint < Joint::And && first[0].has_clock() => (times(second), times(first)),
            [first, second] if second[0].joint < Joint::And => (times(first), times(second)),
            _ => return Ok(times(&items)),
        };
        let pairs = parts.len().max(clocks.len());
        if clocks.iter().any(|time| time.part().is_some())
            || ![parts.len(), clocks.len()].iter().all(|len| [1, pairs].contains(len))
        {
            return Err(refusal("the times do not pair with the parts of the day")
                .at(&runs[1][0].bytes)
                .hint("give each time with am or pm"));
        }
        let parts = parts.iter().filter_map(Time::part).cycle();
        Ok(clocks.into_iter().cycle().zip(parts).take(pairs).map(|(time, part)| time.in_part(part)).collect())
    }

    /// A range that comes round: dates or months of each year.
    pub fn take_season(&mut self, months_come_round: bool) -> Option<Days> {
        let item = self.of(Facet::Range).next()?;
        let Clause::Range { first, last, .. } = &item.clause else { return None };
        let (from, to) = (&first.days.as_ref()?.value, &last.days.as_ref()?.value);
        let is_yearly = self.any(|clause| matches!(clause, Clause::Cadence(Cadence::YEARLY)));
        let value = match (from, to) {
            (Day::Months(first, _), Day::Months(last, _))
                if (is_yearly || months_come_round) && !from.is_dated() && !to.is_dated() =>
            {
                Day::Months(month_range(first[0], last[0])?, Which::Bare)
            }
            _ if is_yearly => Day::Season(from.yearless_dates()?[0], to.yearless_dates()?[0]),
            _ => return None,
        };
        if !first.times.is_empty() || !last.times.is_empty() {
            return None;
        }
        self.0.retain(|other| other.facet() != Facet::Range);
        Some(Said { value, bytes: item.bytes.clone() })
    }

    /// The one cadence. "Every year" beside a season, and "daily" beside a longer one, only confirm the days.
    pub fn take_cadence(&mut self, days: Option<&Days>) -> Result<Option<Said<Cadence>>, Refusal> {
        let mut all = take!(self, Clause::Cadence(cadence) => *cadence);
        all.dedup_by_key(|cadence| cadence.value);
        let days = days.map(|days| &days.value);
        let is_in = |test: fn(&Day) -> bool| {
            days.is_some_and(|days| test(days) || matches!(days, Day::Within(a, b) if test(&a.value) || test(&b.value)))
        };
        let has_weekdays = days.is_some_and(|days| matches!(days.core(), Day::Weekdays(..) | Day::Kind(_)));
        let has_other = all.len() > 1 || has_weekdays || self.has(Facet::Step);
        if is_in(|day| matches!(day, Day::Season(..))) || has_other && is_in(|day| matches!(day, Day::Months(..))) {
            all.retain(|cadence| cadence.value != Cadence::YEARLY);
        }
        if is_in(|day| matches!(day, Day::Run(..))) {
            all.retain(|cadence| cadence.value != Cadence::MONTHLY);
        }
        let is_a_pattern = |days: &Day| {
            !days.is_single() && matches!(days.core(), Day::Weekdays(..) | Day::Picks(_) | Day::Run(..) | Day::Kind(_))
        };
        if all.len() > 1 && days.is_some_and(is_a_pattern) {
            all.retain(|cadence| cadence.value != Cadence::DAILY);
        }
        only(all, "the repeat")
    }
}

pub fn only<T>(mut all: Vec<Said<T>>, what: &str) -> Result<Option<Said<T>>, Refusal> {
    match all.get(1) {
        Some(second) => Err(refusal(format!("{what} is given twice"))
            .at(&second.bytes)
            .hint("keep one, or join two whole schedules with \"and\"")),
        None => Ok(all.pop()),
    }
}
