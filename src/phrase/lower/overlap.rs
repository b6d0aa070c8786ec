//! Refuses parts that add nothing, or that may be meant to replace one another.

use super::series::AnchoredSeries;
use super::{Lowered, Lowering};
use crate::holidays::DayKind;
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{Link, Part, What};
use crate::schedule::{Frequency, Rule, Schedule, Series};
use crate::zone::SECOND;

/// How many of a part's first times are looked for among the others', to see whether it adds any.
const COMPARED: usize = 12;

impl Lowering<'_> {
    /// Refuses a part that never occurs or may be meant in place of another, and drops the series that never occur.
    pub(super) fn check_parts(&mut self, parts: &[Part], anchored: &mut Vec<AnchoredSeries>) -> Lowered<()> {
        let after = self.now - SECOND;
        for part in parts {
            if !matches!(part.what, What::Series(_)) {
                continue;
            }
            let mut own = Vec::new();
            let mut others = Vec::new();
            for each in anchored.iter() {
                if std::ptr::eq(each.part, part) {
                    own.push(each.series.clone());
                } else {
                    others.push(&each.series);
                }
            }
            let own = self.schedule_of(own);
            if own.after(after, &self.zone).next().is_none() {
                let never = if own.has_rule() { self.why_never(&own) } else { self.never() };
                return Err(if parts.len() > 1 { never.at(&part.bytes) } else { never });
            }
            if self.idle_clauses.is_some() && self.adds_nothing(&own, &others) {
                self.count_idle_clause();
            }
            self.check_for_override(part, own.series(), &others)?;
        }
        anchored.retain(|each| self.schedule_of([each.series.clone()]).after(after, &self.zone).next().is_some());
        Ok(())
    }

    /// Whether the other series already have each of a part's first occurrences.
    fn adds_nothing(&self, own: &Schedule, others: &[&Series]) -> bool {
        let others: Vec<Schedule> = others.iter().map(|other| self.schedule_of([(*other).clone()])).collect();
        let mut first = own.after(self.now - SECOND, &self.zone).take(COMPARED);
        first.all(|each| others.iter().any(|other| other.has(each.at, &self.zone)))
    }

    /// Refuses a part after a comma that may be meant to override another. In "daily at 7am, weekends at 9am" the 9am
    /// could be as well as the 7am, or in its place.
    fn check_for_override(&self, part: &Part, own: &[Series], others: &[&Series]) -> Lowered<()> {
        let (What::Series(tree), Link::Comma) = (&part.what, part.link) else { return Ok(()) };
        let Some(days) = &tree.days else { return Ok(()) };
        if !own.iter().any(|own| others.iter().any(|wider| may_override(own, wider))) {
            return Ok(());
        }
        let readings = [format!("except {}, and ", &self.text[days.bytes.clone()]), "and ".to_owned()];
        let unclear = refusal("is this in place of the other time on those days, or as well?").at(&part.bytes);
        Err(unclear.readings(part.bytes.start..part.bytes.start, &readings))
    }
}

/// Whether `own` has other times on some of the days of `wider`, and runs for the same period.
fn may_override(own: &Series, wider: &Series) -> bool {
    let takes_some_days = match (wider.rule.among, own.rule.among) {
        (None, None) => has_fewer_weekdays(own, wider),
        (Some(DayKind::Working), None) => {
            let weekend = wider.rule.workdays.weekend();
            has_fewer_weekdays(own, wider) && own.rule.weekdays.iter().any(|by| !weekend.contains(by.day))
        }
        (None, Some(kind)) => {
            let all = &wider.rule.weekdays;
            is_every_week(&own.rule) && (all.is_empty() || kind != DayKind::Working && all.len() > 2)
        }
        (Some(_), _) => false,
    };
    takes_some_days
        && is_every_week(&wider.rule)
        && wider.times != own.times
        && wider.rule.until == own.rule.until
        && wider.rule.months == own.rule.months
}

/// Whether `own` is on only some of the weekdays of `wider`, as "Fridays" or "the first Monday" is beside "weekdays".
fn has_fewer_weekdays(own: &Series, wider: &Series) -> bool {
    let all = &wider.rule.weekdays;
    let some = &own.rule.weekdays;
    if some.is_empty() {
        return false;
    }
    if all.is_empty() {
        return is_every_week(&own.rule);
    }
    let is_fewer = if is_every_week(&own.rule) {
        some.len() < all.len()
    } else {
        own.shift == 0 && some.iter().all(|by| by.nth.is_some())
    };
    is_fewer && some.iter().all(|by| all.iter().any(|wide| wide.day == by.day))
}

fn is_every_week(rule: &Rule) -> bool {
    rule.frequency <= Frequency::Weekly && rule.interval == 1 && rule.month_days.is_empty()
}
