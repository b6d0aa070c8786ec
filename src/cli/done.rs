use std::ops::RangeInclusive;

use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::{Choice, Outcome};
use crate::base::english::count;
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Acted, Aim, Entry, Reminder, State};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::{Instant, SECOND, Viewpoint};

/// Acknowledge what fired or is due
///
/// It finishes a one-off, and a series goes on. On a series with nothing waiting it changes nothing, so typing it twice
/// is safe. To drop an occurrence without doing it, use `skip`; to end a series, `stop`.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj done           # the last notification",
    "nudj done 4 7",
    "nudj done rent      # the one reminder with this in its message",
    "nudj done 4 --early",
    "nudj done 4 --at 8:10am",
))]
pub struct Args {
    /// The reminders, by id or by a part of the message [default: that of the last notification]
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Everything that is waiting or due
    #[arg(long, conflicts_with_all = ["ids", "early"])]
    all: bool,

    /// Complete the coming occurrence, so that it does not fire
    #[arg(long, requires = "ids")]
    early: bool,

    /// When you did it: the latest such time, like 8:10am, yesterday 9pm or 2 hours ago [default: now]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    at: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let ids = names::ids(&self.ids, Among::Live, context)?;
        let (view, setting) = (context.view()?, context.setting()?);
        let at = (!self.at.is_empty()).then(|| phrase::read_past(&self.at.join(" "), &setting)).transpose()?;
        let is_open = |reminder: &Reminder| {
            let is_due = reminder.next().is_some_and(|next| next <= view.now);
            reminder.state(view.now) == State::Active && (is_due || reminder.waiting().is_some())
        };
        let choice = if self.all { Choice::Matching(&is_open) } else { act::ids_or_last_shown(&ids) };
        let outcomes = act::apply(context, "done", choice, |reminder, aim| {
            let at = at.as_ref().map_or(Ok(view.now), |at| time_within(at, reminder, view.now))?;
            self.complete(reminder, aim, at, &view)
        })?;
        if outcomes.is_empty() {
            ui.note(if self.all { act::NOTHING_WAITING } else { act::REMOVED });
        }
        let changed = |reminder: &Reminder, entry: &Entry| said(reminder, entry, &view);
        act::report(&outcomes, &view, ui, "Done ", changed, |outcome| self.why_unchanged(outcome, &view))
    }

    fn complete(&self, reminder: &mut Reminder, aim: Aim, at: Instant, view: &Viewpoint) -> Acted {
        let (id, now) = (reminder.id, view.now);
        match aim {
            _ if self.early => reminder.done_early(at, now),
            _ if !reminder.awaits(aim, now) => Ok(None),
            Aim::Warned(due) if reminder.standing_warning(now).is_some() => Err(refuse(format!(
                "the last notification was a warning: #{id} is not due until {}",
                view.instant(due)
            ))
            .hint(format!("if it is done already: nudj done {id} --early"))),
            Aim::Warned(_) => reminder.done(Aim::Current, at, now),
            Aim::Current | Aim::Fired(_) => reminder.done(aim, at, now),
        }
    }

    fn why_unchanged(&self, Outcome { reminder, aim, .. }: &Outcome, view: &Viewpoint) -> String {
        let (id, state) = (reminder.id, reminder.state(view.now));
        match (reminder.done_ahead(view.now), reminder.waiting()) {
            (Some(due), _) if self.early => {
                format!("#{id} is already done for {}, so nothing changed", view.instant(due))
            }
            (_, Some(fired)) if *aim != Aim::Current => format!(
                "the last notification is no longer waiting, so nothing changed; for {}: nudj done {id}",
                view.instant(fired.due)
            ),
            _ if !self.at.is_empty() => {
                format!(
                    "#{id} is already answered for that time, so nothing changed; to take an answer back: nudj undo"
                )
            }
            _ if self.early && reminder.pending().is_some() && !reminder.schedule().is_series() => {
                format!("#{id} was done less than a minute ago, so nothing changed")
            }
            _ if self.early => format!("#{id} has no coming occurrence, so nothing changed"),
            (None, _) if state == State::Active => format!(
                "#{id} has nothing waiting, so nothing changed; to complete the coming one: nudj done {id} --early"
            ),
            _ if state == State::Active => format!("#{id} has nothing waiting, so nothing changed"),
            _ => format!("#{id} is {state} and has nothing waiting, so nothing changed"),
        }
    }
}

/// A day without a time is taken at the reminder's own time of day.
fn time_within(stretch: &RangeInclusive<Instant>, reminder: &Reminder, now: Instant) -> Result<Instant, Problem> {
    let (start, zone) = (*stretch.start(), reminder.zone());
    if start == *stretch.end() {
        return Ok(start);
    }
    let scheduled = reminder.schedule().after(start - SECOND, zone).map(|each| each.at);
    let times_of_day = reminder.schedule().times_of_day(zone);
    let at = match scheduled.take_while(|at| stretch.contains(at)).take(2).collect::<Vec<_>>()[..] {
        [] => zone.instant(zone.wall(start).date().and_time(times_of_day[0])),
        [only] if times_of_day.len() == 1 || reminder.schedule().series().len() > 1 => only,
        _ => {
            let id = reminder.id;
            return Err(refuse(format!("#{id} has more than one occurrence a day"))
                .hint(format!("name the time too, like: nudj done {id} --at yesterday 8pm")));
        }
    };
    Ok(at.clamp(start, now.min(*stretch.end())))
}

fn said(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Said {
    let mut said = Said::default();
    said.lines.extend(entry.due.map(|due| format!("due   {}", view.instant(due))));
    said.lines.extend((entry.at != view.now).then(|| format!("done  {}", view.instant(entry.at))));
    let id = reminder.id;
    if entry.missed > 0 {
        said.notes.push(format!("{} of #{id} passed before it, unshown", count(entry.missed, "earlier occurrence")));
    }
    if let Some(fired) = reminder.waiting() {
        said.notes.push(format!("{} is still waiting; to answer it: nudj done {id}", view.instant(fired.due)));
    }
    said
}
