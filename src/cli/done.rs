use anyhow::Result;

use super::act::{self, Explanation};
use super::flags::BacklogFlags;
use crate::app::answer::{Chosen, Done, spelt};
use crate::base::english::count;
use crate::reminder::{Entry, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Acknowledge what fired or is due
///
/// It finishes a one-off, and a series goes on. On a series with nothing waiting it changes nothing, so typing it twice
/// is safe. To drop an occurrence without doing it, use `skip`; to end a series, `stop`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj done           # the last notification",
    "nudj done 4 7 10-15",
    "nudj done --older-than 30d",
    "nudj done rent      # the one reminder with this in its message",
    "nudj done 4 --early",
    "nudj done 4 --at 8:10am",
    "nudj done 4 yesterday 8pm   # that occurrence",
))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message, and then the day or time of an occurrence [default: the last
    /// notification; with an id, what is due or waiting]
    #[arg(value_name = "ID|DATE", conflicts_with_all = ["waiting", "older_than"])]
    ids: Vec<String>,

    /// Everything that is waiting or due
    #[arg(long, conflicts_with_all = ["ids", "early"])]
    all: bool,

    /// Everything with this tag that is waiting or due
    #[arg(long, value_name = "TAG", conflicts_with_all = ["ids", "early"])]
    tag: Option<String>,

    #[command(flatten)]
    backlog: BacklogFlags,

    /// Complete the coming occurrence, so that it does not fire
    #[arg(long, requires = "ids")]
    early: bool,

    /// When you did it: the latest such time, like 8:10am, yesterday 9pm or 2 hours ago [default: now]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    at: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let backlog = self.backlog.read(&context.view()?)?;
        let chosen = Chosen { words: &self.ids, tag: self.tag.as_deref(), all: self.all, backlog };
        let report = Done { chosen, early: self.early, at: &self.at.join(" ") }.run(context)?;
        act::print(&report, "Done ", explain, &context.view()?, ui)
    }
}

fn explain(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Explanation {
    let id = reminder.id;
    let mut explanation = Explanation::default();
    if let Some(due) = entry.due {
        explanation.lines.push(format!("due   {}", view.instant(due)));
    }
    // The time of the answer is worth a line only if `--at` gave it.
    if let Some(answer) = reminder.ledger().added().last()
        && answer.at != view.now
    {
        explanation.lines.push(format!("done  {}", view.instant(answer.at)));
    }
    if entry.missed > 0 {
        explanation
            .notes
            .push(format!("{} of #{id} passed before it, unshown", count(entry.missed, "earlier occurrence")));
    }
    if let Some(waiting) = reminder.waiting() {
        let due = view.instant(waiting.due);
        explanation
            .notes
            .push(format!("{due} is still waiting; to answer it: nudj done {id} {}", spelt(waiting.due, view)));
    }
    explanation
}
