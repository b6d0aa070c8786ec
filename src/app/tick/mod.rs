//! One pass of delivery: lock, send, record. `docs/delivery.md` gives the reasons for the order.

mod batch;
mod failure;
mod gather;
mod heads_up;
mod outgoing;
mod phone;
mod report;
mod run;
mod screen;
mod summary;

use std::{fmt, io};

use anyhow::{Context as _, Result};

pub use failure::remember;
pub use gather::{Routes, Stdout};
pub use report::Report;
pub use run::{Mode, Run};

use crate::base::problem::fail;
use crate::channel::{Channels, Manner, Notification, Rejection, RejectionKind, WordedNotice};
use crate::reminder::{NoticeKind, Via};
use crate::store::{LastShown, Store, Which};
use crate::system::context::Context;
use crate::system::job_file::{Lock, Trouble};
use crate::zone::{Instant, Viewpoint};
use outgoing::{Fate, Outgoing, Role};
use screen::Sent;

/// On a disk with room to spare, writing this many records is proof enough that the rest can be written.
const REHEARSED_WITH_ROOM: usize = 1000;

const NOTHING_SENT: &str = "cannot write to the database, so nothing was sent";

/// What a tick writes while it runs, which cannot wait for its report.
pub trait Console {
    /// Says what is being done, and why.
    fn trace(&self, text: fmt::Arguments);

    /// Writes occurrences to stdout at once. Only a write that succeeded is a delivery.
    fn deliver(&mut self, items: &[&WordedNotice]) -> io::Result<()>;
}

struct Tick<'a> {
    context: &'a Context,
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
            || !store.changed_calendars()?.is_empty()
            || store.left_zone()?.is_some()
            || !store.untold_stops()?.is_empty())
    })
}

fn notification<'a>(queue: &'a [Outgoing], batch: &[usize], now: Instant) -> Notification<'a> {
    let contents = batch.iter().map(|index| (&queue[*index].reminder, &queue[*index].items[..]));
    let mut notification = Notification::new(contents.collect(), now);
    let first = &queue[batch[0]];
    if let Role::Bulletin(title) = &first.role {
        let manner = if first.head().kind == NoticeKind::Summary { Manner::Silent } else { Manner::Aloud };
        return notification.into_a_bulletin(title, manner);
    }
    if batch.iter().all(|index| queue[*index].is_staying()) {
        notification.manner = Manner::Unannounced;
    }
    notification
}

impl Tick<'_> {
    fn deliver(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let store = self.store;
        let (queue, version) = store.write(|| Ok((self.gather()?, store.version()?))).context(NOTHING_SENT)?;
        self.post(queue, version, lock, channels)?;
        self.tell_of_the_zone(lock, channels)?;
        self.tell_of_stops(lock, channels)
    }

    /// Sends letters through their channels, and returns the channels that have not accepted all of theirs. `version` is
    /// the store's when the letters were read.
    fn post(
        &mut self,
        mut queue: Vec<Outgoing>,
        version: i64,
        lock: &Lock,
        channels: &mut Channels,
    ) -> Result<Vec<Via>> {
        let store = self.store;
        let is_for_the_desktop = queue.iter().any(|outgoing| outgoing.stop_at(Via::Desktop).is_some());
        let mut popups = None;
        if (is_for_the_desktop || self.is_screen_out_of_date(channels)?)
            && let Ok(server) = channels.server()
        {
            popups = Some(self.popups(&mut queue, &server).context(NOTHING_SENT)?);
        }
        if queue.iter().all(Outgoing::is_staying) && popups.as_ref().is_none_or(Vec::is_empty) {
            return Ok(Vec::new());
        }
        // What cannot be recorded must not be sent, or it would be sent again each minute.
        let rehearsed = if store.has_ample_room() { REHEARSED_WITH_ROOM } else { queue.len() };
        let popup = popups.as_ref().map(|_| Sent::default());
        let rehearse = |outgoing: &Outgoing| self.record(outgoing, outgoing.stops[0].via, popup.as_ref());
        store.rehearse(|| queue.iter().take(rehearsed).try_for_each(rehearse)).context(NOTHING_SENT)?;
        let sent = self.send_through_each_channel(&mut queue, popups, version, lock, channels);
        let mut left = Vec::new();
        for outgoing in queue.into_iter().filter(|outgoing| !outgoing.is_staying()) {
            left.extend(Via::ALL.into_iter().filter(|via| outgoing.stops.iter().any(|stop| stop.via == *via)));
            self.report.add_outgoing(outgoing);
        }
        sent.map(|()| left)
    }

    /// `popups` are the desktop's notifications, if it has a server.
    fn send_through_each_channel(
        &mut self,
        queue: &mut [Outgoing],
        mut popups: Option<Vec<batch::Batch>>,
        version: i64,
        lock: &Lock,
        channels: &mut Channels,
    ) -> Result<()> {
        for via in Via::ALL {
            if via == Via::Ntfy {
                self.send_to_the_phone(queue, version, lock, channels)?;
                continue;
            }
            for batch in popups.take_if(|_| via == Via::Desktop).unwrap_or_else(|| batch::batches(queue, via)) {
                lock.show_progress();
                self.send(queue, batch, via, version, channels, &|_| Ok(()))?;
            }
        }
        Ok(())
    }

    /// Reports what is due, and changes nothing.
    fn preview(&mut self) -> Result<()> {
        let mut queue = Vec::new();
        // Every live reminder is read, because the index is out of date if a zone has changed.
        for loaded in self.store.all(Which::Live, self.view.now)? {
            match loaded {
                Ok(reminder) => queue.extend(Outgoing::fresh(reminder, self.view)),
                Err(bad) => self.report.add_bad_row(bad),
            }
        }
        self.hold_back(&mut queue)?;
        self.report.fired.extend(queue.into_iter().flat_map(|outgoing| outgoing.items));
        self.report.fired.sort_by_key(|item| item.due);
        Ok(())
    }

    /// Sends one notification through one channel. If that is ntfy, `publish` does so.
    fn send(
        &mut self,
        queue: &mut [Outgoing],
        mut batch: Vec<usize>,
        via: Via,
        version: i64,
        channels: &mut Channels,
        publish: &dyn Fn(&Notification) -> Result<(), Rejection>,
    ) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        // An earlier send may have taken long enough for the user to answer or edit these.
        if store.version()? != version {
            store.read(|| batch.iter().try_for_each(|index| self.refresh(&mut queue[*index])))?;
            batch.retain(|index| queue[*index].stop_at(via).is_some());
        }
        if batch.is_empty() {
            return Ok(());
        }
        let notification = notification(queue, &batch, now);
        let popup =
            if via == Via::Desktop { channels.server().ok().map(|it| Sent::new(&notification, &it)) } else { None };
        let write = || match via {
            Via::Ntfy => publish(&notification),
            _ => self.console.deliver(&notification.items).map_err(|error| error.to_string().into()),
        };
        let receipt = match channels.send(via, &notification, write) {
            Ok(receipt) => receipt,
            Err(rejection) => return self.rejected(queue, &batch, via, &rejection),
        };
        self.report.has_delivered = true;
        // In the order of the table, which is faster for a large digest.
        batch.sort_by_key(|index| queue[*index].reminder.id);
        let is_news = batch.iter().any(|index| queue[*index].is_news_on(via));
        let recorded = store.write(|| {
            if is_news && !self.report.has_shown {
                store.forget_shown()?;
            }
            if self.report.has_rested {
                store.end_rest(via)?;
            }
            batch.iter().try_for_each(|index| self.record(&queue[*index], via, popup.as_ref()))
        });
        drop(receipt);
        self.report.has_shown |= is_news;
        batch.iter().for_each(|index| self.accepted(&mut queue[*index], via));
        recorded.context("a notification was sent but could not be recorded")
    }

    fn accepted(&self, outgoing: &mut Outgoing, via: Via) {
        let Outgoing { reminder, items, .. } = &*outgoing;
        let next = fmt::from_fn(|f| f.write_str(&reminder.next().map_or("none".into(), |at| self.view.instant(at))));
        self.console.trace(format_args!("#{}: {}; delivered via {via}; next: {next}", reminder.id, items[0].status));
        outgoing.fate = match outgoing.fate {
            _ if via == Via::Stdout => Fate::Printed,
            Fate::Unsent => Fate::Fired,
            fate => fate,
        };
        outgoing.is_recorded = true;
        outgoing.stops.retain(|stop| stop.via != via);
    }

    fn rejected(&mut self, queue: &mut [Outgoing], batch: &[usize], via: Via, rejection: &Rejection) -> Result<()> {
        let error = format!("{via}: {}", rejection.cause);
        for Outgoing { reminder, items, .. } in batch.iter().map(|index| &queue[*index]) {
            self.console.trace(format_args!("#{}: {}; stays due: {error}", reminder.id, items[0].status));
        }
        let trouble = match rejection.kind {
            RejectionKind::NotNow => return Ok(()),
            RejectionKind::NoDesktop => Trouble::NoDesktop,
            RejectionKind::Failed | RejectionKind::Frozen | RejectionKind::TimedOut => Trouble::Channel,
        };
        self.report.add_problem(fail(&error), trouble);
        batch.iter().for_each(|index| queue[*index].errors.push(error.clone()));
        let may_have_arrived = rejection.kind == RejectionKind::TimedOut;
        // A bulletin is not worth the risk of a repeat.
        for index in batch {
            if may_have_arrived && queue[*index].is_a_bulletin() {
                queue[*index].stops.retain(|stop| stop.via != via);
            }
        }
        let needs_a_rest = |outgoing: &&Outgoing| match outgoing.stop_at(via) {
            Some(stop) if stop.is_lasting => may_have_arrived || matches!(via, Via::Command | Via::Ntfy),
            _ => may_have_arrived && outgoing.fate == Fate::Unsent && !outgoing.is_a_bulletin(),
        };
        let resting: Vec<&Outgoing> = batch.iter().map(|index| &queue[*index]).filter(needs_a_rest).collect();
        let (store, now) = (self.store, self.view.now);
        let back_off =
            |outgoing: &&Outgoing| store.back_off(outgoing.reminder.id, via, outgoing.head(), may_have_arrived, now);
        if resting.is_empty() { Ok(()) } else { store.write(|| resting.iter().try_for_each(back_off)) }
    }

    /// The letter as it would be written now, if there is still the same thing to tell.
    fn rewritten(&self, outgoing: &Outgoing) -> Result<Option<Outgoing>> {
        let (head, now) = (outgoing.head(), self.view.now);
        let Some(reminder) = self.store.find(outgoing.reminder.id, now)? else { return Ok(None) };
        if outgoing.is_recorded {
            let stands = reminder.still_stands(head.kind, head.due, Instant::MAX_UTC, now);
            return Ok(stands.then(|| Outgoing::again(reminder, outgoing.notices.clone(), self.view)));
        }
        let is_the_same = |fresh: &Outgoing| (fresh.head().kind, fresh.head().due) == (head.kind, head.due);
        Ok(Outgoing::fresh(reminder, self.view).ok().filter(is_the_same))
    }

    fn refresh(&self, outgoing: &mut Outgoing) -> Result<()> {
        if outgoing.is_a_bulletin() || self.store.is_unchanged(&outgoing.reminder)? {
            return Ok(());
        }
        match self.rewritten(outgoing)? {
            Some(Outgoing { reminder, is_recorded, notices, items, .. }) => {
                (outgoing.reminder, outgoing.is_recorded) = (reminder, is_recorded);
                (outgoing.notices, outgoing.items) = (notices, items);
            }
            None => {
                self.console.trace(format_args!("#{}: changed meanwhile, and is no longer due", outgoing.reminder.id));
                outgoing.stops.clear();
                outgoing.errors.clear();
            }
        }
        Ok(())
    }

    /// Records that a channel accepted a letter. The first time, that includes the history, the next occurrence and what
    /// the other channels are owed. A change made meanwhile wins, and one that left the same occurrence pending, like a
    /// new message, does not make it fire again.
    fn record(&self, outgoing: &Outgoing, via: Via, popup: Option<&Sent>) -> Result<()> {
        let (store, at, Outgoing { reminder, stops, .. }) = (self.store, self.view.now, outgoing);
        let (id, head) = (reminder.id, outgoing.head());
        if outgoing.is_news_on(via) {
            store.note_shown(&LastShown { id, uid: reminder.origin.uid.clone(), kind: head.kind, due: head.due })?;
        }
        if let Some(popup) = popup {
            self.note_on_screen(outgoing, popup)?;
        }
        if !matches!(outgoing.role, Role::News) {
            return Ok(());
        }
        if outgoing.is_recorded || stops.iter().any(|stop| stop.is_backlog) {
            outgoing.notices.iter().try_for_each(|notice| store.take_out_of_outbox(id, via, notice.due))?;
        }
        if outgoing.is_recorded {
            return Ok(());
        }
        if !store.advance(reminder)? {
            if store.load(id)?.is_none() {
                return Ok(());
            }
            if let Some(fresh) = self.rewritten(outgoing)? {
                store.advance(&fresh.reminder)?;
            }
        }
        outgoing.notices.iter().try_for_each(|notice| store.log(reminder, notice.entry(), at))?;
        for other in stops.iter().filter(|stop| stop.is_lasting && stop.via != via) {
            outgoing.notices.iter().try_for_each(|notice| store.owe(id, other.via, notice))?;
        }
        if outgoing.is_nag() {
            store.set_last_nag(at)?;
        }
        store.trim_log(reminder)
    }
}
