//! Finds where the names of reminders end and a time begins, in a command like `nudj snooze 4 7 tomorrow`.

use anyhow::Result;

use super::names::{Named, Names, id_range, is_bare, is_id};
use crate::base::english::month;
use crate::base::problem::{Problem, refuse};

const UNITS: [&str; 10] = ["sec", "second", "min", "minute", "hr", "hour", "day", "week", "month", "year"];

/// Words which show that the number before them is an hour.
const AFTER_AN_HOUR: [&str; 8] = ["am", "pm", "a.m.", "p.m.", "noon", "midnight", "in the", "at night"];

/// Whether the first word can be a part of the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum First {
    IsAName,
    MayBeATime,
}

impl Names<'_> {
    /// Reads names followed by a time that `read_time` accepts, as in `snooze pay rent 2 hours`.
    ///
    /// Every place to split the words is tried. A split fits if the words before it name reminders and those after it
    /// are a time, or are none. If several splits fit, the words are refused. The exception is a single number between
    /// ids and a time, as in `4 7 tomorrow`, which `is_the_number_an_id` decides.
    pub(super) fn read_with_a_time<T: PartialEq>(
        &self,
        words: &[String],
        first: First,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<Named> {
        let fewest_name_words = if first == First::IsAName && !words.is_empty() { 1 } else { 0 };
        let mut splits = Vec::new();
        for split in fewest_name_words..=words.len() {
            let time = words[split..].join(" ");
            // In "4 2 hours" the 2 belongs to "hours", so the split cannot come between them.
            let takes_the_last_number =
                split > fewest_name_words && is_bare(&words[split - 1]) && needs_a_number(&time);
            let is_a_time = time.is_empty() || (!is_id(&time) && !takes_the_last_number && read_time(&time).is_ok());
            if is_a_time && self.could_name(&words[..split])? {
                splits.push(split);
            }
        }
        let split = match splits[..] {
            [] => self.split_for_a_refusal(words, fewest_name_words, &read_time)?,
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

    /// Decides whether `number` is an id or the start of the time, when the `rest` is a time both with and without it.
    ///
    /// It is a part of the time in "7 pm", and when no reminder has that id. It is an id in "7 tomorrow", because an
    /// hour needs "am", "pm" or "at", and in "7 march 3", because the month has its day already. Anything else is
    /// refused.
    fn is_the_number_an_id<T: PartialEq>(
        &self,
        number: &str,
        rest: &str,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<bool> {
        if id_range(number).is_some() {
            let problem = refuse(format!("{number} could be a range of ids, or a part of \"{number} {rest}\""));
            return Err(problem.hint(format!("for the ids, type '#{number}'; for the time, put it in quotes")).into());
        }
        if follows_an_hour(rest) || self.store.load(number.parse()?)?.is_none() {
            return Ok(false);
        }
        let with_it = read_time(&format!("{number} {rest}"))?;
        let mut is_an_hour = false;
        for suffix in ["am", "pm", ":00"] {
            if let Ok(as_an_hour) = read_time(&format!("{number}{suffix} {rest}")) {
                is_an_hour |= as_an_hour == with_it;
            }
        }
        if is_an_hour || starts_with_a_month(rest) {
            return Ok(true);
        }
        Err(refuse(format!("{number} could be an id, or a part of \"{number} {rest}\""))
            .hint(format!("for the id, type '#{number}'"))
            .hint(format!("for the time, put it in quotes: \"{number} {rest}\""))
            .into())
    }

    /// When no split fits, chooses the one whose refusal best names the part at fault, or refuses the words itself.
    fn split_for_a_refusal<T>(
        &self,
        words: &[String],
        fewest_name_words: usize,
        read_time: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<usize> {
        let ids = words.iter().take_while(|word| is_id(word)).count();
        if ids > 0 {
            let is_in_the_time =
                ids > fewest_name_words && is_bare(&words[ids - 1]) && needs_a_number(&words[ids..].join(" "));
            return Ok(if is_in_the_time { ids - 1 } else { ids });
        }
        let mut end = words.len();
        for split in 1..words.len() {
            let time = words[split..].join(" ");
            if !is_id(&time) && read_time(&time).is_ok() {
                end = split;
                break;
            }
        }
        // If a shorter name matches a reminder, the fault may as well be in the time after it, so both are reported.
        for shorter in (1..end).rev() {
            if self.could_name(&words[..shorter])?
                && let Err(fault) = read_time(&words[shorter..].join(" "))
            {
                let mut problem = self.no_match(&words[..end].join(" "));
                problem.hints.push(format!("nor is \"{}\" a time: {}", words[shorter..].join(" "), fault.cause));
                problem.hints.extend(fault.hints);
                return Err(problem.into());
            }
        }
        if fewest_name_words == 1 && read_time(&words.join(" ")).is_ok() {
            let cause = format!("\"{}\" is a time, and no reminder is named", words.join(" "));
            return Err(refuse(cause).hint("put an id or words of the message before it").into());
        }
        Ok(end)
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
    UNITS.contains(&first.strip_suffix('s').unwrap_or(first)) || (starts_with_a_month(&time) && !has_a_day)
}

fn follows_an_hour(time: &str) -> bool {
    // The spaces make only whole words match.
    let time = format!("{} ", time.to_lowercase());
    AFTER_AN_HOUR.iter().any(|words| time.starts_with(&format!("{words} ")))
}
