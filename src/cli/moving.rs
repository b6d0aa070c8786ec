use anyhow::Result;

use super::act::{self, Explanation};
use crate::app::answer::MoveOccurrence;
use crate::reminder::{Entry, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Move one occurrence, earlier or later
///
/// The rest of the series stays, and the warnings move with it. A time alone keeps its day, and a day alone keeps its
/// time. To change every occurrence, use `edit`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj move 4 thursday",
    "nudj move 4 next --to 3pm",
    "nudj move 4 25 December --to 23 December 5pm",
))]
pub(super) struct Args {
    /// The reminder, by id or by words of the message, and then its new time. With --to, that is instead the day or
    /// time of the occurrence, or `next` [default: what has just fired, or else the next]
    #[arg(value_name = "ID|DATE", required = true)]
    ids: Vec<String>,

    /// Its new time, in English
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    to: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let report = MoveOccurrence { words: &self.ids, to: &self.to.join(" ") }.run(context)?;
        act::print(&report, "Moved ", explain, &context.view()?, ui)
    }
}

fn explain(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Explanation {
    let mut explanation = Explanation::default();
    if let Some(from) = entry.due {
        explanation.lines.push(format!("from  {}", view.instant(from)));
    }
    if let Some(to) = entry.until {
        explanation.lines.push(format!("to    {}", view.instant(to)));
    }
    if let Some(waiting) = reminder.waiting() {
        explanation.notes.push(format!("{} is still waiting", view.instant(waiting.due)));
    }
    if entry.due <= Some(view.now) && reminder.schedule().is_series() {
        explanation.hint = Some(format!("to move the coming one: nudj move {} next --to ...", reminder.id));
    }
    explanation
}
