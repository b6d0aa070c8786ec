//! Which dates the words about one day or stretch can mean.

use chrono::{Datelike, Months, NaiveDate, NaiveTime, TimeDelta, Weekday};

use super::sets::{DateRange, DaySet, months_from};
use super::{Lowered, Lowering, pattern};
use crate::base::english;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Date, Day, Days, Month, Period, Pick, Shift, Which};
use crate::schedule::{Frequency, Move, Times, Walls, Way};

/// A start that passed less long ago than this, with an end still to come, means the one that passed and not next
/// year's.
const JUST_PASSED: TimeDelta = TimeDelta::days(120);

impl Lowering<'_> {
    /// Returns the first few date ranges that a set can mean, of which there is at least one. A day is a range of one.
    ///
    /// "Friday" gives the next three Fridays from `from`, so that the caller can pass over one whose time has gone. A
    /// set that is tied to dates before `from`, like "3 March 2020", gives those dates.
    pub(super) fn candidates(&mut self, days: &Days, set: &DaySet, from: NaiveDate) -> Lowered<Vec<DateRange>> {
        let wrong = |cause: &str, hint: &str| refusal(cause).at(&days.bytes).hint(hint);
        // A bare "last Friday" is the one that has passed, and not the last of the month.
        if matches!(&days.value, Day::Picks(picks) if matches!(picks[..], [Pick::Weekday(-1, _)])) {
            let end = days.bytes.end;
            return Err(wrong("that is in the past", "name a day to come").did_you_mean(end..end, " of this month"));
        }
        let mut set = set.clone();
        let length = set.dates.as_ref().map(|dates| (*dates.end() - *dates.start()).num_days() + 1);
        // The weekday of "Friday 15 January" does not choose the date. It is only checked against it.
        let said_weekday = if !set.picks.is_empty() || length == Some(1) { set.weekdays.pop() } else { None };
        if !set.weekdays.is_empty() && (!set.months.is_empty() || length > Some(7)) {
            return Err(wrong("a month has several of those", "say which, like first monday in march"));
        }
        let reach = search_start(&set, from);
        if set.among.is_some() && set.picks.is_empty() {
            return Err(wrong("that is more than one day", "name one, like: in 3 working days"));
        }
        let mut found = unshifted(&set, reach);
        if found.is_empty()
            && let Some(dates) = &set.dates
        {
            found = unshifted(&set, *dates.start());
        }
        let Some(first) = found.first() else {
            return Err(wrong("there is no such date", "check the day against its month and year"));
        };
        let first = *first.start();
        if let Some(weekday) = said_weekday {
            self.check_weekday(days, first, weekday)?;
            found.truncate(1);
        }
        self.note_next(days, first);
        for dates in &mut found {
            *dates = shifted_and_moved(&set, dates.clone()).ok_or_else(|| self.out_of_range())?;
        }
        if let Some(first_coming) = found.iter().position(|dates| *dates.end() >= from) {
            found.drain(..first_coming);
        }
        Ok(found)
    }

    /// The soonest dates of each day or stretch that is listed.
    pub(super) fn soonest_dates(&mut self, days: &Days, from: NaiveDate) -> Lowered<Vec<DateRange>> {
        let mut all = Vec::new();
        for set in self.day_sets(days, from)? {
            all.push(self.candidates(days, &set, from)?.remove(0));
        }
        Ok(all)
    }

    /// The dates of one day or stretch.
    pub(super) fn dates(&mut self, days: &Days, from: NaiveDate) -> Lowered<DateRange> {
        let all = self.soonest_dates(days, from)?;
        Ok(*all[0].start()..=*all[all.len() - 1].end())
    }

    pub(super) fn range(&mut self, first: &Days, last: &Days, from: NaiveDate) -> Lowered<DateRange> {
        let begins = self.first_of_range(first, last, from, &[])?;
        let dates = begins..=*self.dates(last, begins)?.end();
        if dates.is_empty() {
            let backwards = refusal("this ends before it starts").at(&(first.bytes.start..last.bytes.end));
            return Err(backwards.hint("check the dates and their years"));
        }
        Ok(dates)
    }

    /// Returns the first day of a range, whose year may be given only at its end.
    ///
    /// In "from March to May 2028" the year is shared by both ends. The start is instead the next such date from `from`
    /// if:
    /// - it names a day, that comes sooner, and the range is over six months long anyway, as in "1 February to 1
    ///   December 2028";
    /// - the shared year would put it long in the past; or
    /// - only in the coming year does it fall on the one weekday of the repeat, which is given in `weekdays`.
    pub(super) fn first_of_range(
        &mut self,
        first: &Days,
        last: &Days,
        from: NaiveDate,
        weekdays: &[Weekday],
    ) -> Lowered<NaiveDate> {
        let (Some(Month { year: None, month }), Some(Month { year: Some(year), month: last_month })) =
            (first.value.month(), last.value.month())
        else {
            return self.first_before(first, last, from);
        };
        let coming = *self.clone().dates(&without_weekday(first), from)?.start();
        let shared = *self.dates(&in_year(first, year - i32::from(month > last_month)), from)?.start();
        let fits = |date: NaiveDate| weekdays == [date.weekday()] && matches!(first.value, Day::Dates(_));
        let is_long = matches!(first.value.core(), Day::Dates(_)) && (last_month + 12 - month) % 12 > 6;
        let is_over = from - shared > JUST_PASSED;
        let is_coming = is_long && coming < shared || is_over || fits(coming) && !fits(shared);
        let (taken, other) = if is_coming { (coming, shared) } else { (shared, coming) };
        if coming < shared && first.bytes != last.bytes {
            self.note_reading(&first.bytes, &english::date(taken), &english::date(other), &english::date(other));
        }
        Ok(taken)
    }

    /// Returns the first day of a range whose ends share no year. "From 10 January to 20 January", typed on the 13th,
    /// is the range that has begun and not next year's.
    pub(super) fn first_before(&mut self, first: &Days, last: &Days, from: NaiveDate) -> Lowered<NaiveDate> {
        let mut trial = self.clone();
        let begins = *trial.dates(&without_weekday(first), from)?.start();
        let is_dated = matches!(last.value.core(), Day::Dates(_) | Day::Months(..) | Day::Picks(_))
            && !matches!(last.value, Day::Picks(_));
        let ends_sooner = is_dated && trial.dates(&without_weekday(last), from).is_ok_and(|ends| *ends.end() < begins);
        if ends_sooner && let Some(passed) = self.just_passed(first, begins, from) {
            return Ok(*self.dates(&in_year(first, passed.year()), from)?.start());
        }
        Ok(*self.dates(first, from)?.start())
    }

    /// The same date a year earlier, if it was given without a year and has only just passed.
    pub(super) fn just_passed(&self, days: &Days, date: NaiveDate, from: NaiveDate) -> Option<NaiveDate> {
        let is_yearless = without_weekday(days).value.yearless_dates().is_some();
        let passed = date.checked_sub_months(Months::new(12))?;
        if is_yearless && from - passed < JUST_PASSED { Some(passed) } else { None }
    }

    /// Refuses a date that is not on the weekday given with it. It offers that date, and the nearest one on the
    /// weekday.
    fn check_weekday(&self, days: &Days, date: NaiveDate, said: Weekday) -> Lowered<()> {
        if date.weekday() == said {
            return Ok(());
        }
        let nearest = date + TimeDelta::days((i64::from(said.days_since(date.weekday())) + 3) % 7 - 3);
        let readings = [date, nearest].map(|date| format!("{} {}", date.weekday(), english::date(date)));
        let is = english::weekday(date.weekday());
        let said = english::weekday(said);
        let cause = format!("{} is a {is}, not a {said}", english::date(date));
        Err(refusal(cause).at(&days.bytes).readings(days.bytes.clone(), &readings))
    }

    /// People differ on whether "next Friday" is the coming one, so this notes which was taken.
    fn note_next(&mut self, days: &Days, date: NaiveDate) {
        let says_next = matches!(days.value, Day::Weekdays(_, Which::Next) | Day::Period(Period::Weekend, 1));
        if says_next && days.value.is_single() && date - self.today < TimeDelta::weeks(1) {
            let view = self.view();
            let later = date + TimeDelta::weeks(1);
            self.note_reading(&days.bytes, &view.day(date), &view.day(later), &english::date(later));
        }
    }
}

/// Returns the day from which to search for a set's dates. It is before `from` if they are then moved forward, because
/// "30 days after 10 October" may count from a date that has passed.
fn search_start(set: &DaySet, from: NaiveDate) -> NaiveDate {
    let mut start = from;
    if let Some(Shift::After(span)) = set.shift
        && !set.months.is_empty()
    {
        start = span.before_date(start).unwrap_or(start);
    }
    if let Some(Move { way: Way::By(nth @ 1..), onto }) = set.moved
        && !set.picks.is_empty()
    {
        start = set.workdays.step(onto, start, -nth).unwrap_or(start);
    }
    start
}

/// Applies a set's shift and then its move, either of which leaves one day. "After" counts from the end of the dates
/// and "before" from their start. Returns `None` if the result is out of range.
fn shifted_and_moved(set: &DaySet, dates: DateRange) -> Option<DateRange> {
    let shifted = match set.shift {
        Some(Shift::After(span)) => one_day(span.after_date(*dates.end())?),
        Some(Shift::Before(span)) => one_day(span.before_date(*dates.start())?),
        None | Some(Shift::Moved(_)) => dates,
    };
    let Some(moved) = set.moved else { return Some(shifted) };
    let from = if matches!(moved.way, Way::By(1..)) { shifted.end() } else { shifted.start() };
    Some(one_day(moved.of(*from, &set.workdays)))
}

fn one_day(day: NaiveDate) -> DateRange {
    day..=day
}

/// Returns the first three days or months of a set that end on or after `from`, without its shift or move.
fn unshifted(set: &DaySet, from: NaiveDate) -> Vec<DateRange> {
    let (first, last) = match &set.dates {
        Some(dates) => (from.max(*dates.start()), *dates.end()),
        None => (from, NaiveDate::MAX),
    };
    let mut found = Vec::new();
    if !set.weekdays.is_empty() || !set.picks.is_empty() {
        let frequency = if set.picks.is_empty() { Frequency::Daily } else { Frequency::Monthly };
        let rule = pattern::rule(set, frequency, 1).unmoved();
        let midnight = Times::List(vec![NaiveTime::MIN]);
        for wall in Walls::new(&rule, Some(&midnight), first.into(), first.into()).take(3) {
            if wall.date() > last {
                break;
            }
            found.push(one_day(wall.date()));
        }
    } else if let Some(month) = set.months.first() {
        for year in first.year()..first.year() + 3 {
            if let Some(dates) = months_from(year, *month, 1)
                && *dates.end() >= first
                && *dates.start() <= last
            {
                found.push(dates);
            }
        }
    } else if let Some(dates) = &set.dates {
        found.push(dates.clone());
    }
    found
}

fn without_weekday(days: &Days) -> Days {
    if let Day::On(_, date) = &days.value { (**date).clone() } else { days.clone() }
}

/// One date or month, given a year.
fn in_year(days: &Days, year: i32) -> Days {
    let value = match &days.value {
        Day::Dates(dates) => Day::Dates(vec![Date { year: Some(year), ..dates[0] }]),
        Day::Months(months, which) => Day::Months(vec![Month { year: Some(year), ..months[0] }], *which),
        Day::On(weekday, date) => Day::On(*weekday, in_year(date, year).into()),
        other => other.clone(),
    };
    Days { value, bytes: days.bytes.clone() }
}
