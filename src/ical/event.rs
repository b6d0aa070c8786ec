//! Turns the items that share a UID into the reminders that they need.

use std::collections::HashSet;

use chrono::NaiveDateTime;

use super::alarm::{first_after, warnings};
use super::draft::{Incoming, ItemFamily, Nature, NoTimes, name};
use super::item::{Item, Stamp};
use super::mark::Echo;
use super::timing::{Instance, Timing};
use super::{FAMILY, versions};
use crate::schedule::{DstGap, Moment, Rule, Schedule, Series, Setting, Until, ical_time};
use crate::zone::{Instant, SECOND, Zone};

struct Reading<'a> {
    event: ItemFamily,
    setting: &'a Setting,
    /// The instance from which the latest RANGE=THISANDFUTURE applies.
    split_from: Option<NaiveDateTime>,
}

pub fn read(mut items: Vec<Item>, setting: &Setting) -> ItemFamily {
    let uid = items[0].uid.split(FAMILY).next().unwrap_or_default().to_owned();
    let mut event = ItemFamily { uid, echo: Echo::of(&items), ..ItemFamily::default() };
    for lost in items.extract_if(.., |item| item.is_override && item.replaces.is_none()) {
        let fault = lost.fault.unwrap_or("its RECURRENCE-ID is empty".into());
        event.problems.push(format!("{}: a change to one instance, as {fault}", name(&lost.details)));
    }
    let items = versions::latest(items, &mut event.problems);
    let mut reading = Reading { event, setting, split_from: None };
    for version in items.chunk_by(|a, b| a.uid == b.uid) {
        match version.split_first() {
            Some((series, changes)) if series.replaces.is_none() => reading.add_series(series, changes),
            _ => version.iter().for_each(|change| reading.add_orphan(change)),
        }
    }
    let mut event = reading.event;
    for draft in &mut event.drafts {
        if draft.timing.as_ref().is_ok_and(|(schedule, _)| !schedule.is_sound()) {
            event
                .problems
                .push(format!("{}: left out, as it has a date outside the years 1 to 9999", name(&draft.details)));
            draft.timing = Err(NoTimes::Unreadable);
        }
    }
    event.drafts.shrink_to_fit();
    event
}

/// Notes which occurrence of a task is open: the first after the last that was completed.
fn find_the_open_one(draft: &mut Incoming, item: &Item, completed: Option<Instant>, now: Instant) {
    let (Nature::Task { open, alarm }, Ok((schedule, zone))) = (&mut draft.nature, &draft.timing) else { return };
    if !schedule.is_sound() {
        return;
    }
    *open = completed.map_or_else(|| schedule.all(zone), |completed| schedule.after(completed, zone)).next();
    *alarm = open.filter(|open| open.at <= now).and_then(|_| first_after(item, now, zone));
    if alarm.is_some() {
        draft.losses.retain(|loss| !loss.ends_with(super::alarm::AFTER_IT_IS_DUE));
    }
}

impl Reading<'_> {
    /// The draft of one item by itself, under one of its rules.
    fn draft(&mut self, uid: String, item: &Item, rule: Option<&Rule>) -> Incoming {
        let (mut details, mut losses) = (item.details.clone(), item.losses.clone());
        let found = match (item.ended, &item.fault, Timing::of(item, self.setting)) {
            (Some(ended), ..) => Err(ended),
            (_, Some(fault), _) => {
                self.event.problems.push(format!("{}: left out, as {fault}", name(&item.details)));
                Err(NoTimes::Unreadable)
            }
            (.., None) => Err(NoTimes::Undated),
            (.., Some(timing)) => {
                details.set_warnings(warnings(item, timing.due(), &timing.zone, &mut losses));
                let mut schedule = timing.schedule(rule, self.setting, &mut losses);
                // A single time in UTC is an instant, and needs no zone.
                if schedule.is_one_off()
                    && item.extra.is_empty()
                    && timing.pinned
                    && timing.zone.name() == "UTC"
                    && !timing.is_all_day
                {
                    Ok((Schedule::once(Moment::Instant(timing.due().and_utc())), self.setting.zone.clone()))
                } else {
                    schedule.extra.extend(item.extra.iter().map(|stamp| timing.moment(stamp)));
                    item.excluded.iter().for_each(|stamp| timing.instance(stamp).exclude_from(&mut schedule));
                    Ok((schedule, timing.zone))
                }
            }
        };
        let timing = found.map(|(schedule, zone)| match schedule.zone {
            None if self.setting.pinned => (Schedule { zone: Some(zone.name().to_owned()), ..schedule }, zone),
            _ => (schedule, zone),
        });
        losses.dedup();
        let nature = match (item.is_from_nudj, item.is_task) {
            (true, _) => Nature::Exported,
            (_, true) => Nature::Task { open: None, alarm: None },
            _ => Nature::Event { length: item.length() },
        };
        let losses = losses.iter().map(|loss| format!("{}: {loss}", name(&item.details))).collect();
        let mut draft =
            Incoming { uid, nature, is_all_day: item.is_all_day(), details, timing, replaces: None, losses };
        find_the_open_one(&mut draft, item, None, self.setting.now);
        draft
    }

    fn add_series(&mut self, item: &Item, changes: &[Item]) {
        self.event.is_whole |= item.uid == self.event.uid || item.has_rivals;
        let place = self.event.drafts.len();
        let mut drafts = vec![self.draft(item.uid.clone(), item, item.rules.first())];
        if drafts[0].timing.is_ok() {
            for (number, rule) in (2..).zip(item.rules.iter().skip(1)) {
                let mut draft = self.draft(format!("{}{FAMILY}rule{number}", item.uid), item, Some(rule));
                if let (Ok((later, _)), Ok((first, zone))) = (&mut draft.timing, &drafts[0].timing) {
                    // The start and the extra dates are the first rule's to give.
                    later.excluded.extend(
                        std::mem::take(&mut later.extra).into_iter().chain([Moment::Wall(first.anchor().wall(zone))]),
                    );
                }
                drafts.push(draft);
            }
        }
        let timing = Timing::of(item, self.setting);
        let due_at = |stamp: &Stamp| timing.as_ref().map(|timing| timing.moment(stamp).instant(&timing.zone));
        let excluded: HashSet<Instant> = item.excluded.iter().filter_map(due_at).collect();
        for change in changes.iter().filter(|_| item.ended != Some(NoTimes::Cancelled)) {
            match (&timing, &change.replaces) {
                (Some(timing), Some(replaced)) if change.replaces_rest => {
                    self.split(&mut drafts, item, change, timing.moment(replaced))
                }
                (Some(timing), Some(replaced)) => self.replace(&mut drafts, &excluded, change, timing, replaced),
                _ => self.add_orphan(change),
            }
        }
        if !changes.is_empty() {
            let completed = changes.iter().filter(|change| change.ended == Some(NoTimes::Completed));
            let completed = completed.filter_map(|change| due_at(change.replaces.as_ref()?)).max();
            drafts.iter_mut().for_each(|draft| find_the_open_one(draft, item, completed, self.setting.now));
        }
        self.event.drafts.splice(place..place, drafts);
    }

    /// A changed instance leaves its series and becomes a reminder of its own, unless a reminder would be the same.
    fn replace(
        &mut self,
        drafts: &mut [Incoming],
        excluded: &HashSet<Instant>,
        change: &Item,
        timing: &Timing,
        replaced: &Stamp,
    ) {
        let was = timing.moment(replaced).instant(&timing.zone);
        let mut own = self.draft(instance_uid(change), change, None);
        own.replaces = Some(was);
        if excluded.contains(&was) {
            own.timing = Err(NoTimes::Cancelled);
        }
        let stays_put = own.timing.as_ref().is_ok_and(|(schedule, zone)| schedule.anchor().instant(zone) == was);
        let is_the_same =
            stays_put && own.details == drafts[0].details && drafts[0].timing.is_ok() && self.split_from.is_none();
        if is_the_same || matches!(own.timing, Err(NoTimes::Unreadable | NoTimes::Undated)) {
            return;
        }
        match (self.split_from, drafts.last_mut().map(|draft| &mut draft.timing)) {
            (Some(from), Some(Ok((rest, zone)))) => {
                rest.excluded.insert(Moment::Wall(zone.wall(was) + (rest.anchor().wall(zone) - from)));
            }
            _ => drafts
                .iter_mut()
                .filter_map(|draft| draft.timing.as_mut().ok())
                .for_each(|(series, _)| timing.instance(replaced).exclude_from(series)),
        }
        self.event.drafts.push(own);
    }

    /// RANGE=THISANDFUTURE: the series ends before the instance, and goes on as a reminder moved like it.
    fn split(&mut self, drafts: &mut Vec<Incoming>, item: &Item, change: &Item, from: Moment) {
        let mut rest = self.draft(instance_uid(change), change, None);
        let (Some(Ok((schedule, zone))), Some(timing)) =
            (drafts.last_mut().map(|draft| &mut draft.timing), Timing::of(item, self.setting))
        else {
            return;
        };
        // Earlier changes of this kind have already moved the series by some amount.
        let moved_so_far = schedule.anchor().wall(zone) - self.split_from.unwrap_or(timing.due());
        let cut = from.wall(zone) + moved_so_far;
        let (whole, end) = (schedule.clone(), schedule.end(zone));
        let [Series { rule, .. }] = schedule.series_mut() else { return };
        if let Ok((own, own_zone)) = &rest.timing {
            let start = own_zone.instant(own.anchor().wall(own_zone));
            let by = zone.wall(start) - cut;
            let Some(mut later) =
                rule.shifted((zone.wall(start).date() - cut.date()).num_days()).filter(|rule| !rule.names_times())
            else {
                return self.event.problems.push(format!(
                    "{}: a change to this and all later instances, which keep their old times",
                    name(&change.details)
                ));
            };
            (later.count, later.until) = (None, end.map(|end| Until::Moment(Moment::Wall(zone.wall(end) + by))));
            let shift = |moment: &Moment| {
                Some(moment.wall(zone)).filter(|wall| *wall > cut).map(|wall| Moment::Wall(wall + by))
            };
            let series = Schedule {
                zone: whole.zone.clone(),
                dst_gap: DstGap::Shift,
                extra: whole.extra.iter().filter_map(shift).collect(),
                excluded: whole.excluded.iter().filter_map(shift).collect(),
                excluded_days: whole.excluded_days.iter().map(|day| (day.and_time(cut.time()) + by).date()).collect(),
                ..Schedule::by_rule(Moment::Instant(start), later, zone)
            };
            rest.timing = Ok((series, zone.clone()));
        }
        let last = end.map_or(cut - SECOND, |end| zone.wall(end).min(cut - SECOND));
        (rule.count, rule.until) = (None, Some(Until::Moment(Moment::Wall(last))));
        schedule.extra.retain(|extra| extra.wall(zone) < cut);
        self.split_from = Some(from.wall(zone));
        drafts.push(rest);
    }

    /// A changed instance that came without its series.
    fn add_orphan(&mut self, change: &Item) {
        let mut draft = self.draft(instance_uid(change), change, None);
        let zone = draft.timing.as_ref().map_or(&self.setting.zone, |(_, zone)| zone);
        draft.replaces = change.replaces.as_ref().map(|replaced| match replaced {
            Stamp::Date(day) => zone.instant(day.and_time(self.setting.defaults.time)),
            _ => zone.instant(replaced.wall_in(zone)),
        });
        if change.replaces_rest {
            self.event.problems.push(format!(
                "{}: its change to later instances, as the series did not come with it",
                name(&change.details)
            ));
        }
        self.event.dropped_instances.extend(change.replaces.as_ref().filter(|_| change.fault.is_none()).map(
            |replaced| match replaced {
                Stamp::Date(day) => Instance::Day(*day),
                Stamp::Floating(wall) => Instance::At(Moment::Wall(*wall)),
                _ => Instance::At(Moment::Instant(replaced.wall_in(&Zone::default()).and_utc())),
            },
        ));
        self.event.drafts.push(draft);
    }
}

fn instance_uid(change: &Item) -> String {
    let replaced = change.replaces.as_ref().map(|stamp| ical_time(Moment::Wall(stamp.wall_in(&Zone::default()))));
    format!("{}{FAMILY}{}", change.uid, replaced.unwrap_or_default())
}
