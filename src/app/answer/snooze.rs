//! `nudj snooze`.

use anyhow::Result;

use super::occurrence::in_zone;
use super::{AnswerReport, Answering, Chosen, NOTHING_WAITING};
use crate::app::change::ChangeStep;
use crate::app::command_words::AnswerCommand;
use crate::app::names::{Among, Named, Prefer};
use crate::app::names_and_time::First;
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note};
use crate::reminder::{Aim, Reminder, SnoozeEnd, Verb};
use crate::schedule::{Occurrence, Setting, Span};
use crate::system::context::Context;
use crate::zone::Instant;

pub(crate) struct Snooze<'a> {
    pub chosen: Chosen<'a>,
    /// What `--for` says. It is empty if that is not given, and so is `until`.
    pub length: &'a str,
    pub until: &'a str,
}

/// When a snooze ends, as the user has typed it.
#[derive(PartialEq)]
pub(crate) enum SnoozeTime {
    After(Span),
    At(Occurrence, Vec<Note>),
}

impl SnoozeTime {
    /// The end of the snooze in the reminder's own zone.
    pub(crate) fn of(&self, reminder: &Reminder) -> SnoozeEnd {
        match self {
            Self::After(length) => SnoozeEnd::After(*length),
            Self::At(until, _) => SnoozeEnd::At(in_zone(*until, reminder.zone()).moment),
        }
    }
}

impl Snooze<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<AnswerReport> {
        let answering = Answering::open(AnswerCommand::Snooze, context)?;
        let setting = context.setting()?;
        let now = answering.view.now;
        let names = answering.names(Among::Live, Prefer::Waiting);
        let has_a_flag = !self.length.is_empty() || !self.until.is_empty();
        let words = self.chosen.words;
        let named = if self.chosen.is_a_group() {
            Named { time: words.join(" "), ..Named::default() }
        } else if has_a_flag {
            names.read(words)?
        } else {
            names.read_with_a_time(words, First::MayBeATime, |text| read_snooze(text, &setting))?
        };
        let end = match named.time.as_str() {
            "" if !self.length.is_empty() => SnoozeTime::After(phrase::read_span(self.length)?),
            "" if !self.until.is_empty() => read_moment(self.until, &setting)?,
            "" => read_snooze(&context.config().snoozes()[0], &setting)?,
            _ if has_a_flag => {
                return Err(refuse("a snooze of several takes no reminder, and one time")
                    .hint("like: nudj snooze --all 1h")
                    .into());
            }
            time => read_snooze(time, &setting)?,
        };
        let action = |reminder: &mut Reminder, aim: Aim| {
            let aim = if self.chosen.is_a_group() { Aim::Due } else { aim };
            let Ok(picked) = reminder.target(aim, Verb::Snooze, now) else {
                return Err(nothing_to_snooze(reminder, aim, now).into());
            };
            Ok(ChangeStep::Changed(reminder.snooze(picked, end.of(reminder), now)?))
        };
        let mut report = if self.chosen.is_a_group() {
            answering.apply_to_group(
                self.chosen.tag,
                |each| self.is_in_the_group(each, now),
                NOTHING_WAITING,
                action,
            )?
        } else {
            answering.apply(&named.ids, action)?
        };
        if let SnoozeTime::At(_, notes) = end {
            report.add_notes(notes);
        }
        Ok(report)
    }

    fn is_in_the_group(&self, reminder: &Reminder, now: Instant) -> bool {
        if let Some(is_in_the_backlog) = self.chosen.backlog.includes(reminder, now) {
            return is_in_the_backlog;
        }
        reminder.is_overdue(now) || reminder.is_pressing(now)
    }
}

fn nothing_to_snooze(reminder: &Reminder, aim: Aim, now: Instant) -> Problem {
    let id = reminder.id;
    match aim {
        Aim::Shown(_) | Aim::Warned(_) => refuse(format!("the last notification, of #{id}, is no longer waiting"))
            .hint(format!("to postpone its coming occurrence: nudj snooze {id}")),
        _ => reminder.unavailable("snooze", now),
    }
}

/// Reads a length of time like "for 2h", or else a moment like "until friday".
pub(crate) fn read_snooze(text: &str, setting: &Setting) -> Result<SnoozeTime, Problem> {
    match phrase::read_span(text.strip_prefix("for ").unwrap_or(text)) {
        Ok(length) => Ok(SnoozeTime::After(length)),
        Err(_) => read_moment(text.strip_prefix("until ").unwrap_or(text), setting),
    }
}

fn read_moment(text: &str, setting: &Setting) -> Result<SnoozeTime, Problem> {
    let (until, notes) = phrase::read_moment(text, setting, setting.defaults.time)?;
    Ok(SnoozeTime::At(until, notes))
}
