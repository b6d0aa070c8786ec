//! A reminder as a row of the `reminders` table.

use std::sync::LazyLock;

use anyhow::Result;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Row};

use super::Store;
use super::field::{ColumnValue, json, lines, list, parse, required, seconds, text};
use crate::base::problem::{Fault, Problem, fail};
use crate::holidays::Workdays;
use crate::reminder::{Details, Ledger, Origin, Parts, Reminder, ReminderId, State};
use crate::schedule::{Repeat, Schedule, in_range};

/// Names each column once. Every statement is built from these lists, so no code depends on an order.
macro_rules! columns {
    ($($group:ident: $($name:ident),+;)+) => {
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types)]
        enum Column { $($($name,)+)+ }
        $(const $group: &[(Column, &str)] = &[$((Column::$name, stringify!($name))),+];)+
    };
}

columns! {
    GUARD: id, revision;
    DEFINITION: uid, source, is_event, created_at, message, note, url, location, tags, urgent, warn, nag, nag_limit, expire, via,
        due, after_done, series, zone, dst_gap, tells_short_months, extra, excluded, excluded_days, holidays, since;
    TIMING: timing, versions;
    PROGRESS: counter, settled, answers, delivery, state, is_waiting, changed_at, wake_at;
}

/// Every column, in the order of `Column`, which is the order that `read` expects.
pub(super) static COLUMNS: LazyLock<String> =
    LazyLock::new(|| names(&[GUARD, DEFINITION, TIMING, PROGRESS]).join(", "));

type Group = &'static [(Column, &'static str)];

fn names(groups: &[Group]) -> Vec<&'static str> {
    groups.concat().into_iter().map(|(_, name)| name).collect()
}

/// A reminder, or why its row cannot be used. One bad row never hides the others.
pub(crate) type Loaded = Result<Reminder, BadRow>;

/// A row that cannot be read as a reminder.
#[derive(Clone, Debug)]
pub(crate) struct BadRow {
    pub id: ReminderId,
    pub message: String,
    pub problem: Box<Problem>,
}

impl BadRow {
    pub(crate) fn into_problem(self) -> Problem {
        *self.problem
    }
}

pub(super) fn read(row: &Row, store: &Store) -> Loaded {
    let columns = Columns(row);
    let details = columns.details().map_err(|error| bad_row(row, &error))?;
    columns.reminder(details, store).map_err(|error| bad_row(row, &error))
}

/// Reads a row, or returns `None` if its details are not wanted.
pub(super) fn read_if(row: &Row, store: &Store, is_wanted: &dyn Fn(&Details) -> bool) -> Option<Loaded> {
    let columns = Columns(row);
    match columns.details() {
        Ok(details) if is_wanted(&details) => {
            Some(columns.reminder(details, store).map_err(|error| bad_row(row, &error)))
        }
        Ok(_) => None,
        Err(error) => Some(Err(bad_row(row, &error))),
    }
}

fn bad_row(row: &Row, error: &anyhow::Error) -> BadRow {
    let id = ReminderId(row.get(Column::id as usize).unwrap_or_default());
    let hints = match error.downcast_ref::<Problem>() {
        Some(problem) if problem.fault == Fault::Work => problem.hints.clone(),
        _ => vec![format!("to delete it: nudj rm {id}")],
    };
    let problem = Problem { hints, ..fail(format!("#{id} cannot be read: {error:#}")) };
    BadRow { id, message: row.get(Column::message as usize).unwrap_or_default(), problem: Box::new(problem) }
}

struct Columns<'a>(&'a Row<'a>);

impl<'a> Columns<'a> {
    fn get(&self, column: Column) -> ColumnValue<'a> {
        ColumnValue(self.0.get_ref(column as usize).unwrap_or(ValueRef::Null))
    }

    fn reminder(&self, details: Details, store: &Store) -> Result<Reminder> {
        let origin = self.origin()?;
        let schedule = self.schedule_with_holidays(store)?;
        let zone = store.zones.of(schedule.zone.as_deref())?;
        let answers = self.get(Column::answers).json()?.unwrap_or_default();
        let parts = Parts {
            origin,
            details,
            schedule,
            timing: required(self.get(Column::timing).json())?,
            versions: self.get(Column::versions).json()?.unwrap_or_default(),
            ledger: Ledger::new(
                answers,
                required(self.get(Column::counter).number())?,
                self.get(Column::settled).text()?,
            ),
            delivery: required(self.get(Column::delivery).json())?,
        };
        let mut reminder = Reminder::restore(parts, zone)?;
        reminder.id = ReminderId(required(self.get(Column::id).number())?);
        reminder.revision = required(self.get(Column::revision).number())?;
        if let Some(region) = self.get(Column::holidays).0.as_str_or_null()?
            && let Some(changed) = store.workdays(region)?.changed
        {
            reminder = store.with_whole_ledger(reminder)?;
            reminder.follow_holidays(&changed);
        }
        Ok(reminder)
    }

    fn origin(&self) -> Result<Origin> {
        Ok(Origin {
            uid: required(self.get(Column::uid).text())?,
            source: self.get(Column::source).text()?,
            is_event: self.get(Column::is_event).flag()?,
            created_at: required(self.get(Column::created_at).instant())?,
        })
    }

    fn details(&self) -> Result<Details> {
        Ok(Details {
            message: required(self.get(Column::message).text())?,
            note: self.get(Column::note).text()?,
            url: self.get(Column::url).text()?,
            location: self.get(Column::location).text()?,
            tags: self.get(Column::tags).list(parse::<String>)?,
            urgent: self.get(Column::urgent).flag()?,
            warn: self.get(Column::warn).list(parse)?,
            nag: self.get(Column::nag).text()?,
            nag_limit: self.get(Column::nag_limit).number()?.map(u32::try_from).transpose()?,
            expire: self.get(Column::expire).text()?,
            via: self.get(Column::via).list(parse)?,
        })
    }

    fn schedule(&self) -> Result<Schedule> {
        let repeat = match (self.get(Column::due).text()?, self.get(Column::after_done).text()?) {
            (Some(due), Some(repeat)) => Repeat::AfterDone(due, repeat),
            (Some(due), None) => Repeat::Never(due),
            (None, _) if self.get(Column::series).0 == ValueRef::Null => Repeat::NoDate,
            (None, _) => Repeat::Series(self.get(Column::series).lines()?),
        };
        Ok(Schedule {
            zone: self.get(Column::zone).text()?,
            repeat,
            dst_gap: required(self.get(Column::dst_gap).text())?,
            tells_short_months: self.get(Column::tells_short_months).flag()?,
            extra: self.get(Column::extra).list(parse)?,
            excluded: self.get(Column::excluded).list(parse)?,
            excluded_days: self.get(Column::excluded_days).list(parse)?,
            since: self.get(Column::since).number()?.map(i32::try_from).transpose()?,
        })
    }

    /// Reads the schedule, with the holidays that the row was worked out from. They may have changed since.
    fn schedule_with_holidays(&self, store: &Store) -> Result<Schedule> {
        let mut schedule = self.schedule()?;
        if let Some(region) = self.get(Column::holidays).0.as_str_or_null()? {
            schedule.set_workdays(&store.workdays(region)?.stored);
        }
        Ok(schedule)
    }
}

/// Reads only the columns that the upgrade to format 3 carries over as they are.
pub(super) fn definition(row: &Row, store: &Store) -> Result<(Origin, Details, Schedule)> {
    let columns = Columns(row);
    Ok((columns.origin()?, columns.details()?, columns.schedule_with_holidays(store)?))
}

/// Returns what is stored in one column. `ledger` is the reminder's short ledger, which the caller works out once.
fn value(reminder: &Reminder, ledger: &Ledger, column: Column) -> Result<Value> {
    let Reminder { origin, details, .. } = reminder;
    let schedule = reminder.schedule_as_set();
    Ok(match column {
        // A new reminder has the id 0, and NULL has SQLite give it the next one.
        Column::id if reminder.id.0 == 0 => Value::Null,
        Column::id => reminder.id.0.into(),
        Column::revision => reminder.revision.into(),
        Column::uid => origin.uid.clone().into(),
        Column::source => origin.source.clone().into(),
        Column::is_event => origin.is_event.into(),
        Column::created_at => seconds(Some(origin.created_at)),
        Column::message => details.message.clone().into(),
        Column::note => details.note.clone().into(),
        Column::url => details.url.clone().into(),
        Column::location => details.location.clone().into(),
        Column::tags => list(&details.tags),
        Column::urgent => details.urgent.into(),
        Column::warn => list(&details.warn),
        Column::nag => text(details.nag),
        Column::nag_limit => details.nag_limit.into(),
        Column::expire => text(details.expire),
        Column::via => list(&details.via),
        Column::due => text(schedule.due()),
        Column::zone => schedule.zone.clone().into(),
        Column::series => lines(schedule.series()),
        Column::after_done => text(schedule.after_done()),
        Column::dst_gap => text(Some(schedule.dst_gap)),
        Column::tells_short_months => schedule.tells_short_months.into(),
        Column::extra => list(&schedule.extra),
        Column::excluded => list(&schedule.excluded),
        Column::excluded_days => list(&schedule.excluded_days),
        Column::holidays => text(schedule.workdays().map(Workdays::key)),
        Column::since => schedule.since.into(),
        Column::timing => json(Some(reminder.timing()))?,
        Column::versions if reminder.versions().is_empty() => Value::Null,
        Column::versions => json(Some(reminder.versions()))?,
        Column::counter => ledger.counter.into(),
        Column::settled => text(ledger.settled),
        Column::answers if ledger.answers().is_empty() => Value::Null,
        Column::answers => json(Some(&ledger.answers()))?,
        Column::delivery => json(Some(reminder.delivery()))?,
        Column::state => text(Some(match reminder.state(reminder.delivery().changed_at) {
            State::Active | State::Paused => "running",
            State::Stopped => "stopped",
            State::Finished => "finished",
        })),
        Column::is_waiting => reminder.waiting().is_some().into(),
        Column::changed_at => seconds(Some(reminder.delivery().changed_at)),
        Column::wake_at => seconds(reminder.wake_at().filter(in_range)),
    })
}

/// Runs a statement whose parameters are these columns, and returns how many rows it changed.
fn execute(db: &Connection, sql: &str, reminder: &Reminder, groups: &[Group]) -> Result<usize> {
    let ledger = reminder.short_ledger();
    let mut statement = db.prepare_cached(sql)?;
    for (index, (column, _)) in groups.iter().copied().flatten().enumerate() {
        statement.raw_bind_parameter(index + 1, value(reminder, &ledger, *column)?)?;
    }
    Ok(statement.raw_execute()?)
}

/// Builds an UPDATE that changes a row only if it still has the id and the revision that were read. OR FAIL spares
/// SQLite a journal for each statement; an error undoes the whole transaction anyway.
fn guarded_update(groups: &[Group]) -> String {
    let assignments = names(groups).join(" = ?, ");
    format!("UPDATE OR FAIL reminders SET revision = revision + 1, {assignments} = ? WHERE id = ? AND revision = ?")
}

pub(super) fn insert(db: &Connection, reminder: &Reminder) -> Result<()> {
    const ALL: &[Group] = &[GUARD, DEFINITION, TIMING, PROGRESS];
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!("INSERT OR FAIL INTO reminders ({}) VALUES ({})", *COLUMNS, vec!["?"; names(ALL).len()].join(", "))
    });
    execute(db, &SQL, reminder, ALL).map(drop)
}

pub(super) fn update(db: &Connection, reminder: &Reminder) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(&[DEFINITION, TIMING, PROGRESS]));
    let changed = execute(db, &SQL, reminder, &[DEFINITION, TIMING, PROGRESS, GUARD])?;
    anyhow::ensure!(changed == 1, "#{} changed while it was being written", reminder.id);
    Ok(())
}

pub(super) fn advance(db: &Connection, reminder: &Reminder) -> Result<bool> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(&[PROGRESS]));
    Ok(execute(db, &SQL, reminder, &[PROGRESS, GUARD])? == 1)
}

/// Writes the progress of a row that is being upgraded or, with a change, of the journal's copy of it.
pub(super) fn convert(db: &Connection, change: Option<i64>, id: ReminderId, reminder: &Reminder) -> Result<()> {
    let assignments = names(&[TIMING, PROGRESS]).join(" = ?, ");
    let sql = match change {
        Some(change) => format!("UPDATE former_reminders SET {assignments} = ? WHERE id = {id} AND change = {change}"),
        None => format!("UPDATE reminders SET {assignments} = ? WHERE id = {id}"),
    };
    execute(db, &sql, reminder, &[TIMING, PROGRESS]).map(drop)
}
