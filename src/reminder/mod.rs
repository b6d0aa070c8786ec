//! Reminders, their states and how those change. Pure: `now` is passed in.

mod actions;
mod details;
mod history;
mod notice;
mod skip;
mod via;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use actions::Acted;
pub use details::{Details, MAX_MESSAGE_BYTES, MAX_NOTE_BYTES, MAX_TAG_BYTES, MAX_TAGS, MAX_WARNINGS};
pub use history::{Entry, Outcome};
pub use notice::{Kind, MAX_MISSED, Notice};
pub use via::Via;

use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Occurrence, Repeat, Schedule, in_range};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// Small, permanent and never reused. The store gives it; until then it is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReminderId(pub i64);

impl fmt::Display for ReminderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ReminderId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let id = text.strip_prefix('#').unwrap_or(text).parse().map(Self);
        id.map_err(|_| refuse("an id is a number; `nudj list` shows them"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reminder {
    pub id: ReminderId,
    /// Identifies it across stores and calendar files.
    pub uid: String,
    /// A digest of the calendar item that it was imported from.
    pub source: Option<String>,
    pub created_at: Instant,
    pub details: Details,
    pub schedule: Schedule,
    pub progress: Progress,
    /// Counts the writes, so that a tick can tell that it was changed during a send.
    #[serde(skip)]
    pub revision: i64,
    /// The schedule's zone as it is now.
    #[serde(skip)]
    pub zone: Zone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Paused,
    Stopped,
    Finished,
}

serde_plain::derive_display_from_serialize!(State);
serde_plain::derive_fromstr_from_deserialize!(State);

/// How far a reminder has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    pub state: State,
    /// The one pending occurrence. A snooze or a pause leaves it as it is until they end.
    pub next: Option<Moment>,
    /// The latest occurrence that has had its turn.
    pub last: Option<Moment>,
    pub waiting: Option<Waiting>,
    /// Postpones what is waiting, or else the pending occurrence.
    pub snoozed_until: Option<Moment>,
    pub paused_until: Option<Moment>,
    /// In the order in which they were made.
    pub skips: Vec<Skipped>,
    /// Warnings up to this time are not given.
    pub warned_at: Instant,
    pub retry: Option<Retry>,
    /// The latest clock reading under which it changed.
    pub changed_at: Instant,
}

/// An occurrence that fired and is not done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    pub due: Instant,
    /// When the user was last told of it.
    pub told_at: Instant,
}

/// The occurrences from `first` through `last` do not fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub first: Moment,
    pub last: Moment,
}

/// The delay after sends that timed out and may have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retry {
    pub at: Instant,
    pub attempts: u32,
}

impl Reminder {
    pub fn new(uid: String, details: Details, schedule: Schedule, zone: Zone, first: Moment, now: Instant) -> Self {
        let progress = Progress {
            state: State::Active,
            next: Some(first),
            last: None,
            waiting: None,
            snoozed_until: None,
            paused_until: None,
            skips: Vec::new(),
            warned_at: now,
            retry: None,
            changed_at: now,
        };
        let id = ReminderId::default();
        Self { id, uid, source: None, created_at: now, details, schedule, progress, revision: 0, zone }
    }

    /// Checks what the types do not, for a reminder that comes from a file.
    pub fn check(&self) -> Result<(), Problem> {
        self.details.check()?;
        let Progress { state, next, waiting, snoozed_until, paused_until, warned_at, retry, changed_at, .. } =
            self.progress;
        let fits_state = match state {
            State::Active | State::Paused => next.is_some() || waiting.is_some(),
            State::Stopped | State::Finished => next.is_none() && snoozed_until.is_none(),
        };
        let mut instants = [self.created_at, warned_at, changed_at]
            .into_iter()
            .chain(waiting.into_iter().flat_map(|waiting| [waiting.due, waiting.told_at]))
            .chain(retry.map(|retry| retry.at));
        let is_sound = fits_state
            && (paused_until.is_none() || state == State::Paused)
            && instants.all(|at| in_range(&at))
            && self.schedule.is_in_range();
        if is_sound { Ok(()) } else { Err(refuse(format!("its times do not fit its state, {state}"))) }
    }

    fn instant(&self, moment: Option<Moment>) -> Option<Instant> {
        moment.map(|moment| moment.instant(&self.zone))
    }

    pub fn pending(&self) -> Option<Occurrence> {
        self.progress.next.map(|moment| moment.resolve(&self.zone))
    }

    pub fn snoozed_until(&self) -> Option<Instant> {
        self.instant(self.progress.snoozed_until)
    }

    pub fn paused_until(&self) -> Option<Instant> {
        self.instant(self.progress.paused_until)
    }

    fn repeats_after_done(&self) -> bool {
        matches!(self.schedule.repeat, Repeat::AfterDone(_))
    }

    /// The schedule's occurrences later than an instant, without the skipped ones.
    pub fn calendar(&self, after: Instant) -> impl Iterator<Item = Occurrence> {
        let zone = &self.zone;
        let skips: Vec<_> =
            self.progress.skips.iter().map(|skip| skip.first.instant(zone)..=skip.last.instant(zone)).collect();
        self.schedule.after(after, zone).filter(move |next| !skips.iter().any(|skip| skip.contains(&next.at)))
    }

    /// The first occurrence later than both now and the last one to have had its turn (calendar rule 2).
    fn first_after(&self, now: Instant) -> Option<Moment> {
        let after = self.instant(self.progress.last).map_or(now, |last| last.max(now));
        self.calendar(after).next().map(|next| next.moment)
    }

    /// The time at which it will next fire, and the instant after which its calendar then goes on.
    pub fn outlook(&self, now: Instant) -> (Option<Instant>, Option<Instant>) {
        let resumes = self.paused_until();
        if self.progress.state != State::Active && resumes.is_none() {
            return (None, None);
        }
        let pending = self.pending().map(|pending| pending.at);
        let Some(head) = self.snoozed_until().or(pending) else { return (None, None) };
        let after = pending.map(|pending| head.max(now).max(pending - SECOND));
        match resumes.filter(|resumes| head < *resumes) {
            Some(resumes) if self.schedule.is_series() => (None, after.map(|after| after.max(resumes - SECOND))),
            Some(resumes) => (Some(resumes), None),
            None => (Some(head), after),
        }
    }

    /// The times at which it will really fire from `from` on, through its skips, snooze and pause.
    pub fn forecast(&self, now: Instant, from: Instant) -> impl Iterator<Item = Instant> {
        let (head, after) = self.outlook(now);
        let rest = after.into_iter().flat_map(move |after| self.calendar(after.max(from - SECOND)));
        head.filter(|head| *head >= from).into_iter().chain(rest.map(|next| next.at))
    }

    /// The whole forecast, starting with what is overdue.
    pub fn upcoming(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.forecast(now, self.next(now).unwrap_or(now))
    }

    /// When it will next fire, which is in the past if it is overdue.
    pub fn next(&self, now: Instant) -> Option<Instant> {
        match self.outlook(now) {
            (None, Some(after)) => self.calendar(after).next().map(|next| next.at),
            (head, _) => head,
        }
    }

    pub fn is_nagging(&self) -> bool {
        let Progress { state, waiting, snoozed_until, .. } = self.progress;
        self.details.nag.is_some() && state == State::Active && waiting.is_some() && snoozed_until.is_none()
    }

    /// Whether it is nagging, or fired in the last day and is neither done nor put off.
    pub fn wants_attention(&self, now: Instant) -> bool {
        let Progress { state, waiting, snoozed_until, .. } = self.progress;
        let is_fresh = waiting.is_some_and(|waiting| now - waiting.told_at < DAY || self.repeats_after_done());
        self.is_nagging() || is_fresh && snoozed_until.is_none() && state != State::Paused
    }

    /// Ends a pause whose time is up.
    pub fn catch_up(&mut self, now: Instant) {
        if let Some(end) = self.paused_until().filter(|end| *end <= now) {
            self.end_pause(end - SECOND);
            self.settle(now);
        }
    }

    /// A series drops what fell due up to `through`; a one-off keeps it.
    fn end_pause(&mut self, through: Instant) {
        (self.progress.state, self.progress.paused_until) = (State::Active, None);
        if !self.schedule.is_series() {
            return;
        }
        self.progress.warned_at = self.progress.warned_at.max(through);
        let snooze_ended = self.snoozed_until().map(|until| until <= through);
        if snooze_ended == Some(true) {
            self.progress.snoozed_until = None;
        }
        if snooze_ended != Some(false) && self.pending().is_some_and(|pending| pending.at <= through) {
            self.progress.waiting = None;
            self.progress.next = self.first_after(through);
        }
    }

    /// Brings the state into line after a change: it is finished exactly when nothing is left.
    fn settle(&mut self, now: Instant) {
        let holds_on = self.details.nag.is_some() || self.repeats_after_done();
        let (progress, zone) = (&mut self.progress, &self.zone);
        let has_more =
            progress.next.is_some() || progress.snoozed_until.is_some() || holds_on && progress.waiting.is_some();
        progress.state = match progress.state {
            State::Stopped => State::Stopped,
            _ if !has_more => State::Finished,
            State::Paused => State::Paused,
            State::Active | State::Finished => State::Active,
        };
        if progress.state != State::Paused {
            progress.paused_until = None;
        }
        // A skip is kept while it still lies among the occurrences that a late tick would count as missed.
        let oldest = progress.next.map_or(now, |next| next.instant(zone).min(now));
        progress.skips.retain(|skip| skip.last.instant(zone) > oldest - DAY);
        progress.retry = None;
        progress.changed_at = progress.changed_at.max(now);
    }
}
