//! Makes a tree of the grouped clauses. Each clause is taken out as it is used, and one that is left over is refused.

use super::clause::{Clause, Clauses, Facet, Joint};
use super::group::Group;
use super::limits::check_moves_and_cycles;
use super::take::{only, take};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{
    Cadence, Day, Days, End, Exception, Link, Moving, Part, Point, Said, Series, Shift, Start, Starting, Stretch, Time,
    What, When, Which,
};
use crate::schedule::AfterDone;

pub fn when(groups: Vec<Group>) -> Result<When, Refusal> {
    let is_after_done = |group: &Group| group.own.any(|clause| matches!(clause, Clause::AfterDone(_)));
    if let Some(index) = groups.iter().position(is_after_done) {
        return after_done(groups, index);
    }
    check_moves_and_cycles(&groups)?;
    let any_repeats = groups.iter().any(|group| says_a_repeat(group) || is_a_list(group));
    let any_is_dated = groups.iter().any(|group| group.own.days(Facet::Days).is_some_and(|days| days.value.is_dated()));
    let mut parts: Vec<Part> = Vec::new();
    for mut group in groups {
        let is_thereafter = !take!(group.own, Clause::Thereafter => ()).is_empty();
        let (joint, bytes) = (group.joint(), group.bytes());
        let days = group.own.days(Facet::Days).map(|days| days.value);
        let is_beside_a_repeat = any_repeats && matches!(days, Some(Day::Weekdays(_, Which::Bare) | Day::Picks(_)));
        // In "every hour tomorrow … and Friday …" the weekday is one day too.
        let is_one_day = any_is_dated && group.own.has(Facet::Step) && !group.own.has(Facet::Repeat);
        let what = if says_a_repeat(&group) || is_a_list(&group) || is_beside_a_repeat {
            What::Series(Box::new(series(group, is_one_day)?))
        } else {
            What::Once(once(group)?)
        };
        let link = match (parts.last(), joint) {
            (None, _) => Link::And,
            (Some(Part { what: What::Once(Point { days: Some(days), .. }), .. }), _)
                if is_thereafter && !days.value.is_single() =>
            {
                return Err(refusal("after which of those days?").at(&bytes).hint("name each day"));
            }
            _ if is_thereafter => Link::Later,
            _ if joint == Joint::Then => Link::Then,
            (Some(before), _) if joint != Joint::Apart && counts_from(&before.what, &what) => Link::Then,
            (_, Joint::None | Joint::Comma) => Link::Comma,
            _ => Link::And,
        };
        parts.push(Part { link, what, bytes });
    }
    Ok(When::Parts(parts))
}

fn after_done(mut groups: Vec<Group>, index: usize) -> Result<When, Refusal> {
    let Group { own: mut clauses, except_word, .. } = groups.remove(index);
    let length = only(take!(clauses, Clause::AfterDone(length) => *length), "the repeat")?;
    let mut repeat = AfterDone::from(length.map(|length| length.value).unwrap_or_default());
    take!(clauses, Clause::Every => ());
    repeat.left =
        only(take!(clauses, Clause::End(End::Count(count, _)) => *count), "the end")?.map(|count| count.value);
    let is_endless = !take!(clauses, Clause::End(End::Never) => ()).is_empty();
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
    clauses.0.extend(groups.iter().filter_map(|other| other.first).chain(except_word));
    let cause = "a repeat after done takes only a time, weekdays, a start and a count";
    clauses.finish(cause, "like: 3 days after done at 6pm")?;
    Ok(When::AfterDone { repeat, first, is_endless })
}

/// In "1 March and every 2 weeks" the repeat has no days but from the date.
fn counts_from(before: &What, what: &What) -> bool {
    let (What::Once(first), What::Series(series)) = (before, what) else { return false };
    let has_no_day = series.days.is_none() && series.start.is_none();
    let is_one_day = first.days.as_ref().is_none_or(|days| days.value.is_single());
    is_one_day && has_no_day && same_times(&series.times, &first.times)
}

fn same_times(a: &[Time], b: &[Time]) -> bool {
    let said = |time: &Time| (time.clock().map(|clock| clock.offset()), time.part(), time.is_window());
    a.is_empty() || a.iter().map(said).eq(b.iter().map(said))
}

/// Whether some word of a group makes it a repeat.
fn says_a_repeat(group: &Group) -> bool {
    let (own, days) = (&group.own, group.own.days(Facet::Days).map(|days| days.value));
    let is_timed = |point: &Point| !point.times.is_empty();
    // "At 8am until Friday" is daily. "Friday until March" could be weekly or daily.
    let is_daily_until =
        |last: &Point| days.is_none() && last.days.is_some() && (own.has(Facet::Times) || is_timed(last));
    own.any(|clause| match clause {
        Clause::Cadence(_) | Clause::Every | Clause::Step(_) | Clause::Cycle(_) => true,
        Clause::Times { is_plural, .. } => *is_plural,
        Clause::Days(Days { value: Day::Within(_, stretch), .. }) if matches!(stretch.value, Day::Run(..)) => true,
        Clause::Days(days) => days.value.core().is_plural() || matches!(days.value.core(), Day::Run(..)),
        Clause::Start(Start { how: Starting::Since, .. }) => {
            days.as_ref().is_some_and(|days| days.yearless_dates().is_some())
        }
        Clause::End(End::For(span)) => days.is_none() && span.seconds == 0,
        Clause::End(End::Until(last)) => is_daily_until(last) && own.has(Facet::Times),
        Clause::Range { first, last, .. } => is_daily_until(last) && !is_timed(first),
        Clause::End(End::Count(2.., _) | End::Never) => {
            matches!(days, Some(Day::Weekdays(_, Which::Bare) | Day::Picks(_)))
        }
        _ => false,
    })
}

/// "Mon and Thu" and "the last Friday of the month" are repeats, unless a week or a month pins them down.
fn is_a_list(group: &Group) -> bool {
    let is_each = |stretch: &Days| matches!(stretch.value, Day::Each(_, Which::Plural));
    fn unshifted(day: &Day) -> &Day {
        if let Day::Shifted(days, _) | Day::On(_, days) = day { unshifted(&days.value) } else { day }
    }
    let is_free = !group.own.has(Facet::Within) || !group.except.is_empty();
    let names_months =
        group.own.days(Facet::Within).is_some_and(|within| matches!(within.value, Day::Months(..) | Day::Years(_)));
    group.own.days(Facet::Days).is_some_and(|days| match unshifted(&days.value) {
        Day::Weekdays(days, Which::Bare) => days.len() > 1 && (is_free || names_months),
        Day::Picks(picks) => picks.len() > 1 && is_free,
        Day::Within(_, stretch) => is_each(stretch),
        Day::EdgeOfWeek { .. } => true,
        _ => false,
    })
}

/// Days and times, which "starting" may lead.
fn point(clauses: &mut Clauses) -> Result<Point, Refusal> {
    let mut point = Point { days: clauses.take_days(None)?, times: clauses.take_times()? };
    let fits = |start: &Start| {
        let is_free = |ours: bool, theirs: bool| !(ours && theirs);
        start.how == Starting::On
            && is_free(point.days.is_some(), start.point.days.is_some())
            && is_free(!point.times.is_empty(), !start.point.times.is_empty())
    };
    let starts = clauses
        .take(|clause| if let Clause::Start(start) = clause { fits(start).then(|| start.point.clone()) } else { None });
    for Said { value: start, .. } in starts {
        point.days = point.days.or(start.days);
        point.times.extend(start.times);
    }
    Ok(point)
}

fn once(group: Group) -> Result<Point, Refusal> {
    let (bytes, mut clauses) = (group.own.bytes(), group.own);
    take!(clauses, Clause::Once | Clause::End(End::Count(1, _)) => ());
    let mut point = point(&mut clauses)?;
    if let Some(days) = &mut point.days {
        for moving in take!(clauses, Clause::Moved(moving @ Moving { spares_weekends: false, .. }) => *moving) {
            refuse_an_unclear_move(&days.value, &moving)?;
            days.value = Day::Shifted(days.clone().into(), vec![Shift::Moved(moving.value.moved)]);
        }
    }
    clauses.0.extend(group.except_word.filter(|_| !group.except.is_empty()));
    if let (None, Some(end)) =
        (&point.days, take!(clauses.clone(), Clause::End(End::Before(days)) => days.bytes.start).pop())
    {
        return Err(refusal("how long before?").at(&end.bytes).did_you_mean(end.bytes.start..end.value, "by "));
    }
    let finished = clauses.finish("this needs a repeat", "say how often, like daily or every monday");
    finished.map_err(|refusal| refusal.did_you_mean(bytes.start..bytes.start, "daily "))?;
    if point.days.is_none() && point.times.is_empty() {
        return Err(refusal("no day or time is given").at(&bytes).hint("add one, like tomorrow 9am"));
    }
    Ok(point)
}

fn series(group: Group, is_one_day: bool) -> Result<Series, Refusal> {
    let is_inferred = !says_a_repeat(&group);
    let mut clauses = group.own;
    let season = clauses.take_season(false);
    let mut days = clauses.take_days(season)?;
    if let (true, Some(Said { value: Day::Weekdays(_, which @ Which::Bare), .. })) = (is_one_day, &mut days) {
        *which = Which::This;
    }
    let cadence = clauses.take_cadence(days.as_ref())?;
    for Said { value: shift, bytes } in take!(clauses, Clause::Offset(shift) => *shift) {
        let no_day = refusal("from which day?").at(&bytes).hint("name it, like: 2 days before every other friday");
        let days = days.as_mut().ok_or(no_day)?;
        days.value = Day::Shifted(days.clone().into(), vec![shift]);
    }
    let every = take!(clauses, Clause::Every => ()).pop();
    let (mut starts, mut ends) =
        (take!(clauses, Clause::Start(start) => start.clone()), take!(clauses, Clause::End(end) => end.clone()));
    for Said { value: (first, last), bytes } in
        take!(clauses, Clause::Range { first, last, .. } => (first.clone(), last.clone()))
    {
        starts.push(Said { value: Start { point: first, how: Starting::Range }, bytes: bytes.clone() });
        ends.push(Said { value: End::Until(last), bytes });
    }
    let mut series = Series {
        cadence,
        step: take!(clauses, Clause::Step(minutes) => *minutes).pop().map(|step| step.value),
        minutes: only(take!(clauses, Clause::Minutes(minutes) => minutes.clone()), "the minute")?
            .map_or(Vec::new(), |said| said.value),
        per_period: only(take!(clauses, Clause::PerPeriod(times) => *times), "the repeat")?,
        is_inferred,
        days,
        times: clauses.take_times()?,
        start: only(starts, "the start")?.map(|start| start.value),
        end: only(ends, "the end")?,
        except: exceptions(group.except)?,
        cycle: only(take!(clauses, Clause::Cycle(turns) => *turns), "the cycle")?,
        moved: only(take!(clauses, Clause::Moved(moving) => *moving), "the move")?,
    };
    clauses.finish("this is a repeat, so it is not just once", "leave out \"once\", or name one day")?;
    if let (Some(days), Some(moving)) = (&series.days, &series.moved) {
        refuse_an_unclear_move(&days.value, moving)?;
    }
    super::settle::settle(&mut series, every)?;
    Ok(series)
}

/// In "the day before every Thursday or the next day if it is a holiday", the holiday could be either day.
fn refuse_an_unclear_move(days: &Day, moving: &Said<Moving>) -> Result<(), Refusal> {
    let is_counted_off = matches!(days, Day::Shifted(_, shifts) if !matches!(shifts[..], [Shift::Moved(_)]));
    if !is_counted_off || moving.value.is_of_the_result {
        return Ok(());
    }
    Err(refusal("which day is moved: the one that is counted from, or the one that the count comes to?")
        .at(&moving.bytes)
        .hint("for the first, name that day alone with its move, and add a warning, like: --warn 1d")
        .hint("for the second, start the move with \"moved\", like: moved to the next working day"))
}

/// In "except today and Friday" the weekday is one day too.
fn exceptions(all: Vec<Clauses>) -> Result<Vec<Said<Exception>>, Refusal> {
    let mut all = all.into_iter().map(exception).collect::<Result<Vec<_>, _>>()?;
    let is_counted = |days: &Days| matches!(days.value, Day::Today(_));
    if all.iter().any(|each| each.value.days.as_ref().is_some_and(is_counted)) {
        for each in all.iter_mut().filter(|each| each.value.cadence.is_none() && !each.value.has_every) {
            if let Some(Said { value: Day::Weekdays(_, which @ Which::Bare), .. }) = &mut each.value.days {
                *which = Which::This;
            }
        }
    }
    Ok(all)
}

fn exception(mut clauses: Clauses) -> Result<Said<Exception>, Refusal> {
    let bytes = clauses.bytes();
    let mut range = clauses.take_season(true);
    for Said { value: (first, last), bytes } in
        take!(clauses, Clause::Range { first, last, .. } => (first.clone(), last.clone()))
    {
        let (Some(from), Some(to), true) = (first.days, last.days, first.times.is_empty() && last.times.is_empty())
        else {
            return Err(refusal("a range to leave out is of whole days")
                .at(&bytes)
                .hint("name its first and last day"));
        };
        range = Some(Said { value: Day::Range(from.into(), to.into()), bytes });
    }
    let days = clauses.take_days(range)?;
    let has_every = !take!(clauses, Clause::Every => ()).is_empty();
    let cadence = clauses.take_cadence(days.as_ref())?.map(|cadence| cadence.value);
    let times = clauses.take_times()?;
    clauses.finish("this cannot be left out", "name days or times, like: except sundays")?;
    if days.is_none() && (times.is_empty() || cadence.is_some_and(|cadence| cadence != Cadence::DAILY)) {
        return Err(refusal("which days are left out?").at(&bytes).hint("name them, like: except every other friday"));
    }
    Ok(Said { value: Exception { cadence, has_every, days, times }, bytes })
}

/// One day or time, or from one day to another.
pub fn stretch(groups: Vec<Group>) -> Result<Stretch, Refusal> {
    let (cause, hint) = ("one day, time or range of days is needed here", "like friday, or 24 Dec to 2 Jan");
    let mut clauses = groups[0].own.clone();
    let range = take!(clauses, Clause::Range { first, last, .. } => (first.clone(), last.clone())).pop();
    let (first, last) = match range {
        Some(Said { value: (first, last), .. }) => (first, Some(last)),
        None => {
            let end = take!(clauses, Clause::End(End::Until(last)) => last.clone()).pop();
            (point(&mut clauses)?, end.map(|end| end.value))
        }
    };
    clauses.0.extend(groups[1..].iter().filter_map(|group| group.first).chain(groups[0].except_word));
    clauses.finish(cause, hint)?;
    let has_times = !first.times.is_empty() || last.as_ref().is_some_and(|last| !last.times.is_empty());
    if first.times.len() > 1 || last.is_some() && has_times || first.days.is_none() && first.times.is_empty() {
        return Err(refusal(cause).at(&groups[0].own.bytes()).hint(hint));
    }
    Ok(Stretch { first, last: last.and_then(|last| last.days) })
}
