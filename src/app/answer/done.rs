//! `nudj done`.

use anyhow::Result;

use super::occurrence::{aim_within, more_than_one, offer_of};
use super::{AnswerReport, Answering, Chosen, NOTHING_WAITING};
use crate::app::change::ChangeStep;
use crate::app::command_words::{AnswerCommand, command_for_early, spelt};
use crate::app::names::{Among, Prefer};
use crate::app::names_and_time::First;
use crate::base::problem::{Offer, Problem, refuse};
use crate::channel::unanswered_in_words;
use crate::phrase;
use crate::reminder::{Aim, NoTarget, Reminder, ReminderId, State, Stretch, Verb};
use crate::schedule::Setting;
use crate::system::context::Context;
use crate::zone::{DAY, Instant, SECOND, Viewpoint};

pub(crate) struct Done<'a> {
    pub chosen: Chosen<'a>,
    pub early: bool,
    /// What `--at` says of when it was done. If it is empty, it was done now.
    pub at: &'a str,
}

/// What the command line says, once it has been read.
struct DoneRequest {
    /// The reminder that was named by words of its message, and not by its id.
    by_name: Option<ReminderId>,
    /// The day or time of the occurrence, if the words name one.
    occurrence: Option<Stretch>,
    /// The day or time that `--at` gives.
    done_within: Option<Stretch>,
}

impl Done<'_> {
    pub(crate) fn run(&self, context: &Context) -> Result<AnswerReport> {
        let answering = Answering::open(AnswerCommand::Done, context)?;
        let setting = context.setting()?;
        let now = answering.view.now;
        let prefer = if self.early { Prefer::None } else { Prefer::WaitingOrJustDone };
        let names = answering.names(Among::Live, prefer);
        let named =
            names.read_with_a_time(self.chosen.words, First::IsAName, |text| self.read_occurrence(text, &setting))?;
        let occurrence = if named.time.is_empty() { None } else { Some(self.read_occurrence(&named.time, &setting)?) };
        let done_within = if self.at.is_empty() { None } else { Some(phrase::read_past(self.at, &setting)?) };
        let request = DoneRequest { by_name: named.by_name, occurrence, done_within };
        let mut notes = Vec::new();
        let action =
            |reminder: &mut Reminder, shown: Aim| self.answer(reminder, shown, &request, &answering, &mut notes);
        let mut report = if self.chosen.is_a_group() {
            answering.apply_to_group(
                self.chosen.tag,
                |each| self.is_in_the_group(each, now),
                NOTHING_WAITING,
                action,
            )?
        } else {
            answering.apply(&named.ids, action)?
        };
        report.notes.extend(notes);
        Ok(report)
    }

    /// Works out which occurrence of one reminder was done and when, and completes it.
    fn answer(
        &self,
        reminder: &mut Reminder,
        shown: Aim,
        request: &DoneRequest,
        answering: &Answering,
        notes: &mut Vec<String>,
    ) -> Result<ChangeStep> {
        let DoneRequest { by_name, occurrence, done_within } = request;
        let view = &answering.view;
        // The answer may be for an earlier occurrence, and only the whole ledger says what became of those.
        let may_be_stale = reminder.waiting().is_none() && (reminder.details.expire.is_some() || !reminder.is_live());
        if occurrence.is_some() || done_within.is_some() || may_be_stale {
            *reminder = answering.store.with_whole_ledger(reminder.clone())?;
        }
        if *by_name == Some(reminder.id) && !self.early && occurrence.is_none() {
            refuse_a_far_one_off(reminder, view)?;
        }
        let at = match done_within {
            Some(within) => time_within(within, reminder, view.now)?,
            None => view.now,
        };
        let aim = match occurrence {
            Some(within) if self.early => aim_within(within),
            Some(within) => aim_at_the_past(within, reminder, view)?,
            None => self.aim(reminder, shown, at, view)?,
        };
        if let Some(note) = note_on_an_earlier_one(reminder, aim, at, view) {
            notes.push(note);
        }
        Ok(self.complete(reminder, aim, at, view)?)
    }

    /// Reads the words that name an occurrence. Without `--early`, "monday" is last Monday.
    fn read_occurrence(&self, text: &str, setting: &Setting) -> Result<Stretch, Problem> {
        if self.early {
            return phrase::read_stretch(text, setting);
        }
        match phrase::read_past(text, setting) {
            Ok(past) => Ok(past),
            // A coming time is read too, so that the refusal can suggest `--early`.
            Err(fault) => phrase::read_stretch(text, setting).or(Err(fault)),
        }
    }

    fn is_in_the_group(&self, reminder: &Reminder, now: Instant) -> bool {
        if let Some(is_in_the_backlog) = self.chosen.backlog.includes(reminder, now) {
            return is_in_the_backlog;
        }
        reminder.is_overdue(now) || (reminder.state(now) == State::Active && reminder.waiting().is_some())
    }

    /// Chooses the occurrence when the words name none. `shown` is that of the last notification, or `Aim::Current` if
    /// the reminder was named.
    fn aim(&self, reminder: &Reminder, shown: Aim, at: Instant, view: &Viewpoint) -> Result<Aim, Problem> {
        Ok(match shown {
            _ if self.early => Aim::Next,
            Aim::Warned(due) if due > view.now && reminder.awaits(shown, view.now) => {
                let id = reminder.id;
                return Err(refuse(format!(
                    "the last notification was a warning: #{id} is not due until {}",
                    view.instant(due)
                ))
                .hint(format!("if it is done already: {}", command_for_early(reminder, due, view))));
            }
            // It was done before the shown occurrence was due, so the time decides which occurrence it was for.
            Aim::Shown(due) if at < due && reminder.awaits(shown, view.now) => Aim::Current,
            Aim::Current if self.chosen.is_a_group() && at == view.now => Aim::Due,
            aim => aim,
        })
    }

    /// Marks the occurrence as done at `at`. If there is none to mark, it refuses or says why nothing changed.
    fn complete(
        &self,
        reminder: &mut Reminder,
        aim: Aim,
        at: Instant,
        view: &Viewpoint,
    ) -> Result<ChangeStep, Problem> {
        let id = reminder.id;
        let now = view.now;
        if at < now.min(reminder.origin.created_at) && reminder.schedule().is_series() {
            return Err(refuse(format!("#{id} was added after that time")).hint("give a later time"));
        }
        let is_open = reminder.is_overdue(now) || reminder.waiting().is_some();
        // Each command that a hint suggests repeats the user's `--at`.
        let with_at = if self.at.is_empty() { String::new() } else { format!(" --at {}", self.at) };
        let why = match (reminder.target(aim, Verb::Done(at), now), aim) {
            (Ok(picked), _) => return Ok(ChangeStep::Changed(reminder.done(picked, at, now)?)),
            (Err(NoTarget::Ambiguous { earlier, next }), _) => {
                let cause =
                    format!("#{id} is nearly due again, and {} is not answered; say which", view.instant(earlier));
                return Err(refuse(cause)
                    .hint(format!("for {}: nudj done {id} {}{with_at}", view.instant(earlier), spelt(earlier, view)))
                    .hint(format!("for {}: nudj done {id} --early{with_at}", view.instant(next)))
                    .offer(offer_of(id, earlier, view))
                    .offer(Offer { arguments: vec![id.to_string(), "--early".into()], ..offer_of(id, next, view) }));
            }
            (Err(NoTarget::Several(first, second)), _) => {
                let rest = if self.early { format!(" --early{with_at}") } else { with_at };
                return Err(more_than_one([first, second], AnswerCommand::Done, id, &rest, view));
            }
            (Err(NoTarget::Nothing), Aim::Within(..)) => {
                return Err(refuse(format!("#{id} has no occurrence then"))
                    .hint(format!("`nudj report {id}` lists the past ones; a coming one needs --early")));
            }
            (Err(NoTarget::Answered(_)), Aim::Current) if is_open => {
                return Err(refuse(format!("the occurrence of #{id} before that time is already answered"))
                    .hint(format!("for the latest one, leave out --at: nudj done {id}")));
            }
            (Err(NoTarget::Answered(due)), Aim::Next) if reminder.schedule().is_series() => {
                format!("#{id} is already done for {}, so nothing changed", view.instant(due))
            }
            (Err(NoTarget::Answered(_)), Aim::Next) => {
                format!("#{id} was done less than a minute ago, so nothing changed")
            }
            (Err(NoTarget::Answered(due)), Aim::Current) => format!(
                "{} is already answered, so nothing changed; if it was for the coming one: nudj done {id} --early{with_at}",
                view.instant(due)
            ),
            (Err(NoTarget::Answered(due)), _) => {
                format!("#{id} is already done for {}, so nothing changed", view.instant(due))
            }
            (Err(NoTarget::Nothing), Aim::Next) if reminder.state(now) == State::Paused => {
                return Err(reminder.unavailable("complete early", now));
            }
            (Err(NoTarget::Nothing), Aim::Current | Aim::Shown(_))
                if reminder.ledger().settled.is_none()
                    && let Some(due) = reminder.just_missed(now) =>
            {
                let cause = format!("{} of #{id} has gone stale, so nothing is waiting", view.instant(due));
                return Err(
                    refuse(cause).hint(format!("if that is done: nudj done {id} {}{with_at}", spelt(due, view)))
                );
            }
            (Err(NoTarget::Nothing), aim) => nothing_to_complete(reminder, aim, view),
        };
        Ok(ChangeStep::Unchanged(why))
    }
}

/// A note that the occurrence before this one is still unanswered. Paying this month's rent does not pay last month's.
fn note_on_an_earlier_one(reminder: &Reminder, aim: Aim, at: Instant, view: &Viewpoint) -> Option<String> {
    let ring = reminder.target(aim, Verb::Done(at), view.now).ok()?.ring();
    let earlier = reminder.unanswered_before(&ring)?;
    if earlier >= ring.due || ring.due > view.now {
        return None;
    }
    let words = unanswered_in_words(earlier, view);
    Some(format!("{words}; if that is done too: nudj done {} {}", reminder.id, spelt(earlier, view)))
}

/// Aims at the part of a day or a time that has come. If its only occurrence is still ahead, that needs `--early`.
fn aim_at_the_past(within: &Stretch, reminder: &Reminder, view: &Viewpoint) -> Result<Aim, Problem> {
    let whole = aim_within(within);
    let verb = Verb::Done(view.now);
    let Aim::Within(from, through) = whole else { return Ok(whole) };
    // After a flight west, what is waiting can be due later than now.
    let has_come = reminder.waiting().map_or(view.now, |waiting| waiting.due.max(view.now));
    let past = Aim::Within(from, through.min(has_come));
    if reminder.target(past, verb, view.now) != Err(NoTarget::Nothing) {
        return Ok(past);
    }
    let due = match reminder.target(whole, verb, view.now) {
        Ok(coming) => coming.ring().due,
        Err(NoTarget::Several(first, _)) => first,
        Err(_) => return Ok(past),
    };
    Err(refuse(format!("#{} is not due until {}", reminder.id, view.instant(due)))
        .hint(format!("if it is done already: {}", command_for_early(reminder, due, view))))
}

fn nothing_to_complete(reminder: &Reminder, aim: Aim, view: &Viewpoint) -> String {
    let id = reminder.id;
    match (aim, reminder.waiting(), reminder.state(view.now)) {
        (Aim::Next, ..) => format!("#{id} has no coming occurrence, so nothing changed"),
        (_, Some(waiting), _) => format!(
            "the last notification is no longer waiting, so nothing changed; for {}: nudj done {id}",
            view.instant(waiting.due)
        ),
        (.., State::Active) if reminder.done_ahead(view.now).is_none() => {
            format!("#{id} has nothing waiting, so nothing changed; to complete the coming one: nudj done {id} --early")
        }
        (.., State::Active) => format!("#{id} has nothing waiting, so nothing changed"),
        (.., state) => format!("#{id} is {state} and has nothing waiting, so nothing changed"),
    }
}

/// Refuses to complete a one-off that is due after tomorrow. This is for a reminder that was named by words of its
/// message: they may have matched the wrong one, which would then never ring.
fn refuse_a_far_one_off(reminder: &Reminder, view: &Viewpoint) -> Result<(), Problem> {
    let Ok(picked) = reminder.target(Aim::Current, Verb::Done(view.now), view.now) else { return Ok(()) };
    let due = picked.ring().due;
    if !reminder.schedule().is_one_off() || due <= view.zone.end_of(view.today() + DAY) {
        return Ok(());
    }
    let id = reminder.id;
    let cause = format!("#{id} {} is not due until {}", crate::ical::name(&reminder.details), view.instant(due));
    Err(refuse(cause).hint(format!("if it is done already: nudj done {id} --early")))
}

/// The instant that `--at` means. A day without a time is taken at the reminder's own time of day.
fn time_within(stretch: &Stretch, reminder: &Reminder, now: Instant) -> Result<Instant, Problem> {
    let start = *stretch.start();
    if start == *stretch.end() {
        return Ok(start);
    }
    let schedule = reminder.schedule();
    let zone = reminder.zone();
    let times_of_day = schedule.times_of_day(zone);
    let mut scheduled = schedule.after(start - SECOND, zone).take_while(|each| stretch.contains(&each.at));
    let at = match scheduled.next() {
        None => zone.instant(zone.wall(start).date().and_time(times_of_day[0])),
        Some(only) if scheduled.next().is_none() && (times_of_day.len() == 1 || schedule.series().len() > 1) => only.at,
        _ => {
            let id = reminder.id;
            return Err(refuse(format!("#{id} has more than one occurrence a day"))
                .hint(format!("name the time too, like: nudj done {id} --at yesterday 8pm")));
        }
    };
    Ok(at.clamp(start, now.min(*stretch.end())))
}
