use anyhow::Result;

use super::act::{self, Explanation};
use crate::app::answer::{Chosen, SkipOccurrence};
use crate::reminder::{Entry, Outcome, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::wording::stretch;
use crate::zone::Viewpoint;

/// Drop the waiting occurrence, the next one, or those on a day
///
/// The rest of the series stays, and the occurrence does not count as done. To have it at another time instead, use
/// `snooze` or `move`; for a longer break, `pause`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj skip           # the last notification",
    "nudj skip 4         # what is waiting, or else the next",
    "nudj skip 4 next",
    "nudj skip 4 24 Dec to 2 Jan",
    "nudj skip --tag gym feb 14 to feb 28",
    "nudj skip 4 --undo",
))]
#[command(group = clap::ArgGroup::new("which").multiple(true).args(["ids", "tag"]))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message, and then a day, a time, a range of days or `next` [default: the
    /// last notification; with an id, what is waiting or due, or else the next occurrence]
    #[arg(value_name = "ID|DATE")]
    ids: Vec<String>,

    /// Every active reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    /// Put back the latest skip, or what is skipped or excepted on that day
    #[arg(long, requires = "which")]
    undo: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let chosen = Chosen { words: &self.ids, tag: self.tag.as_deref(), ..Chosen::default() };
        let report = SkipOccurrence { chosen, undo: self.undo }.run(context)?;
        act::print(&report, if self.undo { "Put back " } else { "Skipped " }, explain, &context.view()?, ui)
    }
}

fn explain(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Explanation {
    let mut explanation = Explanation::default();
    let Some(first) = entry.due else { return explanation };
    let last = entry.until.unwrap_or(first);
    let label = if entry.outcome == Outcome::Skipped { "skip" } else { "from" };
    explanation.lines.push(format!("{label}  {}", stretch(first, last, view)));
    if last <= view.now && reminder.schedule().is_series() && reminder.next().is_some() {
        explanation.hint = Some(format!("to skip the coming one: nudj skip {} next", reminder.id));
    }
    explanation
}
