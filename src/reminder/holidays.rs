//! A change of holidays moves occurrences, and what has become of each goes with it.

use super::{Fate, Fired, Reminder, Skipped, Slot, Warning};
use crate::holidays::Workdays;
use crate::schedule::Moment;
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// One that has fired does not fire again on its new day, and one that has not is overdue if that day has passed.
    pub fn follow_holidays(&mut self, workdays: &Workdays) {
        let old = self.clone();
        self.schedule.set_workdays(workdays);
        let (schedule, zone) = (self.schedule.clone(), &old.zone);
        let follow = |key: Moment| schedule.follow(&old.schedule, key, zone).filter(|new| old.at(*new) != old.at(key));
        let progress = &mut self.progress;
        for slot in &mut progress.slots {
            let key = follow(slot.key).unwrap_or(slot.key);
            let keeps_its_time = slot.due != slot.key || slot.delay.is_some();
            *slot = Slot { key, due: if keeps_its_time { slot.due } else { key }, ..*slot };
        }
        for skip in &mut progress.skips {
            let is_one = skip.first == skip.last;
            *skip = follow(skip.first).filter(|_| is_one).map_or(*skip, |key| Skipped { first: key, last: key });
        }
        progress.set_waiting(
            progress.waiting().map(|fired| Fired { key: follow(fired.key).unwrap_or(fired.key), ..fired }),
        );
        progress.warning =
            progress.warning.map(|given| Warning { key: follow(given.key).unwrap_or(given.key), ..given });
        if let Some(last) = old.progress.last.and_then(follow) {
            self.progress.last = Some(last);
            if self.slot(last).is_none() {
                self.slot_mut(last).fate = Fate::Passed;
            }
        }
        let pending = old.pending().filter(|turn| old.slot(turn.key).is_none()).and_then(|turn| follow(turn.key));
        let is_open = |key: &Moment| Some(self.at(*key)) >= self.opens_at() && schedule.has(self.at(*key), zone);
        let is_excluded = |key: &Moment| schedule.leaves_out(*key, zone) || Some(*key) == self.progress.last;
        if let Some(hidden) = pending.filter(|key| !is_open(key) && !is_excluded(key)) {
            self.slot_mut(hidden);
        }
    }

    /// The user's change of region. A day that was off and has passed does not fall due for it.
    pub fn change_region(&mut self, workdays: &Workdays, now: Instant) {
        let announced = self.announced(now);
        self.revive();
        if self.overdue(now).is_none() && self.opens_at().is_some_and(|opens| opens <= now) {
            self.open_from(now + SECOND);
        }
        self.follow_holidays(workdays);
        self.keep_warnings_of(announced, now);
        self.settle(now);
    }
}
