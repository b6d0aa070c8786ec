//! Reminders in backup version 1, which is only read. The conversion is the one that `migrations/2.sql` makes.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::spool::Gist;
use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::ical::NoTimes;
use crate::reminder::{self, Origin, Outcome, ReminderId};
use crate::schedule::{self, DstGap, Moment, Rule, Series, Span, Times};
use crate::store::released::{self, Fate, Pause, Skipped, Slot, Warned};
use crate::system::zones::Zones;
use crate::zone::Instant;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reminder {
    pub id: ReminderId,
    uid: String,
    source: Option<String>,
    created_at: Instant,
    details: Details,
    schedule: Schedule,
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Details {
    message: String,
    note: Option<String>,
    tags: Vec<String>,
    urgent: bool,
    warn: Vec<Span>,
    nag: Option<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Schedule {
    anchor: Moment,
    zone: Option<String>,
    repeat: Repeat,
    dst_gap: Gap,
    extra: BTreeSet<Moment>,
    excluded: BTreeSet<Moment>,
    excluded_days: BTreeSet<NaiveDate>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Repeat {
    Never,
    ByRule { rule: Box<Rule>, times: Option<Times> },
    AfterDone(Span),
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Gap {
    Skip,
    Shift,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Progress {
    state: State,
    next: Option<Moment>,
    last: Option<Moment>,
    waiting: Option<Waiting>,
    snoozed_until: Option<Moment>,
    paused_until: Option<Moment>,
    skips: Vec<Skipped>,
    warned_at: Instant,
    /// Only a delay before sending again, which a restored store has no use for.
    retry: Option<serde::de::IgnoredAny>,
    changed_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Active,
    Paused,
    Stopped,
    Finished,
}

#[derive(Clone, Copy, Deserialize)]
struct Waiting {
    due: Instant,
    told_at: Instant,
}

impl Reminder {
    pub fn restore(self, gist: Gist, zones: &Zones) -> Result<reminder::Reminder, Problem> {
        let Schedule { anchor, zone, repeat, dst_gap, extra, excluded, excluded_days } = self.schedule;
        let dst_gap = if dst_gap == Gap::Shift { DstGap::Shift } else { DstGap::Tell };
        let repeat = match repeat {
            Repeat::Never => schedule::Repeat::Never(anchor),
            Repeat::AfterDone(span) => schedule::Repeat::AfterDone(anchor, span.into()),
            Repeat::ByRule { rule, times } => {
                schedule::Repeat::Series(vec![Series { anchor, rule: *rule, times, shift: 0, except: Vec::new() }])
            }
        };
        let schedule = schedule::Schedule {
            zone,
            repeat,
            dst_gap,
            tells_short_months: true,
            extra,
            excluded,
            excluded_days,
            since: None,
        };
        let origin = Origin { source: self.source, ..Origin::new(self.uid, self.created_at) };
        let zone = zones.of(schedule.zone.as_deref())?;
        let Details { message, note, tags, urgent, warn, nag } = self.details;
        let details = reminder::Details { message, note, tags, urgent, warn, nag, ..Default::default() };
        self.progress.upgrade(gist)?.restore(origin, details, schedule, zone)
    }
}

impl Progress {
    fn check(&self) -> Result<(), Problem> {
        let has_ended = matches!(self.state, State::Stopped | State::Finished);
        let cause = if has_ended && (self.next.is_some() || self.snoozed_until.is_some()) {
            "it has ended, but something is still to come"
        } else if self.state == State::Stopped && (self.waiting.is_some() || self.retry.is_some()) {
            "it is stopped, but also waiting or being sent"
        } else if self.paused_until.is_some() && self.state != State::Paused {
            "it has the end of a pause, but is not paused"
        } else {
            return Ok(());
        };
        Err(refuse(cause))
    }

    fn upgrade(self, gist: Gist) -> Result<released::Progress, Problem> {
        self.check()?;
        let waiting = self.waiting.map(|Waiting { due, told_at }| released::Waiting {
            key: Moment::Instant(due),
            due,
            rang: Moment::Instant(if self.next.is_some() { told_at.max(due) } else { due }),
            told_at,
            nags: 0,
            snoozed_until: self.snoozed_until,
        });
        let state = match self.state {
            State::Stopped => released::State::Stopped,
            State::Finished if waiting.is_none() => released::State::Finished,
            State::Active | State::Paused | State::Finished => released::State::Running,
        };
        let mut slots = Vec::new();
        if let (Some(key), Some(_), None) = (self.next, self.snoozed_until, waiting) {
            slots.push(Slot {
                key,
                due: key,
                snoozed_until: self.snoozed_until,
                held_until: None,
                missed: 0,
                fate: Fate::Open,
            });
        }
        let warning =
            gist.latest.filter(|(_, entry)| entry.outcome == Outcome::Warned).and_then(|(told_at, warned)| {
                Some(Warned { key: self.next?, due: warned.due?, told_at, snoozed_until: None })
            });
        let pause = Pause { from: None, until: self.paused_until };
        Ok(released::Progress {
            state,
            waiting,
            pause: if self.state == State::Paused { Some(pause) } else { None },
            open_from: self.next,
            last: self.last,
            skips: self.skips,
            slots,
            warned_through: Moment::Instant(self.warned_at),
            warning,
            heads_up_through: Moment::Instant(self.changed_at),
            last_done: gist.last_done,
            changed_at: self.changed_at,
        })
    }
}

/// The digest by which an import knows an unchanged item. Stored reminders hold digests of these shapes, so another
/// would make every item look changed, and overwrite local edits.
pub fn digest(
    details: &reminder::Details,
    timing: Result<&schedule::Schedule, &NoTimes>,
) -> serde_json::Result<String> {
    let timing = timing.map(|schedule| {
        let schedule::Schedule { zone, dst_gap, extra, excluded, excluded_days, .. } = schedule.clone();
        // A calendar item has one rule at most, and no repeat after done.
        let repeat = schedule
            .only_rule()
            .map_or(Repeat::Never, |rule| Repeat::ByRule { rule: rule.clone().into(), times: None });
        let dst_gap = if dst_gap == DstGap::Shift { Gap::Shift } else { Gap::Skip };
        Schedule { anchor: schedule.anchor(), zone, repeat, dst_gap, extra, excluded, excluded_days }
    });
    let reminder::Details { message, note, tags, urgent, warn, nag, .. } = details.clone();
    Ok(fingerprint(&serde_json::to_vec(&(Details { message, note, tags, urgent, warn, nag }, timing))?))
}
