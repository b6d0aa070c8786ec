//! What a sync did.

use serde::Serialize;

use crate::app::differences::{DetailsInWords, schedule_in_words};
use crate::base::problem::Problem;
use crate::reminder::{Conflict, Fate, Reminder, ReminderId, Shared, Standing};
use crate::zone::Viewpoint;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub sent: Vec<Moved>,
    pub received: Vec<Moved>,
    /// The changes made here that gave way to the server's.
    pub overruled: Vec<String>,
    /// What could not be synced, and will be tried again.
    #[serde(serialize_with = "causes")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Moved {
    /// `None` if there is no such reminder here.
    pub id: Option<ReminderId>,
    pub message: String,
    pub change: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Changed,
    Done,
    Stopped,
    Removed,
}

serde_plain::derive_display_from_serialize!(Kind);

fn causes<S: serde::Serializer>(problems: &[Problem], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(problems.iter().map(|problem| &problem.cause))
}

impl Kind {
    pub(super) fn of_step(from: &Shared, to: &Shared) -> Self {
        if to.standing == Standing::Stopped && from.standing != Standing::Stopped {
            Self::Stopped
        } else if to.last_done > from.last_done {
            Self::Done
        } else {
            Self::Changed
        }
    }
}

impl Moved {
    pub(super) fn new(reminder: &Reminder, change: Kind) -> Self {
        Self { id: Some(reminder.id), message: reminder.details.message.clone(), change }
    }
}

/// What gave way, in full, so that it can be typed again.
pub fn loser(conflict: Conflict, ours: &Shared, view: &Viewpoint) -> String {
    let words = DetailsInWords::of(&ours.details);
    match conflict {
        Conflict::Message => words.message,
        Conflict::Note => words.note,
        Conflict::Urgent => words.urgent,
        Conflict::Warnings => words.warnings,
        Conflict::Nag => words.nag,
        Conflict::Channels => words.channels,
        Conflict::Schedule => schedule_in_words(&ours.schedule, &ours.zone, view),
        Conflict::Standing => if ours.standing == Standing::Running { "its resuming" } else { "its stop" }.into(),
        Conflict::Pause => match ours.pause.map(|pause| pause.until) {
            Some(Some(until)) => format!("the pause until {}", view.instant(until.instant(&ours.zone))),
            Some(None) => "the pause with no end".into(),
            None => "the end of its pause".into(),
        },
        Conflict::Occurrence(due) => {
            let mark =
                ours.marks.values().find(|mark| [mark.key, mark.due].iter().any(|it| it.instant(&ours.zone) == due));
            let what = match mark.map(|mark| (mark.fate, mark.rings().instant(&ours.zone))) {
                Some((Fate::Done, _)) => "done".into(),
                Some((Fate::Skipped, _)) => "skipped".into(),
                Some((_, rings)) => format!("put at {}", view.instant(rings)),
                None => "changed".into(),
            };
            format!("{} {what}", view.instant(due))
        }
    }
}
