//! Writes a zone as a VTIMEZONE.

use std::collections::BTreeMap;

use calcard::icalendar::ICalendarProperty as Property;
use chrono::Datelike;

use super::lines::Lines;
use crate::base::text::fingerprint;
use crate::schedule::{ByDay, Frequency, GAP_HORIZON, Moment, Rule, Walls};
use crate::zone::{ClockChange, DAY, Instant, Zone, names};

/// The TZID of a zone: its IANA name, or a made-up one if it has none.
pub(super) fn zone_id(zone: &Zone) -> String {
    match names::canonical(zone.name()) {
        Some(name) => name.to_owned(),
        None => format!("nudj-{}", fingerprint(zone.name().as_bytes())),
    }
}

/// Writes the zone's changes from just before `earliest` on. Those that keep to a yearly rule are written as that rule.
pub(super) fn write_zone(out: &mut Lines, id: &str, zone: &Zone, earliest: Instant, now: Instant) {
    let from = earliest - DAY * 2;
    let horizon = now + GAP_HORIZON;
    out.begin("VTIMEZONE");
    out.text(Property::Tzid, id);
    let offset = zone.offset_at(from);
    write_observance(out, ClockChange { at: from, from: offset, to: offset }, None);
    let mut by_offsets: BTreeMap<(i32, i32), Vec<ClockChange>> = BTreeMap::new();
    for change in zone.cached_changes(from, horizon) {
        by_offsets.entry((change.from, change.to)).or_default().push(change);
    }
    for changes in by_offsets.values() {
        for (index, change) in changes.iter().enumerate() {
            let rule = yearly_rule(&changes[index..], horizon);
            write_observance(out, *change, rule.as_ref());
            if rule.is_some() {
                break;
            }
        }
    }
    out.end("VTIMEZONE");
}

/// The endless rule, like "the last Sunday of March", that gives exactly these changes. There must be at least three,
/// and they must go on up to the horizon.
fn yearly_rule(changes: &[ClockChange], horizon: Instant) -> Option<Rule> {
    let [first, _, .., last] = changes else { return None };
    if horizon - last.at >= DAY * 380 {
        return None;
    }
    let first = first.wall_before();
    for nth in [first.day().div_ceil(7) as i32, -1] {
        let rule = Rule {
            months: vec![first.month() as i32],
            weekdays: vec![ByDay { nth: Some(nth), day: first.weekday() }],
            ..Rule::new(Frequency::Yearly, 1)
        };
        if Walls::new(&rule, None, first, first).take(changes.len()).eq(changes.iter().map(ClockChange::wall_before)) {
            return Some(rule);
        }
    }
    None
}

fn write_observance(out: &mut Lines, change: ClockChange, rule: Option<&Rule>) {
    let component = if change.to > change.from { "DAYLIGHT" } else { "STANDARD" };
    out.begin(component);
    out.time(Property::Dtstart, Moment::Wall(change.wall_before()), None);
    if let Some(rule) = rule {
        out.text(Property::Rrule, rule.to_string());
    }
    out.text(Property::Tzoffsetfrom, utc_offset(change.from));
    out.text(Property::Tzoffsetto, utc_offset(change.to));
    out.end(component);
}

/// Like `+0530`.
fn utc_offset(east: i32) -> String {
    format!("{}{:02}{:02}", if east < 0 { '-' } else { '+' }, east.abs() / 3600, east.abs() / 60 % 60)
}
