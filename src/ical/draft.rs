//! Reminders to be, from any source.

use chrono::TimeDelta;
use serde::Serialize;

use super::Instance;
use super::mark::Echo;
use crate::base::problem::{Problem, refuse};
use crate::base::text::{one_line, shorten};
use crate::reminder::Details;
use crate::schedule::{Occurrence, Schedule};
use crate::zone::{Instant, Zone};

/// The most events, tasks and contacts in one import.
pub const MOST_ITEMS: usize = 200_000;

/// About the most that their texts and dates may take in memory.
const MOST_BYTES: usize = 200 << 20;

/// Why an item has no times to come, whatever the date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum NoTimes {
    Completed,
    Cancelled,
    Undated,
    Unreadable,
}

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
    /// Whether the series itself came, and not only some changed instances.
    pub is_whole: bool,
    /// Its source has no alarms, so it says nothing of warnings.
    pub keeps_warnings: bool,
    pub drafts: Vec<Incoming>,
    /// The instances that are replaced, when the series did not come with them.
    pub dropped_instances: Vec<Instance>,
    pub problems: Vec<String>,
}

impl ItemFamily {
    /// About how much memory it takes.
    fn weight(&self) -> usize {
        let weight = |Incoming { details, timing, losses, .. }: &Incoming| {
            let dates =
                timing.as_ref().map_or(0, |(it, _)| it.extra.len() + it.excluded.len() + it.excluded_days.len());
            weight_of(details, dates) + losses.iter().map(String::len).sum::<usize>()
        };
        self.drafts.iter().map(weight).sum::<usize>() + self.drafts.len().saturating_sub(1) * 1000
    }
}

pub(super) fn weight_of(details: &Details, dates: usize) -> usize {
    let texts = [&details.message]
        .into_iter()
        .chain(&details.note)
        .chain(&details.url)
        .chain(&details.location)
        .chain(&details.tags);
    texts.map(|text| text.len() + 48).sum::<usize>() + dates * 48
}

/// Refuses an import that would not fit in memory.
#[derive(Default)]
pub struct Budget {
    items: usize,
    bytes: usize,
}

impl Budget {
    pub fn take_items(&mut self, items: usize) -> Result<(), Problem> {
        self.items += items;
        let too_many = || refuse(format!("an import takes at most {MOST_ITEMS} items")).hint(IN_PARTS);
        if self.items > MOST_ITEMS { Err(too_many()) } else { Ok(()) }
    }

    pub fn take_event(&mut self, event: &ItemFamily) -> Result<(), Problem> {
        self.take_bytes(event.weight())
    }

    pub(super) fn take_bytes(&mut self, bytes: usize) -> Result<(), Problem> {
        self.bytes += bytes;
        let too_much =
            || refuse(format!("an import takes at most {} MiB of texts and dates", MOST_BYTES >> 20)).hint(IN_PARTS);
        if self.bytes > MOST_BYTES { Err(too_much()) } else { Ok(()) }
    }
}

const IN_PARTS: &str = "export a shorter range of dates, or import one calendar at a time";

/// How the report names an item.
pub fn name(details: &Details) -> String {
    format!("\"{}\"", shorten(&one_line(&details.message), 60))
}
