//! When something that has failed is tried again. Every such wait is here.
//!
//! If a wait has longer to go than it could ever have been set for, it was begun under a wrong clock, and counts as
//! over.

use chrono::TimeDelta;

use super::job_file::{JobFile, Stamp};
use crate::zone::{DAY, Instant};

/// A channel waits 1, 2, 4 and 8 minutes, and from then on this long. So does a summary that could not be sent.
const LONGEST_BACK_OFF: TimeDelta = TimeDelta::minutes(15);

/// The wait after a 429 that names no time.
const AFTER_TOO_MANY_REQUESTS: TimeDelta = TimeDelta::minutes(15);

/// Nextcloud blocks an address that has had ten refusals in half an hour.
const AFTER_A_REFUSED_LOGIN: TimeDelta = TimeDelta::hours(1);

/// What a server's failure says of the next try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    AnyTime,
    /// The server has asked to be left alone for so many seconds.
    After(u32),
    /// It has had too many requests, and has not said for how long.
    Later,
    /// The login was refused. The user may try again at once, but the background waits.
    Seldom,
}

/// What a tick tries at most once in a while.
#[derive(Clone, Copy)]
pub enum Chore {
    /// Starting a notification server. Where there is no session, each try leaves three lines in the journal.
    StartTheServer,
    Summary,
    DailyCopy,
}

impl Retry {
    /// When the background may ask the server again, if not at once.
    pub fn not_before(self, now: Instant) -> Option<Instant> {
        match self {
            Self::AnyTime => None,
            Self::After(seconds) => Some(now + TimeDelta::seconds(seconds.into()).min(DAY)),
            Self::Later => Some(now + AFTER_TOO_MANY_REQUESTS),
            Self::Seldom => Some(now + AFTER_A_REFUSED_LOGIN),
        }
    }
}

/// Whether a time that [`Retry::not_before`] gave is still to come.
pub fn is_still_to_come(retry_at: Instant, now: Instant) -> bool {
    now < retry_at && retry_at <= now + DAY
}

/// When to retry a channel that has just failed. The wait doubles with each earlier failure.
pub fn channel_retry_at(earlier_failures: u32, now: Instant) -> Instant {
    now + TimeDelta::minutes(1 << earlier_failures.min(4)).min(LONGEST_BACK_OFF)
}

/// Whether a time that [`channel_retry_at`] gave has come.
pub fn is_channel_due(retry_at: Instant, now: Instant) -> bool {
    retry_at <= now || retry_at - now > LONGEST_BACK_OFF
}

impl JobFile {
    /// Whether a chore was tried so lately that it is left for a later tick.
    pub fn was_just_tried(&self, chore: Chore, now: Instant) -> bool {
        let (stamp, wait) = match chore {
            Chore::StartTheServer => (Stamp::ServerTried, TimeDelta::minutes(5)),
            Chore::Summary => (Stamp::SummaryTried, LONGEST_BACK_OFF),
            Chore::DailyCopy => (Stamp::CopyTried, TimeDelta::hours(1)),
        };
        self.stamp(stamp).is_some_and(|tried| (now - tried).abs() < wait)
    }

    /// Notes how long this job's server is to be left alone.
    pub fn back_off(&self, retry: Retry, now: Instant) {
        if retry == Retry::Seldom {
            self.set_stamp(Stamp::LoginRefused, now);
        } else if let Some(retry_at) = retry.not_before(now) {
            self.set_stamp(Stamp::RetryAt, retry_at);
        }
    }

    /// The time that the server has asked to be left alone until, if that is still to come.
    pub fn retry_at(&self, now: Instant) -> Option<Instant> {
        self.stamp(Stamp::RetryAt).filter(|retry_at| is_still_to_come(*retry_at, now))
    }

    pub fn was_login_just_refused(&self, now: Instant) -> bool {
        self.stamp(Stamp::LoginRefused).is_some_and(|at| at <= now && now < at + AFTER_A_REFUSED_LOGIN)
    }
}
