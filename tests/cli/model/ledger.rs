//! One reminder as `docs/follow-through.md` describes it: a plain list of every occurrence and what became of it.
//! It shares no code with the program. Times are what the machine's clock reads.

use chrono::{NaiveDateTime as Time, NaiveTime, TimeDelta};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    OneOff,
    /// Two days after done.
    AfterDone,
    Series {
        every_days: usize,
        times_a_day: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Pending,
    Waiting,
    Done,
    Skipped,
    /// It fired, and the next replaced it.
    Replaced,
    /// It never fired, and is in the missed count of a later one.
    Missed,
    /// A snooze, a pause or an edit said that it would not fire.
    PassedOver,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub scheduled: Time,
    pub due: Time,
    /// A length from now, so it does not follow the clock across zones.
    pub snoozed_until: Option<Time>,
    pub held_until: Option<Time>,
    pub status: Status,
}

impl Occurrence {
    pub fn new(at: Time) -> Self {
        Self { scheduled: at, due: at, snoozed_until: None, held_until: None, status: Status::Pending }
    }

    pub fn rings(&self) -> Time {
        self.snoozed_until.or(self.held_until).unwrap_or(self.due)
    }
}

#[derive(Clone, Debug)]
pub struct Ledger {
    pub kind: Kind,
    pub all: Vec<Occurrence>,
    /// The time of day of a repeat after done.
    pub time: NaiveTime,
    /// The end of a pause.
    pub paused_until: Option<Time>,
}

/// The occurrence shown, whether it ends a snooze, and the missed count.
pub type Firing = (usize, bool, usize);

impl Ledger {
    pub fn is_series(&self) -> bool {
        matches!(self.kind, Kind::Series { .. })
    }

    pub fn waiting(&self) -> Option<usize> {
        self.all.iter().position(|each| each.status == Status::Waiting)
    }

    pub fn has_snooze(&self) -> bool {
        self.to_ring().iter().any(|index| self.all[*index].snoozed_until.is_some())
    }

    fn is_passed_over(&self, each: &Occurrence) -> bool {
        let by_snooze = |other: &Occurrence| match (other.status, other.snoozed_until) {
            (Status::Waiting, Some(until)) => each.due <= until,
            (Status::Pending, Some(until)) => (other.due..=until).contains(&each.due),
            _ => false,
        };
        let by_pause = self.is_series() && self.paused_until.is_some_and(|until| each.due < until);
        each.snoozed_until.is_none() && (by_pause || self.all.iter().any(by_snooze))
    }

    /// The occurrences that are to ring, in order.
    pub fn to_ring(&self) -> Vec<usize> {
        let will_ring = |each: &Occurrence| match each.status {
            Status::Pending => !self.is_passed_over(each),
            Status::Waiting => each.snoozed_until.is_some(),
            _ => false,
        };
        let mut order: Vec<usize> = (0..self.all.len()).filter(|index| will_ring(&self.all[*index])).collect();
        order.sort_by_key(|index| (self.all[*index].rings(), self.all[*index].due));
        order
    }

    pub fn unfired(&self) -> Vec<usize> {
        self.to_ring().into_iter().filter(|index| self.all[*index].status == Status::Pending).collect()
    }

    /// Those that are due and have not been shown.
    pub fn unshown(&self, now: Time) -> Vec<usize> {
        self.unfired().into_iter().filter(|index| self.all[*index].due <= now).collect()
    }

    pub fn coming(&self, now: Time) -> Option<usize> {
        self.unfired().into_iter().find(|index| self.all[*index].due > now)
    }

    /// What a snooze or a pause has passed over by now stays so, whatever becomes of the snooze or the pause.
    pub fn close_passed_over(&mut self, now: Time) {
        let is_over =
            |each: &Occurrence| each.status == Status::Pending && each.due <= now && self.is_passed_over(each);
        let over: Vec<usize> = (0..self.all.len()).filter(|index| is_over(&self.all[*index])).collect();
        over.into_iter().for_each(|index| self.all[index].status = Status::PassedOver);
    }

    /// Gives an occurrence a status. If it was due, it replaces what was waiting and what was due before it.
    pub fn replace_with(&mut self, index: usize, status: Status, now: Time) -> usize {
        self.close_passed_over(now);
        let earlier: Vec<usize> = self.unfired().into_iter().take_while(|other| *other != index).collect();
        let is_new = self.all[index].status == Status::Pending;
        let earlier = if is_new { earlier } else { Vec::new() };
        earlier.iter().for_each(|other| self.all[*other].status = Status::Missed);
        self.waiting().into_iter().for_each(|waiting| self.all[waiting].status = Status::Replaced);
        self.all[index].status = status;
        earlier.len()
    }

    pub fn tick(&mut self, now: Time) -> Option<Firing> {
        let index = self.to_ring().into_iter().rfind(|index| self.all[*index].rings() <= now)?;
        let missed = self.replace_with(index, Status::Waiting, now);
        self.all[index].held_until = None;
        Some((index, self.all[index].snoozed_until.take().is_some(), missed))
    }

    fn answer(&mut self, index: usize, status: Status, now: Time) {
        self.close_passed_over(now);
        self.all[index].status = status;
        self.count_again(now);
    }

    fn count_again(&mut self, now: Time) {
        if self.kind == Kind::AfterDone {
            self.all = vec![Occurrence::new((now.date() + TimeDelta::days(2)).and_time(self.time))];
            self.paused_until.into_iter().for_each(|until| self.pause(until));
        }
    }

    /// Each action says whether it changed anything.
    pub fn done(&mut self, now: Time) -> bool {
        if let Some(&latest) = self.unshown(now).last() {
            self.replace_with(latest, Status::Done, now);
            self.count_again(now);
            return true;
        }
        let target = self.waiting().or(self.coming(now).filter(|_| !self.is_series()));
        target.inspect(|index| self.answer(*index, Status::Done, now)).is_some()
    }

    pub fn done_early(&mut self, now: Time) -> bool {
        if !self.is_series() {
            return self.done(now);
        }
        let is_ahead = self.all.iter().any(|each| each.status == Status::Done && each.due > now);
        self.coming(now).filter(|_| !is_ahead).inspect(|index| self.answer(*index, Status::Done, now)).is_some()
    }

    pub fn skip(&mut self, now: Time) -> bool {
        let targets = self.waiting().map_or_else(|| self.unshown(now), |waiting| vec![waiting]);
        targets.iter().for_each(|index| self.answer(*index, Status::Skipped, now));
        !targets.is_empty() || self.skip_next(now)
    }

    pub fn skip_next(&mut self, now: Time) -> bool {
        let target = self.coming(now).filter(|_| self.kind != Kind::AfterDone);
        target.inspect(|index| self.answer(*index, Status::Skipped, now)).is_some()
    }

    pub fn snooze(&mut self, length: TimeDelta, now: Time) -> bool {
        self.close_passed_over(now);
        let (index, from) = match (self.unshown(now).last(), self.waiting(), self.coming(now)) {
            (Some(&latest), ..) => (latest, now),
            (_, Some(waiting), _) => (waiting, now),
            (.., Some(coming)) => (coming, self.all[coming].rings()),
            _ => return false,
        };
        if self.all[index].status == Status::Pending && self.all[index].due <= now {
            self.replace_with(index, Status::Pending, now);
        }
        self.all[index].snoozed_until = Some(from + length);
        true
    }

    /// Every time of day moves. What has had its turn does not come back, and a moved occurrence stays where it is.
    pub fn retime(&mut self, shift: TimeDelta, now: Time) {
        self.close_passed_over(now);
        for each in &mut self.all {
            let is_moved = each.due != each.scheduled;
            each.scheduled += shift;
            if !is_moved && (each.due > now || each.status == Status::PassedOver) {
                each.due = each.scheduled;
                each.status = match each.status {
                    Status::Pending if each.due <= now => Status::PassedOver,
                    Status::PassedOver if each.due > now => Status::Pending,
                    status => status,
                };
            }
        }
    }

    /// After an `undo`: a notification that was shown since the change is not repeated.
    pub fn was_shown(&mut self, index: usize, now: Time) {
        let index = if self.is_series() { index } else { 0 };
        let each = self.all[index];
        let has_come = each.rings() <= now;
        if !self.to_ring().contains(&index) || !has_come && (!self.is_series() || each.snoozed_until.is_some()) {
            return;
        }
        if has_come {
            self.replace_with(index, Status::Waiting, now);
        } else {
            self.waiting().into_iter().for_each(|waiting| self.all[waiting].status = Status::Replaced);
        }
        self.all[index] = Occurrence { status: Status::Waiting, snoozed_until: None, held_until: None, ..each };
    }

    pub fn pause(&mut self, until: Time) {
        self.paused_until = Some(until);
        let is_series = self.is_series();
        for each in self.all.iter_mut().filter(|each| !is_series && each.status == Status::Pending) {
            if each.rings() < until {
                each.held_until = Some(until.date().and_time(each.due.time()));
            }
        }
    }
}
