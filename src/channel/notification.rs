//! A notification: what a channel gets. It has the notices of one reminder, or of several if it is a digest.

use super::WordedNotice;
use super::body::{self, Room};
use crate::base::english::count;
use crate::base::text::{lines, one_line};
use crate::reminder::Reminder;
use crate::zone::Instant;

/// How much attention a notification asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Manner {
    #[default]
    Aloud,
    Silent,
    /// It says only what the user has seen, and takes the place of popups that say the same.
    Unannounced,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Urgency {
    #[default]
    Normal,
    Urgent,
}

impl Urgency {
    pub(crate) fn of(reminder: &Reminder) -> Self {
        if reminder.details.urgent { Self::Urgent } else { Self::Normal }
    }
}

/// The title is one line, and neither it nor the body has any control character but the body's line breaks.
#[derive(Debug, Default)]
pub(crate) struct Notification<'a> {
    pub title: String,
    pub body: String,
    pub urgency: Urgency,
    pub manner: Manner,
    /// Whether it is the summary or a heads-up of a change of zone or of a sync. Those name reminders, but are not an
    /// occurrence of any.
    pub is_bulletin: bool,
    /// The number by which the store knows its popup, if it goes to the desktop.
    pub popup_number: i64,
    pub at: Instant,
    /// Each reminder as it will be once this is delivered, with its notices.
    pub reminders: Vec<(&'a Reminder, &'a [WordedNotice])>,
    /// The notices of all the reminders in one list, as stdout and a command get them.
    pub notices: Vec<&'a WordedNotice>,
}

impl<'a> Notification<'a> {
    /// One reminder's notification, or a digest of several.
    pub(crate) fn new(manner: Manner, reminders: Vec<(&'a Reminder, &'a [WordedNotice])>, at: Instant) -> Self {
        let title = match reminders[..] {
            [(only, _)] => one_line(&only.details.message).into(),
            _ => count(reminders.len(), "reminder"),
        };
        let is_urgent = reminders.iter().any(|(reminder, _)| reminder.details.urgent);
        let urgency = if is_urgent { Urgency::Urgent } else { Urgency::Normal };
        Self { title, urgency, manner, at, ..Self::default() }.with_reminders(reminders)
    }

    /// A bulletin has the form of a digest even for one reminder, and is never urgent.
    pub(crate) fn bulletin(
        title: &str,
        manner: Manner,
        reminders: Vec<(&'a Reminder, &'a [WordedNotice])>,
        at: Instant,
    ) -> Self {
        Self { title: title.to_owned(), manner, is_bulletin: true, at, ..Self::default() }.with_reminders(reminders)
    }

    /// A notification about no reminder, such as an alarm or a test.
    pub(crate) fn plain(title: &str, body: &str, at: Instant) -> Self {
        Self { title: one_line(title).into(), body: lines(body), at, ..Self::default() }
    }

    fn with_reminders(mut self, reminders: Vec<(&'a Reminder, &'a [WordedNotice])>) -> Self {
        self.notices.reserve(reminders.len());
        for (_, notices) in &reminders {
            self.notices.extend(*notices);
        }
        self.reminders = reminders;
        self.popup_number = uuid::Uuid::new_v4().as_u64_pair().1 as i64;
        self.body = self.body_in(Room::Ample);
        self
    }

    pub(super) fn body_in(&self, room: Room) -> String {
        match self.reminders[..] {
            [] => self.body.clone(),
            [(only, notices)] if !self.is_bulletin => body::single(only, notices, room),
            _ => body::digest(&self.reminders, &self.notices, room),
        }
    }

    /// What its Open button opens. Only a notification about a single reminder has that button.
    pub(super) fn link(&self) -> Option<&str> {
        match self.reminders[..] {
            [(only, _)] => only.details.link(),
            _ => None,
        }
    }
}
