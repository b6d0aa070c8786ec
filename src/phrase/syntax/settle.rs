//! Corrects a series whose clauses mean something other than they seem to: a day that is really the start, a start and
//! an end that are really a window, or a time that stands beside a bound but is the series' own.

use std::mem::take;

use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Clock, Day, End, Period, Point, Said, SeriesClauses, Start, Starting, Time};
use crate::schedule::Frequency;

/// `every` is the part's bare "every" or "always", if it has one.
pub(super) fn settle(series: &mut SeriesClauses, every: Option<Said<()>>) -> Result<(), Refusal> {
    if series.is_amendment() {
        return Ok(());
    }
    if series.step.is_none() {
        if let Some(every) = every {
            infer_cadence_from_every(series, every)?;
        }
        infer_cadence_from_since(series)?;
    }
    start_on_a_named_day(series)?;
    match series.step {
        Some(_) => join_halves_of_a_window(series),
        None => take_a_time_from_a_bound(series),
    }
    Ok(())
}

/// "Always on 3 March" is yearly, and "every Tuesday 19 January" weekly.
fn infer_cadence_from_every(series: &mut SeriesClauses, every: Said<()>) -> Result<(), Refusal> {
    let (Some(days), None) = (&series.days, &series.cadence) else { return Ok(()) };
    // After dates, as in "3 and 4 March, each morning", it means each of those days and adds no cadence.
    if every.bytes.start > days.bytes.start && days.value.is_dated() {
        if days.value.is_single() && !days.value.is_stretch() {
            return Err(refusal("how often?").at(&every.bytes).hint("name the repeat, like daily or every year"));
        }
        return Ok(());
    }
    let value = match &days.value {
        Day::On(_, date) if date.value.is_dated() => Cadence::WEEKLY,
        days if matches!(days.core(), Day::Dates(_)) => Cadence::YEARLY,
        _ => return Ok(()),
    };
    series.cadence = Some(Said { value, bytes: every.bytes });
    Ok(())
}

/// "3 March since 1961" is yearly. "Every year since 1961" lacks its day, and is refused.
fn infer_cadence_from_since(series: &mut SeriesClauses) -> Result<(), Refusal> {
    let Some(Start { how: Starting::Since, point }) = &series.start else { return Ok(()) };
    let is_a_year = matches!(point.days, Some(Said { value: Day::Years(_), .. }));
    match (&series.days, &series.cadence) {
        (Some(days), None) if days.value.yearless_dates().is_some() => {
            series.cadence = Some(Said { value: Cadence::YEARLY, bytes: days.bytes.clone() });
        }
        (None, Some(cadence)) if is_a_year && cadence.value == Cadence::YEARLY => {
            return Err(refusal("on which day?").at(&cadence.bytes).hint("like: every year on 3 March since 1961"));
        }
        _ => {}
    }
    Ok(())
}

/// In "Jan 20, every 3 days" and "tomorrow at 6am every 6 hours", the day is the start.
fn start_on_a_named_day(series: &mut SeriesClauses) -> Result<(), Refusal> {
    let Some(days) = &series.days else { return Ok(()) };
    if !is_one_dated_day(&days.value) || !goes_on_after(series, &days.value) {
        return Ok(());
    }
    let mut times = Vec::new();
    if let Some(start) = &mut series.start {
        if start.point.days.is_some() {
            return Err(refusal("a series has one start")
                .at(&days.bytes)
                .hint("keep one, and put \"starting\" before it"));
        }
        times = take(&mut start.point.times);
    }
    series.start = Some(Start { point: Point { days: series.days.take(), times }, how: Starting::On });
    Ok(())
}

/// "Friday next week" is one day, where "Friday next month" and "the 15th next year" could be several.
fn is_one_dated_day(days: &Day) -> bool {
    if !days.is_dated() || !days.is_single() || days.is_stretch() {
        return false;
    }
    let Day::Within(inner, stretch) = days else { return true };
    match inner.value {
        Day::Weekdays(..) => matches!(stretch.value, Day::Period(Period::Week, _)),
        _ => !matches!(stretch.value, Day::Years(_) | Day::Period(Period::Year | Period::Quarter, _)),
    }
}

/// Whether the series only starts on its one named day. Otherwise it is confined to that day, or has it each year.
fn goes_on_after(series: &SeriesClauses, day: &Day) -> bool {
    match &series.cadence {
        Some(cadence) if cadence.value.frequency == Frequency::Yearly => {
            let recurs_yearly = day.yearless_dates().is_some()
                || matches!(day.core(), Day::Picks(_))
                || matches!(day, Day::Shifted(..));
            !recurs_yearly
        }
        _ if series.cycle.is_some() => true,
        Some(_) => !(series.step.is_some() && series.times.iter().any(Time::is_window)),
        None => {
            let has_a_time = matches!(series.times[..], [Time::Clock(..)]) || matches!(day, Day::In(_));
            let has_an_end = series.end.as_ref().is_some_and(|end| !is_a_time(&end.value));
            has_an_end || series.step.is_some() && has_a_time
        }
    }
}

fn is_a_time(end: &End) -> bool {
    matches!(end, End::Until(Point { days: None, .. }))
}

/// "Starting at 8am, every hour until 8pm" has a window, and no start or end.
fn join_halves_of_a_window(series: &mut SeriesClauses) {
    if series.times.is_empty()
        && let Some(start) = &series.start
        && let Some(Said { value: End::Until(end), .. }) = &series.end
        && let Some(from) = only_clock(&start.point)
        && let Some(to) = only_clock(end)
    {
        series.times = vec![Time::Window(from, to, None)];
        series.start = None;
        series.end = None;
    }
}

/// The clock time of a point that has nothing else.
fn only_clock(point: &Point) -> Option<Clock> {
    match (&point.days, &point.times[..]) {
        (None, [Time::Clock(clock, Some(part))]) => Some(part.settle(clock.clone())),
        (None, [Time::Clock(clock, None)]) => Some(clock.clone()),
        _ => None,
    }
}

/// A clock time beside a bound is the series' own if the series has no other: "every morning until Friday at 7am".
fn take_a_time_from_a_bound(series: &mut SeriesClauses) {
    let start = series.start.as_mut().map(|start| &mut start.point);
    let end = match &mut series.end {
        Some(Said { value: End::Until(end), .. }) if end.days.is_some() => Some(end),
        _ => None,
    };
    for bound in [start, end].into_iter().flatten() {
        match (&series.times[..], &bound.times[..]) {
            ([], [_, ..]) => series.times = take(&mut bound.times),
            ([Time::Part(part)], [Time::Clock(clock, _)]) if part.offset_of(clock).is_some() => {
                series.times = vec![Time::Clock(clock.clone(), Some(*part))];
                bound.times.clear();
            }
            _ => continue,
        }
        break;
    }
    // A start that was only a time has nothing left.
    series.start.take_if(|start| start.point.days.is_none() && start.point.times.is_empty());
}
