//! The daily summary: what has been waiting since before today, and what was missed.

use std::cmp::Reverse;

use anyhow::Result;
use chrono::{TimeDelta, Timelike};

use super::Tick;
use super::queue::{Destination, Queue, QueueEntry};
use crate::base::english::count;
use crate::channel::Urgency;
use crate::reminder::{Notice, NoticeKind, Reminder, Via};
use crate::store::Selection;
use crate::system::job_file::{Lock, Stamp};
use crate::system::retry::Chore;
use crate::zone::{DAY, Instant, Zone};

/// How far back the first summary looks for misses.
const FIRST_REACH: TimeDelta = TimeDelta::days(30);

/// A channel that has not had the latest summary, and can take it now.
pub(super) struct PendingSummary {
    via: Via,
    /// The summary names what was missed from this time on.
    since: Instant,
}

fn stamp_of(via: Via) -> Stamp {
    match via {
        Via::Desktop => Stamp::SummaryOnDesktop,
        Via::Stdout => Stamp::SummaryOnStdout,
        Via::Command => Stamp::SummaryByCommand,
        Via::Ntfy => Stamp::SummaryByNtfy,
    }
}

impl Tick<'_> {
    pub(super) fn pending_summaries(&mut self) -> Vec<PendingSummary> {
        let job_file = self.context.job_file();
        let now = self.view.now;
        // The summary goes by the machine's zone, because a scheduler does not see `TZ`.
        let zone = self.context.zones.machine().unwrap_or_default();
        let Some(due) = self.summary_due_at(&zone) else { return Vec::new() };
        let mut pending = Vec::new();
        for via in Via::ALL {
            if !self.routes.allows(via) || self.routes.is_unread(via) {
                continue;
            }
            let since = match job_file.stamp(stamp_of(via)) {
                None => now - FIRST_REACH,
                // The last one was sent under a clock that ran ahead.
                Some(last) if last > zone.end_of(zone.wall(now).date()) => due - DAY,
                Some(last) if last >= due => continue,
                Some(last) => last,
            };
            if self.can_take_a_summary(via) {
                pending.push(PendingSummary { via, since });
            }
        }
        pending
    }

    /// When the latest summary fell due, or `None` if no summary may be sent now.
    fn summary_due_at(&self, zone: &Zone) -> Option<Instant> {
        if self.is_quiet {
            return None;
        }
        let time_of_day = self.context.config().summary()?;
        let today = zone.wall(self.view.now).date();
        let due_today = zone.instant(today.and_time(time_of_day));
        if due_today <= self.view.now {
            return Some(due_today);
        }
        // An evening's summary that quiet hours or a shutdown have kept back comes the next morning.
        if time_of_day.hour() >= 12 { Some(zone.instant((today - DAY).and_time(time_of_day))) } else { None }
    }

    fn can_take_a_summary(&mut self, via: Via) -> bool {
        // A channel that only some reminders name is not asked first, because it usually has nothing to be sent.
        if !self.routes.leads_to(via, &[]) {
            return true;
        }
        match via {
            Via::Desktop => self.available_server().is_some_and(|server| server.holds_back(Urgency::Normal).is_none()),
            Via::Command | Via::Ntfy => !self.context.job_file().was_just_tried(Chore::Summary, self.view.now),
            Via::Stdout => true,
        }
    }

    pub(super) fn send_the_summary(&mut self, lock: &Lock) -> Result<()> {
        let job_file = self.context.job_file();
        let now = self.view.now;
        let pending = self.pending_summaries();
        let Some(since) = pending.iter().map(|summary| summary.since).min() else { return Ok(()) };
        // If no stamp can be written, the summary would be sent again each minute.
        if !job_file.try_stamp(Stamp::SummaryTried, now) {
            return Ok(());
        }
        let mut entries = self.store.read(|| self.summary(since))?;
        for entry in &mut entries {
            for summary in &pending {
                if self.routes.leads_to(summary.via, &entry.reminder.details.via) {
                    entry.destinations.push(Destination::once(summary.via));
                }
            }
        }
        entries.retain(|entry| !entry.destinations.is_empty());
        let failed = self.send_queue(Queue::new(entries, self.store)?, lock)?;
        // The channels named with `--via` take the place of all others, so those need no summary either.
        let are_all_served = !self.routes.named.is_empty() && failed.is_empty();
        for via in Via::ALL {
            let is_served = pending.iter().any(|summary| summary.via == via) && !failed.contains(&via);
            if is_served || are_all_served {
                job_file.set_stamp(stamp_of(via), now);
            }
        }
        Ok(())
    }

    /// The entries of the summary. What is waiting comes before what was only missed, and within each the urgent and
    /// then the newest come first.
    fn summary(&self, since: Instant) -> Result<Vec<QueueEntry>> {
        let mut found = Vec::new();
        let mut has_waiting = false;
        let mut has_missed = false;
        for mut reminder in self.candidates(since)? {
            let mut notices = Vec::new();
            if let Some(notice) = self.left_waiting(&reminder) {
                notices.push(notice);
                has_waiting = true;
            }
            if reminder.delivery().changed_at >= since {
                reminder = self.store.with_whole_ledger(reminder)?;
                if let Some(notice) = self.missed(&reminder, since) {
                    notices.push(notice);
                    has_missed = true;
                }
            }
            if !notices.is_empty() {
                found.push((reminder, notices));
            }
        }
        let title = match (has_waiting, has_missed) {
            (true, true) => "Still waiting, and missed",
            (true, false) => "Still waiting",
            (false, _) => "Missed",
        };
        let mut entries = Vec::with_capacity(found.len());
        for (reminder, notices) in found {
            entries.push(QueueEntry::in_bulletin(title, reminder, notices, &self.view));
        }
        entries.sort_by_key(|entry| Reverse((entry.head().missed == 0, entry.is_urgent(), entry.head().due)));
        Ok(entries)
    }

    /// The reminders that may belong in the summary, in order of id. An imported event never does.
    fn candidates(&self, since: Instant) -> Result<Vec<Reminder>> {
        let mut reminders = Vec::new();
        for which in [Selection::ChangedSince(since), Selection::Waiting, Selection::NoDate] {
            reminders.extend(self.store.all(which, self.view.now)?.into_iter().flatten());
        }
        reminders.retain(|reminder| !reminder.origin.is_event);
        reminders.sort_by_key(|reminder| reminder.id);
        reminders.dedup_by_key(|reminder| reminder.id);
        Ok(reminders)
    }

    /// The notice for a reminder that has been waiting, or has had no date, since before today. A frequent series is
    /// left out, since its next occurrence says the same.
    fn left_waiting(&self, reminder: &Reminder) -> Option<Notice> {
        let view = &self.view;
        let today = view.zone.start_of(view.today());
        let added = reminder.origin.created_at;
        // A time of adding in the future comes from a clock that ran ahead, and must not keep the reminder out until
        // then.
        let was_added_today = (today..=view.now).contains(&added);
        if reminder.awaits_a_date(view.now) && !was_added_today {
            let remark = format!("no date, added {}", view.day(view.zone.wall(added).date()));
            return Some(Notice::new(NoticeKind::Summary, added).with_remark(remark));
        }
        let waiting = reminder.waiting()?;
        let is_from_before_today = waiting.due < today && (waiting.shown_at < today || waiting.nags > 0);
        if !is_from_before_today || !reminder.wants_attention(view.now) || !reminder.schedule().is_rare() {
            return None;
        }
        let remark = format!("waiting since {}", view.instant(waiting.due));
        Some(Notice::new(NoticeKind::Summary, waiting.due).with_remark(remark))
    }

    fn missed(&self, reminder: &Reminder, since: Instant) -> Option<Notice> {
        let missed = reminder.missed_since(since, self.view.now);
        let last = *missed.last()?;
        let remark = match missed.len() {
            1 => format!("missed {}", self.view.instant(last)),
            many => format!("missed {}, last {}", count(many, "time"), self.view.instant(last)),
        };
        let notice = Notice::new(NoticeKind::Summary, last).with_remark(remark);
        Some(Notice { missed: missed.len() as u32, ..notice })
    }
}
