//! The tasks and links that release 0.2 wrote. It merged states against the last sync, and had no versions or ledger.

use anyhow::Result;
use serde::Deserialize;

use super::link::{Link, ServerCopy};
use super::payload::Payload;
use crate::app::backup::{WrittenRow, WrittenSchedule};
use crate::base::problem::Problem;
use crate::base::text::fingerprint;
use crate::ical::{Snapshot, Task};
use crate::reminder::{Delivery, Details, Origin, Reminder, Serial};
use crate::schedule::{Moment, Setting};
use crate::store::released::{Fate, Notes, Pause, Progress, Skipped, Slot, State, Waiting};
use crate::system::context::Context;
use crate::zone::{Instant, Zone};

/// The counters of the changes since the last sync under that release. As then, the server's win.
pub const OUR_CHANGES: i64 = 1;
pub const THEIR_CHANGES: i64 = 2;

#[derive(Deserialize)]
struct OldPayload {
    origin: Origin,
    version: Version,
    face: Snapshot,
}

#[derive(Deserialize)]
struct OldLink {
    body: Option<String>,
    theirs: Version,
    seen: Shared,
    is_stale: bool,
}

#[derive(Deserialize)]
struct Version {
    shared: Shared,
    /// Empty for a task that no nudj had written.
    writes: Vec<String>,
}

#[derive(Deserialize)]
struct Shared {
    details: Details,
    schedule: WrittenSchedule,
    standing: State,
    pause: Option<Pause>,
    skips: Vec<Skipped>,
    /// An unanswered one is open, whether or not it had rung.
    marks: Vec<Slot>,
    last_done: Option<Instant>,
    log: Vec<WrittenRow>,
    position: Position,
}

/// How far the machine that wrote it had come.
#[derive(Deserialize)]
struct Position {
    opens: Option<Moment>,
    waiting: Option<Moment>,
    heads_up_through: Option<Moment>,
}

pub fn payload(json: &[u8], context: &Context) -> Result<Option<Payload>, Problem> {
    let Ok(OldPayload { origin, version, face }) = serde_json::from_slice(json) else { return Ok(None) };
    let written_at = face.stamped_at.unwrap_or(origin.created_at);
    Ok(Some(Payload { reminder: version.shared.restore(origin, written_at, context)?, face }))
}

pub fn link(text: &str, setting: &Setting, context: &Context) -> Result<Link> {
    let OldLink { body, theirs, seen, is_stale } = serde_json::from_str(text)?;
    let task = body.as_deref().map(|body| Task::read(body, setting)).transpose()?.flatten();
    let Some(task) = task else { return Ok(Link::unsent()) };
    let text = task.payload.as_deref().unwrap_or_default();
    let origin = match Payload::read(text, context)? {
        Some(payload) => payload.reminder.origin,
        None => Origin::new(task.uid.clone(), setting.now),
    };
    let written_at = task.face.stamped_at.unwrap_or(origin.created_at);
    let digest = if theirs.writes.is_empty() { None } else { Some(fingerprint(text.as_bytes())) };
    Ok(Link {
        theirs: Some(Payload {
            reminder: theirs.shared.restore(origin.clone(), written_at, context)?,
            face: task.face,
        }),
        copy: ServerCopy { body, digest, is_released: true, is_stale, known_edits: Vec::new() },
        released: Some(seen.restore(origin, written_at, context)?),
        has_gone_back: false,
    })
}

/// The answers that stood for the state of a reminder at one time, and no longer do. That release took back an answer,
/// a skip or a pause by leaving it out.
pub fn left_out(earlier: &Reminder, later: &Reminder) -> Vec<Serial> {
    let stands = |serial| later.ledger().in_force().any(|answer| answer.serial == serial);
    let states = earlier.ledger().in_force().filter(|answer| answer.entry.is_none());
    states.map(|answer| answer.serial).filter(|serial| !stands(*serial)).collect()
}

impl Shared {
    fn restore(mut self, origin: Origin, written_at: Instant, context: &Context) -> Result<Reminder, Problem> {
        let (schedule, zone) = self.schedule.restore(context)?;
        let Position { opens, waiting, heads_up_through } = self.position;
        let waiting = waiting.map(|key| take_waiting(key, &mut self.marks, &zone));
        let has_rung = |mark: &Slot| {
            let rings = mark.snoozed_until.or(mark.held_until).unwrap_or(mark.due).instant(&zone);
            schedule.is_series() && opens.is_none_or(|opens| rings < opens.instant(&zone))
        };
        for mark in self.marks.iter_mut().filter(|mark| mark.fate == Fate::Open && has_rung(mark)) {
            mark.fate = Fate::Passed;
        }
        let start = schedule.moment_at(written_at, &zone);
        let progress = Progress {
            state: self.standing,
            waiting,
            pause: self.pause,
            open_from: opens.filter(|_| self.standing != State::Finished),
            last: None,
            skips: self.skips,
            slots: self.marks,
            warned_through: start,
            warning: None,
            heads_up_through: heads_up_through.unwrap_or(start),
            last_done: self.last_done,
            changed_at: written_at,
        };
        self.details.check()?;
        let mut parts = progress.convert(origin, self.details, schedule, &zone);
        let mut notes = Notes::default();
        for row in self.log {
            if let Some(entry) = row.entry() {
                parts.ledger.insert(notes.answer(row.at, entry, &parts.details.message));
            }
        }
        parts.delivery = Delivery::new(parts.schedule.moment_at(context.now(), &zone), context.now());
        Reminder::restore(parts, zone)
    }
}

/// The snooze and the move of the waiting occurrence were among the marks.
fn take_waiting(key: Moment, marks: &mut [Slot], zone: &Zone) -> Waiting {
    let due = key.instant(zone);
    let mut waiting = Waiting { key, due, rang: key, told_at: due, nags: 0, snoozed_until: None };
    if let Some(mark) = marks.iter_mut().find(|mark| mark.key.instant(zone) == due && mark.fate == Fate::Open) {
        mark.fate = Fate::Passed;
        waiting.due = mark.due.instant(zone);
        waiting.snoozed_until = mark.snoozed_until;
    }
    waiting
}
