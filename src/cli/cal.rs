use anyhow::Result;
use chrono::{Datelike, NaiveDate, TimeDelta};

use super::fail_with;
use crate::app;
use crate::holidays::{Whose, WorkdaysKey};
use crate::phrase;
use crate::schedule::in_range;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show a month, with a mark on each day that a reminder will fire, and on each holiday
#[derive(clap::Args)]
#[command(before_help = examples!("nudj cal", "nudj cal march", "nudj cal next month", "nudj cal 2028-02"))]
pub struct Args {
    /// The month, or any day in it [default: this month]
    month: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let words = self.month.join(" ");
        let numbered = words.parse().ok().filter(|month| (1..=12).contains(month)).map(crate::base::english::month);
        let day = match format!("{words}-01").parse::<NaiveDate>().ok().filter(in_range) {
            Some(day) => day,
            None if words.is_empty() => view.today(),
            None => {
                view.zone.wall(*phrase::read_stretch(numbered.unwrap_or(&words), &context.setting()?)?.start()).date()
            }
        };
        let first = day - TimeDelta::days(day.day0().into());
        let (busy, bad_rows) = app::look::busy_days(first, &view, context)?;
        let workdays = context.holidays.of(&WorkdaysKey { region: context.setting()?.region, whose: Whose::Own });
        ui.month(first, &busy, &workdays, &view)?;
        fail_with(&bad_rows, ui)
    }
}
