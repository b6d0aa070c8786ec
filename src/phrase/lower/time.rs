//! Times of day: which half of the day an hour is in, and the times and windows of a series.

use chrono::{NaiveTime, Timelike};

use super::series::has_half_a_window;
use super::{Lowered, Lowering};
use crate::base::english::ClockFormat;
use crate::phrase::Previous;
use crate::phrase::refusal::{ambiguous, refusal};
use crate::phrase::tree::{Clock, DayPart, Form, HALF_DAY, SeriesClauses, Time, WHOLE_DAY};
use crate::schedule::{self, Frequency, Rule, Times, time_at};

/// Spells a time of day as it would be typed, like `5pm` or `5:30pm`.
pub(super) fn spell(seconds: u32) -> String {
    ClockFormat::Twelve.time(time_at(seconds)).to_string().replace(":00", "")
}

pub(super) fn seconds(time: NaiveTime) -> u32 {
    time.num_seconds_from_midnight()
}

/// Puts the bare hours from 10 up on the 24-hour clock if another time in the list is on it. In "05:00 and 10:00" the
/// leading zero settles both.
pub(super) fn with_24_hour_clock(times: &[Time]) -> Vec<Time> {
    let mut times = times.to_vec();
    if has_24_hour_clock(&times) {
        for time in &mut times {
            if let Time::Clock(clock @ Clock { form: Form::Bare, hour: 10.., .. }, None) = time {
                clock.form = Form::TwentyFour;
            }
        }
    }
    times
}

pub(super) fn has_24_hour_clock(times: &[Time]) -> bool {
    times.iter().filter_map(Time::clock).any(|clock| clock.form == Form::TwentyFour)
}

impl Lowering<'_> {
    /// Seconds from the start of a named day, in order. The small hours of a night are past 24 hours.
    pub(super) fn offsets(&mut self, times: &[Time]) -> Lowered<Vec<u32>> {
        let times = with_24_hour_clock(times);
        let mut offsets = Vec::new();
        for (index, time) in times.iter().enumerate() {
            let offset = match time {
                Time::Part(part) => part.hour() * 3600,
                Time::Clock(clock, Some(part)) => in_part(clock, *part)?,
                Time::Clock(clock, None) => {
                    let later = times[index + 1..].iter().filter_map(Time::clock).find(|clock| !clock.is_open());
                    // On the 24-hour clock a list need not be in order: the 7:00 of "14:00 and 7:00" is the morning.
                    let is_in_order = !has_24_hour_clock(&times) || offsets.contains(&clock.offset());
                    let earlier = if is_in_order { offsets.last().copied() } else { None };
                    self.on_a_day(clock, earlier, later)?
                }
                Time::Window(from, to, part) => self.start_of_window(from, to, *part)?,
            };
            // The midnight of "10pm and midnight" ends the day, and so does the 1am of "10pm and 1am".
            let is_midnight = time.clock().is_some_and(|clock| clock.form == Form::Midnight);
            let is_next_day = offsets
                .last()
                .is_some_and(|last| is_midnight && offset < *last || offset < 5 * 3600 && *last >= 20 * 3600);
            if offsets.contains(&offset) {
                self.count_idle_clause();
            }
            offsets.push(offset + if is_next_day { WHOLE_DAY } else { 0 });
        }
        offsets.sort_unstable();
        offsets.dedup();
        Ok(offsets)
    }

    /// What a time with no day can be, in seconds of the day.
    pub(super) fn readings_of(&mut self, time: &Time) -> Lowered<Vec<u32>> {
        Ok(match time {
            Time::Clock(clock, None) if clock.is_open() => vec![clock.offset(), clock.offset() + HALF_DAY],
            _ => vec![self.offsets(std::slice::from_ref(time))?[0] % WHOLE_DAY],
        })
    }

    /// With a day or a repeat, a bare 7 to 11 is morning and a bare 1 to 6 is refused, unless a list settles it.
    fn on_a_day(&mut self, clock: &Clock, earlier: Option<u32>, later: Option<&Clock>) -> Lowered<u32> {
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
        self.note_reading(&clock.bytes, &spell(taken), &spell(other), &spell(other));
    }

    /// Each end of a window helps to settle the other: `9-5`, `2-5pm`, `6 to 22`.
    pub(super) fn window(&self, from: &Clock, to: &Clock, part: Option<DayPart>) -> Lowered<(NaiveTime, NaiveTime)> {
        let mut from = from.clone();
        if let Some(part) = part {
            from = part.settle(from);
            in_part(&from, part)?;
        }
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
            // A bare end is the first time after the start that a clock shows it, which may be the next morning.
            let am = end % HALF_DAY;
            let pm = am + HALF_DAY;
            end = if am <= start && start < pm { pm } else { am };
        }
        if start % WHOLE_DAY != end % WHOLE_DAY {
            return Ok((time_at(start), time_at(end)));
        }
        // A window of the whole day, like 00:00 to 24:00, stops a minute short so as not to have its first time twice.
        if end > start {
            return Ok((time_at(start), time_at(end - 60)));
        }
        let empty = refusal("the window starts and ends at the same time").hint("give two different times");
        Err(empty.at(&(from.bytes.start..to.bytes.end.max(from.bytes.end))))
    }

    /// A range of times with no step, as pasted from a calendar, is a reminder at its start.
    fn start_of_window(&mut self, from: &Clock, to: &Clock, part: Option<DayPart>) -> Lowered<u32> {
        let (start, _) = self.window(from, to, part)?;
        let time = self.defaults.clock_format.time(start);
        self.note(format!(
            "the reminder is at the start of the range, {time}; to repeat within it, add a step like \"every hour\""
        ));
        match part {
            Some(part) => in_part(from, part),
            None => Ok(seconds(start)),
        }
    }

    /// Returns the windows and lists of times of a series that goes by days. Each comes with the number of days after
    /// the named day on which it falls, which is 1 for the 1am of "Fridays at 10pm and 1am".
    pub(super) fn times_of(&mut self, tree: &SeriesClauses, rule: &Rule) -> Lowered<Vec<(Times, i32)>> {
        let (windows, others): (Vec<Time>, Vec<Time>) =
            tree.times.iter().cloned().partition(|time| time.is_window() && tree.step.is_some());
        let mut all = Vec::new();
        let offsets = match (tree.step, &tree.start) {
            (Some(step), _) => {
                let lacks_a_window =
                    windows.is_empty() && !others.is_empty() || others.iter().any(|time| time.clock().is_none());
                if lacks_a_window || has_half_a_window(tree) || step >= 24 * 60 {
                    return Err(self
                        .refuse_phrase("a step within each day needs a window")
                        .hint("like: every 2 hours from 9am to 5pm"));
                }
                for window in self.windows(&windows, step, &tree.minutes)? {
                    all.push((window, 0));
                }
                self.offsets(&others)?
            }
            _ if !tree.minutes.is_empty() => {
                return Err(self
                    .refuse_phrase("minutes past the hour need an hourly repeat")
                    .hint("like: every hour at quarter past"));
            }
            _ if !others.is_empty() => self.offsets(&others)?,
            (_, Some(start)) if start.point.days.as_ref().is_some_and(|days| days.value.gives_the_time()) => {
                vec![seconds(self.starting_moment(&start.point)?.wall(&self.zone).time())]
            }
            (_, None) if let Some(kept) = self.kept_times(rule)? => return Ok(vec![(kept, 0)]),
            _ => vec![seconds(self.defaults.time)],
        };
        let midnight = others.iter().filter_map(Time::clock).find(|clock| clock.form == Form::Midnight);
        if let Some(clock) = midnight
            && offsets.first() == Some(&0)
            && *rule != Rule::new(Frequency::Daily, 1)
        {
            self.note_reading(&clock.bytes, "the start of the day", "its end", "24:00");
        }
        for same_day in offsets.chunk_by(|a, b| a / WHOLE_DAY == b / WHOLE_DAY) {
            all.push((Times::List(same_day.iter().copied().map(time_at).collect()), (same_day[0] / WHOLE_DAY) as i32));
        }
        Ok(all)
    }

    /// Returns the times to keep after an edit that names none: those of the old series on the same weekdays, or else
    /// those that all the old series had.
    fn kept_times(&self, rule: &Rule) -> Lowered<Option<Times>> {
        let Some(Previous { schedule, zone, .. }) = self.previous else { return Ok(None) };
        let mut like: Vec<_> = schedule.series().iter().collect();
        let shares_a_weekday =
            |old: &&schedule::Series| old.rule.weekdays.iter().any(|day| rule.weekdays.contains(day));
        if like.iter().any(shares_a_weekday) {
            like.retain(shares_a_weekday);
        }
        if like.iter().any(|old| old.rule.frequency < Frequency::Daily) {
            return Ok(None);
        }
        let mut all = Vec::new();
        for old in like {
            all.push(match &old.times {
                Some(times) => times.clone(),
                None => Times::List(old.times_of_day(zone)),
            });
        }
        let Some(first) = all.first() else { return Ok(Some(Times::List(schedule.times_of_day(zone)))) };
        if all.iter().any(|other| other != first) {
            return Err(self
                .refuse_phrase("this reminder has different times on different days")
                .hint("name the times too"));
        }
        Ok(Some(first.clone()))
    }

    /// Returns the two ends of each window that is given, or of the whole day if none is.
    fn window_ends(&self, given: &[Time]) -> Lowered<Vec<(NaiveTime, NaiveTime)>> {
        if given.is_empty() {
            return Ok(vec![(NaiveTime::MIN, time_at(WHOLE_DAY - 60))]);
        }
        let mut ends = Vec::new();
        for time in given {
            let Time::Window(from, to, part) = time else { continue };
            let mut from = from.clone();
            // In "from 9 to 12 and from 2 to 5" the second is in the afternoon.
            if let Some(&(_, last_end)) = ends.last()
                && from.is_open()
                && part.is_none()
                && (from.offset() + 1..=from.offset() + HALF_DAY).contains(&seconds(last_end))
            {
                from.form = Form::Pm;
            }
            ends.push(self.window(&from, to, *part)?);
        }
        Ok(ends)
    }

    /// Returns the windows of a step. With minutes past the hour, as in "every hour at :15 and :45", each window that
    /// is given becomes one for each minute.
    fn windows(&self, given: &[Time], step: u32, minutes: &[u32]) -> Lowered<Vec<Times>> {
        let mut windows = Vec::new();
        for (from, to) in self.window_ends(given)? {
            let every_minute = Times::Window { from, to, minutes: 1 }.offsets();
            if every_minute.len() <= step as usize {
                let from = self.defaults.clock_format.time(from);
                let to = self.defaults.clock_format.time(to);
                let short = self.refuse_phrase(format!("the window from {from} to {to} is shorter than the step"));
                return Err(short.hint("give both ends with am or pm"));
            }
            if minutes.is_empty() {
                windows.push(Times::Window { from, to, minutes: step });
            }
            for minute in minutes {
                let first =
                    every_minute.iter().find(|at| *at / 60 % 60 == *minute && **at < WHOLE_DAY && time_at(**at) != to);
                let Some(first) = first else {
                    return Err(self
                        .refuse_phrase("those minutes do not fit the window")
                        .hint("like: every 30 minutes from 9:15 to 16:45"));
                };
                windows.push(Times::Window { from: time_at(*first), to, minutes: step });
            }
        }
        Ok(windows)
    }
}

/// Returns the seconds of a time like "7 in the evening", and refuses one like "7am in the evening".
fn in_part(clock: &Clock, part: DayPart) -> Lowered<u32> {
    part.offset_of(clock).ok_or_else(|| {
        refusal("that time is not in that part of the day")
            .at(&clock.bytes)
            .hint("keep the time with am or pm, or only the part of the day")
    })
}
