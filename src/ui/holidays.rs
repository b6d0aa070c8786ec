//! Days off, and the regions that have them.

use anyhow::Result;
use chrono::{Datelike, NaiveDate, Weekday};
use serde::Serialize;

use super::{BOLD, DIM, Ui};
use crate::base::english;
use crate::holidays::{Region, Workdays};

#[derive(Serialize)]
struct Day<'a> {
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
    pub fn days_off(&mut self, workdays: &Workdays, year: i32) -> Result<()> {
        let off = workdays.holidays().map(|(date, name)| Day { date, name: name_of_day_off(name), working: false });
        let worked =
            workdays.worked_weekends().iter().map(|date| Day { date: *date, name: "Working day", working: true });
        let mut days: Vec<Day> = off.chain(worked).filter(|day| day.date.year() == year).collect();
        days.sort_by_key(|day| day.date);
        if self.json {
            return self.value(&days);
        }
        if !self.is_terminal() {
            return days.iter().try_for_each(|day| self.line(format_args!("{}\t{}", day.date, day.name)));
        }
        let place =
            workdays.region().map(|region| format!(" in {} ({})", region.name, region.code)).unwrap_or_default();
        self.line(self.paint(BOLD, format_args!("Days off{place}, {year}")))?;
        for Day { date, name, .. } in &days {
            self.hanging(
                &format!("  {} {:>2} {}  ", date.weekday(), date.day(), &english::month(date.month())[..3]),
                name,
            )?;
        }
        let weekend = english::list(workdays.weekend().iter(Weekday::Mon).map(english::weekday), "and");
        self.line(self.paint(DIM, format_args!("  and every {weekend}")))
    }

    pub fn regions(&mut self, regions: &[Region]) -> Result<()> {
        if self.json {
            let json = |region: &Region| serde_json::json!({ "code": region.code, "name": region.name, "last_year": region.last_year });
            return self.value(&regions.iter().map(json).collect::<Vec<_>>());
        }
        let width = regions.iter().map(|region| region.code.len()).max().filter(|_| self.is_terminal());
        regions.iter().try_for_each(|Region { code, name, .. }| match width {
            Some(width) => self.line(format_args!("{code:width$}  {name}")),
            None => self.line(format_args!("{code}\t{name}")),
        })
    }
}
