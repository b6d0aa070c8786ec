use anyhow::Result;

use super::skip::Which;
use super::{Command, Report, aim_within, in_zone, more_than_one};
use crate::app::change::Step;
use crate::app::names::{Among, First, Prefer};
use crate::base::problem::refuse;
use crate::phrase;
use crate::reminder::{Aim, NoTarget, Verb};
use crate::system::context::Context;

pub struct Move<'a> {
    pub words: &'a [String],
    /// The new time. If it is not given, the words after the name are that, and not the occurrence.
    pub to: &'a str,
}

impl Move<'_> {
    pub fn run(&self, context: &Context) -> Result<Report> {
        let command = Command::open(context)?;
        let setting = context.setting()?;
        let now = command.view.now;
        let names = command.names(Among::Live, Prefer::Waiting);
        let without_to = |text: &str| text.strip_prefix("to ").unwrap_or(text).to_owned();
        let (named, which, to) = if self.to.is_empty() {
            let read = |text: &str| phrase::read_destination(&without_to(text), &setting, now);
            let named = names.read_with_a_time(self.words, First::IsAName, read)?;
            let to = without_to(&named.time);
            (named, Which::Unsaid, to)
        } else {
            let named = names.read_with_a_time(self.words, First::IsAName, |text| Which::read(text, &setting))?;
            let which = Which::read(&named.time, &setting)?;
            (named, which, self.to.to_owned())
        };
        let [id] = named.ids[..] else {
            return Err(refuse("`move` takes one reminder").hint("like: nudj move 4 thursday").into());
        };
        if to.is_empty() {
            return Err(refuse("no new time is given").hint(format!("like: nudj move {id} --to thursday")).into());
        }
        let aim = match &which {
            Which::Unsaid => Aim::Current,
            Which::Next => Aim::Next,
            Which::Within(typed) => aim_within(typed),
        };
        let mut notes = Vec::new();
        let mut report = command.apply("move", &[id], |reminder, _| {
            let picked = reminder.target(aim, Verb::Move, now).map_err(|why| match why {
                NoTarget::Several(first, second) => {
                    more_than_one([first, second], "move", id, &format!(" --to {to}"), &command.view)
                }
                _ if reminder.is_live() && matches!(aim, Aim::Within(..)) => {
                    refuse(format!("#{id} has no occurrence to move then"))
                        .hint(format!("`nudj show {id}` lists the coming ones"))
                }
                _ => reminder.unavailable("move", now),
            })?;
            let (to, readings) = match reminder.schedule().has_no_date() {
                true => phrase::read_moment(&to, &setting, setting.defaults.time)?,
                false => phrase::read_destination(&to, &setting, picked.ring().due)?,
            };
            notes = readings;
            if aim == Aim::Current
                && picked.ring().due > now
                && reminder.details.expire.is_some()
                && reminder.schedule().is_series()
            {
                notes.push(format!("#{id} has nothing waiting, so this moves its coming occurrence").into());
            }
            let entry = reminder.move_to(picked, in_zone(to, reminder.zone()), now)?;
            Ok(Step::of(entry, || format!("#{id} is already due then, so nothing changed")))
        })?;
        report.notes.extend(notes.into_iter().map(|note| note.text));
        Ok(report)
    }
}
