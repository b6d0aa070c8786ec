//! Turns the days of a repeat into a rule.

use chrono::Weekday;

use super::Resolver;
use crate::base::english;
use crate::base::problem::Problem;
use crate::phrase::cursor::ambiguous;
use crate::phrase::parts::{Days, Parts, Pick, Shift, WEEKEND, WORKDAYS};
use crate::schedule::{ByDay, Frequency, Rule, Span};

impl Resolver<'_> {
    /// The rule for these weekdays, picks and months, with nothing implied.
    pub(super) fn pattern(&self, days: &Days, frequency: Frequency, interval: u32) -> Result<Rule, Problem> {
        let mut rule = Rule::new(frequency, interval);
        rule.months = days.months.iter().map(|month| *month as i32).collect();
        rule.weekdays = days.weekdays.iter().copied().map(ByDay::from).collect();
        let one_kind =
            days.picks.windows(2).all(|pair| std::mem::discriminant(&pair[0]) == std::mem::discriminant(&pair[1]));
        if !one_kind || !days.weekdays.is_empty() && days.picks.iter().any(|pick| !matches!(pick, Pick::Day(_))) {
            return Err(self
                .wrong(days, "one reminder cannot count days in both ways")
                .hint("add a reminder for each"));
        }
        for pick in &days.picks {
            match *pick {
                Pick::Day(day) => rule.month_days.push(day),
                Pick::Weekday(nth, day) => rule.weekdays.push(ByDay { nth: Some(nth), day }),
                Pick::Workday(nth) | Pick::WeekendDay(nth) => {
                    let among: &[Weekday] = if matches!(pick, Pick::Workday(_)) { &WORKDAYS } else { &WEEKEND };
                    rule.weekdays = among.iter().copied().map(ByDay::from).collect();
                    rule.positions.push(nth);
                }
            }
        }
        for list in [&mut rule.month_days, &mut rule.positions] {
            list.sort_by_key(|nth| (*nth < 0, *nth));
            list.dedup();
        }
        rule.weekdays.sort_by_key(|by| (by.day.num_days_from_monday(), by.nth.map(|nth| (nth < 0, nth))));
        rule.weekdays.dedup();
        Ok(rule)
    }

    /// The rule of a repeat that goes by days, in one form however it was put. Days that are not named are left out.
    pub(super) fn day_rule(&mut self, parts: &Parts) -> Result<Rule, Problem> {
        let mut days = parts.main.days.clone();
        self.fold_dates(&mut days)?;
        self.fold_shift(&mut days)?;
        self.check_reading(parts, &days)?;
        let has_picks = !days.picks.is_empty();
        let by_month = has_picks
            || parts.cadence.is_none()
                && parts.step.is_none()
                && days.weekdays.is_empty()
                && !days.months.is_empty()
                && parts.main.times.iter().all(|time| time.part.is_none());
        let (mut frequency, interval) = match parts.cadence {
            Some(cadence) => cadence,
            None if by_month => (Frequency::Monthly, 1),
            None => (Frequency::Daily, 1),
        };
        let wrong = |cause: &str, hint: &str| Err(self.wrong(&parts.main.days, cause).hint(hint));
        match frequency {
            Frequency::Daily | Frequency::Weekly if has_picks => {
                return wrong("a day of the month needs a monthly repeat", "like: monthly on the 15th");
            }
            Frequency::Daily if interval > 1 && days.weekdays.len() == 1 => {
                return wrong(
                    "an interval in days does not keep to one weekday",
                    "use weeks, or say starting before the day",
                );
            }
            Frequency::Monthly | Frequency::Yearly if !has_picks && !days.weekdays.is_empty() => {
                return wrong("a month has several of those", "say which, like monthly on the first friday");
            }
            Frequency::Yearly if has_picks && days.months.is_empty() => {
                return wrong("which month?", "like: yearly on 15 March");
            }
            Frequency::Monthly | Frequency::Yearly
                if !has_picks && !days.months.is_empty() && parts.start.is_none() =>
            {
                self.note("no day of the month is given, so this is the 1st".into());
                days.picks = vec![Pick::Day(1)];
            }
            _ => {}
        }
        self.take_out(&parts.except, &mut days, frequency)?;
        if interval == 1 {
            frequency = match frequency {
                Frequency::Daily | Frequency::Weekly if days.weekdays.len() == 7 => Frequency::Daily,
                Frequency::Daily if !days.weekdays.is_empty() => Frequency::Weekly,
                Frequency::Monthly if days.months.len() == 1 => Frequency::Yearly,
                Frequency::Yearly if days.months.len() > 1 => Frequency::Monthly,
                other => other,
            };
        }
        if frequency == Frequency::Daily && days.weekdays.len() == 7 {
            days.weekdays.clear();
        }
        if days.months.len() == 12 && frequency != Frequency::Yearly {
            days.months.clear();
        }
        let rule = self.pattern(&days, frequency, interval)?;
        if frequency == Frequency::Yearly && rule.months.len() > 1 && !rule.positions.is_empty() {
            return Err(self.whole("one reminder cannot say this").hint("add a reminder for each month"));
        }
        Ok(rule)
    }

    /// Dates that repeat each year become days and months, as long as every day goes with every month.
    fn fold_dates(&self, days: &mut Days) -> Result<(), Problem> {
        let dates = std::mem::take(&mut days.dates);
        if dates.is_empty() {
            return Ok(());
        }
        days.picks = dates.iter().map(|date| Pick::Day(date.day as i32)).collect();
        days.months = dates.iter().map(|date| date.month).collect();
        days.months.sort_unstable();
        days.months.dedup();
        let listed = |month: u32, day: u32| dates.iter().any(|date| (date.month, date.day) == (month, day));
        if dates.iter().all(|date| days.months.iter().all(|month| listed(*month, date.day))) {
            return Ok(());
        }
        Err(self.wrong(days, "one reminder cannot repeat on unrelated dates").hint("add a reminder for each date"))
    }

    /// "3 days before the end of every month" is the fourth day from the end.
    fn fold_shift(&self, days: &mut Days) -> Result<(), Problem> {
        let by = match days.shift.take() {
            None => return Ok(()),
            Some(Shift::After(span)) if span == Span::days(span.days) => Some(span.days as i32),
            Some(Shift::Before(span)) if span == Span::days(span.days) => Some(-(span.days as i32)),
            Some(_) => None,
        };
        let moved = days.picks.iter().map(|pick| match (*pick, by?) {
            (Pick::Day(1), by @ -28..0) if days.months.is_empty() => Some(Pick::Day(by)),
            (Pick::Day(day), by) if day.signum() == (day + by).signum() && day.abs().max((day + by).abs()) <= 28 => {
                Some(Pick::Day(day + by))
            }
            _ => None,
        });
        days.picks = moved.collect::<Option<Vec<_>>>().filter(|picks| !picks.is_empty()).ok_or_else(|| {
            self.wrong(days, "a repeat cannot be moved like this")
                .hint("name the day itself, and use --warn for advance notice")
        })?;
        Ok(())
    }

    /// Refuses "every second saturday", and says when a repeat was inferred from a list or from "of the month".
    fn check_reading(&mut self, parts: &Parts, days: &Days) -> Result<(), Problem> {
        let typed = &self.text[days.bytes.clone()];
        let unscoped = parts.cadence.is_none() && days.months.is_empty() && !days.of_any_month;
        if let [Pick::Weekday(nth @ 2.., day)] = days.picks[..]
            && unscoped
        {
            let weeks = format!("{nth} weeks on {}", english::weekday(day));
            return Err(ambiguous(self.text, days.bytes.clone(), &[weeks, format!("{typed} of the month")]));
        }
        let is_said =
            parts.every || parts.cadence.is_some() || parts.step.is_some() || days.plural || parts.end.is_some();
        if !is_said {
            let this = if days.picks.is_empty() { "week" } else { "month" };
            self.note(format!(
                "\"{typed}\" is read as a repeat; for just once, say \"this {this}\" or \"next {this}\""
            ));
        }
        let by_days =
            days.picks.is_empty() && parts.cadence.is_none_or(|(frequency, _)| frequency < Frequency::Monthly);
        if by_days
            && !days.months.is_empty()
            && parts.end.is_none()
            && (parts.cadence.is_some() || !days.weekdays.is_empty())
        {
            self.note("this comes back every year; for one year only, add that year after the month".into());
        }
        let says_quarterly = self.text.to_lowercase().contains("quarterly");
        if says_quarterly && !days.picks.is_empty() && days.months.is_empty() && parts.start.is_none() {
            self.note("the three months are counted from the coming one; for calendar quarters, type like: last day of every quarter".into());
        }
        let counts_workdays =
            days.picks.iter().any(|pick| matches!(pick, Pick::Workday(_))) || days.weekdays == WORKDAYS;
        if counts_workdays && ["business", "work"].iter().any(|word| typed.to_lowercase().contains(word)) {
            self.note("business days are Monday to Friday; public holidays are not known".into());
        }
        Ok(())
    }
}
