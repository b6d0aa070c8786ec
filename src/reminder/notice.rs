//! What a tick has to tell the user about a reminder, and what changes once it has.

use serde::{Deserialize, Serialize};

use super::timeline::Cause;
use super::{Aim, Entry, Outcome, Overdue, Reminder, State, Waiting, Warning};
use crate::schedule::{Absence, Lacking};
use crate::zone::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    Due,
    Warning,
    Nag,
    Snoozed,
    HeadsUp,
    /// An item of the daily summary.
    Summary,
}

serde_plain::derive_display_from_serialize!(NoticeKind);
serde_plain::derive_fromstr_from_deserialize!(NoticeKind);

impl NoticeKind {
    /// The occurrence that an answer to a notification of this kind is for.
    pub fn aim(self, due: Instant) -> Aim {
        if self == Self::Warning { Aim::Warned(due) } else { Aim::Shown(due) }
    }
}

/// One thing that the user is to be told about one reminder. A notification has one or more of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub kind: NoticeKind,
    pub due: Instant,
    /// How many earlier occurrences passed unshown.
    pub missed: u32,
    /// The words of a heads-up, or of an item of the summary.
    pub remark: Option<String>,
    /// A day or time that the series has passed over since the last notification. Only a new notice has it.
    pub absence: Option<Absence>,
    /// The rings that it stands for, if it is of an occurrence whose time has come. Only a new notice has them.
    pub overdue: Option<Overdue>,
}

impl Notice {
    pub fn new(kind: NoticeKind, due: Instant) -> Self {
        Self { kind, due, missed: 0, remark: None, absence: None, overdue: None }
    }

    pub fn with_remark(self, remark: String) -> Self {
        Self { remark: Some(remark), ..self }
    }

    /// Its row in the history, once a channel has accepted it.
    pub fn entry(&self) -> Entry {
        let outcome = match self.kind {
            NoticeKind::Due | NoticeKind::Snoozed => Outcome::Fired,
            NoticeKind::Warning => Outcome::Warned,
            NoticeKind::Nag => Outcome::Nagged,
            NoticeKind::HeadsUp | NoticeKind::Summary => Outcome::HeadsUp,
        };
        let until = self.overdue.map(|run| run.last.rings).filter(|rings| *rings != self.due);
        Entry { outcome, due: Some(self.due), missed: self.missed, until }
    }
}

impl Reminder {
    /// When something that falls at `at` is told, which is not before `now` and not in a pause.
    pub(super) fn told_at(&self, at: Instant, now: Instant) -> Option<Instant> {
        let at = self.past_the_pause(at)?;
        if at >= now { Some(at) } else { self.past_the_pause(now) }
    }

    /// When the waiting occurrence stops nagging. Past halfway, a dose is nearer to the next than to its own time.
    fn nags_end(&self, waiting: &Waiting) -> Option<Instant> {
        let (rang, successor) = (waiting.ring.rings, self.successor(&waiting.ring)?);
        Some(if self.schedule.is_rare() { successor } else { rang + (successor - rang) / 2 })
    }

    fn next_nag(&self, now: Instant) -> Option<Instant> {
        let nag = self.details.nag?;
        let waiting = self.waiting()?;
        let has_nagged_enough = self.details.nag_limit.is_some_and(|limit| waiting.nags >= limit);
        if has_nagged_enough || waiting.snoozed_until.is_some() {
            return None;
        }
        let mut at = self.at(nag.after(waiting.told_at, &self.zone)?).max(now);
        if let Some(pause) = self.pause_at(at) {
            at = pause.until?;
        }
        if self.nags_end(&waiting).is_some_and(|end| at >= end) {
            return None;
        }
        Some(at)
    }

    pub fn is_nagging(&self, now: Instant) -> bool {
        self.next_nag(now).is_some() && self.state(now) == State::Active
    }

    /// When the user is next told anything.
    pub fn next_notice(&self, now: Instant) -> Option<Instant> {
        let warning = self.next_warnings(now).into_iter().map(|(at, _)| at).min();
        [self.next(), warning, self.next_nag(now), self.heads_up_at(now)].into_iter().flatten().min()
    }

    /// The first time at which a tick has something to do. The store indexes it.
    pub fn wake_at(&self) -> Option<Instant> {
        let now = self.outlook.derived_at;
        // Once a postponed occurrence is due, the warnings of those after it are looked for.
        let postponed = self.outlook.snoozes.iter().map(|snooze| snooze.due).find(|due| *due > now);
        [self.next_notice(now), self.outlook.changes_at, postponed].into_iter().flatten().min()
    }

    /// What to tell the user now, in one notification however much has piled up: the latest occurrence that is due, and
    /// one warning for each coming occurrence that is owed any.
    pub fn notices(&self, now: Instant) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(run) = self.overdue(now) {
            let kind = if run.last.cause == Cause::Due { NoticeKind::Due } else { NoticeKind::Snoozed };
            notices.push(Notice { overdue: Some(run), missed: run.missed, ..Notice::new(kind, run.last.due) });
        }
        for due in self.warnings_owed(now) {
            notices.push(Notice::new(NoticeKind::Warning, due));
        }
        let is_owed = |absence: &Absence| self.told_at(absence.at, now).is_some_and(|at| at <= now);
        if let Some(absence) = self.absences(now, now).into_iter().rfind(is_owed) {
            if notices.is_empty() {
                notices.push(Notice::new(NoticeKind::HeadsUp, absence.at));
            }
            notices[0].absence = Some(absence);
        }
        if let Some(waiting) = self.waiting()
            && notices.is_empty()
            && self.next_nag(now) == Some(now)
        {
            notices.push(Notice::new(NoticeKind::Nag, waiting.due));
        }
        notices
    }

    /// Whether a notification shown at some time is still the news: its occurrence is not answered, put off or
    /// replaced, and the user has not been told of it since.
    pub fn still_stands(&self, kind: NoticeKind, due: Instant, shown_at: Instant, now: Instant) -> bool {
        if matches!(self.state(now), State::Paused | State::Stopped) {
            return false;
        }
        match kind {
            NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => self.waiting().is_some_and(|waiting| {
                waiting.due == due && waiting.told_at <= shown_at && waiting.snoozed_until.is_none()
            }),
            NoticeKind::Warning => {
                let is_repeated = self.delivery.warning.is_some_and(|last| last.due == due && last.told_at > shown_at);
                let ring = self.announced(due).filter(|ring| self.warning_snoozed_until(ring).is_none());
                ring.is_some() && !is_repeated && !self.details.warn.is_empty()
            }
            NoticeKind::HeadsUp if self.waiting().is_none_or(|waiting| waiting.due != due) => {
                self.lacking_at(due).is_some() && self.last_turn(now).is_none_or(|last| self.at(last) < due)
            }
            NoticeKind::Summary if self.awaits_a_date(now) => true,
            NoticeKind::HeadsUp | NoticeKind::Summary => {
                self.waiting().is_some_and(|waiting| waiting.due == due && waiting.snoozed_until.is_none())
            }
        }
    }

    /// Moves on from the notices that a channel accepted.
    pub fn delivered(&mut self, notices: &[Notice], now: Instant) {
        // Any notification also stands for a nag that is due with it.
        if let Some(waiting) = self.waiting().filter(|_| self.next_nag(now) == Some(now)) {
            self.note_shown(&waiting.ring, waiting.nags.saturating_add(1), now);
        }
        // Going backwards leaves the soonest occurrence as the one that was warned of.
        for notice in notices.iter().rev() {
            if let Some(run) = notice.overdue {
                self.note_shown(&run.last, 0, now);
            }
            if notice.kind == NoticeKind::Warning {
                self.delivery.warning = Some(Warning { due: notice.due, told_at: now });
            }
            if notice.overdue.is_some() || notice.kind == NoticeKind::Warning {
                self.forgo_warnings(now);
            }
            if let Some(absence) = notice.absence {
                self.delivery.heads_up_through = self.moment_at(now);
                if matches!(absence.lacking, Lacking::Day { .. }) {
                    self.delivery.missing_day = Some(self.moment_at(absence.at));
                }
            }
        }
        self.settle(now);
    }
}
