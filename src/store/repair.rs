//! Makes a new database of all that can be read from a damaged one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, Row, params_from_iter};
use serde::Serialize;

use super::open::{BUSY_TIMEOUT, apply_migrations, create, has_content, version_in_header};
use super::{DailyCopy, salvage};
use crate::base::problem::{Problem, fail};

/// In an order in which each finds the rows that it refers to. The journal is left out, as a part of it would undo wrongly.
/// So is the mirror of a CalDAV list: without it, a sync brings back a lost reminder instead of deleting its task.
const TABLES: [&str; 4] = ["reminders", "history", "holidays", "store"];

/// Small tables with no rowid, which are copied up to the first damage.
const KEYED_TABLES: [&str; 5] = ["zones", "shown", "outbox", "screen", "followed"];

#[derive(Default, Serialize)]
pub struct Repaired {
    /// `None` if the file was gone.
    pub set_aside: Option<PathBuf>,
    pub reminders: u32,
    pub history_rows: u32,
    /// The tables of which a part is lost.
    pub incomplete: Vec<&'static str>,
    /// The day of the copy that stood in for what was lost.
    pub copy: Option<NaiveDate>,
}

/// The damaged file stays beside it, with the suffix. `None` if nothing in it can be read.
pub fn repair(path: &Path, suffix: &str, copy: Option<&DailyCopy>) -> Result<Option<Repaired>> {
    let Ok(Some(version)) = version_in_header(path) else { return Ok(None) };
    let old = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    old.busy_timeout(BUSY_TIMEOUT)?;
    // The first lets a file be read that has lost its end, and the second keeps others from writing what would be lost.
    match old.execute_batch("PRAGMA writable_schema = ON; BEGIN IMMEDIATE").map_err(anyhow::Error::from) {
        Err(error) if !salvage::is_damage(&error) => return Err(error),
        begun if begun.is_err() || old.prepare("SELECT 1 FROM reminders").is_err() => return Ok(None),
        _ => {}
    }
    let copy = copy.filter(|copy| version_in_header(&copy.path).is_ok_and(|own| own == Some(version)));
    replace(path, suffix, |rebuilt| rebuild(&old, rebuilt, version, copy)).map(Some)
}

/// Puts a copy in the place of a database that is gone, or of which nothing can be read.
pub fn restore(path: &Path, suffix: &str, copy: &DailyCopy) -> Result<Repaired> {
    replace(path, suffix, |rebuilt| {
        fs::copy(&copy.path, rebuilt)?;
        File::open(rebuilt)?.sync_all()?;
        // SQLite would play the old file's journal back into the new one.
        let _ = fs::remove_file([path.as_os_str(), "-journal".as_ref()].join("".as_ref()));
        let repaired = Repaired { incomplete: TABLES[..2].to_vec(), copy: Some(copy.day), ..Repaired::default() };
        counted(&Connection::open(rebuilt)?, repaired)
    })
}

/// A crash leaves the path with the old file or with the new one.
fn replace(path: &Path, suffix: &str, build: impl FnOnce(&Path) -> Result<Repaired>) -> Result<Repaired> {
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    let rebuilt = path.with_added_extension("rebuilt");
    for stale in [rebuilt.clone(), rebuilt.with_extension("rebuilt-journal")] {
        let _ = fs::remove_file(stale);
    }
    create(&rebuilt)?;
    let mut repaired = build(&rebuilt).inspect_err(|_| drop(fs::remove_file(&rebuilt)))?;
    if has_content(&path) {
        let name = |nth| path.with_added_extension(if nth == 1 { suffix.into() } else { format!("{suffix}-{nth}") });
        let aside = (1..).map(name).find(|name| !name.exists()).unwrap_or_default();
        fs::hard_link(&path, &aside).or_else(|_| fs::copy(&path, &aside).map(drop))?;
        repaired.set_aside = Some(aside);
    }
    fs::rename(&rebuilt, &path)?;
    path.parent().map(|folder| File::open(folder)?.sync_all()).transpose()?;
    Ok(repaired)
}

fn counted(db: &Connection, repaired: Repaired) -> Result<Repaired> {
    let count = |rows: &str| db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<_, u32>(0));
    Ok(Repaired { reminders: count("reminders")?, history_rows: count("history")?, ..repaired })
}

fn rebuild(old: &Connection, path: &Path, version: usize, copy: Option<&DailyCopy>) -> Result<Repaired> {
    let mut new = Connection::open(path)?;
    super::prepare_to_write(&new)?;
    if let Some(copy) = copy {
        new.execute("ATTACH CAST(?1 AS TEXT) AS copy", [copy.path.as_os_str().as_encoded_bytes()])?;
    }
    let new = new.transaction()?;
    apply_migrations(&new, 0..version)?;
    let mut repaired = Repaired::default();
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
        let mut is_whole = true;
        for row in rows {
            match row.map(|row| insert.execute(params_from_iter(row))) {
                Ok(Ok(_)) => {}
                Ok(Err(error)) if error.sqlite_error_code() != Some(rusqlite::ErrorCode::ConstraintViolation) => {
                    return Err(error.into());
                }
                _ => is_whole = false,
            }
        }
        if is_whole {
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
    new.execute("INSERT OR REPLACE INTO zones SELECT DISTINCT coalesce(zone, ''), '' FROM reminders", [])?;
    let repaired = counted(&new, repaired)?;
    new.commit()?;
    Ok(repaired)
}

/// Adds the rows that a table has lost, as far as the attached copy has them.
fn take_from_the_copy(new: &Connection, table: &str) -> Result<()> {
    Ok(new.execute_batch(match table {
        // A row of the copy lacks the later answers in the history. With these marks, the next write loads them.
        "reminders" => {
            "INSERT OR IGNORE INTO main.reminders SELECT * FROM copy.reminders;
             UPDATE main.reminders SET settled = '1970-01-01T00:00:00Z' WHERE settled IS NULL"
        }
        "history" => {
            "INSERT OR IGNORE INTO main.history
             SELECT * FROM copy.history WHERE reminder IN (SELECT id FROM main.reminders)"
        }
        "store" => "INSERT OR REPLACE INTO main.store SELECT * FROM copy.store",
        _ => "",
    })?)
}

fn until_damage<T>(old: &Connection, table: &str, read: impl Fn(&Row) -> Result<T, Problem>) -> Vec<T> {
    let Ok(mut statement) = old.prepare(&format!("SELECT * FROM {table}")) else { return Vec::new() };
    let rows = statement.query_map([], |row| Ok(read(row)));
    rows.into_iter().flatten().map_while(|row| row.ok()?.ok()).collect()
}
