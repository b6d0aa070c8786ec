//! Reads the tokens as clauses and the joints between them. Every token must belong to one, or the phrase is refused.
//!
//! `lex/cursor.rs` explains how a reader is written. The files here call each other, because the grammar is recursive:
//! a day can be counted from another day, and a number is a time only if it does not begin a date.

mod bare_length;
mod bounds;
mod clock;
mod counted;
mod cycle;
mod date;
mod day;
mod length;
mod months;
mod moves;
mod pick;
mod range;
mod repeat;
mod time;
mod weekday;
mod working;
mod zone;

pub(crate) use length::length;
pub(crate) use months::range as month_range;
pub(crate) use working::whose_days;
pub(crate) use zone::zone;

use super::clause::{Clause, Item, Joint};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::End;

/// The ways of grouping clauses grow with the square of their number.
const MOST_CLAUSES: usize = 128;

/// Words that add nothing wherever they stand.
const FILLERS: &str = "please|um|uh|ok|okay|remind me|sharp|exactly|just|both|onwards|inclusive|\
    local time|my time|from now on|going forward|in a row|straight|basis|separately|year round|an extra";

/// Words that add nothing, but must have a clause after them.
const LEADS: &str = "on a|on|the|of|at|about|by|due|set for|over|during|again|all through|all during|whole of";

const JOINTS: [(&str, Joint); 6] = [
    (",|;", Joint::Comma),
    ("and|/", Joint::And),
    ("or|nor", Joint::Or),
    ("plus|also|as well as|+|but also|then again", Joint::Plus),
    ("then|followed by", Joint::Then),
    ("-", Joint::Glued),
];

const EXCEPT: &str = "except for|but except|but nothing on|but nothing|not counting|except no|except|with a break|nothing on|nothing|none on|unless it falls on|unless it is|unless its|with the exception of|but not|but never|not including|not|apart from|aside from|leaving out|other than";

/// Once one of these words has been passed, the cursor is taken to be in an exception.
const IN_EXCEPTION: &str = "except|exception|no|not|never|apart|aside|leaving|break|nothing|none|unless|than|but";

/// The clauses that one reader finds. Those after the first are glued to it.
type ParsedClauses = Parsed<Vec<Clause>>;

/// Whether the words so far say what comes next, as "at" announces a time. A reader accepts more when they do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cue {
    Announced,
    Unannounced,
}

impl Cue {
    fn announced_if(condition: bool) -> Self {
        if condition { Self::Announced } else { Self::Unannounced }
    }
}

/// The word that opens a range of days, weekdays or times.
#[derive(Clone, Copy, PartialEq)]
enum RangeOpener {
    Between,
    From,
    None,
}

impl RangeOpener {
    fn read(c: &mut TokenCursor) -> Self {
        c.choose(&[("between", Self::Between), ("from", Self::From)]).unwrap_or(Self::None)
    }
}

enum ClauseReader {
    Plain(fn(&mut TokenCursor) -> ParsedClauses),
    /// It is also given the clauses before it.
    WithEarlier(fn(&mut TokenCursor, &[Item]) -> ParsedClauses),
}

/// Earlier readers win where two begin alike: "3 days after done" is not "3 days after" a date.
const READERS: [ClauseReader; 22] = [
    ClauseReader::Plain(date::timestamp),
    ClauseReader::Plain(working::only_on_working_days),
    ClauseReader::WithEarlier(moves::clause),
    ClauseReader::Plain(cycle::time_on),
    ClauseReader::Plain(cycle::time_off),
    ClauseReader::Plain(counted::before_a_repeat),
    ClauseReader::Plain(weekday::only_on_some_weekdays),
    ClauseReader::Plain(repeat::after_done),
    ClauseReader::Plain(repeat::times_per_period),
    ClauseReader::Plain(repeat::every),
    ClauseReader::Plain(fixed_words),
    ClauseReader::Plain(bounds::extent),
    ClauseReader::Plain(day::the_next_day),
    ClauseReader::Plain(range::within_a_month),
    ClauseReader::Plain(time::window_clause),
    ClauseReader::Plain(range::clause),
    ClauseReader::Plain(bounds::start),
    ClauseReader::Plain(bounds::end),
    ClauseReader::WithEarlier(zone::clause),
    ClauseReader::Plain(time::past_the_hour),
    ClauseReader::WithEarlier(time::clause),
    ClauseReader::Plain(day::clause),
];

/// What a reader returns when it has found one clause.
fn one(clause: Clause) -> ParsedClauses {
    Ok(Some(vec![clause]))
}

/// Reads a whole phrase.
///
/// At each token the readers are tried first. If none finds a clause, the token has to be a filler, a lead or a joint,
/// and is noted for the next clause. In "Monday, and on Friday", the Friday gets the joint `CommaAnd`, and its bytes
/// begin at "on".
pub(crate) fn items(c: &mut TokenCursor) -> Result<Vec<Item>, Refusal> {
    clock::refuse_if_alone_and_ambiguous(c)?;
    let mut items: Vec<Item> = Vec::new();
    let mut joint = Joint::None;
    // The first lead since the last clause.
    let mut lead = None;
    // The latest word after which a clause has to come.
    let mut promise = None;
    // The place among the items of a length that no word announces.
    let mut bare = None;
    while !c.at_end() {
        let start = c.at;
        if items.len() > MOST_CLAUSES {
            return Err(c
                .wrong(start, format!("the schedule has more than {MOST_CLAUSES} clauses"))
                .hint("use a window, or several reminders"));
        }
        if c.accept(filler_like_a_clause) || c.attempt(working::named_region)?.is_some() {
            continue;
        }
        if let Some(clauses) = next_clauses(c, &items)? {
            if promise.is_some() && has_lost_its_time(c, start, &clauses[0]) {
                c.at = start;
                return Err(c.wrong(start - 1, "a time is missing here").hint("give one, like: at 9am"));
            }
            if lead.is_none() && joint < Joint::Then && bare_length::was_read(c, start, &clauses[0]) {
                bare = Some(items.len());
            }
            let bytes = c.since(lead.unwrap_or(start));
            if joint == Joint::None && belongs_to_previous(c, start, &clauses[0]) {
                joint = Joint::Glued;
            }
            for clause in clauses {
                items.push(Item { clause, joint, bytes: bytes.clone() });
                joint = Joint::Glued;
            }
            let awaits_days = matches!(items.last(), Some(Item { clause: Clause::Except | Clause::Offset(_), .. }))
                || repeat::is_open(c);
            joint = if awaits_days { Joint::Glued } else { Joint::None };
            lead = None;
            promise = None;
        } else if c.eat("but only|only") {
            // What follows narrows the part, so the comma before it does not begin another.
            if joint == Joint::Comma {
                joint = Joint::None;
            }
        } else if c.eat(FILLERS) {
            continue;
        } else if c.eat(LEADS) || c.accept(for_as_a_lead) {
            lead.get_or_insert(start);
            promise = Some(start);
        } else if lead.is_none()
            && let Some(combined) = c.maybe(|c| read_joint(c, joint, &items))
        {
            promise = if combined == Joint::Comma { None } else { Some(start) };
            joint = combined;
        } else {
            return Err(c.unexpected());
        }
    }
    if promise.is_some() || items.is_empty() || joint == Joint::Glued {
        c.at = promise.unwrap_or(c.at);
        return Err(c.unexpected());
    }
    if let Some(bare) = bare {
        bare_length::refuse_if_unclear(c.text, &items, bare)?;
    }
    cycle::join(&mut items)?;
    Ok(items)
}

fn next_clauses(c: &mut TokenCursor, earlier: &[Item]) -> ParsedClauses {
    for reader in &READERS {
        let found = match reader {
            ClauseReader::Plain(read) => c.attempt(read)?,
            ClauseReader::WithEarlier(read) => c.attempt(|c| read(c, earlier))?,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// Whether the clause that has just been read, from token `start`, follows an "at" that cannot be meant for it, as in
/// "daily at until June" and "at monthly on the 28th". The usual time would silently stand in for the one left out. An
/// "at" can be meant for days, as in "at weekends".
fn has_lost_its_time(c: &TokenCursor, start: usize, clause: &Clause) -> bool {
    if !c.follows(start, "at") {
        return false;
    }
    match clause {
        Clause::Start(..) | Clause::End(_) | Clause::Except => true,
        Clause::Cadence(_) => c.tokens()[start].word.ends_with("ly"),
        _ => false,
    }
}

/// Words that add nothing, though a clause could begin with them.
fn filler_like_a_clause(c: &mut TokenCursor) -> bool {
    let start = c.at;
    if c.eat("from now on|once more|an extra one|all year round|all year") {
        true
    } else if c.eat("and then ending|then ending") {
        c.at_end()
    } else if c.eat("every and") {
        // "Each and every".
        c.sees("every")
    } else if c.eat("every time|every one|every|all") {
        // The "each" of "3 and 9 March, each at 5pm" makes no repeat.
        start > 0 && c.sees("at|from|between") || c.follows(c.at, "time") && (c.at_end() || c.sees(","))
    } else {
        // "From 15 March on".
        c.eat("on") && c.has_passed("from") && (c.at_end() || c.sees(","))
    }
}

/// The clauses that are always the same few words.
fn fixed_words(c: &mut TokenCursor) -> ParsedClauses {
    need!(that !c.sees("no later than"));
    let is_no_before_days = c.peek(|c| c.eat("no") && c.is_at(day::fragment));
    if c.eat(EXCEPT) || is_no_before_days && c.eat("no") || !c.sees("but only|but also") && c.eat("but") {
        one(Clause::Except)
    } else if c.eat("or the last day|or last day") {
        one(Clause::OrLastDay)
    } else if c.eat("after that|thereafter|afterwards|from then on|from then") {
        one(Clause::Thereafter)
    } else if c.eat("forever|indefinitely|until further notice|with no end date|no end date") {
        one(Clause::End(End::Never))
    } else if c.eat("always|repeat") {
        one(Clause::Every)
    } else {
        // "Daily once" is once a day.
        need!(that !c.follows(c.at, "daily|weekly|monthly|yearly"));
        need!(that c.eat("a one time reminder|a one off|one time|once|one off"));
        one(Clause::Once)
    }
}

/// Reads a joint and combines it with the one so far, so that a comma and then "and" make `CommaAnd`.
fn read_joint(c: &mut TokenCursor, so_far: Joint, earlier: &[Item]) -> Option<Joint> {
    // A dash joins two clauses only with spaces around it.
    if c.sees("-") && (c.glued() || c.glued_ahead(1)) {
        return None;
    }
    let after_semicolon = c.follows(c.at, ";");
    match (so_far, c.choose(&JOINTS)?) {
        (Joint::None, Joint::Comma) => Some(Joint::Comma),
        _ if earlier.is_empty() => None,
        (Joint::Glued, Joint::Comma) => Some(Joint::Glued),
        (Joint::Glued, _) => None,
        (Joint::None, joint) => Some(joint),
        (Joint::Comma, Joint::And | Joint::Plus) if after_semicolon => Some(Joint::Apart),
        (Joint::Comma, Joint::And) => Some(Joint::CommaAnd),
        (so_far, joint) => Some(so_far.max(joint)),
    }
}

/// "Of every month" and the "evening" of "Sunday evening" belong to the days before them.
fn belongs_to_previous(c: &TokenCursor, start: usize, clause: &Clause) -> bool {
    match clause {
        Clause::Cadence(_) => c.follows(start, "of"),
        Clause::Times { times, .. } => times[0].part().is_some() && time::is_day_part(&c.tokens()[start].word),
        _ => false,
    }
}

/// The "for" of "for 5pm" and "for June". Before a number alone it is no lead, as that is a length with its unit
/// missing.
fn for_as_a_lead(c: &mut TokenCursor) -> bool {
    c.eat("for") && !c.peek(number_alone)
}

fn number_alone(c: &mut TokenCursor) -> bool {
    !date::sees_bare_year(c) && c.number().is_some() && !c.sees("am|pm|:|.|/|oclock") && c.month().is_none()
}
