//! The text under the title of a notification.

use super::wording::{WordedNotice, joined_status};
use crate::base::text::{lines, one_line, shorten};
use crate::reminder::{NoticeKind, Reminder};

/// How many notices a digest lists by name.
pub(crate) const MOST_LISTED: usize = 10;

/// How much room a body may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Room {
    Ample,
    /// Three popups have to fit a laptop's screen.
    Popup,
    /// On a screen 900 pixels high, Plasma holds back a third popup behind a digest of eight lines.
    Cramped,
}

impl Room {
    /// How many notices of a digest have a line of their own.
    fn most_in_full(self) -> usize {
        match self {
            Self::Ample => MOST_LISTED,
            Self::Popup => 4,
            Self::Cramped => 3,
        }
    }

    /// How many notices of a digest are named in all. Even a cramped one names as many as it can if all are new,
    /// because its Done button should not answer any that the user has never seen.
    fn most_named(self, notices: &[&WordedNotice]) -> usize {
        let is_cut_short = self == Self::Cramped && notices.iter().any(|notice| notice.kind != NoticeKind::Due);
        if is_cut_short { 4 } else { MOST_LISTED }
    }
}

/// The body for one reminder. It has the id, because KDE drops a notification whose text equals one sent within a
/// second.
pub(super) fn single(reminder: &Reminder, notices: &[WordedNotice], room: Room) -> String {
    let WordedNotice { id, kind, is_late, .. } = notices[0];
    let small_print = match reminder.details.small_print() {
        Some(text) => lines(&text) + "\n",
        None => String::new(),
    };
    let commands = match kind {
        _ if room == Room::Cramped => String::new(),
        NoticeKind::HeadsUp | NoticeKind::Summary => String::new(),
        NoticeKind::Warning => format!("\nnudj done {id} --early · nudj snooze {id}"),
        NoticeKind::Due | NoticeKind::Nag | NoticeKind::Snoozed => format!("\nnudj done {id} · nudj snooze {id}"),
    };
    let status = joined_status(notices);
    if is_late {
        // How late it is comes first, since some desktops show only one line.
        format!("{status}\n{small_print}#{id}{}", commands.replace('\n', " · "))
    } else {
        format!("{small_print}#{id} {status}{commands}")
    }
}

/// The body for several reminders, of which `all` are the notices. The first few have a line each, and some more are
/// named on one line. Each line starts with a bullet, because GNOME runs them together.
pub(super) fn digest(reminders: &[(&Reminder, &[WordedNotice])], all: &[&WordedNotice], room: Room) -> String {
    let in_full = room.most_in_full();
    let named = room.most_named(all);
    let mut lines = Vec::new();
    for (reminder, notices) in reminders.iter().take(in_full) {
        for notice in *notices {
            lines.push(digest_line(reminder, notice, room));
        }
    }
    lines.truncate(in_full);

    let mut rest = Vec::new();
    for notice in all.iter().take(named).skip(in_full) {
        rest.push(format!("#{} {}", notice.id, shorten(&one_line(&notice.message), 30)));
    }
    if all.len() > named {
        rest.push(format!("and {} more: see nudj list", all.len() - named));
    }
    if !rest.is_empty() {
        lines.push(format!("• {}", rest.join(" · ")));
    }

    let misses = all.iter().filter(|notice| notice.kind == NoticeKind::Summary && notice.missed > 0).count();
    match misses {
        0 if room == Room::Cramped => {}
        0 => lines.push("nudj done ID · nudj snooze ID".into()),
        _ if misses == all.len() => lines.push("if one was done: nudj done ID DATE".into()),
        _ => lines.push("nudj done ID · for a missed one: nudj done ID DATE".into()),
    }
    lines.join("\n")
}

/// Like `• #4 Pills: with food (due Fri 15 Jan 08:00)`.
fn digest_line(reminder: &Reminder, notice: &WordedNotice, room: Room) -> String {
    let mut line = format!("• #{} {}", notice.id, shorten(&one_line(&notice.message), 80));
    if let Some(small_print) = reminder.details.small_print() {
        line += &format!(": {}", shorten(&one_line(&small_print), 80));
    }
    if room != Room::Cramped || notice.kind != NoticeKind::Nag {
        line += &format!(" ({})", notice.status);
    }
    line
}
