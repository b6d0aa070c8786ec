//! What the answers in a ledger add up to. They are replayed in the order of their serials, which is the same on every
//! machine, so the result does not depend on the order in which they arrived.

use std::collections::{BTreeMap, BTreeSet};

use super::{Act, Answer, CLOCK_TOLERANCE, PauseStart, Reminder, Serial, Stretch, Target};
use crate::schedule::{Key, Moment};
use crate::zone::{Instant, SECOND};

#[derive(Clone, Debug, Default)]
pub(super) struct Effects {
    /// The occurrences that an answer names, by their scheduled time under the present schedule.
    pub occurrences: BTreeMap<Instant, Answered>,
    /// The stretches in which the calendar is skipped, each with when that was said, oldest first.
    pub skips: Vec<(Stretch, Instant)>,
    /// The stretches that snoozes passed over before they ended.
    pub snoozed_over: Vec<Stretch>,
    /// The ends of the snoozes of warnings, by the scheduled time.
    pub warning_snoozes: BTreeMap<Instant, Instant>,
    pub pauses: Vec<Break>,
    pub stops: Vec<Break>,
    /// All before this was shown on a machine that then paused the reminder.
    pub shown_before: Option<Instant>,
    pub replaced: Replaced,
    /// For a repeat after done: when its count began, by which answer, and the occurrences that have been answered.
    pub counts_from: Option<Instant>,
    pub counted_by: Option<Serial>,
    pub used: BTreeSet<Instant>,
    pub last_done: Option<(Instant, Serial)>,
    /// When the passing of time alone changes any of this.
    pub changes_at: Option<Instant>,
}

/// What has become of one occurrence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Answered {
    /// As the first answer named it. Later ones use the same, so that all follow an edit together.
    pub key: Key,
    pub scheduled: Moment,
    pub due: Moment,
    pub status: Status,
    /// When it was last answered.
    pub answered_at: Option<Instant>,
    pub place: Place,
    pub snooze: Option<Snooze>,
    /// How many earlier occurrences passed unshown before an edit kept it.
    pub missed: u32,
}

/// A later one beats an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Open,
    /// A stop has left it unanswered.
    Dropped,
    /// Other holidays have put it on another day, or have given its day to one that has had its turn.
    Vacated,
    Skipped,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    OnTheCalendar,
    Kept,
    Moved,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Snooze {
    pub until: Moment,
    pub was_due: bool,
    pub passes_over: bool,
}

/// A pause or a stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Break {
    pub serial: Serial,
    pub begins: Instant,
    /// The first time that it passes over. That is before it begins if something was overdue.
    pub covers_from: Instant,
    pub until: Option<Instant>,
}

/// The times before which occurrences are over, because a later one was answered after it fell due.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Replaced {
    pub calendar: Option<Instant>,
    pub others: Option<Instant>,
    /// A move can put an occurrence before one that was answered already, so only a later answer replaces it.
    pub moved: Option<Instant>,
}

impl Answered {
    /// Whether it is unanswered, and is due at a time of its own.
    pub fn is_apart(&self) -> bool {
        self.status <= Status::Dropped && self.place != Place::OnTheCalendar
    }

    /// An occurrence of which nothing has been said.
    pub fn open(scheduled: Moment) -> Self {
        let key = Key::exact(scheduled);
        Self {
            key,
            scheduled,
            due: scheduled,
            status: Status::Open,
            answered_at: None,
            place: Place::OnTheCalendar,
            snooze: None,
            missed: 0,
        }
    }
}

impl Break {
    pub fn covered(&self) -> Stretch {
        self.covers_from..=self.until.map_or(Instant::MAX_UTC, |until| until - SECOND)
    }

    pub fn is_over(&self, now: Instant) -> bool {
        self.until.is_some_and(|until| until <= now)
    }
}

impl Effects {
    pub fn is_stopped(&self) -> bool {
        self.stops.last().is_some_and(|stop| stop.until.is_none())
    }

    pub fn is_skipped(&self, at: Instant) -> bool {
        self.skips.iter().any(|(skipped, _)| skipped.contains(&at))
    }

    pub fn change_at(&mut self, at: Instant) {
        self.changes_at = Some(self.changes_at.map_or(at, |earlier| earlier.min(at)));
    }
}

struct Replay<'a> {
    reminder: &'a Reminder,
    now: Instant,
    effects: Effects,
}

impl Reminder {
    pub(super) fn replay(&self, now: Instant) -> Effects {
        let mut replay = Replay { reminder: self, now, effects: Effects::default() };
        if self.schedule.is_one_off() {
            replay.occurrence(&Key::exact(self.schedule.anchor()));
        }
        for answer in self.ledger.in_force() {
            replay.apply(answer);
        }
        replay.effects
    }

    /// The time that stands for a key under the present schedule.
    pub(super) fn counterpart(&self, key: &Key) -> Moment {
        self.schedule.counterpart(key, &self.zone)
    }

    /// The next time of a repeat after done. A count in days keeps its time of day. There is none once a count is used up.
    pub(super) fn due_after_done(&self, effects: &Effects) -> Option<Moment> {
        let repeat = self.schedule.after_done()?;
        if repeat.left.is_some_and(|left| left as usize <= effects.used.len()) {
            return None;
        }
        let Some(from) = effects.counts_from else { return self.schedule.due() };
        if repeat.length.seconds > 0 {
            return repeat.length.after(from, &self.zone);
        }
        let day = repeat.days_after(self.zone.wall(from).date()).next()?;
        Some(Moment::Wall(day.and_time(self.schedule.anchor().wall(&self.zone).time())))
    }
}

impl Replay<'_> {
    fn at(&self, moment: Moment) -> Instant {
        self.reminder.at(moment)
    }

    fn apply(&mut self, answer: &Answer) {
        let at = self.reminder.delivery.counts_from(answer.at, self.now);
        if at != answer.at {
            self.effects.change_at(answer.at - CLOCK_TOLERANCE);
        }
        // An end that was given under another clock keeps its distance from the answer.
        let zone = &self.reminder.zone;
        let shifted =
            |end: Moment| if at == answer.at { end } else { Moment::Instant(at + (end.instant(zone) - answer.at)) };
        if answer.act == Act::WasDone || matches!(answer.act, Act::Done(_)) && answer.entry.is_some() {
            self.effects.last_done = self.effects.last_done.max(Some((at, answer.serial)));
        }
        match answer.act {
            Act::Pause { start: PauseStart::Now { .. }, until } if at != answer.at => {
                let start = PauseStart::Now { passes_over_from: at + SECOND };
                self.pause(answer.serial, start, until.map(shifted), at)
            }
            Act::Pause { start, until } => self.pause(answer.serial, start, until, at),
            Act::Resume => self.resume(at),
            Act::Stop { dropped, .. } => self.stop(answer.serial, dropped, at),
            // It was for a one-off's earlier time, or for a schedule of another kind.
            _ if answer.serial.counter <= self.reminder.timing.answers_after => {}
            Act::Done(target) | Act::Skip(target) if self.reminder.schedule.after_done().is_some() => {
                self.count(answer.serial, target, at)
            }
            Act::Done(target) => self.close(target, Status::Done, at),
            Act::Skip(target) => self.skip(target, at),
            Act::SkipAll { from, through, current } => self.skip_all(&from, &through, current, at),
            Act::Unskip { from, through } => self.unskip(self.at(from)..=self.at(through)),
            Act::Snooze { target, until, passes_over } => {
                let until = if target.was_due { shifted(until) } else { until };
                self.close(target, Status::Open, at);
                self.occurrence(&target.key).snooze = Some(Snooze { until, was_due: target.was_due, passes_over });
            }
            Act::SnoozeWarning { key, until } => {
                let scheduled = self.at(self.reminder.counterpart(&key));
                self.effects.warning_snoozes.insert(scheduled, self.at(shifted(until)));
            }
            Act::Move { target, to } => {
                self.close(target, Status::Open, at);
                let occurrence = self.occurrence(&target.key);
                occurrence.due = to;
                occurrence.place = Place::Moved;
            }
            Act::Keep { key, due, missed } => self.keep(&key, due, missed),
            Act::Follow { from, to } => self.follow(from, to),
            Act::Retract(_) | Act::Passed { .. } | Act::Rename | Act::WasDone | Act::Note => {}
        }
    }

    fn occurrence(&mut self, key: &Key) -> &mut Answered {
        let scheduled = self.reminder.counterpart(key);
        let at = self.at(scheduled);
        // Only a machine that had not heard of the skip can have named an occurrence in it.
        let status = if self.effects.is_skipped(at) { Status::Skipped } else { Status::Open };
        self.effects.occurrences.entry(at).or_insert(Answered { key: *key, status, ..Answered::open(scheduled) })
    }

    /// What every answer to one occurrence does: it ends a snooze, and if it was due it replaces those before it.
    fn close(&mut self, target: Target, status: Status, at: Instant) {
        let occurrence = self.occurrence(&target.key);
        occurrence.status = occurrence.status.max(status);
        occurrence.answered_at = Some(at);
        let snooze = occurrence.snooze.take();
        let occurrence = *occurrence;
        if let Some(snooze) = snooze.filter(|snooze| snooze.passes_over) {
            self.effects.snoozed_over.push(self.at(occurrence.due)..=at.min(self.at(snooze.until)));
        }
        if !target.was_due {
            return;
        }
        let fell_due = match occurrence.place {
            // After an edit, the time at which it fell due is not the one that it has now.
            Place::OnTheCalendar => target.key.time,
            // It was answered on a machine that had not heard of the move.
            Place::Moved if self.at(occurrence.due) > at => Moment::Instant(at),
            Place::Moved | Place::Kept => occurrence.due,
        };
        if !self.has_come(fell_due) {
            return;
        }
        let (fell_due, due) = (self.at(fell_due), self.at(occurrence.due));
        let replaced = &mut self.effects.replaced;
        let on_the_calendar = if occurrence.place == Place::Moved { fell_due } else { fell_due.max(due) };
        replaced.calendar = replaced.calendar.max(Some(on_the_calendar));
        replaced.others = replaced.others.max(Some(fell_due.min(due)));
        replaced.moved = replaced.moved.max(Some(fell_due.min(due).min(at)));
    }

    /// An answer that was given under another clock, or in another zone, replaces nothing before its time comes here.
    fn has_come(&mut self, due: Moment) -> bool {
        let is_shown = self.reminder.delivery.shown.is_some_and(|shown| shown.due_moment == due);
        if is_shown || self.at(due) <= self.now {
            return true;
        }
        self.effects.change_at(self.at(due));
        false
    }

    fn count(&mut self, serial: Serial, target: Target, at: Instant) {
        self.effects.used.insert(self.at(target.key.time));
        self.effects.occurrences.clear();
        if self.effects.counts_from <= Some(at) {
            self.effects.counts_from = Some(at);
            self.effects.counted_by = Some(serial);
        }
    }

    fn skip(&mut self, target: Target, at: Instant) {
        self.close(target, Status::Skipped, at);
        let Reminder { schedule, zone, .. } = self.reminder;
        let occurrence = *self.occurrence(&target.key);
        let is_alone = schedule.key(occurrence.scheduled, zone).was_alone_on_its_day();
        // A day that was skipped whole stays so when an edit gives it more times.
        if target.key.was_alone_on_its_day() && !is_alone && !target.was_due && occurrence.place != Place::Moved {
            let day = target.key.time.wall(zone).date();
            self.effects.skips.push((zone.start_of(day)..=zone.end_of(day), at));
        }
    }

    fn skip_all(&mut self, from: &Key, through: &Key, current: Option<Target>, at: Instant) {
        let skipped = self.at(self.reminder.counterpart(from))..=self.at(self.reminder.counterpart(through));
        if let Some(current) = current {
            self.close(current, Status::Skipped, at);
        }
        let mut within = Vec::new();
        for occurrence in self.effects.occurrences.values() {
            let postponed = occurrence.snooze.filter(|snooze| !snooze.was_due);
            let rings = postponed.map_or(occurrence.due, |snooze| snooze.until);
            if skipped.contains(&self.at(occurrence.due)) || skipped.contains(&self.at(rings)) {
                within.push(occurrence.key);
            }
        }
        for key in within {
            self.close(Target { key, was_due: false }, Status::Skipped, at);
        }
        self.effects.skips.push((skipped, at));
    }

    fn unskip(&mut self, wanted: Stretch) {
        for (skipped, at) in std::mem::take(&mut self.effects.skips) {
            let before = *skipped.start()..=(*skipped.end()).min(*wanted.start() - SECOND);
            let after = (*skipped.start()).max(*wanted.end() + SECOND)..=*skipped.end();
            for part in [before, after] {
                if !part.is_empty() {
                    self.effects.skips.push((part, at));
                }
            }
        }
        for occurrence in self.effects.occurrences.values_mut() {
            if occurrence.status == Status::Skipped && wanted.contains(&self.reminder.at(occurrence.due)) {
                occurrence.status = Status::Open;
            }
        }
    }

    fn keep(&mut self, key: &Key, due: Moment, missed: u32) {
        let occurrence = self.occurrence(key);
        occurrence.missed = missed;
        if occurrence.place == Place::Moved {
            return;
        }
        occurrence.due = due;
        occurrence.place = Place::Kept;
        // It had replaced the earlier times of its day, which the edit may have put later.
        let scheduled = occurrence.scheduled;
        if self.has_come(due) {
            self.effects.replaced.calendar = self.effects.replaced.calendar.max(Some(self.at(scheduled)));
        }
    }

    /// The old day stays empty too, since another machine may not have the new holidays yet.
    fn follow(&mut self, from: Moment, to: Moment) {
        let old = self.occurrence(&Key::exact(from));
        let mut new = Answered { key: Key::exact(to), scheduled: to, ..*old };
        if old.place == Place::OnTheCalendar && old.snooze.is_none() {
            new.due = to;
            new.status = new.status.max(Status::Vacated);
        } else if old.place == Place::OnTheCalendar {
            new.place = Place::Kept;
        }
        old.status = old.status.max(Status::Vacated);
        old.snooze = None;
        // This keeps the answers to the old day loaded for as long as the new day matters.
        old.due = to.max(new.due);
        self.effects.occurrences.insert(self.at(to), new);
    }

    fn pause(&mut self, serial: Serial, start: PauseStart, until: Option<Moment>, at: Instant) {
        let until = until.map(|until| self.at(until));
        let (begins, covers_from) = match start {
            PauseStart::Now { passes_over_from } => (at, passes_over_from),
            PauseStart::At(from) => (self.at(from), self.at(from)),
            PauseStart::Unknown => (Instant::MIN_UTC, Instant::MIN_UTC),
        };
        // A reminder has one pause at a time. One that has not begun is replaced, and one that has gets a new end.
        self.effects.pauses.retain(|pause| pause.begins <= at);
        if !matches!(start, PauseStart::At(_)) {
            let mut is_paused = false;
            for current in self.effects.pauses.iter_mut().filter(|pause| !pause.is_over(at)) {
                current.until = until;
                is_paused = true;
            }
            if is_paused {
                return;
            }
        }
        if matches!(start, PauseStart::Now { .. }) {
            self.effects.shown_before = self.effects.shown_before.max(Some(covers_from.min(self.now + SECOND)));
        }
        self.effects.pauses.push(Break { serial, begins, covers_from, until });
    }

    fn end_pauses(&mut self, at: Instant) {
        // A frequent series goes on after this second, and what was held for a rare one can ring at once.
        let end = if self.reminder.schedule.is_rare() { at } else { at + SECOND };
        self.effects.pauses.retain(|pause| pause.begins <= at);
        for pause in &mut self.effects.pauses {
            if !pause.is_over(at) {
                pause.until = Some(end);
            }
        }
    }

    fn stop(&mut self, serial: Serial, dropped: Option<Target>, at: Instant) {
        if self.effects.is_stopped() {
            return;
        }
        self.end_pauses(at);
        if let Some(dropped) = dropped.filter(|_| self.reminder.schedule.after_done().is_none()) {
            self.close(dropped, Status::Dropped, at);
        }
        self.effects.stops.push(Break { serial, begins: at, covers_from: at + SECOND, until: None });
    }

    fn resume(&mut self, at: Instant) {
        self.end_pauses(at);
        let Some(stop) = self.effects.stops.last_mut().filter(|stop| stop.until.is_none()) else { return };
        stop.until = Some(at + SECOND);
        if self.reminder.schedule.after_done().is_some() {
            if self.reminder.due_after_done(&self.effects).is_some_and(|due| self.at(due) <= at) {
                self.effects.counts_from = Some(at);
                self.effects.occurrences.clear();
            }
            return;
        }
        let replaced = &mut self.effects.replaced;
        for before in [&mut replaced.calendar, &mut replaced.others, &mut replaced.moved] {
            *before = (*before).max(Some(at + SECOND));
        }
    }
}
