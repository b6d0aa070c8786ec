//! Which days are worked: a region's weekend and public holidays, and the user's own days off. Pure.

mod table;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;

use chrono::{Datelike, NaiveDate, Weekday, WeekdaySet};
use serde::{Deserialize, Serialize};

use table::RegionDates;
pub use table::{Region, version};

const SATURDAY_AND_SUNDAY: WeekdaySet = WeekdaySet::from_array([Weekday::Sat, Weekday::Sun]);

/// The years in which the user's own days off are known.
pub const OWN_YEARS: RangeInclusive<i32> = Region::FIRST_YEAR..=2099;

/// The user's own days off, each with its name, which may be empty.
pub type DaysOff = BTreeMap<NaiveDate, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum DayKind {
    /// Monday to Friday, whatever the region.
    Weekday,
    Working,
    NotWorking,
    /// A public holiday, or one of the user's days off.
    Holiday,
    NotHoliday,
}

impl DayKind {
    /// Whether the kind is meaningless without a list of holidays. Working days are not: they are then just weekdays.
    pub fn needs_holidays(self) -> bool {
        matches!(self, Self::Holiday | Self::NotHoliday)
    }
}

serde_plain::derive_display_from_serialize!(DayKind);
serde_plain::derive_fromstr_from_deserialize!(DayKind);

/// Whose working days are meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whose {
    /// The user's: they leave out the region's public holidays and the user's own days off.
    #[default]
    Own,
    /// Business days, which leave out the days on which the region's banks close.
    Banks,
}

/// What a schedule stores of its working days: `US-CA`, `US-CA banks`, `banks`, or nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkdaysKey {
    /// As it is stored, even if the table no longer has it.
    pub region: Option<String>,
    pub whose: Whose,
}

impl WorkdaysKey {
    pub fn new(region: Option<&str>, whose: Whose) -> Self {
        Self { region: region.map(str::to_owned), whose }
    }

    pub fn from_stored(text: &str) -> Self {
        let (region, whose) = match text.strip_suffix("banks") {
            Some(region) => (region.trim_end(), Whose::Banks),
            None => (text, Whose::Own),
        };
        Self::new(Some(region).filter(|region| !region.is_empty()), whose)
    }
}

impl fmt::Display for WorkdaysKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.region, self.whose) {
            (None, Whose::Own) => Ok(()),
            (None, Whose::Banks) => write!(f, "banks"),
            (Some(region), Whose::Own) => write!(f, "{region}"),
            (Some(region), Whose::Banks) => write!(f, "{region} banks"),
        }
    }
}

/// A handle on one region's days. The default has a weekend of Saturday and Sunday, and no holidays.
#[derive(Clone, Default)]
pub struct Workdays(Option<Rc<LoadedDays>>);

struct LoadedDays {
    key: WorkdaysKey,
    region: Option<Region>,
    holidays: BTreeMap<NaiveDate, String>,
    /// The holidays that are not on the weekend, in order.
    weekday_holidays: Vec<NaiveDate>,
    /// The weekend days that are worked, in order.
    worked_weekends: Vec<NaiveDate>,
}

impl Workdays {
    pub fn new(key: &WorkdaysKey, days_off: &DaysOff) -> Self {
        let days_off = if key.whose == Whose::Own { days_off } else { &DaysOff::new() };
        let region = region_of(key);
        let mut dates = match &region {
            Some(region) => region.dates(key.whose),
            None => RegionDates::default(),
        };
        let mut holidays = BTreeMap::new();
        for (day, name) in dates.holidays {
            holidays.entry(day).and_modify(|names| *names = format!("{names}; {name}")).or_insert(name);
        }
        for (day, name) in days_off {
            holidays.entry(*day).or_insert_with(|| name.clone());
        }
        dates.worked.retain(|day| !days_off.contains_key(day));
        Self::from_days(key, region, holidays, dates.worked)
    }

    fn from_days(
        key: &WorkdaysKey,
        region: Option<Region>,
        holidays: DaysOff,
        mut worked_weekends: Vec<NaiveDate>,
    ) -> Self {
        let weekend = region.as_ref().map_or(SATURDAY_AND_SUNDAY, |region| region.weekend);
        let weekday_holidays = holidays.keys().copied().filter(|day| !weekend.contains(day.weekday())).collect();
        worked_weekends.retain(|day| weekend.contains(day.weekday()));
        Self(Some(Rc::new(LoadedDays { key: key.clone(), region, holidays, weekday_holidays, worked_weekends })))
    }

    /// Its days as text for the database: the holidays on one line, and the worked weekend days on a second. Each day
    /// is its number in the era, followed by a space.
    pub fn snapshot(&self) -> String {
        let mut text = String::new();
        for (day, _) in self.holidays() {
            text += &format!("{} ", day.num_days_from_ce());
        }
        text.push('\n');
        for day in self.worked_weekends() {
            text += &format!("{} ", day.num_days_from_ce());
        }
        text
    }

    /// The days as they were when [`Self::snapshot`] was taken. The holidays have no names.
    pub fn from_snapshot(key: &WorkdaysKey, snapshot: &str) -> Self {
        let (holidays, worked) = snapshot.split_once('\n').unwrap_or_default();
        let holidays = numbered_days(holidays).map(|day| (day, String::new())).collect();
        Self::from_days(key, region_of(key), holidays, numbered_days(worked).collect())
    }

    /// The code of its region, as it is stored.
    pub fn code(&self) -> Option<&str> {
        self.0.as_ref()?.key.region.as_deref()
    }

    pub fn key(&self) -> WorkdaysKey {
        WorkdaysKey::new(self.code(), self.whose())
    }

    pub fn whose(&self) -> Whose {
        self.0.as_ref().map_or(Whose::Own, |loaded| loaded.key.whose)
    }

    /// A warning, if these are business days and the table has only the region's public holidays for them.
    pub fn unknown_of_banks(&self) -> Option<String> {
        let region = self.region()?;
        if self.whose() != Whose::Banks || region.knows_its_banks {
            return None;
        }
        Some(format!(
            "the other days on which banks close in {} are not known, so only its public holidays count",
            region.code
        ))
    }

    pub fn region(&self) -> Option<&Region> {
        self.0.as_ref()?.region.as_ref()
    }

    pub fn weekend(&self) -> WeekdaySet {
        self.region().map_or(SATURDAY_AND_SUNDAY, |region| region.weekend)
    }

    /// The holidays and days off in order, each with its name.
    pub fn holidays(&self) -> impl Iterator<Item = (NaiveDate, &str)> {
        self.0.iter().flat_map(|loaded| &loaded.holidays).map(|(day, name)| (*day, name.as_str()))
    }

    /// The weekend days that are worked, in order.
    pub fn worked_weekends(&self) -> &[NaiveDate] {
        self.0.as_ref().map_or(&[], |loaded| &loaded.worked_weekends)
    }

    fn weekday_holidays(&self) -> &[NaiveDate] {
        self.0.as_ref().map_or(&[], |loaded| &loaded.weekday_holidays)
    }

    /// A warning, if it has a region whose holidays are not known in a year.
    pub fn unknown_in(&self, year: i32) -> Option<String> {
        let code = self.code()?;
        match self.region() {
            Some(region) if year <= region.last_year => None,
            Some(region) => Some(format!("the holidays of {code} are known only through {}", region.last_year)),
            None => Some(format!("the holidays of {code} are not known")),
        }
    }

    pub fn is(&self, kind: DayKind, day: NaiveDate) -> bool {
        match kind {
            DayKind::Weekday => !SATURDAY_AND_SUNDAY.contains(day.weekday()),
            DayKind::Working if self.weekend().contains(day.weekday()) => {
                self.worked_weekends().binary_search(&day).is_ok()
            }
            DayKind::Working => self.weekday_holidays().binary_search(&day).is_err(),
            DayKind::NotWorking => !self.is(DayKind::Working, day),
            DayKind::Holiday => self.0.as_ref().is_some_and(|loaded| loaded.holidays.contains_key(&day)),
            DayKind::NotHoliday => !self.is(DayKind::Holiday, day),
        }
    }

    /// The nth day of a kind after a day, or before it for a negative n. For 0 it is the day itself.
    pub fn step(&self, kind: DayKind, day: NaiveDate, nth: i32) -> Option<NaiveDate> {
        let mut day = day;
        let mut left = nth.unsigned_abs();
        while left > 0 {
            day = if nth < 0 { day.pred_opt()? } else { day.succ_opt()? };
            if self.is(kind, day) {
                left -= 1;
            }
        }
        Some(day)
    }

    /// How many working days come before a day, since the start of the era. It takes no longer for a later day.
    pub fn working_days_before(&self, day: NaiveDate) -> i64 {
        let weekend = self.weekend();
        let days = i64::from(day.num_days_from_ce() - 1);
        // The era began on a Monday.
        let of_this_week = WeekdaySet::ALL.iter(Weekday::Mon).take(days.rem_euclid(7) as usize);
        let by_the_week = days.div_euclid(7) * i64::from(7 - weekend.len())
            + of_this_week.filter(|weekday| !weekend.contains(*weekday)).count() as i64;
        let before = |dates: &[NaiveDate]| dates.partition_point(|other| *other < day) as i64;
        by_the_week - before(self.weekday_holidays()) + before(self.worked_weekends())
    }
}

/// The region that a key names. A subdivision that the table lacks has the days of its country.
fn region_of(key: &WorkdaysKey) -> Option<Region> {
    let code = key.region.as_deref()?;
    Region::find(code).or_else(|| Region::find(code.split_once('-')?.0))
}

/// The days on one line of a snapshot.
fn numbered_days(line: &str) -> impl Iterator<Item = NaiveDate> {
    line.split(' ').filter_map(|number| NaiveDate::from_num_days_from_ce_opt(number.parse().ok()?))
}

/// Only the keys are compared, because a schedule stores only the key: it is the same schedule when the holidays
/// change.
impl PartialEq for Workdays {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code() && self.whose() == other.whose()
    }
}

impl Eq for Workdays {}

impl fmt::Debug for Workdays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Workdays").field(&self.key()).finish()
    }
}
