//! The notes and hints that several commands print after their result.

use crate::base::problem::Problem;
use crate::phrase::Note;
use crate::reminder::{NoticeKind, Reminder, State};
use crate::system::context::Context;
use crate::system::job_file::Stamp;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Prints notes, each with the command that changes what it is about.
pub(super) fn print_notes(notes: &[Note], reminder: &Reminder, ui: &mut Ui) {
    for note in notes {
        ui.note(&note.text);
        if let Some((purpose, option)) = &note.remedy {
            ui.hint(format!("{purpose}: nudj edit {} {option}", reminder.id));
        }
    }
    for lead in reminder.details.warn.iter().filter(|lead| reminder.is_longer_than_the_repeat(**lead)) {
        ui.note(format!(
            "it repeats within {}, so that warning comes only when no other time lies in between, as before the first",
            lead.english()
        ));
    }
}

/// Says which warnings of the first occurrence are not given, because their time has passed.
pub(super) fn note_past_warnings(reminder: &Reminder, view: &Viewpoint, ui: &mut Ui) {
    let Some(first) = reminder.forecast(view.now).next() else { return };
    for lead in &reminder.details.warn {
        if let Some(at) = lead.before(first, reminder.zone())
            && at <= view.now
        {
            let lead = lead.english();
            let at = view.instant(at);
            ui.note(format!("the warning {lead} before is already past ({at}), so it is not given this time"));
        }
    }
}

/// Says when quiet hours will hold back an occurrence or a warning.
pub(super) fn note_quiet_hours(
    reminder: &Reminder,
    context: &Context,
    view: &Viewpoint,
    ui: &mut Ui,
) -> Result<(), Problem> {
    let Some(quiet) = context.config().quiet else { return Ok(()) };
    if let Some((kind, at)) = reminder.first_held_by(quiet, &context.zones.machine()?, view.now) {
        let at = view.instant(at);
        let end = view.clock_format.time(quiet.to);
        ui.note(match kind {
            NoticeKind::Warning => {
                format!("the warning of {at} is in quiet hours: it comes at {end}, if that is before it is due")
            }
            _ => format!("times like {at} are in quiet hours, and wait until {end}"),
        });
        ui.hint(format!("to have it on time: nudj edit {} --urgent", reminder.id));
    }
    Ok(())
}

/// Says in one line when reminders are not being delivered.
pub(super) fn note_silence(context: &Context, view: &Viewpoint, ui: &mut Ui) {
    let job_file = context.job_file();
    if !job_file.is_stale(view.now) {
        return;
    }
    ui.note(match (job_file.last_tick(), job_file.stamp(Stamp::Installed)) {
        (None, None) => "no tick has run yet, so nothing will be shown; set it up with: nudj install".into(),
        (None, Some(_)) => "no tick has run since `nudj install`; see why with: nudj doctor".into(),
        (Some(last), _) => {
            format!("the last tick ran {}, so nothing is being shown; see why with: nudj doctor", view.relative(last))
        }
    });
}

/// Says when a reminder that was just added or edited will not ring, because it is stopped or paused.
pub(super) fn note_if_not_running(reminder: &Reminder, view: &Viewpoint, ui: &mut Ui) {
    if let state @ (State::Stopped | State::Paused) = reminder.state(view.now) {
        ui.note(format!("it is still {state}; to start it now: nudj resume {}", reminder.id));
    }
}
