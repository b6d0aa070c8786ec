//! The config file's `holidays` and `days_off`.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer, de};

use crate::holidays::Region;
use crate::phrase;

#[derive(Clone, Debug)]
pub enum DayOff {
    Dates(Vec<NaiveDate>),
    /// An iCalendar file.
    File(PathBuf),
}

const WANTED: &str = "days_off is a list of dates and .ics files, like [\"2027-12-24\", \"2027-08-02 to 2027-08-13\", \"31 Dec\", \"work.ics\"]";

/// One entry of `days_off`, or a list of them, as the file has it.
#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenDaysOff {
    Text(String),
    Bare(toml::value::Datetime),
    List(Vec<WrittenDaysOff>),
}

pub(super) fn region<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Region>, D::Error> {
    let Ok(text) = String::deserialize(deserializer) else {
        return Err(de::Error::custom("holidays must be one region in quotes, like \"US\" or \"GB-ENG\""));
    };
    match text.parse::<Region>() {
        Ok(region) => Ok(Some(region)),
        Err(problem) => Err(de::Error::custom(format!("{problem}; {}", problem.hints.join("; ")))),
    }
}

/// Takes one entry or a list, and TOML's own unquoted dates.
pub(super) fn entries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<DayOff>, D::Error> {
    let all = match WrittenDaysOff::deserialize(deserializer) {
        Ok(WrittenDaysOff::List(all)) => all,
        Ok(one) => vec![one],
        Err(_) => return Err(de::Error::custom(WANTED)),
    };
    let mut entries = Vec::new();
    for written in all {
        let text = match written {
            WrittenDaysOff::Text(text) => text,
            WrittenDaysOff::Bare(date) => date.to_string(),
            WrittenDaysOff::List(_) => return Err(de::Error::custom(WANTED)),
        };
        match entry(text.trim()) {
            Some(entry) => entries.push(entry),
            None => return Err(de::Error::custom(format!("\"{text}\" is not a day off; {WANTED}"))),
        }
    }
    Ok(entries)
}

fn entry(text: &str) -> Option<DayOff> {
    let is_a_file_name = text.to_lowercase().ends_with(".ics") && !text.contains("://");
    if is_a_file_name || text.starts_with(['/', '~', '.']) {
        return Some(DayOff::File(text.into()));
    }
    phrase::read_days_off(&text.replace("..", " to ")).map(DayOff::Dates)
}
