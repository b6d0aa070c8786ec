//! The lock that lets one process at a time do a job.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant as Stopwatch};

use anyhow::{Context, Result};
use chrono::TimeDelta;

use super::stamps::NO_PROCESS;
use super::{JobFile, Stamp};
use crate::base::problem::{Problem, fail};
use crate::zone::Instant;

/// A holder that shows no progress for this long is stuck. No single send takes as long.
const STUCK_AFTER: TimeDelta = TimeDelta::minutes(3);

const BETWEEN_TRIES: Duration = Duration::from_millis(20);

/// The lock is held until this is dropped.
pub struct Lock {
    job_file: JobFile,
    _file: File,
    taken_at: Instant,
    since_taken: Stopwatch,
}

impl Lock {
    /// Tells other ticks that this one is not stuck.
    pub fn show_progress(&self) {
        self.job_file.set_stamp(Stamp::Progress, self.taken_at + self.since_taken.elapsed());
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.job_file.clear_stamps(&[Stamp::Progress]);
    }
}

impl JobFile {
    fn try_lock_file(&self) -> Result<Option<File>> {
        let cause = || format!("cannot lock {}", self.lock.display());
        // A file that cannot be written, as on a read-only mount, can still be locked.
        let file = self.create().or_else(|error| self.open_to_read().map_err(|_| error)).with_context(cause)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cause),
        }
    }

    /// Takes the lock, or returns `None` if another process has it.
    pub fn try_lock(&self, now: Instant) -> Result<Option<Lock>> {
        let Some(file) = self.try_lock_file()? else { return Ok(None) };
        let lock = Lock { job_file: self.clone(), _file: file, taken_at: now, since_taken: Stopwatch::now() };
        lock.show_progress();
        Ok(Some(lock))
    }

    /// Tries to take the lock for as long as `goes_on`, given the time waited so far, returns true.
    pub fn lock_while(&self, now: Instant, mut goes_on: impl FnMut(Duration) -> Result<bool>) -> Result<Option<Lock>> {
        let began = Stopwatch::now();
        loop {
            if let Some(lock) = self.try_lock(now + began.elapsed())? {
                return Ok(Some(lock));
            }
            if !goes_on(began.elapsed())? {
                return Ok(None);
            }
            std::thread::sleep(BETWEEN_TRIES);
        }
    }

    /// Waits for a tick that is sending, but not for one that is stuck.
    pub fn wait_for_lock(&self, now: Instant) -> Result<Lock> {
        let lock = self.lock_while(now, |waited| match self.stuck_holder(now + waited) {
            Some(problem) => Err(problem.into()),
            None => Ok(true),
        });
        lock?.context("the wait for the lock was given up")
    }

    /// What is wrong, if the lock is held by a process that has made no progress for minutes.
    pub fn stuck_holder(&self, now: Instant) -> Option<Problem> {
        let is_held = self.lock.exists() && matches!(self.try_lock_file(), Ok(None));
        if !is_held {
            return None;
        }
        match self.stamp_and_writer(Stamp::Progress) {
            Some((at, process)) if at <= now + STUCK_AFTER && may_be_alive(process) => {
                if now - at >= STUCK_AFTER {
                    Some(self.stuck_problem(process))
                } else {
                    None
                }
            }
            // The holder is not a tick, or the clock has been set back, so the time is counted from now.
            _ => {
                self.set_stamp_for(NO_PROCESS, Stamp::Progress, now);
                None
            }
        }
    }

    fn stuck_problem(&self, process: u32) -> Problem {
        let cause = format!("the lock {} is held by a stuck process, so nothing is being shown", self.lock.display());
        let hint = match process {
            NO_PROCESS => "find that process with `fuser`, and end it".into(),
            process => format!("end that tick with: kill -KILL {process}"),
        };
        fail(cause).hint(hint)
    }
}

fn may_be_alive(process: u32) -> bool {
    process == NO_PROCESS || Path::new(&format!("/proc/{process}")).exists()
}
