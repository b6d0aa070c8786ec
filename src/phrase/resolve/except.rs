//! What a repeat leaves out: weekdays, months, dates and ranges of dates.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::Resolver;
use crate::base::english;
use crate::base::problem::Problem;
use crate::phrase::parts::{Days, WEEKEND, WORKDAYS};
use crate::schedule::Frequency;

const LONGEST_RANGE_DAYS: i64 = 366;

impl Resolver<'_> {
    /// Takes excepted weekdays and months out of the pattern.
    pub(super) fn take_out(
        &self,
        exceptions: &[(Days, Option<Days>)],
        days: &mut Days,
        frequency: Frequency,
    ) -> Result<(), Problem> {
        for (except, _) in exceptions.iter().filter(|exception| is_pattern(exception)) {
            if !except.weekdays.is_empty() {
                if !days.picks.is_empty() || days.weekdays.is_empty() && frequency != Frequency::Daily {
                    let cause = "leaving out weekdays here would drop whole weeks or months";
                    return Err(self
                        .wrong(except, cause)
                        .hint("name the days to keep, like first weekday of every month"));
                }
                if days.weekdays.is_empty() {
                    days.weekdays = WORKDAYS.into_iter().chain(WEEKEND).collect();
                }
                days.weekdays.retain(|day| !except.weekdays.contains(day));
            } else if days.months.is_empty() && frequency != Frequency::Yearly {
                days.months = (1..=12).collect();
            }
            days.months.retain(|month| !except.months.contains(month));
            let is_emptied = if except.weekdays.is_empty() { days.months.is_empty() } else { days.weekdays.is_empty() };
            if is_emptied {
                return Err(self.wrong(except, "this leaves no days").hint("keep at least one"));
            }
        }
        Ok(())
    }

    /// The dates that are excepted one by one, rolling forward from `from`.
    pub(super) fn excepted_dates(
        &mut self,
        exceptions: &[(Days, Option<Days>)],
        from: NaiveDate,
    ) -> Result<BTreeSet<NaiveDate>, Problem> {
        let mut dates = BTreeSet::new();
        for (except, through) in exceptions.iter().filter(|exception| !is_pattern(exception)) {
            let is_dated = !except.dates.is_empty()
                || except.relative.is_some()
                || except.period.is_some()
                || except.year.is_some();
            if !(is_dated || except.next || except.this || through.is_some()) {
                return Err(self
                    .wrong(except, "only weekdays, months and dates can be left out")
                    .hint("like: except sundays"));
            }
            for days in except.each() {
                let first =
                    if days.dates.is_empty() { self.first_day(&days)? } else { self.candidates(&days, from)?[0] };
                // A range that has begun is not put off to next year.
                let ends = through.as_ref().map(|through| self.last_day(through, from)).transpose()?;
                let has_begun =
                    ends.is_some_and(|ends| ends < first) && days.dates.iter().all(|date| date.year.is_none());
                let first = if has_begun { from } else { first };
                let last = self.last_day(through.as_ref().unwrap_or(&days), first)?;
                if !(0..LONGEST_RANGE_DAYS).contains(&(last - first).num_days()) {
                    return Err(self
                        .wrong(except, "a range to leave out runs forwards, for at most a year")
                        .hint("check the dates"));
                }
                if days.dates.iter().any(|date| date.year.is_none()) {
                    self.note(format!("{} is left out in that year only", english::dates(first, last)));
                }
                dates.extend(first.iter_days().take_while(|day| *day <= last));
            }
        }
        Ok(dates)
    }
}

/// Whether an exception is only weekdays or only months.
pub fn is_pattern((except, through): &(Days, Option<Days>)) -> bool {
    let rest = Days { weekdays: Vec::new(), months: Vec::new(), plural: false, ..except.clone() };
    through.is_none() && rest.is_empty() && except.weekdays.is_empty() != except.months.is_empty()
}
