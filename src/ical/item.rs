//! One VEVENT or VTODO, reduced to what a reminder can use.

use std::collections::BTreeMap;

use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarParameterName as Parameter, ICalendarPeriod,
    ICalendarProperty as Property, ICalendarStatus, ICalendarValue,
};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::alarm::Alarm;
use super::draft::{NoTimes, weight_of};
use super::frame::{Block, MOST_BLOCK_BYTES};
use super::mark::MARK;
use super::vtimezone::ZoneIds;
use crate::base::text::fingerprint;
use crate::reminder::Details;
use crate::schedule::{Rule, in_range};
use crate::zone::{Instant, Zone};

/// Marks the items of our own exports.
pub const MADE_BY_NUDJ: &str = "X-NUDJ-REMINDER";

/// Outlook writes such an event from midnight to midnight in some zone.
const ALL_DAY_IN_OUTLOOK: &str = "X-MICROSOFT-CDO-ALLDAYEVENT";

const MOST_RULES: usize = 10;
const MOST_ALARMS: usize = 100;

/// What people put in a calendar that a reminder has no place for. Bookkeeping like DTSTAMP is not worth a mention.
const REPORTED: [Property; 5] =
    [Property::Attendee, Property::Organizer, Property::Attach, Property::Comment, Property::RelatedTo];

/// Where Google and Microsoft put the address of a meeting.
const CONFERENCES: [&str; 2] = ["X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL"];

/// A DATE or DATE-TIME value.
#[derive(Clone, Debug)]
pub enum Stamp {
    Date(NaiveDate),
    Floating(NaiveDateTime),
    Utc(Instant),
    Zoned(NaiveDateTime, Zone),
}

#[derive(Debug, Default)]
pub struct Item {
    pub uid: String,
    /// These order its versions: SEQUENCE, LAST-MODIFIED, DTSTAMP, and which file of the import it is in.
    pub sequence: i64,
    pub modified: Option<NaiveDateTime>,
    pub stamped: Option<NaiveDateTime>,
    pub file: usize,
    /// Another item has its UID, and is no version of it.
    pub has_rivals: bool,
    pub is_from_nudj: bool,
    pub mark: String,
    pub is_task: bool,
    pub details: Details,
    pub ended: Option<NoTimes>,
    pub start: Option<Stamp>,
    /// DTEND of an event, or DUE of a task.
    pub end: Option<Stamp>,
    pub duration: Option<TimeDelta>,
    pub rules: Vec<Rule>,
    pub extra: Vec<Stamp>,
    pub excluded: Vec<Stamp>,
    /// It has a RECURRENCE-ID, even one that cannot be read.
    pub is_override: bool,
    pub replaces: Option<Stamp>,
    /// It replaces that instance and all later ones (RANGE=THISANDFUTURE).
    pub replaces_rest: bool,
    pub alarms: Vec<Alarm>,
    /// Why its times cannot be trusted.
    pub fault: Option<String>,
    /// What else of it is not carried over.
    pub losses: Vec<String>,
}

impl Stamp {
    /// The date and time as written. A date is its midnight.
    pub fn written(&self) -> NaiveDateTime {
        match self {
            Self::Date(date) => (*date).into(),
            Self::Floating(wall) | Self::Zoned(wall, _) => *wall,
            Self::Utc(at) => at.naive_utc(),
        }
    }

    /// What a clock in `zone` reads then. Dates and floating times are the same everywhere.
    pub fn wall_in(&self, zone: &Zone) -> NaiveDateTime {
        match self {
            Self::Utc(at) => zone.wall(*at),
            Self::Zoned(wall, own) if !own.same_rules(zone) => zone.wall(own.instant(*wall)),
            _ => self.written(),
        }
    }

    /// A value with no TZID applied.
    pub fn plain(value: &PartialDateTime) -> Option<Self> {
        let date =
            NaiveDate::from_ymd_opt(value.year?.into(), value.month?.into(), value.day?.into()).filter(in_range)?;
        let Some(hour) = value.hour else { return Some(Self::Date(date)) };
        let wall = date.and_hms_opt(hour.into(), value.minute?.into(), value.second.unwrap_or(0).min(59).into())?;
        Some(
            offset_of(value)
                .map_or(Self::Floating(wall), |east| Self::Utc(wall.and_utc() - TimeDelta::seconds(east.into()))),
        )
    }
}

/// Seconds east of UTC.
pub fn offset_of(value: &PartialDateTime) -> Option<i32> {
    let seconds = i32::from(value.tz_hour?) * 3600 + i32::from(value.tz_minute.unwrap_or(0)) * 60;
    Some(if value.tz_minus { -seconds } else { seconds })
}

fn plain_time(value: Option<&ICalendarValue>) -> Option<NaiveDateTime> {
    Some(Stamp::plain(value?.as_partial_date_time()?)?.written())
}

pub fn text_of(entry: &ICalendarEntry) -> &str {
    entry.values.first().and_then(ICalendarValue::as_text).unwrap_or_default().trim()
}

impl Item {
    pub fn read(
        block: &Block,
        components: &[ICalendarComponent],
        is_cancelled: bool,
        zones: &mut ZoneIds,
        unused: &mut BTreeMap<String, usize>,
    ) -> Self {
        let mut item =
            Self { is_task: block.is("VTODO"), ended: is_cancelled.then_some(NoTimes::Cancelled), ..Self::default() };
        for text in &block.rules {
            // Some programs write COUNT=-1 or COUNT=0 for "no count".
            let parts: Vec<&str> = text
                .split(';')
                .filter(|part| !matches!(part.to_ascii_uppercase().as_str(), "COUNT=-1" | "COUNT=0"))
                .collect();
            match Rule::from_rrule(&parts.join(";")) {
                Ok(rule) if item.rules.contains(&rule) => {}
                Ok(_) if item.rules.len() == MOST_RULES => item.fault = Some(format!("it has over {MOST_RULES} rules")),
                Ok(rule) => item.rules.push(rule),
                Err(problem) => item.fault = Some(format!("its RRULE cannot be used: {problem}")),
            }
        }
        for entry in components.iter().take(1).flat_map(|own| &own.entries) {
            if REPORTED.contains(&entry.name) && !text_of(entry).is_empty() {
                *unused.entry(entry.name.as_str().to_owned()).or_default() += 1;
            }
            item.take(entry, zones);
        }
        // With a STATUS, that decides: a repeating task that is open again may still say when it was last completed.
        let has = |property: Property| components.first().is_some_and(|own| own.has_property(&property));
        if has(Property::Completed) && !has(Property::Status) {
            item.ended = Some(NoTimes::Completed);
        }
        let alarms = components.iter().filter(|inner| inner.component_type == ICalendarComponentType::VAlarm);
        item.alarms = alarms.filter_map(Alarm::read).take(MOST_ALARMS).collect();
        let text = |property| components.first().and_then(|own| own.property(&property)).map_or("", text_of);
        let is_all_day = text(Property::Other(ALL_DAY_IN_OUTLOOK.into())).eq_ignore_ascii_case("TRUE");
        if let Some(Stamp::Zoned(wall, _) | Stamp::Floating(wall)) = item.start.as_ref().filter(|_| is_all_day) {
            item.start = Some(Stamp::Date(wall.date()));
        }
        item.details.take_texts(text(Property::Summary), text(Property::Description), &mut item.losses);
        let mut links = vec![text(Property::Url)];
        let entries = components.iter().take(1).flat_map(|own| &own.entries);
        links.extend(entries.filter(|entry| entry.name == Property::Conference).map(text_of));
        links.push(text(Property::Location));
        links.extend(CONFERENCES.map(|name| text(Property::Other(name.into()))));
        item.details.take_place(text(Property::Location), &links, &mut item.losses);
        if item.details.url.is_none() && !links[0].is_empty() {
            item.losses.push("its URL, which is no web address".into());
        }
        if block.is_too_large {
            item.fault = Some(format!("it is over {} MiB, not counting attachments", MOST_BLOCK_BYTES >> 20));
        }
        if block.has_stray_lines {
            item.losses.push("a line that is not a property".into());
        }
        if item.uid.is_empty() {
            let times = [&item.start, &item.end]
                .map(|stamp| stamp.as_ref().map(|stamp| stamp.written().and_utc().timestamp()).unwrap_or(0));
            item.uid = fingerprint(format!("{} {} {}", item.details.message, times[0], times[1]).as_bytes());
        }
        item
    }

    /// How long an event lasts by the clock.
    pub fn length(&self) -> TimeDelta {
        let length = match (&self.start, &self.end) {
            (Some(Stamp::Zoned(start, zone)), Some(end)) => end.wall_in(zone) - *start,
            (Some(start), Some(end)) => end.written() - start.written(),
            _ => self.duration.unwrap_or_default(),
        };
        length.max(if self.is_all_day() { TimeDelta::days(1) } else { TimeDelta::zero() })
    }

    pub fn is_all_day(&self) -> bool {
        let due = if self.is_task { self.end.as_ref().or(self.start.as_ref()) } else { self.start.as_ref() };
        matches!(due, Some(Stamp::Date(_)))
    }

    fn take(&mut self, entry: &ICalendarEntry, zones: &mut ZoneIds) {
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
            Property::Dtstart => self.start = self.stamps(entry, zones).pop(),
            Property::Due if self.is_task => self.end = self.stamps(entry, zones).pop(),
            // An event's end only places alarms, so a fault in it does not matter.
            Property::Dtend if !self.is_task => self.end = Self::default().stamps(entry, zones).pop(),
            Property::Duration => {
                self.duration = first.and_then(|value| {
                    if let ICalendarValue::Duration(length) = value { super::alarm::delta(length) } else { None }
                });
            }
            Property::Rdate => {
                let stamps = self.stamps(entry, zones);
                self.extra.extend(stamps);
            }
            Property::Exdate => {
                let stamps = self.stamps(entry, zones);
                self.excluded.extend(stamps);
            }
            Property::RecurrenceId => {
                self.is_override = true;
                self.replaces = self.stamps(entry, zones).pop();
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
    pub fn weight(&self) -> usize {
        let dates = self.extra.len() + self.excluded.len() + self.alarms.len() * 2;
        // Each rule makes a reminder of its own.
        (weight_of(&self.details, dates) + self.uid.len()) * self.rules.len().max(1)
    }

    fn stamps(&mut self, entry: &ICalendarEntry, zones: &mut ZoneIds) -> Vec<Stamp> {
        let zone_id = entry.parameter(&Parameter::Tzid).and_then(|id| id.as_text()).filter(|id| !id.is_empty());
        let repeats = !self.rules.is_empty() && matches!(entry.name, Property::Dtstart | Property::Due);
        let mut read = |value: &ICalendarValue| {
            let written = match value {
                ICalendarValue::PartialDateTime(value) => Some(&**value),
                ICalendarValue::Period(
                    ICalendarPeriod::Range { start, .. } | ICalendarPeriod::Duration { start, .. },
                ) => Some(start),
                _ => None,
            };
            match (written.and_then(Stamp::plain), zone_id) {
                (Some(Stamp::Floating(wall)), Some(id)) => zones.stamp(id, wall, repeats),
                (stamp, _) => stamp.ok_or_else(|| format!("its {} is not a date or time", entry.name.as_str())),
            }
        };
        let given = entry.values.iter().filter(|value| value.as_text().is_none_or(|text| !text.trim().is_empty()));
        given.filter_map(|value| read(value).map_err(|fault| self.fault = Some(fault)).ok()).collect()
    }
}
