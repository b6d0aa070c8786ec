//! The daily copies of the database, in a folder beside it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{Datelike, NaiveDate};

use super::Store;
use super::open::create;

const DAYS_KEPT: usize = 7;
const WEEKS_KEPT: usize = 4;

pub struct Copies {
    db: PathBuf,
    pub folder: PathBuf,
}

#[derive(Clone, Debug)]
pub struct DailyCopy {
    pub day: NaiveDate,
    pub path: PathBuf,
}

impl Copies {
    pub fn of(db: &Path) -> Self {
        Self { db: db.to_owned(), folder: db.with_added_extension("copies") }
    }

    fn path_of(&self, day: NaiveDate) -> PathBuf {
        self.folder.join(format!("{day}.db"))
    }

    /// The newest first. Those that were made under a clock that ran ahead come last.
    pub fn all(&self, today: NaiveDate) -> Vec<DailyCopy> {
        let mut all = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let day = entry.file_name().to_str().and_then(|name| name.strip_suffix(".db")?.parse().ok());
            all.extend(day.map(|day| DailyCopy { day, path: entry.path() }));
        }
        all.sort_by_key(|copy| std::cmp::Reverse((copy.day <= today, copy.day)));
        all
    }

    /// Whether today has none, and the database has changed since the newest. A copy has the time of its original.
    pub fn is_one_wanted(&self, today: NaiveDate) -> bool {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        !self.path_of(today).exists()
            && self.all(today).first().is_none_or(|newest| modified(&newest.path) != modified(&self.db))
    }

    /// Keeps the newest of a few days, and one for each of a few weeks before those.
    fn thin_out(&self, today: NaiveDate) -> Result<()> {
        let mut kept = Vec::new();
        // The first copy of a week stays while that week is among the latest, so that they really get old.
        let older: Vec<DailyCopy> = self.all(today).into_iter().skip(DAYS_KEPT).collect();
        for week in older.chunk_by(|one, next| one.day.iso_week() == next.day.iso_week()).take(WEEKS_KEPT) {
            kept.extend(week.last().map(|first| first.day));
        }
        for copy in older.iter().filter(|copy| !kept.contains(&copy.day)) {
            fs::remove_file(&copy.path)?;
        }
        Ok(())
    }
}

impl Store {
    /// SQLite reads every page for it, so a damaged database never takes the place of a good copy.
    pub fn copy_into(&self, copies: &Copies, today: NaiveDate) -> Result<()> {
        let (path, partial) = (copies.path_of(today), copies.folder.join("partial"));
        let write = || -> Result<()> {
            let modified = fs::metadata(&copies.db)?.modified()?;
            create(&partial)?;
            let file = File::create(&partial)?;
            self.db.execute("VACUUM INTO CAST(?1 AS TEXT)", [partial.as_os_str().as_encoded_bytes()])?;
            file.set_modified(modified)?;
            file.sync_all()?;
            Ok(fs::rename(&partial, &path)?)
        };
        let cannot_write = || format!("cannot write {}", path.display());
        write().inspect_err(|_| drop(fs::remove_file(&partial))).with_context(cannot_write)?;
        copies.thin_out(today)
    }
}
