//! Reminders in backup version 2, the one that is written.

use serde::{Deserialize, Serialize};

use super::common::Skipped;
use super::v2_schedule::Schedule;
use crate::base::problem::{Problem, refuse};
use crate::reminder::{self, Delay, Life, Origin, ReminderId, Via, Why};
use crate::schedule::{Moment, Span};
use crate::system::context::Context;
use crate::zone::Instant;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reminder {
    pub id: ReminderId,
    uid: String,
    source: Option<String>,
    is_event: bool,
    created_at: Instant,
    details: Details,
    schedule: Schedule,
    progress: Progress,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Progress {
    state: State,
    waiting: Option<Waiting>,
    pause: Option<Pause>,
    open_from: Option<Moment>,
    last: Option<Moment>,
    skips: Vec<Skipped>,
    slots: Vec<Slot>,
    warned_through: Moment,
    warning: Option<Warning>,
    heads_up_through: Moment,
    last_done: Option<Instant>,
    changed_at: Instant,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Running,
    Stopped,
    Finished,
}

/// Declares a part of the file whose fields are those of one of the reminder's own, with the conversions.
macro_rules! part {
    ($name:ident = $own:ident { $($field:ident: $type:ty),+ }) => {
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name { $($field: $type),+ }

        impl From<reminder::$own> for $name {
            fn from(own: reminder::$own) -> Self {
                Self { $($field: own.$field),+ }
            }
        }

        impl From<$name> for reminder::$own {
            fn from(part: $name) -> Self {
                Self { $($field: part.$field),+ }
            }
        }
    };
}

part!(Details = Details {
    message: String, note: Option<String>, tags: Vec<String>, urgent: bool, warn: Vec<Span>, nag: Option<Span>,
    nag_limit: Option<u32>, via: Vec<Via>
});
part!(Waiting = Fired {
    key: Moment, due: Instant, rang: Moment, told_at: Instant, nags: u32, snoozed_until: Option<Moment>
});
part!(Pause = Pause { from: Option<Moment>, until: Option<Moment> });
part!(Warning = Warning { key: Moment, due: Instant, told_at: Instant, snoozed_until: Option<Moment> });

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    key: Moment,
    due: Moment,
    snoozed_until: Option<Moment>,
    held_until: Option<Moment>,
    missed: u32,
    fate: Fate,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fate {
    Open,
    Passed,
    Done,
    Skipped,
}

impl From<&reminder::Slot> for Slot {
    fn from(&reminder::Slot { key, due, delay, missed, fate }: &reminder::Slot) -> Self {
        let (snoozed_until, held_until) = match delay {
            None => (None, None),
            Some(Delay::Snoozed(until)) => (Some(until), None),
            Some(Delay::Held(until)) => (None, Some(until)),
        };
        let fate = match fate {
            reminder::Fate::Open => Fate::Open,
            reminder::Fate::Passed => Fate::Passed,
            reminder::Fate::Done => Fate::Done,
            reminder::Fate::Skipped => Fate::Skipped,
        };
        Self { key, due, snoozed_until, held_until, missed, fate }
    }
}

impl Slot {
    pub fn restore(self) -> Result<reminder::Slot, Problem> {
        let delay = match (self.snoozed_until, self.held_until) {
            (Some(_), Some(_)) => return Err(refuse("an occurrence is both snoozed and held")),
            (snoozed, held) => snoozed.map(Delay::Snoozed).or(held.map(Delay::Held)),
        };
        let fate = match self.fate {
            Fate::Open => reminder::Fate::Open,
            Fate::Passed => reminder::Fate::Passed,
            Fate::Done => reminder::Fate::Done,
            Fate::Skipped => reminder::Fate::Skipped,
        };
        Ok(reminder::Slot { key: self.key, due: self.due, delay, missed: self.missed.min(reminder::MAX_MISSED), fate })
    }
}

impl From<&reminder::Progress> for Progress {
    fn from(own: &reminder::Progress) -> Self {
        Self {
            state: match own.life {
                Life::Running { .. } => State::Running,
                Life::Ended(Why::Stopped) => State::Stopped,
                Life::Ended(Why::Finished) => State::Finished,
            },
            waiting: own.waiting().map(Into::into),
            pause: own.pause().map(Into::into),
            open_from: own.open_from,
            last: own.last,
            skips: own.skips.iter().map(Into::into).collect(),
            slots: own.slots.iter().map(Into::into).collect(),
            warned_through: own.warned_through,
            warning: own.warning.map(Into::into),
            heads_up_through: own.heads_up_through,
            last_done: own.last_done,
            changed_at: own.changed_at,
        }
    }
}

impl Progress {
    fn restore(self) -> Result<reminder::Progress, Problem> {
        let life = match (self.state, self.waiting.map(Into::into), self.pause.map(Into::into)) {
            (State::Running, waiting, pause) => Life::Running { waiting, pause },
            (State::Stopped, None, None) => Life::Ended(Why::Stopped),
            (State::Finished, None, None) => Life::Ended(Why::Finished),
            _ => return Err(refuse("it has ended, but is also waiting or paused")),
        };
        Ok(reminder::Progress {
            life,
            open_from: self.open_from,
            last: self.last,
            skips: self.skips.into_iter().map(Into::into).collect(),
            slots: self.slots.into_iter().map(Slot::restore).collect::<Result<_, _>>()?,
            warned_through: self.warned_through,
            warning: self.warning.map(Into::into),
            heads_up_through: self.heads_up_through,
            last_done: self.last_done,
            changed_at: self.changed_at,
        })
    }
}

impl From<&reminder::Reminder> for Reminder {
    fn from(own: &reminder::Reminder) -> Self {
        let Origin { uid, source, is_event, created_at } = own.origin.clone();
        let schedule = own.schedule().clone().into();
        let (details, progress) = (own.details.clone().into(), own.progress().into());
        Self { id: own.id, uid, source, is_event, created_at, details, schedule, progress }
    }
}

impl Reminder {
    pub fn restore(self, context: &Context) -> Result<reminder::Reminder, Problem> {
        let Self { uid, source, is_event, created_at, .. } = self;
        let (schedule, zone) = self.schedule.restore(context)?;
        let origin = Origin { uid, source, is_event, created_at };
        reminder::Reminder::restore(origin, self.details.into(), schedule, zone, self.progress.restore()?)
    }
}
