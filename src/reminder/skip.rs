//! Skipping occurrences, and putting them back.

use std::ops::RangeInclusive;

use super::actions::Acted;
use super::{Outcome, Reminder, Skipped, State};
use crate::base::problem::refuse;
use crate::schedule::{Moment, Occurrence};
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// Drops the next occurrence, or all those within some days.
    pub fn skip(&mut self, days: Option<RangeInclusive<Instant>>, now: Instant) -> Acted {
        let id = self.id;
        if self.repeats_after_done() {
            return Err(refuse(format!("#{id} repeats after done, so it has no calendar to skip"))
                .hint(format!("to start its count again: nudj done {id}")));
        }
        let pending = self.pending().ok_or_else(|| match self.progress.waiting {
            Some(_) => refuse(format!("#{id} has already fired")).hint(format!("to finish it: nudj done {id}")),
            None => self.unavailable("skip"),
        })?;
        let snoozed_until = self.snoozed_until();
        let is_postponed = snoozed_until.is_some() && self.progress.waiting.is_none();
        let shown_at = snoozed_until.filter(|_| is_postponed).unwrap_or(pending.at);
        let is_paused = self.progress.state == State::Paused && self.schedule.is_series();
        let resumes = self.paused_until().map_or(now, |end| end - SECOND);
        let after = snoozed_until.unwrap_or(pending.at).max(now).max(resumes);
        let will_fire = (is_postponed || snoozed_until.is_none_or(|until| pending.at > until))
            && !(is_paused && shown_at <= resumes);
        let takes_pending =
            will_fire && days.as_ref().is_none_or(|days| days.contains(&shown_at) || days.contains(&pending.at));
        let mut dropped: Vec<Occurrence> = takes_pending.then_some(pending).into_iter().collect();
        let after = after.max(pending.at - SECOND);
        match &days {
            Some(days) => dropped
                .extend(self.calendar(after.max(*days.start() - SECOND)).take_while(|next| next.at <= *days.end())),
            None => dropped.extend(self.calendar(after).take(1 - dropped.len())),
        }
        let (Some(first), Some(last)) = (dropped.first(), dropped.last()) else {
            return Err(refuse(format!("#{id} has no occurrence to skip then"))
                .hint(format!("`nudj show {id}` lists the coming ones")));
        };
        self.progress.skips.push(Skipped { first: first.moment, last: last.moment });
        if takes_pending {
            self.progress.snoozed_until.take_if(|_| is_postponed);
            self.progress.next = self.first_after(now);
            self.progress.warned_at = now;
        }
        self.acted(Outcome::Skipped, Some(first.at), (last != first).then_some(last.at), now)
    }

    /// Puts back the latest skip that is still to come, or the skipped occurrences within some days.
    pub fn unskip(&mut self, days: Option<RangeInclusive<Instant>>, now: Instant) -> Acted {
        let zone = self.zone.clone();
        let range = |skip: &Skipped| skip.first.instant(&zone)..=skip.last.instant(&zone);
        // What lies before an occurrence that was done early has had its turn.
        let floor = self.instant(self.progress.last).map_or(now, |last| last.max(now));
        let latest = self.progress.skips.iter().rev().map(range).find(|skip| *skip.end() > floor);
        let wanted = days.or(latest).filter(|_| self.progress.state != State::Stopped);
        let (from, through) = wanted.map_or((now, now), |wanted| (floor.max(*wanted.start() - SECOND), *wanted.end()));
        let is_skipped = |at: Instant| self.progress.skips.iter().any(|skip| range(skip).contains(&at));
        let first =
            self.schedule.after(from, &zone).take_while(|next| next.at <= through).find(|next| is_skipped(next.at));
        let Some(first) = first else {
            let id = self.id;
            return Err(
                refuse(format!("#{id} has no coming skip to undo")).hint(format!("`nudj show {id}` lists its skips"))
            );
        };
        let wall = |at: Instant| Moment::Wall(zone.wall(at));
        let outside = |skip: &Skipped| {
            let (start, end) = range(skip).into_inner();
            let before =
                (start <= from).then_some(Skipped { last: if end <= from { skip.last } else { wall(from) }, ..*skip });
            let beyond = (end > through).then_some(Skipped {
                first: if start > through { skip.first } else { wall(through + SECOND) },
                ..*skip
            });
            before.into_iter().chain(beyond)
        };
        self.progress.skips = self.progress.skips.iter().flat_map(outside).collect();
        let is_postponed = self.progress.snoozed_until.is_some() && self.progress.waiting.is_none();
        if self.pending().is_none_or(|pending| first.at < pending.at) {
            // A snooze of the occurrence that was pending cannot stay on it once an earlier one is.
            self.progress.snoozed_until.take_if(|_| is_postponed);

            (self.progress.next, self.progress.warned_at) = (Some(first.moment), now);
        }
        self.acted(Outcome::Unskipped, Some(first.at), None, now)
    }
}
