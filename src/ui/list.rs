//! `list` for a terminal.

use anyhow::Result;
use comfy_table::{Cell, Color};

use super::records::record;
use super::reminders::{MESSAGE_CHARS, schedule_of, status};
use super::table::width_of;
use super::{Ui, json};
use crate::base::text::{one_line, shorten};
use crate::channel::remark_on_waiting;
use crate::reminder::{Reminder, ReminderId};
use crate::zone::{Instant, Viewpoint};

const HEADINGS: [&str; 4] = ["ID", "Message", "When", "Schedule"];

/// A terminal shows this many of the one-offs that have been waiting for over a day.
const OLD_ONES_SHOWN: usize = 5;

pub struct ListRow {
    id: ReminderId,
    /// Its due time, if it has been waiting for over a day and has no next one.
    old_since: Option<Instant>,
    message: String,
    /// The time that it is waiting for, or else its next.
    time: Option<String>,
    status: &'static str,
    how_far: Option<String>,
    schedule: String,
}

impl Ui {
    /// Some reminders in their order, as JSON, as a table or for a pipe.
    pub fn reminders(&mut self, reminders: &[Reminder], if_none: &str, view: &Viewpoint) -> Result<()> {
        if self.json {
            return self.value(&json::reminders(reminders, view));
        }
        if !self.is_terminal() {
            for reminder in reminders {
                self.raw(&record(reminder, view))?;
            }
            return Ok(());
        }
        if reminders.is_empty() {
            self.note(if_none);
            return Ok(());
        }
        let rows: Vec<ListRow> = reminders.iter().map(|reminder| ListRow::new(reminder, view)).collect();
        self.list(&Vec::from_iter(&rows))
    }

    /// The list with all but the newest few of the old waiting reminders folded into one line.
    pub fn list_without_the_oldest(&mut self, rows: &[ListRow]) -> Result<()> {
        let mut old: Vec<_> = rows.iter().filter_map(|row| Some((row.old_since?, row.id))).collect();
        old.sort_unstable();
        // One line in place of one row would hide it for nothing.
        if old.len() <= OLD_ONES_SHOWN + 1 {
            return self.list(&Vec::from_iter(rows));
        }
        let folded = old.len() - OLD_ONES_SHOWN;
        let is_shown = |row: &&ListRow| row.old_since.is_none_or(|since| (since, row.id) >= old[folded]);
        self.list(&Vec::from_iter(rows.iter().filter(is_shown)))?;
        self.line(format_args!("and {folded} older ones are waiting; see them with: nudj list --waiting"))
    }

    /// A line each, where the terminal has room. How far off each time is goes first to make that room.
    pub fn list(&mut self, rows: &[&ListRow]) -> Result<()> {
        let fits = |is_brief| {
            let texts = rows.iter().map(|row| {
                [&*row.id.to_string(), &row.message, &row.when(is_brief, "  "), &row.schedule].map(width_of)
            });
            self.has_room_for(&HEADINGS, texts)
        };
        let is_brief = !fits(false);
        if is_brief && self.is_narrow() && !fits(true) {
            return self.table(&HEADINGS[..3], &[0, 2], rows.iter().map(|row| row.stacked()).collect());
        }
        self.table(&HEADINGS, &[0, 2], rows.iter().map(|row| row.side_by_side(is_brief)).collect())
    }
}

impl ListRow {
    pub fn new(reminder: &Reminder, view: &Viewpoint) -> Self {
        let (details, next) = (&reminder.details, reminder.next());
        let tags: String = details.tags.iter().map(|tag| format!(" [{}]", one_line(tag))).collect();
        let mark = if details.urgent { "! " } else { "" };
        let status = status(reminder, next, view.now);
        let waiting = reminder
            .waiting()
            .filter(|_| reminder.wants_attention(view.now) && next.is_none_or(|next| next >= view.now));
        let at = waiting.map(|fired| fired.due).or(next);
        // The time already says all there is to say of a plain one-off.
        let is_plain = reminder.schedule().is_one_off() && reminder.schedule().zone.is_none() && at.is_some();
        let remark = remark_on_waiting(reminder, view).map(|remark| format!(" ({remark})")).unwrap_or_default();
        Self {
            id: reminder.id,
            old_since: at.filter(|_| waiting.is_some() && next.is_none() && !reminder.is_pressing(view.now)),
            message: format!("{mark}{}{tags}{remark}", shorten(&one_line(&details.message), MESSAGE_CHARS)),
            time: at.map(|at| view.instant(at)),
            status,
            how_far: at.map(|at| view.relative(at)),
            schedule: if is_plain { "once".into() } else { schedule_of(reminder, view) },
        }
    }

    fn when(&self, is_brief: bool, between: &str) -> String {
        let status = Some(self.status).filter(|status| *status != "active");
        let remarks =
            Vec::from_iter(status.into_iter().chain(self.how_far.as_deref().filter(|_| !is_brief))).join(", ");
        let parts = self.time.iter().chain(Some(&remarks).filter(|remarks| !remarks.is_empty()));
        parts.map(String::as_str).collect::<Vec<_>>().join(between)
    }

    fn in_its_colour(&self, text: String) -> Cell {
        let cell = Cell::new_owned(text);
        match self.status {
            "overdue" => cell.fg(Color::Red),
            "waiting" | "nagging" => cell.fg(Color::Yellow),
            _ => cell,
        }
    }

    fn side_by_side(&self, is_brief: bool) -> Vec<Cell> {
        vec![
            Cell::new(self.id),
            Cell::new(&self.message),
            self.in_its_colour(self.when(is_brief, "  ")),
            Cell::new(&self.schedule),
        ]
    }

    fn stacked(&self) -> Vec<Cell> {
        vec![
            Cell::new(self.id),
            Cell::new(format!("{}\n· {}", self.message, self.schedule)),
            self.in_its_colour(self.when(false, "\n")),
        ]
    }
}
