//! What a tick has to tell the user about a reminder, and what changes once it has.

use serde::{Deserialize, Serialize};

use super::timeline::Cause;
use super::{Aim, Entry, Fired, Life, Outcome, Reminder, Run, State, Turn, Warning};
use crate::schedule::{Absence, Lacking, Moment};
use crate::zone::{DAY, Instant, SECOND};

/// After a longer time switched off, an older heads-up is no news.
const OLDEST_HEADS_UP_DAYS: i32 = 366;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Due,
    Warning,
    Nag,
    Snoozed,
    HeadsUp,
}

serde_plain::derive_display_from_serialize!(Kind);
serde_plain::derive_fromstr_from_deserialize!(Kind);

impl Kind {
    /// The occurrence that a notification of this kind asks an answer for. A heads-up has none.
    pub fn aim(self, due: Instant) -> Option<Aim> {
        match self {
            Self::Due | Self::Nag | Self::Snoozed => Some(Aim::Fired(due)),
            Self::Warning => Some(Aim::Warned(due)),
            Self::HeadsUp => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notice {
    pub kind: Kind,
    pub due: Instant,
    /// A day or time that the series has passed over since the user was last told anything.
    pub lacking: Option<Lacking>,
    subject: Subject,
}

/// What a notice says, in a form that can be kept for a channel that is still owed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Telling {
    pub kind: Kind,
    pub due: Instant,
    pub missed: u32,
    /// The words of a heads-up.
    pub remark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Overdue(Run),
    Coming(Moment),
    Nothing,
}

impl Notice {
    fn new(kind: Kind, due: Instant, subject: Subject) -> Self {
        Self { kind, due, lacking: None, subject }
    }

    /// How many earlier occurrences passed unshown.
    pub fn missed(&self) -> u32 {
        if let Subject::Overdue(run) = self.subject { run.missed } else { 0 }
    }
}

impl Reminder {
    /// When something that falls at `at` is told, which is not before `now` and not in a pause.
    fn told_at(&self, at: Instant, now: Instant) -> Option<Instant> {
        let at = self.past_the_pause(at)?;
        if at >= now { Some(at) } else { self.past_the_pause(now) }
    }

    /// The occurrence that warnings are given for: the first that is to fire and is not due yet.
    pub(super) fn announced(&self, now: Instant) -> Option<Turn> {
        let has_warnings = !self.details.warn.is_empty() || self.progress.warning.is_some();
        has_warnings
            .then(|| self.turns(Some(now + SECOND)).find(|turn| turn.cause != Cause::Again && turn.due > now))?
    }

    /// Forgoes the warnings up to now, unless the same occurrence is announced as before a change.
    pub(super) fn keep_warnings_of(&mut self, before: Option<Turn>, now: Instant) {
        let name = |turn: Turn| turn.due;
        if self.announced(now).map(name) != before.map(name) {
            self.forgo_warnings(now);
        }
    }

    pub(super) fn forgo_warnings(&mut self, now: Instant) {
        self.progress.warned_through = self.moment_at(now);
    }

    /// The occurrence that the latest warning announced as due at this time, while it has not fired or been answered.
    pub(super) fn warned_turn(&self, due: Instant) -> Option<Turn> {
        let warning = self.progress.warning.filter(|warning| warning.due == due)?;
        let own_time = self.slot(warning.key).map_or(warning.key, |slot| slot.rings());
        let turn = self.turns_ignoring_pause(Some(self.at(own_time))).find(|turn| turn.cause != Cause::Again)?;
        (self.at(turn.key) == self.at(warning.key)).then_some(turn)
    }

    /// The latest warning, while its occurrence is still ahead.
    pub fn standing_warning(&self, now: Instant) -> Option<Warning> {
        self.progress.warning.filter(|warning| self.warned_turn(warning.due).is_some_and(|turn| turn.due > now))
    }

    /// The next warning: its time, and its occurrence.
    fn next_warning(&self, now: Instant) -> Option<(Instant, Turn)> {
        let turn = self.announced(now)?;
        let given = self.at(self.progress.warned_through);
        let leads = self.details.warn.iter().filter_map(|lead| lead.before(turn.due, &self.zone));
        let standing = self.standing_warning(now).filter(|warning| self.at(warning.key) == self.at(turn.key));
        let again = standing.and_then(|warning| warning.snoozed_until).map(|until| self.at(until));
        let times = leads.filter(|at| *at > given).chain(again).filter_map(|at| self.told_at(at, now));
        Some((times.filter(|at| *at < turn.due).min()?, turn))
    }

    /// When the waiting occurrence stops nagging: when the series would have fired again, were it endless.
    fn nags_end(&self, fired: &Fired) -> Option<Instant> {
        let endless = self.schedule.unbounded()?;
        endless.after(self.at(fired.rang), &self.zone).next().map(|next| next.at)
    }

    fn next_nag(&self, now: Instant) -> Option<Instant> {
        let (nag, fired) = (self.details.nag?, self.waiting()?);
        let has_nagged_enough = self.details.nag_limit.is_some_and(|limit| fired.nags >= limit);
        if has_nagged_enough || self.snoozed_until().is_some() && fired.snoozed_until.is_some() {
            return None;
        }
        let mut at = self.at(nag.after(fired.told_at, &self.zone)?).max(now);
        if let Some(paused) = self.paused_time().filter(|paused| paused.contains(&at)) {
            at = paused.end().checked_add_signed(SECOND)?;
        }
        self.nags_end(&fired).is_none_or(|end| at < end).then_some(at)
    }

    pub fn is_nagging(&self, now: Instant) -> bool {
        self.next_nag(now).is_some() && self.state(now) == State::Active
    }

    /// The missing days and times up to an instant that the user has not been told of, and has not skipped.
    fn absences(&self, through: Instant, now: Instant) -> Vec<Absence> {
        let is_running = matches!(self.progress.life, Life::Running { .. }) && self.progress.open_from.is_some();
        let after = self.at(self.progress.heads_up_through).max(now - DAY * OLDEST_HEADS_UP_DAYS);
        let mut absences = if is_running { self.schedule.absences(after, through, &self.zone) } else { Vec::new() };
        absences.retain(|absence| !self.holes().any(|hole| hole.contains(&absence.at)));
        absences
    }

    /// Only the time up to the next turn is searched, since every delivery searches again.
    pub(super) fn heads_up_at(&self, now: Instant) -> Option<Instant> {
        let end = || self.schedule.series().iter().filter_map(|series| series.until(&self.zone)).max();
        let through = self.next().or_else(end)?.min(now + DAY * (OLDEST_HEADS_UP_DAYS * 30));
        self.absences(through, now).into_iter().find_map(|absence| self.told_at(absence.at, now))
    }

    /// When the user is next told anything.
    pub fn next_notice(&self, now: Instant) -> Option<Instant> {
        let warning = self.next_warning(now).map(|(at, _)| at);
        [self.next(), warning, self.next_nag(now), self.heads_up_at(now)].into_iter().flatten().min()
    }

    /// The first time at which a tick has something to do. The store indexes it.
    pub fn wake_at(&self) -> Option<Instant> {
        let now = self.progress.changed_at;
        // Once a postponed occurrence is due, the warnings are for the one after it.
        let handover = self.announced(now).map(|turn| turn.due);
        // A pause may have passed over all that was left.
        let pause_end = self.pause_ahead(now).and_then(|(_, until)| until);
        [self.next_notice(now), self.closes_at(), handover, pause_end].into_iter().flatten().min()
    }

    /// What to tell the user now, in one notification however much has piled up. It is two notices only when a snooze
    /// ends and a later occurrence has a warning.
    pub fn notices(&self, now: Instant) -> Vec<Notice> {
        let mut notices = Vec::new();
        let overdue = self.overdue(now);
        if let Some(run) = overdue {
            let kind = if run.last.cause == Cause::Due { Kind::Due } else { Kind::Snoozed };
            notices.push(Notice::new(kind, run.last.due, Subject::Overdue(run)));
        }
        if overdue.is_none_or(|run| run.last.rings > run.last.due)
            && let Some((_, turn)) = self.next_warning(now).filter(|(at, _)| *at <= now)
        {
            notices.push(Notice::new(Kind::Warning, turn.due, Subject::Coming(turn.key)));
        }
        let is_ripe = |absence: &Absence| self.told_at(absence.at, now).is_some_and(|at| at <= now);
        if let Some(absence) = self.absences(now, now).into_iter().rfind(is_ripe) {
            if notices.is_empty() {
                notices.push(Notice::new(Kind::HeadsUp, absence.at, Subject::Nothing));
            }
            notices[0].lacking = Some(absence.lacking);
        }
        if let Some(fired) = self.waiting().filter(|_| notices.is_empty() && self.next_nag(now) == Some(now)) {
            notices.push(Notice::new(Kind::Nag, fired.due, Subject::Nothing));
        }
        notices
    }

    /// Whether a notification shown at some time is still the news: its occurrence is not answered, put off or
    /// replaced, and the user has not been told of it since.
    pub fn still_stands(&self, kind: Kind, due: Instant, shown_at: Instant, now: Instant) -> bool {
        if matches!(self.state(now), State::Paused | State::Stopped) {
            return false;
        }
        let is_current =
            |told_at: Instant, snoozed_until: Option<Moment>| told_at <= shown_at && snoozed_until.is_none();
        match kind {
            Kind::Due | Kind::Nag | Kind::Snoozed => {
                self.waiting().is_some_and(|fired| fired.due == due && is_current(fired.told_at, fired.snoozed_until))
            }
            Kind::Warning => {
                let is_due_then = self.warned_turn(due).is_some_and(|turn| turn.due == due);
                is_due_then && self.progress.warning.is_some_and(|given| is_current(given.told_at, given.snoozed_until))
            }
            Kind::HeadsUp => self.progress.last.is_none_or(|last| self.at(last) < due) && self.absence_at(due),
        }
    }

    fn absence_at(&self, at: Instant) -> bool {
        !self.schedule.absences(at - SECOND, at, &self.zone).is_empty()
    }

    /// The history row for a notice that was accepted.
    pub fn record_of(&self, notice: &Notice, now: Instant) -> Entry {
        let outcome = match notice.kind {
            Kind::Due | Kind::Snoozed => Outcome::Fired,
            Kind::Warning => Outcome::Warned,
            Kind::Nag => Outcome::Nagged,
            Kind::HeadsUp => Outcome::HeadsUp,
        };
        let entry = self.entry(outcome, Some(notice.due), now);
        let Subject::Overdue(Run { first, last, missed }) = notice.subject else { return entry };
        let until = (last.rings != last.due).then_some(last.rings);
        Entry { missed, since: (first.unheld != last.rings).then_some(first.unheld), until, ..entry }
    }

    /// Moves on from the notices that a channel accepted.
    pub fn delivered(&mut self, notices: &[Notice], now: Instant) {
        // Any notification also stands for a nag that is due with it.
        if self.next_nag(now) == Some(now) {
            self.progress.set_waiting(self.waiting().map(|fired| Fired {
                told_at: now,
                nags: fired.nags.saturating_add(1),
                ..fired
            }));
        }
        for notice in notices {
            match notice.subject {
                Subject::Overdue(Run { last, .. }) => {
                    self.close_turn(&last);
                    let rang = self.moment_at(last.rings);
                    let fired =
                        Fired { key: last.key, due: last.due, rang, told_at: now, nags: 0, snoozed_until: None };
                    self.progress.set_waiting(Some(fired));
                    self.forgo_warnings(now);
                }
                Subject::Coming(key) => {
                    let again = self.standing_warning(now).and_then(|warning| warning.snoozed_until);
                    let snoozed_until = again.filter(|until| self.at(*until) > now);
                    self.progress.warning = Some(Warning { key, due: notice.due, told_at: now, snoozed_until });
                    self.forgo_warnings(now);
                }
                Subject::Nothing => {}
            }
            if notice.lacking.is_some() {
                self.progress.heads_up_through = self.moment_at(now);
            }
        }
        self.settle(now);
    }
}
