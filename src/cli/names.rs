//! How a command line names reminders: by id, or by a part of the message, and perhaps with a time after them.

use anyhow::Result;

use crate::app;
use crate::base::english::{count, month};
use crate::base::problem::refuse;
use crate::base::text::{one_line, shorten};
use crate::reminder::{Reminder, ReminderId, State};
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::zone::Instant;

/// How many of the reminders that a text matches are listed.
const MOST_LISTED: usize = 10;

/// A shorter text has to start a word, so that "all" is not found in "Call".
const LEAST_WITHIN_A_WORD: usize = 4;

const UNITS: [&str; 10] = ["sec", "second", "min", "minute", "hr", "hour", "day", "week", "month", "year"];

/// What makes a time of day of the number before it.
const AFTER_AN_HOUR: [&str; 8] = ["am", "pm", "a.m.", "p.m.", "noon", "midnight", "in the", "at night"];

/// Which reminders a text is looked for in.
#[derive(Clone, Copy)]
pub enum Among {
    /// The active and the paused.
    Live,
    /// The same, or if none of those matches, those that have ended.
    All,
    Resumable,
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

pub fn is_id(word: &str) -> bool {
    let digits = word.strip_prefix('#').unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_part(message: &str, part: &str) -> bool {
    let is_telling = part.len() >= LEAST_WITHIN_A_WORD || !part.is_ascii();
    message.match_indices(part).any(|(at, _)| is_telling || !message[..at].ends_with(char::is_alphanumeric))
}

pub fn matching(text: &str, among: Among, context: &Context) -> Result<Vec<Reminder>> {
    let (wanted, now, mut found) = (text.trim().to_lowercase(), context.now(), Vec::new());
    app::open(context, Access::Existing)?.each_readable(Which::All, now, |reminder| {
        if among.includes(&reminder, now) && has_part(&reminder.details.message.to_lowercase(), &wanted) {
            found.push(reminder);
        }
    })?;
    if matches!(among, Among::All) && found.iter().any(|each| Among::Live.includes(each, now)) {
        found.retain(|each| Among::Live.includes(each, now));
    }
    Ok(found)
}

pub fn one(word: &str, among: Among, context: &Context) -> Result<ReminderId> {
    if is_id(word) || word.starts_with('#') || word.trim().is_empty() {
        return Ok(word.parse()?);
    }
    the_only(&matching(word, among, context)?, word, among)
}

/// `found` are the reminders that a text matches.
fn the_only(found: &[Reminder], text: &str, among: Among) -> Result<ReminderId> {
    let quoted = format!("\"{}\"", shorten(text, 60));
    let problem = match found {
        [only] => return Ok(only.id),
        [] => {
            let kind = match among {
                Among::Live => "active reminder",
                Among::All => "reminder",
                Among::Resumable => "paused or stopped reminder",
            };
            refuse(format!("no {kind} has {quoted} in its message"))
                .hint("`nudj list --all` shows them, with their ids")
        }
        several => {
            let mut problem = refuse(format!("{quoted} is in {}; give an id", count(several.len(), "message")));
            let line = |each: &Reminder| format!("#{} {}", each.id, shorten(&one_line(&each.details.message), 60));
            problem.hints.extend(several.iter().take(MOST_LISTED).map(line));
            problem
        }
    };
    Err(problem.into())
}

/// Each word names a reminder, unless all together are a part of one message.
pub fn ids(words: &[String], among: Among, context: &Context) -> Result<Vec<ReminderId>> {
    let (text, are_all_ids) = (words.join(" "), words.iter().all(|word| is_id(word)));
    if words.len() > 1 && !are_all_ids && !text.starts_with('#') {
        let found = matching(&text, among, context)?;
        if !found.is_empty() {
            return Ok(vec![the_only(&found, &text, among)?]);
        }
    }
    let number = words.iter().find(|word| is_id(word) && !word.starts_with('#'));
    if let Some(number) = number.filter(|_| !are_all_ids) {
        let problem = refuse(format!("beside a part of a message, {number} could be an id or a time"));
        return Err(problem.hint(format!("for the id, type '#{number}'; a time needs its unit, or am or pm")).into());
    }
    let mut ids = Vec::new();
    for word in words {
        let id = one(word, among, context)?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// How many words the first name has: one, unless the rest is no time and the message goes on as they do.
pub fn first_name(
    words: &[String],
    is_a_time: impl Fn(&str) -> bool,
    among: Among,
    context: &Context,
) -> Result<usize> {
    let mut length = 1;
    while length < words.len()
        && !is_id(&words[0])
        && !is_a_time(&words[length..].join(" "))
        && !matching(&words[..=length].join(" "), among, context)?.is_empty()
    {
        length += 1;
    }
    Ok(length)
}

/// Splits words into the names of reminders and a time after them. The first `at_least` are names in any case. Numbers
/// after those are ids, but for a last one that belongs to the time, as in `24 Dec` or `10 minutes`.
pub fn split(words: &[String], at_least: usize, is_a_time: impl Fn(&str) -> bool) -> (&[String], String) {
    let at_least = at_least.min(words.len());
    let mut names = at_least + words[at_least..].iter().take_while(|word| is_id(word)).count();
    if names > at_least && names < words.len() && !words[names - 1].starts_with('#') {
        let (without, with) = (words[names..].join(" "), words[names - 1..].join(" "));
        let is_in_the_time = match (is_a_time(&without), is_a_time(&with)) {
            (true, true) => takes_a_number(&without),
            (true, false) => takes_a_number(&without) && !follows_an_hour(&without),
            (false, has_a_time) => has_a_time,
        };
        names -= usize::from(is_in_the_time);
    }
    (&words[..names], words[names..].join(" "))
}

/// Whether a time starts with a unit, a half of the day, or a month that has no day of its own.
fn takes_a_number(time: &str) -> bool {
    let time = time.to_lowercase();
    let mut words = time.split([' ', ',']).filter(|word| !word.is_empty());
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_a_month = first.len() >= 3 && (1..=12).any(|number| month(number).to_lowercase().starts_with(first));
    let has_a_day = second.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().is_ok_and(|day: u32| day <= 31);
    let is_a_unit = UNITS.contains(&first) || first.strip_suffix('s').is_some_and(|one| UNITS.contains(&one));
    is_a_unit || is_a_month && !has_a_day || follows_an_hour(&time)
}

fn follows_an_hour(time: &str) -> bool {
    AFTER_AN_HOUR.iter().any(|words| format!("{} ", time.to_lowercase()).starts_with(&format!("{words} ")))
}
