//! Finds the reminder that stands for each item of a source.
//!
//! Some feeds make up their UIDs at each download, and some number their items. So an item is known by its text and
//! time before it is known by its UID, and only one that has changed in both ways is a new one.

use std::collections::{HashMap, HashSet};

use crate::base::text::fingerprint;
use crate::ical::ItemFamily;
use crate::store::Followed;

/// A digest of an event's text and time. A series goes by its rule and its time of day, as some feeds move its start on.
pub fn likeness(event: &ItemFamily) -> String {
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
pub struct Pair<'a> {
    pub likeness: String,
    pub known: Option<&'a Followed>,
    /// That of its reminder.
    pub uid: String,
}

/// A pair for each event, in their order. A new uid starts with `prefix`.
pub fn pair<'a>(events: &[ItemFamily], known: &'a [Followed], prefix: &str) -> Vec<Pair<'a>> {
    let mut by_uid: HashMap<&str, Vec<&Followed>> = HashMap::new();
    let mut by_likeness: HashMap<&str, Vec<&Followed>> = HashMap::new();
    for item in known {
        if let (Some(source_uid), Some(likeness)) = (&item.source_uid, &item.likeness) {
            by_uid.entry(source_uid).or_default().push(item);
            by_likeness.entry(likeness).or_default().push(item);
        }
    }
    let mut pairs: Vec<Pair> =
        events.iter().map(|event| Pair { likeness: likeness(event), known: None, uid: String::new() }).collect();
    let mut taken: HashSet<&str> = HashSet::new();
    for step in [Step::Both, Step::Likeness, Step::Uid] {
        for (pair, event) in pairs.iter_mut().zip(events).filter(|(pair, _)| pair.known.is_none()) {
            let candidates = match step {
                Step::Both | Step::Uid => by_uid.get_mut(event.uid.as_str()),
                Step::Likeness => by_likeness.get_mut(pair.likeness.as_str()),
            };
            let Some(candidates) = candidates else { continue };
            while candidates.pop_if(|item| taken.contains(item.uid.as_str())).is_some() {}
            let fits = |item: &&&Followed| step != Step::Both || item.likeness.as_ref() == Some(&pair.likeness);
            pair.known = candidates.iter().rev().filter(fits).find(|item| !taken.contains(item.uid.as_str())).copied();
            if let Some(item) = pair.known {
                taken.insert(&item.uid);
                pair.uid = item.uid.clone();
            }
        }
    }
    let in_use: HashSet<&str> =
        by_uid.values().chain(by_likeness.values()).flatten().map(|it| it.uid.as_str()).chain(taken).collect();
    for (pair, event) in pairs.iter_mut().zip(events).filter(|(pair, _)| pair.known.is_none()) {
        pair.uid = format!("{prefix}{}", event.uid);
        if in_use.contains(pair.uid.as_str()) {
            pair.uid = format!("{}-{}", pair.uid, pair.likeness);
        }
    }
    pairs
}

/// What an item has to share with a known one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Both,
    Likeness,
    Uid,
}
