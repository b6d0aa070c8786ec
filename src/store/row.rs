//! A reminder as a row of the `reminders` table.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Row, params_from_iter};

use super::Store;
use super::field::{Field, given, lines, list, parse, read_skip, read_slot, seconds, text, write_skip, write_slot};
use crate::base::problem::{Fault, Problem, fail};
use crate::reminder::{Details, Fired, Life, Origin, Pause, Progress, Reminder, ReminderId, Warning, Why};
use crate::schedule::{Repeat, Schedule};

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
    DEFINITION: uid, source, is_event, created_at, message, note, tags, urgent, warn, nag, nag_limit, via,
        due, after_done, series, zone, dst_gap, tells_short_months, extra, excluded, excluded_days, holidays, since;
    PROGRESS: state, open_from, last, skips, slots, waiting_key, waiting_due, waiting_rang, told_at, nags,
        snoozed_until,
        has_pause, paused_from, paused_until, warned_through, warning_key, warning_due, warning_told_at,
        warning_snoozed_until, heads_up_through, last_done_at, changed_at, wake_at;
}

/// Every column, as `read` expects them.
pub static COLUMNS: LazyLock<String> = LazyLock::new(|| names(&[GUARD, DEFINITION, PROGRESS]).join(", "));

type Group = &'static [(Column, &'static str)];

fn names(groups: &[Group]) -> Vec<&'static str> {
    groups.iter().copied().flatten().map(|(_, name)| *name).collect()
}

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

pub fn read(row: &Row, store: &Store) -> Result<Reminder, BadRow> {
    Columns(row).reminder(store).map_err(|error| {
        let id = ReminderId(row.get(Column::id as usize).unwrap_or_default());
        let hints = match error.downcast_ref::<Problem>() {
            Some(problem) if problem.fault == Fault::Work => problem.hints.clone(),
            _ => vec![format!("to delete it: nudj rm {id}")],
        };
        let problem = Problem { hints, ..fail(format!("#{id} cannot be read: {error:#}")) };
        BadRow { id, message: row.get(Column::message as usize).unwrap_or_default(), problem: Box::new(problem) }
    })
}

struct Columns<'a>(&'a Row<'a>);

impl<'a> Columns<'a> {
    fn get(&self, column: Column) -> Field<'a> {
        Field(self.0.get_ref(column as usize).unwrap_or(ValueRef::Null))
    }

    fn reminder(&self, store: &Store) -> Result<Reminder> {
        let origin = Origin {
            uid: given(self.get(Column::uid).text())?,
            source: self.get(Column::source).text()?,
            is_event: self.get(Column::is_event).flag()?,
            created_at: given(self.get(Column::created_at).instant())?,
        };
        let details = Details {
            message: given(self.get(Column::message).text())?,
            note: self.get(Column::note).text()?,
            tags: self.get(Column::tags).list(parse::<String>)?,
            urgent: self.get(Column::urgent).flag()?,
            warn: self.get(Column::warn).list(parse)?,
            nag: self.get(Column::nag).text()?,
            nag_limit: self.get(Column::nag_limit).number()?.map(u32::try_from).transpose()?,
            via: self.get(Column::via).list(parse)?,
        };
        let mut schedule = self.schedule()?;
        let region: Option<String> = self.get(Column::holidays).text()?;
        let (as_stored, changed) = region.map(|region| store.workdays(&region)).transpose()?.unwrap_or_default();
        schedule.set_workdays(&as_stored);
        let zone = store.zones.of(schedule.zone.as_deref())?;
        let mut reminder = Reminder::restore(origin, details, schedule, zone, self.progress()?)?;
        changed.inspect(|workdays| reminder.follow_holidays(workdays));
        reminder.id = ReminderId(given(self.get(Column::id).number())?);
        reminder.revision = given(self.get(Column::revision).number())?;
        Ok(reminder)
    }

    fn schedule(&self) -> Result<Schedule> {
        let repeat = match (self.get(Column::due).text()?, self.get(Column::after_done).text()?) {
            (Some(due), Some(repeat)) => Repeat::AfterDone(due, repeat),
            (Some(due), None) => Repeat::Never(due),
            (None, _) => Repeat::Series(self.get(Column::series).lines()?),
        };
        Ok(Schedule {
            zone: self.get(Column::zone).text()?,
            repeat,
            dst_gap: given(self.get(Column::dst_gap).text())?,
            tells_short_months: self.get(Column::tells_short_months).flag()?,
            extra: self.get(Column::extra).list(parse)?,
            excluded: self.get(Column::excluded).list(parse)?,
            excluded_days: self.get(Column::excluded_days).list(parse)?,
            since: self.get(Column::since).number()?.map(i32::try_from).transpose()?,
        })
    }

    fn progress(&self) -> Result<Progress> {
        let life = match self.get(Column::state).0.as_str()? {
            "running" => Life::Running { waiting: self.waiting()?, pause: self.pause()? },
            "stopped" => Life::Ended(Why::Stopped),
            "finished" => Life::Ended(Why::Finished),
            other => bail!("\"{other}\" is not a state"),
        };
        Ok(Progress {
            life,
            open_from: self.get(Column::open_from).text()?,
            last: self.get(Column::last).text()?,
            skips: self.get(Column::skips).list(read_skip)?,
            slots: self.get(Column::slots).list(read_slot)?,
            warned_through: given(self.get(Column::warned_through).text())?,
            warning: self.warning()?,
            heads_up_through: given(self.get(Column::heads_up_through).text())?,
            last_done: self.get(Column::last_done_at).instant()?,
            changed_at: given(self.get(Column::changed_at).instant())?,
        })
    }

    fn waiting(&self) -> Result<Option<Fired>> {
        let Some(key) = self.get(Column::waiting_key).text()? else { return Ok(None) };
        Ok(Some(Fired {
            key,
            due: given(self.get(Column::waiting_due).instant())?,
            rang: given(self.get(Column::waiting_rang).text())?,
            told_at: given(self.get(Column::told_at).instant())?,
            nags: given(self.get(Column::nags).number())?.try_into()?,
            snoozed_until: self.get(Column::snoozed_until).text()?,
        }))
    }

    fn pause(&self) -> Result<Option<Pause>> {
        if !self.get(Column::has_pause).flag()? {
            return Ok(None);
        }
        Ok(Some(Pause { from: self.get(Column::paused_from).text()?, until: self.get(Column::paused_until).text()? }))
    }

    fn warning(&self) -> Result<Option<Warning>> {
        let Some(key) = self.get(Column::warning_key).text()? else { return Ok(None) };
        Ok(Some(Warning {
            key,
            due: given(self.get(Column::warning_due).instant())?,
            told_at: given(self.get(Column::warning_told_at).instant())?,
            snoozed_until: self.get(Column::warning_snoozed_until).text()?,
        }))
    }
}

fn value(reminder: &Reminder, column: Column) -> Value {
    let Reminder { origin, details, .. } = reminder;
    let (schedule, progress) = (reminder.schedule(), reminder.progress());
    match column {
        // NULL has SQLite give the next id.
        Column::id => Some(reminder.id.0).filter(|id| *id != 0).into(),
        Column::revision => reminder.revision.into(),
        Column::uid => origin.uid.clone().into(),
        Column::source => origin.source.clone().into(),
        Column::is_event => origin.is_event.into(),
        Column::created_at => seconds(Some(origin.created_at)),
        Column::message => details.message.clone().into(),
        Column::note => details.note.clone().into(),
        Column::tags => list(&details.tags),
        Column::urgent => details.urgent.into(),
        Column::warn => list(&details.warn),
        Column::nag => text(details.nag),
        Column::nag_limit => details.nag_limit.into(),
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
        Column::holidays => text(schedule.workdays().map(|workdays| workdays.code().unwrap_or_default())),
        Column::since => schedule.since.into(),
        Column::state => text(Some(match progress.life {
            Life::Running { .. } => "running",
            Life::Ended(Why::Stopped) => "stopped",
            Life::Ended(Why::Finished) => "finished",
        })),
        Column::open_from => text(progress.open_from),
        Column::last => text(progress.last),
        Column::skips => list(progress.skips.iter().map(write_skip)),
        Column::slots => list(progress.slots.iter().map(write_slot)),
        Column::waiting_key => text(progress.waiting().map(|fired| fired.key)),
        Column::waiting_due => seconds(progress.waiting().map(|fired| fired.due)),
        Column::waiting_rang => text(progress.waiting().map(|fired| fired.rang)),
        Column::told_at => seconds(progress.waiting().map(|fired| fired.told_at)),
        Column::nags => progress.waiting().map(|fired| fired.nags).into(),
        Column::snoozed_until => text(progress.waiting().and_then(|fired| fired.snoozed_until)),
        Column::has_pause => progress.pause().is_some().into(),
        Column::paused_from => text(progress.pause().and_then(|pause| pause.from)),
        Column::paused_until => text(progress.pause().and_then(|pause| pause.until)),
        Column::warned_through => text(Some(progress.warned_through)),
        Column::warning_key => text(progress.warning.map(|warning| warning.key)),
        Column::warning_due => seconds(progress.warning.map(|warning| warning.due)),
        Column::warning_told_at => seconds(progress.warning.map(|warning| warning.told_at)),
        Column::warning_snoozed_until => text(progress.warning.and_then(|warning| warning.snoozed_until)),
        Column::heads_up_through => text(Some(progress.heads_up_through)),
        Column::last_done_at => seconds(progress.last_done),
        Column::changed_at => seconds(Some(progress.changed_at)),
        Column::wake_at => seconds(reminder.wake_at()),
    }
}

/// Runs a statement whose parameters are these columns, and returns how many rows it changed.
fn execute(db: &Connection, sql: &str, reminder: &Reminder, groups: &[Group]) -> Result<usize> {
    let values = groups.iter().copied().flatten().map(|(column, _)| value(reminder, *column));
    Ok(db.prepare_cached(sql)?.execute(params_from_iter(values))?)
}

/// An UPDATE that is guarded by the id and the revision. OR FAIL spares SQLite a journal for each statement; an error
/// undoes the whole transaction anyway.
fn guarded_update(groups: &[Group]) -> String {
    let assignments = names(groups).join(" = ?, ");
    format!("UPDATE OR FAIL reminders SET revision = revision + 1, {assignments} = ? WHERE id = ? AND revision = ?")
}

pub fn insert(db: &Connection, reminder: &Reminder) -> Result<()> {
    const ALL: &[Group] = &[GUARD, DEFINITION, PROGRESS];
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!("INSERT OR FAIL INTO reminders ({}) VALUES ({})", *COLUMNS, vec!["?"; names(ALL).len()].join(", "))
    });
    execute(db, &SQL, reminder, ALL).map(drop)
}

pub fn update(db: &Connection, reminder: &Reminder) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(&[DEFINITION, PROGRESS]));
    let changed = execute(db, &SQL, reminder, &[DEFINITION, PROGRESS, GUARD])?;
    anyhow::ensure!(changed == 1, "#{} changed while it was being written", reminder.id);
    Ok(())
}

pub fn advance(db: &Connection, reminder: &Reminder) -> Result<bool> {
    static SQL: LazyLock<String> = LazyLock::new(|| guarded_update(&[PROGRESS]));
    Ok(execute(db, &SQL, reminder, &[PROGRESS, GUARD])? == 1)
}

/// Rewrites the copy that the journal keeps for a change.
pub fn update_former(db: &Connection, change: i64, reminder: &Reminder) -> Result<()> {
    let assignments = names(&[DEFINITION, PROGRESS]).join(" = ?, ");
    let sql =
        format!("UPDATE former_reminders SET {assignments} = ? WHERE id = ? AND revision = ? AND change = {change}");
    execute(db, &sql, reminder, &[DEFINITION, PROGRESS, GUARD]).map(drop)
}
