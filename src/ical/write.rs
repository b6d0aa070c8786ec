//! Writes reminders as VEVENTs, with a VTIMEZONE for each zone that they name.

use std::collections::BTreeMap;

use calcard::icalendar::{ICalendarEntry, ICalendarProperty as Property, ICalendarValue, Uri};

use super::item::{MADE_BY_NUDJ, MARK};
use super::lines::{Lines, trigger};
use super::parts::{EventTimes, parts};
use super::write_zone::{write_zone, zone_id};
use super::{PART, mark};
use crate::base::english::count;
use crate::base::text::{lines, one_line};
use crate::reminder::{Reminder, State};
use crate::schedule::{Moment, Span};
use crate::zone::{Instant, Zone};

/// Builds an export, one reminder at a time.
pub struct Writer {
    now: Instant,
    /// The id of the store.
    store: String,
    events: Lines,
    /// The zones in use by their TZID, each with the earliest time that it is used for.
    zones: BTreeMap<String, (Zone, Instant)>,
    losses: Vec<String>,
    /// How many stopped or finished reminders were left out.
    ended: usize,
}

impl Writer {
    pub fn new(now: Instant, store: String) -> Self {
        Self { now, store, events: Lines::default(), zones: BTreeMap::new(), losses: Vec::new(), ended: 0 }
    }

    pub fn add(&mut self, reminder: &Reminder) {
        let state = reminder.state(self.now);
        if matches!(state, State::Stopped | State::Finished) {
            self.ended += 1;
            return;
        }
        let (parts, loss_of_times) = parts(reminder, self.now);
        if state != State::Paused && reminder.schedule().has_no_date() {
            self.note_loss(reminder, "it has no date, so it is left out");
        }
        if !parts.is_empty() {
            self.note_lost_features(reminder);
        } else if state == State::Paused {
            self.note_loss(reminder, "it is paused, so it is left out");
        } else if !reminder.schedule().has_no_date() {
            self.note_loss(reminder, "it has fired and has no next time yet, so it is left out");
        }
        if let Some(loss) = loss_of_times {
            self.note_loss(reminder, &loss);
        }
        let uid = &reminder.origin.uid;
        for (index, part) in parts.iter().enumerate() {
            let uid = if index == 0 { uid.clone() } else { format!("{uid}{PART}{}", index + 1) };
            self.write_event(reminder, &uid, part);
        }
    }

    fn note_loss(&mut self, reminder: &Reminder, loss: &str) {
        self.losses.push(format!("#{}: {loss}", reminder.id));
    }

    fn note_lost_features(&mut self, reminder: &Reminder) {
        if reminder.schedule().after_done().is_some() {
            self.note_loss(reminder, "iCalendar cannot repeat after done, so only its next time is written");
        }
        if reminder.schedule().since.is_some() {
            self.note_loss(reminder, "iCalendar cannot count the years of an anniversary");
        }
        if reminder.details.nag.is_some() {
            self.note_loss(reminder, "iCalendar cannot nag until done");
        }
        if reminder.details.warn.iter().any(|lead| lead.months > 0) {
            self.note_loss(reminder, "an alarm cannot be set in months, so each is 30 days");
        }
    }

    fn write_event(&mut self, reminder: &Reminder, uid: &str, part: &EventTimes) {
        let details = &reminder.details;
        let is_pinned = reminder.schedule().zone.is_some();
        let zone_id = if is_pinned { Some(self.use_zone(reminder.zone(), part.start)) } else { None };
        let zone_id = zone_id.as_deref();
        let times = [&part.start].into_iter().chain(&part.extra).chain(&part.excluded);
        let times_digest = mark::of_times(part.rule.as_ref(), times.map(|moment| moment.naive()));
        let out = &mut self.events;
        out.begin("VEVENT");
        out.text(Property::Uid, one_line(uid));
        out.time(Property::Dtstamp, Moment::Instant(self.now), None);
        out.text(Property::Other(MARK.into()), format!("{} {} {times_digest}", self.store, mark::of_texts(details)));
        out.time(Property::Dtstart, part.start, zone_id);
        if let Some(rule) = &part.rule {
            out.text(Property::Rrule, rule.to_string());
        }
        for moment in &part.extra {
            out.time(Property::Rdate, *moment, zone_id);
        }
        for moment in &part.excluded {
            out.time(Property::Exdate, *moment, zone_id);
        }
        out.details(details);
        if let Some(location) = &details.location {
            out.text(Property::Location, lines(location));
        }
        if let Some(url) = &details.url {
            out.entry(ICalendarEntry::new(Property::Url).with_value(ICalendarValue::Uri(Uri::Location(url.clone()))));
        }
        out.text(Property::Transp, "TRANSPARENT");
        out.text(Property::Other(MADE_BY_NUDJ.into()), reminder.id.to_string());
        // There is an alarm for each warning, and one at the due time.
        for lead in details.warn.iter().chain([&Span::default()]) {
            out.begin_alarm(details);
            out.text(Property::Trigger, trigger(*lead));
            out.end("VALARM");
        }
        out.end("VEVENT");
    }

    /// Notes that the file needs a VTIMEZONE for a zone from `start` on, and returns its TZID.
    fn use_zone(&mut self, zone: &Zone, start: Moment) -> String {
        let id = zone_id(zone);
        if id != "UTC" && matches!(start, Moment::Wall(_)) {
            let (_, earliest) = self.zones.entry(id.clone()).or_insert((zone.clone(), self.now));
            *earliest = start.instant(zone).min(*earliest);
        }
        id
    }

    /// The text of the file, and a line for each thing that it could not say.
    pub fn finish(mut self) -> (String, Vec<String>) {
        // A calendar must have a component.
        if self.events.0.is_empty() {
            self.zones.insert("UTC".into(), (Zone::default(), self.now));
        }
        let mut out = Lines::default();
        out.begin_calendar();
        for (id, (zone, earliest)) in &self.zones {
            write_zone(&mut out, id, zone, *earliest, self.now);
        }
        out.0 += &self.events.0;
        out.end("VCALENDAR");
        if self.ended > 0 {
            let how_many = count(self.ended, "stopped or finished reminder");
            self.losses.push(format!("left out {how_many}; a backup keeps everything: nudj export --format json"));
        }
        (out.0, self.losses)
    }
}
