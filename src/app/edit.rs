//! Editing reminders: reading the words and options, and saying what an edit could not keep.

use anyhow::Result;

use super::change;
use super::names::{Among, First, Names, Prefer};
use super::options::{DetailOptions, ScheduleOptions, refuse_expiry_after_done, region_or};
use crate::base::english;
use crate::base::problem::{Problem, refuse};
use crate::holidays::{DayKind, Workdays, WorkdaysKey};
use crate::phrase::{self, Note, Previous, Reading};
use crate::reminder::{Details, Loss, Reminder, ReminderId, Start, State};
use crate::schedule::{Repeat, Rule, Setting, ShortMonth};
use crate::store::{Access, Store};
use crate::system::config::Config;
use crate::system::context::Context;
use crate::zone::Viewpoint;

#[derive(Default, PartialEq)]
pub struct Edit {
    pub message: Option<String>,
    /// A new schedule in English, or nothing.
    pub when: String,
    pub schedule: ScheduleOptions,
    pub details: DetailOptions,
    pub removed: Removed,
}

/// What an edit takes away.
#[derive(Default, PartialEq)]
pub struct Removed {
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

pub struct Edited {
    pub reminder: Reminder,
    pub has_changed: bool,
    pub notes: Vec<Note>,
}

impl Edit {
    /// `words` name the reminders. A schedule after them becomes `when`.
    pub fn run(&mut self, words: &[String], context: &Context) -> Result<Vec<Edited>> {
        let store = super::open(context, Access::Existing)?;
        let ids = self.take_apart(words, &store, context)?;
        if *self == Self::default() {
            let hint = format!("say what to change, like: nudj edit {} friday 5pm", ids[0]);
            return Err(refuse("there is nothing to change").hint(hint).into());
        }
        change::commit(&store, "edit", context.now(), || {
            ids.iter().map(|id| self.apply(*id, &store, context)).collect()
        })
    }

    fn take_apart(&mut self, words: &[String], store: &Store, context: &Context) -> Result<Vec<ReminderId>> {
        let names = Names { store, among: Among::All, prefer: Prefer::None, now: context.now() };
        if !self.when.is_empty() {
            return Ok(names.read(words)?.ids);
        }
        let setting = context.setting()?;
        let read = |text: &str| match phrase::read(text, &setting, None) {
            Ok(reading) => Ok(Some(reading.schedule)),
            Err(_) if phrase::is_an_amendment(text) => Ok(None),
            Err(problem) => Err(problem),
        };
        let named = names.read_with_a_time(words, First::IsAName, read)?;
        self.when = named.time;
        Ok(named.ids)
    }

    fn apply(&self, id: ReminderId, store: &Store, context: &Context) -> Result<Edited> {
        let mut reminder = store.get(id, context.now())?;
        if self.schedule != ScheduleOptions::default() || !self.when.is_empty() || self.removed.tz || self.removed.date
        {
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
        let (id, removed) = (reminder.id, &self.removed);
        let mut details = reminder.details.clone();
        if let Some(tag) = removed.tags.iter().find(|tag| !details.has_tag(tag)) {
            return Err(refuse(format!("#{id} has no tag \"{tag}\"")).hint(format!("`nudj show {id}` lists its tags")));
        }
        let is_removed =
            |tag: &String| removed.tags.iter().any(|each| each.trim().to_lowercase() == tag.to_lowercase());
        details.tags.retain(|tag| !removed.all_tags && !is_removed(tag));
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
        details.urgent &= !removed.urgent;
        details.message = self.message.clone().unwrap_or(details.message);
        self.details.apply(details, config)
    }

    /// The reminder's own zone and policies stand in for the defaults.
    fn setting(&self, reminder: &Reminder, context: &Context, has_phrase: bool) -> Result<Setting, Problem> {
        let mut setting = context.setting()?;
        let is_pinned = reminder.schedule().zone.is_some();
        if self.removed.tz {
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
        let id = reminder.id;
        let code = region_or(self.schedule.holidays.as_deref(), None)?;
        if self.schedule.holidays.is_none() || reminder.schedule().region() == code.as_deref() {
            return Ok(());
        }
        let whose = reminder.schedule().workdays().map(Workdays::whose).unwrap_or_default();
        let workdays = context.holidays.whole(&WorkdaysKey::new(code.as_deref(), whose))?;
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

    fn reschedule(&self, reminder: &mut Reminder, context: &Context) -> Result<Vec<Note>, Problem> {
        let options = &self.schedule;
        let has_phrase = !self.when.is_empty() || options.rrule.is_some();
        if self.removed.date {
            if has_phrase {
                return Err(refuse("--no-date does not go with a schedule").hint("keep one of them"));
            }
            reminder.reschedule(Repeat::NoDate.into(), context.zones.machine()?, Start::default(), context.now());
            return Ok(Vec::new());
        }
        if !(has_phrase
            || self.removed.tz
            || options.tz.is_some()
            || options.dst_gap.is_some()
            || options.short_month.is_some())
        {
            return Ok(Vec::new());
        }
        let (setting, view) = (self.setting(reminder, context, has_phrase)?, context.view()?);
        if has_phrase {
            let previous = Some(Previous::of(reminder, view.now)).filter(|it| !it.schedule.has_no_date());
            let reading = options.read(&self.when, setting, previous)?;
            return Ok(replace_schedule(reminder, reading, &view));
        }
        let Setting { now, zone, pinned, defaults, .. } = options.apply(setting)?;
        let mut schedule = reminder.schedule().clone();
        (schedule.zone, schedule.dst_gap) = (pinned.then(|| zone.name().to_owned()), defaults.dst_gap);
        if let Some(policy) = options.short_month {
            schedule.set_short_month(policy, &zone);
        }
        let had_more = reminder.pending().is_some_and(|pending| pending.rings > now);
        reminder.reschedule(schedule, zone.clone(), Start::default(), now);
        if had_more && reminder.pending().is_none() {
            return Err(refuse("that would leave nothing to come").hint("give a new time as well, with --when"));
        }
        Ok(phrase::advise(reminder.schedule(), &Viewpoint { now, zone, clock_format: defaults.clock_format }))
    }
}

/// Takes the schedule of a phrase, with a note for each thing that could not be kept.
fn replace_schedule(reminder: &mut Reminder, reading: Reading, view: &Viewpoint) -> Vec<Note> {
    let Reading { mut schedule, zone, start, mut notes, .. } = reading;
    let (before, now) = (reminder.clone(), view.now);
    let lost_days = reminder.pass_on_exceptions(&mut schedule, &zone, now);
    reminder.reschedule(schedule, zone, start, now);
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
                let time = view.clock_format.time(view.zone.wall(at).time());
                format!("today's {time} is now at a time that has passed, so it does not fire")
            }
            Loss::Answer(at) => format!(
                "{} was done, skipped or moved, and that does not pass to another day; see: nudj show {}",
                view.instant(at),
                reminder.id
            ),
        });
    }
    notes
}
