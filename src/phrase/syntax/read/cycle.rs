//! Cycles: `21 days on, 7 days off`, `daily for 3 weeks, then a week's break`.

use super::{Clause, Found, Item, length};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{End, Turns};
use crate::schedule::{MAX_CYCLE_DAYS, Span};

const OFF: &str = "off|break|pause|rest|gap|free";

/// `21 days on`, `on for 3 weeks`, `4 on`. It is an end until its time off is found.
pub fn time_on(c: &mut Cursor) -> Found {
    need!(that c.has("off|break"));
    if c.eat("week on week off|week on , week off|week on / week off") {
        return Ok(Some(vec![Clause::Cycle(Turns { on: 7, off: 7, counts: None })]));
    }
    let is_led = c.eat("on for");
    c.eat("for|a cycle of|cycle of|in cycles of|cycles of");
    let span = need!(c.attempt(|c| amount(c, "on"))?);
    need!(that is_led || c.eat("on") || c.sees("then|, then"));
    Ok(c.is_at(time_off).then(|| vec![Clause::End(End::For(span))]))
}

/// `7 days off`, `then stop for a week`, `followed by a 7 day break, and repeat`.
pub fn time_off(c: &mut Cursor) -> Found {
    c.skip(",|;|/|and|then|followed by|with|take");
    let is_led = c.eat("off for|a break of|break for|pause for|rest for|ending for|nothing for|none for");
    c.maybe(|c| c.expect("a").filter(|()| c.peek(Cursor::number).is_some()));
    let span = need!(c.attempt(|c| amount(c, "off"))?);
    need!(that is_led || c.eat(OFF));
    c.maybe(|c| {
        c.skip(",|and|then|in a");
        c.expect("repeat cycle|repeat|so on|start again|start over|cycle")
    });
    Ok(Some(vec![Clause::TimeOff(span)]))
}

/// A length, or a bare number before "on" or "off". That is of days, unless the other half is in weeks.
fn amount(c: &mut Cursor, word: &str) -> Parsed<Span> {
    let (before, after) =
        (&c.tokens()[c.at.saturating_sub(3)..c.at], &c.tokens()[c.at..c.tokens().len().min(c.at + 6)]);
    let (other_half, its_word) = if word == "on" { (after, "off") } else { (before, "on") };
    let is_in_weeks = other_half.windows(2).any(|pair| pair[0].word == "week" && pair[1].word == its_word);
    let bare = c.maybe(|c| c.number().filter(|_| c.sees(word)));
    let bare = bare.map(|number| Span::days(number.saturating_mul(if is_in_weeks { 7 } else { 1 })));
    Ok(if bare.is_some() { bare } else { length::length(c)?.map(|(span, _)| span) })
}

/// Makes a cycle of each time off and the length before it.
pub fn join(items: &mut Vec<Item>) -> Result<(), Refusal> {
    while let Some((index, off)) = items.iter().enumerate().find_map(|(index, item)| match item.clause {
        Clause::TimeOff(off) => Some((index, off)),
        _ => None,
    }) {
        let bytes = items.remove(index).bytes;
        let latest_end =
            items[..index].iter_mut().rfind(|item| matches!(item.clause, Clause::End(_) | Clause::Cycle(_)));
        let Some(item @ &mut Item { clause: Clause::End(End::For(on)), .. }) = latest_end else {
            return Err(refusal("how long is it on?").at(&bytes).hint("a cycle looks like: 21 days on, 7 days off"));
        };
        if [on, off].iter().any(|span| *span != Span::days(span.days) || !(1..=MAX_CYCLE_DAYS).contains(&span.days)) {
            let hint = format!("use days or weeks, up to {MAX_CYCLE_DAYS} days on and as many off");
            return Err(refusal("a cycle is in whole days").at(&(item.bytes.start..bytes.end)).hint(hint));
        }
        item.clause = Clause::Cycle(Turns { on: on.days, off: off.days, counts: None });
    }
    Ok(())
}
