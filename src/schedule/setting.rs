//! The present time, the zone and the user's defaults, which are needed to read a phrase or a calendar item.

use chrono::NaiveTime;
use serde::Deserialize;

use super::{DstGap, ShortMonth, time_at};
use crate::base::english::ClockFormat;
use crate::base::problem::Problem;
use crate::holidays::{Workdays, WorkdaysKey};
use crate::zone::{Instant, Zone};

/// How `03/04` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy", alias = "DMY", alias = "day-first")]
    DayFirst,
    #[serde(rename = "mdy", alias = "MDY", alias = "month-first")]
    MonthFirst,
}

/// The values that apply where a phrase gives none.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    pub time: NaiveTime,
    pub date_order: Option<DateOrder>,
    pub clock_format: ClockFormat,
    pub dst_gap: DstGap,
    pub short_month: ShortMonth,
}

impl Default for Defaults {
    fn default() -> Self {
        Self {
            time: time_at(9 * 3600),
            date_order: None,
            clock_format: ClockFormat::default(),
            dst_gap: DstGap::default(),
            short_month: ShortMonth::default(),
        }
    }
}

/// Finds a zone by its stored name.
pub type LoadZone = std::rc::Rc<dyn Fn(&str) -> Result<Zone, Problem>>;

/// Finds the days of a region, or of none, with the user's own days off.
pub type LoadWorkdays = std::rc::Rc<dyn Fn(&WorkdaysKey) -> Result<Workdays, Problem>>;

/// All that reading a phrase or a calendar item depends on, besides its text.
#[derive(Clone)]
pub struct Setting {
    pub now: Instant,
    /// The zone of a phrase that names none.
    pub zone: Zone,
    /// Whether that zone is pinned, as opposed to being the machine's.
    pub pinned: bool,
    pub defaults: Defaults,
    pub load_zone: LoadZone,
    /// The code of the region of a phrase that names none.
    pub region: Option<String>,
    pub load_workdays: LoadWorkdays,
}

impl Setting {
    /// A setting that is the same at any time and on any machine, for reading the phrases in the config file.
    pub fn neutral() -> Self {
        Self {
            now: Instant::UNIX_EPOCH,
            zone: Zone::default(),
            pinned: false,
            defaults: Defaults::default(),
            load_zone: std::rc::Rc::new(|_| Ok(Zone::default())),
            region: None,
            load_workdays: std::rc::Rc::new(|_| Ok(Workdays::default())),
        }
    }
}
