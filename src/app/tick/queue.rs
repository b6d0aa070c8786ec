//! The queue of a pass: the notices that it has to send, and how far each has got.

use anyhow::Result;

use crate::channel::{Manner, Notification, WordedNotice, heads_up_in_words};
use crate::reminder::{Notice, NoticeKind, Reminder, Via};
use crate::store::{OnScreen, Store};
use crate::zone::{Instant, Viewpoint};

pub(super) struct Queue {
    pub entries: Vec<QueueEntry>,
    /// The store's version when the entries were read. If it changes, another process has written to the database, and
    /// the entries may be out of date.
    pub version: i64,
}

/// One reminder's notices, with the channels that they still have to go to. An entry is not a notification: each
/// channel may group it with other entries in a different way.
pub(super) struct QueueEntry {
    /// The reminder as it will be once the notices are delivered.
    pub reminder: Reminder,
    /// There is always at least one.
    pub notices: Vec<Notice>,
    /// The same notices in words. They are worded once, for all the channels and the report.
    pub worded: Vec<WordedNotice>,
    /// Whether the history has the notices. They are written there when the first channel accepts them.
    pub is_recorded: bool,
    /// The channels that have not accepted the entry yet.
    pub destinations: Vec<Destination>,
    pub purpose: Purpose,
    pub state: SendState,
    /// Why channels have rejected it in this pass.
    pub errors: Vec<String>,
}

/// A channel that an entry has to go to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Destination {
    pub via: Via,
    /// Whether the channel is retried until it accepts, or is tried only once.
    pub is_retried: bool,
    /// Whether an earlier tick has left a row in the outbox for this entry and channel.
    pub is_in_outbox: bool,
    /// Whether the channel is left for a later tick: it is backing off after a failure, or nobody would see it now.
    pub is_deferred: bool,
}

/// Why an entry is in the queue.
#[derive(Clone, Debug)]
pub(super) enum Purpose {
    /// It is due, or is pending in the outbox.
    Deliver,
    /// The desktop has lost it or has put it out of sight, so it is shown again.
    ShowAgain(OnScreen),
    /// It is in an open popup, and is sent only if that popup has to be merged into a digest.
    KeepOpen(OnScreen),
    /// It is a line of the bulletin that has this title.
    Bulletin(String),
}

/// How far an entry has got, which decides how the report lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SendState {
    Unsent,
    /// An earlier tick has reported it as fired.
    FiredBefore,
    Fired,
    /// It was written to stdout, so the report must not print it again.
    Printed,
}

impl Queue {
    /// A queue of entries that have just been read from the store.
    pub(super) fn new(entries: Vec<QueueEntry>, store: &Store) -> Result<Self> {
        Ok(Self { entries, version: store.version()? })
    }

    /// The notification for the entries at these indexes, of which there must be at least one.
    pub(super) fn notification(&self, batch: &[usize], now: Instant) -> Notification<'_> {
        let mut reminders = Vec::with_capacity(batch.len());
        for index in batch {
            let entry = &self.entries[*index];
            reminders.push((&entry.reminder, entry.worded.as_slice()));
        }
        let first = &self.entries[batch[0]];
        if let Purpose::Bulletin(title) = &first.purpose {
            let manner = if first.head().kind == NoticeKind::Summary { Manner::Silent } else { Manner::Aloud };
            return Notification::bulletin(title, manner, reminders, now);
        }
        let are_all_open = batch.iter().all(|index| self.entries[*index].is_kept_open());
        let manner = if are_all_open { Manner::Unannounced } else { Manner::Aloud };
        Notification::new(manner, reminders, now)
    }
}

impl Destination {
    /// A channel that is tried now, and is not retried.
    pub(super) fn once(via: Via) -> Self {
        Self { via, is_retried: false, is_in_outbox: false, is_deferred: false }
    }
}

impl QueueEntry {
    /// An entry for the notices that a reminder has now, which no channel has had. The reminder moves on past them, but
    /// is stored only when a channel accepts.
    pub(super) fn fresh(mut reminder: Reminder, mut notices: Vec<Notice>, view: &Viewpoint) -> Self {
        reminder.delivered(&notices, view.now);
        for notice in &mut notices {
            notice.remark = notice.absence.map(|absence| heads_up_in_words(absence.lacking, &reminder, view));
        }
        let mut entry = Self::recorded(reminder, notices, view);
        entry.is_recorded = false;
        entry.state = SendState::Unsent;
        entry
    }

    /// An entry for notices that some channel has already accepted.
    pub(super) fn recorded(reminder: Reminder, notices: Vec<Notice>, view: &Viewpoint) -> Self {
        let worded = notices.iter().map(|notice| WordedNotice::new(&reminder, notice, view)).collect();
        Self {
            reminder,
            notices,
            worded,
            is_recorded: true,
            destinations: Vec::new(),
            purpose: Purpose::Deliver,
            state: SendState::FiredBefore,
            errors: Vec::new(),
        }
    }

    /// An entry for one reminder's lines in a bulletin. Those add nothing to the history.
    pub(super) fn in_bulletin(title: &str, reminder: Reminder, notices: Vec<Notice>, view: &Viewpoint) -> Self {
        let purpose = Purpose::Bulletin(title.to_owned());
        Self { purpose, state: SendState::Unsent, ..Self::recorded(reminder, notices, view) }
    }

    /// The first notice, which is the one that an answer to the notification is for.
    pub(super) fn head(&self) -> &Notice {
        &self.notices[0]
    }

    pub(super) fn is_urgent(&self) -> bool {
        self.reminder.details.urgent
    }

    pub(super) fn is_a_delivery(&self) -> bool {
        matches!(self.purpose, Purpose::Deliver)
    }

    pub(super) fn is_nag(&self) -> bool {
        self.head().kind == NoticeKind::Nag && self.is_a_delivery()
    }

    pub(super) fn is_kept_open(&self) -> bool {
        matches!(self.purpose, Purpose::KeepOpen(_))
    }

    pub(super) fn is_a_bulletin(&self) -> bool {
        matches!(self.purpose, Purpose::Bulletin(_))
    }

    /// Whether a `nudj done` with no id should mean this entry once the channel has accepted it. A retry that reaches
    /// the phone late is not what the user at the terminal saw last.
    pub(super) fn counts_as_last_shown(&self, via: Via) -> bool {
        match self.purpose {
            Purpose::Deliver => self.state != SendState::FiredBefore || via == Via::Desktop,
            Purpose::ShowAgain(_) => true,
            Purpose::KeepOpen(_) => false,
            Purpose::Bulletin(_) => self.reminder.waiting().is_some_and(|waiting| waiting.due == self.head().due),
        }
    }

    /// Its destination at a channel, if that is to be tried in this pass.
    pub(super) fn ready_for(&self, via: Via) -> Option<Destination> {
        self.destinations.iter().copied().find(|destination| destination.via == via && !destination.is_deferred)
    }

    pub(super) fn is_ready_for(&self, via: Via) -> bool {
        self.ready_for(via).is_some()
    }

    /// Its destination at a channel, whether deferred or not.
    pub(super) fn destination_mut(&mut self, via: Via) -> Option<&mut Destination> {
        self.destinations.iter_mut().find(|destination| destination.via == via)
    }

    pub(super) fn remove_destination(&mut self, via: Via) {
        self.destinations.retain(|destination| destination.via != via);
    }

    pub(super) fn mark_accepted(&mut self, via: Via) {
        if via == Via::Stdout {
            self.state = SendState::Printed;
        } else if self.state == SendState::Unsent {
            self.state = SendState::Fired;
        }
        self.is_recorded = true;
        self.remove_destination(via);
    }
}
