//! Which entries of the queue share a notification, so that a channel never gets a flood.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::queue::{Purpose, QueueEntry};
use crate::channel::MOST_SINGLY;
use crate::reminder::Via;
use crate::zone::Instant;

/// Plasma holds back all later popups, other programs' too, behind four or five.
pub(super) const MOST_POPUPS: usize = 3;

/// The indexes of the entries that go in one notification.
pub(super) type Batch = Vec<usize>;

/// The notifications for one channel, in the order of sending.
///
/// The urgent entries come first, each by itself, or as one digest if they are many. The popups that are shown again
/// follow by the same rule. Then come the ordinary entries, each by itself, and one notification for all nags; if those
/// and the urgent ones are many together, the ordinary entries and the nags share a digest. Last come a digest of the
/// retries, and the bulletin.
pub(super) fn batches(entries: &[QueueEntry], via: Via) -> Vec<Batch> {
    let mut urgent = Batch::new();
    let mut shown_again = Batch::new();
    let mut ordinary = Batch::new();
    let mut nags = Batch::new();
    let mut retries = Batch::new();
    let mut bulletin = Batch::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some(destination) = entry.ready_for(via) else { continue };
        match entry.purpose {
            Purpose::KeepOpen(_) => {}
            Purpose::Bulletin(_) => bulletin.push(index),
            _ if destination.is_in_outbox => retries.push(index),
            _ if entry.is_nag() => nags.push(index),
            _ if entry.is_urgent() => urgent.push(index),
            Purpose::ShowAgain(_) => shown_again.push(index),
            Purpose::Deliver => ordinary.push(index),
        }
    }
    let most_singly = if via == Via::Desktop { MOST_POPUPS } else { MOST_SINGLY };
    let are_many = urgent.len() + ordinary.len() + usize::from(!nags.is_empty()) > most_singly;

    let mut batches = Vec::new();
    for group in [urgent, shown_again] {
        if group.len() > most_singly {
            batches.push(group);
        } else {
            push_singly(&mut batches, &group);
        }
    }
    if are_many {
        ordinary.extend(nags);
        batches.push(ordinary);
    } else {
        push_singly(&mut batches, &ordinary);
        batches.push(nags);
    }
    batches.push(retries);
    batches.push(bulletin);
    batches.retain(|batch| !batch.is_empty());
    batches
}

fn push_singly(batches: &mut Vec<Batch>, indexes: &[usize]) {
    for index in indexes {
        batches.push(vec![*index]);
    }
}

/// The notifications for a desktop that has room for only so many popups, those that are already open among them. A
/// bulletin is not counted, and comes last.
pub(super) fn batches_for_the_screen(entries: &[QueueEntry], room: usize) -> Vec<Batch> {
    let mut batches = batches(entries, Via::Desktop);
    let bulletin = batches.pop_if(|last| entries[last[0]].is_a_bulletin());
    let mut popups = batches.clone();
    popups.extend(open_popups(entries));
    let digests = popups.iter().filter(|popup| popup.len() > 1).count();
    if popups.len() > room || digests > 1 {
        batches = merge_to_fit(entries, popups, room);
    }
    if let Some(bulletin) = bulletin {
        batches.push(bulletin);
    }
    batches
}

/// The entries of each popup that is open.
fn open_popups(entries: &[QueueEntry]) -> Vec<Batch> {
    let mut by_popup: BTreeMap<Option<i64>, Batch> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Purpose::KeepOpen(row) = &entry.purpose {
            by_popup.entry(row.popup).or_default().push(index);
        }
    }
    by_popup.into_values().collect()
}

/// Makes new and open popups fit, and returns what has to be sent for that. The urgent and the newest stay single, and
/// the rest become one digest that leads with what is new.
///
/// With room for three, say that A, B and C are open, oldest first, and D falls due. D and C stay single, and B and A
/// become a digest. C is open already, so only the digest and D are sent.
fn merge_to_fit(entries: &[QueueEntry], mut popups: Vec<Batch>, room: usize) -> Vec<Batch> {
    popups.sort_by_key(|popup| Reverse(precedence(&entries[popup[0]])));
    let mut singles = Vec::new();
    let mut digest = Batch::new();
    for popup in popups {
        // One place is kept for the digest.
        if popup.len() == 1 && singles.len() + 1 < room {
            singles.push(popup[0]);
        } else {
            digest.extend(popup);
        }
    }
    digest.sort_by_key(|index| Reverse((!entries[*index].is_kept_open(), precedence(&entries[*index]))));
    singles.retain(|index| !entries[*index].is_kept_open());
    // The digest goes first, because it closes the popups that it takes over, which makes room for the others.
    let mut batches = vec![digest];
    push_singly(&mut batches, &singles);
    batches
}

/// The greater this is, the better an entry's claim to a popup of its own.
fn precedence(entry: &QueueEntry) -> (bool, bool, bool, Instant) {
    (entry.is_urgent(), entry.is_a_delivery(), !entry.is_kept_open(), entry.head().due)
}
