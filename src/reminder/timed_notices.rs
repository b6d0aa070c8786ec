//! The notifications that a phone should have for a reminder: those that still stand, and those to come.

use super::{NoticeKind, Reminder, Ring, State};
use crate::zone::{Instant, SECOND};

/// How many coming occurrences of one reminder are looked at.
const MOST_COMING: usize = 100;

/// One notice of one occurrence, with the time at which it is to be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimedNotice {
    pub kind: NoticeKind,
    pub due: Instant,
    pub at: Instant,
}

impl From<Ring> for TimedNotice {
    fn from(ring: Ring) -> Self {
        Self { kind: NoticeKind::of_ring(&ring), due: ring.due, at: ring.rings }
    }
}

impl Reminder {
    /// The notices whose time has come and that still stand, shown or not, and then the coming ones up to `end`. Nags
    /// are left out.
    pub fn timed_notices_through(&self, end: Instant, now: Instant) -> Vec<TimedNotice> {
        let mut notices = if self.state(now) == State::Active { self.standing_notices(now) } else { Vec::new() };
        for ring in self.rings(now + SECOND).take(MOST_COMING) {
            if ring.rings > end {
                break;
            }
            notices.push(TimedNotice::from(ring));
        }
        for (at, due) in self.warnings_within(now + SECOND..=end, now).into_iter().take(MOST_COMING) {
            notices.push(TimedNotice { kind: NoticeKind::Warning, due, at });
        }
        notices.dedup();
        notices
    }

    fn standing_notices(&self, now: Instant) -> Vec<TimedNotice> {
        let mut notices = Vec::new();
        if let Some(overdue) = self.overdue(now) {
            notices.push(TimedNotice::from(overdue.last));
        } else if let Some(waiting) = self.waiting()
            && waiting.snoozed_until.is_none()
        {
            notices.push(TimedNotice::from(waiting.ring));
        }
        for due in self.overdue_warnings(now) {
            notices.push(self.timed_notice(NoticeKind::Warning, due, now));
        }
        if let Some(warning) = self.standing_warning(now)
            && self.still_stands(NoticeKind::Warning, warning.due, warning.shown_at, now)
        {
            notices.push(self.timed_notice(NoticeKind::Warning, warning.due, now));
        }
        notices
    }

    /// The time that a notice of this kind belongs to, if it is shown now.
    pub fn timed_notice(&self, kind: NoticeKind, due: Instant, now: Instant) -> TimedNotice {
        let at = match kind {
            NoticeKind::Warning => self.latest_warning_time(due, now),
            NoticeKind::Due | NoticeKind::Snoozed => match self.waiting() {
                Some(waiting) if waiting.due == due => Some(waiting.ring.rings),
                _ => None,
            },
            NoticeKind::Nag => Some(now),
            NoticeKind::HeadsUp | NoticeKind::Summary => None,
        };
        TimedNotice { kind, due, at: at.unwrap_or(due) }
    }

    /// The latest time up to now for a warning of the occurrence due at `due`, or for the end of such a warning's
    /// snooze.
    fn latest_warning_time(&self, due: Instant, now: Instant) -> Option<Instant> {
        let snoozed_until = self.announced(due).and_then(|ring| self.warning_snooze(&ring));
        self.lead_times(due).chain(snoozed_until).filter(|at| *at <= now).max()
    }
}
