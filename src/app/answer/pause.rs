//! `nudj pause`, `nudj resume` and `nudj stop`.

use anyhow::Result;
use chrono::{Datelike, NaiveTime, TimeDelta};

use super::occurrence::in_zone;
use super::{AnswerReport, Answering, Chosen};
use crate::app::change::ChangeStep;
use crate::app::command_words::AnswerCommand;
use crate::app::names::{Among, Prefer};
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note};
use crate::reminder::{Reminder, State};
use crate::schedule::{Moment, Occurrence, Setting};
use crate::system::context::Context;
use crate::zone::Instant;

/// `from`, `length` and `until` are what `--from`, `--for` and `--until` say. Each is empty if it is not given.
pub(crate) struct PauseReminders<'a> {
    pub chosen: Chosen<'a>,
    pub from: &'a str,
    pub length: &'a str,
    pub until: &'a str,
}

impl PauseReminders<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<AnswerReport> {
        let answering = Answering::open(AnswerCommand::Pause, context)?;
        let setting = context.setting()?;
        let view = &answering.view;
        let ids = answering.names(Among::Live, Prefer::None).read(self.chosen.words)?.ids;
        let from = self.start(&setting)?;
        let (until, notes_on_the_end) = self.end(from, &setting)?.unzip();
        let mut notes = Vec::new();
        let action = |reminder: &mut Reminder, _| {
            let id = reminder.id;
            let from = from.map(|from| in_zone(from, reminder.zone()).moment);
            let until = until.map(|until| in_zone(until, reminder.zone()).moment);
            let pause_before = reminder.pause_ahead(view.now);
            let entry = reminder.pause(from, until, view.now)?;
            if entry.is_some()
                && let Some((Some(planned), _)) = pause_before
            {
                let planned = view.instant(planned);
                notes.push(format!("this replaces the pause of #{id} from {planned}; to keep that: nudj undo"));
            }
            Ok(ChangeStep::of(entry, || format!("#{id} is already paused")))
        };
        let mut report = if self.chosen.is_a_group() {
            let is_active = |reminder: &Reminder| reminder.state(view.now) == State::Active;
            answering.apply_to_group(self.chosen.tag, is_active, "nothing is active, so nothing changed", action)?
        } else {
            answering.apply(&ids, action)?
        };
        report.notes.extend(notes);
        report.add_notes(notes_on_the_end.unwrap_or_default());
        Ok(report)
    }

    /// When the pause begins, or `None` if it begins now.
    fn start(&self, setting: &Setting) -> Result<Option<Occurrence>, Problem> {
        if self.from.is_empty() {
            return Ok(None);
        }
        let start = phrase::read_start(self.from, setting)?;
        if start <= setting.now {
            return Ok(None);
        }
        Ok(Some(Moment::Wall(setting.zone.wall(start)).resolve(&setting.zone)))
    }

    /// When the pause ends, with notes on how that was read, or `None` if it lasts until `resume`.
    fn end(&self, from: Option<Occurrence>, setting: &Setting) -> Result<Option<(Occurrence, Vec<Note>)>, Problem> {
        let start = from.map_or(setting.now, |from| from.at);
        let (end, notes) = if !self.length.is_empty() {
            let Some(end) = phrase::read_span(self.length)?.after(start, &setting.zone) else {
                return Err(refuse("that is too far ahead").hint("use a shorter time"));
            };
            (end.resolve(&setting.zone), Vec::new())
        } else if !self.until.is_empty() {
            self.read_until(start, setting)?
        } else {
            return Ok(None);
        };
        if end.at <= start {
            return Err(refuse("the pause would end before it begins").hint("give --until as a date, or use --for"));
        }
        Ok(Some((end, notes)))
    }

    /// Reads `--until`, which counts from now, except that a weekday counts from the start of the pause.
    ///
    /// Typed on a Wednesday, "--from monday --until friday" ends on the Friday after that Monday, and not in two days.
    /// The words are taken for a weekday if, read from the start, they give the same weekday within a week of it.
    fn read_until(&self, start: Instant, setting: &Setting) -> Result<(Occurrence, Vec<Note>), Problem> {
        let (soonest, notes) = phrase::read_moment(self.until, setting, NaiveTime::MIN)?;
        let at_the_start = Setting { now: start, ..setting.clone() };
        if soonest.at <= start
            && let Ok((later, later_notes)) = phrase::read_moment(self.until, &at_the_start, NaiveTime::MIN)
            && setting.zone.wall(later.at).weekday() == setting.zone.wall(soonest.at).weekday()
            && later.at - start <= TimeDelta::weeks(1)
        {
            return Ok((later, later_notes));
        }
        Ok((soonest, notes))
    }
}

pub(crate) fn resume(chosen: Chosen, context: &Context) -> Result<AnswerReport> {
    let answering = Answering::open(AnswerCommand::Resume, context)?;
    let now = answering.view.now;
    let action = |reminder: &mut Reminder, _| {
        let id = reminder.id;
        Ok(ChangeStep::of(reminder.resume(now)?, || format!("#{id} is already active, so nothing changed")))
    };
    if chosen.is_a_group() {
        let has_a_pause = |reminder: &Reminder| reminder.pause_ahead(now).is_some();
        return answering.apply_to_group(chosen.tag, has_a_pause, "nothing is paused, so nothing changed", action);
    }
    let ids = answering.names(Among::Resumable, Prefer::None).read(chosen.words)?.ids;
    answering.apply(&ids, action)
}

pub(crate) fn stop(words: &[String], context: &Context) -> Result<AnswerReport> {
    let answering = Answering::open(AnswerCommand::Stop, context)?;
    let ids = answering.names(Among::All, Prefer::None).read(words)?.ids;
    answering.apply(&ids, |reminder, _| {
        let id = reminder.id;
        Ok(ChangeStep::of(reminder.stop(answering.view.now)?, || format!("#{id} is already stopped")))
    })
}
