use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags, note_past_warnings, note_quiet_hours, note_silence, print_notes};
use crate::app;
use crate::app::options::{DetailOptions, ScheduleOptions};
use crate::base::problem::{Problem, refuse};
use crate::base::text::shell_word;
use crate::phrase::{self, Sentence, Unsplit};
use crate::system::context::Context;
use crate::ui::Ui;

/// Add a reminder
///
/// The schedule is understood whole or refused: no word of it is passed over. `nudj when` previews one, and
/// nudj-schedule(7) lists what can be typed.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj add \"Send the status report\" every friday at 5pm",
    "nudj add \"Pills\" daily at 8am and 8pm --nag 10m",
    "nudj add \"Pay rent\" last day of every month --warn 3d",
    "nudj add \"Water the plants\" 3 days after done",
    "nudj add call mum tomorrow at 5pm",
))]
pub struct Args {
    /// What to be reminded of, or a whole sentence; in quotes before a schedule, it is never searched for dates
    message: String,

    /// The schedule, in English; it needs no quotes
    when: Vec<String>,

    #[command(flatten)]
    schedule: ScheduleFlags,

    #[command(flatten)]
    details: DetailFlags,

    /// Print only its id, and any notes
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (setting, given) = (context.setting()?, Sentence { message: self.message, schedule: self.when.join(" ") });
        let sentence = match self.schedule.rrule {
            Some(_) => given.clone(),
            None => phrase::from_arguments(given.clone(), &setting).map_err(refuse_sentence)?,
        };
        let (schedule, details) = (self.schedule.into(), self.details.into());
        if sentence != given {
            return add(sentence, &schedule, &details, self.quiet, context, ui).map_err(offer_quotes);
        }
        add(sentence, &schedule, &details, self.quiet, context, ui)?;
        if let Some(rival) = phrase::rival(&given, &setting) {
            ui.note(format!(
                "the message is only \"{}\"; for more of it, run `nudj undo` and: {}",
                given.message,
                command(&rival)
            ));
        }
        Ok(())
    }
}

pub fn add(
    sentence: Sentence,
    schedule: &ScheduleOptions,
    details: &DetailOptions,
    is_quiet: bool,
    context: &Context,
    ui: &mut Ui,
) -> Result<()> {
    let view = context.view()?;
    let (reminder, notes) = app::add::add(sentence, schedule, details, context)?;
    if is_quiet && !ui.json {
        ui.line(reminder.id)?;
    } else {
        ui.summary("Added ", &reminder, &view)?;
    }
    print_notes(&notes, &reminder, ui);
    note_past_warnings(&reminder, &view, ui);
    note_quiet_hours(&reminder, context, &view, ui)?;
    note_silence(context, &view, ui);
    Ok(())
}

/// Gives each way of taking a sentence apart as a command, with its message in quotes.
pub fn refuse_sentence(Unsplit { cause, ways }: Unsplit) -> Problem {
    let mut problem = refuse(cause);
    for way in ways {
        let lead = if problem.hints.is_empty() { "type" } else { "or" };
        problem = problem.hint(format!("{lead}: {}", command(&way)));
    }
    if problem.hints.is_empty() {
        problem.hint("give the message in quotes and then the schedule, like: nudj add \"Call mum\" tomorrow at 5pm")
    } else {
        problem
    }
}

/// The fault in a schedule that was found in a sentence may be that it is a part of the message.
pub fn offer_quotes(error: anyhow::Error) -> anyhow::Error {
    match error.downcast::<Problem>() {
        Ok(problem) if problem.marked.is_some() => {
            problem.hint("if that is a part of the message, give the message first, in quotes, to `nudj add`").into()
        }
        Ok(problem) => problem.into(),
        Err(other) => other,
    }
}

fn command(Sentence { message, schedule }: &Sentence) -> String {
    let schedule: Vec<String> = schedule.split(' ').map(shell_word).collect();
    format!("nudj add {} {}", shell_word(message), schedule.join(" "))
}
