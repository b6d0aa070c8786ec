//! A notice in words.

use chrono::{DateTime, Datelike, FixedOffset, TimeDelta};
use serde::Serialize;

use crate::base::english::{count, month, ordinal};
use crate::reminder::{MAX_MISSED, Notice, NoticeKind, Reminder, ReminderId};
use crate::schedule::Lacking;
use crate::zone::{Instant, Viewpoint};

/// A notice says how late it is once it is this late.
const LATE: TimeDelta = TimeDelta::minutes(10);

/// A [`Notice`] made ready for output: one row of the JSON that `tick` prints and a command reads, and the status that
/// every channel shows. It has its own copy of the reminder's text, because the report of a tick outlives the
/// reminders.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct WordedNotice {
    pub id: ReminderId,
    pub message: String,
    /// `None` for a reminder with no date.
    pub due: Option<DateTime<FixedOffset>>,
    pub missed: u32,
    pub kind: NoticeKind,
    pub note: Option<String>,
    pub urgent: bool,
    /// Which anniversary it is.
    pub years: Option<i32>,
    pub url: Option<String>,
    pub location: Option<String>,
    /// Like `due Fri 15 Jan 17:00, 3 missed before`.
    #[serde(skip)]
    pub status: String,
    #[serde(skip)]
    pub is_late: bool,
}

impl WordedNotice {
    pub(crate) fn new(reminder: &Reminder, notice: &Notice, view: &Viewpoint) -> Self {
        let details = &reminder.details;
        let years = anniversary(reminder, notice);
        let has_a_date = !reminder.schedule().has_no_date();
        Self {
            id: reminder.id,
            message: details.message.clone(),
            due: has_a_date.then(|| view.zone.local(notice.due)),
            missed: notice.missed,
            kind: notice.kind,
            note: details.note.clone(),
            urgent: details.urgent,
            years,
            url: details.link().map(str::to_owned),
            location: details.location.clone(),
            status: status(reminder, notice, years, view),
            is_late: is_late(notice, view),
        }
    }

    /// The row for a reminder that cannot be read, of which only the id and the message are known.
    pub(crate) fn unreadable(id: ReminderId, message: String) -> Self {
        Self {
            id,
            message,
            due: None,
            missed: 0,
            kind: NoticeKind::Due,
            note: None,
            urgent: false,
            years: None,
            url: None,
            location: None,
            status: String::new(),
            is_late: false,
        }
    }

    /// The time by which an answer names its occurrence. A reminder with no date goes by the time at which it was
    /// added.
    pub(crate) fn due_or_added(&self, reminder: &Reminder) -> Instant {
        match self.due {
            Some(due) => due.to_utc(),
            None => reminder.origin.created_at,
        }
    }
}

fn is_late(notice: &Notice, view: &Viewpoint) -> bool {
    notice.kind == NoticeKind::Due && view.now - notice.due >= LATE
}

fn anniversary(reminder: &Reminder, notice: &Notice) -> Option<i32> {
    match notice.kind {
        NoticeKind::HeadsUp | NoticeKind::Summary => None,
        _ => reminder.schedule().years_at(notice.due, reminder.zone()),
    }
}

/// When the occurrence is due and how many were missed, and then any remarks. A heads-up or a line of the summary has
/// only remarks.
fn status(reminder: &Reminder, notice: &Notice, years: Option<i32>, view: &Viewpoint) -> String {
    let schedule = reminder.schedule();
    let due = view.instant(notice.due);
    let mut status = match notice.kind {
        NoticeKind::Due if is_late(notice, view) => format!("{} late, due {due}", view.distance(notice.due)),
        NoticeKind::Due => format!("due {due}"),
        NoticeKind::Warning => format!("due {}, {due}", view.relative(notice.due)),
        NoticeKind::Nag => format!("still waiting, due {due}"),
        NoticeKind::Snoozed => format!("snoozed, due {due}"),
        NoticeKind::HeadsUp | NoticeKind::Summary => String::new(),
    };
    match notice.missed {
        0 => {}
        // The summary has the number in its remark.
        _ if notice.kind == NoticeKind::Summary => {}
        MAX_MISSED => status += &format!(", {MAX_MISSED} or more missed before"),
        missed => status += &format!(", {missed} missed before"),
    }
    if let Some(years) = years
        && let Some(since) = schedule.since
    {
        status = format!("{} since {since}, {status}", count(years, "year"));
    }
    if let Some(remark) = &notice.remark {
        add_remark(&mut status, remark);
    }
    let is_waiting = reminder.waiting().is_some_and(|waiting| waiting.due == notice.due);
    if is_waiting
        && notice.kind != NoticeKind::HeadsUp
        && let Some(remark) = remark_on_waiting(reminder, view)
    {
        add_remark(&mut status, &remark);
    }
    if let Some(workdays) = schedule.workdays()
        && let Some(holidays_unknown) = workdays.unknown_in(reminder.zone().wall(notice.due).year())
    {
        add_remark(&mut status, &holidays_unknown);
    }
    status
}

fn add_remark(status: &mut String, remark: &str) {
    if !status.is_empty() {
        status.push_str("; ");
    }
    status.push_str(remark);
}

/// The statuses of one reminder's notices as one text, as when an occurrence is due together with a warning of the
/// next.
pub(crate) fn joined_status(notices: &[WordedNotice]) -> String {
    let statuses: Vec<&str> = notices.iter().map(|notice| notice.status.as_str()).collect();
    statuses.join("; next is ")
}

/// Like `February has no 31st; next 31 March`.
pub(crate) fn heads_up_in_words(lacking: Lacking, reminder: &Reminder, view: &Viewpoint) -> String {
    let cause = lacking_in_words(lacking, view);
    let Some(next) = reminder.forecast(view.now).next() else { return cause };
    let next = view.zone.wall(next);
    match lacking {
        Lacking::Day { .. } => {
            let year = if next.year() == view.today().year() { String::new() } else { format!(" {}", next.year()) };
            format!("{cause}; next {} {}{year}", next.day(), month(next.month()))
        }
        Lacking::Time(_) => format!("{cause}; next {}", view.wall(next)),
    }
}

fn lacking_in_words(lacking: Lacking, view: &Viewpoint) -> String {
    match lacking {
        Lacking::Day { day, stand_in } => format!("{} has no {}", month(stand_in.month()), ordinal(day)),
        Lacking::Time(wall) => format!("the clocks jumped over {}", view.wall(wall)),
    }
}

pub(crate) fn unanswered_in_words(due: Instant, view: &Viewpoint) -> String {
    format!("the one of {} was not answered", view.instant(due))
}

/// What there is to know of the waiting occurrence, beyond its time.
pub(crate) fn remark_on_waiting(reminder: &Reminder, view: &Viewpoint) -> Option<String> {
    match reminder.waiting_heads_up() {
        Some(lacking) => Some(lacking_in_words(lacking, view)),
        None => reminder.earlier_unanswered().map(|earlier| unanswered_in_words(earlier, view)),
    }
}
