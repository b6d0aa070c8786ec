//! The region whose working days and holidays a phrase goes by.

use chrono::{Datelike, NaiveDate, Weekday, WeekdaySet};

use super::sets::DaySet;
use super::{Lowered, Lowering};
use crate::holidays::{DayKind, Region, Whose, Workdays};
use crate::phrase::Note;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::Bytes;
use crate::schedule::{Move, Schedule, Way};

/// The most working days that are counted from today.
const MOST_COUNTED: u32 = 100_000;

impl Lowering<'_> {
    /// Refuses a phrase about holidays if there is no region, and the user has no days off of their own either.
    pub(super) fn check_holidays_are_known(&self, bytes: &Bytes) -> Lowered<()> {
        if self.workdays_key.region.is_none() && (self.load_workdays)(&self.workdays_key)?.holidays().next().is_none() {
            return Err(Refusal::from(Region::none_is_set(self.zone.name())).at(bytes));
        }
        Ok(())
    }

    /// Returns the calendar that days of this kind go by. Plain weekdays need none to be loaded.
    pub(super) fn workdays(&mut self, kind: DayKind) -> Lowered<Workdays> {
        if kind == DayKind::Weekday {
            return Ok(Workdays::default());
        }
        Ok(self.workdays.insert((self.load_workdays)(&self.workdays_key)?).clone())
    }

    /// The nth day of a kind after a day.
    pub(super) fn nth_after(&mut self, day: NaiveDate, nth: u32, kind: DayKind) -> Lowered<Option<NaiveDate>> {
        let workdays = self.workdays(kind)?;
        if !(1..=MOST_COUNTED).contains(&nth) {
            return Ok(None);
        }
        Ok(workdays.step(kind, day, nth as i32))
    }

    /// Returns the first working day of each week for `Way::Next`, and the last for `Way::Previous`. That is the
    /// weekday beside the weekend, moved that way if it is a day off.
    pub(super) fn edge_of_the_week(&mut self, way: Way) -> Lowered<DaySet> {
        let workdays = self.workdays(DayKind::Working)?;
        let weekend = workdays.weekend();
        let mut weekdays = Vec::new();
        for day in WeekdaySet::ALL.difference(weekend).iter(Weekday::Mon) {
            let neighbour = if way == Way::Next { day.pred() } else { day.succ() };
            if weekend.contains(neighbour) {
                weekdays.push(day);
                break;
            }
        }
        Ok(DaySet { weekdays, moved: Some(Move { way, onto: DayKind::Working }), workdays, ..DaySet::default() })
    }

    /// Notes the gaps in the holidays that a schedule goes by: years that are not known, or a region that is not set.
    pub(super) fn note_the_region(&mut self, schedule: &Schedule, first: NaiveDate) {
        let Some(workdays) = self.workdays.clone() else { return };
        let last_year = if schedule.has_rule() { first.year().max(self.today.year() + 5) } else { first.year() };
        if let Some(unknown) = workdays.unknown_in(last_year) {
            self.note(format!("{unknown}; after that, only weekends are days off"));
        }
        match workdays.region() {
            None => {
                let code = Region::likely_in(self.zone.name());
                let own = if workdays.holidays().next().is_some() { ", less your days off" } else { "" };
                let kind = if workdays.whose() == Whose::Banks { "business" } else { "working" };
                let text =
                    format!("no region is set, so {kind} days are Monday to Friday{own}, even on public holidays");
                self.notes.push(match schedule.workdays() {
                    Some(_) => Note { text, remedy: Some(("to leave those out", format!("--holidays {code}"))) },
                    None => format!("{text}; to leave those out, give a region, like --holidays {code}").into(),
                });
            }
            Some(region) => {
                if let Some(warning) = region.warning() {
                    self.notes.push(warning.into());
                }
                if let Some(warning) = workdays.unknown_of_banks() {
                    self.notes.push(warning.into());
                }
            }
        }
    }
}
