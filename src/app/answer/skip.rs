use anyhow::Result;

use super::{Chosen, Command, Report};
use crate::app::change::Step;
use crate::app::names::{Among, First, Named, Prefer};
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Aim, Reminder, Stretch, Verb};
use crate::schedule::Setting;
use crate::system::context::Context;
use crate::zone::Instant;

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
}

impl Skip<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let command = Command::open(context)?;
        let setting = context.setting()?;
        let now = command.view.now;
        let read = |text: &str| Which::read(text, &setting);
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
            return command.apply(name, &named.ids, |reminder, aim| Ok(self.skip(reminder, aim, &which, now)?));
        }
        // One of a group that has nothing to skip then is no reason to leave the others.
        command.apply_to_group(
            name,
            self.chosen.tag,
            |_| true,
            "",
            |reminder, aim| {
                Ok(self.skip(reminder, aim, &which, now).unwrap_or_else(|problem| Step::Unchanged(problem.cause)))
            },
        )
    }

    fn skip(&self, reminder: &mut Reminder, shown: Aim, which: &Which, now: Instant) -> Result<Step, Problem> {
        let aim = match which.clone() {
            Which::Within(days) if self.undo => return reminder.unskip(Some(days), now).map(Step::Changed),
            _ if self.undo => return reminder.unskip(None, now).map(Step::Changed),
            Which::Within(days) => return reminder.skip_within(days, now).map(Step::Changed),
            Which::Next => Aim::Next,
            Which::Unsaid => shown,
        };
        match (reminder.target(aim, Verb::Skip, now), aim) {
            (Ok(picked), _) => reminder.skip(picked, now).map(Step::Changed),
            (Err(_), Aim::Shown(_) | Aim::Warned(_)) => Ok(Step::Unchanged(format!(
                "the last notification, of #{}, is no longer waiting, so nothing changed",
                reminder.id
            ))),
            (Err(_), _) => Err(reminder.nothing_to_skip(now)),
        }
    }
}
