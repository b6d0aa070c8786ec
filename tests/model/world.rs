//! Machines, their server, and a user who types at random.

use std::cell::RefCell;

use chrono::{TimeDelta, Timelike};
use fastrand::Rng;
use serde_json::Value;

use crate::calendar::{KINDS, Kind, in_zone};
use crate::checks::Tally;
use crate::facts::{Fact, Said, Story};
use crate::machine::{Instant, Machine, Ran, ZONES, instant, rows};
use crate::server::{Backup, Server};

/// A few days before the clocks change in two of the zones.
const START: &str = "2027-03-10T10:00:00Z";

const MOST_SKEW: TimeDelta = TimeDelta::hours(60);

const NAMES: [&str; 5] = ["Alpha", "Bravo", "Charlie", "Delta", "Echo"];

const OPTIONS: [&str; 6] = ["", "", "--nag 2h", "--warn 3h", "--warn 1d,1h --nag 30m --nag-limit 2", "--urgent"];

/// `#` stands for an id or a name, and `@` for something new.
const COMMANDS: [&str; 33] = [
    "done #",
    "done #",
    "done #",
    "done",
    "done # --early",
    "done # --at 3 hours ago",
    "done # yesterday",
    "done # today",
    "done --all",
    "skip #",
    "skip",
    "skip # next",
    "skip # tomorrow",
    "skip # yesterday",
    "skip # --undo",
    "snooze",
    "snooze # --for 2h",
    "snooze # --for 30h",
    "snooze --tag all --until tomorrow 8am",
    "move # --to @",
    "move # next --to @",
    "pause # --for 2d",
    "pause # --from tomorrow --for 1d",
    "pause #",
    "resume #",
    "resume --all",
    "edit # --note @",
    "edit # --tag @",
    "edit # --warn 5h",
    "edit # --when @",
    "undo",
    "undo",
    "redo",
];

/// These end a reminder or blur its story, so they come less often.
const RARE_COMMANDS: [&str; 5] = ["stop #", "stop #", "rm #", "undo @", "add"];

pub struct World {
    pub machines: Vec<Machine>,
    pub tally: RefCell<Tally>,
    pub server: Server,
    /// An earlier state of the server.
    pub backup: Backup,
    /// The machines that have not listed all of the server since it was restored.
    pub is_misled: [bool; 3],
    pub stories: Vec<Story>,
    pub true_time: Instant,
    pub rng: Rng,
    /// All that happened, which is printed if a check fails.
    pub log: Vec<String>,
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.log.is_empty() {
            println!("{}", self.log.join("\n"));
        }
    }
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut world = Self {
            machines: (0..=seed % 3).map(|_| Machine::new()).collect(),
            tally: RefCell::default(),
            server: Server::default(),
            backup: Backup::new(),
            is_misled: [false; 3],
            stories: Vec::new(),
            true_time: START.parse().unwrap(),
            rng: Rng::with_seed(seed),
            log: vec![format!("seed {seed}")],
        };
        for number in 0..2 {
            world.add(number % world.machines.len());
        }
        world.sync_all();
        world.backup = world.server.backup();
        world
    }

    pub fn clock(&self, machine: usize) -> Instant {
        self.true_time + self.machines[machine].skew
    }

    pub fn read(&self, machine: usize, line: &str) -> Value {
        let ran = self.machines[machine].run(line, self.true_time, &self.server);
        assert_eq!(ran.status, 0, "{line}: {}", ran.errors);
        ran.json
    }

    fn run(&mut self, machine: usize, line: &str) -> Ran {
        let time = self.clock(machine).with_timezone(&self.machines[machine].zone).format("%FT%T%:z");
        self.log.push(format!("{machine} {time} {} {line}", self.machines[machine].zone));
        let ran = self.machines[machine].run(line, self.true_time, &self.server);
        self.log.extend(ran.errors.lines().take(1).map(|error| format!("      {error}")));
        ran
    }

    /// The reminders that a machine has, each with its row in `list`.
    pub fn stories_on(&self, machine: usize) -> Vec<(&Story, Value)> {
        let list = self.read(machine, "list --all");
        rows(&list).iter().map(|listed| (&self.stories[story_of(listed)], listed.clone())).collect()
    }

    /// Time passes, and one thing happens on one machine.
    pub fn step(&mut self) {
        let most_minutes = if self.rng.u8(..20) == 0 { 3000 } else { 300 };
        self.true_time += TimeDelta::minutes(self.rng.i64(1..most_minutes));
        let machine = self.rng.usize(..self.machines.len());
        match self.rng.u8(..112) {
            0..30 => self.tick(machine),
            30..46 => self.sync(machine),
            46..48 => self.sync_with_an_outage(machine),
            48..50 => self.machines[machine].zone = self.rng.choice(ZONES).unwrap().0,
            50..52 => {
                let most = MOST_SKEW.num_minutes();
                self.machines[machine].skew = TimeDelta::minutes(self.rng.i64(-most..most));
            }
            52..62 => self.machines[machine].skew = TimeDelta::zero(),
            62..64 => {
                let command = self.rng.choice(RARE_COMMANDS).unwrap();
                self.command(machine, command);
            }
            100..107 => self.answer_on_the_phone(machine),
            107..109 => self.write_a_note_on_the_phone(),
            109..111 => self.backup = self.server.backup(),
            111 => self.restore_the_server(),
            _ => {
                let command = self.rng.choice(COMMANDS).unwrap();
                self.command(machine, command);
            }
        }
    }

    fn add(&mut self, machine: usize) {
        let Some(name) = NAMES.get(self.stories.len()) else { return };
        let kind = if self.rng.u8(..7) == 0 { Kind::OneOff } else { self.rng.choice(KINDS).unwrap() };
        let expires = (kind.is_series() || kind == Kind::OneOff) && self.rng.u8(..6) == 0;
        let options = format!("{} {}", self.rng.choice(OPTIONS).unwrap(), if expires { "--expire 5h" } else { "" });
        let ran = self.run(machine, &format!("add '{name} pill' {} --tag all {options}", kind.phrase(8)));
        assert_eq!(ran.status, 0);
        let mut story = Story {
            name: (*name).to_owned(),
            kind,
            added: self.clock(machine),
            facts: Vec::new(),
            expires,
            was_removed: false,
            was_lost: false,
            shown: Default::default(),
            arrived: [None; 3],
        };
        story.arrived[machine] = Some(story.added);
        let change = self.read(machine, "undo --list")[0]["number"].as_i64().unwrap();
        story.facts.push(Fact::new(Said::Add, machine, change));
        self.stories.push(story);
    }

    fn tick(&mut self, machine: usize) {
        let ran = self.run(machine, "tick");
        assert_eq!(ran.status, 0);
        for notice in rows(&ran.json["fired"]) {
            self.log.push(format!("      {} {} {}", notice["message"], notice["kind"], notice["due"]));
            if notice["kind"] == "heads-up" {
                continue;
            }
            let story = story_of(notice);
            self.check_notice(&self.stories[story], notice, machine);
            if notice["kind"] != "warning" && notice["kind"] != "summary" {
                let turn = self.stories[story].turn_at(instant(&notice["due"]).unwrap());
                self.stories[story].shown[machine].extend(turn);
            }
        }
        self.check_tick(machine);
    }

    pub fn sync(&mut self, machine: usize) {
        let whole_listings = self.server.whole_listings.get();
        assert_eq!(self.run(machine, "sync").status, 0);
        self.is_misled[machine] &= self.server.whole_listings.get() == whole_listings;
        let arrived = self.clock(machine).max(self.true_time);
        for listed in rows(&self.read(machine, "list --all")) {
            let story = &mut self.stories[story_of(listed)];
            story.arrived[machine].get_or_insert(arrived);
            if !self.is_misled[machine] {
                story.sync(machine);
            }
        }
        self.check_answers(machine);
    }

    fn sync_with_an_outage(&mut self, machine: usize) {
        let replies = self.rng.u32(..4);
        self.log.push(format!("      the connection will drop after {replies} replies"));
        self.server.replies_left.set(Some(replies));
        assert!(self.run(machine, "sync").status <= 1);
        self.server.replies_left.set(None);
    }

    fn sync_all(&mut self) {
        for machine in (0..self.machines.len()).cycle().take(3 * self.machines.len()) {
            self.sync(machine);
        }
    }

    fn command(&mut self, machine: usize, pattern: &str) {
        let list = self.read(machine, "list --all");
        // The order of the list depends on the uids, which are random.
        let mut in_order = rows(&list).to_vec();
        in_order.sort_by_key(story_of);
        let Some(chosen) = self.rng.choice(&in_order).filter(|_| pattern != "add") else { return self.add(machine) };
        let story = &self.stories[story_of(chosen)];
        let changes = self.read(machine, "undo --list");
        let zone = self.machines[machine].zone;
        // No occurrence of a calendar has these minutes in any zone.
        let soon = self.clock(machine).with_timezone(&zone).naive_local() + TimeDelta::hours(self.rng.i64(2..40));
        let soon = soon.with_minute(self.rng.u32(1..15)).unwrap();
        let new = match (pattern.split(' ').next().unwrap(), story.kind) {
            ("move", _) => soon.format("%F %R").to_string(),
            ("undo", _) => self.rng.choice(rows(&changes)).map_or("1".into(), |change| change["number"].to_string()),
            (_, kind) if pattern.contains("--when") => kind.phrase(self.rng.u32(6..12)),
            _ => format!("text{}", self.log.len()),
        };
        let name = if self.rng.bool() { chosen["id"].to_string() } else { story.name[..4].to_lowercase() };
        let line = pattern.replace('#', &name).replace('@', &new);
        let history = self.read(machine, "history");
        let ran = self.run(machine, &line);
        if pattern.contains('#') {
            self.log.push(format!("      for {}", chosen["message"]));
        }
        assert!(matches!(ran.status, 0 | 2), "{}", ran.errors);
        let changes_now = self.read(machine, "undo --list");
        if changes_now == changes {
            assert_eq!(self.read(machine, "history").as_array().map(Vec::len), Some(rows(&history).len()));
            return;
        }
        assert_eq!(ran.status, 0, "a refused command has changed something");
        let change = changes_now[0]["number"].as_i64().unwrap_or_default();
        if line.starts_with("undo") || line == "redo" {
            self.note_reversal(machine, &changes, &changes_now);
        } else if line.starts_with("rm") {
            self.stories[story_of(chosen)].was_removed = true;
        } else if line.contains("--when") {
            let edit = Said::Edit(self.clock(machine));
            self.stories[story_of(chosen)].facts.push(Fact::new(edit, machine, change));
        } else {
            let now = self.read(machine, "history");
            for row in &rows(&now)[..rows(&now).len() - rows(&history).len()] {
                self.log.push(format!("      {} {} {} {}", row["message"], row["outcome"], row["due"], row["until"]));
                let said = self.said_by(row, &line, &list, machine, (soon, in_zone(soon, zone)));
                self.stories[story_of(row)].facts.push(Fact::new(said, machine, change));
            }
        }
        self.check_answers(machine);
    }

    /// What a new row of the history says. `list` is as it was before the command.
    fn said_by(
        &self,
        row: &Value,
        line: &str,
        list: &Value,
        machine: usize,
        to: (chrono::NaiveDateTime, Instant),
    ) -> Said {
        let (story, now) = (&self.stories[story_of(row)], self.clock(machine));
        let listed = rows(list).iter().find(|listed| listed["id"] == row["id"]).unwrap();
        let (due, until) = (instant(&row["due"]), instant(&row["until"]));
        let turn = due.and_then(|due| story.turn_at(due));
        let overdue_from = instant(&listed["next"]).map_or(now, |next| next.min(now));
        match row["outcome"].as_str().unwrap() {
            "done" => {
                let at = if line.contains("3 hours ago") { now - TimeDelta::hours(3) } else { now };
                let is_plain = line.split(' ').count() == 2
                    && listed["snoozed_until"].is_null()
                    && listed["state"] == "active"
                    && instant(&listed["next"]).is_none_or(|next| next > now)
                    && instant(&listed["waiting"]).is_some_and(|due| due <= now);
                assert!(!is_plain || row["due"] == listed["waiting"], "it was not for what was waiting: {listed}");
                Said::Done(turn, at)
            }
            "skipped" => Said::Skip(turn, until.map_or(turn, |last| story.turn_at(last)), now),
            "unskipped" => Said::Unskip,
            "snoozed" => Said::Snooze(turn, due.unwrap().min(now)..=until.unwrap()),
            "moved" => Said::Move(turn, to.0, to.1),
            "stopped" => Said::Stop(now),
            "paused" => Said::Pause(overdue_from..=until.unwrap_or(Instant::MAX_UTC - MOST_SKEW)),
            "resumed" => Said::Other,
            other => panic!("a command has given a row of {other}"),
        }
    }

    /// A change that has left the list is undone, and one that is back in it is redone.
    fn note_reversal(&mut self, machine: usize, before: &Value, after: &Value) {
        let now = self.clock(machine);
        for change in rows(before).iter().chain(rows(after)) {
            let is_in = |list: &Value| rows(list).iter().any(|each| each["number"] == change["number"]);
            if is_in(before) == is_in(after) {
                continue;
            }
            self.log.push(format!("      {change}"));
            for story in &mut self.stories {
                let is_named = change["messages"].to_string().contains(&story.name);
                story.was_removed |= is_named && change["command"] == "sync";
                story.reverse(machine, change["number"].as_i64().unwrap(), !is_in(after), now);
            }
        }
    }

    /// All come home, set their clocks right and sync. They then agree, whoever syncs first.
    pub fn finish(&mut self) {
        self.true_time += MOST_SKEW + TimeDelta::days(1);
        for machine in &mut self.machines {
            machine.zone = ZONES[0].0;
            machine.skew = TimeDelta::zero();
        }
        let backwards = Self {
            machines: self.machines.iter().rev().map(Machine::copy).collect(),
            tally: RefCell::default(),
            server: self.server.clone(),
            backup: Backup::new(),
            is_misled: self.is_misled,
            stories: self.stories.clone(),
            true_time: self.true_time,
            rng: self.rng.clone(),
            log: Vec::new(),
        };
        for line in ["sync", "sync", "sync", "tick"] {
            for machine in 0..self.machines.len() {
                backwards.read(machine, line);
            }
        }
        self.sync_all();
        for machine in 0..self.machines.len() {
            self.tick(machine);
            self.check_report(machine);
        }
        self.sync_all();
        let state = self.state(0);
        for machine in 1..self.machines.len() {
            self.check_the_same("the machines agree", &state, &self.state(machine));
            let last = self.read(machine, "sync");
            assert!(rows(&last["sent"]).is_empty() && rows(&last["received"]).is_empty(), "they never settle: {last}");
        }
        let [forwards, backwards] = [state, backwards.state(0)].map(|mut state| {
            state.retain(|message, _| !self.stories.iter().any(|it| it.was_lost && message.starts_with(&it.name)));
            state
        });
        self.check_the_same("the order of syncs does not matter", &forwards, &backwards);
    }
}

pub fn story_of(row: &Value) -> usize {
    NAMES.iter().position(|name| row["message"].as_str().unwrap().starts_with(name)).unwrap()
}
