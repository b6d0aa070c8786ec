//! What a tick has to show about a reminder, and what changes once it has.

use serde::{Deserialize, Serialize};

use super::{Aim, Entry, Outcome, Overdue, Reminder, Ring, State, Waiting, Warning};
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
    pub(super) fn of_ring(ring: &Ring) -> Self {
        if ring.is_snooze() { Self::Snoozed } else { Self::Due }
    }

    /// The occurrence that an answer to a notification of this kind is for.
    pub fn aim(self, due: Instant) -> Aim {
        if self == Self::Warning { Aim::Warned(due) } else { Aim::Shown(due) }
    }
}

/// One thing to say about one reminder. A notification has one or more of these.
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
        let until = match self.overdue {
            Some(overdue) if overdue.last.rings != self.due => Some(overdue.last.rings),
            _ => None,
        };
        Entry { outcome, due: Some(self.due), missed: self.missed, until }
    }
}

impl Reminder {
    /// When a warning or a heads-up that falls at `at` is shown, which is neither before `now` nor in a pause. It is
    /// `None` if a pause drops it, or holds it with no end.
    pub(super) fn notice_time(&self, at: Instant, now: Instant) -> Option<Instant> {
        let at = self.past_the_pause(at)?;
        if at >= now { Some(at) } else { self.past_the_pause(now) }
    }

    /// When the waiting occurrence stops nagging. A frequent series stops halfway to the next occurrence, since a pill
    /// that is taken after that is nearer to the next one's time than to its own.
    fn nags_end(&self, waiting: &Waiting) -> Option<Instant> {
        let rang = waiting.ring.rings;
        let successor = self.successor(&waiting.ring)?;
        Some(if self.schedule.is_rare() { successor } else { rang + (successor - rang) / 2 })
    }

    fn next_nag(&self, now: Instant) -> Option<Instant> {
        let nag = self.details.nag?;
        let waiting = self.waiting()?;
        let has_nagged_enough = self.details.nag_limit.is_some_and(|limit| waiting.nags >= limit);
        if has_nagged_enough || waiting.snoozed_until.is_some() {
            return None;
        }
        let mut at = self.at(nag.after(waiting.shown_at, &self.zone)?).max(now);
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

    /// When the next notice of any kind is shown.
    pub fn next_notice(&self, now: Instant) -> Option<Instant> {
        let warning = self.next_warnings(now).into_iter().map(|(at, _)| at).min();
        [self.next(), warning, self.next_nag(now), self.heads_up_at(now)].into_iter().flatten().min()
    }

    /// The first time at which a tick has something to do. The store indexes it.
    pub fn wake_at(&self) -> Option<Instant> {
        let now = self.derived.derived_at;
        // Once a postponed occurrence is due, the warnings of those after it are looked for.
        let postponed = self.derived.snoozes.iter().map(|snooze| snooze.due).find(|due| *due > now);
        [self.next_notice(now), self.derived.effects.changes_at, postponed].into_iter().flatten().min()
    }

    /// What to show now, in one notification however much has piled up: the latest occurrence that is due, and one
    /// warning for each coming occurrence that has any overdue. A heads-up goes along with the first of those, and a
    /// nag is given only if there is nothing else.
    pub fn notices(&self, now: Instant) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(overdue) = self.overdue(now) {
            let notice = Notice::new(NoticeKind::of_ring(&overdue.last), overdue.last.due);
            notices.push(Notice { overdue: Some(overdue), missed: overdue.missed, ..notice });
        }
        for due in self.overdue_warnings(now) {
            notices.push(Notice::new(NoticeKind::Warning, due));
        }
        if let Some(absence) = self.overdue_heads_up(now) {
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

    /// The latest missing day or time whose heads-up the next tick would give.
    fn overdue_heads_up(&self, now: Instant) -> Option<Absence> {
        let mut absences = self.absences(now, now).into_iter();
        absences.rfind(|absence| self.notice_time(absence.at, now).is_some_and(|at| at <= now))
    }

    /// Whether a notice that was shown at some time is still up to date: its occurrence is not answered, put off or
    /// replaced, and has not been shown again since.
    pub fn still_stands(&self, kind: NoticeKind, due: Instant, shown_at: Instant, now: Instant) -> bool {
        if matches!(self.state(now), State::Paused | State::Stopped) {
            return false;
        }
        let waiting = self.waiting().filter(|waiting| waiting.due == due);
        match (kind, waiting) {
            (NoticeKind::Warning, _) => self.warning_still_stands(due, shown_at),
            (NoticeKind::Summary, _) if self.awaits_a_date(now) => true,
            (NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed, Some(waiting)) => {
                waiting.shown_at <= shown_at && waiting.snoozed_until.is_none()
            }
            (NoticeKind::HeadsUp | NoticeKind::Summary, Some(waiting)) => waiting.snoozed_until.is_none(),
            // A heads-up that does not wait for an answer stands until the next occurrence.
            (NoticeKind::HeadsUp, None) => {
                self.lacking_at(due).is_some() && self.last_occurrence(now).is_none_or(|last| self.at(last) < due)
            }
            (NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed | NoticeKind::Summary, None) => false,
        }
    }

    fn warning_still_stands(&self, due: Instant, shown_at: Instant) -> bool {
        let Some(ring) = self.announced(due) else { return false };
        let is_repeated = self.delivery.warning.is_some_and(|last| last.due == due && last.shown_at > shown_at);
        !is_repeated && self.warning_snoozed_until(&ring).is_none() && !self.details.warn.is_empty()
    }

    /// Records in the delivery that a channel has accepted these notices, so that they are not given again.
    pub fn delivered(&mut self, notices: &[Notice], now: Instant) {
        // Any notification also stands for a nag that is due with it.
        if let Some(waiting) = self.waiting()
            && self.next_nag(now) == Some(now)
        {
            self.note_shown(&waiting.ring, waiting.nags.saturating_add(1), now);
        }
        // Going backwards leaves the soonest occurrence as the one that was warned of.
        for notice in notices.iter().rev() {
            if let Some(overdue) = notice.overdue {
                self.note_shown(&overdue.last, 0, now);
            }
            if notice.kind == NoticeKind::Warning {
                self.delivery.warning = Some(Warning { due: notice.due, shown_at: now });
            }
            if notice.overdue.is_some() || notice.kind == NoticeKind::Warning {
                self.drop_past_warnings(now);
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
