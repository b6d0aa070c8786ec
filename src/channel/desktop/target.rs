//! The occurrences that a popup is about.

use serde::{Deserialize, Serialize};

use crate::channel::Notification;
use crate::reminder::{NoticeKind, ReminderId};
use crate::zone::Instant;

/// Names one occurrence to a popup's process, which answers it on a press and watches for an answer from elsewhere.
/// That process has no notification to read this from, and can outlive the reminder, so the uid tells if the id has
/// been reused.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PopupTarget {
    pub id: ReminderId,
    pub uid: String,
    pub kind: NoticeKind,
    pub due: Instant,
    /// This is false for a miss in the summary, and for a heads-up that needs no answer.
    pub is_answerable: bool,
}

/// One target for each reminder of a notification.
pub(super) fn targets(notification: &Notification) -> Vec<PopupTarget> {
    let mut targets = Vec::with_capacity(notification.reminders.len());
    for (reminder, notices) in &notification.reminders {
        let kind = notices[0].kind;
        let due = notices[0].due_or_added(reminder);
        let is_answerable = match kind {
            NoticeKind::HeadsUp | NoticeKind::Summary => reminder.awaits(kind.aim(due), notification.at),
            NoticeKind::Due | NoticeKind::Warning | NoticeKind::Nag | NoticeKind::Snoozed => true,
        };
        targets.push(PopupTarget { id: reminder.id, uid: reminder.origin.uid.clone(), kind, due, is_answerable });
    }
    targets
}
