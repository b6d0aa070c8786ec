use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags, note_past_warnings, note_quiet_hours, note_silence, print_notes};
use crate::app;
use crate::base::problem::{Problem, refuse};
use crate::base::text::shell_word;
use crate::phrase;
use crate::reminder::{Details, Origin, Reminder};
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::Ui;

/// Every split of the words is tried as a schedule, so a wall of text is left alone.
const MOST_WORDS_TO_SPLIT: usize = 40;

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
))]
pub struct Args {
    /// What to be reminded of, in quotes; it is never searched for dates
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
        let details =
            self.details.apply(Details { message: self.message.clone(), ..Details::default() }, context.config()?)?;
        let words = self.when.join(" ");
        let opens_a_phrase = matches!(self.message.as_str(), "every" | "each" | "in" | "at" | "on" | "next" | "this");
        if opens_a_phrase && phrase::is_phrase(&format!("{} {words}", self.message)) {
            let hint = format!("put it first: nudj add \"MESSAGE\" {} {words}", self.message);
            return Err(refuse("there is a schedule, but no message").hint(hint).into());
        }
        let view = context.view()?;
        let reading = self.schedule.read(&words, context.setting()?, None).map_err(|problem| self.explain(problem))?;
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

    /// Adds the corrected command for a message that was not quoted, or that came after the schedule.
    fn explain(&self, mut problem: Problem) -> Problem {
        let when = self.when.join(" ");
        // Any other fault is in the schedule itself, and a split would only cut that short.
        let has_a_stray_word =
            problem.hints.iter().any(|hint| hint == phrase::EXAMPLES || hint.starts_with("did you mean: "));
        if self.schedule.rrule.is_some() || !has_a_stray_word && !when.is_empty() || phrase::is_phrase(&when) {
            return problem;
        }
        if self.when.is_empty() {
            problem = refuse("there is no schedule")
                .hint(format!("say when, like: nudj add {} tomorrow 9am", shell_word(&self.message)));
        }
        let was_quoted = self.message.contains(' ') && !self.when.is_empty() && !phrase::is_phrase(&self.message);
        let is_a_misspelling =
            problem.hints.iter().any(|hint| hint.strip_prefix("did you mean: ").is_some_and(phrase::is_phrase));
        let words: Vec<&str> = self.message.split_whitespace().chain(when.split_whitespace()).collect();
        if words.len() > MOST_WORDS_TO_SPLIT {
            return problem;
        }
        let halves = |at: usize| (words[..at].join(" "), words[at..].join(" "));
        let schedule_last = (1..words.len()).map(halves).find(|(_, schedule)| phrase::is_phrase(schedule));
        let schedule_first = (1..words.len()).rev().map(halves).find(|(schedule, _)| phrase::is_phrase(schedule));
        let split =
            [schedule_first.map(|(schedule, message)| (message, schedule)), schedule_last].into_iter().flatten();
        if let Some((message, schedule)) = split.max_by_key(|(_, schedule)| schedule.len()).filter(|_| !was_quoted) {
            if !is_a_misspelling {
                problem.hints.clear();
            }
            let schedule: Vec<String> = schedule.split(' ').map(shell_word).collect();
            let command = format!("nudj add {} {}", shell_word(&message), schedule.join(" "));
            problem.hints.push(format!("the message comes first, in quotes: {command}"));
        }
        problem
    }
}
