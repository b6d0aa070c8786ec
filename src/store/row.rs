//! A reminder as a row of the `reminders` table.

use std::fmt::{Display, Write};
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};

use crate::base::english::Dial;
use crate::base::problem::{Problem, fail};
use crate::phrase::describe;
use crate::reminder::{Details, Progress, Reminder, ReminderId, Retry, Skipped, Waiting};
use crate::schedule::{Moment, Repeat, Schedule};
use crate::system::zones::Zones;
use crate::zone::Instant;

/// In the order in which `read` takes them, and `definition` and then `progress` give them.
pub const COLUMNS: &str = "id, revision, \
    uid, source, created_at, message, note, tags, urgent, warn, nag, \
    anchor, zone, rule, times, after_done, dst_gap, extra, excluded, excluded_days, description, \
    state, next, last, waiting_due, told_at, snoozed_until, paused_until, skips, warned_at, retry_at, attempts, \
    changed_at";

const DEFINITION: usize = 19;
const PROGRESS: usize = 13;

#[derive(Clone, Debug)]
pub struct BadRow {
    pub id: ReminderId,
    pub message: String,
    pub problem: Box<Problem>,
}

impl BadRow {
    pub fn into_problem(self) -> Problem {
        *self.problem
    }
}

pub fn read(row: &Row, zones: &Zones) -> Result<Reminder, BadRow> {
    let mut fields = Fields { row, index: 0 };
    fields.reminder(zones).map_err(|error| {
        let id = ReminderId(row.get("id").unwrap_or_default());
        let hints = match error.downcast_ref::<Problem>() {
            Some(problem) if problem.fault == crate::base::problem::Fault::Work => problem.hints.clone(),
            _ => vec![format!("to delete it: nudj rm {id}")],
        };
        let problem = Problem { hints, ..fail(format!("#{id} cannot be read: {error:#}")) };
        BadRow { id, message: row.get("message").unwrap_or_default(), problem: Box::new(problem) }
    })
}

/// Takes a row's columns from left to right.
struct Fields<'a> {
    row: &'a Row<'a>,
    index: usize,
}

impl<'a> Fields<'a> {
    fn next(&mut self) -> Result<rusqlite::types::ValueRef<'a>> {
        self.index += 1;
        Ok(self.row.get_ref(self.index - 1)?)
    }

    fn number(&mut self) -> Result<Option<i64>> {
        Ok(self.next()?.as_i64_or_null()?)
    }

    fn instant(&mut self) -> Result<Option<Instant>> {
        self.number()?.map(instant).transpose()
    }

    fn text<T: FromStr<Err: Display>>(&mut self) -> Result<Option<T>> {
        self.next()?.as_str_or_null()?.map(parse).transpose()
    }

    fn list<T: FromStr<Err: Display>, C: FromIterator<T> + Default>(&mut self) -> Result<C> {
        self.next()?.as_str_or_null()?.map_or_else(|| Ok(C::default()), |text| text.split(',').map(parse).collect())
    }

    fn reminder(&mut self, zones: &Zones) -> Result<Reminder> {
        let (id, revision) = (ReminderId(given(self.number())?), given(self.number())?);
        let (uid, source, created_at) = (given(self.text())?, self.text()?, given(self.instant())?);
        let details = Details {
            message: given(self.text())?,
            note: self.text()?,
            tags: self.list::<String, _>()?,
            urgent: self.number()? == Some(1),
            warn: self.list::<crate::schedule::Span, _>()?,
            nag: self.text()?,
        };
        let schedule = Schedule {
            anchor: given(self.text())?,
            zone: self.text()?,
            repeat: match (self.text()?, self.text()?, self.text()?) {
                (Some(rule), times, _) => Repeat::Rule { rule: Box::new(rule), times },
                (.., after_done) => after_done.map_or(Repeat::Never, Repeat::AfterDone),
            },
            dst_gap: given(self.text())?,
            extra: self.list::<Moment, _>()?,
            excluded: self.list::<Moment, _>()?,
            excluded_days: self.list::<chrono::NaiveDate, _>()?,
        };
        let _description = self.next()?;
        let progress = Progress {
            state: given(self.text())?,
            next: self.text()?,
            last: self.text()?,
            waiting: self.instant()?.zip(self.instant()?).map(|(due, told_at)| Waiting { due, told_at }),
            snoozed_until: self.text()?,
            paused_until: self.text()?,
            skips: self
                .list::<Moment, Vec<_>>()?
                .as_chunks()
                .0
                .iter()
                .map(|&[first, last]| Skipped { first, last })
                .collect(),
            warned_at: given(self.instant())?,
            retry: self.instant()?.zip(self.number()?).map(|(at, attempts)| Retry { at, attempts: attempts as u32 }),
            changed_at: given(self.instant())?,
        };
        let zone = zones.of(schedule.zone.as_deref())?;
        Ok(Reminder { id, uid, source, created_at, details, schedule, progress, revision, zone })
    }
}

fn given<T>(field: Result<Option<T>>) -> Result<T> {
    field?.context("a field is missing")
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| anyhow!("{error}"))
}

pub fn instant(seconds: i64) -> Result<Instant> {
    Instant::from_timestamp_secs(seconds).filter(crate::schedule::in_range).context("a time is out of range")
}

fn text(value: Option<impl Display>) -> Value {
    // Sized for a time, so that the string is not grown several times over.
    let mut text = String::with_capacity(if value.is_some() { 24 } else { 0 });
    value.and_then(|value| write!(text, "{value}").ok()).map(|()| text).into()
}

fn list(items: impl IntoIterator<Item: Display>) -> Value {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    (!items.is_empty()).then(|| items.join(",")).into()
}

fn seconds(at: Option<Instant>) -> Value {
    at.map(|at| at.timestamp()).into()
}

fn definition(reminder: &Reminder) -> [Value; DEFINITION] {
    let Reminder { details, schedule, .. } = reminder;
    [
        reminder.uid.clone().into(),
        reminder.source.clone().into(),
        seconds(Some(reminder.created_at)),
        details.message.clone().into(),
        details.note.clone().into(),
        list(&details.tags),
        details.urgent.into(),
        list(&details.warn),
        text(details.nag),
        text(Some(schedule.anchor)),
        schedule.zone.clone().into(),
        text(schedule.rule()),
        text(schedule.times()),
        text(if let Repeat::AfterDone(span) = schedule.repeat { Some(span) } else { None }),
        text(Some(schedule.dst_gap)),
        list(&schedule.extra),
        list(&schedule.excluded),
        list(&schedule.excluded_days),
        description(reminder).into(),
    ]
}

/// The schedule in English, if it stays the same as time passes and the reminder wakes only for its occurrences.
pub fn description(reminder: &Reminder) -> Option<String> {
    let Reminder { details, schedule, zone, progress, .. } = reminder;
    if !details.warn.is_empty() || details.nag.is_some() || matches!(schedule.repeat, Repeat::AfterDone(_)) {
        return None;
    }
    let at = |now| describe(schedule, zone, now, Dial::TwentyFour);
    Some(at(progress.changed_at)).filter(|text| *text == at(Instant::MAX_UTC))
}

/// The progress, and then `wake_at`.
fn progress(reminder: &Reminder) -> [Value; PROGRESS] {
    let progress = &reminder.progress;
    [
        text(Some(progress.state)),
        text(progress.next),
        text(progress.last),
        seconds(progress.waiting.map(|waiting| waiting.due)),
        seconds(progress.waiting.map(|waiting| waiting.told_at)),
        text(progress.snoozed_until),
        text(progress.paused_until),
        list(progress.skips.iter().flat_map(|skip| [skip.first, skip.last])),
        seconds(Some(progress.warned_at)),
        seconds(progress.retry.map(|retry| retry.at)),
        progress.retry.map(|retry| retry.attempts).into(),
        seconds(Some(progress.changed_at)),
        seconds(reminder.wake_at()),
    ]
}

/// An UPDATE of the last `count` columns, guarded by the id and the revision. OR FAIL spares SQLite a journal for each
/// statement; an error undoes the whole transaction anyway.
fn guarded_update(count: usize) -> String {
    let columns: Vec<&str> = COLUMNS.split(", ").chain(["wake_at"]).collect();
    let assignments = columns[columns.len() - count..].join(" = ?, ");
    format!("UPDATE OR FAIL reminders SET revision = revision + 1, {assignments} = ? WHERE id = ? AND revision = ?")
}

fn guard(reminder: &Reminder) -> [Value; 2] {
    [reminder.id.0.into(), reminder.revision.into()]
}

pub fn insert(db: &Connection, reminder: &Reminder) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!(
            "INSERT OR FAIL INTO reminders ({COLUMNS}, wake_at) VALUES (nullif(?, 0), ?{})",
            ", ?".repeat(DEFINITION + PROGRESS)
        )
    });
    let values = guard(reminder).into_iter().chain(definition(reminder)).chain(progress(reminder));
    db.prepare_cached(&SQL)?.execute(params_from_iter(values))?;
    Ok(())
}

pub fn update(db: &Connection, reminder: &Reminder) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(DEFINITION + PROGRESS));
    let values = definition(reminder).into_iter().chain(progress(reminder)).chain(guard(reminder));
    let changed = db.prepare_cached(&SQL)?.execute(params_from_iter(values))?;
    anyhow::ensure!(changed == 1, "#{} changed while it was being written", reminder.id);
    Ok(())
}

pub fn advance(db: &Connection, reminder: &Reminder) -> Result<bool> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(PROGRESS));
    Ok(db.prepare_cached(&SQL)?.execute(params_from_iter(progress(reminder).into_iter().chain(guard(reminder))))? == 1)
}
