//! Zones: `Europe/Berlin`, `london time`, `Pacific Standard Time`, `EST`, `UTC+5:30`.

use chrono::FixedOffset;

use super::{Clause, Cue, Item, ParsedClauses, length, one};
use crate::phrase::lex::cursor::{Parsed, TokenCursor, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::refusal::Refusal;
use crate::phrase::syntax::clause::Facet;
use crate::zone::names::{self, Place};

pub(super) fn clause(c: &mut TokenCursor, earlier: &[Item]) -> ParsedClauses {
    let is_announced = c.eat("in the|in|time zone|timezone|tz|all times in|all times|all in|all");
    // A place alone is a zone only once there is a time for it to apply to.
    let follows_a_time =
        earlier.iter().any(|item| matches!(item.facet(), Facet::Times | Facet::Start | Facet::End | Facet::Range));
    let name = need!(zone(c, Cue::announced_if(is_announced || follows_a_time))?);
    one(Clause::Zone(name))
}

/// The zone's name as it is stored.
pub(crate) fn zone(c: &mut TokenCursor, cue: Cue) -> Parsed<String> {
    if c.ahead(0).is_some_and(|token| token.kind == Kind::ZoneName) {
        return iana_name(c).map(Some);
    }
    if let Some(offset) = c.attempt(|c| utc_with_offset(c, cue))? {
        return Ok(Some(offset));
    }
    if !c.sees("utc")
        && !c.word().is_empty()
        && let Some(own) = c.own_zone_called(c.word())
    {
        c.at += 1;
        c.eat("time");
        return Ok(Some(own));
    }
    zone_of_a_place(c, cue)
}

/// `Europe/Berlin`.
fn iana_name(c: &mut TokenCursor) -> Result<String, Refusal> {
    let start = c.at;
    let bytes = c.since(start);
    let typed = c.typed(start);
    c.at += 1;
    c.eat("time zone|timezone|time");
    if let Some(name) = names::canonical(typed) {
        return Ok(name.to_owned());
    }
    let unknown = c.wrong(start, names::unknown(typed).cause);
    Err(match names::nearest(typed) {
        Some(near) => unknown.did_you_mean(bytes, near),
        None => unknown.hint("use an IANA name like Europe/Berlin, or an offset like UTC+02:00"),
    })
}

/// `UTC+2`. Where a zone is announced, the offset alone will do, unless its sign is the hyphen of a range like `9-5`.
fn utc_with_offset(c: &mut TokenCursor, cue: Cue) -> Parsed<String> {
    let is_a_hyphen = c.glued() && c.sees("-");
    let may_be_an_offset = c.sees("z") || c.glued_ahead(1) && !is_a_hyphen;
    need!(that c.eat("utc|gmt") || cue == Cue::Announced && may_be_an_offset);
    offset(c)
}

/// `london time`, `Pacific Standard Time`, `EST`.
fn zone_of_a_place(c: &mut TokenCursor, cue: Cue) -> Parsed<String> {
    let start = c.at;
    // Looking a place up is slow, and no word of the grammar begins one but these.
    need!(that !words::is_known(c.word()) || c.sees("new|christmas"));
    let place = need!(longest_place(c));
    let typed = c.typed(start).to_lowercase();
    c.eat("standard|daylight savings|daylight saving|daylight|summer|local");
    let said_time = c.eat("time zone|timezone|time");
    // Outlook writes "Eastern Time (US & Canada)", and the lexer reads brackets as commas.
    c.eat(", us and canada ,");
    let is_abbreviation = typed.len() <= 4 && (typed.ends_with('t') || typed == "utc");
    // "Christmas" and "Easter" are islands, but not when typed alone.
    let is_a_feast = matches!(typed.as_str(), "christmas" | "easter");
    need!(that said_time || (cue == Cue::Announced || is_abbreviation) && !is_a_feast);
    match place {
        Place::Zone(name) => Ok(Some(name.to_owned())),
        Place::Ambiguous(zones) => {
            let readings: Vec<String> = zones.iter().map(ToString::to_string).collect();
            Err(c.ambiguous(start, &readings))
        }
    }
}

/// Eats as many of the next four words as name a place.
fn longest_place(c: &mut TokenCursor) -> Option<Place> {
    let start = c.at;
    let most_words = c.tokens()[start..].iter().take(4).take_while(|token| token.kind == Kind::Word).count();
    for length in (1..=most_words).rev() {
        c.at = start + length;
        let typed = c.typed(start).to_lowercase();
        let words: Vec<&str> = typed.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        if let Some(place) = names::place(&words.join(" ")) {
            return Some(place);
        }
    }
    None
}

/// `Z`, `+02:00`, `-0500`, `+5:30`, `+2`.
pub(super) fn offset(c: &mut TokenCursor) -> Parsed<String> {
    let start = c.at;
    if c.eat("z") {
        return Ok(Some("UTC".into()));
    }
    let sign = need!(c.choose(&[("+", 1), ("-", -1)]));
    let (hours, minutes) = match need!(c.digits()) {
        (both, 3 | 4) => (both / 100, both % 100),
        (hours, _) => (hours, c.joined(":").map_or(0, |(minutes, _)| minutes)),
    };
    need!(that !c.sees("am|pm|.") && !length::sees_unit(c));
    if hours == 0 && minutes == 0 {
        return Ok(Some("UTC".into()));
    }
    if hours <= 14
        && minutes < 60
        && let Some(offset) = FixedOffset::east_opt(sign * (hours * 3600 + minutes * 60) as i32)
    {
        return Ok(Some(offset.to_string()));
    }
    Err(c.wrong(start, "no zone has that offset").hint("offsets run from UTC-12:00 to UTC+14:00"))
}
