//! The days ahead, as they will really happen.

use anyhow::Result;
use chrono::Datelike;

use crate::app;
use crate::base::english;
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::{Reminder, ReminderId};
use crate::schedule::Setting;
use crate::store::{Access, Selection, Store};
use crate::system::context::Context;
use crate::zone::{DAY, Instant, SECOND, Viewpoint};

const MOST_ROWS: usize = 2_000_000;

pub(crate) struct AgendaQuery<'a> {
    /// The first and the last day, in English. Either may be empty.
    pub from: &'a str,
    pub to: &'a str,
    pub tags: &'a [String],
    pub has_warnings: bool,
    /// Whether to fill in `Agenda::waiting`.
    pub has_what_is_waiting: bool,
}

/// One time at which a reminder will ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AgendaRow {
    pub at: Instant,
    /// An index into the agenda's reminders.
    pub reminder: usize,
    /// For a warning, the due time that it announces.
    pub warns_of: Option<Instant>,
}

#[derive(Debug, Default)]
pub(crate) struct Agenda {
    /// The reminders that are waiting, each with its due time and message, oldest first.
    pub waiting: Vec<(Instant, ReminderId, String)>,
    /// The id and the message of each reminder that has a row.
    pub reminders: Vec<(ReminderId, String)>,
    /// In time order.
    pub rows: Vec<AgendaRow>,
    pub end: Instant,
    /// How many reminders are overdue. The next tick shows them, though no row has that time.
    pub overdue: usize,
    pub bad_rows: Vec<Problem>,
}

impl AgendaQuery<'_> {
    pub(crate) fn run(&self, view: &Viewpoint, context: &Context) -> Result<Agenda> {
        let (start, end) = self.start_and_end(view, context)?;
        if end < view.now {
            let last_day = english::date(view.zone.wall(end).date());
            return Err(refuse(format!("{last_day} is in the past")).hint("for the past: nudj history").into());
        }
        let store = app::open(context, Access::Existing)?;
        let mut agenda = Agenda { end, ..Agenda::default() };
        if self.has_what_is_waiting {
            agenda.waiting = self.waiting(&store, view.now)?;
        }
        agenda.bad_rows = store.each_readable(store.all_that_may_ring_by(end)?, view.now, |reminder| {
            if reminder.details.has_tags(self.tags) {
                self.add(reminder, start, view.now, &mut agenda);
            }
        })?;
        if agenda.rows.len() > MOST_ROWS {
            return Err(refuse(format!("that is over {MOST_ROWS} occurrences")).hint("give an earlier --to").into());
        }
        agenda.rows.sort_unstable();
        Ok(agenda)
    }

    fn waiting(&self, store: &Store, now: Instant) -> Result<Vec<(Instant, ReminderId, String)>> {
        let mut all = Vec::new();
        store.each_readable(Selection::Waiting, now, |reminder| {
            if let Some(due) = reminder.wants_attention_since(now)
                && reminder.details.has_tags(self.tags)
            {
                all.push((due, reminder.id, reminder.details.message));
            }
        })?;
        all.sort();
        Ok(all)
    }

    /// Adds a reminder's rings and warnings to the agenda. It stops once there are too many rows, which `run` refuses.
    fn add(&self, reminder: Reminder, start: Instant, now: Instant, agenda: &mut Agenda) {
        let index = agenda.reminders.len();
        let rows_before = agenda.rows.len();
        let mut from = now;
        // One notification will stand for all that is overdue, and for what is due this second.
        if reminder.next().is_some_and(|next| next < now) {
            agenda.overdue += 1;
            from = now + SECOND;
        }
        for at in reminder.forecast(from.max(start)) {
            if at > agenda.end || agenda.rows.len() > MOST_ROWS {
                break;
            }
            agenda.rows.push(AgendaRow { at, reminder: index, warns_of: None });
        }
        if self.has_warnings && agenda.rows.len() <= MOST_ROWS {
            for (at, due) in reminder.warnings_within(start..=agenda.end, now) {
                agenda.rows.push(AgendaRow { at, reminder: index, warns_of: Some(due) });
            }
        }
        if agenda.rows.len() > rows_before {
            agenda.reminders.push((reminder.id, reminder.details.message));
        }
    }

    /// Reads `from` and `to`. The agenda starts no earlier than now, and without `to` it has seven days.
    ///
    /// Both are read from today, which can put the end before the start: on a Wednesday, "--from monday --to friday"
    /// gives next Monday and this Friday. `to` is then read again from the start. That reading is taken only if it is
    /// the same weekday about a week later, so that a date like "3 March" does not move on by a year.
    fn start_and_end(&self, view: &Viewpoint, context: &Context) -> Result<(Instant, Instant)> {
        let read = |text: &str, now| phrase::read_stretch(text, &Setting { now, ..context.setting()? });
        let mut start = view.now;
        if !self.from.is_empty() {
            start = start.max(*read(self.from, view.now)?.start());
        }
        if self.to.is_empty() {
            return Ok((start, view.zone.end_of(view.zone.wall(start).date() + DAY * 6)));
        }
        let end_from_now = *read(self.to, view.now)?.end();
        if end_from_now >= start || self.from.is_empty() {
            return Ok((start, end_from_now));
        }
        if let Ok(last_day) = read(self.to, start) {
            let end = *last_day.end();
            let is_same_weekday = view.zone.wall(end).weekday() == view.zone.wall(end_from_now).weekday();
            if is_same_weekday && end - start <= DAY * 8 {
                return Ok((start, end));
            }
        }
        Err(refuse("--to is before --from").hint("give both as dates").into())
    }
}
