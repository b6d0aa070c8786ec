//! The skips that are still ahead, and putting them back.

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::timeline::{Stretch, latest};
use super::{Acted, Fate, Life, Outcome, Reminder, Skipped, Why};
use crate::base::problem::refuse;
use crate::schedule::Exception;
use crate::zone::{Instant, SECOND};

impl Reminder {
    /// The skipped occurrences that are still ahead, as the first and last of each skip.
    pub fn skips_ahead(&self, now: Instant) -> Vec<Stretch> {
        let mut ahead: Vec<Stretch> =
            self.progress.skips.iter().filter_map(|skip| self.still_ahead(skip, now)).collect();
        ahead.sort_by_key(|stretch| *stretch.start());
        ahead
    }

    fn still_ahead(&self, skip: &Skipped, now: Instant) -> Option<Stretch> {
        let within = self.at(skip.first).max(now + SECOND)..=self.at(skip.last);
        if within.is_empty() {
            return None;
        }
        let scheduled = |from: Instant| self.schedule.after(from - SECOND, &self.zone).map(|next| next.at);
        let ends = [scheduled(*within.start()).next(), latest(within.clone(), scheduled, |at| *at)];
        let moved = self.progress.slots.iter().filter(|slot| slot.fate == Fate::Skipped).map(|slot| self.at(slot.due));
        let times: Vec<Instant> = ends.into_iter().flatten().chain(moved).filter(|at| within.contains(at)).collect();
        Some(*times.iter().min()?..=*times.iter().max()?)
    }

    /// Puts back the latest skip that is still ahead, or what is skipped or excepted within a stretch of time.
    pub fn unskip(&mut self, named: Option<Stretch>, now: Instant) -> Acted {
        let id = self.id;
        let nothing = || {
            refuse(format!("#{id} has no coming skip to undo"))
                .hint(format!("`nudj show {id}` lists its skips; to take back the last change: nudj undo"))
        };
        if self.progress.life == Life::Ended(Why::Stopped) {
            return Err(nothing());
        }
        let spent = self.spent_through(now);
        let latest_skip = self.progress.skips.iter().rfind(|skip| self.at(skip.last) > spent);
        let latest_skip = latest_skip.map(|skip| self.at(skip.first)..=self.at(skip.last));
        let wanted = named.clone().or(latest_skip).ok_or_else(nothing)?;
        let wanted = (spent + SECOND).max(*wanted.start())..=*wanted.end();
        self.act(now, |this| {
            this.revive();
            let before = this.clone();
            this.put_back(&wanted);
            if named.is_some() {
                this.lift_exceptions(&wanted);
            }
            let first = this.first_gained(&before, &wanted).ok_or_else(nothing)?;
            Ok(Some(this.entry(Outcome::Unskipped, Some(first), now)))
        })
    }

    /// The first occurrence within a stretch that was not there before.
    fn first_gained(&self, before: &Self, within: &Stretch) -> Option<Instant> {
        let [gained, mut known] = [self, before].map(|each| each.turns_outside(Vec::new(), Some(*within.start())));
        gained
            .take_while(|turn| turn.rings <= *within.end())
            .find(|turn| known.next() != Some(*turn))
            .map(|turn| turn.due)
    }

    fn put_back(&mut self, wanted: &Stretch) {
        let (from, through) = (*wanted.start(), *wanted.end());
        let outside = |skip: &Skipped| {
            let (start, end) = (self.at(skip.first), self.at(skip.last));
            let cut_end = if end < from { skip.last } else { self.moment_at(from - SECOND) };
            let cut_start = if start > through { skip.first } else { self.moment_at(through + SECOND) };
            let before = (start < from).then_some(Skipped { last: cut_end, ..*skip });
            before.into_iter().chain((end > through).then_some(Skipped { first: cut_start, ..*skip }))
        };
        self.progress.skips = self.progress.skips.iter().flat_map(outside).collect();
        let zone = &self.zone;
        for slot in &mut self.progress.slots {
            if slot.fate == Fate::Skipped && wanted.contains(&slot.due.instant(zone)) {
                slot.fate = Fate::Open;
            }
        }
        if self.opens_at().is_none_or(|opens| opens > from) {
            self.open_from(from);
        }
    }

    fn lift_exceptions(&mut self, wanted: &Stretch) {
        let zone = &self.zone;
        self.schedule.excluded_days.retain(|day| !wanted.contains(&zone.end_of(*day)));
        self.schedule.excluded.retain(|moment| !wanted.contains(&moment.instant(zone)));
        let is_within = |exception: &Exception| {
            let on = |day: NaiveDate, seconds: &u32| {
                zone.instant(day.and_time(NaiveTime::MIN) + TimeDelta::seconds((*seconds).min(86_399).into()))
            };
            let ends = |last| [on(exception.from, exception.seconds.start()), on(last, exception.seconds.end())];
            exception.last_day().is_some_and(|last| ends(last).iter().all(|end| wanted.contains(end)))
        };
        self.schedule.series_mut().iter_mut().for_each(|series| series.except.retain(|each| !is_within(each)));
    }
}
