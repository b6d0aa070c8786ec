//! The parts of a backup that every version writes alike. They are the file's own types, so that the format changes
//! only on purpose.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::reminder::{self, Outcome, ReminderId};
use crate::schedule::Moment;
use crate::zone::Instant;

pub type Moments = BTreeSet<Moment>;
pub type Days = BTreeSet<NaiveDate>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skipped {
    first: Moment,
    last: Moment,
}

impl From<&reminder::Skipped> for Skipped {
    fn from(skip: &reminder::Skipped) -> Self {
        Self { first: skip.first, last: skip.last }
    }
}

impl From<Skipped> for reminder::Skipped {
    fn from(Skipped { first, last }: Skipped) -> Self {
        Self { first, last }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    id: ReminderId,
    outcome: Outcome,
    due: Option<Instant>,
    at: Instant,
    missed: u32,
    /// Not in version 1.
    since: Option<Instant>,
    until: Option<Instant>,
}

impl From<reminder::Entry> for Entry {
    fn from(reminder::Entry { id, outcome, due, at, missed, since, until }: reminder::Entry) -> Self {
        Self { id, outcome, due, at, missed, since, until }
    }
}

impl From<Entry> for reminder::Entry {
    fn from(Entry { id, outcome, due, at, missed, since, until }: Entry) -> Self {
        Self { id, outcome, due, at, missed, since, until }
    }
}
