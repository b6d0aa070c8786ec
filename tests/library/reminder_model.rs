//! Random commands and ticks against a ledger of occurrences, in which each must be accounted for exactly once.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use nudj::reminder::{Kind, Reminder, State};
use nudj::schedule::{Moment, Span};
use nudj::zone::Instant;
use proptest::prelude::*;

use crate::support::{NOW, holds, instant, read, reminder};

/// Times are minutes from the start. The series is due each 6 hours, warns 60 minutes ahead and nags each 45.
const STEP: i64 = 360;
const LEAD: i64 = 60;
const NAG: i64 = 45;

#[derive(Clone, Copy, Debug)]
enum Command {
    Tick,
    Done { early: bool },
    Snooze(i64),
    Skip,
    Unskip,
    Pause(Option<i64>),
    Stop,
    Resume,
}

#[derive(Debug, Default)]
struct Model {
    /// Occurrences that were delivered, missed, done, or dropped by a snooze, a pause or a stop.
    closed: BTreeSet<i64>,
    skipped: Vec<i64>,
    /// The occurrence, and when the user was last told of it.
    waiting: Option<(i64, i64)>,
    snooze: Option<i64>,
    pause: Option<Option<i64>>,
    stopped: bool,
    warned: i64,
}

impl Model {
    fn open(&self) -> impl Iterator<Item = i64> {
        (1..).map(|n| n * STEP).filter(|at| !self.closed.contains(at) && !self.skipped.contains(at))
    }

    fn pending(&self) -> i64 {
        self.open().next().unwrap()
    }

    fn close_through(&mut self, time: i64) -> Vec<i64> {
        let passed: Vec<i64> = self.open().take_while(|at| *at <= time).collect();
        self.closed.extend(&passed);
        passed
    }

    fn end_pause(&mut self, through: i64) {
        self.pause = None;
        self.warned = self.warned.max(through);
        self.snooze.take_if(|until| *until <= through);
        if self.snooze.is_none() && !self.close_through(through).is_empty() {
            self.waiting = None;
        }
    }

    fn tick(&mut self, now: i64) -> Option<(Kind, i64, usize)> {
        if self.stopped || self.pause.is_some() || self.snooze.is_some_and(|until| until > now) {
            return None;
        }
        let (pending, passed) = (self.pending(), self.close_through(now));
        let nag = self.waiting.filter(|(_, told)| told + NAG <= now);
        let said = match self.snooze.take() {
            Some(until) => (
                Kind::Snoozed,
                self.waiting.map_or(pending, |(due, _)| due),
                passed.iter().filter(|at| **at > until).count(),
            ),
            None if pending <= now => (Kind::Due, pending, passed.len() - 1),
            None if (self.warned + 1..=now).contains(&(pending - LEAD)) => (Kind::Warning, pending, 0),
            None => (Kind::Nag, nag?.0, 0),
        };
        self.waiting = if matches!(said.0, Kind::Due | Kind::Snoozed) {
            Some((said.1, now))
        } else {
            nag.map(|(due, _)| (due, now)).or(self.waiting)
        };
        self.warned = now;
        Some(said)
    }

    fn done(&mut self, early: bool, now: i64) {
        let before = self.pending();
        if self.snooze.is_some() && self.waiting.is_some() {
            self.close_through(now);
        }
        let completes = early || self.pending() <= now && self.pause.is_none();
        if completes {
            self.close_through(now.max(self.pending()));
        }
        if completes || self.waiting.is_some() {
            (self.waiting, self.snooze) = (None, None);
        }
        if self.pending() != before {
            self.warned = now;
        }
    }

    fn snooze(&mut self, length: i64, now: i64) -> i64 {
        let base = if self.waiting.is_some() { now } else { self.snooze.unwrap_or(self.pending()).max(now) };
        if self.pending() <= now && self.snooze.is_some() && self.waiting.is_some() {
            self.close_through(now);
            self.warned = now;
        } else if self.pending() <= now {
            self.waiting = None;
        }
        *self.snooze.insert(base + length)
    }
}

fn commands() -> impl Strategy<Value = Vec<(i64, Command)>> {
    let length = || (1..200i64).prop_map(|n| n * 5);
    let command = prop_oneof![
        8 => Just(Command::Tick),
        2 => proptest::bool::weighted(0.3).prop_map(|early| Command::Done { early }),
        2 => length().prop_map(Command::Snooze),
        2 => Just(Command::Skip),
        1 => Just(Command::Unskip),
        1 => proptest::option::of(length()).prop_map(Command::Pause),
        1 => Just(Command::Stop),
        3 => Just(Command::Resume),
    ];
    let gap = prop_oneof![2 => Just(0), 6 => (1..30i64).prop_map(|n| n * 5), 1 => 300..3000i64];
    proptest::collection::vec((gap, command), 1..60)
}

fn at(minutes: i64) -> Instant {
    instant(NOW) + TimeDelta::minutes(minutes)
}

/// Applies one command to both, and checks that they agree on whether it is allowed.
fn apply(command: Command, minute: i64, real: &mut Reminder, model: &mut Model) -> Result<(), TestCaseError> {
    let now = at(minute);
    let until = |minutes| Moment::Instant(at(minutes)).resolve(&Default::default());
    let is_running = !model.stopped && model.pause.is_none();
    match command {
        Command::Tick => {
            let notice = real.notice(now);
            let wanted = model.tick(minute).map(|(kind, due, missed)| (kind, at(due), missed));
            prop_assert_eq!(notice.map(|notice| (notice.kind, notice.due, notice.missed as usize)), wanted);
            notice.into_iter().for_each(|notice| real.delivered(notice, now));
            prop_assert_eq!(real.notice(now), None, "a second tick at the same instant");
        }
        Command::Done { early } => {
            let is_allowed = !(early && model.pause.is_some());
            prop_assert_eq!(real.done(early, now).is_ok(), is_allowed);
            if is_allowed && !model.stopped {
                model.done(early, minute);
            }
        }
        Command::Snooze(length) if is_running => {
            let end = model.snooze(length, minute);
            prop_assert_eq!(real.snooze_base(now), at(end - length));
            prop_assert!(real.snooze(until(end), now).is_ok());
        }
        Command::Snooze(length) => prop_assert!(real.snooze(until(minute + length), now).is_err()),
        Command::Skip if is_running => {
            let (pending, postponed) = (model.pending(), model.snooze.is_some() && model.waiting.is_none());
            let fires = |at: &i64| {
                postponed || model.snooze.is_none_or(|until| *at > until && (*at == pending || *at > minute))
            };
            let dropped = model.open().find(fires).unwrap();
            prop_assert_eq!(real.skip(None, now).unwrap().unwrap().due, Some(at(dropped)));
            model.skipped.push(dropped);
            if dropped == pending {
                model.snooze.take_if(|_| postponed);
                model.close_through(minute);
                model.warned = minute;
            }
        }
        Command::Unskip if is_running => {
            let latest = model.skipped.iter().rposition(|at| *at > minute && Some(at) > model.closed.last());
            prop_assert_eq!(real.unskip(None, now).is_ok(), latest.is_some());
            let pending = model.pending();
            if latest.is_some_and(|index| model.skipped.remove(index) < pending) {
                model.snooze.take_if(|_| model.waiting.is_none());
                model.warned = minute;
            }
        }
        Command::Skip | Command::Unskip => {}
        Command::Pause(length) => {
            let end = length.map(|length| minute + length);
            prop_assert_eq!(real.pause(end.map(until), now).is_ok(), !model.stopped);
            model.pause = Some(end).filter(|_| !model.stopped);
        }
        Command::Stop => {
            real.stop(now).unwrap();
            (model.stopped, model.pause, model.snooze, model.waiting) = (true, None, None, None);
        }
        Command::Resume => {
            prop_assert_eq!(real.resume(now).unwrap().is_some(), !is_running);
            if !is_running {
                model.stopped = false;
                model.end_pause(minute);
            }
        }
    }
    Ok(())
}

#[test]
fn no_occurrence_is_lost_or_delivered_twice() {
    let mut start = reminder(read("every 6 hours"), at(0));
    start.details.warn = vec![Span::seconds(LEAD as u32 * 60)];
    start.details.nag = Some(Span::seconds(NAG as u32 * 60));
    holds(2000, commands(), |commands| {
        let (mut real, mut model, mut minute) = (start.clone(), Model::default(), 0);
        for (gap, command) in commands {
            minute += gap;
            real.catch_up(at(minute));
            if let Some(Some(end)) = model.pause.filter(|end| end.is_some_and(|end| end <= minute)) {
                model.end_pause(end - 1);
            }
            apply(command, minute, &mut real, &mut model)?;
            prop_assert_eq!(real.check(), Ok(()));
            prop_assert_eq!(real.progress.state == State::Active, !model.stopped && model.pause.is_none());
            if real.progress.state == State::Active {
                prop_assert_eq!(real.pending().map(|pending| pending.at), Some(at(model.pending())));
                prop_assert_eq!(real.next(at(minute)), Some(at(model.snooze.unwrap_or(model.pending()))));
            }
        }
        Ok(())
    });
}
