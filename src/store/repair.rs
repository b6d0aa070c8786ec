//! Makes a new database of all that can be read from a damaged one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, Statement, params_from_iter};
use serde::Serialize;

use super::open::{BUSY_TIMEOUT, apply_migrations, create, has_content, version_in_header};
use super::transaction::prepare_to_write;
use super::{DailyCopy, salvage};
use crate::base::problem::{Problem, fail};

/// The tables that are salvaged row by row, each after those that it refers to.
///
/// The journal is left out, since `undo` would go wrong on a part of it. So is the mirror of a CalDAV list: without it,
/// a sync brings back a lost reminder instead of deleting its task.
const TABLES: [&str; 4] = ["reminders", "history", "holidays", "store"];

/// Small tables with no rowid, which are copied up to the first damage.
const KEYED_TABLES: [&str; 5] = ["zones", "shown", "outbox", "screen", "followed"];

/// The tables that hold only how far a delivery has got. What is waiting comes back without them.
const PASSING_TABLES: [&str; 4] = ["zones", "shown", "outbox", "screen"];

#[derive(Default, Serialize)]
pub(crate) struct Repaired {
    /// Where the damaged file now is, or `None` if the file was gone.
    pub set_aside: Option<PathBuf>,
    pub reminders: u32,
    pub history_rows: u32,
    /// The tables of which a part is lost.
    pub incomplete: Vec<&'static str>,
    /// The day of the copy that stood in for what was lost.
    pub copy: Option<NaiveDate>,
}

/// Replaces a damaged database with all that can be read of it, filling gaps from `copy`. The damaged file stays beside
/// it, with the suffix. Returns `None`, and changes nothing, if nothing in it can be read.
pub(crate) fn repair(path: &Path, suffix: &str, copy: Option<&DailyCopy>) -> Result<Option<Repaired>> {
    let Ok(Some(version)) = version_in_header(path) else { return Ok(None) };
    let old = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    old.busy_timeout(BUSY_TIMEOUT)?;
    // `writable_schema` lets SQLite read a file that has lost its end. The transaction keeps other processes from
    // writing to the old file, where their changes would be lost.
    if let Err(error) = old.execute_batch("PRAGMA writable_schema = ON; BEGIN IMMEDIATE") {
        let error = anyhow::Error::from(error);
        return if salvage::is_damage(&error) { Ok(None) } else { Err(error) };
    }
    if old.prepare("SELECT 1 FROM reminders").is_err() {
        return Ok(None);
    }
    // Only a copy in the same format has the same columns.
    let copy = copy.filter(|copy| version_in_header(&copy.path).is_ok_and(|own| own == Some(version)));
    replace(path, suffix, |rebuilt| rebuild(&old, rebuilt, version, copy)).map(Some)
}

/// Puts a copy in the place of a database that is gone, or of which nothing can be read.
pub(crate) fn restore(path: &Path, suffix: &str, copy: &DailyCopy) -> Result<Repaired> {
    replace(path, suffix, |rebuilt| {
        fs::copy(&copy.path, rebuilt)?;
        File::open(rebuilt)?.sync_all()?;
        // SQLite would play the old file's journal back into the new one.
        let mut journal = path.as_os_str().to_owned();
        journal.push("-journal");
        let _ = fs::remove_file(journal);
        let repaired =
            Repaired { incomplete: vec!["reminders", "history"], copy: Some(copy.day), ..Repaired::default() };
        counted(&Connection::open(rebuilt)?, repaired)
    })
}

/// Has `build` write a new database, sets the old file aside, and renames the new one into its place. A crash leaves
/// the path with the old file or with the new one.
fn replace(path: &Path, suffix: &str, build: impl FnOnce(&Path) -> Result<Repaired>) -> Result<Repaired> {
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    let rebuilt = path.with_added_extension("rebuilt");
    for stale in [rebuilt.clone(), rebuilt.with_extension("rebuilt-journal")] {
        let _ = fs::remove_file(stale);
    }
    create(&rebuilt)?;
    let mut repaired = match build(&rebuilt) {
        Ok(repaired) => repaired,
        Err(error) => {
            let _ = fs::remove_file(&rebuilt);
            return Err(error);
        }
    };
    if has_content(&path) {
        let aside = unused_name(&path, suffix);
        if fs::hard_link(&path, &aside).is_err() {
            fs::copy(&path, &aside)?;
        }
        repaired.set_aside = Some(aside);
    }
    fs::rename(&rebuilt, &path)?;
    if let Some(folder) = path.parent() {
        File::open(folder)?.sync_all()?;
    }
    Ok(repaired)
}

/// Returns the first of `NAME.SUFFIX`, `NAME.SUFFIX-2`, `NAME.SUFFIX-3` and so on that does not exist.
fn unused_name(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.with_added_extension(suffix);
    let mut number = 1;
    while name.exists() {
        number += 1;
        name = path.with_added_extension(format!("{suffix}-{number}"));
    }
    name
}

/// Fills in how many reminders and history rows the new database has.
fn counted(db: &Connection, repaired: Repaired) -> Result<Repaired> {
    let count = |rows: &str| db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<_, u32>(0));
    Ok(Repaired { reminders: count("reminders")?, history_rows: count("history")?, ..repaired })
}

fn rebuild(old: &Connection, path: &Path, version: usize, copy: Option<&DailyCopy>) -> Result<Repaired> {
    let mut new = Connection::open(path)?;
    prepare_to_write(&new)?;
    if let Some(copy) = copy {
        new.execute("ATTACH CAST(?1 AS TEXT) AS copy", [copy.path.as_os_str().as_encoded_bytes()])?;
    }
    let new = new.transaction()?;
    apply_migrations(&new, 0..version)?;
    let mut repaired = Repaired::default();
    for table in TABLES.into_iter().chain(KEYED_TABLES) {
        // An older format lacks some of the tables.
        let Ok(columns) = new.prepare(&format!("SELECT * FROM {table}")).map(|it| it.column_count()) else { continue };
        let is_whole = copy_table(old, &new, table, columns)?;
        if is_whole || PASSING_TABLES.contains(&table) {
            continue;
        }
        repaired.incomplete.push(table);
        if let Some(copy) = copy {
            take_from_the_copy(&new, table)?;
            repaired.copy = Some(copy.day);
        }
    }
    let last_id =
        old.query_row("SELECT seq FROM sqlite_sequence WHERE name = 'reminders'", [], |row| row.get::<_, i64>(0));
    new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?1) WHERE name = 'reminders'", [last_id.unwrap_or(0)])?;
    // An empty fingerprint has the next write work out every `wake_at` again.
    new.execute("INSERT OR REPLACE INTO zones SELECT DISTINCT coalesce(zone, ''), '' FROM reminders", [])?;
    let repaired = counted(&new, repaired)?;
    new.commit()?;
    Ok(repaired)
}

/// Copies the rows of a table that can be read, and returns whether none is known to be lost.
fn copy_table(old: &Connection, new: &Connection, table: &str, columns: usize) -> Result<bool> {
    let placeholders = vec!["?"; columns].join(", ");
    let mut insert = new.prepare(&format!("INSERT OR REPLACE INTO {table} VALUES ({placeholders})"))?;
    if KEYED_TABLES.contains(&table) {
        insert_rows(&mut insert, rows_until_damage(old, table, columns).into_iter())
    } else {
        insert_rows(&mut insert, salvage::rows(old, table, "*", |row| values_of(row, columns)))
    }
}

/// Returns whether every row went in. One that could not be read, or that breaks a constraint, is left out.
fn insert_rows(insert: &mut Statement, rows: impl Iterator<Item = Result<Vec<Value>, Problem>>) -> Result<bool> {
    let mut is_whole = true;
    for row in rows {
        let Ok(values) = row else {
            is_whole = false;
            continue;
        };
        match insert.execute(params_from_iter(values)) {
            Ok(_) => {}
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => is_whole = false,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(is_whole)
}

fn values_of(row: &Row, columns: usize) -> Result<Vec<Value>, Problem> {
    let mut values = Vec::with_capacity(columns);
    for index in 0..columns {
        values.push(row.get(index).map_err(|error| fail(error.to_string()))?);
    }
    Ok(values)
}

/// Adds the rows that a table has lost, as far as the attached copy has them.
fn take_from_the_copy(new: &Connection, table: &str) -> Result<()> {
    Ok(new.execute_batch(match table {
        // A row from the copy lacks the answers that the history has gained since. Setting `settled` marks its
        // ledger as incomplete, so that the next write loads the whole ledger from the history.
        "reminders" => {
            "INSERT OR IGNORE INTO main.reminders SELECT * FROM copy.reminders;
             UPDATE main.reminders SET settled = '1970-01-01T00:00:00Z' WHERE settled IS NULL"
        }
        "history" => {
            "INSERT OR IGNORE INTO main.history
             SELECT * FROM copy.history WHERE reminder IN (SELECT id FROM main.reminders)"
        }
        "followed" => "INSERT OR IGNORE INTO main.followed SELECT * FROM copy.followed",
        "store" => "INSERT OR REPLACE INTO main.store SELECT * FROM copy.store",
        _ => "",
    })?)
}

/// The rows that can be read, and then an error if that is not all of them.
fn rows_until_damage(old: &Connection, table: &str, columns: usize) -> Vec<Result<Vec<Value>, Problem>> {
    let mut readable = Vec::new();
    let read = old.prepare(&format!("SELECT * FROM {table}")).and_then(|mut statement| {
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            readable.push(values_of(row, columns));
        }
        Ok(())
    });
    if let Err(error) = read {
        readable.push(Err(fail(error.to_string())));
    }
    readable
}
