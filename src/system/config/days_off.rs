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
    phrase::read_days_off(&text.replace("..", " to ")).map(DayOff::Dates)
}
