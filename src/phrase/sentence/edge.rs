//! Whether the clause at the edge of a schedule could as well belong to the message beside it.

use crate::holidays::DayKind;
use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Day, DayPart, Form, Time};

/// Names and common words that the grammar also knows.
const NAME_LIKE: &str = "tom tod eve jan april may march mar june august sun sat wed bar halloween christmas xmas";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Firm,
    /// It is the message's, unless that changes what the schedule means.
    Soft,
    /// A bare number, which there is no telling about.
    Number,
}

pub fn is_name_like(lower_case: &str) -> bool {
    NAME_LIKE.split(' ').any(|name| name == lower_case)
}

pub fn edge(item: &Item, schedule: &str, is_alone: bool) -> Edge {
    let typed = schedule[item.bytes.clone()].to_lowercase();
    let words: Vec<&str> = typed.split(' ').collect();
    let is_led = ["at", "@", "on", "in", "the", "by", "after"].contains(&words[0]) || typed.starts_with(['+', '@']);
    // "Turn the heating on", "the rent is due", "a table for".
    let ends_a_message = match words[..] {
        ["on", next, ..] => ["at", "in", "on", "today", "tomorrow", "tonight", "this", "next", "every"].contains(&next),
        [first, ..] => ["due", "for", "about", "of", "over", "again"].contains(&first),
        [] => false,
    };
    let is_firm = match &item.clause {
        _ if ends_a_message && item.bytes.start == 0 => false,
        Clause::Times { is_plural: true, .. } => true,
        Clause::Times { times, .. } => match &times[0] {
            Time::Clock(clock, None) if matches!(clock.form, Form::Bare | Form::TwentyFour) => {
                return if is_led || typed.contains([':', '.']) { Edge::Firm } else { Edge::Number };
            }
            // "Have lunch", "say good night at 9pm".
            time if time.part() == Some(DayPart::Lunch) => is_led && words[0] != "the",
            Time::Clock(clock, Some(_)) => {
                is_led || item.bytes.start > 0 || clock.bytes.start == 0 || words[0] == "tonight"
            }
            _ => !["eve", "am", "pm", "the"].contains(&words[0]),
        },
        Clause::Days(days) | Clause::Within(days) => match days.value {
            _ if words[0] == "the" && words.len() == 2 && is_name_like(words[1]) => false,
            Day::In(_) => is_led || is_alone || typed.contains("now"),
            Day::Picks(_) | Day::Years(_) | Day::Kind(DayKind::Holiday | DayKind::NotWorking) => {
                is_led || words.len() > 1
            }
            Day::Months(..) | Day::Dates(_) => is_led || !is_name_like(&typed),
            _ => true,
        },
        // "Go to PT", "9am CT scan".
        Clause::Zone(_) => {
            item.bytes.start > 0 && (matches!(typed.len(), 3 | 4) || typed.contains('/') || typed.ends_with("time"))
        }
        Clause::End(_) | Clause::Except => item.bytes.start > 0,
        Clause::Once | Clause::Thereafter | Clause::OrLastDay | Clause::Moved(_) => false,
        _ => true,
    };
    if is_firm { Edge::Firm } else { Edge::Soft }
}
