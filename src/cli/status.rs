use anyhow::Result;

use super::exit::Reported;
use crate::app;
use crate::system::context::Context;
use crate::ui::Ui;

/// Print one short line of what is waiting and what is next, for a prompt or a bar
///
/// It prints nothing if there is nothing, and begins with whatever stops reminders. It never writes or waits for a
/// lock. If the database cannot be read, it exits 1.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj status", "nudj status --json", "nudj status --format waybar"))]
pub(super) struct Args {
    /// A plain line, or waybar's JSON
    #[arg(long, value_name = "FORMAT", default_value = "line")]
    format: StatusFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StatusFormat {
    Line,
    Waybar,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view().map_err(|_| Reported)?;
        let status = app::look::status::status(context);
        match self.format {
            StatusFormat::Line => ui.status(&status, &view)?,
            StatusFormat::Waybar => ui.waybar(&status, &view)?,
        }
        if status.is_whole { Ok(()) } else { Err(Reported.into()) }
    }
}
