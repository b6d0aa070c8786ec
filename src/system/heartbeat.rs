//! The lock file beside the database. Its modification time is the last tick, and its text the last failure.
//!
//! The text is padded to a fixed size and overwritten in place, so a failure can be recorded on a full disk. Where even
//! that cannot be written, as on a read-only mount, it goes to a private file in the temporary folder.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{SubsecRound, TimeDelta};
use rustix::fs::OFlags;

use crate::base::text::fingerprint;
use crate::zone::Instant;

const SIZE: usize = 2048;

/// A scheduler that runs each minute has stopped if it has been quiet for this long.
const STALE_AFTER: TimeDelta = TimeDelta::minutes(10);

pub struct Heartbeat {
    lock: PathBuf,
    spare: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub since: Instant,
    pub cause: String,
}

impl Heartbeat {
    pub fn new(db: &Path, temporary: &Path) -> Self {
        // Every name for one database must lead to one lock.
        let mut lock =
            if db.is_symlink() { fs::canonicalize(db).unwrap_or(db.into()) } else { db.into() }.into_os_string();
        lock.push(".lock");
        let spare =
            format!("nudj-{}-{}.failure", rustix::process::geteuid().as_raw(), fingerprint(lock.as_encoded_bytes()));
        Self { lock: lock.into(), spare: temporary.join(spare) }
    }

    fn open(&self) -> io::Result<File> {
        OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(&self.lock)
    }

    /// Opens the spare file only if it is this user's own, since anyone can write to its folder.
    fn open_spare(&self, create: bool) -> io::Result<File> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
        let file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(create)
            .mode(0o600)
            .custom_flags(flags)
            .open(&self.spare)?;
        let meta = file.metadata()?;
        let is_own = meta.is_file() && meta.nlink() == 1 && meta.uid() == rustix::process::geteuid().as_raw();
        if is_own { Ok(file) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Records that a tick ran. Failing to must not keep reminders from being shown.
    pub fn beat(&self, now: Instant) {
        if let Ok(file) = self.open() {
            if file.metadata().is_ok_and(|meta| meta.len() == 0) {
                let _ = write(&file, "");
            }
            let _ = file.set_modified(now.into());
        }
    }

    pub fn last_tick(&self) -> Option<Instant> {
        Some(Instant::from(fs::metadata(&self.lock).ok()?.modified().ok()?).trunc_subsecs(0))
    }

    pub fn is_stale(&self, now: Instant) -> bool {
        self.last_tick().is_none_or(|last| now - last > STALE_AFTER)
    }

    /// The lock, held until the file is dropped, or `None` if another tick has it.
    pub fn try_lock(&self) -> Result<Option<File>> {
        let cause = || format!("cannot lock {}", self.lock.display());
        let file = self.open().or_else(|error| File::open(&self.lock).map_err(|_| error)).with_context(cause)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cause),
        }
    }

    pub fn failure(&self) -> Option<Failure> {
        [self.open_spare(false), File::open(&self.lock)].into_iter().flatten().find_map(|file| {
            let mut text = String::with_capacity(SIZE);
            file.take(SIZE as u64).read_to_string(&mut text).ok()?;
            let (since, cause) = text.split_once('\n')?;
            Some(Failure {
                since: Instant::from_timestamp_secs(since.parse().ok()?)?,
                cause: cause.trim_end().to_owned(),
            })
        })
    }

    /// Keeps a failure, and says whether it is new. Numbers are left out of the comparison, as they tend to count.
    pub fn record_failure(&self, cause: &str, now: Instant) -> bool {
        let cause = cause[..cause.floor_char_boundary(SIZE - 32)].trim_end();
        let words = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        if self.failure().is_some_and(|known| words(&known.cause) == words(cause)) {
            return false;
        }
        let text = format!("{}\n{cause}", now.timestamp());
        match self.rewrite(&text) {
            Ok(()) => drop(fs::remove_file(&self.spare)),
            Err(_) => drop(self.open_spare(true).and_then(|file| write(&file, &text))),
        }
        true
    }

    pub fn clear_failure(&self) {
        let _ = fs::remove_file(&self.spare);
        let _ = self.rewrite("");
    }

    /// Replaces the lock file's text and keeps its time. It creates no file, since there may be no database beside it.
    fn rewrite(&self, text: &str) -> io::Result<()> {
        let file = OpenOptions::new().write(true).open(&self.lock)?;
        let last_tick = file.metadata()?.modified()?;
        write(&file, text).and_then(|()| file.set_modified(last_tick))
    }
}

fn write(file: &File, text: &str) -> io::Result<()> {
    let mut padded = text.as_bytes().to_vec();
    padded.resize(SIZE, b' ');
    file.write_all_at(&padded, 0)
}
