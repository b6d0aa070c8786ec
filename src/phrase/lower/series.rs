//! Repeats, in steps: days and times, the anchor, the end, exceptions, and last the count.

use chrono::NaiveDate;

use super::pattern::Pattern;
use super::{Lowered, Lowering};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{self, Cadence, End, Part, Point, Said, What};
use crate::schedule::{Frequency, Moment, Repeat, Rule, Schedule, Series, Times};
use crate::zone::{DAY, Instant};

/// The most series in one reminder.
const MOST_SERIES: usize = 64;

/// What the part before a "then" leaves to the next.
#[derive(Clone, Copy)]
pub enum Handover {
    OneOff(Moment),
    Series { last: Instant, end: Instant },
    Endless,
}

/// One series before it has an anchor. It has times if it goes by days.
pub struct Draft<'t> {
    pub part: &'t Part,
    pub tree: &'t tree::Series,
    pub pattern: Pattern,
    pub times: Option<Times>,
}

/// One series with its anchor. It keeps its times apart from that until it is joined with the others.
pub struct Placed<'t> {
    pub part: &'t Part,
    pub tree: &'t tree::Series,
    pub series: Series,
    /// The day that an end rolls forward from.
    pub from: NaiveDate,
}

impl Lowering<'_> {
    /// The series of some parts that run side by side.
    pub(super) fn series(&mut self, parts: &[Part], handover: Option<Handover>) -> Lowered<Vec<Series>> {
        let mut drafts = Vec::new();
        for part in parts {
            let What::Series(tree) = &part.what else { continue };
            drafts.extend(self.drafts(part, tree)?);
            if drafts.len() > MOST_SERIES {
                return Err(self
                    .whole(format!("this is more than {MOST_SERIES} repeats"))
                    .hint("add several reminders"));
            }
        }
        drafts.iter().try_for_each(|draft| check_per_period(draft.tree, &drafts))?;
        let mut placed = self.anchor(drafts, handover)?;
        self.set_ends(&mut placed)?;
        self.leave_out(&mut placed)?;
        self.check_parts(parts, &mut placed)?;
        self.join(placed)
    }

    fn drafts<'t>(&mut self, part: &'t Part, tree: &'t tree::Series) -> Lowered<Vec<Draft<'t>>> {
        let mut drafts = Vec::new();
        for mut pattern in self.patterns(tree)? {
            self.move_and_cycle(tree, &mut pattern)?;
            if let Some(rule) = around_the_clock(tree, &pattern.rule) {
                drafts.push(Draft { part, tree, pattern: Pattern { rule, ..pattern }, times: None });
                continue;
            }
            for (times, days_later) in self.times_of(tree, &pattern.rule)? {
                if days_later > 0 && pattern.rule.moved.is_some() {
                    return Err(self
                        .whole("a day that is moved has no time after midnight")
                        .hint("name a time on the day"));
                }
                let later = |day: &NaiveDate| *day + DAY * days_later;
                let within = pattern.within.as_ref().map(|dates| later(dates.start())..=later(dates.end()));
                let pattern = Pattern { rule: pattern.rule.clone(), shift: pattern.shift + days_later, within };
                drafts.push(Draft { part, tree, pattern, times: Some(times) });
            }
        }
        Ok(drafts)
    }

    pub(super) fn schedule_of(&self, series: impl IntoIterator<Item = Series>) -> Schedule {
        Schedule { dst_gap: self.defaults.dst_gap, ..Repeat::Series(series.into_iter().collect()).into() }
    }

    pub(super) fn end_of(&self, series: &[Series]) -> Handover {
        let schedule = self.schedule_of(series.iter().cloned());
        let Some(end) = schedule.end(&self.zone) else { return Handover::Endless };
        // The search goes back in growing steps, so that a long series is not walked through.
        let last = [1, 40, 400, 40_000]
            .into_iter()
            .find_map(|days| schedule.after(end - chrono::TimeDelta::days(days), &self.zone).last());
        Handover::Series { last: last.map_or(end, |last| last.at), end }
    }
}

/// The rule of a step with no window, on days that no pattern picks.
fn around_the_clock(tree: &tree::Series, days: &Rule) -> Option<Rule> {
    let step = tree.step?;
    // "Every morning" or "until 10pm every day" is half of a window, not the start or end of one long run.
    let is_daily = tree.cadence.is_some() && tree.per_period.is_none();
    let needs_window = tree.times.iter().any(|time| time.clock().is_none() || time.is_window())
        || is_daily && (has_half_a_window(tree) || !tree.times.is_empty());
    if *days != Rule::new(Frequency::Daily, 1) || needs_window || !tree.minutes.is_empty() && step % 60 != 0 {
        return None;
    }
    let mut rule =
        if step % 60 == 0 { Rule::new(Frequency::Hourly, step / 60) } else { Rule::new(Frequency::Minutely, step) };
    rule.minutes =
        Vec::from_iter(std::collections::BTreeSet::from_iter(tree.minutes.iter().map(|minute| *minute as i32)));
    Some(rule)
}

pub fn has_half_a_window(tree: &tree::Series) -> bool {
    let is_a_time = |point: &Point| point.days.is_none();
    tree.start.as_ref().is_some_and(|start| is_a_time(&start.point))
        || matches!(&tree.end, Some(Said { value: End::Until(end), .. }) if is_a_time(end))
}

/// "Twice a day" must come with two times.
fn check_per_period(tree: &tree::Series, drafts: &[Draft]) -> Lowered<()> {
    let Some(wanted) = &tree.per_period else { return Ok(()) };
    let same = drafts
        .iter()
        .filter(|draft| std::ptr::eq(draft.tree, tree) || tree.cadence.is_some() && draft.tree.cadence == tree.cadence);
    let counts: Vec<_> = same.map(|draft| per_period(tree, &draft.pattern.rule, draft.times.as_ref())).collect();
    let is_daily = tree.cadence.as_ref().is_none_or(|cadence| cadence.value.frequency == Frequency::Daily);
    let days: usize = counts.iter().map(|(days, _)| days).sum();
    let given: usize = counts.iter().map(|(days, times)| days * times).sum();
    let fits = |given: usize| given == wanted.value as usize;
    if fits(given) || if is_daily { counts.iter().all(|(_, times)| fits(*times)) } else { fits(days) } {
        return Ok(());
    }
    let example = match tree.cadence.as_ref().map(|cadence| cadence.value.frequency) {
        _ if tree.step.is_some() => "every 8 hours",
        None | Some(Frequency::Daily) => "daily at 8am and 8pm",
        Some(Frequency::Weekly) => "every monday and thursday",
        Some(Frequency::Monthly) => "monthly on the 1st and 15th",
        Some(_) => "every 6 months",
    };
    let cause = format!("this asks for {}, but the days and times given make {given}", wanted.value);
    Err(refusal(cause).at(&wanted.bytes).hint(format!("say when, like: {example}")))
}

/// How many days each period of a series' cadence has, and how many times each of them.
pub fn per_period(tree: &tree::Series, rule: &Rule, times: Option<&Times>) -> (usize, usize) {
    let named =
        if rule.positions.is_empty() { rule.month_days.len().max(rule.weekdays.len()) } else { rule.positions.len() };
    let each_day = times.map_or(1, |times| times.offsets().len());
    match (tree.cadence.as_ref().map(|cadence| cadence.value), tree.step) {
        (None, Some(_)) => (1, tree.minutes.len().max(1)),
        (Some(Cadence::DAILY), Some(step)) if times.is_none() => (1, 1440 / step as usize),
        (Some(Cadence { frequency: Frequency::Weekly | Frequency::Monthly, .. }), _) => (named.max(1), each_day),
        (Some(Cadence { frequency: Frequency::Yearly, .. }), _) => (named.max(1) * rule.months.len().max(1), each_day),
        _ => (1, each_day),
    }
}
