//! Editing reminders: reading the words and options, and saying what an edit could not keep.

use anyhow::Result;

use super::change;
use super::names::{Among, Names, Prefer};
use super::names_and_time::First;
use super::options::{DetailOptions, ScheduleOptions, refuse_expiry_after_done, region_or};
use crate::base::english;
use crate::base::problem::{Problem, refuse};
use crate::holidays::{DayKind, Workdays, WorkdaysKey};
use crate::phrase::{self, Note, Previous, Reading};
use crate::reminder::{Details, Loss, Reminder, ReminderId, ScheduleStart, State};
use crate::schedule::{Repeat, Rule, Setting, ShortMonth};
use crate::store::{Access, Store};
use crate::system::config::Config;
use crate::system::context::Context;
use crate::zone::Viewpoint;

#[derive(Default, PartialEq)]
pub(crate) struct Edit {
    pub message: Option<String>,
    /// A new schedule in English. It is empty if none is given.
    pub when: String,
    pub schedule: ScheduleOptions,
    pub details: DetailOptions,
    pub removed: Removals,
}

/// What an edit takes away.
#[derive(Default, PartialEq)]
pub(crate) struct Removals {
    pub tags: Vec<String>,
    pub all_tags: bool,
    pub note: bool,
    pub url: bool,
    pub urgent: bool,
    pub warn: bool,
    pub expire: bool,
    pub nag_limit: bool,
    pub via: bool,
    pub tz: bool,
    pub date: bool,
}

pub(crate) struct Edited {
    pub reminder: Reminder,
    pub has_changed: bool,
    pub notes: Vec<Note>,
}

impl Edit {
    /// `words` name the reminders. A schedule after them becomes `when`.
    pub(crate) fn run(&mut self, words: &[String], context: &Context) -> Result<Vec<Edited>> {
        let store = super::open(context, Access::Existing)?;
        let ids = self.read_names(words, &store, context)?;
        if *self == Self::default() {
            let hint = format!("say what to change, like: nudj edit {} friday 5pm", ids[0]);
            return Err(refuse("there is nothing to change").hint(hint).into());
        }
        change::commit(&store, "edit", context.now(), || {
            let mut edited = Vec::new();
            for id in ids {
                edited.push(self.apply(id, &store, context)?);
            }
            Ok(edited)
        })
    }

    /// Returns the reminders that the words name. Unless `--when` was given, the words after the names become `when`.
    fn read_names(&mut self, words: &[String], store: &Store, context: &Context) -> Result<Vec<ReminderId>> {
        let names = Names { store, among: Among::All, prefer: Prefer::None, now: context.now() };
        if !self.when.is_empty() {
            return Ok(names.read(words)?.ids);
        }
        let setting = context.setting()?;
        // An amendment cannot be read without the reminder's schedule, but it counts as a time here.
        let read = |text: &str| match phrase::read(text, &setting, None) {
            Ok(reading) => Ok(Some(reading.schedule)),
            Err(_) if phrase::is_an_amendment(text, &setting) => Ok(None),
            Err(problem) => Err(problem),
        };
        let named = names.read_with_a_time(words, First::IsAName, read)?;
        self.when = named.time;
        Ok(named.ids)
    }

    fn touches_the_schedule(&self) -> bool {
        self.schedule != ScheduleOptions::default() || self.has_phrase() || self.removed.tz || self.removed.date
    }

    /// Whether a whole new schedule is given, in English or as an RRULE.
    fn has_phrase(&self) -> bool {
        !self.when.is_empty() || self.schedule.rrule.is_some()
    }

    fn apply(&self, id: ReminderId, store: &Store, context: &Context) -> Result<Edited> {
        let mut reminder = store.get(id, context.now())?;
        if self.touches_the_schedule() {
            reminder = store.with_whole_ledger(reminder)?;
        }
        let counter = reminder.ledger().counter;
        reminder.set_details(self.new_details(&reminder, context.config())?, context.now());
        let notes = self.reschedule(&mut reminder, context)?;
        self.change_region(&mut reminder, context)?;
        refuse_expiry_after_done(&reminder)?;
        let has_changed = reminder.ledger().counter != counter;
        if has_changed {
            store.update(&reminder)?;
        }
        Ok(Edited { reminder, has_changed, notes })
    }

    fn new_details(&self, reminder: &Reminder, config: &Config) -> Result<Details, Problem> {
        let id = reminder.id;
        let removed = &self.removed;
        let mut details = reminder.details.clone();
        if let Some(tag) = removed.tags.iter().find(|tag| !details.has_tag(tag)) {
            return Err(refuse(format!("#{id} has no tag \"{tag}\"")).hint(format!("`nudj show {id}` lists its tags")));
        }
        if removed.all_tags {
            details.tags.clear();
        }
        for unwanted in &removed.tags {
            let unwanted = unwanted.trim().to_lowercase();
            details.tags.retain(|tag| tag.to_lowercase() != unwanted);
        }
        if removed.note {
            details.note = None;
        }
        if removed.url {
            details.url = None;
        }
        if removed.expire {
            details.expire = None;
        }
        if removed.nag_limit {
            details.nag_limit = None;
        }
        if removed.via {
            details.via.clear();
        }
        if removed.warn {
            details.warn.clear();
        }
        if removed.urgent {
            details.urgent = false;
        }
        if let Some(message) = &self.message {
            details.message = message.clone();
        }
        self.details.apply(details, config)
    }

    /// The setting in which the edit is read. The reminder's own zone, region and policies replace the defaults.
    fn setting(&self, reminder: &Reminder, context: &Context) -> Result<Setting, Problem> {
        let mut setting = context.setting()?;
        let is_pinned = reminder.schedule().zone.is_some();
        if self.removed.tz {
            setting.zone = context.zones.machine()?;
            setting.pinned = false;
        } else if is_pinned || !self.has_phrase() {
            setting.zone = reminder.zone().clone();
            setting.pinned = is_pinned;
        }
        if let Some(own) = reminder.schedule().workdays() {
            setting.region = own.code().map(str::to_owned);
        }
        setting.defaults.dst_gap = reminder.schedule().dst_gap;
        // A rule that never meets a short month reports `Tell` even if it was given `last-day`, so `Tell` does not
        // replace that default.
        let policy = reminder.schedule().short_month();
        if policy != ShortMonth::Tell || setting.defaults.short_month == ShortMonth::Skip {
            setting.defaults.short_month = policy;
        }
        Ok(setting)
    }

    /// Applies `--holidays` to the schedule. If a new phrase was given, that has taken the region already.
    fn change_region(&self, reminder: &mut Reminder, context: &Context) -> Result<(), Problem> {
        let id = reminder.id;
        let code = region_or(self.schedule.holidays.as_deref(), None)?;
        if self.schedule.holidays.is_none() || reminder.schedule().region() == code.as_deref() {
            return Ok(());
        }
        let whose = reminder.schedule().workdays().map(Workdays::whose).unwrap_or_default();
        let workdays = context.holidays.whole(&WorkdaysKey::new(code.as_deref(), whose))?;
        let day_kinds: Vec<DayKind> = reminder.schedule().rules().flat_map(Rule::day_kinds).collect();
        if day_kinds.is_empty() {
            if !self.when.is_empty() {
                return Ok(());
            }
            let hint = format!(
                "give a schedule with them, like: nudj edit {id} --when every working day --holidays {}",
                code.unwrap_or_default()
            );
            return Err(refuse(format!("#{id} names no working days or holidays")).hint(hint));
        }
        if workdays.holidays().next().is_none() && day_kinds.into_iter().any(DayKind::needs_holidays) {
            return Err(refuse(format!("#{id} names holidays, so it needs a region"))
                .hint("give a schedule without them, with --when"));
        }
        reminder.change_region(&workdays, context.now());
        Ok(())
    }

    fn reschedule(&self, reminder: &mut Reminder, context: &Context) -> Result<Vec<Note>, Problem> {
        let options = &self.schedule;
        if self.removed.date {
            if self.has_phrase() {
                return Err(refuse("--no-date does not go with a schedule").hint("keep one of them"));
            }
            reminder.reschedule(
                Repeat::NoDate.into(),
                context.zones.machine()?,
                ScheduleStart::default(),
                context.now(),
            );
            return Ok(Vec::new());
        }
        let changes_zone = self.removed.tz || options.tz.is_some();
        let changes_policy = options.dst_gap.is_some() || options.short_month.is_some();
        if !self.has_phrase() && !changes_zone && !changes_policy {
            return Ok(Vec::new());
        }
        let setting = self.setting(reminder, context)?;
        let view = context.view()?;
        if !self.has_phrase() {
            return self.change_zone_and_policies(reminder, setting);
        }
        let previous = Previous::of(reminder, view.now);
        let previous = if previous.schedule.has_no_date() { None } else { Some(previous) };
        let reading = options.read(&self.when, setting, previous)?;
        Ok(replace_schedule(reminder, reading, &view))
    }

    /// Keeps the reminder's days and times, and changes only its zone and what it does in a gap or a short month.
    fn change_zone_and_policies(&self, reminder: &mut Reminder, setting: Setting) -> Result<Vec<Note>, Problem> {
        let Setting { now, zone, pinned, defaults, .. } = self.schedule.apply(setting)?;
        let mut schedule = reminder.schedule().clone();
        schedule.zone = if pinned { Some(zone.name().to_owned()) } else { None };
        schedule.dst_gap = defaults.dst_gap;
        if let Some(policy) = self.schedule.short_month {
            schedule.set_short_month(policy, &zone);
        }
        let had_more = reminder.pending().is_some_and(|pending| pending.rings > now);
        reminder.reschedule(schedule, zone.clone(), ScheduleStart::default(), now);
        if had_more && reminder.pending().is_none() {
            return Err(refuse("that would leave nothing to come").hint("give a new time as well, with --when"));
        }
        Ok(phrase::advise(reminder.schedule(), &Viewpoint { now, zone, clock_format: defaults.clock_format }))
    }
}

/// Gives the reminder the schedule of a phrase. Returns the phrase's notes, and one for each thing that was not kept.
fn replace_schedule(reminder: &mut Reminder, reading: Reading, view: &Viewpoint) -> Vec<Note> {
    let Reading { mut schedule, zone, start, mut notes, .. } = reading;
    let now = view.now;
    let before = reminder.clone();
    let lost_days = reminder.pass_on_exceptions(&mut schedule, &zone, now);
    reminder.reschedule(schedule, zone, start, now);
    if let (Some(first), Some(last)) = (lost_days.first(), lost_days.last()) {
        let days = english::dates(*first, *last);
        notes.push(format!("the new exceptions replace the old ones, which had {days}").into());
    }
    if reminder.state(now) == State::Finished {
        let text = "all that it names is already answered, so nothing is to come; give another time";
        notes.push(text.to_owned().into());
    }
    for loss in reminder.losses(&before, now) {
        notes.push(loss_in_words(loss, reminder.id, view).into());
    }
    notes
}

fn loss_in_words(loss: Loss, id: ReminderId, view: &Viewpoint) -> String {
    match loss {
        Loss::Snooze => "the snooze ends with the old schedule".into(),
        Loss::Start(at) => {
            let day = english::date(view.zone.wall(at).date());
            format!("it was to start on {day}, and now starts sooner; to keep that, add \"starting {day}\"")
        }
        Loss::Today(at) => {
            let time = view.clock_format.time(view.zone.wall(at).time());
            format!("today's {time} is now at a time that has passed, so it does not fire")
        }
        Loss::Answer(at) => format!(
            "{} was done, skipped or moved, and that does not pass to another day; see: nudj show {id}",
            view.instant(at)
        ),
    }
}
