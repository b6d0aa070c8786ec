//! The regions and their public holidays, as `data/holidays/generate` writes them.

use std::ops::Range;
use std::str::FromStr;

use chrono::{Days, NaiveDate, Weekday, WeekdaySet};

use super::Whose;
use crate::base::english;
use crate::base::problem::{Problem, refuse};

/// The table's version, and then a line for each region: its code, name, weekend as ISO numbers, last known year, the
/// category that its banks go by or `-`, the first and end byte of its country's block in `DATES`, and a country's
/// zones.
const REGIONS: &str = include_str!("../../data/holidays/regions.tsv");

/// Compressed blocks. Each line is a holiday's name, the regions that have it, and the days from each date to the next.
const DATES: &[u8] = include_bytes!("../../data/holidays/dates.bin");

const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2025, 1, 1).unwrap();

/// Stands in the place of a name, for a weekend day that is worked.
const WORKED: &str = "+";

/// Follows a region's code on the days that close its banks and are not among its public holidays.
const BANKS: &str = ":banks";

/// A country, or one of its subdivisions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Like `GB-ENG`.
    pub code: &'static str,
    pub name: &'static str,
    pub weekend: WeekdaySet,
    /// The last year whose holidays are known.
    pub last_year: i32,
    /// Whether the table has the days on which its banks close.
    pub knows_its_banks: bool,
    block: Range<usize>,
    zones: &'static str,
}

#[derive(Default)]
pub(super) struct RegionDates {
    pub holidays: Vec<(NaiveDate, String)>,
    /// The weekend days that are worked, in exchange for a bridge day.
    pub worked: Vec<NaiveDate>,
}

/// Like `holidays 0.111 688ab2d59a735713`. It changes whenever a date does.
pub fn version() -> &'static str {
    REGIONS.lines().next().unwrap_or_default()
}

impl Region {
    pub const FIRST_YEAR: i32 = 2025;

    pub fn all() -> impl Iterator<Item = Self> {
        REGIONS.lines().skip(1).filter_map(Self::from_line)
    }

    /// The region with exactly this code.
    pub fn find(code: &str) -> Option<Self> {
        let line = REGIONS.lines().find(|line| line.strip_prefix(code).is_some_and(|rest| rest.starts_with('\t')))?;
        Self::from_line(line)
    }

    /// The code to suggest in a zone: that of its country, or of England, where most of those in London's zone live.
    pub fn likely_in(zone: &str) -> &'static str {
        let country = Self::all().find(|region| region.zones.split(' ').any(|own| own == zone));
        match country {
            Some(Self { code: "GB", .. }) => "GB-ENG",
            Some(country) => country.code,
            None => "US",
        }
    }

    /// The refusal of something that needs holidays when the user has chosen no region.
    pub fn none_is_set(zone: &str) -> Problem {
        let code = Self::likely_in(zone);
        refuse("no region is set, so the holidays are not known")
            .hint(format!("add --holidays {code}, or put this in the config file: holidays = \"{code}\""))
            .hint("the regions are listed by: nudj holidays --regions")
    }

    fn from_line(line: &'static str) -> Option<Self> {
        let mut fields = line.split('\t');
        let code = fields.next()?;
        let name = fields.next()?;
        let weekend = fields.next()?.bytes().filter_map(|digit| Weekday::try_from(digit - b'1').ok()).collect();
        let last_year = fields.next()?.parse().ok()?;
        let knows_its_banks = fields.next()? != "-";
        let block = fields.next()?.parse().ok()?..fields.next()?.parse().ok()?;
        Some(Self { code, name, weekend, last_year, knows_its_banks, block, zones: fields.next().unwrap_or_default() })
    }

    pub fn subdivisions(&self) -> impl Iterator<Item = Self> {
        Self::all().filter(|other| other.code.strip_prefix(self.code).is_some_and(|rest| rest.starts_with('-')))
    }

    /// A warning, if each of its subdivisions has holidays that the region itself lacks. The region's own list is then
    /// incomplete for everyone who lives there.
    pub fn warning(&self) -> Option<String> {
        let block = self.block();
        let mut local_holidays = Vec::new();
        for (_, codes, _) in lines(&block) {
            if !lists_code(codes, self.code) {
                local_holidays.push(codes);
            }
        }
        let parts: Vec<Self> = self.subdivisions().collect();
        let has_more = |part: &Self| local_holidays.iter().any(|codes| lists_code(codes, part.code));
        if parts.is_empty() || !parts.iter().all(has_more) {
            return None;
        }
        let code = self.code;
        Some(format!(
            "{code} has only the holidays that all its parts share; for yours, see: nudj holidays --regions {code}"
        ))
    }

    pub(super) fn dates(&self, whose: Whose) -> RegionDates {
        let mut dates = RegionDates::default();
        let of_banks = format!("{}{BANKS}", self.code);
        for (name, codes, steps) in lines(&self.block()) {
            let applies = lists_code(codes, self.code) || whose == Whose::Banks && lists_code(codes, &of_banks);
            if !applies {
                continue;
            }
            let mut day = FIRST_DAY;
            for step in steps.split(' ').filter_map(|step| step.parse().ok()) {
                day = day + Days::new(step);
                if name == WORKED { dates.worked.push(day) } else { dates.holidays.push((day, name.to_owned())) }
            }
        }
        dates
    }

    fn block(&self) -> String {
        let bytes = miniz_oxide::inflate::decompress_to_vec_zlib(&DATES[self.block.clone()]);
        String::from_utf8(bytes.expect("the built-in table is whole")).expect("the built-in table is UTF-8")
    }
}

/// The name, the codes and the steps of each line of a block.
fn lines(block: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    block.lines().filter_map(|line| {
        let (name, rest) = line.split_once('\t')?;
        let (codes, steps) = rest.split_once('\t')?;
        Some((name, codes, steps))
    })
}

fn lists_code(codes: &str, code: &str) -> bool {
    codes.split(' ').any(|each| each == code)
}

impl FromStr for Region {
    type Err = Problem;

    /// Takes a code in any letter case, and with an underscore.
    fn from_str(text: &str) -> Result<Self, Problem> {
        let code = text.trim().to_uppercase().replace('_', "-");
        Self::find(&code).ok_or_else(|| refuse(format!("unknown region \"{text}\"")).hint(hint_for(&code)))
    }
}

fn hint_for(unknown: &str) -> String {
    if unknown == "UK" {
        return "use GB-ENG, GB-NIR, GB-SCT or GB-WLS".into();
    }
    let code = match unknown.strip_prefix("UK-") {
        Some(part) => format!("GB-{part}"),
        None => unknown.to_owned(),
    };
    let (country, part) = match code.split_once('-') {
        Some((country, part)) => (Region::find(country), part),
        None => (None, code.as_str()),
    };
    let meant = Region::find(&code).or_else(|| named_like(part, country.as_ref()));
    match (meant, country) {
        (Some(meant), _) => format!("did you mean {}? That is {}", meant.code, meant.name),
        (None, Some(country)) if country.subdivisions().next().is_none() => format!("use {}", country.code),
        (None, Some(country)) => {
            format!("those of {} are listed by: nudj holidays --regions {}", country.name, country.code)
        }
        (None, None) => {
            "use a country's ISO 3166 code, like US or DE-BY; they are listed by: nudj holidays --regions".into()
        }
    }
}

/// The region whose name is nearest to a word, among the subdivisions of a country or else among all.
fn named_like(word: &str, country: Option<&Region>) -> Option<Region> {
    // So short a word was meant as a code.
    if word.len() <= 3 {
        return None;
    }
    let candidates: Vec<Region> = match country {
        Some(country) => country.subdivisions().collect(),
        None => Region::all().collect(),
    };
    let name = english::nearest(word, candidates.iter().map(|region| region.name))?;
    candidates.into_iter().find(|region| region.name == name)
}
