//! `nudj skip`, and `nudj skip --undo`.

use anyhow::Result;

use super::occurrence::{NamedOccurrence, aim_within, more_than_one};
use super::{AnswerReport, Answering, Chosen};
use crate::app::change::ChangeStep;
use crate::app::command_words::AnswerCommand;
use crate::app::names::{Among, Named, Prefer};
use crate::app::names_and_time::First;
use crate::base::problem::{Problem, refuse};
use crate::reminder::{Aim, NoTarget, Reminder, Verb};
use crate::schedule::Setting;
use crate::system::context::Context;

pub(crate) struct SkipOccurrence<'a> {
    pub chosen: Chosen<'a>,
    /// Whether to put back what was skipped.
    pub undo: bool,
}

impl SkipOccurrence<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<AnswerReport> {
        let command = if self.undo { AnswerCommand::Unskip } else { AnswerCommand::Skip };
        let answering = Answering::open(command, context)?;
        let setting = context.setting()?;
        let Chosen { words, tag, .. } = self.chosen;
        let named = if tag.is_some() {
            Named { time: words.join(" "), ..Named::default() }
        } else {
            let names = answering.names(Among::All, Prefer::Waiting);
            names.read_with_a_time(words, First::IsAName, |text| self.read_occurrence(text, &setting))?
        };
        let occurrence = self.read_occurrence(&named.time, &setting)?;
        if self.undo && occurrence == NamedOccurrence::Next {
            let hint = "leave it out to put back the latest skip, or name the day";
            return Err(refuse("with --undo, \"next\" does not say which skip is meant").hint(hint).into());
        }
        if tag.is_none() {
            return answering.apply(&named.ids, |reminder, aim| self.skip(reminder, aim, &occurrence, &answering));
        }
        // In a group, a refusal for one reminder becomes a remark, and the others are still skipped.
        let action = |reminder: &mut Reminder, aim| match self.skip(reminder, aim, &occurrence, &answering) {
            Ok(step) => Ok(step),
            Err(error) => Ok(ChangeStep::Unchanged(error.downcast::<Problem>()?.cause)),
        };
        answering.apply_to_group(tag, |_| true, "", action)
    }

    fn read_occurrence(&self, text: &str, setting: &Setting) -> Result<NamedOccurrence, Problem> {
        if self.undo {
            NamedOccurrence::read(text, setting)
        } else {
            NamedOccurrence::read_past_or_coming(text, setting)
        }
    }

    fn skip(
        &self,
        reminder: &mut Reminder,
        shown: Aim,
        occurrence: &NamedOccurrence,
        answering: &Answering,
    ) -> Result<ChangeStep> {
        let id = reminder.id;
        let now = answering.view.now;
        let aim = match occurrence.clone() {
            NamedOccurrence::Within(days) if self.undo => {
                return Ok(ChangeStep::Changed(reminder.unskip(Some(days), now)?));
            }
            _ if self.undo => return Ok(ChangeStep::Changed(reminder.unskip(None, now)?)),
            NamedOccurrence::Within(days) => match reminder.skip_within(days.clone(), now) {
                // The time is past, so it may name a missed occurrence. Finding one takes the whole ledger.
                Err(_) if *days.end() < now && reminder.schedule().is_series() => {
                    *reminder = answering.store.with_whole_ledger(reminder.clone())?;
                    aim_within(&days)
                }
                skipped => return Ok(ChangeStep::Changed(skipped?)),
            },
            NamedOccurrence::Next => Aim::Next,
            NamedOccurrence::Unsaid => shown,
        };
        let why = match (reminder.target(aim, Verb::Skip, now), aim) {
            (Ok(picked), _) => return Ok(ChangeStep::Changed(reminder.skip(picked, now)?)),
            (Err(_), Aim::Shown(_) | Aim::Warned(_)) => {
                format!("the last notification, of #{id}, is no longer waiting")
            }
            (Err(NoTarget::Answered(due)), _) => {
                format!("#{id} is already answered for {}", answering.view.instant(due))
            }
            (Err(NoTarget::Several(first, second)), _) => {
                return Err(more_than_one([first, second], AnswerCommand::Skip, id, "", &answering.view).into());
            }
            (Err(_), _) => return Err(reminder.nothing_to_skip(now).into()),
        };
        Ok(ChangeStep::Unchanged(format!("{why}, so nothing changed")))
    }
}
