//! Finds what a command like `nudj done` is for when it names no reminder: the occurrence of the last notification.

use anyhow::Result;

use super::command_words::{AnswerCommand, command_for_early};
use super::names::{MOST_LISTED, label_of};
use crate::base::english::count;
use crate::base::problem::{Offer, Problem, refuse};
use crate::reminder::{Aim, NoticeKind, Reminder, ReminderId};
use crate::store::{LastShown, Store};
use crate::zone::{Instant, Viewpoint};

/// The reminder and the occurrence of the last notification, or `None` if that reminder has been removed since.
pub(super) fn last_shown(store: &Store, command: AnswerCommand, view: &Viewpoint) -> Result<Option<(Reminder, Aim)>> {
    let shown = store.last_shown()?;
    let only = match &shown[..] {
        [] => {
            let hint = format!("name a reminder, like: nudj {command} 4");
            return Err(refuse("nothing has fired yet").hint(hint).into());
        }
        [only] => only,
        several => return Err(ask_which(several, store, command, view)?.into()),
    };
    let Some(reminder) = find_with_uid(store, only.id, &only.uid, view.now)? else { return Ok(None) };
    let aim = only.kind.aim(only.due);
    if only.kind == NoticeKind::HeadsUp && !reminder.awaits(aim, view.now) {
        let cause = format!("the last notification was a heads-up about #{}, which needs no answer", only.id);
        return Err(refuse(cause).hint(format!("`nudj show {}` lists its coming occurrences", only.id)).into());
    }
    Ok(Some((reminder, aim)))
}

/// The reminder with this id, provided that it has this uid. After a restore the id may belong to another reminder.
pub(super) fn find_with_uid(store: &Store, id: ReminderId, uid: &str, now: Instant) -> Result<Option<Reminder>> {
    Ok(store.find(id, now)?.filter(|reminder| reminder.origin.uid == uid))
}

/// The refusal for a notification that had several reminders. It lists them, and offers those that need an answer.
fn ask_which(several: &[LastShown], store: &Store, command: AnswerCommand, view: &Viewpoint) -> Result<Problem> {
    let now = view.now;
    let mut problem = refuse(format!("{} were shown at once; say which", count(several.len(), "reminder")));
    for shown in several.iter().take(MOST_LISTED) {
        let Some(reminder) = find_with_uid(store, shown.id, &shown.uid, now)? else { continue };
        let aim = shown.kind.aim(shown.due);
        let label = label_of(&reminder);
        if !reminder.awaits(aim, now) {
            problem.hints.push(format!("{label} needs no answer now"));
            continue;
        }
        problem.hints.push(format!("{label}: {}", command_for(&reminder, aim, command, view)));
        if shown.kind != NoticeKind::Warning {
            let at = if reminder.awaits_a_date(now) { None } else { Some(shown.due) };
            let arguments = vec![format!("#{}", shown.id)];
            problem = problem.offer(Offer { label, at, typed: Some(String::new()), arguments });
        }
    }
    if several.len() > MOST_LISTED {
        problem.hints.push("for the rest: nudj list --waiting".into());
    }
    Ok(problem)
}

/// The command line that gives the same answer to just this occurrence.
fn command_for(reminder: &Reminder, aim: Aim, command: AnswerCommand, view: &Viewpoint) -> String {
    match (aim, command) {
        (Aim::Warned(due), AnswerCommand::Done) => command_for_early(reminder, due, view),
        (Aim::Warned(_), AnswerCommand::Skip) => format!("nudj skip {} next", reminder.id),
        _ => format!("nudj {command} {}", reminder.id),
    }
}
