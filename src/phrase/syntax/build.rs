//! Makes a tree of the grouped clauses. Each clause is taken out as it is used, and one that is left over is refused.

use super::clause::{Clause, Facet, Joint};
use super::clauses::{ClauseGroup, Clauses};
use super::moves;
use super::settle::settle;
use super::take::{RangeOf, only, take};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{
    Cadence, Clock, Day, DayOrRange, Days, End, ExceptClause, Link, Moving, Part, Point, Said, SeriesClauses, Shift,
    Start, Starting, Time, What, When, Which,
};
use crate::schedule::AfterDone;

pub(super) fn when(groups: Vec<ClauseGroup>) -> Result<When, Refusal> {
    if let Some(index) = groups.iter().position(is_after_done) {
        return after_done(groups, index);
    }
    moves::check_which_parts(&groups)?;
    let any_repeats = groups.iter().any(repeats);
    let any_is_dated = groups.iter().any(|group| group.own.has_dated_days());
    let mut parts: Vec<Part> = Vec::new();
    for mut group in groups {
        let is_thereafter = !take!(group.own, Clause::Thereafter => ()).is_empty();
        let joint = group.joint();
        let bytes = group.bytes();
        // In "Mondays at 9am and Friday at 5pm" the Friday repeats too.
        let is_beside_a_repeat =
            any_repeats && matches!(group.own.day(), Some(Day::Weekdays(_, Which::Bare) | Day::Picks(_)));
        // In "every hour tomorrow from 9 to 5 and Friday from 9 to 12" the Friday is one day, as tomorrow is.
        let is_one_day = any_is_dated && group.own.has(Facet::Step) && !group.own.has(Facet::Repeat);
        let what = if repeats(&group) || is_beside_a_repeat {
            What::Series(Box::new(series(group, is_one_day)?))
        } else {
            What::Once(once(group)?)
        };
        let link = match parts.last() {
            None => Link::And,
            Some(before) if is_thereafter && is_several_days(&before.what) => {
                return Err(refusal("after which of those days?").at(&bytes).hint("name each day"));
            }
            Some(_) if is_thereafter => Link::Later,
            Some(before) => link(&before.what, joint, &what),
        };
        parts.push(Part { link, what, bytes });
    }
    Ok(When::Parts(parts))
}

fn is_after_done(group: &ClauseGroup) -> bool {
    group.own.any(|clause| matches!(clause, Clause::AfterDone(_)))
}

/// A repeat after done, which is the group at `index`. Any other part is refused.
fn after_done(mut groups: Vec<ClauseGroup>, index: usize) -> Result<When, Refusal> {
    let ClauseGroup { own: mut clauses, except_word, .. } = groups.remove(index);
    let length = only(take!(clauses, Clause::AfterDone(length) => *length), "the repeat")?;
    let mut repeat = AfterDone::from(length.map(|length| length.value).unwrap_or_default());
    take!(clauses, Clause::Every => ());
    let count = only(take!(clauses, Clause::End(End::Count(count, _)) => *count), "the end")?;
    repeat.left = count.map(|count| count.value);
    let is_endless = !take!(clauses, Clause::End(End::Never) => ()).is_empty();
    // One weekday in the singular is left in, as the first day.
    let weekdays = clauses.take(|clause| match clause {
        Clause::Days(Days { value: Day::Weekdays(days, which), .. }) if *which == Which::Plural || days.len() > 1 => {
            Some(days.clone())
        }
        _ => None,
    });
    repeat.weekdays = weekdays.into_iter().flat_map(|days| days.value).collect();
    if let Some(kind) = take!(clauses, Clause::Days(Days { value: Day::Kind(_), .. }) => ()).pop() {
        let unknown = refusal("a repeat after done does not know working days or holidays").at(&kind.bytes);
        return Err(unknown.hint("like: 30 days after done on a weekday"));
    }
    let first = point(&mut clauses)?;
    // Other parts and exceptions are put with the leftovers, so that they are refused too.
    clauses.0.extend(groups.iter().filter_map(|other| other.first));
    if let Some(except_word) = except_word {
        clauses.0.push(except_word);
    }
    let cause = "a repeat after done takes only a time, weekdays, a start and a count";
    clauses.finish(cause, "like: 3 days after done at 6pm")?;
    Ok(When::AfterDone { repeat, first, is_endless })
}

fn link(before: &What, joint: Joint, what: &What) -> Link {
    match joint {
        Joint::Then => Link::Then,
        Joint::Apart => Link::And,
        _ if counts_from(before, what) => Link::Then,
        Joint::None | Joint::Comma => Link::Comma,
        _ => Link::And,
    }
}

fn is_several_days(what: &What) -> bool {
    matches!(what, What::Once(Point { days: Some(days), .. }) if !days.value.is_single())
}

/// Whether a series is counted from the one-off before it. In "1 March and every 2 weeks" it has no other day to go by.
fn counts_from(before: &What, what: &What) -> bool {
    let (What::Once(first), What::Series(series)) = (before, what) else { return false };
    let has_no_day = series.days.is_none() && series.start.is_none();
    has_no_day && !is_several_days(before) && (series.times.is_empty() || same_times(&series.times, &first.times))
}

fn same_times(a: &[Time], b: &[Time]) -> bool {
    let meaning = |time: &Time| (time.clock().map(Clock::offset), time.part(), time.is_window());
    a.iter().map(meaning).eq(b.iter().map(meaning))
}

fn repeats(group: &ClauseGroup) -> bool {
    says_a_repeat(group) || is_a_list(group)
}

/// Whether some word of a group makes it a repeat.
fn says_a_repeat(group: &ClauseGroup) -> bool {
    let days = group.own.day();
    let has_times = group.own.has(Facet::Times);
    group.own.any(|clause| match clause {
        Clause::Cadence(_) | Clause::Every | Clause::Step(_) | Clause::Cycle(_) => true,
        Clause::Times { is_plural, .. } => *is_plural,
        Clause::Days(Days { value: Day::Within(_, stretch), .. }) if matches!(stretch.value, Day::Run(..)) => true,
        Clause::Days(days) => days.value.core().is_plural() || matches!(days.value.core(), Day::Run(..)),
        Clause::Start(Start { how: Starting::Since, .. }) => days.as_ref().and_then(Day::yearless_dates).is_some(),
        Clause::End(End::For(span)) => days.is_none() && span.seconds == 0,
        // "At 8am until Friday" is daily. "Friday until March" is not taken for a repeat, as it could be weekly or
        // daily.
        Clause::End(End::Until(last)) => days.is_none() && last.days.is_some() && has_times,
        Clause::Range { first, last, .. } => {
            days.is_none() && last.days.is_some() && first.times.is_empty() && (has_times || !last.times.is_empty())
        }
        Clause::End(End::Count(2.., _) | End::Never) => {
            matches!(days, Some(Day::Weekdays(_, Which::Bare) | Day::Picks(_)))
        }
        _ => false,
    })
}

/// "Mon and Thu" and "the last Friday of the month" are repeats, unless a week or a month pins them down.
fn is_a_list(group: &ClauseGroup) -> bool {
    let Some(days) = group.own.day() else { return false };
    let is_free = !group.own.has(Facet::Within) || !group.except.is_empty();
    let names_months =
        matches!(group.own.days(Facet::Within), Some(Said { value: Day::Months(..) | Day::Years(_), .. }));
    match unshifted(&days) {
        Day::Weekdays(days, Which::Bare) => days.len() > 1 && (is_free || names_months),
        Day::Picks(picks) => picks.len() > 1 && is_free,
        Day::Within(_, stretch) => matches!(stretch.value, Day::Each(_, Which::Plural)),
        Day::EdgeOfWeek { .. } => true,
        _ => false,
    }
}

fn unshifted(day: &Day) -> &Day {
    match day {
        Day::Shifted(days, _) | Day::On(_, days) => unshifted(&days.value),
        _ => day,
    }
}

/// Takes the days and times. A start counts too if it gives only what they lack, as in "at 9am starting Friday".
fn point(clauses: &mut Clauses) -> Result<Point, Refusal> {
    let mut point = Point { days: clauses.take_days(None)?, times: clauses.take_times()? };
    let starts = clauses.take(|clause| match clause {
        Clause::Start(Start { how: Starting::On, point: start }) if !overlap(&point, start) => Some(start.clone()),
        _ => None,
    });
    for Said { value: start, .. } in starts {
        point.days = point.days.or(start.days);
        point.times.extend(start.times);
    }
    Ok(point)
}

/// Whether both points have days, or both have times.
fn overlap(a: &Point, b: &Point) -> bool {
    a.days.is_some() && b.days.is_some() || !a.times.is_empty() && !b.times.is_empty()
}

fn once(group: ClauseGroup) -> Result<Point, Refusal> {
    let bytes = group.own.bytes();
    let mut clauses = group.own;
    take!(clauses, Clause::Once | Clause::End(End::Count(1, _)) => ());
    let mut point = point(&mut clauses)?;
    if let Some(days) = &mut point.days {
        for moving in take!(clauses, Clause::Moved(moving @ Moving { spares_weekends: false, .. }) => *moving) {
            moves::check_which_day(&days.value, &moving)?;
            days.value = Day::Shifted(days.clone().into(), vec![Shift::Moved(moving.value.moved)]);
        }
    } else if let Some(end) = take!(clauses, Clause::End(End::Before(days)) => days.bytes.start).pop() {
        // "Before Friday" alone is no time. The offer puts "by" in place of the words before the day.
        return Err(refusal("how long before?").at(&end.bytes).did_you_mean(end.bytes.start..end.value, "by "));
    }
    if let Some(except_word) = group.except_word
        && !group.except.is_empty()
    {
        clauses.0.push(except_word);
    }
    if let Err(leftover) = clauses.finish("this needs a repeat", "say how often, like daily or every monday") {
        return Err(leftover.did_you_mean(bytes.start..bytes.start, "daily "));
    }
    if point.days.is_none() && point.times.is_empty() {
        return Err(refusal("no day or time is given").at(&bytes).hint("add one, like tomorrow 9am"));
    }
    Ok(point)
}

/// With `is_one_day`, a weekday in the singular is the coming one and not each one.
fn series(group: ClauseGroup, is_one_day: bool) -> Result<SeriesClauses, Refusal> {
    let is_inferred = !says_a_repeat(&group);
    let mut clauses = group.own;
    let season = clauses.take_season(RangeOf::Series);
    let mut days = clauses.take_days(season)?;
    if is_one_day {
        pin_to_this_week(&mut days);
    }
    let cadence = clauses.take_cadence(days.as_ref())?;
    for Said { value: shift, bytes } in take!(clauses, Clause::Offset(shift) => *shift) {
        let Some(days) = &mut days else {
            return Err(refusal("from which day?").at(&bytes).hint("name it, like: 2 days before every other friday"));
        };
        days.value = Day::Shifted(days.clone().into(), vec![shift]);
    }
    let every = take!(clauses, Clause::Every => ()).pop();
    let mut starts = take!(clauses, Clause::Start(start) => start.clone());
    let mut ends = take!(clauses, Clause::End(end) => end.clone());
    for Said { value: (first, last), bytes } in clauses.take_ranges() {
        starts.push(Said { value: Start { point: first, how: Starting::Range }, bytes: bytes.clone() });
        ends.push(Said { value: End::Until(last), bytes });
    }
    let minutes = only(take!(clauses, Clause::Minutes(minutes) => minutes.clone()), "the minute")?;
    let mut series = SeriesClauses {
        cadence,
        step: take!(clauses, Clause::Step(minutes) => *minutes).pop().map(|step| step.value),
        minutes: minutes.map_or(Vec::new(), |said| said.value),
        per_period: only(take!(clauses, Clause::PerPeriod(times) => *times), "the repeat")?,
        is_inferred,
        days,
        times: clauses.take_times()?,
        start: only(starts, "the start")?.map(|start| start.value),
        end: only(ends, "the end")?,
        except: exceptions(group.except)?,
        cycle: only(take!(clauses, Clause::Cycle(cycle) => *cycle), "the cycle")?,
        moved: only(take!(clauses, Clause::Moved(moving) => *moving), "the move")?,
    };
    clauses.finish("this is a repeat, so it is not just once", "leave out \"once\", or name one day")?;
    if let (Some(days), Some(moving)) = (&series.days, &series.moved) {
        moves::check_which_day(&days.value, moving)?;
    }
    settle(&mut series, every)?;
    Ok(series)
}

/// Makes a bare "Friday" mean "this Friday".
fn pin_to_this_week(days: &mut Option<Days>) {
    if let Some(Said { value: Day::Weekdays(_, which @ Which::Bare), .. }) = days {
        *which = Which::This;
    }
}

fn exceptions(groups: Vec<Clauses>) -> Result<Vec<Said<ExceptClause>>, Refusal> {
    let mut all = Vec::new();
    for clauses in groups {
        all.push(exception(clauses)?);
    }
    // In "except today and Friday" the Friday is one day, as today is.
    if all.iter().any(|each| matches!(each.value.days, Some(Said { value: Day::Today(_), .. }))) {
        for Said { value: exception, .. } in &mut all {
            if exception.cadence.is_none() && !exception.has_every {
                pin_to_this_week(&mut exception.days);
            }
        }
    }
    Ok(all)
}

fn exception(mut clauses: Clauses) -> Result<Said<ExceptClause>, Refusal> {
    let bytes = clauses.bytes();
    let mut range = clauses.take_season(RangeOf::Exception);
    for Said { value: (first, last), bytes } in clauses.take_ranges() {
        match (first.days, last.days) {
            (Some(from), Some(to)) if first.times.is_empty() && last.times.is_empty() => {
                range = Some(Said { value: Day::Range(from.into(), to.into()), bytes });
            }
            _ => {
                return Err(refusal("a range to leave out is of whole days")
                    .at(&bytes)
                    .hint("name its first and last day"));
            }
        }
    }
    let days = clauses.take_days(range)?;
    let has_every = !take!(clauses, Clause::Every => ()).is_empty();
    let cadence = clauses.take_cadence(days.as_ref())?.map(|cadence| cadence.value);
    let times = clauses.take_times()?;
    clauses.finish("this cannot be left out", "name days or times, like: except sundays")?;
    let is_a_daily_time = !times.is_empty() && matches!(cadence, None | Some(Cadence::DAILY));
    if days.is_none() && !is_a_daily_time {
        return Err(refusal("which days are left out?").at(&bytes).hint("name them, like: except every other friday"));
    }
    Ok(Said { value: ExceptClause { cadence, has_every, days, times }, bytes })
}

/// One day or time, or from one day to another.
pub(super) fn stretch(groups: Vec<ClauseGroup>) -> Result<DayOrRange, Refusal> {
    const CAUSE: &str = "one day, time or range of days is needed here";
    const HINT: &str = "like friday, or 24 Dec to 2 Jan";
    let mut clauses = groups[0].own.clone();
    let (first, last) = match clauses.take_ranges().pop() {
        Some(Said { value: (first, last), .. }) => (first, Some(last)),
        None => {
            let end = take!(clauses, Clause::End(End::Until(last)) => last.clone()).pop();
            (point(&mut clauses)?, end.map(|end| end.value))
        }
    };
    // Other parts and exceptions are put with the leftovers, so that they are refused too.
    clauses.0.extend(groups[1..].iter().filter_map(|group| group.first));
    if let Some(except_word) = groups[0].except_word {
        clauses.0.push(except_word);
    }
    clauses.finish(CAUSE, HINT)?;
    let is_empty = first.days.is_none() && first.times.is_empty();
    let is_a_timed_range = last.as_ref().is_some_and(|last| !first.times.is_empty() || !last.times.is_empty());
    if is_empty || is_a_timed_range || first.times.len() > 1 {
        return Err(refusal(CAUSE).at(&groups[0].own.bytes()).hint(HINT));
    }
    Ok(DayOrRange { first, last: last.and_then(|last| last.days) })
}
