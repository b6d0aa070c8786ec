//! Quiet hours, and what waits for their end.

use chrono::{NaiveTime, Timelike};

use super::{NoticeKind, Reminder};
use crate::schedule::{Frequency, Series, Times};
use crate::zone::{Instant, Zone};

/// How many coming rings are checked against the quiet hours. That is a whole day of a minutely repeat.
const MOST_CHECKED: usize = 1440;

/// The quiet hours. They last from one time of day up to another, which may be on the next day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quiet {
    pub from: NaiveTime,
    pub to: NaiveTime,
}

impl Quiet {
    pub fn contains(self, time: NaiveTime) -> bool {
        if self.from <= self.to { self.from <= time && time < self.to } else { self.from <= time || time < self.to }
    }
}

impl Reminder {
    /// Whether a notification of this kind comes at a time of day that the user did not name, and is not urgent.
    pub fn waits_out_quiet_hours(&self, kind: NoticeKind) -> bool {
        if self.details.urgent {
            return false;
        }
        match kind {
            NoticeKind::Nag | NoticeKind::Warning | NoticeKind::HeadsUp | NoticeKind::Summary => true,
            NoticeKind::Snoozed => false,
            NoticeKind::Due => self.repeats_around_the_clock(),
        }
    }

    /// The first of its next notices that these hours would hold, by the clock of the machine's zone.
    pub fn first_held_by(&self, quiet: Quiet, machine: &Zone, now: Instant) -> Option<(NoticeKind, Instant)> {
        for due in self.forecast(now).take(MOST_CHECKED) {
            let warnings = self.lead_times(due).map(|at| (NoticeKind::Warning, at));
            for (kind, at) in warnings.chain([(NoticeKind::Due, due)]) {
                if at > now && self.waits_out_quiet_hours(kind) && quiet.contains(machine.wall(at).time()) {
                    return Some((kind, at));
                }
            }
        }
        None
    }

    /// Whether it repeats in minutes or hours, without the user having limited that to some hours of the day.
    fn repeats_around_the_clock(&self) -> bool {
        match self.schedule.series() {
            [] => self.schedule.after_done().is_some_and(|repeat| repeat.length.seconds > 0),
            all => self.schedule.extra.is_empty() && all.iter().all(is_around_the_clock),
        }
    }
}

fn is_around_the_clock(series: &Series) -> bool {
    match series.times {
        // A repeat like "every 2 hours on weekdays" is stored as a window over each whole day.
        Some(Times::Window { from, to, .. }) => from.hour() == 0 && to.hour() == 23 && to.minute() == 59,
        _ => series.rule.frequency < Frequency::Daily && series.rule.hours.is_empty(),
    }
}
