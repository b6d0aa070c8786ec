//! The heads-ups about what has happened to several reminders at once: a change of the machine's zone, or a sync that
//! has stopped them.

use anyhow::Result;

use super::Tick;
use super::outgoing::{Fate, Outgoing, Role, Stop};
use crate::base::english::count;
use crate::channel::Channels;
use crate::reminder::{Notice, NoticeKind, Reminder, State, Upset, Via};
use crate::store::Which;
use crate::system::job_file::Lock;
use crate::zone::{self, Instant, Zone};

impl Tick<'_> {
    pub(super) fn tell_of_the_zone(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let store = self.store;
        let Some(name) = store.left_zone()? else { return Ok(()) };
        // A zone with no name cannot be found again.
        let queue = match self.context.zones.get(&name) {
            Ok(left) => store.read(|| self.upset_by_leaving(&left))?,
            Err(_) => Vec::new(),
        };
        if self.tell(queue, lock, channels)? {
            store.write(|| store.forget_left_zone())?;
        }
        Ok(())
    }

    pub(super) fn tell_of_stops(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let (store, now) = (self.store, self.view.now);
        let mut stops = Vec::new();
        let mut queue = Vec::new();
        for (id, due) in store.untold_stops()? {
            let reminder = store.find(id, now).ok().flatten().filter(|reminder| reminder.state(now) == State::Stopped);
            if self.is_quiet && reminder.as_ref().is_some_and(|it| it.waits_out_quiet_hours(NoticeKind::HeadsUp)) {
                continue;
            }
            stops.push(id);
            let Some(reminder) = reminder else { continue };
            let lost = due.map(|due| format!(", so it will not ring {}", self.view.instant(due))).unwrap_or_default();
            let remark = format!("deleted or stopped elsewhere{lost}; to go on with it: nudj resume {id}");
            queue.extend(self.heads_up("Sync has stopped reminders", reminder, due.unwrap_or(now), remark));
        }
        if !stops.is_empty() && self.tell(queue, lock, channels)? {
            store.write(|| stops.iter().try_for_each(|id| store.forget_untold_stop(*id)))?;
        }
        Ok(())
    }

    /// `None` if no channel of this tick takes the reminder's notifications.
    fn heads_up(&self, title: &str, reminder: Reminder, due: Instant, remark: String) -> Option<Outgoing> {
        let vias = Via::ALL.into_iter().filter(|via| self.routes.leads_to(*via, &reminder.details.via));
        let stops: Vec<Stop> = vias.filter(|via| !self.routes.is_shut(*via)).map(Stop::once).collect();
        if stops.is_empty() {
            return None;
        }
        let notice = Notice::new(NoticeKind::HeadsUp, due).with_remark(remark);
        let role = Role::Bulletin(title.to_owned());
        Some(Outgoing { stops, role, fate: Fate::Unsent, ..Outgoing::again(reminder, vec![notice], self.view) })
    }

    /// Says whether that is the end of it. Only the desktop is tried again at each tick.
    fn tell(&mut self, mut queue: Vec<Outgoing>, lock: &Lock, channels: &mut Channels) -> Result<bool> {
        queue.sort_by_key(|outgoing| outgoing.head().due);
        let vias: Vec<Via> = queue.iter().flat_map(|outgoing| &outgoing.stops).map(|stop| stop.via).collect();
        let failed = self.post(queue, self.store.version()?, lock, channels)?;
        Ok(vias.is_empty() || vias.iter().any(|via| !failed.contains(via) || *via != Via::Desktop))
    }

    fn upset_by_leaving(&self, left: &Zone) -> Result<Vec<Outgoing>> {
        let view = self.view;
        let title = format!("The time zone is now {}", zone::label(self.context.zones.machine()?.name()));
        let mut queue = Vec::new();
        // The change itself can have made a one-off expire.
        let just_changed = self.store.all(Which::ChangedSince(view.now), view.now)?.into_iter().flatten();
        let live = self.store.all(Which::Live, view.now)?.into_iter().flatten();
        for reminder in just_changed.filter(|reminder| !reminder.is_live()).chain(live) {
            let Some((due, upset)) = reminder.upset_by_leaving(left, view.now) else { continue };
            let (id, time, zone) = (reminder.id, view.instant(due), zone::label(left.name()));
            let remark = match upset {
                Upset::Moved { from } => format!(
                    "{} {time} here; for that time in {zone}, which is {} here: nudj edit {id} --tz {zone}",
                    if due > view.now { "rings" } else { "has expired, since it was due" },
                    view.instant(from)
                ),
                Upset::LongGap { since } => {
                    format!("next {time}, which is {} after the last", count((due - since).num_hours(), "hour"))
                }
            };
            queue.extend(self.heads_up(&title, reminder, due, remark));
        }
        Ok(queue)
    }
}
