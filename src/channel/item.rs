//! One occurrence in words, and as JSON.

use crate::base::english::{count, month, ordinal};
use crate::reminder::{Kind, MAX_MISSED, Notice, Reminder, ReminderId, Telling};
use crate::schedule::Lacking;
use crate::zone::Viewpoint;
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate};
use serde::Serialize;

/// One occurrence, as stdout and a command's input carry it.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub id: ReminderId,
    pub message: String,
    pub due: Option<DateTime<FixedOffset>>,
    pub missed: u32,
    pub kind: Kind,
    pub note: Option<String>,
    pub urgent: bool,
    /// Which anniversary it is.
    pub years: Option<i32>,
    /// Like `due Fri 15 Jan 17:00, 3 missed`.
    #[serde(skip)]
    pub status: String,
}

impl Item {
    pub fn new(reminder: &Reminder, telling: &Telling, view: &Viewpoint) -> Self {
        let due = view.instant(telling.due);
        let mut status = match telling.kind {
            Kind::Due => format!("due {due}"),
            Kind::Warning => format!("due {}, {due}", view.relative(telling.due)),
            Kind::Nag => format!("still waiting, due {due}"),
            Kind::Snoozed => format!("snoozed, due {due}"),
            Kind::HeadsUp => String::new(),
        };
        match telling.missed {
            0 => {}
            MAX_MISSED => status += &format!(", {MAX_MISSED} or more missed before"),
            missed => status += &format!(", {missed} missed before"),
        }
        let (schedule, zone) = (reminder.schedule(), reminder.zone());
        let years = schedule.years_at(telling.due, zone).filter(|_| telling.kind != Kind::HeadsUp);
        if let Some((years, since)) = years.zip(schedule.since) {
            status = format!("{} since {since}, {status}", count(years, "year"));
        }
        let unknown = schedule.workdays().and_then(|workdays| workdays.unknown_in(zone.wall(telling.due).year()));
        for remark in telling.remark.iter().chain(&unknown) {
            status = if status.is_empty() { remark.clone() } else { format!("{status}; {remark}") };
        }
        Self {
            id: reminder.id,
            message: reminder.details.message.clone(),
            due: Some(view.zone.local(telling.due)),
            missed: telling.missed,
            kind: telling.kind,
            note: reminder.details.note.clone(),
            urgent: reminder.details.urgent,
            years,
            status,
        }
    }
}

/// The reminder is as it will be once the notice is delivered.
pub fn telling_of(notice: &Notice, reminder: &Reminder, view: &Viewpoint) -> Telling {
    let remark = notice.lacking.map(|lacking| heads_up(lacking, reminder, view));
    Telling { kind: notice.kind, due: notice.due, missed: notice.missed(), remark }
}

/// Like `February has no 31st; next 31 March`.
fn heads_up(lacking: Lacking, reminder: &Reminder, view: &Viewpoint) -> String {
    let next = reminder.forecast(view.now).next().map(|at| view.zone.wall(at));
    let (cause, next) = match lacking {
        Lacking::Day { day, stand_in } => {
            let spell = |date: NaiveDate| {
                let year = if date.year() == view.today().year() { String::new() } else { format!(" {}", date.year()) };
                format!("{} {}{year}", date.day(), month(date.month()))
            };
            (format!("{} has no {}", month(stand_in.month()), ordinal(day)), next.map(|next| spell(next.date())))
        }
        Lacking::Time(wall) => {
            (format!("the clocks jumped over {}", view.wall(wall)), next.map(|next| view.wall(next)))
        }
    };
    next.map_or_else(|| cause.clone(), |next| format!("{cause}; next {next}"))
}
