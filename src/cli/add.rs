use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags, note_past_warnings, note_quiet_hours, note_silence, print_notes};
use crate::app;
use crate::base::problem::{Problem, refuse};
use crate::base::text::shell_word;
use crate::phrase::{self, Sentence, Unsplit};
use crate::reminder::{Details, Origin, Reminder};
use crate::schedule::Setting;
use crate::store::Access;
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
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        add(self.sentence(&context.setting()?)?, &self.schedule, &self.details, context, ui)
    }

    /// The first argument and the rest, unless they are one sentence.
    fn sentence(&self, setting: &Setting) -> Result<Sentence, Problem> {
        let given = Sentence { message: self.message.clone(), schedule: self.when.join(" ") };
        if self.schedule.rrule.is_some() {
            return Ok(given);
        }
        phrase::from_arguments(given, setting).map_err(refuse_sentence)
    }
}

pub fn add(
    sentence: Sentence,
    flags: &ScheduleFlags,
    details: &DetailFlags,
    context: &Context,
    ui: &mut Ui,
) -> Result<()> {
    let details = details.apply(Details { message: sentence.message, ..Details::default() }, context.config()?)?;
    let view = context.view()?;
    let reading = flags.read(&sentence.schedule, context.setting()?, None)?;
    let origin = Origin::new(uuid::Uuid::new_v4().to_string(), view.now);
    let mut reminder = Reminder::new(origin, details, reading.schedule, reading.zone, reading.start);
    let store = app::open(context, Access::Create)?;
    app::change::commit(&store, "add", view.now, || store.insert(&mut reminder))?;
    ui.summary("Added ", &reminder, &view)?;
    print_notes(&reading.notes, &reminder, &view, ui);
    note_past_warnings(&reminder, &view, ui);
    note_quiet_hours(&reminder, context, &view, ui)?;
    note_silence(context, &view, ui);
    Ok(())
}

/// Gives each way of taking a sentence apart as a command, with its message in quotes.
pub fn refuse_sentence(Unsplit { cause, ways }: Unsplit) -> Problem {
    let mut problem = refuse(cause);
    for Sentence { message, schedule } in ways {
        let schedule: Vec<String> = schedule.split(' ').map(shell_word).collect();
        let lead = if problem.hints.is_empty() { "type" } else { "or" };
        problem = problem.hint(format!("{lead}: nudj add {} {}", shell_word(&message), schedule.join(" ")));
    }
    if problem.hints.is_empty() {
        problem.hint("give both, like: nudj add \"Call mum\" tomorrow at 5pm")
    } else {
        problem
    }
}
