//! The words of the commands that answer a reminder, as hints suggest them to the user.

use std::fmt;

use crate::reminder::{Aim, Reminder, Verb};
use crate::zone::{Instant, Viewpoint};

/// An occurrence that is more days away than this is written with its year.
const DAYS_WITHOUT_A_YEAR: i64 = 300;

/// A command that adds an answer to a reminder's ledger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AnswerCommand {
    Done,
    Skip,
    Unskip,
    Snooze,
    Move,
    Pause,
    Resume,
    Stop,
}

impl AnswerCommand {
    /// What the user types after `nudj`. The journal stores the same words.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Skip => "skip",
            Self::Unskip => "skip --undo",
            Self::Snooze => "snooze",
            Self::Move => "move",
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Stop => "stop",
        }
    }
}

impl fmt::Display for AnswerCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The words that name an occurrence in a command, like `Jan 13 8:00am`.
pub(crate) fn spelt(due: Instant, view: &Viewpoint) -> String {
    let wall = view.zone.wall(due);
    let year = if (due - view.now).abs().num_days() > DAYS_WITHOUT_A_YEAR { " %Y" } else { "" };
    wall.format(&format!("%b %-d{year} %-I:%M%P")).to_string()
}

/// The command that completes the coming occurrence at `due`.
///
/// When warnings overlap, the occurrence that was warned of may not be the next one. The command then names it, as in
/// `nudj done 4 Jan 13 8:00am --early`.
pub(super) fn command_for_early(reminder: &Reminder, due: Instant, view: &Viewpoint) -> String {
    match reminder.target(Aim::Next, Verb::Done(view.now), view.now) {
        Ok(next) if next.ring().due == due => format!("nudj done {} --early", reminder.id),
        _ => format!("nudj done {} {} --early", reminder.id, spelt(due, view)),
    }
}
