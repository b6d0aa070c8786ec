//! What a TZID means: its IANA zone if it is exactly that name, or else what the file's own VTIMEZONE says.

use std::collections::HashMap;

use calcard::icalendar::{ICalendarComponent, ICalendarProperty as Property, ICalendarValue};
use chrono::{NaiveDateTime, TimeDelta};

use super::value::{TimeValue, first_value, offset_of, text_of};
use crate::schedule::{ByDay, Frequency, Moment, Occurrences, Rule, Schedule, Setting, time_at};
use crate::zone::{Instant, Zone, names};

/// A STANDARD or DAYLIGHT component.
struct Observance {
    /// The offsets before and after it takes effect, in seconds east of UTC.
    from: i32,
    to: i32,
    /// When it takes effect, by `clock`.
    onsets: Schedule,
    /// A zone with the fixed offset `from`.
    clock: Zone,
}

/// How much has to be known of the zone of a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ZoneNeed {
    /// A single time needs only the offset on its day.
    OneOffset,
    /// The start of a series needs the zone's rules, so that later times follow its clock changes.
    Rules,
}

/// The TZIDs of one calendar.
pub(super) struct ZoneIds<'a> {
    setting: &'a Setting,
    definitions: HashMap<String, Vec<Observance>>,
    /// What [`Self::resolve`] has returned so far.
    resolved: HashMap<String, Result<Option<Zone>, String>>,
}

impl<'a> ZoneIds<'a> {
    pub(super) fn new(vtimezones: impl Iterator<Item = Vec<ICalendarComponent>>, setting: &'a Setting) -> Self {
        Self { setting, definitions: vtimezones.filter_map(read_definition).collect(), resolved: HashMap::new() }
    }

    /// A wall-clock time under a TZID, or why it cannot be placed.
    pub(super) fn time_in(&mut self, id: &str, wall: NaiveDateTime, need: ZoneNeed) -> Result<TimeValue, String> {
        if !self.resolved.contains_key(id) {
            self.resolved.insert(id.to_owned(), self.resolve(id));
        }
        if let Some(zone) = self.resolved[id].clone()? {
            return Ok(TimeValue::Zoned(wall, zone));
        }
        let Some(observances) = self.definitions.get(id) else {
            return Err(format!("its time zone \"{id}\" is unknown"));
        };
        if need == ZoneNeed::OneOffset
            && let Some(offset) = offset_on(observances, wall)
        {
            return Ok(TimeValue::Utc(wall.and_utc() - TimeDelta::seconds(offset.into())));
        }
        Err(format!("the rules of its time zone \"{id}\" cannot be followed exactly"))
    }

    /// The zone of a TZID. It is `None` if no zone is known to fit, and an error if the rules of one cannot be loaded.
    fn resolve(&self, id: &str) -> Result<Option<Zone>, String> {
        if names::canonical(id) == Some(id) {
            return self.load(id).map(Some);
        }
        let likely_name = likely_iana_name(id);
        if let Some(observances) = self.definitions.get(id)
            && !observances.is_empty()
        {
            // A known zone that agrees with the file is preferred, since it will also follow changes of the law.
            if let Some(name) = &likely_name
                && let Ok(zone) = self.load(name)
                && self.agrees(&zone, observances)
            {
                return Ok(Some(zone));
            }
            return Ok(self.as_rule(observances));
        }
        if let Some(fixed) = spelt_offset(id) {
            return Ok(Some(fixed));
        }
        match likely_name {
            Some(name) => self.load(&name).map(Some),
            None => Ok(None),
        }
    }

    fn load(&self, name: &str) -> Result<Zone, String> {
        (self.setting.load_zone)(name).map_err(|problem| problem.cause)
    }

    /// Whether both have the same offset at noon in each of the coming 54 weeks.
    fn agrees(&self, zone: &Zone, observances: &[Observance]) -> bool {
        (0..54).all(|weeks| {
            let noon = (self.setting.now + TimeDelta::weeks(weeks)).date_naive().and_time(time_at(12 * 3600));
            offset_on(observances, noon) == Some(zone.offset_at(zone.instant(noon)))
        })
    }

    /// The zone as one fixed offset or one pair of yearly changes, if that is all there is from now on.
    fn as_rule(&self, observances: &[Observance]) -> Option<Zone> {
        let first = observances.first()?;
        let now = self.setting.now;
        if observances.iter().all(|each| (each.from, each.to) == (first.to, first.to)) {
            return Zone::fixed(first.to);
        }
        let coming: Vec<&Observance> = observances.iter().filter(|each| each.next_onset(now).is_some()).collect();
        let present = offset_on(observances, now.naive_utc())?;
        match coming[..] {
            [] => Zone::fixed(present),
            [a, b] if (a.from, a.to) == (b.to, b.from) => {
                let (winter, summer) = if a.to < b.to { (a, b) } else { (b, a) };
                let rule = format!(
                    "STD{}DST{},{},{}",
                    posix_offset(winter.to),
                    posix_offset(summer.to),
                    summer.posix_date()?,
                    winter.posix_date()?
                );
                let zone = Zone::from_rule(&rule)?;
                // The file may say that the pair begins only in a later year.
                let onsets = [a.next_onset(now), b.next_onset(now)];
                let changes = zone.changes(now, now + TimeDelta::days(400));
                let has_begun = changes.take(2).all(|change| onsets.contains(&Some(change.at)));
                has_begun.then_some(zone)
            }
            _ => None,
        }
    }
}

/// The TZID and the observances of a parsed VTIMEZONE, if all of it can be read.
fn read_definition(components: Vec<ICalendarComponent>) -> Option<(String, Vec<Observance>)> {
    let (own, inner) = components.split_first()?;
    let id = text_of(own.property(&Property::Tzid)?).trim_matches('"').to_owned();
    let observances = inner.iter().map(Observance::read).collect::<Option<_>>()?;
    Some((id, observances))
}

/// The IANA name that a TZID probably stands for.
fn likely_iana_name(id: &str) -> Option<String> {
    // Evolution and Mozilla put a path before the IANA name.
    let mut tail = id.trim();
    loop {
        if let Some(name) = names::canonical(tail) {
            return Some(name.to_owned());
        }
        let Some((_, rest)) = tail.split_once('/') else { break };
        tail = rest;
    }
    // calcard knows the names that Windows uses. For "(UTC+01:00) Somewhere" it guesses a fixed Etc/GMT zone, which
    // would be an hour off in summer.
    let name = id.parse::<calcard::common::timezone::Tz>().ok()?.name()?;
    if name.starts_with("Etc/GMT") && id.starts_with('(') {
        return None;
    }
    Some(name.into_owned())
}

/// The zone of `UTC+01`, `(GMT +01:00)` or `-0500`.
fn spelt_offset(id: &str) -> Option<Zone> {
    let bare = id.to_uppercase().replace(['(', ')', ' '], "");
    let offset = bare.strip_prefix("UTC").or(bare.strip_prefix("GMT")).unwrap_or(&bare);
    let digits = offset.strip_prefix(['+', '-'])?;
    let sign = if offset.starts_with('-') { -1 } else { 1 };
    let number = i32::from(digits.replace([':', '.'], "").parse::<u16>().ok()?);
    let (hours, minutes) = if digits.len() > 2 { (number / 100, number % 100) } else { (number, 0) };
    if hours > 14 || minutes >= 60 {
        return None;
    }
    Zone::fixed(sign * (hours * 3600 + minutes * 60))
}

/// The offset at a wall-clock time. For a time that comes twice or is jumped over, it is the one before the change.
fn offset_on(observances: &[Observance], wall: NaiveDateTime) -> Option<i32> {
    let mut latest = None;
    for observance in observances {
        if let Some(onset) = observance.last_onset(wall) {
            latest = latest.max(Some((onset, observance.to)));
        }
    }
    if let Some((_, offset)) = latest {
        return Some(offset);
    }
    let first = observances.iter().min_by_key(|each| each.onsets.anchor())?;
    Some(first.from)
}

/// POSIX counts west of UTC.
fn posix_offset(east: i32) -> String {
    format!("{}{}:{:02}", if east > 0 { "-" } else { "" }, east.abs() / 3600, east.abs() / 60 % 60)
}

impl Observance {
    fn read(component: &ICalendarComponent) -> Option<Self> {
        let from = offset_of(first_value(component, Property::Tzoffsetfrom)?.as_partial_date_time()?)?;
        let to = offset_of(first_value(component, Property::Tzoffsetto)?.as_partial_date_time()?)?;
        let clock = Zone::fixed(from)?;
        let start = read_onset(first_value(component, Property::Dtstart)?, &clock)?;
        let mut onsets = match first_value(component, Property::Rrule) {
            Some(ICalendarValue::RecurrenceRule(rule)) => {
                Schedule::by_rule(start, Rule::from_rrule(&rule.to_string()).ok()?, &clock)
            }
            Some(_) => return None,
            None => Schedule::once(start),
        };
        for entry in component.properties(&Property::Rdate) {
            for value in &entry.values {
                onsets.extra.insert(read_onset(value, &clock)?);
            }
        }
        Some(Self { from, to, onsets, clock })
    }

    fn next_onset(&self, now: Instant) -> Option<Instant> {
        Some(self.onsets.after(now, &self.clock).next()?.at)
    }

    /// When it last took effect before a wall-clock time. A change that jumps over that time does not count yet.
    fn last_onset(&self, wall: NaiveDateTime) -> Option<Instant> {
        let jump = TimeDelta::seconds((self.to - self.from).max(0).into());
        let limit = self.clock.instant(wall) - jump;
        // Outlook starts its rules in 1601, so the last year is searched before all of them are.
        let recent = self.onsets.after(limit - TimeDelta::days(400), &self.clock);
        last_up_to(recent, limit).or_else(|| last_up_to(self.onsets.all(&self.clock), limit))
    }

    /// Like `M3.5.0/02:00:00`, for an endless rule on the nth or last weekday of a month.
    fn posix_date(&self) -> Option<String> {
        let rule = self.onsets.only_rule()?;
        let ([month], [ByDay { nth: Some(nth @ (1..=4 | -1)), day }]) = (&rule.months[..], &rule.weekdays[..]) else {
            return None;
        };
        let plain = Rule {
            months: rule.months.clone(),
            weekdays: rule.weekdays.clone(),
            week_start: rule.week_start,
            ..Rule::new(Frequency::Yearly, 1)
        };
        // POSIX calls the last week of a month the fifth.
        let week = if *nth < 0 { 5 } else { *nth };
        let time = self.onsets.anchor().wall(&self.clock).time();
        (*rule == plain).then(|| format!("M{month}.{week}.{}/{time}", day.num_days_from_sunday()))
    }
}

fn read_onset(value: &ICalendarValue, clock: &Zone) -> Option<Moment> {
    let time = TimeValue::plain(value.as_partial_date_time()?)?;
    Some(Moment::Wall(time.wall_in(clock)))
}

/// The last onset that is no later than `limit`. Only the first 10,000 are looked at, since a file can give any rule.
fn last_up_to(onsets: Occurrences, limit: Instant) -> Option<Instant> {
    let last = onsets.take(10_000).take_while(|onset| onset.at <= limit).last()?;
    Some(last.at)
}
