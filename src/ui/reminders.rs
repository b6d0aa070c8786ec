//! Writes one reminder, or a few, for people to read.

use anyhow::Result;

use super::wording::{history_event, in_both_zones, next_times, options, schedule_of, state_of, stretch};
use super::{BOLD, DIM, Ui, json};
use crate::base::english;
use crate::base::text::{lines, one_line};
use crate::channel::remark_on_waiting;
use crate::phrase::describe;
use crate::reminder::{Reminder, State};
use crate::schedule::Schedule;
use crate::store::HistoryRow;
use crate::zone::{Instant, Viewpoint, Zone};

/// A command that acts on more reminders than this says how many, and names only the first.
pub(crate) const MOST_IN_FULL: usize = 5;
pub(crate) const NAMED_OF_MANY: usize = 3;

impl Ui {
    /// Writes a line like `Added #4  Pay rent`.
    pub(crate) fn headline(&mut self, verb: &str, reminder: &Reminder) -> Result<()> {
        let heading = format!("{verb}{}  ", self.paint(BOLD, format_args!("#{}", reminder.id)));
        self.hanging(&heading, &one_line(&reminder.details.message))
    }

    /// Writes a headline for each of a few reminders. Of many, it writes their number and the first few.
    pub(crate) fn headlines(&mut self, verb: &str, reminders: &[&Reminder]) -> Result<()> {
        if reminders.len() <= MOST_IN_FULL {
            for reminder in reminders {
                self.headline(verb, reminder)?;
            }
            return Ok(());
        }
        self.line(format_args!("{verb}{}", english::count(reminders.len(), "reminder")))?;
        for reminder in &reminders[..NAMED_OF_MANY] {
            self.headline("  ", reminder)?;
        }
        self.line(format_args!("  and {} others", reminders.len() - NAMED_OF_MANY))
    }

    pub(crate) fn next_line(&mut self, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
        let Some(times) = next_times(reminder, view) else { return Ok(()) };
        self.hanging("  next  ", &times)
    }

    /// Writes what `add` and `edit` print: the headline, the schedule, the next times and the options.
    pub(crate) fn summary(&mut self, verb: &str, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
        if self.json {
            return self.value(&json::reminder(reminder, view));
        }
        self.headline(verb, reminder)?;
        if reminder.awaits_a_date(view.now) {
            self.hanging("  ", "no date: it does not ring, and is in `list` and the daily summary until done")?;
        } else {
            self.hanging("  ", &schedule_of(reminder, view))?;
        }
        self.next_line(reminder, view)?;
        for (name, text) in options(&reminder.details) {
            self.hanging(&format!("  {name:5} "), &text)?;
        }
        Ok(())
    }

    /// Writes what a summary leaves out: a state other than active, and what is waiting.
    pub(crate) fn standing(&mut self, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
        if reminder.state(view.now) != State::Active || reminder.pause_ahead(view.now).is_some() {
            self.hanging("  ", &state_of(reminder, view))?;
        }
        if let Some(waiting) = reminder.waiting() {
            self.hanging("  ", &format!("waiting, due {}", view.when(waiting.due)))?;
        }
        Ok(())
    }

    /// Writes what `when` prints.
    pub(crate) fn preview(
        &mut self,
        schedule: &Schedule,
        zone: &Zone,
        times: &[Instant],
        view: &Viewpoint,
    ) -> Result<()> {
        self.hanging("", &describe(schedule, zone, view.now, view.clock_format))?;
        for &at in times {
            self.hanging("  ", &format!("{} ({})", in_both_zones(at, zone, view), view.relative(at)))?;
        }
        Ok(())
    }

    /// Writes a named field with a line for each value, or nothing if it has none.
    fn field(&mut self, name: &str, values: impl IntoIterator<Item = String>) -> Result<()> {
        let text = values.into_iter().collect::<Vec<_>>().join("\n");
        if text.is_empty() { Ok(()) } else { self.hanging(&self.paint(DIM, format_args!("  {name:10}")), &text) }
    }

    /// Writes what `show` prints.
    pub(crate) fn details(
        &mut self,
        reminder: &Reminder,
        times: &[Instant],
        history: &[HistoryRow],
        view: &Viewpoint,
    ) -> Result<()> {
        let details = &reminder.details;
        self.headline("", reminder)?;
        self.field("schedule", [schedule_of(reminder, view)])?;
        self.field("state", [state_of(reminder, view) + if details.urgent { ", urgent" } else { "" }])?;
        self.field("waiting", reminder.waiting().map(|waiting| format!("due {}, not done", view.when(waiting.due))))?;
        self.field("also", remark_on_waiting(reminder, view))?;
        self.field("snoozed", reminder.snoozed_until().map(|at| format!("until {}", view.instant(at))))?;
        self.field("last done", reminder.last_done().map(|at| view.when(at)))?;
        self.field("next", times.iter().map(|at| upcoming_time(*at, reminder.zone(), view)))?;
        let moves =
            reminder.moves().into_iter().map(|(from, to)| format!("{} to {}", view.instant(from), view.instant(to)));
        self.field("moved", moves)?;
        self.field(
            "skipped",
            reminder.skips_ahead(view.now).iter().map(|skip| stretch(*skip.start(), *skip.end(), view)),
        )?;
        for (name, text) in options(details) {
            self.field(name, [text])?;
        }
        self.field("key", reminder.origin.key().map(|key| one_line(key).into_owned()))?;
        self.field("follows", reminder.origin.followed_source().map(|name| one_line(name).into_owned()))?;
        self.field("note", details.note.as_deref().map(lines))?;
        self.field("added", [view.instant(reminder.origin.created_at)])?;
        self.field(
            "history",
            history.iter().map(|row| format!("{} {}", view.instant(row.at), history_event(row, view))),
        )
    }
}

fn upcoming_time(at: Instant, zone: &Zone, view: &Viewpoint) -> String {
    let overdue = if at < view.now { "overdue, " } else { "" };
    format!("{} ({overdue}{})", in_both_zones(at, zone, view), view.relative(at))
}
