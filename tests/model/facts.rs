//! What the user has said of one reminder, which machines have heard of it, and what the manual makes of that.
//! It shares no code with the program.

use std::ops::RangeInclusive;

use chrono::{NaiveDateTime, TimeDelta};

use crate::calendar::{Kind, Turn};
use crate::machine::{Instant, ZONES};

/// The server's place among the machines, in a list of who has heard of something.
pub const SERVER: usize = 3;

/// A wall-clock time is up to this far from itself in another zone.
pub const ZONE_SPREAD: TimeDelta = TimeDelta::hours(11);

pub const EXPIRY: TimeDelta = TimeDelta::hours(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Said {
    Add,
    /// With the occurrence, if it is a series, and the time that the history gives.
    Done(Option<Turn>, Instant),
    /// With the first and the last occurrence, and the time of the command.
    Skip(Option<Turn>, Option<Turn>, Instant),
    Snooze(Option<Turn>, RangeInclusive<Instant>),
    /// With the new time, as a wall-clock time and as it then was.
    Move(Option<Turn>, NaiveDateTime, Instant),
    Unskip,
    Pause(RangeInclusive<Instant>),
    Stop(Instant),
    /// A new schedule at this time, or the reversal of one.
    Edit(Instant),
    Other,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub said: Said,
    pub machine: usize,
    /// Its number in that machine's `undo --list`.
    pub change: i64,
    pub is_undone: bool,
    /// Who is sure to know of it as it now stands.
    pub is_known_to: [bool; 4],
}

impl Fact {
    pub fn new(said: Said, machine: usize, change: i64) -> Self {
        let mut is_known_to = [false; 4];
        is_known_to[machine] = true;
        Self { said, machine, change, is_undone: false, is_known_to }
    }
}

#[derive(Clone)]
pub struct Story {
    pub name: String,
    pub kind: Kind,
    pub added: Instant,
    /// It was added with `--expire`.
    pub expires: bool,
    pub facts: Vec<Fact>,
    /// A machine has removed it, or has undone a sync of it. What the others get to know then depends on who syncs
    /// first, so only what holds for every such order is checked.
    pub was_removed: bool,
    /// A restore has taken its task off the server, or brought it back. Whether it goes on depends on who syncs first.
    pub was_lost: bool,
    /// The occurrences that each machine has shown.
    pub shown: [Vec<Turn>; 3],
    /// When each machine first had it.
    pub arrived: [Option<Instant>; 3],
}

impl Story {
    /// The occurrence of a series that is due at a time.
    pub fn turn_at(&self, due: Instant) -> Option<Turn> {
        for fact in self.facts.iter().rev() {
            if let Said::Move(turn, wall, at) = fact.said
                && (due == at || ZONES.iter().any(|(zone, _)| due.with_timezone(zone).naive_local() == wall))
            {
                return turn;
            }
        }
        if self.kind.is_series() { self.kind.turn_at(due) } else { None }
    }

    /// What certainly stands on a machine.
    pub fn sure(&self, machine: usize) -> Vec<&Said> {
        let is_sure = |fact: &&Fact| fact.is_known_to[machine] && !fact.is_undone && !self.was_removed;
        self.facts.iter().filter(is_sure).map(|fact| &fact.said).collect()
    }

    /// What may stand on a machine.
    pub fn possible(&self, machine: usize) -> Vec<&Said> {
        let is_possible = |fact: &&Fact| !fact.is_known_to[machine] || !fact.is_undone || self.was_removed;
        self.facts.iter().filter(is_possible).map(|fact| &fact.said).collect()
    }

    pub fn was_edited(&self) -> bool {
        self.facts.iter().any(|fact| matches!(fact.said, Said::Edit(_)))
    }

    /// Whether a machine knows that an occurrence is done or skipped.
    pub fn is_answered(&self, turn: Turn, machine: usize) -> bool {
        let possible = self.possible(machine);
        let may_be_put_back = possible.contains(&&Said::Unskip);
        // A skip of several is of a stretch of time, out of which a move takes an occurrence.
        let may_be_moved = |turn| possible.iter().any(|said| matches!(said, Said::Move(moved, ..) if *moved == turn));
        self.sure(machine).into_iter().any(|said| match said {
            Said::Done(done, _) => *done == Some(turn),
            Said::Skip(first, last, _) => {
                (*first..=*last).contains(&Some(turn))
                    && !may_be_put_back
                    && ![*first, Some(turn), *last].into_iter().any(may_be_moved)
            }
            _ => false,
        })
    }

    /// Whether the manual lets an occurrence go by without a row in the report.
    pub fn may_be_passed_over(&self, at: Instant, machine: usize) -> bool {
        let covers = |stretch: &RangeInclusive<Instant>| {
            *stretch.start() <= at + ZONE_SPREAD && at - ZONE_SPREAD <= *stretch.end()
        };
        self.was_removed
            || at <= self.added + ZONE_SPREAD
            || self.facts.iter().any(|fact| matches!(fact.said, Said::Edit(edited) if covers(&(edited - TimeDelta::hours(6)..=edited + TimeDelta::hours(6)))))
            || self.possible(machine).into_iter().any(|said| match said {
                Said::Pause(stretch) => covers(stretch),
                Said::Stop(stopped) => *stopped <= at + ZONE_SPREAD,
                Said::Snooze(_, stretch) => self.kind == Kind::EveryMinutes(60) && covers(stretch),
                _ => false,
            })
    }

    /// Whether anything may keep the latest occurrence from waiting: an answer to it, or another that replaces it.
    pub fn may_be_over(&self, turn: Turn, at: Instant, now: Instant, machine: usize) -> bool {
        self.may_be_passed_over(at, machine)
            || self.expires && at + EXPIRY <= now + ZONE_SPREAD
            || self.possible(machine).into_iter().any(|said| match said {
                Said::Done(other, _) | Said::Snooze(other, _) | Said::Skip(_, other, _) if *other == Some(turn) => true,
                Said::Skip(first, last, _) if *first == Some(turn) || (*first..=*last).contains(&Some(turn)) => true,
                // A pause that was given under another clock counts from now.
                Said::Pause(stretch) => *stretch.start() > now,
                Said::Stop(_) => true,
                // So does an edit, which leaves what was waiting at its old time.
                Said::Edit(edited) => *edited > now,
                // One that was due in a zone further east has replaced it.
                Said::Done(other, said_at) | Said::Skip(_, other, said_at) => *other > Some(turn) && *said_at > now,
                Said::Move(moved, _, to) => *moved == Some(turn) || (at - ZONE_SPREAD..=now + ZONE_SPREAD).contains(to),
                _ => false,
            })
    }

    /// Notes an `undo` or a `redo` of one of a machine's changes, of which only that machine knows so far.
    pub fn reverse(&mut self, machine: usize, change: i64, is_undone: bool, now: Instant) {
        let mut edits = Vec::new();
        for fact in self.facts.iter_mut().filter(|fact| fact.machine == machine && fact.change == change) {
            *fact = Fact { is_undone, ..Fact::new(fact.said.clone(), machine, change) };
            match fact.said {
                Said::Add => self.was_removed = true,
                Said::Edit(_) => edits.push(Fact::new(Said::Edit(now), machine, 0)),
                _ => {}
            }
        }
        self.facts.extend(edits);
    }

    /// A whole sync tells the server all that a machine knows, and the machine all that the server does.
    pub fn sync(&mut self, machine: usize) {
        for fact in &mut self.facts {
            let is_known = fact.is_known_to[machine] || fact.is_known_to[SERVER];
            fact.is_known_to[machine] = is_known;
            fact.is_known_to[SERVER] = is_known;
        }
    }
}
