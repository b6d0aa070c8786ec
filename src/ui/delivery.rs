//! Stdout as a channel, and what `tick` prints.
//!
//! A delivery must be written before it is recorded, and `--json` must be one value. So the JSON is streamed: each
//! notification adds to the `fired` array, and the end of the tick closes it.

use std::fmt;
use std::io::{self, Write};

use super::{BOLD, Ui, json, written};
use crate::app::tick::{Console, TickReport};
use crate::base::text::one_line;
use crate::channel::WordedNotice;

impl Console for Ui {
    fn trace(&self, text: fmt::Arguments) {
        if self.verbose {
            let _ = writeln!(self.errors.borrow_mut(), "tick: {}", one_line(&text.to_string()));
        }
    }

    fn deliver(&mut self, notices: &[&WordedNotice]) -> io::Result<()> {
        let mut text = Vec::new();
        for (index, notice) in (self.delivered..).zip(notices) {
            if self.json {
                text.extend(if index == 0 { "{\"fired\":[" } else { "," }.bytes());
                json::write(&mut text, notice)?;
            } else {
                writeln!(text, "{}", self.notice_line(notice))?;
            }
        }
        // This bypasses the buffer. Text left there after a failure would be written later, though it counts as unsent.
        let stdout = self.out.get_mut();
        stdout.write_all(&text)?;
        stdout.flush()?;
        self.delivered += notices.len();
        Ok(())
    }
}

impl Ui {
    /// Words a notice as one line, like `#4 Pay rent (due Sun 31 Jan 09:00): the note`.
    pub(crate) fn notice_line(&self, notice: &WordedNotice) -> String {
        let note = notice.note.as_deref().map(|note| format!(": {}", one_line(note))).unwrap_or_default();
        format!("#{} {} ({}){note}", notice.id, self.paint(BOLD, one_line(&notice.message)), notice.status)
    }

    /// Ends a tick's JSON, with whatever was delivered by other channels only.
    pub(crate) fn finish_tick(&mut self, report: &TickReport) -> anyhow::Result<()> {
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
