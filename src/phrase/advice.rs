//! Notes that warn of times which a schedule will pass over, such as the 31st in a short month.

use chrono::{Datelike, TimeDelta};

use super::Note;
use crate::base::english;
use crate::schedule::{DstGap, Frequency, Schedule, Series};
use crate::zone::Viewpoint;

const WITH_A_HEADS_UP: &str = ", with a heads-up";

/// Returns the warnings for a schedule. `view` must be in the schedule's own zone.
pub fn advise(schedule: &Schedule, view: &Viewpoint) -> Vec<Note> {
    let mut notes = Vec::new();
    for series in schedule.series() {
        for note in notes_on_days(schedule, series, view) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    if schedule.dst_gap != DstGap::Shift
        && let Some(wall) = schedule.times_in_gaps(view.now, &view.zone).first()
    {
        let wall = view.wall(*wall);
        let heads_up = if schedule.dst_gap == DstGap::Tell { WITH_A_HEADS_UP } else { "" };
        notes.push(Note {
            text: format!("{wall} does not exist, as the clocks go forward; such times are skipped{heads_up}"),
            remedy: Some(("to fire after the change instead", "--dst-gap shift".into())),
        });
    }
    notes
}

fn notes_on_days(schedule: &Schedule, series: &Series, view: &Viewpoint) -> Vec<Note> {
    let rule = series.full_rule(&view.zone);
    let anchor = series.anchor.wall(&view.zone).date();
    let mut notes = Vec::new();
    if let Some(last_day) = series.first_short_month(view.now, schedule.dst_gap, &view.zone) {
        let latest = rule.month_days.iter().map(|day| day.abs()).max().unwrap_or(0);
        let missing = if latest > 28 { latest } else { 31 };
        let text: String = match (rule.frequency, missing) {
            (Frequency::Yearly, 29) => "years without a 29 February are skipped".into(),
            _ if last_day.month() == 2 && missing == 29 => "a February without a 29th is skipped".into(),
            _ => format!("months without a {} are skipped", english::ordinal(missing)),
        };
        let text = text + if schedule.tells_short_months { WITH_A_HEADS_UP } else { "" };
        notes.push(Note { text, remedy: Some(("to use their last day instead", "--short-month last-day".into())) });
    }
    let by_month = rule.frequency == Frequency::Monthly || !rule.months.is_empty();
    if let Some(fifth) = rule.weekdays.iter().find(|by| by_month && by.nth == Some(5)) {
        let day = english::weekday(fifth.day);
        notes.push(format!("months without a fifth {day} are skipped; \"last {day}\" comes every month").into());
    }
    if view.today() - anchor > TimeDelta::days(366) && schedule.since.is_none() {
        let since = if schedule.is_yearly() {
            format!("; to count the years, say \"since {}\"", anchor.year())
        } else {
            String::new()
        };
        notes.push(
            format!("the start, {}, is over a year ago; only coming times fire{since}", english::date(anchor)).into(),
        );
    }
    notes
}
