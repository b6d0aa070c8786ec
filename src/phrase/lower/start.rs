//! The start that a phrase names, and the first time of a step with no window.

use chrono::{NaiveDateTime, TimeDelta, Timelike};

use super::anchor::follows_no_end;
use super::series::{Handover, SeriesDraft};
use super::time::seconds;
use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::refusal::ambiguous;
use crate::phrase::tree::{self, Day, DayPart, End, Point, Said, Starting, Time, WHOLE_DAY, Which};
use crate::schedule::{Frequency, Moment, Rule, Series, Span, Walls};
use crate::zone::{DAY, Instant, SECOND};

/// From a step this long on, it matters whether the first time is now.
const LONG_STEP: TimeDelta = TimeDelta::hours(4);

/// A start that passed this lately is more likely of a course that has begun than of one that is a year away.
const LATELY: TimeDelta = TimeDelta::weeks(2);

impl Lowering<'_> {
    /// The wall-clock time before which a series with this start has nothing. `offsets` are its times of day.
    pub(super) fn earliest(
        &mut self,
        tree: &tree::SeriesClauses,
        start: &tree::Start,
        offsets: &[u32],
    ) -> Lowered<NaiveDateTime> {
        let days = match &start.point.days {
            Some(days) if !days.value.gives_the_time() => days,
            _ => return Ok(self.starting_moment(&start.point)?.wall(&self.zone)),
        };
        let offset = match &start.point.times[..] {
            [] => offsets[0],
            // "Starting Monday evening" should take in a time like 5pm, so a part of the day begins before its usual
            // hour.
            [Time::Part(DayPart::Morning)] if tree.step.is_none() => 0,
            [Time::Part(part)] if tree.step.is_none() => (part.hour().min(19) - 2) * 3600,
            times => self.offsets(times)?[0],
        };
        let last = match &tree.end {
            Some(Said { value: End::Until(Point { days: Some(last), .. }), .. }) => Some(last),
            _ => None,
        };
        let weekdays = match &tree.days {
            Some(Said { value: Day::Weekdays(weekdays, _), .. }) => &weekdays[..],
            _ => &[],
        };
        let mut date = match (start.how, last) {
            (Starting::Since, _) => self.latest_day(days, |_| true)?,
            (Starting::After, _) => *self.dates(days, self.today)?.end() + DAY,
            (Starting::Range, Some(last)) => self.first_of_range(days, last, self.today, weekdays)?,
            (_, Some(last)) => self.first_before(days, last, self.today)?,
            (_, None) => *self.dates(days, self.today)?.start(),
        };
        // "Starting Friday", typed on a Friday after all its times, is next week's.
        let rolls = matches!(days.value, Day::Weekdays(_, Which::Bare | Which::This)) && start.how != Starting::Since;
        if rolls && offsets.iter().chain([&offset]).all(|offset| !self.is_coming(at(date, *offset))) {
            date += TimeDelta::weeks(1);
        }
        if date > self.today
            && let Some(passed) = self.just_passed(days, date, self.today)
        {
            let is_yearly = tree.cadence.as_ref().is_some_and(|cadence| cadence.value.frequency == Frequency::Yearly);
            // Beside an end, the year of that settles it.
            if self.today - passed <= LATELY && !is_yearly && last.is_none() {
                return Err(ambiguous(self.text, days.bytes.clone(), &[english::date(passed), english::date(date)]));
            }
            self.note_reading(&days.bytes, &english::date(date), "the one just passed", &english::date(passed));
        }
        Ok(at(date, offset))
    }

    /// Returns the first time of a step with no window, like "every 8 hours". Without a start, it is one step from now.
    pub(super) fn anchor_of_a_step(&mut self, draft: &SeriesDraft, handover: Option<Handover>) -> Lowered<Moment> {
        let rule = &draft.pattern.rule;
        let given = self.start_of_a_step(draft)?;
        let Some(step) = rule.elapsed_step() else { return self.first_past_the_hour(rule, given, handover) };
        let from = match (given, handover) {
            (Some(given), _) | (None, Some(Handover::OneOff(given))) => return Ok(given),
            (None, Some(Handover::Series { last, .. })) => return Ok(Moment::Instant(last + step)),
            (None, Some(Handover::Endless)) => return Err(follows_no_end(draft)),
            (None, None) => self.origin_after_an_edit(rule, step).unwrap_or(self.now),
        };
        let steps = (self.now - from).num_seconds().max(0) / step.num_seconds() + 1;
        Ok(Moment::Instant(from + TimeDelta::seconds(steps * step.num_seconds())))
    }

    /// Returns the first time of a rule that goes by the clock, like "every hour at quarter past".
    fn first_past_the_hour(&self, rule: &Rule, given: Option<Moment>, handover: Option<Handover>) -> Lowered<Moment> {
        let from = match (given, handover) {
            (Some(moment), _) | (None, Some(Handover::OneOff(moment))) => Some(moment.wall(&self.zone)),
            (None, Some(Handover::Series { end, .. })) => Some(Moment::Instant(end + SECOND).wall(&self.zone)),
            (None, Some(Handover::Endless) | None) => None,
        };
        let origin = match from {
            Some(from) => from - TimeDelta::seconds(from.second().into()),
            None => self.today.into(),
        };
        let hourly = Rule { interval: 1, ..rule.clone() };
        let first = Walls::new(&hourly, None, origin, origin).find(|wall| from.is_some() || self.is_coming(*wall));
        first.map(Moment::Wall).ok_or_else(|| self.never())
    }

    /// Returns the time that an edited step counts from. The same step keeps its times, and another one counts from the
    /// last occurrence.
    fn origin_after_an_edit(&self, rule: &Rule, step: TimeDelta) -> Option<Instant> {
        let previous = self.previous?;
        if let Some(same) = self.old_series_like(rule) {
            return Some(same.anchor.instant(previous.zone) - step);
        }
        let last = previous.last?.instant(previous.zone);
        if last <= self.now { Some(last) } else { None }
    }

    /// The first time, if one is named. A time beside the step is its start, and a day alone has the usual time.
    fn start_of_a_step(&mut self, draft: &SeriesDraft) -> Lowered<Option<Moment>> {
        let tree = draft.tree;
        // "Every hour at 15" may be a quarter past, or start at 15:00.
        if let ([Time::Clock(clock, None)], None) = (&tree.times[..], &tree.start)
            && self.text[clock.bytes.clone()].parse::<u8>().is_ok()
        {
            let readings = [format!("{} past", clock.hour), format!("{:02}:00", clock.hour)];
            return Err(ambiguous(self.text, clock.bytes.clone(), &readings));
        }
        let mut start = tree.start.clone().unwrap_or(tree::Start { point: Point::default(), how: Starting::On });
        start.point.times.extend(tree.times.iter().cloned());
        if start.point.times.len() > 1 {
            return Err(self
                .refuse_phrase("a series has one start")
                .hint("name one time, or a window like from 9am to 5pm"));
        }
        if start.point.days.is_none()
            && let Some(dates) = &draft.pattern.within
        {
            let first = *dates.start();
            start.point.days = Some(Said { value: Day::Today((first - self.today).num_days().max(0)), bytes: 0..0 });
        }
        let given = match (start.point.days.as_ref().map(|days| &days.value), &start.point.times[..]) {
            (None | Some(Day::Today(0)), []) => return Ok(None),
            (None | Some(Day::In(_)), _) => self.starting_moment(&start.point)?,
            (Some(_), _) => Moment::Wall(self.earliest(tree, &start, &[self.usual_first_time(&draft.pattern.rule)])?),
        };
        if let (None, [Time::Clock(clock, _)]) = (&start.point.days, &start.point.times[..])
            && given.wall(&self.zone).date() > self.today
        {
            let today = format!("today {}", &self.text[clock.bytes.clone()]);
            self.note_reading(&clock.bytes, "tomorrow's", "the one that has passed", &today);
        }
        Ok(Some(given))
    }

    /// The time, in seconds, at which a step begins on a day that is named. An edit of the same step keeps its times of
    /// day, and begins at the first of them.
    fn usual_first_time(&self, rule: &Rule) -> u32 {
        let Some(old) = self.old_series_like(rule) else { return seconds(self.defaults.time) };
        let time = seconds(old.anchor.wall(&self.zone).time());
        match rule.elapsed_step().map(|step| step.num_seconds() as u32) {
            Some(step) if WHOLE_DAY.is_multiple_of(step) => time % step,
            _ => time,
        }
    }

    /// An interval with no start and no days could begin now or one interval later, so this notes how to get the other.
    pub(super) fn note_the_other_start(&mut self, tree: &tree::SeriesClauses, series: &Series) {
        if tree.start.is_some() || tree.days.is_some() || tree.cycle.is_some() || self.previous.is_some() {
            return;
        }
        let rule = &series.rule;
        let first = series.anchor.wall(&self.zone);
        let length = match rule.frequency {
            Frequency::Daily => Span::days(rule.interval),
            Frequency::Weekly => Span::days(rule.interval * 7),
            Frequency::Monthly => Span { months: rule.interval, ..Span::default() },
            _ => Span { months: rule.interval.saturating_mul(12), ..Span::default() },
        };
        let (other, start) = match (rule.elapsed_step(), length.after_date(self.today)) {
            (Some(step), _) if step >= LONG_STEP && tree.times.is_empty() => ("now", "now".to_owned()),
            _ if rule.interval == 1 || rule.frequency < Frequency::Daily => return,
            (_, Some(later)) if first.date() < later => ("one interval from now", english::date(later)),
            _ => ("sooner", "tomorrow".to_owned()),
        };
        self.note(format!(
            "this starts {}; to start {other}, type: {}, starting {start}",
            self.view().wall(first),
            self.text.trim()
        ));
    }
}
