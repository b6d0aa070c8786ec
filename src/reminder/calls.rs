//! The notifications of a reminder as a phone has them: those that still stand, and those to come.

use super::timeline::Cause;
use super::{NoticeKind, Reminder, Ring, State};
use crate::zone::{Instant, SECOND};

/// How many coming occurrences of one reminder are looked at.
const MOST_COMING: usize = 100;

/// One notification of one occurrence, at the time that the reminder gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub kind: NoticeKind,
    pub due: Instant,
    pub at: Instant,
}

impl From<Ring> for Call {
    fn from(ring: Ring) -> Self {
        Self {
            kind: if ring.cause == Cause::Due { NoticeKind::Due } else { NoticeKind::Snoozed },
            due: ring.due,
            at: ring.rings,
        }
    }
}

impl Reminder {
    /// Those whose time has come and that are still the news, shown or not, and then those up to `end`. Nags are left out.
    pub fn calls_through(&self, end: Instant, now: Instant) -> Vec<Call> {
        let mut calls = Vec::new();
        if self.state(now) == State::Active {
            let waiting = self.waiting().filter(|waiting| waiting.snoozed_until.is_none()).map(|waiting| waiting.ring);
            calls.extend(self.overdue(now).map(|run| run.last).or(waiting).map(Call::from));
            let standing =
                self.standing_warning(now).filter(|it| self.still_stands(NoticeKind::Warning, it.due, it.told_at, now));
            for due in self.warnings_owed(now).into_iter().chain(standing.map(|warning| warning.due)) {
                calls.push(self.latest_call(NoticeKind::Warning, due, now));
            }
        }
        calls.extend(self.rings(now + SECOND).take_while(|ring| ring.rings <= end).take(MOST_COMING).map(Call::from));
        for (at, due) in self.warnings_within(now + SECOND..=end, now).into_iter().take(MOST_COMING) {
            calls.push(Call { kind: NoticeKind::Warning, due, at });
        }
        calls.dedup();
        calls
    }

    /// The call that a notification of this kind stands for, if it is shown now.
    pub fn latest_call(&self, kind: NoticeKind, due: Instant, now: Instant) -> Call {
        let at = match kind {
            NoticeKind::Warning => {
                let mut times: Vec<Instant> =
                    self.details.warn.iter().filter_map(|lead| lead.before(due, &self.zone)).collect();
                let snoozes = &self.outlook.effects.warning_snoozes;
                times.extend(self.announced(due).and_then(|ring| snoozes.get(&self.at(ring.scheduled))));
                times.into_iter().filter(|at| *at <= now).max()
            }
            NoticeKind::Due | NoticeKind::Snoozed => {
                self.waiting().filter(|it| it.due == due).map(|waiting| waiting.ring.rings)
            }
            NoticeKind::Nag => Some(now),
            NoticeKind::HeadsUp | NoticeKind::Summary => None,
        };
        Call { kind, due, at: at.unwrap_or(due) }
    }
}
