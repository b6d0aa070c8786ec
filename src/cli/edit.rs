use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags, print_notes};
use crate::app;
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note, Previous};
use crate::reminder::{Details, Reminder, ReminderId, State};
use crate::schedule::{Setting, ShortMonth, Skip};
use crate::store::Access;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Change a reminder, keeping its id and history
///
/// A new interval with no start is counted from the last occurrence, at the same time of day. A time alone keeps the
/// days. A change to anything but the schedule leaves the next occurrence as it is.
#[derive(clap::Args, Default, PartialEq)]
#[command(before_help = examples!(
    "nudj edit 4 --when every 5 days",
    "nudj edit 4 --when 7:30am",
    "nudj edit 4 --message \"Pay the rent\" --warn 3d --no-nag",
))]
pub struct Args {
    /// The reminder
    id: ReminderId,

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

    /// Remove a tag
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    untag: Vec<String>,

    /// Remove every tag
    #[arg(long)]
    no_tags: bool,

    /// Remove the note
    #[arg(long, conflicts_with = "note")]
    no_note: bool,

    /// Stop it being urgent
    #[arg(long, conflicts_with = "urgent")]
    no_urgent: bool,

    /// Remove the warnings
    #[arg(long, conflicts_with = "warn")]
    no_warn: bool,

    /// Stop it nagging
    #[arg(long, conflicts_with = "nag")]
    no_nag: bool,

    /// Follow the machine's zone again
    #[arg(long, conflicts_with = "tz")]
    no_tz: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self == (Self { id: self.id, ..Self::default() }) {
            let hint = format!("say what to change, like: nudj edit {} --when friday 5pm", self.id);
            return Err(refuse("there is nothing to change").hint(hint).into());
        }
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let (reminder, notes) = store.write(|| {
            let mut reminder = store.get(self.id, view.now)?;
            reminder.set_details(self.new_details(reminder.details.clone())?, view.now);
            let notes = self.reschedule(&mut reminder, context)?;
            store.update(&reminder)?;
            Ok((reminder, notes))
        })?;
        ui.summary("Edited ", &reminder, &view)?;
        print_notes(&notes, &reminder, ui);
        if let state @ (State::Stopped | State::Paused) = reminder.progress.state {
            ui.note(format!("it is still {state}; to start it now: nudj resume {}", self.id));
        }
        Ok(())
    }

    fn new_details(&self, mut details: Details) -> Result<Details, Problem> {
        if let Some(tag) = self.untag.iter().find(|tag| !details.has_tag(tag)) {
            let id = self.id;
            return Err(refuse(format!("#{id} has no tag \"{tag}\"")).hint(format!("`nudj show {id}` lists its tags")));
        }
        let removed = Details { tags: self.untag.iter().map(|tag| tag.trim().into()).collect(), ..Details::default() };
        details.tags.retain(|tag| !self.no_tags && !removed.has_tag(tag));
        details.note.take_if(|_| self.no_note);
        details.nag.take_if(|_| self.no_nag);
        details.warn.retain(|_| !self.no_warn);
        details.urgent &= !self.no_urgent;
        details.message = self.message.clone().unwrap_or(details.message);
        self.details.apply(details)
    }

    /// The reminder's own zone and policies stand in for the defaults.
    fn setting(&self, reminder: &Reminder, context: &Context, has_phrase: bool) -> Result<Setting, Problem> {
        let mut setting = context.setting()?;
        let is_pinned = reminder.schedule.zone.is_some();
        if self.no_tz {
            (setting.zone, setting.pinned) = (context.zones.machine()?, false);
        } else if is_pinned || !has_phrase {
            (setting.zone, setting.pinned) = (reminder.zone.clone(), is_pinned);
        }
        setting.defaults.dst_gap = reminder.schedule.dst_gap;
        if reminder.schedule.rule().is_some_and(|rule| rule.skip == Skip::Backward) {
            setting.defaults.short_month = ShortMonth::LastDay;
        }
        Ok(setting)
    }

    fn reschedule(&self, reminder: &mut Reminder, context: &Context) -> Result<Vec<Note>, Problem> {
        let flags = &self.schedule;
        let has_phrase = !self.when.is_empty() || flags.rrule.is_some();
        if !(has_phrase || self.no_tz || flags.tz.is_some() || flags.dst_gap.is_some() || flags.short_month.is_some()) {
            return Ok(Vec::new());
        }
        let (setting, now) = (self.setting(reminder, context, has_phrase)?, context.now());
        if has_phrase {
            let Reminder { schedule, zone, progress, .. } = &*reminder;
            let previous = Previous { schedule, zone, last: progress.last, next: progress.next };
            let mut reading = flags.read(&self.when.join(" "), setting, Some(previous))?;
            if progress.snoozed_until.is_some() || progress.skips.iter().any(|skip| skip.last.instant(zone) > now) {
                reading.notes.push(String::from("the old schedule's skips and snooze no longer apply").into());
            }
            if reminder.next(now).is_some_and(|next| next <= now) {
                reading
                    .notes
                    .push(String::from("the occurrence that was overdue is dropped with the old schedule").into());
            }
            reminder.set_schedule(reading.schedule, reading.zone, Some(reading.first.moment), now);
            return Ok(reading.notes);
        }
        let Setting { zone, pinned, defaults, .. } = flags.apply(setting)?;
        let mut schedule = reminder.schedule.clone();
        (schedule.zone, schedule.dst_gap) = (pinned.then(|| zone.name().to_owned()), defaults.dst_gap);
        flags.short_month.inspect(|policy| schedule.set_short_month(*policy, &zone));
        let was_coming = reminder.pending().is_some_and(|pending| pending.at > now);
        reminder.adjust_schedule(schedule, zone.clone(), now);
        if was_coming && reminder.pending().is_none() {
            return Err(refuse("that would leave nothing to come").hint("give a new time as well, with --when"));
        }
        Ok(phrase::advise(&reminder.schedule, &Viewpoint { now, zone, dial: defaults.dial }))
    }
}
