//! `nudj move`.

use anyhow::Result;

use super::occurrence::{NamedOccurrence, aim_within, in_zone, more_than_one};
use super::{AnswerReport, Answering};
use crate::app::change::ChangeStep;
use crate::app::command_words::AnswerCommand;
use crate::app::names::{Among, Names, Prefer};
use crate::app::names_and_time::First;
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Aim, NoTarget, Picked, Reminder, ReminderId, Verb};
use crate::schedule::Setting;
use crate::system::context::Context;
use crate::zone::Viewpoint;

pub(crate) struct MoveOccurrence<'a> {
    pub words: &'a [String],
    /// What `--to` says. If it is empty, the words after the name are the new time, and not the occurrence.
    pub to: &'a str,
}

/// What the command line asks to be moved, and to when.
struct MoveRequest {
    id: ReminderId,
    aim: Aim,
    to: String,
}

impl MoveOccurrence<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<AnswerReport> {
        let answering = Answering::open(AnswerCommand::Move, context)?;
        let setting = context.setting()?;
        let now = answering.view.now;
        let request = self.read(&answering.names(Among::Live, Prefer::Waiting), &setting)?;
        let id = request.id;
        let mut notes = Vec::new();
        let mut report = answering.apply(&[id], |reminder, _| {
            let picked = request.pick(reminder, &answering.view)?;
            let (to, notes_on_the_time) = if reminder.schedule().has_no_date() {
                phrase::read_moment(&request.to, &setting, setting.defaults.time)?
            } else {
                phrase::read_destination(&request.to, &setting, picked.ring().due)?
            };
            notes = notes_on_the_time;
            // The user may mean an occurrence that has just expired.
            let is_expiring_series = reminder.details.expire.is_some() && reminder.schedule().is_series();
            if request.aim == Aim::Current && picked.ring().due > now && is_expiring_series {
                notes.push(format!("#{id} has nothing waiting, so this moves its coming occurrence").into());
            }
            let entry = reminder.move_to(picked, in_zone(to, reminder.zone()), now)?;
            Ok(ChangeStep::of(entry, || format!("#{id} is already due then, so nothing changed")))
        })?;
        report.add_notes(notes);
        Ok(report)
    }

    fn read(&self, names: &Names, setting: &Setting) -> Result<MoveRequest> {
        let (ids, occurrence, to) = if self.to.is_empty() {
            let read = |text: &str| phrase::read_destination(without_to(text), setting, names.now);
            let named = names.read_with_a_time(self.words, First::IsAName, read)?;
            (named.ids, NamedOccurrence::Unsaid, without_to(&named.time).to_owned())
        } else {
            let read = |text: &str| NamedOccurrence::read(text, setting);
            let named = names.read_with_a_time(self.words, First::IsAName, read)?;
            (named.ids, read(&named.time)?, self.to.to_owned())
        };
        let [id] = ids[..] else {
            return Err(refuse("`move` takes one reminder").hint("like: nudj move 4 thursday").into());
        };
        if to.is_empty() {
            return Err(refuse("no new time is given").hint(format!("like: nudj move {id} --to thursday")).into());
        }
        let aim = match &occurrence {
            NamedOccurrence::Unsaid => Aim::Current,
            NamedOccurrence::Next => Aim::Next,
            NamedOccurrence::Within(typed) => aim_within(typed),
        };
        Ok(MoveRequest { id, aim, to })
    }
}

impl MoveRequest {
    fn pick(&self, reminder: &Reminder, view: &Viewpoint) -> Result<Picked, Problem> {
        let Self { id, aim, to } = self;
        match reminder.target(*aim, Verb::Move, view.now) {
            Ok(picked) => Ok(picked),
            Err(NoTarget::Several(first, second)) => {
                Err(more_than_one([first, second], AnswerCommand::Move, *id, &format!(" --to {to}"), view))
            }
            Err(_) if reminder.is_live() && matches!(aim, Aim::Within(..)) => {
                let hint = format!("`nudj show {id}` lists the coming ones");
                Err(refuse(format!("#{id} has no occurrence to move then")).hint(hint))
            }
            Err(_) => Err(reminder.unavailable("move", view.now)),
        }
    }
}

fn without_to(text: &str) -> &str {
    text.strip_prefix("to ").unwrap_or(text)
}
