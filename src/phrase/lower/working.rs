//! The region whose working days and holidays a phrase goes by, and the moves and cycles of its series.

use chrono::{Datelike, NaiveDate, Weekday, WeekdaySet};

use super::pattern::Pattern;
use super::sets::DaySet;
use super::{Lowered, Lowering};
use crate::base::english;
use crate::holidays::{DayKind, Region, Workdays};
use crate::phrase::Note;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{self, Bytes, Turns};
use crate::schedule::{Cycle, Frequency, Moment, Move, Schedule, Series, Way};
use crate::zone::DAY;

/// The most working days that are counted from today.
const MOST_COUNTED: u32 = 100_000;

impl Lowering<'_> {
    /// The user's own days off can stand in for a region.
    pub(super) fn check_holidays_are_known(&self, bytes: &Bytes) -> Lowered<()> {
        if self.region.is_none() && (self.load_workdays)(None)?.holidays().next().is_none() {
            return Err(Refusal::from(Region::none_is_set(self.zone.name())).at(bytes));
        }
        Ok(())
    }

    /// What days of this kind go by.
    pub(super) fn workdays(&mut self, kind: DayKind) -> Lowered<Workdays> {
        if kind == DayKind::Weekday {
            return Ok(Workdays::default());
        }
        Ok(self.workdays.insert((self.load_workdays)(self.region.as_deref())?).clone())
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

    /// Gives a pattern the move and the cycle of its series. The cycle's first day is settled with the anchor.
    pub(super) fn move_and_cycle(&mut self, tree: &tree::Series, Pattern { rule, .. }: &mut Pattern) -> Lowered<()> {
        if let Some(said) = &tree.moved {
            let wrong = |cause: &str, hint: &str| Err(refusal(cause).at(&said.bytes).hint(hint));
            let (moved, workdays) = (said.value.moved, self.workdays(said.value.moved.onto)?);
            let is_never_on_a_weekend = rule.month_days.is_empty()
                && !rule.weekdays.is_empty()
                && rule.weekdays.iter().all(|by| !workdays.weekend().contains(by.day));
            if rule.moved.is_some() || rule.among == Some(moved.onto) {
                return wrong("that is a working day already", "leave this out");
            }
            if said.value.spares_weekends && !is_never_on_a_weekend {
                return wrong(
                    "is it moved from a weekend too?",
                    "say \"or the next working day\", or \"or the next day if it is a holiday\"",
                );
            }
            rule.moved = Some(moved);
            if moved.onto != DayKind::Weekday {
                rule.workdays = workdays;
            }
        }
        if let Some(said) = &tree.cycle {
            let Turns { on, off, counts } = said.value;
            if rule.interval > 1 && (counts.is_some() || rule.frequency > Frequency::Daily)
                || rule.frequency > Frequency::Weekly
            {
                return Err(refusal("a cycle is of days, or of days of the week")
                    .at(&said.bytes)
                    .hint("like: 21 days on, 7 days off"));
            }
            rule.cycle = Some(Cycle { from: self.today, on, off, counts });
            if counts == Some(DayKind::Working) {
                rule.workdays = self.workdays(DayKind::Working)?;
            }
        }
        Ok(())
    }

    /// The first day of a cycle: the one that it had before an edit, or the named start, or else its first coming day.
    pub(super) fn first_day_of(&mut self, cycle: Cycle, named: Option<NaiveDate>, coming: NaiveDate) -> NaiveDate {
        let old = self.previous.into_iter().flat_map(|previous| previous.schedule.rules());
        let same = old.filter_map(|old| old.cycle).find(|old| Cycle { from: cycle.from, ..*old } == cycle);
        let first = named.or(same.map(|same| same.from)).unwrap_or(coming);
        if named.is_none() && same.is_none() && cycle.counts.is_none() {
            let (day, text) = (self.view().day(first), self.text.trim());
            self.note(format!(
                "day 1 is {day}; for another, even one that has passed, type like: {text}, since {}",
                english::date(first - DAY * 3)
            ));
        }
        first
    }

    /// A change of holidays can give a series days before its first, which its anchor must not hide.
    pub(super) fn loosen_anchor(&self, series: &mut Series, from: NaiveDate) {
        let picks_by_kind =
            series.rule.among.is_some() || series.rule.cycle.is_some_and(|cycle| cycle.counts.is_some());
        let (Moment::Wall(anchor), true, 1) = (series.anchor, picks_by_kind, series.rule.interval) else { return };
        let first = |series: &Series| series.walls(&self.zone, series.start().wall(&self.zone)).next();
        let sooner = from.iter_days().take(2).map(|day| day.and_time(anchor.time())).filter(|sooner| *sooner < anchor);
        let mut loose = sooner.map(|sooner| Series { anchor: Moment::Wall(sooner), ..series.clone() });
        if let Some(loose) = loose.find(|loose| first(loose) == first(series)) {
            *series = loose;
        }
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
                let text =
                    format!("no region is set, so working days are Monday to Friday{own}, even on public holidays");
                self.notes.push(match schedule.workdays() {
                    Some(_) => Note { text, remedy: Some(("to leave those out", format!("--holidays {code}"))) },
                    None => format!("{text}; to leave those out, give a region, like --holidays {code}").into(),
                });
            }
            Some(region) => self.notes.extend(region.warning().map(Note::from)),
        }
    }
}
