//! The list of commands, and what is done around each of them.

use anyhow::Result;
use clap::Subcommand;

use super::{
    add, agenda, cal, complete, completions, doctor, done, edit, export, follow, history, holidays, import, install,
    list, moving, next, open, overdue, pause, phone, popup, redo, remind, report, resume, review, rm, show, skip,
    snooze, status, stop, sync, tick, today, undo, unfollow, uninstall, when,
};
use crate::app::punctual;
use crate::dav::TaskList;
use crate::system::context::Context;
use crate::ui::Ui;

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum CliCommand {
    Add(add::Args),
    Remind(remind::Args),
    When(when::Args),
    List(list::Args),
    Show(show::Args),
    Open(open::Args),
    Edit(edit::Args),
    Done(done::Args),
    Snooze(snooze::Args),
    Skip(skip::Args),
    Move(moving::Args),
    Pause(pause::Args),
    Stop(stop::Args),
    Resume(resume::Args),
    Rm(rm::Args),
    Undo(undo::Args),
    Redo(redo::Args),
    Review(review::Args),
    Today(today::Args),
    Tomorrow(agenda::Tomorrow),
    Week(agenda::Week),
    Overdue(overdue::Args),
    Next(next::Args),
    Status(status::Args),
    Agenda(agenda::Args),
    Cal(cal::Args),
    Holidays(holidays::Args),
    History(history::Args),
    Report(report::Args),
    Tick(tick::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Phone(phone::Args),
    Sync(sync::Args),
    Follow(follow::Args),
    Unfollow(unfollow::Args),
    Import(import::Args),
    Export(export::Args),
    Completions(completions::Args),
    #[command(name = "__complete", hide = true)]
    Complete(complete::Args),
    #[command(name = "__popup", hide = true)]
    Popup(popup::Args),
}

impl CliCommand {
    /// Whether it reads a schedule. Such a command is refused while the config file has a fault, since a default in
    /// place of the user's setting could give the schedule another meaning for good.
    fn reads_a_schedule(&self) -> bool {
        use CliCommand::*;
        !self.only_lists_sources()
            && matches!(self, Add(_) | Remind(_) | Edit(_) | When(_) | Import(_) | Follow(_) | Unfollow(_))
    }

    fn only_lists_sources(&self) -> bool {
        matches!(self, Self::Follow(args) if args.name.is_none())
    }

    fn changes_reminders(&self) -> bool {
        use CliCommand::*;
        if self.only_lists_sources() {
            return false;
        }
        matches!(
            self,
            Add(_)
                | Remind(_)
                | Edit(_)
                | Done(_)
                | Snooze(_)
                | Skip(_)
                | Move(_)
                | Pause(_)
                | Stop(_)
                | Resume(_)
                | Rm(_)
                | Undo(_)
                | Redo(_)
                | Import(_)
                | Follow(_)
                | Unfollow(_)
        )
    }
}

/// Runs a command, or `list` if none was given, and warns of faults in the config file and in the days off.
///
/// `list` stands in for the CalDAV list of the config file, in tests.
pub(super) fn run(
    command: Option<CliCommand>,
    context: &Context,
    list: Option<&dyn TaskList>,
    ui: &mut Ui,
) -> Result<()> {
    let command = command.unwrap_or_else(|| CliCommand::List(list::Args::default()));
    // `tick` and `doctor` report faults themselves, and `status` never warns.
    let mentions_faults = !matches!(command, CliCommand::Tick(_) | CliCommand::Doctor(_) | CliCommand::Status(_));
    if let Some(fault) = context.config_fault() {
        // `phone` writes to the config file.
        if command.reads_a_schedule() || matches!(command, CliCommand::Phone(_)) {
            return Err(fault.into());
        }
        if mentions_faults
            && !matches!(command, CliCommand::Complete(_) | CliCommand::Completions(_) | CliCommand::Sync(_))
        {
            ui.warning(format!("{fault}; the default stands in for that"));
        }
    }
    let reads_days_off = command.reads_a_schedule() || matches!(command, CliCommand::Holidays(_));
    if command.changes_reminders() {
        punctual::followed_up(context, || dispatch(command, context, list, ui))?;
    } else {
        dispatch(command, context, list, ui)?;
    }
    if let Some(fault) = context.holidays.fault()
        && mentions_faults
    {
        ui.warning(format!("{fault}; reminders go by the days off that were last read"));
    }
    if reads_days_off {
        for note in context.holidays.notes() {
            ui.note(note);
        }
    }
    Ok(())
}

fn dispatch(command: CliCommand, context: &Context, list: Option<&dyn TaskList>, ui: &mut Ui) -> Result<()> {
    match command {
        CliCommand::Add(args) => args.run(context, ui),
        CliCommand::Remind(args) => args.run(context, ui),
        CliCommand::When(args) => args.run(context, ui),
        CliCommand::List(args) => args.run(context, ui),
        CliCommand::Show(args) => args.run(context, ui),
        CliCommand::Edit(args) => args.run(context, ui),
        CliCommand::Done(args) => args.run(context, ui),
        CliCommand::Snooze(args) => args.run(context, ui),
        CliCommand::Skip(args) => args.run(context, ui),
        CliCommand::Move(args) => args.run(context, ui),
        CliCommand::Pause(args) => args.run(context, ui),
        CliCommand::Stop(args) => args.run(context, ui),
        CliCommand::Resume(args) => args.run(context, ui),
        CliCommand::Rm(args) => args.run(context, ui),
        CliCommand::Undo(args) => args.run(context, ui),
        CliCommand::Redo(args) => args.run(context, ui),
        CliCommand::Review(args) => args.run(context, ui),
        CliCommand::Today(args) => args.run(context, ui),
        CliCommand::Tomorrow(args) => args.run(context, ui),
        CliCommand::Week(args) => args.run(context, ui),
        CliCommand::Overdue(args) => args.run(context, ui),
        CliCommand::Next(args) => args.run(context, ui),
        CliCommand::Status(args) => args.run(context, ui),
        CliCommand::Agenda(args) => args.run(context, ui),
        CliCommand::Cal(args) => args.run(context, ui),
        CliCommand::Holidays(args) => args.run(context, ui),
        CliCommand::History(args) => args.run(context, ui),
        CliCommand::Report(args) => args.run(context, ui),
        CliCommand::Tick(args) => args.run(context, ui),
        CliCommand::Install(args) => args.run(context, ui),
        CliCommand::Uninstall(args) => args.run(context, ui),
        CliCommand::Doctor(args) => args.run(context, ui),
        CliCommand::Sync(args) => punctual::around(context, || args.run(context, list, ui)),
        CliCommand::Phone(args) => args.run(context, ui),
        CliCommand::Follow(args) => args.run(context, ui),
        CliCommand::Unfollow(args) => args.run(context, ui),
        CliCommand::Open(args) => args.run(context, ui),
        CliCommand::Import(args) => args.run(context, ui),
        CliCommand::Export(args) => args.run(context, ui),
        CliCommand::Completions(args) => args.run(ui),
        CliCommand::Complete(args) => args.run(context, ui),
        CliCommand::Popup(args) => args.run(context),
    }
}
