//! What a run of `tick` says and remembers of a failure.

use super::{Mode, Run};
use super::{Report, Routes};
use crate::app;
use crate::base::problem::Problem;
use crate::channel::{Channels, Notification, Refusal};
use crate::reminder::Via;
use crate::system::context::Context;
use crate::system::heartbeat::{Stamp, Trouble};
use crate::zone::DAY;

impl Run<'_> {
    /// A scheduler's log is rarely read, so a stuck lock is also said once where reminders would have been.
    pub(super) fn raise_the_alarm(&self, problem: &Problem, channels: &mut Channels) {
        let is_known = self.context.heartbeat().failure().is_some_and(|failure| failure.trouble == Trouble::Other);
        if !is_known && self.routes.named.is_empty() {
            self.tell("nudj is stuck", problem, channels);
        }
    }

    /// Damage is said there too, at most once a day.
    pub(super) fn tell_of_damage(&self, problem: &Problem) {
        let (heartbeat, now) = (self.context.heartbeat(), self.context.now());
        let is_told = heartbeat.stamp(Stamp::DamageTold).is_some_and(|told| (now - told).abs() < DAY);
        if is_told || self.mode == Mode::Preview {
            return;
        }
        // What cannot be noted would be said each minute.
        heartbeat.set_stamp(Stamp::DamageTold, now);
        let is_noted = heartbeat.stamp(Stamp::DamageTold) == Some(now);
        if is_noted && !self.tell("nudj needs a repair", problem, &mut app::channels(self.context, self.config)) {
            heartbeat.clear_stamps(&[Stamp::DamageTold]);
        }
    }

    /// Says whether it may have reached anyone. The failure is on stderr in any case.
    fn tell(&self, title: &str, problem: &Problem, channels: &mut Channels) -> bool {
        let body = [&problem.cause].into_iter().chain(&problem.hints).cloned().collect::<Vec<_>>().join("\n");
        let alarm = Notification::plain(title, &body, self.context.now());
        let Routes { named, configured, .. } = &self.routes;
        let vias = if named.is_empty() { configured } else { named }.iter().filter(|via| **via != Via::Stdout);
        let outcomes: Vec<_> = vias.map(|via| channels.send(*via, &alarm, |_| Ok(()))).collect();
        outcomes
            .iter()
            .any(|outcome| outcome.as_ref().err().is_none_or(|rejection| rejection.kind == Refusal::TimedOut))
    }
}

/// Keeps or clears the last failure, and says whether there is a new one.
pub fn remember(report: &Report, context: &Context) -> bool {
    let heartbeat = context.heartbeat();
    if let Some(trouble) = report.problems.iter().map(|(_, trouble)| *trouble).max() {
        let causes: Vec<&str> = report.problems.iter().map(|(problem, _)| problem.cause.as_str()).collect();
        return heartbeat.record_failure(&causes.join("; "), trouble, context.now());
    }
    // A tick that tries no channel shows nothing about one, and nor does one that leaves a channel resting.
    let channels_are_well = report.has_delivered && !report.has_rested;
    if heartbeat.failure().is_some_and(|failure| channels_are_well || failure.trouble == Trouble::Other) {
        heartbeat.clear_failure();
    }
    false
}
