//! The one way in which the user changes anything: all or nothing, with a history row each, and open to `undo`.

use anyhow::Result;

use super::answer::command_for_early;
use crate::base::english::count;
use crate::base::problem::{Offer, refuse};
use crate::base::text::{one_line, shorten};
use crate::reminder::{Aim, Entry, NoticeKind, Reminder, ReminderId};
use crate::store::{LastShown, Store, Which};
use crate::zone::{Instant, Viewpoint};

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

/// What an action did to one reminder.
pub enum Step {
    /// With its row in the history.
    Changed(Entry),
    /// With the reason.
    Unchanged(String),
}

impl Step {
    pub fn of(entry: Option<Entry>, why_not: impl FnOnce() -> String) -> Self {
        entry.map_or_else(|| Self::Unchanged(why_not()), Self::Changed)
    }
}

/// A reminder as it is after an action.
pub struct Outcome {
    pub reminder: Reminder,
    pub step: Step,
}

/// Runs `work` as one transaction and one change in the journal.
pub fn commit<T>(store: &Store, command: &str, now: Instant, work: impl FnOnce() -> Result<T>) -> Result<T> {
    store.write(|| {
        take_back(store, now)?;
        store.journal(command, None, now, work)
    })
}

/// Mends the reminders that were changed under a clock that ran ahead, and returns their ids.
pub fn take_back(store: &Store, now: Instant) -> Result<Vec<ReminderId>> {
    let mut mended = Vec::new();
    for reminder in store.all(Which::FromTheFuture(now), now)?.into_iter().flatten() {
        let mut reminder = store.with_whole_ledger(reminder)?;
        let log: Vec<(Instant, Entry)> = store.log_of(reminder.id)?.iter().map(|row| (row.at, row.entry)).collect();
        reminder.take_back(&log, now);
        store.take_back_log(reminder.id, now)?;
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
    view: &Viewpoint,
    mut action: impl FnMut(&mut Reminder, Aim) -> Result<Step>,
) -> Result<Vec<Outcome>> {
    commit(store, command, view.now, || {
        let mut outcomes = Vec::new();
        for (mut reminder, aim) in choose(store, command, choice, view)? {
            let step = action(&mut reminder, aim)?;
            if let Step::Changed(_) = step {
                store.update(&reminder)?;
            }
            outcomes.push(Outcome { reminder, step });
        }
        Ok(outcomes)
    })
}

fn choose(store: &Store, command: &str, choice: Choice, view: &Viewpoint) -> Result<Vec<(Reminder, Aim)>> {
    let now = view.now;
    let named = |reminder| (reminder, Aim::Current);
    match choice {
        Choice::Ids(ids) => ids.iter().map(|id| store.get(*id, now).map(named)).collect(),
        Choice::Matching(test) => {
            Ok(store.all(Which::Live, now)?.into_iter().flatten().filter(test).map(named).collect())
        }
        Choice::Occurrences(named) => {
            let find = |(id, uid, aim): &(ReminderId, &str, Aim)| -> Result<_> {
                Ok(store.find(*id, now)?.filter(|found| found.origin.uid == *uid).map(|found| (found, *aim)))
            };
            named.iter().filter_map(|each| find(each).transpose()).collect()
        }
        Choice::LastShown => Ok(last_shown(store, command, view)?.into_iter().collect()),
    }
}

fn last_shown(store: &Store, command: &str, view: &Viewpoint) -> Result<Option<(Reminder, Aim)>> {
    let now = view.now;
    let shown = store.last_shown()?;
    let find =
        |shown: &LastShown| -> Result<_> { Ok(store.find(shown.id, now)?.filter(|it| it.origin.uid == shown.uid)) };
    match &shown[..] {
        [] => Err(refuse("nothing has fired yet").hint(format!("name a reminder, like: nudj {command} 4")).into()),
        [only] => {
            let Some(reminder) = find(only)? else { return Ok(None) };
            let aim = only.kind.aim(only.due);
            if only.kind == NoticeKind::HeadsUp && !reminder.awaits(aim, now) {
                let cause = format!("the last notification was a heads-up about #{}, which needs no answer", only.id);
                return Err(refuse(cause).hint(format!("`nudj show {}` lists its coming occurrences", only.id)).into());
            }
            Ok(Some((reminder, aim)))
        }
        several => {
            let mut problem = refuse(format!("{} were shown at once; say which", count(several.len(), "reminder")));
            for each in several.iter().take(MOST_LISTED) {
                let Some(reminder) = find(each)? else { continue };
                problem.hints.push(offer(&reminder, each, command, view));
                if each.kind != NoticeKind::Warning && reminder.awaits(each.kind.aim(each.due), now) {
                    let label = format!("#{} {}", each.id, shorten(&one_line(&reminder.details.message), 60));
                    let at = Some(each.due).filter(|_| !reminder.awaits_a_date(now));
                    let arguments = vec![format!("#{}", each.id)];
                    problem = problem.offer(Offer { label, at, typed: Some(String::new()), arguments });
                }
            }
            problem.hints.extend((several.len() > MOST_LISTED).then(|| "for the rest: nudj list --waiting".into()));
            Err(problem.into())
        }
    }
}

/// One line of the list of reminders that were shown together.
fn offer(reminder: &Reminder, shown: &LastShown, command: &str, view: &Viewpoint) -> String {
    let (id, message) = (reminder.id, shorten(&one_line(&reminder.details.message), 60).into_owned());
    match Some(shown.kind.aim(shown.due)).filter(|aim| reminder.awaits(*aim, view.now)) {
        None => format!("#{id} {message} needs no answer now"),
        Some(Aim::Warned(due)) if command == "done" => {
            format!("#{id} {message}: {}", command_for_early(reminder, due, view))
        }
        Some(Aim::Warned(_)) if command == "skip" => format!("#{id} {message}: nudj skip {id} next"),
        Some(_) => format!("#{id} {message}: nudj {command} {id}"),
    }
}
