//! The commands that answer an occurrence, or pause, stop or resume a reminder. Each reads its words, has the picker
//! choose the occurrence, and says why if nothing changes.

mod done;
mod moving;
mod pause;
mod skip;
mod snooze;

use anyhow::Result;
use chrono::TimeDelta;

pub use done::{Done, command_for_early};
pub use moving::Move;
pub use pause::{Pause, resume, stop};
pub use skip::Skip;
pub use snooze::{End, Snooze, read_end as read_snooze};

use super::change::{self, Choice, Outcome, Step};
use super::names::{Among, Names, Prefer};
use crate::base::problem::{Offer, Problem, refuse};
use crate::reminder::{Aim, Reminder, ReminderId, Stretch};
use crate::schedule::{Moment, Occurrence};
use crate::store::{Access, Store};
use crate::system::context::Context;
use crate::zone::{Instant, Viewpoint, Zone};

const NOTHING_WAITING: &str = "nothing is waiting, so nothing changed";
const REMOVED: &str = "the reminder of the last notification has been removed, so nothing changed";

/// The words and flags that choose a command's reminders.
#[derive(Clone, Copy, Default)]
pub struct Chosen<'a> {
    pub words: &'a [String],
    pub tag: Option<&'a str>,
    pub all: bool,
    pub backlog: Backlog,
}

/// `--waiting` and `--older-than`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Backlog {
    #[default]
    NotAsked,
    Waiting,
    /// What has been waiting since before this time.
    Before(Instant),
}

impl Backlog {
    /// `None` if the command does not ask for it.
    pub fn includes(self, reminder: &Reminder, now: Instant) -> Option<bool> {
        let due = reminder.waiting().filter(|_| reminder.wants_attention(now)).map(|waiting| waiting.due);
        match self {
            Self::NotAsked => None,
            Self::Waiting => Some(due.is_some()),
            Self::Before(time) => Some(due.is_some_and(|due| due < time)),
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub outcomes: Vec<Outcome>,
    /// What there is to say of the command as a whole.
    pub notes: Vec<String>,
}

struct Command {
    store: Store,
    view: Viewpoint,
}

impl Chosen<'_> {
    fn is_a_group(&self) -> bool {
        self.all || self.tag.is_some() || self.backlog != Backlog::NotAsked
    }
}

impl Command {
    fn open(context: &Context) -> Result<Self> {
        Ok(Self { view: context.view()?, store: super::open(context, Access::Existing)? })
    }

    fn names(&self, among: Among, prefer: Prefer) -> Names<'_> {
        Names { store: &self.store, among, prefer, now: self.view.now }
    }

    /// Applies an action to the reminders named, or with none to that of the last notification.
    fn apply(
        &self,
        command: &str,
        ids: &[ReminderId],
        action: impl FnMut(&mut Reminder, Aim) -> Result<Step>,
    ) -> Result<Report> {
        let choice = if ids.is_empty() { Choice::LastShown } else { Choice::Ids(ids) };
        let outcomes = change::apply(&self.store, command, choice, &self.view, action);
        let outcomes = if ids.len() > 1 { outcomes.map_err(without_offers)? } else { outcomes? };
        Ok(Report::new(outcomes, REMOVED))
    }

    /// Applies an action to all that pass a test and have the tag, if there is one. `if_none` is said if none does.
    fn apply_to_group(
        &self,
        command: &str,
        tag: Option<&str>,
        test: impl Fn(&Reminder) -> bool,
        if_none: &str,
        action: impl FnMut(&mut Reminder, Aim) -> Result<Step>,
    ) -> Result<Report> {
        if let Some(tag) = tag {
            self.names(Among::Live, Prefer::None).tagged(tag)?;
        }
        let is_wanted = |reminder: &Reminder| test(reminder) && tag.is_none_or(|tag| reminder.details.has_tag(tag));
        let outcomes = change::apply(&self.store, command, Choice::Matching(&is_wanted), &self.view, action);
        Ok(Report::new(outcomes.map_err(without_offers)?, if_none))
    }
}

/// An offer is a command for one reminder, so choosing it would leave out the others.
fn without_offers(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(problem) = error.downcast_mut::<Problem>() {
        problem.offers = Box::default();
    }
    error
}

impl Report {
    fn new(outcomes: Vec<Outcome>, if_none: &str) -> Self {
        let notes = if outcomes.is_empty() { vec![if_none.to_owned()] } else { Vec::new() };
        Self { outcomes, notes }
    }
}

/// A time typed in the user's zone, as a moment that means the same in a reminder's.
fn in_zone(typed: Occurrence, zone: &Zone) -> Occurrence {
    if typed.moment.instant(zone) == typed.at { typed } else { Moment::Instant(typed.at).resolve(zone) }
}

/// The words that name an occurrence in a command, like `Jan 13 8:00am`.
pub fn spelt(due: Instant, view: &Viewpoint) -> String {
    let wall = view.zone.wall(due);
    let year = if (due - view.now).abs().num_days() > 300 { " %Y" } else { "" };
    wall.format(&format!("%b %-d{year} %-I:%M%P")).to_string()
}

/// The picker's aim for a day or a time that was typed. A time stands for its whole minute.
fn aim_within(typed: &Stretch) -> Aim {
    let (from, through) = (*typed.start(), *typed.end());
    Aim::Within(from, if from == through { from + TimeDelta::seconds(59) } else { through })
}

/// The words that name one occurrence of a reminder, in place of those that were typed.
fn offer_of(id: ReminderId, due: Instant, view: &Viewpoint) -> Offer {
    Offer { label: format!("#{id}"), at: Some(due), typed: None, arguments: vec![id.to_string(), spelt(due, view)] }
}

/// `rest` is what goes after the words for an occurrence in the command.
fn more_than_one(dues: [Instant; 2], command: &str, id: ReminderId, rest: &str, view: &Viewpoint) -> Problem {
    let mut problem = refuse("more than one occurrence is in that time; say which");
    for due in dues {
        let hint = format!("for {}: nudj {command} {id} {}{rest}", view.instant(due), spelt(due, view));
        problem = problem.hint(hint).offer(offer_of(id, due, view));
    }
    problem
}
