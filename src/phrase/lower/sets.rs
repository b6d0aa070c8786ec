//! Days as sets: those that fit a weekday, a place in the month, a month and a stretch of dates all at once.

use std::ops::RangeInclusive;

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

use super::{Lowered, Lowering};
use crate::holidays::{DayKind, Workdays};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Date, Day, Days, Month, Period, Pick, Shift, WORKDAYS, Which};
use crate::schedule::{Move, Span, in_range};
use crate::zone::DAY;

pub type Dates = RangeInclusive<NaiveDate>;

/// More days than every day of every month are not read.
const MOST_SETS: usize = 400;

/// An empty list does not narrow it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DaySet {
    pub weekdays: Vec<Weekday>,
    pub picks: Vec<Pick>,
    /// The picks are a run of days, so one that a month lacks is not missed.
    pub is_run: bool,
    /// What the picks are counted in, until there are picks.
    pub counted_in: Option<Period>,
    pub months: Vec<u32>,
    pub dates: Option<Dates>,
    pub among: Option<DayKind>,
    /// Moves the days that the rest gives, by a length of time.
    pub shift: Option<Shift>,
    /// Moves them after that.
    pub moved: Option<Move>,
    pub workdays: Workdays,
}

impl DaySet {
    pub fn of(dates: Dates) -> Self {
        Self { dates: Some(dates), ..Self::default() }
    }

    fn picked(pick: Pick) -> Self {
        Self { picks: vec![pick], ..Self::default() }
    }

    fn run(days: impl Iterator<Item = u32>) -> Self {
        Self { picks: days.map(|day| Pick::Day(day as i32)).collect(), is_run: true, ..Self::default() }
    }

    /// The days that are in both, if there can be any.
    fn within(&self, other: &Self) -> Option<Self> {
        fn common<T: Copy + PartialEq>(a: &[T], b: &[T]) -> Option<Vec<T>> {
            let both: Vec<T> = if a.is_empty() {
                b.to_vec()
            } else {
                a.iter().copied().filter(|each| b.is_empty() || b.contains(each)).collect()
            };
            (!both.is_empty() || a.is_empty()).then_some(both)
        }
        let dates = match (&self.dates, &other.dates) {
            (Some(a), Some(b)) => {
                Some(Some(*a.start().max(b.start())..=*a.end().min(b.end())).filter(|both| !both.is_empty())?)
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
        if let Some(nth) = both.picks.first().map(|pick| pick.position()) {
            let months: &[u32] = match both.counted_in.take() {
                Some(Period::Quarter) if nth > 0 => &[1, 4, 7, 10],
                Some(Period::Quarter) => &[3, 6, 9, 12],
                Some(Period::Year) if nth > 0 => &[1],
                Some(Period::Year) => &[12],
                _ => &[],
            };
            both.months = common(&both.months, months)?;
        }
        Some(both)
    }
}

/// Joins sets that differ in one thing only.
pub fn merged(mut sets: Vec<DaySet>) -> Vec<DaySet> {
    fn join<T: Clone>(into: &mut Vec<T>, more: &[T]) -> bool {
        if into.is_empty() || more.is_empty() {
            return false;
        }
        into.extend_from_slice(more);
        true
    }
    let joins: [fn(&mut DaySet, &DaySet) -> bool; 4] = [
        |a, b| *b == DaySet { weekdays: b.weekdays.clone(), ..a.clone() } && join(&mut a.weekdays, &b.weekdays),
        |a, b| {
            let kind = |set: &DaySet| set.picks.first().map(std::mem::discriminant);
            kind(a) == kind(b)
                && !a.is_run
                && *b == DaySet { picks: b.picks.clone(), ..a.clone() }
                && join(&mut a.picks, &b.picks)
        },
        |a, b| *b == DaySet { months: b.months.clone(), ..a.clone() } && join(&mut a.months, &b.months),
        |a, b| match (a.dates.clone(), &b.dates) {
            (Some(first), Some(next))
                if *first.end() + DAY == *next.start() && *b == DaySet { dates: b.dates.clone(), ..a.clone() } =>
            {
                a.dates = Some(*first.start()..=*next.end());
                true
            }
            _ => false,
        },
    ];
    for join in joins {
        let mut joined: Vec<DaySet> = Vec::new();
        for set in sets {
            if !joined.iter_mut().any(|earlier| *earlier == set || join(earlier, &set)) {
                joined.push(set);
            }
        }
        sets = joined;
    }
    sets
}

impl Lowering<'_> {
    /// One set for each day or stretch that is listed. A range rolls forward from `from`.
    pub(super) fn day_sets(&mut self, days: &Days, from: NaiveDate) -> Lowered<Vec<DaySet>> {
        let wrong = |cause: &str, hint: &str| Err(refusal(cause).at(&days.bytes).hint(hint));
        let one_day = |date: Option<NaiveDate>| date.filter(in_range).map(|date| vec![DaySet::of(date..=date)]);
        let sets = match &days.value {
            Day::Today(count) => one_day(self.today.checked_add_signed(TimeDelta::days(*count))),
            Day::In(Span { seconds: 1.., .. }) => return wrong("that is a time, and not a day", "name a day"),
            Day::In(span) => one_day(span.after_date(self.today)),
            Day::InWeekdays(count, weekday) => one_day(nth_among(self.today + DAY, *count, &[*weekday])),
            Day::InWorkdays(count, kind) => one_day(self.nth_after(self.today, *count, *kind)?),
            Day::Kind(kind) => {
                Some(vec![DaySet { among: Some(*kind), workdays: self.workdays(*kind)?, ..DaySet::default() }])
            }
            Day::EdgeOfWeek { is_first } => Some(vec![self.edge_of_the_week(*is_first)?]),
            Day::Weekdays(weekdays, which) => {
                // "Next Friday to Monday" runs over a week's end, so it goes by its first day.
                let wraps = !weekdays.is_sorted_by_key(Weekday::num_days_from_monday);
                let week_from = |day| nth_among(day, 1, &weekdays[..1]).map(|first| first..=first + DAY * 6);
                let dates = match which {
                    Which::Bare | Which::Plural => None,
                    Which::This if wraps => week_from(self.today),
                    Which::Next if wraps => week_from(self.today + DAY),
                    Which::This => Some(self.today..=self.today + DAY * 6),
                    Which::Next if weekdays.len() == 1 => Some(self.today + DAY..=self.today + DAY * 7),
                    Which::Next => self.period(Period::Week, 1),
                };
                Some(
                    weekdays
                        .iter()
                        .map(|day| DaySet { weekdays: vec![*day], dates: dates.clone(), ..DaySet::default() })
                        .collect(),
                )
            }
            Day::Picks(picks) => {
                let mut sets: Vec<DaySet> = picks.iter().flat_map(|pick| picked(*pick)).collect();
                for set in sets.iter_mut().filter(|set| matches!(set.picks[0], Pick::Workday(_, DayKind::Working))) {
                    (set.among, set.workdays) = (Some(DayKind::Working), self.workdays(DayKind::Working)?);
                }
                Some(sets)
            }
            Day::Dates(dates) => dates.iter().map(|date| on_date(*date)).collect(),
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
            Day::On(weekday, days) => Some(
                self.day_sets(days, from)?.into_iter().map(|set| DaySet { weekdays: vec![*weekday], ..set }).collect(),
            ),
            Day::Within(inner, stretch) => {
                let (inner, stretches) = (self.day_sets(inner, from)?, self.day_sets(stretch, from)?);
                let is_wider = stretches.iter().any(|set| set.counted_in.is_some_and(|period| period != Period::Month));
                if is_wider && inner.iter().flat_map(|set| &set.picks).any(|pick| !is_in_every_month(*pick)) {
                    return wrong("that is counted past the first or last month", "name the month and the day");
                }
                if inner.len() * stretches.len() > MOST_SETS {
                    return wrong("that is too many days to list", "use a range, or an exception");
                }
                let both = stretches.iter().flat_map(|stretch| inner.iter().filter_map(|set| set.within(stretch)));
                match both.collect::<Vec<_>>() {
                    none if none.is_empty() => return wrong("that names two different days", "keep one of them"),
                    both => Some(both),
                }
            }
            Day::Shifted(inner, shifts) => {
                let mut sets = self.day_sets(inner, from)?;
                let is_by_length = !matches!(shifts[..], [Shift::Moved(_)]);
                if sets.iter().any(|set| set.moved.is_some() || set.shift.is_some() && is_by_length) {
                    return wrong("a day can be moved only once", "name the day itself");
                }
                if let [Shift::Moved(moved)] = shifts[..] {
                    let workdays = self.workdays(moved.onto)?;
                    for set in &mut sets {
                        set.moved = Some(moved);
                        if moved.onto != DayKind::Weekday {
                            set.workdays = workdays.clone();
                        }
                    }
                    return Ok(sets);
                }
                let shifted = |shift: &Shift| {
                    sets.iter().map(|set| DaySet { shift: Some(*shift), ..set.clone() }).collect::<Vec<_>>()
                };
                Some(shifts.iter().flat_map(shifted).take(MOST_SETS + 1).collect::<Vec<_>>())
                    .filter(|all| all.len() <= MOST_SETS)
            }
        };
        sets.ok_or_else(|| self.too_far())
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

    fn period(&self, period: Period, count: i32) -> Option<Dates> {
        let monday = self.today.week(Weekday::Mon).first_day();
        let months = |length: i32| {
            let first =
                (self.today.year() * 12 + self.today.month0() as i32).div_euclid(length) * length + count * length;
            months_from(first.div_euclid(12), first.rem_euclid(12) as u32 + 1, length as u32)
        };
        let days = |first: NaiveDate, length: i32| {
            Some(first..=first + DAY * (length - 1)).filter(|dates| in_range(dates.end()))
        };
        match period {
            Period::Week => days(monday + TimeDelta::weeks(count.into()), 7),
            // "Next weekend" is the coming one, unless that has begun.
            Period::Weekend if count > 0 && !WORKDAYS.contains(&self.today.weekday()) => days(monday + DAY * 12, 2),
            Period::Weekend => days(monday + DAY * 5, 2),
            Period::Month => months(1),
            Period::Quarter => months(3),
            Period::Year => months(12),
        }
    }
}

/// The nth of some weekdays, counting from a day.
fn nth_among(from: NaiveDate, nth: u32, among: &[Weekday]) -> Option<NaiveDate> {
    let mut days = from.iter_days().filter(|day| among.contains(&day.weekday()));
    days.nth(nth.checked_sub(1).filter(|index| *index < 100_000)? as usize)
}

pub fn months_from(year: i32, month: u32, length: u32) -> Option<Dates> {
    let first = NaiveDate::from_ymd_opt(year, month, 1).filter(in_range)?;
    Some(first..=first.checked_add_months(Months::new(length))? - DAY)
}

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

fn picked(pick: Pick) -> Vec<DaySet> {
    let (day, other) = match pick {
        Pick::Weekend(nth @ 1..) => (Pick::Weekday(nth, Weekday::Sat), Shift::After(Span::days(1))),
        Pick::Weekend(nth) => (Pick::Weekday(nth, Weekday::Sun), Shift::Before(Span::days(1))),
        _ => return vec![DaySet::picked(pick)],
    };
    vec![DaySet::picked(day), DaySet { shift: Some(other), ..DaySet::picked(day) }]
}

fn on_date(Date { year, month, day }: Date) -> Option<DaySet> {
    let dates = if let Some(year) = year { Some(months_from(year, 1, 12)?) } else { None };
    Some(DaySet { months: vec![month], dates, ..DaySet::picked(Pick::Day(day as i32)) })
}

/// The rest of the first month, the whole months between, and the start of the last.
fn season(first: Date, last: Date) -> Vec<DaySet> {
    let is_one_month = first.month == last.month && first.day <= last.day;
    let length = if is_one_month { 0 } else { (last.month + 11 - first.month) % 12 + 1 };
    let in_month = |index: u32| {
        let month = (first.month - 1 + index) % 12 + 1;
        let longest = NaiveDate::from_ymd_opt(2000, month, 1).map_or(31, |day| day.num_days_in_month().into());
        let days = if index == 0 { first.day } else { 1 }..=if index == length { last.day } else { longest };
        let part = if days == (1..=longest) { DaySet { is_run: true, ..DaySet::default() } } else { DaySet::run(days) };
        DaySet { months: vec![month], ..part }
    };
    (0..=length).map(in_month).collect()
}
