//! The daily copies of the database, in a folder beside it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use chrono::{Datelike, NaiveDate};

use super::Store;
use super::open::create;

const DAYS_KEPT: usize = 7;
const WEEKS_KEPT: usize = 4;

pub(crate) struct Copies {
    db: PathBuf,
    pub folder: PathBuf,
}

#[derive(Clone, Debug)]
pub(crate) struct DailyCopy {
    pub day: NaiveDate,
    pub path: PathBuf,
}

impl Copies {
    pub(crate) fn of(db: &Path) -> Self {
        Self { db: db.to_owned(), folder: db.with_added_extension("copies") }
    }

    fn path_of(&self, day: NaiveDate) -> PathBuf {
        self.folder.join(format!("{day}.db"))
    }

    /// Returns the copies, newest first. Those dated after today, by a clock that ran ahead, come last.
    pub(crate) fn all(&self, today: NaiveDate) -> Vec<DailyCopy> {
        let Ok(entries) = fs::read_dir(&self.folder) else { return Vec::new() };
        let mut all = Vec::new();
        for entry in entries.flatten() {
            if let Some(name) = entry.file_name().to_str()
                && let Some(stem) = name.strip_suffix(".db")
                && let Ok(day) = stem.parse()
            {
                all.push(DailyCopy { day, path: entry.path() });
            }
        }
        all.sort_by_key(|copy| std::cmp::Reverse((copy.day <= today, copy.day)));
        all
    }

    /// Whether today has no copy, and the database has changed since the newest. Each copy is given the modification
    /// time of its original, so that the two can be compared.
    pub(crate) fn is_one_wanted(&self, today: NaiveDate) -> bool {
        if self.path_of(today).exists() {
            return false;
        }
        match self.all(today).first() {
            Some(newest) => modified_at(&newest.path) != modified_at(&self.db),
            None => true,
        }
    }

    /// Keeps the newest `DAYS_KEPT` copies, and one for each of `WEEKS_KEPT` weeks before those.
    ///
    /// Of each week it keeps the oldest copy. That one stays the same from day to day, so it lives to be weeks old.
    fn thin_out(&self, today: NaiveDate) -> Result<()> {
        let all = self.all(today);
        let older = all.get(DAYS_KEPT..).unwrap_or_default();
        let weeks = older.chunk_by(|one, next| one.day.iso_week() == next.day.iso_week());
        let kept: Vec<NaiveDate> = weeks.take(WEEKS_KEPT).map(|week| week[week.len() - 1].day).collect();
        for copy in older {
            if !kept.contains(&copy.day) {
                fs::remove_file(&copy.path)?;
            }
        }
        Ok(())
    }
}

impl Store {
    /// Makes today's copy, and removes old ones. SQLite reads every page for it, so a damaged database never takes the
    /// place of a good copy.
    pub(crate) fn copy_into(&self, copies: &Copies, today: NaiveDate) -> Result<()> {
        let path = copies.path_of(today);
        let partial = copies.folder.join("partial");
        if let Err(error) = self.copy_through(&copies.db, &partial, &path) {
            let _ = fs::remove_file(&partial);
            return Err(error.context(format!("cannot write {}", path.display())));
        }
        copies.thin_out(today)
    }

    /// Writes the database to `partial`, and renames that to `copy` once it is on the disk.
    fn copy_through(&self, original: &Path, partial: &Path, copy: &Path) -> Result<()> {
        let modified = fs::metadata(original)?.modified()?;
        create(partial)?;
        let file = File::create(partial)?;
        self.db.execute("VACUUM INTO CAST(?1 AS TEXT)", [partial.as_os_str().as_encoded_bytes()])?;
        file.set_modified(modified)?;
        file.sync_all()?;
        Ok(fs::rename(partial, copy)?)
    }
}

fn modified_at(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
