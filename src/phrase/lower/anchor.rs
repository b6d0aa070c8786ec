//! Where a series begins, and which weeks or months its interval falls on.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, Timelike};

use super::series::{Draft, Handover, Placed};
use super::{Lowered, Lowering, at};
use crate::base::english;
use crate::phrase::refusal::{ambiguous, refusal};
use crate::phrase::tree::{self, Day, DayPart, End, Link, Point, Said, Starting, Time, WHOLE_DAY, Which};
use crate::schedule::{Frequency, Moment, Rule, Series, ShortMonth, Skip, Span, Times, Until, Walls, time_at};
use crate::zone::{DAY, SECOND};

/// From a step this long on, it matters whether the first time is now.
const LONG_STEP: TimeDelta = TimeDelta::hours(4);

/// What is known of a series' beginning before its interval is counted.
struct Opening {
    /// The day, before any shift, that the interval is counted from.
    origin: NaiveDate,
    /// Nothing comes before this.
    floor: NaiveDateTime,
    /// The floor was named, so it may have passed.
    is_named: bool,
}

impl Lowering<'_> {
    /// Drafts that can never occur are dropped.
    pub(super) fn anchor<'t>(
        &mut self,
        mut drafts: Vec<Draft<'t>>,
        handover: Option<Handover>,
    ) -> Lowered<Vec<Placed<'t>>> {
        let openings = drafts.iter_mut().map(|draft| self.opening(draft, handover)).collect::<Lowered<Vec<_>>>()?;
        let mut placed = Vec::new();
        for (draft, opening) in drafts.iter().zip(&openings) {
            let Some(opening) = opening else { continue };
            let (rule, shift) = (&draft.pattern.rule, draft.pattern.shift);
            let anchor = match &draft.times {
                None => Some(self.anchor_of_a_step(draft, handover)?),
                Some(times) => {
                    // Those under one cadence keep to the same weeks or months.
                    let family =
                        drafts.iter().zip(&openings).filter(|(other, _)| other.tree.cadence == draft.tree.cadence);
                    let origin = family
                        .filter_map(|(_, other)| Some(other.as_ref()?.origin))
                        .min()
                        .filter(|_| rule.interval > 1);
                    self.first_in_phase(rule, times, shift, origin.unwrap_or(opening.origin), opening).map(Moment::Wall)
                }
            };
            let Some(anchor) = anchor else { continue };
            self.check_order(draft, anchor, handover)?;
            let mut series = Series { shift, ..Series::new(anchor, rule.clone(), draft.times.clone(), &self.zone) };
            // The window of the last day runs to its own end.
            let closes = draft.times.as_ref().and_then(|times| times.offsets().pop()).filter(|last| *last >= WHOLE_DAY);
            let until = |last: NaiveDate| {
                closes.map_or(Until::Day(last), |closes| Until::Moment(Moment::Wall(at(last, closes))))
            };
            series.rule.until = draft.pattern.within.as_ref().map(|dates| until(*dates.end()));
            let since = draft.tree.start.as_ref().is_some_and(|start| start.how == Starting::Since);
            let from = match draft.times {
                _ if since => self.today,
                None if draft.tree.start.is_some() || handover.is_some() => anchor.wall(&self.zone).date(),
                Some(_) if opening.is_named => opening.floor.date(),
                _ => self.today,
            };
            placed.push(Placed { part: draft.part, tree: draft.tree, series, from });
        }
        let is_named = drafts.iter().all(|draft| draft.tree.start.is_some() || draft.pattern.within.is_some());
        let floors =
            drafts.iter().zip(openings).filter(|(draft, _)| draft.times.is_some() && is_named && handover.is_none());
        self.start.named =
            self.start.named.or(floors.filter_map(|(_, opening)| Some(self.zone.instant(opening?.floor))).min());
        Ok(placed)
    }

    /// A start at the end of a phrase is of its last part, and may have been meant for the first.
    fn check_order(&self, draft: &Draft, anchor: Moment, handover: Option<Handover>) -> Lowered<()> {
        let last = match handover {
            Some(Handover::OneOff(last)) => last.instant(&self.zone) - SECOND,
            Some(Handover::Series { last, .. }) => last,
            _ => return Ok(()),
        };
        let Some(start) = &draft.tree.start else { return Ok(()) };
        let is_counted = start.point.days.as_ref().is_some_and(|days| matches!(days.value, Day::In(_)));
        if anchor.instant(&self.zone) <= last || is_counted && draft.part.link == Link::Later {
            let too_soon = refusal("this would not start after what it follows").at(&draft.part.bytes);
            return Err(too_soon.hint("put a start for all of it first, and give a later part's as a date"));
        }
        Ok(())
    }

    /// Also gives the rule the days that it takes from its start.
    fn opening(&mut self, draft: &mut Draft, handover: Option<Handover>) -> Lowered<Option<Opening>> {
        let now = self.zone.wall(self.now);
        let Some(times) = &draft.times else {
            return Ok(Some(Opening { origin: self.today, floor: now, is_named: false }));
        };
        let (rule, shift) = (&mut draft.pattern.rule, TimeDelta::days(draft.pattern.shift.into()));
        let named = match (&draft.tree.start, handover) {
            (Some(start), _) => Some(self.earliest(draft.tree, start, &times.offsets())?),
            (None, Some(Handover::OneOff(moment))) => Some(moment.wall(&self.zone)),
            (None, Some(Handover::Series { end, .. })) => Some(self.zone.wall(end + SECOND)),
            (None, Some(Handover::Endless)) => return Err(follows_no_end(draft)),
            (None, None) => None,
        };
        let within = draft
            .pattern
            .within
            .as_ref()
            .map(|dates| *dates.start())
            .filter(|first| *first > self.today || named.is_some());
        let named = named.max(within.map(|first| at(first, times.offsets()[0])));
        let carried = self.carried(rule).filter(|_| named.is_none());
        let base = named.map(|floor| floor.date()).or(carried.map(|(day, ..)| day)).unwrap_or(self.today);
        let names_its_days = *rule.with_days_of(base) == *rule;
        *rule = rule.with_days_of(base).into_owned();
        if rule.meets_short_months() && self.defaults.short_month == ShortMonth::LastDay {
            rule.skip = Skip::Backward;
        }
        let counts_from_base = rule.interval > 1
            && match (named, carried) {
                (Some(_), _) => {
                    handover.is_some()
                        && draft.tree.start.is_none()
                        && (rule.frequency == Frequency::Daily || !names_its_days)
                }
                (None, Some((_, is_same_unit, _))) => !names_its_days || is_same_unit,
                (None, None) => !names_its_days,
            };
        let has_fired = carried.is_some_and(|(.., has_fired)| has_fired) && counts_from_base;
        let floor = named.unwrap_or(if has_fired { now.max((base + DAY).into()) } else { now });
        let origin = match counts_from_base {
            true if carried.is_some() => Some(rule.start_of_period(base)),
            true => Some(base),
            false => {
                let every_period = Rule { interval: 1, ..rule.clone() };
                let walls = Walls::shifted(&every_period, Some(times), floor, floor, draft.pattern.shift);
                let first = walls.into_iter().find(|wall| named.is_some() || self.is_coming(*wall));
                // The interval is counted from the day on which an overnight window opens.
                first.map(|first| (first - shift - TimeDelta::seconds(times.offsets()[0].into())).date())
            }
        };
        Ok(origin.map(|origin| Opening { origin, floor, is_named: named.is_some() }))
    }

    /// After an edit, the day to count from, whether the old rule counted in the same unit, and whether the day has
    /// had its turn. The same cadence keeps its week or month; another is counted from the last occurrence.
    fn carried(&self, rule: &Rule) -> Option<(NaiveDate, bool, bool)> {
        let previous = self.previous?;
        if let Some(same) = self.old_series_like(rule).filter(|_| rule.interval > 1) {
            return Some((same.origin(previous.zone).date(), true, false));
        }
        let day = previous.last.or(previous.next)?.wall(previous.zone).date();
        let is_same_unit = previous.schedule.series().iter().any(|old| old.rule.frequency == rule.frequency);
        Some((day, is_same_unit || rule.frequency == Frequency::Daily, previous.last.is_some()))
    }

    fn old_series_like(&self, rule: &Rule) -> Option<&Series> {
        let old = self.previous?.schedule.series().iter();
        let same_cadence = old.filter(|old| (old.rule.frequency, old.rule.interval) == (rule.frequency, rule.interval));
        same_cadence.min_by_key(|old| (&old.rule.weekdays, &old.rule.month_days) != (&rule.weekdays, &rule.month_days))
    }

    fn first_in_phase(
        &self,
        rule: &Rule,
        times: &Times,
        shift: i32,
        origin: NaiveDate,
        opening: &Opening,
    ) -> Option<NaiveDateTime> {
        let origin = origin + TimeDelta::days(shift.into());
        let mut walls = Walls::shifted(rule, Some(times), origin.into(), opening.floor, shift);
        let first = walls.find(|wall| opening.is_named || self.is_coming(*wall))?;
        let opens = times.offsets()[0];
        let is_in_the_tail = rule.interval > 1 && first.time() < time_at(opens);
        Some(if is_in_the_tail { at(first.date() - DAY, opens) } else { first })
    }

    /// The wall-clock time before which a series with this start has nothing. `offsets` are its times of day.
    fn earliest(&mut self, tree: &tree::Series, start: &tree::Start, offsets: &[u32]) -> Lowered<NaiveDateTime> {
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
    fn anchor_of_a_step(&mut self, draft: &Draft, handover: Option<Handover>) -> Lowered<Moment> {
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
        if tree.start.is_some() || tree.days.is_some() || self.previous.is_some() {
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

fn follows_no_end(draft: &Draft) -> crate::phrase::refusal::Refusal {
    refusal("this comes after a repeat that never ends")
        .at(&draft.part.bytes)
        .hint("give the first an end, or join them with \"and\"")
}
