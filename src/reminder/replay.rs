//! Replaying a ledger: what each kind of answer does to the `Effects`.

use super::effects::{
    DueSource, Effects, OccurrenceState, ReplacedBefore, Resolution, SkippedStretch, Snoozed, Suspension,
};
use super::{Act, Answer, CLOCK_TOLERANCE, PauseStart, Reminder, Serial, Stretch, Target};
use crate::schedule::{Key, Moment};
use crate::zone::{Instant, SECOND};

struct Replay<'a> {
    reminder: &'a Reminder,
    now: Instant,
    effects: Effects,
}

impl Reminder {
    /// Adds up the answers that are in force.
    ///
    /// They are applied in the order of their serials. That order is the same on every machine, so the result does not
    /// depend on the order in which the answers arrived. Each answer's key is looked up in the schedule as it is now,
    /// which is how an answer follows its occurrence through an edit.
    ///
    /// For example, a pill is due daily at 9:00, and its ledger has three answers:
    ///
    /// 1. Snooze Monday's until 9:30.
    /// 2. Monday's is done.
    /// 3. Move Wednesday's to 14:00.
    ///
    /// The effects then have two occurrences. Monday 9:00 is done, and has lost its snooze. Wednesday 9:00 is open,
    /// and due at 14:00. Tuesday is not among them, since no answer names it. If the schedule is edited to 10:00, the
    /// same ledger gives Monday 10:00 as done, and Wednesday 10:00 as due at 14:00.
    ///
    /// `now` matters only for answers that are ahead of this machine's clock: see `apply` and `has_come`.
    pub(super) fn replay(&self, now: Instant) -> Effects {
        let mut replay = Replay { reminder: self, now, effects: Effects::default() };
        // A one-off has no calendar to ring from, so its occurrence is listed even if no answer names it.
        if self.schedule.is_one_off() {
            replay.occurrence(&Key::exact(self.schedule.anchor()));
        }
        for answer in self.ledger.in_force() {
            replay.apply(answer);
        }
        replay.effects
    }

    /// The next time of a repeat after done, or `None` once its count is used up. A wait that is given in days keeps
    /// the schedule's time of day.
    pub(super) fn due_after_done(&self, effects: &Effects) -> Option<Moment> {
        let repeat = self.schedule.after_done()?;
        if repeat.left.is_some_and(|left| left as usize <= effects.used.len()) {
            return None;
        }
        let Some(from) = effects.counts_from else { return self.schedule.due() };
        if repeat.length.seconds > 0 {
            return repeat.length.after(from, &self.zone);
        }
        let day = repeat.days_after(self.day(from)).next()?;
        let time_of_day = self.schedule.anchor().wall(&self.zone).time();
        Some(Moment::Wall(day.and_time(time_of_day)))
    }
}

impl Replay<'_> {
    fn at(&self, moment: Moment) -> Instant {
        self.reminder.at(moment)
    }

    fn apply(&mut self, answer: &Answer) {
        // An answer that is dated in the future counts from an earlier time, until the clock catches up with it.
        let at = self.reminder.delivery.counts_from(answer.at, self.now);
        let is_in_the_future = at != answer.at;
        if is_in_the_future {
            self.effects.change_at(answer.at - CLOCK_TOLERANCE);
        }
        if answer.act == Act::WasDone || (matches!(answer.act, Act::Done(_)) && answer.entry.is_some()) {
            self.effects.last_done = self.effects.last_done.max(Some((at, answer.serial)));
        }
        match answer.act {
            Act::Pause { start: PauseStart::Now { .. }, until } if is_in_the_future => {
                let start = PauseStart::Now { passes_over_from: at + SECOND };
                let until = until.map(|until| self.shifted(until, answer, at));
                self.pause(answer.serial, start, until, at)
            }
            Act::Pause { start, until } => self.pause(answer.serial, start, until, at),
            Act::Resume => self.resume(at),
            Act::Stop { dropped, .. } => self.stop(answer.serial, dropped, at),
            // The answer was for a one-off's earlier time, or for a schedule of another kind.
            _ if answer.serial.counter <= self.reminder.timing.answers_after => {}
            Act::Done(target) | Act::Skip(target) if self.reminder.schedule.after_done().is_some() => {
                self.restart_the_wait(answer.serial, target, at)
            }
            Act::Done(target) => self.close(target, Resolution::Done, at),
            Act::Skip(target) => self.skip(target, at),
            Act::SkipAll { from, through, current } => self.skip_all(&from, &through, current, at),
            Act::Unskip { from, through } => self.unskip(self.at(from)..=self.at(through)),
            Act::Snooze { target, until, passes_over } => {
                let until = if target.was_due { self.shifted(until, answer, at) } else { until };
                self.close(target, Resolution::Open, at);
                self.occurrence(&target.key).snooze = Some(Snoozed { until, was_due: target.was_due, passes_over });
            }
            Act::SnoozeWarning { key, until } => {
                let until = self.at(self.shifted(until, answer, at));
                self.effects.warning_snoozes.insert(self.reminder.scheduled_at(&key), until);
            }
            Act::Move { target, to } => {
                self.close(target, Resolution::Open, at);
                let occurrence = self.occurrence(&target.key);
                occurrence.due = to;
                occurrence.placement = DueSource::Moved;
            }
            Act::Keep { key, due, missed } => self.keep(&key, due, missed),
            Act::Follow { from, to } => self.follow(from, to),
            Act::Retract(_) | Act::Passed { .. } | Act::Rename | Act::WasDone | Act::Note => {}
        }
    }

    /// The end of a snooze or a pause, for an answer that counts from `at`. It keeps its distance from the answer, so
    /// that ten minutes under a clock that was a year ahead are still ten minutes.
    fn shifted(&self, end: Moment, answer: &Answer, at: Instant) -> Moment {
        if at == answer.at {
            return end;
        }
        Moment::Instant(at + (self.at(end) - answer.at))
    }

    /// The state of the occurrence with this key, which is added if no answer has named it yet.
    fn occurrence(&mut self, key: &Key) -> &mut OccurrenceState {
        let scheduled = self.reminder.counterpart(key);
        let at = self.at(scheduled);
        // Only a machine that had not heard of a skip can have named an occurrence in it, so the skip stands.
        let resolution = if self.effects.is_skipped(at) { Resolution::Skipped } else { Resolution::Open };
        let untouched = OccurrenceState { key: *key, resolution, ..OccurrenceState::open(scheduled) };
        self.effects.occurrences.entry(at).or_insert(untouched)
    }

    /// Does what every answer to one occurrence does, be it a done, a skip, a snooze or a move.
    ///
    /// 1. The occurrence takes `resolution`, unless it has a stronger one. A snooze and a move pass `Open`, so neither
    ///    reopens what another machine has marked as done.
    /// 2. Its snooze ends. The occurrences that the snooze has silenced so far stay silent.
    /// 3. If it was due when it was answered, the unanswered occurrences before it are over.
    ///
    /// For example, a pill is due daily at 9:00 and Monday's is never answered. On Tuesday at 9:05 the user marks
    /// Tuesday's as done. All that is due before Tuesday 9:00 is now replaced, so Monday's no longer waits, on this
    /// machine or any other. Had the user answered Tuesday's early, at 7:00, the target would not have been due, and
    /// Monday's would still wait.
    fn close(&mut self, target: Target, resolution: Resolution, at: Instant) {
        let occurrence = self.occurrence(&target.key);
        occurrence.resolution = occurrence.resolution.max(resolution);
        occurrence.answered_at = Some(at);
        let snooze = occurrence.snooze.take();
        let occurrence = *occurrence;
        if let Some(snooze) = snooze
            && snooze.passes_over
        {
            self.effects.snoozed_over.push(self.at(occurrence.due)..=at.min(self.at(snooze.until)));
        }
        if target.was_due {
            self.replace_those_before(&occurrence, &target.key, at);
        }
    }

    /// Ends the unanswered occurrences before one that was due when it was answered at `at`.
    ///
    /// An edit can have changed its time since, say from 9:00 to 10:00. The calendar is then over up to the later of
    /// the two, so that the earlier times of that day do not come back. A kept, snoozed or moved occurrence has a time
    /// of its own, and is over only if that is before both.
    fn replace_those_before(&mut self, occurrence: &OccurrenceState, key: &Key, at: Instant) {
        let fell_due = match occurrence.placement {
            DueSource::OnCalendar => key.time,
            // It was answered on a machine that had not heard of the move.
            DueSource::Moved if self.at(occurrence.due) > at => Moment::Instant(at),
            DueSource::Moved | DueSource::Kept => occurrence.due,
        };
        if !self.has_come(fell_due) {
            return;
        }
        let fell_due = self.at(fell_due);
        let due = self.at(occurrence.due);
        self.effects.replaced_before.advance(ReplacedBefore {
            calendar: Some(if occurrence.is_moved() { fell_due } else { fell_due.max(due) }),
            others: Some(fell_due.min(due)),
            moved: Some(fell_due.min(due).min(at)),
        });
    }

    /// Whether a due time has come on this machine. If it has not, the reminder is derived again when it does.
    ///
    /// An answer that was given under another clock, or in another zone, must replace nothing before then.
    fn has_come(&mut self, due: Moment) -> bool {
        if self.reminder.delivery.shown_for(due).is_some() || self.at(due) <= self.now {
            return true;
        }
        self.effects.change_at(self.at(due));
        false
    }

    /// Answers a repeat after done. Its next occurrence is measured from the answer with the latest time.
    fn restart_the_wait(&mut self, serial: Serial, target: Target, at: Instant) {
        self.effects.used.insert(self.at(target.key.time));
        self.effects.occurrences.clear();
        if self.effects.counts_from <= Some(at) {
            self.effects.counts_from = Some(at);
            self.effects.counted_by = Some(serial);
        }
    }

    fn skip(&mut self, target: Target, at: Instant) {
        self.close(target, Resolution::Skipped, at);
        let Reminder { schedule, zone, .. } = self.reminder;
        let occurrence = *self.occurrence(&target.key);
        // Skipping a day's only time in advance skips the day, which stays so when an edit gives it more times.
        let was_alone = target.key.was_alone_on_its_day();
        let is_alone = schedule.key(occurrence.scheduled, zone).was_alone_on_its_day();
        if was_alone && !is_alone && !target.was_due && !occurrence.is_moved() {
            let stretch = self.reminder.whole_day(target.key.time);
            self.effects.skips.push(SkippedStretch { stretch, answered_at: at });
        }
    }

    /// Skips a stretch of the calendar, and the occurrences that have been moved or postponed into it.
    fn skip_all(&mut self, from: &Key, through: &Key, current: Option<Target>, at: Instant) {
        let stretch = self.reminder.scheduled_at(from)..=self.reminder.scheduled_at(through);
        if let Some(current) = current {
            self.close(current, Resolution::Skipped, at);
        }
        let mut within = Vec::new();
        for occurrence in self.effects.occurrences.values() {
            let first_ring = match occurrence.snooze {
                Some(snooze) if !snooze.was_due => snooze.until,
                _ => occurrence.due,
            };
            if stretch.contains(&self.at(occurrence.due)) || stretch.contains(&self.at(first_ring)) {
                within.push(occurrence.key);
            }
        }
        for key in within {
            self.close(Target { key, was_due: false }, Resolution::Skipped, at);
        }
        self.effects.skips.push(SkippedStretch { stretch, answered_at: at });
    }

    /// Cuts `wanted` out of every skipped stretch, and reopens the skipped occurrences in it.
    fn unskip(&mut self, wanted: Stretch) {
        for SkippedStretch { stretch, answered_at } in std::mem::take(&mut self.effects.skips) {
            let (start, end) = stretch.into_inner();
            let before = start..=end.min(*wanted.start() - SECOND);
            let after = start.max(*wanted.end() + SECOND)..=end;
            for stretch in [before, after] {
                if !stretch.is_empty() {
                    self.effects.skips.push(SkippedStretch { stretch, answered_at });
                }
            }
        }
        for occurrence in self.effects.occurrences.values_mut() {
            if occurrence.resolution == Resolution::Skipped && wanted.contains(&self.reminder.at(occurrence.due)) {
                occurrence.resolution = Resolution::Open;
            }
        }
    }

    /// Holds an occurrence at the due time that it had before an edit. A move by the user wins over this.
    fn keep(&mut self, key: &Key, due: Moment, missed: u32) {
        let occurrence = self.occurrence(key);
        occurrence.missed = missed;
        if occurrence.is_moved() {
            return;
        }
        occurrence.due = due;
        occurrence.placement = DueSource::Kept;
        // It had replaced the earlier times of its day. They must not ring again if the edit has put them later.
        let scheduled = occurrence.scheduled;
        if self.has_come(due) {
            let calendar = Some(self.at(scheduled));
            self.effects.replaced_before.advance(ReplacedBefore { calendar, ..ReplacedBefore::default() });
        }
    }

    /// Carries the state of an occurrence over to the day that a change of holidays has given it. The old day does not
    /// ring either, since another machine may not have the new holidays yet.
    fn follow(&mut self, from: Moment, to: Moment) {
        let old = self.occurrence(&Key::exact(from));
        let mut new = OccurrenceState { key: Key::exact(to), scheduled: to, ..*old };
        if old.is_on_calendar() && old.snooze.is_none() {
            new.due = to;
            new.resolution = new.resolution.max(Resolution::Vacated);
        } else if old.is_on_calendar() {
            new.placement = DueSource::Kept;
        }
        old.resolution = old.resolution.max(Resolution::Vacated);
        old.snooze = None;
        // This keeps the answers to the old day in the short ledger for as long as the new day matters.
        old.due = to.max(new.due);
        self.effects.occurrences.insert(self.at(to), new);
    }

    /// A reminder has one pause at a time. A new pause replaces one that has not begun. If it begins at once and the
    /// reminder is already paused, it only gives that pause a new end.
    fn pause(&mut self, serial: Serial, start: PauseStart, until: Option<Moment>, at: Instant) {
        let until = until.map(|until| self.at(until));
        let (begins, covers_from) = match start {
            PauseStart::Now { passes_over_from } => (at, passes_over_from),
            PauseStart::At(from) => (self.at(from), self.at(from)),
            PauseStart::Unknown => (Instant::MIN_UTC, Instant::MIN_UTC),
        };
        self.drop_pauses_not_begun(at);
        let begins_at_once = !matches!(start, PauseStart::At(_));
        if begins_at_once && self.effects.pauses.iter().any(|pause| !pause.is_over(at)) {
            self.set_the_end_of_current_pauses(at, until);
            return;
        }
        if matches!(start, PauseStart::Now { .. }) {
            let shown_before = covers_from.min(self.now + SECOND);
            self.effects.shown_before = self.effects.shown_before.max(Some(shown_before));
        }
        self.effects.pauses.push(Suspension { serial, begins, covers_from, until });
    }

    fn drop_pauses_not_begun(&mut self, at: Instant) {
        self.effects.pauses.retain(|pause| pause.begins <= at);
    }

    fn set_the_end_of_current_pauses(&mut self, at: Instant, until: Option<Instant>) {
        for pause in &mut self.effects.pauses {
            if !pause.is_over(at) {
                pause.until = until;
            }
        }
    }

    fn end_pauses(&mut self, at: Instant) {
        // A frequent series goes on after this second, but what a pause held for a rare one can ring at once.
        let end = if self.reminder.schedule.is_rare() { at } else { at + SECOND };
        self.drop_pauses_not_begun(at);
        self.set_the_end_of_current_pauses(at, Some(end));
    }

    fn stop(&mut self, serial: Serial, dropped: Option<Target>, at: Instant) {
        if self.effects.is_stopped() {
            return;
        }
        self.end_pauses(at);
        if let Some(dropped) = dropped
            && self.reminder.schedule.after_done().is_none()
        {
            self.close(dropped, Resolution::Dropped, at);
        }
        self.effects.stops.push(Suspension { serial, begins: at, covers_from: at + SECOND, until: None });
    }

    /// Ends a pause or a stop. After a stop, nothing that was due before the resume comes back.
    fn resume(&mut self, at: Instant) {
        self.end_pauses(at);
        let after = Some(at + SECOND);
        match self.effects.stops.last_mut() {
            Some(stop) if stop.until.is_none() => stop.until = after,
            _ => return,
        }
        if self.reminder.schedule.after_done().is_none() {
            self.effects.replaced_before.advance(ReplacedBefore { calendar: after, others: after, moved: after });
        } else if self.reminder.due_after_done(&self.effects).is_some_and(|due| self.at(due) <= at) {
            self.effects.counts_from = Some(at);
            self.effects.occurrences.clear();
        }
    }
}
