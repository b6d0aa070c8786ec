//! The backlog, one reminder at a time.

use anyhow::Result;

use super::answer::{End, Report, read_snooze};
use super::change::{self, Choice, Step};
use super::{punctual, undo};
use crate::base::problem::refuse;
use crate::reminder::{Aim, Reminder, ReminderId, Verb};
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::zone::Instant;

pub enum Decision {
    Done,
    /// With a length of time or a moment, as typed.
    Snooze(String),
    Skip,
    Remove,
}

/// Since when a reminder has been waiting, or has had no date.
pub fn open_since(reminder: &Reminder, now: Instant) -> Option<Instant> {
    if reminder.awaits_a_date(now) {
        return Some(reminder.origin.created_at);
    }
    reminder.waiting().filter(|_| reminder.wants_attention(now)).map(|waiting| waiting.due)
}

/// What is waiting or has no date, oldest first.
pub fn backlog(tags: &[String], context: &Context) -> Result<Vec<ReminderId>> {
    let (store, now) = (super::open(context, Access::Existing)?, context.now());
    let mut open = Vec::new();
    for which in [Which::Waiting, Which::NoDate] {
        store.each_readable(which, now, |reminder| {
            if let Some(since) = open_since(&reminder, now).filter(|_| reminder.details.has_tags(tags)) {
                open.push((since, reminder.id));
            }
        })?;
    }
    open.sort_unstable();
    open.dedup();
    Ok(open.into_iter().map(|(_, id)| id).collect())
}

/// One reminder as it is now, unless it has been answered or removed meanwhile.
pub fn still_open(id: ReminderId, context: &Context) -> Result<Option<Reminder>> {
    let found = super::open(context, Access::Existing)?.find(id, context.now())?;
    Ok(found.filter(|reminder| open_since(reminder, context.now()).is_some()))
}

/// Applies a decision to the occurrence that the user was shown. It also gives the number of the change.
pub fn decide(shown: &Reminder, decision: &Decision, context: &Context) -> Result<(Report, i64)> {
    let now = context.now();
    let (command, verb, end) = match decision {
        Decision::Done => ("done", Verb::Done(now), None),
        Decision::Skip => ("skip", Verb::Skip, None),
        Decision::Snooze(text) if text.trim().is_empty() => {
            ("snooze", Verb::Snooze, Some(read_snooze(&context.config().snoozes()[0], &context.setting()?)?))
        }
        Decision::Snooze(text) => ("snooze", Verb::Snooze, Some(read_snooze(text.trim(), &context.setting()?)?)),
        Decision::Remove => ("rm", Verb::Skip, None),
    };
    let gone = || refuse(format!("#{} has been answered or removed meanwhile", shown.id));
    let action = |reminder: &mut Reminder, aim: Aim| {
        let picked = reminder.target(aim, verb, now).map_err(|_| gone())?;
        Ok(Step::Changed(match (&end, verb) {
            (Some(end), _) => reminder.snooze(picked, end.of(reminder), now)?,
            (None, Verb::Skip) => reminder.skip(picked, now)?,
            (None, _) => reminder.done(picked, now, now)?,
        }))
    };
    punctual::followed_up(context, || {
        let store = super::open(context, Access::Existing)?;
        let mut report = Report::default();
        if let Some(End::At(_, notes)) = &end {
            report.notes.extend(notes.iter().map(|note| note.text.clone()));
        }
        if let Decision::Remove = decision {
            change::commit(&store, command, now, || store.remove(shown.id).map(drop))?;
        } else {
            let due = shown.waiting().map_or(shown.origin.created_at, |waiting| waiting.due);
            let occurrence = [(shown.id, shown.origin.uid.as_str(), Aim::Shown(due))];
            let mut outcomes =
                change::apply(&store, command, Choice::Occurrences(&occurrence), &context.view()?, action)?;
            report.outcomes.push(outcomes.pop().ok_or_else(gone)?);
        }
        Ok((report, store.last_change_of(shown.id)?))
    })
}

pub fn take_back(change: i64, context: &Context) -> Result<()> {
    punctual::followed_up(context, || undo::reverse(undo::Which::Numbered(change), context).map(drop))
}
