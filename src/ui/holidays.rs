//! Days off, and the regions that have them.

use anyhow::Result;
use chrono::{Datelike, NaiveDate, Weekday};
use serde::Serialize;

use super::{BOLD, DIM, Ui};
use crate::base::english;
use crate::holidays::{Region, Workdays};

#[derive(Serialize)]
struct DayJson<'a> {
    date: NaiveDate,
    name: &'a str,
    /// It is a weekend day that is worked.
    working: bool,
}

/// A day off from the config file has no name.
pub(super) fn name_of_day_off(name: &str) -> &str {
    if name.is_empty() { "Day off" } else { name }
}

impl Ui {
    pub(crate) fn days_off(&mut self, workdays: &Workdays, year: i32) -> Result<()> {
        let mut days = Vec::new();
        for (date, name) in workdays.holidays() {
            days.push(DayJson { date, name: name_of_day_off(name), working: false });
        }
        for &date in workdays.worked_weekends() {
            days.push(DayJson { date, name: "Working day", working: true });
        }
        days.retain(|day| day.date.year() == year);
        days.sort_by_key(|day| day.date);
        if self.json {
            return self.value(&days);
        }
        if !self.is_terminal() {
            for DayJson { date, name, .. } in &days {
                self.line(format_args!("{date}\t{name}"))?;
            }
            return Ok(());
        }
        let place =
            workdays.region().map(|region| format!(" in {} ({})", region.name, region.code)).unwrap_or_default();
        self.line(self.paint(BOLD, format_args!("Days off{place}, {year}")))?;
        for DayJson { date, name, .. } in &days {
            self.hanging(
                &format!("  {} {:>2} {}  ", date.weekday(), date.day(), &english::month(date.month())[..3]),
                name,
            )?;
        }
        let weekend = english::list(workdays.weekend().iter(Weekday::Mon).map(english::weekday), "and");
        self.line(self.paint(DIM, format_args!("  and every {weekend}")))
    }

    pub(crate) fn regions(&mut self, regions: &[Region]) -> Result<()> {
        if self.json {
            let mut all = Vec::new();
            for Region { code, name, last_year, .. } in regions {
                all.push(serde_json::json!({ "code": code, "name": name, "last_year": last_year }));
            }
            return self.value(&all);
        }
        let width = regions.iter().map(|region| region.code.len()).max().unwrap_or_default();
        for Region { code, name, .. } in regions {
            if self.is_terminal() {
                self.line(format_args!("{code:width$}  {name}"))?;
            } else {
                self.line(format_args!("{code}\t{name}"))?;
            }
        }
        Ok(())
    }
}
