//! Clauses about how often: `every 2 weeks`, `fortnightly`, `twice a day`, `3 days after done`.

use super::length::{self, Unit, months};
use super::{Clause, ParsedClauses, day, one, time, weekday, working};
use crate::holidays::DayKind;
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::words;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Cadence, Day, Turns};
use crate::schedule::{Frequency, MAX_CYCLE_DAYS, Span};

const ADVERBS: [(&str, (Span, Unit)); 10] = [
    ("minutely", (Span::seconds(60), Unit::Minute)),
    ("half hourly", (Span::seconds(1800), Unit::Minute)),
    ("hourly", (Span::seconds(3600), Unit::Hour)),
    ("daily", (Span::days(1), Unit::Day)),
    ("weekly", (Span::days(7), Unit::Week)),
    ("fortnightly", (Span::days(14), Unit::Week)),
    ("monthly", (months(1), Unit::Month)),
    ("quarterly", (months(3), Unit::Month)),
    ("half yearly|semi yearly|semiannually", (months(6), Unit::Month)),
    ("yearly", (months(12), Unit::Year)),
];

/// Words that some use for "every two" and others for "twice a", with a way to type each.
const TWO_WAYS: [(&str, [&str; 2]); 3] = [
    ("biweekly|bi weekly", ["every 2 weeks", "every monday and thursday"]),
    ("bimonthly|bi monthly|semimonthly|semi monthly", ["every 2 months", "monthly on the 1st and 15th"]),
    ("biannually|bi yearly|biyearly", ["every 2 years", "every 6 months"]),
];

/// `daily`, `every 2 weeks`, or the `every` or `every other` before days or times, which are left for another clause.
pub(super) fn every(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    if let Some(readings) = c.choose(&TWO_WAYS) {
        return Err(c.ambiguous(start, &readings.map(String::from)));
    }
    if let Some(interval) = c.maybe(adverb) {
        return one(repeat(c, start, interval, 1)?);
    }
    refuse_an_unclear_other(c)?;
    need!(that c.eat("every single|every|per") || c.accept(all_as_every) || sees_other(c));
    let multiple = if c.eat("other") { Some(2) } else { c.maybe(counted_multiple) };
    if let Some(clauses) = c.attempt(|c| in_working_days(c, start, multiple))? {
        return Ok(Some(clauses));
    }
    if let Some(interval) = c.attempt(interval_after_every)? {
        return one(repeat(c, start, interval, multiple.unwrap_or(1))?);
    }
    let is_weekly = c.sees_weekday() || c.sees("weekend|weekends");
    let is_daily = time::is_day_part(c.word());
    // A time has to be more than one token, so that "every 5" is not taken for one.
    let is_a_time = c.sees("noon|midnight") || c.peek(|c| !matches!(time::times(c), Ok(None)) && c.at > start + 2);
    match multiple {
        Some(multiple) if is_weekly => one(repeat(c, start, (Span::days(7), Unit::Week), multiple)?),
        Some(multiple) if is_daily => one(repeat(c, start, (Span::days(1), Unit::Day), multiple)?),
        None if day::is_written_date(c) => one(repeat(c, start, (months(12), Unit::Year), 1)?),
        None if sees_recurring_days(c) || is_daily || is_a_time => one(Clause::Every),
        _ if c.at_end() => Err(c.wrong(start, "every what?").hint("say how often, like every day or every 2 weeks")),
        _ => Err(c.unexpected()),
    }
}

/// "Other Fridays" may mean alternate ones or the rest. So may "every other day" in a part that follows named weekdays.
fn refuse_an_unclear_other(c: &mut TokenCursor) -> Result<(), Refusal> {
    let is_unclear = if c.sees("every other day") {
        let follows_a_weekday = c.passed().iter().any(|token| words::weekday(&token.word).is_some());
        follows_a_weekday && c.follows(c.at, ",|and") && c.is_typed_as(c.at + 1, "other")
    } else {
        sees_other(c) && c.is_typed_as(c.at, "other")
    };
    if !is_unclear {
        return Ok(());
    }
    c.eat("every");
    Err(c.wrong(c.at, "that may be each second one, or all the rest").hint("say \"alternate\", or name the days"))
}

/// Whether "other" or "alternate" comes next, and does not open an exception.
fn sees_other(c: &TokenCursor) -> bool {
    c.sees("other") && !c.sees("other than")
}

/// The "all" of "all days" and "all Fridays", but not of "all day".
fn all_as_every(c: &mut TokenCursor) -> bool {
    c.eat("all") && (c.is_typed_as(c.at, "days") || matches!(c.peek(weekday::named_weekdays), Some((_, true))))
}

fn interval_after_every(c: &mut TokenCursor) -> Parsed<(Span, Unit)> {
    need!(that !working::sees_counted_kind(c) && !c.sees("month end"));
    let (span, unit) = need!(length::interval(c)?);
    // The "second" of "every second Friday" is no unit.
    need!(that unit > Unit::Second || !sees_recurring_days(c));
    Ok(Some((span, unit)))
}

/// `10 working days`, `other weekday`, `3rd working day`. The last with "of the month" is no interval.
fn in_working_days(c: &mut TokenCursor, start: usize, multiple: Option<u32>) -> ParsedClauses {
    let (count, is_ordinal) = if let Some(multiple) = multiple {
        (multiple, false)
    } else if let Some(nth) = c.ordinal() {
        need!(that nth > 1);
        (nth, true)
    } else {
        (need!(c.number()), false)
    };
    let counts = need!(working::counted_kind(c));
    if is_ordinal {
        need!(that !c.sees("of|in"));
        let noun = if counts == DayKind::Working { "working days" } else { "weekdays" };
        return Err(c.ambiguous(start, &[format!("every {count} {noun}"), format!("{} of the month", c.typed(start))]));
    }
    match count {
        1 if counts == DayKind::Working => one(Clause::Days(c.said(start, Day::Kind(counts)))),
        2..=MAX_CYCLE_DAYS => one(Clause::Cycle(Turns { on: 1, off: count - 1, counts: Some(counts) })),
        _ => Err(c.wrong(start, "that is no interval").hint(format!("use a number from 2 to {MAX_CYCLE_DAYS}"))),
    }
}

/// Whether the repeat just read waits for its days, as "every" and "every other" do.
pub(super) fn is_open(c: &TokenCursor) -> bool {
    c.follows(c.at, "every|single|other|all") && !c.at_end() && !c.follows(c.at - 1, "in")
}

/// Whether days that can recur come next, or the rest of a position like "second to last".
fn sees_recurring_days(c: &mut TokenCursor) -> bool {
    if c.sees("to last|last|and|,") {
        return true;
    }
    match c.peek(day::fragment) {
        Ok(Some(days)) => !days.value.core().is_dated() || matches!(days.value.core(), Day::Dates(_) | Day::Months(..)),
        Ok(None) => false,
        // Faulty days count, so that they are read next and refused for their own fault.
        Err(_) => true,
    }
}

/// `daily`, and the British `4 hourly` and `6 monthly`.
fn adverb(c: &mut TokenCursor) -> Option<(Span, Unit)> {
    // Later in a phrase, the number before "monthly" is more likely a day or a time.
    let multiple = c.number_before(if c.at == 0 { "hourly|weekly|monthly|yearly" } else { "hourly" });
    let (span, unit) = c.choose(&ADVERBS)?;
    Some((multiplied(span, multiple.unwrap_or(1))?, unit))
}

/// The `third` of `every third day`, or the `2` of `every 2 fridays`.
fn counted_multiple(c: &mut TokenCursor) -> Option<u32> {
    if let Some(nth) = c.ordinal() {
        let is_interval = c.peek(|c| !working::sees_counted_kind(c) && length::unit(c).is_some() && !c.sees("of|in"));
        // No month has a sixth Monday.
        let is_in_weeks = nth > 5 && c.sees_weekday() && c.word_ahead(1) != "of";
        return (is_interval || is_in_weeks || c.sees("morning|afternoon|evening|night|weekend")).then_some(nth);
    }
    let number = c.number()?;
    (c.sees_weekday() || c.sees("weekends|mornings|afternoons|evenings|nights")).then_some(number)
}

fn multiplied(span: Span, multiple: u32) -> Option<Span> {
    if multiple > 1000 {
        return None;
    }
    Some(Span {
        months: span.months.checked_mul(multiple)?,
        days: span.days.checked_mul(multiple)?,
        seconds: span.seconds.checked_mul(multiple)?,
    })
}

/// The cadence or the step for a multiple of an interval. The unit tells "every 2 weeks" from "every 14 days".
fn repeat(c: &TokenCursor, start: usize, (span, unit): (Span, Unit), multiple: u32) -> Result<Clause, Refusal> {
    let wrong = |cause: &str, hint: &str| Err(c.wrong(start, cause).hint(hint));
    let span = multiplied(span, multiple).unwrap_or_default();
    let cadence = match span {
        Span { months: 0, days: 0, seconds: 0 } => return wrong("that is no interval", "use a number from 1 to 1000"),
        Span { months: 0, days, seconds: 0 } if unit == Unit::Week && days % 7 == 0 => (Frequency::Weekly, days / 7),
        Span { months: 0, days, seconds: 0 } => (Frequency::Daily, days),
        Span { months, days: 0, seconds: 0 } if unit == Unit::Year && months % 12 == 0 => {
            (Frequency::Yearly, months / 12)
        }
        Span { months, days: 0, seconds: 0 } => (Frequency::Monthly, months),
        Span { months: 1.., .. } => return wrong("months cannot be mixed with shorter units", "use months, or days"),
        _ if !span.seconds.is_multiple_of(60) => {
            return wrong("reminders repeat in whole minutes", "use every minute, or longer");
        }
        _ => (Frequency::Minutely, (span.rough_seconds() / 60).try_into().unwrap_or(u32::MAX)),
    };
    match cadence {
        (_, 1_000_001..) => wrong("that interval is too long", "use a larger unit"),
        (Frequency::Minutely, minutes) => Ok(Clause::Step(minutes)),
        (frequency, interval) => Ok(Clause::Cadence(Cadence { frequency, interval })),
    }
}

/// `twice a day`, `3 times weekly`, `once every 2 weeks`, `5 days a week`.
pub(super) fn times_per_period(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    if c.accept(|c| c.number() == Some(7) && c.eat("day a week|day per week")) {
        return one(Clause::Cadence(Cadence::DAILY));
    }
    let times = need!(how_many_times(c));
    let mut clauses = vec![Clause::PerPeriod(times)];
    if c.eat("in a|a|an|per|/") {
        let interval = need!(length::interval(c)?);
        clauses.push(repeat(c, start, interval, 1)?);
    } else if times == 1 && c.eat("in") {
        let interval = need!(length::length(c)?);
        clauses.push(repeat(c, start, interval, 1)?);
    } else {
        clauses.extend(need!(every(c)?));
    }
    Ok(Some(clauses))
}

fn how_many_times(c: &mut TokenCursor) -> Option<u32> {
    if let Some(named) = c.choose(&[("once", 1), ("twice", 2), ("thrice", 3)]) {
        return Some(named);
    }
    let number = c.number()?;
    let is_a_count = c.eat("times|x|time") || c.sees("day a week|day per week") && c.eat("day");
    is_a_count.then_some(number)
}

/// `3 days after done`, `every 2 weeks after I finish it`, `a month from completion`.
pub(super) fn after_done(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let is_in_working_days = c.peek(|c| {
        c.eat("every");
        c.number();
        working::counted_kind(c).is_some() && c.sees("after done|from done")
    });
    if is_in_working_days {
        return Err(c
            .wrong(start, "a repeat after done is not counted in working days")
            .hint("like: 7 days after done on a weekday"));
    }
    let (span, _) = need!(match c.maybe(adverb) {
        Some(interval) => Some(interval),
        None if c.eat("every") => length::interval(c)?,
        None => length::length(c)?,
    });
    c.eat(",");
    need!(that c.eat("after|from|starting|when"));
    c.skip(
        "i|ive|have|am|im|it|its|is|was|has|been|being|the|every|last|time|when|mark|marked|marking|as|previous|task",
    );
    need!(that c.eat("done|do|did|doing"));
    let has_a_date = c.is_typed_as(c.at - 1, "completion");
    c.eat(if has_a_date { "date" } else { "it" });
    if span.rough_seconds() < 60 {
        return Err(c.wrong(start, "that is less than a minute").hint("use 1 minute after done, or longer"));
    }
    one(Clause::AfterDone(span))
}
