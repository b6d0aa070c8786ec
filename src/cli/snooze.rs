use anyhow::Result;

use super::act::{self, Explanation};
use super::flags::BacklogFlags;
use crate::app::answer::{AnswerReport, Chosen, Snooze};
use crate::reminder::{Act, Entry, Reminder};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Put off what fired, or postpone the coming occurrence
///
/// The series keeps its calendar, and a later occurrence rings on time and takes the snooze's place. Only a repeat of
/// an hour or less waits until the snooze ends. After a warning it repeats the warning, and the deadline stays. With
/// nothing shown, --for is counted from the coming occurrence's time.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj snooze          # the last notification, for 10 minutes",
    "nudj snooze 1h",
    "nudj snooze 4 tomorrow",
    "nudj snooze 4 7 --for 2h",
    "nudj snooze --all --until tomorrow 8am",
))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message, and then how long or until when [default: that of the last
    /// notification]
    #[arg(value_name = "ID|TIME")]
    ids: Vec<String>,

    /// How long [default: `snooze` in the config file, or 10m]
    #[arg(long = "for", value_name = "DURATION", num_args = 1.., conflicts_with = "until")]
    length: Vec<String>,

    /// Until when, in English
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,

    /// Everything that is due, nagging, or fired in the last day and is not done
    #[arg(long)]
    all: bool,

    /// The same, of those with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    #[command(flatten)]
    backlog: BacklogFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let backlog = self.backlog.read(&context.view()?)?;
        let chosen = Chosen { words: &self.ids, tag: self.tag.as_deref(), all: self.all, backlog };
        let report = Snooze { chosen, length: &self.length.join(" "), until: &self.until.join(" ") }.run(context)?;
        print(&report, &context.view()?, ui)
    }
}

pub(super) fn print(report: &AnswerReport, view: &Viewpoint, ui: &mut Ui) -> Result<()> {
    act::print(report, "Snoozed ", explain, view, ui)
}

fn explain(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Explanation {
    let id = reminder.id;
    let mut explanation = Explanation::default();
    let is_of_a_warning = reminder.ledger().added().any(|answer| matches!(answer.act, Act::SnoozeWarning { .. }));
    if is_of_a_warning
        && let Some(due) = entry.due
        && let Some(until) = entry.until
    {
        if until < due {
            explanation.lines.push(format!("warn  again {}", view.when(until)));
        } else {
            explanation.notes.push(format!("#{id} is due before the snooze would end, and fires then"));
        }
        explanation.hint = Some(format!("the deadline stays; to change it: nudj move {id} --to ..."));
        return explanation;
    }
    if let Some(due) = entry.due {
        let due_text = view.instant(due);
        explanation.lines.push(format!("due   {due_text}"));
        if due > view.now {
            explanation
                .notes
                .push(format!("#{id} has nothing waiting, so this postpones its coming occurrence, {due_text}"));
        }
        if let Some(next) = reminder.replacement_of_snooze(due) {
            let next = view.instant(next.rings);
            let note = format!("#{id} is due again by then: {next} rings on time, and takes the place of this one");
            explanation.notes.push(note);
        }
    }
    if let Some(run) = reminder.passed_over_by_snooze(view.now) {
        explanation
            .notes
            .push(format!("the snooze passes over {}, which will not fire", act::occurrences(&run, id, view)));
    }
    explanation
}
