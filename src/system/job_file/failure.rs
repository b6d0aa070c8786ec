//! The last failure of a job, so that each is reported once and `list` can mention it.

use std::fs;

use serde::{Deserialize, Serialize};

use super::{FAILURE, JobFile, read, write};
use crate::zone::Instant;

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

impl JobFile {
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
