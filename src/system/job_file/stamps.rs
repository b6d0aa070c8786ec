//! The times that a job keeps in its file.

use std::fs::File;
use std::ops::Range;

use super::{FAILURE, IfMissing, JobFile, STAMP_BYTES, read};
use crate::zone::Instant;

/// This stands for the process of a stamp where that is unknown or of no interest.
pub(super) const NO_PROCESS: u32 = 0;

/// The times that the file keeps, each with the process that wrote it. The order gives each its place in the file, so
/// it must not change.
#[derive(Clone, Copy, Debug)]
pub enum Stamp {
    /// A scheduler ran `tick --linger`.
    Lingered,
    Installed,
    /// The holder of the lock got on with its work.
    Progress,
    /// `list` has mentioned that there is no desktop. The time is when that failure began.
    NoDesktopMentioned,
    /// An alarm was sent through the channels, to say that reminders are not being shown.
    AlarmSent,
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

fn stamp_text(at: Instant, process: u32) -> String {
    format!("{} {process}", at.timestamp())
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

    /// Writes a stamp, and ignores any error, since no reminder depends on one.
    pub fn set_stamp(&self, stamp: Stamp, at: Instant) {
        self.set_stamp_for(std::process::id(), stamp, at);
    }

    /// Writes a stamp, and returns whether that worked. Work that a stamp keeps from being repeated should be left
    /// undone if it did not, or it would be done each minute.
    pub fn try_stamp(&self, stamp: Stamp, at: Instant) -> bool {
        self.set_stamp(stamp, at);
        self.stamp(stamp) == Some(at)
    }

    /// When the last alarm was sent. That may have been about the loss of this file's folder, so the spare file counts
    /// too.
    pub fn alarm_sent_at(&self) -> Option<Instant> {
        if let Ok(spare) = self.open_spare(IfMissing::Fail)
            && let Some((at, _)) = read_stamp(&spare, Stamp::AlarmSent)
        {
            return Some(at);
        }
        self.stamp(Stamp::AlarmSent)
    }

    /// Returns whether the time could be written, to this file or else to the spare one. A spare file that exists is
    /// read first, so it always gets the time too.
    pub fn set_alarm_sent_at(&self, at: Instant) -> bool {
        if self.try_stamp(Stamp::AlarmSent, at) && self.open_spare(IfMissing::Fail).is_err() {
            return true;
        }
        self.write_spare(Stamp::AlarmSent.place(), &stamp_text(at, NO_PROCESS)).is_ok()
    }

    pub fn clear_stamps(&self, stamps: &[Stamp]) {
        for stamp in stamps {
            let _ = self.rewrite(stamp.place(), "");
        }
    }

    pub(super) fn set_stamp_for(&self, process: u32, stamp: Stamp, at: Instant) {
        if self.create().is_ok() {
            let _ = self.rewrite(stamp.place(), &stamp_text(at, process));
        }
    }
}
