//! When a job last ran, which is the modification time of its file.

use std::fs;
use std::time::SystemTime;

use chrono::{SubsecRound, TimeDelta};

use super::{JobFile, Stamp};
use crate::zone::Instant;

/// A scheduler that runs each minute has stopped if it has been quiet for this long.
const STALE_AFTER: TimeDelta = TimeDelta::minutes(10);

impl JobFile {
    /// Records that a tick ran. An error is ignored, since it must not keep reminders from being shown.
    pub fn beat(&self, now: Instant) {
        if let Ok(file) = self.create() {
            let _ = file.set_modified(now.into());
        }
    }

    pub fn last_tick(&self) -> Option<Instant> {
        let modified = fs::metadata(&self.lock).ok()?.modified().ok()?;
        // A new file is dated at the epoch, to say that no tick has run.
        if modified == SystemTime::UNIX_EPOCH { None } else { Some(Instant::from(modified).trunc_subsecs(0)) }
    }

    /// Whether a scheduler should have run a tick by now, and has not.
    pub fn is_stale(&self, now: Instant) -> bool {
        self.last_tick().max(self.stamp(Stamp::Installed)).is_none_or(|last| now - last > STALE_AFTER)
    }
}
