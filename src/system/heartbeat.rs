//! The lock file beside the database. Its modification time is the last tick, and its text is the last failure and a
//! few stamps.
//!
//! Each part has a fixed place and is overwritten there, so it can be written on a full disk. Where even that fails, as
//! on a read-only mount, the failure goes to a private file in the temporary folder.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant as Stopwatch, SystemTime};

use anyhow::{Context, Result};
use chrono::{SubsecRound, TimeDelta};
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::base::problem::{Problem, fail};
use crate::base::text::fingerprint;
use crate::zone::Instant;

const FAILURE: Range<usize> = 0..2048;
const STAMP_BYTES: usize = 64;
const SIZE: usize = FAILURE.end + 16 * STAMP_BYTES;

/// A scheduler that runs each minute has stopped if it has been quiet for this long.
const STALE_AFTER: TimeDelta = TimeDelta::minutes(10);

/// Longer than any one send can take.
const STUCK_AFTER: TimeDelta = TimeDelta::minutes(3);

#[derive(Clone)]
pub struct Heartbeat {
    lock: PathBuf,
    spare: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub since: Instant,
    pub trouble: Trouble,
    pub cause: String,
}

/// The kinds of failure, from the most particular.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    NoDesktop,
    /// A channel refused. Only a delivery shows that this is over.
    Channel,
    Other,
    /// The tick could not get as far as sending.
    Fatal,
}

serde_plain::derive_display_from_serialize!(Trouble);
serde_plain::derive_fromstr_from_deserialize!(Trouble);

/// The times that the file keeps, each with the process that wrote it.
#[derive(Clone, Copy, Debug)]
pub enum Stamp {
    /// A scheduler ran `tick --linger`.
    Lingered,
    Installed,
    /// The holder of the lock got on with its work.
    Progress,
    /// The start of the last failure for want of a desktop that `list` has mentioned.
    NoDesktopMentioned,
    /// The user was told, through the channels, of what stops reminders.
    AlarmTold,
    /// The server has asked for no sync before this.
    RestsUntil,
    LastFailed,
    /// A notification server could not be started.
    ServerTried,
    SummaryTried,
    /// A channel had its last summary, or was found to need none.
    SummaryOnDesktop,
    SummaryOnStdout,
    SummaryByCommand,
    CopyTried,
    LoginRefused,
    /// The scheduled job has printed the last failure.
    FailureLogged,
    SummaryByNtfy,
}

impl Stamp {
    fn place(self) -> Range<usize> {
        let start = FAILURE.end + self as usize * STAMP_BYTES;
        start..start + STAMP_BYTES
    }
}

/// Held until it is dropped.
pub struct Lock {
    heartbeat: Heartbeat,
    _file: File,
    taken: (Instant, Stopwatch),
}

impl Lock {
    /// Tells other ticks that this one is not stuck.
    pub fn show_progress(&self) {
        let (at, stopwatch) = self.taken;
        self.heartbeat.set_stamp(Stamp::Progress, at + stopwatch.elapsed());
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.heartbeat.clear_stamps(&[Stamp::Progress]);
    }
}

/// Opens only a regular file, and never waits, as it would for a FIFO.
fn open(path: &Path, options: &mut OpenOptions, flags: OFlags) -> io::Result<File> {
    let file = options.read(true).mode(0o600).custom_flags((flags | OFlags::NONBLOCK).bits() as i32).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file; remove it")) }
}

fn read(file: &File, place: Range<usize>) -> Option<String> {
    let mut bytes = vec![0; place.len()];
    file.read_exact_at(&mut bytes, place.start as u64).ok()?;
    String::from_utf8(bytes).ok()
}

fn read_stamp(file: &File, stamp: Stamp) -> Option<(Instant, u32)> {
    let text = read(file, stamp.place())?;
    let (at, process) = text.trim_end().split_once(' ')?;
    Some((Instant::from_timestamp_secs(at.parse().ok()?)?, process.parse().ok()?))
}

fn write(file: &File, place: Range<usize>, text: &str) -> io::Result<()> {
    let mut padded = text.as_bytes().to_vec();
    padded.resize(place.len(), b' ');
    file.write_all_at(&padded, place.start as u64)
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

    /// The file of syncs, whose time is that of the last one that went well.
    pub fn of_sync(&self) -> Self {
        self.beside("sync")
    }

    /// The file that says for how long the ntfy server is to be left alone.
    pub fn of_the_phone(&self) -> Self {
        self.beside("phone")
    }

    /// A lock for the one process that waits for this one's.
    pub fn of_the_next(&self) -> Self {
        self.beside("next")
    }

    fn beside(&self, name: &str) -> Self {
        let other = |path: &Path| path.with_extension(name).with_added_extension(path.extension().unwrap_or_default());
        Self { lock: other(&self.lock), spare: other(&self.spare) }
    }

    fn open_to_read(&self) -> io::Result<File> {
        open(&self.lock, &mut OpenOptions::new(), OFlags::empty())
    }

    /// A new file has room for every part, and says that no tick has run.
    fn create(&self) -> io::Result<File> {
        let file = open(&self.lock, OpenOptions::new().write(true).create(true), OFlags::empty())?;
        let found = file.metadata()?;
        if found.len() < SIZE as u64 && write(&file, found.len() as usize..SIZE, "").is_ok() {
            file.set_modified(if found.len() == 0 { SystemTime::UNIX_EPOCH } else { found.modified()? })?;
        }
        Ok(file)
    }

    /// Opens the spare file only if it is this user's own, since anyone can write to its folder.
    fn open_spare(&self, create: bool) -> io::Result<File> {
        let file = open(&self.spare, OpenOptions::new().write(true).create(create), OFlags::NOFOLLOW)?;
        let meta = file.metadata()?;
        let is_own = meta.nlink() == 1 && meta.uid() == rustix::process::geteuid().as_raw();
        if is_own { Ok(file) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Replaces one part and keeps the file's time. It creates no file, since there may be no database beside it.
    fn rewrite(&self, place: Range<usize>, text: &str) -> io::Result<()> {
        let file = open(&self.lock, OpenOptions::new().write(true), OFlags::empty())?;
        let last_tick = file.metadata()?.modified()?;
        write(&file, place, text).and_then(|()| file.set_modified(last_tick))
    }

    /// Records that a tick ran. Failing to must not keep reminders from being shown.
    pub fn beat(&self, now: Instant) {
        let _ = self.create().and_then(|file| file.set_modified(now.into()));
    }

    pub fn last_tick(&self) -> Option<Instant> {
        let modified = fs::metadata(&self.lock).ok()?.modified().ok()?;
        (modified != SystemTime::UNIX_EPOCH).then(|| Instant::from(modified).trunc_subsecs(0))
    }

    /// Whether a scheduler should have run a tick by now, and has not.
    pub fn is_stale(&self, now: Instant) -> bool {
        self.last_tick().max(self.stamp(Stamp::Installed)).is_none_or(|last| now - last > STALE_AFTER)
    }

    pub fn stamp(&self, stamp: Stamp) -> Option<Instant> {
        self.stamp_and_writer(stamp).map(|(at, _)| at)
    }

    fn stamp_and_writer(&self, stamp: Stamp) -> Option<(Instant, u32)> {
        read_stamp(&self.open_to_read().ok()?, stamp)
    }

    /// A stamp is only a help, so one that cannot be written is passed over.
    pub fn set_stamp(&self, stamp: Stamp, at: Instant) {
        self.set_stamp_for(std::process::id(), stamp, at);
    }

    /// Says whether it could be written. What is done only once for each stamp would otherwise be done each minute.
    pub fn try_stamp(&self, stamp: Stamp, at: Instant) -> bool {
        self.set_stamp(stamp, at);
        self.stamp(stamp) == Some(at)
    }

    /// When the user was last told of what stops reminders. That may be the loss of this file's folder.
    pub fn alarm_told(&self) -> Option<Instant> {
        let spare = self.open_spare(false).ok().and_then(|file| read_stamp(&file, Stamp::AlarmTold));
        spare.map(|(at, _)| at).or_else(|| self.stamp(Stamp::AlarmTold))
    }

    /// Says whether it could be written.
    pub fn set_alarm_told(&self, at: Instant) -> bool {
        let text = format!("{} 0", at.timestamp());
        self.try_stamp(Stamp::AlarmTold, at)
            || self.open_spare(true).and_then(|file| write(&file, Stamp::AlarmTold.place(), &text)).is_ok()
    }

    pub fn clear_stamps(&self, stamps: &[Stamp]) {
        stamps.iter().for_each(|stamp| drop(self.rewrite(stamp.place(), "")));
    }

    fn set_stamp_for(&self, process: u32, stamp: Stamp, at: Instant) {
        let _ = self.create().and_then(|_| self.rewrite(stamp.place(), &format!("{} {process}", at.timestamp())));
    }

    fn try_lock_file(&self) -> Result<Option<File>> {
        let cause = || format!("cannot lock {}", self.lock.display());
        let file = self.create().or_else(|error| self.open_to_read().map_err(|_| error)).with_context(cause)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cause),
        }
    }

    /// `None` if another process has it.
    pub fn try_lock(&self, now: Instant) -> Result<Option<Lock>> {
        let lock =
            self.try_lock_file()?.map(|_file| Lock { heartbeat: self.clone(), _file, taken: (now, Stopwatch::now()) });
        lock.iter().for_each(Lock::show_progress);
        Ok(lock)
    }

    /// Waits for a tick that is sending, but not for one that is stuck.
    pub fn wait_for_lock(&self, now: Instant) -> Result<Lock> {
        let began = Stopwatch::now();
        loop {
            let now = now + began.elapsed();
            if let Some(lock) = self.try_lock(now)? {
                return Ok(lock);
            }
            if let Some(problem) = self.stuck_holder(now) {
                return Err(problem.into());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// What is wrong, if the lock is held by a process that has made no progress for minutes.
    pub fn stuck_holder(&self, now: Instant) -> Option<Problem> {
        self.lock.exists().then_some(())?;
        self.try_lock_file().ok()?.is_none().then_some(())?;
        let is_alive = |process: u32| process == 0 || Path::new(&format!("/proc/{process}")).exists();
        let stamp = self
            .stamp_and_writer(Stamp::Progress)
            .filter(|(at, process)| *at <= now + STUCK_AFTER && is_alive(*process));
        let Some((at, process)) = stamp else {
            // The holder is not a tick, or the clock has been set back: count from now.
            self.set_stamp_for(0, Stamp::Progress, now);
            return None;
        };
        let cause = format!("the lock {} is held by a stuck process, so nothing is being shown", self.lock.display());
        let hint = match process {
            0 => "find that process with `fuser`, and end it".into(),
            process => format!("end that tick with: kill -KILL {process}"),
        };
        (now - at >= STUCK_AFTER).then(|| fail(cause).hint(hint))
    }

    pub fn failure(&self) -> Option<Failure> {
        [self.open_spare(false), self.open_to_read()].into_iter().flatten().find_map(|file| {
            let text = read(&file, FAILURE)?;
            let (heading, cause) = text.split_once('\n')?;
            let (since, trouble) = heading.split_once(' ')?;
            let since = Instant::from_timestamp_secs(since.parse().ok()?)?;
            Some(Failure { since, trouble: trouble.parse().ok()?, cause: cause.trim_end().to_owned() })
        })
    }

    /// Keeps a failure, and says whether it is new. Numbers are left out of the comparison, as they tend to count.
    pub fn record_failure(&self, cause: &str, trouble: Trouble, now: Instant) -> bool {
        let cause = cause[..cause.floor_char_boundary(FAILURE.len() - 64)].trim_end();
        let words = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        let known = self.failure();
        if known.as_ref().is_some_and(|known| words(&known.cause) == words(cause)) {
            return false;
        }
        let since = known.filter(|known| known.trouble == trouble).map_or(now, |known| known.since.min(now));
        let text = format!("{} {trouble}\n{cause}", since.timestamp());
        match self.rewrite(FAILURE, &text) {
            Ok(()) => drop(fs::remove_file(&self.spare)),
            Err(_) => drop(self.open_spare(true).and_then(|file| write(&file, FAILURE, &text))),
        }
        true
    }

    pub fn clear_failure(&self) {
        let _ = fs::remove_file(&self.spare);
        let _ = self.rewrite(FAILURE, "");
    }
}
