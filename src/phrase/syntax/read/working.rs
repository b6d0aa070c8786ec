//! Working days and holidays: as days, as what is counted, and as where a day is moved to.

use chrono::Weekday;

use super::day::{fragment, narrowed};
use super::{Clause, Found, IN_EXCEPTION, date};
use crate::holidays::{DayKind, Region, Whose};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::{Kind, Token};
use crate::phrase::lex::words;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Day, Moving, Shift};
use crate::schedule::{MAX_MOVE, Move, Way};

pub const WEEKDAY: &str = "weekday|weekdays|week day";
const WORKING_DAY: &str = "business day|banking day|bank day";
const HOLIDAY: &str = "holidays|holiday";
const OFFICIAL: &str = "public|bank|national|federal|state|statutory|legal|official|company";
const DAY_OFF: &str = "non business day|nonworking day|day off";

/// Business, banking and bank days are the banks'. Working days, workdays and days off are the user's own.
pub fn whose_days(c: &Cursor) -> Result<Whose, Refusal> {
    let (mut own, mut banks) = (None, None);
    for pair in c.tokens().windows(2) {
        let typed = c.text[pair[0].bytes.clone()].to_lowercase();
        let place = Some(pair[0].bytes.start..pair[1].bytes.end);
        match (pair[0].word.as_str(), pair[1].word.as_str()) {
            ("business", "day") if typed.starts_with("work") => own = place,
            ("business" | "banking" | "bank", "day") => banks = place,
            ("nonworking", "day") => own = place,
            ("day", "off") if c.has("except|not|but") && !c.has("cycle|on") => own = place,
            _ => {}
        }
    }
    match (own, banks) {
        (Some(own), Some(_)) => Err(refusal("a reminder goes by your own working days or by business days, not both")
            .at(&own)
            .hint("say one of them throughout, or add two reminders")),
        (None, Some(_)) => Ok(Whose::Banks),
        (_, None) => Ok(Whose::Own),
    }
}

/// The days that can be counted.
pub fn counted_kind(c: &mut Cursor) -> Option<DayKind> {
    c.choose(&[(WORKING_DAY, DayKind::Working), (WEEKDAY, DayKind::Weekday)])
}

pub fn sees_counted_kind(c: &Cursor) -> bool {
    c.sees(WORKING_DAY) || c.sees(WEEKDAY)
}

/// `working days`, `days off`, `public holidays`, `US holidays`.
pub fn days(c: &mut Cursor) -> Parsed<Day> {
    // In "book holidays at 5pm" the word is no day.
    let is_led = c.has_passed(IN_EXCEPTION) || c.follows(c.at, "on|every|and|,|before|after|all");
    c.maybe(|c| c.expect("a|any|all").filter(|()| is_led));
    if c.eat(WORKING_DAY) {
        return Ok(Some(Day::Kind(DayKind::Working)));
    }
    if is_led && c.eat(DAY_OFF) || c.maybe(weekends_and_holidays).is_some() {
        return Ok(Some(Day::Kind(DayKind::NotWorking)));
    }
    if is_led {
        c.attempt(|c| region(c, |c| c.peek(holidays).is_some()))?;
    }
    let is_official = c.sees(OFFICIAL);
    Ok(holidays(c).filter(|()| is_led || is_official).map(|()| Day::Kind(DayKind::Holiday)))
}

fn weekends_and_holidays(c: &mut Cursor) -> Option<()> {
    c.expect("weekends|weekend")?;
    c.expect("and|/|or|nor")?;
    c.eat("on");
    holidays(c)
}

fn holidays(c: &mut Cursor) -> Option<()> {
    c.eat(OFFICIAL);
    c.expect(HOLIDAY)
}

/// `(holidays: GB-ENG)`, which is how a description names its region.
pub fn named_region(c: &mut Cursor) -> Parsed<()> {
    need!(c.expect("holidays ,").filter(|()| c.text[c.since(c.at - 1)] == *":"));
    region(c, |_| true)
}

/// A code in capitals, which goes by its letters and not by the words that they may spell.
fn region(c: &mut Cursor, is_followed_well: impl Fn(&mut Cursor) -> bool) -> Parsed<()> {
    let (start, text) = (c.at, c.text);
    let rest = &text[c.since(start).start..];
    let code = rest.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
    let is_a_code = code.split('-').next().is_some_and(|country| country.len() == 2) && code == code.to_uppercase();
    need!(that is_a_code && !code.starts_with(|c: char| c.is_ascii_digit()) && text != text.to_uppercase());
    let end = text.len() - rest.len() + code.len();
    c.at += c.tokens()[start..].iter().take_while(|token| token.bytes.start < end).count();
    need!(that is_followed_well(c));
    let region: Region = code.parse().map_err(|problem| Refusal::from(problem).at(&c.since(start)))?;
    c.regions.push(c.said(start, region.code.to_owned()));
    Ok(Some(()))
}

/// After other days, "only on working days" leaves the rest of them out.
pub fn only_on_working_days(c: &mut Cursor) -> Option<Vec<Clause>> {
    let start = c.at;
    let is_announced =
        c.eat("but only on|only on|but only if it is a|if it is a|if its a|that is a|that are|which are");
    if !is_announced {
        c.eat("on");
    }
    c.expect(WORKING_DAY)?;
    (c.eat("only") || is_announced).then_some(())?;
    let names_days = |token: &Token| {
        matches!(token.kind, Kind::Ordinal(_)) || words::weekday(&token.word).is_some() || token.word == "last"
    };
    let left_out = c.said(start, Day::Kind(DayKind::NotWorking));
    c.tokens()[..start].iter().any(names_days).then(|| vec![Clause::Except, Clause::Days(left_out)])
}

/// `3 working days before`, `the weekday after`, `the first working day on or after`, `the nearest working day to`.
pub fn offset(c: &mut Cursor) -> Parsed<Move> {
    let start = c.at;
    let has_article = c.eat("the") || c.follows(start, "the") || c.sees("a");
    let is_nearest = c.eat("nearest|closest");
    let count = c.maybe(|c| c.number().filter(|_| !is_nearest));
    let which = c.choose(&[("first|next", 1), ("last", -1), ("a", 0)]).unwrap_or(0);
    // "Working days from 1 March" has a start.
    need!(that has_article || c.at > start);
    let onto = need!(counted_kind(c));
    let ways = [
        ("on or after", Way::Next),
        ("on or before", Way::Previous),
        ("nearest to|nearest|closest to", Way::Nearest),
        ("after|from|next", Way::By(1)),
        ("before|prior to|ahead of|preceding", Way::By(-1)),
    ];
    let way = need!(if is_nearest { c.expect("to").map(|()| Way::Nearest) } else { c.choose(&ways) });
    let way = match (way, count, which) {
        (Way::By(_), Some(count), _) if !(1..=MAX_MOVE as u32).contains(&count) => {
            return Err(c
                .wrong(start, "that is too far to move a day")
                .hint(format!("use 1 to {MAX_MOVE} working days")));
        }
        (Way::By(sign), Some(count), 0) => Way::By(sign * count as i32),
        (Way::Next | Way::By(1), None, 0 | 1)
        | (Way::Previous | Way::By(-1), None, 0 | -1)
        | (Way::Nearest, None, 0) => way,
        _ => return Ok(None),
    };
    Ok(Some(Move { way, onto }))
}

/// An offset, and the days that it is from.
pub fn moved_days(c: &mut Cursor) -> Parsed<Day> {
    let moved = need!(offset(c)?);
    let is_from_now = c.sees("now") || c.sees("today") && moved.way == Way::By(1);
    if is_from_now {
        return Ok(None);
    }
    Ok(narrowed(c, fragment)?.map(|days| Day::Shifted(days.into(), vec![Shift::Moved(moved)])))
}

/// When a day is moved.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Weekend,
    Holiday,
    Either,
}

/// `or the next working day`, `if that is a weekend, the Friday before`, `or the day after if it is a holiday`.
pub fn clause(c: &mut Cursor) -> Found {
    let start = c.at;
    let own_weekday =
        c.tokens()[..start].iter().rev().find_map(|token| words::weekday(&token.word)).map(|(day, _)| day);
    c.eat("but|and|or");
    let before = c.maybe(|c| condition(c, "if|when|whenever|in case of|unless|except when|except if", own_weekday));
    c.at = if before.is_some() { c.at } else { start };
    let is_of_the_result = c.sees("moved");
    let is_led = c.skip(
        "or|else|otherwise|moved|move|moving|shifted|shift|shifting|rolled|roll|rolling|pushed|push|brought|bring",
    );
    if before.is_some() {
        c.skip(",|then|in which case|use|move|shift|roll");
    }
    c.skip("it|forward|back|to|on|the");
    let (way, onto) = need!(c.maybe(destination).or_else(|| named_destination(c, own_weekday, before)));
    c.eat("instead");
    let after = c.maybe(|c| {
        c.eat(",");
        condition(c, "if|when|whenever", own_weekday).filter(|_| before.is_none())
    });
    // Beside a repeat, "next working day" is no day of its own.
    let is_set_off =
        c.follows(start, ",|then") && (after.is_some() || onto.is_some() && c.has_passed("every|monthly|yearly"));
    need!(that is_led || before.is_some() || is_set_off);
    let onto = match (onto, before.or(after)) {
        (Some(DayKind::Weekday), None | Some(Condition::Weekend)) => DayKind::Weekday,
        (Some(DayKind::Working), _) => DayKind::Working,
        (None, Some(Condition::Holiday)) => DayKind::NotHoliday,
        (None, None) => return Ok(None),
        _ => {
            let unclear = c.wrong(start, "the day that it is moved to could be a day off as well");
            let other = if way == Way::Next { "or the next working day" } else { "or the working day before" };
            return Err(unclear.did_you_mean(c.since(start), other));
        }
    };
    let spares_weekends = onto == DayKind::Working && before.or(after) == Some(Condition::Holiday);
    Ok(Some(vec![Clause::Moved(Moving { moved: Move { way, onto }, spares_weekends, is_of_the_result })]))
}

/// The way, and the kind of day if it names one.
fn destination(c: &mut Cursor) -> Option<(Way, Option<DayKind>)> {
    let ways = [("next", Way::Next), ("previous|preceding|prior", Way::Previous), ("nearest|closest", Way::Nearest)];
    let named = c.choose(&ways);
    let edge = c.choose(&[("first", Way::Next), ("last", Way::Previous)]);
    let weekend_edge = c.choose(&[("monday", Way::Next), ("friday", Way::Previous)]);
    let onto = match weekend_edge {
        Some(_) => Some(DayKind::Weekday),
        None => c.maybe(|c| counted_kind(c).map(Some).or_else(|| c.expect("day").map(|()| None)))?,
    };
    let beside = c.choose(&[("after|afterwards|thereafter", Way::Next), ("before|prior", Way::Previous)]);
    if beside.is_some() {
        c.eat("to it|to that|it|that");
        // In "or the working day before the 20th" it is another day that is moved.
        if date::sees_ordinal(c) {
            return None;
        }
    }
    let way = named.or(beside)?;
    [edge, weekend_edge, beside].into_iter().flatten().all(|other| other == way).then_some((way, onto))
}

/// The `tuesday` of `mondays, or tuesday if that is a holiday`, and the `monday` of `unless it is a weekend, then monday`.
fn named_destination(
    c: &mut Cursor,
    own: Option<Weekday>,
    condition: Option<Condition>,
) -> Option<(Way, Option<DayKind>)> {
    match (c.take(|token| words::weekday(&token.word))?.0, own) {
        (day, Some(own)) if day == own.succ() => Some((Way::Next, None)),
        (day, Some(own)) if day == own.pred() => Some((Way::Previous, None)),
        (Weekday::Mon, None) if condition.is_some() => Some((Way::Next, Some(DayKind::Weekday))),
        (Weekday::Fri, None) if condition.is_some() => Some((Way::Previous, Some(DayKind::Weekday))),
        _ => None,
    }
}

fn condition(c: &mut Cursor, leads: &str, own: Option<Weekday>) -> Option<Condition> {
    c.expect(leads)?;
    c.take(|token| words::weekday(&token.word).filter(|(day, _)| Some(*day) == own));
    c.skip("it|its|that|thats|this|they|the day|the date|day|date|is|are|falls|fall|lands|land|on");
    if c.eat("not|isnt") {
        c.eat("a");
        return counted_kind(c)
            .map(|kind| if kind == DayKind::Weekday { Condition::Weekend } else { Condition::Either });
    }
    let one = |c: &mut Cursor| {
        c.skip("on|a|the");
        let named = c.choose(&[
            (
                "weekend day|weekends|weekend|saturday or a sunday|saturday or sunday|saturday / sunday",
                Condition::Weekend,
            ),
            (DAY_OFF, Condition::Either),
        ]);
        Ok(named.or_else(|| holidays(c).map(|()| Condition::Holiday)))
    };
    let all = c.list("or|/|and", one).ok()??;
    all.into_iter().reduce(|a, b| if a == b { a } else { Condition::Either })
}
