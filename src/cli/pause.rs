use anyhow::Result;

use super::act::{self, Said};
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
pub struct Args {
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
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let chosen = Chosen { words: &self.ids, tag: self.tag.as_deref(), all: self.all, ..Chosen::default() };
        let [from, length, until] = [&self.from, &self.length, &self.until].map(|words| words.join(" "));
        let report = PauseReminders { chosen, from: &from, length: &length, until: &until }.run(context)?;
        act::print(&report, "Paused ", said, &context.view()?, ui)
    }
}

fn said(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Said {
    let (id, mut said) = (reminder.id, Said::default());
    let from = reminder.pause_ahead(view.now).and_then(|(from, _)| from);
    said.lines.extend(from.map(|from| format!("from  {}", view.instant(from))));
    said.lines.push(format!("until {}", entry.until.map_or(format!("nudj resume {id}"), |at| view.instant(at))));
    let Some(PauseEffect { passed_over, keeps_last, released }) = reminder.pause_effect(view.now) else { return said };
    let (first, all) = (view.instant(passed_over.first.due), act::occurrences(&passed_over, id, view));
    let which = |due| match due {
        _ if passed_over.first == passed_over.last => "it".into(),
        due if due == passed_over.last.due => "the last".into(),
        due => format!("that of {}", view.instant(due)),
    };
    said.notes.push(match (entry.until, released) {
        (_, Some((due, at))) => {
            format!("the pause passes over {all}; {} fires {} instead", which(due), view.instant(at))
        }
        (Some(_), None) => format!("the pause passes over {all}, which will not fire"),
        (None, None) if keeps_last => {
            format!("the pause holds #{id} from {first} on; the latest that it passes over fires when it ends")
        }
        (None, None) => format!("the pause passes over #{id} from {first} on, and those will not fire"),
    });
    said
}
