//! Which dates the words about one day or stretch can mean.

use chrono::{Datelike, Months, NaiveDate, NaiveTime, TimeDelta, Weekday};

use super::sets::{Dates, DaySet, months_from};
use super::{Lowered, Lowering, pattern};
use crate::base::english;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Date, Day, Days, Month, Period, Pick, Shift, Which};
use crate::schedule::{Frequency, Move, Times, Walls, Way};

/// A start that passed less long ago than this, with an end still to come, has begun and is not next year's.
const JUST_PASSED: TimeDelta = TimeDelta::days(120);

impl Lowering<'_> {
    /// The few soonest stretches that a set can be, where a day is a stretch of one. They roll forward from `from`,
    /// unless they are tied to dates before it.
    pub(super) fn candidates(&mut self, days: &Days, set: &DaySet, from: NaiveDate) -> Lowered<Vec<Dates>> {
        let wrong = |cause: &str, hint: &str| refusal(cause).at(&days.bytes).hint(hint);
        if matches!(&days.value, Day::Picks(picks) if matches!(picks[..], [Pick::Weekday(-1, _)])) {
            let end = days.bytes.end;
            return Err(wrong("that is in the past", "name a day to come").did_you_mean(end..end, " of this month"));
        }
        let mut set = set.clone();
        let length = set.dates.as_ref().map(|dates| (*dates.end() - *dates.start()).num_days() + 1);
        let said_weekday = if !set.picks.is_empty() || length == Some(1) { set.weekdays.pop() } else { None };
        if !set.weekdays.is_empty() && (!set.months.is_empty() || length > Some(7)) {
            return Err(wrong("a month has several of those", "say which, like first monday in march"));
        }
        // "30 days after 10 October" may count from a date that has passed.
        let reach = match set.shift {
            Some(Shift::After(span)) if !set.months.is_empty() => span.before_date(from).unwrap_or(from),
            _ => from,
        };
        let reach = match set.moved {
            Some(Move { way: Way::By(nth @ 1..), onto }) if !set.picks.is_empty() => {
                set.workdays.step(onto, reach, -nth).unwrap_or(reach)
            }
            _ => reach,
        };
        if set.among.is_some() && set.picks.is_empty() {
            return Err(wrong("that is more than one day", "name one, like: in 3 working days"));
        }
        let mut found = unshifted(&set, reach);
        if found.is_empty() {
            found = unshifted(&set, set.dates.as_ref().map_or(reach, |dates| *dates.start()));
        }
        let first = *found
            .first()
            .ok_or_else(|| wrong("there is no such date", "check the day against its month and year"))?
            .start();
        if let Some(weekday) = said_weekday {
            self.check_weekday(days, first, weekday)?;
            found.truncate(1);
        }
        self.note_next(days, first);
        let shifted = found.into_iter().map(|dates| match set.shift {
            Some(Shift::After(span)) => span.after_date(*dates.end()).map(|day| day..=day),
            Some(Shift::Before(span)) => span.before_date(*dates.start()).map(|day| day..=day),
            None | Some(Shift::Moved(_)) => Some(dates),
        });
        let shifted = shifted.map(|dates| {
            let Some(moved) = set.moved else { return dates };
            let is_after = matches!(moved.way, Way::By(1..));
            dates
                .map(|dates| moved.of(if is_after { *dates.end() } else { *dates.start() }, &set.workdays))
                .map(|day| day..=day)
        });
        let mut found: Vec<Dates> = shifted.collect::<Option<_>>().ok_or_else(|| self.too_far())?;
        found.drain(..found.iter().position(|dates| *dates.end() >= from).unwrap_or(0));
        Ok(found)
    }

    /// The soonest dates of each day or stretch that is listed.
    pub(super) fn pinned(&mut self, days: &Days, from: NaiveDate) -> Lowered<Vec<Dates>> {
        let sets = self.day_sets(days, from)?;
        sets.iter().map(|set| Ok(self.candidates(days, set, from)?.remove(0))).collect()
    }

    /// The dates of one day or stretch.
    pub(super) fn dates(&mut self, days: &Days, from: NaiveDate) -> Lowered<Dates> {
        let all = self.pinned(days, from)?;
        Ok(*all[0].start()..=*all[all.len() - 1].end())
    }

    pub(super) fn range(&mut self, first: &Days, last: &Days, from: NaiveDate) -> Lowered<Dates> {
        let begins = self.first_of_range(first, last, from, &[])?;
        let dates = begins..=*self.dates(last, begins)?.end();
        if dates.is_empty() {
            let backwards = refusal("this ends before it starts").at(&(first.bytes.start..last.bytes.end));
            return Err(backwards.hint("check the dates and their years"));
        }
        Ok(dates)
    }

    /// The year of "from March to May 2028" is of both ends. A date keeps its coming year if the range is a long one
    /// anyway, or if only in that year it is the one weekday of the repeat.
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

    /// "From 10 January to 20 January", typed on the 13th, is the stretch that has begun.
    pub(super) fn first_before(&mut self, first: &Days, last: &Days, from: NaiveDate) -> Lowered<NaiveDate> {
        let mut trial = self.clone();
        let begins = *trial.dates(&without_weekday(first), from)?.start();
        let is_dated = matches!(last.value.core(), Day::Dates(_) | Day::Months(..) | Day::Picks(_))
            && !matches!(last.value, Day::Picks(_));
        let ends_sooner = is_dated && trial.dates(&without_weekday(last), from).is_ok_and(|ends| *ends.end() < begins);
        match self.just_passed(first, begins, from).filter(|_| ends_sooner) {
            Some(passed) => Ok(*self.dates(&in_year(first, passed.year()), from)?.start()),
            None => Ok(*self.dates(first, from)?.start()),
        }
    }

    /// The same date a year earlier, if it was given without a year and has only just passed.
    pub(super) fn just_passed(&self, days: &Days, date: NaiveDate, from: NaiveDate) -> Option<NaiveDate> {
        let has_rolled = without_weekday(days).value.yearless_dates().is_some();
        date.checked_sub_months(Months::new(12)).filter(|passed| has_rolled && from - *passed < JUST_PASSED)
    }

    fn check_weekday(&self, days: &Days, date: NaiveDate, said: Weekday) -> Lowered<()> {
        if date.weekday() == said {
            return Ok(());
        }
        let nearest = date + TimeDelta::days((i64::from(said.days_since(date.weekday())) + 3) % 7 - 3);
        let readings = [date, nearest].map(|date| format!("{} {}", date.weekday(), english::date(date)));
        let (is, said) = (english::weekday(date.weekday()), english::weekday(said));
        let cause = format!("{} is a {is}, not a {said}", english::date(date));
        Err(refusal(cause).at(&days.bytes).readings(days.bytes.clone(), &readings))
    }

    fn note_next(&mut self, days: &Days, date: NaiveDate) {
        let says_next = matches!(days.value, Day::Weekdays(_, Which::Next) | Day::Period(Period::Weekend, 1));
        if says_next && days.value.is_single() && date - self.today < TimeDelta::weeks(1) {
            let (view, later) = (self.view(), date + TimeDelta::weeks(1));
            self.note_reading(&days.bytes, &view.day(date), &view.day(later), &english::date(later));
        }
    }
}

/// The first few days or months of a set that end on or after `from`, before its shift.
fn unshifted(set: &DaySet, from: NaiveDate) -> Vec<Dates> {
    let (first, last) =
        set.dates.as_ref().map_or((from, NaiveDate::MAX), |dates| (from.max(*dates.start()), *dates.end()));
    if !set.weekdays.is_empty() || !set.picks.is_empty() {
        let rule =
            pattern::rule(set, if set.picks.is_empty() { Frequency::Daily } else { Frequency::Monthly }, 1).unmoved();
        let midnight = Times::List(vec![NaiveTime::MIN]);
        let days = Walls::new(&rule, Some(&midnight), first.into(), first.into()).map(|wall| wall.date());
        return days.take_while(|day| *day <= last).take(3).map(|day| day..=day).collect();
    }
    let Some(month) = set.months.first() else { return set.dates.clone().into_iter().collect() };
    let months = (first.year()..first.year() + 3).filter_map(|year| months_from(year, *month, 1));
    months.filter(|dates| *dates.end() >= first && *dates.start() <= last).collect()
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
