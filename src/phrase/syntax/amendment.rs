//! A phrase that has a start, an end or an exception, and no days or repeat of its own.

use super::clause::{Clause, Facet, Item, Joint};
use super::{Tree, build_readings, parse_items, read};
use crate::phrase::lex::cursor::TokenCursor;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Part, What, When};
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
    let mut has_a_limit = false;
    for item in items {
        match item.clause {
            Clause::Except => return true,
            Clause::Start(_) | Clause::End(_) | Clause::Range { is_announced: true, .. } => has_a_limit = true,
            Clause::Times { is_plural: false, .. } | Clause::Zone(_) => {}
            _ => return false,
        }
    }
    has_a_limit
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
    items.insert(0, Item { clause: Clause::Cadence(Cadence::DAILY), joint: Joint::None, bytes: 0..0 });
    let mut tree = parse_items(c, &items, |groupings| build_readings(text, groupings))?;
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
