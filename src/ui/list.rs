//! `list` for a terminal.

use anyhow::Result;
use comfy_table::{Cell, Color};

use super::records::record;
use super::table::width_of;
use super::wording::{MESSAGE_CHARS, StatusWord, schedule_of};
use super::{Ui, json};
use crate::base::text::{one_line, shorten};
use crate::channel::remark_on_waiting;
use crate::reminder::{Reminder, ReminderId};
use crate::zone::{Instant, Viewpoint};

const HEADINGS: [&str; 4] = ["ID", "Message", "When", "Schedule"];

/// A terminal shows this many of the one-offs that have been waiting for over a day.
const OLD_ONES_SHOWN: usize = 5;

/// How much the "When" column says.
#[derive(Clone, Copy)]
enum WhenColumn {
    /// The time, the status and how far off the time is.
    Full,
    /// Only the time and the status.
    Brief,
}

/// The texts of one reminder in the table.
pub(crate) struct ListRow {
    id: ReminderId,
    /// Its due time, if it has been waiting for over a day and has no next one.
    old_since: Option<Instant>,
    message: String,
    /// The time that it is waiting for, or else its next.
    time: Option<String>,
    status: StatusWord,
    how_far: Option<String>,
    schedule: String,
}

impl Ui {
    /// Writes some reminders in the order given, as JSON, as a table or for a pipe.
    pub(crate) fn reminders(&mut self, reminders: &[Reminder], if_none: &str, view: &Viewpoint) -> Result<()> {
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

    /// Writes the table, with all but the newest few of the old waiting reminders folded into one line.
    pub(crate) fn list_without_the_oldest(&mut self, rows: &[ListRow]) -> Result<()> {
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

    /// Writes the table, with one line for each reminder if the terminal has room. If not, it leaves out how far off
    /// each time is. If a narrow terminal has no room even then, the schedule goes under the message.
    pub(crate) fn list(&mut self, rows: &[&ListRow]) -> Result<()> {
        let when = if self.fits(rows, WhenColumn::Full) {
            WhenColumn::Full
        } else if !self.is_narrow() || self.fits(rows, WhenColumn::Brief) {
            WhenColumn::Brief
        } else {
            return self.table(&HEADINGS[..3], &[0, 2], rows.iter().map(|row| row.stacked()).collect());
        };
        self.table(&HEADINGS, &[0, 2], rows.iter().map(|row| row.side_by_side(when)).collect())
    }

    /// Whether each row fits on one line.
    fn fits(&self, rows: &[&ListRow], when: WhenColumn) -> bool {
        let widths = rows
            .iter()
            .map(|row| [&*row.id.to_string(), &row.message, &row.when(when, "  "), &row.schedule].map(width_of));
        self.has_room_for(&HEADINGS, widths)
    }
}

impl ListRow {
    pub(crate) fn new(reminder: &Reminder, view: &Viewpoint) -> Self {
        let details = &reminder.details;
        let next = reminder.next();
        let tags: String = details.tags.iter().map(|tag| format!(" [{}]", one_line(tag))).collect();
        let mark = if details.urgent { "! " } else { "" };
        let status = StatusWord::of(reminder, next, view.now);
        // An overdue time is shown in preference to one that is waiting.
        let is_overdue = next.is_some_and(|next| next < view.now);
        let waiting_since = if is_overdue { None } else { reminder.wants_attention_since(view.now) };
        let at = waiting_since.or(next);
        let is_old = waiting_since.is_some() && next.is_none() && !reminder.is_pressing(view.now);
        // The time already says all there is to say of a plain one-off.
        let is_plain = reminder.schedule().is_one_off() && reminder.schedule().zone.is_none() && at.is_some();
        let remark = remark_on_waiting(reminder, view).map(|remark| format!(" ({remark})")).unwrap_or_default();
        Self {
            id: reminder.id,
            old_since: if is_old { waiting_since } else { None },
            message: format!("{mark}{}{tags}{remark}", shorten(&one_line(&details.message), MESSAGE_CHARS)),
            time: at.map(|at| view.instant(at)),
            status,
            how_far: at.map(|at| view.relative(at)),
            schedule: if is_plain { "once".into() } else { schedule_of(reminder, view) },
        }
    }

    /// Returns the text of the "When" column: the time, then `between`, then remarks like `waiting, 2 hours ago`.
    fn when(&self, column: WhenColumn, between: &str) -> String {
        let mut remarks = Vec::new();
        if self.status != StatusWord::Active {
            remarks.push(self.status.as_str());
        }
        if let WhenColumn::Full = column
            && let Some(how_far) = &self.how_far
        {
            remarks.push(how_far);
        }
        let remarks = remarks.join(", ");
        match self.time.as_deref() {
            Some(time) if remarks.is_empty() => time.to_owned(),
            Some(time) => [time, &remarks].join(between),
            None => remarks,
        }
    }

    fn in_its_colour(&self, text: String) -> Cell {
        let cell = Cell::new_owned(text);
        match self.status {
            StatusWord::Overdue => cell.fg(Color::Red),
            StatusWord::Waiting | StatusWord::Nagging => cell.fg(Color::Yellow),
            _ => cell,
        }
    }

    fn side_by_side(&self, when: WhenColumn) -> Vec<Cell> {
        vec![
            Cell::new(self.id),
            Cell::new(&self.message),
            self.in_its_colour(self.when(when, "  ")),
            Cell::new(&self.schedule),
        ]
    }

    fn stacked(&self) -> Vec<Cell> {
        vec![
            Cell::new(self.id),
            Cell::new(format!("{}\n· {}", self.message, self.schedule)),
            self.in_its_colour(self.when(WhenColumn::Full, "\n")),
        ]
    }
}
