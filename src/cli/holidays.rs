use anyhow::Result;
use chrono::Datelike;

use super::flags::RegionFlag;
use crate::app::options::region_or;
use crate::base::problem::Problem;
use crate::holidays::{Region, Whose, WorkdaysKey};
use crate::system::context::Context;
use crate::ui::Ui;

/// List the days off that working days go by
///
/// They are the public holidays of the region in the config file, and its `days_off`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj holidays",
    "nudj holidays 2028 --holidays DE-BY",
    "nudj holidays --regions GB",
))]
pub(super) struct Args {
    /// The year [default: this year]
    #[arg(value_parser = clap::value_parser!(i32).range(i64::from(Region::FIRST_YEAR)..=9999))]
    year: Option<i32>,

    #[command(flatten)]
    region: RegionFlag,

    /// List the days on which banks close, which business days go by
    #[arg(long)]
    banks: bool,

    /// List the countries instead, or the regions of one
    #[arg(long, value_name = "COUNTRY", conflicts_with_all = ["year", "holidays", "banks"])]
    regions: Option<Option<String>>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if let Some(country) = &self.regions {
            return ui.regions(&regions(country.as_deref())?);
        }
        let view = context.view()?;
        let code = region_or(self.region.holidays.as_deref(), context.setting()?.region)?;
        let whose = if self.banks { Whose::Banks } else { Whose::Own };
        let workdays = context.holidays.whole(&WorkdaysKey::new(code.as_deref(), whose))?;
        let year = self.year.unwrap_or(view.today().year());
        if code.is_none() && workdays.holidays().next().is_none() {
            return Err(Region::none_is_set(view.zone.name()).into());
        }
        ui.days_off(&workdays, year)?;
        let notes =
            [workdays.unknown_in(year), workdays.unknown_of_banks(), workdays.region().and_then(Region::warning)];
        for note in notes.into_iter().flatten() {
            ui.note(note);
        }
        Ok(())
    }
}

/// Returns a country and its regions or, if none is given, all the countries.
fn regions(country: Option<&str>) -> Result<Vec<Region>, Problem> {
    let Some(country) = country else { return Ok(Region::all().filter(|region| !region.code.contains('-')).collect()) };
    let country: Region = country.parse()?;
    let mut regions = vec![country.clone()];
    regions.extend(country.subdivisions());
    Ok(regions)
}
