//! Turns the items that share a UID into the reminders that they need.
//!
//! A plain series is one reminder. Each further RRULE, each changed instance and each "this and all later" change needs
//! one more, under the same UID with a suffix.

use std::collections::{BTreeSet, HashSet};

use chrono::{NaiveDateTime, TimeDelta};

use super::draft::{Echo, Incoming, Instance, ItemFamily, Nature, NoTimes, name};
use super::item::CalendarItem;
use super::timing::ItemTiming;
use super::value::TimeValue;
use super::warnings::{AFTER_IT_IS_DUE, first_after, warnings};
use super::{FAMILY, family_of, versions};
use crate::schedule::{DstGap, Moment, Rule, Schedule, Series, Setting, Until, ical_time};
use crate::zone::{Instant, SECOND, Zone};

struct FamilyReader<'a> {
    family: ItemFamily,
    setting: &'a Setting,
    /// The instance from which the latest RANGE=THISANDFUTURE applies.
    split_from: Option<NaiveDateTime>,
}

pub(super) fn read(mut items: Vec<CalendarItem>, setting: &Setting) -> ItemFamily {
    let uid = family_of(&items[0].uid).to_owned();
    let mut family = ItemFamily { uid, echo: Echo::of(&items), ..ItemFamily::default() };
    for lost in items.extract_if(.., |item| item.is_override && item.replaces.is_none()) {
        let fault = lost.fault.unwrap_or("its RECURRENCE-ID is empty".into());
        family.problems.push(format!("{}: a change to one instance, as {fault}", name(&lost.details)));
    }
    let items = versions::latest(items, &mut family.problems);
    let mut reader = FamilyReader { family, setting, split_from: None };
    for group in items.chunk_by(|a, b| a.uid == b.uid) {
        if let [series, changes @ ..] = group
            && series.replaces.is_none()
        {
            reader.add_series(series, changes);
        } else {
            for change in group {
                reader.add_orphan(change);
            }
        }
    }
    let mut family = reader.family;
    for draft in &mut family.drafts {
        if let Ok((schedule, _)) = &draft.timing
            && !schedule.is_sound()
        {
            let name = name(&draft.details);
            family.problems.push(format!("{name}: left out, as it has a date outside the years 1 to 9999"));
            draft.timing = Err(NoTimes::Unreadable);
        }
    }
    family.drafts.shrink_to_fit();
    family
}

/// Notes which occurrence of a task is open: the first after the last that has come and was completed.
fn find_open_occurrence(draft: &mut Incoming, item: &CalendarItem, completed: Option<Instant>, now: Instant) {
    let Nature::Task { open, alarm } = &mut draft.nature else { return };
    let Ok((schedule, zone)) = &draft.timing else { return };
    if !schedule.is_sound() {
        return;
    }
    *open = match completed {
        Some(completed) => schedule.after(completed, zone).next(),
        None => schedule.all(zone).next(),
    };
    *alarm = match open {
        Some(open) if open.at <= now => first_after(item, now, zone),
        _ => None,
    };
    // The alarm of an overdue task is carried over, so it is no loss.
    if alarm.is_some() {
        draft.losses.retain(|loss| !loss.ends_with(AFTER_IT_IS_DUE));
    }
}

impl FamilyReader<'_> {
    /// The draft of one item by itself, under one of its rules.
    fn draft(&mut self, uid: String, item: &CalendarItem, rule: Option<&Rule>) -> Incoming {
        let mut details = item.details.clone();
        let mut losses = item.losses.clone();
        let timing = if let Some(ended) = item.ended {
            Err(ended)
        } else if let Some(fault) = &item.fault {
            self.family.problems.push(format!("{}: left out, as {fault}", name(&item.details)));
            Err(NoTimes::Unreadable)
        } else if let Some(timing) = ItemTiming::of(item, self.setting) {
            details.set_warnings(warnings(item, timing.due(), &timing.zone, &mut losses));
            Ok(self.schedule(item, &timing, rule, &mut losses))
        } else {
            Err(NoTimes::Undated)
        };
        let nature = if item.is_from_nudj {
            Nature::Exported
        } else if item.is_task {
            Nature::Task { open: None, alarm: None }
        } else {
            Nature::Event { length: item.length() }
        };
        losses.dedup();
        let losses = losses.iter().map(|loss| format!("{}: {loss}", name(&item.details))).collect();
        let mut draft =
            Incoming { uid, nature, is_all_day: item.is_all_day(), details, timing, replaces: None, losses };
        find_open_occurrence(&mut draft, item, None, self.setting.now);
        draft
    }

    /// The schedule of an item under one of its rules, with its RDATEs and EXDATEs, and the zone that it is in.
    fn schedule(
        &self,
        item: &CalendarItem,
        timing: &ItemTiming,
        rule: Option<&Rule>,
        losses: &mut Vec<String>,
    ) -> (Schedule, Zone) {
        let mut schedule = timing.schedule(rule, self.setting, losses);
        let mut zone = timing.zone.clone();
        let is_utc_time = timing.pinned && zone.name() == "UTC" && !timing.is_all_day;
        if is_utc_time && schedule.is_one_off() && item.extra.is_empty() {
            // A single time in UTC is an instant, and needs no zone of its own.
            schedule = Schedule::once(Moment::Instant(timing.due().and_utc()));
            zone = self.setting.zone.clone();
        } else {
            for time in &item.extra {
                schedule.extra.insert(timing.moment(time));
            }
            for time in &item.excluded {
                timing.instance(time).exclude_from(&mut schedule);
            }
        }
        if schedule.zone.is_none() && self.setting.pinned {
            schedule.zone = Some(zone.name().to_owned());
        }
        (schedule, zone)
    }

    /// A draft for each RRULE of an item. There is always at least one.
    fn drafts_of_rules(&mut self, item: &CalendarItem) -> Vec<Incoming> {
        let mut drafts = vec![self.draft(item.uid.clone(), item, item.rules.first())];
        let Ok((first, zone)) = &drafts[0].timing else { return drafts };
        let start = Moment::Wall(first.anchor().wall(zone));
        for (number, rule) in (2..).zip(item.rules.iter().skip(1)) {
            let mut draft = self.draft(format!("{}{FAMILY}rule{number}", item.uid), item, Some(rule));
            if let Ok((later, _)) = &mut draft.timing {
                // The first reminder already has the start and the extra dates.
                later.excluded.append(&mut later.extra);
                later.excluded.insert(start);
            }
            drafts.push(draft);
        }
        drafts
    }

    /// Adds the drafts of a series, and then those of its changed instances.
    fn add_series(&mut self, item: &CalendarItem, changes: &[CalendarItem]) {
        self.family.is_whole |= item.uid == self.family.uid || item.has_rivals;
        let place = self.family.drafts.len();
        let mut drafts = self.drafts_of_rules(item);
        if !changes.is_empty() && item.ended != Some(NoTimes::Cancelled) {
            self.apply_changes(&mut drafts, item, changes);
        }
        self.family.drafts.splice(place..place, drafts);
    }

    fn apply_changes(&mut self, drafts: &mut Vec<Incoming>, item: &CalendarItem, changes: &[CalendarItem]) {
        let Some(timing) = ItemTiming::of(item, self.setting) else {
            for change in changes {
                self.add_orphan(change);
            }
            return;
        };
        let excluded: HashSet<Instant> = item.excluded.iter().map(|time| timing.instant(time)).collect();
        let mut last_completed = None;
        for change in changes {
            let Some(replaced) = &change.replaces else {
                self.add_orphan(change);
                continue;
            };
            if change.replaces_rest {
                self.split(drafts, change, &timing, timing.moment(replaced));
            } else {
                self.replace(drafts, &excluded, change, &timing, replaced);
            }
            // One that is completed ahead of its time says nothing of those before it.
            if change.ended == Some(NoTimes::Completed) && timing.instant(replaced) <= self.setting.now {
                last_completed = last_completed.max(Some(timing.instant(replaced)));
            }
        }
        for draft in drafts {
            find_open_occurrence(draft, item, last_completed, self.setting.now);
        }
    }

    /// Takes a changed instance out of its series and makes it a reminder of its own. That is not needed if the change
    /// is to something that reminders do not have, like the attendees.
    fn replace(
        &mut self,
        drafts: &mut [Incoming],
        excluded: &HashSet<Instant>,
        change: &CalendarItem,
        timing: &ItemTiming,
        replaced: &TimeValue,
    ) {
        let was = timing.instant(replaced);
        let mut own = self.draft(instance_uid(change), change, None);
        own.replaces = Some(was);
        if excluded.contains(&was) {
            own.timing = Err(NoTimes::Cancelled);
        }
        let keeps_its_time = own.timing.as_ref().is_ok_and(|(schedule, zone)| schedule.anchor().instant(zone) == was);
        let is_the_same =
            keeps_its_time && own.details == drafts[0].details && drafts[0].timing.is_ok() && self.split_from.is_none();
        if is_the_same || matches!(own.timing, Err(NoTimes::Unreadable | NoTimes::Undated)) {
            return;
        }
        if let Some(from) = self.split_from
            && let Some(Incoming { timing: Ok((rest, zone)), .. }) = drafts.last_mut()
        {
            // The instance is now in the part that was split off, and has moved with it.
            let moved_by = rest.anchor().wall(zone) - from;
            rest.excluded.insert(Moment::Wall(zone.wall(was) + moved_by));
        } else {
            for draft in drafts {
                if let Ok((schedule, _)) = &mut draft.timing {
                    timing.instance(replaced).exclude_from(schedule);
                }
            }
        }
        self.family.drafts.push(own);
    }

    /// Applies a change with RANGE=THISANDFUTURE to the instance at `from`.
    ///
    /// Say that a meeting on Mondays at 10:00 moves to Tuesday at 11:00 from 8 March on. The series then ends just
    /// before 8 March at 10:00, and a new reminder takes its rule, its end and its later dates, all moved by 25 hours.
    fn split(&mut self, drafts: &mut Vec<Incoming>, change: &CalendarItem, timing: &ItemTiming, from: Moment) {
        let mut rest = self.draft(instance_uid(change), change, None);
        let Some(Incoming { timing: Ok((schedule, zone)), .. }) = drafts.last_mut() else { return };
        // Earlier changes of this kind have already moved the series by some amount.
        let moved_so_far = schedule.anchor().wall(zone) - self.split_from.unwrap_or(timing.due());
        let cut = from.wall(zone) + moved_so_far;
        let whole = schedule.clone();
        let end = schedule.end(zone);
        let [Series { rule, .. }] = schedule.series_mut() else { return };
        if let Ok((own, own_zone)) = &rest.timing {
            let start = own_zone.instant(own.anchor().wall(own_zone));
            let by = zone.wall(start) - cut;
            let days = (zone.wall(start).date() - cut.date()).num_days();
            let Some(mut later) = rule.shifted(days).filter(|rule| !rule.names_times()) else {
                self.family.problems.push(format!(
                    "{}: a change to this and all later instances, which keep their old times",
                    name(&change.details)
                ));
                return;
            };
            later.count = None;
            later.until = end.map(|end| Until::Moment(Moment::Wall(zone.wall(end) + by)));
            let series = Schedule {
                zone: whole.zone.clone(),
                dst_gap: DstGap::Shift,
                extra: moved_after(&whole.extra, cut, by, zone),
                excluded: moved_after(&whole.excluded, cut, by, zone),
                excluded_days: whole.excluded_days.iter().map(|day| (day.and_time(cut.time()) + by).date()).collect(),
                ..Schedule::by_rule(Moment::Instant(start), later, zone)
            };
            rest.timing = Ok((series, zone.clone()));
        }
        let last = match end {
            Some(end) => zone.wall(end).min(cut - SECOND),
            None => cut - SECOND,
        };
        rule.count = None;
        rule.until = Some(Until::Moment(Moment::Wall(last)));
        schedule.extra.retain(|extra| extra.wall(zone) < cut);
        self.split_from = Some(from.wall(zone));
        drafts.push(rest);
    }

    /// Adds a changed instance that came without its series.
    fn add_orphan(&mut self, change: &CalendarItem) {
        let mut draft = self.draft(instance_uid(change), change, None);
        if change.replaces_rest {
            self.family.problems.push(format!(
                "{}: its change to later instances, as the series did not come with it",
                name(&change.details)
            ));
        }
        if let Some(replaced) = &change.replaces {
            let zone = match &draft.timing {
                Ok((_, zone)) => zone,
                Err(_) => &self.setting.zone,
            };
            let wall = match replaced {
                TimeValue::Date(day) => day.and_time(self.setting.defaults.time),
                _ => replaced.wall_in(zone),
            };
            draft.replaces = Some(zone.instant(wall));
            if change.fault.is_none() {
                self.family.dropped_instances.push(match replaced {
                    TimeValue::Date(day) => Instance::Day(*day),
                    TimeValue::Floating(wall) => Instance::At(Moment::Wall(*wall)),
                    _ => Instance::At(Moment::Instant(replaced.wall_in(&Zone::default()).and_utc())),
                });
            }
        }
        self.family.drafts.push(draft);
    }
}

/// The times that are later than `cut`, each moved on the wall clock.
fn moved_after(times: &BTreeSet<Moment>, cut: NaiveDateTime, by: TimeDelta, zone: &Zone) -> BTreeSet<Moment> {
    let mut moved = BTreeSet::new();
    for time in times {
        let wall = time.wall(zone);
        if wall > cut {
            moved.insert(Moment::Wall(wall + by));
        }
    }
    moved
}

/// The UID of the reminder for a changed instance, like `abc#nudj-20270115T170000`.
fn instance_uid(change: &CalendarItem) -> String {
    let replaced = change.replaces.as_ref().map(|time| ical_time(Moment::Wall(time.wall_in(&Zone::default()))));
    format!("{}{FAMILY}{}", change.uid, replaced.unwrap_or_default())
}
