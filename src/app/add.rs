//! Adds a reminder. With `--key`, it updates the reminder that already has that key, if there is one.

use anyhow::Result;
use serde::Serialize;

use super::change;
use super::options::{DetailOptions, ScheduleOptions, refuse_expiry_after_done};
use crate::base::problem::{Problem, refuse};
use crate::base::text::is_active;
use crate::phrase::{Note, Previous, Sentence};
use crate::reminder::{Details, Origin, Reminder, ScheduleStart};
use crate::schedule::{Repeat, Setting};
use crate::store::{Access, Store};
use crate::system::context::Context;

const MAX_KEY_BYTES: usize = 100;

pub(crate) struct Add {
    pub schedule: ScheduleOptions,
    pub details: DetailOptions,
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effect {
    Added,
    Updated,
    Unchanged,
}

pub(crate) struct Added {
    pub reminder: Reminder,
    pub effect: Effect,
    /// Remarks on how its schedule was read.
    pub notes: Vec<Note>,
}

impl Add {
    pub(crate) fn run(&self, sentence: &Sentence, context: &Context) -> Result<Added> {
        let now = context.now();
        let Some(key) = &self.key else {
            let mut new = self.draft(sentence, context)?;
            let store = super::open(context, Access::Create)?;
            change::commit(&store, "add", now, || store.insert(&mut new.reminder))?;
            return Ok(new);
        };
        let uid = Origin::with_key(checked_key(key)?, now).uid;
        let store = super::open(context, Access::Create)?;
        change::commit(&store, "add", now, || {
            if let Some(old) = store.by_uid(&uid, now)? {
                return self.update(old, sentence, &store, context);
            }
            let mut new = self.draft(sentence, context)?;
            new.reminder.give_every_field_a_version(now);
            store.insert(&mut new.reminder)?;
            Ok(new)
        })
    }

    fn details(&self, sentence: &Sentence, context: &Context) -> Result<Details, Problem> {
        let mut details =
            Details { message: sentence.message.clone(), nag: context.config().nag, ..Details::default() };
        details.add_tags(&sentence.tags);
        self.details.apply(details, context.config())
    }

    /// The reminder that a sentence makes. Nothing is stored.
    pub(crate) fn draft(&self, sentence: &Sentence, context: &Context) -> Result<Added, Problem> {
        let details = self.details(sentence, context)?;
        let now = context.now();
        let origin = match &self.key {
            Some(key) => Origin::with_key(checked_key(key)?, now),
            None => Origin::new(uuid::Uuid::new_v4().to_string(), now),
        };
        let Some(words) = &sentence.schedule else {
            let reminder = Reminder::new(
                origin,
                details,
                Repeat::NoDate.into(),
                context.zones.machine()?,
                ScheduleStart::default(),
            );
            return Ok(Added { reminder, effect: Effect::Added, notes: Vec::new() });
        };
        let reading = self.schedule.read(words, context.setting()?, None)?;
        let reminder = Reminder::new(origin, details, reading.schedule, reading.zone, reading.start);
        refuse_expiry_after_done(&reminder)?;
        Ok(Added { reminder, effect: Effect::Added, notes: reading.notes })
    }

    /// Makes the reminder with the key what the command says. It keeps its id, its answers and the week of its repeat.
    fn update(&self, old: Reminder, sentence: &Sentence, store: &Store, context: &Context) -> Result<Added> {
        let now = context.now();
        let mut reminder = store.with_whole_ledger(old)?;
        let counter = reminder.ledger().counter;
        reminder.set_details(self.details(sentence, context)?, now);
        let mut notes = Vec::new();
        match &sentence.schedule {
            Some(words) if self.keeps_its_schedule(words, &reminder, context)? => {}
            Some(words) => {
                let mut reading = self.schedule.read(words, context.setting()?, None)?;
                if !reading.schedule.is_one_off() && !reminder.schedule().is_one_off() {
                    reading = self.schedule.read(words, context.setting()?, Some(Previous::of(&reminder, now)))?;
                }
                if reading.schedule != *reminder.schedule_as_set() {
                    reminder.reschedule(reading.schedule, reading.zone, reading.start, now);
                }
                notes = reading.notes;
            }
            // It was set with no date. If a snooze has given it one since, it keeps that.
            None if reminder.schedule_as_set().has_no_date() => {}
            None => reminder.reschedule(Repeat::NoDate.into(), context.zones.machine()?, ScheduleStart::default(), now),
        }
        refuse_expiry_after_done(&reminder)?;
        // Every edit raises the counter.
        if reminder.ledger().counter == counter {
            return Ok(Added { reminder, effect: Effect::Unchanged, notes: Vec::new() });
        }
        store.update(&reminder)?;
        Ok(Added { reminder, effect: Effect::Updated, notes })
    }

    /// Whether running the same keyed `add` again should leave the schedule alone.
    ///
    /// That is so when the same words gave the reminder its schedule, and reading them afresh would lose something. A
    /// repeat "5 times" would start its count again, and a one-off that is due and unanswered would be put off. A
    /// one-off "in 2 hours" that has not come yet loses nothing, so it counts from now again.
    fn keeps_its_schedule(&self, words: &str, reminder: &Reminder, context: &Context) -> Result<bool> {
        let when_set = Setting { now: reminder.timing().set_at, ..context.setting()? };
        let Ok(first_reading) = self.schedule.read(words, when_set, None) else { return Ok(false) };
        if first_reading.schedule != *reminder.schedule_as_set() {
            return Ok(false);
        }
        let is_unanswered = reminder.waiting().is_some() || reminder.is_overdue(context.now());
        let is_past = self.schedule.read(words, context.setting()?, None).is_err();
        Ok(!reminder.schedule_as_set().is_one_off() || is_unanswered || is_past)
    }
}

fn checked_key(key: &str) -> Result<&str, Problem> {
    if key.is_empty() || key.len() > MAX_KEY_BYTES || key.contains(|c: char| c.is_whitespace() || is_active(c)) {
        return Err(refuse(format!("a key is 1 to {MAX_KEY_BYTES} bytes, without spaces")).hint("like: --key backup"));
    }
    Ok(key)
}
