//! A length with no word that says what it is for, like the "7 days" of "daily at 8am 7 days".

use super::length::length;
use crate::phrase::lex::cursor::TokenCursor;
use crate::phrase::refusal::{Refusal, ambiguous};
use crate::phrase::syntax::clause::{Clause, Item};
use crate::phrase::tree::{Day, Which};

/// Whether the clause that has just been read, from token `start`, is a day that only a length gives.
pub(super) fn was_read(c: &mut TokenCursor, start: usize, clause: &Clause) -> bool {
    let Clause::Days(days) = clause else { return false };
    let end = c.at;
    c.at = start;
    let is_bare = match days.value {
        Day::In(_) => matches!(length(c), Ok(Some(_))) && c.at == end,
        Day::InWorkdays(..) => c.number().is_some() && c.follows(end, "day"),
        _ => false,
    };
    c.at = end;
    is_bare
}

/// Alone or with one time of day, a bare length counts from now: "3 days at 8am". Beside anything that gives several
/// occurrences it could as well be how long they last, and a course of pills must not be put off by its own length.
pub(super) fn refuse_if_unclear(text: &str, items: &[Item], bare: usize) -> Result<(), Refusal> {
    let times: usize = items.iter().map(|item| item.times().len()).sum();
    let has_more_days = items.iter().enumerate().any(|(index, item)| index != bare && gives_more_days(item));
    if times < 2 && !has_more_days {
        return Ok(());
    }
    let bytes = items[bare].bytes.clone();
    let length = &text[bytes.clone()];
    Err(ambiguous(text, bytes.clone(), &[format!("for {length}"), format!("starting in {length}")]))
}

fn gives_more_days(item: &Item) -> bool {
    match &item.clause {
        Clause::Times { is_plural, .. } => *is_plural,
        // "Friday 2 weeks" is one day.
        Clause::Days(days) => !matches!(&days.value, Day::Weekdays(one, Which::Bare) if one.len() == 1),
        _ => item.facet().says_when(),
    }
}
