//! The commands that answer an occurrence, or pause, stop or resume a reminder. Each reads its words, has
//! `Reminder::target` choose the occurrence, and says why if nothing changes.

mod done;
mod moving;
mod occurrence;
mod pause;
mod skip;
mod snooze;

use anyhow::Result;

pub(crate) use done::Done;
pub(crate) use moving::MoveOccurrence;
pub(crate) use pause::{PauseReminders, resume, stop};
pub(crate) use skip::SkipOccurrence;
pub(crate) use snooze::{Snooze, SnoozeTime, read_snooze};

use super::change::{self, ChangeOutcome, ChangeStep, Choice};
use super::command_words::AnswerCommand;
pub(crate) use super::command_words::spelt;
use super::names::{Among, Names, Prefer};
use crate::base::problem::Problem;
use crate::phrase::Note;
use crate::reminder::{Aim, Reminder, ReminderId};
use crate::store::{Access, Store};
use crate::system::context::Context;
use crate::zone::{Instant, Viewpoint};

const NOTHING_WAITING: &str = "nothing is waiting, so nothing changed";
const REMOVED: &str = "the reminder of the last notification has been removed, so nothing changed";

/// The words and flags that choose a command's reminders.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chosen<'a> {
    pub words: &'a [String],
    pub tag: Option<&'a str>,
    pub all: bool,
    pub backlog: Backlog,
}

/// `--waiting` and `--older-than`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Backlog {
    #[default]
    NotAsked,
    Waiting,
    /// What has been waiting since before this time.
    Before(Instant),
}

impl Backlog {
    /// Whether a reminder is in the backlog that was asked for, or `None` if none was.
    pub(crate) fn includes(self, reminder: &Reminder, now: Instant) -> Option<bool> {
        let since = reminder.wants_attention_since(now);
        match self {
            Self::NotAsked => None,
            Self::Waiting => Some(since.is_some()),
            Self::Before(time) => Some(since.is_some_and(|due| due < time)),
        }
    }
}

#[derive(Default)]
pub(crate) struct AnswerReport {
    pub outcomes: Vec<ChangeOutcome>,
    /// What there is to say of the command as a whole.
    pub notes: Vec<String>,
}

/// One run of a command that answers reminders.
struct Answering {
    command: AnswerCommand,
    store: Store,
    view: Viewpoint,
}

impl Chosen<'_> {
    fn is_a_group(&self) -> bool {
        self.all || self.tag.is_some() || self.backlog != Backlog::NotAsked
    }
}

impl Answering {
    fn open(command: AnswerCommand, context: &Context) -> Result<Self> {
        Ok(Self { command, view: context.view()?, store: super::open(context, Access::Existing)? })
    }

    fn names(&self, among: Among, prefer: Prefer) -> Names<'_> {
        Names { store: &self.store, among, prefer, now: self.view.now }
    }

    /// Applies an action to the reminders with these ids. With no ids, it is for the reminder of the last notification.
    fn apply(
        &self,
        ids: &[ReminderId],
        action: impl FnMut(&mut Reminder, Aim) -> Result<ChangeStep>,
    ) -> Result<AnswerReport> {
        let choice = if ids.is_empty() { Choice::LastShown(self.command) } else { Choice::Ids(ids) };
        let outcomes = change::apply(&self.store, self.command.name(), choice, &self.view, action);
        let outcomes = if ids.len() > 1 { outcomes.map_err(without_offers)? } else { outcomes? };
        Ok(AnswerReport::new(outcomes, REMOVED))
    }

    /// Applies an action to the live reminders that pass `test` and have the tag, if one is given. If there are none,
    /// the report has `if_none` as its note.
    fn apply_to_group(
        &self,
        tag: Option<&str>,
        test: impl Fn(&Reminder) -> bool,
        if_none: &str,
        action: impl FnMut(&mut Reminder, Aim) -> Result<ChangeStep>,
    ) -> Result<AnswerReport> {
        if let Some(tag) = tag {
            // This refuses a tag that no reminder has, which is probably misspelt.
            self.names(Among::Live, Prefer::None).tagged(tag)?;
        }
        let is_wanted = |reminder: &Reminder| test(reminder) && tag.is_none_or(|tag| reminder.details.has_tag(tag));
        let outcomes =
            change::apply(&self.store, self.command.name(), Choice::Matching(&is_wanted), &self.view, action);
        Ok(AnswerReport::new(outcomes.map_err(without_offers)?, if_none))
    }
}

/// Drops the offers from a refusal of several reminders. An offer is a command for one, and would leave out the others.
fn without_offers(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(problem) = error.downcast_mut::<Problem>() {
        problem.offers = Box::default();
    }
    error
}

impl AnswerReport {
    fn new(outcomes: Vec<ChangeOutcome>, if_none: &str) -> Self {
        let notes = if outcomes.is_empty() { vec![if_none.to_owned()] } else { Vec::new() };
        Self { outcomes, notes }
    }

    /// Adds the remarks on how a time was read.
    pub(super) fn add_notes(&mut self, notes: Vec<Note>) {
        for note in notes {
            self.notes.push(note.text);
        }
    }
}
