//! Working days and holidays, and the region that they are of.

use super::{Clause, IN_EXCEPTION, ParsedClauses};
use crate::holidays::{DayKind, Region, Whose};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::Token;
use crate::phrase::lex::words;
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::Day;

pub(super) const WEEKDAY: &str = "weekday|weekdays|week day";
const WORKING_DAY: &str = "business day|banking day|bank day";
const HOLIDAY: &str = "holidays|holiday";
const OFFICIAL: &str = "public|bank|national|federal|state|statutory|legal|official|company";
pub(super) const DAY_OFF: &str = "non business day|nonworking day|day off";

/// Business, banking and bank days are the banks'. Working days, workdays and days off are the user's own.
pub(crate) fn whose_days(c: &TokenCursor) -> Result<Whose, Refusal> {
    let mut own = None;
    let mut banks = None;
    for pair in c.tokens().windows(2) {
        let place = Some(pair[0].bytes.start..pair[1].bytes.end);
        match (pair[0].word.as_str(), pair[1].word.as_str()) {
            // The lexer reads "working" and "workday" as "business" too.
            ("business", "day") if c.text[pair[0].bytes.clone()].to_lowercase().starts_with("work") => own = place,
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
pub(super) fn counted_kind(c: &mut TokenCursor) -> Option<DayKind> {
    c.choose(&[(WORKING_DAY, DayKind::Working), (WEEKDAY, DayKind::Weekday)])
}

pub(super) fn sees_counted_kind(c: &TokenCursor) -> bool {
    c.sees(WORKING_DAY) || c.sees(WEEKDAY)
}

/// `working days`, `days off`, `public holidays`, `US holidays`.
pub(super) fn days(c: &mut TokenCursor) -> Parsed<Day> {
    // In "book holidays at 5pm" the word is no day.
    let is_led = c.has_passed(IN_EXCEPTION) || c.follows(c.at, "on|every|and|,|before|after|all");
    if is_led {
        c.eat("a|any|all");
    }
    if c.eat(WORKING_DAY) {
        return Ok(Some(Day::Kind(DayKind::Working)));
    }
    if is_led && c.eat(DAY_OFF) || c.accept(weekends_and_holidays) {
        return Ok(Some(Day::Kind(DayKind::NotWorking)));
    }
    if is_led {
        c.attempt(region_before_holidays)?;
    }
    need!(that is_led || c.sees(OFFICIAL));
    need!(that holidays(c));
    Ok(Some(Day::Kind(DayKind::Holiday)))
}

fn weekends_and_holidays(c: &mut TokenCursor) -> bool {
    if !(c.eat("weekends|weekend") && c.eat("and|/|or|nor")) {
        return false;
    }
    c.eat("on");
    holidays(c)
}

pub(super) fn holidays(c: &mut TokenCursor) -> bool {
    c.eat(OFFICIAL);
    c.eat(HOLIDAY)
}

/// `(holidays: GB-ENG)`, which is how a description names its region. The region is kept in the cursor.
pub(super) fn named_region(c: &mut TokenCursor) -> Parsed<()> {
    // The lexer reads the colon as a comma.
    need!(that c.eat("holidays ,") && c.is_typed_as(c.at - 1, ":"));
    let start = c.at;
    let code = need!(region_code(c));
    keep_region(c, start, code).map(Some)
}

/// The `US` of `US holidays`. The region is kept in the cursor.
fn region_before_holidays(c: &mut TokenCursor) -> Parsed<()> {
    let start = c.at;
    let code = need!(region_code(c));
    need!(that c.peek(holidays));
    keep_region(c, start, code).map(Some)
}

/// A code in capitals. It is read from the text and not from the tokens, as codes like `IN` and `AT` spell words. In a
/// phrase that is all in capitals, nothing is taken for a code.
fn region_code<'a>(c: &mut TokenCursor<'a>) -> Option<&'a str> {
    let text = c.text;
    let first_byte = c.since(c.at).start;
    let code = text[first_byte..].split(|c: char| !c.is_alphanumeric() && c != '-').next()?;
    let country = code.split('-').next()?;
    let is_a_code =
        country.len() == 2 && code == code.to_uppercase() && !code.starts_with(|c: char| c.is_ascii_digit());
    if !is_a_code || text == text.to_uppercase() {
        return None;
    }
    let end = first_byte + code.len();
    c.at += c.tokens()[c.at..].iter().take_while(|token| token.bytes.start < end).count();
    Some(code)
}

fn keep_region(c: &mut TokenCursor, start: usize, code: &str) -> Result<(), Refusal> {
    let region: Region = code.parse().map_err(|problem| Refusal::from(problem).at(&c.since(start)))?;
    c.regions.push(c.said(start, region.code.to_owned()));
    Ok(())
}

/// After other days, "only on working days" leaves the rest of them out.
pub(super) fn only_on_working_days(c: &mut TokenCursor) -> ParsedClauses {
    let start = c.at;
    let is_announced =
        c.eat("but only on|only on|but only if it is a|if it is a|if its a|that is a|that are|which are");
    if !is_announced {
        c.eat("on");
    }
    need!(that c.eat(WORKING_DAY));
    need!(that c.eat("only") || is_announced);
    need!(that c.tokens()[..start].iter().any(names_days));
    Ok(Some(vec![Clause::Except, Clause::Days(c.said(start, Day::Kind(DayKind::NotWorking)))]))
}

fn names_days(token: &Token) -> bool {
    token.is_ordinal() || words::weekday(&token.word).is_some() || token.word == "last"
}
