use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::{Choice, Outcome};
use crate::system::context::Context;
use crate::ui::Ui;

/// End reminders, keeping them and their history
///
/// Nothing more fires, and they leave `list` until `resume`. For a break that ends by itself, use `pause`; to
/// acknowledge one occurrence, `done`; to delete, `rm`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj stop 4", "nudj stop 4 7"))]
pub struct Args {
    /// The reminders, by id or by a part of the message
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let ids = names::ids(&self.ids, Among::All, context)?;
        let view = context.view()?;
        let outcomes = act::apply(context, "stop", Choice::Ids(&ids), |each, _| each.stop(view.now))?;
        let unchanged = |outcome: &Outcome| format!("#{} is already stopped", outcome.reminder.id);
        act::report(&outcomes, &view, ui, "Stopped ", |_, _| Said::default(), unchanged)
    }
}
