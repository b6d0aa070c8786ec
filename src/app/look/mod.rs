//! What the commands that only read have to find. Each returns what is wrong with the rows that it could not read.

pub mod agenda;
pub mod list;
pub mod status;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use chrono::{Months, NaiveDate};

use super::names::Among;
use crate::base::problem::Problem;
use crate::reminder::ReminderId;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::zone::{DAY, SECOND, Viewpoint};

pub type BusyDays = BTreeMap<NaiveDate, Vec<ReminderId>>;

/// The reminders that will ring on each day of the month that starts on `first`.
pub fn busy_days(first: NaiveDate, view: &Viewpoint, context: &Context) -> Result<(BusyDays, Vec<Problem>)> {
    let store = super::open(context, Access::Existing)?;
    let end = view.zone.start_of(first + Months::new(1));
    let mut busy = BusyDays::new();
    let bad_rows = store.each_readable(store.all_that_may_ring_by(end)?, view.now, |reminder| {
        // Each search starts on the day after the last find, so a minutely reminder costs no more than a daily one.
        let mut from = view.zone.start_of(first).max(view.now);
        while let Some(at) = reminder.forecast(from).next().filter(|at| *at < end) {
            let day = view.zone.wall(at).date();
            busy.entry(day).or_default().push(reminder.id);
            from = view.zone.start_of(day + DAY).max(at + SECOND);
        }
    })?;
    Ok((busy, bad_rows))
}

/// What a shell can offer for an id or a tag.
#[derive(Default)]
pub struct Completions {
    pub messages: Vec<(ReminderId, String)>,
    pub tags: BTreeSet<String>,
}

/// It never writes or waits for a lock.
pub fn completions(among: Among, context: &Context) -> Result<Completions> {
    let mut found = Completions::default();
    super::open(context, Access::Glance)?.each_readable(Which::All, context.now(), |reminder| {
        if among.includes(&reminder, context.now()) {
            found.messages.push((reminder.id, reminder.details.message));
        }
        found.tags.extend(reminder.details.tags);
    })?;
    Ok(found)
}
