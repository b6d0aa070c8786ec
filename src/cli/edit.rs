use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags};
use super::notes::{note_if_not_running, note_past_warnings, note_quiet_hours, print_notes};
use crate::app::edit::{Edit, Edited, Removals};
use crate::system::context::Context;
use crate::ui::{Ui, json};

/// Change a reminder, keeping its id and history
///
/// It keeps what you do not mention: the week of an `every 2 weeks`, the time of day, skips, exceptions and answers. A
/// time alone keeps the days, and so do `starting`, `until`, `for` and `except`, which change only that. To change one
/// occurrence only, use `move`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj edit 4 every 5 days",
    "nudj edit 4 7:30am",
    "nudj edit 4 --when until jan 22",
    "nudj edit 4 7 --tag health",
    "nudj edit 4 --message \"Pay the rent\" --warn 3d --no-nag",
))]
pub(super) struct Args {
    /// The reminders, by id or by words of the message, and then any new schedule
    #[arg(value_name = "ID|PHRASE", required = true)]
    ids: Vec<String>,

    /// A new message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,

    /// A new schedule, in English
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    when: Vec<String>,

    #[command(flatten)]
    schedule: ScheduleFlags,

    #[command(flatten)]
    details: DetailFlags,

    /// Take its schedule away, so that it waits in `list` and the summary
    #[arg(long, conflicts_with_all = ["when", "rrule"])]
    no_date: bool,

    /// Remove a tag
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    untag: Vec<String>,

    /// Remove every tag
    #[arg(long)]
    no_tags: bool,

    /// Remove the note
    #[arg(long, conflicts_with = "note")]
    no_note: bool,

    /// Remove the web address
    #[arg(long, conflicts_with = "url")]
    no_url: bool,

    /// Stop it being urgent
    #[arg(long, conflicts_with = "urgent")]
    no_urgent: bool,

    /// Remove the warnings
    #[arg(long, conflicts_with = "warn")]
    no_warn: bool,

    /// Let it nag until it is answered
    #[arg(long, conflicts_with = "nag_limit")]
    no_nag_limit: bool,

    /// Let an occurrence wait until it is answered or replaced
    #[arg(long, conflicts_with = "expire")]
    no_expire: bool,

    /// Use the configured channels again
    #[arg(long, conflicts_with = "via")]
    no_via: bool,

    /// Follow the machine's zone again
    #[arg(long, conflicts_with = "tz")]
    no_tz: bool,

    /// Go by no region's holidays, so that working days are Monday to Friday
    #[arg(long, conflicts_with = "holidays")]
    no_holidays: bool,
}

impl Args {
    pub(super) fn run(mut self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.no_holidays {
            self.schedule.region.holidays = Some("none".into());
        }
        let removed = Removals {
            tags: self.untag,
            all_tags: self.no_tags,
            note: self.no_note,
            url: self.no_url,
            urgent: self.no_urgent,
            warn: self.no_warn,
            expire: self.no_expire,
            nag_limit: self.no_nag_limit,
            via: self.no_via,
            tz: self.no_tz,
            date: self.no_date,
        };
        let mut edit = Edit {
            message: self.message,
            when: self.when.join(" "),
            schedule: self.schedule.into(),
            details: self.details.into(),
            removed,
        };
        let view = context.view()?;
        let all = edit.run(&self.ids, context)?;
        let is_an_array = ui.json && all.len() > 1;
        if is_an_array {
            ui.value(&json::reminders(all.iter().map(|edited| &edited.reminder), &view))?;
        }
        for edited in &all {
            if !is_an_array {
                ui.summary(if edited.has_changed { "Edited " } else { "" }, &edited.reminder, &view)?;
            }
            print_notes_on(edited, &edit, context, ui)?;
        }
        Ok(())
    }
}

fn print_notes_on(
    Edited { reminder, has_changed, notes }: &Edited,
    edit: &Edit,
    context: &Context,
    ui: &mut Ui,
) -> Result<()> {
    let view = context.view()?;
    if !has_changed {
        ui.note(format!("#{} is like that already, so nothing changed", reminder.id));
    }
    print_notes(notes, reminder, ui);
    if !edit.details.warn.is_empty() {
        note_past_warnings(reminder, &view, ui);
    }
    if !edit.details.warn.is_empty() || !edit.when.is_empty() || edit.removed.urgent {
        note_quiet_hours(reminder, context, &view, ui)?;
    }
    note_if_not_running(reminder, &view, ui);
    Ok(())
}
