use anyhow::Result;

use crate::app::history::Query;
use crate::base::english::count;
use crate::system::context::Context;
use crate::ui::Ui;

/// Show what fired and what was done about it, newest first
///
/// Every answer is kept, and the last 1,000 notifications of each reminder. When piped, each row is one line of
/// tab-separated id, message, due time, actual time, outcome and missed count.
#[derive(clap::Args)]
#[command(visible_alias = "log", before_help = examples!("nudj history", "nudj history 4 -n 10", "nudj history --missed --since monday"))]
pub(super) struct Args {
    /// Only these reminders, by id or by words of the message
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Only those with this tag
    #[arg(long, value_name = "TAG", conflicts_with = "ids")]
    tag: Option<String>,

    /// Only from this day or time on, like yesterday, monday or 2 weeks ago
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    since: Vec<String>,

    /// Only what fired and was replaced without an answer
    #[arg(long)]
    missed: bool,

    /// Only the newest rows
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        let query = Query::new(&self.ids, self.tag.as_deref(), &self.since.join(" "), context)?;
        let most = self.count.map_or(usize::MAX, |count| count as usize);
        let mut never_shown = 0;
        let written = if self.missed {
            let missed = query.missed()?;
            never_shown = missed.never_shown;
            ui.history(missed.rows.into_iter().take(most).map(Ok), &view)?
        } else {
            ui.history(query.rows().take(most), &view)?
        };
        if written == 0 && ui.is_terminal() && !ui.json {
            ui.note(match (self.missed, query.since) {
                (true, _) => "nothing that fired went unanswered".into(),
                (false, Some(since)) => format!("nothing has happened since {}", view.instant(since)),
                (false, None) => "nothing has happened yet".into(),
            });
        }
        if never_shown > 0 {
            ui.note(format!(
                "{} passed while no tick ran; `nudj report` lists them too",
                count(never_shown, "other occurrence")
            ));
        }
        Ok(())
    }
}
