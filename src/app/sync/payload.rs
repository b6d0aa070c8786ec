//! The `X-NUDJ` property, in which a task holds a whole reminder: a version, a dot, and then base64url, which no server
//! has been seen to alter. From version 2 on, that is of deflated JSON.

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use super::released::PayloadV1;
use crate::app::backup::WrittenSchedule;
use crate::base::problem::{Problem, fail};
use crate::ical::Snapshot;
use crate::reminder::{Answer, Delivery, Details, Gap, Ledger, Origin, Parts, Reminder, Timing, Versions};
use crate::system::context::Context;
use crate::zone::Instant;

const VERSION: u32 = 2;

/// DAVx5 drops an unknown property of more than 25,000 characters.
const MOST_CHARACTERS: usize = 20_000;

/// This is far more answers than can fit. It keeps a long ledger from being deflated whole just to be cut.
const MOST_ANSWERS: usize = 1500;

const MOST_INFLATED_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct Payload {
    /// It has no id, and nothing of it counts as shown, since neither is synced.
    pub reminder: Reminder,
    /// The task's standard properties as they were written with it, so that any machine can tell what another program has changed.
    pub snapshot: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct WrittenPayload {
    origin: Origin,
    details: Details,
    schedule: WrittenSchedule,
    timing: Timing,
    versions: Versions,
    counter: i64,
    answers: Vec<Answer>,
    /// The time of the latest answer that is left out.
    complete_since: Option<Instant>,
    snapshot: Snapshot,
}

impl Payload {
    /// Reads a payload of any version. One that another program has mangled gives `None`, as if it were stripped.
    pub(super) fn read(text: &str, context: &Context) -> Result<Option<Self>, Problem> {
        let (version, encoded) = text.split_once('.').unwrap_or_default();
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default();
        match version.parse() {
            Ok(1) => Self::read_version_1(&bytes, context),
            Ok(version) if version > VERSION => Err(fail("it was written by a newer nudj").hint("upgrade nudj")),
            Ok(2..) => Self::read_deflated(&bytes, context),
            _ => Ok(None),
        }
    }

    fn read_version_1(json: &[u8], context: &Context) -> Result<Option<Self>, Problem> {
        let Ok(PayloadV1 { origin, version, snapshot }) = serde_json::from_slice(json) else { return Ok(None) };
        let written_at = snapshot.stamped_at.unwrap_or(origin.created_at);
        Ok(Some(Self { reminder: version.shared.restore(origin, written_at, context)?, snapshot }))
    }

    fn read_deflated(deflated: &[u8], context: &Context) -> Result<Option<Self>, Problem> {
        let json =
            miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MOST_INFLATED_BYTES).unwrap_or_default();
        let Ok(written) = serde_json::from_slice::<WrittenPayload>(&json) else { return Ok(None) };
        let WrittenPayload { origin, details, timing, versions, snapshot, .. } = written;
        let (schedule, zone) = written.schedule.restore(context)?;
        let mut ledger = Ledger::new(Vec::new(), written.counter, None);
        for answer in written.answers {
            ledger.insert(answer);
        }
        let mut delivery = Delivery::new(schedule.moment_at(context.now(), &zone), context.now());
        if let Some(to) = written.complete_since {
            delivery.gaps.push(Gap { from: origin.created_at, to });
        }
        details.check()?;
        let reminder =
            Reminder::restore(Parts { origin, details, schedule, timing, versions, ledger, delivery }, zone)?;
        Ok(Some(Self { reminder, snapshot }))
    }

    /// Whether release 0.2 wrote it.
    pub(super) fn is_version_1(text: &str) -> bool {
        text.starts_with("1.")
    }

    /// The text with every answer, however long that is. It is for a `TaskLink`, which stays on this machine.
    pub(super) fn whole_text(&self) -> Result<String> {
        write(&self.reminder, &self.snapshot, self.reminder.ledger().answers().to_vec(), self.reminder.complete_since())
    }
}

/// A reminder's payload. It has the answers that can still matter, and as many of the latest others as fit.
pub(super) fn text_of(reminder: &Reminder, snapshot: &Snapshot) -> Result<String> {
    let needed = reminder.short_ledger();
    let (needed, mut others): (Vec<Answer>, Vec<Answer>) =
        reminder.ledger().answers().iter().cloned().partition(|answer| needed.get(answer.serial).is_some());
    others.sort_by_key(|answer| std::cmp::Reverse(answer.at));
    let mut count = others.len().min(MOST_ANSWERS);
    loop {
        let complete_since = others.get(count).map(|left_out| left_out.at).max(reminder.complete_since());
        let mut answers = [&needed, &others[..count]].concat();
        answers.sort_by_key(|answer| answer.serial);
        let text = write(reminder, snapshot, answers, complete_since)?;
        if text.len() <= MOST_CHARACTERS || count == 0 {
            return Ok(text);
        }
        // Cut in proportion to the excess, and by at least a twentieth, so that few tries are needed.
        count = (count * MOST_CHARACTERS / text.len()).min(count * 19 / 20);
    }
}

fn write(
    reminder: &Reminder,
    snapshot: &Snapshot,
    answers: Vec<Answer>,
    complete_since: Option<Instant>,
) -> Result<String> {
    let written = WrittenPayload {
        origin: reminder.origin.clone(),
        details: reminder.details.clone(),
        schedule: reminder.schedule_as_set().clone().into(),
        timing: *reminder.timing(),
        versions: reminder.versions().clone(),
        counter: reminder.ledger().counter,
        answers,
        complete_since,
        snapshot: snapshot.clone(),
    };
    let deflated = miniz_oxide::deflate::compress_to_vec(&serde_json::to_vec(&written)?, 6);
    Ok(format!("{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(deflated)))
}
