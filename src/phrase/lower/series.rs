//! Lowers the repeats of a phrase in steps: days and times, the anchor, the end, exceptions, and last the count.

use chrono::{NaiveDate, TimeDelta};

use super::pattern::Pattern;
use super::{Lowered, Lowering};
use crate::phrase::refusal::refusal;
use crate::phrase::tree::{self, Cadence, End, Part, Point, Said, What};
use crate::schedule::{Frequency, Moment, Repeat, Rule, Schedule, Series, Times};
use crate::zone::{DAY, Instant};

/// The most series in one reminder.
const MOST_SERIES: usize = 64;

/// How the parts before a "then" end, which is where those after it begin.
#[derive(Clone, Copy)]
pub(super) enum Handover {
    OneOff(Moment),
    /// `last` is the last occurrence, and `end` the end that was given, which may be later.
    Series {
        last: Instant,
        end: Instant,
    },
    Endless,
}

/// One series before it has an anchor.
pub(super) struct SeriesDraft<'t> {
    pub part: &'t Part,
    pub tree: &'t tree::SeriesClauses,
    pub pattern: Pattern,
    /// This is `None` for a step that runs around the clock, like "every 8 hours".
    pub times: Option<Times>,
}

/// One series with its anchor. Until `assemble`, even a single time of day is kept as a list, so that lists can be
/// merged.
pub(super) struct AnchoredSeries<'t> {
    pub part: &'t Part,
    pub tree: &'t tree::SeriesClauses,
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
                    .refuse_phrase(format!("this is more than {MOST_SERIES} repeats"))
                    .hint("add several reminders"));
            }
        }
        for draft in &drafts {
            check_per_period(draft.tree, &drafts)?;
        }
        let mut anchored = self.anchor(drafts, handover)?;
        self.set_ends(&mut anchored)?;
        self.leave_out(&mut anchored)?;
        self.check_parts(parts, &mut anchored)?;
        self.join(anchored)
    }

    /// Returns a draft for each pair of a part's patterns of days and its lists or windows of times.
    fn drafts<'t>(&mut self, part: &'t Part, tree: &'t tree::SeriesClauses) -> Lowered<Vec<SeriesDraft<'t>>> {
        let mut drafts = Vec::new();
        for mut pattern in self.patterns(tree)? {
            self.set_move(tree, &mut pattern.rule)?;
            self.set_cycle(tree, &mut pattern.rule)?;
            if let Some(rule) = around_the_clock(tree, &pattern.rule) {
                drafts.push(SeriesDraft { part, tree, pattern: Pattern { rule, ..pattern }, times: None });
                continue;
            }
            for (times, days_later) in self.times_of(tree, &pattern.rule)? {
                if days_later > 0 && pattern.rule.moved.is_some() {
                    return Err(self
                        .refuse_phrase("a day that is moved has no time after midnight")
                        .hint("name a time on the day"));
                }
                let later = DAY * days_later;
                let within = pattern.within.as_ref().map(|dates| *dates.start() + later..=*dates.end() + later);
                let pattern = Pattern { rule: pattern.rule.clone(), shift: pattern.shift + days_later, within };
                drafts.push(SeriesDraft { part, tree, pattern, times: Some(times) });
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
        for days in [1, 40, 400, 40_000] {
            if let Some(last) = schedule.after(end - TimeDelta::days(days), &self.zone).last() {
                return Handover::Series { last: last.at, end };
            }
        }
        Handover::Series { last: end, end }
    }
}

/// Returns the hourly or minutely rule for a step like "every 8 hours", if it has no window and runs on every day.
fn around_the_clock(tree: &tree::SeriesClauses, days: &Rule) -> Option<Rule> {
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
    rule.minutes = tree.minutes.iter().map(|minute| *minute as i32).collect();
    rule.minutes.sort_unstable();
    rule.minutes.dedup();
    Some(rule)
}

/// Whether a series starts or ends at a time with no day, as in "from 9am" or "until 10pm".
pub(super) fn has_half_a_window(tree: &tree::SeriesClauses) -> bool {
    matches!(&tree.start, Some(start) if start.point.days.is_none())
        || matches!(&tree.end, Some(Said { value: End::Until(Point { days: None, .. }), .. }))
}

/// Refuses a count like "twice a day" or "3 times a week" that the days and times given do not add up to.
fn check_per_period(tree: &tree::SeriesClauses, drafts: &[SeriesDraft]) -> Lowered<()> {
    let Some(wanted) = &tree.per_period else { return Ok(()) };
    let frequency = tree.cadence.as_ref().map(|cadence| cadence.value.frequency);
    let wanted_count = wanted.value as usize;
    let mut all_days = 0;
    let mut given = 0;
    let mut each_day_fits = true;
    for draft in drafts {
        if std::ptr::eq(draft.tree, tree) || tree.cadence.is_some() && draft.tree.cadence == tree.cadence {
            let (days, times) = per_period(tree, &draft.pattern.rule, draft.times.as_ref());
            all_days += days;
            given += days * times;
            each_day_fits &= times == wanted_count;
        }
    }
    let fits_otherwise = match frequency {
        None | Some(Frequency::Daily) => each_day_fits,
        Some(_) => all_days == wanted_count,
    };
    if given == wanted_count || fits_otherwise {
        return Ok(());
    }
    let example = match frequency {
        _ if tree.step.is_some() => "every 8 hours",
        None | Some(Frequency::Daily) => "daily at 8am and 8pm",
        Some(Frequency::Weekly) => "every monday and thursday",
        Some(Frequency::Monthly) => "monthly on the 1st and 15th",
        Some(_) => "every 6 months",
    };
    // One is also what a phrase has when it names none.
    let cause = match given {
        1 => format!("this does not say which {wanted_count} days or times"),
        _ => format!("this needs {wanted_count} days or times, and has {given}"),
    };
    Err(refusal(cause).at(&wanted.bytes).hint(format!("say when, like: {example}")))
}

/// Returns how many days each period of a series has, and how many times each of those days has.
pub(super) fn per_period(tree: &tree::SeriesClauses, rule: &Rule, times: Option<&Times>) -> (usize, usize) {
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
