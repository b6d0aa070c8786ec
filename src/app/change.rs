//! The one way in which the user changes anything: all or nothing, with a history row each, and open to `undo`.

use std::collections::HashSet;

use anyhow::Result;

use crate::base::english::count;
use crate::base::problem::refuse;
use crate::base::text::{one_line, shorten};
use crate::reminder::{Acted, Aim, Entry, Reminder, ReminderId};
use crate::store::{Shown, Store, Which};
use crate::system::context::Context;
use crate::zone::Instant;

/// How many of a digest's reminders a refusal lists.
const MOST_LISTED: usize = 10;

/// Which reminders an action is for.
pub enum Choice<'a> {
    Ids(&'a [ReminderId]),
    /// The occurrence of the last notification, even if it is answered: a second `done` must not move on to another.
    LastShown,
    /// Each by its reminder's id and uid. One whose reminder has been removed is passed over.
    Occurrences(&'a [(ReminderId, &'a str, Aim)]),
    /// The active and paused reminders that pass a test.
    Matching(&'a dyn Fn(&Reminder) -> bool),
}

/// A reminder as it is after an action, with the history row if anything changed.
pub struct Outcome {
    pub reminder: Reminder,
    pub aim: Aim,
    pub entry: Option<Entry>,
}

/// Runs `work` as one transaction and one change in the journal.
pub fn commit<T>(store: &Store, command: &str, now: Instant, work: impl FnOnce() -> Result<T>) -> Result<T> {
    store.write(|| {
        take_back(store, now)?;
        store.journal(command, now, work)
    })
}

/// Runs what the user asked for, and then the tick and the sync that should not wait for the scheduler.
pub fn followed_up<T>(context: &Context, change: impl FnOnce() -> Result<T>) -> Result<T> {
    super::punctual::around(context, change).inspect(|_| super::sync::push_soon(context))
}

/// Mends the reminders that were changed under a clock that ran ahead, and returns their ids.
pub fn take_back(store: &Store, now: Instant) -> Result<Vec<ReminderId>> {
    let mut mended = Vec::new();
    for mut reminder in store.all(Which::FromTheFuture(now), now)?.into_iter().flatten() {
        reminder.take_back(&store.history_of(reminder.id)?, now);
        store.mend_former(reminder.id, now, |former, history| former.take_back(history, now))?;
        store.take_back_history(reminder.id, now)?;
        store.update(&reminder)?;
        mended.push(reminder.id);
    }
    Ok(mended)
}

/// Applies an action to the chosen reminders. One refusal undoes them all. If the last notification's reminder has been
/// removed, there are no outcomes.
pub fn apply(
    store: &Store,
    command: &str,
    choice: Choice,
    now: Instant,
    mut action: impl FnMut(&mut Reminder, Aim) -> Acted,
) -> Result<Vec<Outcome>> {
    commit(store, command, now, || {
        let mut outcomes = Vec::new();
        for (mut reminder, aim) in choose(store, command, choice, now)? {
            let entry = action(&mut reminder, aim)?;
            if let Some(entry) = &entry {
                store.update(&reminder)?;
                store.record(entry)?;
            }
            outcomes.push(Outcome { reminder, aim, entry });
        }
        Ok(outcomes)
    })
}

fn choose(store: &Store, command: &str, choice: Choice, now: Instant) -> Result<Vec<(Reminder, Aim)>> {
    let named = |reminder| (reminder, Aim::Current);
    match choice {
        Choice::Ids(ids) => distinct(ids).map(|id| store.get(id, now).map(named)).collect(),
        Choice::Matching(test) => {
            Ok(store.all(Which::Live, now)?.into_iter().flatten().filter(test).map(named).collect())
        }
        Choice::Occurrences(named) => {
            let find = |(id, uid, aim): &(ReminderId, &str, Aim)| -> Result<_> {
                Ok(store.find(*id, now)?.filter(|found| found.origin.uid == *uid).map(|found| (found, *aim)))
            };
            named.iter().filter_map(|each| find(each).transpose()).collect()
        }
        Choice::LastShown => Ok(last_shown(store, command, now)?.into_iter().collect()),
    }
}

/// The ids in the order given, each once.
fn distinct(ids: &[ReminderId]) -> impl Iterator<Item = ReminderId> {
    let mut seen = HashSet::new();
    ids.iter().copied().filter(move |id| seen.insert(*id))
}

fn last_shown(store: &Store, command: &str, now: Instant) -> Result<Option<(Reminder, Aim)>> {
    let shown = store.last_shown()?;
    let find = |shown: &Shown| -> Result<_> { Ok(store.find(shown.id, now)?.filter(|it| it.origin.uid == shown.uid)) };
    match &shown[..] {
        [] => Err(refuse("nothing has fired yet").hint(format!("name a reminder, like: nudj {command} 4")).into()),
        [only] => {
            let aim = only.kind.aim(only.due).ok_or_else(|| {
                refuse(format!("the last notification was a heads-up about #{}, which needs no answer", only.id))
                    .hint(format!("`nudj show {}` lists its coming occurrences", only.id))
            })?;
            Ok(find(only)?.map(|reminder| (reminder, aim)))
        }
        several => {
            let mut problem = refuse(format!("{} were shown at once; say which", count(several.len(), "reminder")));
            for each in several.iter().take(MOST_LISTED) {
                problem.hints.extend(find(each)?.map(|reminder| offer(&reminder, each, command, now)));
            }
            problem.hints.extend((several.len() > MOST_LISTED).then(|| "for the rest: nudj list --waiting".into()));
            Err(problem.into())
        }
    }
}

/// One line of the list of reminders that were shown together.
fn offer(reminder: &Reminder, shown: &Shown, command: &str, now: Instant) -> String {
    let (id, message) = (reminder.id, shorten(&one_line(&reminder.details.message), 60).into_owned());
    match shown.kind.aim(shown.due).filter(|aim| reminder.awaits(*aim, now)) {
        None => format!("#{id} {message} needs no answer now"),
        Some(Aim::Warned(_)) if command == "done" => format!("#{id} {message}: nudj done {id} --early"),
        Some(Aim::Warned(_)) if command == "skip" => format!("#{id} {message}: nudj skip {id} next"),
        Some(_) => format!("#{id} {message}: nudj {command} {id}"),
    }
}

/// An id, with its reminder if that could be read.
pub type Removed = (ReminderId, Option<Reminder>);

/// Deletes reminders, even unreadable ones, in a way that `undo` reverses.
pub fn remove(store: &Store, ids: &[ReminderId], now: Instant) -> Result<Vec<Removed>> {
    commit(store, "rm", now, || distinct(ids).map(|id| Ok((id, store.remove(id)?.ok()))).collect())
}

/// Deletes every trace of reminders, including one that was removed before and is only in the journal.
pub fn remove_forever(store: &Store, ids: &[ReminderId], now: Instant) -> Result<Vec<Removed>> {
    let remove = |id| -> Result<Removed> {
        let is_only_in_the_journal = store.forget(id)? && store.load(id)?.is_none();
        Ok((id, if is_only_in_the_journal { None } else { store.remove(id)?.ok() }))
    };
    let removed = store.write(|| {
        store.note_erasure(now)?;
        distinct(ids).map(remove).collect()
    })?;
    store.vacuum()?;
    Ok(removed)
}
