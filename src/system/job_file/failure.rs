//! The last failure of a job, so that each is reported once and `list` can mention it.

use std::fs::{self, File};

use serde::{Deserialize, Serialize};

use super::{FAILURE, IfMissing, JobFile, read};
use crate::zone::Instant;

/// The room that is left for the line before the cause.
const HEADING_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub since: Instant,
    pub trouble: Trouble,
    pub cause: String,
}

impl Failure {
    /// Whether this is one of its causes, but for its numbers.
    pub fn includes(&self, cause: &str) -> bool {
        without_digits(&self.cause).contains(&without_digits(cause))
    }
}

/// The kinds of failure, from the mildest to the worst.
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

impl JobFile {
    /// The spare file is read first, since it is written only when the job file cannot be.
    pub fn failure(&self) -> Option<Failure> {
        for file in [self.open_spare(IfMissing::Fail), self.open_to_read()] {
            if let Ok(file) = file
                && let Some(failure) = read_failure(&file)
            {
                return Some(failure);
            }
        }
        None
    }

    /// Stores a failure, and returns whether it is new. Causes that differ only in their numbers count as the same,
    /// since a number in one tends to change at each try.
    pub fn record_failure(&self, cause: &str, trouble: Trouble, now: Instant) -> bool {
        let cause = cause[..cause.floor_char_boundary(FAILURE.len() - HEADING_BYTES)].trim_end();
        let since = match self.failure() {
            Some(known) if without_digits(&known.cause) == without_digits(cause) => return false,
            Some(known) if known.trouble == trouble => known.since.min(now),
            _ => now,
        };
        let text = format!("{} {trouble}\n{cause}", since.timestamp());
        if self.rewrite(FAILURE, &text).is_ok() {
            let _ = fs::remove_file(&self.spare);
        } else {
            let _ = self.write_spare(FAILURE, &text);
        }
        true
    }

    pub fn clear_failure(&self) {
        let _ = fs::remove_file(&self.spare);
        let _ = self.rewrite(FAILURE, "");
    }
}

/// The text is a heading like `1799999940 channel`, and then the cause on the next line.
fn read_failure(file: &File) -> Option<Failure> {
    let text = read(file, FAILURE)?;
    let (heading, cause) = text.split_once('\n')?;
    let (since, trouble) = heading.split_once(' ')?;
    let since = Instant::from_timestamp_secs(since.parse().ok()?)?;
    Some(Failure { since, trouble: trouble.parse().ok()?, cause: cause.trim_end().to_owned() })
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}
