//! The regions and their public holidays, as `data/holidays/generate` writes them.

use std::ops::Range;
use std::str::FromStr;

use chrono::{Days, NaiveDate, Weekday, WeekdaySet};

use super::Whose;
use crate::base::english;
use crate::base::problem::{Problem, refuse};

/// The table's version, and then a line for each region: its code, name, weekend as ISO numbers, last known year, the
/// category that its banks go by or `-`, the first and end byte of its country's block in `DATES`, and a country's zones.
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
pub struct Dates {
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

    /// By its exact code.
    pub fn find(code: &str) -> Option<Self> {
        let is_its = |line: &&str| line.strip_prefix(code).is_some_and(|rest| rest.starts_with('\t'));
        REGIONS.lines().find(is_its).and_then(Self::from_line)
    }

    /// The code to suggest in a zone: that of its country, or of England, where most of those in London's zone live.
    pub fn likely_in(zone: &str) -> &'static str {
        let country = Self::all().find(|region| region.zones.split(' ').any(|own| own == zone));
        country.map_or("US", |country| if country.code == "GB" { "GB-ENG" } else { country.code })
    }

    pub fn none_is_set(zone: &str) -> Problem {
        let code = Self::likely_in(zone);
        refuse("no region is set, so the holidays are not known")
            .hint(format!("add --holidays {code}, or put this in the config file: holidays = \"{code}\""))
            .hint("the regions are listed by: nudj holidays --regions")
    }

    fn from_line(line: &'static str) -> Option<Self> {
        let mut fields = line.split('\t');
        let (code, name) = (fields.next()?, fields.next()?);
        let weekend = fields.next()?.bytes().filter_map(|digit| Weekday::try_from(digit - b'1').ok()).collect();
        let last_year = fields.next()?.parse().ok()?;
        let knows_its_banks = fields.next()? != "-";
        let block = fields.next()?.parse().ok()?..fields.next()?.parse().ok()?;
        Some(Self { code, name, weekend, last_year, knows_its_banks, block, zones: fields.next().unwrap_or_default() })
    }

    pub fn subdivisions(&self) -> impl Iterator<Item = Self> {
        Self::all().filter(|other| other.code.strip_prefix(self.code).is_some_and(|rest| rest.starts_with('-')))
    }

    /// Says so if each of its subdivisions has holidays that it lacks, so that nobody lives by it alone.
    pub fn warning(&self) -> Option<String> {
        let block = self.block();
        let local: Vec<&str> =
            lines(&block).map(|(_, codes, _)| codes).filter(|codes| !has(codes, self.code)).collect();
        let has_more = |part: Self| local.iter().any(|codes| has(codes, part.code));
        let is_too_wide = self.subdivisions().next().is_some() && self.subdivisions().all(has_more);
        let code = self.code;
        is_too_wide.then(|| {
            format!(
                "{code} has only the holidays that all its parts share; for yours, see: nudj holidays --regions {code}"
            )
        })
    }

    pub(super) fn dates(&self, whose: Whose) -> Dates {
        let mut dates = Dates::default();
        let of_banks = format!("{}{BANKS}", self.code);
        for (name, codes, steps) in lines(&self.block()) {
            let is_its = has(codes, self.code) || whose == Whose::Banks && has(codes, &of_banks);
            if !is_its {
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
        rest.split_once('\t').map(|(codes, steps)| (name, codes, steps))
    })
}

fn has(codes: &str, code: &str) -> bool {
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
    let code = unknown.strip_prefix("UK-").map_or(unknown.into(), |part| format!("GB-{part}"));
    let (country, part) = code.split_once('-').map_or((None, &*code), |(country, part)| (Region::find(country), part));
    let candidates: Vec<Region> =
        country.as_ref().map_or_else(|| Region::all().collect(), |it| it.subdivisions().collect());
    let name = english::nearest(part, candidates.iter().map(|region| region.name)).filter(|_| part.len() > 3);
    let named = candidates.into_iter().find(|region| Some(region.name) == name);
    match (Region::find(&code).or(named), country) {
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
