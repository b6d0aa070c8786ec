//! `report`: for each reminder the counts, the missed times, and on a terminal a grid of days.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{NaiveDate, Weekday};
use serde::Serialize;

use super::json::JsonTime;
use super::{ALERT, BAD, BOLD, DIM, GOOD, Ui};
use crate::app::report::{OccurrenceReport, Record};
use crate::base::english;
use crate::base::text::{one_line, shorten};
use crate::reminder::{Fate, ReminderId};
use crate::zone::{DAY, Viewpoint};

/// A day with more occurrences than this shows how many of them were done.
const MOST_SYMBOLS: usize = 4;

const CELL_WIDTH: usize = 6;

/// The most missed times that are listed, since more would fill pages. The JSON has them all.
const MOST_MISSED_LISTED: usize = 100;

/// Each fate, with its word in the counts and its symbol in the grid.
const FATES: [(Fate, &str, &str); 4] = [
    (Fate::Done, "done", "✓"),
    (Fate::Skipped, "skipped", "-"),
    (Fate::Missed, "missed", "✗"),
    (Fate::Waiting, "waiting", "?"),
];

#[derive(Serialize)]
struct RecordJson<'a> {
    id: ReminderId,
    message: &'a str,
    occurrences: Vec<OccurrenceJson<'a>>,
    gaps: Vec<GapJson>,
}

#[derive(Serialize)]
struct OccurrenceJson<'a> {
    due: JsonTime,
    at: Option<JsonTime>,
    outcome: Fate,
    message: &'a str,
}

#[derive(Serialize)]
struct GapJson {
    from: JsonTime,
    to: JsonTime,
}

fn as_json<'a>(record: &'a Record, view: &Viewpoint) -> RecordJson<'a> {
    let local = |at| view.zone.local(at);
    let mut occurrences = Vec::new();
    for each in &record.occurrences {
        occurrences.push(OccurrenceJson {
            due: local(each.due),
            at: each.at.map(local),
            outcome: each.fate,
            message: &each.message,
        });
    }
    let gaps = record.gaps.iter().map(|gap| GapJson { from: local(gap.from), to: local(gap.to) }).collect();
    RecordJson { id: record.id, message: &record.message, occurrences, gaps }
}

impl Ui {
    pub(crate) fn report(&mut self, report: &OccurrenceReport, view: &Viewpoint) -> Result<()> {
        if self.json {
            return self.value(&report.records.iter().map(|record| as_json(record, view)).collect::<Vec<_>>());
        }
        let first_day = view.day(view.zone.wall(report.from).date());
        if report.records.is_empty() {
            self.note(format!("nothing has been due since {first_day}"));
            return Ok(());
        }
        self.line(format_args!("From {first_day} through {}", view.instant(view.now)))?;
        for record in &report.records {
            self.line("")?;
            self.record(record, view)?;
        }
        if self.is_terminal() && report.records.iter().any(has_a_grid) {
            let legend = FATES.map(|(_, word, symbol)| format!("{symbol} {word}")).join("  ");
            self.line(format_args!("\n{}", self.paint(DIM, legend)))?;
        }
        Ok(())
    }

    fn record(&mut self, record: &Record, view: &Viewpoint) -> Result<()> {
        self.hanging(&format!("{}  ", self.paint(BOLD, format_args!("#{}", record.id))), &one_line(&record.message))?;
        let mut counts = Vec::new();
        for (fate, word, _) in FATES {
            if record.count(fate) > 0 || matches!(fate, Fate::Done | Fate::Missed) {
                counts.push(format!("{} {word}", record.count(fate)));
            }
        }
        self.hanging("  ", &format!("{} due: {}", record.occurrences.len(), counts.join(", ")))?;
        // Each earlier wording of the message gets a line.
        for run in record.occurrences.chunk_by(|one, next| one.message == next.message) {
            if let Some(last) = run.last()
                && last.message != record.message
            {
                let message = one_line(&last.message);
                self.hanging(
                    "  was     ",
                    &format!("\"{}\", through {}", shorten(&message, 120), view.instant(last.due)),
                )?;
            }
        }
        self.missed_times(record, view)?;
        for gap in &record.gaps {
            let from = view.instant(gap.from);
            let to = view.instant(gap.to);
            self.hanging("  gap     ", &format!("from {from} to {to}, the record may lack answers and misses"))?;
        }
        if self.is_terminal() && has_a_grid(record) {
            self.grid(record, view)?;
        }
        Ok(())
    }

    /// Writes the missed times, with a line for each day.
    fn missed_times(&mut self, record: &Record, view: &Viewpoint) -> Result<()> {
        let missed = record.occurrences.iter().filter(|each| each.fate == Fate::Missed);
        let missed: Vec<_> = missed.map(|each| view.zone.wall(each.due)).collect();
        let (unlisted, listed) = missed.split_at(missed.len().saturating_sub(MOST_MISSED_LISTED));
        let mut lines = Vec::new();
        if !unlisted.is_empty() {
            lines.push(format!("{} earlier ones, which --json lists, and:", unlisted.len()));
        }
        for day in listed.chunk_by(|one, next| one.date() == next.date()) {
            let times: Vec<String> = day.iter().map(|wall| view.clock_format.time(wall.time()).to_string()).collect();
            lines.push(format!("{} {}", view.day(day[0].date()), times.join(", ")));
        }
        if lines.is_empty() { Ok(()) } else { self.hanging("  missed  ", &lines.join("\n")) }
    }

    /// Writes the grid of days, with a row for each week that has an occurrence.
    fn grid(&mut self, record: &Record, view: &Viewpoint) -> Result<()> {
        let mut days: BTreeMap<NaiveDate, Vec<Fate>> = BTreeMap::new();
        for each in &record.occurrences {
            days.entry(view.zone.wall(each.due).date()).or_default().push(each.fate);
        }
        let mut mondays: Vec<NaiveDate> = days.keys().map(|day| day.week(Weekday::Mon).first_day()).collect();
        mondays.dedup();
        let names = english::WEEKDAYS.map(|day| format!("{:CELL_WIDTH$}", &day[..3])).concat();
        self.line(format_args!("          {}", self.paint(DIM, names.trim_end())))?;
        for monday in mondays {
            let mut row = format!("  {}  ", self.paint(DIM, monday.format("%e %b")));
            for weekday in 0..7 {
                row += &self.cell(days.get(&(monday + DAY * weekday)).map_or(&[], Vec::as_slice));
            }
            self.line(row.trim_end())?;
        }
        Ok(())
    }

    /// Returns one day of the grid, padded, in the colour of its worst fate.
    fn cell(&self, fates: &[Fate]) -> String {
        let mut text = String::new();
        if fates.len() > MOST_SYMBOLS {
            let done = fates.iter().filter(|fate| **fate == Fate::Done).count();
            text = format!("{done}/{}", fates.len());
        } else {
            for fate in fates {
                if let Some((_, _, symbol)) = FATES.iter().find(|(each, ..)| each == fate) {
                    text += symbol;
                }
            }
        }
        let padding = " ".repeat(CELL_WIDTH.saturating_sub(text.chars().count()).max(1));
        match fates {
            [] => padding,
            _ if fates.contains(&Fate::Missed) => self.paint(BAD, text) + &padding,
            _ if fates.contains(&Fate::Waiting) => self.paint(ALERT, text) + &padding,
            _ => self.paint(GOOD, text) + &padding,
        }
    }
}

/// A record with only one occurrence needs no grid.
fn has_a_grid(record: &Record) -> bool {
    record.occurrences.len() > 1
}
