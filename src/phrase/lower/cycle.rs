//! The moves and cycles of a series.

use super::{Lowered, Lowering};
use crate::base::english;
use crate::holidays::DayKind;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{self, Turns};
use crate::schedule::{Cycle, Frequency, Rule};
use crate::zone::DAY;
use chrono::NaiveDate;

impl Lowering<'_> {
    /// Gives a rule the move of its series, as in "or the next working day".
    pub(super) fn set_move(&mut self, tree: &tree::SeriesClauses, rule: &mut Rule) -> Lowered<()> {
        let Some(said) = &tree.moved else { return Ok(()) };
        let wrong = |cause: &str, hint: &str| Err(refusal(cause).at(&said.bytes).hint(hint));
        let moved = said.value.moved;
        let workdays = self.workdays(moved.onto)?;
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
        Ok(())
    }

    /// Gives a rule the cycle of its series, as in "21 days on, 7 days off". Its first day is settled with the anchor.
    pub(super) fn set_cycle(&mut self, tree: &tree::SeriesClauses, rule: &mut Rule) -> Lowered<()> {
        let Some(said) = &tree.cycle else { return Ok(()) };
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
        Ok(())
    }

    /// Returns the first day of a cycle: the named start, or the one on which it began before an edit, or else `coming`.
    pub(super) fn first_day_of(&mut self, cycle: Cycle, named: Option<NaiveDate>, coming: NaiveDate) -> NaiveDate {
        if let Some(named) = named {
            return named;
        }
        if let Some(previous) = self.previous {
            for rule in previous.schedule.rules() {
                if let Some(old) = rule.cycle
                    && (Cycle { from: cycle.from, ..old }) == cycle
                    && old.from <= coming
                {
                    return old.from;
                }
            }
        }
        if cycle.counts.is_none() {
            let day = self.view().day(coming);
            let text = self.text.trim();
            let example = english::date(coming - DAY * 3);
            self.note(format!(
                "day 1 is {day}; for another, even one that has passed, type like: {text}, since {example}"
            ));
        }
        coming
    }
}
