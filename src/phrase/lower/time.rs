//! Times of day: which half of the day an hour is in, and the times and windows of a series.

use chrono::{NaiveTime, Timelike};

use super::series::has_half_a_window;
use super::{Lowered, Lowering};
use crate::base::english::ClockFormat;
use crate::phrase::Previous;
use crate::phrase::refusal::{ambiguous, refusal};
use crate::phrase::tree::{Clock, DayPart, Form, HALF_DAY, Series, Time, WHOLE_DAY};
use crate::schedule::{self, Frequency, Rule, Times, time_at};

pub fn spell(seconds: u32) -> String {
    ClockFormat::Twelve.time(time_at(seconds)).to_string().replace(":00", "")
}

pub fn seconds(time: NaiveTime) -> u32 {
    time.num_seconds_from_midnight()
}

impl Lowering<'_> {
    /// In "05:00 and 10:00" the leading zero puts both on the 24-hour clock.
    pub(super) fn with_a_dial(&self, times: &[Time]) -> Vec<Time> {
        let is_24_hour = times.iter().filter_map(Time::clock).any(|clock| clock.form == Form::TwentyFour);
        let settled = times.iter().map(|time| match time {
            Time::Clock(clock @ Clock { form: Form::Bare, hour: 10.., .. }, None) if is_24_hour => {
                Time::Clock(Clock { form: Form::TwentyFour, ..clock.clone() }, None)
            }
            other => other.clone(),
        });
        settled.collect()
    }

    /// Seconds from the start of a named day, in order. The small hours of a night are past 24 hours.
    pub(super) fn offsets(&mut self, times: &[Time]) -> Lowered<Vec<u32>> {
        let (times, mut offsets) = (self.with_a_dial(times), Vec::new());
        for (index, time) in times.iter().enumerate() {
            let offset = match time {
                Time::Part(part) => part.hour() * 3600,
                Time::Clock(clock, Some(part)) => in_part(clock, *part)?,
                Time::Clock(clock, None) => {
                    let later = times[index + 1..].iter().filter_map(Time::clock).find(|clock| !clock.is_open());
                    self.on_a_day(clock, offsets.last().copied(), later)?
                }
                Time::Window(from, to, part) => self.start_of_window(from, to, *part)?,
            };
            // The midnight of "10pm and midnight" ends the day, and so does the 1am of "10pm and 1am".
            let is_midnight = time.clock().is_some_and(|clock| clock.form == Form::Midnight);
            let is_next_day = offsets
                .last()
                .is_some_and(|last| is_midnight && offset < *last || offset < 5 * 3600 && *last >= 20 * 3600);
            if offsets.contains(&offset) {
                self.doubt();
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
        let from = part.map_or(from.clone(), |part| part.settle(from.clone()));
        if let Some(part) = part {
            in_part(&from, part)?;
        }
        let (mut start, mut end) = (from.offset(), to.offset());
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
        if start % WHOLE_DAY != end % WHOLE_DAY {
            return Ok((time_at(start), time_at(end)));
        }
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
        part.map_or(Ok(seconds(start)), |part| in_part(from, part))
    }

    /// The times of a series that goes by days, each with the days by which they come after the day named.
    pub(super) fn times_of(&mut self, tree: &Series, rule: &Rule) -> Lowered<Vec<(Times, i32)>> {
        let (windows, others): (Vec<Time>, Vec<Time>) =
            tree.times.iter().cloned().partition(|time| time.is_window() && tree.step.is_some());
        let mut all = Vec::new();
        let offsets = match (tree.step, &tree.start) {
            (Some(step), _) => {
                let lacks_a_window =
                    windows.is_empty() && !others.is_empty() || others.iter().any(|time| time.clock().is_none());
                if lacks_a_window || has_half_a_window(tree) || step >= 24 * 60 {
                    return Err(self
                        .whole("a step within each day needs a window")
                        .hint("like: every 2 hours from 9am to 5pm"));
                }
                all.extend(self.windows(&windows, step, &tree.minutes)?.into_iter().map(|window| (window, 0)));
                self.offsets(&others)?
            }
            _ if !tree.minutes.is_empty() => {
                return Err(self
                    .whole("minutes past the hour need an hourly repeat")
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
        if let (Some(clock), Some(0), false) = (midnight, offsets.first(), *rule == Rule::new(Frequency::Daily, 1)) {
            self.note_reading(&clock.bytes, "the start of the day", "its end", "24:00");
        }
        for same_day in offsets.chunk_by(|a, b| a / WHOLE_DAY == b / WHOLE_DAY) {
            all.push((Times::List(same_day.iter().copied().map(time_at).collect()), (same_day[0] / WHOLE_DAY) as i32));
        }
        Ok(all)
    }

    /// After an edit that names no time, those of the old series on the same weekdays, or those that all had.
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
        let mut all = like.iter().map(|old| old.times.clone().unwrap_or_else(|| Times::List(old.times_of_day(zone))));
        let first = all.next().unwrap_or_else(|| Times::List(schedule.times_of_day(zone)));
        if all.any(|other| other != first) {
            return Err(self.whole("this reminder has different times on different days").hint("name the times too"));
        }
        Ok(Some(first))
    }

    /// One window for each that is given, or for the whole day, and for each minute past the hour.
    fn windows(&self, given: &[Time], step: u32, minutes: &[u32]) -> Lowered<Vec<Times>> {
        let mut ends = Vec::from_iter(given.is_empty().then_some((NaiveTime::MIN, time_at(WHOLE_DAY - 60))));
        for time in given {
            if let Time::Window(from, to, part) = time {
                // In "from 9 to 12 and from 2 to 5" the second is in the afternoon.
                let follows = ends
                    .last()
                    .is_some_and(|(_, end)| (from.offset() + 1..=from.offset() + HALF_DAY).contains(&seconds(*end)));
                let from = if from.is_open() && follows && part.is_none() {
                    Clock { form: Form::Pm, ..from.clone() }
                } else {
                    from.clone()
                };
                ends.push(self.window(&from, to, *part)?);
            }
        }
        let mut windows = Vec::new();
        for (from, to) in ends {
            let every_minute = Times::Window { from, to, minutes: 1 }.offsets();
            if every_minute.len() <= step as usize {
                let (from, to) = (self.defaults.clock_format.time(from), self.defaults.clock_format.time(to));
                let short = self.whole(format!("the window from {from} to {to} is shorter than the step"));
                return Err(short.hint("give both ends with am or pm"));
            }
            windows.extend(minutes.is_empty().then_some(Times::Window { from, to, minutes: step }));
            for minute in minutes {
                let first =
                    every_minute.iter().find(|at| *at / 60 % 60 == *minute && **at < WHOLE_DAY && time_at(**at) != to);
                let unfit = || {
                    self.whole("those minutes do not fit the window").hint("like: every 30 minutes from 9:15 to 16:45")
                };
                windows.push(Times::Window { from: time_at(*first.ok_or_else(unfit)?), to, minutes: step });
            }
        }
        Ok(windows)
    }
}

fn in_part(clock: &Clock, part: DayPart) -> Lowered<u32> {
    part.offset_of(clock).ok_or_else(|| {
        refusal("that time is not in that part of the day")
            .at(&clock.bytes)
            .hint("keep the time with am or pm, or only the part of the day")
    })
}
