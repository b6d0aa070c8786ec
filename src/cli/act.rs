//! What the commands that act on reminders share: all or nothing, a history row each, and one report.

use anyhow::Result;

use crate::app;
use crate::base::problem::refuse;
use crate::reminder::{Acted, Entry, Reminder, ReminderId, State};
use crate::schedule::{Moment, Occurrence};
use crate::store::{Access, Store, Which};
use crate::system::context::Context;
use crate::ui::{Ui, json};
use crate::zone::{Instant, Viewpoint, Zone};

/// Each reminder as it is afterwards, with its history row if anything changed.
pub type Outcomes = Vec<(Reminder, Option<Entry>)>;

/// Applies an action to the chosen reminders in one transaction. One refusal undoes them all.
pub fn apply(
    context: &Context,
    choose: impl FnOnce(&Store) -> Result<Vec<Reminder>>,
    mut action: impl FnMut(&mut Reminder) -> Acted,
) -> Result<Outcomes> {
    let store = app::open(context, Access::Existing)?;
    store.write(|| {
        let act = |mut reminder: Reminder| {
            let entry = action(&mut reminder)?;
            if let Some(entry) = &entry {
                store.update(&reminder)?;
                store.record(entry)?;
            }
            Ok((reminder, entry))
        };
        choose(&store)?.into_iter().map(act).collect()
    })
}

/// The ids in the order given, each once.
pub fn distinct(ids: &[ReminderId]) -> impl Iterator<Item = ReminderId> {
    let mut seen = std::collections::HashSet::new();
    ids.iter().copied().filter(move |id| seen.insert(*id))
}

pub fn by_ids(store: &Store, ids: &[ReminderId], now: Instant) -> Result<Vec<Reminder>> {
    distinct(ids).map(|id| store.get(id, now)).collect()
}

pub fn matching(store: &Store, now: Instant, wanted: impl Fn(&Reminder) -> bool) -> Result<Vec<Reminder>> {
    Ok(store.all(Which::Live, now)?.into_iter().flatten().filter(wanted).collect())
}

/// The last one fired, even if it is done: a second `nudj done` must not move on to another reminder.
pub fn last_fired(store: &Store, verb: &str, now: Instant) -> Result<Reminder> {
    let nothing = || refuse("nothing has fired yet").hint(format!("name a reminder, like: nudj {verb} 4"));
    store.get(store.last_fired()?.ok_or_else(nothing)?, now)
}

/// Prints what changed, under a heading and with a line of detail, and gives a note for what did not.
pub fn report(
    outcomes: &Outcomes,
    view: &Viewpoint,
    ui: &mut Ui,
    verb: &str,
    detail: impl Fn(&Entry) -> Option<String>,
    unchanged: impl Fn(&Reminder) -> String,
) -> Result<()> {
    if ui.json {
        ui.value(&json::reminders(outcomes.iter().map(|(reminder, _)| reminder), view))?;
    }
    for (reminder, entry) in outcomes {
        match entry {
            None => ui.note(unchanged(reminder)),
            Some(_) if ui.json => {}
            Some(entry) => {
                ui.headline(verb, reminder)?;
                detail(entry).map_or(Ok(()), |detail| ui.hanging("  ", &detail))?;
                ui.next_line(reminder, view)?;
            }
        }
    }
    Ok(())
}

/// A time typed in the user's zone, as a moment that means the same in a reminder's.
pub fn in_zone(typed: Occurrence, zone: &Zone) -> Occurrence {
    if typed.moment.instant(zone) == typed.at { typed } else { Moment::Instant(typed.at).resolve(zone) }
}

/// The reminders in a state, with a tag if one is given. A tag that none of them has is refused.
pub fn in_state(store: &Store, state: State, tag: Option<&str>, now: Instant) -> Result<Vec<Reminder>> {
    let wanted =
        |reminder: &Reminder| reminder.progress.state == state && tag.is_none_or(|tag| reminder.details.has_tag(tag));
    match (matching(store, now, wanted)?, tag) {
        (none, Some(tag)) if none.is_empty() => {
            Err(refuse(format!("no {state} reminder has the tag \"{tag}\"")).hint("`nudj list` shows the tags").into())
        }
        (found, _) => Ok(found),
    }
}
