//! Zones: `Europe/Berlin`, `london time`, `Pacific Standard Time`, `EST`, `UTC+5:30`.

use chrono::FixedOffset;

use super::{Clause, Found};
use crate::phrase::lex::cursor::{Cursor, Parsed, need};
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::zone::names::{self, Place};

pub fn clause(c: &mut Cursor, follows_a_time: bool) -> Found {
    let announced = c.eat("in the|in|time zone|timezone|tz|all times in|all times|all in|all");
    Ok(zone(c, announced || follows_a_time)?.map(|name| vec![Clause::Zone(name)]))
}

/// The zone's name as it is stored.
pub fn zone(c: &mut Cursor, expected: bool) -> Parsed<String> {
    let start = c.at;
    if let Some(bytes) = c.take(|token| (token.kind == Kind::ZoneName).then(|| token.bytes.clone())) {
        let typed = &c.text[bytes.clone()];
        c.eat("time zone|timezone|time");
        let unknown = c.wrong(start, names::unknown(typed).cause);
        return names::canonical(typed).map(|name| Some(name.to_owned())).ok_or_else(|| match names::nearest(typed) {
            Some(near) => unknown.did_you_mean(bytes, near),
            None => unknown.hint("use an IANA name like Europe/Berlin, or an offset like UTC+02:00"),
        });
    }
    let signed = c.attempt(|c| {
        let spaced_sign = expected && !(c.glued() && c.sees("-")) && c.ahead(1).is_some_and(|token| token.glued);
        if c.eat("utc|gmt") || spaced_sign || c.sees("z") && expected { offset(c) } else { Ok(None) }
    })?;
    if signed.is_some() {
        return Ok(signed);
    }
    if let Some(own) = c.own_zone_called(c.word()).filter(|_| !c.sees("utc") && !c.word().is_empty()) {
        c.at += 1;
        c.eat("time");
        return Ok(Some(own));
    }
    // Looking a place up is slow, and no word of the grammar begins one but these.
    need!(that !words::is_known(c.word()) || c.sees("new|christmas"));
    let words = c.tokens()[start..].iter().take(4).take_while(|token| token.kind == Kind::Word).count();
    let (length, typed, place) = need!((1..=words).rev().find_map(|length| {
        let typed = c.text[c.tokens()[start].bytes.start..c.tokens()[start + length - 1].bytes.end].to_lowercase();
        let words: Vec<&str> = typed.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        names::place(&words.join(" ")).map(|place| (length, typed.clone(), place))
    }));
    c.at += length;
    c.eat("standard|daylight savings|daylight saving|daylight|summer|local");
    let said_time = c.eat("time zone|timezone|time");
    c.eat(", us and canada ,");
    let is_abbreviation = typed.len() <= 4 && (typed.ends_with('t') || typed == "utc");
    // "Christmas" and "Easter" are islands, but not when typed alone.
    need!(
        (said_time || (expected || is_abbreviation) && !matches!(typed.as_str(), "christmas" | "easter")).then_some(())
    );
    match place {
        Place::Zone(name) => Ok(Some(name.to_owned())),
        Place::Ambiguous(zones) => {
            Err(c.ambiguous(start, &zones.iter().map(|zone| zone.to_string()).collect::<Vec<_>>()))
        }
    }
}

/// `Z`, `+02:00`, `-0500`, `+5:30`, `+2`.
pub fn offset(c: &mut Cursor) -> Parsed<String> {
    let start = c.at;
    if c.eat("z") {
        return Ok(Some("UTC".into()));
    }
    let sign = need!(c.choose(&[("+", 1), ("-", -1)]));
    let (hours, minutes) = match need!(c.digits()) {
        (both, 3 | 4) => (both / 100, both % 100),
        (hours, _) => (hours, c.joined(":").map_or(0, |(minutes, _)| minutes)),
    };
    if c.sees("am|pm|.") || c.peek(super::length::unit).is_some() {
        return Ok(None);
    }
    let seconds = (hours <= 14 && minutes < 60).then(|| sign * (hours * 3600 + minutes * 60) as i32);
    match seconds.and_then(FixedOffset::east_opt) {
        Some(_) if seconds == Some(0) => Ok(Some("UTC".into())),
        Some(offset) => Ok(Some(offset.to_string())),
        None => Err(c.wrong(start, "no zone has that offset").hint("offsets run from UTC-12:00 to UTC+14:00")),
    }
}
