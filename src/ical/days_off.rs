//! A calendar's all-day events as days off.

use chrono::{Datelike, NaiveDate};

use super::{Budget, Calendars, Ended, Nature, is_calendar};
use crate::base::problem::{Problem, refuse};
use crate::base::text::{one_line, shorten, without_bom};
use crate::holidays::{DaysOff, OWN_YEARS};
use crate::schedule::Setting;

/// The most days that one file can give, counting each time that an event repeats.
const MOST_DAYS: usize = 20_000;

/// Events with a time of day are passed over.
pub fn days_off(bytes: Vec<u8>, setting: &Setting) -> Result<DaysOff, Problem> {
    let mut calendars = Calendars::new(setting);
    if !is_calendar(without_bom(&bytes).trim_ascii_start()) {
        return Err(refuse("it is not an iCalendar file, which starts with BEGIN:VCALENDAR"));
    }
    calendars.read(bytes, &mut Budget::default(), |_| {})?;
    let (mut days, mut counted) = (DaysOff::new(), 0);
    let since = NaiveDate::from_ymd_opt(OWN_YEARS.start() - 1, 1, 1).unwrap_or_default();
    for event in calendars.into_events().0 {
        if event.drafts.iter().any(|draft| matches!(draft.timing, Err(Ended::Unreadable))) {
            return Err(refuse(event.problems.join("; ")));
        }
        for draft in &event.drafts {
            let (Nature::Event { whole_days: length @ 1.. }, Ok((schedule, zone))) = (draft.nature, &draft.timing)
            else {
                continue;
            };
            let name = shorten(&one_line(&draft.details.message), 80).into_owned();
            let firsts = schedule.after(zone.start_of(since), zone).map(|each| each.moment.wall(zone).date());
            let firsts = firsts.take_while(|first| first.year() <= *OWN_YEARS.end());
            for day in firsts.flat_map(|first| first.iter_days().take(length)) {
                counted += 1;
                if counted > MOST_DAYS {
                    return Err(refuse(format!("it has more than {MOST_DAYS} days")));
                }
                days.entry(day).or_insert_with(|| name.clone());
            }
        }
    }
    Ok(days)
}
