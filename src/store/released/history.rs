//! What the history rows of release 0.2 say: the user's answers, the misses, and what was last shown.

use std::collections::HashSet;

use super::conversion::ReplayOrder;
use crate::reminder::{Act, Answer, Entry, Outcome, Parts, Serial, Shown};
use crate::schedule::{Key, Schedule};
use crate::zone::{Instant, SECOND, Zone};

/// How many history rows that release kept of a reminder.
const HISTORY_ROWS: usize = 1000;

/// Makes answers of the history rows that say what the user did.
#[derive(Default)]
pub(crate) struct Notes {
    taken: HashSet<Serial>,
    /// The serial that the last row's content gave, and the one that it got. A run of identical rows goes on from
    /// there, and so need not search through the taken serials again.
    last_repeat: Option<(Serial, Serial)>,
}

impl Notes {
    /// Makes the answer for a row. Identical rows would get the same serial, so each later one takes the next free
    /// digest.
    pub(crate) fn answer(&mut self, at: Instant, entry: Entry, message: &str) -> Answer {
        let mut answer = Answer::new(at.timestamp().max(0), at, Act::Note, Some(entry), message.to_owned());
        let first = answer.serial;
        if let Some((repeated, last)) = self.last_repeat
            && repeated == first
        {
            answer.serial = last;
        }
        while !self.taken.insert(answer.serial) {
            answer.serial.digest = answer.serial.digest.wrapping_add(1);
        }
        self.last_repeat = Some((first, answer.serial));
        answer
    }
}

/// Returns the answer that records which occurrences of a series were shown, so that those without an answer still
/// count as missed. `history` is the reminder's whole history, oldest first, with the time of each row.
pub(crate) fn misses_in(history: &[(Instant, Entry)], parts: &Parts, zone: &Zone) -> Option<Answer> {
    if !parts.schedule.is_series() || parts.origin.is_event {
        return None;
    }
    let mut shown: Vec<Instant> = Vec::new();
    // The record is whole after the last occurrence that was only counted, and within what the history had room for.
    let mut from = if history.len() < HISTORY_ROWS { parts.origin.created_at } else { history[0].0 };
    for (_, entry) in history {
        let Some(due) = entry.due else {
            if entry.outcome == Outcome::Stopped {
                shown.pop();
            }
            continue;
        };
        match entry.outcome {
            Outcome::Fired | Outcome::Missed if !shown.contains(&due) => shown.push(due),
            Outcome::Skipped => shown.retain(|each| !(due..=entry.until.unwrap_or(due)).contains(each)),
            _ => {}
        }
        if entry.missed > 0 && entry.outcome != Outcome::TakenBack {
            from = from.max(due);
        }
    }
    let times = shown.into_iter().map(|due| Key::exact(parts.schedule.moment_at(due, zone))).collect();
    let through = parts.timing.opens.instant(zone) - SECOND;
    let act = Act::Passed { times, from: from.min(through), through };
    Some(Answer::new(ReplayOrder::Record as i64, parts.origin.created_at, act, None, String::new()))
}

/// Finds in the history what was last shown, for a reminder with nothing waiting. It is needed because an `undo` can
/// open an earlier occurrence, which must not be shown again.
pub(crate) fn last_shown_in(history: &[(Instant, Entry)], schedule: &Schedule, zone: &Zone) -> Option<Shown> {
    let (shown_at, fired) = history.iter().rfind(|(_, entry)| entry.outcome == Outcome::Fired)?;
    let due = fired.due?;
    let through = fired.until.unwrap_or(due);
    let due_moment = schedule.moment_at(due, zone);
    Some(Shown { through, through_wall: zone.wall(through), due_moment, due, shown_at: *shown_at, nags: 0 })
}
