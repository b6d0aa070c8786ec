//! Months named without a day: lists, seasons, and ranges that bound a series.

use super::time::RANGE;
use super::{date, twice};
use crate::phrase::cursor::{Cursor, Parsed, need};
use crate::phrase::parts::{Days, End, Parts, Point};
use crate::phrase::words;

/// `in march`, `june to august`, `next april`, `may 2028`.
pub fn list(c: &mut Cursor) -> Parsed<Days> {
    c.eat("in|during");
    let next = c.eat("next");
    c.eat("this|the month of");
    let alone = |c: &mut Cursor| c.maybe(|c| c.month().filter(|_| c.peek(date::day_number).is_none()));
    let mut months = need!(c.list(",|and|/", |c| {
        let first = need!(alone(c));
        let last = c.maybe(|c| {
            c.expect("to|-|through")
                .and_then(|()| alone(c))
                .filter(|_| c.peek(Cursor::digits).is_none_or(|(_, digits)| digits != 4))
        });
        Ok(Some(range(first, last.unwrap_or(first))))
    })?)
    .concat();
    months.sort_unstable();
    months.dedup();
    Ok(Some(Days { months, next, year: date::year(c)?, ..Days::default() }))
}

/// In calendar order, so November to February starts with January.
fn range(first: u32, last: u32) -> Vec<u32> {
    (1..=12).filter(|month| (month + 12 - first) % 12 <= (last + 12 - first) % 12).collect()
}

/// `from November to February each year`.
pub fn season(c: &mut Cursor, parts: &mut Parts) -> Parsed<()> {
    let start = c.at;
    let between = c.eat("between");
    c.eat("from");
    let first = need!(c.month());
    need!((c.eat(RANGE) || between && c.eat("and")).then_some(()));
    let months = range(first, need!(c.month()));
    c.eat(",|of");
    need!(c.expect("every year|yearly"));
    let season = Days { months, bytes: c.since(start), ..Days::default() };
    parts.main.days = parts.main.days.merged(&season).ok_or_else(|| twice(c, start, "the month"))?;
    parts.every = true;
    Ok(Some(()))
}

/// The token of the one month of these days, if it, or it and its year, stand just before token `link`.
pub fn just_before(c: &Cursor, link: usize, days: &Days) -> Option<usize> {
    let at = link.checked_sub(1 + usize::from(days.year.is_some()))?;
    words::month(&c.tokens()[at].word).filter(|month| days.months == [*month]).map(|_| at)
}

/// In "weekdays June to 15 August", June is the start, where in "weekdays in June until May 2030" it is the only month.
pub fn start_at_the_one_before(c: &Cursor, link: usize, parts: &mut Parts) {
    let (days, Some(End::Until(end)), None) = (&mut parts.main.days, &parts.end, &parts.start) else { return };
    let Some(month) = just_before(c, link, days) else { return };
    let is_within = c.follows(month, "every|of") || c.follows(month, "in|during") && days.year.is_none();
    let is_range = match c.tokens()[link].word.as_str() {
        "to" | "-" => true,
        "through" if days.picks.is_empty() => true,
        _ => !is_within,
    };
    let differs = |(last, _)| days.year.is_some() || days.months != [last];
    if is_range && end.days.month_and_year().is_some_and(differs) {
        let mut first = Days {
            months: std::mem::take(&mut days.months),
            next: std::mem::take(&mut days.next),
            year: days.year.take(),
            bytes: c.tokens()[month].bytes.start..c.tokens()[link - 1].bytes.end,
            ..Days::default()
        };
        first.share_year_of(&end.days);
        parts.start = Some(Point { days: first, times: Vec::new() });
    }
}
