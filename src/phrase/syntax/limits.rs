//! Shares limits between parts. A *limit* is a start, an end, a range, a stretch like "in June", or a part's
//! exceptions. One that opens or closes a list of parts applies to every part that has none of its own.

use super::clause::{Facet, Item, Joint};
use super::clauses::ClauseGroup;
use crate::phrase::tree::Day;

/// The facet of the word "except", which here stands for all the exceptions of its part.
const EXCEPTIONS: Facet = Facet::Other;

/// What is done with a limit that could be meant for one part or for several. Each choice makes a reading.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DoubtfulLimits {
    Shared,
    Apart,
}

pub(super) fn share_limits(run: &mut [ClauseGroup], doubtful: DoubtfulLimits) {
    share_every_year(run);
    let said = run.to_vec();
    for limit in limits(&said[0]) {
        if limit.bytes.start < opening(&said[0]) {
            give_to_others(run, &said, 0, limit);
        }
    }
    for limit in shared_closing_limits(&said, doubtful) {
        give_to_others(run, &said, said.len() - 1, limit);
    }
    if doubtful == DoubtfulLimits::Shared {
        share_with_borrowers(run);
    }
}

/// Copies a limit of part `from` into each other part that can take it. `said` has the parts as they were before this.
fn give_to_others<'a>(run: &mut [ClauseGroup<'a>], said: &[ClauseGroup<'a>], from: usize, limit: &'a Item) {
    let facet = limit.facet();
    let mut is_taken = false;
    for (to, group) in run.iter_mut().enumerate() {
        if to == from || !takes(group, facet) {
            continue;
        }
        // Parts with a "then" between them run one after the other, so they share only their exceptions.
        let crosses_then = said[from.min(to) + 1..=from.max(to)].iter().any(|group| group.joint() == Joint::Then);
        if facet == EXCEPTIONS {
            group.except.extend_from_slice(&said[from].except);
        } else if crosses_then {
            continue;
        } else {
            group.own.0.push(limit);
            if let Some(yearly) = every_year(&said[from], limit) {
                group.own.0.push(yearly);
            }
        }
        is_taken = true;
    }
    // A one-off has no use for a limit, and only happened to stand next to it: "Mondays and 3 March until June".
    if is_taken && !takes_limits(&run[from]) && facet != Facet::Within {
        run[from].own.remove(facet);
        if facet == EXCEPTIONS {
            run[from].except.clear();
        }
    }
}

/// A part that has borrowed its repeat from the one before may borrow the bounds too. In "every Monday at 9am until
/// March and Friday at 5pm", Friday has taken the "every", and now takes the end.
fn share_with_borrowers(run: &mut [ClauseGroup]) {
    for to in 1..run.len() {
        let group = &run[to];
        let borrows = group.own.of(Facet::Repeat).any(|repeat| repeat.bytes.start < group.bytes().start);
        if borrows && !group.own.has_bounds() && group.joint() != Joint::Then {
            let bounds: Vec<&Item> = limits(&run[to - 1]).filter(|item| is_a_bound(item)).collect();
            run[to].own.0.extend(bounds);
        }
    }
}

/// In "Fridays from March to May and Sundays from June to August, every year" both ranges recur.
fn share_every_year(run: &mut [ClauseGroup]) {
    let Some(yearly) = run.iter().find_map(every_year_of_any_limit) else { return };
    for group in run {
        if group.own.yearly().is_none() && group.own.has_a_range_without_years() {
            group.own.0.push(yearly);
        }
    }
}

fn is_a_bound(item: &Item) -> bool {
    matches!(item.facet(), Facet::Start | Facet::End | Facet::Range)
}

fn limits<'a>(group: &ClauseGroup<'a>) -> impl Iterator<Item = &'a Item> {
    let own = group.own.0.iter().copied().filter(|item| is_a_bound(item) || item.facet() == Facet::Within);
    own.chain(group.except_word)
}

/// The byte at which a part begins to say when it is.
fn opening(group: &ClauseGroup) -> usize {
    group.position(Facet::Days).or(group.position(Facet::Repeat)).or(group.position(Facet::Step)).unwrap_or(0)
}

/// The last clause in which a part says when it is. An "every year" that belongs to a limit does not count.
fn closing<'a>(group: &ClauseGroup<'a>) -> Option<&'a Item> {
    let yearly = every_year_of_any_limit(group);
    let says_when = |item: &&Item| {
        let is_of_a_limit = yearly.is_some_and(|yearly| std::ptr::eq(yearly, *item));
        is_not_borrowed(group, item) && item.facet().says_when() && !is_of_a_limit
    };
    group.own.0.iter().copied().filter(says_when).max_by_key(|item| item.bytes.start)
}

/// Whether the last part of a list says a clause itself, and has not taken it from an earlier part.
fn is_not_borrowed(last: &ClauseGroup, item: &Item) -> bool {
    last.first.is_some_and(|first| first.bytes.start <= item.bytes.start)
}

/// The limits after the last part that apply to all the parts.
///
/// The end of "Mondays at 9am and Fridays at 5pm until June" is shared. It is not if the Mondays have an end of their
/// own. With ", and" between the two parts it is in doubt, and `doubtful` decides. A comma before a limit always shares
/// it.
fn shared_closing_limits<'a>(said: &[ClauseGroup<'a>], doubtful: DoubtfulLimits) -> Vec<&'a Item> {
    let Some((last, others)) = said.split_last() else { return Vec::new() };
    let Some(closing) = closing(last) else { return Vec::new() };
    let after: Vec<&Item> = limits(last).filter(|item| item.bytes.start > closing.bytes.start).collect();
    let has_own_times = last.own.of(Facet::Times).any(|time| is_not_borrowed(last, time));
    let has_own_repeat = last.own.of(Facet::Repeat).any(|repeat| is_not_borrowed(last, repeat));
    let is_set_apart = others.len() == 1 && matches!(last.joint(), Joint::CommaAnd | Joint::Plus);
    let mut shared = Vec::new();
    for &limit in &after {
        let follows_a_comma =
            after.iter().any(|other| other.joint >= Joint::Comma && other.bytes.start <= limit.bytes.start);
        let is_a_stretch = limit.facet() == Facet::Within;
        // In "at 8am on Saturdays and at 9am every Sunday in May", May narrows only the Sundays.
        let narrows_its_days = is_a_stretch && closing.facet() == Facet::Days && has_own_times;
        let is_its_own = has_a_similar_limit(others, limit) || narrows_its_days && has_own_repeat;
        let is_in_doubt = is_set_apart || narrows_its_days || is_a_stretch && has_own_repeat && last.own.has_cadence();
        if follows_a_comma || !is_its_own && (!is_in_doubt || doubtful == DoubtfulLimits::Shared) {
            shared.push(limit);
        }
    }
    shared
}

/// Whether one of the parts has a limit of its own that is like this one. All bounds count as alike.
fn has_a_similar_limit(groups: &[ClauseGroup], limit: &Item) -> bool {
    for other in groups.iter().flat_map(limits) {
        let opens_the_list = other.bytes.start < opening(&groups[0]);
        let is_alike = other.facet() == limit.facet() || is_a_bound(other) && is_a_bound(limit);
        if is_alike && !opens_the_list {
            return true;
        }
    }
    false
}

/// The "every year" that belongs to a range or a stretch, and is shared along with it. If the part's days name a month
/// themselves, as in "3 March every year", it belongs to them instead.
fn every_year<'a>(group: &ClauseGroup<'a>, limit: &Item) -> Option<&'a Item> {
    if !matches!(limit.facet(), Facet::Range | Facet::Within) {
        return None;
    }
    match group.own.day() {
        Some(days) if days.yearless_dates().is_some() || matches!(days, Day::Within(..)) => None,
        _ => group.own.yearly(),
    }
}

fn every_year_of_any_limit<'a>(group: &ClauseGroup<'a>) -> Option<&'a Item> {
    limits(group).find_map(|limit| every_year(group, limit))
}

/// Whether a part can be limited at all, which a one-off cannot.
fn takes_limits(group: &ClauseGroup) -> bool {
    !group.own.has_dated_days() || group.own.has(Facet::Repeat)
}

/// Whether a part can take a limit of this facet from another.
fn takes(group: &ClauseGroup, facet: Facet) -> bool {
    let has_room = match facet {
        Facet::Start | Facet::End | Facet::Within => !group.own.has(facet) && !group.own.has(Facet::Range),
        Facet::Range => !group.own.has_bounds(),
        _ => true,
    };
    has_room && takes_limits(group)
}
