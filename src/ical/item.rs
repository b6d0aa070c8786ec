//! One VEVENT or VTODO, reduced to what a reminder can use.

use std::collections::BTreeMap;

use calcard::icalendar::{
    ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarParameterName as Parameter, ICalendarPeriod,
    ICalendarProperty as Property, ICalendarStatus, ICalendarValue,
};
use chrono::{NaiveDateTime, TimeDelta};

use super::alarm::Alarm;
use super::draft::{NoTimes, weight_of};
use super::frame::{Block, MOST_BLOCK_BYTES, Method};
use super::value::{TimeValue, length_of, text_of};
use super::vtimezone::{ZoneIds, ZoneNeed};
use crate::base::text::fingerprint;
use crate::reminder::Details;
use crate::schedule::Rule;

/// Marks the items of our own exports.
pub(super) const MADE_BY_NUDJ: &str = "X-NUDJ-REMINDER";

/// Also on the items of our own exports. Its value is the store's id, the digest of the texts and the digest of the
/// times, with spaces between.
pub(super) const MARK: &str = "X-NUDJ-EXPORT";

/// Marks an all-day event of Outlook, which writes those from midnight to midnight in some zone and not as dates.
const ALL_DAY_IN_OUTLOOK: &str = "X-MICROSOFT-CDO-ALLDAYEVENT";

const MOST_RULES: usize = 10;
const MOST_ALARMS: usize = 100;

/// The properties that a reminder has no place for and that an import reports. Bookkeeping like DTSTAMP is not
/// reported.
const REPORTED: [Property; 5] =
    [Property::Attendee, Property::Organizer, Property::Attach, Property::Comment, Property::RelatedTo];

/// Where Google and Microsoft put the address of a meeting.
const CONFERENCES: [&str; 2] = ["X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL"];

#[derive(Debug, Default)]
pub(super) struct CalendarItem {
    pub uid: String,
    /// These order its versions: SEQUENCE, LAST-MODIFIED, DTSTAMP, and which file of the import it is in.
    pub sequence: i64,
    pub modified: Option<NaiveDateTime>,
    pub stamped: Option<NaiveDateTime>,
    pub file: usize,
    /// A different item, and not just another version of this one, has the same UID.
    pub has_rivals: bool,
    pub is_from_nudj: bool,
    /// The value of [`MARK`], or nothing.
    pub mark: String,
    pub is_task: bool,
    pub details: Details,
    /// Whether it is completed or cancelled.
    pub ended: Option<NoTimes>,
    pub start: Option<TimeValue>,
    /// DTEND of an event, or DUE of a task.
    pub end: Option<TimeValue>,
    pub duration: Option<TimeDelta>,
    pub rules: Vec<Rule>,
    pub extra: Vec<TimeValue>,
    pub excluded: Vec<TimeValue>,
    /// It has a RECURRENCE-ID, even one that cannot be read.
    pub is_override: bool,
    /// The instance of its series that its RECURRENCE-ID names.
    pub replaces: Option<TimeValue>,
    /// It replaces that instance and all later ones (RANGE=THISANDFUTURE).
    pub replaces_rest: bool,
    pub alarms: Vec<Alarm>,
    /// Why its times cannot be trusted.
    pub fault: Option<String>,
    /// What else of it is not carried over.
    pub losses: Vec<String>,
}

fn plain_time(value: Option<&ICalendarValue>) -> Option<NaiveDateTime> {
    Some(TimeValue::plain(value?.as_partial_date_time()?)?.written())
}

/// The text of a component's first property of this name, or nothing.
fn text(component: &ICalendarComponent, property: Property) -> &str {
    component.property(&property).map_or("", text_of)
}

impl CalendarItem {
    /// Reads a block, of which `components` is the parsed form. The properties that have no place are counted in
    /// `unused`.
    pub(super) fn read(
        block: &Block,
        components: &[ICalendarComponent],
        method: Method,
        zones: &mut ZoneIds,
        unused: &mut BTreeMap<String, usize>,
    ) -> Self {
        let mut item = Self { is_task: block.is("VTODO"), ..Self::default() };
        if method == Method::Cancel {
            item.ended = Some(NoTimes::Cancelled);
        }
        for text in &block.rules {
            item.read_rule(text);
        }
        let unparsed = ICalendarComponent::default();
        let own = components.first().unwrap_or(&unparsed);
        for entry in &own.entries {
            if REPORTED.contains(&entry.name) && !text_of(entry).is_empty() {
                *unused.entry(entry.name.as_str().to_owned()).or_default() += 1;
            }
            item.read_property(entry, zones);
        }
        // A STATUS overrules COMPLETED: a repeating task that is open again may still say when it was last completed.
        if own.has_property(&Property::Completed) && !own.has_property(&Property::Status) {
            item.ended = Some(NoTimes::Completed);
        }
        for inner in components {
            if inner.component_type == ICalendarComponentType::VAlarm
                && item.alarms.len() < MOST_ALARMS
                && let Some(alarm) = Alarm::read(inner)
            {
                item.alarms.push(alarm);
            }
        }
        if text(own, Property::Other(ALL_DAY_IN_OUTLOOK.into())).eq_ignore_ascii_case("TRUE")
            && let Some(TimeValue::Zoned(wall, _) | TimeValue::Floating(wall)) = &item.start
        {
            item.start = Some(TimeValue::Date(wall.date()));
        }
        item.read_texts(own);
        if block.is_too_large {
            item.fault = Some(format!("it is over {} MiB, not counting attachments", MOST_BLOCK_BYTES >> 20));
        }
        if block.has_stray_lines {
            item.losses.push("a line that is not a property".into());
        }
        if item.uid.is_empty() {
            item.uid = item.made_up_uid();
        }
        item
    }

    fn read_rule(&mut self, text: &str) {
        // Some programs write COUNT=-1 or COUNT=0 for "no count".
        let mut parts: Vec<&str> = text.split(';').collect();
        parts.retain(|part| !part.eq_ignore_ascii_case("COUNT=-1") && !part.eq_ignore_ascii_case("COUNT=0"));
        match Rule::from_rrule(&parts.join(";")) {
            Ok(rule) if self.rules.contains(&rule) => {}
            Ok(_) if self.rules.len() == MOST_RULES => self.fault = Some(format!("it has over {MOST_RULES} rules")),
            Ok(rule) => self.rules.push(rule),
            Err(problem) => self.fault = Some(format!("its RRULE cannot be used: {problem}")),
        }
    }

    /// Reads the message, the note, the location and the link.
    fn read_texts(&mut self, own: &ICalendarComponent) {
        self.details.take_texts(text(own, Property::Summary), text(own, Property::Description), &mut self.losses);
        let url = text(own, Property::Url);
        let location = text(own, Property::Location);
        // These may hold the link, in order of preference.
        let mut links = vec![url];
        links.extend(own.properties(&Property::Conference).map(text_of));
        links.push(location);
        for name in CONFERENCES {
            links.push(text(own, Property::Other(name.into())));
        }
        self.details.take_place(location, &links, &mut self.losses);
        if self.details.url.is_none() && !url.is_empty() {
            self.losses.push("its URL, which is no web address".into());
        }
    }

    /// A UID for an item that has none. It is the same each time that the item is imported.
    fn made_up_uid(&self) -> String {
        let seconds = |time: Option<&TimeValue>| time.map_or(0, |time| time.written().and_utc().timestamp());
        let start = seconds(self.start.as_ref());
        let end = seconds(self.end.as_ref());
        fingerprint(format!("{} {start} {end}", self.details.message).as_bytes())
    }

    /// How long an event lasts by the clock.
    pub(super) fn length(&self) -> TimeDelta {
        let length = match (&self.start, &self.end) {
            (Some(TimeValue::Zoned(start, zone)), Some(end)) => end.wall_in(zone) - *start,
            (Some(start), Some(end)) => end.written() - start.written(),
            _ => self.duration.unwrap_or_default(),
        };
        length.max(if self.is_all_day() { TimeDelta::days(1) } else { TimeDelta::zero() })
    }

    pub(super) fn is_all_day(&self) -> bool {
        let due = if self.is_task { self.end.as_ref().or(self.start.as_ref()) } else { self.start.as_ref() };
        matches!(due, Some(TimeValue::Date(_)))
    }

    fn read_property(&mut self, entry: &ICalendarEntry, zones: &mut ZoneIds) {
        let first = entry.values.first();
        match &entry.name {
            Property::Uid => self.uid = text_of(entry).to_owned(),
            Property::Sequence => self.sequence = first.and_then(ICalendarValue::as_integer).unwrap_or(0),
            Property::LastModified => self.modified = plain_time(first),
            Property::Dtstamp => self.stamped = plain_time(first),
            Property::Priority => self.details.urgent = first.and_then(ICalendarValue::as_integer) == Some(1),
            Property::Categories => {
                self.details.take_tags(entry.values.iter().filter_map(ICalendarValue::as_text), &mut self.losses);
                self.losses.dedup();
            }
            Property::Dtstart => self.start = self.read_times(entry, zones).pop(),
            Property::Due if self.is_task => self.end = self.read_times(entry, zones).pop(),
            // An event's end only places alarms, so a fault in it does not matter.
            Property::Dtend if !self.is_task => self.end = Self::default().read_times(entry, zones).pop(),
            Property::Duration => {
                self.duration = match first {
                    Some(ICalendarValue::Duration(duration)) => length_of(duration),
                    _ => None,
                };
            }
            Property::Rdate => {
                let times = self.read_times(entry, zones);
                self.extra.extend(times);
            }
            Property::Exdate => {
                let times = self.read_times(entry, zones);
                self.excluded.extend(times);
            }
            Property::RecurrenceId => {
                self.is_override = true;
                self.replaces = self.read_times(entry, zones).pop();
                self.replaces_rest = entry.has_parameter(&Parameter::Range);
            }
            Property::Exrule => self.fault = Some("it has an EXRULE, which RFC 5545 withdrew".into()),
            Property::Status => match first {
                Some(ICalendarValue::Status(ICalendarStatus::Cancelled)) => self.ended = Some(NoTimes::Cancelled),
                Some(ICalendarValue::Status(ICalendarStatus::Completed)) => self.ended = Some(NoTimes::Completed),
                _ => {}
            },
            Property::Other(name) if name.eq_ignore_ascii_case(MADE_BY_NUDJ) => self.is_from_nudj = true,
            Property::Other(name) if name.eq_ignore_ascii_case(MARK) => self.mark = text_of(entry).to_owned(),
            _ => {}
        }
    }

    /// About how much memory it takes.
    pub(super) fn weight(&self) -> usize {
        let dates = self.extra.len() + self.excluded.len() + self.alarms.len() * 2;
        // Each rule makes a reminder of its own.
        (weight_of(&self.details, dates) + self.uid.len()) * self.rules.len().max(1)
    }

    /// The dates and times of a property. One that cannot be read becomes the item's fault.
    fn read_times(&mut self, entry: &ICalendarEntry, zones: &mut ZoneIds) -> Vec<TimeValue> {
        let zone_id = entry.parameter(&Parameter::Tzid).and_then(|id| id.as_text()).unwrap_or_default();
        let starts_a_rule = !self.rules.is_empty() && matches!(entry.name, Property::Dtstart | Property::Due);
        let need = if starts_a_rule { ZoneNeed::Rules } else { ZoneNeed::OneOffset };
        let mut times = Vec::new();
        for value in &entry.values {
            let written = match value {
                _ if value.as_text().is_some_and(|text| text.trim().is_empty()) => continue,
                ICalendarValue::PartialDateTime(value) => TimeValue::plain(value),
                ICalendarValue::Period(
                    ICalendarPeriod::Range { start, .. } | ICalendarPeriod::Duration { start, .. },
                ) => TimeValue::plain(start),
                _ => None,
            };
            let time = match written {
                Some(TimeValue::Floating(wall)) if !zone_id.is_empty() => zones.time_in(zone_id, wall, need),
                Some(time) => Ok(time),
                None => Err(format!("its {} is not a date or time", entry.name.as_str())),
            };
            match time {
                Ok(time) => times.push(time),
                Err(fault) => self.fault = Some(fault),
            }
        }
        times
    }
}
