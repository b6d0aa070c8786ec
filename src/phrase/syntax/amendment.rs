//! A phrase that has a start, an end or an exception, and no days or repeat of its own.

use super::clause::{Clause, Facet, Item, Joint};
use super::{Tree, build_readings, parse_items, read};
use crate::phrase::lex::cursor::TokenCursor;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Clock, Form, Part, Time, What, When};
use crate::schedule::{Schedule, Setting};

/// Whether a phrase is like "until June", "9am from Monday" or "except Fridays".
pub(crate) fn is_amendment(text: &str, setting: &Setting) -> bool {
    super::items(text, Some(setting)).is_ok_and(|items| has_only_limits(text, &items))
}

fn has_only_limits(text: &str, items: &[Item]) -> bool {
    // "To Friday" is more likely to mean "change it to Friday" than an end.
    if text.trim_start().to_lowercase().starts_with("to ") {
        return false;
    }
    let mut has_a_limit = own_items(items).count() < items.len();
    for item in own_items(items) {
        match item.clause {
            Clause::Start(_) | Clause::End(_) | Clause::Range { is_announced: true, .. } => has_a_limit = true,
            Clause::Times { is_plural: false, .. } | Clause::Zone(_) => {}
            _ => return false,
        }
    }
    has_a_limit
}

/// The items before any exception.
fn own_items(items: &[Item]) -> impl Iterator<Item = &Item> {
    items.iter().take_while(|item| !matches!(item.clause, Clause::Except))
}

/// Each reading of a phrase as an amendment of the `old` schedule, or `None` if it is a whole schedule.
pub(crate) fn amendment(text: &str, setting: &Setting, old: &Schedule) -> Result<Option<Tree<Vec<When>>>, Refusal> {
    let mut c = TokenCursor::new(text, Some(setting));
    c.is_beside_a_step = old.step_minutes().is_some();
    let mut items = read::items(&mut c)?;
    // In "except Sundays, daily at 9am" the repeat is the schedule's, and in "except every other Friday" it is not.
    let has_a_repeat = items.iter().any(|item| matches!(item.facet(), Facet::Repeat | Facet::Step));
    if !has_only_limits(text, &items) || has_a_repeat && super::schedule(text, Some(setting)).is_ok() {
        return Ok(None);
    }
    // Clauses that are in no word stand for the old repeat and the old times. Without the second, the "8am" of "except
    // tomorrow 8am" would be taken for a new time of day.
    let stand_in = |clause| Item { clause, joint: Joint::None, bytes: 0..0 };
    if own_items(&items).all(|item| item.facet() != Facet::Times) {
        let clock = Clock { hour: 0, seconds: 0, form: Form::TwentyFour, bytes: 0..0 };
        items.insert(0, stand_in(Clause::times(vec![Time::Clock(clock, None)])));
    }
    items.insert(0, stand_in(Clause::Cadence(Cadence::DAILY)));
    let mut tree = parse_items(c, &items, |mut groupings| {
        for group in groupings.iter_mut().flatten() {
            group.own.0.retain(|item| item.facet() != Facet::Times || !item.bytes.is_empty());
        }
        build_readings(text, groupings)
    })?;
    tree.root.retain(is_one_amendment);
    if tree.root.is_empty() {
        let partial = refusal("this is only a part of a schedule").at(&(0..text.len()));
        return Err(partial.hint("give the whole schedule"));
    }
    Ok(Some(tree))
}

fn is_one_amendment(when: &When) -> bool {
    let When::Parts(parts) = when else { return false };
    let [Part { what: What::Series(series), .. }] = &parts[..] else { return false };
    series.is_amendment() && series.days.is_none() && series.step.is_none() && series.moved.is_none()
}
