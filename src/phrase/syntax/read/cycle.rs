//! Cycles: `21 days on, 7 days off`, `daily for 3 weeks, then a week's break`.

use super::{Clause, Item, ParsedClauses, length, one};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{End, Turns};
use crate::schedule::{MAX_CYCLE_DAYS, Span};

const OFF: &str = "off|break|pause|rest|gap|free";

#[derive(Clone, Copy)]
enum CycleHalf {
    On,
    Off,
}

/// `21 days on`, `on for 3 weeks`, `4 on`. It is read as an end, like "for 21 days", and `join` makes a cycle of it.
pub(super) fn time_on(c: &mut TokenCursor) -> ParsedClauses {
    need!(that c.has("off|break"));
    if c.eat("week on week off|week on , week off|week on / week off") {
        return one(Clause::Cycle(Turns { on: 7, off: 7, counts: None }));
    }
    let is_led = c.eat("on for");
    c.eat("for|a cycle of|cycle of|in cycles of|cycles of");
    let span = need!(c.attempt(|c| amount(c, CycleHalf::On))?);
    need!(that is_led || c.eat("on") || c.sees("then|, then"));
    need!(that c.is_at(time_off));
    one(Clause::End(End::For(span)))
}

/// `7 days off`, `then stop for a week`, `followed by a 7 day break, and repeat`.
pub(super) fn time_off(c: &mut TokenCursor) -> ParsedClauses {
    c.skip(",|;|/|and|then|followed by|with|take");
    let is_led = c.eat("off for|a break of|break for|pause for|rest for|ending for|nothing for|none for");
    c.accept(|c| c.eat("a") && c.sees_number());
    let span = need!(c.attempt(|c| amount(c, CycleHalf::Off))?);
    need!(that is_led || c.eat(OFF));
    c.accept(and_repeat);
    one(Clause::TimeOff(span))
}

/// The `, and repeat` that may close a cycle.
fn and_repeat(c: &mut TokenCursor) -> bool {
    c.skip(",|and|then|in a");
    c.eat("repeat cycle|repeat|so on|start again|start over|cycle")
}

/// A length, or a bare number before "on" or "off". The number is of days, unless the other half is in weeks.
fn amount(c: &mut TokenCursor, half: CycleHalf) -> Parsed<Span> {
    let tokens = c.tokens();
    let (own_word, other_word, other_half) = match half {
        CycleHalf::On => ("on", "off", &tokens[c.at..tokens.len().min(c.at + 6)]),
        CycleHalf::Off => ("off", "on", &tokens[c.at.saturating_sub(3)..c.at]),
    };
    let is_in_weeks = other_half.windows(2).any(|pair| pair[0].word == "week" && pair[1].word == other_word);
    if let Some(number) = c.number_before(own_word) {
        let days = if is_in_weeks { number.saturating_mul(7) } else { number };
        return Ok(Some(Span::days(days)));
    }
    let (span, _) = need!(length::length(c)?);
    Ok(Some(span))
}

/// Makes a cycle of each time off and the length before it.
pub(super) fn join(items: &mut Vec<Item>) -> Result<(), Refusal> {
    let mut index = 0;
    while index < items.len() {
        let Clause::TimeOff(off) = items[index].clause else {
            index += 1;
            continue;
        };
        let bytes = items.remove(index).bytes;
        let latest_end =
            items[..index].iter_mut().rfind(|item| matches!(item.clause, Clause::End(_) | Clause::Cycle(_)));
        let Some(item @ &mut Item { clause: Clause::End(End::For(on)), .. }) = latest_end else {
            return Err(refusal("how long is it on?").at(&bytes).hint("a cycle looks like: 21 days on, 7 days off"));
        };
        if !fits_a_cycle(on) || !fits_a_cycle(off) {
            let hint = format!("use days or weeks, up to {MAX_CYCLE_DAYS} days on and as many off");
            return Err(refusal("a cycle is in whole days").at(&(item.bytes.start..bytes.end)).hint(hint));
        }
        item.clause = Clause::Cycle(Turns { on: on.days, off: off.days, counts: None });
    }
    Ok(())
}

fn fits_a_cycle(span: Span) -> bool {
    span == Span::days(span.days) && (1..=MAX_CYCLE_DAYS).contains(&span.days)
}
