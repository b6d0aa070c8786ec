use anyhow::Result;
use chrono::TimeDelta;

use super::{Chosen, Command, Report, aim_within, more_than_one};
use crate::app::change::Step;
use crate::app::names::{Among, First, Named, Prefer};
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Aim, NoTarget, Reminder, Stretch, Verb};
use crate::schedule::Setting;
use crate::system::context::Context;

const JUST_PAST: TimeDelta = TimeDelta::days(62);
const FAR_AHEAD: TimeDelta = TimeDelta::days(300);

pub struct Skip<'a> {
    pub chosen: Chosen<'a>,
    /// It puts back what was skipped.
    pub undo: bool,
}

/// What the words after the names say of the occurrence.
#[derive(Clone, PartialEq)]
pub(super) enum Which {
    Unsaid,
    Next,
    Within(Stretch),
}

impl Which {
    pub(super) fn read(text: &str, setting: &Setting) -> Result<Self, Problem> {
        match text.to_lowercase().as_str() {
            "" => Ok(Self::Unsaid),
            "next" => Ok(Self::Next),
            _ => phrase::read_stretch(text, setting).map(Self::Within),
        }
    }

    /// A date of the last weeks means that day, and not the same one in a year.
    fn read_or_past(text: &str, setting: &Setting) -> Result<Self, Problem> {
        let coming = Self::read(text, setting);
        let Ok(past) = phrase::read_past(text, setting) else { return coming };
        let is_meant = match &coming {
            Ok(Self::Within(days)) => *days.start() - setting.now > FAR_AHEAD && setting.now - *past.end() < JUST_PAST,
            Ok(_) => false,
            Err(_) => phrase::read_span(text).is_err(),
        };
        if is_meant { Ok(Self::Within(past)) } else { coming }
    }
}

impl Skip<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let command = Command::open(context)?;
        let setting = context.setting()?;
        let read =
            |text: &str| if self.undo { Which::read(text, &setting) } else { Which::read_or_past(text, &setting) };
        let named = match self.chosen {
            Chosen { tag: Some(_), words, .. } => Named { time: words.join(" "), ..Named::default() },
            Chosen { words, .. } => {
                command.names(Among::All, Prefer::Waiting).read_with_a_time(words, First::IsAName, read)?
            }
        };
        let which = read(&named.time)?;
        if self.undo && which == Which::Next {
            let hint = "leave it out to put back the latest skip, or name the day";
            return Err(refuse("with --undo, \"next\" does not say which skip is meant").hint(hint).into());
        }
        let name = if self.undo { "skip --undo" } else { "skip" };
        if self.chosen.tag.is_none() {
            return command.apply(name, &named.ids, |reminder, aim| self.skip(reminder, aim, &which, &command));
        }
        // One of a group that has nothing to skip then is no reason to leave the others.
        command.apply_to_group(
            name,
            self.chosen.tag,
            |_| true,
            "",
            |reminder, aim| {
                let step = self.skip(reminder, aim, &which, &command);
                step.or_else(|error| Ok(Step::Unchanged(error.downcast::<Problem>()?.cause)))
            },
        )
    }

    fn skip(&self, reminder: &mut Reminder, shown: Aim, which: &Which, command: &Command) -> Result<Step> {
        let (id, now) = (reminder.id, command.view.now);
        let aim = match which.clone() {
            Which::Within(days) if self.undo => return Ok(Step::Changed(reminder.unskip(Some(days), now)?)),
            _ if self.undo => return Ok(Step::Changed(reminder.unskip(None, now)?)),
            Which::Within(days) => match reminder.skip_within(days.clone(), now) {
                // What was missed is only in the record.
                Err(_) if *days.end() < now && reminder.schedule().is_series() => {
                    *reminder = command.store.with_whole_ledger(reminder.clone())?;
                    aim_within(&days)
                }
                skipped => return Ok(Step::Changed(skipped?)),
            },
            Which::Next => Aim::Next,
            Which::Unsaid => shown,
        };
        let why = match (reminder.target(aim, Verb::Skip, now), aim) {
            (Ok(picked), _) => return Ok(Step::Changed(reminder.skip(picked, now)?)),
            (Err(_), Aim::Shown(_) | Aim::Warned(_)) => {
                format!("the last notification, of #{id}, is no longer waiting")
            }
            (Err(NoTarget::Answered(due)), _) => format!("#{id} is already answered for {}", command.view.instant(due)),
            (Err(NoTarget::Several(first, second)), _) => {
                return Err(more_than_one([first, second], "skip", id, "", &command.view).into());
            }
            (Err(_), _) => return Err(reminder.nothing_to_skip(now).into()),
        };
        Ok(Step::Unchanged(format!("{why}, so nothing changed")))
    }
}
