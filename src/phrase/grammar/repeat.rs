//! Clauses about how often: `every 2 weeks`, `fortnightly`, `twice a day`, `3 days after done`.

use super::length::{self, Unit};
use super::{day, fill, pick, time, twice};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Days, Parts};
use crate::phrase::words;
use crate::schedule::{Frequency, Span};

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

pub fn every(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    if let Some(readings) = c.choose(&TWO_WAYS) {
        return Err(c.ambiguous(start, &readings.map(String::from)));
    }
    if let Some(interval) = c.maybe(adverb) {
        return set(c, start, parts, interval, 1);
    }
    need!((c.eat("every single|every|per") || c.sees("other")).then_some(()));
    let multiple = c.choose(&[("other", 2)]).or_else(|| c.maybe(counted_multiple));
    if c.maybe(|c| multiple.or_else(|| c.number()).filter(|_| c.eat(pick::WORKDAY))).is_some() {
        return Err(c
            .wrong(start, "an interval cannot be counted in business days")
            .hint("name the weekdays, like every monday and thursday"));
    }
    if !c.sees(pick::WORKDAY)
        && !c.sees("month end")
        && let Some(interval) =
            c.attempt(|c| Ok(length::interval(c)?.filter(|(_, unit)| *unit > Unit::Second || !is_a_day(c))))?
    {
        return set(c, start, parts, interval, multiple.unwrap_or(1));
    }
    let weekly = words::weekday(c.word()).is_some() || c.sees("weekend|weekends");
    let daily = c.peek(|c| time::day_part(c, &mut Days::default())).is_some();
    match multiple {
        Some(multiple) if weekly => set(c, start, parts, (Span::days(7), Unit::Week), multiple),
        Some(multiple) if daily => set(c, start, parts, (Span::days(1), Unit::Day), multiple),
        None if is_a_day(c)
            || c.peek(|c| {
                !matches!(time::times(c), Ok(None)) && c.at > start + 2 || daily || c.sees("noon|midnight")
            }) =>
        {
            if c.follows(start, "and|then|also") && !daily && !parts.main.days.is_empty() {
                return Err(c.wrong(start, "one reminder has one pattern of days").hint("add a reminder for each"));
            }
            parts.every = true;
            Ok(Some(()))
        }
        _ if c.at_end() => Err(c.wrong(start, "every what?").hint("say how often, like every day or every 2 weeks")),
        _ => Err(c.unexpected()),
    }
}

/// Whether days come next, or the rest of a position like "second to last".
fn is_a_day(c: &mut Cursor) -> bool {
    let recurs = |days: Days| days.relative.is_none() && days.offset.is_none() && days.workdays.is_none();
    c.sees("to last|last|and|,") || c.peek(day::fragment).map_or(true, |days| days.is_some_and(recurs))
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
        let is_interval = c.peek(|c| !c.sees(pick::WORKDAY) && length::unit(c).is_some() && !c.sees("of|in"));
        return (is_interval || c.sees("morning|afternoon|evening|night|weekend")).then_some(nth);
    }
    let number = c.number()?;
    (words::weekday(c.word()).is_some() || c.sees("weekends|mornings|afternoons|evenings|nights")).then_some(number)
}

fn times(span: Span, multiple: u32) -> Option<Span> {
    let scale = |amount: u32| amount.checked_mul(multiple).filter(|_| multiple <= 1000);
    Some(Span { months: scale(span.months)?, days: scale(span.days)?, seconds: scale(span.seconds)? })
}

fn set(c: &Cursor, start: usize, parts: &mut Parts, (span, unit): (Span, Unit), multiple: u32) -> Parsed<()> {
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
        (Frequency::Minutely, minutes) => fill(c, start, &mut parts.step, minutes, "the repeat"),
        _ if *parts.cadence.get_or_insert(cadence) == cadence => Ok(Some(())),
        _ => Err(twice(c, start, "the repeat")),
    }
}

/// `twice a day`, `3 times weekly`, `once every 2 weeks`.
pub fn times_per_period(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let named = c.choose(&[("once", 1), ("twice", 2), ("thrice", 3)]);
    let times = need!(named.or_else(|| c.number().filter(|_| c.eat("times|x|time"))));
    if c.eat("in a|a|an|per|/") {
        let interval = need!(length::interval(c)?);
        set(c, start, parts, interval, 1)?;
    } else if times == 1 && c.eat("in") {
        let interval = need!(length::length(c)?);
        set(c, start, parts, interval, 1)?;
    } else {
        need!(c.attempt(|c| every(c, parts))?);
    }
    fill(c, start, &mut parts.per_period, (times, c.since(start)), "the repeat")
}

/// `3 days after done`, `every 2 weeks after I finish it`, `a month from completion`.
pub fn after_done(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let (span, _) = need!(match c.maybe(adverb) {
        Some(interval) => Some(interval),
        None if c.eat("every") => length::interval(c)?,
        None => (c.eat("again"), length::length(c)?).1,
    });
    c.eat(",");
    need!(c.expect("after|from|starting|when"));
    c.skip(
        "i|ive|have|am|im|it|its|is|was|has|been|being|the|every|last|time|when|mark|marked|marking|as|previous|task",
    );
    need!(c.expect("done|do|did|doing"));
    c.eat("it|date");
    if span.rough_seconds() < 60 {
        return Err(c.wrong(start, "that is less than a minute").hint("use 1 minute after done, or longer"));
    }
    fill(c, start, &mut parts.after_done, span, "the repeat")
}
