use anyhow::Result;
use chrono::{Datelike, NaiveDate, TimeDelta};

use super::exit::fail_with;
use crate::app;
use crate::base::english;
use crate::holidays::{Whose, WorkdaysKey};
use crate::phrase;
use crate::schedule::in_range;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Show a month, with a mark on each day that a reminder will fire, and on each holiday
#[derive(clap::Args)]
#[command(before_help = examples!("nudj cal", "nudj cal march", "nudj cal next month", "nudj cal 2028-02"))]
pub(super) struct Args {
    /// The month, or any day in it [default: this month]
    month: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let day = day_in_month(&self.month.join(" "), &view, context)?;
        let first = day - TimeDelta::days(day.day0().into());
        let (busy, bad_rows) = app::look::busy_days(first, &view, context)?;
        let workdays = context.holidays.of(&WorkdaysKey { region: context.setting()?.region, whose: Whose::Own });
        ui.month(first, &busy, &workdays, &view)?;
        fail_with(&bad_rows, ui)
    }
}

/// Returns some day of the month that the words name. They may be `2028-02`, the number of a month, or English.
fn day_in_month(words: &str, view: &Viewpoint, context: &Context) -> Result<NaiveDate> {
    if words.is_empty() {
        return Ok(view.today());
    }
    if let Ok(first) = format!("{words}-01").parse::<NaiveDate>()
        && in_range(&first)
    {
        return Ok(first);
    }
    let words = match words.parse() {
        Ok(month @ 1..=12) => english::month(month),
        _ => words,
    };
    let days = phrase::read_stretch(words, &context.setting()?)?;
    Ok(view.zone.wall(*days.start()).date())
}
