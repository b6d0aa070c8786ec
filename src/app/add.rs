//! Adding a reminder.

use anyhow::Result;

use super::change;
use super::options::{DetailOptions, ScheduleOptions, refuse_expiry_after_done};
use crate::phrase::{Note, Sentence};
use crate::reminder::{Details, Origin, Reminder};
use crate::store::Access;
use crate::system::context::Context;

/// Returns it with its id, and the notes on its schedule.
pub fn add(
    sentence: Sentence,
    schedule: &ScheduleOptions,
    details: &DetailOptions,
    context: &Context,
) -> Result<(Reminder, Vec<Note>)> {
    let details = details.apply(
        Details { message: sentence.message, nag: context.config().nag, ..Details::default() },
        context.config(),
    )?;
    let reading = schedule.read(&sentence.schedule, context.setting()?, None)?;
    let origin = Origin::new(uuid::Uuid::new_v4().to_string(), context.now());
    let mut reminder = Reminder::new(origin, details, reading.schedule, reading.zone, reading.start);
    refuse_expiry_after_done(&reminder)?;
    let store = super::open(context, Access::Create)?;
    change::commit(&store, "add", context.now(), || store.insert(&mut reminder))?;
    Ok((reminder, reading.notes))
}
