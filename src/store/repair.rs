//! Makes a new database of all that can be read from a damaged one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, Row, params_from_iter};
use serde::Serialize;

use super::open::{BUSY_TIMEOUT, apply_migrations, create, version_in_header};
use super::salvage;
use crate::base::problem::{Problem, fail};

/// In an order in which each finds the rows that it refers to. The journal is left out, as a part of it would undo wrongly.
/// So is the mirror of a CalDAV list: without it, a sync brings back a lost reminder instead of deleting its task.
const TABLES: [&str; 4] = ["reminders", "history", "holidays", "store"];

/// Small tables with no rowid, which are copied up to the first damage.
const KEYED_TABLES: [&str; 3] = ["zones", "shown", "outbox"];

#[derive(Serialize)]
pub struct Repaired {
    pub set_aside: PathBuf,
    pub reminders: usize,
    pub history_rows: usize,
    /// The tables of which a part is lost.
    pub incomplete: Vec<&'static str>,
}

/// The damaged file stays beside it, with the suffix. A crash leaves the path with one or the other.
pub fn repair(path: &Path, suffix: &str) -> Result<Repaired> {
    let path = fs::canonicalize(path)?;
    let version = version_in_header(&path)?.context("it is empty")?;
    let old = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    old.busy_timeout(BUSY_TIMEOUT)?;
    // The first lets a file be read that has lost its end, and the second keeps others from writing what would be lost.
    old.execute_batch("PRAGMA writable_schema = ON; BEGIN IMMEDIATE")?;
    old.prepare("SELECT 1 FROM reminders")
        .map_err(|_| fail("nothing in it can be read").hint("move it away, and restore a backup with `nudj import`"))?;
    let rebuilt = path.with_added_extension("rebuilt");
    for stale in [rebuilt.clone(), rebuilt.with_extension("rebuilt-journal")] {
        let _ = fs::remove_file(stale);
    }
    create(&rebuilt)?;
    let mut repaired = rebuild(&old, &rebuilt, version).inspect_err(|_| drop(fs::remove_file(&rebuilt)))?;
    let mut names =
        (1..).map(|nth| path.with_added_extension(if nth == 1 { suffix.into() } else { format!("{suffix}-{nth}") }));
    repaired.set_aside = names.find(|name| !name.exists()).unwrap_or_default();
    fs::hard_link(&path, &repaired.set_aside).or_else(|_| fs::copy(&path, &repaired.set_aside).map(drop))?;
    fs::rename(&rebuilt, &path)?;
    path.parent().map(|folder| File::open(folder)?.sync_all()).transpose()?;
    Ok(repaired)
}

fn rebuild(old: &Connection, path: &Path, version: usize) -> Result<Repaired> {
    let mut new = Connection::open(path)?;
    super::prepare_to_write(&new)?;
    let new = new.transaction()?;
    apply_migrations(&new, 0..version)?;
    let mut repaired = Repaired { set_aside: PathBuf::new(), reminders: 0, history_rows: 0, incomplete: Vec::new() };
    for table in TABLES.into_iter().chain(KEYED_TABLES) {
        // An older format lacks some.
        let Ok(columns) = new.prepare(&format!("SELECT * FROM {table}")).map(|it| it.column_count()) else { continue };
        let values = |row: &Row| {
            (0..columns)
                .map(|index| row.get(index))
                .collect::<Result<Vec<Value>, _>>()
                .map_err(|error| fail(error.to_string()))
        };
        let rows: Box<dyn Iterator<Item = Result<_, Problem>>> = match KEYED_TABLES.contains(&table) {
            true => Box::new(until_damage(old, table, values).into_iter().map(Ok)),
            false => Box::new(salvage::rows(old, table, "*", values)),
        };
        let mut insert =
            new.prepare(&format!("INSERT OR REPLACE INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
        let (mut copied, mut is_whole) = (0, true);
        for row in rows {
            match row.map(|row| insert.execute(params_from_iter(row))) {
                Ok(Ok(_)) => copied += 1,
                Ok(Err(error)) if error.sqlite_error_code() != Some(rusqlite::ErrorCode::ConstraintViolation) => {
                    return Err(error.into());
                }
                _ => is_whole = false,
            }
        }
        repaired.incomplete.extend((!is_whole).then_some(table));
        match table {
            "reminders" => repaired.reminders = copied,
            "history" => repaired.history_rows = copied,
            _ => {}
        }
    }
    let last_id =
        old.query_row("SELECT seq FROM sqlite_sequence WHERE name = 'reminders'", [], |row| row.get::<_, i64>(0));
    new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?1) WHERE name = 'reminders'", [last_id.unwrap_or(0)])?;
    new.execute("INSERT OR IGNORE INTO zones SELECT DISTINCT coalesce(zone, ''), '' FROM reminders", [])?;
    new.commit()?;
    Ok(repaired)
}

fn until_damage<T>(old: &Connection, table: &str, read: impl Fn(&Row) -> Result<T, Problem>) -> Vec<T> {
    let Ok(mut statement) = old.prepare(&format!("SELECT * FROM {table}")) else { return Vec::new() };
    let rows = statement.query_map([], |row| Ok(read(row)));
    rows.into_iter().flatten().map_while(|row| row.ok()?.ok()).collect()
}
