//! Refuses a move, like "or the next working day", or a cycle where it is unclear what it applies to.

use super::clause::{Clause, Facet, Item, Joint};
use super::clauses::ClauseGroup;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Day, Moving, Pick, Said, Shift, Turns};

/// How a part names its days.
#[derive(PartialEq)]
enum NamedBy {
    Weekday,
    Number,
}

/// A move or a cycle at either end of a list of parts could be for that part alone, or for all that name their days in
/// the same way. An example is "the 1st at 9am and the 15th at 5pm or the next working day".
pub(super) fn check_which_parts(groups: &[ClauseGroup]) -> Result<(), Refusal> {
    for run in groups.chunk_by(|_, next| next.joint() < Joint::Then) {
        check_edge(&run[run.len() - 1], run)?;
        let first = &run[0];
        if let Some(item) = move_or_cycle(first)
            && Some(item.bytes.start) < first.position(Facet::Days)
        {
            check_edge(first, run)?;
        }
    }
    Ok(())
}

fn check_edge(edge: &ClauseGroup, run: &[ClauseGroup]) -> Result<(), Refusal> {
    let Some(item) = move_or_cycle(edge) else { return Ok(()) };
    let naming = named_by(edge);
    if naming.is_some() && run.iter().any(|other| move_or_cycle(other).is_none() && named_by(other) == naming) {
        let unclear = refusal("is this of one part, or of all?").at(&item.bytes);
        return Err(unclear.hint("say it in each part, or put \"; and\" between the parts"));
    }
    Ok(())
}

fn move_or_cycle<'a>(group: &ClauseGroup<'a>) -> Option<&'a Item> {
    let mut items = group.own.0.iter().copied();
    items.find(|item| matches!(item.clause, Clause::Moved(_) | Clause::Cycle(Turns { counts: None, .. })))
}

fn named_by(group: &ClauseGroup) -> Option<NamedBy> {
    match group.own.day()?.core() {
        Day::Weekdays(..) => Some(NamedBy::Weekday),
        Day::Dates(_) => Some(NamedBy::Number),
        Day::Picks(picks) if picks.iter().any(|pick| matches!(pick, Pick::Day(_))) => Some(NamedBy::Number),
        _ => None,
    }
}

/// In "the day before every Thursday or the next day if it is a holiday", the holiday could be either day.
pub(super) fn check_which_day(days: &Day, moving: &Said<Moving>) -> Result<(), Refusal> {
    let is_counted_off = matches!(days, Day::Shifted(_, shifts) if !matches!(shifts[..], [Shift::Moved(_)]));
    if !is_counted_off || moving.value.is_of_the_result {
        return Ok(());
    }
    Err(refusal("which day is moved: the one that is counted from, or the one that the count comes to?")
        .at(&moving.bytes)
        .hint("for the first, name that day alone with its move, and add a warning, like: --warn 1d")
        .hint("for the second, start the move with \"moved\", like: moved to the next working day"))
}
