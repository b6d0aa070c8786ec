//! Stdout as a channel, and what `tick` prints.
//!
//! A delivery must be written before it is recorded, and `--json` must be one value. So the JSON is streamed: each
//! notification adds to the `fired` array, and the end of the tick closes it.

use std::fmt;
use std::io::{self, Write};

use super::{BOLD, Ui, json, written};
use crate::app::tick::{Console, Report};
use crate::base::text::one_line;
use crate::channel::WordedNotice;

impl Console for Ui {
    fn trace(&self, text: fmt::Arguments) {
        if self.verbose {
            let _ = writeln!(self.errors.borrow_mut(), "tick: {}", one_line(&text.to_string()));
        }
    }

    fn deliver(&mut self, items: &[&WordedNotice]) -> io::Result<()> {
        let mut text = Vec::new();
        for (index, item) in (self.delivered..).zip(items) {
            if self.json {
                text.extend(if index == 0 { "{\"fired\":[" } else { "," }.bytes());
                json::write(&mut text, item)?;
            } else {
                writeln!(text, "{}", self.item(item))?;
            }
        }
        // Past the buffer, so that what failed is not written later after all.
        let stdout = self.out.get_mut();
        stdout.write_all(&text).and_then(|()| stdout.flush())?;
        self.delivered += items.len();
        Ok(())
    }
}

impl Ui {
    /// `#4 Pay rent (due Sun 31 Jan 09:00): the note`.
    pub fn item(&self, item: &WordedNotice) -> String {
        let note = item.note.as_deref().map(|note| format!(": {}", one_line(note))).unwrap_or_default();
        format!("#{} {} ({}){note}", item.id, self.paint(BOLD, one_line(&item.message)), item.status)
    }

    /// Ends a tick's JSON, with whatever was delivered by other channels only.
    pub fn finish_tick(&mut self, report: &Report) -> anyhow::Result<()> {
        if !self.json {
            return Ok(());
        }
        written(self.deliver(&Vec::from_iter(&report.fired)))?;
        let opening = if self.delivered == 0 { "{\"fired\":[" } else { "" };
        self.raw(&format!("{opening}],\"failed\":"))?;
        self.part_of_a_value(&report.failed)?;
        self.line("}")
    }
}
