//! What is said once and meant for several parts, as the 5pm of "today and tomorrow at 5pm" is.

use super::clause::{Clause, Facet, Item, Joint};
use super::group::Group;
use super::limits::{share_limits, share_with_borrowers};
use crate::phrase::tree::{Day, DayPart, End, Point, Time, Which};
use crate::schedule::Frequency;

/// The parts with all that they share. Where a last bound could be of all or of the last alone, there are two readings.
pub fn share<'a>(groups: Vec<Group<'a>>) -> Vec<Vec<Group<'a>>> {
    let read = |shares_if_in_doubt| {
        let mut groups = groups.clone();
        for run in groups.chunk_by_mut(|_, next| next.joint() != Joint::Apart).filter(|run| run.len() > 1) {
            share_days(run);
            share_repeat(run);
            share_a_part_of_the_day(run);
            share_times(run);
            share_step(run);
            share_limits(run, shares_if_in_doubt);
            if shares_if_in_doubt {
                share_with_borrowers(run);
            }
        }
        groups
    };
    let sizes =
        |groups: &[Group]| groups.iter().map(|group| group.own.0.len() + group.except.len()).collect::<Vec<_>>();
    let (shared, apart) = (read(true), read(false));
    if sizes(&shared) == sizes(&apart) { vec![shared] } else { vec![shared, apart] }
}

/// The nearest later group that passes the first test, or else the nearest earlier one that passes the second.
fn donor(run: &[Group], to: usize, later: impl Fn(&Group) -> bool, earlier: impl Fn(&Group) -> bool) -> Option<usize> {
    (to + 1..run.len()).find(|from| later(&run[*from])).or_else(|| (0..to).rfind(|from| earlier(&run[*from])))
}

/// A part that names no days is on those of its neighbour: "weekdays at 8am until June and at 9am from July".
fn share_days(run: &mut [Group]) {
    let said = run.to_vec();
    for to in 0..run.len() {
        let own = &said[to].own;
        if own.has(Facet::Days)
            || own.any(|clause| matches!(clause, Clause::Cadence(_) | Clause::AfterDone(_) | Clause::Cycle(_)))
        {
            continue;
        }
        // "Every morning … and every evening … on weekdays" shares its days only where they stand outside both.
        let head = [Facet::Step, Facet::Repeat].into_iter().find(|facet| own.has(*facet));
        let is_outside = |group: &Group, is_later: bool| {
            let (days, times) = (group.place(Facet::Days), group.place(Facet::Times));
            let is_alike = head.is_some_and(|head| group.own.has(head)) && times.is_some();
            is_alike
                && days.is_some()
                && if is_later { days > times } else { days < head.and_then(|head| group.place(head)) }
        };
        let from = match head {
            Some(_) => donor(&said, to, |group| is_outside(group, true), |group| is_outside(group, false)),
            None => (0..to)
                .rev()
                .chain(to + 1..run.len())
                .find(|from| said[*from].own.has_pattern() || said[*from].own.has(Facet::Step)),
        };
        if let Some(from) = from {
            lean_on(&said[from], &mut run[to], head.is_none());
        }
    }
}

/// Gives a part the days of another. One that is only times or a stretch takes the rest that it lacks as well.
fn lean_on<'a>(other: &Group<'a>, group: &mut Group<'a>, is_bare: bool) {
    let own = &group.own;
    let has_stretch = own.has(Facet::Within) || own.has(Facet::Range);
    let takes_step = is_bare && !own.has(Facet::Times);
    let takes_limits = is_bare && !has_stretch && !own.has_bounds() && group.joint() != Joint::Then;
    let taken = other.own.0.iter().copied().filter(|item| match &item.clause {
        Clause::Days(days) => !(days.value.gives_the_time() || has_stretch && days.value.is_dated()),
        Clause::Cadence(_) | Clause::Every | Clause::Cycle(_) | Clause::Moved(_) | Clause::Offset(_) => true,
        Clause::Within(_) => !has_stretch,
        Clause::Step(_) | Clause::Minutes(_) => takes_step,
        Clause::Start(_) | Clause::End(_) | Clause::Range { .. } => takes_limits,
        _ => false,
    });
    group.own.0.extend(taken.collect::<Vec<_>>());
    if takes_limits && group.except.is_empty() {
        group.except.clone_from(&other.except);
    }
}

/// "Every other week on Monday at 9 and Friday at 5": days with no repeat take one that suits them.
fn share_repeat(run: &mut [Group]) {
    let said = run.to_vec();
    for to in 0..run.len() {
        let Some(days) = said[to].own.days(Facet::Days).filter(|_| !said[to].own.has(Facet::Repeat)) else { continue };
        let suits = |group: &Group, item: &Item| {
            let theirs = group.own.days(Facet::Days);
            // The "other" of "every other Monday" is not about "Fridays".
            match (&item.clause, days.value.core()) {
                (Clause::Cadence(cadence), Day::Weekdays(_, which)) if !days.value.is_dated() => {
                    let is_plural = |day: &Day| matches!(day, Day::Weekdays(_, Which::Plural));
                    let is_unlike = *which == Which::Plural && !theirs.is_some_and(|theirs| is_plural(&theirs.value));
                    cadence.frequency == Frequency::Weekly && !is_unlike
                }
                (Clause::Cadence(cadence), Day::Picks(_)) if !days.value.is_dated() => {
                    cadence.frequency
                        == if matches!(days.value, Day::Within(..)) { Frequency::Yearly } else { Frequency::Monthly }
                }
                (Clause::Cadence(cadence), _) => {
                    cadence.frequency == Frequency::Yearly && days.value.yearless_dates().is_some()
                }
                (Clause::Every, _) => !days.value.is_dated() && theirs.is_some(),
                _ => false,
            }
        };
        let gives = |group: &Group| group.own.0.iter().any(|item| suits(group, item));
        let is_last = |group: &Group| {
            gives(group) && group.place(Facet::Repeat) > group.place(Facet::Days) && group.own.has(Facet::Days)
        };
        // A repeat reaches no further than the next one.
        let has_repeat = |from: &usize| said[*from].own.has(Facet::Repeat);
        let later = (to + 1..run.len()).find(has_repeat).filter(|from| is_last(&said[*from]));
        if let Some(from) = later.or_else(|| (0..to).rfind(has_repeat)) {
            run[to].own.0.extend(said[from].own.0.iter().copied().filter(|item| suits(&said[from], item)));
        }
    }
}

/// A part with no time takes the one that closes the list that it is in, or else the one before it.
fn share_times(run: &mut [Group]) {
    let said = run.to_vec();
    for to in 0..run.len() {
        let group = &said[to];
        let is_timed = |point: &Point| !point.times.is_empty();
        let has_own = group.own.any(|clause| match clause {
            Clause::Times { .. } => true,
            Clause::Days(days) => days.value.gives_the_time(),
            Clause::Start(start) => is_timed(&start.point),
            Clause::End(End::Until(last)) | Clause::Range { last, .. } => is_timed(last) && !has_step(group),
            _ => false,
        });
        let gives = |other: &Group| other.own.has(Facet::Times) && (!has_step(group) || has_window(other));
        let closes = |other: &Group| {
            gives(other)
                && other.place(Facet::Times)
                    > other.place(Facet::Days).max(other.place(Facet::Repeat).filter(|_| !other.own.has(Facet::Days)))
        };
        let any_later = || (to + 1..run.len()).find(|from| gives(&said[*from]));
        // A part that has its days from the one before has its times from there too.
        let leans_back = to > 0 && group.place(Facet::Days).is_some_and(|days| days < group.bytes().start);
        let closes = |other: &Group| closes(other) && !(leans_back && said[..to].iter().any(gives));
        let from = donor(&said, to, closes, gives).or_else(any_later).filter(|_| !has_own);
        if let Some(from) = from {
            run[to].own.0.extend(said[from].own.of(Facet::Times));
        }
    }
}

/// In "at 7 tonight and tomorrow night" the second night is at 7 too.
fn share_a_part_of_the_day(run: &mut [Group]) {
    let parts = |group: &Group| -> Vec<DayPart> {
        group.own.0.iter().flat_map(|item| item.times()).filter_map(Time::part).collect()
    };
    let said = run.to_vec();
    for to in (0..run.len()).filter(|to| said[*to].own.has(Facet::Times) && !said[*to].own.has_clock()) {
        let gives = |other: &Group| other.own.has_clock() && parts(other) == parts(&said[to]);
        if let Some(from) = donor(&said, to, gives, gives) {
            run[to].own.0.retain(|item| item.facet() != Facet::Times);
            run[to].own.0.extend(said[from].own.of(Facet::Times));
        }
    }
}

/// A window with no step takes the one before it, or else the one after. So do the other days of "every hour today and
/// tomorrow".
fn share_step(run: &mut [Group]) {
    let said = run.to_vec();
    for to in (0..run.len()).filter(|to| !has_step(&said[*to])) {
        let is_only_days = said[to].own.0.iter().all(|item| !matches!(item.facet(), Facet::Times | Facet::Repeat));
        let gives =
            |other: &Group| has_step(other) && (has_window(&said[to]) || is_only_days && other.own.has(Facet::Days));
        let from = (0..to).rev().chain(to + 1..run.len()).find(|from| gives(&said[*from]));
        run[to].own.0.extend(from.into_iter().flat_map(|from| said[from].own.of(Facet::Step)));
    }
}

fn has_window(group: &Group) -> bool {
    group.own.0.iter().any(|item| item.times().iter().any(Time::is_window))
}

fn has_step(group: &Group) -> bool {
    group.own.has(Facet::Step)
}
