//! The promises, each as a check of what a machine says against the facts.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde_json::Value;

use crate::calendar::{Kind, WAIT_AFTER_DONE};
use crate::facts::{EXPIRY, Said, Story};
use crate::machine::{Instant, instant, rows};
use crate::world::World;

/// How often each check had something to decide, so that none can pass by never applying.
pub type Tally = BTreeMap<&'static str, u32>;

/// The first time of day in a reminder's JSON.
fn hour_of(listed: &Value) -> u32 {
    let schedule = listed["schedule"].as_str().unwrap();
    schedule.split_once(" at ").map_or(0, |(_, time)| time[..2].parse().unwrap())
}

impl World {
    pub fn holds(&self, check: &'static str, is_true: bool, detail: impl std::fmt::Debug) {
        *self.tally.borrow_mut().entry(check).or_default() += 1;
        assert!(is_true, "not so: {check}: {detail:?}");
    }

    /// No clock, merge or edit rewrites an answer, and none is lost or made up.
    pub fn check_answers(&self, machine: usize) {
        let history = self.read(machine, "history");
        for (story, listed) in self.stories_on(machine) {
            let is_a_done = |row: &&Value| row["id"] == listed["id"] && row["outcome"] == "done";
            let times: Vec<Instant> =
                rows(&history).iter().filter(is_a_done).filter_map(|row| instant(&row["at"])).collect();
            for said in story.sure(machine) {
                if let Said::Done(_, at) = said {
                    self.holds("a done is in the history", times.contains(at), (&story.name, at));
                }
            }
            for at in times {
                let was_said =
                    story.possible(machine).iter().any(|said| matches!(said, Said::Done(_, own) if *own == at));
                self.holds("a done in the history was given", was_said, (&story.name, at));
            }
        }
    }

    /// No answered occurrence rings.
    pub fn check_notice(&self, story: &Story, notice: &Value, machine: usize) {
        let due = instant(&notice["due"]).unwrap();
        let may_be_held = story.possible(machine).iter().any(|said| matches!(said, Said::Pause(_)));
        if story.expires && notice["kind"] == "due" && !may_be_held {
            self.holds("what rings has not expired", self.clock(machine) < due + EXPIRY, notice);
        }
        if let Some(turn) = story.turn_at(due) {
            return self.holds("what rings is not answered", !story.is_answered(turn, machine), notice);
        }
        self.holds("what rings is an occurrence", !story.kind.is_series(), notice);
        let is_moved = story.possible(machine).iter().any(|said| matches!(said, Said::Move(..)));
        for said in story.sure(machine) {
            let (Said::Done(_, at) | Said::Skip(.., at)) = said else { continue };
            match story.kind {
                _ if story.was_edited() => {}
                Kind::OneOff if matches!(said, Said::Done(..)) => self.holds("a done one-off is silent", false, notice),
                Kind::HoursAfterDone if !is_moved && *at <= self.clock(machine) => {
                    self.holds("a repeat after done waits", due >= *at + WAIT_AFTER_DONE, (notice, at));
                }
                _ => {}
            }
        }
    }

    /// After a tick, no unanswered occurrence has disappeared, and a second tick has nothing to show.
    pub fn check_tick(&self, machine: usize) {
        let now = self.clock(machine);
        let again = self.read(machine, "tick");
        self.holds("a second tick shows nothing", rows(&again["fired"]).is_empty(), &again);
        for (story, listed) in self.stories_on(machine) {
            if !story.kind.is_series() {
                let may_have_ended = |said: &&Said| match said {
                    Said::Done(..) | Said::Skip(..) => story.kind == Kind::OneOff,
                    said => matches!(said, Said::Pause(_) | Said::Stop(_)),
                };
                if !story.was_removed && !story.expires && !story.possible(machine).iter().any(may_have_ended) {
                    let is_ahead = instant(&listed["next"]).is_some_and(|next| next > now);
                    self.holds("it is waiting or to come", is_ahead || !listed["waiting"].is_null(), &listed);
                }
                continue;
            }
            let turns = story.kind.turns(hour_of(&listed), self.machines[machine].zone, story.added, now);
            let Some(&(turn, at)) = turns.last() else { continue };
            if story.may_be_over(turn, at, now, machine) {
                continue;
            }
            // After a flight west, a later one may have been shown already.
            let waiting = instant(&listed["waiting"]).and_then(|due| story.turn_at(due));
            let is_replaced = story.shown[machine].iter().any(|shown| *shown > turn);
            self.holds("the latest occurrence is waiting", waiting == Some(turn) || is_replaced, (turn, &listed));
            if story.arrived[machine].is_some_and(|arrived| arrived + TimeDelta::days(1) < at) && !is_replaced {
                self.holds("the latest occurrence was shown", story.shown[machine].contains(&turn), (turn, &listed));
            }
        }
    }

    /// The report has each occurrence once, and none that is done as missed.
    pub fn check_report(&self, machine: usize) {
        let (now, zone) = (self.clock(machine), self.machines[machine].zone);
        let report = self.read(machine, "report --since 2027-01-01");
        for (story, listed) in self.stories_on(machine).into_iter().filter(|(story, _)| story.kind.is_series()) {
            let mut outcomes = BTreeMap::new();
            for own in rows(&report).iter().filter(|each| each["id"] == listed["id"]) {
                for row in rows(&own["occurrences"]) {
                    let turn = story.turn_at(instant(&row["due"]).unwrap());
                    let earlier = outcomes.insert(turn, row["outcome"].as_str().unwrap());
                    self.holds("the report has an occurrence once", earlier.is_none(), (&story.name, row));
                }
            }
            for (turn, at) in story.kind.turns(hour_of(&listed), zone, story.added, now) {
                let outcome = outcomes.get(&Some(turn)).copied();
                if story.sure(machine).iter().any(|said| matches!(said, Said::Done(done, _) if *done == Some(turn))) {
                    self.holds("a done is in the report", outcome == Some("done"), (&story.name, turn, outcome));
                } else if !story.may_be_passed_over(at, machine) {
                    let is_moved = |said: &&Said| matches!(said, Said::Move(moved, ..) if *moved == Some(turn));
                    let is_there = outcome.is_some() || story.possible(machine).iter().any(is_moved);
                    self.holds("an occurrence is in the report", is_there, (&story.name, turn));
                }
            }
        }
    }

    /// What has to be the same on every machine. A reminder that is removed on one is stopped on the others.
    pub fn state(&self, machine: usize) -> BTreeMap<String, Value> {
        let (agenda, report) = (self.read(machine, "agenda --from tomorrow"), self.read(machine, "report"));
        let mut state = BTreeMap::new();
        for (story, listed) in self.stories_on(machine) {
            if listed["state"] == "stopped" || listed["state"] == "finished" {
                continue;
            }
            // What was shown before a flight keeps the time that it was shown with, so it is known by its turn.
            let turn = |due: &Value| match instant(due) {
                Some(due) if story.kind.is_series() => format!("{:?}", story.turn_at(due)),
                due => due.is_some().to_string(),
            };
            let mut facts = serde_json::Map::new();
            for field in ["state", "schedule", "note", "tags", "next", "last_done", "warn"] {
                facts.insert(field.to_owned(), listed[field].clone());
            }
            facts.insert("waiting".to_owned(), turn(&listed["waiting"]).into());
            let snoozed_until = instant(&listed["snoozed_until"]).filter(|until| *until > self.clock(machine));
            facts.insert("snoozed_until".to_owned(), format!("{snoozed_until:?}").into());
            let is_own = |row: &&Value| row["id"] == listed["id"];
            facts.insert(
                "agenda".to_owned(),
                rows(&agenda).iter().filter(is_own).map(|row| row["due"].clone()).collect(),
            );
            let mut record = Vec::new();
            for row in rows(&report).iter().filter(is_own).flat_map(|own| rows(&own["occurrences"])) {
                record.push(format!("{} {} {}", turn(&row["due"]), row["outcome"], row["at"]));
            }
            record.sort();
            facts.insert("report".to_owned(), record.into());
            state.insert(listed["message"].as_str().unwrap().to_owned(), facts.into());
        }
        state
    }

    pub fn check_the_same(&self, check: &'static str, one: &BTreeMap<String, Value>, other: &BTreeMap<String, Value>) {
        self.holds(check, one.keys().eq(other.keys()), (one.keys(), other.keys()));
        for (message, facts) in one {
            for (field, value) in facts.as_object().unwrap() {
                let (ours, theirs) = (parts(value), parts(&other[message][field]));
                let only_ours: Vec<_> = ours.iter().filter(|part| !theirs.contains(part)).collect();
                let only_theirs: Vec<_> = theirs.iter().filter(|part| !ours.contains(part)).collect();
                self.holds(check, ours == theirs, (message, field, only_ours, only_theirs));
            }
        }
    }
}

/// The elements of nested arrays, so that a failure can name the ones that differ.
fn parts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(elements) => elements.iter().flat_map(parts).collect(),
        other => vec![other.to_string().replace('"', "")],
    }
}
