//! The ways to reach the user: the desktop, a command, stdout and ntfy.
//!
//! What is to be said about one reminder is a [`Notice`](crate::reminder::Notice). What a channel gets is a
//! [`Notification`], which has one or more notices, each put into words as a [`WordedNotice`].

mod body;
mod command;
pub(crate) mod desktop;
mod notification;
pub(crate) mod ntfy;
mod wording;

use std::time::Duration;

pub(crate) use body::MOST_LISTED;
pub(crate) use notification::{Manner, Notification, Urgency};
pub(crate) use wording::{WordedNotice, heads_up_in_words, joined_status, remark_on_waiting, unanswered_in_words};

use crate::reminder::Via;

/// More reminders than this at one time become one digest. The desktop has a lower limit of its own.
pub(crate) const MOST_SINGLY: usize = 5;

/// Why a channel did not accept a notification.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub cause: String,
    pub kind: RejectionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RejectionKind {
    Failed,
    /// There is no session bus, or no notification server on it.
    NoDesktop,
    /// It cannot be shown just now, as in do-not-disturb. That is no failure.
    NotNow,
    /// The channel did not answer, and nothing was sent to it.
    Frozen,
    /// The channel did not answer, and the notification may still arrive.
    TimedOut,
}

impl RejectionKind {
    pub(crate) fn because(self, cause: impl Into<String>) -> Rejection {
        Rejection { cause: cause.into(), kind: self }
    }
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        RejectionKind::Failed.because(cause)
    }
}

/// Proof that a channel accepted. Drop it once that is recorded: a popup's process waits for this before it looks at
/// the database.
#[derive(Debug, Default)]
pub(crate) struct Receipt {
    _popup: Option<std::process::ChildStdin>,
}

/// The channels of one run, and what has been learnt of them.
pub(crate) struct Channels {
    desktop: desktop::Settings,
    command: Vec<String>,
    command_timeout: Duration,
    /// The channels that are no longer tried, each with its error. One that hung once would hang for every reminder.
    hung: Vec<(Via, String)>,
    /// The notification server, as it was when it was last asked.
    server: Option<desktop::Server>,
}

impl Channels {
    pub(crate) fn new(desktop: desktop::Settings, command: &[String], command_timeout: Duration) -> Self {
        Self { desktop, command: command.to_vec(), command_timeout, hung: Vec::new(), server: None }
    }

    /// Has the notification server asked again at the next need, since its state may have changed.
    pub(crate) fn forget_server(&mut self) {
        self.server = None;
    }

    /// The notification server. Asking before a send finds a frozen server without queueing a notification that it
    /// would show later.
    pub(crate) fn server(&mut self) -> Result<desktop::Server, Rejection> {
        if let Some(server) = &self.server {
            return Ok(server.clone());
        }
        let server = self.unless_hung(Via::Desktop, |_| desktop::ask())?;
        Ok(self.server.insert(server).clone())
    }

    /// Whether a notification server is running. Unlike asking one, this starts none.
    pub(crate) fn is_server_running(&mut self) -> Result<bool, Rejection> {
        self.unless_hung(Via::Desktop, |_| desktop::is_running())
    }

    /// Makes a call to a channel, unless that channel has hung before. If it hangs now, it is not called again.
    pub(crate) fn unless_hung<T>(
        &mut self,
        via: Via,
        call: impl FnOnce(&Self) -> Result<T, Rejection>,
    ) -> Result<T, Rejection> {
        if let Some((_, cause)) = self.hung.iter().find(|(hung, _)| *hung == via) {
            return Err(RejectionKind::Frozen.because(cause));
        }
        let result = call(self);
        if let Err(Rejection { cause, kind: RejectionKind::Frozen | RejectionKind::TimedOut }) = &result {
            self.hung.push((via, cause.clone()));
        }
        result
    }

    /// Hands a notification to a channel. Stdout and ntfy need the terminal and the store, which this layer cannot
    /// reach, so for those two the caller gives `write`, which does the sending.
    pub(crate) fn send(
        &mut self,
        via: Via,
        notification: &Notification,
        write: impl FnOnce() -> Result<(), Rejection>,
    ) -> Result<Receipt, Rejection> {
        match via {
            Via::Desktop => {
                let server = self.server()?;
                return self.unless_hung(via, |own| desktop::send(&own.desktop, &server, notification));
            }
            Via::Command => {
                self.unless_hung(via, |own| command::send(&own.command, own.command_timeout, notification))?
            }
            Via::Stdout | Via::Ntfy => self.unless_hung(via, |_| write())?,
        }
        Ok(Receipt::default())
    }

    /// Says what a channel leads to, without sending anything.
    pub(crate) fn probe(&self, via: Via) -> Result<String, Rejection> {
        match via {
            Via::Desktop => desktop::probe(),
            Via::Command => command::probe(&self.command),
            Via::Stdout => Ok("goes to cron's mail or the journal".into()),
            Via::Ntfy => Err(RejectionKind::Failed.because("it is not set up")),
        }
    }
}
