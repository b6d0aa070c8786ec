//! The history, written as it is read.

use anyhow::Result;
use comfy_table::Cell;

use super::wording::{MESSAGE_CHARS, history_event, rfc3339};
use super::{Ui, json};
use crate::base::text::{one_line, shorten};
use crate::reminder::Entry;
use crate::store::HistoryRow;
use crate::zone::Viewpoint;

/// A table has to be held in memory whole, so a longer history is written as several tables.
const TABLE_ROWS: usize = 5000;

impl Ui {
    /// Writes the rows as JSON, as tables or for a pipe, and returns how many there were.
    pub(crate) fn history(
        &mut self,
        rows: impl Iterator<Item = Result<HistoryRow>>,
        view: &Viewpoint,
    ) -> Result<usize> {
        let mut written = 0;
        let mut table = Vec::new();
        for row in rows {
            let row = row?;
            let HistoryRow { id, at, entry: Entry { outcome, due, missed, .. }, message, .. } = &row;
            if self.json {
                self.raw(if written == 0 { "[" } else { "," })?;
                self.part_of_a_value(&json::entry(&row, view))?;
            } else if self.is_terminal() {
                let message = shorten(&one_line(message), MESSAGE_CHARS).into_owned();
                table.push(
                    [id.to_string(), message, view.instant(*at), history_event(&row, view)].map(Cell::new).to_vec(),
                );
            } else {
                let at = rfc3339(Some(*at), view);
                let due = rfc3339(*due, view);
                let remark = match &row.remark {
                    Some(remark) => format!("\t{}", one_line(remark)),
                    None => String::new(),
                };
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
        self.history_table(table)?;
        Ok(written)
    }

    fn history_table(&mut self, rows: Vec<Vec<Cell>>) -> Result<()> {
        let rigid: &[usize] = if self.is_narrow() { &[0] } else { &[0, 2] };
        if rows.is_empty() { Ok(()) } else { self.table(&["ID", "Message", "When", "What"], rigid, rows) }
    }
}
