//! The reminder for a new item.

use std::collections::HashMap;

use anyhow::Result;

use super::{Merger, under_way};
use crate::ical::{Incoming, Nature, name};
use crate::reminder::{Origin, Reminder, ScheduleStart, State};
use crate::store::Selection;
use crate::zone::Instant;

impl Merger<'_> {
    /// Adds a reminder for a new item, unless that is over.
    ///
    /// If the item is a changed instance, `series` is the reminder of its series as it was before this import. The new
    /// reminder then takes over what the user has done to that: its details, and its answers.
    pub(super) fn add(&mut self, mut draft: Incoming, source: String, series: Option<&Reminder>) -> Result<()> {
        let now = self.view.now;
        let under_way = under_way(&draft, now);
        let (schedule, zone) = match draft.timing {
            Ok(timing) => timing,
            Err(ended) => {
                let instance = draft.replaces.map(|at| format!(" of {}", self.view.instant(at))).unwrap_or_default();
                self.report.leave_out(&(name(&draft.details) + &instance), ended);
                return Ok(());
            }
        };
        let due = schedule.anchor().resolve(&zone);
        let replaced = series.zip(draft.replaces);
        if replaced.is_some_and(|(series, at)| series.has_done_instance(at, due.at)) {
            self.report.left_out.past += 1;
            return Ok(());
        }
        // An event that is under way rings at once. A changed instance whose time has passed is added only if its
        // occurrence is unanswered.
        let overdue = match replaced {
            Some((series, at)) if due.at <= now && (series.is_open_at(at) || series.holds(due.at)) => Some(due),
            Some(_) => None,
            None => under_way,
        };
        if let Some((series, _)) = replaced {
            draft.details.inherit(&series.details);
        }
        draft.details.add(self.extras.details());
        draft.details.check()?;
        let is_event = matches!(draft.nature, Nature::Event { .. });
        let origin = Origin { source: Some(source), is_event, ..Origin::new(draft.uid, now) };
        // A source is read again, so its instance can be added once the user has resumed the series or lifted the skip.
        if origin.followed_source().is_some()
            && due.at > now
            && replaced.is_some_and(|(series, at)| series.silences_instance(at, due.at, now))
        {
            self.has_held_back = true;
            return Ok(());
        }
        let mut reminder = Reminder::new(
            origin,
            draft.details,
            schedule,
            zone,
            ScheduleStart { named: Some(due.at), ..ScheduleStart::default() },
        );
        match (overdue, draft.nature) {
            (Some(overdue), _) => reminder.fall_due(overdue, now),
            (None, Nature::Task { open: Some(open), alarm }) if open.at <= now => {
                reminder.fall_due(open, now);
                reminder.wait_unannounced(alarm, now);
                self.report.waiting += 1;
            }
            (None, Nature::Task { open: Some(open), .. }) => reminder.open_at(open, now),
            _ => {}
        }
        if reminder.state(now) == State::Finished {
            self.report.left_out.past += 1;
            if !is_event {
                self.report.problems.push(format!("{}: left out, as it is over", name(&reminder.details)));
            }
            return Ok(());
        }
        if series.is_some_and(|series| series.state(now) == State::Stopped) {
            reminder.stop(now)?;
        } else if let Some((series, at)) = replaced {
            reminder.take_over_from(series, at, now)?;
            if series.is_open_at(at) {
                self.leave_to_its_instance(&series.origin.uid, at)?;
            }
        }
        self.report.problems.append(&mut draft.losses);
        self.report_if_a_double(&reminder)?;
        self.report.count_as_added(&reminder, &self.view);
        self.store.insert(&mut reminder)
    }

    /// Reports a new reminder that has the message and the time of one from before this import, since both will ring.
    fn report_if_a_double(&mut self, new: &Reminder) -> Result<()> {
        if self.earlier.is_none() {
            let earlier = self.earlier.insert(HashMap::new());
            self.store.each_readable(Selection::Live, self.view.now, |each| {
                earlier.insert(message_and_time(&each), each.id);
            })?;
        }
        if let Some(earlier) = &self.earlier
            && !earlier.is_empty()
            && let Some(id) = earlier.get(&message_and_time(new))
        {
            self.report.doubles.push(format!("{} has the message and the time of #{id}", name(&new.details)));
        }
        Ok(())
    }
}

fn message_and_time(reminder: &Reminder) -> (String, Option<Instant>) {
    let waiting_since = reminder.waiting().map(|waiting| waiting.due);
    (reminder.details.message.to_lowercase(), reminder.next().or(waiting_since))
}
