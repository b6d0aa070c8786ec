use anyhow::Result;

use super::act::{self, Explanation};
use crate::app::answer::{Chosen, PauseReminders};
use crate::reminder::{Entry, PauseEffect, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Silence reminders for a while
///
/// It names what it will pass over. When it ends, a one-off fires, and so does the latest passed-over occurrence of a
/// monthly or yearly series, each at its own time of day. Unlike `stop`, a pause can end by itself and stays in `list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj pause 4", "nudj pause --tag work --until monday", "nudj pause --all --from 20 Feb --for 2 weeks"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Every active reminder
    #[arg(long)]
    all: bool,

    /// Every active reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    /// Begin the pause at the start of this day, or at this time [default: now]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    from: Vec<String>,

    /// How long the pause lasts
    #[arg(long = "for", value_name = "DURATION", num_args = 1.., conflicts_with = "until")]
    length: Vec<String>,

    /// End the pause at the start of this day, or at this time [default: at `nudj resume`]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let chosen = Chosen { words: &self.ids, tag: self.tag.as_deref(), all: self.all, ..Chosen::default() };
        let pause = PauseReminders {
            chosen,
            from: &self.from.join(" "),
            length: &self.length.join(" "),
            until: &self.until.join(" "),
        };
        let report = pause.run(context)?;
        act::print(&report, "Paused ", explain, &context.view()?, ui)
    }
}

fn explain(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Explanation {
    let mut explanation = Explanation::default();
    if let Some((Some(from), _)) = reminder.pause_ahead(view.now) {
        explanation.lines.push(format!("from  {}", view.instant(from)));
    }
    explanation.lines.push(match entry.until {
        Some(until) => format!("until {}", view.instant(until)),
        None => format!("until nudj resume {}", reminder.id),
    });
    if let Some(note) = note_on_effect(reminder, entry, view) {
        explanation.notes.push(note);
    }
    explanation
}

/// Says which occurrences the pause passes over, and whether one of them rings when it ends.
fn note_on_effect(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Option<String> {
    let PauseEffect { passed_over, keeps_last, released } = reminder.pause_effect(view.now)?;
    let id = reminder.id;
    let first = view.instant(passed_over.first.due);
    let all = act::occurrences(&passed_over, id, view);
    Some(if let Some((due, rings_at)) = released {
        let which = if passed_over.first == passed_over.last {
            "it".into()
        } else if due == passed_over.last.due {
            "the last".into()
        } else {
            format!("that of {}", view.instant(due))
        };
        format!("the pause passes over {all}; {which} fires {} instead", view.instant(rings_at))
    } else if entry.until.is_some() {
        format!("the pause passes over {all}, which will not fire")
    } else if keeps_last {
        format!("the pause holds #{id} from {first} on; the latest that it passes over fires when it ends")
    } else {
        format!("the pause passes over #{id} from {first} on, and those will not fire")
    })
}
