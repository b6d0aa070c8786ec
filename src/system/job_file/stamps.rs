//! The times that a job keeps in its file.

use std::fs::File;
use std::ops::Range;

use super::{FAILURE, JobFile, STAMP_BYTES, read, write};
use crate::zone::Instant;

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
    RetryAt,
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

fn read_stamp(file: &File, stamp: Stamp) -> Option<(Instant, u32)> {
    let text = read(file, stamp.place())?;
    let (at, process) = text.trim_end().split_once(' ')?;
    Some((Instant::from_timestamp_secs(at.parse().ok()?)?, process.parse().ok()?))
}

impl JobFile {
    pub fn stamp(&self, stamp: Stamp) -> Option<Instant> {
        self.stamp_and_writer(stamp).map(|(at, _)| at)
    }

    pub(super) fn stamp_and_writer(&self, stamp: Stamp) -> Option<(Instant, u32)> {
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
        for stamp in stamps {
            let _ = self.rewrite(stamp.place(), "");
        }
    }

    pub(super) fn set_stamp_for(&self, process: u32, stamp: Stamp, at: Instant) {
        let _ = self.create().and_then(|_| self.rewrite(stamp.place(), &format!("{} {process}", at.timestamp())));
    }
}
