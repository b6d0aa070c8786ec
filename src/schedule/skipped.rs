//! Finds what a schedule will pass over, so that the user can be told.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{DstGap, Rule, Schedule, Series, Skip, Times, Walls};
use crate::zone::{Instant, Zone};

/// How far ahead gaps are looked for. Weekdays and dates meet in every way within 28 years.
pub const GAP_YEARS: i64 = 28;

/// Enough days for a monthly rule to meet every month of a leap year and of a common one.
const DAYS_COMPARED: usize = 1500;

impl Schedule {
    /// The coming times that a rule names and a clock change jumps over, in order.
    pub fn times_in_gaps(&self, now: Instant, zone: &Zone) -> Vec<NaiveDateTime> {
        let mut all = Vec::new();
        for series in self.series().iter().filter(|series| series.rule.elapsed_step().is_none()) {
            let from = now.max(series.anchor.instant(zone) - TimeDelta::days(1));
            let changes = zone.changes(from, from + TimeDelta::days(GAP_YEARS * 366));
            let gaps = changes.filter(|change| change.to > change.from);
            let mut hits: Vec<_> = gaps.flat_map(|gap| series.times_in_gap(gap, zone)).collect();
            if let Some(end) = (!hits.is_empty()).then(|| series.end(self.dst_gap, zone)).flatten() {
                hits.retain(|wall| zone.instant(*wall) <= end);
            }
            all.extend(hits);
        }
        all.sort_unstable();
        all
    }
}

impl Series {
    /// The last day of the first coming month that is passed over for being too short.
    pub fn first_short_month(&self, now: Instant, gap: DstGap, zone: &Zone) -> Option<NaiveDate> {
        let (origin, rule) = (self.origin(zone).date(), self.full_rule(zone));
        if rule.skip != Skip::Omit || !rule.meets_short_months() {
            return None;
        }
        let rule = rule.unmoved();
        let clamped = Rule { skip: Skip::Backward, ..rule.endless() };
        let midnight = Times::List(vec![NaiveTime::MIN]);
        let days = |rule| Walls::new(rule, Some(&midnight), origin.into(), zone.wall(now).date().into());
        let (_, lost) = days(&rule).zip(days(&clamped)).take(DAYS_COMPARED).find(|(kept, all)| kept != all)?;
        self.end(gap, zone).is_none_or(|end| zone.instant(lost) <= end).then_some(lost.date())
    }
}
