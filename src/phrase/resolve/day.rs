//! Which dates the words about days can mean.

use chrono::{Datelike, Months, NaiveDate, NaiveTime, TimeDelta, Weekday};

use super::Resolver;
use crate::base::english;
use crate::base::problem::Problem;
use crate::phrase::cursor::respell;
use crate::phrase::parts::{Days, Period, Pick, Shift, WORKDAYS};
use crate::schedule::{Frequency, Span, Times, Walls, in_range};
use crate::zone::DAY;

impl Resolver<'_> {
    /// The dates that one named day can be, soonest first. Those that roll forward start at `from`.
    pub(super) fn candidates(&mut self, days: &Days, from: NaiveDate) -> Result<Vec<NaiveDate>, Problem> {
        let unscoped = days.months.is_empty() && days.period.is_none() && days.offset.is_none();
        if unscoped && matches!(days.picks[..], [Pick::Weekday(-1, _)]) {
            let typed = &self.text[days.bytes.clone()];
            let hint =
                format!("did you mean: {}", respell(self.text, days.bytes.clone(), &format!("{typed} of this month")));
            return Err(self.wrong(days, "that is in the past").hint(hint));
        }
        let by_number = !(days.picks.is_empty() && days.dates.is_empty());
        let mut found = match self.counted_day(days)? {
            Some(date) if by_number && self.matches(days, (date, date))?.is_empty() => {
                let cause = format!("that is {}, not the date given", self.view().day(date));
                return Err(self.wrong(days, cause).hint("keep one of them"));
            }
            Some(date) if days.months.is_empty() && days.year.is_none() => vec![date],
            Some(_) => return Err(self.wrong(days, "that names two different days").hint("keep one of them")),
            None if by_number || days.weekdays.is_empty() || days.months.is_empty() => {
                let range = self.range(days)?;
                let this_month = days.months.contains(&self.today.month());
                let from = match days.next {
                    true if this_month => last_of_month(self.today) + DAY,
                    true if !by_number => from.max(self.today + DAY),
                    _ => from,
                };
                let coming = self.matches(days, range.map_or((from, NaiveDate::MAX), |(a, b)| (a.max(from), b)))?;
                let whole = range.map_or(Ok(Vec::new()), |range| self.matches(days, range))?;
                let by_name =
                    by_number || !days.weekdays.is_empty() || matches!(days.period, Some((Period::Weekend, _)));
                if range.is_some() && (coming.is_empty() || !by_name) {
                    whole.into_iter().take(1).collect()
                } else {
                    coming
                }
            }
            None => {
                return Err(self
                    .wrong(days, "a month has several of those")
                    .hint("say which, like first monday in march"));
            }
        };
        let Some(&first) = found.first() else {
            return Err(self.wrong(days, "there is no such date").hint("check the day against its month and year"));
        };
        if let [weekday] = days.weekdays[..]
            && (by_number || days.relative.is_some() || days.workdays.is_some())
        {
            self.check_weekday(days, first, weekday)?;
            found.truncate(1);
        }
        self.note_next(days, first);
        let shifted = found.into_iter().map(|date| match days.shift {
            Some(Shift::After(span)) => span.after_date(date),
            Some(Shift::Before(span)) => span.before_date(date),
            None => Some(date),
        });
        shifted.collect::<Option<_>>().ok_or_else(|| self.too_far())
    }

    /// The first day that the words cover. Today counts, and so does the start of this month.
    pub(super) fn first_day(&mut self, days: &Days) -> Result<NaiveDate, Problem> {
        let from = if is_whole_month(days) { first_of_month(self.today) } else { self.today };
        Ok(self.candidates(days, from)?[0])
    }

    /// The last day that the words cover, rolling forward from `from`.
    pub(super) fn last_day(&mut self, days: &Days, from: NaiveDate) -> Result<NaiveDate, Problem> {
        if is_whole_month(days) {
            return Ok(last_of_month(self.candidates(days, first_of_month(from))?[0]));
        }
        let first = self.candidates(days, from)?[0];
        let whole_range =
            days.picks.is_empty() && days.dates.is_empty() && days.weekdays.is_empty() && days.shift.is_none();
        Ok(match self.range(days)? {
            Some(_) if matches!(days.period, Some((Period::Weekend, _))) => first.week(Weekday::Mon).last_day(),
            Some((_, last)) if whole_range => last,
            _ => first,
        })
    }

    /// A day counted from today: `tomorrow`, `in 3 days`, `in 2 business days`.
    fn counted_day(&self, days: &Days) -> Result<Option<NaiveDate>, Problem> {
        let date = match (days.relative, days.offset, days.workdays) {
            (Some(count), ..) => self.today.checked_add_signed(TimeDelta::days(count)).filter(in_range),
            (_, Some(span), _) if days.weekdays.is_empty() && days.picks.is_empty() => span.after_date(self.today),
            (.., Some(count)) => {
                let workdays = self.today.iter_days().skip(1).filter(|day| WORKDAYS.contains(&day.weekday()));
                workdays.take(count.min(100_000) as usize).last().filter(|_| count <= 100_000)
            }
            _ => return Ok(None),
        };
        date.map(Some).ok_or_else(|| self.too_far())
    }

    /// The week, month or year that the days must lie in.
    pub(super) fn range(&self, days: &Days) -> Result<Option<(NaiveDate, NaiveDate)>, Problem> {
        let year = days.year.or(days.dates.first().and_then(|date| date.year));
        let (period, count) = match (days.period, days.offset, year) {
            (Some(_), _, Some(_)) => return Err(self.wrong(days, "that names two different days").hint("keep one")),
            (Some(period), ..) => period,
            (.., Some(year)) => (Period::Year, year - self.today.year()),
            (_, Some(_), _) if days.weekdays.is_empty() && days.picks.is_empty() => return Ok(None),
            (_, Some(span), _) if span == Span::days(span.days) && span.days % 7 == 0 && days.picks.is_empty() => {
                (Period::Week, (span.days / 7) as i32)
            }
            (_, Some(Span { months, days: 0, seconds: 0 }), _) if !days.picks.is_empty() => {
                (Period::Month, months as i32)
            }
            (_, Some(_), _) => return Err(self.wrong(days, "that names two different days").hint("keep one of them")),
            _ => return Ok(None),
        };
        let months = |length: i32| {
            let first =
                (self.today.year() * 12 + self.today.month0() as i32).div_euclid(length) * length + count * length;
            let first = NaiveDate::from_ymd_opt(first.div_euclid(12), first.rem_euclid(12) as u32 + 1, 1)?;
            Some((first, first.checked_add_months(Months::new(length as u32))? - DAY))
        };
        let monday = self.today.week(Weekday::Mon).first_day() + TimeDelta::weeks(count.into());
        let range = match period {
            Period::Week => Some((monday, monday + DAY * 6)),
            // Through the next weekend, so that it can roll forward late on a Sunday.
            Period::Weekend => Some((monday + DAY * 5, monday + DAY * 13)),
            Period::Month => months(1),
            Period::Quarter => months(3),
            Period::Year => months(12),
        };
        range.filter(|(first, _)| in_range(first)).map(Some).ok_or_else(|| self.too_far())
    }

    /// The first few dates in a range that fit the picks, date, month or weekday.
    fn matches(&self, days: &Days, (first, last): (NaiveDate, NaiveDate)) -> Result<Vec<NaiveDate>, Problem> {
        let mut days = days.clone();
        if let [date] = days.dates[..] {
            (days.picks, days.months) = (vec![Pick::Day(date.day as i32)], vec![date.month]);
        } else if is_whole_month(&days) {
            days.picks = vec![Pick::Day(1)];
        }
        if !days.picks.is_empty() {
            days.weekdays.clear();
        } else if matches!(days.period, Some((Period::Weekend, _))) && days.weekdays.is_empty() {
            let this_one_has_begun = days.next && !WORKDAYS.contains(&self.today.weekday());
            days.weekdays = if this_one_has_begun { vec![Weekday::Sat] } else { vec![Weekday::Sat, Weekday::Sun] };
        }
        let frequency = if days.picks.is_empty() { Frequency::Daily } else { Frequency::Monthly };
        let rule = self.pattern(&days, frequency, 1)?;
        let midnight = Times::List(vec![NaiveTime::MIN]);
        let dates = Walls::new(&rule, Some(&midnight), first.into(), first.into()).map(|wall| wall.date());
        Ok(dates.take_while(|date| *date <= last).take(3).collect())
    }

    fn check_weekday(&self, days: &Days, date: NaiveDate, said: Weekday) -> Result<(), Problem> {
        if date.weekday() == said {
            return Ok(());
        }
        let nearest = date + TimeDelta::days((i64::from(said.days_since(date.weekday())) + 3) % 7 - 3);
        let spell = |date: NaiveDate| {
            respell(self.text, days.bytes.clone(), &format!("{} {}", date.weekday(), english::date(date)))
        };
        let (is, said) = (english::weekday(date.weekday()), english::weekday(said));
        Err(self
            .wrong(days, format!("{} is a {is}, not a {said}", english::date(date)))
            .hint(format!("type: {}", spell(date)))
            .hint(format!("or: {}", spell(nearest))))
    }

    fn note_next(&mut self, days: &Days, date: NaiveDate) {
        let names_a_weekday = days.months.is_empty() && days.picks.is_empty() && days.dates.is_empty();
        if days.next && names_a_weekday && date - self.today < TimeDelta::weeks(1) {
            let (view, later) = (self.view(), date + TimeDelta::weeks(1));
            self.note_reading(days.bytes.clone(), &view.day(date), &view.day(later), &english::date(later));
        }
    }
}

pub fn is_whole_month(days: &Days) -> bool {
    !days.months.is_empty() && days.picks.is_empty() && days.weekdays.is_empty()
}

fn first_of_month(date: NaiveDate) -> NaiveDate {
    date - TimeDelta::days(date.day0().into())
}

fn last_of_month(date: NaiveDate) -> NaiveDate {
    date + TimeDelta::days(i64::from(date.num_days_in_month()) - i64::from(date.day()))
}
