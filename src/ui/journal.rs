//! The list of changes that `undo --list` prints.

use anyhow::Result;
use comfy_table::Cell;
use serde::Serialize;

use super::Ui;
use super::json::JsonTime;
use super::wording::rfc3339;
use crate::app::undo::ListedChange;
use crate::base::text::{one_line, shorten};
use crate::store::{Change, DAYS_KEPT};
use crate::zone::Viewpoint;

/// How many of a change's reminders a line names.
const MOST_NAMED: usize = 3;

#[derive(Serialize)]
struct ChangeJson<'a> {
    number: i64,
    command: &'a str,
    at: JsonTime,
    messages: &'a [String],
}

impl Ui {
    pub(crate) fn journal(&mut self, changes: &[ListedChange], view: &Viewpoint) -> Result<()> {
        if self.json {
            let mut all = Vec::new();
            for ListedChange { change, messages } in changes {
                all.push(ChangeJson {
                    number: change.number,
                    command: &change.command,
                    at: view.zone.local(change.at),
                    messages,
                });
            }
            return self.value(&all);
        }
        if changes.is_empty() {
            self.note(format!("nothing has changed in the last {DAYS_KEPT} days"));
            return Ok(());
        }
        let mut rows = Vec::new();
        for ListedChange { change, messages } in changes {
            let Change { number, command, .. } = change;
            let names = names(messages);
            if self.is_terminal() {
                rows.push(vec![
                    Cell::new(number),
                    Cell::new(command),
                    Cell::new(view.instant(change.at)),
                    Cell::new(names),
                ]);
            } else {
                self.line(format_args!("{number}\t{command}\t{}\t{names}", rfc3339(Some(change.at), view)))?;
            }
        }
        if rows.is_empty() { Ok(()) } else { self.table(&["N", "Command", "When", "Reminders"], &[0, 2], rows) }
    }
}

fn names(messages: &[String]) -> String {
    let mut names = Vec::new();
    for message in messages.iter().take(MOST_NAMED) {
        names.push(shorten(&one_line(message), 40).into_owned());
    }
    if messages.len() > MOST_NAMED {
        names.push(format!("and {} more", messages.len() - MOST_NAMED));
    }
    names.join(", ")
}
