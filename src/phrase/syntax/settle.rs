//! Puts the days and times of a series where they are meant, when they stand beside a bound or are one.

use std::mem::take;

use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Cadence, Day, End, Period, Point, Said, Series, Start, Starting, Time};

pub fn settle(series: &mut Series, every: Option<Said<()>>) -> Result<(), Refusal> {
    if let (Some(every), Some(days), None, None) = (every, &series.days, &series.cadence, series.step) {
        // In "3 and 4 March, each morning" it is each of those days.
        let is_of_the_dates = every.bytes.start > days.bytes.start && days.value.is_dated();
        if is_of_the_dates && days.value.is_single() && !days.value.is_stretch() {
            return Err(refusal("how often?").at(&every.bytes).hint("name the repeat, like daily or every year"));
        }
        // "Always on 3 March" is yearly, and "every Tuesday 19 January" weekly.
        let cadence = match &days.value {
            Day::On(_, date) if date.value.is_dated() => Some(Cadence::WEEKLY),
            days => matches!(days.core(), Day::Dates(_)).then_some(Cadence::YEARLY),
        };
        series.cadence = cadence.filter(|_| !is_of_the_dates).map(|value| Said { value, bytes: every.bytes });
    }
    if let (Some(Start { how: Starting::Since, point }), None) = (&series.start, series.step) {
        let is_a_year = point.days.as_ref().is_some_and(|days| matches!(days.value, Day::Years(_)));
        match (&series.days, &series.cadence) {
            // "3 March since 1961".
            (Some(days), None) if days.value.yearless_dates().is_some() => {
                series.cadence = Some(Said { value: Cadence::YEARLY, bytes: days.bytes.clone() });
            }
            (None, Some(cadence)) if is_a_year && cadence.value == Cadence::YEARLY => {
                return Err(refusal("on which day?").at(&cadence.bytes).hint("like: every year on 3 March since 1961"));
            }
            _ => {}
        }
    }
    start_on_a_named_day(series)?;
    match series.step {
        Some(_) => join_halves_of_a_window(series),
        None => take_a_time_from_a_bound(series),
    }
    Ok(())
}

/// In "Jan 20, every 3 days" and "tomorrow at 6am every 6 hours", the day is the start.
fn start_on_a_named_day(series: &mut Series) -> Result<(), Refusal> {
    let Some(days) = series.days.as_ref().filter(|days| days.value.is_dated()) else { return Ok(()) };
    let is_one_day = days.value.is_single()
        && !days.value.is_stretch()
        && match &days.value {
            Day::Within(days, stretch) => match days.value {
                Day::Weekdays(..) => matches!(stretch.value, Day::Period(Period::Week, _)),
                _ => !matches!(stretch.value, Day::Years(_) | Day::Period(Period::Year | Period::Quarter, _)),
            },
            _ => true,
        };
    let is_start = match &series.cadence {
        Some(cadence) if cadence.value.frequency == Cadence::YEARLY.frequency => {
            let names_a_date = matches!(days.value.core(), Day::Picks(_)) || matches!(&days.value, Day::Shifted(..));
            is_one_day && days.value.yearless_dates().is_none() && !names_a_date
        }
        _ if series.cycle.is_some() => is_one_day,
        Some(_) => is_one_day && !(series.step.is_some() && series.times.iter().any(Time::is_window)),
        None => {
            let has_a_time = matches!(series.times[..], [Time::Clock(..)]) || matches!(days.value, Day::In(_));
            let has_an_end = series.end.as_ref().is_some_and(|end| !is_a_time(&end.value));
            is_one_day && (has_an_end || series.step.is_some() && has_a_time)
        }
    };
    if !is_start {
        return Ok(());
    }
    if series.start.as_ref().is_some_and(|start| start.point.days.is_some()) {
        return Err(refusal("a series has one start").at(&days.bytes).hint("keep one, and put \"starting\" before it"));
    }
    let times = series.start.take().map_or(Vec::new(), |start| start.point.times);
    series.start = Some(Start { point: Point { days: series.days.take(), times }, how: Starting::On });
    Ok(())
}

fn is_a_time(end: &End) -> bool {
    matches!(end, End::Until(Point { days: None, .. }))
}

/// "Starting at 8am, until 8pm" around a step is a window.
fn join_halves_of_a_window(series: &mut Series) {
    let clock = |point: &Point| match (&point.days, &point.times[..]) {
        (None, [Time::Clock(clock, part)]) => Some(part.map_or(clock.clone(), |part| part.settle(clock.clone()))),
        _ => None,
    };
    if let (Some(start), Some(Said { value: End::Until(end), .. }), []) =
        (&series.start, &series.end, &series.times[..])
        && let (Some(from), Some(to)) = (clock(&start.point), clock(end))
    {
        (series.times, series.start, series.end) = (vec![Time::Window(from, to, None)], None, None);
    }
}

/// A clock beside a bound is the series' own if it has no other: "every morning until Friday at 7am".
fn take_a_time_from_a_bound(series: &mut Series) {
    let end = match &mut series.end {
        Some(Said { value: End::Until(end), .. }) if end.days.is_some() => Some(end),
        _ => None,
    };
    let mut bounds = series.start.as_mut().map(|start| &mut start.point).into_iter().chain(end);
    match series.times[..] {
        [] => {
            series.times =
                bounds.find(|bound| !bound.times.is_empty()).map_or(Vec::new(), |bound| take(&mut bound.times))
        }
        [Time::Part(part)] => {
            let is_in_part = |bound: &&mut Point| matches!(&bound.times[..], [Time::Clock(clock, _)] if part.offset_of(clock).is_some());
            if let Some(bound) = bounds.find(is_in_part) {
                series.times = take(&mut bound.times).into_iter().map(|time| time.in_part(part)).collect();
            }
        }
        _ => {}
    }
    series.start.take_if(|start| start.point.days.is_none() && start.point.times.is_empty());
}
