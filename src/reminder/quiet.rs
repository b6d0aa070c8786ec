//! Quiet hours, and what waits for their end.

use chrono::{NaiveTime, Timelike};

use super::{NoticeKind, Reminder};
use crate::schedule::{Frequency, Series, Times};
use crate::zone::{Instant, Zone};

/// A day of a repeat in minutes.
const LOOKED_AT: usize = 1440;

/// From one time of day up to another, which may be on the next day.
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
        !self.details.urgent
            && match kind {
                NoticeKind::Nag | NoticeKind::Warning | NoticeKind::HeadsUp | NoticeKind::Summary => true,
                NoticeKind::Snoozed => false,
                NoticeKind::Due => self.repeats_around_the_clock(),
            }
    }

    /// The first of its next notifications that these hours would hold, by the clock of the machine's zone.
    pub fn first_held_by(&self, quiet: Quiet, machine: &Zone, now: Instant) -> Option<(NoticeKind, Instant)> {
        let notices = self.forecast(now).take(LOOKED_AT).flat_map(|due| {
            let warnings = self.details.warn.iter().filter_map(move |lead| lead.before(due, &self.zone));
            warnings.map(|at| (NoticeKind::Warning, at)).chain([(NoticeKind::Due, due)])
        });
        notices
            .filter(|(kind, at)| *at > now && self.waits_out_quiet_hours(*kind))
            .find(|(_, at)| quiet.contains(machine.wall(*at).time()))
    }

    /// Repeats in minutes or hours, but none with hours or a window of its own.
    fn repeats_around_the_clock(&self) -> bool {
        let is_around_the_clock = |series: &Series| match series.times {
            // A step on some days only is a window over each whole day.
            Some(Times::Window { from, to, .. }) => from.hour() == 0 && (to.hour(), to.minute()) == (23, 59),
            _ => series.rule.frequency < Frequency::Daily && series.rule.hours.is_empty(),
        };
        match self.schedule.series() {
            [] => self.schedule.after_done().is_some_and(|repeat| repeat.length.seconds > 0),
            all => self.schedule.extra.is_empty() && all.iter().all(is_around_the_clock),
        }
    }
}
