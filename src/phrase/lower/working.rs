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
    /// The user's own days off can stand in for a region.
    pub(super) fn check_holidays_are_known(&self, bytes: &Bytes) -> Lowered<()> {
        if self.workdays_key.region.is_none() && (self.load_workdays)(&self.workdays_key)?.holidays().next().is_none() {
            return Err(Refusal::from(Region::none_is_set(self.zone.name())).at(bytes));
        }
        Ok(())
    }

    /// What days of this kind go by.
    pub(super) fn workdays(&mut self, kind: DayKind) -> Lowered<Workdays> {
        if kind == DayKind::Weekday {
            return Ok(Workdays::default());
        }
        Ok(self.workdays.insert((self.load_workdays)(&self.workdays_key)?).clone())
    }

    /// The nth day of a kind after a day.
    pub(super) fn nth_after(&mut self, day: NaiveDate, nth: u32, kind: DayKind) -> Lowered<Option<NaiveDate>> {
        let workdays = self.workdays(kind)?;
        Ok((1..=MOST_COUNTED).contains(&nth).then(|| workdays.step(kind, day, nth as i32)).flatten())
    }

    /// The first working day of a week is the day after the weekend, or the next. The last is likewise.
    pub(super) fn edge_of_the_week(&mut self, is_first: bool) -> Lowered<DaySet> {
        let workdays = self.workdays(DayKind::Working)?;
        let (weekend, way) = (workdays.weekend(), if is_first { Way::Next } else { Way::Previous });
        let is_edge = |day: &Weekday| weekend.contains(if is_first { day.pred() } else { day.succ() });
        let weekdays = WeekdaySet::ALL.difference(weekend).iter(Weekday::Mon).filter(is_edge).take(1).collect();
        Ok(DaySet { weekdays, moved: Some(Move { way, onto: DayKind::Working }), workdays, ..DaySet::default() })
    }

    /// Says what the working days of a schedule leave unsaid.
    pub(super) fn note_the_region(&mut self, schedule: &Schedule, first: NaiveDate) {
        let Some(workdays) = self.workdays.clone() else { return };
        if let Some(unknown) =
            workdays.unknown_in(first.year().max(if schedule.has_rule() { self.today.year() + 5 } else { 0 }))
        {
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
                self.notes.extend(region.warning().into_iter().chain(workdays.unknown_of_banks()).map(Note::from))
            }
        }
    }
}
