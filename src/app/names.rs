//! How a command line names reminders: by ids, by words of a message or by a tag.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::TimeDelta;

use crate::base::english::count;
use crate::base::problem::{Offer, Problem, refuse};
use crate::base::text::{one_line, shorten};
use crate::reminder::{Reminder, ReminderId, State};
use crate::store::{Selection, Store};
use crate::zone::Instant;

/// How many reminders a refusal lists when it asks which one is meant.
pub(super) const MOST_LISTED: usize = 10;

/// For this long after a `done`, its name still means that reminder.
const JUST_DONE: TimeDelta = TimeDelta::minutes(10);

/// Which reminders a name is looked for in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Among {
    /// The active and the paused.
    Live,
    /// The same, or if none of those matches, those that have ended.
    All,
    /// The paused and the stopped, and those with a pause to come.
    Resumable,
}

/// Which reminder is taken when a name matches several. A command that changes a whole reminder prefers none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prefer {
    None,
    /// The one that is waiting or due.
    Waiting,
    /// The same, or else one that was just done, so that a second `done` does not move on to another.
    WaitingOrJustDone,
}

pub(crate) struct Names<'a> {
    pub store: &'a Store,
    pub among: Among,
    pub prefer: Prefer,
    pub now: Instant,
}

#[derive(Default)]
pub(crate) struct Named {
    /// In the order given, each once.
    pub ids: Vec<ReminderId>,
    /// The one of them that was found by its message.
    pub by_name: Option<ReminderId>,
    /// The words after the names.
    pub time: String,
}

impl Among {
    pub(crate) fn includes(self, reminder: &Reminder, now: Instant) -> bool {
        match (self, reminder.state(now)) {
            (Self::All, _) | (_, State::Paused) => true,
            (Self::Live, state) => state == State::Active,
            (Self::Resumable, state) => state == State::Stopped || reminder.pause_ahead(now).is_some(),
        }
    }
}

/// Whether a word is an id or a range of ids, with or without a `#`.
pub(crate) fn is_id(word: &str) -> bool {
    is_a_number(word.strip_prefix('#').unwrap_or(word)) || id_range(word).is_some()
}

/// Reads a range of ids like `7-49`.
pub(super) fn id_range(word: &str) -> Option<RangeInclusive<ReminderId>> {
    let (first, last) = word.strip_prefix('#').unwrap_or(word).split_once('-')?;
    if !is_a_number(first) || !is_a_number(last) || first.starts_with('0') || last.starts_with('0') {
        return None;
    }
    let first: ReminderId = first.parse().ok()?;
    let last: ReminderId = last.parse().ok()?;
    if first < last { Some(first..=last) } else { None }
}

/// Whether a word is an id without a `#`, and so could also be a part of a time.
pub(super) fn is_bare(word: &str) -> bool {
    is_id(word) && !word.starts_with('#')
}

fn is_a_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a name occurs in a message at the start of a word. Both must be in lower case.
fn has_name(message: &str, name: &str) -> bool {
    // The scripts from Thai (U+0E00) on, such as Chinese, may have no spaces between words. The extended Latin and
    // Greek letters lie in that range too, and are left out.
    let can_start_anywhere =
        name.starts_with(|first: char| first >= '\u{0e00}' && !('\u{1e00}'..='\u{1fff}').contains(&first));
    message.match_indices(name).any(|(at, _)| can_start_anywhere || !message[..at].ends_with(char::is_alphanumeric))
}

/// Whether a word stands for an id even among the words of a name.
fn has_a_hash(word: &str) -> bool {
    word.starts_with('#') && !word.contains(' ')
}

/// Separates ids from a name. In `4 7` both words are ids. In `pay 4 bills '#7'` only `#7` is, and the rest is one
/// name.
fn ids_and_name(words: &[String]) -> (Vec<&String>, Option<String>) {
    if words.iter().all(|word| is_id(word)) {
        return (words.iter().collect(), None);
    }
    let mut ids = Vec::new();
    let mut name = Vec::new();
    for word in words {
        if has_a_hash(word) {
            ids.push(word);
        } else {
            name.push(word.trim());
        }
    }
    (ids, if name.is_empty() { None } else { Some(name.join(" ")) })
}

/// How a reminder is listed when the user has to choose one, like `#4 Pay rent`.
pub(super) fn label_of(reminder: &Reminder) -> String {
    format!("#{} {}", reminder.id, shorten(&one_line(&reminder.details.message), 60))
}

impl Names<'_> {
    /// The reminders that some words name.
    pub(crate) fn read(&self, words: &[String]) -> Result<Named> {
        if words.iter().any(|word| word.trim().is_empty()) {
            return Err(refuse("an empty word names no reminder").hint("give an id, or words of the message").into());
        }
        let (numbers, name) = ids_and_name(words);
        let mut ids = Vec::new();
        for word in numbers {
            match id_range(word) {
                Some(range) => ids.extend(self.within(word, range)?),
                None => ids.push(word.parse()?),
            }
        }
        let mut by_name = None;
        if let Some(name) = name {
            let id = self.the_one_named(&name)?;
            let ids_before_the_name = words.iter().take_while(|word| has_a_hash(word)).count();
            ids.insert(ids_before_the_name, id);
            by_name = Some(id);
        }
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(*id));
        Ok(Named { ids, by_name, time: String::new() })
    }

    /// The reminders in a range of ids. Those that are removed, or are not among the ones wanted, are passed over.
    fn within(&self, word: &str, range: RangeInclusive<ReminderId>) -> Result<Vec<ReminderId>> {
        if is_bare(word) && !self.matching(word)?.is_empty() {
            let problem = refuse(format!("\"{word}\" is both a range of ids and a part of a message"));
            return Err(problem.hint(format!("for the range, type '#{word}'; for the message, give its id")).into());
        }
        let mut ids = Vec::new();
        for id in self.store.ids_by_message(|_| true)? {
            if !range.contains(&id) {
                continue;
            }
            if self.among == Among::All || self.among.includes(&self.store.get(id, self.now)?, self.now) {
                ids.push(id);
            }
        }
        if ids.is_empty() {
            let cause = format!("no {} has an id from {} to {}", self.what_is_wanted(), range.start(), range.end());
            return Err(refuse(cause).hint("`nudj list --all` shows the ids").into());
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// The reminders with a tag. It is an error if there are none.
    pub(crate) fn tagged(&self, tag: &str) -> Result<Vec<ReminderId>> {
        let mut ids = Vec::new();
        let which = if self.among == Among::Live { Selection::Live } else { Selection::All };
        self.store.each_readable_if(which, self.now, &|details| details.has_tag(tag), |reminder| {
            if self.among.includes(&reminder, self.now) {
                ids.push(reminder.id);
            }
        })?;
        if ids.is_empty() {
            let cause = format!("no {} has the tag \"{}\"", self.what_is_wanted(), shorten(tag, 60));
            return Err(refuse(cause).hint("`nudj list` shows the tags").into());
        }
        Ok(ids)
    }

    /// Whether the words are only ids, or have a name that some reminder matches. The ids are not looked up.
    pub(super) fn could_name(&self, words: &[String]) -> Result<bool> {
        match ids_and_name(words) {
            (_, Some(name)) => Ok(!name.trim().is_empty() && !self.matching(&name)?.is_empty()),
            (_, None) => Ok(true),
        }
    }

    /// The reminders with `name` in their message, narrowed to the preferred ones if there are any.
    fn matching(&self, name: &str) -> Result<Vec<Reminder>> {
        let now = self.now;
        let name = name.to_lowercase();
        let mut found = Vec::new();
        for id in self.store.ids_by_message(|message| has_name(&one_line(message).to_lowercase(), &name))? {
            // A reminder that cannot be read is left out. `list` reports it, and it can be named by its id.
            if let Ok(Some(reminder)) = self.store.find(id, now) {
                found.push(reminder);
            }
        }
        let is_waiting = |each: &Reminder| each.is_overdue(now) || each.waiting().is_some();
        let is_just_done = |each: &Reminder| each.last_done().is_some_and(|at| (now - at).abs() < JUST_DONE);
        if self.prefer != Prefer::None && found.iter().any(is_waiting) {
            found.retain(is_waiting);
        } else if self.prefer == Prefer::WaitingOrJustDone && found.iter().any(is_just_done) {
            found.retain(is_just_done);
        } else if self.among == Among::All && found.iter().any(Reminder::is_live) {
            found.retain(Reminder::is_live);
        } else if self.prefer == Prefer::WaitingOrJustDone && !found.iter().any(Reminder::is_live) {
            found.retain(|each| each.expired_one_off().is_some());
        } else {
            found.retain(|each| self.among.includes(each, now));
        }
        Ok(found)
    }

    fn the_one_named(&self, name: &str) -> Result<ReminderId> {
        match &self.matching(name)?[..] {
            [only] => Ok(only.id),
            [] => Err(self.no_match(name).into()),
            several => {
                let how_many = count(several.len(), "message");
                let mut problem = refuse(format!("\"{}\" is in {how_many}; give an id", shorten(name, 60)));
                for each in several.iter().take(MOST_LISTED) {
                    let label = label_of(each);
                    let at = each.waiting().map(|waiting| waiting.due).or(each.next());
                    let offer =
                        Offer { label, at, typed: Some(name.to_owned()), arguments: vec![format!("#{}", each.id)] };
                    problem = problem.hint(offer.label.clone()).offer(offer);
                }
                Err(problem.into())
            }
        }
    }

    pub(super) fn no_match(&self, name: &str) -> Problem {
        let problem = refuse(format!("no {} has \"{}\" in its message", self.what_is_wanted(), shorten(name, 60)));
        match name.split(' ').find(|word| is_a_number(word)) {
            Some(number) => {
                problem.hint(format!("if {number} is an id, type '#{number}'; a time needs its unit, or am or pm"))
            }
            None => problem.hint("`nudj list --all` shows them, with their ids"),
        }
    }

    fn what_is_wanted(&self) -> &'static str {
        match self.among {
            Among::Live => "active reminder",
            Among::All => "reminder",
            Among::Resumable => "paused or stopped reminder",
        }
    }
}
