//! The one heads-up about what a change of the machine's zone does.

use anyhow::Result;

use super::Tick;
use super::letter::{Fate, Letter, Role, Stop};
use crate::base::english::count;
use crate::channel::Channels;
use crate::reminder::{Kind, Telling, Upset, Via};
use crate::store::Which;
use crate::system::heartbeat::Lock;
use crate::zone::{self, Zone};

impl Tick<'_> {
    pub(super) fn tell_of_the_zone(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let store = self.store;
        let Some(name) = store.left_zone()? else { return Ok(()) };
        // A zone with no name cannot be found again.
        let letters = match self.context.zones.get(&name) {
            Ok(left) => store.read(|| self.upset_by_leaving(&left))?,
            Err(_) => Vec::new(),
        };
        let vias: Vec<Via> = letters.iter().flat_map(|letter| &letter.stops).map(|stop| stop.via).collect();
        let failed = self.post(letters, store.version()?, lock, channels)?;
        // Only the desktop is tried again at each tick.
        if vias.is_empty() || vias.iter().any(|via| !failed.contains(via) || *via != Via::Desktop) {
            store.write(|| store.forget_left_zone())?;
        }
        Ok(())
    }

    fn upset_by_leaving(&self, left: &Zone) -> Result<Vec<Letter>> {
        let view = self.view;
        let title = format!("The time zone is now {}", zone::label(self.context.zones.machine()?.name()));
        let mut letters = Vec::new();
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
            let vias = Via::ALL.into_iter().filter(|via| self.routes.leads_to(*via, &reminder.details.via));
            let stops: Vec<Stop> = vias.filter(|via| !self.routes.is_shut(*via)).map(Stop::once).collect();
            let telling = Telling { kind: Kind::HeadsUp, due, missed: 0, remark: Some(remark) };
            let role = Role::Bulletin(title.clone());
            if !stops.is_empty() {
                letters.push(Letter {
                    stops,
                    role,
                    fate: Fate::Unsent,
                    ..Letter::again(reminder, vec![telling], view)
                });
            }
        }
        letters.sort_by_key(|letter| letter.head().due);
        Ok(letters)
    }
}
