//! Repeats: their times of day and their anchor.

use chrono::{NaiveTime, TimeDelta, Timelike};

use super::Resolver;
use super::bounds::move_times_to_their_place;
use super::except::is_pattern;
use super::once::at;
use crate::base::problem::{Problem, refuse};
use crate::phrase::Previous;
use crate::phrase::parts::{Days, End, Form, Parts, Point, Time, WEEKEND, WHOLE_DAY};
use crate::schedule::{Frequency, Moment, Rule, Schedule, ShortMonth, Skip, Times, Walls, time_at};
use crate::zone::DAY;

impl Resolver<'_> {
    pub(super) fn series(&mut self, mut parts: Parts, previous: Option<Previous>) -> Result<Schedule, Problem> {
        self.move_named_days_to_bounds(&mut parts)?;
        self.keep_a_stretch_that_has_begun(&mut parts)?;
        move_times_to_their_place(&mut parts);
        let every_day = parts.main.days.is_empty()
            && matches!(parts.cadence, None | Some((Frequency::Daily, 1)))
            && !parts.except.iter().any(is_pattern);
        // "Every morning" or "until 10pm every day" is half of a window, not the start or end of one long run.
        let is_daily = (parts.cadence.is_some() || parts.every) && parts.per_period.is_none();
        let needs_window = parts.main.times.iter().any(|time| time.clock.is_none())
            || is_daily && (has_half_a_window(&parts) || !parts.main.times.is_empty());
        let every_day = every_day && !needs_window;
        let (anchor, mut rule, times) = match parts.step {
            Some(step) if every_day && parts.window.is_none() && (parts.past_the_hour.is_empty() || step % 60 == 0) => {
                self.around_the_clock(step, &parts, previous)?
            }
            _ => self.by_days(&parts, previous)?,
        };
        self.check_per_period(&parts, &rule, times.as_ref())?;
        self.set_end(&parts, anchor, &mut rule, times.as_ref())?;
        let first_day = anchor.wall(&self.zone).date();
        let excluded_days = self.excepted_dates(&parts.except, first_day.max(self.today))?;
        Ok(Schedule { excluded_days, ..Schedule::series(anchor, rule, times, &self.zone) })
    }

    /// A repeat in minutes or hours with no window and no limit on its days.
    fn around_the_clock(
        &mut self,
        step: u32,
        parts: &Parts,
        previous: Option<Previous>,
    ) -> Result<(Moment, Rule, Option<Times>), Problem> {
        let mut rule = if step.is_multiple_of(60) {
            Rule::new(Frequency::Hourly, step / 60)
        } else {
            Rule::new(Frequency::Minutely, step)
        };
        let mut start = parts.start.clone().unwrap_or_default();
        if let [Time { clock: Some(clock), .. }] = &parts.main.times[..]
            && self.text[clock.bytes.clone()].bytes().all(|byte| byte.is_ascii_digit())
            && clock.bytes.len() <= 2
            && parts.start.is_none()
        {
            let readings = [format!("{} past", clock.hour), format!("{:02}:00", clock.hour)];
            return Err(crate::phrase::cursor::ambiguous(self.text, clock.bytes.clone(), &readings));
        }
        start.times.extend(parts.main.times.iter().cloned());
        if start.days.relative == Some(0) && start.times.is_empty() {
            start.days = Days::default();
        }
        let given =
            (!start.days.is_empty() || !start.times.is_empty()).then(|| self.starting_moment(&start)).transpose()?;
        if let (Some(given), [Time { clock: Some(clock), .. }], true) = (given, &start.times[..], start.days.is_empty())
            && given.wall(&self.zone).date() > self.today
        {
            let today = format!("today {}", &self.text[clock.bytes.clone()]);
            self.note_reading(clock.bytes.clone(), "tomorrow's", "the one that has passed", &today);
        }
        if !parts.past_the_hour.is_empty() {
            rule.minutes = parts.past_the_hour.iter().map(|minute| *minute as i32).collect();
            rule.minutes.sort_unstable();
            rule.minutes.dedup();
            let from = given.map_or(self.today.into(), |start| start.wall(&self.zone));
            let from = from - TimeDelta::seconds(from.second().into());
            return Ok((Moment::Wall(self.first_match(&rule, None, from, given.is_none())?), rule, None));
        }
        let step = i64::from(step) * 60;
        let last = previous.and_then(|previous| previous.last.map(|last| last.instant(previous.zone)));
        let kept = previous.filter(|previous| has_cadence_of(previous, &rule));
        let from = match kept {
            Some(previous) => previous.schedule.anchor.instant(previous.zone) - TimeDelta::seconds(step),
            None => last.filter(|last| *last <= self.now).unwrap_or(self.now),
        };
        let coming = from + TimeDelta::seconds(((self.now - from).num_seconds().max(0) / step + 1) * step);
        Ok((given.unwrap_or(Moment::Instant(coming)), rule, None))
    }

    fn by_days(&mut self, parts: &Parts, previous: Option<Previous>) -> Result<(Moment, Rule, Option<Times>), Problem> {
        let previous = previous.filter(|_| parts.start.is_none());
        let mut rule = self.day_rule(parts)?;
        let times = match parts.step {
            Some(step) => self.stepped_times(step, parts)?,
            None => self.listed_times(parts, previous, &mut rule)?,
        };
        let first_offset = times.offsets()[0];
        let start = parts.start.as_ref().map(|start| self.earliest(start, &times)).transpose()?;
        self.named_start = start.map(|start| self.zone.instant(start));
        // The same cadence keeps its week or month; another is counted from the last occurrence.
        let kept = previous.filter(|previous| rule.interval > 1 && has_cadence_of(previous, &rule));
        let kept = kept.map(|previous| previous.schedule.anchor.wall(previous.zone).date());
        let carried = previous.and_then(|previous| Some(previous.last.or(previous.next)?.wall(previous.zone).date()));
        let carried = kept.or(carried);
        let base = start.map(|start| start.date()).or(carried).unwrap_or(self.today);
        let names_its_days = *rule.with_days_of(base) == rule;
        rule = rule.with_days_of(base).into_owned();
        if rule.meets_short_months() && self.defaults.short_month == ShortMonth::LastDay {
            rule.skip = Skip::Backward;
        }
        let same_unit = previous.and_then(|previous| previous.schedule.rule()).map(|old| old.frequency);
        let counts_on = carried.is_some() && (rule.frequency == Frequency::Daily || same_unit == Some(rule.frequency));
        let keeps_phase = rule.interval > 1 && (!names_its_days || counts_on);
        let anchor = match start {
            Some(start) => self.first_match(&rule, Some(&times), start, false)?,
            None if keeps_phase => {
                // The day that it last fired on has had its turn.
                let has_fired = kept.is_none() && previous.is_some_and(|previous| previous.last.is_some());
                let origin = if carried.is_some() { rule.start_of_period(base) } else { base };
                let from = self.zone.wall(self.now).max(if has_fired { base + DAY } else { origin }.into());
                let mut walls = Walls::new(&rule, Some(&times), origin.into(), from);
                walls.find(|wall| self.zone.instant(*wall) > self.now).ok_or_else(|| self.never())?
            }
            None => self.first_match(&rule, Some(&times), (self.today - DAY).into(), true)?,
        };
        // The interval is counted from the day on which an overnight window opens.
        let in_the_tail = rule.interval > 1 && anchor.time() < time_at(first_offset);
        let anchor = if in_the_tail { at(anchor.date() - DAY, first_offset) } else { anchor };
        let times = Some(times).filter(|times| !matches!(times, Times::List(list) if list.len() == 1));
        Ok((Moment::Wall(anchor), rule, times))
    }

    fn listed_times(&mut self, parts: &Parts, previous: Option<Previous>, rule: &mut Rule) -> Result<Times, Problem> {
        if !parts.past_the_hour.is_empty() {
            return Err(self
                .whole("minutes past the hour need an hourly repeat")
                .hint("like: every hour at quarter past"));
        }
        let kept =
            previous.filter(|previous| previous.schedule.rule().is_none_or(|rule| rule.frequency >= Frequency::Daily));
        let offsets = match (&parts.main.times[..], &parts.start, kept) {
            ([], Some(start), _) if start.days.gives_the_time() => {
                vec![self.starting_moment(start)?.wall(&self.zone).time().num_seconds_from_midnight()]
            }
            ([], _, Some(previous)) => {
                let kept = previous.schedule.times().cloned();
                return Ok(kept.unwrap_or_else(|| Times::List(previous.schedule.times_of_day(previous.zone))));
            }
            ([], ..) => vec![self.defaults.time.num_seconds_from_midnight()],
            (times, ..) => self.offsets(times)?,
        };
        let every_day = rule.frequency == Frequency::Daily && rule.interval == 1 && rule.months.is_empty();
        let midnight =
            parts.main.times.iter().find_map(|time| time.clock.as_ref().filter(|c| c.form == Form::Midnight));
        if let (Some(clock), 0, false) = (midnight, offsets[0], every_day) {
            self.note_reading(clock.bytes.clone(), "the start of the day", "its end", "24:00");
        }
        if !every_day && offsets.iter().any(|offset| *offset >= WHOLE_DAY) {
            let next_day = rule.shifted(1).filter(|_| offsets[0] >= WHOLE_DAY);
            *rule =
                next_day.ok_or_else(|| self.whole("that time is on the next day").hint("name that day, with am"))?;
            rule.weekdays.sort_by_key(|by| by.day.num_days_from_monday());
            rule.week_start = chrono::Weekday::Mon;
        }
        let mut times: Vec<NaiveTime> = offsets.into_iter().map(time_at).collect();
        times.sort_unstable();
        times.dedup();
        Ok(Times::List(times))
    }

    fn stepped_times(&self, step: u32, parts: &Parts) -> Result<Times, Problem> {
        if !parts.main.times.is_empty() || has_half_a_window(parts) || step >= 24 * 60 {
            return Err(self
                .whole("a step within each day needs a window")
                .hint("like: every 2 hours from 9am to 5pm"));
        }
        let whole_day = (NaiveTime::MIN, time_at(WHOLE_DAY - 60));
        let (from, to) = parts.window.as_ref().map_or(Ok(whole_day), |(from, to)| self.window(from, to))?;
        let every_minute = Times::Window { from, to, minutes: 1 }.offsets();
        let mut starts =
            parts.past_the_hour.iter().map(|minute| every_minute.iter().find(|at| *at / 60 % 60 == *minute));
        match (starts.next(), starts.next()) {
            (None, _) if every_minute.len() > step as usize => Ok(Times::Window { from, to, minutes: step }),
            (None, _) => {
                let (from, to) = (self.defaults.dial.time(from), self.defaults.dial.time(to));
                Err(self
                    .whole(format!("the window from {from} to {to} is shorter than the step"))
                    .hint("give both ends with am or pm"))
            }
            (Some(Some(first)), None) if *first < WHOLE_DAY && time_at(*first) != to => {
                Ok(Times::Window { from: time_at(*first), to, minutes: step })
            }
            _ => {
                Err(self.whole("those minutes do not fit one window").hint("like: every 30 minutes from 9:15 to 16:45"))
            }
        }
    }

    /// "Twice a day" must come with two times.
    fn check_per_period(&self, parts: &Parts, rule: &Rule, times: Option<&Times>) -> Result<(), Problem> {
        let Some((wanted, bytes)) = parts.per_period.clone() else { return Ok(()) };
        let (given, example) = per_period(parts, rule, times);
        if given == wanted as usize {
            return Ok(());
        }
        Err(refuse(format!("this asks for {wanted}, but the days and times given make {given}"))
            .mark(self.text, bytes)
            .hint(format!("say when, like: {example}")))
    }
}

fn has_cadence_of(previous: &Previous, rule: &Rule) -> bool {
    previous.schedule.rule().is_some_and(|old| (old.frequency, old.interval) == (rule.frequency, rule.interval))
}

fn has_half_a_window(parts: &Parts) -> bool {
    let time_only = |point: &Point| point.days.is_empty() && !point.times.is_empty();
    parts.start.as_ref().is_some_and(time_only) || matches!(&parts.end, Some(End::Until(end)) if time_only(end))
}

/// How many times each day, week, month or year the phrase names, and an example that names more than one.
pub(super) fn per_period(parts: &Parts, rule: &Rule, times: Option<&Times>) -> (usize, &'static str) {
    let each_day = times.map_or(1, |times| times.offsets().len());
    let days =
        if rule.positions.is_empty() { rule.month_days.len().max(rule.weekdays.len()) } else { rule.positions.len() };
    match parts.cadence.map(|(frequency, _)| frequency) {
        None if parts.step.is_some() => (parts.past_the_hour.len().max(1), "every 30 minutes"),
        Some(Frequency::Daily) if parts.step.is_some() && times.is_none() => {
            (parts.step.map_or(0, |step| 1440 / step as usize), "every 8 hours")
        }
        None if rule.weekdays.iter().map(|by| by.day).eq(WEEKEND) => (each_day * 2, "every saturday"),
        None | Some(Frequency::Daily) => (each_day, "daily at 8am and 8pm"),
        Some(Frequency::Weekly) => (each_day * days, "every monday and thursday"),
        Some(Frequency::Monthly) => (each_day * days, "monthly on the 1st and 15th"),
        Some(_) => (each_day * days * rule.months.len(), "every 6 months"),
    }
}
