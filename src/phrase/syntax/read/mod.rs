//! Reads the tokens as clauses and the joints between them. Every token must belong to one, or the phrase is refused.

mod bounds;
mod clock;
mod counted;
mod cycle;
mod date;
mod day;
mod length;
mod months;
mod pick;
mod range;
mod repeat;
mod time;
mod weekday;
mod working;
mod zone;

pub use length::length;
pub use months::range as month_range;
pub use working::whose_days;
pub use zone::zone;

use super::clause::{Clause, Facet, Item, Joint};
use crate::phrase::lex::cursor::{Cursor, Parsed};
use crate::phrase::refusal::Refusal;
use crate::phrase::tree::End;

/// The ways of grouping clauses grow with the square of their number.
const MOST_CLAUSES: usize = 128;

/// Words that add nothing wherever they stand.
const FILLERS: &str = "please|um|uh|ok|okay|remind me|sharp|exactly|just|both|onwards|inclusive|\
    local time|my time|from now on|going forward|in a row|straight|basis|separately|year round|an extra";

/// Words that add nothing, but promise a clause.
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

/// The words that show, when passed, that an exception has begun.
const IN_EXCEPTION: &str = "except|exception|no|not|never|apart|aside|leaving|break|nothing|none|unless|than|but";

/// What one reader finds. Clauses after the first are glued to it.
type Found = Parsed<Vec<Clause>>;

/// Earlier readers win where two begin alike: "3 days after done" is not "3 days after" a date.
const READERS: [fn(&mut Cursor, &[Item]) -> Found; 22] = [
    |c, _| date::timestamp(c),
    |c, _| Ok(working::only_on_working_days(c)),
    |c, before| if before.is_empty() { Ok(None) } else { working::clause(c) },
    |c, _| cycle::time_on(c),
    |c, _| cycle::time_off(c),
    |c, _| counted::before_a_repeat(c),
    |c, _| Ok(weekday::only_on_some_weekdays(c)),
    |c, _| repeat::after_done(c),
    |c, _| repeat::times_per_period(c),
    |c, _| repeat::every(c),
    |c, _| Ok(fixed_words(c).map(|clause| vec![clause])),
    |c, _| bounds::extent(c),
    |c, _| day::the_next_day(c),
    |c, _| range::within_a_month(c),
    |c, _| time::window(c).map(|window| window.map(|window| vec![Clause::times(vec![window])])),
    |c, _| range::clause(c),
    |c, _| bounds::start(c),
    |c, _| bounds::end(c),
    |c, before| zone::clause(c, before.iter().any(can_have_a_zone)),
    |c, _| time::past_the_hour(c),
    |c, before| time::clause(c, before.iter().any(|item| matches!(item.facet(), Facet::Days | Facet::Repeat))),
    |c, _| day::clause(c),
];

pub fn items(c: &mut Cursor) -> Result<Vec<Item>, Refusal> {
    clock::refuse_if_alone_and_ambiguous(c)?;
    let mut items: Vec<Item> = Vec::new();
    let (mut joint, mut lead) = (Joint::None, None);
    // The latest word after which a clause has to come.
    let mut promise = None;
    while !c.at_end() {
        let start = c.at;
        if items.len() > MOST_CLAUSES {
            return Err(c
                .wrong(start, format!("the schedule has more than {MOST_CLAUSES} clauses"))
                .hint("use a window, or several reminders"));
        }
        if c.maybe(filler_like_a_clause).is_some() || c.attempt(working::named_region)?.is_some() {
            continue;
        }
        if let Some(clauses) = READERS.iter().find_map(|read| c.attempt(|c| read(c, &items)).transpose()).transpose()? {
            let bytes = c.since(lead.unwrap_or(start));
            joint = if joint == Joint::None && holds_on(c, start, &clauses[0]) { Joint::Glued } else { joint };
            for clause in clauses {
                items.push(Item { clause, joint, bytes: bytes.clone() });
                joint = Joint::Glued;
            }
            let awaits_days = matches!(items.last(), Some(Item { clause: Clause::Except | Clause::Offset(_), .. }))
                || repeat::is_open(c);
            (joint, lead, promise) = (if awaits_days { Joint::Glued } else { Joint::None }, None, None);
        } else if c.eat("but only|only") {
            // What follows narrows the part, so the comma before it begins no other.
            joint = if joint == Joint::Comma { Joint::None } else { joint };
        } else if c.eat(FILLERS) {
        } else if c.eat(LEADS) || eat_for(c) {
            (lead, promise) = (lead.or(Some(start)), Some(start));
        } else if let Some(more) = c.maybe(|c| read_joint(c, joint, items.is_empty()).filter(|_| lead.is_none())) {
            promise = (more != Joint::Comma).then_some(start);
            joint = more;
        } else {
            return Err(c.unexpected());
        }
    }
    if promise.is_some() || items.is_empty() || joint == Joint::Glued {
        c.at = promise.unwrap_or(c.at);
        return Err(c.unexpected());
    }
    cycle::join(&mut items)?;
    Ok(items)
}

/// Words that add nothing, though a clause could begin with them.
fn filler_like_a_clause(c: &mut Cursor) -> Option<()> {
    let start = c.at;
    let is_filler = if c.eat("from now on|once more|an extra one|all year round|all year") {
        true
    } else if c.eat("and then ending|then ending") {
        c.at_end()
    } else if c.eat("every and") {
        c.sees("every")
    } else if c.eat("every time|every one|every|all") {
        // The "each" of "3 and 9 March, each at 5pm" makes no repeat.
        start > 0 && c.sees("at|from|between") || c.follows(c.at, "time") && (c.at_end() || c.sees(","))
    } else {
        // "From 15 March on".
        c.eat("on") && c.has_passed("from") && (c.at_end() || c.sees(","))
    };
    is_filler.then_some(())
}

fn fixed_words(c: &mut Cursor) -> Option<Clause> {
    if c.sees("no later than") {
        return None;
    }
    let is_no = c.peek(|c| c.eat("no") && c.is_at(day::fragment));
    if c.eat(EXCEPT) || is_no && c.eat("no") || !c.sees("but only|but also") && c.eat("but") {
        Some(Clause::Except)
    } else if c.eat("or the last day|or last day") {
        Some(Clause::OrLastDay)
    } else if c.eat("after that|thereafter|afterwards|from then on|from then") {
        Some(Clause::Thereafter)
    } else if c.eat("forever|indefinitely|until further notice|with no end date|no end date") {
        Some(Clause::End(End::Never))
    } else if c.eat("always|repeat") {
        Some(Clause::Every)
    } else {
        // "Daily once" is once a day.
        let is_per_period = c.follows(c.at, "daily|weekly|monthly|yearly");
        c.expect("a one time reminder|a one off|one time|once|one off")
            .filter(|()| !is_per_period)
            .map(|()| Clause::Once)
    }
}

/// The joint that these words make of the one so far.
fn read_joint(c: &mut Cursor, so_far: Joint, is_first: bool) -> Option<Joint> {
    let after_semicolon = c.follows(c.at, ";");
    // A dash sets two clauses apart only with spaces around it.
    let is_dash = c.sees("-") && (c.glued() || c.ahead(1).is_some_and(|next| next.glued));
    match (so_far, c.choose(&JOINTS).filter(|_| !is_dash)?) {
        (Joint::None, Joint::Comma) if is_first => Some(Joint::Comma),
        _ if is_first => None,
        (Joint::Glued, Joint::Comma) => Some(Joint::Glued),
        (Joint::Glued, _) => None,
        (Joint::None, joint) => Some(joint),
        (Joint::Comma, Joint::And | Joint::Plus) if after_semicolon => Some(Joint::Apart),
        (Joint::Comma, Joint::And) => Some(Joint::CommaAnd),
        (so_far, joint) => Some(so_far.max(joint)),
    }
}

/// "Of every month" and the "evening" of "Sunday evening" belong to the days before them.
fn holds_on(c: &Cursor, start: usize, clause: &Clause) -> bool {
    match clause {
        Clause::Cadence(_) => c.follows(start, "of"),
        Clause::Times { times, .. } => times[0].part().is_some() && time::is_day_part(&c.tokens()[start].word),
        _ => false,
    }
}

/// "For 5pm" and "for June", where a number alone would be a length with its unit missing.
fn eat_for(c: &mut Cursor) -> bool {
    let lead = |c: &mut Cursor| {
        c.expect("for")?;
        c.peek(|c| {
            c.peek(date::bare_year).is_some()
                || c.number().is_none()
                || c.sees("am|pm|:|.|/|oclock")
                || c.month().is_some()
        })
        .then_some(())
    };
    c.maybe(lead).is_some()
}

/// A place alone is a zone only once there is a time for it to apply to.
fn can_have_a_zone(item: &Item) -> bool {
    matches!(item.facet(), Facet::Times | Facet::Start | Facet::End | Facet::Range)
}
