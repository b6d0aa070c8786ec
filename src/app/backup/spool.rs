//! A backup's history, checked and set down in a file with no name until the store is ready for it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use crate::reminder::{Entry, Outcome, ReminderId};
use crate::zone::Instant;

pub struct Spool {
    file: BufWriter<File>,
    pub rows: usize,
    /// For each reminder that it names, what version 1 leaves to be read from the history.
    pub gists: HashMap<ReminderId, Gist>,
    /// The notifications of the last tick.
    pub last_told: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
pub struct Gist {
    /// The latest row that is no nag.
    pub latest: Option<Entry>,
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

    pub fn push(&mut self, entry: Entry) -> io::Result<()> {
        let gist = self.gists.entry(entry.id).or_default();
        gist.latest = Some(entry).filter(|entry| entry.outcome != Outcome::Nagged).or(gist.latest);
        gist.last_done = gist.last_done.max((entry.outcome == Outcome::Done).then_some(entry.at));
        if entry.outcome.is_notification() {
            if self.last_told.last().is_some_and(|last| last.at != entry.at) {
                self.last_told.clear();
            }
            self.last_told.push(entry);
        }
        self.rows += 1;
        let times = [entry.due, Some(entry.at), entry.since, entry.until].map(|at| at.map(|at| at.timestamp()));
        serde_json::to_writer(&mut self.file, &(entry.id, entry.outcome, entry.missed, times))?;
        self.file.write_all(b"\n")
    }

    /// Oldest first.
    pub fn into_entries(self) -> io::Result<impl Iterator<Item = io::Result<Entry>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(|line| {
            let (id, outcome, missed, times): (_, _, _, [Option<i64>; 4]) = serde_json::from_str(&line?)?;
            let [due, at, since, until] = times.map(|seconds| seconds.and_then(Instant::from_timestamp_secs));
            Ok(Entry { id, outcome, due, at: at.unwrap_or_default(), missed, since, until })
        }))
    }
}
