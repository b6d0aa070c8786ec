//! Reminders as people read them.

use anyhow::Result;

use super::history::happening;
use super::{BOLD, DIM, Ui, json};
use crate::base::english;
use crate::base::text::{lines, one_line};
use crate::channel::remark_on_waiting;
use crate::phrase::describe;
use crate::reminder::{Details, Reminder, State};
use crate::schedule::Schedule;
use crate::store::HistoryRow;
use crate::zone::{self, Instant, Viewpoint, Zone};

/// A table shows this much of a message; `show` has the rest.
pub(super) const MESSAGE_CHARS: usize = 120;

/// A command that acts on more reminders than this says how many, and names only the first.
pub const MOST_IN_FULL: usize = 5;
pub const NAMED_OF_MANY: usize = 3;

/// The one word that says most about where a reminder stands. `next` is its own.
pub fn status(reminder: &Reminder, next: Option<Instant>, now: Instant) -> &'static str {
    match reminder.state(now) {
        State::Paused => "paused",
        State::Stopped => "stopped",
        State::Finished => "finished",
        State::Active if next.is_some_and(|next| next < now) => "overdue",
        State::Active if reminder.snoozed_until().is_some() => "snoozed",
        State::Active if reminder.is_nagging(now) => "nagging",
        State::Active if reminder.waiting().is_some() => "waiting",
        State::Active => "active",
    }
}

/// The user's own time, with the schedule's beside it where the two differ.
pub fn beside(at: Instant, zone: &Zone, view: &Viewpoint) -> String {
    if zone.offset_at(at) == view.zone.offset_at(at) {
        return view.instant(at);
    }
    let (own, theirs) = (view.zone.wall(at), zone.wall(at));
    let foreign =
        if own.date() == theirs.date() { view.clock_format.time(theirs.time()).to_string() } else { view.wall(theirs) };
    format!("{} your time, {foreign} {}", view.wall(own), zone::label(zone.name()))
}

pub fn rfc3339(at: Option<Instant>, view: &Viewpoint) -> String {
    at.map_or("-".into(), |at| view.zone.local(at).to_rfc3339())
}

pub(super) fn schedule_of(reminder: &Reminder, view: &Viewpoint) -> String {
    let mut text = describe(reminder.schedule(), reminder.zone(), view.now, view.clock_format);
    if let Some((years, since)) = reminder.anniversary().zip(reminder.schedule().since) {
        text += &format!(" ({} in {})", english::count(years, "year"), since + years);
    }
    text
}

/// `Sun 31 Jan 09:00 (in 18 days), Wed 31 Mar, Mon 31 May`.
pub(super) fn next_times(reminder: &Reminder, view: &Viewpoint) -> Option<String> {
    let mut times = reminder.upcoming(view.now);
    let first = times.next()?;
    let mut text = format!("{} ({})", beside(first, reminder.zone(), view), view.relative(first));
    let mut previous = view.zone.wall(first);
    for wall in times.take(2).map(|at| view.zone.wall(at)) {
        text += &match (wall.date() == previous.date(), wall.time() == previous.time()) {
            (true, _) => format!(", {}", view.clock_format.time(wall.time())),
            (_, true) => format!(", {}", view.day(wall.date())),
            _ => format!(", {}", view.wall(wall)),
        };
        previous = wall;
    }
    Some(text)
}

/// The options that it has, each with its name.
fn options(details: &Details) -> Vec<(&'static str, String)> {
    let mut options = Vec::new();
    if !details.warn.is_empty() {
        let leads = english::list(details.warn.iter().map(|lead| lead.english()), "and");
        options.push(("warn", format!("{leads} before")));
    }
    if let Some(nag) = details.nag {
        let limit = details.nag_limit.map(|limit| format!(", at most {}", english::count(limit, "time")));
        options.push(("nag", format!("every {} until done{}", nag.english(), limit.unwrap_or_default())));
    }
    if let Some(expire) = details.expire {
        options.push(("expire", format!("after {}", expire.english())));
    }
    if !details.via.is_empty() {
        options.push(("via", english::list(&details.via, "and")));
    }
    if let Some(location) = &details.location {
        options.push(("location", one_line(location).into_owned()));
    }
    if let Some(url) = &details.url {
        options.push(("url", one_line(url).into_owned()));
    }
    if !details.tags.is_empty() {
        options.push(("tags", one_line(&details.tags.join(", ")).into_owned()));
    }
    options
}

impl Ui {
    /// `Added #4  Pay rent`.
    pub fn headline(&mut self, verb: &str, reminder: &Reminder) -> Result<()> {
        let heading = format!("{verb}{}  ", self.paint(BOLD, format_args!("#{}", reminder.id)));
        self.hanging(&heading, &one_line(&reminder.details.message))
    }

    /// A headline for each of a few. Of many, their number and the first names.
    pub fn headlines(&mut self, verb: &str, reminders: &[&Reminder]) -> Result<()> {
        if reminders.len() <= MOST_IN_FULL {
            return reminders.iter().try_for_each(|reminder| self.headline(verb, reminder));
        }
        self.line(format_args!("{verb}{}", english::count(reminders.len(), "reminder")))?;
        for reminder in &reminders[..NAMED_OF_MANY] {
            self.headline("  ", reminder)?;
        }
        self.line(format_args!("  and {} others", reminders.len() - NAMED_OF_MANY))
    }

    pub fn next_line(&mut self, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
        next_times(reminder, view).map_or(Ok(()), |times| self.hanging("  next  ", &times))
    }

    /// What `add` and `edit` print.
    pub fn summary(&mut self, verb: &str, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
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
            self.hanging(&format!("  {name:4}  "), &text)?;
        }
        Ok(())
    }

    /// What a summary leaves unsaid: a state other than active, and what is waiting.
    pub fn standing(&mut self, reminder: &Reminder, view: &Viewpoint) -> Result<()> {
        if reminder.state(view.now) != State::Active || reminder.pause_ahead(view.now).is_some() {
            self.hanging("  ", &state_of(reminder, view))?;
        }
        reminder.waiting().map_or(Ok(()), |fired| self.hanging("  ", &format!("waiting, due {}", view.when(fired.due))))
    }

    /// What `when` prints.
    pub fn preview(&mut self, schedule: &Schedule, zone: &Zone, times: &[Instant], view: &Viewpoint) -> Result<()> {
        self.hanging("", &describe(schedule, zone, view.now, view.clock_format))?;
        times
            .iter()
            .try_for_each(|at| self.hanging("  ", &format!("{} ({})", beside(*at, zone, view), view.relative(*at))))
    }

    fn field(&mut self, name: &str, values: impl IntoIterator<Item = String>) -> Result<()> {
        let text = values.into_iter().collect::<Vec<_>>().join("\n");
        if text.is_empty() { Ok(()) } else { self.hanging(&self.paint(DIM, format_args!("  {name:10}")), &text) }
    }

    pub fn details(
        &mut self,
        reminder: &Reminder,
        times: &[Instant],
        history: &[HistoryRow],
        view: &Viewpoint,
    ) -> Result<()> {
        let (details, zone) = (&reminder.details, reminder.zone());
        self.headline("", reminder)?;
        self.field("schedule", [schedule_of(reminder, view)])?;
        self.field("state", [state_of(reminder, view) + if details.urgent { ", urgent" } else { "" }])?;
        self.field("waiting", reminder.waiting().map(|fired| format!("due {}, not done", view.when(fired.due))))?;
        self.field("also", remark_on_waiting(reminder, view))?;
        self.field("snoozed", reminder.snoozed_until().map(|at| format!("until {}", view.instant(at))))?;
        self.field("last done", reminder.last_done().map(|at| view.when(at)))?;
        let next = |at: &Instant| {
            format!(
                "{} ({}{})",
                beside(*at, zone, view),
                if *at < view.now { "overdue, " } else { "" },
                view.relative(*at)
            )
        };
        self.field("next", times.iter().map(next))?;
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
        self.field("history", history.iter().map(|row| format!("{} {}", view.instant(row.at), happening(row, view))))
    }
}

/// Like `paused until Mon 18 Jan 00:00`, or `active, pausing from Sat 20 Feb 00:00`.
fn state_of(reminder: &Reminder, view: &Viewpoint) -> String {
    let (from, until) = reminder.pause_ahead(view.now).unwrap_or_default();
    let from = from.map(|at| format!(", pausing from {}", view.instant(at))).unwrap_or_default();
    let until = until.map(|at| format!(" until {}", view.instant(at))).unwrap_or_default();
    format!("{}{from}{until}", reminder.state(view.now))
}

pub fn stretch(first: Instant, last: Instant, view: &Viewpoint) -> String {
    if first == last { view.instant(first) } else { format!("{} through {}", view.instant(first), view.instant(last)) }
}
