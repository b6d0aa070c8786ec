//! Turns the items that share a UID into the reminders that they need.

use chrono::NaiveDateTime;
use serde::Serialize;

use super::FAMILY;
use super::alarm::warnings;
use super::item::{Item, Stamp};
use super::timing::{Instance, Timing};
use crate::base::text::{one_line, shorten};
use crate::reminder::Details;
use crate::schedule::{DstGap, Moment, Rule, Schedule, Series, Setting, Until, ical_time};
use crate::zone::{SECOND, Zone};

/// Why an item has no times to come, whatever the date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Ended {
    Completed,
    Cancelled,
    Undated,
    Unreadable,
}

/// A reminder to be.
#[derive(Debug)]
pub struct Draft {
    pub uid: String,
    /// It is another program's event, as opposed to a task or an exported reminder.
    pub is_event: bool,
    pub details: Details,
    pub timing: Result<(Schedule, Zone), Ended>,
    /// How many days an all-day event covers; 0 for another.
    pub whole_days: usize,
    /// What of it was not carried over, for the report.
    pub losses: Vec<String>,
}

/// Everything that a calendar says under one UID.
#[derive(Debug, Default)]
pub struct Event {
    pub uid: String,
    pub is_from_nudj: bool,
    /// Whether the series itself came, and not only some changed instances.
    pub is_whole: bool,
    pub drafts: Vec<Draft>,
    /// The instances that are replaced, when the series did not come with them.
    pub dropped_instances: Vec<Instance>,
    pub problems: Vec<String>,
    /// The instance from which the latest RANGE=THISANDFUTURE applies.
    split_from: Option<NaiveDateTime>,
}

impl Event {
    pub(super) fn new(mut items: Vec<Item>, setting: &Setting) -> Self {
        let uid = items[0].uid.split(FAMILY).next().unwrap_or_default().to_owned();
        let mut event = Self { uid, is_from_nudj: items[0].is_from_nudj, ..Self::default() };
        // Of two versions of one item, the higher SEQUENCE wins, and then the later in the file.
        let key = |item: &Item| (item.uid.clone(), item.replaces.as_ref().map(|id| id.wall_in(&Zone::default())));
        items.reverse();
        items.sort_by_cached_key(|item| (key(item), std::cmp::Reverse(item.sequence)));
        items.dedup_by(|older, newer| {
            let times = |item: &Item| [&item.start, &item.end].map(|stamp| stamp.as_ref().map(Stamp::written));
            let is_same = key(older) == key(newer);
            if is_same && (older.details != newer.details || times(older) != times(newer)) {
                event.problems.push(format!(
                    "{}: an earlier version of {}, with the same UID",
                    name(&older.details),
                    name(&newer.details)
                ));
            }
            is_same
        });
        for version in items.chunk_by(|a, b| a.uid == b.uid) {
            match version.split_first() {
                Some((series, changes)) if series.replaces.is_none() => event.add_series(series, changes, setting),
                _ => version.iter().for_each(|change| event.add_orphan(change, setting)),
            }
        }
        for draft in &mut event.drafts {
            if draft.timing.as_ref().is_ok_and(|(schedule, _)| !schedule.is_sound()) {
                event
                    .problems
                    .push(format!("{}: left out, as it has a date outside the years 1 to 9999", name(&draft.details)));
                draft.timing = Err(Ended::Unreadable);
            }
        }
        event
    }

    /// The draft of one item by itself, under one of its rules.
    fn draft(&mut self, uid: String, item: &Item, rule: Option<&Rule>, setting: &Setting) -> Draft {
        let (mut details, mut losses) = (item.details.clone(), item.losses.clone());
        let found = match (item.ended, &item.fault, Timing::of(item, setting)) {
            (Some(ended), ..) => Err(ended),
            (_, Some(fault), _) => {
                self.problems.push(format!("{}: left out, as {fault}", name(&item.details)));
                Err(Ended::Unreadable)
            }
            (.., None) => Err(Ended::Undated),
            (.., Some(timing)) => {
                details.set_warnings(warnings(item, timing.due(), &timing.zone, &mut losses));
                let mut schedule = timing.schedule(rule, setting, &mut losses);
                // A single time in UTC is an instant, and needs no zone.
                if schedule.is_one_off()
                    && item.extra.is_empty()
                    && timing.pinned
                    && timing.zone.name() == "UTC"
                    && !timing.is_all_day
                {
                    Ok((Schedule::once(Moment::Instant(timing.due().and_utc())), setting.zone.clone()))
                } else {
                    schedule.extra.extend(item.extra.iter().map(|stamp| timing.moment(stamp)));
                    item.excluded.iter().for_each(|stamp| timing.instance(stamp).exclude_from(&mut schedule));
                    Ok((schedule, timing.zone))
                }
            }
        };
        let timing = found.map(|(schedule, zone)| match schedule.zone {
            None if setting.pinned => (Schedule { zone: Some(zone.name().to_owned()), ..schedule }, zone),
            _ => (schedule, zone),
        });
        losses.dedup();
        Draft {
            uid,
            is_event: !item.is_task && !item.is_from_nudj,
            details,
            timing,
            whole_days: item.whole_days(),
            losses: losses.iter().map(|loss| format!("{}: {loss}", name(&item.details))).collect(),
        }
    }

    fn add_series(&mut self, item: &Item, changes: &[Item], setting: &Setting) {
        self.is_whole |= item.uid == self.uid;
        let place = self.drafts.len();
        let mut drafts = vec![self.draft(item.uid.clone(), item, item.rules.first(), setting)];
        if drafts[0].timing.is_ok() {
            for (number, rule) in (2..).zip(item.rules.iter().skip(1)) {
                let mut draft = self.draft(format!("{}{FAMILY}rule{number}", item.uid), item, Some(rule), setting);
                if let (Ok((later, _)), Ok((first, zone))) = (&mut draft.timing, &drafts[0].timing) {
                    // The start and the extra dates are the first rule's to give.
                    later.excluded.extend(
                        std::mem::take(&mut later.extra).into_iter().chain([Moment::Wall(first.anchor().wall(zone))]),
                    );
                }
                drafts.push(draft);
            }
        }
        let timing = Timing::of(item, setting);
        for change in changes.iter().filter(|_| item.ended != Some(Ended::Cancelled)) {
            match (&timing, &change.replaces) {
                (Some(timing), Some(replaced)) if change.replaces_rest => {
                    self.split(&mut drafts, item, change, timing.moment(replaced), setting)
                }
                (Some(timing), Some(replaced)) => self.replace(&mut drafts, item, change, timing, replaced, setting),
                _ => self.add_orphan(change, setting),
            }
        }
        self.drafts.splice(place..place, drafts);
    }

    /// A changed instance leaves its series and becomes a reminder of its own, unless a reminder would be the same.
    fn replace(
        &mut self,
        drafts: &mut [Draft],
        item: &Item,
        change: &Item,
        timing: &Timing,
        replaced: &Stamp,
        setting: &Setting,
    ) {
        let was = timing.moment(replaced).instant(&timing.zone);
        let mut own = self.draft(instance_uid(change), change, None, setting);
        if item.excluded.iter().any(|stamp| timing.moment(stamp).instant(&timing.zone) == was) {
            own.timing = Err(Ended::Cancelled);
        }
        let stays_put = own.timing.as_ref().is_ok_and(|(schedule, zone)| schedule.anchor().instant(zone) == was);
        let is_the_same =
            stays_put && own.details == drafts[0].details && drafts[0].timing.is_ok() && self.split_from.is_none();
        if is_the_same || matches!(own.timing, Err(Ended::Unreadable | Ended::Undated)) {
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
        self.drafts.push(own);
    }

    /// RANGE=THISANDFUTURE: the series ends before the instance, and goes on as a reminder moved like it.
    fn split(&mut self, drafts: &mut Vec<Draft>, item: &Item, change: &Item, from: Moment, setting: &Setting) {
        let mut rest = self.draft(instance_uid(change), change, None, setting);
        let (Some(Ok((schedule, zone))), Some(timing)) =
            (drafts.last_mut().map(|draft| &mut draft.timing), Timing::of(item, setting))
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
                return self.problems.push(format!(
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
    fn add_orphan(&mut self, change: &Item, setting: &Setting) {
        let draft = self.draft(instance_uid(change), change, None, setting);
        if change.replaces_rest {
            self.problems.push(format!(
                "{}: its change to later instances, as the series did not come with it",
                name(&change.details)
            ));
        }
        self.dropped_instances.extend(change.replaces.as_ref().filter(|_| change.fault.is_none()).map(|replaced| {
            match replaced {
                Stamp::Date(day) => Instance::Day(*day),
                Stamp::Floating(wall) => Instance::At(Moment::Wall(*wall)),
                _ => Instance::At(Moment::Instant(replaced.wall_in(&Zone::default()).and_utc())),
            }
        }));
        self.drafts.push(draft);
    }
}

fn instance_uid(change: &Item) -> String {
    let replaced = change.replaces.as_ref().map(|stamp| ical_time(Moment::Wall(stamp.wall_in(&Zone::default()))));
    format!("{}{FAMILY}{}", change.uid, replaced.unwrap_or_default())
}

/// How the report names an item.
fn name(details: &Details) -> String {
    format!("\"{}\"", shorten(&one_line(&details.message), 60))
}
