//! Putting off a notification, or the coming occurrence.

use super::timeline::{Cause, run};
use super::{Acted, Aim, Delay, Entry, Fate, Fired, Outcome, Reminder, Run, State, Turn, Warning};
use crate::base::problem::{Problem, refuse};
use crate::schedule::{Moment, Span};
use crate::zone::{Instant, SECOND};

#[derive(Clone, Copy, Debug)]
pub enum SnoozeEnd {
    At(Moment),
    /// From now, or for an occurrence that has not fired, from when it would.
    After(Span),
}

enum Target {
    Waiting(Fired),
    Warning(Warning),
    /// Due, and not shown yet. The last of the run replaces the others.
    Unshown(Run),
    Coming(Turn),
}

impl Reminder {
    pub fn snooze(&mut self, aim: Aim, end: SnoozeEnd, now: Instant) -> Acted {
        if self.state(now) != State::Active {
            return Err(self.unavailable("snooze", now));
        }
        self.act(now, |this| {
            let target = this.snooze_target(aim, now).ok_or_else(|| this.unavailable("snooze", now))?;
            let base = if let Target::Coming(turn) = target { turn.rings } else { now };
            let until = this.snooze_end(end, base)?;
            let mut entry = Entry { until: Some(this.at(until)), ..this.entry(Outcome::Snoozed, None, now) };
            entry.due = Some(match target {
                Target::Waiting(fired) => {
                    this.close_through(fired.snoozed_until.map_or(fired.due, |before| this.at(before)).min(now));
                    this.progress.set_waiting(Some(Fired { snoozed_until: Some(until), ..fired }));
                    fired.due
                }
                Target::Warning(warning) => {
                    this.progress.warning = Some(Warning { snoozed_until: Some(until), ..warning });
                    warning.due
                }
                Target::Unshown(run) => {
                    this.answer_turn(&run.last, Fate::Open, now);
                    this.progress.set_waiting(None);
                    let slot = this.slot_mut(run.last.key);
                    (slot.delay, slot.missed) = (Some(Delay::Snoozed(until)), run.missed);
                    run.last.due
                }
                Target::Coming(turn) => {
                    this.slot_mut(turn.key).delay = Some(Delay::Snoozed(until));
                    turn.due
                }
            });
            Ok(Some(entry))
        })
    }

    /// A button's snooze has a length that was not chosen for this occurrence. So one that would pass over a time that
    /// the user named changes nothing, and that next occurrence stands for it.
    pub fn snooze_by_button(&mut self, aim: Aim, length: Span, now: Instant) -> Acted {
        let mut snoozed = self.clone();
        let entry = snoozed.snooze(aim, SnoozeEnd::After(length), now)?;
        if snoozed.passed_over_by_snooze(now).is_some() && !self.repeats_around_the_clock() {
            return Ok(None);
        }
        *self = snoozed;
        Ok(entry)
    }

    /// What was shown last comes first, so that snoozing a warning never moves its deadline.
    fn snooze_target(&self, aim: Aim, now: Instant) -> Option<Target> {
        let warning = self.standing_warning(now);
        if let Aim::Warned(due) = aim
            && let Some(warning) = warning
        {
            return (warning.due == due).then_some(Target::Warning(warning));
        }
        if let Some(run) = self.unshown(now) {
            return Some(Target::Unshown(run));
        }
        let waiting = self.aimed_waiting(aim);
        let is_later = |warning: &Warning| waiting.is_none_or(|fired| fired.told_at < warning.told_at);
        match aim {
            Aim::Current => (warning.filter(is_later).map(Target::Warning))
                .or(waiting.map(Target::Waiting))
                .or_else(|| self.first_turn().map(Target::Coming)),
            Aim::Fired(_) | Aim::Warned(_) => waiting.map(Target::Waiting),
        }
    }

    fn snooze_end(&self, end: SnoozeEnd, base: Instant) -> Result<Moment, Problem> {
        let until = match end {
            SnoozeEnd::At(moment) => Some(moment),
            SnoozeEnd::After(span) => span.after(base, &self.zone),
        };
        let until = until.ok_or_else(|| refuse("that is too far ahead").hint("use a shorter time"))?;
        if self.at(until) <= base {
            let id = self.id;
            return Err(refuse(format!("a snooze only postpones, and that is not later than #{id} would fire"))
                .hint(format!("give a later time, or bring it forward with: nudj move {id} --to ...")));
        }
        Ok(until)
    }

    /// The coming occurrences that a snooze keeps from firing.
    pub fn passed_over_by_snooze(&self, now: Instant) -> Option<Run> {
        let snoozed = self.snoozed_time().into_iter().max_by_key(|stretch| *stretch.end())?;
        let scheduled = |from| self.turns_outside(Vec::new(), from).filter(|turn| turn.cause == Cause::Due);
        run(Some((now + SECOND).max(*snoozed.start())), *snoozed.end(), scheduled)
    }
}
