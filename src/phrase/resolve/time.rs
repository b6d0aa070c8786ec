//! Which half of the day an hour is in, and where a window starts and ends.

use chrono::{NaiveTime, Timelike};

use super::Resolver;
use crate::base::english::Dial;
use crate::base::problem::{Problem, refuse};
use crate::phrase::cursor::ambiguous;
use crate::phrase::parts::{Clock, DayPart, Form, HALF_DAY, Parts, Time, WHOLE_DAY};
use crate::schedule::time_at;

pub fn spell(seconds: u32) -> String {
    Dial::Twelve.time(time_at(seconds)).to_string().replace(":00", "")
}

impl Resolver<'_> {
    /// Seconds from the start of a named day, in order. The small hours of a night are past 24 hours.
    pub(super) fn offsets(&mut self, times: &[Time]) -> Result<Vec<u32>, Problem> {
        let mut offsets = Vec::new();
        for (index, time) in times.iter().enumerate() {
            offsets.push(match (&time.clock, time.part) {
                (Some(clock), Some(part)) => self.in_part(clock, part)?,
                (Some(clock), None) => {
                    let later = times[index + 1..].iter().filter_map(|time| time.clock.as_ref()).find(|c| !c.is_open());
                    self.on_a_day(clock, offsets.last().copied(), later)?
                }
                (None, part) => part.map_or(self.defaults.time.num_seconds_from_midnight(), |part| part.hour() * 3600),
            });
        }
        offsets.sort_unstable();
        offsets.dedup();
        Ok(offsets)
    }

    fn in_part(&self, clock: &Clock, part: DayPart) -> Result<u32, Problem> {
        part.offset_of(clock).ok_or_else(|| {
            refuse("that time is not in that part of the day")
                .mark(self.text, clock.bytes.clone())
                .hint("keep the time with am or pm, or only the part of the day")
        })
    }

    /// With a day or a repeat, a bare 7 to 11 is morning and a bare 1 to 6 is refused, unless a list settles it.
    fn on_a_day(&mut self, clock: &Clock, earlier: Option<u32>, later: Option<&Clock>) -> Result<u32, Problem> {
        let am = clock.offset();
        if !clock.is_open() {
            return Ok(am);
        }
        let pm = am + HALF_DAY;
        let follows_a_later_hour = earlier.is_some_and(|earlier| am <= earlier && earlier < pm);
        let leads_up_to_pm = clock.hour < 7 && later.is_some_and(|later| later.form == Form::Pm && later.offset() > pm);
        let (taken, other) = match clock.hour {
            _ if follows_a_later_hour || leads_up_to_pm => (pm, am),
            7.. => (am, pm),
            _ => return Err(ambiguous(self.text, clock.bytes.clone(), &[spell(am), spell(pm)])),
        };
        self.note_half(clock, taken, other);
        Ok(taken)
    }

    pub(super) fn note_half(&mut self, clock: &Clock, taken: u32, other: u32) {
        self.note_reading(clock.bytes.clone(), &spell(taken), &spell(other), &spell(other));
    }

    /// Each end of a window helps to settle the other: `9-5`, `2-5pm`, `6 to 22`.
    pub(super) fn window(&self, from: &Clock, to: &Clock) -> Result<(NaiveTime, NaiveTime), Problem> {
        let mut start = from.offset();
        let mut end = to.offset();
        if from.is_open() {
            if to.form == Form::Pm && start + HALF_DAY < end {
                start += HALF_DAY;
            } else if from.hour < 7 && to.form == Form::Bare {
                return Err(ambiguous(self.text, from.bytes.clone(), &[spell(start), spell(start + HALF_DAY)]));
            }
        }
        if to.form == Form::Bare {
            let first = end % HALF_DAY;
            end = [first, first + HALF_DAY].into_iter().find(|end| *end > start).unwrap_or(first);
        }
        if start % WHOLE_DAY == end % WHOLE_DAY {
            if end > start {
                return Ok((time_at(start), time_at(end - 60)));
            }
            let problem = refuse("the window starts and ends at the same time").hint("give two different times");
            return Err(problem.mark(self.text, from.bytes.start..to.bytes.end.max(from.bytes.end)));
        }
        Ok((time_at(start), time_at(end)))
    }

    /// A range of times with no step, as pasted from a calendar, is a reminder at its start.
    pub(super) fn use_start_of_window(&mut self, parts: &mut Parts) -> Result<(), Problem> {
        let Some((from, to)) = parts.window.take_if(|_| parts.step.is_none()) else { return Ok(()) };
        if parts.main.times.iter().any(|time| time.clock.is_some()) || parts.main.times.len() > 1 {
            return Err(self.whole("there is both a time and a range of times").hint("keep one of them"));
        }
        let part = parts.main.times.first().and_then(|time| time.part);
        let from = match part {
            Some(part) => part.settle(from),
            None => from,
        };
        let (start, _) = self.window(&from, &to)?;
        self.note(format!(
            "the reminder is at the start of the range, {}; to repeat within it, add a step like \"every hour\"",
            self.defaults.dial.time(start)
        ));
        let clock =
            Clock { hour: 0, seconds: start.num_seconds_from_midnight() as i32, form: Form::TwentyFour, ..from };
        parts.main.times = vec![Time { clock: Some(clock), part }];
        Ok(())
    }
}
