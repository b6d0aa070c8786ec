use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags, note_past_warnings, note_quiet_hours, print_notes};
use super::names::{self, Among};
use crate::app;
use crate::base::english;
use crate::base::problem::{Problem, refuse};
use crate::holidays::DayKind;
use crate::phrase::{self, Note, Previous, Reading};
use crate::reminder::{Details, Entry, Loss, Reminder, ReminderId, Start, State};
use crate::schedule::{Rule, Setting, ShortMonth};
use crate::store::Access;
use crate::system::config::Config;
use crate::system::context::Context;
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// Change a reminder, keeping its id and history
///
/// It keeps what you do not mention: the week of an `every 2 weeks`, the time of day, skips, exceptions and answers. A
/// time alone keeps the days, and `until` alone gives the series an end. To change one occurrence only, use `move`.
#[derive(clap::Args, Default, PartialEq)]
#[command(before_help = examples!(
    "nudj edit 4 every 5 days",
    "nudj edit 4 7:30am",
    "nudj edit 4 --when until jan 22",
    "nudj edit 4 7 --tag health",
    "nudj edit 4 --message \"Pay the rent\" --warn 3d --no-nag",
))]
pub struct Args {
    /// The reminders, by id or by a part of the message, and then any new schedule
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

    /// Let it nag until it is answered
    #[arg(long, conflicts_with = "nag_limit")]
    no_nag_limit: bool,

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
    pub fn run(mut self, context: &Context, ui: &mut Ui) -> Result<()> {
        if self.no_holidays {
            self.schedule.region.holidays = Some("none".into());
        }
        let ids = self.take_apart(context)?;
        if self == Self::default() {
            let hint = format!("say what to change, like: nudj edit {} friday 5pm", ids[0]);
            return Err(refuse("there is nothing to change").hint(hint).into());
        }
        let view = context.view()?;
        let store = app::open(context, Access::Existing)?;
        let edit = |id: &ReminderId| {
            let mut reminder = store.get(*id, view.now)?;
            reminder.set_details(self.new_details(&reminder, context.config()?)?, view.now);
            let (notes, moved) = self.reschedule(&mut reminder, context)?;
            self.change_region(&mut reminder, context)?;
            store.update(&reminder)?;
            moved.map(|entry| store.record(&entry)).transpose()?;
            Ok((reminder, notes))
        };
        let edited: Vec<_> = app::change::commit(&store, "edit", view.now, || ids.iter().map(edit).collect())?;
        let is_an_array = ui.json && edited.len() > 1;
        if is_an_array {
            ui.value(&json::reminders(edited.iter().map(|(reminder, _)| reminder), &view))?;
        }
        for (reminder, notes) in &edited {
            if !is_an_array {
                ui.summary("Edited ", reminder, &view)?;
            }
            self.print_notes(reminder, notes, context, ui)?;
        }
        Ok(())
    }

    /// Returns the reminders that are named. A schedule after them stands for --when.
    fn take_apart(&mut self, context: &Context) -> Result<Vec<ReminderId>> {
        let (words, setting) = (std::mem::take(&mut self.ids), context.setting()?);
        if !self.when.is_empty() {
            return names::ids(&words, Among::All, context);
        }
        let is_a_schedule = |text: &str| phrase::read(text, &setting, None).is_ok() || phrase::is_an_end(text);
        let first = names::first_name(&words, is_a_schedule, Among::All, context)?;
        let (names, schedule) = names::split(&words, first, is_a_schedule);
        self.when.extend(Some(schedule).filter(|schedule| !schedule.is_empty()));
        names::ids(names, Among::All, context)
    }

    fn print_notes(&self, reminder: &Reminder, notes: &[Note], context: &Context, ui: &mut Ui) -> Result<()> {
        let view = context.view()?;
        print_notes(notes, reminder, &view, ui);
        if !self.details.warn.is_empty() {
            note_past_warnings(reminder, &view, ui);
        }
        if !self.details.warn.is_empty() || !self.when.is_empty() || self.no_urgent {
            note_quiet_hours(reminder, context, &view, ui)?;
        }
        if let state @ (State::Stopped | State::Paused) = reminder.state(view.now) {
            ui.note(format!("it is still {state}; to start it now: nudj resume {}", reminder.id));
        }
        Ok(())
    }

    fn new_details(&self, reminder: &Reminder, config: &Config) -> Result<Details, Problem> {
        let (id, mut details) = (reminder.id, reminder.details.clone());
        if let Some(tag) = self.untag.iter().find(|tag| !details.has_tag(tag)) {
            return Err(refuse(format!("#{id} has no tag \"{tag}\"")).hint(format!("`nudj show {id}` lists its tags")));
        }
        let removed = Details { tags: self.untag.iter().map(|tag| tag.trim().into()).collect(), ..Details::default() };
        details.tags.retain(|tag| !self.no_tags && !removed.has_tag(tag));
        if self.no_note {
            details.note = None;
        }
        if self.no_nag {
            details.nag = None;
        }
        if self.no_nag || self.no_nag_limit {
            details.nag_limit = None;
        }
        if self.no_via {
            details.via.clear();
        }
        if self.no_warn {
            details.warn.clear();
        }
        details.urgent &= !self.no_urgent;
        details.message = self.message.clone().unwrap_or(details.message);
        self.details.apply(details, config)
    }

    /// The reminder's own zone and policies stand in for the defaults.
    fn setting(&self, reminder: &Reminder, context: &Context, has_phrase: bool) -> Result<Setting, Problem> {
        let mut setting = context.setting()?;
        let is_pinned = reminder.schedule().zone.is_some();
        if self.no_tz {
            (setting.zone, setting.pinned) = (context.zones.machine()?, false);
        } else if is_pinned || !has_phrase {
            (setting.zone, setting.pinned) = (reminder.zone().clone(), is_pinned);
        }
        if let Some(own) = reminder.schedule().workdays() {
            setting.region = own.code().map(str::to_owned);
        }
        setting.defaults.dst_gap = reminder.schedule().dst_gap;
        // A rule that meets no short month does not show whether it was given `last-day`.
        let policy = reminder.schedule().short_month();
        if policy != ShortMonth::Tell || setting.defaults.short_month == ShortMonth::Skip {
            setting.defaults.short_month = policy;
        }
        Ok(setting)
    }

    /// A whole new phrase has taken the region already.
    fn change_region(&self, reminder: &mut Reminder, context: &Context) -> Result<(), Problem> {
        let (id, flag) = (reminder.id, &self.schedule.region);
        let code = flag.code_or(None)?;
        if flag.holidays.is_none() || reminder.schedule().region() == code.as_deref() {
            return Ok(());
        }
        let workdays = context.holidays.whole(code.as_deref())?;
        let kinds = || reminder.schedule().rules().flat_map(Rule::day_kinds);
        if kinds().next().is_none() {
            let hint = format!(
                "give a schedule with them, like: nudj edit {id} --when every working day --holidays {}",
                code.unwrap_or_default()
            );
            return if self.when.is_empty() {
                Err(refuse(format!("#{id} names no working days or holidays")).hint(hint))
            } else {
                Ok(())
            };
        }
        if workdays.holidays().next().is_none() && kinds().any(DayKind::needs_holidays) {
            return Err(refuse(format!("#{id} names holidays, so it needs a region"))
                .hint("give a schedule without them, with --when"));
        }
        reminder.change_region(&workdays, context.now());
        Ok(())
    }

    /// Returns the notes, and the history row of a waiting occurrence that was given a new time.
    fn reschedule(&self, reminder: &mut Reminder, context: &Context) -> Result<(Vec<Note>, Option<Entry>), Problem> {
        let flags = &self.schedule;
        let has_phrase = !self.when.is_empty() || flags.rrule.is_some();
        if !(has_phrase || self.no_tz || flags.tz.is_some() || flags.dst_gap.is_some() || flags.short_month.is_some()) {
            return Ok(Default::default());
        }
        let (setting, view) = (self.setting(reminder, context, has_phrase)?, context.view()?);
        if has_phrase {
            let reading = flags.read(&self.when.join(" "), setting, Some(Previous::from(&*reminder)))?;
            return Ok(replace_schedule(reminder, reading, &view));
        }
        let Setting { now, zone, pinned, defaults, .. } = flags.apply(setting)?;
        let mut schedule = reminder.schedule().clone();
        (schedule.zone, schedule.dst_gap) = (pinned.then(|| zone.name().to_owned()), defaults.dst_gap);
        flags.short_month.inspect(|policy| schedule.set_short_month(*policy, &zone));
        let had_more = reminder.pending().is_some_and(|pending| pending.rings > now);
        reminder.reschedule(schedule, zone.clone(), Start::default(), now);
        if had_more && reminder.pending().is_none() {
            return Err(refuse("that would leave nothing to come").hint("give a new time as well, with --when"));
        }
        Ok((phrase::advise(reminder.schedule(), &Viewpoint { now, zone, dial: defaults.dial }), None))
    }
}

/// Takes the schedule of a phrase, with a note for each thing that could not be kept.
fn replace_schedule(reminder: &mut Reminder, reading: Reading, view: &Viewpoint) -> (Vec<Note>, Option<Entry>) {
    let Reading { mut schedule, zone, start, mut notes, .. } = reading;
    let (before, now) = (reminder.clone(), view.now);
    let lost_days = reminder.pass_on_exceptions(&mut schedule, &zone, now);
    let moved = reminder.reschedule(schedule, zone, start, now);
    let mut note = |text: String| notes.push(text.into());
    if let Some((first, last)) = lost_days.first().zip(lost_days.last()) {
        note(format!("the new exceptions replace the old ones, which had {}", english::dates(*first, *last)));
    }
    if reminder.state(now) == State::Finished {
        note("all that it names is already answered, so nothing is to come; give another time".into());
    }
    for loss in reminder.losses(&before, now) {
        note(match loss {
            Loss::Snooze => "the snooze ends with the old schedule".into(),
            Loss::Start(at) => {
                let day = english::date(view.zone.wall(at).date());
                format!("it was to start on {day}, and now starts sooner; to keep that, add \"starting {day}\"")
            }
            Loss::Today(at) => {
                let time = view.dial.time(view.zone.wall(at).time());
                format!("today's {time} is now at a time that has passed, so it does not fire")
            }
            Loss::Mark(at) => format!(
                "{} was done, skipped or moved, and that does not pass to another day; see: nudj show {}",
                view.instant(at),
                reminder.id
            ),
        });
    }
    (notes, moved)
}
