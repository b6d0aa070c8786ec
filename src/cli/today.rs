use anyhow::Result;

use super::agenda;
use crate::app;
use crate::base::text::shorten;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::ui::Ui;

/// Show what is waiting, and what is still to come today
///
/// When piped or with --json, it is the same as `nudj agenda --to today`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj today", "nudj today --tag work"))]
pub struct Args {
    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if ui.is_terminal() && !ui.json {
            self.print_waiting(context, ui)?;
        }
        agenda::Args { from: Vec::new(), to: vec!["today".into()], tag: self.tag }.run(context, ui)
    }

    fn print_waiting(&self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, mut lines) = (context.view()?, Vec::new());
        app::open(context, Access::Existing)?.each_readable(Which::Waiting, view.now, |each| {
            let is_wanted = each.wants_attention(view.now) && each.details.has_tags(&self.tag);
            if let Some(fired) = each.waiting().filter(|_| is_wanted) {
                lines.push(format!(
                    "{}  #{}  {}",
                    view.instant(fired.due),
                    each.id,
                    shorten(&each.details.message, 120)
                ));
            }
        })?;
        if lines.is_empty() { Ok(()) } else { ui.changes("Waiting", &lines).and_then(|()| ui.line("")) }
    }
}
