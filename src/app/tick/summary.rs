//! The daily summary: what has been waiting since before today, and what was missed.

use std::cmp::Reverse;

use anyhow::Result;
use chrono::{TimeDelta, Timelike};

use super::Tick;
use super::outgoing::{Fate, Outgoing, Role, Stop};
use crate::base::english::count;
use crate::channel::Channels;
use crate::reminder::{Notice, NoticeKind, Reminder, Via};
use crate::store::Which;
use crate::system::job_file::{Lock, Stamp};
use crate::system::retry::Chore;
use crate::zone::{DAY, Instant};

/// How far back the first summary looks for misses.
const FIRST_REACH: TimeDelta = TimeDelta::days(30);

fn stamp_of(via: Via) -> Stamp {
    match via {
        Via::Desktop => Stamp::SummaryOnDesktop,
        Via::Stdout => Stamp::SummaryOnStdout,
        Via::Command => Stamp::SummaryByCommand,
        Via::Ntfy => Stamp::SummaryByNtfy,
    }
}

impl Tick<'_> {
    /// The channels that have not had today's summary and can take it now, each with the time that its summary is from.
    pub(super) fn owed_a_summary(&self, channels: &mut Channels) -> Vec<(Via, Instant)> {
        let (job_file, now) = (self.context.job_file(), self.view.now);
        // A scheduler does not see `TZ`.
        let zone = self.context.zones.machine().unwrap_or_default();
        let today = zone.wall(now).date();
        let Some(time_of_day) = self.context.config().summary().filter(|_| !self.is_quiet) else { return Vec::new() };
        let mut time = zone.instant(today.and_time(time_of_day));
        if time > now {
            // An evening's summary that quiet hours or a shutdown have kept back comes the next morning.
            if time_of_day.hour() < 12 {
                return Vec::new();
            }
            time = zone.instant((today - DAY).and_time(time_of_day));
        }
        let mut owed = Vec::new();
        for via in Via::ALL.into_iter().filter(|via| self.routes.uses(*via) && !self.routes.is_shut(*via)) {
            let since = match job_file.stamp(stamp_of(via)) {
                None => now - FIRST_REACH,
                // It was given under a wrong clock.
                Some(last) if last > zone.end_of(today) => time - DAY,
                Some(last) if last >= time => continue,
                Some(last) => last,
            };
            let can_take_it = match via {
                _ if !self.routes.leads_to(via, &[]) => true,
                Via::Desktop => self.server_at_hand(channels).is_some_and(|it| it.holds_back(false).is_none()),
                Via::Command | Via::Ntfy => !job_file.was_just_tried(Chore::Summary, now),
                Via::Stdout => true,
            };
            if can_take_it {
                owed.push((via, since));
            }
        }
        owed
    }

    pub(super) fn send_the_summary(&mut self, lock: &Lock, channels: &mut Channels) -> Result<()> {
        let (job_file, now) = (self.context.job_file(), self.view.now);
        let owed = self.owed_a_summary(channels);
        let Some(since) = owed.iter().map(|(_, since)| *since).min() else { return Ok(()) };
        // What cannot be noted would be said each minute.
        if !job_file.try_stamp(Stamp::SummaryTried, now) {
            return Ok(());
        }
        let mut queue = self.store.read(|| self.summary(since))?;
        for outgoing in &mut queue {
            let vias = owed.iter().map(|(via, _)| *via);
            outgoing.stops =
                vias.filter(|via| self.routes.leads_to(*via, &outgoing.reminder.details.via)).map(Stop::once).collect();
        }
        queue.retain(|outgoing| !outgoing.stops.is_empty());
        let failed = self.post(queue, self.store.version()?, lock, channels)?;
        // The channels that are named stand in for all.
        let are_all_served = !self.routes.named.is_empty() && failed.is_empty();
        for via in Via::ALL {
            if are_all_served || owed.iter().any(|(each, _)| *each == via) && !failed.contains(&via) {
                job_file.set_stamp(stamp_of(via), now);
            }
        }
        Ok(())
    }

    /// What is waiting comes first, and of each part the urgent and the newest.
    fn summary(&self, since: Instant) -> Result<Vec<Outgoing>> {
        let (store, now) = (self.store, self.view.now);
        let mut reminders = store.all(Which::ChangedSince(since), now)?;
        reminders.extend(store.all(Which::Waiting, now)?);
        reminders.extend(store.all(Which::NoDate, now)?);
        let mut reminders: Vec<Reminder> = reminders.into_iter().flatten().filter(|it| !it.origin.is_event).collect();
        reminders.sort_by_key(|reminder| reminder.id);
        reminders.dedup_by_key(|reminder| reminder.id);
        let mut queue = Vec::new();
        for mut reminder in reminders {
            let mut notices = Vec::from_iter(self.left_waiting(&reminder));
            if reminder.delivery().changed_at >= since {
                reminder = store.with_whole_ledger(reminder)?;
                notices.extend(self.missed(&reminder, since));
            }
            if !notices.is_empty() {
                queue.push(Outgoing { fate: Fate::Unsent, ..Outgoing::again(reminder, notices, self.view) });
            }
        }
        let is_waiting = |outgoing: &Outgoing| outgoing.head().missed == 0;
        queue.sort_by_key(|outgoing| {
            Reverse((is_waiting(outgoing), outgoing.reminder.details.urgent, outgoing.head().due))
        });
        let has_a_miss = queue.iter().flat_map(|outgoing| &outgoing.notices).any(|notice| notice.missed > 0);
        let title = match (queue.iter().any(is_waiting), has_a_miss) {
            (true, true) => "Still waiting, and missed",
            (true, false) => "Still waiting",
            (false, _) => "Missed",
        };
        for outgoing in &mut queue {
            outgoing.role = Role::Bulletin(title.to_owned());
        }
        Ok(queue)
    }

    /// A frequent series is left out, since its next occurrence says the same.
    fn left_waiting(&self, reminder: &Reminder) -> Option<Notice> {
        let today = self.view.zone.start_of(self.view.today());
        let added = reminder.origin.created_at;
        // One that was added under a clock that was ahead is not kept out until that day.
        if reminder.awaits_a_date(self.view.now) && !(today..=self.view.now).contains(&added) {
            let remark = format!("no date, added {}", self.view.day(self.view.zone.wall(added).date()));
            return Some(Notice::new(NoticeKind::Summary, added).with_remark(remark));
        }
        let waiting = reminder.waiting()?;
        let is_from_before_today = waiting.due < today && (waiting.told_at < today || waiting.nags > 0);
        if !is_from_before_today || !reminder.wants_attention(self.view.now) || !reminder.schedule().is_rare() {
            return None;
        }
        let remark = format!("waiting since {}", self.view.instant(waiting.due));
        Some(Notice::new(NoticeKind::Summary, waiting.due).with_remark(remark))
    }

    fn missed(&self, reminder: &Reminder, since: Instant) -> Option<Notice> {
        let missed = reminder.missed_since(since, self.view.now);
        let last = self.view.instant(*missed.last()?);
        let remark = match missed.len() {
            1 => format!("missed {last}"),
            many => format!("missed {}, last {last}", count(many, "time")),
        };
        let notice = Notice::new(NoticeKind::Summary, *missed.last()?).with_remark(remark);
        Some(Notice { missed: missed.len() as u32, ..notice })
    }
}
