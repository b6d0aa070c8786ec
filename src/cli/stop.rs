use anyhow::Result;

use super::act;
use crate::reminder::{Entry, ReminderId};
use crate::system::context::Context;
use crate::ui::Ui;

/// End reminders, keeping them and their history
///
/// Nothing more fires, and they leave `list` until `resume`. For a break that ends by itself, use `pause`; to
/// acknowledge one occurrence, `done`; to delete for good, `rm`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj stop 4", "nudj stop 4 7"))]
pub struct Args {
    /// The reminders
    #[arg(value_name = "ID", required = true)]
    ids: Vec<ReminderId>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let outcomes =
            act::apply(context, |store| act::by_ids(store, &self.ids, view.now), |each| each.stop(view.now))?;
        act::report(
            &outcomes,
            &view,
            ui,
            "Stopped ",
            |_: &Entry| None,
            |reminder| format!("#{} is already stopped", reminder.id),
        )
    }
}
