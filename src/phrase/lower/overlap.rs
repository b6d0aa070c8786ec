//! Refuses parts that add nothing, or that may be meant to replace one another.

use super::series::Placed;
use super::{Lowered, Lowering};
use crate::holidays::DayKind;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Link, Part, What};
use crate::schedule::{Frequency, Schedule, Series};
use crate::zone::SECOND;

/// How many of a part's first times are looked for among the others', to see whether it adds any.
const COMPARED: usize = 12;

impl Lowering<'_> {
    /// Refuses a part that never occurs or may be meant in place of another, and drops the series that never occur.
    pub(super) fn check_parts(&mut self, parts: &[Part], placed: &mut Vec<Placed>) -> Lowered<()> {
        let after = self.now - SECOND;
        let is_of = |each: &Placed, part: &Part| std::ptr::eq(each.part, part);
        let alone: Vec<Schedule> = placed.iter().map(|each| self.schedule_of([each.series.clone()])).collect();
        for part in parts.iter().filter(|part| matches!(part.what, What::Series(_))) {
            let own = self.schedule_of(placed.iter().filter(|each| is_of(each, part)).map(|each| each.series.clone()));
            if own.after(after, &self.zone).next().is_none() {
                let never = if own.has_rule() { self.why_never(&own) } else { self.never() };
                return Err(if parts.len() > 1 { never.at(&part.bytes) } else { never });
            }
            let others: Vec<&Schedule> =
                alone.iter().zip(&*placed).filter(|(_, each)| !is_of(each, part)).map(|(other, _)| other).collect();
            let is_among_others = |at| others.iter().any(|other| other.has(at, &self.zone));
            if self.doubts.is_some() && own.after(after, &self.zone).take(COMPARED).all(|each| is_among_others(each.at))
            {
                self.doubt();
            }
            self.check_for_override(part, own.series(), &others)?;
        }
        let mut occurs = alone.iter().map(|each| each.after(after, &self.zone).next().is_some());
        placed.retain(|_| occurs.next() == Some(true));
        Ok(())
    }

    /// In "daily at 7am, weekends at 9am" the 9am could be as well as the 7am, or in its place.
    fn check_for_override(&self, part: &Part, own: &[Series], others: &[&Schedule]) -> Lowered<()> {
        let (What::Series(tree), Link::Comma) = (&part.what, part.link) else { return Ok(()) };
        let is_weekly = |series: &&Series| {
            series.rule.frequency <= Frequency::Weekly && series.rule.interval == 1 && series.rule.month_days.is_empty()
        };
        let covers = |wider: &Series, own: &Series| {
            let (all, some) = (&wider.rule.weekdays, &own.rule.weekdays);
            let is_by_weekday =
                is_weekly(&own) || own.shift == 0 && some.iter().all(|by| by.nth.is_some()) && !all.is_empty();
            let is_fewer = all.len() > some.len() || !is_weekly(&own);
            let is_among = some.iter().all(|by| all.iter().any(|wide| wide.day == by.day));
            let is_fewer_weekdays = is_by_weekday && !some.is_empty() && (all.is_empty() || is_fewer && is_among);
            let takes_some_days = match (wider.rule.among, own.rule.among) {
                (None, None) => is_fewer_weekdays,
                (Some(DayKind::Working), None) => {
                    is_fewer_weekdays && some.iter().any(|by| !wider.rule.workdays.weekend().contains(by.day))
                }
                (None, Some(kind)) => is_weekly(&own) && (all.is_empty() || kind != DayKind::Working && all.len() > 2),
                (Some(_), _) => false,
            };
            takes_some_days
                && wider.times != own.times
                && wider.rule.until == own.rule.until
                && wider.rule.months == own.rule.months
        };
        let wider = || others.iter().flat_map(|other| other.series()).filter(is_weekly);
        let overlaps = own.iter().any(|own| wider().any(|wider| covers(wider, own)));
        match tree.days.as_ref().filter(|_| overlaps) {
            Some(days) => {
                let readings = [format!("except {}, and ", &self.text[days.bytes.clone()]), "and ".to_owned()];
                let unclear = refusal("is this in place of the other time on those days, or as well?").at(&part.bytes);
                Err(unclear.readings(part.bytes.start..part.bytes.start, &readings))
            }
            None => Ok(()),
        }
    }
}
