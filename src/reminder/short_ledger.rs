//! Which answers can still matter. Only those are loaded with a reminder, so that its cost does not grow with its age.

use super::{Act, Answer, Ledger, Outcome, Reminder, Serial};
use crate::zone::{DAY, Instant};

impl Reminder {
    /// The ledger, cut down to the answers that can still matter.
    ///
    /// It first finds the *settled* time, before which every occurrence is over. The short ledger carries that time,
    /// and the calendar opens there, so the answers to earlier occurrences are not needed to keep those from ringing.
    /// It keeps:
    ///
    /// - the answers to occurrences that are scheduled or due from the settled time on;
    /// - the pauses, stops and resumes, from the first that can still have an effect;
    /// - the last `done`, whose time is shown to the user, and any that is dated in the future and may become the last.
    ///
    /// For example, a daily pill has been marked as done for ten years. Today's is waiting and snoozed, and next
    /// Friday's is skipped. The settled time is today's due time, and of some 3,650 answers three are kept: yesterday's
    /// done, the snooze and the skip.
    ///
    /// The reminder derives the same from the short ledger as from the whole, until the clock is set back, an answer
    /// is retracted, or another machine's answers come in. Each of those loads the whole ledger first.
    pub fn short_ledger(&self) -> Ledger {
        if self.ledger.answers().is_empty() {
            return self.ledger.clone();
        }
        let settled = self.settled_before();
        let first_suspension = self.first_suspension_that_matters(settled);
        let last_done = self.derived.effects.last_done.map(|(_, serial)| serial);
        let mut answers = Vec::new();
        for answer in self.ledger.in_force() {
            let is_a_future_done = answer.at > self.derived.derived_at && answer.outcome() == Some(Outcome::Done);
            let affects_the_state =
                answer.act.changes_state() && first_suspension.is_some_and(|first| answer.serial >= first);
            let is_the_last_done = Some(answer.serial) == last_done;
            if is_the_last_done || is_a_future_done || affects_the_state || self.still_matters(answer, settled) {
                // Only the history needs the message, and it loads the whole ledger.
                answers.push(Answer { message: String::new(), ..answer.clone() });
            }
        }
        Ledger::new(answers, self.ledger.counter, Some(self.moment_at(settled)))
    }

    /// The time before which every occurrence is over.
    fn settled_before(&self) -> Instant {
        let derived = &self.derived;
        let mut settled = derived.derived_at;
        for rings in [&derived.unpaused().off_calendar, &derived.timeline.off_calendar, &derived.snoozes] {
            for ring in rings {
                settled = settled.min(self.at(ring.due_moment));
            }
        }
        for ring in [self.pending(), self.waiting_ring(), derived.replaced].into_iter().flatten() {
            settled = settled.min(self.at(ring.due_moment));
        }
        // The move of an occurrence to an earlier time is kept, to leave its hole in the calendar. So whatever ended
        // the occurrence at that earlier time has to be kept too.
        for (&scheduled, occurrence) in derived.effects.occurrences.iter().rev() {
            if scheduled >= settled {
                settled = settled.min(self.at(occurrence.due));
            }
        }
        // The answers from before an earlier settled time are not loaded, so the time cannot go back.
        match self.ledger.settled {
            Some(earlier) => settled.max(self.at(earlier)),
            None => settled,
        }
    }

    /// The first pause or stop that can still have an effect. Pauses, stops and resumes act on each other, so all of
    /// them from this one on are kept.
    fn first_suspension_that_matters(&self, settled: Instant) -> Option<Serial> {
        let effects = &self.derived.effects;
        let mut serials = Vec::new();
        for suspension in effects.pauses.iter().chain(&effects.stops) {
            // What a pause has held rings up to a day after its end.
            if suspension.until.is_none_or(|until| until + DAY >= settled) {
                serials.push(suspension.serial);
            }
        }
        serials.into_iter().min()
    }

    /// Whether an answer has an effect on any occurrence that is not over.
    fn still_matters(&self, answer: &Answer, settled: Instant) -> bool {
        if matches!(answer.act, Act::Passed { .. } | Act::Rename | Act::WasDone | Act::Note) {
            return false;
        }
        if let Some(repeat) = self.schedule.after_done() {
            // With a limited count, every answer is needed to tell how many occurrences are left.
            let is_in_this_wait = self.derived.effects.counted_by.is_none_or(|serial| answer.serial >= serial);
            return repeat.left.is_some() || is_in_this_wait || answer.at > self.derived.derived_at;
        }
        !self.schedule.is_series() || self.still_matters_to_a_series(&answer.act, settled)
    }

    fn still_matters_to_a_series(&self, act: &Act, settled: Instant) -> bool {
        let scheduled = match act {
            Act::SkipAll { through, .. } if self.scheduled_at(through) >= settled => return true,
            Act::Unskip { through, .. } => return self.at(*through) >= settled,
            Act::SnoozeWarning { key, .. } => return self.scheduled_at(key) >= settled,
            Act::Stop { .. } => return false,
            Act::Follow { from, .. } => self.at(*from),
            Act::Keep { key, .. } => self.scheduled_at(key),
            // A skip of a day's only time covers the whole day.
            Act::Skip(target)
                if target.key.was_alone_on_its_day() && *self.whole_day(target.key.time).end() >= settled =>
            {
                return true;
            }
            _ => match act.target() {
                Some(target) => self.scheduled_at(&target.key),
                None => return false,
            },
        };
        let Some(occurrence) = self.derived.effects.occurrences.get(&scheduled) else { return false };
        scheduled.max(self.at(occurrence.due)) >= settled
    }
}
