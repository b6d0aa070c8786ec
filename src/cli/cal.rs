use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Datelike, Months, NaiveDate, TimeDelta};

use super::fail_with;
use crate::app;
use crate::holidays::{Whose, WorkdaysKey};
use crate::phrase;
use crate::schedule::in_range;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::DAY;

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
        let (start, end) = (view.zone.start_of(first).max(view.now), view.zone.start_of(first + Months::new(1)));
        let mut busy = BTreeMap::<_, Vec<_>>::new();
        let bad_rows = app::open(context, Access::Existing)?.each_readable(Which::Live, view.now, |reminder| {
            // Each search starts on the day after the last find, so a minutely reminder costs no more than a daily.
            let day_from =
                |from| reminder.forecast(from).next().filter(|at| *at < end).map(|at| view.zone.wall(at).date());
            let days = std::iter::successors(day_from(start), |day| day_from(view.zone.start_of(*day + DAY)));
            days.take(31).for_each(|day| busy.entry(day).or_default().push(reminder.id));
        })?;
        ui.month(
            first,
            &busy,
            &context.holidays.of(&WorkdaysKey { region: context.setting()?.region, whose: Whose::Own }),
            &view,
        )?;
        fail_with(&bad_rows, ui)
    }
}
