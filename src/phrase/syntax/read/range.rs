//! Ranges of days: `from Feb 1 to Feb 5`, `1-5 March`, `March 1-5 2028`, `the 10th to 12th`.

use super::{Clause, Found, IN_EXCEPTION, bounds, date, day};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::tree::{Date, Day, Days, Period, Pick, Point, Which};

fn on(days: Days) -> Point {
    Point { days: Some(days), times: Vec::new() }
}

/// `from 1 to 12 February`.
pub fn within_a_month(c: &mut Cursor) -> Found {
    let start = c.at;
    let between = c.eat("between");
    let is_announced = between || c.eat("from");
    let first = need!(date::day_number(c));
    // In "monthly on the 1st through 15 June" the second is the end.
    let may_end = !is_announced && c.has("month|monthly");
    need!(c.expect(if between {
        "and"
    } else if is_announced {
        "to|-|through|until"
    } else if may_end {
        "to|-"
    } else {
        "to|-|through"
    }));
    let last = need!(date::day_number(c).filter(|last| *last > first));
    c.eat("of");
    let month = need!(c.month());
    if c.peek(|c| c.skip(",|and") && !day::is_written_date(c) && c.month().is_some()) {
        return Ok(None);
    }
    let year = date::year(c)?;
    date::check(c, start, Date { year, month, day: last })?;
    let [first, last] = [first, last].map(|day| on(c.said(start, Day::Dates(vec![Date { year, month, day }]))));
    Ok(Some(vec![Clause::Range { first, last, is_announced }]))
}

/// Whether the date just read begins a range.
pub fn goes_on(c: &mut Cursor) -> bool {
    c.peek(|c| c.eat("to|-|through") && (day::is_written_date(c) || date::day_number(c).is_some()))
}

pub fn clause(c: &mut Cursor) -> Found {
    let start = c.at;
    let between = c.eat("between");
    let is_announced = between || c.eat("from");
    let in_exception = c.has_passed(IN_EXCEPTION);
    let point = |c: &mut Cursor, has_times: bool| match has_times && !in_exception {
        true => bounds::point(c),
        false => Ok(day::narrowed(c, day::single)?.map(on)),
    };
    // A range has no lead but its own.
    need!(that is_announced || !c.sees("on"));
    let first = need!(point(c, is_announced)?);
    let from = need!(first.days.clone());
    let is_until = c.sees("until");
    let is_month_alone = matches!(from.value, Day::Months(..)) && !in_exception && !c.follows(start, "of|every|during");
    let takes_until = is_announced || is_month_alone && c.tokens()[start].word != "in";
    need!(c.expect(if between {
        "and"
    } else if takes_until {
        "through to|up to|to|-|through|until"
    } else {
        "through to|to|-|through"
    }));
    c.eat("and including");
    let last = match c.attempt(|c| day_after(c, &from))? {
        Some(days) => on(days),
        None => need!(point(c, is_announced)?),
    };
    let to = need!(last.days.as_ref());
    if let Some(run) = run(c, start, &from.value, &to.value).filter(|_| first.times.is_empty()) {
        let times = (!last.times.is_empty()).then(|| Clause::times(last.times));
        return Ok(Some([Clause::Days(c.said(start, run))].into_iter().chain(times).collect()));
    }
    let has_times = !first.times.is_empty() || !last.times.is_empty();
    let is_range = match (&from.value, &to.value) {
        (Day::In(span), _) => is_announced && span.seconds == 0 && span.days + span.months > 0,
        // These come round, and are read with the other weekdays and months.
        (Day::Weekdays(..), Day::Weekdays(_, Which::Bare)) if !is_until && first.times.is_empty() => false,
        (Day::Months(..), Day::Months(..)) if !is_until && !has_times => is_announced,
        _ if is_announced => true,
        (Day::Years(_), _) => true,
        // In "every 3 March through 2030" the second is the end.
        (_, Day::Years(_)) => false,
        (Day::Dates(_), to)
            if (c.has("yearly|year") || c.follows(start, "every"))
                && to.yearless_dates().is_none()
                && !in_exception =>
        {
            false
        }
        (Day::Picks(_), to) => matches!(to.core(), Day::Picks(_)),
        (Day::Period(..), _) => !c.has("weekly|every") || c.has("daily|day") || in_exception,
        (from, _) => from.is_dated() || from.is_stretch(),
    };
    let first = on_the_month_of(first, to);
    Ok(is_range.then(|| vec![Clause::Range { first, last, is_announced }]))
}

/// Two days of the month are a run in each month if a monthly repeat stands beside them.
fn run(c: &Cursor, start: usize, first: &Day, last: &Day) -> Option<Day> {
    let number = |day: &Day| match day {
        Day::Picks(picks) if picks[0] == Pick::Day(-1) => Some(31),
        Day::Picks(picks) if let Pick::Day(number) = picks[0] => u32::try_from(number).ok(),
        _ => None,
    };
    let last = match last {
        Day::Within(day, each) if each.value == Day::Each(Period::Month, Which::Plural) => &day.value,
        _ if c.sees("of every|every month|, every month|monthly|, monthly") => last,
        _ if c.tokens()[..start].iter().rev().take(3).any(|token| ["month", "monthly"].contains(&&*token.word)) => last,
        _ => return None,
    };
    Some(Day::Run(number(first)?, number(last)?))
}

/// The 12 of "Feb 1 to 12" is a day, and the 2 of "Dec 24 to 2" is in January. So is the 5 of "the 1st to 5".
fn day_after(c: &mut Cursor, first: &Days) -> Parsed<Days> {
    let start = c.at;
    if day::is_written_date(c) {
        return Ok(None);
    }
    let day = need!(
        date::day_number(c)
            .filter(|_| !c.sees("of") && !c.is_at(day::fragment) || c.sees("in") || c.peek(date::bare_year).is_some())
    );
    match first.value.core() {
        Day::Dates(dates) => {
            let month = if day < dates[0].day { dates[0].month % 12 + 1 } else { dates[0].month };
            let year = date::year(c)?.or(dates[0].year.map(|year| year + i32::from(month < dates[0].month)));
            date::check(c, start, Date { year, month, day })?;
            Ok(Some(c.said(start, Day::Dates(vec![Date { year, month, day }]))))
        }
        Day::Picks(_) if (1..=31).contains(&day) => Ok(Some(c.said(start, Day::Picks(vec![Pick::Day(day as i32)])))),
        _ => Ok(None),
    }
}

/// In "the 15th to the last day of February" the month is of both.
fn on_the_month_of(first: Point, last: &Days) -> Point {
    match (&first.days, &last.value) {
        (Some(days @ Days { value: Day::Picks(_), .. }), Day::Within(_, month)) if month.value.is_stretch() => {
            Point { days: days.refined(month), ..first }
        }
        _ => first,
    }
}
