//! What the commands that act on reminders share: choosing them, and one report.

use anyhow::Result;

use crate::app;
use crate::app::change::{Choice, Outcome};
use crate::base::english::count;
use crate::base::problem::refuse;
use crate::reminder::{Acted, Aim, Entry, MAX_MISSED, Reminder, ReminderId, Run};
use crate::schedule::{Moment, Occurrence};
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::reminders::stretch;
use crate::ui::{Ui, json};
use crate::zone::{Viewpoint, Zone};

pub fn apply(
    context: &Context,
    command: &str,
    choice: Choice,
    action: impl FnMut(&mut Reminder, Aim) -> Acted,
) -> Result<Vec<Outcome>> {
    app::change::apply(&app::open(context, Access::Existing)?, command, choice, context.now(), action)
}

/// With no id, the last notification is meant.
pub fn ids_or_last_shown(ids: &[ReminderId]) -> Choice<'_> {
    if ids.is_empty() { Choice::LastShown } else { Choice::Ids(ids) }
}

/// Applies an action to the reminders named, or else to all that pass a test and have the tag, if one is given.
/// A tag that none of them has is refused. `kind` names those that pass the test.
pub fn apply_to_group(
    context: &Context,
    command: &str,
    (ids, tag): (&[ReminderId], Option<&str>),
    (kind, test): (&str, &dyn Fn(&Reminder) -> bool),
    action: impl FnMut(&mut Reminder, Aim) -> Acted,
) -> Result<Vec<Outcome>> {
    let wanted = |reminder: &Reminder| test(reminder) && tag.is_none_or(|tag| reminder.details.has_tag(tag));
    let choice = if ids.is_empty() { Choice::Matching(&wanted) } else { Choice::Ids(ids) };
    match (apply(context, command, choice, action)?, tag) {
        (none, Some(tag)) if none.is_empty() => {
            Err(refuse(format!("no {kind} reminder has the tag \"{tag}\"")).hint("`nudj list` shows the tags").into())
        }
        (outcomes, _) => Ok(outcomes),
    }
}

/// What is said of one reminder that an action changed.
#[derive(Default)]
pub struct Said {
    /// Printed under the heading.
    pub lines: Vec<String>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

/// Prints what changed under a heading, and gives a note for what did not.
pub fn report(
    outcomes: &[Outcome],
    view: &Viewpoint,
    ui: &mut Ui,
    verb: &str,
    changed: impl Fn(&Reminder, &Entry) -> Said,
    unchanged: impl Fn(&Outcome) -> String,
) -> Result<()> {
    if ui.json {
        ui.value(&json::reminders(outcomes.iter().map(|outcome| &outcome.reminder), view))?;
    }
    for outcome in outcomes {
        let Some(said) = outcome.entry.map(|entry| changed(&outcome.reminder, &entry)) else {
            ui.note(unchanged(outcome));
            continue;
        };
        if !ui.json {
            ui.headline(verb, &outcome.reminder)?;
            said.lines.iter().try_for_each(|line| ui.hanging("  ", line))?;
            ui.next_line(&outcome.reminder, view)?;
        }
        said.notes.iter().for_each(|note| ui.note(note));
        said.hint.iter().for_each(|hint| ui.hint(hint));
    }
    Ok(())
}

pub const NOTHING_WAITING: &str = "nothing is waiting, so nothing changed";
pub const REMOVED: &str = "the reminder of the last notification has been removed, so nothing changed";

/// Like `3 occurrences of #4, Thu 14 Jan 09:00 through Sat 16 Jan 09:00`.
pub fn occurrences(run: &Run, id: ReminderId, view: &Viewpoint) -> String {
    let more = if run.missed == MAX_MISSED { " or more" } else { "" };
    format!("{}{more} of #{id}, {}", count(run.missed + 1, "occurrence"), stretch(run.first.due, run.last.due, view))
}

/// A time typed in the user's zone, as a moment that means the same in a reminder's.
pub fn in_zone(typed: Occurrence, zone: &Zone) -> Occurrence {
    if typed.moment.instant(zone) == typed.at { typed } else { Moment::Instant(typed.at).resolve(zone) }
}
