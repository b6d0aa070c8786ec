//! Random lives of a reminder, through the binary, beside the ledger of what the manual promises.

mod ledger;

use chrono::{DateTime, NaiveDateTime as Time, NaiveTime, TimeDelta};
use proptest::prelude::*;
use serde_json::Value;

use crate::home::Home;
use crate::laws::holds;
use crate::undo::contents;
use ledger::{Kind, Ledger, Occurrence, Status};

/// With their hours east of UTC, which do not change in the weeks that a life lasts.
const ZONES: [(&str, i64); 3] = [("America/New_York", -5), ("Europe/Berlin", 1), ("America/Los_Angeles", -8)];
const DAYS_LISTED: usize = 200;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Minutes pass with the machine off.
    Wait(i64),
    Tick(i64),
    Act(Action),
    /// The command, and `undo` straight after it.
    Regret(Action),
    Undo,
    Fly(usize),
    /// A tick under a clock this many hours ahead, perhaps with a `done`, and one when the clock is right again.
    WrongClock(i64, bool),
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Done,
    DoneEarly,
    Skip,
    SkipNext,
    Snooze(i64),
    /// To this many hours from now.
    Move(i64),
    Pause(i64),
    /// The first time of day becomes this hour.
    Edit(u32),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let action = || {
        prop_oneof![
            3 => Just(Action::Done),
            1 => Just(Action::DoneEarly),
            2 => Just(Action::Skip),
            1 => Just(Action::SkipNext),
            2 => (5..1500i64).prop_map(Action::Snooze),
            2 => (1..70i64).prop_map(Action::Move),
            1 => (1..4i64).prop_map(Action::Pause),
            2 => (6..12u32).prop_map(Action::Edit),
        ]
    };
    let step = prop_oneof![
        2 => (1..2000i64).prop_map(Step::Wait),
        7 => (1..1500i64).prop_map(Step::Tick),
        8 => action().prop_map(Step::Act),
        2 => action().prop_map(Step::Regret),
        2 => Just(Step::Undo),
        1 => (0..ZONES.len()).prop_map(Step::Fly),
        1 => (1..60i64, any::<bool>()).prop_map(|(hours, is_done)| Step::WrongClock(hours, is_done)),
    ];
    proptest::collection::vec(step, 1..36)
}

struct Life {
    home: Home,
    now: Time,
    hours_east: i64,
    ledger: Ledger,
    /// The ledger before each change, with the occurrences shown since.
    journal: Vec<(Ledger, Vec<usize>)>,
}

fn hour(hour: u32) -> NaiveTime {
    NaiveTime::from_hms_opt(hour, 0, 0).unwrap()
}

fn phrase(kind: Kind, first: NaiveTime) -> String {
    match kind {
        Kind::OneOff => format!("tomorrow {first}"),
        Kind::AfterDone => format!("2 days after done at {first}"),
        Kind::Series { every_days, times_a_day: 1 } => format!("every {every_days} days at {first}"),
        Kind::Series { every_days, .. } => {
            format!("every {every_days} days at {first} and {}", first + TimeDelta::hours(11))
        }
    }
}

impl Life {
    fn new(kind: Kind) -> Self {
        let (now, time): (Time, _) = ("2027-01-13T05:00:00".parse().unwrap(), hour(8));
        let on = |day: usize| (now.date() + TimeDelta::days(day as i64)).and_time(time);
        let times: Vec<Time> = match kind {
            Kind::OneOff => vec![on(1)],
            Kind::AfterDone => vec![on(2)],
            Kind::Series { every_days, times_a_day } => {
                let of_day = |day| [on(day), on(day) + TimeDelta::hours(11)].into_iter().take(times_a_day);
                (0..DAYS_LISTED).step_by(every_days).flat_map(of_day).collect()
            }
        };
        let ledger = Ledger { kind, all: times.into_iter().map(Occurrence::new).collect(), time, paused_until: None };
        let life = Self { home: Home::new(), now, hours_east: ZONES[0].1, ledger, journal: Vec::new() };
        life.home().ok(&format!("add Test {}", phrase(kind, time)));
        life
    }

    fn home(&self) -> &Home {
        self.home.at(&format!("{:?}{:+03}:00", self.now, self.hours_east))
    }

    fn is_paused(&self) -> bool {
        self.ledger.paused_until.is_some_and(|until| self.now < until + TimeDelta::days(1))
    }

    /// Changes the ledger and gives the command, or `None` where the manual would need a longer model than this.
    fn plan(&mut self, action: Action) -> Option<(String, bool)> {
        let (is_paused, now, ledger) = (self.is_paused(), self.now, &mut self.ledger);
        let is_plain = !ledger.has_snooze() && ledger.unshown(now).is_empty();
        Some(match action {
            Action::Done => ("done 1".into(), ledger.done(now)),
            _ if is_paused => return None,
            Action::DoneEarly => ("done 1 --early".into(), ledger.done_early(now)),
            Action::Skip => ("skip 1".into(), ledger.skip(now)),
            Action::SkipNext => ("skip 1 next".into(), ledger.skip_next(now)),
            Action::Snooze(minutes) => {
                (format!("snooze 1 --for {minutes}m"), ledger.snooze(TimeDelta::minutes(minutes), now))
            }
            Action::Pause(days) => {
                ledger.unfired().first().filter(|_| !ledger.has_snooze())?;
                let until = now.date() + TimeDelta::days(days);
                ledger.pause(until.into());
                (format!("pause 1 --until {until}"), true)
            }
            _ if !is_plain => return None,
            Action::Move(hours) => {
                // Seconds that no other time has.
                let to = now + TimeDelta::hours(hours) + TimeDelta::seconds(1 + self.journal.len() as i64);
                let which = if ledger.coming(now).is_some() { "next" } else { "" };
                let index = ledger.coming(now).or(ledger.waiting())?;
                ledger.all[index] = Occurrence { scheduled: ledger.all[index].scheduled, ..Occurrence::new(to) };
                (format!("move 1 {which} --to {to:?}"), true)
            }
            Action::Edit(first) => {
                let (time, shift) = (hour(first), hour(first) - ledger.time);
                let later = (now.date() + TimeDelta::days(3)).and_time(time);
                match ledger.kind {
                    Kind::OneOff if ledger.all[0].due == later => return None,
                    Kind::OneOff => ledger.all = vec![Occurrence::new(later)],
                    Kind::AfterDone => return None,
                    Kind::Series { .. } => ledger.retime(shift, now),
                }
                ledger.time = time;
                let day = ledger.all[0].due.date();
                let when = if ledger.is_series() { phrase(ledger.kind, time) } else { format!("{day} {time}") };
                (format!("edit 1 --when {when}"), true)
            }
        })
    }

    fn act(&mut self, action: Action) -> bool {
        let before = self.ledger.clone();
        let Some((command, changes)) = self.plan(action) else { return false };
        let ran = self.home().run(&command);
        assert!(matches!(ran.code, 0 | 2), "{command}: {ran:?}");
        if changes {
            ran.exits(0);
            self.journal.push((before, Vec::new()));
        }
        changes
    }

    fn tick(&mut self) {
        let firing = self.ledger.tick(self.now);
        let fired = self.home().json("tick --via stdout")["fired"].clone();
        let wanted = firing.map(|(_, ends_snooze, _)| if ends_snooze { "snoozed" } else { "due" });
        assert_eq!((fired[0]["kind"].as_str(), fired[1].is_null()), (wanted, true), "{fired}");
        if let Some((index, ends_snooze, missed)) = firing {
            if !ends_snooze {
                assert_eq!(clock_time(&fired[0]["due"]), self.ledger.all[index].due);
            }
            assert!(fired[0]["missed"].as_u64() >= Some(missed as u64), "{fired} for {missed} missed");
            self.journal.iter_mut().for_each(|(_, shown)| shown.push(index));
        }
    }

    fn undo(&mut self) {
        let Some((before, shown)) = self.journal.pop() else { return };
        self.home().ok("undo");
        self.ledger = before;
        shown.into_iter().for_each(|index| self.ledger.was_shown(index, self.now));
    }

    fn fly(&mut self, zone: usize) {
        let (name, hours_east) = ZONES[zone];
        let shift = TimeDelta::hours(hours_east - self.hours_east);
        (self.now, self.hours_east) = (self.now + shift, hours_east);
        self.home.set("NUDJ_MACHINE_ZONE", name);
        for ledger in self.journal.iter_mut().map(|(ledger, _)| ledger).chain([&mut self.ledger]) {
            ledger.all.iter_mut().filter_map(|each| each.snoozed_until.as_mut()).for_each(|until| *until += shift);
        }
    }

    fn wrong_clock(&mut self, ahead: TimeDelta, answers: bool) {
        self.tick();
        // The manual allows a repeat of what was shown ahead of its time, as before a flight west.
        let has_rung = |each: &Occurrence| !matches!(each.status, Status::Pending | Status::Done | Status::Skipped);
        if self.ledger.all.iter().any(|each| has_rung(each) && each.due > self.now) {
            return;
        }
        let shown = self.ledger.clone().tick(self.now + ahead).filter(|_| answers && self.ledger.is_series());
        self.now += ahead;
        self.home().ok("tick --via stdout");
        if let Some((index, ..)) = shown.filter(|_| !self.ledger.has_snooze()) {
            self.home().ok("done");
            self.journal.push((self.ledger.clone(), Vec::new()));
            self.ledger.all[index].status = Status::Done;
        }
        self.now -= ahead;
        self.tick();
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Wait(minutes) => self.now += TimeDelta::minutes(minutes),
            Step::Tick(minutes) => {
                self.now += TimeDelta::minutes(minutes);
                self.tick();
            }
            Step::Act(action) => drop(self.act(action)),
            Step::Regret(action) => {
                let before = contents(self.home());
                if self.act(action) {
                    self.undo();
                }
                assert_eq!(contents(self.home()), before);
            }
            // The manual does not say what becomes of a snooze that is brought back over something shown since.
            Step::Undo
                if self.journal.last().is_some_and(|(before, shown)| before.has_snooze() && !shown.is_empty()) => {}
            Step::Undo => self.undo(),
            // Under a clock set back by a flight, "now" and "today" are no longer those of the ledger's answers.
            Step::Fly(_) if self.is_paused() => {}
            Step::Fly(zone) => self.fly(zone),
            Step::WrongClock(hours, answers) => self.wrong_clock(TimeDelta::hours(hours), answers),
        }
    }

    /// What is pending and waiting is what the ledger says.
    fn compare(&self) {
        let (shown, ledger) = (self.home().json("show 1"), &self.ledger);
        let rings: Vec<Time> = ledger.to_ring().into_iter().map(|index| ledger.all[index].rings()).collect();
        let overdue = rings.iter().filter(|at| **at <= self.now).count();
        let wanted: Vec<Time> = rings.iter().copied().skip(overdue.saturating_sub(1)).take(5).collect();
        let coming: Vec<Time> = shown["occurrences"].as_array().unwrap().iter().map(clock_time).collect();
        assert_eq!((coming, !shown["waiting"].is_null()), (wanted, ledger.waiting().is_some()), "at {}", self.now);
        assert_eq!(shown["state"] == "finished", rings.is_empty() && ledger.waiting().is_none());
    }

    /// Every occurrence that is behind it is in the history: answered, replaced, or counted as missed.
    fn audit(&mut self) {
        self.now += TimeDelta::days(6);
        self.tick();
        let count = |status| self.ledger.all.iter().filter(|each| each.status == status).count();
        let history = self.home().json("history");
        let rows = |outcome: &str| history.as_array().unwrap().iter().filter(|row| row["outcome"] == outcome).count();
        let standing = history.as_array().unwrap().iter().filter(|row| row["outcome"] != "taken-back");
        let counted: u64 = standing.map(|row| row["missed"].as_u64().unwrap()).sum();
        let unanswered = self.home().column("history --missed", "id").len() + counted as usize;
        if self.ledger.is_series() {
            assert_eq!(rows("done"), count(Status::Done), "{history}");
            assert!(unanswered >= count(Status::Replaced) + count(Status::Missed), "{history}");
        }
    }
}

fn clock_time(time: &Value) -> Time {
    DateTime::parse_from_rfc3339(time.as_str().unwrap()).unwrap().naive_local()
}

#[test]
fn every_occurrence_is_pending_waiting_answered_or_counted_and_undo_changes_nothing() {
    let series = (1..3usize, 1..3usize).prop_map(|(every_days, times_a_day)| Kind::Series { every_days, times_a_day });
    let kinds = prop_oneof![1 => Just(Kind::OneOff), 1 => Just(Kind::AfterDone), 4 => series];
    let cases = std::env::var("PROPTEST_CASES").map_or(30, |cases| cases.parse().unwrap());
    holds(cases, (kinds, steps()), |(kind, steps)| {
        let mut life = Life::new(kind);
        for step in steps {
            life.take(step);
            life.compare();
        }
        life.audit();
        Ok(())
    });
}
