//! A backup's history, checked and set down in a file with no name until the store is ready for it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use crate::reminder::{Entry, Outcome, ReminderId};
use crate::store::StoredRow;
use crate::zone::Instant;

pub struct Spool {
    file: BufWriter<File>,
    pub rows: usize,
    /// For each reminder that it names, what version 1 leaves to be read from the history.
    pub gists: HashMap<ReminderId, Gist>,
    /// The notifications of the last tick.
    pub last_told: Vec<StoredRow>,
}

#[derive(Clone, Copy, Default)]
pub struct Gist {
    /// The latest row that is no nag, with its time.
    pub latest: Option<(Instant, Entry)>,
    pub last_done: Option<Instant>,
}

impl Spool {
    /// Beside the database if that has a folder yet, since the temporary folder may be in memory.
    pub fn new(db: &Path) -> io::Result<Self> {
        let file = db
            .ancestors()
            .skip(1)
            .find_map(|folder| tempfile::tempfile_in(folder).ok())
            .map_or_else(tempfile::tempfile, Ok)?;
        Ok(Self { file: BufWriter::new(file), rows: 0, gists: HashMap::new(), last_told: Vec::new() })
    }

    pub fn push(&mut self, row: StoredRow) -> io::Result<()> {
        let gist = self.gists.entry(row.id).or_default();
        if let Some(entry) = row.entry.filter(|entry| entry.outcome != Outcome::Nagged) {
            gist.latest = Some((row.at, entry));
            if entry.outcome == Outcome::Done {
                gist.last_done = gist.last_done.max(Some(row.at));
            }
        }
        self.rows += 1;
        let StoredRow { id, at, entry, message, remark, answer, is_retracted } = &row;
        serde_json::to_writer(&mut self.file, &(id, at.timestamp(), entry, message, remark, answer, is_retracted))?;
        if entry.is_some_and(|entry| entry.outcome.is_notification()) {
            if self.last_told.last().is_some_and(|last| last.at != row.at) {
                self.last_told.clear();
            }
            self.last_told.push(row);
        }
        self.file.write_all(b"\n")
    }

    /// Oldest first.
    pub fn into_rows(self) -> io::Result<impl Iterator<Item = io::Result<StoredRow>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(|line| {
            let (id, at, entry, message, remark, answer, is_retracted) = serde_json::from_str(&line?)?;
            let at = Instant::from_timestamp_secs(at).unwrap_or_default();
            Ok(StoredRow { id, at, entry, message, remark, answer, is_retracted })
        }))
    }
}
