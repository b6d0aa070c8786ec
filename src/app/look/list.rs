//! Which reminders `list` shows, and in which order.

use std::collections::{BinaryHeap, HashSet};

use anyhow::Result;

use crate::app;
use crate::base::problem::Problem;
use crate::reminder::{Details, Reminder, ReminderId};
use crate::store::{Access, Selection, Store};
use crate::system::context::Context;
use crate::zone::{DAY, Instant};

pub(crate) struct ListQuery<'a> {
    /// The text to search for, in lower case. It may be empty.
    pub text: &'a str,
    pub tags: &'a [String],
    pub has_ended_ones: bool,
    pub is_only_waiting: bool,
    pub most: Option<usize>,
}

/// What `list` has found, with each reminder in the form that the caller has made of it.
pub(crate) struct ReminderListing<T> {
    /// What wants attention comes first, and then the soonest.
    pub rows: Vec<T>,
    pub bad_rows: Vec<Problem>,
    /// The series that a sync has lately stopped. A phone's "clear completed" can delete the task of one.
    pub stopped_by_sync: Vec<ReminderId>,
    /// The sources that have left reminders, and are no longer followed.
    pub left_behind: Vec<Problem>,
}

/// The sort key: whether the reminder does not want attention, its next ring, and its id.
type ListOrder = (bool, Instant, ReminderId);

fn order_of(reminder: &Reminder, now: Instant) -> ListOrder {
    (!reminder.wants_attention(now), reminder.next().unwrap_or(Instant::MAX_UTC), reminder.id)
}

impl ListQuery<'_> {
    pub(crate) fn is_filtered(&self) -> bool {
        self.is_only_waiting || !self.tags.is_empty() || !self.text.is_empty()
    }

    fn selects(&self, details: &Details) -> bool {
        details.has_tags(self.tags) && (self.text.is_empty() || details.mentions(self.text))
    }

    /// Finds and sorts the reminders. `row_of` is called as each is read, so that they need not all be kept.
    pub(crate) fn run<T>(
        &self,
        context: &Context,
        mut row_of: impl FnMut(Reminder) -> T,
    ) -> Result<ReminderListing<T>> {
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
            let which = if self.has_ended_ones { Selection::All } else { Selection::Live };
            bad_rows = store.each_readable_if(which, now, &|details| self.selects(details), |reminder| {
                if !self.is_only_waiting || reminder.waiting().is_some() {
                    visit(reminder);
                }
            })?;
        }
        found.sort_by_cached_key(|(order, _)| *order);
        found.truncate(self.most.unwrap_or(usize::MAX));
        let syncs = context.config().sync.is_some();
        Ok(ReminderListing {
            rows: found.into_iter().map(|(_, row)| row).collect(),
            bad_rows,
            stopped_by_sync: if syncs { store.stopped_without_item(now - DAY * 2)? } else { Vec::new() },
            left_behind: app::follow::left_behind(&store, context)?,
        })
    }

    /// For `-n`, finds the first reminders without reading every row. It may return a few more, in any order. It
    /// returns `None` if all rows have to be read after all.
    ///
    /// Those that want attention come first. For the rest it goes through the rows in order of waking, and keeps the
    /// soonest rings so far in a heap. With `-n 2` and rings at 09:00 and 10:00 in the heap, it stops at the first row
    /// that wakes after 10:00. A row that wakes at 09:30 for a warning is still read, though it may ring much later.
    fn first_by_the_index(&self, store: &Store, now: Instant) -> Result<Option<Vec<Reminder>>> {
        let Some(most) = self.most else { return Ok(None) };
        if self.is_filtered() || !store.changed_calendars()?.is_empty() {
            return Ok(None);
        }
        let mut found: Vec<Reminder> = store.all(Selection::Waiting, now)?.into_iter().flatten().collect();
        found.retain(|reminder| reminder.wants_attention(now));
        let waiting: HashSet<ReminderId> = found.iter().map(|reminder| reminder.id).collect();
        let wanted = most.saturating_sub(found.len());
        let mut soonest = BinaryHeap::new();
        store.in_order_of_waking(now, |wakes_at, reminder| {
            // A reminder never rings before it wakes, so this row and all later ones ring after those in the heap.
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
        // If the index had too few, the rest are reminders that never wake, such as those with no date.
        Ok(if soonest.len() == wanted { Some(found) } else { None })
    }
}
