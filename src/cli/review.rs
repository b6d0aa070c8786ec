use std::ops::ControlFlow;

use anyhow::Result;

use crate::app::answer::AnswerReport;
use crate::app::review::{self, Decision};
use crate::base::problem::{Fault, Problem, refuse};
use crate::base::text::lines;
use crate::reminder::{Reminder, ReminderId};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::prompt::Keyboard;

const KEYS: &str = "d done, s snooze, k skip, x remove, u undo, space next, q quit: ";

/// Step through what is waiting or has no date, with one key each
///
/// The oldest comes first. Each answer is stored at once, so you can leave at any point.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj review", "nudj review --tag work"))]
pub(super) struct Args {
    /// Only those with this tag; repeat it to need several
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if !ui.can_ask() {
            return Err(refuse("`review` needs a terminal").hint("a script can use: nudj list --waiting").into());
        }
        let backlog = review::backlog(&self.tag, context)?;
        if backlog.is_empty() {
            ui.note("nothing is waiting, and everything has a date");
            return Ok(());
        }
        let mut review = Review { keyboard: Keyboard::new()?, backlog, place: 0, answered: Vec::new() };
        while review.step(context, ui)?.is_continue() {}
        let left = review::backlog(&self.tag, &context.later()?)?.len();
        ui.line(format_args!("\n{} answered, {left} left", review.answered.len()))
    }
}

/// A review in progress.
struct Review {
    keyboard: Keyboard,
    backlog: Vec<ReminderId>,
    /// The index in the backlog of the reminder to show. It is past the end once all have been shown.
    place: usize,
    /// The place and the number of the change of each answer so far, so that `u` can undo it.
    answered: Vec<(usize, i64)>,
}

impl Review {
    /// Shows the current reminder, and acts on one key.
    fn step(&mut self, context: &Context, ui: &mut Ui) -> Result<ControlFlow<()>> {
        let Some(&id) = self.backlog.get(self.place) else { return self.step_at_the_end(context, ui) };
        // It may have been answered elsewhere since the review began.
        let Some(reminder) = review::still_open(id, &context.later()?)? else {
            self.place += 1;
            return Ok(ControlFlow::Continue(()));
        };
        show(&reminder, &format!("{}/{}  ", self.place + 1, self.backlog.len()), &context.later()?, ui)?;
        ui.flush()?;
        match self.keyboard.key(KEYS) {
            None | Some('q') => return Ok(ControlFlow::Break(())),
            Some('u') => self.undo(context, ui)?,
            Some('d') => self.answer(&reminder, &Decision::Done, context, ui)?,
            Some('k') => self.answer(&reminder, &Decision::Skip, context, ui)?,
            Some('x') => self.answer(&reminder, &Decision::Remove, context, ui)?,
            Some('s') => match self.keyboard.line("Until when, or for how long: ") {
                Some(text) => self.answer(&reminder, &Decision::Snooze(text), context, ui)?,
                None => return Ok(ControlFlow::Break(())),
            },
            Some(' ') => self.place += 1,
            Some(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Gives a chance to undo the last answer, if there is one, before the review ends.
    fn step_at_the_end(&mut self, context: &Context, ui: &mut Ui) -> Result<ControlFlow<()>> {
        if self.answered.is_empty() {
            return Ok(ControlFlow::Break(()));
        }
        ui.flush()?;
        if self.keyboard.key("That was all. u undo, any other key quits: ") != Some('u') {
            return Ok(ControlFlow::Break(()));
        }
        self.undo(context, ui)?;
        Ok(ControlFlow::Continue(()))
    }

    fn answer(&mut self, reminder: &Reminder, decision: &Decision, context: &Context, ui: &mut Ui) -> Result<()> {
        let context = context.later()?;
        if let Some((report, change)) = tolerate(review::decide(reminder, decision, &context), ui)? {
            confirm(decision, &report, &context, ui)?;
            self.answered.push((self.place, change));
            self.place += 1;
        }
        Ok(())
    }

    /// Undoes the last answer, and goes back to its reminder.
    fn undo(&mut self, context: &Context, ui: &mut Ui) -> Result<()> {
        let Some((place, change)) = self.answered.pop() else {
            ui.note("there is nothing to undo in this review");
            return Ok(());
        };
        if tolerate(review::take_back(change, &context.later()?), ui)?.is_some() {
            ui.line("  undone")?;
            self.place = place;
        }
        Ok(())
    }
}

/// Prints a refusal and returns `None`, so that the review goes on. Any other error ends it.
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
