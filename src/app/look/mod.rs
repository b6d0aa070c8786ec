//! The queries of the commands that only read. A row that cannot be read never hides the others.

pub(crate) mod agenda;
pub(crate) mod list;
pub(crate) mod status;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use chrono::{Months, NaiveDate};

use super::names::Among;
use crate::base::problem::Problem;
use crate::reminder::{Reminder, ReminderId};
use crate::store::{Access, Selection};
use crate::system::context::Context;
use crate::zone::{DAY, Instant, SECOND, Viewpoint};

pub(crate) type BusyDays = BTreeMap<NaiveDate, Vec<ReminderId>>;

/// The reminders that will ring on each day of the month that starts on `first`.
pub(crate) fn busy_days(first: NaiveDate, view: &Viewpoint, context: &Context) -> Result<(BusyDays, Vec<Problem>)> {
    let store = super::open(context, Access::Existing)?;
    let end = view.zone.start_of(first + Months::new(1));
    let mut busy = BusyDays::new();
    let bad_rows = store.each_readable(store.all_that_may_ring_by(end)?, view.now, |reminder| {
        for day in days_of(&reminder, view.zone.start_of(first).max(view.now), end, view) {
            busy.entry(day).or_default().push(reminder.id);
        }
    })?;
    Ok((busy, bad_rows))
}

/// Returns the days on which a reminder rings, from `start` until `end`.
fn days_of(reminder: &Reminder, start: Instant, end: Instant, view: &Viewpoint) -> Vec<NaiveDate> {
    let mut days = Vec::new();
    let mut times = reminder.forecast(start);
    let mut times_on_the_day = 0;
    while let Some(at) = times.next()
        && at < end
    {
        let day = view.zone.wall(at).date();
        if days.last() != Some(&day) {
            days.push(day);
            times_on_the_day = 0;
        }
        times_on_the_day += 1;
        // A new search from the next day keeps a minutely reminder about as cheap as a daily one.
        if times_on_the_day > 3 {
            times = reminder.forecast(view.zone.start_of(day + DAY).max(at + SECOND));
        }
    }
    days
}

/// What a shell can offer for an id or a tag.
#[derive(Default)]
pub(crate) struct Completions {
    pub messages: Vec<(ReminderId, String)>,
    pub tags: BTreeSet<String>,
}

/// Finds the ids among some reminders, and the tags of all. It never writes or waits for a lock.
pub(crate) fn completions(among: Among, context: &Context) -> Result<Completions> {
    let mut found = Completions::default();
    super::open(context, Access::Glance)?.each_readable(Selection::All, context.now(), |reminder| {
        if among.includes(&reminder, context.now()) {
            found.messages.push((reminder.id, reminder.details.message));
        }
        found.tags.extend(reminder.details.tags);
    })?;
    Ok(found)
}
