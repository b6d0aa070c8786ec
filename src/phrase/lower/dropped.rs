//! What an edit's new pattern leaves behind, which is noted or asked about.

use super::{Lowered, Lowering};
use crate::phrase::Previous;
use crate::phrase::describe::{describe_exception, every};
use crate::phrase::refusal::ambiguous;
use crate::phrase::tree::{Day, Point, Which};
use crate::schedule::{Cycle, Exception, Frequency, Move, Rule, Schedule};

impl Lowering<'_> {
    /// Notes each thing that the old schedule had and the new one lacks. Extra one-offs, moves, cycles and repeating
    /// exceptions all belong to the pattern, so a new pattern replaces them, which the user may not expect.
    pub(super) fn note_what_is_dropped(&mut self, schedule: &Schedule) {
        let Some(Previous { schedule: old, zone: old_zone, .. }) = self.previous else { return };
        if schedule.is_one_off() && !old.is_one_off() {
            self.note_dropped("repeated");
        }
        if !schedule.has_rule() {
            return;
        }
        for extra in &old.extra {
            let wall = extra.wall(old_zone);
            let is_kept = schedule.extra.iter().any(|new| new.wall(&self.zone).date() == wall.date());
            if !is_kept && old.has_rule() && self.is_coming(wall) {
                self.note_dropped(&format!("also had {}", self.view().wall(wall)));
            }
        }
        if old.rules().any(moves_days_off) && !schedule.rules().any(moves_days_off) {
            self.note_dropped("moved a day that was off");
        }
        if old.rules().any(has_days_on_and_off) && !schedule.rules().any(has_days_on_and_off) {
            self.note_dropped("had days on and days off");
        }
        for exception in exceptions(old) {
            let is_kept =
                exceptions(schedule).any(|new| new.rule == exception.rule && new.seconds == exception.seconds);
            if exception.last_day().is_none() && !is_kept {
                let words = describe_exception(exception, self.defaults.clock_format);
                self.note_dropped(&format!("had \"except {words}\""));
            }
        }
    }

    /// Refuses a one-off that could as well be meant for the old repeat: "Tuesday" for a weekly one, "the 5th" for a
    /// monthly one, "4 March" for a yearly one, or "2 more days" for any.
    pub(super) fn check_is_meant_once(&self, point: &Point, old: &Schedule) -> Lowered<()> {
        let (Some(days), Some(series)) = (&point.days, old.series().first()) else { return Ok(()) };
        let lower_case = self.text.to_lowercase();
        let says = |wanted: &str| lower_case.split([' ', ',']).any(|word| word == wanted);
        let unit = match (&days.value, series.rule.frequency) {
            _ if says("once") => return Ok(()),
            (Day::In(span), _) if says("more") => {
                let readings = [format!("for {}", span.english()), format!("in {}", span.english())];
                return Err(ambiguous(self.text, days.bytes.clone(), &readings));
            }
            (Day::Weekdays(_, Which::Bare), Frequency::Weekly) => "week",
            (Day::Picks(_), Frequency::Monthly) => "month",
            (day, Frequency::Yearly) if day.yearless_dates().is_some() => "year",
            _ => return Ok(()),
        };
        let readings =
            [format!("{}, {}", every(series.rule.interval, unit), self.text), format!("once, {}", self.text)];
        Err(ambiguous(self.text, 0..self.text.len(), &readings))
    }

    fn note_dropped(&mut self, what: &str) {
        self.note(format!("the old schedule {what}, and the new one does not"));
    }
}

fn moves_days_off(rule: &Rule) -> bool {
    rule.moved.is_some_and(Move::is_if_need_be)
}

fn has_days_on_and_off(rule: &Rule) -> bool {
    matches!(rule.cycle, Some(Cycle { counts: None, .. }))
}

fn exceptions(schedule: &Schedule) -> impl Iterator<Item = &Exception> {
    schedule.series().iter().flat_map(|series| &series.except)
}
