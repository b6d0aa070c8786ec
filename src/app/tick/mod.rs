//! One pass of delivery: lock, send, record. `docs/delivery.md` gives the reasons for the order.

mod batch;
mod failure;
mod gather;
mod letter;
mod report;
mod run;

use std::{fmt, io};

use anyhow::{Context as _, Result};

pub use failure::remember;
pub use gather::{Routes, Stdout};
pub use report::Report;
pub use run::{Mode, Run};

use crate::base::problem::fail;
use crate::channel::{Channels, Item, Notification, Refusal, Rejection};
use crate::reminder::Via;
use crate::store::{Shown, Store, Which};
use crate::system::heartbeat::{Lock, Trouble};
use crate::zone::{Instant, Viewpoint};
use letter::{Fate, Letter};

/// On a disk with room to spare, writing this many records is proof enough that the rest can be written.
const REHEARSED_WITH_ROOM: usize = 1000;

/// What a tick writes while it runs, which cannot wait for its report.
pub trait Console {
    /// Says what is being done, and why.
    fn trace(&self, text: fmt::Arguments);

    /// Writes occurrences to stdout at once. Only a write that succeeded is a delivery.
    fn deliver(&mut self, items: &[&Item]) -> io::Result<()>;
}

struct Tick<'a> {
    store: &'a Store,
    view: &'a Viewpoint,
    routes: &'a Routes,
    /// Whether this is within the quiet hours.
    is_quiet: bool,
    report: &'a mut Report,
    console: &'a mut dyn Console,
}

/// Whether a tick has anything to do. It reads a few indexes and writes nothing.
fn has_work(store: &Store, now: Instant) -> Result<bool> {
    store.read(|| {
        Ok(store.any(Which::Awake(now))?
            || store.any(Which::FromTheFuture(now))?
            || store.owes_anything()?
            || !store.changed_calendars()?.is_empty())
    })
}

impl Tick<'_> {
    fn deliver(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let store = self.store;
        let nothing_sent = "cannot write to the database, so nothing was sent";
        let (mut letters, version) = store.write(|| Ok((self.gather()?, store.version()?))).context(nothing_sent)?;
        if letters.is_empty() {
            return Ok(());
        }
        // What cannot be recorded must not be sent, or it would be sent again each minute.
        let rehearsed = if store.has_ample_room() { REHEARSED_WITH_ROOM } else { letters.len() };
        let rehearse = || letters.iter().take(rehearsed).try_for_each(|each| self.record(each, each.stops[0].via));
        store.rehearse(rehearse).context(nothing_sent)?;
        let sent = Via::ALL.into_iter().try_for_each(|via| {
            batch::batches(&letters, via).into_iter().try_for_each(|batch| {
                lock.show_progress();
                self.send(&mut letters, batch, via, version, channels)
            })
        });
        letters.into_iter().for_each(|letter| self.report.add_letter(letter));
        sent
    }

    /// Reports what is due, and changes nothing.
    fn preview(&mut self) -> Result<()> {
        let mut letters = Vec::new();
        // Every live reminder is read, because the index is out of date if a zone has changed.
        for loaded in self.store.all(Which::Live, self.view.now)? {
            match loaded {
                Ok(reminder) => letters.extend(Letter::fresh(reminder, self.view)),
                Err(bad) => self.report.add_bad_row(bad),
            }
        }
        self.hold_back(&mut letters)?;
        self.report.fired.extend(letters.into_iter().flat_map(|letter| letter.items));
        self.report.fired.sort_by_key(|item| item.due);
        Ok(())
    }

    /// Sends one notification through one channel. `version` is the store's when the letters were read.
    fn send(
        &mut self,
        letters: &mut [Letter],
        mut batch: Vec<usize>,
        via: Via,
        version: i64,
        channels: &mut Channels,
    ) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        // An earlier send may have taken long enough for the user to answer or edit these.
        if store.version()? != version {
            store.read(|| batch.iter().try_for_each(|index| self.refresh(&mut letters[*index])))?;
            batch.retain(|index| letters[*index].stop_at(via).is_some());
        }
        if batch.is_empty() {
            return Ok(());
        }
        let contents = batch.iter().map(|index| (&letters[*index].reminder, &letters[*index].items[..]));
        let notification = Notification::new(contents.collect(), now);
        let receipt = match channels.send(via, &notification, |items| self.console.deliver(items)) {
            Ok(receipt) => receipt,
            Err(rejection) => return self.rejected(letters, &batch, via, &rejection),
        };
        self.report.has_delivered = true;
        // In the order of the table, which is faster for a large digest.
        batch.sort_by_key(|index| letters[*index].reminder.id);
        let recorded = store.write(|| {
            let is_first = !letters.iter().any(|letter| letter.is_shown);
            if is_first && batch.iter().any(|index| letters[*index].is_news_on(via)) {
                store.forget_shown()?;
            }
            if self.report.has_rested {
                store.end_rest(via)?;
            }
            batch.iter().try_for_each(|index| self.record(&letters[*index], via))
        });
        drop(receipt);
        batch.iter().for_each(|index| self.accepted(&mut letters[*index], via));
        recorded.context("a notification was sent but could not be recorded")
    }

    fn accepted(&self, letter: &mut Letter, via: Via) {
        letter.is_shown |= letter.is_news_on(via);
        let Letter { reminder, items, .. } = &*letter;
        let next = fmt::from_fn(|f| f.write_str(&reminder.next().map_or("none".into(), |at| self.view.instant(at))));
        self.console.trace(format_args!("#{}: {}; delivered via {via}; next: {next}", reminder.id, items[0].status));
        letter.fate = match letter.fate {
            _ if via == Via::Stdout => Fate::Printed,
            Fate::Unsent => Fate::Fired,
            fate => fate,
        };
        letter.unrecorded.clear();
        letter.stops.retain(|stop| stop.via != via);
    }

    fn rejected(&mut self, letters: &mut [Letter], batch: &[usize], via: Via, rejection: &Rejection) -> Result<()> {
        let error = format!("{via}: {}", rejection.cause);
        for Letter { reminder, items, .. } in batch.iter().map(|index| &letters[*index]) {
            self.console.trace(format_args!("#{}: {}; stays due: {error}", reminder.id, items[0].status));
        }
        let trouble = match rejection.kind {
            Refusal::NotNow => return Ok(()),
            Refusal::NoDesktop => Trouble::NoDesktop,
            Refusal::Failed | Refusal::Frozen | Refusal::TimedOut => Trouble::Channel,
        };
        self.report.add_problem(fail(&error), trouble);
        batch.iter().for_each(|index| letters[*index].errors.push(error.clone()));
        let may_have_arrived = rejection.kind == Refusal::TimedOut;
        let needs_a_rest = |letter: &&Letter| match letter.stop_at(via) {
            Some(stop) if stop.is_lasting => may_have_arrived || via == Via::Command,
            _ => may_have_arrived && letter.fate == Fate::Unsent,
        };
        let resting: Vec<&Letter> = batch.iter().map(|index| &letters[*index]).filter(needs_a_rest).collect();
        let (store, now) = (self.store, self.view.now);
        let back_off = |letter: &&Letter| store.back_off(letter.reminder.id, via, letter.head(), may_have_arrived, now);
        if resting.is_empty() { Ok(()) } else { store.write(|| resting.iter().try_for_each(back_off)) }
    }

    /// The letter as it would be written now, if there is still the same thing to tell.
    fn rewritten(&self, letter: &Letter) -> Result<Option<Letter>> {
        let (head, now) = (letter.head(), self.view.now);
        let Some(reminder) = self.store.find(letter.reminder.id, now)? else { return Ok(None) };
        if letter.unrecorded.is_empty() {
            let stands = reminder.still_stands(head.kind, head.due, Instant::MAX_UTC, now);
            return Ok(stands.then(|| Letter::again(reminder, letter.tellings.clone(), self.view)));
        }
        let is_the_same = |fresh: &Letter| (fresh.head().kind, fresh.head().due) == (head.kind, head.due);
        Ok(Letter::fresh(reminder, self.view).ok().filter(is_the_same))
    }

    fn refresh(&self, letter: &mut Letter) -> Result<()> {
        if self.store.is_unchanged(&letter.reminder)? {
            return Ok(());
        }
        match self.rewritten(letter)? {
            Some(Letter { reminder, unrecorded, tellings, items, .. }) => {
                (letter.reminder, letter.unrecorded) = (reminder, unrecorded);
                (letter.tellings, letter.items) = (tellings, items);
            }
            None => {
                self.console.trace(format_args!("#{}: changed meanwhile, and is no longer due", letter.reminder.id));
                letter.stops.clear();
                letter.errors.clear();
            }
        }
        Ok(())
    }

    /// Records that a channel accepted a letter. The first time, that includes the history, the next occurrence and what
    /// the other channels are owed. A change made meanwhile wins, and one that left the same occurrence pending, like a
    /// new message, does not make it fire again.
    fn record(&self, letter: &Letter, via: Via) -> Result<()> {
        let (store, at, Letter { reminder, unrecorded, stops, .. }) = (self.store, self.view.now, letter);
        let (id, head) = (reminder.id, letter.head());
        if letter.is_news_on(via) {
            store.note_shown(&Shown { id, uid: reminder.origin.uid.clone(), kind: head.kind, due: head.due })?;
        }
        if unrecorded.is_empty() || stops.iter().any(|stop| stop.is_backlog) {
            letter.tellings.iter().try_for_each(|telling| store.settle_debt(id, via, telling.due))?;
        }
        if unrecorded.is_empty() {
            return Ok(());
        }
        if !store.advance(reminder)? {
            if store.load(id)?.is_none() {
                return Ok(());
            }
            if let Some(fresh) = self.rewritten(letter)? {
                store.advance(&fresh.reminder)?;
            }
        }
        unrecorded.iter().try_for_each(|notice| store.log(reminder, notice.entry(), at))?;
        for other in stops.iter().filter(|stop| stop.is_lasting && stop.via != via) {
            letter.tellings.iter().try_for_each(|telling| store.owe(id, other.via, telling))?;
        }
        if letter.is_nag() {
            store.set_last_nag(at)?;
        }
        store.trim_log(reminder)
    }
}
