//! Which reminders `list` shows, and in which order.

use std::collections::{BinaryHeap, HashSet};

use anyhow::Result;

use crate::app;
use crate::base::problem::Problem;
use crate::reminder::{Details, Reminder, ReminderId};
use crate::store::{Access, Store, Which};
use crate::system::context::Context;
use crate::zone::{DAY, Instant};

pub struct ListQuery<'a> {
    /// In lower case. It may be empty.
    pub text: &'a str,
    pub tags: &'a [String],
    pub has_ended_ones: bool,
    pub is_only_waiting: bool,
    pub most: Option<usize>,
}

/// What `list` has found, with each reminder in the form that the caller has made of it.
pub struct Listing<T> {
    /// What wants attention comes first, and then the soonest.
    pub rows: Vec<T>,
    pub bad_rows: Vec<Problem>,
    /// The series that a sync has lately stopped. A phone's "clear completed" can delete the task of one.
    pub stopped_by_sync: Vec<ReminderId>,
    /// The sources that have left reminders, and are no longer followed.
    pub left_behind: Vec<Problem>,
}

type ListOrder = (bool, Instant, ReminderId);

fn order_of(reminder: &Reminder, now: Instant) -> ListOrder {
    (!reminder.wants_attention(now), reminder.next().unwrap_or(Instant::MAX_UTC), reminder.id)
}

impl ListQuery<'_> {
    pub fn is_filtered(&self) -> bool {
        self.is_only_waiting || !self.tags.is_empty() || !self.text.is_empty()
    }

    fn selects(&self, details: &Details) -> bool {
        details.has_tags(self.tags) && (self.text.is_empty() || details.mentions(self.text))
    }

    /// `row_of` is called as each reminder is read, so that they need not all be kept.
    pub fn run<T>(&self, context: &Context, mut row_of: impl FnMut(Reminder) -> T) -> Result<Listing<T>> {
        let store = app::open(context, Access::Existing)?;
        let now = context.now();
        let mut found = Vec::new();
        let mut visit = |reminder: Reminder| found.push((order_of(&reminder, now), row_of(reminder)));
        let mut bad_rows = Vec::new();
        if let Some(first) = self.first_by_the_index(&store, now)? {
            for reminder in first {
                visit(reminder);
            }
        } else {
            let which = if self.has_ended_ones { Which::All } else { Which::Live };
            bad_rows = store.each_readable_if(which, now, &|details| self.selects(details), |reminder| {
                if !self.is_only_waiting || reminder.waiting().is_some() {
                    visit(reminder);
                }
            })?;
        }
        found.sort_by_cached_key(|(order, _)| *order);
        found.truncate(self.most.unwrap_or(usize::MAX));
        let syncs = context.config().sync.is_some();
        Ok(Listing {
            rows: found.into_iter().map(|(_, row)| row).collect(),
            bad_rows,
            stopped_by_sync: if syncs { store.stopped_without_item(now - DAY * 2)? } else { Vec::new() },
            left_behind: app::follow::left_behind(&store, context)?,
        })
    }

    /// For `-n`, some reminders among which are the first so many. `None` if all have to be read to tell.
    fn first_by_the_index(&self, store: &Store, now: Instant) -> Result<Option<Vec<Reminder>>> {
        let Some(most) = self.most else { return Ok(None) };
        if self.is_filtered() || !store.changed_calendars()?.is_empty() {
            return Ok(None);
        }
        let mut found: Vec<Reminder> = store.all(Which::Waiting, now)?.into_iter().flatten().collect();
        found.retain(|reminder| reminder.wants_attention(now));
        let waiting: HashSet<ReminderId> = found.iter().map(|reminder| reminder.id).collect();
        let wanted = most.saturating_sub(found.len());
        let mut soonest = BinaryHeap::new();
        store.in_order_of_waking(now, |wakes_at, reminder| {
            // Nothing rings before it wakes, so no later row can be among the first.
            if soonest.len() == wanted && soonest.peek().is_none_or(|last| *last < wakes_at) {
                return false;
            }
            if let Some(next) = reminder.next()
                && !waiting.contains(&reminder.id)
            {
                soonest.push(next);
                found.push(reminder);
            }
            if soonest.len() > wanted {
                soonest.pop();
            }
            true
        })?;
        Ok((soonest.len() == wanted).then_some(found))
    }
}
