//! What an import has read from a calendar, contacts or Taskwarrior, before it is merged into the store.

use chrono::{NaiveDate, TimeDelta};
use serde::Serialize;

use crate::base::text::{one_line, shorten};
use crate::reminder::Details;
use crate::schedule::{Moment, Occurrence, Schedule};
use crate::zone::{Instant, Zone};

/// Why an item has no times to come, whatever the date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum NoTimes {
    Completed,
    Cancelled,
    Undated,
    Unreadable,
}

/// The draft of one reminder.
#[derive(Debug)]
pub struct Incoming {
    pub uid: String,
    pub nature: Nature,
    /// It names days and no time, so it rings at the user's usual one.
    pub is_all_day: bool,
    pub details: Details,
    pub timing: Result<(Schedule, Zone), NoTimes>,
    /// The time in its series that it takes the place of.
    pub replaces: Option<Instant>,
    /// What of it was not carried over, for the report.
    pub losses: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Another program's event, which nobody is expected to tick off.
    Event { length: TimeDelta },
    Task {
        /// The first occurrence that is not completed.
        open: Option<Occurrence>,
        /// The first alarm that is still to come, once that occurrence is overdue.
        alarm: Option<Instant>,
    },
    /// A reminder that nudj exported.
    Exported,
}

/// Everything that a source says under one UID.
#[derive(Debug, Default)]
pub struct ItemFamily {
    pub uid: String,
    /// How it has changed since nudj exported it, if nudj did.
    pub echo: Option<Echo>,
    /// Whether the series itself was read, and not only some changed instances of it.
    pub is_whole: bool,
    /// Its source has no alarms, so the warnings that the user has given the reminder are kept.
    pub keeps_warnings: bool,
    pub drafts: Vec<Incoming>,
    /// The instances to exclude from a stored series, because their replacements came without that series.
    pub dropped_instances: Vec<Instance>,
    pub problems: Vec<String>,
}

impl ItemFamily {
    /// About how many bytes of memory it takes.
    pub(super) fn weight(&self) -> usize {
        let mut bytes = self.drafts.len().saturating_sub(1) * 1000;
        for draft in &self.drafts {
            let dates = match &draft.timing {
                Ok((schedule, _)) => schedule.extra.len() + schedule.excluded.len() + schedule.excluded_days.len(),
                Err(_) => 0,
            };
            bytes += weight_of(&draft.details, dates) + draft.losses.iter().map(String::len).sum::<usize>();
        }
        bytes
    }
}

/// About how many bytes of memory some details and a number of dates take.
pub(super) fn weight_of(details: &Details, dates: usize) -> usize {
    const OVERHEAD: usize = 48;
    let mut bytes = details.message.len() + OVERHEAD + dates * OVERHEAD;
    for text in [&details.note, &details.url, &details.location].into_iter().flatten().chain(&details.tags) {
        bytes += text.len() + OVERHEAD;
    }
    bytes
}

/// How the report names an item.
pub fn name(details: &Details) -> String {
    format!("\"{}\"", shorten(&one_line(&details.message), 60))
}

/// What another program has changed in a reminder that nudj exported, as found when it is imported again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Echo {
    /// The store that it came from. Release 0.1.0 did not say.
    pub store: Option<String>,
    pub has_other_texts: bool,
    pub has_other_times: bool,
}

/// Which occurrence an EXDATE or RECURRENCE-ID means.
#[derive(Clone, Copy, Debug)]
pub enum Instance {
    Day(NaiveDate),
    At(Moment),
}

impl Instance {
    pub fn exclude_from(self, schedule: &mut Schedule) {
        match self {
            Self::Day(day) => schedule.excluded_days.insert(day),
            Self::At(moment) => schedule.excluded.insert(moment),
        };
    }
}
