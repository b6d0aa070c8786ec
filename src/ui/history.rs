//! The history, written as it is read.

use anyhow::Result;
use comfy_table::Cell;

use super::reminders::{MESSAGE_CHARS, rfc3339, stretch};
use super::{Ui, json};
use crate::base::text::{one_line, shorten};
use crate::reminder::{Entry, Outcome};
use crate::store::HistoryRow;
use crate::zone::{Instant, Viewpoint};

/// A table has to be held whole, so a longer history is several.
const TABLE_ROWS: usize = 5000;

impl Ui {
    /// Returns how many rows there were.
    pub fn history(&mut self, rows: impl Iterator<Item = Result<HistoryRow>>, view: &Viewpoint) -> Result<usize> {
        let (mut written, mut table) = (0, Vec::new());
        for row in rows {
            let row = row?;
            let HistoryRow { id, at, entry: Entry { outcome, due, missed, .. }, message, .. } = &row;
            if self.json {
                self.raw(if written == 0 { "[" } else { "," })?;
                self.part_of_a_value(&json::entry(&row, view))?;
            } else if self.is_terminal() {
                let message = shorten(&one_line(message), MESSAGE_CHARS).into_owned();
                table.push([id.to_string(), message, view.instant(*at), happening(&row, view)].map(Cell::new).to_vec());
            } else {
                let (at, due) = (rfc3339(Some(*at), view), rfc3339(*due, view));
                let remark: String = row.remark.iter().map(|what| format!("\t{}", one_line(what))).collect();
                self.line(format_args!("{id}\t{}\t{due}\t{at}\t{outcome}\t{missed}{remark}", one_line(message)))?;
            }
            written += 1;
            if table.len() == TABLE_ROWS {
                self.history_table(std::mem::take(&mut table))?;
            }
        }
        if self.json {
            self.line(if written == 0 { "[]" } else { "]" })?;
        }
        self.history_table(table).map(|()| written)
    }

    fn history_table(&mut self, rows: Vec<Vec<Cell>>) -> Result<()> {
        let rigid: &[usize] = if self.is_narrow() { &[0] } else { &[0, 2] };
        if rows.is_empty() { Ok(()) } else { self.table(&["ID", "Message", "When", "What"], rigid, rows) }
    }
}

pub(super) fn happening(HistoryRow { at, entry, remark, .. }: &HistoryRow, view: &Viewpoint) -> String {
    let on_time = |due: &Instant| entry.outcome == Outcome::Fired && (*at - *due).num_minutes() < 2;
    let detail = match (entry.outcome, entry.due.filter(|due| !on_time(due)), entry.until) {
        (Outcome::Snoozed | Outcome::Paused, _, Some(until)) => format!(" until {}", view.instant(until)),
        (Outcome::Skipped | Outcome::Unskipped, Some(first), last) => {
            format!(" {}", stretch(first, last.unwrap_or(first), view))
        }
        (Outcome::Moved, Some(from), Some(to)) => format!(" {} to {}", view.instant(from), view.instant(to)),
        (Outcome::Overruled, ..) => remark.iter().map(|what| format!(": {}", one_line(what))).collect(),
        (Outcome::HeadsUp, ..) => String::new(),
        (_, Some(due), _) => format!(", due {}", view.instant(due)),
        _ => String::new(),
    };
    let missed = if entry.missed > 0 { format!(", {} missed", entry.missed) } else { String::new() };
    format!("{}{detail}{missed}", entry.outcome)
}
