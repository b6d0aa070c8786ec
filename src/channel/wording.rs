//! One occurrence in words, and as JSON.

use crate::base::english::{count, month, ordinal};
use crate::reminder::{MAX_MISSED, Notice, NoticeKind, Reminder, ReminderId};
use crate::schedule::Lacking;
use crate::zone::{Instant, Viewpoint};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, TimeDelta};
use serde::Serialize;

/// A notification says how late it is from here on.
const LATE: TimeDelta = TimeDelta::minutes(10);

/// One occurrence, as stdout and a command's input carry it.
#[derive(Clone, Debug, Serialize)]
pub struct WordedNotice {
    pub id: ReminderId,
    pub message: String,
    pub due: Option<DateTime<FixedOffset>>,
    pub missed: u32,
    pub kind: NoticeKind,
    pub note: Option<String>,
    pub urgent: bool,
    /// Which anniversary it is.
    pub years: Option<i32>,
    pub url: Option<String>,
    pub location: Option<String>,
    /// Like `due Fri 15 Jan 17:00, 3 missed`.
    #[serde(skip)]
    pub status: String,
    #[serde(skip)]
    pub small_print: Option<String>,
    #[serde(skip)]
    pub is_late: bool,
}

impl WordedNotice {
    pub fn new(reminder: &Reminder, notice: &Notice, view: &Viewpoint) -> Self {
        let due = view.instant(notice.due);
        let is_late = notice.kind == NoticeKind::Due && view.now - notice.due >= LATE;
        let mut status = match notice.kind {
            NoticeKind::Due if is_late => format!("{} late, due {due}", view.distance(notice.due)),
            NoticeKind::Due => format!("due {due}"),
            NoticeKind::Warning => format!("due {}, {due}", view.relative(notice.due)),
            NoticeKind::Nag => format!("still waiting, due {due}"),
            NoticeKind::Snoozed => format!("snoozed, due {due}"),
            NoticeKind::HeadsUp | NoticeKind::Summary => String::new(),
        };
        match notice.missed {
            0 => {}
            _ if notice.kind == NoticeKind::Summary => {}
            MAX_MISSED => status += &format!(", {MAX_MISSED} or more missed before"),
            missed => status += &format!(", {missed} missed before"),
        }
        let (schedule, zone) = (reminder.schedule(), reminder.zone());
        let years = schedule
            .years_at(notice.due, zone)
            .filter(|_| !matches!(notice.kind, NoticeKind::HeadsUp | NoticeKind::Summary));
        if let Some((years, since)) = years.zip(schedule.since) {
            status = format!("{} since {since}, {status}", count(years, "year"));
        }
        let unknown = schedule.workdays().and_then(|workdays| workdays.unknown_in(zone.wall(notice.due).year()));
        let mut remarks = Vec::from_iter(notice.remark.clone());
        if reminder.waiting().is_some_and(|waiting| waiting.due == notice.due) && notice.kind != NoticeKind::HeadsUp {
            remarks.extend(remark_on_waiting(reminder, view));
        }
        for remark in remarks.iter().chain(&unknown) {
            status = if status.is_empty() { remark.clone() } else { format!("{status}; {remark}") };
        }
        Self {
            id: reminder.id,
            message: reminder.details.message.clone(),
            due: Some(view.zone.local(notice.due)).filter(|_| !schedule.has_no_date()),
            missed: notice.missed,
            kind: notice.kind,
            note: reminder.details.note.clone(),
            urgent: reminder.details.urgent,
            years,
            url: reminder.details.link().map(str::to_owned),
            location: reminder.details.location.clone(),
            status,
            small_print: reminder.details.small_print(),
            is_late,
        }
    }
}

/// Like `February has no 31st; next 31 March`.
pub fn heads_up_in_words(lacking: Lacking, reminder: &Reminder, view: &Viewpoint) -> String {
    let next = reminder.forecast(view.now).next().map(|at| view.zone.wall(at));
    let spell = |date: NaiveDate| {
        let year = if date.year() == view.today().year() { String::new() } else { format!(" {}", date.year()) };
        format!("{} {}{year}", date.day(), month(date.month()))
    };
    let cause = lacking_in_words(lacking, view);
    match (lacking, next) {
        (_, None) => cause,
        (Lacking::Day { .. }, Some(next)) => format!("{cause}; next {}", spell(next.date())),
        (Lacking::Time(_), Some(next)) => format!("{cause}; next {}", view.wall(next)),
    }
}

fn lacking_in_words(lacking: Lacking, view: &Viewpoint) -> String {
    match lacking {
        Lacking::Day { day, stand_in } => format!("{} has no {}", month(stand_in.month()), ordinal(day)),
        Lacking::Time(wall) => format!("the clocks jumped over {}", view.wall(wall)),
    }
}

pub fn unanswered_in_words(due: Instant, view: &Viewpoint) -> String {
    format!("the one of {} was not answered", view.instant(due))
}

/// What there is to know of the waiting occurrence, beyond its time.
pub fn remark_on_waiting(reminder: &Reminder, view: &Viewpoint) -> Option<String> {
    match reminder.waiting_heads_up() {
        Some(lacking) => Some(lacking_in_words(lacking, view)),
        None => reminder.earlier_unanswered().map(|earlier| unanswered_in_words(earlier, view)),
    }
}
