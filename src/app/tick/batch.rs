//! Which letters share a notification, so that a channel never gets a flood.

use super::letter::Letter;
use crate::reminder::Via;

/// More reminders than this at once become one digest.
const MOST_SINGLY: usize = 5;

/// The indexes of the letters in each notification for one channel, in the order of sending.
pub fn batches(letters: &[Letter], via: Via) -> Vec<Vec<usize>> {
    let (mut urgent, mut others, mut nags, mut backlog) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, letter) in letters.iter().enumerate() {
        match letter.stop_at(via) {
            None => {}
            Some(stop) if stop.is_backlog => backlog.push(index),
            Some(_) if letter.is_nag() => nags.push(index),
            Some(_) if letter.reminder.details.urgent => urgent.push(index),
            Some(_) => others.push(index),
        }
    }
    let are_many = urgent.len() + others.len() + usize::from(!nags.is_empty()) > MOST_SINGLY;
    let singly = |indexes: Vec<usize>| indexes.into_iter().map(|index| vec![index]).collect::<Vec<_>>();
    let mut batches = if urgent.len() > MOST_SINGLY { vec![urgent] } else { singly(urgent) };
    if are_many {
        batches.push([others, nags].concat());
    } else {
        batches.extend(singly(others));
        batches.push(nags);
    }
    batches.push(backlog);
    batches.retain(|batch| !batch.is_empty());
    batches
}
