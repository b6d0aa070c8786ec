//! One pass of delivery: lock, send, record. `docs/delivery.md` gives the reasons for the order.

use std::{fmt, io};

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::change::take_back;
use crate::base::problem::{Problem, fail};
use crate::channel::{Channels, Item, Notification};
use crate::reminder::{Kind, Notice, Reminder};
use crate::store::{BadRow, Shown, Store, Which};
use crate::system::heartbeat::Heartbeat;
use crate::zone::{Instant, Viewpoint};

/// More reminders than this at once become one digest.
const MOST_SINGLY: usize = 5;

/// On a disk with room to spare, writing this many records is proof enough that the rest can be written.
const REHEARSED_WITH_ROOM: usize = 1000;

#[derive(Debug, Default)]
pub struct Report {
    pub fired: Vec<Item>,
    pub failed: Vec<Failed>,
    /// Everything that went wrong, each once, even where another channel made up for it.
    pub problems: Vec<Problem>,
    /// Another tick held the lock, so this one knows nothing.
    pub gave_way: bool,
}

#[derive(Debug, Serialize)]
pub struct Failed {
    #[serde(flatten)]
    pub item: Item,
    pub error: String,
}

/// One reminder's notices, with the reminder as it will be once they are delivered.
struct Due {
    after: Reminder,
    /// Never empty.
    notices: Vec<Notice>,
}

impl Due {
    /// Gives the reminder back if it has nothing to tell.
    fn of(mut reminder: Reminder, now: Instant) -> Result<Self, Box<Reminder>> {
        let notices = reminder.notices(now);
        if notices.is_empty() {
            return Err(Box::new(reminder));
        }
        reminder.delivered(&notices, now);
        Ok(Self { after: reminder, notices })
    }

    fn items(&self, view: &Viewpoint) -> impl Iterator<Item = Item> {
        self.notices.iter().map(|notice| Item::new(&self.after, notice, view))
    }
}

/// What a tick writes while it runs, which cannot wait for its report.
pub trait Console {
    /// Says what is being done, and why.
    fn trace(&self, text: fmt::Arguments);

    /// Writes occurrences to stdout at once. Only a write that succeeded is a delivery.
    fn deliver(&mut self, items: &[Item]) -> io::Result<()>;
}

pub struct Tick<'a> {
    pub store: &'a Store,
    pub view: &'a Viewpoint,
    pub report: &'a mut Report,
    pub console: &'a mut dyn Console,
}

/// Whether a tick has anything to do. It reads three indexes and writes nothing.
pub fn has_work(store: &Store, now: Instant) -> Result<bool> {
    store.read(|| {
        Ok(store.any(Which::Awake(now))? || store.any(Which::FromTheFuture(now))? || !store.changed_zones()?.is_empty())
    })
}

impl Tick<'_> {
    pub fn deliver(&mut self, heartbeat: &Heartbeat, channels: &mut Channels) -> Result<()> {
        let Some(_lock) = heartbeat.try_lock()? else {
            self.console.trace(format_args!("another tick is running"));
            self.report.gave_way = true;
            return Ok(());
        };
        let store = self.store;
        let nothing_sent = "cannot write to the database, so nothing was sent";
        let (due, version) = store.write(|| Ok((self.gather()?, store.version()?))).context(nothing_sent)?;
        if due.is_empty() {
            return Ok(());
        }
        // What cannot be recorded must not be sent, or it would be sent again each minute.
        let rehearsed = if store.has_ample_room() { REHEARSED_WITH_ROOM } else { due.len() };
        store.rehearse(|| due.iter().take(rehearsed).try_for_each(|each| self.record(each))).context(nothing_sent)?;
        batches(due).into_iter().try_for_each(|batch| self.send(batch, version, channels))
    }

    /// Reports what would be delivered, and changes nothing.
    pub fn preview(&mut self) -> Result<()> {
        let now = self.view.now;
        // Every live reminder is read, because the index is out of date if a zone has changed.
        for loaded in self.store.all(Which::Live, now)? {
            match loaded {
                Ok(reminder) => {
                    self.report.fired.extend(Due::of(reminder, now).iter().flat_map(|due| due.items(self.view)))
                }
                Err(bad) => self.report_bad_row(bad),
            }
        }
        self.report.fired.sort_by_key(|item| item.due);
        Ok(())
    }

    /// Mends the effects of a wrong clock, and reads what is due.
    fn gather(&mut self) -> Result<Vec<Due>> {
        let (store, now) = (self.store, self.view.now);
        for id in take_back(store, now)? {
            self.console.trace(format_args!("#{id}: took back what was done under a clock that ran ahead"));
        }
        let (mut due, mut idle) = (Vec::new(), Vec::new());
        store.each(Which::Awake(now), now, |loaded| match loaded.map(|reminder| Due::of(reminder, now)) {
            Ok(Ok(each)) => due.push(each),
            Ok(Err(reminder)) => idle.push(reminder),
            Err(bad) => self.report_bad_row(bad),
        })?;
        for mut reminder in idle {
            reminder.settle(now);
            store.advance(&reminder)?;
            self.console.trace(format_args!("#{}: is {} with nothing due yet", reminder.id, reminder.state(now)));
        }
        Ok(due)
    }

    /// `version` is the store's when the batch was read.
    fn send(&mut self, mut batch: Vec<Due>, version: i64, channels: &mut Channels) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        // An earlier send may have taken long enough for the user to stop or edit these.
        if store.version()? != version {
            batch = store.read(|| batch.into_iter().filter_map(|due| self.refreshed(due).transpose()).collect())?;
        }
        if batch.is_empty() {
            return Ok(());
        }
        let notification = Notification::new(batch.iter().map(|due| (&due.after, &due.notices[..])), self.view);
        let attempt = channels.send(&notification, |items| self.console.deliver(items));
        attempt.rejections.iter().for_each(|cause| self.report_problem(fail(cause)));
        if attempt.accepted.is_empty() {
            let error = attempt.rejections.join("; ");
            for item in notification.items {
                self.console.trace(format_args!("#{}: {}; stays due: {error}", item.id, item.status));
                self.report.failed.push(Failed { item, error: error.clone() });
            }
            return if attempt.may_have_arrived {
                store.write(|| batch.iter().try_for_each(|due| self.back_off(due)))
            } else {
                Ok(())
            };
        }
        let via = crate::base::english::list(&attempt.accepted, "and");
        let reminders = batch.iter().flat_map(|due| due.notices.iter().map(|_| &due.after));
        for (item, reminder) in notification.items.iter().zip(reminders) {
            let next =
                fmt::from_fn(|f| f.write_str(&reminder.next().map_or("none".into(), |at| self.view.instant(at))));
            self.console.trace(format_args!("#{}: {}; delivered via {via}; next: {next}", item.id, item.status));
        }
        self.report.fired.extend(notification.items);
        // In the order of the table, which is faster for a large digest.
        let mut batch: Vec<&Due> = batch.iter().collect();
        batch.sort_by_cached_key(|due| due.after.id);
        let record = || {
            store.start_showing(now)?;
            batch.iter().try_for_each(|due| self.record(due))
        };
        store.write(record).context("a notification was sent but could not be recorded")
    }

    /// The reminder as it is now, if it still has the same thing to tell.
    fn reread(&self, due: &Due) -> Result<Option<Due>> {
        let subject = |due: &Due| (due.notices[0].kind, due.notices[0].due);
        let fresh = self.store.find(due.after.id, self.view.now)?;
        Ok(fresh.and_then(|fresh| Due::of(fresh, self.view.now).ok()).filter(|fresh| subject(fresh) == subject(due)))
    }

    fn refreshed(&self, due: Due) -> Result<Option<Due>> {
        if self.store.is_unchanged(&due.after)? {
            return Ok(Some(due));
        }
        let fresh = self.reread(&due)?;
        if fresh.is_none() {
            self.console.trace(format_args!("#{}: changed meanwhile, and is no longer due", due.after.id));
        }
        Ok(fresh)
    }

    /// Writes the history rows and the next occurrence. A change made meanwhile wins, and one that left the same
    /// occurrence pending, like a new message, does not make it fire again.
    fn record(&self, due: &Due) -> Result<()> {
        let (store, at, id) = (self.store, self.view.now, due.after.id);
        for notice in &due.notices {
            store.note_shown(&Shown {
                id,
                uid: due.after.origin.uid.clone(),
                kind: notice.kind,
                due: notice.due,
                at,
            })?;
        }
        if !store.advance(&due.after)? {
            if store.load(id)?.is_none() {
                return Ok(());
            }
            self.reread(due)?.map(|fresh| store.advance(&fresh.after)).transpose()?;
        }
        due.notices.iter().try_for_each(|notice| store.record(&due.after.record_of(notice, at)))?;
        store.clear_outbox(id)?;
        store.trim_history(id)
    }

    fn back_off(&self, due: &Due) -> Result<()> {
        self.reread(due)?.map_or(Ok(()), |_| self.store.back_off(due.after.id, self.view.now))
    }

    fn report_bad_row(&mut self, BadRow { id, message, problem }: BadRow) {
        let item = Item {
            id,
            message,
            due: None,
            missed: 0,
            kind: Kind::Due,
            note: None,
            urgent: false,
            status: String::new(),
        };
        self.report.failed.push(Failed { item, error: problem.cause.clone() });
        self.report_problem(*problem);
    }

    fn report_problem(&mut self, problem: Problem) {
        if !self.report.problems.contains(&problem) {
            self.report.problems.push(problem);
        }
    }
}

/// One batch for each notification: the urgent ones singly and first, then the rest singly or as one digest.
fn batches(mut due: Vec<Due>) -> Vec<Vec<Due>> {
    due.sort_by_cached_key(|each| (!each.after.details.urgent, each.notices[0].due, each.after.id));
    let singly =
        if due.len() > MOST_SINGLY { due.partition_point(|each| each.after.details.urgent) } else { due.len() };
    let mut batches: Vec<Vec<Due>> = due.drain(..singly).map(|each| vec![each]).collect();
    batches.extend((!due.is_empty()).then_some(due));
    batches
}
