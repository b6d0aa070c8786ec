//! Bounds, stretches and exceptions that open or close a list of parts are of every part that has none of its own.

use super::clause::{Clause, Facet, Item, Joint};
use super::group::Group;
use super::place::has_a_range_without_years;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Day, Days, Pick, Turns};

/// A group's exceptions, which are one limit here.
const EXCEPTIONS: Facet = Facet::Other;

pub fn share_limits(run: &mut [Group], shares_if_in_doubt: bool) {
    share_every_year(run);
    let said = run.to_vec();
    let leading = limits(&said[0]).filter(|item| item.bytes.start < opening(&said[0])).map(|item| (0, item));
    let trailing = trailing(&said, shares_if_in_doubt).into_iter().map(|item| (said.len() - 1, item));
    for (from, item) in leading.chain(trailing) {
        let (facet, mut is_taken) = (item.facet(), false);
        for to in (0..run.len()).filter(|to| *to != from) {
            let is_in_turn = (from.min(to) + 1..=from.max(to)).any(|index| said[index].joint() == Joint::Then);
            if !takes(&run[to], facet) || is_in_turn && facet != EXCEPTIONS {
                continue;
            }
            is_taken = true;
            match facet {
                EXCEPTIONS => run[to].except.extend(said[from].except.iter().cloned()),
                _ => run[to].own.0.extend([item].into_iter().chain(every_year(&said[from], item))),
            }
        }
        // A one-off that only happens to stand beside them gives them up.
        if is_taken && !takes_limits(&run[from]) && facet != Facet::Within {
            run[from].own.0.retain(|item| item.facet() != facet);
            if facet == EXCEPTIONS {
                run[from].except.clear();
            }
        }
    }
}

/// In "every Monday at 9am until March and Friday at 5pm" the end may go wherever the "every" does.
pub fn share_with_borrowers(run: &mut [Group]) {
    for to in 1..run.len() {
        let (earlier, group) = (&run[to - 1], &run[to]);
        let borrows = group.own.of(Facet::Repeat).any(|repeat| repeat.bytes.start < group.bytes().start);
        if borrows && !group.own.has_bounds() && group.joint() != Joint::Then {
            let bounds: Vec<&Item> =
                limits(earlier).filter(|item| ![Facet::Within, EXCEPTIONS].contains(&item.facet())).collect();
            run[to].own.0.extend(bounds);
        }
    }
}

/// A move or a cycle at either end of a list of parts could be of that part, or of all that have days like its own.
pub fn check_moves_and_cycles(groups: &[Group]) -> Result<(), Refusal> {
    let by_weekday = |group: &Group| match group.own.days(Facet::Days)?.value.core() {
        Day::Weekdays(..) => Some(true),
        Day::Dates(_) => Some(false),
        Day::Picks(picks) => picks.iter().any(|pick| matches!(pick, Pick::Day(_))).then_some(false),
        _ => None,
    };
    let is_one = |item: &&Item| matches!(item.clause, Clause::Moved(_) | Clause::Cycle(Turns { counts: None, .. }));
    let said = |group: &Group| group.own.0.iter().copied().find(is_one).map(|item| item.bytes.clone());
    for run in groups.chunk_by(|_, next| next.joint() < Joint::Then) {
        let leads = |group: &&Group| said(group).is_some_and(|bytes| Some(bytes.start) < group.place(Facet::Days));
        for edge in run.last().into_iter().chain(run.first().filter(leads)) {
            let lacks_it = |other: &Group| said(other).is_none() && by_weekday(other) == by_weekday(edge);
            if let Some(bytes) = said(edge).filter(|_| by_weekday(edge).is_some() && run.iter().any(lacks_it)) {
                let unclear = refusal("is this of one part, or of all?").at(&bytes);
                return Err(unclear.hint("say it in each part, or put \"; and\" between the parts"));
            }
        }
    }
    Ok(())
}

/// In "Fridays from March to May and Sundays from June to August, every year" both ranges come round.
fn share_every_year(run: &mut [Group]) {
    let yearly = run.iter().find_map(|group| limits(group).find_map(|limit| every_year(group, limit)));
    for group in
        run.iter_mut().filter(|group| !group.own.any(|clause| matches!(clause, Clause::Cadence(Cadence::YEARLY))))
    {
        if has_a_range_without_years(&group.own) {
            group.own.0.extend(yearly);
        }
    }
}

fn limits<'a>(group: &Group<'a>) -> impl Iterator<Item = &'a Item> {
    let is_limit = |item: &&Item| matches!(item.facet(), Facet::Start | Facet::End | Facet::Range | Facet::Within);
    group.own.0.iter().copied().filter(is_limit).chain(group.except_word)
}

/// Where the first part begins to say when.
fn opening(first: &Group) -> usize {
    first.place(Facet::Days).or(first.place(Facet::Repeat)).or(first.place(Facet::Step)).unwrap_or(0)
}

/// The limits after the last part that are of all the parts.
fn trailing<'a>(said: &[Group<'a>], shares_if_in_doubt: bool) -> Vec<&'a Item> {
    let Some((last, others)) = said.split_last() else { return Vec::new() };
    let is_in_last = |item: &&Item| last.first.is_some_and(|first| first.bytes.start <= item.bytes.start);
    let says_when = |item: &&Item| matches!(item.facet(), Facet::Days | Facet::Times | Facet::Repeat | Facet::Step);
    let is_yearly =
        |item: &&Item| limits(last).any(|limit| every_year(last, limit).is_some_and(|year| std::ptr::eq(year, *item)));
    let own = last.own.0.iter().copied().filter(is_in_last).filter(says_when).filter(|item| !is_yearly(item));
    let Some(closing) = own.max_by_key(|item| item.bytes.start) else { return Vec::new() };
    let after: Vec<&Item> = limits(last).filter(|item| item.bytes.start > closing.bytes.start).collect();
    let is_shared = |item: &&Item| {
        // What follows a comma is set off from the last part.
        if after.iter().any(|other| other.joint >= Joint::Comma && other.bytes.start <= item.bytes.start) {
            return true;
        }
        let kind = |item: &Item| (item.facet() == EXCEPTIONS, item.facet() == Facet::Within);
        let mut theirs = others.iter().flat_map(limits).filter(|other| other.bytes.start >= opening(&said[0]));
        let is_parallel = theirs.any(|other| kind(other) == kind(item));
        // In "at 8am on Saturdays and at 9am every Sunday in May", May is of the Sundays.
        let narrows_its_days = item.facet() == Facet::Within
            && closing.facet() == Facet::Days
            && last.own.of(Facet::Times).any(|time| is_in_last(&time));
        let has_own_repeat = last.own.of(Facet::Repeat).any(|repeat| is_in_last(&repeat));
        let is_in_doubt = others.len() == 1 && matches!(last.joint(), Joint::CommaAnd | Joint::Plus)
            || narrows_its_days
            || item.facet() == Facet::Within
                && has_own_repeat
                && last.own.any(|clause| matches!(clause, Clause::Cadence(_)));
        let is_its_own = is_parallel || narrows_its_days && has_own_repeat;
        !is_its_own && (shares_if_in_doubt || !is_in_doubt)
    };
    after.iter().copied().filter(is_shared).collect()
}

/// The "every year" of a range or some months, which goes wherever they do.
fn every_year<'a>(group: &Group<'a>, limit: &Item) -> Option<&'a Item> {
    let names_a_month = |days: Days| days.value.yearless_dates().is_some() || matches!(days.value, Day::Within(..));
    let has_no_dates = !group.own.days(Facet::Days).is_some_and(names_a_month);
    let mut yearly = group.own.0.iter().copied().filter(|item| matches!(item.clause, Clause::Cadence(Cadence::YEARLY)));
    yearly.next().filter(|_| has_no_dates && matches!(limit.facet(), Facet::Range | Facet::Within))
}

fn takes_limits(group: &Group) -> bool {
    let is_dated = group.own.days(Facet::Days).is_some_and(|days| days.value.is_dated());
    !is_dated || group.own.has(Facet::Repeat)
}

fn takes(group: &Group, facet: Facet) -> bool {
    let has = |facet| group.own.has(facet);
    takes_limits(group)
        && match facet {
            Facet::Start | Facet::End | Facet::Within => !has(facet) && !has(Facet::Range),
            Facet::Range => !group.own.has_bounds(),
            _ => true,
        }
}
