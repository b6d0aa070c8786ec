//! Writes the lines of a calendar, for an export and for a task alike.

use calcard::icalendar::{ICalendarEntry, ICalendarParameter, ICalendarProperty as Property, ICalendarValue};

use crate::base::text::{lines, one_line};
use crate::reminder::Details;
use crate::schedule::{Moment, Span, ical_time};

/// How iCalendar writes an instant.
pub(super) const UTC_TIME: &str = "%Y%m%dT%H%M%SZ";

/// The text so far, escaped and folded.
#[derive(Default)]
pub(super) struct Lines(pub String);

impl Lines {
    pub(super) fn entry(&mut self, entry: ICalendarEntry) {
        // Writing to a string cannot fail.
        let _ = entry.write_to(&mut self.0);
    }

    pub(super) fn text(&mut self, name: Property, text: impl Into<String>) {
        self.entry(ICalendarEntry::new(name).with_value(ICalendarValue::Text(text.into())));
    }

    pub(super) fn begin(&mut self, component: &str) {
        self.text(Property::Begin, component);
    }

    pub(super) fn end(&mut self, component: &str) {
        self.text(Property::End, component);
    }

    pub(super) fn begin_calendar(&mut self) {
        self.begin("VCALENDAR");
        self.text(Property::Version, "2.0");
        self.text(Property::Prodid, concat!("-//nudj//nudj ", env!("CARGO_PKG_VERSION"), "//EN"));
    }

    /// Begins an alarm that shows the message. The caller writes its trigger and ends it.
    pub(super) fn begin_alarm(&mut self, details: &Details) {
        self.begin("VALARM");
        self.text(Property::Action, "DISPLAY");
        self.text(Property::Description, lines(&details.message));
    }

    /// Writes a date and time. A wall-clock time gets the TZID if there is one, except that UTC is written with a `Z`.
    pub(super) fn time(&mut self, name: Property, moment: Moment, zone_id: Option<&str>) {
        let (moment, zone_id) = match (moment, zone_id) {
            (Moment::Wall(wall), Some("UTC")) => (Moment::Instant(wall.and_utc()), None),
            (Moment::Instant(_), _) => (moment, None),
            (Moment::Wall(_), _) => (moment, zone_id),
        };
        let zone = zone_id.map(|id| ICalendarParameter::tzid(id.to_owned()));
        self.entry(ICalendarEntry::new(name).with_param_opt(zone).with_value(ICalendarValue::Text(ical_time(moment))));
    }

    /// Writes the message, the note, the tags and the urgency.
    pub(super) fn details(&mut self, details: &Details) {
        self.text(Property::Summary, lines(&details.message));
        if let Some(note) = &details.note {
            self.text(Property::Description, lines(note));
        }
        if !details.tags.is_empty() {
            let tags = details.tags.iter().map(|tag| ICalendarValue::Text(one_line(tag).into()));
            self.entry(ICalendarEntry::new(Property::Categories).with_values(tags.collect()));
        }
        if details.urgent {
            self.text(Property::Priority, "1");
        }
    }
}

/// The TRIGGER of an alarm that is this long before its item, like `-PT15M`.
pub(super) fn trigger(lead: Span) -> String {
    format!("{}{}", if lead == Span::default() { "" } else { "-" }, duration(lead))
}

/// A length like `P7D` or `PT1H30M0S`. iCalendar has no months here, so each is 30 days.
pub(super) fn duration(length: Span) -> String {
    let days = u64::from(length.months) * 30 + u64::from(length.days);
    let hours = length.seconds / 3600;
    let minutes = length.seconds / 60 % 60;
    let seconds = length.seconds % 60;
    let date = if days > 0 { format!("{days}D") } else { String::new() };
    match (hours, minutes, seconds) {
        (0, 0, 0) if days == 0 => "PT0S".into(),
        (0, 0, 0) => format!("P{date}"),
        (_, 0, 0) => format!("P{date}T{hours}H"),
        (0, _, 0) => format!("P{date}T{minutes}M"),
        _ => format!("P{date}T{hours}H{minutes}M{seconds}S"),
    }
}
