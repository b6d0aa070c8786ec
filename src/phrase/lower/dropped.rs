//! Notes on what an edit's new pattern leaves behind.

use super::Lowering;
use crate::phrase::describe::describe_exception;
use crate::schedule::{Move, Rule, Schedule};

impl Lowering<'_> {
    /// An exception that comes round is a part of the pattern, and so is a one-off beside it. A new pattern replaces both.
    pub(super) fn note_what_is_dropped(&mut self, schedule: &Schedule) {
        let Some(previous) = self.previous.filter(|_| schedule.has_rule()) else { return };
        let days: Vec<_> = schedule.extra.iter().map(|new| new.wall(&self.zone).date()).collect();
        for old in
            previous.schedule.extra.iter().map(|old| old.wall(previous.zone)).filter(|old| !days.contains(&old.date()))
        {
            if previous.schedule.has_rule() && self.is_coming(old) {
                self.note(format!("the old schedule also had {}, and the new one does not", self.view().wall(old)));
            }
        }
        type Test = fn(&Rule) -> bool;
        let parts: [(&str, Test); 2] = [
            ("moved a day that was off", |rule| rule.moved.is_some_and(Move::is_if_need_be)),
            ("had days on and days off", |rule| rule.cycle.is_some_and(|cycle| cycle.counts.is_none())),
        ];
        for (what, has_it) in parts {
            if previous.schedule.rules().any(has_it) && !schedule.rules().any(has_it) {
                self.note(format!("the old schedule {what}, and the new one does not"));
            }
        }
        let kept = || schedule.series().iter().flat_map(|series| &series.except);
        for old in previous.schedule.series().iter().flat_map(|series| &series.except) {
            if old.last_day().is_none() && !kept().any(|new| (&new.rule, &new.seconds) == (&old.rule, &old.seconds)) {
                let words = describe_exception(old, self.defaults.clock_format);
                self.note(format!("the old schedule had \"except {words}\", and the new one does not"));
            }
        }
    }
}
