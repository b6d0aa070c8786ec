//! What happens to the server besides the machines' syncs: a phone's writes, and a restore.

use chrono::TimeDelta;
use serde_json::Value;

use crate::facts::{Fact, SERVER, Said};
use crate::machine::{ZONES, instant, rows};
use crate::server::Backup;
use crate::tasks_org::Phone;
use crate::world::{World, story_of};

/// The name and the body of a reminder's task.
fn task_of<'a>(tasks: &'a Backup, story: &str) -> Option<(&'a String, &'a String)> {
    tasks.iter().map(|(name, (_, body))| (name, body)).find(|(_, body)| body.contains(&format!("SUMMARY:{story}")))
}

impl World {
    /// Has the phone change one of the tasks, if `change` says that it has, and gives that story.
    fn on_the_phone(&mut self, change: impl FnOnce(&mut Phone, &str) -> bool) -> Option<usize> {
        let (tasks, story) = (self.server.backup(), self.rng.usize(..self.stories.len()));
        let (name, body) = task_of(&tasks, &self.stories[story].name)?;
        let mut phone = Phone::read(body, self.rng.choice(ZONES).unwrap().0);
        let due = phone.due();
        if !change(&mut phone, body) {
            return None;
        }
        self.log.push(format!(
            "phone {} {}, due {due:?}, now {:?}",
            self.true_time,
            self.stories[story].name,
            phone.due()
        ));
        self.server.write(name, &phone.write(self.true_time));
        Some(story)
    }

    /// The other checks find it if this is taken for more.
    pub fn write_a_note_on_the_phone(&mut self) {
        let note = format!("note{}", self.log.len());
        self.on_the_phone(|phone, _| {
            phone.set("DESCRIPTION", note);
            true
        });
    }

    /// A machine with the right time syncs just after, so that the model learns which occurrence it was.
    pub fn answer_on_the_phone(&mut self, machine: usize) {
        let now = self.true_time;
        if self.clock(machine) != now || self.is_misled.contains(&true) {
            return;
        }
        self.sync(machine);
        let list = self.read(machine, "list --all");
        let Some(story) = self.on_the_phone(|phone, body| {
            let is_written_by_now = |line: &str| {
                line.strip_prefix("LAST-MODIFIED:").is_some_and(|at| *at <= *now.format("%Y%m%dT%H%M%SZ").to_string())
            };
            let can_be_ticked = body.contains("NEEDS-ACTION")
                && phone.is_open()
                && phone.due().is_some()
                && body.lines().any(is_written_by_now);
            if can_be_ticked {
                phone.tick(now);
            }
            can_be_ticked
        }) else {
            return;
        };
        let before = self.read(machine, "history");
        assert_eq!(self.read(machine, "sync")["problems"], Value::Array(Vec::new()));
        let history = self.read(machine, "history");
        let new = &rows(&history)[..rows(&history).len() - rows(&before).len()];
        let is_a_done =
            |row: &Value| row["outcome"] == "done" && instant(&row["at"]) == Some(now) && story_of(row) == story;
        let was_active = rows(&list).iter().any(|listed| story_of(listed) == story && listed["state"] == "active");
        self.holds(
            "a phone's tick is one done",
            new.iter().all(is_a_done) && (new.len() == 1 || new.is_empty() && !was_active),
            new,
        );
        for row in new {
            self.log.push(format!("      done {}", row["due"]));
            let turn = instant(&row["due"]).and_then(|due| self.stories[story].turn_at(due));
            self.stories[story].facts.push(Fact::new(Said::Done(turn, now), machine, 0));
        }
        self.sync(machine);
    }

    pub fn restore_the_server(&mut self) {
        self.log.push("the server is restored".into());
        let tasks = self.server.backup();
        for story in &mut self.stories {
            // Its task may be on its way, too.
            if task_of(&self.backup, &story.name).is_none()
                || task_of(&tasks, &story.name).is_none()
                || story.was_removed
            {
                story.was_lost = true;
                story.was_removed = true;
            }
            for fact in &mut story.facts {
                fact.is_known_to[SERVER] = false;
            }
        }
        self.server.restore(self.backup.clone());
        self.is_misled[..self.machines.len()].fill(true);
        if self.rng.bool() {
            self.heal();
        }
    }

    /// A day later, a machine has listed everything and the server lacks none of its answers.
    fn heal(&mut self) {
        self.true_time += TimeDelta::days(1);
        self.sync(0);
        if self.is_misled[0] {
            return;
        }
        let mut newcomer = crate::machine::Machine::new();
        newcomer.zone = self.machines[0].zone;
        newcomer.run("sync", self.true_time, &self.server);
        let theirs = newcomer.run("history", self.true_time, &self.server).json;
        for row in rows(&self.read(0, "history")).iter().filter(|row| row["outcome"] == "done") {
            let is_the_same = |their: &Value| their["outcome"] == "done" && their["at"] == row["at"];
            let is_there = self.stories[story_of(row)].was_removed || rows(&theirs).iter().any(is_the_same);
            self.holds("a restored server is brought up to date", is_there, row);
        }
    }
}
