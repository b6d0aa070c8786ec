//! Tells the versions of one item from different items that share a UID.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{NaiveDateTime, TimeDelta};

use super::FAMILY;
use super::draft::name;
use super::item::CalendarItem;
use super::value::TimeValue;
use crate::base::text::fingerprint;
use crate::zone::Zone;

/// Some programs set each DTSTAMP as they write the file. Stamps that are no further apart than this say nothing of
/// which item is newer.
const ONE_EXPORT: TimeDelta = TimeDelta::minutes(1);

/// Keeps the latest version of each item, with a series before its changed instances.
///
/// Some programs give different events one UID. Where nothing says that one is newer than the other, and their names or
/// times differ, they are *rivals*: all are kept, each under a UID of its own.
pub(super) fn latest(mut items: Vec<CalendarItem>, problems: &mut Vec<String>) -> Vec<CalendarItem> {
    if items.len() == 1 {
        return items;
    }
    // The sort is stable, so of two equal versions the one that came later is now first.
    items.reverse();
    items.sort_by_cached_key(|item| (key(item), Reverse((item.sequence, item.modified, item.stamped, item.file))));
    let mut kept: Vec<CalendarItem> = Vec::new();
    let mut rivals = Vec::new();
    let mut seen = HashSet::new();
    for item in items {
        let Some(latest) = kept.last_mut().filter(|latest| key(latest) == key(&item)) else {
            kept.push(item);
            continue;
        };
        if identity(latest) == identity(&item) && latest.details == item.details {
            // It was given twice.
        } else if item.is_override || is_newer(latest, &item) || identity(latest) == identity(&item) {
            problems.push(format!(
                "{}: an earlier version of {}, with the same UID",
                name(&item.details),
                name(&latest.details)
            ));
        } else if seen.insert(identity(&item)) {
            latest.has_rivals = true;
            rivals.push(item);
        }
    }
    // A series with changed instances keeps its UID, so that they still belong to it.
    let has_instances: HashSet<String> =
        kept.iter().filter(|item| item.is_override).map(|item| item.uid.clone()).collect();
    for item in &mut kept {
        if item.has_rivals && !has_instances.contains(&item.uid) {
            item.uid = own_uid(item);
        }
    }
    for item in &mut rivals {
        item.uid = own_uid(item);
    }
    kept.extend(rivals.into_iter().rev());
    kept
}

/// The UID that sets an item apart from its rivals.
fn own_uid(item: &CalendarItem) -> String {
    format!("{}{FAMILY}{}", item.uid, identity(item))
}

/// What the versions of one item have in common: the UID and the RECURRENCE-ID.
fn key(item: &CalendarItem) -> (String, Option<NaiveDateTime>) {
    (item.uid.clone(), item.replaces.as_ref().map(|id| id.wall_in(&Zone::default())))
}

/// Whether anything shows `a` to be newer than `b`, given that it was sorted before it.
fn is_newer(a: &CalendarItem, b: &CalendarItem) -> bool {
    let is_stamped_later = a.stamped.zip(b.stamped).is_some_and(|(a, b)| a - b > ONE_EXPORT);
    a.sequence != b.sequence || a.modified != b.modified || is_stamped_later || a.file != b.file
}

/// A digest of what tells rivals apart: their names and their times.
fn identity(item: &CalendarItem) -> String {
    let start = item.start.as_ref().map(TimeValue::written).unwrap_or_default();
    let end = item.end.as_ref().map(TimeValue::written).unwrap_or_default();
    fingerprint(format!("{} {} {start} {end}", item.uid, item.details.message).as_bytes())
}
