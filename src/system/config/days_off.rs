//! The config file's `holidays` and `days_off`.

use std::path::PathBuf;

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Deserializer, de};

use crate::holidays::{OWN_YEARS, Region};

#[derive(Clone, Debug)]
pub enum DayOff {
    Dates(Vec<NaiveDate>),
    /// An iCalendar file.
    File(PathBuf),
}

const WANTED: &str = "days_off is a list of dates and .ics files, like [\"2027-12-24\", \"2027-08-02 to 2027-08-13\", \"31 Dec\", \"work.ics\"]";

pub fn region<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Region>, D::Error> {
    let wanted = |_| de::Error::custom("holidays must be one region in quotes, like \"US\" or \"GB-ENG\"");
    let region = String::deserialize(deserializer).map_err(wanted)?.parse::<Region>();
    region.map(Some).map_err(|problem| de::Error::custom(format!("{problem}; {}", problem.hints.join("; "))))
}

/// Takes one entry or a list, and TOML's own unquoted dates.
pub fn entries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<DayOff>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Bare(toml::value::Datetime),
        List(Vec<Written>),
    }
    let all = match Written::deserialize(deserializer).map_err(|_| de::Error::custom(WANTED))? {
        Written::List(all) => all,
        one => vec![one],
    };
    let read = |written: Written| {
        let text = match written {
            Written::Text(text) => text,
            Written::Bare(date) => date.to_string(),
            Written::List(_) => return Err(de::Error::custom(WANTED)),
        };
        entry(text.trim()).ok_or_else(|| de::Error::custom(format!("\"{text}\" is not a day off; {WANTED}")))
    };
    all.into_iter().map(read).collect()
}

fn entry(text: &str) -> Option<DayOff> {
    let lower_case = text.to_lowercase();
    if lower_case.ends_with(".ics") && !text.contains("://") || text.starts_with(['/', '~', '.']) {
        return Some(DayOff::File(text.into()));
    }
    let (first, last) =
        [" to ", " - ", "..", "–"].iter().find_map(|link| lower_case.split_once(link)).unwrap_or((text, text));
    let days = |first: NaiveDate, last: NaiveDate| first.iter_days().take_while(move |day| *day <= last);
    if let (Some(first), Some(last)) = (date(first), date(last)) {
        let is_sound = first <= last && OWN_YEARS.contains(&last.year()) && last.year() - first.year() <= 1;
        return is_sound.then(|| DayOff::Dates(days(first, last).collect()));
    }
    // Without a year it is of every year.
    let in_year = |text: &str, year: i32| date(&format!("{} {year}", text.trim()));
    let runs_over = in_year(last, 2028)? < in_year(first, 2028)?;
    let each_year =
        OWN_YEARS.filter_map(|year| Some(days(in_year(first, year)?, in_year(last, year + i32::from(runs_over))?)));
    Some(DayOff::Dates(each_year.flatten().collect()))
}

fn date(text: &str) -> Option<NaiveDate> {
    let read = |format| NaiveDate::parse_from_str(text.trim(), format).ok().filter(|date| date.year() > 1000);
    ["%Y-%m-%d", "%d %B %Y", "%B %d %Y", "%B %d, %Y"].into_iter().find_map(read)
}
