//! `nudj review`: goes through the reminders that are waiting or have no date, one at a time.

use anyhow::Result;

use super::answer::{AnswerReport, SnoozeTime, read_snooze};
use super::change::{self, ChangeStep, Choice};
use super::command_words::AnswerCommand;
use super::{punctual, undo};
use crate::base::problem::{Problem, refuse};
use crate::reminder::{Aim, Entry, Picked, Reminder, ReminderId, Verb};
use crate::store::{Access, Selection};
use crate::system::context::Context;
use crate::zone::Instant;

pub(crate) enum Decision {
    Done,
    /// A length of time or a moment, as typed. If it is empty, the first snooze of the config file is used.
    Snooze(String),
    Skip,
    Remove,
}

/// Since when a reminder has been waiting, or has had no date.
pub(crate) fn open_since(reminder: &Reminder, now: Instant) -> Option<Instant> {
    if reminder.awaits_a_date(now) {
        return Some(reminder.origin.created_at);
    }
    reminder.wants_attention_since(now)
}

/// What is waiting or has no date, oldest first.
pub(crate) fn backlog(tags: &[String], context: &Context) -> Result<Vec<ReminderId>> {
    let store = super::open(context, Access::Existing)?;
    let now = context.now();
    let mut open = Vec::new();
    for which in [Selection::Waiting, Selection::NoDate] {
        store.each_readable(which, now, |reminder| {
            if let Some(since) = open_since(&reminder, now)
                && reminder.details.has_tags(tags)
            {
                open.push((since, reminder.id));
            }
        })?;
    }
    open.sort_unstable();
    open.dedup();
    Ok(open.into_iter().map(|(_, id)| id).collect())
}

/// One reminder as it is now, unless it has been answered or removed meanwhile.
pub(crate) fn still_open(id: ReminderId, context: &Context) -> Result<Option<Reminder>> {
    let found = super::open(context, Access::Existing)?.find(id, context.now())?;
    Ok(found.filter(|reminder| open_since(reminder, context.now()).is_some()))
}

/// Applies a decision to the occurrence that the user was shown. Also returns the number of the change, for
/// `take_back`.
pub(crate) fn decide(shown: &Reminder, decision: &Decision, context: &Context) -> Result<(AnswerReport, i64)> {
    let now = context.now();
    match decision {
        Decision::Done => answer(shown, AnswerCommand::Done, Verb::Done(now), context, |reminder, picked| {
            reminder.done(picked, now, now)
        }),
        Decision::Skip => {
            answer(shown, AnswerCommand::Skip, Verb::Skip, context, |reminder, picked| reminder.skip(picked, now))
        }
        Decision::Snooze(text) => snooze(shown, text.trim(), context),
        Decision::Remove => punctual::followed_up(context, || remove(shown, context)),
    }
}

fn snooze(shown: &Reminder, text: &str, context: &Context) -> Result<(AnswerReport, i64)> {
    let setting = context.setting()?;
    let text = if text.is_empty() { &context.config().snoozes()[0] } else { text };
    let time = read_snooze(text, &setting)?;
    let (mut report, change) = answer(shown, AnswerCommand::Snooze, Verb::Snooze, context, |reminder, picked| {
        reminder.snooze(picked, time.of(reminder), context.now())
    })?;
    if let SnoozeTime::At(_, notes) = time {
        report.add_notes(notes);
    }
    Ok((report, change))
}

/// Has `give` answer the occurrence that was shown, provided that it is still unanswered.
fn answer(
    shown: &Reminder,
    command: AnswerCommand,
    verb: Verb,
    context: &Context,
    give: impl Fn(&mut Reminder, Picked) -> Result<Entry, Problem>,
) -> Result<(AnswerReport, i64)> {
    let action = |reminder: &mut Reminder, aim: Aim| {
        let Ok(picked) = reminder.target(aim, verb, context.now()) else { return Err(gone(shown.id).into()) };
        Ok(ChangeStep::Changed(give(reminder, picked)?))
    };
    // A reminder with no date is shown with the time at which it was added.
    let due = shown.waiting().map_or(shown.origin.created_at, |waiting| waiting.due);
    let occurrence = [(shown.id, shown.origin.uid.as_str(), Aim::Shown(due))];
    punctual::followed_up(context, || {
        let store = super::open(context, Access::Existing)?;
        let outcomes =
            change::apply(&store, command.name(), Choice::Occurrences(&occurrence), &context.view()?, action)?;
        if outcomes.is_empty() {
            return Err(gone(shown.id).into());
        }
        Ok((AnswerReport { outcomes, notes: Vec::new() }, store.last_change_of(shown.id)?))
    })
}

fn remove(shown: &Reminder, context: &Context) -> Result<(AnswerReport, i64)> {
    let store = super::open(context, Access::Existing)?;
    let _removed = change::commit(&store, "rm", context.now(), || store.remove(shown.id))?;
    Ok((AnswerReport::default(), store.last_change_of(shown.id)?))
}

fn gone(id: ReminderId) -> Problem {
    refuse(format!("#{id} has been answered or removed meanwhile"))
}

/// Undoes the change that a decision made.
pub(crate) fn take_back(change: i64, context: &Context) -> Result<()> {
    punctual::followed_up(context, || undo::reverse(undo::UndoTarget::Numbered(change), context))?;
    Ok(())
}
