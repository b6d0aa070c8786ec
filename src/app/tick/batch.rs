//! Which letters share a notification, so that a channel never gets a flood.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::outgoing::{Outgoing, Role};
use crate::reminder::Via;

/// Plasma holds back all later popups, other programs' too, behind four or five.
pub const MOST_POPUPS: usize = 3;

/// On the other channels, more reminders than this at once become one digest.
const MOST_SINGLY: usize = 5;

/// The indexes of the letters in one notification.
pub type Batch = Vec<usize>;

/// The notifications for one channel, in the order of sending.
pub fn batches(queue: &[Outgoing], via: Via) -> Vec<Batch> {
    let [mut urgent, mut others, mut nags, mut backlog, mut returning, mut bulletin] = <[Batch; 6]>::default();
    for (index, outgoing) in queue.iter().enumerate() {
        match outgoing.stop_at(via) {
            None => {}
            Some(_) if outgoing.is_staying() => {}
            Some(_) if outgoing.is_a_bulletin() => bulletin.push(index),
            Some(stop) if stop.is_backlog => backlog.push(index),
            Some(_) if outgoing.is_nag() => nags.push(index),
            Some(_) if outgoing.reminder.details.urgent => urgent.push(index),
            Some(_) if matches!(outgoing.role, Role::Returning(_)) => returning.push(index),
            Some(_) => others.push(index),
        }
    }
    let most = if via == Via::Desktop { MOST_POPUPS } else { MOST_SINGLY };
    let are_many = urgent.len() + others.len() + usize::from(!nags.is_empty()) > most;
    let singly = |indexes: Batch| indexes.into_iter().map(|index| vec![index]).collect::<Vec<_>>();
    let singly_if_few = |indexes: Batch| if indexes.len() > most { vec![indexes] } else { singly(indexes) };
    let mut batches = singly_if_few(urgent);
    batches.extend(singly_if_few(returning));
    if are_many {
        batches.push([others, nags].concat());
    } else {
        batches.extend(singly(others));
        batches.push(nags);
    }
    batches.extend([backlog, bulletin]);
    batches.retain(|batch| !batch.is_empty());
    batches
}

/// The same for a desktop with room for some popups, of which the staying letters are in those that are open. If all do
/// not fit, the urgent and the newest stay single, and the rest become one digest that leads with what is new.
pub fn fitted(queue: &[Outgoing], room: usize) -> Vec<Batch> {
    let mut new = batches(queue, Via::Desktop);
    let bulletin = new.pop_if(|last| queue[last[0]].is_a_bulletin());
    let mut open: BTreeMap<Option<i64>, Batch> = BTreeMap::new();
    for (index, outgoing) in queue.iter().enumerate() {
        if let Role::Staying(row) = &outgoing.role {
            open.entry(row.popup).or_default().push(index);
        }
    }
    let mut popups: Vec<Batch> = new.iter().cloned().chain(open.into_values()).collect();
    if popups.len() <= room && popups.iter().filter(|popup| popup.len() > 1).count() <= 1 {
        return new.into_iter().chain(bulletin).collect();
    }
    let is_urgent = |index: usize| queue[index].reminder.details.urgent;
    let newness = |index: usize| {
        let outgoing = &queue[index];
        (matches!(outgoing.role, Role::News), !outgoing.is_staying(), outgoing.head().due)
    };
    popups.sort_by_key(|popup| Reverse((is_urgent(popup[0]), newness(popup[0]))));
    let (mut singles, mut digest) = (Vec::new(), Vec::new());
    for popup in popups {
        if popup.len() == 1 && singles.len() + 1 < room {
            singles.push(popup);
        } else {
            digest.extend(popup);
        }
    }
    digest.sort_by_key(|index| Reverse((!queue[*index].is_staying(), is_urgent(*index), newness(*index))));
    singles.retain(|single| !queue[single[0]].is_staying());
    // The digest goes first, which makes room for the others.
    [digest].into_iter().chain(singles).chain(bulletin).collect()
}
