//! Writes reminders as VEVENTs, with a VTIMEZONE for each zone that they name.

use std::collections::BTreeMap;

use calcard::icalendar::{ICalendarEntry, ICalendarParameter, ICalendarProperty as Property, ICalendarValue, Uri};
use chrono::{Datelike, TimeDelta};

use super::PART;
use super::item::MADE_BY_NUDJ;
use super::mark::{self, MARK};
use super::parts::{Part, parts};
use crate::base::english::count;
use crate::base::text::{fingerprint, lines, one_line};
use crate::reminder::{Details, Reminder, State};
use crate::schedule::{ByDay, Frequency, GAP_YEARS, Moment, Rule, Span, Walls, ical_time};
use crate::zone::{ClockChange, DAY, Instant, Zone, names};

pub struct Writer {
    now: Instant,
    /// The id of the store.
    store: String,
    events: Lines,
    /// By TZID, with the earliest time that each is used for.
    zones: BTreeMap<String, (Zone, Instant)>,
    losses: Vec<String>,
    ended: usize,
}

#[derive(Default)]
pub(super) struct Lines(pub String);

impl Lines {
    pub fn entry(&mut self, entry: ICalendarEntry) {
        // Writing to a string cannot fail.
        let _ = entry.write_to(&mut self.0);
    }

    pub fn text(&mut self, name: Property, text: impl Into<String>) {
        self.entry(ICalendarEntry::new(name).with_value(ICalendarValue::Text(text.into())));
    }

    pub fn within(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.text(Property::Begin, name);
        write(self);
        self.text(Property::End, name);
    }

    pub fn time(&mut self, name: Property, moment: Moment, zone_id: Option<&str>) {
        let (moment, zone_id) = match (moment, zone_id) {
            (Moment::Wall(wall), Some("UTC")) => (Moment::Instant(wall.and_utc()), None),
            (Moment::Instant(_), _) => (moment, None),
            (Moment::Wall(_), _) => (moment, zone_id),
        };
        let zone = zone_id.map(|id| ICalendarParameter::tzid(id.to_owned()));
        self.entry(ICalendarEntry::new(name).with_param_opt(zone).with_value(ICalendarValue::Text(ical_time(moment))));
    }

    pub fn calendar(&mut self, write: impl FnOnce(&mut Self)) {
        self.within("VCALENDAR", |out| {
            out.text(Property::Version, "2.0");
            out.text(Property::Prodid, concat!("-//nudj//nudj ", env!("CARGO_PKG_VERSION"), "//EN"));
            write(out);
        });
    }

    pub fn zone(&mut self, id: &str, zone: &Zone, earliest: Instant, now: Instant) {
        self.within("VTIMEZONE", |out| vtimezone(out, id, zone, earliest - DAY * 2, now));
    }

    pub fn details(&mut self, details: &Details) {
        self.text(Property::Summary, lines(&details.message));
        details.note.iter().for_each(|note| self.text(Property::Description, lines(note)));
        if !details.tags.is_empty() {
            let tags = details.tags.iter().map(|tag| ICalendarValue::Text(one_line(tag).into()));
            self.entry(ICalendarEntry::new(Property::Categories).with_values(tags.collect()));
        }
        if details.urgent {
            self.text(Property::Priority, "1");
        }
    }
}

impl Writer {
    pub fn new(now: Instant, store: String) -> Self {
        Self { now, store, events: Lines::default(), zones: BTreeMap::new(), losses: Vec::new(), ended: 0 }
    }

    pub fn add(&mut self, reminder: &Reminder) {
        let Reminder { id, details, origin, .. } = reminder;
        let (schedule, state) = (reminder.schedule(), reminder.state(self.now));
        if matches!(state, State::Stopped | State::Finished) {
            self.ended += 1;
            return;
        }
        let (parts, loss) = parts(reminder, self.now);
        let waits = schedule.after_done().is_some();
        let unsaid = [
            (parts.is_empty() && state == State::Paused, "it is paused, so it is left out"),
            (schedule.has_no_date() && state != State::Paused, "it has no date, so it is left out"),
            (
                parts.is_empty() && !schedule.has_no_date() && state != State::Paused,
                "it has fired and has no next time yet, so it is left out",
            ),
            (!parts.is_empty() && waits, "iCalendar cannot repeat after done, so only its next time is written"),
            (!parts.is_empty() && schedule.since.is_some(), "iCalendar cannot count the years of an anniversary"),
            (!parts.is_empty() && details.nag.is_some(), "iCalendar cannot nag until done"),
            (
                !parts.is_empty() && details.warn.iter().any(|lead| lead.months > 0),
                "an alarm cannot be set in months, so each is 30 days",
            ),
        ];
        let unsaid = unsaid.into_iter().filter(|(applies, _)| *applies).map(|(_, loss)| loss.to_owned());
        self.losses.extend(unsaid.chain(loss).map(|loss| format!("#{id}: {loss}")));
        for (index, part) in parts.iter().enumerate() {
            let uid = if index == 0 { origin.uid.clone() } else { format!("{}{PART}{}", origin.uid, index + 1) };
            let zone_id = schedule.zone.as_ref().map(|_| self.zone_id(reminder.zone(), part.start));
            let stamp = Moment::Instant(self.now);
            self.events.within("VEVENT", |out| {
                out.text(Property::Uid, one_line(&uid));
                out.time(Property::Dtstamp, stamp, None);
                let times =
                    [&part.start].into_iter().chain(&part.extra).chain(&part.excluded).map(|moment| moment.naive());
                let digests = [mark::of_texts(details), mark::of_times(part.rule.as_ref(), times)];
                out.text(Property::Other(MARK.into()), format!("{} {}", self.store, digests.join(" ")));
                event(out, reminder, part, zone_id.as_deref());
            });
        }
    }

    fn zone_id(&mut self, zone: &Zone, start: Moment) -> String {
        let id = zone_id(zone);
        if id != "UTC" && matches!(start, Moment::Wall(_)) {
            let (_, earliest) = self.zones.entry(id.clone()).or_insert((zone.clone(), self.now));
            *earliest = start.instant(zone).min(*earliest);
        }
        id
    }

    /// The file, and what it could not say.
    pub fn finish(mut self) -> (String, Vec<String>) {
        let mut out = Lines::default();
        // A calendar must have a component.
        if self.events.0.is_empty() {
            self.zones.insert("UTC".into(), (Zone::default(), self.now));
        }
        out.calendar(|out| {
            self.zones.iter().for_each(|(id, (zone, earliest))| out.zone(id, zone, *earliest, self.now));
            out.0 += &self.events.0;
        });
        if self.ended > 0 {
            let how_many = count(self.ended, "stopped or finished reminder");
            self.losses.push(format!("left out {how_many}; a backup keeps everything: nudj export --format json"));
        }
        (out.0, self.losses)
    }
}

fn event(out: &mut Lines, reminder: &Reminder, part: &Part, zone_id: Option<&str>) {
    let details = &reminder.details;
    out.time(Property::Dtstart, part.start, zone_id);
    part.rule.iter().for_each(|rule| out.text(Property::Rrule, rule.to_string()));
    part.extra.iter().for_each(|moment| out.time(Property::Rdate, *moment, zone_id));
    part.excluded.iter().for_each(|moment| out.time(Property::Exdate, *moment, zone_id));
    out.details(details);
    if let Some(location) = &details.location {
        out.text(Property::Location, lines(location));
    }
    if let Some(url) = &details.url {
        out.entry(ICalendarEntry::new(Property::Url).with_value(ICalendarValue::Uri(Uri::Location(url.clone()))));
    }
    out.text(Property::Transp, "TRANSPARENT");
    out.text(Property::Other(MADE_BY_NUDJ.into()), reminder.id.to_string());
    for lead in details.warn.iter().chain([&Span::default()]) {
        out.within("VALARM", |out| {
            out.text(Property::Action, "DISPLAY");
            out.text(Property::Description, lines(&details.message));
            out.text(Property::Trigger, trigger(*lead));
        });
    }
}

pub(super) fn zone_id(zone: &Zone) -> String {
    names::canonical(zone.name()).map_or_else(|| format!("nudj-{}", fingerprint(zone.name().as_bytes())), str::to_owned)
}

pub(super) fn trigger(lead: Span) -> String {
    format!("{}{}", if lead == Span::default() { "" } else { "-" }, duration(lead))
}

/// Like `P7D` or `PT1H30M`.
pub(super) fn duration(lead: Span) -> String {
    let (days, hours, minutes, seconds) = (
        u64::from(lead.months) * 30 + u64::from(lead.days),
        lead.seconds / 3600,
        lead.seconds / 60 % 60,
        lead.seconds % 60,
    );
    let date = if days > 0 { format!("{days}D") } else { String::new() };
    match (hours, minutes, seconds) {
        (0, 0, 0) if days == 0 => "PT0S".into(),
        (0, 0, 0) => format!("P{date}"),
        (_, 0, 0) => format!("P{date}T{hours}H"),
        (0, _, 0) => format!("P{date}T{minutes}M"),
        _ => format!("P{date}T{hours}H{minutes}M{seconds}S"),
    }
}

/// The zone's changes from `from` on. Those that keep to a yearly rule to the end are written as that rule.
fn vtimezone(out: &mut Lines, id: &str, zone: &Zone, from: Instant, now: Instant) {
    out.text(Property::Tzid, id);
    let horizon = now + TimeDelta::days(GAP_YEARS * 366);
    let offset = zone.offset_at(from);
    observance(out, ClockChange { at: from, from: offset, to: offset }, None);
    let mut kinds: BTreeMap<(i32, i32), Vec<ClockChange>> = BTreeMap::new();
    zone.changes(from, horizon).for_each(|change| kinds.entry((change.from, change.to)).or_default().push(change));
    for changes in kinds.values() {
        let goes_on = |start: &usize| {
            changes.len() - start > 2 && changes.last().is_some_and(|last| horizon - last.at < DAY * 380)
        };
        let yearly =
            (0..changes.len()).filter(goes_on).find_map(|start| Some((start, yearly_rule(&changes[start..])?)));
        let listed = yearly.as_ref().map_or(changes.len(), |(start, _)| *start);
        changes[..listed].iter().for_each(|change| observance(out, *change, None));
        yearly.into_iter().for_each(|(start, rule)| observance(out, changes[start], Some(rule)));
    }
}

fn yearly_rule(changes: &[ClockChange]) -> Option<Rule> {
    let first = changes.first()?.wall_before();
    let rules = [first.day().div_ceil(7) as i32, -1].map(|nth| Rule {
        months: vec![first.month() as i32],
        weekdays: vec![ByDay { nth: Some(nth), day: first.weekday() }],
        ..Rule::new(Frequency::Yearly, 1)
    });
    rules.into_iter().find(|rule| {
        Walls::new(rule, None, first, first).take(changes.len()).eq(changes.iter().map(ClockChange::wall_before))
    })
}

fn observance(out: &mut Lines, change: ClockChange, rule: Option<Rule>) {
    let offset =
        |east: i32| format!("{}{:02}{:02}", if east < 0 { '-' } else { '+' }, east.abs() / 3600, east.abs() / 60 % 60);
    out.within(if change.to > change.from { "DAYLIGHT" } else { "STANDARD" }, |out| {
        out.time(Property::Dtstart, Moment::Wall(change.wall_before()), None);
        rule.iter().for_each(|rule| out.text(Property::Rrule, rule.to_string()));
        out.text(Property::Tzoffsetfrom, offset(change.from));
        out.text(Property::Tzoffsetto, offset(change.to));
    });
}
