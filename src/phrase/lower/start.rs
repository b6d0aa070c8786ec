//! The start that a phrase names, and the first time of a step with no window.

use chrono::{NaiveDateTime, TimeDelta, Timelike};

use super::anchor::follows_no_end;
use super::series::{Draft, Handover};
use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::refusal::ambiguous;
use crate::phrase::tree::{self, Day, DayPart, End, Point, Said, Starting, Time, Which};
use crate::schedule::{Frequency, Moment, Rule, Series, Span, Walls};
use crate::zone::{DAY, SECOND};

/// From a step this long on, it matters whether the first time is now.
const LONG_STEP: TimeDelta = TimeDelta::hours(4);

impl Lowering<'_> {
    /// The wall-clock time before which a series with this start has nothing. `offsets` are its times of day.
    pub(super) fn earliest(
        &mut self,
        tree: &tree::Series,
        start: &tree::Start,
        offsets: &[u32],
    ) -> Lowered<NaiveDateTime> {
        let days = match &start.point.days {
            Some(days) if !days.value.gives_the_time() => days,
            _ => return Ok(self.starting_moment(&start.point)?.wall(&self.zone)),
        };
        let offset = match &start.point.times[..] {
            [] => offsets[0],
            [Time::Part(DayPart::Morning)] if tree.step.is_none() => 0,
            [Time::Part(part)] if tree.step.is_none() => (part.hour().min(19) - 2) * 3600,
            times => self.offsets(times)?[0],
        };
        let last = match &tree.end {
            Some(Said { value: End::Until(Point { days: Some(last), .. }), .. }) => Some(last),
            _ => None,
        };
        let weekdays = match tree.days.as_ref().map(|days| &days.value) {
            Some(Day::Weekdays(weekdays, _)) => &weekdays[..],
            _ => &[],
        };
        let mut date = match (start.how, last) {
            (Starting::Since, _) => self.latest_day(days, |_| true)?,
            (Starting::After, _) => *self.dates(days, self.today)?.end() + DAY,
            (Starting::Range, Some(last)) => self.first_of_range(days, last, self.today, weekdays)?,
            (_, Some(last)) => self.first_before(days, last, self.today)?,
            (_, None) => *self.dates(days, self.today)?.start(),
        };
        let rolls = matches!(days.value, Day::Weekdays(_, Which::Bare | Which::This)) && start.how != Starting::Since;
        if rolls && offsets.iter().chain([&offset]).all(|offset| !self.is_coming(at(date, *offset))) {
            date += TimeDelta::weeks(1);
        }
        if let Some(passed) = self.just_passed(days, date, self.today).filter(|_| date > self.today) {
            self.note_reading(&days.bytes, &english::date(date), "the one just passed", &english::date(passed));
        }
        Ok(at(date, offset))
    }

    /// The first time of a step with no window.
    pub(super) fn anchor_of_a_step(&mut self, draft: &Draft, handover: Option<Handover>) -> Lowered<Moment> {
        let rule = &draft.pattern.rule;
        let given = self.start_of_a_step(draft)?;
        let Some(step) = rule.elapsed_step() else {
            let handed = handover.and_then(|handover| match handover {
                Handover::OneOff(moment) => Some(moment),
                Handover::Series { end, .. } => Some(Moment::Instant(end + SECOND)),
                Handover::Endless => None,
            });
            let from = given.or(handed).map(|start| start.wall(&self.zone));
            let origin = from.map_or(self.today.into(), |from| from - TimeDelta::seconds(from.second().into()));
            let hourly = Rule { interval: 1, ..rule.clone() };
            let first = Walls::new(&hourly, None, origin, origin).find(|wall| from.is_some() || self.is_coming(*wall));
            return first.map(Moment::Wall).ok_or_else(|| self.never());
        };
        let from = match (given, handover) {
            (Some(given), _) | (None, Some(Handover::OneOff(given))) => return Ok(given),
            (None, Some(Handover::Series { last, .. })) => return Ok(Moment::Instant(last + step)),
            (None, Some(Handover::Endless)) => return Err(follows_no_end(draft)),
            (None, None) => self.previous.and_then(|previous| match self.old_series_like(rule) {
                Some(same) => Some(same.anchor.instant(previous.zone) - step),
                None => previous.last.map(|last| last.instant(previous.zone)).filter(|last| *last <= self.now),
            }),
        };
        let from = from.unwrap_or(self.now);
        let steps = (self.now - from).num_seconds().max(0) / step.num_seconds() + 1;
        Ok(Moment::Instant(from + TimeDelta::seconds(steps * step.num_seconds())))
    }

    /// The first time, if one is named. A time beside the step is its start, and a day alone has the usual time.
    fn start_of_a_step(&mut self, draft: &Draft) -> Lowered<Option<Moment>> {
        let tree = draft.tree;
        if let ([Time::Clock(clock, None)], None) = (&tree.times[..], &tree.start)
            && self.text[clock.bytes.clone()].parse::<u8>().is_ok()
        {
            let readings = [format!("{} past", clock.hour), format!("{:02}:00", clock.hour)];
            return Err(ambiguous(self.text, clock.bytes.clone(), &readings));
        }
        let mut start = tree.start.clone().unwrap_or(tree::Start { point: Point::default(), how: Starting::On });
        start.point.times.extend(tree.times.iter().cloned());
        if start.point.times.len() > 1 {
            return Err(self.whole("a series has one start").hint("name one time, or a window like from 9am to 5pm"));
        }
        if let Some(first) =
            draft.pattern.within.as_ref().map(|dates| *dates.start()).filter(|_| start.point.days.is_none())
        {
            start.point.days = Some(Said { value: Day::Today((first - self.today).num_days().max(0)), bytes: 0..0 });
        }
        let given = match (start.point.days.as_ref().map(|days| &days.value), &start.point.times[..]) {
            (None | Some(Day::Today(0)), []) => return Ok(None),
            (None | Some(Day::In(_)), _) => self.starting_moment(&start.point)?,
            (Some(_), _) => Moment::Wall(self.earliest(tree, &start, &[super::time::seconds(self.defaults.time)])?),
        };
        if let (None, [Time::Clock(clock, _)]) = (&start.point.days, &start.point.times[..])
            && given.wall(&self.zone).date() > self.today
        {
            let today = format!("today {}", &self.text[clock.bytes.clone()]);
            self.note_reading(&clock.bytes, "tomorrow's", "the one that has passed", &today);
        }
        Ok(Some(given))
    }

    /// An interval with no start and no days could begin now or one interval on.
    pub(super) fn note_the_other_start(&mut self, tree: &tree::Series, series: &Series) {
        if tree.start.is_some() || tree.days.is_some() || tree.cycle.is_some() || self.previous.is_some() {
            return;
        }
        let (rule, first, view) = (&series.rule, series.anchor.wall(&self.zone), self.view());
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
            view.wall(first),
            self.text.trim()
        ));
    }
}
