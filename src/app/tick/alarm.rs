//! The alarm: a notification that says that reminders are not being shown. A scheduler's log is rarely read, so this
//! goes through the channels that the reminders would have used.

use super::routes::Routes;
use crate::app;
use crate::base::problem::Problem;
use crate::base::text::{one_line, shorten};
use crate::channel::{Notification, RejectionKind};
use crate::reminder::Via;
use crate::store::{Access, Selection};
use crate::system::context::Context;
use crate::system::job_file::JobFile;
use crate::zone::DAY;

/// How many of the reminders that are due an alarm names.
const MOST_NAMED: usize = 10;

/// Sends an alarm, at most once a day for each job. `job_file` is that of the job that is failing.
pub(super) fn raise(title: &str, problem: &Problem, job_file: &JobFile, routes: &Routes, context: &Context) {
    let now = context.now();
    if job_file.alarm_sent_at().is_some_and(|sent| (now - sent).abs() < DAY) {
        return;
    }
    // The time is written first. If it cannot be, the alarm would be sent again each minute.
    if !job_file.set_alarm_sent_at(now) {
        return;
    }
    if !send(title, problem, routes, context) {
        // This lets the next tick try again.
        job_file.set_alarm_sent_at(now - DAY);
    }
}

/// Returns whether the alarm may have reached anyone. Stdout is left out, since the failure is on stderr in any case.
fn send(title: &str, problem: &Problem, routes: &Routes, context: &Context) -> bool {
    let mut lines = due_lines(context);
    lines.push(problem.cause.clone());
    lines.extend_from_slice(&problem.hints);
    let alarm = Notification::plain(title, &lines.join("\n"), context.now());
    let mut channels = app::channels(context);
    let mut may_have_arrived = false;
    for via in routes.channels(&[]) {
        if *via == Via::Stdout {
            continue;
        }
        may_have_arrived |= match app::send_plain(*via, &alarm, &mut channels, context) {
            Ok(()) => true,
            Err(rejection) => rejection.kind == RejectionKind::TimedOut,
        };
    }
    may_have_arrived
}

/// A line for each reminder that is due, as far as the database can be read.
fn due_lines(context: &Context) -> Vec<String> {
    let now = context.now();
    let mut lines = Vec::new();
    let Ok(store) = app::open(context, Access::Existing) else { return lines };
    let _ = store.each_readable(Selection::Awake(now), now, |reminder| {
        // A reminder with channels of its own may not be meant for those that the alarm goes to.
        if reminder.is_overdue(now) && reminder.details.via.is_empty() && lines.len() < MOST_NAMED {
            lines.push(format!("Due: #{} {}", reminder.id, shorten(&one_line(&reminder.details.message), 80)));
        }
    });
    lines
}
