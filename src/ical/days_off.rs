//! The days that a calendar's events cover, as days off.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{Budget, Calendars, Nature, NoTimes, is_calendar};
use crate::base::problem::{Problem, refuse};
use crate::base::text::{one_line, shorten};
use crate::holidays::{DaysOff, OWN_YEARS};
use crate::schedule::{Moment, Setting};

/// The most days that one file can give, counting each time that an event repeats.
const MOST_DAYS: usize = 20_000;

/// An event takes a day off if it covers these hours of it.
const WORK_BEGINS: TimeDelta = TimeDelta::hours(9);
const WORK_ENDS: TimeDelta = TimeDelta::hours(17);

/// Reads a calendar file as days off, each with the name of the first event that covers it.
pub fn days_off(bytes: Vec<u8>, setting: &Setting) -> Result<DaysOff, Problem> {
    let mut calendars = Calendars::new(setting);
    if !is_calendar(bytes.trim_ascii_start()) {
        return Err(refuse("it is not an iCalendar file, which starts with BEGIN:VCALENDAR"));
    }
    calendars.read(bytes, &mut Budget::default(), |_| {})?;
    let mut days = DaysOff::new();
    let mut counted = 0;
    let since = NaiveDate::from_ymd_opt(OWN_YEARS.start() - 1, 1, 1).unwrap_or_default();
    for event in calendars.into_events().0 {
        if event.drafts.iter().any(|draft| matches!(draft.timing, Err(NoTimes::Unreadable))) {
            return Err(refuse(event.problems.join("; ")));
        }
        for draft in &event.drafts {
            let (Nature::Event { length }, Ok((schedule, zone))) = (draft.nature, &draft.timing) else { continue };
            if length < WORK_ENDS - WORK_BEGINS {
                continue;
            }
            let name = shorten(&one_line(&draft.details.message), 80).into_owned();
            for occurrence in schedule.after(zone.start_of(since), zone) {
                let mut start = occurrence.moment.wall(zone);
                if draft.is_all_day {
                    start = start.date().into();
                } else if zone.name() == "UTC" || matches!(occurrence.moment, Moment::Instant(_)) {
                    start = on_the_users_clock(occurrence.at.naive_utc(), length, setting);
                }
                counted += length.num_days().max(1) as usize;
                if start.year() > *OWN_YEARS.end() {
                    break;
                }
                if counted > MOST_DAYS {
                    return Err(refuse(format!("it has more than {MOST_DAYS} days")));
                }
                for day in covered(start, length) {
                    days.entry(day).or_insert_with(|| name.clone());
                }
            }
        }
    }
    Ok(days)
}

/// The start of an event in UTC, as the user's clock shows it. Some programs write an all-day event as one from
/// midnight to midnight in UTC, wherever the user is, so such an event keeps its date.
fn on_the_users_clock(utc: NaiveDateTime, length: TimeDelta, setting: &Setting) -> NaiveDateTime {
    let is_all_day = utc.time() == NaiveTime::MIN && length >= TimeDelta::days(1) - TimeDelta::minutes(1);
    if is_all_day { utc } else { setting.zone.wall(utc.and_utc()) }
}

/// The days whose working hours an event covers.
fn covered(start: NaiveDateTime, length: TimeDelta) -> Vec<NaiveDate> {
    let mut days = Vec::new();
    for day in start.date().iter_days() {
        let midnight = NaiveDateTime::from(day);
        if midnight + WORK_ENDS - start > length {
            break;
        }
        if start <= midnight + WORK_BEGINS {
            days.push(day);
        }
    }
    days
}
