//! Tells the versions of one item from different items that share a UID.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{NaiveDateTime, TimeDelta};

use super::FAMILY;
use super::draft::name;
use super::item::{Item, Stamp};
use crate::base::text::fingerprint;
use crate::zone::Zone;

/// A program that stamps each item as it writes the file is done within this time.
const ONE_EXPORT: TimeDelta = TimeDelta::minutes(1);

/// Keeps the latest version of each item, with a series before its changed instances. Those that nothing orders are
/// all kept, each under a UID of its own.
pub fn latest(mut items: Vec<Item>, problems: &mut Vec<String>) -> Vec<Item> {
    if items.len() == 1 {
        return items;
    }
    items.reverse();
    items.sort_by_cached_key(|item| (key(item), Reverse((item.sequence, item.modified, item.stamped, item.file))));
    let (mut kept, mut rivals) = (Vec::<Item>::new(), Vec::new());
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
    // A changed instance stays with the series that it was found beside.
    let has_instances: HashSet<String> =
        kept.iter().filter(|item| item.is_override).map(|item| item.uid.clone()).collect();
    for item in kept.iter_mut().filter(|item| item.has_rivals && !has_instances.contains(&item.uid)).chain(&mut rivals)
    {
        item.uid = format!("{}{FAMILY}{}", item.uid, identity(item));
    }
    kept.extend(rivals.into_iter().rev());
    kept
}

fn key(item: &Item) -> (String, Option<NaiveDateTime>) {
    (item.uid.clone(), item.replaces.as_ref().map(|id| id.wall_in(&Zone::default())))
}

fn is_newer(a: &Item, b: &Item) -> bool {
    let is_stamped_later = a.stamped.zip(b.stamped).is_some_and(|(a, b)| a - b > ONE_EXPORT);
    a.sequence != b.sequence || a.modified != b.modified || is_stamped_later || a.file != b.file
}

/// What makes two items different ones: their names and their times.
fn identity(item: &Item) -> String {
    let times = [&item.start, &item.end].map(|stamp| stamp.as_ref().map(Stamp::written).unwrap_or_default());
    fingerprint(format!("{} {} {} {}", item.uid, item.details.message, times[0], times[1]).as_bytes())
}
