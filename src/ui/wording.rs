//! The words for a reminder's status, schedule, times and history. Nothing here writes to the terminal.

use crate::base::english;
use crate::base::text::one_line;
use crate::phrase::describe;
use crate::reminder::{Details, Outcome, Reminder, State};
use crate::store::HistoryRow;
use crate::zone::{self, Instant, Viewpoint, Zone};

/// A table shows this much of a message; `show` has the rest.
pub(super) const MESSAGE_CHARS: usize = 120;

/// The one word that says most about where a reminder stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StatusWord {
    Paused,
    Stopped,
    Finished,
    Overdue,
    Snoozed,
    Nagging,
    Waiting,
    Active,
}

impl StatusWord {
    /// `next` is `reminder.next()`, which the caller has worked out already.
    pub(super) fn of(reminder: &Reminder, next: Option<Instant>, now: Instant) -> Self {
        match reminder.state(now) {
            State::Paused => Self::Paused,
            State::Stopped => Self::Stopped,
            State::Finished => Self::Finished,
            State::Active if next.is_some_and(|next| next < now) => Self::Overdue,
            State::Active if reminder.snoozed_until().is_some() => Self::Snoozed,
            State::Active if reminder.is_nagging(now) => Self::Nagging,
            State::Active if reminder.waiting().is_some() => Self::Waiting,
            State::Active => Self::Active,
        }
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Paused => "paused",
            Self::Stopped => "stopped",
            Self::Finished => "finished",
            Self::Overdue => "overdue",
            Self::Snoozed => "snoozed",
            Self::Nagging => "nagging",
            Self::Waiting => "waiting",
            Self::Active => "active",
        }
    }
}

/// Gives a time in the user's zone, with the time in the schedule's zone beside it where the two differ.
pub(super) fn in_both_zones(at: Instant, zone: &Zone, view: &Viewpoint) -> String {
    if zone.offset_at(at) == view.zone.offset_at(at) {
        return view.instant(at);
    }
    let own = view.zone.wall(at);
    let theirs = zone.wall(at);
    let foreign =
        if own.date() == theirs.date() { view.clock_format.time(theirs.time()).to_string() } else { view.wall(theirs) };
    format!("{} your time, {foreign} {}", view.wall(own), zone::label(zone.name()))
}

/// Gives a time for a pipe, or `-` for none.
pub(super) fn rfc3339(at: Option<Instant>, view: &Viewpoint) -> String {
    match at {
        Some(at) => view.zone.local(at).to_rfc3339(),
        None => "-".into(),
    }
}

/// Gives one time, or a range of them like `Thu 14 Jan 09:00 through Sat 16 Jan 09:00`.
pub(crate) fn stretch(first: Instant, last: Instant, view: &Viewpoint) -> String {
    if first == last { view.instant(first) } else { format!("{} through {}", view.instant(first), view.instant(last)) }
}

/// Describes the schedule. An anniversary also gets its count, like `(40 years in 2027)`.
pub(super) fn schedule_of(reminder: &Reminder, view: &Viewpoint) -> String {
    let mut text = describe(reminder.schedule(), reminder.zone(), view.now, view.clock_format);
    if let Some(years) = reminder.anniversary()
        && let Some(since) = reminder.schedule().since
    {
        text += &format!(" ({} in {})", english::count(years, "year"), since + years);
    }
    text
}

/// Gives the next three times, like `Sun 31 Jan 09:00 (in 18 days), Wed 31 Mar, Mon 31 May`. A day or a time of day
/// that is the same as the one before is left out.
pub(super) fn next_times(reminder: &Reminder, view: &Viewpoint) -> Option<String> {
    let mut times = reminder.upcoming(view.now);
    let first = times.next()?;
    let mut text = format!("{} ({})", in_both_zones(first, reminder.zone(), view), view.relative(first));
    let mut previous = view.zone.wall(first);
    for at in times.take(2) {
        let wall = view.zone.wall(at);
        text += &if wall.date() == previous.date() {
            format!(", {}", view.clock_format.time(wall.time()))
        } else if wall.time() == previous.time() {
            format!(", {}", view.day(wall.date()))
        } else {
            format!(", {}", view.wall(wall))
        };
        previous = wall;
    }
    Some(text)
}

/// Returns the options that are set, each as its name and its value in words.
pub(super) fn options(details: &Details) -> Vec<(&'static str, String)> {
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

/// Gives the state with any pause, like `paused until Mon 18 Jan 00:00` or `active, pausing from Sat 20 Feb 00:00`.
pub(super) fn state_of(reminder: &Reminder, view: &Viewpoint) -> String {
    let mut text = reminder.state(view.now).to_string();
    let (from, until) = reminder.pause_ahead(view.now).unwrap_or_default();
    if let Some(from) = from {
        text += &format!(", pausing from {}", view.instant(from));
    }
    if let Some(until) = until {
        text += &format!(" until {}", view.instant(until));
    }
    text
}

/// Says what a row of the history records, like `snoozed until Fri 15 Jan 17:10` or `done, due Fri 15 Jan 17:00`.
pub(super) fn history_event(HistoryRow { at, entry, remark, .. }: &HistoryRow, view: &Viewpoint) -> String {
    // The due time of what was shown on time would only repeat the time of the row.
    let due = match entry.due {
        Some(due) if entry.outcome == Outcome::Fired && (*at - due).num_minutes() < 2 => None,
        due => due,
    };
    let detail = match (entry.outcome, due, entry.until) {
        (Outcome::Snoozed | Outcome::Paused, _, Some(until)) => format!(" until {}", view.instant(until)),
        (Outcome::Skipped | Outcome::Unskipped, Some(first), last) => {
            format!(" {}", stretch(first, last.unwrap_or(first), view))
        }
        (Outcome::Moved, Some(from), Some(to)) => format!(" {} to {}", view.instant(from), view.instant(to)),
        (Outcome::Overruled, ..) if let Some(remark) = remark => format!(": {}", one_line(remark)),
        (Outcome::Overruled | Outcome::HeadsUp, ..) => String::new(),
        (_, Some(due), _) => format!(", due {}", view.instant(due)),
        _ => String::new(),
    };
    let missed = if entry.missed > 0 { format!(", {} missed", entry.missed) } else { String::new() };
    format!("{}{detail}{missed}", entry.outcome)
}
