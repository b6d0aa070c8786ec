//! The synced part of a reminder, written with the parts of backup version 2.

use serde::{Deserialize, Serialize};

use super::common::{Entry, Skipped};
use super::v2::{Details, Pause, Slot};
use super::v2_schedule::Schedule;
use crate::base::problem::{Problem, refuse};
use crate::reminder::{self, Origin, Position, Shared, Standing};
use crate::schedule::{Moment, in_range};
use crate::system::context::Context;
use crate::zone::Instant;

#[derive(Clone, Serialize, Deserialize)]
pub struct WrittenOrigin {
    uid: String,
    source: Option<String>,
    is_event: bool,
    created_at: Instant,
}

#[derive(Serialize, Deserialize)]
pub struct WrittenShared {
    details: Details,
    schedule: Schedule,
    #[serde(with = "WrittenStanding")]
    standing: Standing,
    pause: Option<Pause>,
    skips: Vec<Skipped>,
    marks: Vec<Slot>,
    last_done: Option<Instant>,
    log: Vec<Entry>,
    #[serde(with = "WrittenPosition")]
    position: Position,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Standing", rename_all = "lowercase")]
enum WrittenStanding {
    Running,
    Stopped,
    Ended,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Position")]
struct WrittenPosition {
    opens: Option<Moment>,
    waiting: Option<Moment>,
    heads_up_through: Option<Moment>,
}

fn out_of_range() -> Problem {
    refuse("a time is out of range, or the schedule is an impossible one")
}

impl From<&Origin> for WrittenOrigin {
    fn from(own: &Origin) -> Self {
        let Origin { uid, source, is_event, created_at } = own.clone();
        Self { uid, source, is_event, created_at }
    }
}

impl WrittenOrigin {
    pub fn restore(self) -> Result<Origin, Problem> {
        let Self { uid, source, is_event, created_at } = self;
        in_range(&created_at).then_some(Origin { uid, source, is_event, created_at }).ok_or_else(out_of_range)
    }
}

impl From<&Shared> for WrittenShared {
    fn from(own: &Shared) -> Self {
        Self {
            details: own.details.clone().into(),
            schedule: own.schedule.clone().into(),
            standing: own.standing,
            pause: own.pause.map(Into::into),
            skips: own.skips.iter().map(Into::into).collect(),
            marks: own.marks.values().map(Into::into).collect(),
            last_done: own.last_done,
            log: own.log.iter().copied().map(Into::into).collect(),
            position: own.position,
        }
    }
}

impl WrittenShared {
    pub fn restore(self, context: &Context) -> Result<Shared, Problem> {
        let (schedule, zone) = self.schedule.restore(context)?;
        let marks = self.marks.into_iter().map(|mark| mark.restore().map(|mark| (mark.key, mark)));
        let shared = Shared {
            details: self.details.into(),
            schedule,
            zone,
            standing: self.standing,
            pause: self.pause.map(Into::into),
            skips: self.skips.into_iter().map(Into::into).collect(),
            marks: marks.collect::<Result<_, _>>()?,
            last_done: self.last_done,
            log: self.log.into_iter().map(Into::into).collect(),
            position: self.position,
        };
        let times = |row: &reminder::Entry| [Some(row.at), row.due, row.since, row.until];
        let is_in_range = shared.log.iter().flat_map(times).chain([shared.last_done]).flatten().all(|at| in_range(&at));
        (is_in_range && shared.schedule.is_sound()).then_some(shared).ok_or_else(out_of_range)
    }
}
