//! Merges calendar items into the store, matching on UID.

use anyhow::Result;
use serde::Serialize;

use super::backup::digest;
use crate::base::text::lines;
use crate::ical::{Draft, Ended, Event, FAMILY, PART};
use crate::reminder::{Details, Origin, Reminder, Start, State};
use crate::schedule::Schedule;
use crate::store::Store;
use crate::zone::{Instant, Zone};

/// How many coming occurrences are compared to tell our own export from a changed one.
const COMPARED: usize = 200;

/// Starts the source of what was imported from a nudj export.
const FROM_NUDJ: &str = "nudj:";

/// A source that matches no item, so that the next import of that item updates it.
const OUTDATED: &str = "outdated";

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub left_out: LeftOut,
    /// Everything that could not be carried over, by name.
    pub problems: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct LeftOut {
    pub past: usize,
    pub completed: usize,
    pub cancelled: usize,
    pub undated: usize,
    pub unreadable: usize,
}

pub struct Merger<'a> {
    pub store: &'a Store,
    pub tags: &'a [String],
    pub now: Instant,
    pub report: &'a mut Report,
}

impl Merger<'_> {
    pub fn merge(&mut self, event: Event) -> Result<()> {
        let mut family = self.store.family(&event.uid, FAMILY, self.now)?;
        let head = family.iter().find(|stored| stored.origin.uid == event.uid);
        if event.is_from_nudj && head.is_some_and(|head| self.is_echo(head, &event.drafts)) {
            self.report.unchanged += 1;
            return Ok(());
        }
        let is_stopped = head.is_some_and(|head| head.state(self.now) == State::Stopped);
        let prefix = if event.is_from_nudj { FROM_NUDJ } else { "" };
        for draft in event.drafts {
            let source =
                prefix.to_owned() + &digest(&draft.details, draft.timing.as_ref().map(|(schedule, _)| schedule))?;
            match family.iter().position(|stored| stored.origin.uid == draft.uid) {
                Some(index) => self.update(family.swap_remove(index), draft, source)?,
                None => self.add(draft, source, is_stopped)?,
            }
        }
        // What is left are instances that the calendar no longer sets apart, unless only some of it was given.
        // Our own export leaves out what is paused, so there only a missing part means anything.
        let is_gone = |stale: &Reminder| {
            event.is_whole && stale.pending().is_some() && (!event.is_from_nudj || stale.origin.uid.contains(PART))
        };
        for mut stale in family.into_iter().filter(is_gone) {
            stale.end(self.now);
            stale.origin.source = Some(OUTDATED.into());
            self.store.update(&stale)?;
            self.report.updated += 1;
        }
        for instance in event.dropped_instances {
            self.exclude(&event.uid, instance)?;
        }
        Ok(())
    }

    /// Takes one instance out of a series that was imported earlier, for a file that holds only that instance.
    fn exclude(&mut self, uid: &str, instance: crate::ical::Instance) -> Result<()> {
        if let Some(mut head) =
            self.store.family(uid, FAMILY, self.now)?.into_iter().find(|stored| stored.origin.uid == uid)
        {
            let mut schedule = head.schedule().clone();
            instance.exclude_from(&mut schedule);
            if schedule != *head.schedule() {
                head.reschedule(schedule, head.zone().clone(), Start::default(), self.now);
                head.origin.source = Some(OUTDATED.into());
                self.store.update(&head)?;
                self.report.updated += 1;
            }
        }
        Ok(())
    }

    /// Whether the drafts are this store's own export of a reminder, which says less than the reminder does.
    fn is_echo(&self, stored: &Reminder, drafts: &[Draft]) -> bool {
        let timings = drafts.iter().filter_map(|draft| draft.timing.as_ref().ok());
        let mut theirs: Vec<Instant> = timings
            .flat_map(|(schedule, zone)| schedule.after(self.now, zone).take(COMPARED))
            .map(|next| next.at)
            .collect();
        theirs.sort_unstable();
        theirs.truncate(COMPARED);
        let coming = stored.forecast(self.now + crate::zone::SECOND).take(COMPARED);
        let scheduled = stored.schedule().after(self.now, stored.zone()).take(COMPARED).map(|next| next.at);
        let said = |details: &Details| {
            let texts = [Some(&details.message), details.note.as_ref()]
                .map(|text| text.map(|text| lines(text).trim().to_owned()));
            (texts, details.warn.iter().map(|lead| lead.rough_seconds()).collect::<Vec<_>>())
        };
        let same_text = |draft: &Draft| said(&draft.details) == said(&stored.details);
        !stored.origin.source.as_ref().is_some_and(|source| source.starts_with(FROM_NUDJ))
            && drafts.iter().all(same_text)
            && (coming.eq(theirs.iter().copied()) || scheduled.eq(theirs.iter().copied()))
    }

    fn add(&mut self, mut draft: Draft, source: String, is_stopped: bool) -> Result<()> {
        let left_out = &mut self.report.left_out;
        let (schedule, zone) = match draft.timing {
            Ok(timing) => timing,
            Err(ended) => {
                *match ended {
                    Ended::Completed => &mut left_out.completed,
                    Ended::Cancelled => &mut left_out.cancelled,
                    Ended::Undated => &mut left_out.undated,
                    Ended::Unreadable => &mut left_out.unreadable,
                } += 1;
                return Ok(());
            }
        };
        if schedule.after(self.now, &zone).next().is_none() {
            left_out.past += 1;
            return Ok(());
        }
        draft.details.add_tags(self.tags);
        draft.details.check()?;
        let origin = Origin { source: Some(source), is_event: draft.is_event, ..Origin::new(draft.uid, self.now) };
        let start = start_of(&schedule, &zone);
        let mut reminder = Reminder::new(origin, draft.details, schedule, zone, start);
        if is_stopped {
            reminder.stop(self.now)?;
        }
        self.report.problems.append(&mut draft.losses);
        self.report.added += 1;
        self.store.insert(&mut reminder)
    }

    /// An item that has not changed leaves local edits alone. One that has keeps the state, history, nag and tags.
    fn update(&mut self, mut stored: Reminder, mut draft: Draft, source: String) -> Result<()> {
        let mut details = stored.details.clone();
        details.add_tags(self.tags);
        if matches!(draft.timing, Err(Ended::Unreadable)) {
            self.report.left_out.unreadable += 1;
            return Ok(());
        }
        let was_event = std::mem::replace(&mut stored.origin.is_event, draft.is_event);
        let mut moved = None;
        if stored.origin.source.as_ref() != Some(&source) {
            details.add_tags(&draft.details.tags);
            let Details { message, note, warn, .. } = draft.details;
            details = Details { message, note, warn, ..details };
            match draft.timing {
                Ok((schedule, zone)) => {
                    let start = start_of(&schedule, &zone);
                    moved = stored.reschedule(schedule, zone, start, self.now);
                }
                Err(_) => stored.end(self.now),
            }
            stored.origin.source = Some(source);
            self.report.problems.append(&mut draft.losses);
        } else if details == stored.details {
            self.report.unchanged += 1;
            return if was_event == draft.is_event { Ok(()) } else { self.store.update(&stored) };
        }
        details.check()?;
        stored.set_details(details, self.now);
        self.report.updated += 1;
        self.store.update(&stored)?;
        moved.map_or(Ok(()), |entry| self.store.record(&entry))
    }
}

/// A calendar item always names its start.
fn start_of(schedule: &Schedule, zone: &Zone) -> Start {
    Start { named: Some(schedule.anchor().instant(zone)), ..Start::default() }
}
