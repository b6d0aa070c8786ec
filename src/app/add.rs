//! Adding a reminder, or with a key bringing one up to date.

use anyhow::Result;
use serde::Serialize;

use super::change;
use super::options::{DetailOptions, ScheduleOptions, refuse_expiry_after_done};
use crate::base::problem::{Problem, refuse};
use crate::base::text::is_active;
use crate::phrase::{Note, Previous, Sentence};
use crate::reminder::{Details, Origin, Reminder, Start};
use crate::schedule::Repeat;
use crate::store::{Access, Store};
use crate::system::context::Context;

const MAX_KEY_BYTES: usize = 100;

pub struct Add {
    pub schedule: ScheduleOptions,
    pub details: DetailOptions,
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Added,
    Updated,
    Unchanged,
}

pub struct Added {
    pub reminder: Reminder,
    pub effect: Effect,
    /// On its schedule.
    pub notes: Vec<Note>,
}

impl Add {
    pub fn run(&self, sentence: &Sentence, context: &Context) -> Result<Added> {
        let mut new = self.draft(sentence, context)?;
        let (store, now) = (super::open(context, Access::Create)?, context.now());
        change::commit(&store, "add", now, || {
            if self.key.is_some() {
                if let Some(old) = store.by_uid(&new.reminder.origin.uid, now)? {
                    return self.update(old, new, sentence, &store, context);
                }
                new.reminder.give_every_field_a_version(now);
            }
            store.insert(&mut new.reminder)?;
            Ok(new)
        })
    }

    /// The reminder that a sentence makes. Nothing is stored.
    pub fn draft(&self, sentence: &Sentence, context: &Context) -> Result<Added, Problem> {
        let (config, now) = (context.config(), context.now());
        let mut details = Details { message: sentence.message.clone(), nag: config.nag, ..Details::default() };
        details.add_tags(&sentence.tags);
        let details = self.details.apply(details, config)?;
        let origin = match &self.key {
            Some(key) => Origin::with_key(checked(key)?, now),
            None => Origin::new(uuid::Uuid::new_v4().to_string(), now),
        };
        let Some(words) = &sentence.schedule else {
            let reminder =
                Reminder::new(origin, details, Repeat::NoDate.into(), context.zones.machine()?, Start::default());
            return Ok(Added { reminder, effect: Effect::Added, notes: Vec::new() });
        };
        let reading = self.schedule.read(words, context.setting()?, None)?;
        let reminder = Reminder::new(origin, details, reading.schedule, reading.zone, reading.start);
        refuse_expiry_after_done(&reminder)?;
        Ok(Added { reminder, effect: Effect::Added, notes: reading.notes })
    }

    /// Makes the reminder with the key what the command says. It keeps its id, its answers and the week of its repeat.
    fn update(
        &self,
        old: Reminder,
        new: Added,
        sentence: &Sentence,
        store: &Store,
        context: &Context,
    ) -> Result<Added> {
        let now = context.now();
        let mut reminder = store.with_whole_ledger(old)?;
        let counter = reminder.ledger().counter;
        let goes_on = !new.reminder.schedule().is_one_off() && !reminder.schedule().is_one_off();
        reminder.set_details(new.reminder.details.clone(), now);
        match &sentence.schedule {
            // An answer or a snooze since the last run is no reason to change it.
            _ if new.reminder.schedule() == reminder.schedule_as_set() => {}
            Some(words) => {
                let previous = Some(Previous::of(&reminder, now)).filter(|_| goes_on);
                let reading = self.schedule.read(words, context.setting()?, previous)?;
                reminder.reschedule(reading.schedule, reading.zone, reading.start, now);
            }
            None => reminder.reschedule(Repeat::NoDate.into(), new.reminder.zone().clone(), Start::default(), now),
        }
        if reminder.ledger().counter == counter {
            return Ok(Added { reminder, effect: Effect::Unchanged, notes: Vec::new() });
        }
        store.update(&reminder)?;
        Ok(Added { reminder, effect: Effect::Updated, notes: new.notes })
    }
}

fn checked(key: &str) -> Result<&str, Problem> {
    if key.is_empty() || key.len() > MAX_KEY_BYTES || key.contains(|c: char| c.is_whitespace() || is_active(c)) {
        return Err(refuse(format!("a key is 1 to {MAX_KEY_BYTES} bytes, without spaces")).hint("like: --key backup"));
    }
    Ok(key)
}
