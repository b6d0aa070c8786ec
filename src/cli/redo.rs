use anyhow::Result;

use crate::app::undo::UndoTarget;
use crate::system::context::Context;
use crate::ui::Ui;

/// Make again the change that `undo` last took back
///
/// Repeat it for those before. It is refused if you have changed the same reminder since.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj redo"))]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        super::undo::reverse(UndoTarget::Undo, context, ui)
    }
}
