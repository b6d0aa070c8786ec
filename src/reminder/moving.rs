//! Moving one occurrence, earlier or later.

use super::timeline::{Cause, Stretch};
use super::{Acted, Entry, Fate, Fired, Life, Outcome, Reminder, Slot};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Occurrence};
use crate::zone::{DAY, Instant, SECOND};

impl Reminder {
    /// The key and due time of the occurrence that `move ID` means: what is due, or else what was shown in the last day
    /// and is waiting, or else the next.
    pub fn current_to_move(&self, now: Instant) -> Result<(Moment, Instant), Problem> {
        let due = self.unshown(now).map(|run| (run.last.key, run.last.due));
        let is_meant =
            |fired: &Fired| now - fired.told_at < DAY || fired.snoozed_until.is_some() || self.coming(now).is_none();
        let waiting = self.waiting().filter(is_meant).map(|fired| (fired.key, fired.due));
        due.or(waiting).map_or_else(|| self.next_to_move(now), Ok)
    }

    pub fn next_to_move(&self, now: Instant) -> Result<(Moment, Instant), Problem> {
        self.coming(now).map(|turn| (turn.key, turn.due)).ok_or_else(|| self.unavailable("move", now))
    }

    /// The one unanswered occurrence within a stretch of time.
    pub fn one_to_move(&self, within: &Stretch, now: Instant) -> Result<(Moment, Instant), Problem> {
        let id = self.id;
        if matches!(self.progress.life, Life::Ended(_)) {
            return Err(self.unavailable("move", now));
        }
        let waiting = self.waiting().map(|fired| (fired.key, fired.due));
        let turns = self.turns_outside(Vec::new(), Some(*within.start())).filter(|turn| turn.cause != Cause::Again);
        let mut found: Vec<_> =
            turns.take_while(|turn| turn.rings <= *within.end()).take(2).map(|turn| (turn.key, turn.due)).collect();
        if found.is_empty() {
            let is_named = |slot: &&Slot| within.contains(&self.at(slot.due)) || within.contains(&self.at(slot.key));
            found.extend(self.progress.open_slots().filter(is_named).map(|slot| (slot.key, self.at(slot.due))));
        }
        found.extend(waiting.filter(|(_, due)| within.contains(due)));
        match found[..] {
            [only] => Ok(only),
            [] => Err(refuse(format!("#{id} has no occurrence to move then"))
                .hint(format!("`nudj show {id}` lists the coming ones"))),
            _ => Err(refuse(format!("#{id} has more than one occurrence then"))
                .hint(format!("name its time too, like: nudj move {id} friday 8pm --to 9pm"))),
        }
    }

    /// Moves the occurrence with this key and due time.
    pub fn move_to(&mut self, (key, due): (Moment, Instant), to: Occurrence, now: Instant) -> Acted {
        self.act(now, |this| {
            if to.at == due && this.slot(key).is_none_or(|slot| slot.delay.is_none()) {
                return Ok(None);
            }
            if let Some(fired) = this.waiting().filter(|fired| fired.key == key) {
                this.answer_waiting(fired, Fate::Passed, now);
            } else if let Some(run) = this.unshown(now).filter(|run| run.last.key == key && run.missed == 0) {
                this.answer_turn(&run.last, Fate::Passed, now);
            }
            if this.schedule.is_one_off() {
                this.schedule.set_due(to.moment);
                this.progress.open_from = Some(to.moment);
                (this.progress.last, this.progress.slots, this.progress.skips) = (None, Vec::new(), Vec::new());
            } else {
                this.slot_mut(key).fate = Fate::Passed;
                this.refuse_if_taken(to.at)?;
                let slot = this.slot_mut(key);
                (slot.due, slot.delay, slot.fate) = (to.moment, None, Fate::Open);
            }
            Ok(Some(Entry { until: Some(to.at), ..this.entry(Outcome::Moved, Some(due), now) }))
        })
    }

    /// A moved occurrence must fire at its new time, and by itself.
    fn refuse_if_taken(&self, at: Instant) -> Result<(), Problem> {
        let id = self.id;
        let (cause, hint) = if self.turns(Some(at)).next().is_some_and(|turn| turn.rings < at + SECOND) {
            (format!("#{id} already fires then"), format!("give another time, or drop this one: nudj skip {id} next"))
        } else if self.paused_time().is_some_and(|paused| paused.contains(&at)) {
            (format!("#{id} is paused then"), format!("give another time, or end the pause: nudj resume {id}"))
        } else if self.snoozed_time().iter().any(|snoozed| snoozed.contains(&at)) {
            (format!("#{id} is snoozed past that time"), "give a time after the snooze ends".into())
        } else {
            return Ok(());
        };
        Err(refuse(cause).hint(hint))
    }

    /// The occurrences that are still to fire at another time than their scheduled one, as (from, to).
    pub fn moves(&self) -> impl Iterator<Item = (Instant, Instant)> {
        let is_running = matches!(self.progress.life, Life::Running { .. });
        let open = self.progress.open_slots().filter(move |_| is_running);
        open.map(|slot| (self.at(slot.key), self.at(slot.due))).filter(|(from, to)| from != to)
    }
}
