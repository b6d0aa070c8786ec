//! Reminders in backup version 1, which is only read. The conversion is the one that `migrations/2.sql` makes.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::spool::HistorySummary;
use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::ical::NoTimes;
use crate::reminder::{Details, Origin, Outcome, Reminder, ReminderId};
use crate::schedule::{DstGap, Moment, Repeat, Rule, Schedule, Series, Span, Times};
use crate::store::released::{self, FateV2, PauseV2, Skipped, SlotV2, Warned};
use crate::system::zones::Zones;
use crate::zone::Instant;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Reminder")]
pub(super) struct ReminderV1 {
    pub id: ReminderId,
    uid: String,
    source: Option<String>,
    created_at: Instant,
    details: DetailsV1,
    schedule: ScheduleV1,
    progress: ProgressV1,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Details")]
struct DetailsV1 {
    message: String,
    note: Option<String>,
    tags: Vec<String>,
    urgent: bool,
    warn: Vec<Span>,
    nag: Option<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Schedule")]
struct ScheduleV1 {
    anchor: Moment,
    zone: Option<String>,
    repeat: RepeatV1,
    dst_gap: GapV1,
    extra: BTreeSet<Moment>,
    excluded: BTreeSet<Moment>,
    excluded_days: BTreeSet<NaiveDate>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum RepeatV1 {
    Never,
    ByRule { rule: Box<Rule>, times: Option<Times> },
    AfterDone(Span),
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GapV1 {
    Skip,
    Shift,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Progress")]
struct ProgressV1 {
    state: StateV1,
    next: Option<Moment>,
    last: Option<Moment>,
    waiting: Option<WaitingV1>,
    snoozed_until: Option<Moment>,
    paused_until: Option<Moment>,
    skips: Vec<Skipped>,
    warned_at: Instant,
    /// The back-off of a notification, which a restored store has no use for.
    retry: Option<serde::de::IgnoredAny>,
    changed_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StateV1 {
    Active,
    Paused,
    Stopped,
    Finished,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "struct Waiting")]
struct WaitingV1 {
    due: Instant,
    told_at: Instant,
}

impl ReminderV1 {
    pub(super) fn restore(self, summary: HistorySummary, zones: &Zones) -> Result<Reminder, Problem> {
        let ScheduleV1 { anchor, zone, repeat, dst_gap, extra, excluded, excluded_days } = self.schedule;
        let dst_gap = if dst_gap == GapV1::Shift { DstGap::Shift } else { DstGap::Tell };
        let repeat = match repeat {
            RepeatV1::Never => Repeat::Never(anchor),
            RepeatV1::AfterDone(span) => Repeat::AfterDone(anchor, span.into()),
            RepeatV1::ByRule { rule, times } => {
                Repeat::Series(vec![Series { anchor, rule: *rule, times, shift: 0, except: Vec::new() }])
            }
        };
        let schedule =
            Schedule { zone, repeat, dst_gap, tells_short_months: true, extra, excluded, excluded_days, since: None };
        let origin = Origin { source: self.source, ..Origin::new(self.uid, self.created_at) };
        let zone = zones.of(schedule.zone.as_deref())?;
        let DetailsV1 { message, note, tags, urgent, warn, nag } = self.details;
        let details = Details { message, note, tags, urgent, warn, nag, ..Default::default() };
        self.progress.upgrade(summary)?.restore(origin, details, schedule, zone)
    }
}

impl ProgressV1 {
    fn check(&self) -> Result<(), Problem> {
        let has_ended = matches!(self.state, StateV1::Stopped | StateV1::Finished);
        let cause = if has_ended && (self.next.is_some() || self.snoozed_until.is_some()) {
            "it has ended, but something is still to come"
        } else if self.state == StateV1::Stopped && (self.waiting.is_some() || self.retry.is_some()) {
            "it is stopped, but also waiting or being sent"
        } else if self.paused_until.is_some() && self.state != StateV1::Paused {
            "it has the end of a pause, but is not paused"
        } else {
            return Ok(());
        };
        Err(refuse(cause))
    }

    /// The warning of the next occurrence, if that is the last thing in the history.
    fn last_warning(&self, summary: HistorySummary) -> Option<Warned> {
        let (told_at, entry) = summary.latest?;
        if entry.outcome != Outcome::Warned {
            return None;
        }
        Some(Warned { key: self.next?, due: entry.due?, told_at, snoozed_until: None })
    }

    /// Converts it to the form of release 0.2, from which there is a conversion to a ledger.
    fn upgrade(self, summary: HistorySummary) -> Result<released::ProgressV2, Problem> {
        self.check()?;
        let waiting = self.waiting.map(|WaitingV1 { due, told_at }| released::WaitingV2 {
            key: Moment::Instant(due),
            due,
            rang: Moment::Instant(if self.next.is_some() { told_at.max(due) } else { due }),
            told_at,
            nags: 0,
            snoozed_until: self.snoozed_until,
        });
        let state = match self.state {
            StateV1::Stopped => released::StateV2::Stopped,
            StateV1::Finished if waiting.is_none() => released::StateV2::Finished,
            StateV1::Active | StateV1::Paused | StateV1::Finished => released::StateV2::Running,
        };
        let mut slots = Vec::new();
        // With nothing waiting, a snooze is of the next occurrence.
        if let Some(key) = self.next
            && self.snoozed_until.is_some()
            && waiting.is_none()
        {
            slots.push(SlotV2 {
                key,
                due: key,
                snoozed_until: self.snoozed_until,
                held_until: None,
                missed: 0,
                fate: FateV2::Open,
            });
        }
        let warning = self.last_warning(summary);
        let pause = PauseV2 { from: None, until: self.paused_until };
        Ok(released::ProgressV2 {
            state,
            waiting,
            pause: if self.state == StateV1::Paused { Some(pause) } else { None },
            open_from: self.next,
            last: self.last,
            skips: self.skips,
            slots,
            warned_through: Moment::Instant(self.warned_at),
            warning,
            heads_up_through: Moment::Instant(self.changed_at),
            last_done: summary.last_done,
            changed_at: self.changed_at,
        })
    }
}

/// The digest by which an import knows an unchanged item.
///
/// It is taken of the JSON of version 1, since stored reminders hold such digests. Any other form would make every item
/// look changed, and overwrite the user's edits.
pub(crate) fn digest(details: &Details, timing: Result<&Schedule, &NoTimes>) -> serde_json::Result<String> {
    let Details { message, note, tags, urgent, warn, nag, .. } = details.clone();
    let details = DetailsV1 { message, note, tags, urgent, warn, nag };
    Ok(fingerprint(&serde_json::to_vec(&(details, timing.map(ScheduleV1::of_an_item)))?))
}

impl ScheduleV1 {
    /// This loses nothing of a calendar's item, which has one rule at most, and no repeat after done.
    fn of_an_item(schedule: &Schedule) -> Self {
        let Schedule { zone, dst_gap, extra, excluded, excluded_days, .. } = schedule.clone();
        let repeat = match schedule.only_rule() {
            Some(rule) => RepeatV1::ByRule { rule: rule.clone().into(), times: None },
            None => RepeatV1::Never,
        };
        let dst_gap = if dst_gap == DstGap::Shift { GapV1::Shift } else { GapV1::Skip };
        Self { anchor: schedule.anchor(), zone, repeat, dst_gap, extra, excluded, excluded_days }
    }
}
