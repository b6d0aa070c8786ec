//! Keeps the desktop in step with what is waiting: what it has lost or hidden is shown again, and only a few popups are
//! open.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Tick;
use super::batch::{self, Batch, MOST_POPUPS};
use super::queue::{Destination, Purpose, QueueEntry};
use crate::channel::desktop::Server;
use crate::channel::{Manner, Notification, Urgency};
use crate::reminder::{Notice, NoticeKind, Reminder, ReminderId, Via};
use crate::store::{DesktopSession, OnScreen, Selection};
use crate::system::job_file::Stamp;
use crate::system::retry::Chore;

/// What the `screen` table has to know of a popup that the desktop has accepted.
#[derive(Default)]
pub(super) struct SentPopup {
    number: i64,
    is_announced: bool,
    /// The desktop takes it down by itself.
    is_hidden: bool,
}

impl SentPopup {
    pub(super) fn new(notification: &Notification, server: &Server) -> Self {
        Self {
            number: notification.popup_number,
            is_announced: notification.manner != Manner::Unannounced,
            is_hidden: server.hides(notification.urgency),
        }
    }
}

fn session_of(server: &Server) -> DesktopSession {
    DesktopSession { bus: server.bus.clone(), server: server.owner.clone() }
}

impl Tick<'_> {
    /// The notification server, for work that can wait until there is one. Asking for a server that is not running has
    /// the bus try to start it, so that is done only once in a while.
    pub(super) fn available_server(&mut self) -> Option<Server> {
        let job_file = self.context.job_file();
        if !self.channels.is_server_running().ok()? {
            if job_file.was_just_tried(Chore::StartTheServer, self.view.now) {
                return None;
            }
            job_file.set_stamp(Stamp::ServerTried, self.view.now);
        }
        self.channels.server().ok()
    }

    /// Whether the desktop lacks something that is waiting. It writes nothing to the store.
    pub(super) fn is_screen_out_of_date(&mut self) -> Result<bool> {
        let store = self.store;
        if !self.routes.allows(Via::Desktop) || !store.any(Selection::Waiting)? {
            return Ok(false);
        }
        let session = store.session()?;
        let has_never_used_the_desktop = session == DesktopSession::default();
        if has_never_used_the_desktop && !self.routes.leads_to(Via::Desktop, &[]) {
            return Ok(false);
        }
        let Some(server) = self.available_server() else { return Ok(false) };
        let (is_any_to_come_again, is_any_urgent) = store.returns_to_screen(self.view.now)?;
        let urgency = if is_any_urgent { Urgency::Urgent } else { Urgency::Normal };
        Ok(session != session_of(&server)
            || (server.is_locked && store.awaits_an_unlock()?)
            || (is_any_to_come_again && self.may_show_again(urgency, &server)))
    }

    fn may_show_again(&self, urgency: Urgency, server: &Server) -> bool {
        server.holds_back(urgency).is_none() && (urgency == Urgency::Urgent || !self.is_quiet)
    }

    /// The desktop's notifications. It defers the entries that would not be seen now, and adds an entry for each notice
    /// that is on the screen or is to come back to it.
    pub(super) fn plan_popups(&self, entries: &mut Vec<QueueEntry>, server: &Server) -> Result<Vec<Batch>> {
        for entry in entries.iter_mut() {
            let id = entry.reminder.id;
            let urgency = if entry.is_a_bulletin() { Urgency::Normal } else { Urgency::of(&entry.reminder) };
            if let Some(why) = server.holds_back(urgency)
                && let Some(destination) = entry.destination_mut(Via::Desktop)
            {
                self.console.trace(format_args!("#{id}: waits for the desktop: {why}"));
                destination.is_deferred = true;
            }
        }
        let bulletins = self.store.write(|| {
            self.follow_the_server(server)?;
            self.add_screen_rows(entries, server)
        })?;
        let room = MOST_POPUPS.saturating_sub(bulletins).max(1);
        Ok(batch::batches_for_the_screen(entries, room))
    }

    /// Updates the `screen` table for what has happened to the desktop. A new login or a restarted server has lost all
    /// popups, so it gets all that is waiting.
    fn follow_the_server(&self, server: &Server) -> Result<()> {
        let store = self.store;
        let now = self.view.now;
        store.take_back_screen(now)?;
        let old = store.session()?;
        let new = session_of(server);
        if old != new {
            let has_lost_nothing = server.ends_when_idle() && old.bus == new.bus;
            if !has_lost_nothing {
                self.put_all_waiting_on_screen()?;
            }
            store.move_to_session(&new, now)?;
        }
        if server.is_locked {
            store.note_lock(now)?;
        }
        Ok(())
    }

    fn put_all_waiting_on_screen(&self) -> Result<()> {
        let now = self.view.now;
        for reminder in self.store.all(Selection::Waiting, now)?.into_iter().flatten() {
            if let Some(waiting) = reminder.waiting()
                && self.routes.leads_to(Via::Desktop, &reminder.details.via)
            {
                let notice = Notice::new(NoticeKind::Due, waiting.due);
                self.store.put_on_screen(&OnScreen::new(reminder.id, notice, now))?;
            }
        }
        Ok(())
    }

    /// Adds an entry for each row of the `screen` table that is in an open popup or is to be shown again. Returns how
    /// many bulletins are going to be open, since those take room too.
    fn add_screen_rows(&self, entries: &mut Vec<QueueEntry>, server: &Server) -> Result<usize> {
        let now = self.view.now;
        let mut new_bulletin = None;
        let mut incoming = HashMap::new();
        for entry in entries.iter().filter(|entry| entry.is_ready_for(Via::Desktop)) {
            if !entry.is_a_bulletin() {
                incoming.insert(entry.reminder.id, entry);
            } else if new_bulletin.is_none() {
                new_bulletin = Some(entry.head().kind);
            }
        }
        if let Some(kind) = new_bulletin {
            self.store.forget_bulletins(kind, now)?;
        }

        let mut open_bulletins = HashSet::new();
        let mut standing = Vec::new();
        for row in self.store.screen()? {
            if row.is_bulletin {
                if let Some(popup) = row.popup {
                    open_bulletins.insert(popup);
                }
            } else if let Some(reminder) = self.reminder_if_still_standing(&row, &incoming) {
                standing.push((row, reminder));
            } else {
                self.store.take_off_screen(&row)?;
            }
        }
        standing.sort_by_key(|(row, _)| Reverse(row.notice.due));
        let bulletins = open_bulletins.len() + usize::from(new_bulletin.is_some());

        let mut popups_to_repeat = HashSet::new();
        for (row, reminder) in &standing {
            if self.is_time_to_show_again(row, reminder, server) {
                popups_to_repeat.insert(row.popup);
            }
        }
        let is_sending_any = !incoming.is_empty() || !popups_to_repeat.is_empty();
        let is_crowded = is_sending_any && incoming.len() + standing.len() + bulletins > MOST_POPUPS;
        for (row, reminder) in standing {
            let is_open = row.popup.is_some();
            // If one row of a digest is shown again, the other rows go with it.
            let is_in_a_repeated_popup = is_open && popups_to_repeat.contains(&row.popup);
            if server.holds_back(Urgency::of(&reminder)).is_some() {
                // It cannot be sent in a digest now, so its popup is closed to make room for what is urgent, and it
                // comes back later.
                if is_crowded && is_open {
                    self.store.put_on_screen(&OnScreen { popup: None, again_at: Some(now), ..row })?;
                }
            } else if is_in_a_repeated_popup || self.is_time_to_show_again(&row, &reminder, server) {
                entries.push(self.entry_on_screen(reminder, row.notice.clone(), Purpose::ShowAgain(row)));
            } else if is_open {
                entries.push(self.entry_on_screen(reminder, row.notice.clone(), Purpose::KeepOpen(row)));
            }
        }
        Ok(bulletins)
    }

    /// The reminder of a row, or `None` if the row is out of date: its occurrence has been answered or replaced, or one
    /// of the `incoming` entries is about to show it anew.
    fn reminder_if_still_standing(
        &self,
        row: &OnScreen,
        incoming: &HashMap<ReminderId, &QueueEntry>,
    ) -> Option<Reminder> {
        let Notice { kind, due, .. } = row.notice;
        let reminder = match incoming.get(&row.id) {
            Some(entry) if entry.notices.iter().any(|notice| notice.due == due) => return None,
            Some(entry) => entry.reminder.clone(),
            None => self.store.find(row.id, self.view.now).ok()??,
        };
        reminder.still_stands(kind, due, row.shown_at, self.view.now).then_some(reminder)
    }

    fn is_time_to_show_again(&self, row: &OnScreen, reminder: &Reminder, server: &Server) -> bool {
        row.is_to_come_again(self.view.now) && self.may_show_again(Urgency::of(reminder), server)
    }

    fn entry_on_screen(&self, reminder: Reminder, mut notice: Notice, purpose: Purpose) -> QueueEntry {
        // As a nag it reads "still waiting". It would otherwise read "late", which it was not when it was first shown.
        if notice.kind == NoticeKind::Due {
            notice.kind = NoticeKind::Nag;
        }
        let destinations = vec![Destination::once(Via::Desktop)];
        QueueEntry { destinations, purpose, ..QueueEntry::recorded(reminder, vec![notice], &self.view) }
    }

    /// Records which popup shows an entry.
    pub(super) fn note_on_screen(&self, entry: &QueueEntry, popup: &SentPopup) -> Result<()> {
        let now = self.view.now;
        let mut row = match &entry.purpose {
            Purpose::ShowAgain(row) | Purpose::KeepOpen(row) => row.clone(),
            Purpose::Deliver | Purpose::Bulletin(_) => OnScreen::new(entry.reminder.id, entry.head().clone(), now),
        };
        row.is_bulletin = entry.is_a_bulletin();
        row.popup = Some(popup.number);
        if popup.is_announced {
            row.has_come_again(now);
            if popup.is_hidden {
                row.goes_out_of_sight(&entry.reminder, now);
            }
        }
        self.store.put_on_screen(&row)
    }
}
