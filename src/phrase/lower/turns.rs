//! The moves and cycles of a series.

use super::pattern::Pattern;
use super::{Lowered, Lowering};
use crate::base::english;
use crate::holidays::DayKind;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{self, Turns};
use crate::schedule::{Cycle, Frequency, Moment, Series};
use crate::zone::DAY;
use chrono::NaiveDate;

impl Lowering<'_> {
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
}
