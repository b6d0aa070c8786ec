use anyhow::Result;

use crate::app::answer::AnswerReport;
use crate::app::review::{self, Decision};
use crate::base::problem::{Fault, Problem, refuse};
use crate::base::text::lines;
use crate::reminder::Reminder;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::prompt::Keyboard;

const KEYS: &str = "d done, s snooze, k skip, x remove, u undo, space next, q quit: ";

/// Step through what is waiting or has no date, with one key each
///
/// The oldest comes first. Each answer is stored at once, so you can leave at any point.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj review", "nudj review --tag work"))]
pub struct Args {
    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if !ui.can_ask() {
            return Err(refuse("`review` needs a terminal").hint("a script can use: nudj list --waiting").into());
        }
        let backlog = review::backlog(&self.tag, context)?;
        if backlog.is_empty() {
            ui.note("nothing is waiting, and everything has a date");
            return Ok(());
        }
        let mut keyboard = Keyboard::new()?;
        // The place and the change of each answer, for `u`.
        let mut answered: Vec<(usize, i64)> = Vec::new();
        let mut place = 0;
        loop {
            let mut reminder = None;
            if let Some(id) = backlog.get(place) {
                reminder = review::still_open(*id, &context.later()?)?;
                let Some(open) = &reminder else {
                    place += 1;
                    continue;
                };
                show(open, &format!("{}/{}  ", place + 1, backlog.len()), &context.later()?, ui)?;
            } else if answered.is_empty() {
                break;
            }
            ui.flush()?;
            let key =
                keyboard.key(if reminder.is_some() { KEYS } else { "That was all. u undo, any other key quits: " });
            let (decision, reminder) = match (key, reminder) {
                (Some('u'), _) => {
                    let Some((earlier, change)) = answered.pop() else {
                        ui.note("there is nothing to undo in this review");
                        continue;
                    };
                    if tolerate(review::take_back(change, &context.later()?), ui)?.is_some() {
                        ui.line("  undone")?;
                        place = earlier;
                    }
                    continue;
                }
                (None | Some('q'), _) | (_, None) => break,
                (Some('d'), Some(reminder)) => (Decision::Done, reminder),
                (Some('k'), Some(reminder)) => (Decision::Skip, reminder),
                (Some('x'), Some(reminder)) => (Decision::Remove, reminder),
                (Some('s'), Some(reminder)) => match keyboard.line("Until when, or for how long: ") {
                    Some(text) => (Decision::Snooze(text), reminder),
                    None => break,
                },
                (Some(' '), _) => {
                    place += 1;
                    continue;
                }
                _ => continue,
            };
            let context = context.later()?;
            if let Some((report, change)) = tolerate(review::decide(&reminder, &decision, &context), ui)? {
                confirm(&decision, &report, &context, ui)?;
                answered.push((place, change));
                place += 1;
            }
        }
        let left = review::backlog(&self.tag, &context.later()?)?.len();
        ui.line(format_args!("\n{} answered, {left} left", answered.len()))
    }
}

/// A refusal is shown, and the review goes on.
fn tolerate<T>(result: Result<T>, ui: &mut Ui) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if Problem::from(&error).fault == Fault::Input => {
            ui.problem(&Problem::from(&error));
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn show(reminder: &Reminder, place: &str, context: &Context, ui: &mut Ui) -> Result<()> {
    let view = context.view()?;
    ui.line("")?;
    ui.headline(place, reminder)?;
    match reminder.waiting() {
        Some(waiting) => ui.hanging("  due   ", &view.when(waiting.due))?,
        None => ui.hanging("  added ", &format!("{}, with no date", view.when(reminder.origin.created_at)))?,
    }
    if let Some(note) = &reminder.details.note {
        ui.hanging("  note  ", &lines(note))?;
    }
    ui.next_line(reminder, &view)
}

fn confirm(decision: &Decision, report: &AnswerReport, context: &Context, ui: &mut Ui) -> Result<()> {
    match decision {
        Decision::Done => ui.line("  done"),
        Decision::Skip => ui.line("  skipped"),
        Decision::Remove => ui.line("  removed"),
        Decision::Snooze(_) => super::snooze::print(report, &context.view()?, ui),
    }
}
