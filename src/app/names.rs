//! How a command line names reminders: by ids or by words of a message, and perhaps with a time after them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::TimeDelta;

use crate::base::english::{count, month};
use crate::base::problem::{Offer, Problem, refuse};
use crate::base::text::{one_line, shorten};
use crate::reminder::{Reminder, ReminderId, State};
use crate::store::{Store, Which};
use crate::zone::Instant;

/// How many of the reminders that a name matches are listed.
const MOST_LISTED: usize = 10;

/// For this long after a `done`, its name still means that reminder.
const JUST_DONE: TimeDelta = TimeDelta::minutes(10);

const UNITS: [&str; 10] = ["sec", "second", "min", "minute", "hr", "hour", "day", "week", "month", "year"];

/// What makes a time of day of the number before it.
const AFTER_AN_HOUR: [&str; 8] = ["am", "pm", "a.m.", "p.m.", "noon", "midnight", "in the", "at night"];

/// Which reminders a name is looked for in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Among {
    /// The active and the paused.
    Live,
    /// The same, or if none of those matches, those that have ended.
    All,
    Resumable,
}

/// Which of several matches is taken. A command that changes a whole reminder takes none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefer {
    None,
    /// The one that is waiting or due.
    Waiting,
    /// The same, or else one that was just done, so that a second `done` does not move on to another.
    WaitingOrJustDone,
}

pub struct Names<'a> {
    pub store: &'a Store,
    pub among: Among,
    pub prefer: Prefer,
    pub now: Instant,
}

#[derive(Default)]
pub struct Named {
    /// In the order given, each once.
    pub ids: Vec<ReminderId>,
    /// The one of them that was found by its message.
    pub by_name: Option<ReminderId>,
    /// The words after the names.
    pub time: String,
}

/// Whether the first word can be a part of the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum First {
    IsAName,
    MayBeATime,
}

impl Among {
    pub fn includes(self, reminder: &Reminder, now: Instant) -> bool {
        match (self, reminder.state(now)) {
            (Self::All, _) | (_, State::Paused) => true,
            (Self::Live, state) => state == State::Active,
            (Self::Resumable, state) => state == State::Stopped || reminder.pause_ahead(now).is_some(),
        }
    }
}

/// Whether it is an id, or a range of them.
pub fn is_id(word: &str) -> bool {
    is_a_number(word.strip_prefix('#').unwrap_or(word)) || range(word).is_some()
}

/// `7-49`.
fn range(word: &str) -> Option<RangeInclusive<ReminderId>> {
    let (first, last) = word.strip_prefix('#').unwrap_or(word).split_once('-')?;
    if !is_a_number(first) || !is_a_number(last) || first.starts_with('0') || last.starts_with('0') {
        return None;
    }
    Some(first.parse().ok()?..=last.parse().ok()?).filter(|ids| ids.start() < ids.end())
}

/// Whether it could be a part of the time as well as an id.
fn is_bare(word: &str) -> bool {
    is_id(word) && !word.starts_with('#')
}

fn is_a_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a message has a name from the start of a word on. Both are in lower case.
fn has_name(message: &str, name: &str) -> bool {
    // Thai, Chinese and the other scripts from there on may have no spaces between words.
    let can_start_anywhere =
        name.starts_with(|first: char| first >= '\u{0e00}' && !('\u{1e00}'..='\u{1fff}').contains(&first));
    message.match_indices(name).any(|(at, _)| can_start_anywhere || !message[..at].ends_with(char::is_alphanumeric))
}

/// Beside words, only a number with a `#` is an id. The words are one name.
fn ids_and_name(words: &[String]) -> (Vec<&String>, Option<String>) {
    if words.iter().all(|word| is_id(word)) {
        return (words.iter().collect(), None);
    }
    let (ids, name): (Vec<&String>, Vec<&String>) =
        words.iter().partition(|word| word.starts_with('#') && !word.contains(' '));
    let name: Vec<&str> = name.into_iter().map(|word| word.trim()).collect();
    (ids, if name.is_empty() { None } else { Some(name.join(" ")) })
}

impl Names<'_> {
    /// The reminders that some words name.
    pub fn read(&self, words: &[String]) -> Result<Named> {
        if words.iter().any(|word| word.trim().is_empty()) {
            return Err(refuse("an empty word names no reminder").hint("give an id, or words of the message").into());
        }
        let (numbers, name) = ids_and_name(words);
        let mut ids = Vec::new();
        for word in numbers {
            match range(word) {
                Some(range) => ids.extend(self.within(word, range)?),
                None => ids.push(word.parse()?),
            }
        }
        let by_name = name.map(|name| self.the_one_named(&name)).transpose()?;
        if let Some(id) = by_name {
            ids.insert(words.iter().take_while(|word| word.starts_with('#') && !word.contains(' ')).count(), id);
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
        for id in self.store.ids_by_message(|_| true)?.into_iter().filter(|id| range.contains(id)) {
            if self.among == Among::All || self.among.includes(&self.store.get(id, self.now)?, self.now) {
                ids.push(id);
            }
        }
        if ids.is_empty() {
            let cause = format!("no {} has an id from {} to {}", self.kind(), range.start(), range.end());
            return Err(refuse(cause).hint("`nudj list --all` shows the ids").into());
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// The reminders with a tag, which one at least must have.
    pub fn tagged(&self, tag: &str) -> Result<Vec<ReminderId>> {
        let mut ids = Vec::new();
        let which = if self.among == Among::Live { Which::Live } else { Which::All };
        self.store.each_readable_if(which, self.now, &|details| details.has_tag(tag), |reminder| {
            if self.among.includes(&reminder, self.now) {
                ids.push(reminder.id);
            }
        })?;
        if ids.is_empty() {
            let cause = format!("no {} has the tag \"{}\"", self.kind(), shorten(tag, 60));
            return Err(refuse(cause).hint("`nudj list` shows the tags").into());
        }
        Ok(ids)
    }

    /// Names, and then a time that `read_time` accepts. Words that can be split in two ways are refused, but for the
    /// conventions in `is_the_number_an_id`.
    pub fn read_with_a_time<T: PartialEq>(
        &self,
        words: &[String],
        first: First,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<Named> {
        let least = usize::from(first == First::IsAName).min(words.len());
        let mut splits = Vec::new();
        for split in least..=words.len() {
            let time = words[split..].join(" ");
            let takes_the_last_number = split > least && is_bare(&words[split - 1]) && needs_a_number(&time);
            let is_a_time = time.is_empty() || !is_id(&time) && !takes_the_last_number && read_time(&time).is_ok();
            if is_a_time && self.could_name(&words[..split])? {
                splits.push(split);
            }
        }
        let split = match splits[..] {
            [] => self.split_for_a_refusal(words, least, &read_time)?,
            [only] => only,
            [shorter, longer] if longer == shorter + 1 && words[..longer].iter().all(|word| is_id(word)) => {
                if self.is_the_number_an_id(&words[shorter], &words[longer..].join(" "), &read_time)? {
                    longer
                } else {
                    shorter
                }
            }
            [shorter, .., longer] => {
                let cause = format!("\"{}\" is both a time and a part of a message", words[shorter..longer].join(" "));
                return Err(refuse(cause).hint("give the reminder's id in place of its words").into());
            }
        };
        Ok(Named { time: words[split..].join(" "), ..self.read(&words[..split])? })
    }

    /// For a number after which the `rest` is a time both with it and without it.
    fn is_the_number_an_id<T: PartialEq>(
        &self,
        number: &str,
        rest: &str,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<bool> {
        if range(number).is_some() {
            let problem = refuse(format!("{number} could be a range of ids, or a part of \"{number} {rest}\""));
            return Err(problem.hint(format!("for the ids, type '#{number}'; for the time, put it in quotes")).into());
        }
        if follows_an_hour(rest) || self.store.load(number.parse()?)?.is_none() {
            return Ok(false);
        }
        // An hour needs its "am", "pm" or "at", and a month that has a day needs no other.
        let with_it = read_time(&format!("{number} {rest}"))?;
        let is_an_hour = ["am", "pm", ":00"]
            .iter()
            .any(|end| read_time(&format!("{number}{end} {rest}")).is_ok_and(|it| it == with_it));
        if is_an_hour || starts_with_a_month(rest) {
            return Ok(true);
        }
        Err(refuse(format!("{number} could be an id, or a part of \"{number} {rest}\""))
            .hint(format!("for the id, type '#{number}'"))
            .hint(format!("for the time, put it in quotes: \"{number} {rest}\""))
            .into())
    }

    /// Where to split words that make no sense, so that the refusal names the part at fault.
    fn split_for_a_refusal<T>(
        &self,
        words: &[String],
        least: usize,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<usize> {
        let ids = words.iter().take_while(|word| is_id(word)).count();
        if ids > 0 {
            let is_in_the_time = ids > least && is_bare(&words[ids - 1]) && needs_a_number(&words[ids..].join(" "));
            return Ok(ids - usize::from(is_in_the_time));
        }
        let is_a_time =
            |split: &usize| !is_id(&words[*split..].join(" ")) && read_time(&words[*split..].join(" ")).is_ok();
        let end = (1..words.len()).find(is_a_time).unwrap_or(words.len());
        for shorter in (1..end).rev() {
            if let (true, Err(fault)) = (self.could_name(&words[..shorter])?, read_time(&words[shorter..].join(" "))) {
                let mut problem = self.no_match(&words[..end].join(" "));
                problem.hints.push(format!("nor is \"{}\" a time: {}", words[shorter..].join(" "), fault.cause));
                problem.hints.extend(fault.hints);
                return Err(problem.into());
            }
        }
        if least == 1 && read_time(&words.join(" ")).is_ok() {
            let cause = format!("\"{}\" is a time, and no reminder is named", words.join(" "));
            return Err(refuse(cause).hint("put an id or words of the message before it").into());
        }
        Ok(end)
    }

    fn could_name(&self, words: &[String]) -> Result<bool> {
        match ids_and_name(words) {
            (_, Some(name)) => Ok(!name.trim().is_empty() && !self.matching(&name)?.is_empty()),
            (_, None) => Ok(true),
        }
    }

    fn matching(&self, name: &str) -> Result<Vec<Reminder>> {
        let now = self.now;
        let name = name.to_lowercase();
        let mut found = Vec::new();
        for id in self.store.ids_by_message(|message| has_name(&one_line(message).to_lowercase(), &name))? {
            // One that cannot be read is reported by `list`, and named by its id.
            found.extend(self.store.find(id, now).ok().flatten());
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
                    let label = format!("#{} {}", each.id, shorten(&one_line(&each.details.message), 60));
                    let at = each.waiting().map(|waiting| waiting.due).or(each.next());
                    let offer =
                        Offer { label, at, typed: Some(name.to_owned()), arguments: vec![format!("#{}", each.id)] };
                    problem = problem.hint(offer.label.clone()).offer(offer);
                }
                Err(problem.into())
            }
        }
    }

    fn no_match(&self, name: &str) -> Problem {
        let problem = refuse(format!("no {} has \"{}\" in its message", self.kind(), shorten(name, 60)));
        match name.split(' ').find(|word| is_a_number(word)) {
            Some(number) => {
                problem.hint(format!("if {number} is an id, type '#{number}'; a time needs its unit, or am or pm"))
            }
            None => problem.hint("`nudj list --all` shows them, with their ids"),
        }
    }

    fn kind(&self) -> &'static str {
        match self.among {
            Among::Live => "active reminder",
            Among::All => "reminder",
            Among::Resumable => "paused or stopped reminder",
        }
    }
}

fn starts_with_a_month(time: &str) -> bool {
    let first = time.split([' ', ',']).next().unwrap_or_default().to_lowercase();
    first.len() >= 3 && (1..=12).any(|number| month(number).to_lowercase().starts_with(&first))
}

/// Whether a time starts with a unit, or with a month that has no day of its own.
fn needs_a_number(time: &str) -> bool {
    let time = time.to_lowercase();
    let mut words = time.split([' ', ',']).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let day = words.next().unwrap_or_default().trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
    let has_a_day = day.parse().is_ok_and(|day: u32| day <= 31);
    UNITS.contains(&first.strip_suffix('s').unwrap_or(first)) || starts_with_a_month(&time) && !has_a_day
}

fn follows_an_hour(time: &str) -> bool {
    AFTER_AN_HOUR.iter().any(|words| format!("{} ", time.to_lowercase()).starts_with(&format!("{words} ")))
}
