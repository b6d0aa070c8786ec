use anyhow::Result;

use super::{Chosen, Command, NOTHING_WAITING, Report, in_zone};
use crate::app::change::Step;
use crate::app::names::{Among, First, Named, Prefer};
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note};
use crate::reminder::{Aim, Reminder, SnoozeEnd, Verb};
use crate::schedule::{Occurrence, Setting, Span};
use crate::system::context::Context;
use crate::zone::Instant;

pub struct Snooze<'a> {
    pub chosen: Chosen<'a>,
    /// What `--for` and `--until` say, or nothing.
    pub length: &'a str,
    pub until: &'a str,
}

#[derive(PartialEq)]
pub enum End {
    After(Span),
    At(Occurrence, Vec<Note>),
}

impl End {
    pub fn of(&self, reminder: &Reminder) -> SnoozeEnd {
        match self {
            Self::After(length) => SnoozeEnd::After(*length),
            Self::At(until, _) => SnoozeEnd::At(in_zone(*until, reminder.zone()).moment),
        }
    }
}

impl Snooze<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let command = Command::open(context)?;
        let setting = context.setting()?;
        let now = command.view.now;
        let names = command.names(Among::Live, Prefer::Waiting);
        let has_a_flag = !self.length.is_empty() || !self.until.is_empty();
        let named = match self.chosen {
            chosen if chosen.is_a_group() => Named { time: chosen.words.join(" "), ..Named::default() },
            Chosen { words, .. } if has_a_flag => names.read(words)?,
            Chosen { words, .. } => {
                names.read_with_a_time(words, First::MayBeATime, |text| read_end(text, &setting))?
            }
        };
        let end = match named.time.as_str() {
            "" if !self.length.is_empty() => End::After(phrase::read_span(self.length)?),
            "" if !self.until.is_empty() => read_moment(self.until, &setting)?,
            "" => read_end(&context.config().snoozes()[0], &setting)?,
            _ if has_a_flag => {
                return Err(refuse("a snooze of several takes no reminder, and one time")
                    .hint("like: nudj snooze --all 1h")
                    .into());
            }
            time => read_end(time, &setting)?,
        };
        let action = |reminder: &mut Reminder, aim: Aim| {
            let aim = if self.chosen.is_a_group() { Aim::Due } else { aim };
            let Ok(picked) = reminder.target(aim, Verb::Snooze, now) else {
                return Err(nothing_to_snooze(reminder, aim, now).into());
            };
            Ok(Step::Changed(reminder.snooze(picked, end.of(reminder), now)?))
        };
        let mut report = if self.chosen.is_a_group() {
            let is_pressing = |reminder: &Reminder| reminder.is_overdue(now) || reminder.is_pressing(now);
            let is_wanted =
                |each: &Reminder| self.chosen.backlog.includes(each, now).unwrap_or_else(|| is_pressing(each));
            command.apply_to_group("snooze", self.chosen.tag, is_wanted, NOTHING_WAITING, action)?
        } else {
            command.apply("snooze", &named.ids, action)?
        };
        if let End::At(_, notes) = end {
            report.notes.extend(notes.into_iter().map(|note| note.text));
        }
        Ok(report)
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

/// A length of time, or else a moment.
pub fn read_end(text: &str, setting: &Setting) -> Result<End, Problem> {
    match phrase::read_span(text.strip_prefix("for ").unwrap_or(text)) {
        Ok(length) => Ok(End::After(length)),
        Err(_) => read_moment(text.strip_prefix("until ").unwrap_or(text), setting),
    }
}

fn read_moment(text: &str, setting: &Setting) -> Result<End, Problem> {
    let (until, notes) = phrase::read_moment(text, setting, setting.defaults.time)?;
    Ok(End::At(until, notes))
}
