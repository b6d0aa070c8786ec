//! Turns the days of a repeat into rules.

use chrono::{NaiveDate, Weekday};

use super::sets::{DateRange, DaySet, merged};
use super::{Lowered, Lowering};
use crate::base::english;
use crate::holidays::DayKind;
use crate::phrase::refusal::{Refusal, ambiguous, refusal};
use crate::phrase::tree::{Bytes, Cadence, Day, Days, Pick, SeriesClauses, Shift, WEEKEND, WORKDAYS};
use crate::schedule::{ByDay, Frequency, MAX_SHIFT, Rule, Span};
use crate::zone::DAY;

/// The days of a repeat, before it has times or an anchor.
#[derive(Clone)]
pub(super) struct Pattern {
    /// It has only the days that the phrase names. Any that it takes from its start are added with the anchor.
    pub rule: Rule,
    /// Each of the rule's days is moved by this many days.
    pub shift: i32,
    /// The dates that it keeps to, as in "Mondays in March 2027".
    pub within: Option<DateRange>,
}

/// The rule for a set's weekdays, picks and months. Its picks are of one kind.
pub(super) fn rule(set: &DaySet, frequency: Frequency, interval: u32) -> Rule {
    let mut rule = Rule::new(frequency, interval);
    rule.months = set.months.iter().map(|month| *month as i32).collect();
    rule.weekdays = set.weekdays.iter().copied().map(ByDay::from).collect();
    rule.among = set.among;
    rule.moved = set.moved;
    rule.workdays = set.workdays.clone();
    for pick in &set.picks {
        match *pick {
            Pick::Day(day) => rule.month_days.push(day),
            Pick::Weekday(nth, day) => rule.weekdays.push(ByDay { nth: Some(nth), day }),
            Pick::Workday(nth, DayKind::Working) => rule.positions.push(nth),
            Pick::Workday(nth, _) | Pick::WeekendDay(nth) | Pick::Weekend(nth) => {
                let among: &[Weekday] = if matches!(pick, Pick::Workday(..)) { &WORKDAYS } else { &WEEKEND };
                rule.weekdays = among.iter().copied().map(ByDay::from).collect();
                rule.positions.push(nth);
            }
        }
    }
    sort(&mut rule);
    rule
}

pub(super) fn sort(rule: &mut Rule) {
    for list in [&mut rule.month_days, &mut rule.positions, &mut rule.months] {
        list.sort_by_key(|nth| (*nth < 0, *nth));
        list.dedup();
    }
    rule.weekdays.sort_by_key(|by| (by.day.num_days_from_monday(), by.nth.map(|nth| (nth < 0, nth))));
    rule.weekdays.dedup();
}

/// Puts a rule into its canonical form, so that phrases with one meaning give equal rules. A weekly rule on all seven
/// days becomes daily, for example.
pub(super) fn tidy(rule: &mut Rule) {
    sort(rule);
    let is_all_week = rule.weekdays.len() == 7 && rule.weekdays.iter().all(|by| by.nth.is_none());
    if rule.interval == 1 {
        rule.frequency = match rule.frequency {
            Frequency::Daily | Frequency::Weekly if is_all_week => Frequency::Daily,
            Frequency::Daily if !rule.weekdays.is_empty() && rule.month_days.is_empty() => Frequency::Weekly,
            Frequency::Monthly if rule.months.len() == 1 => Frequency::Yearly,
            Frequency::Yearly if rule.months.len() > 1 => Frequency::Monthly,
            other => other,
        };
    }
    if rule.frequency == Frequency::Daily && is_all_week {
        rule.weekdays.clear();
    }
    if rule.months.len() == 12 && rule.frequency != Frequency::Yearly {
        rule.months.clear();
    }
}

/// The pattern of one set under a cadence, or under the one that its days imply.
pub(super) fn pattern(set: &DaySet, cadence: Option<Cadence>, bytes: &Bytes) -> Lowered<Pattern> {
    let wrong = |cause: &str, hint: &str| Err(refusal(cause).at(bytes).hint(hint));
    let mut set = set.clone();
    let shift = fold_shift(&mut set).ok_or_else(|| unmovable(bytes))?;
    let has_picks = !set.picks.is_empty();
    if set.moved.is_some() && !has_picks && set.weekdays.is_empty() && set.among.is_none() {
        return wrong("which day is moved?", "name it, like: 3 working days before the 25th of every month");
    }
    let Cadence { mut frequency, interval } =
        cadence.unwrap_or(if has_picks { Cadence::MONTHLY } else { Cadence::DAILY });
    let goes_past_28 = set.picks.iter().any(|pick| pick.position() > 28);
    match frequency {
        // A range of days becomes a filter on a daily rule, so that the days which a short month lacks are not
        // reported.
        _ if set.is_run && interval == 1 && (goes_past_28 || !has_picks || !set.weekdays.is_empty()) => {
            if frequency >= Frequency::Weekly && cadence.is_some() && set.weekdays.is_empty() {
                return wrong("which day of the week?", "name it, like every monday");
            }
            frequency = Frequency::Daily;
        }
        Frequency::Monthly if set.is_run && !goes_past_28 => {}
        _ if set.is_run && interval > 1 => {
            return wrong("an interval cannot keep to such a range", "use whole months, or a start and an end");
        }
        Frequency::Daily if interval == 1 && (set.picks.len() > 1 || set.is_run) => frequency = Frequency::Monthly,
        Frequency::Daily | Frequency::Weekly if has_picks => {
            return wrong("a day of the month needs a monthly repeat", "like: monthly on the 15th");
        }
        Frequency::Daily if cadence.is_some() && set.weekdays.len() == 1 && (interval > 1 || set.dates.is_none()) => {
            return wrong("a repeat in days does not keep to one weekday", "use weeks, or say starting before the day");
        }
        Frequency::Monthly | Frequency::Yearly if !has_picks && (!set.weekdays.is_empty() || set.among.is_some()) => {
            return wrong("a month has several of those", "say which, like monthly on the first friday");
        }
        Frequency::Weekly if interval == 1 && set.weekdays.is_empty() && set.among.is_some() => {
            frequency = Frequency::Daily
        }
        Frequency::Yearly if has_picks && set.months.is_empty() => {
            return wrong("which month?", "like: yearly on 15 March");
        }
        _ => {}
    }
    if !set.weekdays.is_empty() && set.picks.iter().any(|pick| !matches!(pick, Pick::Day(_))) {
        return wrong("that counts days in two ways at once", "keep one of them");
    }
    let mut rule = rule(&set, frequency, interval);
    if has_picks {
        tidy(&mut rule);
    }
    if frequency == Frequency::Yearly && interval > 1 && rule.months.len() > 1 && !rule.positions.is_empty() {
        return wrong("one repeat cannot say this", "give each month its own, joined by \"and\"");
    }
    let within = set.dates.map(|dates| final_day(&rule, shift, *dates.start())..=final_day(&rule, shift, *dates.end()));
    Ok(Pattern { rule, shift, within })
}

/// Returns where a day ends up after a shift, and after a move like "3 working days before".
fn final_day(rule: &Rule, shift: i32, day: NaiveDate) -> NaiveDate {
    let shifted = day + DAY * shift;
    match rule.moved {
        Some(moved) if !moved.is_if_need_be() => rule.place(shifted),
        _ => shifted,
    }
}

fn unmovable(bytes: &Bytes) -> Refusal {
    refusal("a repeat can be moved only by days, and by at most a year")
        .at(bytes)
        .hint("name the day itself, and use --warn for advance notice")
}

/// Takes the shift out of a set, and puts it into the days themselves where that is exact: "3 days before the end of
/// every month" is the fourth day from the end. Returns the days of shift that remain, or `None` if a repeat cannot
/// have it.
fn fold_shift(set: &mut DaySet) -> Option<i32> {
    let by = match set.shift.take() {
        None | Some(Shift::Moved(_)) => return Some(0),
        Some(Shift::After(span)) => whole_days(span)?,
        Some(Shift::Before(span)) => -whole_days(span)?,
    };
    if set.among.is_some() {
        return Some(by);
    }
    if set.picks.is_empty() && set.weekdays.is_empty() {
        return None;
    }
    if set.dates.is_some() {
        return Some(by);
    }
    if set.picks.is_empty() && set.months.is_empty() {
        for day in &mut set.weekdays {
            for _ in 0..by.rem_euclid(7) {
                *day = day.succ();
            }
        }
        return Some(0);
    }
    if !set.weekdays.is_empty() {
        return Some(by);
    }
    let mut picks = Vec::new();
    for pick in &set.picks {
        picks.push(match *pick {
            Pick::Day(1) if set.months.is_empty() && (-28..0).contains(&by) => Pick::Day(by),
            // Both days must be in every month, and be counted from the same end of it.
            Pick::Day(day) if day.signum() == (day + by).signum() && day.abs().max((day + by).abs()) <= 28 => {
                Pick::Day(day + by)
            }
            _ => return Some(by),
        });
    }
    set.picks = picks;
    Some(0)
}

/// Returns a length in days, if it is only days and is short enough for a shift.
fn whole_days(span: Span) -> Option<i32> {
    let days = i32::try_from(span.days).ok()?;
    if span == Span::days(span.days) && days < MAX_SHIFT { Some(days) } else { None }
}

/// Whether a series is on one day of each month that it names. "Every March" and "monthly in March" are, but "every
/// hour in March" and "every morning in March" are not.
fn is_by_month(series: &SeriesClauses) -> bool {
    match &series.cadence {
        Some(cadence) => cadence.value.frequency >= Frequency::Monthly,
        None => series.step.is_none() && series.end.is_none() && series.times.iter().all(|time| time.part().is_none()),
    }
}

fn names_only_months(set: &DaySet) -> bool {
    !set.months.is_empty() && set.picks.is_empty() && set.weekdays.is_empty() && !set.is_run && set.among.is_none()
}

impl Lowering<'_> {
    /// The patterns of a series, which together give its days.
    pub(super) fn patterns(&mut self, series: &SeriesClauses) -> Lowered<Vec<Pattern>> {
        let cadence = series.cadence.as_ref().map(|cadence| cadence.value);
        let Some(days) = &series.days else { return Ok(vec![pattern(&DaySet::default(), cadence, &(0..0))?]) };
        self.check_reading(series, days)?;
        let is_yearly = cadence.is_some_and(|cadence| cadence.frequency == Frequency::Yearly);
        let names_dates = matches!(days.value.core(), Day::Dates(_))
            || days.value.is_dated() && matches!(days.value, Day::Weekdays(..));
        let mut sets = if names_dates && !is_yearly {
            if cadence.is_some_and(|cadence| cadence != Cadence::DAILY) {
                return Err(refusal("a series has one start")
                    .at(&days.bytes)
                    .hint("keep one day, and put \"starting\" before it"));
            }
            self.soonest_dates(days, self.today)?.into_iter().map(DaySet::of).collect()
        } else {
            self.day_sets(days, self.today)?
        };
        if is_by_month(series) && series.start.is_none() {
            for set in &mut sets {
                if names_only_months(set) {
                    self.note("no day of the month is given, so this is the 1st".into());
                    set.picks = vec![Pick::Day(1)];
                }
            }
        }
        merged(sets).iter().map(|set| pattern(set, cadence, &days.bytes)).collect()
    }

    /// Refuses "every second saturday", and says when a repeat was inferred or may last longer than was meant.
    fn check_reading(&mut self, series: &SeriesClauses, days: &Days) -> Lowered<()> {
        let typed = &self.text[days.bytes.clone()];
        if let (Day::Picks(picks), None) = (&days.value, &series.cadence)
            && let [Pick::Weekday(nth @ 2.., day)] = picks[..]
        {
            let weeks = format!("{nth} weeks on {}", english::weekday(day));
            return Err(ambiguous(self.text, days.bytes.clone(), &[weeks, format!("{typed} of the month")]));
        }
        let is_by_number = matches!(days.value.core(), Day::Picks(_));
        if series.is_inferred && !days.value.is_dated() && !typed.to_lowercase().contains("every") {
            let this = if is_by_number { "month" } else { "week" };
            self.note(format!(
                "\"{typed}\" is read as a repeat; for just once, say \"this {this}\" or \"next {this}\""
            ));
        }
        let stretch = if let Day::Within(_, stretch) = &days.value { &stretch.value } else { &days.value };
        let text = self.text.to_lowercase();
        let says_year = text.contains("year") || text.contains("annual");
        if matches!(stretch, Day::Months(..))
            && !stretch.is_dated()
            && !is_by_number
            && series.end.is_none()
            && !says_year
        {
            self.note("this comes back every year; for one year only, add that year after the month".into());
        }
        if text.contains("quarterly") && matches!(days.value, Day::Picks(_)) && series.start.is_none() {
            self.note("the three months are counted from the coming one; for calendar quarters, type like: last day of every quarter".into());
        }
        Ok(())
    }
}
