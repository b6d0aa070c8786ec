//! How a command line names reminders: by id, or by a part of the message, and perhaps with a time after them.

use anyhow::Result;

use crate::app;
use crate::base::english::count;
use crate::base::problem::refuse;
use crate::base::text::{one_line, shorten};
use crate::reminder::{Reminder, ReminderId, State};
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::zone::Instant;

/// How many of the reminders that a text matches are listed.
const MOST_LISTED: usize = 10;

/// Words that begin a time of their own, so that a number before one is not a part of it.
const OPENERS: [&str; 20] = [
    "today",
    "tonight",
    "tomorrow",
    "next",
    "this",
    "every",
    "daily",
    "on",
    "at",
    "in",
    "for",
    "until",
    "from",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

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

pub fn matching(text: &str, among: Among, context: &Context) -> Result<Vec<Reminder>> {
    let (wanted, now, mut found) = (text.trim().to_lowercase(), context.now(), Vec::new());
    app::open(context, Access::Existing)?.each_readable(Which::All, now, |reminder| {
        if among.includes(&reminder, now) && reminder.details.message.to_lowercase().contains(&wanted) {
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
    let found = matching(word, among, context)?;
    let quoted = format!("\"{}\"", shorten(word, 60));
    let problem = match &found[..] {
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
    if words.len() > 1
        && !words.iter().all(|word| is_id(word))
        && !matching(&words.join(" "), among, context)?.is_empty()
    {
        return Ok(vec![one(&words.join(" "), among, context)?]);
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

/// Splits words into the names of reminders and a time after them. The first `at_least` are names in any case. Numbers
/// after those are ids, but for a last one that belongs to the time, as in `24 Dec` or `10 minutes`.
pub fn split(words: &[String], at_least: usize, is_a_time: impl Fn(&str) -> bool) -> (&[String], String) {
    let at_least = at_least.min(words.len());
    let mut names = at_least + words[at_least..].iter().take_while(|word| is_id(word)).count();
    if names > at_least && names < words.len() && !words[names - 1].starts_with('#') {
        let next = words[names].split_whitespace().next().unwrap_or_default().to_lowercase();
        let opens = OPENERS.contains(&next.as_str()) || next.starts_with(|c: char| c.is_ascii_digit());
        let stands_alone = is_a_time(&words[names..].join(" "));
        if !(stands_alone && (opens || !is_a_time(&words[names - 1..].join(" ")))) {
            names -= 1;
        }
    }
    (&words[..names], words[names..].join(" "))
}
