//! What became of each occurrence of some reminders over a stretch of time.

use anyhow::Result;

use super::history::Query;
use crate::base::problem::refuse;
use crate::reminder::{Fate, Gap, Recorded, ReminderId};
use crate::system::context::Context;
use crate::zone::{DAY, Instant};

/// How many days a report covers without `--since`, counting today.
const USUAL_DAYS: i32 = 30;

const MOST_OCCURRENCES: usize = 2_000_000;

pub(crate) struct OccurrenceReport {
    pub from: Instant,
    pub records: Vec<Record>,
}

pub(crate) struct Record {
    pub id: ReminderId,
    pub message: String,
    pub occurrences: Vec<Recorded>,
    /// The parts of the time for which it may lack answers or misses.
    pub gaps: Vec<Gap>,
}

impl Record {
    pub(crate) fn count(&self, fate: Fate) -> usize {
        self.occurrences.iter().filter(|recorded| recorded.fate == fate).count()
    }
}

/// Makes the report. If no reminder is named, it leaves out those that had no occurrence and no gap in the time.
pub(crate) fn report(query: &Query, context: &Context) -> Result<OccurrenceReport> {
    let view = context.view()?;
    let from = query.since.unwrap_or(view.zone.start_of(view.today() - DAY * (USUAL_DAYS - 1)));
    let mut records = Vec::new();
    let mut total = 0;
    for reminder in query.reminders() {
        let reminder = reminder?;
        let occurrences = reminder.record(from, view.now);
        let mut gaps = reminder.gaps();
        gaps.retain(|gap| gap.to > from);
        total += occurrences.len();
        if total > MOST_OCCURRENCES {
            return Err(refuse(format!("that is over {MOST_OCCURRENCES} occurrences"))
                .hint("give a later --since")
                .into());
        }
        if !occurrences.is_empty() || !gaps.is_empty() || !query.is_of_all() {
            records.push(Record { id: reminder.id, message: reminder.details.message, occurrences, gaps });
        }
    }
    Ok(OccurrenceReport { from, records })
}
