//! The days ahead: `agenda` and `cal`.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::{Datelike, NaiveDate, NaiveTime};
use serde::Serialize;

use super::holidays::name_of_day_off;
use super::reminders::MESSAGE_CHARS;
use super::{ALERT, BOLD, DIM, GOOD, Ui, json};
use crate::app::look::agenda::{Agenda, AgendaRow};
use crate::base::english::{self, count};
use crate::base::text::{one_line, shorten};
use crate::holidays::Workdays;
use crate::reminder::ReminderId;
use crate::zone::{Instant, Viewpoint};

/// A reminder with more times than this in a day takes one line for the day.
const MOST_LINES: usize = 3;

impl Ui {
    pub fn agenda(&mut self, agenda: &Agenda, view: &Viewpoint) -> Result<()> {
        #[derive(Serialize)]
        struct Row<'a> {
            id: ReminderId,
            message: &'a str,
            due: json::Time,
            #[serde(skip_serializing_if = "Option::is_none")]
            warning: Option<json::Time>,
        }
        let local = |at: Instant| view.zone.local(at);
        let waiting =
            agenda.waiting.iter().map(|(due, id, message)| Row { id: *id, message, due: local(*due), warning: None });
        let coming = agenda.rows.iter().map(|row| {
            let (id, message) = &agenda.reminders[row.reminder];
            let warning = row.warns_of.map(|_| local(row.at));
            Row { id: *id, message, due: local(row.warns_of.unwrap_or(row.at)), warning }
        });
        let mut rows = waiting.chain(coming);
        if self.json {
            return self.value(&rows.collect::<Vec<_>>());
        }
        if !self.is_terminal() {
            return rows.try_for_each(|row| {
                let warning = row.warning.map(|at| format!("\t{}", at.to_rfc3339())).unwrap_or_default();
                self.line(format_args!("{}\t{}\t{}{warning}", row.id, one_line(row.message), row.due.to_rfc3339()))
            });
        }
        if !agenda.waiting.is_empty() {
            self.line("Waiting")?;
            for (due, id, message) in &agenda.waiting {
                self.line(format_args!(
                    "  {}  #{id}  {}",
                    view.instant(*due),
                    one_line(&shorten(message, MESSAGE_CHARS))
                ))?;
            }
            self.line("")?;
        }
        let id_width = agenda.reminders.iter().map(|(id, _)| id.to_string().len() + 1).max().unwrap_or_default();
        let day_of = |row: &AgendaRow| view.zone.wall(row.at).date();
        for (index, rows) in agenda.rows.chunk_by(|a, b| day_of(a) == day_of(b)).enumerate() {
            let day = day_of(&rows[0]);
            let nickname = ["  today", "  tomorrow"].get((day - view.today()).num_days() as usize).unwrap_or(&"");
            let gap = if index == 0 { "" } else { "\n" };
            self.line(format_args!("{gap}{}{}", self.paint(BOLD, view.day(day)), self.paint(DIM, nickname)))?;
            self.agenda_day(agenda, rows, id_width, view)?;
        }
        Ok(())
    }

    fn agenda_day(&mut self, agenda: &Agenda, rows: &[AgendaRow], id_width: usize, view: &Viewpoint) -> Result<()> {
        let clock = |at| view.clock_format.time(view.zone.wall(at).time()).to_string();
        let time_width = view.clock_format.time(NaiveTime::MIN).to_string().len();
        let mut times: HashMap<usize, Vec<Instant>> = HashMap::new();
        for row in rows.iter().filter(|row| row.warns_of.is_none()) {
            times.entry(row.reminder).or_default().push(row.at);
        }
        for row in rows {
            let more = match *times.get(&row.reminder).map_or(&[][..], Vec::as_slice) {
                ref few if let Some(due) = row.warns_of => {
                    if few.len() > MOST_LINES {
                        continue;
                    }
                    self.paint(DIM, format_args!(" (warning, due {})", view.instant(due)))
                }
                ref few if few.len() <= MOST_LINES => String::new(),
                ref all @ [first, .., last] if first == row.at => {
                    format!(" ({} times, until {})", all.len(), clock(last))
                }
                _ => continue,
            };
            let (id, message) = &agenda.reminders[row.reminder];
            let id = self.paint(DIM, format_args!("{:>id_width$}", format!("#{id}")));
            let text = format!("{}{more}", shorten(&one_line(message), MESSAGE_CHARS));
            self.hanging(&format!("  {:>time_width$}  {id}  ", clock(row.at)), &text)?;
        }
        Ok(())
    }

    /// A month as a grid. `busy` holds the reminders of each day that has any.
    pub fn month(
        &mut self,
        first: NaiveDate,
        busy: &BTreeMap<NaiveDate, Vec<ReminderId>>,
        workdays: &Workdays,
        view: &Viewpoint,
    ) -> Result<()> {
        let days = first.iter_days().take(first.num_days_in_month().into());
        let holidays = workdays.holidays().filter(|(day, _)| day.with_day(1) == Some(first));
        let holidays: BTreeMap<NaiveDate, &str> = holidays.map(|(day, name)| (day, name_of_day_off(name))).collect();
        if self.json {
            let ids = |date| busy.get(&date).map_or(&[][..], Vec::as_slice);
            let day = |date| serde_json::json!({ "date": date, "ids": ids(date), "holiday": holidays.get(&date) });
            return self.value(&days.map(day).collect::<Vec<_>>());
        }
        let title = format!("{:^34}", format!("{} {}", english::month(first.month()), first.year()));
        self.line(self.paint(BOLD, title.trim_end()))?;
        self.line(english::WEEKDAYS.map(|day| format!(" {}", &day[..2])).join("  "))?;
        let mut cells = vec![" ".repeat(5); first.weekday().num_days_from_monday() as usize];
        cells.extend(days.map(|date| {
            let number = if date == view.today() { format!(">{}", date.day()) } else { date.day().to_string() };
            let off = if holidays.contains_key(&date) { self.paint(GOOD, "h") } else { " ".into() };
            match busy.contains_key(&date) {
                true => self.paint(ALERT, format_args!("{number:>3}*")) + &off,
                false if date < view.today() => self.paint(DIM, format_args!("{number:>3}")) + &off + " ",
                false => format!("{number:>3}{off} "),
            }
        }));
        cells.chunks(7).try_for_each(|week| self.line(week.concat().trim_end()))?;
        let today = if view.today().with_day(1) == Some(first) { "   > today" } else { "" };
        self.line(self.paint(DIM, format_args!("\n * {} with reminders{today}", count(busy.len(), "day"))))?;
        let holidays = Vec::from_iter(holidays);
        for run in holidays.chunk_by(|a, b| a.1 == b.1 && a.0.succ_opt() == Some(b.0)) {
            let (from, to) = (run[0].0.day(), run[run.len() - 1].0.day());
            self.hanging(&if from == to { format!(" h {from} ") } else { format!(" h {from}-{to} ") }, run[0].1)?;
        }
        Ok(())
    }
}
