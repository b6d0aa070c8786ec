use std::collections::HashMap;

use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::Outcome;
use crate::base::problem::refuse;
use crate::phrase;
use crate::reminder::{Entry, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::reminders::stretch;

/// Drop the waiting occurrence, the next one, or those on a day
///
/// The rest of the series stays, and the occurrence does not count as done. To have it at another time instead, use
/// `snooze` or `move`; for a longer break, `pause`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj skip           # the last notification",
    "nudj skip 4         # what is waiting, or else the next",
    "nudj skip 4 next",
    "nudj skip 4 24 Dec to 2 Jan",
    "nudj skip --tag gym feb 14 to feb 28",
    "nudj skip 4 --undo",
))]
#[command(group = clap::ArgGroup::new("which").multiple(true).args(["ids", "tag"]))]
pub struct Args {
    /// The reminders, by id or by a part of the message, and then a day, a time, a range of days or `next` [default: the
    /// last notification; with an id, what is waiting or due, or else the next occurrence]
    #[arg(value_name = "ID|DATE")]
    ids: Vec<String>,

    /// Every active reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    /// Put back the latest skip, or what is skipped or excepted on that day
    #[arg(long, requires = "which")]
    undo: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let is_a_date = |text: &str| text.eq_ignore_ascii_case("next") || phrase::read_stretch(text, &setting).is_ok();
        let (names, words) = match self.tag {
            Some(_) => (&[][..], self.ids.join(" ")),
            None => names::split(&self.ids, names::first_name(&self.ids, is_a_date, Among::All, context)?, is_a_date),
        };
        if let ([only], "") = (names, words.as_str())
            && !names::is_id(only)
            && is_a_date(only)
        {
            let problem = refuse(format!("\"{only}\" is a time, and no reminder is named"));
            return Err(problem.hint(format!("name one first, like: nudj skip 4 {only}")).into());
        }
        let (now, ids) = (view.now, names::ids(names, Among::All, context)?);
        let is_next = words.eq_ignore_ascii_case("next");
        let days = (!words.is_empty() && !is_next).then(|| phrase::read_stretch(&words, &setting)).transpose()?;
        let command = if self.undo { "skip --undo" } else { "skip" };
        let skip = |reminder: &mut Reminder, aim| match days.clone() {
            days if self.undo => reminder.unskip(days, now),
            Some(days) => reminder.skip_within(days, now),
            None if is_next => reminder.skip_next(now),
            None => reminder.skip(aim, now),
        };
        let mut passed_over = HashMap::new();
        let outcomes = match self.tag.as_deref() {
            None => act::apply(context, command, act::ids_or_last_shown(&ids), skip)?,
            // One of a group that has nothing to skip then is no reason to leave the others.
            tag => act::apply_to_group(context, command, (&[], tag), ("active", &|_| true), |reminder, aim| {
                let outcome = skip(reminder, aim);
                passed_over.extend(outcome.as_ref().err().map(|problem| (reminder.id, problem.cause.clone())));
                Ok(outcome.unwrap_or_default())
            })?,
        };
        if outcomes.is_empty() {
            ui.note(act::REMOVED);
        }
        let (verb, label) = if self.undo { ("Put back ", "from") } else { ("Skipped ", "skip") };
        let changed = |reminder: &Reminder, entry: &Entry| {
            let dropped = entry.due.map(|first| stretch(first, entry.until.unwrap_or(first), &view));
            let was_due = words.is_empty() && !self.undo && entry.due <= Some(now);
            let has_next = reminder.schedule().is_series() && reminder.next().is_some();
            Said {
                lines: Vec::from_iter(dropped.map(|dropped| format!("{label}  {dropped}"))),
                hint: (was_due && has_next).then(|| format!("to skip the coming one: nudj skip {} next", reminder.id)),
                ..Said::default()
            }
        };
        let unchanged = |Outcome { reminder, .. }: &Outcome| {
            let stale =
                || format!("the last notification, of #{}, is no longer waiting, so nothing changed", reminder.id);
            passed_over.get(&reminder.id).cloned().unwrap_or_else(stale)
        };
        act::report(&outcomes, &view, ui, verb, changed, unchanged)
    }
}
