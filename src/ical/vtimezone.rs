//! What a TZID means: its IANA zone if it is exactly that name, or else what the file's own VTIMEZONE says.

use std::collections::HashMap;

use calcard::icalendar::{ICalendarComponent, ICalendarProperty as Property, ICalendarValue};
use chrono::{NaiveDateTime, TimeDelta};

use super::item::{Stamp, offset_of, text_of};
use crate::schedule::{ByDay, Frequency, Moment, Occurrences, Rule, Schedule, Setting, time_at};
use crate::zone::{Zone, names};

/// A STANDARD or DAYLIGHT component.
struct Observance {
    from: i32,
    to: i32,
    /// When it takes effect, on a clock that shows `from`.
    onsets: Schedule,
    clock: Zone,
}

pub struct ZoneIds<'a> {
    setting: &'a Setting,
    definitions: HashMap<String, Vec<Observance>>,
    resolved: HashMap<String, Result<Option<Zone>, String>>,
}

impl<'a> ZoneIds<'a> {
    pub fn new(vtimezones: impl Iterator<Item = Vec<ICalendarComponent>>, setting: &'a Setting) -> Self {
        let definition = |components: Vec<ICalendarComponent>| {
            let (own, inner) = components.split_first()?;
            let id = text_of(own.property(&Property::Tzid)?).trim_matches('"').to_owned();
            Some((id, inner.iter().map(Observance::read).collect::<Option<_>>()?))
        };
        Self { setting, definitions: vtimezones.filter_map(definition).collect(), resolved: HashMap::new() }
    }

    /// A time under a TZID. One that `repeats` needs the zone's rules, and not only its offset on that day.
    pub fn stamp(&mut self, id: &str, wall: NaiveDateTime, repeats: bool) -> Result<Stamp, String> {
        if !self.resolved.contains_key(id) {
            self.resolved.insert(id.to_owned(), self.resolve(id));
        }
        if let Some(zone) = self.resolved[id].clone()? {
            return Ok(Stamp::Zoned(wall, zone));
        }
        let Some(observances) = self.definitions.get(id) else {
            return Err(format!("its time zone \"{id}\" is unknown"));
        };
        let offset = offset_on(observances, wall).filter(|_| !repeats);
        let offset = offset.ok_or_else(|| format!("the rules of its time zone \"{id}\" cannot be followed exactly"))?;
        Ok(Stamp::Utc(wall.and_utc() - TimeDelta::seconds(offset.into())))
    }

    fn resolve(&self, id: &str) -> Result<Option<Zone>, String> {
        let load = |name: &str| (self.setting.load_zone)(name).map(Some).map_err(|problem| problem.cause);
        if names::canonical(id) == Some(id) {
            return load(id);
        }
        // Evolution and Mozilla put a path before the IANA name.
        let mut tails = std::iter::successors(Some(id.trim()), |rest| rest.split_once('/').map(|(_, tail)| tail));
        // For "(UTC+01:00) Somewhere" calcard guesses a fixed Etc/GMT zone, which would be an hour off in summer.
        let windows = id.parse::<calcard::common::timezone::Tz>().ok().and_then(|zone| zone.name());
        let windows = windows.filter(|name| !name.starts_with("Etc/GMT") || !id.starts_with('('));
        let alike = tails.find_map(names::canonical).or(windows.as_deref());
        match (self.definitions.get(id).filter(|observances| !observances.is_empty()), spelt_offset(id)) {
            // A known zone that agrees with the file also has the changes of later laws.
            (Some(observances), _) => {
                let known = alike.and_then(|name| load(name).ok().flatten());
                Ok(known.filter(|zone| self.agrees(zone, observances)).or_else(|| self.as_rule(observances)))
            }
            (None, Some(fixed)) => Ok(Some(fixed)),
            (None, None) => alike.map_or(Ok(None), load),
        }
    }

    /// Whether both have the same offset at noon in each of the coming 54 weeks.
    fn agrees(&self, zone: &Zone, observances: &[Observance]) -> bool {
        let noons =
            (0..54).map(|weeks| (self.setting.now + TimeDelta::weeks(weeks)).date_naive().and_time(time_at(12 * 3600)));
        noons.into_iter().all(|wall| offset_on(observances, wall) == Some(zone.offset_at(zone.instant(wall))))
    }

    /// The zone as one fixed offset or one pair of yearly changes, if that is all there is from now on.
    fn as_rule(&self, observances: &[Observance]) -> Option<Zone> {
        let (first, now) = (observances.first()?, self.setting.now);
        if observances.iter().all(|each| (each.from, each.to) == (first.to, first.to)) {
            return Zone::fixed(first.to);
        }
        let coming: Vec<&Observance> =
            observances.iter().filter(|each| each.onsets.after(now, &each.clock).next().is_some()).collect();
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
                let next = |each: &Observance| each.onsets.after(now, &each.clock).next().map(|onset| onset.at);
                let has_begun = zone
                    .changes(now, now + TimeDelta::days(400))
                    .take(2)
                    .all(|change| [next(a), next(b)].contains(&Some(change.at)));
                has_begun.then_some(zone)
            }
            _ => None,
        }
    }
}

/// The zone of `UTC+01`, `(GMT +01:00)` or `-0500`.
fn spelt_offset(id: &str) -> Option<Zone> {
    let bare = id.to_uppercase().replace(['(', ')', ' '], "");
    let offset = bare.strip_prefix("UTC").or(bare.strip_prefix("GMT")).unwrap_or(&bare);
    let (sign, digits) =
        offset.strip_prefix('+').map(|rest| (1, rest)).or_else(|| Some((-1, offset.strip_prefix('-')?)))?;
    let number = i32::from(digits.replace([':', '.'], "").parse::<u16>().ok()?);
    let (hours, minutes) = if digits.len() > 2 { (number / 100, number % 100) } else { (number, 0) };
    Zone::fixed(sign * (hours * 3600 + minutes * 60)).filter(|_| hours <= 14 && minutes < 60)
}

/// The offset of a wall-clock time: the first of two, and the earlier one in a gap.
fn offset_on(observances: &[Observance], wall: NaiveDateTime) -> Option<i32> {
    let latest_onset = |each: &Observance| {
        let limit = each.clock.instant(wall) - TimeDelta::seconds((each.to - each.from).max(0).into());
        let last_of = |onsets: Occurrences| onsets.take(10_000).take_while(|onset| onset.at <= limit).last();
        let recent = last_of(each.onsets.after(limit - TimeDelta::days(400), &each.clock));
        recent.or_else(|| last_of(each.onsets.all(&each.clock))).map(|onset| (onset.at, each.to))
    };
    let before_them_all = || observances.iter().min_by_key(|each| each.onsets.anchor()).map(|first| first.from);
    observances.iter().filter_map(latest_onset).max().map(|(_, offset)| offset).or_else(before_them_all)
}

/// POSIX counts west of UTC.
fn posix_offset(east: i32) -> String {
    format!("{}{}:{:02}", if east > 0 { "-" } else { "" }, east.abs() / 3600, east.abs() / 60 % 60)
}

impl Observance {
    fn read(component: &ICalendarComponent) -> Option<Self> {
        let value = |property| component.property(&property)?.values.first();
        let offset = |property| offset_of(value(property)?.as_partial_date_time()?);
        let (from, to) = (offset(Property::Tzoffsetfrom)?, offset(Property::Tzoffsetto)?);
        let clock = Zone::fixed(from)?;
        let onset =
            |value: &ICalendarValue| Some(Moment::Wall(Stamp::plain(value.as_partial_date_time()?)?.wall_in(&clock)));
        let start = onset(value(Property::Dtstart)?)?;
        let mut onsets = match value(Property::Rrule) {
            Some(ICalendarValue::RecurrenceRule(rule)) => {
                Schedule::by_rule(start, Rule::from_rrule(&rule.to_string()).ok()?, &clock)
            }
            Some(_) => return None,
            None => Schedule::once(start),
        };
        onsets.extra =
            component.properties(&Property::Rdate).flat_map(|entry| &entry.values).map(onset).collect::<Option<_>>()?;
        Some(Self { from, to, onsets, clock })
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
        let (week, time) = (if *nth < 0 { 5 } else { *nth }, self.onsets.anchor().wall(&self.clock).time());
        (*rule == plain).then(|| format!("M{month}.{week}.{}/{time}", day.num_days_from_sunday()))
    }
}
