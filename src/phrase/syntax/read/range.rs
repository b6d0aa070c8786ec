//! Ranges of days: `from Feb 1 to Feb 5`, `1-5 March`, `March 1-5 2028`, `the 10th to 12th`.

use super::{Clause, IN_EXCEPTION, ParsedClauses, RangeOpener, bounds, date, day, one};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::tree::{Date, Day, Days, Period, Pick, Point, Which};

/// `from 1 to 12 February`.
pub(super) fn within_a_month(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let opener = RangeOpener::read(c);
    let first_day = need!(date::day_number(c));
    let links = match opener {
        RangeOpener::Between => "and",
        RangeOpener::From => "to|-|through|until",
        // In "monthly on the 1st through 15 June" the second day is the end of the series.
        RangeOpener::None if c.has("month|monthly") => "to|-",
        RangeOpener::None => "to|-|through",
    };
    need!(that c.eat(links));
    let last_day = need!(date::day_number(c));
    need!(that last_day > first_day);
    c.eat("of");
    let month = need!(c.month());
    let lists_months = c.peek(|c| c.skip(",|and") && !day::is_written_date(c) && c.month().is_some());
    need!(that !lists_months);
    let year = date::year(c)?;
    date::check(c, start, Date { year, month, day: last_day })?;
    let point = |day| Point::on(c.said(start, Day::Dates(vec![Date { year, month, day }])));
    one(Clause::Range { first: point(first_day), last: point(last_day), is_announced: opener != RangeOpener::None })
}

/// Whether the date just read begins a range.
pub(super) fn goes_on(c: &mut TokenCursor) -> bool {
    c.peek(|c| c.eat("to|-|through") && (day::is_written_date(c) || date::day_number(c).is_some()))
}

/// Two days, each written in full, with "to" or the like between them.
pub(super) fn clause(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let opener = RangeOpener::read(c);
    let is_announced = opener != RangeOpener::None;
    let in_exception = c.has_passed(IN_EXCEPTION);
    // Only an announced range can have times at its ends, and a range that is left out never has.
    let point = if is_announced && !in_exception { bounds::point } else { whole_day };
    // "On" leads a single day, and never a range.
    need!(that is_announced || !c.sees("on"));
    let first = need!(point(c)?);
    let from = need!(&first.days);
    let is_until = c.sees("until");
    let is_month_alone = matches!(from.value, Day::Months(..))
        && !in_exception
        && !c.follows(start, "of|every|during")
        && c.tokens()[start].word != "in";
    let links = match opener {
        RangeOpener::Between => "and",
        RangeOpener::None if !is_month_alone => "through to|to|-|through",
        _ => "through to|up to|to|-|through|until",
    };
    need!(that c.eat(links));
    c.eat("and including");
    let last = match c.attempt(|c| day_after(c, from))? {
        Some(days) => Point::on(days),
        None => need!(point(c)?),
    };
    let to = need!(&last.days);
    if first.times.is_empty()
        && let Some(run) = run(c, start, &from.value, &to.value)
    {
        let mut clauses = vec![Clause::Days(c.said(start, run))];
        if !last.times.is_empty() {
            clauses.push(Clause::times(last.times));
        }
        return Ok(Some(clauses));
    }
    let has_times = !first.times.is_empty() || !last.times.is_empty();
    let may_be_yearly = (c.has("yearly|year") || c.follows(start, "every")) && !in_exception;
    let is_range = match (&from.value, &to.value) {
        (Day::In(span), _) => is_announced && span.seconds == 0 && span.days + span.months > 0,
        // These recur, and are read with the other weekdays and months.
        (Day::Weekdays(..), Day::Weekdays(_, Which::Bare)) if !is_until && first.times.is_empty() => false,
        (Day::Months(..), Day::Months(..)) if !is_until && !has_times => is_announced,
        _ if is_announced => true,
        (Day::Years(_), _) => true,
        // In "every 3 March through 2030" the second is the end of the series.
        (_, Day::Years(_)) => false,
        (Day::Dates(_), to) if may_be_yearly && to.yearless_dates().is_none() => false,
        (Day::Picks(_), to) => matches!(to.core(), Day::Picks(_)),
        (Day::Period(..), _) => !c.has("weekly|every") || c.has("daily|day") || in_exception,
        (from, _) => from.is_dated() || from.is_stretch(),
    };
    need!(that is_range);
    let first = on_the_month_of(first, to);
    one(Clause::Range { first, last, is_announced })
}

fn whole_day(c: &mut TokenCursor) -> Parsed<Point> {
    Ok(day::narrowed(c, day::single)?.map(Point::on))
}

/// Two days of the month are a run in each month if a monthly repeat stands beside them.
fn run(c: &TokenCursor, start: usize, first: &Day, last: &Day) -> Option<Day> {
    let just_before = &c.tokens()[start.saturating_sub(3)..start];
    let last = match last {
        Day::Within(day, each) if each.value == Day::Each(Period::Month, Which::Plural) => &day.value,
        _ if c.sees("of every|every month|, every month|monthly|, monthly") => last,
        _ if just_before.iter().any(|token| token.word == "month" || token.word == "monthly") => last,
        _ => return None,
    };
    Some(Day::Run(number_in_the_month(first)?, number_in_the_month(last)?))
}

fn number_in_the_month(day: &Day) -> Option<u32> {
    let Day::Picks(picks) = day else { return None };
    match picks[0] {
        Pick::Day(-1) => Some(31),
        Pick::Day(number) => u32::try_from(number).ok(),
        _ => None,
    }
}

/// The end of a range when it is only a number. The 12 of "Feb 1 to 12" is in February, the 2 of "Dec 24 to 2" is in
/// January, and the 5 of "the 1st to 5" is the 5th.
fn day_after(c: &mut TokenCursor, first: &Days) -> Parsed<Days> {
    let start = c.at;
    need!(that !day::is_written_date(c));
    let day = need!(date::day_number(c));
    let goes_on = c.sees("of") || c.is_at(day::fragment);
    need!(that !goes_on || c.sees("in") || date::sees_bare_year(c));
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
