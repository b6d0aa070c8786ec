//! A backup's history, kept in a temporary file from when it is checked until it is put in the store.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use crate::reminder::{Entry, Outcome, ReminderId};
use crate::store::StoredRow;
use crate::zone::Instant;

pub(super) struct Spool {
    file: BufWriter<File>,
    pub rows: usize,
    /// There is one for each reminder that the history names.
    pub summaries: HashMap<ReminderId, HistorySummary>,
    /// The rows of the last tick that showed anything.
    pub last_shown: Vec<StoredRow>,
}

/// What version 1 does not keep with a reminder, so that it has to be read from the history.
#[derive(Clone, Copy, Default)]
pub(super) struct HistorySummary {
    /// The latest row that is no nag, with its time.
    pub latest: Option<(Instant, Entry)>,
    pub last_done: Option<Instant>,
}

impl Spool {
    pub(super) fn new(db: &Path) -> io::Result<Self> {
        let file = temporary_file_near(db)?;
        Ok(Self { file: BufWriter::new(file), rows: 0, summaries: HashMap::new(), last_shown: Vec::new() })
    }

    pub(super) fn push(&mut self, row: StoredRow) -> io::Result<()> {
        let summary = self.summaries.entry(row.id).or_default();
        if let Some(entry) = row.entry
            && entry.outcome != Outcome::Nagged
        {
            summary.latest = Some((row.at, entry));
            if entry.outcome == Outcome::Done {
                summary.last_done = summary.last_done.max(Some(row.at));
            }
        }
        self.rows += 1;
        let StoredRow { id, at, entry, message, remark, answer, is_retracted } = &row;
        serde_json::to_writer(&mut self.file, &(id, at.timestamp(), entry, message, remark, answer, is_retracted))?;
        if entry.is_some_and(|entry| entry.outcome.is_notification()) {
            if self.last_shown.last().is_some_and(|last| last.at != row.at) {
                self.last_shown.clear();
            }
            self.last_shown.push(row);
        }
        self.file.write_all(b"\n")
    }

    /// Reads the rows back, oldest first.
    pub(super) fn into_rows(self) -> io::Result<impl Iterator<Item = io::Result<StoredRow>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(|line| read_row(&line?)))
    }
}

/// Prefers the nearest folder above the database that can be written, since the temporary folder may be in memory.
fn temporary_file_near(db: &Path) -> io::Result<File> {
    for folder in db.ancestors().skip(1) {
        if let Ok(file) = tempfile::tempfile_in(folder) {
            return Ok(file);
        }
    }
    tempfile::tempfile()
}

fn read_row(line: &str) -> io::Result<StoredRow> {
    let (id, at, entry, message, remark, answer, is_retracted) = serde_json::from_str(line)?;
    let at = Instant::from_timestamp_secs(at).unwrap_or_default();
    Ok(StoredRow { id, at, entry, message, remark, answer, is_retracted })
}
