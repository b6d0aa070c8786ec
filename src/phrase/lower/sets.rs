//! Days as sets: those that fit a weekday, a place in the month, a month and a stretch of dates all at once.

use std::mem::discriminant;
use std::ops::RangeInclusive;

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

use super::{Lowered, Lowering};
use crate::holidays::{DayKind, Workdays};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Bytes, Date, Day, Days, Month, Period, Pick, Shift, WORKDAYS, Which};
use crate::schedule::{Move, Span, Way, in_range};
use crate::zone::DAY;

pub(super) type DateRange = RangeInclusive<NaiveDate>;

/// The most sets that one clause can have. It is enough to list every day of every month.
const MOST_SETS: usize = 400;

/// The days that meet all of these conditions. An empty list is no condition.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct DaySet {
    pub weekdays: Vec<Weekday>,
    pub picks: Vec<Pick>,
    /// The picks are a range of days, like the 25th to the 31st, so a month that lacks some is not a short month.
    pub is_run: bool,
    /// The period of "of every quarter". Once the set has picks, this is turned into `months`.
    pub counted_in: Option<Period>,
    pub months: Vec<u32>,
    pub dates: Option<DateRange>,
    pub among: Option<DayKind>,
    /// Moves the days that the rest gives, by a length of time.
    pub shift: Option<Shift>,
    /// Moves them after that.
    pub moved: Option<Move>,
    pub workdays: Workdays,
}

impl DaySet {
    pub(super) fn of(dates: DateRange) -> Self {
        Self { dates: Some(dates), ..Self::default() }
    }

    fn picked(pick: Pick) -> Self {
        Self { picks: vec![pick], ..Self::default() }
    }

    fn run(days: impl Iterator<Item = u32>) -> Self {
        Self { picks: days.map(|day| Pick::Day(day as i32)).collect(), is_run: true, ..Self::default() }
    }

    /// Returns the days that are in both sets, or `None` if there can be none.
    fn within(&self, other: &Self) -> Option<Self> {
        let dates = match (&self.dates, &other.dates) {
            (Some(a), Some(b)) => {
                let both = *a.start().max(b.start())..=*a.end().min(b.end());
                if both.is_empty() {
                    return None;
                }
                Some(both)
            }
            (a, b) => a.clone().or(b.clone()),
        };
        let mut both = Self {
            weekdays: common(&self.weekdays, &other.weekdays)?,
            picks: common(&self.picks, &other.picks)?,
            is_run: self.is_run || other.is_run,
            counted_in: self.counted_in.or(other.counted_in),
            months: common(&self.months, &other.months)?,
            dates,
            among: self.among.or(other.among),
            shift: self.shift.or(other.shift),
            moved: self.moved.or(other.moved),
            workdays: self.workdays.clone(),
        };
        // The first Monday of a quarter is in its first month, and the last Friday in its last.
        if let Some(pick) = both.picks.first() {
            let is_from_the_start = pick.position() > 0;
            let months: &[u32] = match both.counted_in.take() {
                Some(Period::Quarter) if is_from_the_start => &[1, 4, 7, 10],
                Some(Period::Quarter) => &[3, 6, 9, 12],
                Some(Period::Year) if is_from_the_start => &[1],
                Some(Period::Year) => &[12],
                _ => &[],
            };
            both.months = common(&both.months, months)?;
        }
        Some(both)
    }
}

/// Intersects two lists, of which an empty one allows everything. Returns `None` if they have nothing in common.
fn common<T: Copy + PartialEq>(a: &[T], b: &[T]) -> Option<Vec<T>> {
    if a.is_empty() {
        return Some(b.to_vec());
    }
    let mut both = a.to_vec();
    both.retain(|each| b.is_empty() || b.contains(each));
    if both.is_empty() { None } else { Some(both) }
}

/// Merges sets that differ in one thing only, so that "Monday and Friday" becomes one rule and not two.
pub(super) fn merged(mut sets: Vec<DaySet>) -> Vec<DaySet> {
    // Each of these adds the second set to the first if it can, and returns whether it did.
    for merge in [merge_weekdays, merge_picks, merge_months, merge_dates] {
        let mut joined: Vec<DaySet> = Vec::new();
        for set in sets {
            if !joined.iter_mut().any(|earlier| *earlier == set || merge(earlier, &set)) {
                joined.push(set);
            }
        }
        sets = joined;
    }
    sets
}

fn merge_weekdays(a: &mut DaySet, b: &DaySet) -> bool {
    *b == DaySet { weekdays: b.weekdays.clone(), ..a.clone() } && merge_lists(&mut a.weekdays, &b.weekdays)
}

fn merge_picks(a: &mut DaySet, b: &DaySet) -> bool {
    let is_same_kind = a.picks.first().map(discriminant) == b.picks.first().map(discriminant);
    is_same_kind
        && !a.is_run
        && *b == DaySet { picks: b.picks.clone(), ..a.clone() }
        && merge_lists(&mut a.picks, &b.picks)
}

fn merge_months(a: &mut DaySet, b: &DaySet) -> bool {
    *b == DaySet { months: b.months.clone(), ..a.clone() } && merge_lists(&mut a.months, &b.months)
}

fn merge_dates(a: &mut DaySet, b: &DaySet) -> bool {
    let (Some(first), Some(next)) = (&a.dates, &b.dates) else { return false };
    if *first.end() + DAY != *next.start() || *b != (DaySet { dates: b.dates.clone(), ..a.clone() }) {
        return false;
    }
    a.dates = Some(*first.start()..=*next.end());
    true
}

/// An empty list allows everything, so it is not merged with another.
fn merge_lists<T: Clone>(into: &mut Vec<T>, more: &[T]) -> bool {
    if into.is_empty() || more.is_empty() {
        return false;
    }
    into.extend_from_slice(more);
    true
}

impl Lowering<'_> {
    /// One set for each day or stretch that is listed. A range rolls forward from `from`.
    pub(super) fn day_sets(&mut self, days: &Days, from: NaiveDate) -> Lowered<Vec<DaySet>> {
        let sets = match &days.value {
            Day::Today(count) => single_day(self.today.checked_add_signed(TimeDelta::days(*count))),
            Day::In(Span { seconds: 1.., .. }) => {
                return Err(refusal("that is a time, and not a day").at(&days.bytes).hint("name a day"));
            }
            Day::In(span) => single_day(span.after_date(self.today)),
            Day::InWeekdays(count, weekday) => single_day(nth_weekday(self.today + DAY, *count, *weekday)),
            Day::InWorkdays(count, kind) => single_day(self.nth_after(self.today, *count, *kind)?),
            Day::Kind(kind) => {
                Some(vec![DaySet { among: Some(*kind), workdays: self.workdays(*kind)?, ..DaySet::default() }])
            }
            Day::EdgeOfWeek { is_first } => {
                let way = if *is_first { Way::Next } else { Way::Previous };
                Some(vec![self.edge_of_the_week(way)?])
            }
            Day::Weekdays(weekdays, which) => Some(self.weekday_sets(weekdays, *which)),
            Day::Picks(picks) => Some(self.pick_sets(picks)?),
            Day::Dates(dates) => dates.iter().copied().map(on_date).collect(),
            Day::Months(months, which) => months.iter().map(|month| self.month(*month, *which)).collect(),
            Day::Years(years) => years.iter().map(|year| months_from(*year, 1, 12).map(DaySet::of)).collect(),
            Day::Period(period, count) => self.period(*period, *count).map(|dates| vec![DaySet::of(dates)]),
            Day::WeekOf(day) => {
                // The week may have begun, with its day already past.
                let week = self.dates(day, from - DAY * 6)?.start().week(Weekday::Mon);
                Some(vec![DaySet::of(week.first_day()..=week.last_day())])
            }
            Day::Each(period, _) => Some(vec![DaySet { counted_in: Some(*period), ..DaySet::default() }]),
            Day::Run(first, last) if first <= last => Some(vec![DaySet::run(*first..=*last)]),
            Day::Run(first, last) => Some(vec![DaySet::run(1..=*last), DaySet::run(*first..=31)]),
            Day::Season(first, last) => Some(season(*first, *last)),
            Day::Range(first, last) => Some(vec![DaySet::of(self.range(first, last, from)?)]),
            Day::On(weekday, inner) => {
                let mut sets = self.day_sets(inner, from)?;
                for set in &mut sets {
                    set.weekdays = vec![*weekday];
                }
                Some(sets)
            }
            Day::Within(inner, stretch) => Some(self.sets_within(inner, stretch, from, &days.bytes)?),
            Day::Shifted(inner, shifts) => Some(self.shifted_sets(inner, shifts, from, &days.bytes)?),
        };
        sets.ok_or_else(|| self.out_of_range())
    }

    /// Returns a set for each weekday. "This" and "next" confine them to one week.
    fn weekday_sets(&self, weekdays: &[Weekday], which: Which) -> Vec<DaySet> {
        // "Next Friday to Monday" runs over a week's end, so its week begins on its own first day.
        let wraps = !weekdays.is_sorted_by_key(Weekday::num_days_from_monday);
        let dates = match which {
            Which::Bare | Which::Plural => None,
            Which::This if wraps => nth_weekday(self.today, 1, weekdays[0]).map(week_from),
            Which::Next if wraps => nth_weekday(self.today + DAY, 1, weekdays[0]).map(week_from),
            Which::This => Some(week_from(self.today)),
            Which::Next if weekdays.len() == 1 => Some(week_from(self.today + DAY)),
            Which::Next => self.period(Period::Week, 1),
        };
        weekdays.iter().map(|day| DaySet { weekdays: vec![*day], dates: dates.clone(), ..DaySet::default() }).collect()
    }

    fn pick_sets(&mut self, picks: &[Pick]) -> Lowered<Vec<DaySet>> {
        let mut sets = Vec::new();
        for pick in picks {
            match *pick {
                // A weekend is one of its days and the day beside it, so that the two stay together.
                Pick::Weekend(nth @ 1..) => {
                    sets.extend(two_days(Pick::Weekday(nth, Weekday::Sat), Shift::After(Span::days(1))))
                }
                Pick::Weekend(nth) => {
                    sets.extend(two_days(Pick::Weekday(nth, Weekday::Sun), Shift::Before(Span::days(1))))
                }
                Pick::Workday(_, DayKind::Working) => {
                    let workdays = self.workdays(DayKind::Working)?;
                    sets.push(DaySet { among: Some(DayKind::Working), workdays, ..DaySet::picked(*pick) });
                }
                other => sets.push(DaySet::picked(other)),
            }
        }
        Ok(sets)
    }

    /// Returns the sets for days that lie within a stretch, like "Mondays in March".
    fn sets_within(&mut self, inner: &Days, stretch: &Days, from: NaiveDate, bytes: &Bytes) -> Lowered<Vec<DaySet>> {
        let inner = self.day_sets(inner, from)?;
        let stretches = self.day_sets(stretch, from)?;
        let is_wider = stretches.iter().any(|set| !matches!(set.counted_in, None | Some(Period::Month)));
        if is_wider && inner.iter().flat_map(|set| &set.picks).any(|pick| !is_in_every_month(*pick)) {
            return Err(refusal("that is counted past the first or last month")
                .at(bytes)
                .hint("name the month and the day"));
        }
        if inner.len() * stretches.len() > MOST_SETS {
            return Err(refusal("that is too many days to list").at(bytes).hint("use a range, or an exception"));
        }
        let mut sets = Vec::new();
        for stretch in &stretches {
            for set in &inner {
                if let Some(both) = set.within(stretch) {
                    sets.push(both);
                }
            }
        }
        if sets.is_empty() {
            return Err(refusal("that names two different days").at(bytes).hint("keep one of them"));
        }
        Ok(sets)
    }

    /// Returns the sets for days that are counted from others, like "7 days and 1 day before the 25th".
    fn shifted_sets(&mut self, inner: &Days, shifts: &[Shift], from: NaiveDate, bytes: &Bytes) -> Lowered<Vec<DaySet>> {
        let mut sets = self.day_sets(inner, from)?;
        let is_by_length = !matches!(shifts, [Shift::Moved(_)]);
        if sets.iter().any(|set| set.moved.is_some() || set.shift.is_some() && is_by_length) {
            return Err(refusal("a day can be moved only once").at(bytes).hint("name the day itself"));
        }
        if let [Shift::Moved(moved)] = *shifts {
            let workdays = self.workdays(moved.onto)?;
            for set in &mut sets {
                set.moved = Some(moved);
                if moved.onto != DayKind::Weekday {
                    set.workdays = workdays.clone();
                }
            }
            return Ok(sets);
        }
        if shifts.len() * sets.len() > MOST_SETS {
            return Err(self.out_of_range());
        }
        let mut shifted = Vec::new();
        for shift in shifts {
            for set in &sets {
                shifted.push(DaySet { shift: Some(*shift), ..set.clone() });
            }
        }
        Ok(shifted)
    }

    fn month(&self, Month { year, month }: Month, which: Which) -> Option<DaySet> {
        let year = match (year, which) {
            (Some(year), _) => year,
            (None, Which::Bare | Which::Plural) => return Some(DaySet { months: vec![month], ..DaySet::default() }),
            (None, Which::This) => self.today.year() + i32::from(month < self.today.month()),
            (None, Which::Next) => self.today.year() + i32::from(month <= self.today.month()),
        };
        months_from(year, month, 1).map(DaySet::of)
    }

    /// Returns the dates of the week, weekend, month, quarter or year that is `count` after the present one.
    fn period(&self, period: Period, count: i32) -> Option<DateRange> {
        let monday = self.today.week(Weekday::Mon).first_day();
        match period {
            Period::Week => days_from(monday + TimeDelta::weeks(count.into()), 7),
            // "Next weekend" is the coming one, unless that has begun.
            Period::Weekend if count > 0 && !WORKDAYS.contains(&self.today.weekday()) => {
                days_from(monday + DAY * 12, 2)
            }
            Period::Weekend => days_from(monday + DAY * 5, 2),
            Period::Month => self.period_of_months(1, count),
            Period::Quarter => self.period_of_months(3, count),
            Period::Year => self.period_of_months(12, count),
        }
    }

    fn period_of_months(&self, length: i32, count: i32) -> Option<DateRange> {
        let this_month = self.today.year() * 12 + self.today.month0() as i32;
        let first = (this_month.div_euclid(length) + count) * length;
        months_from(first.div_euclid(12), first.rem_euclid(12) as u32 + 1, length as u32)
    }
}

fn single_day(date: Option<NaiveDate>) -> Option<Vec<DaySet>> {
    let date = date.filter(in_range)?;
    Some(vec![DaySet::of(date..=date)])
}

/// Returns the nth such weekday on or after a day.
fn nth_weekday(from: NaiveDate, nth: u32, weekday: Weekday) -> Option<NaiveDate> {
    if !(1..=100_000).contains(&nth) {
        return None;
    }
    from.iter_days().filter(|day| day.weekday() == weekday).nth(nth as usize - 1)
}

fn week_from(first: NaiveDate) -> DateRange {
    first..=first + DAY * 6
}

fn days_from(first: NaiveDate, length: i32) -> Option<DateRange> {
    let last = first + DAY * (length - 1);
    if in_range(&last) { Some(first..=last) } else { None }
}

pub(super) fn months_from(year: i32, month: u32, length: u32) -> Option<DateRange> {
    let first = NaiveDate::from_ymd_opt(year, month, 1).filter(in_range)?;
    Some(first..=first.checked_add_months(Months::new(length))? - DAY)
}

/// Whether a pick is near enough to one end of a quarter or a year to be always in the month at that end.
fn is_in_every_month(pick: Pick) -> bool {
    let most = match pick {
        Pick::Day(_) => 30,
        Pick::Weekday(..) | Pick::Weekend(_) => 4,
        Pick::Workday(_, DayKind::Working) => 15,
        Pick::Workday(..) => 20,
        Pick::WeekendDay(_) => 8,
    };
    pick.position().abs() <= most
}

fn two_days(day: Pick, to_the_other: Shift) -> [DaySet; 2] {
    [DaySet::picked(day), DaySet { shift: Some(to_the_other), ..DaySet::picked(day) }]
}

fn on_date(Date { year, month, day }: Date) -> Option<DaySet> {
    let dates = if let Some(year) = year { Some(months_from(year, 1, 12)?) } else { None };
    Some(DaySet { months: vec![month], dates, ..DaySet::picked(Pick::Day(day as i32)) })
}

/// Returns the sets for a range in each year, like "15 March to 10 June": the rest of the first month, each whole month
/// between, and the start of the last.
fn season(first: Date, last: Date) -> Vec<DaySet> {
    let is_one_month = first.month == last.month && first.day <= last.day;
    let length = if is_one_month { 0 } else { (last.month + 11 - first.month) % 12 + 1 };
    let mut sets = Vec::new();
    for index in 0..=length {
        let month = (first.month - 1 + index) % 12 + 1;
        let longest = NaiveDate::from_ymd_opt(2000, month, 1).map_or(31, |day| day.num_days_in_month().into());
        let from = if index == 0 { first.day } else { 1 };
        let to = if index == length { last.day } else { longest };
        let is_whole = from == 1 && to == longest;
        let days = if is_whole { DaySet { is_run: true, ..DaySet::default() } } else { DaySet::run(from..=to) };
        sets.push(DaySet { months: vec![month], ..days });
    }
    sets
}
