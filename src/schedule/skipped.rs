//! Looks years ahead for the times and months that a schedule will skip, for the advice of `add` and for an export.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::{DstGap, Frequency, Rule, Schedule, Series, Skip, Walls};
use crate::zone::{Instant, Zone};

/// How far ahead gaps are looked for. Weekdays and dates meet in every way within 28 years.
pub const GAP_YEARS: i64 = 28;

/// At least that many years.
pub const GAP_HORIZON: TimeDelta = TimeDelta::days(GAP_YEARS * 366);

/// Enough days for a monthly rule to meet every month of a leap year and of a common one.
const DAYS_COMPARED: usize = 1500;

impl Schedule {
    /// The coming times that a rule names and a clock change jumps over, in order.
    pub fn times_in_gaps(&self, now: Instant, zone: &Zone) -> Vec<NaiveDateTime> {
        let mut all = Vec::new();
        for series in self.series() {
            if series.rule.elapsed_step().is_some() {
                continue;
            }
            let from = now.max(series.anchor.instant(zone) - TimeDelta::days(1));
            let goes_by_days = series.rule.frequency >= Frequency::Daily;
            let times = if goes_by_days { series.times_of_day(zone) } else { Vec::new() };
            let mut hits = Vec::new();
            for change in zone.cached_changes(from, from + GAP_HORIZON) {
                // Few reminders are set for the small hours, and finding a rule's days costs far more than this test.
                let may_be_hit = !goes_by_days || times.iter().any(|time| change.jumps_over(*time));
                if change.to > change.from && may_be_hit {
                    hits.extend(series.times_in_gap(change, zone));
                }
            }
            if !hits.is_empty()
                && let Some(end) = series.end(self.dst_gap, zone)
            {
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
        let origin = self.origin(zone).date();
        let rule = self.full_rule(zone);
        if rule.skip != Skip::Omit || !rule.meets_short_months() {
            return None;
        }
        let rule = rule.unmoved();
        let with_last_days = Rule { skip: Skip::Backward, ..rule.endless() };
        let today = zone.wall(now).date();
        let pairs = Walls::midnights(&rule, origin, today).zip(Walls::midnights(&with_last_days, origin, today));
        let (_, lost) = pairs.take(DAYS_COMPARED).find(|(kept, all)| kept != all)?;
        self.end(gap, zone).is_none_or(|end| zone.instant(lost) <= end).then_some(lost.date())
    }
}
