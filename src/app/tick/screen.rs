//! Keeps the desktop a view of what is waiting: what it has lost or hidden comes again, and few popups are open.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Tick;
use super::batch::{self, Batch, MOST_POPUPS};
use super::outgoing::{Outgoing, Role, Stop};
use crate::channel::desktop::Server;
use crate::channel::{Channels, Manner, Notification};
use crate::reminder::{Notice, NoticeKind, Via};
use crate::store::{Desk, OnScreen, Which};
use crate::system::job_file::Stamp;
use crate::system::retry::Chore;

fn desk_of(server: &Server) -> Desk {
    Desk { bus: server.bus.clone(), server: server.owner.clone() }
}

impl Tick<'_> {
    /// The notification server, for what can wait until there is one.
    pub(super) fn server_at_hand(&self, channels: &mut Channels) -> Option<Server> {
        let (job_file, now) = (self.context.job_file(), self.view.now);
        if !channels.is_server_running().ok()? {
            if job_file.was_just_tried(Chore::StartTheServer, now) {
                return None;
            }
            job_file.set_stamp(Stamp::ServerTried, now);
        }
        channels.server().ok()
    }

    /// Whether the desktop lacks something that is waiting. It writes nothing to the store.
    pub(super) fn is_screen_out_of_date(&self, channels: &mut Channels) -> Result<bool> {
        let store = self.store;
        if !self.routes.uses(Via::Desktop) || !store.any(Which::Waiting)? {
            return Ok(false);
        }
        let desk = store.desk()?;
        if desk == Desk::default() && !self.routes.leads_to(Via::Desktop, &[]) {
            return Ok(false);
        }
        let Some(server) = self.server_at_hand(channels) else { return Ok(false) };
        let (does_any_return, is_any_urgent) = store.returns_to_screen(self.view.now)?;
        Ok(desk != desk_of(&server)
            || server.is_locked && store.awaits_an_unlock()?
            || does_any_return && self.may_return(is_any_urgent, &server))
    }

    fn may_return(&self, is_urgent: bool, server: &Server) -> bool {
        server.holds_back(is_urgent).is_none() && (is_urgent || !self.is_quiet)
    }

    /// The desktop's notifications. It adds a letter for each thing that is on the screen, or is to come back to it.
    pub(super) fn popups(&mut self, queue: &mut Vec<Outgoing>, server: &Server) -> Result<Vec<Batch>> {
        for outgoing in queue.iter_mut() {
            if let Some(why) = server.holds_back(outgoing.reminder.details.urgent && !outgoing.is_a_bulletin())
                && let Some(stop) = outgoing.stops.iter_mut().find(|stop| stop.via == Via::Desktop)
            {
                self.console.trace(format_args!("#{}: waits for the desktop: {why}", outgoing.reminder.id));
                stop.is_resting = true;
            }
        }
        let bulletins = self.store.write(|| {
            self.follow_the_desk(server)?;
            self.add_the_screen(queue, server)
        })?;
        Ok(batch::fitted(queue, MOST_POPUPS.saturating_sub(bulletins).max(1)))
    }

    /// A new login, or a restarted server, gets all that is waiting.
    fn follow_the_desk(&self, server: &Server) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        store.take_back_screen(now)?;
        let (old, new) = (store.desk()?, desk_of(server));
        if old != new {
            if !(server.ends_when_idle() && old.bus == new.bus) {
                for reminder in store.all(Which::Waiting, now)?.into_iter().flatten() {
                    if let Some(waiting) = reminder.waiting()
                        && self.routes.leads_to(Via::Desktop, &reminder.details.via)
                    {
                        let notice = Notice::new(NoticeKind::Due, waiting.due);
                        store.put_on_screen(&OnScreen::new(reminder.id, notice, now))?;
                    }
                }
            }
            store.move_to_desk(&new, now)?;
        }
        if server.is_locked { store.note_lock(now) } else { Ok(()) }
    }

    /// Drops the rows that are out of date, and returns how many bulletins are going to be open.
    fn add_the_screen(&self, queue: &mut Vec<Outgoing>, server: &Server) -> Result<usize> {
        let (store, now) = (self.store, self.view.now);
        let is_for_the_desktop = |outgoing: &&Outgoing| outgoing.stop_at(Via::Desktop).is_some();
        let new_bulletin = queue.iter().filter(is_for_the_desktop).find(|outgoing| outgoing.is_a_bulletin());
        if let Some(bulletin) = new_bulletin {
            store.forget_bulletins(bulletin.head().kind, now)?;
        }
        let mut bulletins: HashSet<Option<i64>> = HashSet::from_iter(new_bulletin.map(|_| None));
        let news: HashMap<_, _> = queue
            .iter()
            .filter(is_for_the_desktop)
            .filter(|it| !it.is_a_bulletin())
            .map(|it| (it.reminder.id, it))
            .collect();
        let mut standing = Vec::new();
        for row in store.screen()? {
            let Notice { kind, due, .. } = row.notice;
            let reminder = match news.get(&row.id) {
                _ if row.is_bulletin => {
                    bulletins.extend(row.popup.map(Some));
                    continue;
                }
                Some(outgoing) if outgoing.notices.iter().any(|notice| notice.due == due) => None,
                Some(outgoing) => Some(outgoing.reminder.clone()),
                None => store.find(row.id, now).ok().flatten(),
            };
            match reminder.filter(|reminder| reminder.still_stands(kind, due, row.shown_at, now)) {
                Some(reminder) => standing.push((row, reminder)),
                None => store.take_off_screen(&row)?,
            }
        }
        standing.sort_by_key(|(row, _)| Reverse(row.notice.due));
        let returns = |row: &OnScreen, is_urgent| row.is_to_come_again(now) && self.may_return(is_urgent, server);
        let mut returning = HashSet::new();
        for (row, _) in standing.iter().filter(|(row, reminder)| returns(row, reminder.details.urgent)) {
            returning.insert(row.popup);
        }
        let is_crowded =
            news.len() + standing.len() + bulletins.len() > MOST_POPUPS && news.len() + returning.len() > 0;
        for (mut row, reminder) in standing {
            let is_urgent = reminder.details.urgent;
            let role = if server.holds_back(is_urgent).is_some() {
                // It cannot go into a digest now, so it makes room for what is urgent, and comes back later.
                if is_crowded && row.popup.take().is_some() {
                    store.put_on_screen(&OnScreen { again_at: Some(now), ..row })?;
                }
                continue;
            } else if returns(&row, is_urgent) || row.popup.is_some() && returning.contains(&row.popup) {
                Role::Returning(row.clone())
            } else if row.popup.is_some() {
                Role::Staying(row.clone())
            } else {
                continue;
            };
            // It was not late when it was first shown.
            if row.notice.kind == NoticeKind::Due {
                row.notice.kind = NoticeKind::Nag;
            }
            let stops = vec![Stop::once(Via::Desktop)];
            queue.push(Outgoing { stops, role, ..Outgoing::again(reminder, vec![row.notice], self.view) });
        }
        Ok(bulletins.len())
    }

    /// Notes which popup has a letter.
    pub(super) fn note_on_screen(&self, outgoing: &Outgoing, popup: &Sent) -> Result<()> {
        let now = self.view.now;
        let mut row = match &outgoing.role {
            Role::Returning(row) | Role::Staying(row) => row.clone(),
            _ => OnScreen::new(outgoing.reminder.id, outgoing.head().clone(), now),
        };
        row.is_bulletin = outgoing.is_a_bulletin();
        row.popup = Some(popup.number);
        if popup.is_announced {
            row.has_come_again(now);
            if popup.is_hidden {
                row.goes_out_of_sight(&outgoing.reminder, now);
            }
        }
        self.store.put_on_screen(&row)
    }
}

/// A popup that the desktop has taken.
#[derive(Default)]
pub struct Sent {
    number: i64,
    is_announced: bool,
    /// The desktop takes it down by itself.
    is_hidden: bool,
}

impl Sent {
    pub fn new(notification: &Notification, server: &Server) -> Self {
        let is_announced = notification.manner != Manner::Unannounced;
        Self { number: notification.popup, is_announced, is_hidden: server.hides(notification.urgent) }
    }
}
