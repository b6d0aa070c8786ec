//! Clauses about how often: `every 2 weeks`, `fortnightly`, `twice a day`, `3 days after done`.

use super::length::{self, Unit};
use super::{Clause, Found, day, time, weekday, working};
use crate::holidays::DayKind;
use crate::phrase::lex::cursor::{Cursor, need};
use crate::phrase::lex::words;
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::{Cadence, Day, Turns};
use crate::schedule::{Frequency, MAX_CYCLE_DAYS, Span};

const fn months(months: u32) -> Span {
    Span { months, days: 0, seconds: 0 }
}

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

pub fn every(c: &mut Cursor) -> Found {
    let start = c.at;
    let repeat = |c: &Cursor, interval, multiple| Ok(Some(vec![repeat(c, start, interval, multiple)?]));
    if let Some(readings) = c.choose(&TWO_WAYS) {
        return Err(c.ambiguous(start, &readings.map(String::from)));
    }
    if let Some(interval) = c.maybe(adverb) {
        return repeat(c, interval, 1);
    }
    // After other weekdays, "every other day" and "other Fridays" may be the rest.
    let is_other = |c: &Cursor| c.text[c.since(c.at)].eq_ignore_ascii_case("other") && !c.sees("other than");
    let follows_a_weekday = c.tokens()[..start].iter().any(|token| words::weekday(&token.word).is_some());
    let begins_a_part = follows_a_weekday && c.follows(start, ",|and");
    if is_other(c) || begins_a_part && c.peek(|c| c.eat("every") && is_other(c) && c.eat("other day")) {
        c.eat("every");
        return Err(c
            .wrong(c.at, "that may be each second one, or all the rest")
            .hint("say \"alternate\", or name the days"));
    }
    let is_all = c.peek(|c| {
        c.eat("all")
            && (c.text[c.since(c.at)].eq_ignore_ascii_case("days")
                || weekday::named_weekdays(c).is_some_and(|(_, is_plural)| is_plural))
    });
    need!(
        (c.eat("every single|every|per") || is_all && c.eat("all") || c.sees("other") && !c.sees("other than"))
            .then_some(())
    );
    let multiple = c.choose(&[("other", 2)]).or_else(|| c.maybe(counted_multiple));
    if let Some(clauses) = c.attempt(|c| in_working_days(c, start, multiple))? {
        return Ok(Some(clauses));
    }
    if !working::sees_counted_kind(c)
        && !c.sees("month end")
        && let Some(interval) =
            c.attempt(|c| Ok(length::interval(c)?.filter(|(_, unit)| *unit > Unit::Second || !is_a_day(c))))?
    {
        return repeat(c, interval, multiple.unwrap_or(1));
    }
    let is_weekly = words::weekday(c.word()).is_some() || c.sees("weekend|weekends");
    let is_daily = time::is_day_part(c.word());
    let is_a_time = c.sees("noon|midnight") || c.peek(|c| !matches!(time::times(c), Ok(None)) && c.at > start + 2);
    match multiple {
        Some(multiple) if is_weekly => repeat(c, (Span::days(7), Unit::Week), multiple),
        Some(multiple) if is_daily => repeat(c, (Span::days(1), Unit::Day), multiple),
        None if day::is_written_date(c) => repeat(c, (months(12), Unit::Year), 1),
        None if is_a_day(c) || is_daily || is_a_time => Ok(Some(vec![Clause::Every])),
        _ if c.at_end() => Err(c.wrong(start, "every what?").hint("say how often, like every day or every 2 weeks")),
        _ => Err(c.unexpected()),
    }
}

/// `10 working days`, `other weekday`, `3rd working day`. The last with "of the month" is no interval.
fn in_working_days(c: &mut Cursor, start: usize, multiple: Option<u32>) -> Found {
    let ordinal = c.maybe(|c| c.ordinal().filter(|nth| *nth > 1 && multiple.is_none()));
    let count = need!(ordinal.or(multiple).or_else(|| c.number()));
    let counts = need!(working::counted_kind(c).filter(|_| ordinal.is_none() || !c.sees("of|in")));
    let typed = &c.text[c.since(start)];
    match count {
        _ if ordinal.is_some() => {
            let noun = if counts == DayKind::Working { "working days" } else { "weekdays" };
            Err(c.ambiguous(start, &[format!("every {count} {noun}"), format!("{typed} of the month")]))
        }
        1 if counts == DayKind::Working => Ok(Some(vec![Clause::Days(c.said(start, Day::Kind(counts)))])),
        2..=MAX_CYCLE_DAYS => Ok(Some(vec![Clause::Cycle(Turns { on: 1, off: count - 1, counts: Some(counts) })])),
        _ => Err(c.wrong(start, "that is no interval").hint(format!("use a number from 2 to {MAX_CYCLE_DAYS}"))),
    }
}

/// Whether the repeat just read waits for its days, as "every" and "every other" do.
pub fn is_open(c: &Cursor) -> bool {
    c.follows(c.at, "every|single|other|all") && !c.at_end() && !c.follows(c.at - 1, "in")
}

/// Whether days that can come round are next, or the rest of a position like "second to last".
fn is_a_day(c: &mut Cursor) -> bool {
    let comes_round = |day: &Day| !day.core().is_dated() || matches!(day.core(), Day::Dates(_) | Day::Months(..));
    c.sees("to last|last|and|,")
        || c.peek(day::fragment).map_or(true, |days| days.is_some_and(|days| comes_round(&days.value)))
}

/// `daily`, and the British `4 hourly` and `6 monthly`.
fn adverb(c: &mut Cursor) -> Option<(Span, Unit)> {
    let is_first = c.at == 0;
    let multiple = c.maybe(|c| c.number().filter(|_| c.sees("hourly") || is_first && c.sees("weekly|monthly|yearly")));
    let (span, unit) = c.choose(&ADVERBS)?;
    Some((times(span, multiple.unwrap_or(1))?, unit))
}

/// The `third` of `every third day`, or the `2` of `every 2 fridays`.
fn counted_multiple(c: &mut Cursor) -> Option<u32> {
    if let Some(nth) = c.ordinal() {
        let is_interval = c.peek(|c| !working::sees_counted_kind(c) && length::unit(c).is_some() && !c.sees("of|in"));
        // No month has a sixth Monday.
        let is_in_weeks =
            nth > 5 && words::weekday(c.word()).is_some() && c.ahead(1).is_none_or(|next| next.word != "of");
        return (is_interval || is_in_weeks || c.sees("morning|afternoon|evening|night|weekend")).then_some(nth);
    }
    let number = c.number()?;
    (words::weekday(c.word()).is_some() || c.sees("weekends|mornings|afternoons|evenings|nights")).then_some(number)
}

fn times(span: Span, multiple: u32) -> Option<Span> {
    let scale = |amount: u32| amount.checked_mul(multiple).filter(|_| multiple <= 1000);
    Some(Span { months: scale(span.months)?, days: scale(span.days)?, seconds: scale(span.seconds)? })
}

fn repeat(c: &Cursor, start: usize, (span, unit): (Span, Unit), multiple: u32) -> Result<Clause, Refusal> {
    let wrong = |cause: &str, hint: &str| Err(c.wrong(start, cause).hint(hint));
    let span = times(span, multiple).unwrap_or_default();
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
pub fn times_per_period(c: &mut Cursor) -> Found {
    let start = c.at;
    if c.maybe(|c| c.number().filter(|days| *days == 7 && c.eat("day a week|day per week"))).is_some() {
        return Ok(Some(vec![Clause::Cadence(Cadence::DAILY)]));
    }
    let named = c.choose(&[("once", 1), ("twice", 2), ("thrice", 3)]);
    let counts = |c: &mut Cursor| c.eat("times|x|time") || c.sees("day a week|day per week") && c.eat("day");
    let times = need!(named.or_else(|| c.number().filter(|_| counts(c))));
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

/// `3 days after done`, `every 2 weeks after I finish it`, `a month from completion`.
pub fn after_done(c: &mut Cursor) -> Found {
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
    need!(c.expect("after|from|starting|when"));
    c.skip(
        "i|ive|have|am|im|it|its|is|was|has|been|being|the|every|last|time|when|mark|marked|marking|as|previous|task",
    );
    need!(c.expect("done|do|did|doing"));
    let has_a_date = c.text[c.since(c.at - 1)].eq_ignore_ascii_case("completion");
    c.eat(if has_a_date { "date" } else { "it" });
    if span.rough_seconds() < 60 {
        return Err(c.wrong(start, "that is less than a minute").hint("use 1 minute after done, or longer"));
    }
    Ok(Some(vec![Clause::AfterDone(span)]))
}
