//! What a run of `tick` says and remembers of a failure.

use super::{Mode, Report, Routes, Run};
use crate::app;
use crate::base::problem::Problem;
use crate::base::text::{one_line, shorten};
use crate::channel::{Notification, RejectionKind};
use crate::reminder::Via;
use crate::store::{Access, Which};
use crate::system::context::Context;
use crate::system::job_file::{JobFile, Trouble};
use crate::zone::DAY;

/// How many of the reminders that are due an alarm names.
const MOST_NAMED: usize = 10;

impl Run<'_> {
    /// A scheduler's log is rarely read, so what stops reminders is also said where they would have been, once a day.
    /// `job_file` is the one of the job that is failing.
    pub(super) fn raise_the_alarm(&self, title: &str, problem: &Problem, job_file: &JobFile) {
        let now = self.context.now();
        let is_told = job_file.alarm_told().is_some_and(|told| (now - told).abs() < DAY);
        // What cannot be noted would be said each minute.
        if is_told || self.mode == Mode::Preview || !job_file.set_alarm_told(now) {
            return;
        }
        if !self.tell(title, problem) {
            job_file.set_alarm_told(now - DAY);
        }
    }

    /// Says whether it may have reached anyone. The failure is on stderr in any case.
    fn tell(&self, title: &str, problem: &Problem) -> bool {
        let mut lines = self.due_now();
        lines.extend([&problem.cause].into_iter().chain(&problem.hints).cloned());
        let alarm = Notification::plain(title, &lines.join("\n"), self.context.now());
        let Routes { named, configured, .. } = &self.routes;
        let mut channels = app::channels(self.context);
        let mut may_have_arrived = false;
        for via in if named.is_empty() { configured } else { named }.iter().filter(|via| **via != Via::Stdout) {
            let rejection = app::send_plain(*via, &alarm, &mut channels, self.context).err();
            may_have_arrived |= rejection.is_none_or(|rejection| rejection.kind == RejectionKind::TimedOut);
        }
        may_have_arrived
    }

    /// A line for each reminder that is due, as far as the database can be read.
    fn due_now(&self) -> Vec<String> {
        let (context, now) = (self.context, self.context.now());
        let mut lines = Vec::new();
        let _ = app::open(context, Access::Existing).and_then(|store| {
            store.each_readable(Which::Awake(now), now, |reminder| {
                // One with channels of its own may not be meant for these.
                if reminder.is_overdue(now) && reminder.details.via.is_empty() && lines.len() < MOST_NAMED {
                    lines.push(format!("Due: #{} {}", reminder.id, shorten(&one_line(&reminder.details.message), 80)));
                }
            })
        });
        lines
    }
}

/// Keeps or clears the last failure, and says whether there is a new one.
pub fn remember(report: &Report, context: &Context) -> bool {
    let job_file = context.job_file();
    if let Some(trouble) = report.problems.iter().map(|(_, trouble)| *trouble).max() {
        let causes: Vec<&str> = report.problems.iter().map(|(problem, _)| problem.cause.as_str()).collect();
        return job_file.record_failure(&causes.join("; "), trouble, context.now());
    }
    // A tick that tries no channel shows nothing about one, and nor does one that leaves a channel resting.
    let channels_are_well = report.has_delivered && !report.has_rested;
    if job_file.failure().is_some_and(|failure| channels_are_well || failure.trouble >= Trouble::Other) {
        job_file.clear_failure();
    }
    false
}
