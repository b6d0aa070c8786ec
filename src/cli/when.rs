use anyhow::Result;

use super::flags::ScheduleFlags;
use crate::app::options::ScheduleOptions;
use crate::phrase::{Note, describe};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::{self, SECOND};

/// Preview a schedule without storing anything
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj when last friday of every month at 4pm",
    "nudj when -n 20 every 45 minutes between 9 and 17 on weekdays",
    "nudj when --rrule \"FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO\" today 10am",
))]
pub(super) struct Args {
    /// The schedule, in English; it needs no quotes
    #[arg(required_unless_present = "rrule")]
    when: Vec<String>,

    /// How many occurrences to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,

    #[command(flatten)]
    schedule: ScheduleFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let reading = ScheduleOptions::from(self.schedule).read(&self.when.join(" "), context.setting()?, None)?;
        let schedule = &reading.schedule;
        let zone = &reading.zone;
        let occurrences = schedule.after(reading.first.at - SECOND, zone).take(self.count as usize);
        let times: Vec<_> = occurrences.map(|occurrence| occurrence.at).collect();
        let notes: Vec<String> = reading.notes.iter().map(with_its_remedy).collect();
        if ui.json {
            return ui.value(&serde_json::json!({
                "schedule": describe(schedule, zone, view.now, view.clock_format),
                "zone": schedule.zone.as_deref().map(zone::label),
                "occurrences": times.iter().map(|at| view.zone.local(*at)).collect::<Vec<_>>(),
                "notes": notes,
            }));
        }
        ui.preview(schedule, zone, &times, &view)?;
        for note in &notes {
            ui.note(note);
        }
        Ok(())
    }
}

/// Returns the text of a note, followed by the option that changes what it is about.
fn with_its_remedy(note: &Note) -> String {
    match &note.remedy {
        Some((purpose, option)) => format!("{}; {purpose}, add {option}", note.text),
        None => note.text.clone(),
    }
}
