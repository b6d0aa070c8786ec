//! Finds the reminder that stands for each item of a source.
//!
//! Some feeds make up new UIDs at each download, and some number their items, so that a UID passes from one to another.
//! Items are therefore matched by their *likeness*, a digest of their text and time, before they are matched by UID.
//! Only an item that matches in neither way is a new one.

use std::collections::{HashMap, HashSet};

use crate::base::text::fingerprint;
use crate::ical::ItemFamily;
use crate::store::Followed;

/// A digest of an event's text and time. A series goes by its rule and its time of day, as some feeds move its start
/// on.
fn likeness(event: &ItemFamily) -> String {
    let Some(draft) = event.drafts.first() else { return String::new() };
    let time = match &draft.timing {
        Ok((schedule, zone)) => match schedule.only_rule() {
            Some(rule) => format!("{rule} {}", schedule.anchor().wall(zone).time()),
            None => schedule.anchor().to_string(),
        },
        Err(_) => String::new(),
    };
    fingerprint(format!("{} {time}", draft.details.message).as_bytes())
}

/// One item of the source, and what is known of it.
pub(super) struct Pair<'a> {
    pub likeness: String,
    pub known: Option<&'a Followed>,
    /// The uid of its reminder.
    pub uid: String,
}

/// What an item has to share with a known one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MatchBy {
    Both,
    Likeness,
    Uid,
}

/// A pair for each event, in their order. The uid of a new reminder starts with `prefix`.
pub(super) fn pair<'a>(events: &[ItemFamily], known: &'a [Followed], prefix: &str) -> Vec<Pair<'a>> {
    let mut by_uid: HashMap<&str, Vec<&Followed>> = HashMap::new();
    let mut by_likeness: HashMap<&str, Vec<&Followed>> = HashMap::new();
    let mut in_use: HashSet<&str> = HashSet::new();
    for item in known {
        if let (Some(source_uid), Some(likeness)) = (&item.source_uid, &item.likeness) {
            by_uid.entry(source_uid).or_default().push(item);
            by_likeness.entry(likeness).or_default().push(item);
            in_use.insert(&item.uid);
        }
    }
    let mut pairs: Vec<Pair> =
        events.iter().map(|event| Pair { likeness: likeness(event), known: None, uid: String::new() }).collect();
    let mut taken: HashSet<&str> = HashSet::new();
    for match_by in [MatchBy::Both, MatchBy::Likeness, MatchBy::Uid] {
        for (pair, event) in pairs.iter_mut().zip(events) {
            if pair.known.is_some() {
                continue;
            }
            let candidates = match match_by {
                MatchBy::Both | MatchBy::Uid => by_uid.get_mut(event.uid.as_str()),
                MatchBy::Likeness => by_likeness.get_mut(pair.likeness.as_str()),
            };
            let Some(candidates) = candidates else { continue };
            let likeness = if match_by == MatchBy::Both { Some(pair.likeness.as_str()) } else { None };
            pair.known = take_one(candidates, likeness, &mut taken);
        }
    }
    for (pair, event) in pairs.iter_mut().zip(events) {
        if let Some(item) = pair.known {
            pair.uid = item.uid.clone();
            continue;
        }
        pair.uid = format!("{prefix}{}", event.uid);
        if in_use.contains(pair.uid.as_str()) {
            pair.uid = format!("{}-{}", pair.uid, pair.likeness);
        }
    }
    pairs
}

/// Takes the last candidate that no other item has taken, and that has the `likeness` if one is given.
fn take_one<'a>(
    candidates: &mut Vec<&'a Followed>,
    likeness: Option<&str>,
    taken: &mut HashSet<&'a str>,
) -> Option<&'a Followed> {
    // Those that are taken are dropped from the end, so that many items that are alike do not take quadratic time.
    while candidates.last().is_some_and(|item| taken.contains(item.uid.as_str())) {
        candidates.pop();
    }
    for &item in candidates.iter().rev() {
        let fits = likeness.is_none() || item.likeness.as_deref() == likeness;
        if fits && taken.insert(&item.uid) {
            return Some(item);
        }
    }
    None
}
