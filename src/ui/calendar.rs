//! The days ahead: `agenda` and `cal`.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::{Datelike, NaiveDate, NaiveTime};
use serde::Serialize;

use super::holidays::name_of_day_off;
use super::wording::MESSAGE_CHARS;
use super::{ALERT, BOLD, DIM, GOOD, Ui, json};
use crate::app::look::agenda::{Agenda, AgendaRow};
use crate::base::english::{self, count};
use crate::base::text::{one_line, shorten};
use crate::holidays::Workdays;
use crate::reminder::ReminderId;
use crate::zone::{Instant, Viewpoint};

/// A reminder with more times than this in a day takes one line for the day.
const MOST_LINES: usize = 3;

/// A row of the agenda for a script, which gets it as JSON or as a line of tab-separated fields.
#[derive(Serialize)]
struct AgendaRecord<'a> {
    id: ReminderId,
    message: &'a str,
    due: json::JsonTime,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<json::JsonTime>,
}

/// Returns what is waiting, and then what is to come.
fn agenda_records<'a>(agenda: &'a Agenda, view: &Viewpoint) -> impl Iterator<Item = AgendaRecord<'a>> {
    let waiting = agenda.waiting.iter().map(|(due, id, message)| AgendaRecord {
        id: *id,
        message,
        due: view.zone.local(*due),
        warning: None,
    });
    let coming = agenda.rows.iter().map(|row| {
        let (id, message) = &agenda.reminders[row.reminder];
        let at = view.zone.local(row.at);
        match row.warns_of {
            Some(due) => AgendaRecord { id: *id, message, due: view.zone.local(due), warning: Some(at) },
            None => AgendaRecord { id: *id, message, due: at, warning: None },
        }
    });
    waiting.chain(coming)
}

impl Ui {
    pub(crate) fn agenda(&mut self, agenda: &Agenda, view: &Viewpoint) -> Result<()> {
        if self.json {
            return self.value(&agenda_records(agenda, view).collect::<Vec<_>>());
        }
        if self.is_terminal() {
            return self.agenda_by_day(agenda, view);
        }
        for AgendaRecord { id, message, due, warning } in agenda_records(agenda, view) {
            let warning = warning.map(|at| format!("\t{}", at.to_rfc3339())).unwrap_or_default();
            self.line(format_args!("{id}\t{}\t{}{warning}", one_line(message), due.to_rfc3339()))?;
        }
        Ok(())
    }

    fn agenda_by_day(&mut self, agenda: &Agenda, view: &Viewpoint) -> Result<()> {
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
            let nickname = match (day - view.today()).num_days() {
                0 => "  today",
                1 => "  tomorrow",
                _ => "",
            };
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
        for row in rows {
            if row.warns_of.is_none() {
                times.entry(row.reminder).or_default().push(row.at);
            }
        }
        for row in rows {
            let own_times = times.get(&row.reminder).map(Vec::as_slice).unwrap_or_default();
            let more = if own_times.len() > MOST_LINES {
                // The first time stands for all of them, and for their warnings.
                if row.warns_of.is_some() || row.at != own_times[0] {
                    continue;
                }
                format!(" ({} times, until {})", own_times.len(), clock(own_times[own_times.len() - 1]))
            } else if let Some(due) = row.warns_of {
                self.paint(DIM, format_args!(" (warning, due {})", view.instant(due)))
            } else {
                String::new()
            };
            let (id, message) = &agenda.reminders[row.reminder];
            let id = self.paint(DIM, format_args!("{:>id_width$}", format!("#{id}")));
            let text = format!("{}{more}", shorten(&one_line(message), MESSAGE_CHARS));
            self.hanging(&format!("  {:>time_width$}  {id}  ", clock(row.at)), &text)?;
        }
        Ok(())
    }

    /// Writes the month that starts on `first` as a grid. `busy` holds the reminders of each day that has any.
    pub(crate) fn month(
        &mut self,
        first: NaiveDate,
        busy: &BTreeMap<NaiveDate, Vec<ReminderId>>,
        workdays: &Workdays,
        view: &Viewpoint,
    ) -> Result<()> {
        let days = first.iter_days().take(first.num_days_in_month().into());
        let mut holidays: BTreeMap<NaiveDate, &str> = BTreeMap::new();
        for (day, name) in workdays.holidays() {
            if day.with_day(1) == Some(first) {
                holidays.insert(day, name_of_day_off(name));
            }
        }
        if self.json {
            let mut all = Vec::new();
            for date in days {
                let ids = busy.get(&date).map(Vec::as_slice).unwrap_or_default();
                all.push(serde_json::json!({ "date": date, "ids": ids, "holiday": holidays.get(&date) }));
            }
            return self.value(&all);
        }
        let title = format!("{:^34}", format!("{} {}", english::month(first.month()), first.year()));
        self.line(self.paint(BOLD, title.trim_end()))?;
        self.line(english::WEEKDAYS.map(|day| format!(" {}", &day[..2])).join("  "))?;
        let mut cells = vec![" ".repeat(5); first.weekday().num_days_from_monday() as usize];
        for date in days {
            let number = if date == view.today() { format!(">{}", date.day()) } else { date.day().to_string() };
            let off = if holidays.contains_key(&date) { self.paint(GOOD, "h") } else { " ".into() };
            cells.push(if busy.contains_key(&date) {
                self.paint(ALERT, format_args!("{number:>3}*")) + &off
            } else if date < view.today() {
                self.paint(DIM, format_args!("{number:>3}")) + &off + " "
            } else {
                format!("{number:>3}{off} ")
            });
        }
        for week in cells.chunks(7) {
            self.line(week.concat().trim_end())?;
        }
        let today = if view.today().with_day(1) == Some(first) { "   > today" } else { "" };
        self.line(self.paint(DIM, format_args!("\n * {} with reminders{today}", count(busy.len(), "day"))))?;
        self.holiday_names(&Vec::from_iter(holidays))
    }

    /// Writes a line for each holiday. Days in a row that have the same name share one.
    fn holiday_names(&mut self, holidays: &[(NaiveDate, &str)]) -> Result<()> {
        for run in holidays
            .chunk_by(|(day, name), (next_day, next_name)| name == next_name && day.succ_opt() == Some(*next_day))
        {
            let (first, name) = run[0];
            let (last, _) = run[run.len() - 1];
            let heading = if first == last {
                format!(" h {} ", first.day())
            } else {
                format!(" h {}-{} ", first.day(), last.day())
            };
            self.hanging(&heading, name)?;
        }
        Ok(())
    }
}
