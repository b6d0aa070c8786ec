use std::cell::Cell;
use std::rc::Rc;

use nudj::base::problem::{Problem, refuse};
use nudj::holidays::Workdays;
use nudj::phrase::{self, Reading};
use nudj::reminder::{Details, Origin, Reminder};
use nudj::schedule::{Defaults, Setting};
use nudj::zone::{Instant, SECOND, Viewpoint, Zone};

pub use crate::laws::holds;
use crate::zones::{RULES, tzif};

/// A Wednesday.
pub const NOW: &str = "2027-01-13T10:00:00-05:00";
pub const NEW_YORK: &str = "America/New_York";

/// Counts the cases that a law has really judged, since one that says "right or refused" also holds if all are refused.
#[derive(Default)]
pub struct Judged(Cell<usize>);

impl Judged {
    pub fn count(&self) {
        self.0.set(self.0.get() + 1);
    }

    #[track_caller]
    pub fn assert_at_least(&self, floor: usize) {
        assert!(self.0.get() >= floor, "only {} cases were judged, and {floor} are needed", self.0.get());
    }
}

pub fn instant(text: &str) -> Instant {
    text.parse().unwrap()
}

fn load(name: &str) -> Result<Zone, Problem> {
    let file =
        RULES.iter().find(|(known, _)| *known == name).and_then(|(_, rule)| Zone::from_tzif(name, &tzif(name, rule)));
    file.or_else(|| Zone::from_rule(name)).ok_or_else(|| refuse(format!("the tests have no zone {name}")))
}

pub fn zone(name: &str) -> Zone {
    load(name).unwrap()
}

pub fn setting_at(now: &str, zone_name: &str) -> Setting {
    Setting {
        now: instant(now),
        zone: zone(zone_name),
        pinned: false,
        defaults: Defaults::default(),
        region: None,
        load_workdays: Rc::new(|region| Ok(Workdays::new(region, &Default::default()))),
        load_zone: Rc::new(load),
    }
}

pub fn setting() -> Setting {
    setting_at(NOW, NEW_YORK)
}

pub fn read(text: &str) -> Reading {
    phrase::read(text, &setting(), None).unwrap_or_else(|problem| panic!("{text}: {problem}"))
}

pub fn instants(reading: &Reading, count: usize) -> Vec<Instant> {
    reading.schedule.after(reading.first.at - SECOND, &reading.zone).take(count).map(|next| next.at).collect()
}

/// The first occurrences on the schedule's own clock, like `2027-01-15 17:00`.
pub fn walls(reading: &Reading, count: usize) -> Vec<String> {
    instants(reading, count).into_iter().map(|at| reading.zone.wall(at).format("%F %R").to_string()).collect()
}

pub fn notes(reading: &Reading, now: Instant) -> Vec<String> {
    let view = Viewpoint { now, zone: reading.zone.clone(), clock_format: Default::default() };
    reading.notes.iter().cloned().chain(phrase::advise(&reading.schedule, &view)).map(|note| note.text).collect()
}

pub fn reminder(reading: Reading, now: Instant) -> Reminder {
    let details = Details { message: "Test".into(), ..Details::default() };
    Reminder::new(Origin::new("uid".into(), now), details, reading.schedule, reading.zone, reading.start)
}
