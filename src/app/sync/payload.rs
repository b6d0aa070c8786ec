//! The `X-NUDJ` property, in which a task holds a whole reminder: a version, a dot, and then base64url, which no server
//! has been seen to alter. In version 2 that is of deflated JSON.

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use super::released;
use crate::app::backup::WrittenSchedule;
use crate::base::problem::{Problem, fail};
use crate::ical::Snapshot;
use crate::reminder::{Answer, Delivery, Details, Gap, Ledger, Origin, Parts, Reminder, Timing, Versions};
use crate::system::context::Context;
use crate::zone::Instant;

const VERSION: u32 = 2;

/// DAVx5 drops an unknown property of more than 25,000 characters.
const MOST_CHARACTERS: usize = 20_000;

/// Far more answers than can fit, so that a long ledger is not deflated just to be cut.
const MOST_ANSWERS: usize = 1500;

const MOST_INFLATED_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct Payload {
    /// With no id, and as a machine would have it that has shown nothing of it.
    pub reminder: Reminder,
    /// What other programs were shown beside it, so that any machine can tell what they have changed.
    pub face: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct Written {
    origin: Origin,
    details: Details,
    schedule: WrittenSchedule,
    timing: Timing,
    versions: Versions,
    counter: i64,
    answers: Vec<Answer>,
    /// The time of the latest answer that is left out.
    whole_from: Option<Instant>,
    face: Snapshot,
}

impl Payload {
    /// `None` if another program has mangled it, which is the same as stripping it.
    pub fn read(text: &str, context: &Context) -> Result<Option<Self>, Problem> {
        let (version, encoded) = text.split_once('.').unwrap_or_default();
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default();
        match version.parse() {
            Ok(1) => return released::payload(&bytes, context),
            Ok(VERSION) => {}
            Ok(3..) => return Err(fail("it was written by a newer nudj").hint("upgrade nudj")),
            _ => return Ok(None),
        }
        let json = miniz_oxide::inflate::decompress_to_vec_with_limit(&bytes, MOST_INFLATED_BYTES).unwrap_or_default();
        let Ok(written) = serde_json::from_slice::<Written>(&json) else { return Ok(None) };
        let Written { origin, details, timing, versions, face, .. } = written;
        let (schedule, zone) = written.schedule.restore(context)?;
        let mut ledger = Ledger::new(Vec::new(), written.counter, None);
        for answer in written.answers {
            ledger.insert(answer);
        }
        let mut delivery = Delivery::new(schedule.moment_at(context.now(), &zone), context.now());
        delivery.gaps.extend(written.whole_from.map(|to| Gap { from: origin.created_at, to }));
        details.check()?;
        let reminder =
            Reminder::restore(Parts { origin, details, schedule, timing, versions, ledger, delivery }, zone)?;
        Ok(Some(Self { reminder, face }))
    }

    pub fn is_of_a_released_version(text: &str) -> bool {
        text.starts_with("1.")
    }

    /// With all the answers that it has.
    pub fn whole_text(&self) -> Result<String> {
        write(&self.reminder, &self.face, self.reminder.ledger().answers().to_vec(), self.reminder.whole_from())
    }
}

/// A reminder's payload. It has the answers that can still matter, and as many of the latest others as fit.
pub fn text_of(reminder: &Reminder, face: &Snapshot) -> Result<String> {
    let needed = reminder.short_ledger();
    let (needed, mut others): (Vec<Answer>, Vec<Answer>) =
        reminder.ledger().answers().iter().cloned().partition(|answer| needed.get(answer.serial).is_some());
    others.sort_by_key(|answer| std::cmp::Reverse(answer.at));
    let mut count = others.len().min(MOST_ANSWERS);
    loop {
        let whole_from = others.get(count).map(|left_out| left_out.at).max(reminder.whole_from());
        let mut answers = [&needed, &others[..count]].concat();
        answers.sort_by_key(|answer| answer.serial);
        let text = write(reminder, face, answers, whole_from)?;
        if text.len() <= MOST_CHARACTERS || count == 0 {
            return Ok(text);
        }
        count = (count * MOST_CHARACTERS / text.len()).min(count * 19 / 20);
    }
}

fn write(reminder: &Reminder, face: &Snapshot, answers: Vec<Answer>, whole_from: Option<Instant>) -> Result<String> {
    let written = Written {
        origin: reminder.origin.clone(),
        details: reminder.details.clone(),
        schedule: reminder.schedule_as_set().clone().into(),
        timing: *reminder.timing(),
        versions: reminder.versions().clone(),
        counter: reminder.ledger().counter,
        answers,
        whole_from,
        face: face.clone(),
    };
    let deflated = miniz_oxide::deflate::compress_to_vec(&serde_json::to_vec(&written)?, 6);
    Ok(format!("{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(deflated)))
}
