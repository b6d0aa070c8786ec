//! The small file beside the database that each job has, for what must be known without the database. Its modification
//! time is the job's last run, its text is the last failure and a few stamps, and it is also the job's lock.
//!
//! Each part has a fixed place and is overwritten there, so it can be written on a full disk. Where even that fails, as
//! on a read-only mount, the failure goes to a private *spare* file in the temporary folder.

mod failure;
mod heartbeat;
mod lock;
mod stamps;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::OFlags;

pub use failure::{Failure, Trouble};
pub use lock::Lock;
pub use stamps::Stamp;

use crate::base::text::fingerprint;

/// The bytes of the file that hold the last failure. The stamps follow them.
const FAILURE: Range<usize> = 0..2048;
const STAMP_BYTES: usize = 64;
const SIZE: usize = FAILURE.end + 16 * STAMP_BYTES;

#[derive(Clone)]
pub struct JobFile {
    lock: PathBuf,
    spare: PathBuf,
}

/// What opening a file does if there is none.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfMissing {
    Create,
    Fail,
}

/// Opens a file, and refuses any but a regular one. It never blocks, as opening a FIFO otherwise would.
fn open(path: &Path, options: &mut OpenOptions, flags: OFlags) -> io::Result<File> {
    let file = options.read(true).mode(0o600).custom_flags((flags | OFlags::NONBLOCK).bits() as i32).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file; remove it")) }
}

fn read(file: &File, place: Range<usize>) -> Option<String> {
    let mut bytes = vec![0; place.len()];
    file.read_exact_at(&mut bytes, place.start as u64).ok()?;
    String::from_utf8(bytes).ok()
}

fn write(file: &File, place: Range<usize>, text: &str) -> io::Result<()> {
    let mut padded = text.as_bytes().to_vec();
    padded.resize(place.len(), b' ');
    file.write_all_at(&padded, place.start as u64)
}

impl JobFile {
    pub fn new(db: &Path, temporary: &Path) -> Self {
        // Every name for one database must lead to one lock.
        let real_db = if db.is_symlink() { fs::canonicalize(db).unwrap_or(db.into()) } else { db.into() };
        let mut lock = real_db.into_os_string();
        lock.push(".lock");
        let user = rustix::process::geteuid().as_raw();
        let spare = format!("nudj-{user}-{}.failure", fingerprint(lock.as_encoded_bytes()));
        Self { lock: lock.into(), spare: temporary.join(spare) }
    }

    /// The job file of `nudj sync`. Its time is that of the last sync that went well.
    pub fn of_sync(&self) -> Self {
        self.beside("sync")
    }

    /// The file that says for how long the ntfy server is to be left alone.
    pub fn of_the_phone(&self) -> Self {
        self.beside("phone")
    }

    /// A second lock, for the one process that may wait for this job's lock.
    pub fn of_the_next(&self) -> Self {
        self.beside("next")
    }

    /// Another job's file: `reminders.db.lock` and `sync` give `reminders.db.sync.lock`.
    fn beside(&self, name: &str) -> Self {
        let other = |path: &Path| path.with_extension(name).with_added_extension(path.extension().unwrap_or_default());
        Self { lock: other(&self.lock), spare: other(&self.spare) }
    }

    fn open_to_read(&self) -> io::Result<File> {
        open(&self.lock, &mut OpenOptions::new(), OFlags::empty())
    }

    /// Opens the file for writing, and makes it if need be. It is filled to its full size at once, so that later writes
    /// need no new space. That must not look like a run, so a new file is dated at the epoch and an old one keeps its
    /// time.
    fn create(&self) -> io::Result<File> {
        let file = open(&self.lock, OpenOptions::new().write(true).create(true), OFlags::empty())?;
        let found = file.metadata()?;
        if found.len() < SIZE as u64 && write(&file, found.len() as usize..SIZE, "").is_ok() {
            file.set_modified(if found.len() == 0 { SystemTime::UNIX_EPOCH } else { found.modified()? })?;
        }
        Ok(file)
    }

    /// Opens the spare file only if it is this user's own, since anyone can write to its folder.
    fn open_spare(&self, if_missing: IfMissing) -> io::Result<File> {
        let create = if_missing == IfMissing::Create;
        let file = open(&self.spare, OpenOptions::new().write(true).create(create), OFlags::NOFOLLOW)?;
        let meta = file.metadata()?;
        let is_own = meta.nlink() == 1 && meta.uid() == rustix::process::geteuid().as_raw();
        if is_own { Ok(file) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    fn write_spare(&self, place: Range<usize>, text: &str) -> io::Result<()> {
        write(&self.open_spare(IfMissing::Create)?, place, text)
    }

    /// Replaces one part and keeps the file's time. It creates no file, since there may be no database beside it.
    fn rewrite(&self, place: Range<usize>, text: &str) -> io::Result<()> {
        let file = open(&self.lock, OpenOptions::new().write(true), OFlags::empty())?;
        let last_tick = file.metadata()?.modified()?;
        write(&file, place, text)?;
        file.set_modified(last_tick)
    }
}
