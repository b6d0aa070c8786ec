use anyhow::Result;

use super::agenda;
use crate::app;
use crate::base::text::shorten;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::calendar::Agenda;

/// Show what is waiting, and what is still to come today
///
/// When piped or with --json, it has the rows of `nudj agenda`. Those that are waiting come first, with their due times.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj today", "nudj today --tag work"))]
pub struct Args {
    #[command(flatten)]
    rows: agenda::Rows,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let mut waiting = Vec::new();
        app::open(context, Access::Existing)?.each_readable(Which::Waiting, view.now, |each| {
            if let Some(fired) = each.waiting()
                && each.wants_attention(view.now)
                && each.details.has_tags(&self.rows.tag)
            {
                waiting.push((fired.due, each.id, each.details.message));
            }
        })?;
        waiting.sort();
        if ui.is_terminal() && !ui.json && !waiting.is_empty() {
            let line = |(due, id, message): (_, _, String)| {
                format!("{}  #{id}  {}", view.instant(due), shorten(&message, 120))
            };
            ui.changes("Waiting", &Vec::from_iter(waiting.drain(..).map(line)))?;
            ui.line("")?;
        }
        let rest = agenda::Args { from: Vec::new(), to: vec!["today".into()], rows: self.rows };
        rest.run_after(Agenda { waiting, ..Agenda::default() }, context, ui)
    }
}
