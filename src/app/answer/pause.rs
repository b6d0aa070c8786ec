use anyhow::Result;
use chrono::{Datelike, NaiveTime, TimeDelta};

use super::{Chosen, Command, Report, in_zone};
use crate::app::change::Step;
use crate::app::names::{Among, Prefer};
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note};
use crate::reminder::{Reminder, State};
use crate::schedule::{Moment, Occurrence, Setting};
use crate::system::context::Context;

/// The last three are what `--from`, `--for` and `--until` say, or nothing.
pub struct Pause<'a> {
    pub chosen: Chosen<'a>,
    pub from: &'a str,
    pub length: &'a str,
    pub until: &'a str,
}

impl Pause<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let command = Command::open(context)?;
        let setting = context.setting()?;
        let view = &command.view;
        let ids = command.names(Among::Live, Prefer::None).read(self.chosen.words)?.ids;
        let from = self.start(&setting)?;
        let (until, readings) = self.end(from, &setting)?.unzip();
        let mut notes = Vec::new();
        let action = |reminder: &mut Reminder, _| {
            let id = reminder.id;
            let [from, until] = [from, until].map(|end| end.map(|end| in_zone(end, reminder.zone()).moment));
            let planned = reminder.pause_ahead(view.now).and_then(|(from, _)| from);
            let entry = reminder.pause(from, until, view.now)?;
            if let (Some(planned), Some(_)) = (planned, entry) {
                notes.push(format!(
                    "this replaces the pause of #{id} from {}; to keep that: nudj undo",
                    view.instant(planned)
                ));
            }
            Ok(Step::of(entry, || format!("#{id} is already paused")))
        };
        let mut report = if self.chosen.is_a_group() {
            let is_active = |reminder: &Reminder| reminder.state(view.now) == State::Active;
            command.apply_to_group(
                "pause",
                self.chosen.tag,
                is_active,
                "nothing is active, so nothing changed",
                action,
            )?
        } else {
            command.apply("pause", &ids, action)?
        };
        report.notes.extend(notes);
        report.notes.extend(readings.into_iter().flatten().map(|note| note.text));
        Ok(report)
    }

    /// `None` is now.
    fn start(&self, setting: &Setting) -> Result<Option<Occurrence>, Problem> {
        if self.from.is_empty() {
            return Ok(None);
        }
        let start = phrase::read_start(self.from, setting)?;
        Ok((start > setting.now).then(|| Moment::Wall(setting.zone.wall(start)).resolve(&setting.zone)))
    }

    fn end(&self, from: Option<Occurrence>, setting: &Setting) -> Result<Option<(Occurrence, Vec<Note>)>, Problem> {
        let start = from.map_or(setting.now, |from| from.at);
        let (end, notes) = if !self.length.is_empty() {
            let end = phrase::read_span(self.length)?.after(start, &setting.zone);
            let end = end.ok_or_else(|| refuse("that is too far ahead").hint("use a shorter time"))?;
            (end.resolve(&setting.zone), Vec::new())
        } else if !self.until.is_empty() {
            let read = |now| phrase::read_moment(self.until, &Setting { now, ..setting.clone() }, NaiveTime::MIN);
            let (soonest, from_the_start) = (read(setting.now)?, read(start));
            // In "--from monday --until friday" the weekday comes after the start, even when typed on a Wednesday.
            let weekday = |end: &Occurrence| setting.zone.wall(end.at).weekday();
            let is_a_weekday =
                |later: &(Occurrence, _)| soonest.0.at <= start && weekday(&later.0) == weekday(&soonest.0);
            let within_a_week = |later: &(Occurrence, _)| later.0.at - start <= TimeDelta::weeks(1);
            from_the_start.ok().filter(is_a_weekday).filter(within_a_week).unwrap_or(soonest)
        } else {
            return Ok(None);
        };
        if end.at <= start {
            return Err(refuse("the pause would end before it begins").hint("give --until as a date, or use --for"));
        }
        Ok(Some((end, notes)))
    }
}

pub fn resume(chosen: Chosen, context: &Context) -> Result<Report> {
    let command = Command::open(context)?;
    let now = command.view.now;
    let action = |reminder: &mut Reminder, _| {
        let id = reminder.id;
        Ok(Step::of(reminder.resume(now)?, || format!("#{id} is already active, so nothing changed")))
    };
    if chosen.is_a_group() {
        let has_a_pause = |reminder: &Reminder| reminder.pause_ahead(now).is_some();
        return command.apply_to_group(
            "resume",
            chosen.tag,
            has_a_pause,
            "nothing is paused, so nothing changed",
            action,
        );
    }
    command.apply("resume", &command.names(Among::Resumable, Prefer::None).read(chosen.words)?.ids, action)
}

pub fn stop(words: &[String], context: &Context) -> Result<Report> {
    let command = Command::open(context)?;
    command.apply("stop", &command.names(Among::All, Prefer::None).read(words)?.ids, |reminder, _| {
        let id = reminder.id;
        Ok(Step::of(reminder.stop(command.view.now)?, || format!("#{id} is already stopped")))
    })
}
